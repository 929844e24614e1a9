//! Keeps a host whose clock is far ahead from reserving time that nobody else reaches for months.

use std::time::Duration;

use crate::error::{ErrorKind, Result};
use crate::generate::snowflake::lease::timing::Timing;
use crate::namespace::Namespace;
use crate::snowflake::Tick;
use crate::time::UnixMs;

/// Call it before any write that is worked out from `now`. The store's clock is read later than
/// ours was, so a pause cannot cause a refusal.
pub(super) fn check(namespace: &Namespace, timing: &Timing, now: Tick) -> Result<()> {
    let Some(theirs) = namespace.store.time()?.map(UnixMs::from) else { return Ok(()) };
    let ours = timing.layout.time_of(now);
    let ahead = Duration::from_millis(ours.0.saturating_sub(theirs.0).try_into().unwrap_or(0));
    if ahead <= timing.max_clock_ahead {
        return Ok(());
    }
    Err(ErrorKind::NoWorker.error(format!(
        "this host's clock ({ours}) is more than {:?} ahead of the store's ({theirs}), and a worker \
         reserved now would be out of use until then; fix whichever clock is wrong",
        timing.max_clock_ahead
    )))
}
