//! Refusing a document that is dated before the last one of its count.

use chrono::NaiveDate;

use super::rows::Rows;
use crate::error::{ErrorKind, Result};
use crate::format::Draft;
use crate::namespace::LastDay;
use crate::store::{Key, Record};
use crate::time::When;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DateOrder {
    Free,
    Kept,
}

/// The counts must be locked. Every one is checked before any is written.
pub(super) async fn record_date(rows: &Rows, counts: Vec<&Key>, date: NaiveDate) -> Result<()> {
    let mut outdated = Vec::new();
    for key in counts.into_iter().map(LastDay::key) {
        let record = rows.lock(&key, &LastDay(NaiveDate::MIN).record()?).await?;
        if last_day_before(date, &key, &record)? < date {
            outdated.push((key, record.version()));
        }
    }
    for (key, held) in outdated {
        rows.write(&key, held, &LastDay(date).record()?).await?;
    }
    Ok(())
}

pub(super) async fn set(rows: &Rows, draft: &Draft, day: NaiveDate) -> Result<()> {
    let counts = &rows.shared.counts;
    let id = counts.records.count_of(draft, rows.shared.time_of(When::On(day))?)?;
    let count = counts.counter.key(&id);
    let key = LastDay::key(&count);
    rows.begin().await?;
    // Draws queue on the count, so that is locked first.
    rows.commit_row(&count).await?;
    rows.lock_count(&count).await?;
    let held = rows.lock(&key, &LastDay(day).record()?).await?.version();
    rows.write(&key, held, &LastDay(day).record()?).await
}

pub(super) async fn check_date(rows: &Rows, count: &Key, date: NaiveDate) -> Result<()> {
    let key = LastDay::key(count);
    rows.read(&key).await?.map_or(Ok(()), |record| last_day_before(date, &key, &record).map(drop))
}

/// The day in the record, unless it is after `date`.
fn last_day_before(date: NaiveDate, key: &Key, record: &Record) -> Result<NaiveDate> {
    match LastDay::of(key, record)? {
        LastDay(last) if last <= date => Ok(last),
        LastDay(last) => Err(ErrorKind::OutOfOrder.error(format!(
            "the document is dated {date}, and the last one of its count is dated {last}; date it no \
             earlier than that or, if that date was a mistake, correct it with `set_last_date`"
        ))),
    }
}
