//! Many generators and many counts in one process.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, RwLock};
use std::thread::{self, ThreadId};

use orderflake::store::{Increment, Key, Record, Version};
use orderflake::{Fields, MemoryStore, OrderGenerator, Result, Store};

use crate::basics::{eventually, format};
use crate::fixture::{Fixture, LONG_WAIT, next_number as next};

/// Notes the threads that add or read, and blocks adds to keys that contain `99` while `stall` is held.
#[derive(Default)]
struct Observed {
    store: MemoryStore,
    threads: Mutex<HashSet<ThreadId>>,
    readers: Mutex<HashSet<ThreadId>>,
    stall: RwLock<()>,
    stalled: AtomicUsize,
}

impl Store for Observed {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.readers.lock().unwrap().insert(thread::current().id());
        self.store.read(key)
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        self.store.swap(key, expected, new)
    }

    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        self.threads.lock().unwrap().insert(thread::current().id());
        if key.namespace().contains("99") || key.name().contains("99") {
            self.stalled.fetch_add(1, SeqCst);
            drop(self.stall.read());
        }
        self.store.add(key, increment)
    }
}

fn tenant(store: &Arc<Observed>, name: &str, template: &str) -> OrderGenerator {
    let builder = OrderGenerator::builder(format(template)).store(store.clone());
    builder.namespace(name).max_wait(LONG_WAIT).build().unwrap()
}

fn shop(shop: u32) -> Fields<'static> {
    Fields::new().with("shop", shop)
}

#[test]
fn tenants_share_a_few_threads() {
    let store = Arc::default();
    let tenants = Vec::from_iter((0..500).map(|n| tenant(&store, &n.to_string(), "{counter:1}")));
    for orders in &tenants {
        assert!(orders.try_generate(&Fields::new()).is_err());
    }
    assert!(tenants.iter().all(|orders| next(orders) == "1"));
    assert!(store.threads.lock().unwrap().len() <= 16);
}

#[cfg(feature = "tokio")]
#[rstest::rstest]
#[tokio::test]
async fn thousands_of_generators_built_at_once_share_a_few_threads(
    #[values("{counter:1}", "{snowflake}")] template: &str,
) {
    let (store, format) = (Arc::<Observed>::default(), format(template));
    let start = |tenant: u32| {
        let builder = OrderGenerator::builder(format.clone()).store(store.clone());
        builder.namespace(tenant.to_string()).max_wait(LONG_WAIT).build_async()
    };
    let builds: tokio::task::JoinSet<_> = (0..2000).map(start).collect();
    for orders in builds.join_all().await {
        orders.unwrap().generate_async(&Fields::new()).await.unwrap();
    }
    assert!(store.readers.lock().unwrap().len() <= 48);
}

#[test]
fn a_stuck_tenant_or_count_does_not_stall_the_rest() {
    let store = Arc::default();
    let [stuck, other] =
        ["99", "1"].map(|name| tenant(&store, name, "{shop:2}{counter:1,per=shop}"));
    let stall = store.stall.write();
    for number in 0..50 {
        assert!(stuck.try_generate(&shop(number)).is_err());
    }
    assert!(other.try_generate(&shop(99)).is_err());
    eventually(|| (store.stalled.load(SeqCst) >= 2).then_some(()));
    assert_eq!(other.generate(&shop(7)).unwrap(), "071");
    drop(stall);
    assert_eq!(stuck.generate(&shop(49)).unwrap(), "491");
}

#[test]
fn an_evicted_count_gives_its_block_back() {
    let fixture = Fixture::new();
    let orders = fixture.orders(format("{shop:5}{counter:2,per=shop}")).counter_block(10);
    let orders = orders.build().unwrap();
    // Polling first keeps the test from waiting for each write in turn.
    for shops in Vec::from_iter(0..11_500).chunks(100) {
        shops.iter().for_each(|&number| assert!(orders.try_generate(&shop(number)).is_err()));
        shops.iter().for_each(|&number| assert!(orders.generate(&shop(number)).is_ok()));
    }
    let is_given_back =
        |number: &u32| fixture.value(&format!("count/?????#//{number:05}")).unwrap() == "v1 last=1";
    let evicted = eventually(|| (0..11_500).find(is_given_back));
    assert!(orders.generate(&shop(evicted)).unwrap().ends_with("02"));
}
