//! The way back after a clock that was far ahead has reserved workers for months.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};

use super::listing;
use crate::clock::TimeSource;
use crate::error::{ErrorKind, Result};
use crate::namespace::{Entry, Kind, LAYOUT_RECORD, Namespace, Swap};
use crate::store::{Store, Version};
use crate::threads::call_store_blocking;
use crate::time::UnixMs;

const DAY: Duration = Duration::from_secs(86_400);

/// Past the longest lease and its lead, so no process with a right clock reserves this far.
pub(super) const FAR_AHEAD_MS: i64 = 2 * DAY.as_millis() as i64;

/// A reservation that [`reclaim`] has cut short.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reclaimed {
    /// The name of its record: `worker/N`, or `hold` for a quarantine.
    pub record: String,
    /// When it was to end. **Ids from shortly before this time can now be issued again.**
    pub was_until: DateTime<Utc>,
    /// When it ends now.
    pub until: DateTime<Utc>,
}

/// Cuts short each ceiling and quarantine of a namespace that is over two days in the future.
///
/// **This gives up a guarantee.** Ids that were issued with the wrong clock can be issued again
/// when their time really comes. First stop every process whose clock is or was ahead, and read the
/// [runbook](crate::guide::operating#a-clock-was-far-ahead).
///
/// `lease` is the longest that the namespace's processes use. The workers stay reserved for that
/// long and a little more, in case another process still has time on one of them.
///
/// # Errors
///
/// As for [`status`](crate::admin::status), and [`Busy`](ErrorKind::Busy) if a process is still
/// renewing such a reservation.
pub fn reclaim(store: impl Store, namespace: &str, lease: Duration) -> Result<Vec<Reclaimed>> {
    let namespace = Namespace { store: Arc::new(store), name: namespace.into() };
    call_store_blocking(move || cut_short(&namespace, lease.min(DAY)))
}

fn cut_short(namespace: &Namespace, lease: Duration) -> Result<Vec<Reclaimed>> {
    let records = listing::records(namespace)?;
    // The later clock is the safer one: it cuts fewer reservations, and by less.
    let local = TimeSource::System.now();
    let now = namespace.store.time()?.map_or(local, |time| local.max(time.into()));
    let tick_ms =
        namespace.read(LAYOUT_RECORD)?.map_or(Ok(0), |layout| layout.get::<u32>("tick_ms"))?;
    // A lease is at least three ticks, and its lead at most a third of it.
    let wait = (lease * 4 / 3).as_millis() as i64 + 6 * i64::from(tick_ms);
    let until = UnixMs(now.0 + wait);

    let mut reclaimed = Vec::new();
    for (key, record) in records {
        let label = match Kind::of(key.name()) {
            Kind::Worker(_) => "ceiling",
            Kind::Quarantine => "until",
            _ => continue,
        };
        let entry = Entry::new(key, &record)?;
        let (name, was_until) = (entry.key.name(), UnixMs(entry.get(label)?));
        if was_until.0 <= now.0 + FAR_AHEAD_MS.max(wait) {
            continue;
        }
        // With no incarnation in `hold`, the next generator extends it by its own quarantine.
        let body = format!("{label}={}", until.0);
        if let Swap::Lost(_) =
            namespace.swap(name, Some(entry.version), Version::random()?, body)?
        {
            return Err(ErrorKind::Busy.error(format!(
                "a process is still writing `{name}`; stop it, then reclaim again"
            )));
        }
        let (was_until, until) = (was_until.to_utc(), until.to_utc());
        reclaimed.push(Reclaimed { record: name.into(), was_until, until });
    }
    Ok(reclaimed)
}
