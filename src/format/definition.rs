//! Building a format, and what it says about itself.

use std::fmt;
use std::sync::Arc;

use chrono::{DateTime, FixedOffset, Utc};

use crate::error::{ErrorKind, Result};
use crate::snowflake::Layout;
use crate::template::{Definition, Pattern, Plan};
use crate::time::{UnixMs, Zone};
use crate::token::{IdKind, Parents};

/// A saved history nests, and TOML and JSON parsers limit the depth.
const MAX_HISTORY: usize = 64;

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
    definition: Definition,
    plan: Plan,
    as_printed: Pattern,
    as_typed: Pattern,
    replaced: Option<Format>,
}

/// The settings of a [`Format`]. Mistakes in any of them are reported by [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct FormatBuilder {
    definition: Definition,
    replaced: Option<Format>,
}

impl FormatBuilder {
    /// The zone that dates are printed in: an IANA name, a [`chrono_tz::Tz`], or an offset such as
    /// `+08:00`. The default is UTC, never the machine's zone.
    ///
    /// ```
    /// let builder = orderflake::Format::builder("{date}{serial}");
    /// assert_eq!(builder.zone(chrono_tz::Asia::Shanghai).build()?.zone(), "Asia/Shanghai");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn zone(mut self, zone: impl fmt::Display) -> Self {
        self.definition.zone = zone.to_string();
        self
    }

    /// The snowflakes' layout. The default is [`Layout::classic`]. Counters and UUIDs ignore it.
    pub fn layout(mut self, layout: Layout) -> Self {
        self.definition.layout = layout;
        self
    }

    /// Prints the number through a mask. Each `#` takes its next character; the rest must be
    /// punctuation or spaces. Adding a mask keeps a counter's count.
    ///
    /// ```
    /// let belgian = orderflake::Format::builder("{date:%Y}{counter:6}{check:ogm}")
    ///     .mask("+++###/####/#####+++")
    ///     .build()?;
    /// assert_eq!(belgian.parse("202600010195")?.number(), "+++202/6000/10195+++");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn mask(mut self, mask: impl Into<String>) -> Self {
        self.definition.mask = Some(mask.into());
        self
    }

    /// Describes numbers that something else issued. The template then needs no id, and its dates
    /// may be incomplete. The format parses, finds and joins a catalog, but prints nothing.
    ///
    /// ```
    /// let old_shop = orderflake::Format::builder("{reference:[A-Z]9}").read_only().build()?;
    /// assert_eq!(old_shop.parse("xkb kna bjk")?.number(), "XKBKNABJK");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn read_only(mut self) -> Self {
        self.definition.is_read_only = true;
        self
    }

    /// Names a format that the template refers to, as `{order:@orders}` does.
    ///
    /// ```
    /// use orderflake::Format;
    ///
    /// let refunds = Format::builder("{order:@orders}-R{counter:1+,per=order}")
    ///     .parent("orders", Format::new("SO{counter:6}{check}")?)
    ///     .build()?;
    /// let parts = refunds.parse("so 0005724 r1")?;
    /// assert_eq!(parts.field("order").unwrap().printed(), "SO0005724");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn parent(mut self, name: impl Into<String>, format: Format) -> Self {
        self.definition.parents.insert(name.into(), Arc::new(format));
        self
    }

    /// Names the format that this one takes over from. The count [carries on](crate::guide::series),
    /// and the new format also reads the numbers of the old one, and of any that it replaced.
    ///
    /// ```
    /// use orderflake::Format;
    ///
    /// let old = Format::new("INV-{counter:4}")?;
    /// let new = Format::builder("RE-{counter:5}").replaces(old).build()?;
    /// assert_eq!(new.parse("inv 0041")?.format().template(), "INV-{counter:4}");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn replaces(mut self, earlier: Format) -> Self {
        self.replaced = Some(earlier);
        self
    }

    /// Compiles the template.
    ///
    /// # Errors
    ///
    /// [`Template`](crate::ErrorKind::Template), with the place, if it is malformed or its numbers
    /// could repeat; [`Config`](crate::ErrorKind::Config) for an unknown zone, a bad mask, or a history
    /// of over 64 formats.
    pub fn build(self) -> Result<Format> {
        let Self { definition, replaced } = self;
        if replaced.as_ref().is_some_and(|earlier| earlier.history().count() >= MAX_HISTORY) {
            return Err(ErrorKind::Config.error(format!(
                "a history has at most {MAX_HISTORY} formats; leave out the oldest, or any that issued \
                 nothing"
            )));
        }
        let zone = Zone::parse(&definition.zone)?;
        let plan = definition.compile(zone)?;
        Ok(Format(Arc::new(Compiled {
            definition: Definition { zone: zone.to_string(), ..definition },
            as_printed: Pattern::as_printed(plan.stencil()),
            as_typed: Pattern::as_typed(plan.stencil()),
            plan,
            replaced,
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

    /// Starts a format whose zone, layout or other settings you choose.
    pub fn builder(template: impl Into<String>) -> FormatBuilder {
        let definition = Definition {
            template: template.into(),
            zone: "UTC".into(),
            layout: Layout::classic(),
            mask: None,
            is_read_only: false,
            parents: Parents::new(),
        };
        FormatBuilder { definition, replaced: None }
    }

    /// The same format, able to print and read its `scrambled` token. Others ignore the key.
    ///
    /// Without the key, dates and fields still parse and the check still verifies. A format that this
    /// one replaces gets the key too, unless it has its own.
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
    pub fn with_key(mut self, key: &crate::token::ScrambleKey) -> Self {
        let compiled = Arc::make_mut(&mut self.0);
        compiled.plan.id.set_key(key);
        compiled.replaced =
            compiled.replaced.take().map(|earlier| earlier.with_key_if_lacking(key));
        self
    }

    #[cfg(feature = "scramble")]
    fn with_key_if_lacking(mut self, key: &crate::token::ScrambleKey) -> Self {
        if self.plan().id.lacks_key() {
            return self.with_key(key);
        }
        if let Some(earlier) = self.replaced().cloned() {
            Arc::make_mut(&mut self.0).replaced = Some(earlier.with_key_if_lacking(key));
        }
        self
    }

    /// The template, as it was given.
    pub fn template(&self) -> &str {
        &self.0.definition.template
    }

    /// This format, then the one that it [replaces](FormatBuilder::replaces), and so on.
    pub fn history(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::successors(Some(self), |format| format.replaced())
    }

    /// The format that this one replaces.
    #[inline]
    pub fn replaced(&self) -> Option<&Self> {
        self.0.replaced.as_ref()
    }

    /// The zone's name or offset.
    pub fn zone(&self) -> &str {
        &self.0.definition.zone
    }

    /// The zone's offset at 2025-01-01T00:00:00Z, which [serials](crate::guide::templates#serial)
    /// count from. Zones that share it read each other's numbers alike.
    pub fn reference_offset(&self) -> FixedOffset {
        self.plan().dates.zone.reference_offset()
    }

    /// The layout, which gives the workers and each one's ids a second. `None` for a counter or
    /// UUID format.
    pub fn layout(&self) -> Option<Layout> {
        self.plan().id.snowflakes().map(|snowflakes| snowflakes.layout)
    }

    /// The mask, if there is one.
    pub fn mask(&self) -> Option<&str> {
        self.0.definition.mask.as_deref()
    }

    /// Whether the format only [reads](FormatBuilder::read_only) numbers.
    #[inline]
    pub fn is_read_only(&self) -> bool {
        self.0.definition.is_read_only
    }

    /// The length of the longest number, in characters. Unless a token varies in length, all
    /// numbers have it.
    pub fn length(&self) -> usize {
        self.0.as_printed.max_length()
    }

    /// The length of the shortest number, in characters.
    pub fn min_length(&self) -> usize {
        self.0.as_printed.min_length()
    }

    /// Whether the template has a `scrambled` token, and so needs a key to print.
    pub fn is_scrambled(&self) -> bool {
        self.plan().id.is_scrambled
    }

    /// Whether generators must coordinate, through a store or a fixed worker. A `{uuid}` needs
    /// neither, and a read-only format has no generators.
    pub fn needs_store(&self) -> bool {
        !self.is_read_only()
            && matches!(self.plan().id.kind(), Some(IdKind::Snowflake(_) | IdKind::Count))
    }

    /// The first instant that the format cannot print, if there is one: the end of its layout, of
    /// a narrow `{snowflake}`, or of the century for a two-digit year.
    pub fn expires(&self) -> Option<DateTime<Utc>> {
        let ids_end = self.plan().id.snowflakes().map(|snowflakes| snowflakes.expires());
        ids_end.into_iter().chain(self.plan().dates.expires()).min().map(UnixMs::to_utc)
    }

    /// Whether the two print alike. Their keys and histories are not compared.
    pub(crate) fn has_settings_of(&self, other: &Self) -> bool {
        let settings = |format: &Self| (*format.plan().id.layout(), format.is_read_only());
        let [ours, theirs] = [self, other].map(|format| format.fields().filter_map(|f| f.parent()));
        (self.template(), self.zone(), self.mask())
            == (other.template(), other.zone(), other.mask())
            && settings(self) == settings(other)
            && ours.zip(theirs).all(|((_, ours), (_, theirs))| ours.has_settings_of(theirs))
    }

    #[inline]
    pub(crate) fn plan(&self) -> &Plan {
        &self.0.plan
    }

    #[inline]
    pub(crate) fn as_printed(&self) -> &Pattern {
        &self.0.as_printed
    }

    #[inline]
    pub(crate) fn as_typed(&self) -> &Pattern {
        &self.0.as_typed
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Format");
        debug.field("template", &self.template()).field("zone", &self.zone());
        if let Some(mask) = self.mask() {
            debug.field("mask", &mask);
        }
        if let Some(replaced) = self.replaced() {
            debug.field("replaces", replaced);
        }
        debug.field("layout", &self.layout()).finish()
    }
}
