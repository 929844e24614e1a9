//! Each test has a runtime of one thread, so a call that blocked it would never be woken.

#![allow(clippy::await_holding_lock, reason = "the store is stalled on purpose")]

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::Duration;

use orderflake::ErrorKind::Busy;
use orderflake::{Fields, FileStore, OrderGenerator};
use rstest::rstest;
use tokio::task::yield_now;

use crate::basics::{assert_distinct, at, format, ms, refused};
use crate::fixture::{Fixture, layout};

#[tokio::test]
async fn waiting_for_the_clock_leaves_the_runtime_free() {
    let fixture = Fixture::new();
    let ids = fixture.ids(layout(1, 1)).max_lead(ms(0)).max_wait(Duration::from_secs(60));
    let ids = ids.build_async().await.unwrap();
    let first = ids.generate_async().await.unwrap();
    let tick = async { fixture.advance(1) };
    let (second, ()) = tokio::join!(biased; ids.generate_async(), tick);
    assert!(second.unwrap() > first);
}

#[tokio::test]
async fn the_wait_is_bounded() {
    let ids = Fixture::new().ids(layout(1, 1)).max_lead(ms(0)).max_wait(ms(10)).build().unwrap();
    ids.generate_async().await.unwrap();
    refused(ids.generate_async().await, Busy, "");
}

#[tokio::test]
async fn waiting_for_the_store_leaves_the_runtime_free() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let builder = fixture.orders(format("{counter:1}")).store(connection.clone());
    let ((stalled, is_stalled), (release, released)) =
        (std::sync::mpsc::channel(), std::sync::mpsc::channel::<()>());
    thread::spawn(move || {
        let _stall = connection.stall.lock();
        stalled.send(()).unwrap();
        released.recv()
    });
    is_stalled.recv().unwrap();

    let checkout =
        tokio::spawn(
            async move { builder.build_async().await?.generate_async(&Fields::new()).await },
        );
    yield_now().await;
    assert!(!checkout.is_finished());
    release.send(()).unwrap();
    assert_eq!(checkout.await.unwrap().unwrap(), "1");
}

#[tokio::test]
async fn the_blocking_calls_do_not_panic_inside_a_runtime() {
    let folder = tempfile::tempdir().unwrap();
    for template in ["{serial}", "{counter:5}"] {
        let store = FileStore::open(&folder).unwrap();
        let orders = OrderGenerator::builder(format(template)).store(store).build().unwrap();
        let first = orders.generate(&Fields::new()).unwrap();
        assert!(orders.generate_async(&Fields::new()).await.unwrap() > first);
    }
}

/// Polls a call once, which puts it in its count's queue.
fn start<F: Future>(call: F) -> Pin<Box<F>> {
    let mut call = Box::pin(call);
    assert!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    call
}

#[tokio::test]
async fn thousands_of_waiting_calls_share_two_writes_and_cancelled_ones_leave_no_gap() {
    let (fixture, fields) = (Fixture::new(), Fields::new());
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:4}")).store(connection.clone()).build().unwrap();
    let stall = connection.stall.lock();
    let mut calls = Vec::from_iter((0..5000).map(|_| start(orders.generate_async(&fields))));
    // These are cancelled while they wait, and the odd ones below once they have their counts.
    calls.drain(..1000);
    drop(stall);
    let mut numbers = vec![calls.pop().unwrap().await.unwrap()];
    // One write is the template's.
    assert!(connection.writes.lock().unwrap().len() <= 4, "two to start, and two for counts");
    for call in calls.into_iter().step_by(2) {
        numbers.push(call.await.unwrap());
    }
    let batch = orders.generate_batch_async(&vec![Fields::new(); 3999]).await.unwrap();
    assert!(batch.is_sorted());
    numbers.extend(batch);
    numbers.sort();
    assert!(numbers.iter().map(|number| number.parse::<u32>().unwrap()).eq(1..=6000));
}

#[tokio::test]
async fn a_cancelled_count_below_a_raise_is_not_issued() {
    let (fixture, fields) = (Fixture::new(), Fields::new());
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:1}")).store(connection.clone()).build().unwrap();
    let stall = connection.stall.lock();
    let call = start(orders.generate_async(&fields));
    drop(stall);
    orders.start_count_at(5, &fields).unwrap();
    drop(call);
    assert_eq!(orders.generate_async(&fields).await.unwrap(), "5");
}

#[rstest]
#[tokio::test]
async fn batches_and_closing_have_async_forms(#[values("{serial}", "{counter:5}")] template: &str) {
    let builder = Fixture::new().orders(format(template));
    let orders = builder.build_async().await.unwrap();
    let task = tokio::spawn(async move {
        let numbers = orders.generate_batch_async(&vec![Fields::new(); 100]).await?;
        orders.close_async().await.map(|()| numbers)
    });
    let numbers = task.await.unwrap().unwrap();
    assert!(numbers.is_sorted());
    assert_eq!(assert_distinct(numbers), 100);
}

#[tokio::test]
async fn closing_leaves_the_runtime_free() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let orders = fixture.orders(format("{date:%y}{counter:2}")).store(connection.clone());
    let orders = orders.counter_block(50).build().unwrap();
    let number = orders.generate_at_async(at("2020-06-01T00:00:00Z"), &Fields::new()).await;
    assert_eq!(number.unwrap(), "2001");
    let stall = connection.stall.lock();
    let closing = start(orders.close_async());
    drop(stall);
    closing.await.unwrap();
    assert_eq!(fixture.value("count/%y#/2020/").unwrap(), "v1 last=1");
}

#[test]
fn the_async_calls_need_no_timer_of_the_callers() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let builder = fixture.orders(format("{counter:1}")).store(connection.clone());
    runtime.block_on(async {
        let orders = builder.max_wait(ms(20)).build_async().await.unwrap();
        let stall = connection.stall.lock();
        refused(orders.generate_async(&Fields::new()).await, orderflake::ErrorKind::Store, "20ms");
        drop(stall);
        orders.close_async().await.unwrap();
    });
}

#[test]
fn a_waker_that_panics_holds_up_no_other_call() {
    struct Panics;

    impl Wake for Panics {
        fn wake(self: Arc<Self>) {
            panic!("a defect in the executor");
        }
    }

    let (fixture, fields) = (Fixture::new(), Fields::new());
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:1}")).store(connection.clone()).build().unwrap();
    let stall = connection.stall.lock();
    let mut call = Box::pin(orders.generate_async(&fields));
    let waker = Waker::from(Arc::new(Panics));
    assert!(call.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    drop(stall);
    assert_eq!([(); 2].map(|()| orders.generate(&fields).unwrap()), ["2", "3"]);
}
