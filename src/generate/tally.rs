//! Counts in the store: reserving them a block at a time, and giving back what is left.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Mutex;

use arrayvec::ArrayString;

use super::ledger::{Ledger, Swap};
use super::patience::Patience;
use crate::calendar::LocalTime;
use crate::error::{Error, ErrorKind, Result, plural};
use crate::store::Version;
use crate::template::{MAX_NUMBER_BYTES, Plan, Scheme, Text, Unit};
use crate::threads::lock;

/// Which count a number draws on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    period: Period,
    /// What the `per=` field prints.
    field: ArrayString<MAX_NUMBER_BYTES>,
}

/// The printed year, month and day, as far as the template has them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Period([Option<u16>; 3]);

impl Scope {
    /// `text` has its fields printed already.
    pub fn new(plan: &Plan, local: &LocalTime, text: &Text) -> Self {
        let part = |unit, value| (plan.dates.finest() >= Some(unit)).then_some(value);
        let (year, month) = (part(Unit::Year, local.year), part(Unit::Month, local.month.into()));
        let field = match plan.id.scheme {
            Scheme::Counter { per: Some(field) } => {
                &text.as_str()[plan.fields[field].place.range()]
            }
            _ => "",
        };
        Self {
            period: Period([year, month, part(Unit::Day, local.day.into())]),
            field: ArrayString::from(field).unwrap_or_default(),
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [year, rest @ ..] = self.0;
        year.map_or(Ok(()), |year| write!(f, "{year:04}"))?;
        rest.into_iter().flatten().try_for_each(|part| write!(f, "-{part:02}"))
    }
}

/// Counts that this process has reserved and not yet issued.
#[derive(Clone, Debug, Default)]
struct Pool {
    spare: Range<u64>,
    /// The version of the write that reserved them.
    version: Option<Version>,
}

#[derive(Default)]
struct Pools {
    by_scope: HashMap<Scope, Pool>,
    newest: Period,
}

/// Any thread may [`draw`](Self::draw). Only the store's thread may do the rest.
pub(super) struct Tally {
    ledger: Ledger,
    prefix: String,
    block: u64,
    largest: u64,
    width: String,
    pools: Mutex<Pools>,
}

impl Tally {
    pub fn new(ledger: Ledger, prefix: String, plan: &Plan, block: u64) -> Self {
        let width = plural(plan.id.place.width(), plan.id.radix.unit());
        let largest = plan.largest_count().min(u64::MAX - 1);
        Self { ledger, prefix, block, largest, width, pools: Mutex::default() }
    }

    /// The first of `count` consecutive counts, if they are at hand.
    pub fn draw(&self, scope: &Scope, count: u64) -> Result<Option<u64>> {
        let mut pools = lock(&self.pools);
        let Some(Pool { spare, .. }) = pools.by_scope.get_mut(scope) else { return Ok(None) };
        if spare.end - spare.start >= count {
            spare.start += count;
            return Ok(Some(spare.start - count));
        }
        if spare.end > self.largest { Err(self.full(scope)) } else { Ok(None) }
    }

    /// Undoes a draw whose caller has gone, unless others have drawn since.
    pub fn put_back(&self, scope: &Scope, drawn: Range<u64>) {
        if let Some(pool) = lock(&self.pools).by_scope.get_mut(scope)
            && pool.spare.start == drawn.end
        {
            pool.spare.start = drawn.start;
        }
    }

    /// One durable step towards having `count` consecutive counts at hand, if they are not.
    pub fn refill(&self, scope: &Scope, count: u64, patience: &Patience) -> Result<()> {
        let Pool { spare, .. } = self.pool(scope);
        if spare.end - spare.start >= count {
            return Ok(());
        }
        let (reserved, version) = self.advance(scope, patience, |last| {
            let at_hand = if spare.end == last + 1 { spare.end - spare.start } else { 0 };
            last.saturating_add(self.block.max(count - at_hand)).min(self.largest).max(last)
        })?;
        self.update(scope, |pool| {
            let joins = pool.spare.end == reserved.start;
            let start = if joins { pool.spare.start } else { reserved.start };
            *pool = Pool { spare: start..reserved.end, version: Some(version) };
        });
        Ok(())
    }

    /// Makes the next count at least `next`.
    pub fn raise(&self, scope: &Scope, next: u64, patience: &Patience) -> Result<()> {
        if next > self.largest {
            return Err(self.full(scope));
        }
        // Even a write that changes nothing stops another process from giving counts back.
        self.advance(scope, patience, |last| last.max(next.saturating_sub(1)))?;
        self.update(scope, |Pool { spare, .. }| spare.start = next.clamp(spare.start, spare.end));
        Ok(())
    }

    /// Returns unused counts to the store, wherever nobody has reserved past them.
    pub fn give_back(&self) -> Result<()> {
        let pools = std::mem::take(&mut lock(&self.pools).by_scope);
        for (scope, pool) in pools.iter().filter(|(_, pool)| !pool.spare.is_empty()) {
            let (record, last) = (self.record_of(scope), pool.spare.start - 1);
            let fresh = Version::random()?;
            self.ledger.swap(&record, pool.version, fresh, format_args!("last={last}"))?;
        }
        Ok(())
    }

    /// A harmless call, to learn whether the store is back.
    pub fn probe(&self) -> Result<()> {
        self.ledger.read(&self.prefix).map(drop)
    }

    /// Moves the last reserved count, and returns the counts that this reserves.
    fn advance(
        &self,
        scope: &Scope,
        patience: &Patience,
        step: impl Fn(u64) -> u64,
    ) -> Result<(Range<u64>, Version)> {
        let name = self.record_of(scope);
        // If the store has gone back, at least this process does not.
        let own_last = self.pool(scope).spare.end.saturating_sub(1);
        let mut entry = self.ledger.read(&name)?;
        loop {
            let stored = entry.as_ref().map_or(Ok(0), |entry| entry.get::<u64>("last"))?;
            let last = stored.clamp(own_last, u64::MAX - 1);
            let (new_last, version) = (step(last), Version::random()?);
            let expected = entry.map(|entry| entry.version);
            // No back-off: it would favour the last winner, and starve the rest.
            match self.ledger.swap(&name, expected, version, format_args!("last={new_last}"))? {
                Swap::Won => return Ok((last + 1..new_last + 1, version)),
                Swap::Lost(_) if patience.left().is_zero() => {
                    return Err(ErrorKind::Busy.error(
                        "other processes keep winning the race for the count; set a `counter_block`",
                    ));
                }
                Swap::Lost(current) => entry = current,
            }
        }
    }

    fn pool(&self, scope: &Scope) -> Pool {
        lock(&self.pools).by_scope.get(scope).cloned().unwrap_or_default()
    }

    fn update(&self, scope: &Scope, change: impl FnOnce(&mut Pool)) {
        let Pools { by_scope, newest } = &mut *lock(&self.pools);
        if scope.period > *newest {
            // The period before stays, for a clock that steps back over midnight.
            by_scope.retain(|kept, _| kept.period >= *newest);
            *newest = scope.period;
        }
        change(by_scope.entry(*scope).or_default());
    }

    fn record_of(&self, scope: &Scope) -> String {
        format!("{}/{}/{}", self.prefix, scope.period, scope.field)
    }

    fn full(&self, scope: &Scope) -> Error {
        let period =
            scope.period.0[0].map(|_| format!(" for {}", scope.period)).unwrap_or_default();
        let field = (!scope.field.is_empty()).then(|| format!(" of `{}`", scope.field));
        ErrorKind::CounterFull.error(format!(
            "the counter{}{period} is full: {} cannot count past {}; widen it, and the count carries on",
            field.unwrap_or_default(),
            self.width,
            self.largest
        ))
    }
}
