//! The record `dated/…`: the day of a count's last document, for generators that keep dates in order.

use chrono::NaiveDate;

use super::{Entry, VALUE_VERSION, key_beside};
use crate::error::Result;
use crate::store::{Key, Record, Version};

pub(super) const DATED_PREFIX: &str = "dated/";

#[derive(Clone, Copy, Debug)]
pub(crate) struct LastDay(pub NaiveDate);

#[allow(dead_code, reason = "only gapless generators write it, and they need a database")]
impl LastDay {
    pub fn key(count: &Key) -> Key {
        key_beside(count, DATED_PREFIX)
    }

    pub fn of(key: &Key, record: &Record) -> Result<Self> {
        Entry::new(key.clone(), record)?.get("day").map(Self)
    }

    pub fn record(self) -> Result<Record> {
        Ok(Record::new(Version::random()?, format!("{VALUE_VERSION}day={}", self.0)))
    }
}
