//! The contract that every store keeps.

use std::sync::Mutex;

use orderflake::store::{self, Increment, Key, Record, Version, check_conformance};
use orderflake::{
    Error, ErrorKind, Fields, FileStore, Layout, MemoryStore, OrderGenerator, Result,
    SnowflakeGenerator, Store,
};
use rstest::rstest;

use crate::basics::{format, refused};

#[test]
fn the_memory_and_file_stores_conform() {
    let (memory, folder) = (MemoryStore::new(), tempfile::tempdir().unwrap());
    assert!(check_conformance(|| Ok(Box::new(memory.clone()))).is_ok());
    assert!(check_conformance(|| FileStore::open(&folder)).is_ok());
}

#[derive(Clone, Copy)]
enum Defect {
    IgnoresVersions,
    IgnoresCase,
    AddsWithoutWriting,
    Panics,
}

#[derive(Clone)]
struct Defective(MemoryStore, Defect);

impl Defective {
    fn key(&self, key: &Key) -> Key {
        match self.1 {
            Defect::IgnoresCase => Key::new(key.namespace(), key.name().to_lowercase()),
            Defect::IgnoresVersions | Defect::AddsWithoutWriting => key.clone(),
            Defect::Panics => panic!("a defect"),
        }
    }
}

impl Store for Defective {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.0.read(&self.key(key))
    }

    fn swap(&self, key: &Key, mut expected: Option<Version>, new: &Record) -> Result<bool> {
        if let (Defect::IgnoresVersions, Some(_), Some(held)) = (self.1, expected, self.read(key)?)
        {
            expected = Some(held.version());
        }
        self.0.swap(&self.key(key), expected, new)
    }

    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        match self.1 {
            Defect::AddsWithoutWriting => Ok(increment.apply(key, self.read(key)?.as_ref())?.0),
            _ => self.0.add(&self.key(key), increment),
        }
    }
}

#[rstest]
#[case(Defect::IgnoresVersions, "must compare versions")]
#[case(Defect::AddsWithoutWriting, "must create a missing count")]
#[case(Defect::IgnoresCase, "differ in any byte")]
fn the_suite_names_the_rule_that_a_store_breaks(#[case] defect: Defect, #[case] rule: &str) {
    let store = Defective(MemoryStore::new(), defect);
    refused(check_conformance(|| Ok(store.clone())), ErrorKind::Store, rule);
}

#[test]
fn a_store_that_panics_gives_an_error() {
    let builder = SnowflakeGenerator::builder(Layout::classic());
    let built = builder.store(Defective(MemoryStore::new(), Defect::Panics)).build();
    refused(built, ErrorKind::Store, "the store panicked");
}

#[rstest]
#[case("etcd://shop:hunter2@127.0.0.1/shop", "unknown kind of store")]
#[case("host=127.0.0.1 password=hunter2", "unknown kind of store")]
#[case("shop:hunter2@127.0.0.1:5432/shop", "unknown kind of store")]
#[case("localhost:6379", "unknown kind of store")]
#[case("redis://:hunter2@127.0.0.1?ssl=true", "Redis")]
#[case("redis://:hunter2@[/0", "Redis")]
#[case("postgres://shop:hunter2@127.0.0.1:port/shop", "PostgreSQL")]
fn a_bad_location_is_refused_without_its_password(#[case] location: &str, #[case] wording: &str) {
    let error = refused(store::open(location).map(drop), ErrorKind::Config, wording);
    assert!(!format!("{error:?}").contains("hunter2"));
}

/// Adds as a database would, from the parts of the increment, and is busy at every other call.
#[derive(Default)]
struct OwnAdd {
    records: MemoryStore,
    was_busy: Mutex<bool>,
}

impl Store for OwnAdd {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.records.read(key)
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        self.records.swap(key, expected, new)
    }

    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        let mut was_busy = self.was_busy.lock().unwrap();
        *was_busy = !*was_busy;
        if *was_busy {
            return Err(Error::new(ErrorKind::Busy, "deadlock; retry"));
        }
        let old = self.read(key)?;
        let stored = old.as_ref().map_or(0, |old| old.value()["v1 last=".len()..].parse().unwrap());
        let last = increment.floor().max(stored);
        let end = last + increment.amount();
        if end > increment.limit() {
            return store::add_by_swapping(self, key, increment);
        }
        let new = Record::new(increment.version(), format!("v1 last={end}"));
        assert!(self.swap(key, old.map(|old| old.version()), &new)?);
        Ok(last)
    }
}

#[test]
fn another_crate_can_write_its_own_add() {
    let builder = OrderGenerator::builder(format("{counter:1}")).store(OwnAdd::default());
    let orders = builder.build().unwrap();
    orders.start_count_at(8, &Fields::new()).unwrap();
    assert_eq!([(); 2].map(|()| orders.generate(&Fields::new()).unwrap()), ["8", "9"]);
    refused(orders.generate(&Fields::new()), ErrorKind::CounterFull, "is full");
}
