//! A blocking caller's own write, on a store that answers it at once or later.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use rstest::rstest;

use crate::store::{Increment, Key, Progress, Record, Version};
use crate::{Error, ErrorKind, Fields, Format, MemoryStore, OrderGenerator, Result, Store};

#[derive(Default)]
struct OwnWrites {
    records: MemoryStore,
    answers_later: bool,
    loses_next_reply: AtomicBool,
}

impl Store for OwnWrites {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.records.read(key)
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        self.records.swap(key, expected, new)
    }

    fn start_add(&self, key: &Key, by: &Increment, _: Duration) -> Option<Progress<u64>> {
        let mut answer = self.records.add(key, by);
        if self.loses_next_reply.swap(false, SeqCst) {
            answer = Err(Error::store("the reply was lost"));
        }
        Some(match self.answers_later {
            true => Progress::Unfinished(Box::new(|| answer)),
            false => Progress::Done(answer),
        })
    }
}

fn generator(store: Arc<OwnWrites>) -> OrderGenerator {
    let builder = OrderGenerator::builder(Format::new("{counter:1}").unwrap());
    builder.store(store).max_wait(Duration::from_secs(60)).build().unwrap()
}

#[rstest]
fn it_counts_with_no_gap_until_full(#[values(false, true)] answers_later: bool) {
    let orders = generator(Arc::new(OwnWrites { answers_later, ..OwnWrites::default() }));
    for count in 1..=9 {
        assert_eq!(orders.generate(&Fields::new()).unwrap(), count.to_string());
    }
    assert_eq!(orders.generate(&Fields::new()).unwrap_err().kind(), ErrorKind::CounterFull);
}

#[rstest]
fn a_lost_reply_fails_the_call_that_left_the_gap(#[values(false, true)] answers_later: bool) {
    let store = Arc::new(OwnWrites { answers_later, ..OwnWrites::default() });
    let orders = generator(store.clone());
    store.loses_next_reply.store(true, SeqCst);
    let error = orders.generate(&Fields::new()).unwrap_err();
    assert!(error.to_string().contains("the reply was lost"), "{error}");
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "2");
}
