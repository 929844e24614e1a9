//! The threads are shared by a whole process, so this test has one to itself.

use std::sync::{Arc, RwLock};
use std::thread;
use std::time::Duration;

use orderflake::store::{Key, Record, Version};
use orderflake::{Fields, Format, MemoryStore, OrderGenerator, Result, Store};

/// Every call hangs while `stall` is held.
#[derive(Default)]
struct Hanging {
    store: MemoryStore,
    stall: RwLock<()>,
}

impl Store for Hanging {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        drop(self.stall.read());
        self.store.read(key)
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        drop(self.stall.read());
        self.store.swap(key, expected, new)
    }
}

#[test]
fn a_store_that_hangs_stops_no_other_stores_leases_counts_or_builds() {
    const LEASE: Duration = Duration::from_secs(2);
    let builder = |template| OrderGenerator::builder(Format::new(template).unwrap()).lease(LEASE);
    let hanging = Arc::<Hanging>::default();
    let start_all = |template| -> Vec<_> {
        (0..20).map(|_| builder(template).store(hanging.clone()).build().unwrap()).collect()
    };
    let (_leases, counters) = (start_all("{snowflake}"), start_all("C{counter:3}"));
    let healthy = builder("{snowflake}").store(MemoryStore::new()).build().unwrap();

    thread::scope(|scope| {
        let _stall = hanging.stall.write();
        for counter in &counters {
            assert!(counter.try_generate(&Fields::new()).is_err());
            scope.spawn(|| counter.peek(&Fields::new()));
        }
        thread::sleep(LEASE * 3 / 2);
        healthy.generate(&Fields::new()).unwrap();
        let counter = builder("C{counter:3}").store(MemoryStore::new()).build().unwrap();
        assert_eq!(counter.generate(&Fields::new()).unwrap(), "C001");
    });
}
