//! What only generators need of a format.

use arrayvec::ArrayString;

use super::Format;
use super::draft::Draft;
use crate::error::{Error, ErrorKind, Result};
use crate::text::{FILLER, MAX_NUMBER_BYTES};
use crate::time::{Period, Unit, UnixMs, When};
use crate::token::{AllowedCounts, Fields, MAX_FIELDS};

/// Which count a number draws on. It ends the name of the count's record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Series {
    pub period: Period,
    /// What the `per=` fields print, joined by `+`.
    pub fields: ArrayString<{ MAX_NUMBER_BYTES + MAX_FIELDS }>,
}

impl Format {
    /// Whether the format can print a number issued at `now`.
    pub(crate) fn check_alive(&self, now: UnixMs) -> Result<()> {
        if let Some(snowflakes) = self.plan().id.snowflakes() {
            snowflakes.time_of(snowflakes.layout.tick_at(now)?)?;
        }
        self.plan().dates.local(now).map(drop)
    }

    /// What to say from a year before the format expires.
    pub(crate) fn expiry_warning(&self, now: UnixMs) -> Option<String> {
        let expires = self.expires()?;
        (expires.timestamp_millis() - now.0 <= Unit::YEAR.longest_ms()).then(|| {
            format!(
                "`{}` can issue no number from {}; move to a new format before then",
                self.template(),
                expires.date_naive()
            )
        })
    }

    /// Every count, if the format has no counter.
    pub(crate) fn allowed_counts(&self) -> AllowedCounts {
        self.plan().id.counter().map_or_else(AllowedCounts::default, |counter| counter.allowed)
    }

    pub(crate) fn time_of(&self, when: When, now: UnixMs) -> Result<UnixMs> {
        match when {
            When::Now => Ok(now),
            When::At(time) => Ok(time.into()),
            When::On(day) => self.plan().dates.start_of(day),
        }
    }

    /// An error names its row.
    pub(crate) fn draft_rows(&self, rows: &[Fields<'_>]) -> Result<Vec<Draft>> {
        let mut drafts = Vec::with_capacity(rows.len());
        for (index, fields) in rows.iter().enumerate() {
            drafts.push(
                self.draft(fields).map_err(|error| error.context(format_args!("row {index}")))?,
            );
        }
        Ok(drafts)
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

    pub(crate) fn counter_full(&self, draft: &Draft, time: UnixMs) -> Error {
        let series = match self.series(draft, time) {
            Ok(series) => series,
            Err(unprintable) => return unprintable,
        };
        let fields = (!series.fields.is_empty()).then(|| format!(" of `{}`", series.fields));
        let period = series.period.to_string();
        let allowed = self.allowed_counts();
        let limit = if allowed.is_cut_short_of(self.largest_count()) {
            format!("its range ends at {}; give it a new `start=` and `end=`", allowed.end())
        } else {
            format!("{} cannot count past {}; widen it", self.id_width(), self.largest_count())
        };
        ErrorKind::CounterFull.error(format!(
            "the counter{}{}{period} is full: {limit}, and the count carries on",
            fields.unwrap_or_default(),
            if period.is_empty() { "" } else { " for " },
        ))
    }
}
