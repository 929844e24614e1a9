//! The kinds of record that a namespace holds, and raising those that only rise.

use super::last_day::DATED_PREFIX;
use super::raise::{RAISE_PREFIX, Setting, StoredCount};
use super::range::RANGE_PREFIX;
use super::{MAX_SWAPS, Namespace, Swap, changed_during_creation};
use crate::error::Result;
use crate::store::{Key, Version};
use crate::time::UnixMs;

pub(crate) const QUARANTINE_RECORD: &str = "hold";
pub(super) const TIMELINE_RECORD: &str = "timeline";
pub(super) const UNFINISHED_RECORD: &str = "unfinished";
pub(crate) const COUNT_PREFIX: &str = "count/";
const WORKER_PREFIX: &str = "worker/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Count,
    Worker(u32),
    Quarantine,
    /// A timeline, or the promotion of a Redis server that version 0.2 recorded.
    Failover,
    Unfinished,
    /// What is noted beside a count: a raise that can be taken back, its range, or its last document's date.
    Note,
    /// A layout or a template, which is written once.
    Definition,
}

impl Kind {
    /// Otherwise it describes one store, and means nothing in another.
    pub fn is_exported(self) -> bool {
        matches!(self, Self::Count | Self::Worker(_) | Self::Definition)
    }

    pub fn of(name: &str) -> Self {
        match name {
            QUARANTINE_RECORD => Self::Quarantine,
            TIMELINE_RECORD | "failover" => Self::Failover,
            UNFINISHED_RECORD => Self::Unfinished,
            _ if name.starts_with(COUNT_PREFIX) => Self::Count,
            _ if [DATED_PREFIX, RAISE_PREFIX, RANGE_PREFIX]
                .iter()
                .any(|note| name.starts_with(note)) =>
            {
                Self::Note
            }
            _ => (name.strip_prefix(WORKER_PREFIX).and_then(|worker| worker.parse().ok()))
                .map_or(Self::Definition, Self::Worker),
        }
    }
}

pub(crate) fn worker_record(worker: u32) -> String {
    format!("{WORKER_PREFIX}{worker}")
}

impl Namespace {
    /// The last count reserved, or 0.
    pub fn last_count(&self, name: &str) -> Result<u64> {
        self.read(name)?.map_or(Ok(0), |entry| entry.get("last"))
    }

    pub fn stored_count(&self, name: &str) -> Result<StoredCount> {
        StoredCount::read(&*self.store, &Key::new(&self.name, name))
    }

    /// Marks every count up to `last` as spent. Returns whether the last count was lower.
    pub fn raise_count(&self, name: &str, last: u64) -> Result<bool> {
        let key = Key::new(&self.name, name);
        Ok(StoredCount::set(&*self.store, &key, Setting::Spend(last), 0)?.last < last)
    }

    pub fn ceiling(&self, worker: u32) -> Result<Option<UnixMs>> {
        self.read(&worker_record(worker))?.map(|entry| entry.get("ceiling").map(UnixMs)).transpose()
    }

    /// Makes the worker's ceiling at least `ceiling`. Returns whether it was lower.
    pub fn raise_ceiling(&self, worker: u32, UnixMs(ceiling): UnixMs) -> Result<bool> {
        let name = worker_record(worker);
        let mut entry = self.read(&name)?;
        for _ in 0..MAX_SWAPS {
            if entry.as_ref().map(|entry| entry.get("ceiling")).transpose()? >= Some(ceiling) {
                return Ok(false);
            }
            let (expected, body) = (entry.map(|entry| entry.version), format!("ceiling={ceiling}"));
            entry = match self.swap(&name, expected, Version::random()?, body)? {
                Swap::Won => return Ok(true),
                Swap::Lost(current) => current,
            };
        }
        Err(changed_during_creation(&name))
    }
}
