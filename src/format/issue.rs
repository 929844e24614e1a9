//! What generators need of a format.

use arrayvec::ArrayString;

use super::{Format, OrderNumber};
use crate::error::{Error, ErrorKind, Result, plural};
use crate::template::Signature;
use crate::text::{FILLER, MAX_NUMBER_BYTES, Text};
use crate::time::{Period, UnixMs};
use crate::token::{Fields, Id, IdKind, MAX_FIELDS};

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

    /// A number with only its literals. `print_fields` makes it a draft.
    #[inline]
    pub(crate) fn blank(&self) -> OrderNumber {
        OrderNumber::new(self.plan().slots.text, None)
    }

    #[inline(always)]
    pub(crate) fn print_fields(&self, fields: &Fields<'_>, blank: &mut OrderNumber) -> Result<()> {
        self.plan().print_fields(fields, &mut blank.text)
    }

    /// A number with its literals and fields. It is not readable text until it has its id.
    #[inline]
    pub(crate) fn draft(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        let mut number = self.blank();
        self.print_fields(fields, &mut number)?;
        Ok(number)
    }

    /// Completes a draft. Returns `false` if the id has no number, which a check algorithm may
    /// decide; the draft can then take another id.
    #[inline(always)]
    pub(crate) fn print_id(&self, id: Id, draft: &mut OrderNumber) -> Result<bool> {
        let plan = self.plan();
        if let Id::Snowflake(at) = id {
            draft.set_snowflake(plan.id.layout().pack(at));
        }
        if !plan.print_id(id, &mut draft.text)? {
            return Ok(false);
        }
        if !plan.is_plain {
            draft.text = plan.to_number(&draft.text);
        }
        Ok(true)
    }

    /// The count that a draft dated `time` draws on. It fails if the date cannot be printed.
    #[inline(always)]
    pub(crate) fn series(&self, time: UnixMs, draft: &OrderNumber) -> Result<Series> {
        let day = self.plan().dates.local(time)?.date;
        self.series_on(day, &draft.text)
    }

    /// A draft with only the fields that `per=` names.
    pub(crate) fn draft_for_count(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        let (plan, mut number) = (self.plan(), self.blank());
        for &index in plan.id.counter().into_iter().flat_map(|counter| &counter.per) {
            let field = &plan.fields[index];
            let value = fields.get(&field.name).ok_or_else(|| {
                ErrorKind::Field
                    .error(format!("missing field `{}`; say whose count to set", field.name))
            })?;
            field.print(value, &mut number.text)?;
        }
        Ok(number)
    }

    #[inline(always)]
    fn series_on(&self, day: chrono::NaiveDate, slots: &Text) -> Result<Series> {
        let plan = self.plan();
        let counter = plan.id.counter().ok_or_else(|| self.takes_no("count"))?;
        let mut fields = ArrayString::new();
        for (position, &index) in counter.per.iter().enumerate() {
            if position > 0 {
                fields.push('+');
            }
            let printed = &slots.as_str()[plan.fields[index].place.range()];
            printed.split(char::from(FILLER)).for_each(|part| fields.push_str(part));
        }
        Ok(Series { period: Period::containing(counter.reset, day), fields })
    }

    /// 0 if the format has no counter.
    pub(crate) fn largest_count(&self) -> u64 {
        self.plan().id.counter().map_or(0, |counter| counter.largest)
    }

    pub(crate) fn counter_full(&self, series: &Series) -> Error {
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
