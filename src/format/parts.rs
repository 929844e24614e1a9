//! What a parsed number says.

use std::fmt;
use std::num::NonZeroU64;

use chrono::{DateTime, FixedOffset, NaiveDate};

use super::definition::Format;
use super::miss::zeroed_tail;
use super::number::OrderNumber;
use crate::snowflake::{Snowflake, SnowflakeParts};
use crate::template::{Field, Place, Reading, Scheme, Spec, Text, UuidBits};

/// The parts of a valid number. Each is `None` where the format has none, or where it is
/// scrambled and the format has no key.
///
/// `Display` draws the [labelled diagram](Self::diagram).
///
/// ```
/// let format = orderflake::Format::builder("{date}{buyer:last4}{snowflake}")
///     .zone("Asia/Shanghai")
///     .build()?;
/// let parts = format.parse("2025110296150110611346230739181")?;
/// assert_eq!(parts.time().unwrap().to_rfc3339(), "2025-11-02T13:30:00+08:00");
/// assert_eq!(parts.field("buyer").unwrap().to_string(), "buyer id ends in 9615");
/// assert_eq!((parts.worker(), parts.sequence()), (Some(864), Some(237)));
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Parts<'f> {
    format: &'f Format,
    pub(super) name: Option<&'f str>,
    number: OrderNumber,
    date: Option<NaiveDate>,
    count: Option<NonZeroU64>,
}

impl<'f> Parts<'f> {
    #[inline]
    pub(super) fn new(format: &'f Format, text: Text, reading: Reading) -> Self {
        let Reading { date, snowflake, count } = reading;
        Self { format, name: None, number: OrderNumber { text, snowflake }, date, count }
    }

    #[inline]
    pub(super) fn blank(format: &'f Format) -> Self {
        Self::new(format, Text::EMPTY, Reading::default())
    }

    /// Fills blank parts, if `text` is exactly as printed. In place, since moving bytes that were
    /// only just written stalls the processor.
    pub(super) fn read_exact(&mut self, text: &str) -> bool {
        let plan = self.format.plan();
        if text.len() != plan.stencil.len() {
            return false;
        }
        self.number.text.push(text);
        let Ok(Reading { date, snowflake, count }) = plan.read(text.as_bytes()) else {
            return false;
        };
        (self.date, self.number.snowflake, self.count) = (date, snowflake, count);
        true
    }

    pub(super) fn named(self, name: &'f str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// The number as the format prints it, however it was typed.
    #[inline]
    pub fn number(&self) -> &OrderNumber {
        &self.number
    }

    /// The number alone, no longer tied to the format's lifetime.
    pub fn into_number(self) -> OrderNumber {
        self.number
    }

    /// The format that read the number.
    pub fn format(&self) -> &'f Format {
        self.format
    }

    /// That format's name, if a [`Catalog`](crate::Catalog) read the number.
    pub fn format_name(&self) -> Option<&'f str> {
        self.name
    }

    /// The printed date, if the number spells out a whole one.
    #[inline]
    pub fn date(&self) -> Option<NaiveDate> {
        self.date
    }

    /// The printed year.
    pub fn year(&self) -> Option<i32> {
        self.format.plan().dates.read_each(self.number.text.as_bytes()).ok()?.year()
    }

    /// The printed month, from 1.
    pub fn month(&self) -> Option<u32> {
        self.format.plan().dates.read_each(self.number.text.as_bytes()).ok()?.month()
    }

    /// When the snowflake or UUID was issued, in the format's zone.
    pub fn time(&self) -> Option<DateTime<FixedOffset>> {
        let from_snowflake = self.snowflake_parts().map(|parts| parts.time().into());
        let time = from_snowflake.or_else(|| Some(self.uuid_bits()?.time()))?;
        Some(self.format.plan().zone.localize(time))
    }

    /// The whole snowflake, also from the short `{serial}` form.
    #[inline]
    pub fn snowflake(&self) -> Option<Snowflake> {
        self.number.snowflake
    }

    /// The worker that issued the number.
    pub fn worker(&self) -> Option<u32> {
        let from_id = self.snowflake_parts().map(|parts| parts.worker());
        from_id.or_else(|| self.printed(self.format.plan().worker?).parse().ok())
    }

    /// The worker's datacenter.
    pub fn datacenter(&self) -> Option<u32> {
        Some(self.worker()? / self.format.plan().layout.machines())
    }

    /// The worker's machine within its datacenter.
    pub fn machine(&self) -> Option<u32> {
        Some(self.worker()? % self.format.plan().layout.machines())
    }

    /// The id's place among its worker's ids of that tick.
    pub fn sequence(&self) -> Option<u32> {
        let from_id = self.snowflake_parts().map(|parts| parts.sequence());
        from_id.or_else(|| self.printed(self.format.plan().sequence?).parse().ok())
    }

    /// The count of a `{counter}`.
    pub fn counter(&self) -> Option<u64> {
        self.count.map(NonZeroU64::get)
    }

    /// The UUID of a `{uuid}`.
    #[cfg(feature = "uuid")]
    pub fn uuid(&self) -> Option<uuid::Uuid> {
        self.uuid_bits().map(UuidBits::to_uuid)
    }

    /// The field of this name.
    #[inline]
    pub fn field(&self, name: &str) -> Option<FieldPart<'_>> {
        self.fields().find(|field| field.name() == name)
    }

    /// Every field, left to right.
    #[inline]
    pub fn fields(&self) -> impl Iterator<Item = FieldPart<'_>> {
        let fields = self.format.plan().fields.iter();
        fields.map(|field| FieldPart { field, printed: self.printed(field.place) })
    }

    /// Whether the number ends as a spreadsheet would leave it: in zeros from the 16th digit, three
    /// or more. It is valid as it stands, but if it came from one, it may be another order's.
    pub fn may_be_rounded(&self) -> bool {
        zeroed_tail(&self.number).is_some_and(|zeros| zeros >= 3)
    }

    #[inline]
    pub(super) fn printed(&self, place: Place) -> &str {
        &self.number[place.range()]
    }

    fn snowflake_parts(&self) -> Option<SnowflakeParts> {
        self.format.plan().layout.decompose(self.snowflake()?).ok()
    }

    fn uuid_bits(&self) -> Option<UuidBits> {
        let id = &self.format.plan().id;
        let Scheme::Uuid = id.scheme else { return None };
        UuidBits::read(id.radix, self.printed(id.place).as_bytes())
    }
}

/// One field of a parsed number. `Display` says what it means, as in "buyer id ends in 21".
#[derive(Clone, Copy, Debug)]
pub struct FieldPart<'a> {
    field: &'a Field,
    printed: &'a str,
}

/// How a field's printed text relates to the value that it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldKind {
    /// `last4`: only the value's last digits.
    Suffix,
    /// `mod32`: only the value's remainder.
    Remainder,
    /// `hash4`: only a hash of the value.
    Hash,
    /// `3`: the whole number.
    Number,
    /// `text2`: the whole text, in upper case.
    Text,
    /// `web=W|app=A`: the code of a label.
    Code,
}

impl<'a> FieldPart<'a> {
    /// The field's name in the template.
    #[inline]
    pub fn name(&self) -> &'a str {
        &self.field.name
    }

    /// How the printed text relates to the value.
    pub fn kind(&self) -> FieldKind {
        match self.field.spec {
            Spec::Last(_) => FieldKind::Suffix,
            Spec::Modulo(_) => FieldKind::Remainder,
            Spec::Hash(_) => FieldKind::Hash,
            Spec::Number(_) => FieldKind::Number,
            Spec::Text(_) => FieldKind::Text,
            Spec::Codes(_) => FieldKind::Code,
        }
    }

    /// The characters in the number. For a suffix, remainder or hash, they are *not* the id.
    #[inline]
    pub fn printed(&self) -> &'a str {
        self.printed
    }

    /// The value of a [`Number`](FieldKind::Number) field. No other kind holds a whole number.
    pub fn number(&self) -> Option<u64> {
        self.printed.parse().ok().filter(|_| self.kind() == FieldKind::Number)
    }

    /// The label of a [`Code`](FieldKind::Code) field.
    pub fn label(&self) -> Option<&'a str> {
        self.field.label(self.printed.as_bytes())
    }
}

impl fmt::Display for FieldPart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, printed) = (self.name(), self.printed);
        let id = if name.ends_with("_id") || name == "id" { "" } else { " id" };
        match (&self.field.spec, self.number()) {
            (Spec::Last(_), _) => write!(f, "{name}{id} ends in {printed}"),
            (Spec::Modulo(modulus), _) => write!(f, "{name}{id} modulo {modulus} is {printed}"),
            (Spec::Hash(_), _) => write!(f, "{name} hashes to {printed}"),
            (_, Some(number)) => write!(f, "{name} {number}"),
            _ => write!(f, "{name} {}", self.label().unwrap_or(printed)),
        }
    }
}
