//! Raising a count, and taking a raise back.

use std::sync::atomic::Ordering::SeqCst;

use orderflake::ErrorKind::{AlreadyIssued, CounterFull, OutOfRange};
use orderflake::{Fields, OrderGenerator, Result, When, admin};
use rstest::rstest;

use crate::basics::{eventually, format, ms, refused};
use crate::fixture::{Fixture, next_number as next};

fn set(orders: &OrderGenerator, count: u64) -> Result<()> {
    orders.set_next(count, When::Now, &Fields::new())
}

#[rstest]
fn raises_are_taken_back_as_far_as_the_last_number(#[values(1, 10)] block: u32) {
    let fixture = Fixture::new();
    let builder = fixture.orders(format("{counter:4}")).counter_block(block);
    let [running, operator] = [(); 2].map(|()| builder.clone().build().unwrap());
    assert_eq!([next(&running), next(&running)], ["0001", "0002"]);
    set(&running, 5000).unwrap();
    running.start_count_at(6000, &Fields::new()).unwrap();
    assert_eq!(builder.preview(When::Now, &Fields::new()).unwrap().lowest_count(), Some(3));

    refused(set(&operator, 2), AlreadyIssued, "counts up to 2 have been issued");
    assert!(operator.health().is_ready());
    set(&operator, 50).unwrap();
    set(&operator, 3).unwrap();
    set(&operator, 500).unwrap();
    assert_eq!(next(&running), "0500");
    refused(set(&operator, 100), AlreadyIssued, "cannot be 100");
}

#[rstest]
fn a_raise_does_not_go_back_past_what_is_adopted_or_imported(#[values(true, false)] adopts: bool) {
    let (fixture, elsewhere) = (Fixture::new(), Fixture::new());
    let builder = fixture.orders(format("{counter:4}"));
    let orders = builder.clone().build().unwrap();
    set(&orders, 5000).unwrap();
    let mut adoption =
        if adopts { builder } else { elsewhere.orders(format("{counter:4}")) }.adopt().unwrap();
    adoption.add("0100").unwrap();
    adoption.finish().unwrap();
    if !adopts {
        let export = admin::export(elsewhere.store, None).unwrap();
        admin::import(fixture.store.clone(), None, export.as_bytes()).unwrap();
    }
    refused(set(&orders, 100), AlreadyIssued, "up to 100");
    set(&orders, 101).unwrap();
    assert_eq!(next(&orders), "0101");
}

#[test]
fn only_a_count_that_the_template_issues_can_be_next() {
    let orders =
        Fixture::new().orders(format("{counter:3,start=10,end=90,step=10}")).build().unwrap();
    refused(set(&orders, 0), OutOfRange, "the next that it does is 10");
    refused(set(&orders, 25), OutOfRange, "the next that it does is 30");
    refused(set(&orders, 100), CounterFull, "ends at 90");
    set(&orders, 30).unwrap();
    assert_eq!([next(&orders), next(&orders)], ["030", "040"]);
}

#[test]
fn a_day_chooses_the_period_in_the_formats_zone() {
    let format = orderflake::Format::builder("{date:%Y}-{counter:3}").zone("America/New_York");
    let orders = Fixture::new().orders(format.build().unwrap()).build().unwrap();
    let day = "2027-01-01".parse().unwrap();
    orders.start_count_on(day, 70, &Fields::new()).unwrap();
    orders.set_next(7, day, &Fields::new()).unwrap();
    assert_eq!(orders.generate_on(day, &Fields::new()).unwrap(), "2027-007");
    assert_eq!(next(&orders), "2026-001");
}

#[test]
fn a_failure_has_changed_nothing_unless_it_says_that_it_cannot_tell() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:4}")).store(connection.clone()).max_wait(ms(1));
    let orders = orders.build().unwrap();
    let peek = || orders.peek(&Fields::new()).unwrap();

    let stall = connection.stall.lock();
    let late = orders.start_count_at(5000, &Fields::new()).unwrap_err();
    assert!(late.is_outcome_unknown() && late.to_string().starts_with("the outcome is unknown"));
    assert!(!orders.start_count_at(6000, &Fields::new()).unwrap_err().is_outcome_unknown());
    drop(stall);
    eventually(|| (peek() == "5000").then_some(()));

    connection.is_read_only.store(true, SeqCst);
    assert!(!set(&orders, 7000).unwrap_err().is_outcome_unknown());
    connection.is_read_only.store(false, SeqCst);
    eventually(|| orders.health().is_ready().then_some(()));
    assert_eq!(peek(), "5000");
    set(&orders, 1).unwrap();
    assert_eq!(peek(), "0001");
}
