//! The source behind `{counter}`: which count a number draws on, and printing what is drawn.

use std::collections::HashMap;
use std::time::Duration;

use arrayvec::ArrayString;

use super::counter::{CountId, Counter, Drawn, MAX_NAME_BYTES};
use super::deadline::Deadline;
use super::health::Health;
use crate::clock::{TimeSource, UnixMs};
use crate::error::{ErrorKind, Result};
use crate::format::{Format, Id, OrderNumber, Series};
use crate::namespace::Predecessors;
use crate::store::Key;
use crate::text::Text;
use crate::threads::block_on;
use crate::token::Fields;

/// A count is nearly full once no more than one part in this many is left.
const NEARLY_FULL: u64 = 5;

pub(crate) struct CountSource {
    pub counter: Counter,
    pub clock: TimeSource,
    format: Format,
    prefix: String,
    predecessors: Predecessors,
    largest: u64,
}

impl CountSource {
    pub fn new(
        format: Format,
        counter: Counter,
        predecessors: Predecessors,
        clock: TimeSource,
    ) -> Self {
        let (prefix, largest) = (format.signature().count_prefix, format.largest_count());
        Self { counter, clock, format, prefix, predecessors, largest: largest.min(u64::MAX - 1) }
    }

    /// The count that a draft dated `time` draws on.
    #[inline(always)]
    pub fn count_of(&self, draft: &OrderNumber, time: UnixMs) -> Result<(Series, CountId)> {
        let series = self.format.series(time, draft)?;
        let mut slots = draft.text;
        if !self.predecessors.is_empty() {
            self.format.plan().dates.print(time, &mut slots)?;
        }
        Ok((series, self.count_in(&series, &slots)?))
    }

    /// The one place that maps a number to its count's record. `slots` has its fields and dates.
    #[inline(always)]
    pub fn count_in(&self, series: &Series, slots: &Text) -> Result<CountId> {
        let mut name = ArrayString::new();
        let mut push = |part: &str| name.try_push_str(part).is_ok();
        let fits = match self.predecessors.record_for(&self.format, slots)? {
            Some(older) => push(&older),
            None => {
                let period = series.period.name();
                push(&self.prefix)
                    && push("/")
                    && push(&period)
                    && push("/")
                    && push(&series.fields)
            }
        };
        if !fits {
            return Err(ErrorKind::Config.error(format!(
                "the count's record name is longer than {MAX_NAME_BYTES} bytes; shorten the template"
            )));
        }
        Ok(CountId { name, largest: self.largest, period: series.period })
    }

    /// Completes a draft, blocking for up to `wait`. Its date and its period both come from `time`.
    #[inline(never)]
    pub fn print_blocking(
        &self,
        draft: &mut OrderNumber,
        time: UnixMs,
        wait: Duration,
    ) -> Result<()> {
        let (series, id) = self.count_of(draft, time)?;
        if self.print_spare(&id, draft, time)? {
            return Ok(());
        }
        block_on(self.print_drawn(&series, &id, draft, time, Deadline::new(wait)))
    }

    #[cfg(feature = "tokio")]
    pub async fn print(&self, draft: &mut OrderNumber, time: UnixMs) -> Result<()> {
        let (series, id) = self.count_of(draft, time)?;
        if self.print_spare(&id, draft, time)? {
            return Ok(());
        }
        self.print_drawn(&series, &id, draft, time, Deadline::new(self.counter.max_wait)).await
    }

    /// Completes all the drafts, or spends nothing.
    pub async fn print_batch(&self, drafts: &mut [OrderNumber]) -> Result<()> {
        let time = self.clock.now();
        let mut by_record = HashMap::new();
        for draft in drafts {
            let (series, id) = self.count_of(draft, time)?;
            by_record.entry(id.name).or_insert((series, id, Vec::new())).2.push(draft);
        }
        let (mut draws, mut prefetch_error) = (Vec::new(), None);
        for (series, id, mut drafts) in by_record.into_values() {
            match self.print_series(&series, &id, &mut drafts, time, &mut draws).await {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::CounterFull => {
                    self.counter.undo(draws).await;
                    return Err(error);
                }
                // With no wait, go on, so that every count is fetched for the next call.
                Err(error) if self.counter.max_wait.is_zero() => prefetch_error = Some(error),
                Err(error) => return Err(error),
            }
        }
        prefetch_error.map_or(Ok(()), Err)?;
        draws.into_iter().for_each(Drawn::spend);
        Ok(())
    }

    pub fn raise(&self, fields: &Fields<'_>, time: UnixMs, next: u64) -> Result<()> {
        // Any field can decide which of the older templates' counts a number continues.
        let draft = match self.predecessors.is_empty() {
            true => self.format.draft_for_count(fields)?,
            false => self.format.draft(fields)?,
        };
        let (series, id) = self.count_of(&draft, time)?;
        let fits = block_on(self.counter.raise(&id, next))?;
        if fits { Ok(()) } else { Err(self.format.counter_full(&series)) }
    }

    pub fn health(&self) -> Health {
        let now = self.clock.now();
        let period = self.format.series(now, &self.format.blank()).ok().map(|series| series.period);
        // Only a template with no `per=` has a series without fields. With `per=`, one count must
        // not take the others out of service.
        let draft = self.format.draft_for_count(&Fields::new());
        let only_series = draft.and_then(|draft| self.format.series(now, &draft)).ok();

        let (mut health, fullest) = self.counter.health(period);
        match (self.counter.damage(period), only_series) {
            (Some(damage), Some(_)) => health = health.failed(damage),
            (Some(damage), None) => health.add_warning(damage.to_string()),
            (None, _) => {}
        }
        let Some((left, key)) = health.counts_left.zip(fullest) else { return health };
        if left <= self.largest / NEARLY_FULL {
            health.add_warning(self.nearly_full(&key, left));
        }
        match only_series {
            Some(series) if left == 0 => health.failed(self.format.counter_full(&series)),
            _ => health,
        }
    }

    /// Returns `false` if no count at hand has a number.
    fn print_spare(&self, id: &CountId, draft: &mut OrderNumber, time: UnixMs) -> Result<bool> {
        while let Some(count) = self.counter.take_spare(id)? {
            self.warn_if_nearly_full(id, count);
            if self.format.print_id(Id::Count(count, time), draft)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn print_drawn(
        &self,
        series: &Series,
        id: &CountId,
        draft: &mut OrderNumber,
        time: UnixMs,
        deadline: Deadline,
    ) -> Result<()> {
        loop {
            let drawn = self.counter.draw(id, 1, deadline).await?;
            let drawn = drawn.ok_or_else(|| self.format.counter_full(series))?;
            let printed = self.print_counts(id, &drawn, &mut [&mut *draft], time, &mut 0)?;
            drawn.spend();
            if printed == 1 {
                return Ok(());
            }
        }
    }

    async fn print_series<'a>(
        &'a self,
        series: &Series,
        id: &CountId,
        mut drafts: &mut [&mut OrderNumber],
        time: UnixMs,
        draws: &mut Vec<Drawn<'a>>,
    ) -> Result<()> {
        let mut last = 0;
        while !drafts.is_empty() {
            let deadline = Deadline::new(self.counter.max_wait);
            let drawn = self.counter.draw(id, drafts.len() as u64, deadline).await?;
            let drawn = drawn.ok_or_else(|| self.format.counter_full(series))?;
            let printed = self.print_counts(id, &drawn, drafts, time, &mut last)?;
            drafts = &mut drafts[printed..];
            draws.push(drawn);
        }
        Ok(())
    }

    /// Completes drafts in order with the counts above `last` that have a number, and returns how
    /// many. A later draw can hold a lower count, which another caller has put back meanwhile.
    fn print_counts(
        &self,
        id: &CountId,
        drawn: &Drawn<'_>,
        drafts: &mut [&mut OrderNumber],
        time: UnixMs,
        last: &mut u64,
    ) -> Result<usize> {
        let mut printed = 0;
        for count in drawn.iter() {
            if count > *last && self.format.print_id(Id::Count(count, time), drafts[printed])? {
                (*last, printed) = (count, printed + 1);
            }
        }
        self.warn_if_nearly_full(id, *last);
        Ok(printed)
    }

    fn warn_if_nearly_full(&self, id: &CountId, count: u64) {
        let left = id.largest.saturating_sub(count);
        if left <= id.largest / NEARLY_FULL && self.counter.is_first_warning(id) {
            log::warn!("{}", self.nearly_full(&self.counter.key(id), left));
        }
    }

    fn nearly_full(&self, key: &Key, left: u64) -> String {
        format!(
            "the count `{}` of namespace `{}` has {left} of {} left; widen the counter before it \
             is full, and the count carries on",
            key.name(),
            key.namespace(),
            self.largest
        )
    }
}
