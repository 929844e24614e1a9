//! What generators need of a format.

use arrayvec::ArrayString;

use super::{Format, OrderNumber};
use crate::error::{Error, ErrorKind, Result, plural};
use crate::template::Signature;
use crate::text::{FILLER, MAX_NUMBER_BYTES, Text};
use crate::time::{Period, UnixMs};
use crate::token::{Fields, Id, IdKind, MAX_FIELDS};

/// A number that has its literals and fields, and waits for its id.
#[derive(Clone)]
pub(crate) struct Draft(OrderNumber);

impl Draft {
    #[inline]
    pub fn new(slots: Text) -> Self {
        Self(OrderNumber::new(slots, None))
    }

    pub fn slots(&self) -> &Text {
        &self.0.text
    }

    /// Call it only once [`Format::print_id`] has succeeded.
    #[inline]
    pub fn into_number(self) -> OrderNumber {
        self.0
    }
}

/// Which count a number draws on. It ends the name of the count's record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Series {
    pub period: Period,
    /// What the `per=` fields print, joined by `+`.
    pub fields: ArrayString<{ MAX_NUMBER_BYTES + MAX_FIELDS }>,
}

impl Format {
    /// The kind of id that the format prints, or why it cannot print.
    pub(crate) fn issuable_id(&self) -> Result<IdKind> {
        self.check_not_read_only()?;
        if self.plan().id.lacks_key() {
            return Err(ErrorKind::Config
                .error("a `scrambled` token cannot be printed without its key; call `with_key`"));
        }
        self.plan().id.kind().ok_or_else(|| self.takes_no("id"))
    }

    pub(super) fn check_not_read_only(&self) -> Result<()> {
        if self.is_read_only() {
            return Err(ErrorKind::Config.error(format!(
                "`{}` is read-only, so it cannot print numbers; use another format for new ones",
                self.template()
            )));
        }
        Ok(())
    }

    pub(crate) fn takes_no(&self, given: &str) -> Error {
        let (template, wanted) = (self.template(), self.plan().id.noun());
        ErrorKind::Config.error(format!("`{template}` takes no {given}; it prints {wanted}"))
    }

    pub(crate) fn signature(&self) -> Signature {
        Signature::of(self.plan())
    }

    /// Whether the format can print a number issued at `now`.
    pub(crate) fn check_alive(&self, now: UnixMs) -> Result<()> {
        if let Some(snowflakes) = self.plan().id.snowflakes() {
            snowflakes.time_of(snowflakes.layout.tick_at(now)?)?;
        }
        self.plan().dates.local(now).map(drop)
    }

    /// A draft with only its literals.
    #[inline]
    pub(crate) fn blank(&self) -> Draft {
        Draft::new(self.plan().slots.text)
    }

    /// The first step of printing. It can be refused, so it comes before an id is spent.
    #[inline]
    pub(crate) fn print_fields(&self, fields: &Fields<'_>, blank: &mut Draft) -> Result<()> {
        self.plan().print_fields(fields, &mut blank.0.text)
    }

    /// The second step. Returns `false` if the id has no number, which a check algorithm may decide.
    #[inline]
    pub(crate) fn print_id(&self, Draft(number): &mut Draft, id: Id) -> Result<bool> {
        let plan = self.plan();
        if let Id::Snowflake(at) = id {
            number.snowflake = Some(plan.id.layout().pack(at));
        }
        if !plan.print_id(id, &mut number.text)? {
            return Ok(false);
        }
        if !plan.is_plain {
            number.text = plan.to_number(&number.text);
        }
        Ok(true)
    }

    pub(crate) fn draft(&self, fields: &Fields<'_>) -> Result<Draft> {
        let mut draft = self.blank();
        self.print_fields(fields, &mut draft)?;
        Ok(draft)
    }

    /// `None` if the id has no number.
    pub(crate) fn complete(&self, draft: &Draft, id: Id) -> Result<Option<OrderNumber>> {
        let mut draft = draft.clone();
        Ok(self.print_id(&mut draft, id)?.then(|| draft.into_number()))
    }

    /// A draft with only the fields that `per=` names.
    pub(crate) fn draft_for_count(&self, fields: &Fields<'_>) -> Result<Draft> {
        let (plan, mut slots) = (self.plan(), self.plan().slots.text);
        for &index in plan.id.counter().into_iter().flat_map(|counter| &counter.per) {
            let field = &plan.fields[index];
            let value = fields.get(&field.name).ok_or_else(|| {
                ErrorKind::Field
                    .error(format!("missing field `{}`; say whose count to set", field.name))
            })?;
            field.print(value, &mut slots)?;
        }
        Ok(Draft::new(slots))
    }

    /// The period of the count at `time`. It fails if the date cannot be printed.
    pub(crate) fn period_at(&self, time: UnixMs) -> Result<Period> {
        let counter = self.plan().id.counter().ok_or_else(|| self.takes_no("count"))?;
        Ok(Period::containing(counter.reset, self.plan().dates.local(time)?.date))
    }

    /// The count that a draft dated `time` draws on.
    pub(crate) fn series(&self, draft: &Draft, time: UnixMs) -> Result<Series> {
        let plan = self.plan();
        let per = plan.id.counter().into_iter().flat_map(|counter| &counter.per);
        let mut fields = ArrayString::new();
        for (position, &index) in per.enumerate() {
            if position > 0 {
                fields.push('+');
            }
            let printed = draft.slots().part(plan.fields[index].place);
            printed.split(char::from(FILLER)).for_each(|part| fields.push_str(part));
        }
        Ok(Series { period: self.period_at(time)?, fields })
    }

    /// 0 if the format has no counter.
    pub(crate) fn largest_count(&self) -> u64 {
        self.plan().id.counter().map_or(0, |counter| counter.largest)
    }

    pub(crate) fn counter_full(&self, draft: &Draft, time: UnixMs) -> Error {
        let series = match self.series(draft, time) {
            Ok(series) => series,
            Err(unprintable) => return unprintable,
        };
        let fields = (!series.fields.is_empty()).then(|| format!(" of `{}`", series.fields));
        let period = series.period.to_string();
        ErrorKind::CounterFull.error(format!(
            "the counter{}{}{period} is full: {} cannot count past {}; widen it, and the count \
             carries on",
            fields.unwrap_or_default(),
            if period.is_empty() { "" } else { " for " },
            self.id_width(),
            self.largest_count()
        ))
    }

    /// As in "4 digits".
    pub(super) fn id_width(&self) -> String {
        let slot = &self.plan().id.slot;
        plural(slot.place.width(), slot.alphabet.unit())
    }
}
