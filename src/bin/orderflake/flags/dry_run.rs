//! A store that reads another, and keeps its own writes in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use orderflake::chrono::{DateTime, Utc};
use orderflake::store::{Key, Record, Timeline, Version};
use orderflake::{Result, Store};

pub struct DryRun {
    real: Arc<dyn Store>,
    written: Mutex<BTreeMap<Key, Record>>,
}

impl DryRun {
    pub fn new(real: Arc<dyn Store>) -> Self {
        Self { real, written: Mutex::default() }
    }

    fn written(&self) -> MutexGuard<'_, BTreeMap<Key, Record>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for DryRun {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        if let Some(written) = self.written().get(key) {
            return Ok(Some(written.clone()));
        }
        self.real.read(key)
    }

    /// A write to the real store since the caller's read does not make it lose.
    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        let mut written = self.written();
        let wins = written.get(key).is_none_or(|record| Some(record.version()) == expected);
        written.extend(wins.then(|| (key.clone(), new.clone())));
        Ok(wins)
    }

    fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
        let Some(real) = self.real.list(namespace, prefix)? else { return Ok(None) };
        let mut records: BTreeMap<_, _> = real.into_iter().collect();
        records.extend(self.written().clone());
        records.retain(|key, _| key.namespace() == namespace && key.name().starts_with(prefix));
        Ok(Some(records.into_iter().collect()))
    }

    fn namespaces(&self) -> Result<Option<Vec<String>>> {
        self.real.namespaces()
    }

    fn time(&self) -> Result<Option<DateTime<Utc>>> {
        self.real.time()
    }

    fn check_keeps_counts(&self) -> Result<()> {
        self.real.check_keeps_counts()
    }

    fn timeline(&self, namespace: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
        self.real.timeline(namespace, earlier)
    }

    fn allows_volatile_counts(&self) -> bool {
        self.real.allows_volatile_counts()
    }
}
