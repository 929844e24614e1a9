//! One namespace of a store, and the encoding of its records.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result, excerpt, is_control};
use crate::snowflake::{Layout, Tick};
use crate::store::{Key, MAX_NAMESPACE_BYTES, Record, Store, Version};
use crate::time::UnixMs;

mod admission;
mod clashes;
mod counts;
mod existing;
mod history;
mod holder;
mod last_day;
mod layout;
mod new_template;
mod outline;
mod predecessors;
mod raise;
mod range;
mod records;
mod refusal;
mod register;
mod templates;
mod timeline;
mod unfinished;

pub(crate) use admission::Rules;
pub(crate) use clashes::Standing;
pub(crate) use counts::{CountId, CountRecords, nearly_full};
pub(crate) use existing::store_never_used;
pub(crate) use history::carries_count_on;
pub(crate) use holder::ThisProcess;
#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
pub(crate) use last_day::LastDay;
pub(crate) use raise::{Setting, StoredCount};
pub(crate) use records::{COUNT_PREFIX, Kind, QUARANTINE_RECORD, worker_record};
pub(crate) use register::{PREFIX as REGISTER_PREFIX, Registered};
pub(crate) use templates::{Templates, bare_meaning};
pub(crate) use timeline::TimelineRecord;
pub(crate) use unfinished::Job;

const VALUE_VERSION: &str = "v1 ";

pub(crate) const LAYOUT_RECORD: &str = "layout";

/// For records that are written a few times a lease at most, so a swap rarely loses twice.
const MAX_SWAPS: usize = 16;

#[derive(Clone)]
pub(crate) struct Namespace {
    pub store: Arc<dyn Store>,
    pub name: String,
}

/// A record, with its value's version checked and removed.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: Key,
    pub version: Version,
    pub body: String,
}

impl Entry {
    pub fn new(key: Key, record: &Record) -> Result<Self> {
        Ok(Self { body: body_of(&key, record)?.to_owned(), version: record.version(), key })
    }

    /// The value of `label=value` in the body.
    pub fn get<T: FromStr>(&self, label: &str) -> Result<T> {
        let value = value_of(&self.body, label);
        value.and_then(|value| value.parse().ok()).ok_or_else(|| unreadable(&self.key, &self.body))
    }

    pub fn get_optional<T: FromStr>(&self, label: &str) -> Result<Option<T>> {
        value_of(&self.body, label).map(|_| self.get(label)).transpose()
    }

    /// A time in the body, as a tick within the layout's range or at its end.
    pub fn tick(&self, label: &str, layout: &Layout) -> Result<Tick> {
        Ok(layout.ticks_until(UnixMs(self.get(label)?)).unwrap_or(Tick(0)).min(layout.end()))
    }
}

/// The value of the word `label=value` in a record's body.
fn value_of<'a>(body: &'a str, label: &str) -> Option<&'a str> {
    body.split(' ').find_map(|word| word.strip_prefix(label)?.strip_prefix('='))
}

fn body_of<'a>(key: &Key, record: &'a Record) -> Result<&'a str> {
    record.value().strip_prefix(VALUE_VERSION).ok_or_else(|| unreadable(key, record.value()))
}

fn unreadable(key: &Key, value: &str) -> Error {
    ErrorKind::StoreDamaged.error(format!(
        "record `{}` of namespace `{}` holds `{}`, which this release cannot read; upgrade \
         orderflake, or restore the record",
        key.name(),
        key.namespace(),
        excerpt(value)
    ))
}

pub(crate) enum Swap {
    Won,
    /// With what the record holds now.
    Lost(Option<Entry>),
}

impl Namespace {
    pub fn new(store: Arc<dyn Store>, name: String) -> Result<Self> {
        Self::check_name(&name).map(|()| Self { store, name })
    }

    pub fn check_name(name: &str) -> Result<()> {
        if name.is_empty() || name.len() > MAX_NAMESPACE_BYTES || name.contains(is_control) {
            return Err(ErrorKind::Config.error(format!(
                "give the namespace 1 to {MAX_NAMESPACE_BYTES} bytes, with no control characters"
            )));
        }
        Ok(())
    }

    pub fn read(&self, name: &str) -> Result<Option<Entry>> {
        let key = Key::new(&self.name, name);
        self.store.read(&key)?.map(|record| Entry::new(key, &record)).transpose()
    }

    /// The names and bodies of the records whose names start with `prefix`, in order. `None` if the
    /// store cannot list.
    fn list(&self, prefix: &str) -> Result<Option<Vec<(String, String)>>> {
        let Some(mut records) = self.store.list(&self.name, prefix)? else { return Ok(None) };
        records.sort_by(|a, b| a.0.cmp(&b.0));
        let entry =
            |(key, record): &(Key, Record)| Ok((key.name().into(), body_of(key, record)?.into()));
        records.iter().map(entry).collect::<Result<_>>().map(Some)
    }

    /// Safe to repeat after an error: a write that had landed is known by its version.
    pub fn swap(
        &self,
        name: &str,
        expected: Option<Version>,
        version: Version,
        body: impl Display,
    ) -> Result<Swap> {
        let record = Record::new(version, format!("{VALUE_VERSION}{body}"));
        if self.store.swap(&Key::new(&self.name, name), expected, &record)? {
            return Ok(Swap::Won);
        }
        Ok(match self.read(name)? {
            Some(entry) if entry.version == version => Swap::Won,
            other => Swap::Lost(other),
        })
    }

    /// Whether the store can still read this namespace, whatever one record may hold.
    pub fn is_readable(&self) -> bool {
        self.store.read(&Key::new(&self.name, LAYOUT_RECORD)).is_ok()
    }

    /// Writes a record unless it exists, and returns the body that it then has.
    pub fn create(&self, name: &str, body: &str) -> Result<String> {
        match self.swap(name, None, Version::random()?, body)? {
            Swap::Won => Ok(body.into()),
            Swap::Lost(entry) => Ok(entry.ok_or_else(|| changed_during_creation(name))?.body),
        }
    }
}

pub(crate) fn changed_during_creation(name: &str) -> Error {
    ErrorKind::Store.error(format!("record `{name}` changed while it was being created; try again"))
}

/// The key of a record that says more about a count.
fn key_beside(count: &Key, prefix: &str) -> Key {
    let name = count.name().strip_prefix(COUNT_PREFIX).unwrap_or(count.name());
    Key::new(count.namespace(), format!("{prefix}{name}"))
}
