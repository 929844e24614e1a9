//! The record `timeline`, by which a namespace notices that a failover may have lost its writes.
//!
//! The record holds the token of the store's [`Timeline`](crate::store::Timeline), and travels to
//! replicas with the other records. Say that it holds A when a replica takes over as B. The first
//! process to look finds A on a server that says B. Unless the store shows that B has all of A's
//! writes, that process writes B with a new `loss` and `stopped=true`. The `loss` starts one
//! quarantine for snowflakes, and counts stay stopped until an operator calls `resume`.

use std::fmt;

use super::records::TIMELINE_RECORD;
use super::{Entry, MAX_SWAPS, Namespace, Swap, changed_during_creation};
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Key, Version};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TimelineRecord {
    /// Rises with each write, so a process can tell that the record it saw has been lost.
    revision: u64,
    pub token: String,
    /// Names the latest change of timeline that may have lost writes.
    pub loss: Option<Version>,
    pub is_stopped: bool,
}

impl TimelineRecord {
    fn of(entry: &Entry) -> Result<Self> {
        Ok(Self {
            revision: entry.get("revision")?,
            token: entry.get("token")?,
            loss: entry.get_optional("loss")?,
            is_stopped: entry.get_optional("stopped")?.unwrap_or(false),
        })
    }
}

impl fmt::Display for TimelineRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "revision={} token={}", self.revision, self.token)?;
        if let Some(loss) = self.loss {
            write!(f, " loss={loss}")?;
        }
        if self.is_stopped { f.write_str(" stopped=true") } else { Ok(()) }
    }
}

/// The record as it should be now, beside the one in the store.
struct Update {
    stored: Option<(Version, TimelineRecord)>,
    wanted: TimelineRecord,
}

impl Namespace {
    #[allow(dead_code, reason = "only gapless generators need it, and they need a database")]
    pub fn timeline_key(&self) -> Key {
        Key::new(&self.name, TIMELINE_RECORD)
    }

    /// Brings the record up to date. `seen` is what this process last got from this call. `None` if
    /// the store has no timeline.
    pub fn follow_timeline(&self, seen: Option<&TimelineRecord>) -> Result<Option<TimelineRecord>> {
        self.write_timeline(seen, |_| {})
    }

    /// Lets counts go on. Returns whether they were stopped.
    pub fn resume(&self) -> Result<bool> {
        let mut was_stopped = false;
        self.write_timeline(None, |record| was_stopped = std::mem::take(&mut record.is_stopped))?;
        Ok(was_stopped)
    }

    /// Whether the store is still on the timeline that was `seen`. It is one call to the store.
    pub fn is_on_timeline(&self, seen: Option<&TimelineRecord>) -> Result<bool> {
        let now = self.store.timeline(&self.name, None)?;
        Ok(now.as_ref().map(|now| now.token()) == seen.map(|seen| seen.token.as_str()))
    }

    /// Whether a counter that started now would be stopped. It writes nothing.
    pub fn are_counts_stopped(&self) -> Result<bool> {
        Ok(!self.store.allows_volatile_counts()
            && self.timeline_update(None)?.is_some_and(|update| update.wanted.is_stopped))
    }

    pub fn counts_are_stopped(&self) -> Error {
        ErrorKind::Stopped.error(format!(
            "the counts of namespace `{0}` are stopped, because the store has failed over or been \
             restored, and may have lost the latest; stop its processes, `adopt` the numbers that \
             were issued, then `resume` namespace `{0}`",
            self.name
        ))
    }

    fn write_timeline(
        &self,
        seen: Option<&TimelineRecord>,
        mut edit: impl FnMut(&mut TimelineRecord),
    ) -> Result<Option<TimelineRecord>> {
        for _ in 0..MAX_SWAPS {
            let Some(Update { stored, mut wanted }) = self.timeline_update(seen)? else {
                return Ok(None);
            };
            edit(&mut wanted);
            let (expected, stored) = stored.unzip();
            if stored.as_ref() == Some(&wanted) {
                return Ok(stored);
            }
            wanted.revision = wanted.revision.saturating_add(1);
            if let Swap::Won = self.swap(TIMELINE_RECORD, expected, Version::random()?, &wanted)? {
                return Ok(Some(wanted));
            }
        }
        Err(changed_during_creation(TIMELINE_RECORD))
    }

    fn timeline_update(&self, seen: Option<&TimelineRecord>) -> Result<Option<Update>> {
        // Most stores have none, and need not be read.
        if seen.is_none() && self.store.timeline(&self.name, None)?.is_none() {
            return Ok(None);
        }
        let stored = match self.read(TIMELINE_RECORD)? {
            Some(entry) => Some((entry.version, TimelineRecord::of(&entry)?)),
            None => None,
        };
        let on_record = stored.as_ref().map(|(_, record)| record);
        let lost_record = seen.filter(|seen| on_record.is_none_or(|r| r.revision < seen.revision));
        let earlier = lost_record.or(on_record);
        let earlier_token = earlier.map(|earlier| earlier.token.as_str());
        let Some(now) = self.store.timeline(&self.name, earlier_token)? else { return Ok(None) };

        let token = now.token().to_owned();
        let wanted = match earlier {
            None => TimelineRecord { revision: 0, token, loss: None, is_stopped: false },
            Some(earlier) if now.has_earlier_writes() && lost_record.is_none() => {
                TimelineRecord { token, ..earlier.clone() }
            }
            Some(&TimelineRecord { revision, .. }) => {
                TimelineRecord { revision, token, loss: Some(Version::random()?), is_stopped: true }
            }
        };
        Ok(Some(Update { stored, wanted }))
    }
}
