//! The in-memory store.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::contract::Store;
use super::increment::Increment;
use super::record::{Key, Record, Version};
use crate::error::Result;
use crate::threads::lock;

/// A store in this process's memory, for tests. Clones share their records.
///
/// It coordinates the generators that share it, but not other processes or later runs.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore {
    records: Arc<Mutex<BTreeMap<Key, Record>>>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Store for MemoryStore {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        Ok(lock(&self.records).get(key).cloned())
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        let mut records = lock(&self.records);
        if records.get(key).map(Record::version) != expected {
            return Ok(false);
        }
        records.insert(key.clone(), new.clone());
        Ok(true)
    }

    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        let mut records = lock(&self.records);
        let (last, new) = increment.apply(key, records.get(key))?;
        records.extend(new.map(|record| (key.clone(), record)));
        Ok(last)
    }

    fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
        Ok(Some(list(&lock(&self.records), namespace, prefix)))
    }

    fn namespaces(&self) -> Result<Option<Vec<String>>> {
        Ok(Some(namespaces(&lock(&self.records))))
    }
}

pub(super) fn list(
    records: &BTreeMap<Key, Record>,
    namespace: &str,
    prefix: &str,
) -> Vec<(Key, Record)> {
    let is_wanted = |key: &Key| key.namespace() == namespace && key.name().starts_with(prefix);
    let wanted = records.range(Key::new(namespace, prefix)..).take_while(|(key, _)| is_wanted(key));
    wanted.map(|(key, record)| (key.clone(), record.clone())).collect()
}

pub(super) fn namespaces(records: &BTreeMap<Key, Record>) -> Vec<String> {
    let mut names: Vec<_> = records.keys().map(Key::namespace).collect();
    names.dedup();
    names.into_iter().map(String::from).collect()
}
