//! Looking at a count's next number, and setting it, in the application's transaction.

use super::date_order::{DateOrder, check_date};
use super::rows::Rows;
use crate::error::Result;
use crate::format::Draft;
use crate::generate::preview::{Outlook, Preview};
use crate::namespace::{Setting, StoredCount};
use crate::store::{Increment, Version};
use crate::time::When;

pub(super) async fn set(rows: &Rows, draft: &Draft, when: When, next: u64) -> Result<()> {
    let counts = &rows.shared.counts;
    let id = counts.count_to_set(Setting::Exactly(next), draft, rows.shared.time_of(when)?)?;
    let key = counts.counter.key(&id);
    let note_key = StoredCount::note_key(&key);
    rows.begin().await?;
    let count = rows.lock_count(&key).await?;
    rows.note_row(&key);
    // With no note everything is spent, so that is what a new one says.
    let unnoted = StoredCount::of(&key, Some(count.clone()), None)?;
    let note = rows.lock(&note_key, &unnoted.note_for(unnoted, count.version())?).await?;

    let (held_count, held_note) = (count.version(), note.version());
    let stored = StoredCount::of(&key, Some(count), Some(note))?;
    let (wanted, version) = (stored.after(Setting::Exactly(next), 0)?, Version::random()?);
    rows.write(&note_key, held_note, &stored.note_for(wanted, version)?).await?;
    rows.write(&key, held_count, &Increment::record(version, wanted.last)).await?;
    rows.shared.seen.note(counts, &key, id.period, wanted.last, None);
    Ok(())
}

pub(super) async fn preview(
    rows: &Rows,
    draft: Draft,
    when: When,
    order: DateOrder,
) -> Result<Preview> {
    let (counts, time) = (&rows.shared.counts, rows.shared.time_of(when)?);
    let id = counts.records.count_of(&draft, time)?;
    let key = counts.counter.key(&id);
    rows.begin().await?;
    rows.check_database().await?;
    let (count, note) = (rows.read(&key).await?, rows.read(&StoredCount::note_key(&key)).await?);
    let stored = StoredCount::of(&key, count, note)?;
    let in_order = match order {
        DateOrder::Kept => {
            check_date(rows, &key, counts.format.plan().dates.local(time)?.date).await
        }
        DateOrder::Free => Ok(()),
    };
    let preview = Preview::new(counts.format.clone(), draft, time, in_order.map(|()| stored))?;
    let refusal = match preview.outlook() {
        Outlook::Refused(error) => Some(error),
        _ => None,
    };
    rows.shared.seen.note(counts, &key, id.period, stored.last, refusal);
    Ok(preview)
}
