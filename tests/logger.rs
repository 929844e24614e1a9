//! This test has its own program, since a process has only one logger.

#[path = "support/basics.rs"]
mod basics;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use orderflake::store::{Key, Record, Version};
use orderflake::{Error, Fields, MemoryStore, OrderGenerator, Result, Store};

use crate::basics::{eventually, format, ms};

struct Panics(AtomicUsize);

impl log::Log for Panics {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, _: &log::Record<'_>) {
        self.0.fetch_add(1, SeqCst);
        panic!("a defect in the logger");
    }

    fn flush(&self) {}
}

#[derive(Default)]
struct Flaky {
    records: MemoryStore,
    is_down: AtomicBool,
}

impl Store for Flaky {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.records.read(key)
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        if self.is_down.load(SeqCst) {
            return Err(Error::store("the server is down"));
        }
        self.records.swap(key, expected, new)
    }
}

#[test]
fn a_logger_that_panics_stops_no_count_and_no_lease() {
    static LOGGER: Panics = Panics(AtomicUsize::new(0));
    log::set_logger(&LOGGER).unwrap();
    log::set_max_level(log::LevelFilter::Trace);

    for template in ["{counter:9}", "{snowflake}"] {
        let store = Arc::new(Flaky::default());
        let builder = OrderGenerator::builder(format(template)).store(store.clone());
        let orders = builder.lease(ms(60)).build().unwrap();
        let logged = LOGGER.0.load(SeqCst);

        store.is_down.store(true, SeqCst);
        eventually(|| orders.generate(&Fields::new()).err());
        eventually(|| (LOGGER.0.load(SeqCst) > logged).then_some(()));
        store.is_down.store(false, SeqCst);
        eventually(|| orders.generate(&Fields::new()).ok());
        eventually(|| orders.health().last_error().is_none().then_some(()));
    }
}
