//! Drawing numbers: lock their counts, read the clock, print, and write what was used.
//!
//! Where one statement can do both, locking a count also takes as many as its rows need. That is only done
//! if nothing is likely to refuse the draw afterwards. If the template passes over a count, or cannot print
//! it, one more write corrects the record while the lock is still held.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::date_order::{DateOrder, record_date};
use super::issued::Issued;
use super::rows::Rows;
use super::shared::Shared;
use crate::error::Result;
use crate::format::Draft;
use crate::generate::order::CountSource;
use crate::namespace::{CountId, StoredCount};
use crate::store::{Increment, Key, Version};
use crate::time::{UnixMs, When};
use crate::token::Id;

/// A count that the transaction has locked.
struct Held {
    id: CountId,
    key: Key,
    /// The indexes of the drafts that draw on it.
    documents: Vec<usize>,
    /// The last count before this draw.
    before: u64,
    /// What its record holds now.
    written: u64,
    version: Version,
}

pub(super) async fn numbers(
    rows: &Rows,
    drafts: &[Draft],
    when: When,
    order: DateOrder,
) -> Result<Vec<Issued>> {
    let mut held = Vec::new();
    let outcome = lock_and_print(rows, drafts, when, order, &mut held).await;
    // After a failure of the database, the caller must roll back anyway.
    if outcome.as_ref().is_err_and(|error| !error.is_transient()) {
        for count in &mut held {
            count.write(rows, count.before).await?;
        }
    }
    // In a batch, the failure may be that of another count.
    let failure = outcome.as_ref().err().filter(|_| drafts.len() == 1);
    for Held { id, key, written, .. } in &held {
        rows.shared.seen.note(&rows.shared.counts, key, id.period, *written, failure);
    }
    outcome
}

async fn lock_and_print(
    rows: &Rows,
    drafts: &[Draft],
    when: When,
    order: DateOrder,
    held: &mut Vec<Held>,
) -> Result<Vec<Issued>> {
    let counts = &*rows.shared.counts;
    let mut time = rows.shared.time_of(when)?;
    let mut by_count = BTreeMap::new();
    for (index, draft) in drafts.iter().enumerate() {
        let id = counts.records.count_of(draft, time)?;
        by_count.entry(id.name).or_insert((id, Vec::new())).1.push(index);
    }
    rows.begin().await?;
    // All come before the first lock, which may take the snapshot that has to show them.
    for (id, _) in by_count.values() {
        rows.commit_row(&counts.counter.key(id)).await?;
    }
    let may_draw = by_count.len() == 1 && order == DateOrder::Free;
    for (id, documents) in by_count.into_values() {
        held.push(Held::lock(rows, id, documents, may_draw).await?);
    }
    if let When::Now = when {
        time = time_under_lock(&rows.shared, held, drafts, time);
    }

    let date = counts.format.plan().dates.local(time)?.date;
    let (mut numbers, mut last_counts) = (vec![None; drafts.len()], Vec::new());
    for count in &*held {
        last_counts.push(count.print(counts, drafts, time, date, &mut numbers)?);
    }
    if order == DateOrder::Kept {
        record_date(rows, held.iter().map(|count| &count.key).collect(), date).await?;
    }
    for (count, last) in held.iter_mut().zip(last_counts) {
        count.write(rows, last).await?;
    }
    Ok(numbers.into_iter().flatten().collect())
}

/// A draw that has waited for its lock, perhaps over midnight, must not be dated before the one that it
/// waited for. But it must stay on the count that it holds, which it does at `asked`.
fn time_under_lock(shared: &Shared, held: &[Held], drafts: &[Draft], asked: UnixMs) -> UnixMs {
    let counts = &shared.counts;
    let keeps_counts = |time: &UnixMs| {
        held.iter().all(|count| {
            count.documents.iter().all(|&index| {
                counts
                    .records
                    .count_of(&drafts[index], *time)
                    .is_ok_and(|id| id.name == count.id.name)
            })
        })
    };
    let now = shared.clock.now().max(asked);
    let last_moment = || {
        let next_period = held.first()?.id.period.days().end;
        Some(UnixMs(counts.format.plan().dates.start_of(next_period).ok()?.0 - 1).min(now))
    };
    Some(now).filter(keeps_counts).or_else(|| last_moment().filter(keeps_counts)).unwrap_or(asked)
}

impl Held {
    async fn lock(rows: &Rows, id: CountId, documents: Vec<usize>, may_draw: bool) -> Result<Self> {
        let key = rows.shared.counts.counter.key(&id);
        let (amount, version) = (documents.len() as u64, Version::random()?);
        if may_draw && let Some((before, written)) = rows.draw(&key, amount, version).await? {
            return Ok(Self { id, key, documents, before, written, version });
        }
        let record = rows.lock_count(&key).await?;
        let version = record.version();
        let stored = StoredCount::of(&key, Some(record), None);
        let last = stored
            .inspect_err(|damage| rows.shared.seen.note_damage(&key, id.period, damage))?
            .last;
        Ok(Self { id, key, documents, before: last, written: last, version })
    }

    /// Returns the last count that it has used.
    fn print(
        &self,
        counts: &CountSource,
        drafts: &[Draft],
        time: UnixMs,
        date: NaiveDate,
        numbers: &mut [Option<Issued>],
    ) -> Result<u64> {
        // A count that has been carried on can span periods, and `time` may have moved to the next.
        let period = counts.format.period_at(time)?;
        let mut unused = counts.counter.allowed.above(self.before);
        let mut count = self.before;
        for &index in &self.documents {
            let draft = &drafts[index];
            while numbers[index].is_none() {
                count = unused.next().ok_or_else(|| counts.format.counter_full(draft, time))?;
                let number = counts.format.complete(draft, Id::Count(count, time))?;
                numbers[index] = number.map(|number| Issued { number, count, period, date });
            }
        }
        Ok(count)
    }

    async fn write(&mut self, rows: &Rows, last: u64) -> Result<()> {
        if last != self.written {
            let version = Version::random()?;
            rows.write(&self.key, self.version, &Increment::record(version, last)).await?;
            (self.written, self.version) = (last, version);
        }
        Ok(())
    }
}
