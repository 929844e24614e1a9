//! The source behind `{counter}`: draws on the right count, and prints what is drawn.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use crate::clock::TimeSource;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Draft, Format, OrderNumber};
use crate::generate::counter::{Counter, Drawn};
use crate::generate::health::Health;
use crate::namespace::{CountId, CountRecords, Setting, nearly_full};
use crate::store::Key;
use crate::threads::{Waiter, report};
use crate::time::{UnixMs, When};
use crate::token::{Fields, Id};

pub(crate) struct CountSource {
    pub counter: Counter,
    pub records: CountRecords,
    pub clock: TimeSource,
    pub format: Format,
}

/// The numbers of one call that share a date, and the counts that they have taken.
struct Printing<'a> {
    time: UnixMs,
    waiter: Waiter,
    max_wait: Duration,
    draws: Vec<Drawn<'a>>,
}

impl CountSource {
    /// A count for the draft, if one needs no wait.
    pub fn at_hand(&self, draft: &Draft) -> Result<Option<Id>> {
        let time = self.clock.now();
        let id = self.records.count_of(draft, time)?;
        let Some(count) = self.counter.take_spare(&id)? else { return Ok(None) };
        self.warn_if_nearly_full(&id, count);
        Ok(Some(Id::Count(count, time)))
    }

    /// Completes a draft. Its date and its period both come from `time`.
    pub async fn print(
        &self,
        draft: &Draft,
        time: UnixMs,
        waiter: Waiter,
        max_wait: Duration,
    ) -> Result<OrderNumber> {
        let id = self.records.count_of(draft, time)?;
        loop {
            let count = match self.counter.take_spare(&id)? {
                Some(count) => Some(count),
                None => self.counter.draw(&id, 1, waiter, max_wait).await?.and_then(Drawn::spend),
            };
            let count = count.ok_or_else(|| self.format.counter_full(draft, time))?;
            self.warn_if_nearly_full(&id, count);
            if let Some(number) = self.format.complete(draft, Id::Count(count, time))? {
                return Ok(number);
            }
        }
    }

    /// Completes all the drafts, or spends nothing.
    pub async fn print_batch(&self, drafts: &[Draft], waiter: Waiter) -> Result<Vec<OrderNumber>> {
        let (time, max_wait) = (self.clock.now(), self.counter.max_wait);
        let mut rows_by_count = HashMap::new();
        for (row, draft) in drafts.iter().enumerate() {
            let id = self.records.count_of(draft, time)?;
            rows_by_count.entry(id.name).or_insert((id, Vec::new())).1.push(row);
        }
        let mut printing = Printing { time, waiter, max_wait, draws: Vec::new() };
        let (mut numbers, mut prefetch_error) = (vec![None; drafts.len()], None);
        for (id, rows) in rows_by_count.into_values() {
            match self.print_rows(&id, &rows, drafts, &mut numbers, &mut printing).await {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::CounterFull => {
                    self.counter.undo(printing.draws, waiter).await;
                    return Err(error);
                }
                // With no wait, go on, so that every count is fetched for the next call.
                Err(error) if max_wait.is_zero() => prefetch_error = Some(error),
                Err(error) => return Err(error),
            }
        }
        if let Some(error) = prefetch_error {
            return Err(error);
        }
        for drawn in printing.draws {
            drawn.spend();
        }
        Ok(numbers.into_iter().flatten().collect())
    }

    pub async fn set(
        &self,
        setting: Setting,
        when: When,
        fields: &Fields<'_>,
        waiter: Waiter,
    ) -> Result<()> {
        let id = self.count_to_set(setting, &self.draft_to_set(fields)?, self.time_of(when)?)?;
        self.counter.set(&id, setting, waiter).await
    }

    /// It asks only for the fields that choose the count.
    pub fn draft_to_set(&self, fields: &Fields<'_>) -> Result<Draft> {
        if self.records.depends_on_every_field() {
            self.format.draft(fields)
        } else {
            self.format.draft_for_count(fields)
        }
    }

    /// It fails if the template could not issue the count.
    pub fn count_to_set(&self, setting: Setting, draft: &Draft, time: UnixMs) -> Result<CountId> {
        let allowed = self.counter.allowed;
        match setting {
            Setting::AtLeast(next) | Setting::Exactly(next) if next > allowed.end() => {
                let error = self.format.counter_full(draft, time);
                Err(error.context(format_args!("the next count cannot be {next}")))
            }
            Setting::Exactly(next) if !allowed.contains(next) => {
                Err(ErrorKind::OutOfRange.error(format!(
                    "the template never issues count {next}; the next that it does is {}",
                    allowed.after(next, 1)
                )))
            }
            _ => self.records.count_of(draft, time),
        }
    }

    pub fn time_of(&self, when: When) -> Result<UnixMs> {
        self.format.time_of(when, self.clock.now())
    }

    pub fn health(&self) -> Health {
        let period = self.format.period_at(self.clock.now()).ok();
        let (mut health, fullest) = self.counter.health(period);
        if let Some(damage) = self.counter.damage(period) {
            health = self.with_damage(health, damage);
        }
        match health.counts_left.zip(fullest) {
            Some((left, key)) => self.with_counts_left(health, left, &key),
            None => health,
        }
    }

    pub fn with_damage(&self, mut health: Health, damage: Error) -> Health {
        if self.only_draft().is_some() {
            return health.failed(damage);
        }
        health.add_warning(damage.to_string());
        health
    }

    /// Adds what follows from the current period's fullest count, at `key`.
    pub fn with_counts_left(&self, mut health: Health, left: u64, key: &Key) -> Health {
        health.counts_left = Some(left);
        if let Some(warning) = self.fullness_warning(left, key) {
            health.add_warning(warning);
        }
        match self.only_draft() {
            Some(only) if left == 0 => {
                health.failed(self.format.counter_full(&only, self.clock.now()))
            }
            _ => health,
        }
    }

    pub fn fullness_warning(&self, left: u64, key: &Key) -> Option<String> {
        let state = nearly_full(left, self.counter.allowed, self.format.largest_count())?;
        Some(about_count(key, state))
    }

    /// `None` with `per=`, where one count must not take the others out of service.
    fn only_draft(&self) -> Option<Draft> {
        self.format.draft_for_count(&Fields::new()).ok()
    }

    /// Gives the `rows` that share one count their numbers, in rising order.
    async fn print_rows<'a>(
        &'a self,
        id: &CountId,
        mut rows: &[usize],
        drafts: &[Draft],
        numbers: &mut [Option<OrderNumber>],
        printing: &mut Printing<'a>,
    ) -> Result<()> {
        let Printing { time, waiter, max_wait, .. } = *printing;
        let mut last = 0;
        while let [first, ..] = *rows {
            let drawn = self.counter.draw(id, rows.len() as u64, waiter, max_wait).await?;
            let drawn = drawn.ok_or_else(|| self.format.counter_full(&drafts[first], time))?;
            for count in drawn.iter() {
                // A later draw can hold a lower count, which another caller has put back meanwhile.
                if let [row, rest @ ..] = rows
                    && count > last
                    && let Some(number) =
                        self.format.complete(&drafts[*row], Id::Count(count, time))?
                {
                    numbers[*row] = Some(number);
                    (rows, last) = (rest, count);
                }
            }
            printing.draws.push(drawn);
        }
        self.warn_if_nearly_full(id, last);
        Ok(())
    }

    fn warn_if_nearly_full(&self, id: &CountId, count: u64) {
        let (allowed, largest) = (self.counter.allowed, self.format.largest_count());
        if let Some(state) = nearly_full(allowed.left_after(count), allowed, largest)
            && self.counter.is_first_warning(id)
        {
            report!(warn, "{}", about_count(&self.counter.key(id), state));
        }
    }
}

fn about_count(key: &Key, state: impl Display) -> String {
    format!("the count `{}` of namespace `{}` {state}", key.name(), key.namespace())
}
