//! Building a format, and what it says about itself.

use std::fmt;
use std::sync::Arc;

use chrono::{DateTime, FixedOffset, Utc};

use super::typed::Skeleton;
use crate::calendar::Zone;
use crate::clock::UnixMs;
use crate::error::Result;
use crate::snowflake::Layout;
use crate::template::{Plan, Scheme};

/// A compiled [template](crate::guide::templates) with its layout and zone. It prints numbers and
/// reads them back.
///
/// A format exists only if distinct ids give distinct numbers. It never touches a clock or a
/// store, and clones are cheap.
///
/// ```
/// use orderflake::{Format, Layout};
///
/// let format = Format::builder("{date:%y%m%d}{buyer:last2}{serial}{check}")
///     .zone("Asia/Shanghai")
///     .layout(Layout::sized(100, 10_000)?)
///     .build()?;
/// assert_eq!(format.length(), 20);
///
/// let parts = format.parse("2612 2521 5944 5120 7424")?;
/// assert_eq!(parts.number(), "26122521594451207424");
/// assert_eq!(parts.worker(), Some(7));
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone)]
pub struct Format(Arc<Compiled>);

#[derive(Clone)]
struct Compiled {
    template: String,
    zone: String,
    plan: Plan,
    as_printed: Skeleton,
    as_typed: Skeleton,
}

/// The settings of a [`Format`]. Mistakes in any of them are reported by [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct FormatBuilder {
    template: String,
    zone: String,
    layout: Layout,
}

impl FormatBuilder {
    /// The zone that dates are printed in: an IANA name, or an offset such as `+08:00`.
    ///
    /// The default is UTC, never the machine's zone.
    pub fn zone(self, zone: impl Into<String>) -> Self {
        Self { zone: zone.into(), ..self }
    }

    /// The snowflakes' layout. The default is [`Layout::classic`]. Counters and UUIDs ignore it.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Compiles the template.
    ///
    /// # Errors
    ///
    /// [`Template`](crate::ErrorKind::Template), with the place, if it is malformed or its numbers
    /// could repeat; [`Config`](crate::ErrorKind::Config) for an unknown zone.
    pub fn build(self) -> Result<Format> {
        let zone = Zone::parse(&self.zone)?;
        let plan = Plan::compile(&self.template, self.layout, zone)?;
        Ok(Format(Arc::new(Compiled {
            template: self.template,
            zone: zone.to_string(),
            as_printed: Skeleton::as_printed(&plan),
            as_typed: Skeleton::as_typed(&plan),
            plan,
        })))
    }
}

impl Format {
    /// A format in UTC on the classic layout.
    ///
    /// # Errors
    ///
    /// As for [`FormatBuilder::build`].
    pub fn new(template: impl Into<String>) -> Result<Self> {
        Self::builder(template).build()
    }

    /// Starts a format whose zone or layout you choose.
    pub fn builder(template: impl Into<String>) -> FormatBuilder {
        FormatBuilder { template: template.into(), zone: "UTC".into(), layout: Layout::classic() }
    }

    /// The same format, able to print and read its `scrambled` token. Others ignore the key.
    ///
    /// Without the key, dates and fields still parse and the check still verifies.
    ///
    /// ```
    /// use orderflake::{Fields, Format, ScrambleKey};
    ///
    /// let key = ScrambleKey::from_bytes(&[7; 32]);
    /// let keyless = Format::new("SO-{date:%Y}-{counter:6,scrambled}")?;
    /// let keyed = keyless.clone().with_key(&key);
    ///
    /// let number = keyed.render_count(42, "2026-12-25T10:00:00Z".parse()?, &Fields::new())?;
    /// assert_eq!(keyed.parse(&number)?.counter(), Some(42));
    /// assert_eq!(keyless.parse(&number)?.counter(), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "scramble")]
    #[must_use]
    pub fn with_key(mut self, key: &crate::template::ScrambleKey) -> Self {
        Arc::make_mut(&mut self.0).plan.set_key(key);
        self
    }

    /// The template, as it was given.
    pub fn template(&self) -> &str {
        &self.0.template
    }

    /// The zone's name or offset.
    pub fn zone(&self) -> &str {
        &self.0.zone
    }

    /// The zone's offset at 2025-01-01T00:00:00Z, which [serials](crate::guide::templates#serial)
    /// count from. Zones that share it read each other's numbers alike.
    pub fn reference_offset(&self) -> FixedOffset {
        self.plan().zone.reference_offset()
    }

    /// The layout, which gives the workers and each one's ids a second. `None` for a counter or
    /// UUID format.
    pub fn layout(&self) -> Option<Layout> {
        self.plan().uses_snowflakes().then_some(self.plan().layout)
    }

    /// The length of every number, in characters.
    pub fn length(&self) -> usize {
        self.0.as_printed.cells().len()
    }

    /// Whether the template has a `scrambled` token, and so needs a key to print.
    pub fn is_scrambled(&self) -> bool {
        self.plan().id.scrambled
    }

    /// Whether generators must coordinate, through a store or a fixed worker. Only `{uuid}` does
    /// without.
    pub fn needs_store(&self) -> bool {
        !matches!(self.plan().id.scheme, Scheme::Uuid)
    }

    /// The first instant that the format cannot print, if there is one: the end of its layout, of
    /// a narrow `{snowflake}`, or of the century for `%y`.
    pub fn expires(&self) -> Option<DateTime<Utc>> {
        const YEAR_2100: UnixMs = UnixMs(4_102_444_800_000);
        let plan = self.plan();
        let ids_end = plan.uses_snowflakes().then(|| plan.layout.time_of(plan.end));
        let dates_end = plan.dates.has_short_year().then(|| {
            let offset = plan.zone.localize(YEAR_2100).offset().local_minus_utc();
            UnixMs(YEAR_2100.0 - i64::from(offset) * 1000)
        });
        ids_end.into_iter().chain(dates_end).min().map(UnixMs::to_utc)
    }

    #[inline]
    pub(crate) fn plan(&self) -> &Plan {
        &self.0.plan
    }

    #[inline]
    pub(super) fn as_printed(&self) -> &Skeleton {
        &self.0.as_printed
    }

    #[inline]
    pub(super) fn as_typed(&self) -> &Skeleton {
        &self.0.as_typed
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Format")
            .field("template", &self.template())
            .field("zone", &self.zone())
            .field("layout", &self.layout())
            .finish()
    }
}
