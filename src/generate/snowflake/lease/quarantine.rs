//! The wait after a store may have lost reservations.
//!
//! A lost reservation expires within one lease of the moment the loss is seen. The `hold` record
//! stores that time, for one incarnation of the store and one loss on its timeline.

use super::skew;
use crate::error::Result;
use crate::generate::snowflake::issuer::Issuer;
use crate::namespace::{
    Entry, Namespace, QUARANTINE_RECORD, Swap, TimelineRecord, changed_during_creation,
};
use crate::snowflake::Tick;
use crate::store::Version;

/// Creating the record takes two writes, and each may lose a race.
const MAX_WRITES: usize = 4;

/// The tick below which the store may have forgotten reservations. It brings `timeline`, the one
/// that this process last saw, up to date.
pub(crate) fn end(
    namespace: &Namespace,
    issuer: &Issuer,
    timeline: &mut Option<TimelineRecord>,
) -> Result<Tick> {
    let timing = &issuer.timing;
    let mut entry = namespace.read(QUARANTINE_RECORD)?;
    for _ in 0..MAX_WRITES {
        // Asked after the read, which a restart from an old copy could otherwise have answered.
        let incarnation = namespace.store.incarnation()?;
        *timeline = namespace.follow_timeline(timeline.as_ref())?;
        let loss = timeline.as_ref().and_then(|timeline| timeline.loss);
        if entry.is_none() && incarnation.is_none() && loss.is_none() {
            return Ok(Tick(0));
        }
        let incarnation = incarnation.map_or("none".into(), |token| token.replace(' ', "_"));
        let is_current = |entry: &Entry| {
            entry.get::<String>("incarnation").is_ok_and(|stored| stored == incarnation)
                && entry.get("loss").ok() == loss
        };
        let body = match &entry {
            Some(entry) if is_current(entry) => return entry.tick("until", &timing.layout),
            Some(entry) => {
                let now = issuer.now()?;
                skew::check(namespace, timing, now)?;
                let until = entry.tick("until", &timing.layout)?.max(timing.end_of_quarantine(now));
                let loss = loss.map(|loss| format!(" loss={loss}")).unwrap_or_default();
                format!("until={} incarnation={incarnation}{loss}", timing.layout.time_of(until).0)
            }
            // A write that expects no record could arrive late, after another loss. So it names no
            // incarnation, and only gives the next write a version to expect.
            None => "until=0".into(),
        };
        let expected = entry.map(|entry| entry.version);
        entry = match namespace.swap(QUARANTINE_RECORD, expected, Version::random()?, body)? {
            Swap::Won => namespace.read(QUARANTINE_RECORD)?,
            Swap::Lost(current) => current,
        };
    }
    Err(changed_during_creation(QUARANTINE_RECORD))
}
