//! Looking at the next counts without reserving them.

use super::{CountId, Counter};
use crate::error::Result;
use crate::threads::{lock, off_thread};

/// Far more than a check algorithm passes over in a row.
const MAX_SPARE_SEEN: usize = 64;

impl Counter {
    /// The counts that would be drawn next, if nobody else drew any.
    pub fn upcoming(&self, id: &CountId) -> Result<impl Iterator<Item = u64> + use<>> {
        self.scheduler.fork.check()?;
        let guard = self.guard();
        let last =
            off_thread(|| guard.check().and_then(|()| guard.namespace.last_count(&id.name)))?;
        let count = lock(&self.table).get(&id.name).cloned();
        let spare = count.map(|count| {
            Vec::from_iter(self.scheduler.lock_current(&count).state.spare().take(MAX_SPARE_SEEN))
        });
        Ok(spare.into_iter().flatten().chain(last.saturating_add(1)..=id.largest))
    }
}
