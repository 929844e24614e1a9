//! A store that another takes over from, at moments that a real server cannot be made to choose.

use std::sync::{Arc, Mutex};

use orderflake::ErrorKind::{Config, NoWorker, Stopped};
use orderflake::store::{Increment, Key, Record, Timeline, Version};
use orderflake::{Fields, MemoryStore, OrderGenerator, Result, Store, admin};

use crate::basics::{eventually, format, refused};
use crate::fixture::{Fixture, layout, next_number};

type Event = Box<dyn FnOnce() + Send>;

#[derive(Clone, Default)]
struct Replicated {
    /// Its records, and the number of its timeline.
    primary: Arc<Mutex<(MemoryStore, u32)>>,
    /// Happens once, as the next write to a count is on its way.
    before_add: Arc<Mutex<Option<Event>>>,
    after_add: Arc<Mutex<Option<Event>>>,
}

impl Replicated {
    fn primary(&self) -> MemoryStore {
        self.primary.lock().unwrap().0.clone()
    }

    fn replica(&self) -> MemoryStore {
        let copy = MemoryStore::new();
        for (key, record) in self.primary().list("default", "").unwrap().unwrap() {
            copy.swap(&key, None, &record).unwrap();
        }
        copy
    }

    fn promote(&self, replica: MemoryStore) {
        let mut primary = self.primary.lock().unwrap();
        *primary = (replica, primary.1 + 1);
    }

    fn orders(&self, block: u32) -> Result<OrderGenerator> {
        let builder = Fixture::new().orders(format("{counter:2}"));
        builder.store(self.clone()).counter_block(block).build()
    }

    fn adopt_and_resume(&self, last: &str) {
        let builder = Fixture::new().orders(format("{counter:2}")).store(self.clone());
        let mut adoption = builder.adopt().unwrap();
        adoption.add(last).unwrap();
        adoption.finish().unwrap();
        assert!(admin::resume(self.clone(), "default").unwrap());
    }
}

impl Store for Replicated {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.primary().read(key)
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        self.primary().swap(key, expected, new)
    }

    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        let [before, after] = [&self.before_add, &self.after_add].map(|e| e.lock().unwrap().take());
        before.into_iter().for_each(|event| event());
        let last = self.primary().add(key, increment);
        after.into_iter().for_each(|event| event());
        last
    }

    fn timeline(&self, _: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
        let token = self.primary.lock().unwrap().1.to_string();
        Ok(Some(Timeline::new(&token, earlier == Some(&token))))
    }
}

#[test]
fn a_write_that_lands_just_after_a_failover_issues_nothing() {
    let store = Replicated::default();
    let orders = store.orders(1).unwrap();
    let replica = store.replica();
    assert_eq!(next_number(&orders), "01");
    let same = store.clone();
    *store.before_add.lock().unwrap() = Some(Box::new(move || same.promote(replica)));
    refused(orders.generate(&Fields::new()), Stopped, "`adopt`");
    refused(orders.peek(&Fields::new()), Stopped, "`resume`");
    assert!(!orders.health().is_ready());
}

#[test]
fn a_write_that_spans_a_failover_and_its_resume_is_made_again() {
    let store = Replicated::default();
    let orders = store.orders(1).unwrap();
    let [first, second] = [(); 2].map(|()| store.clone());
    *store.before_add.lock().unwrap() = Some(Box::new(move || first.promote(first.replica())));
    *store.after_add.lock().unwrap() = Some(Box::new(move || second.adopt_and_resume("07")));
    assert_eq!(next_number(&orders), "08");
}

#[test]
fn a_block_from_before_the_failover_is_not_issued_after_it() {
    let store = Replicated::default();
    let (orders, replica) = (store.orders(10).unwrap(), store.replica());
    assert_eq!(next_number(&orders), "01");
    store.promote(replica);
    refused(orders.peek(&Fields::new()), Stopped, "`resume`");
    refused(orders.generate(&Fields::new()), Stopped, "`resume`");
    store.adopt_and_resume("01");
    assert_eq!(next_number(&store.orders(1).unwrap()), "02");
    assert!(next_number(&orders).as_str() > "10");
}

#[test]
fn a_running_process_stops_the_others_if_the_record_of_the_timeline_is_lost_too() {
    let store = Replicated::default();
    let orders = store.orders(1).unwrap();
    assert_eq!(next_number(&orders), "01");
    store.promote(MemoryStore::new());
    refused(orders.generate(&Fields::new()), Stopped, "`resume`");
    refused(store.orders(1), Stopped, "`resume`");
}

#[test]
fn snowflakes_wait_out_one_lease_for_each_failover_and_need_no_resume() {
    let (fixture, store) = (Fixture::new(), Replicated::default());
    let start = || fixture.ids(layout(4, 100)).store(store.clone()).build();
    start().unwrap();
    for _ in 0..2 {
        store.promote(store.replica());
        refused(start(), NoWorker, "failed over");
        fixture.advance(10_900);
        refused(start(), NoWorker, "held back");
        fixture.advance(200);
        start().unwrap();
    }
}

#[test]
fn a_renewal_starts_the_quarantine_without_waiting_for_a_new_process() {
    let (fixture, store) = (Fixture::new(), Replicated::default());
    let _running = fixture.ids(layout(4, 100)).store(store.clone()).build().unwrap();
    store.promote(store.replica());
    fixture.advance(4000);
    eventually(|| store.read(&Key::new("default", "hold")).unwrap());
}

#[test]
fn a_store_that_says_it_can_forget_keeps_no_counts_by_default() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    connection.set_incarnation("1");
    let builder = fixture.orders(format("{counter:2}")).store(connection);
    refused(builder.build(), Config, "`Store::allows_volatile_counts`");
}
