//! What a parsed number says.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;

use chrono::{DateTime, FixedOffset, NaiveDate};

use super::spreadsheet::zeroed_tail;
use crate::format::{Format, OrderNumber};
use crate::snowflake::{Snowflake, SnowflakeParts};
use crate::text::{Place, Text};
use crate::token::{Coordinate, Field, FieldKind, Reading};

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
#[repr(C)] // See `of_plain`.
pub struct Parts<'f> {
    format: &'f Format,
    count: Option<NonZeroU64>,
    number: OrderNumber,
    /// `None` if they are the number itself.
    slots: Option<Text>,
    pub(crate) name: Option<&'f str>,
    date: Option<NaiveDate>,
}

impl<'f> Parts<'f> {
    #[inline]
    pub(super) fn new(format: &'f Format, slots: Text, reading: Reading) -> Self {
        let (plan, Reading { date, snowflake, count }) = (format.plan(), reading);
        let number = OrderNumber::new(plan.to_number(&slots), snowflake);
        Self { format, name: None, number, slots: (!plan.is_plain).then_some(slots), date, count }
    }

    /// The parts of a text exactly as printed, if the format has no mask and no filler.
    ///
    /// They are put together in the caller. Moving them, or moving the text in pieces that are not
    /// aligned as `repr(C)` has them, would add a third to the time of parsing.
    #[inline(always)]
    pub(super) fn of_plain(format: &'f Format, text: &str) -> Option<Self> {
        let plan = format.plan();
        if !plan.is_plain || text.len() != plan.slots.text.len() {
            return None;
        }
        let mut copy = Text::EMPTY;
        copy.fill(text);
        let Reading { date, snowflake, count } = plan.read(text.as_bytes()).ok()?;
        let number = OrderNumber::new(copy, snowflake);
        Some(Self { format, name: None, number, date, count, slots: None })
    }

    pub(crate) fn named(self, name: Option<&'f str>) -> Self {
        Self { name, ..self }
    }

    /// Whether two formats have read one text and the same id in it, and differ on no date or field
    /// that both have.
    pub(crate) fn is_same_number(&self, other: &Parts<'_>) -> bool {
        let id = |parts: &Parts<'_>| (parts.count, parts.snowflake(), parts.time());
        let dates_agree = || {
            let overlap = |(ours, theirs): (RangeInclusive<_>, RangeInclusive<_>)| {
                ours.start() <= theirs.end() && theirs.start() <= ours.end()
            };
            self.days().zip(other.days()).is_none_or(overlap)
        };
        let field_agrees = |ours: FieldPart<'_>| {
            other.field(ours.name()).is_none_or(|theirs| {
                ours.printed == theirs.printed
                    || ours.number().is_some_and(|value| theirs.number() == Some(value))
            })
        };
        self.number == other.number
            && id(self) == id(other)
            && dates_agree()
            && self.fields().all(field_agrees)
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

    /// The format that read the number: the one asked, or one that it
    /// [replaces](crate::FormatBuilder::replaces).
    pub fn format(&self) -> &'f Format {
        self.format
    }

    /// That format's name, if a [`Catalog`](crate::Catalog) read the number. One that has no entry of
    /// its own has the name of the format that replaces it.
    pub fn format_name(&self) -> Option<&'f str> {
        self.name
    }

    /// The printed date, if the number tells the day.
    #[inline]
    pub fn date(&self) -> Option<NaiveDate> {
        self.date
    }

    /// The first and last local day that the printed dates allow. `None` if they name no year.
    ///
    /// ```
    /// let format = orderflake::Format::new("INV/{fiscal:%y-%(y+1),from=04-01}/{counter:4+}")?;
    /// let days = format.parse("INV/26-27/0042")?.days().unwrap();
    /// assert_eq!(days, "2026-04-01".parse()?..="2027-03-31".parse()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn days(&self) -> Option<RangeInclusive<NaiveDate>> {
        self.format.plan().dates.printed(self.slots().as_bytes()).ok()?.days()
    }

    /// The calendar year, if the printed dates allow only one. A shifted year is shifted back.
    pub fn year(&self) -> Option<i32> {
        self.format.plan().dates.printed(self.slots().as_bytes()).ok()?.year()
    }

    /// The month, from 1, if the printed dates allow only one.
    pub fn month(&self) -> Option<u32> {
        self.format.plan().dates.printed(self.slots().as_bytes()).ok()?.month()
    }

    /// When the snowflake or UUID was issued, in the format's zone.
    pub fn time(&self) -> Option<DateTime<FixedOffset>> {
        let plan = self.format.plan();
        let from_snowflake = self.snowflake_parts().map(|parts| parts.time().into());
        let from_uuid = || Some(plan.id.printed_uuid(self.slots().as_bytes())?.time());
        Some(plan.dates.zone.localize(from_snowflake.or_else(from_uuid)?))
    }

    /// The whole snowflake, also from the short `{serial}` form.
    #[inline]
    pub fn snowflake(&self) -> Option<Snowflake> {
        self.number.snowflake()
    }

    /// The worker that issued the number.
    pub fn worker(&self) -> Option<u32> {
        let from_id = self.snowflake_parts().map(|parts| parts.worker());
        from_id.or_else(|| self.coordinate(Coordinate::Worker))
    }

    /// The worker's datacenter.
    pub fn datacenter(&self) -> Option<u32> {
        Some(self.worker()? / self.format.plan().id.layout().machines())
    }

    /// The worker's machine within its datacenter.
    pub fn machine(&self) -> Option<u32> {
        Some(self.worker()? % self.format.plan().id.layout().machines())
    }

    /// The id's place among its worker's ids of that tick.
    pub fn sequence(&self) -> Option<u32> {
        let from_id = self.snowflake_parts().map(|parts| parts.sequence());
        from_id.or_else(|| self.coordinate(Coordinate::Sequence))
    }

    /// The count of a `{counter}`.
    pub fn counter(&self) -> Option<u64> {
        self.count.map(NonZeroU64::get)
    }

    /// The UUID of a `{uuid}`.
    #[cfg(feature = "uuid")]
    pub fn uuid(&self) -> Option<uuid::Uuid> {
        Some(self.format.plan().id.printed_uuid(self.slots().as_bytes())?.to_uuid())
    }

    /// The field of this name.
    #[inline]
    pub fn field(&self, name: &str) -> Option<FieldPart<'_>> {
        let field = self.format.plan().fields.iter().find(|field| field.name == name)?;
        Some(FieldPart { field, printed: self.printed(field.place) })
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
    pub(crate) fn slots(&self) -> &Text {
        self.slots.as_ref().unwrap_or(&self.number.text)
    }

    /// Where a token's slot is in the number.
    pub(super) fn place_in_number(&self, place: Place) -> Place {
        if self.format.plan().has_mask() {
            self.format.plan().padded_place(place)
        } else {
            self.slots().place_without_filler(place)
        }
    }

    /// What a token prints, with no filler and none of the mask.
    #[inline]
    fn printed(&self, place: Place) -> &str {
        match &self.slots {
            None => self.number.text.part(place),
            Some(slots) => self.printed_in_slots(slots, place),
        }
    }

    fn printed_in_slots<'a>(&'a self, slots: &'a Text, place: Place) -> &'a str {
        if self.format.plan().has_mask() {
            slots.part(place)
        } else {
            self.number.text.part(slots.place_without_filler(place))
        }
    }

    fn coordinate(&self, part: Coordinate) -> Option<u32> {
        self.format.plan().id.printed_coordinate(part, self.slots().as_bytes())
    }

    fn snowflake_parts(&self) -> Option<SnowflakeParts> {
        self.format.plan().id.layout().decompose(self.snowflake()?).ok()
    }
}

/// One field of a parsed number. `Display` says what it means, as in "buyer id ends in 21".
#[derive(Clone, Copy, Debug)]
pub struct FieldPart<'a> {
    field: &'a Field,
    printed: &'a str,
}

impl<'a> FieldPart<'a> {
    /// The field's name in the template.
    #[inline]
    pub fn name(&self) -> &'a str {
        &self.field.name
    }

    /// How the printed text relates to the value.
    pub fn kind(&self) -> FieldKind {
        self.field.spec.kind()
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
        self.field.spec.label(self.printed)
    }
}

impl fmt::Display for FieldPart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.field.spec.describe(self.name(), self.printed))
    }
}
