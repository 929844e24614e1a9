//! `start=`, `end=` and `step=`, and blocks that are fetched ahead.

use std::thread;

use orderflake::ErrorKind::{CounterFull, Template};
use orderflake::chrono::TimeDelta;
use orderflake::{Fields, Format, Layout, admin};
use rstest::rstest;

use crate::basics::{assert_distinct, at, eventually, format, refused};
use crate::fixture::{Fixture, next_number as next};

#[test]
fn every_period_and_tenant_begins_at_the_start() {
    let fixture = Fixture::new();
    let orders = fixture
        .orders(format("{date:%y}{shop:1}-{counter:4,per=shop,start=1000}"))
        .build()
        .unwrap();
    let next = |shop: u32| orders.generate(&Fields::new().with("shop", shop)).unwrap();
    assert_eq!([1, 1, 2].map(next), ["261-1000", "261-1001", "262-1000"]);
    fixture.clock.advance(TimeDelta::days(10));
    assert_eq!(next(1), "271-1000");
}

#[rstest]
fn a_crowd_takes_exactly_the_allowed_counts(
    #[values(1, 7)] block: u32,
    #[values(1, 3)] step: usize,
) {
    let fixture = Fixture::new();
    let format = format(&format!("{{counter:3,start=101,end=400,step={step}}}"));
    let drain = || {
        let orders = fixture.orders(format.clone()).counter_block(block).build().unwrap();
        let batch = orders.generate_batch(&[Fields::new(), Fields::new()]).unwrap_or_default();
        let rest = std::iter::from_fn(|| orders.generate(&Fields::new()).ok());
        batch.into_iter().chain(rest).map(|number| number.parse().unwrap()).collect::<Vec<u64>>()
    };
    let mut counts =
        thread::scope(|scope| [(); 4].map(|()| scope.spawn(drain)).map(|t| t.join().unwrap()))
            .concat();
    counts.sort_unstable();
    assert_eq!(counts, (101..=400).step_by(step).collect::<Vec<_>>());
}

#[test]
fn each_draw_is_one_write_and_an_edit_goes_on_from_the_last() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let draw = |options: &str| {
        let builder = fixture.orders(format(&format!("{{counter:3{options}}}")));
        let orders = builder.store(connection.clone()).build().unwrap();
        connection.writes.lock().unwrap().clear();
        let number = next(&orders);
        assert_eq!(connection.writes.lock().unwrap().len(), 1);
        number
    };
    let edits = [
        ",step=2",
        ",step=2",
        "",
        ",start=10,step=10",
        ",start=3,step=4",
        ",start=501,end=502",
        "",
    ];
    assert_eq!(edits.map(draw), ["001", "003", "004", "010", "011", "501", "502"]);
}

#[test]
fn regions_that_share_a_store_give_back_none_of_each_others_counts() {
    let fixture = Fixture::new();
    let start =
        |options| fixture.orders(format(&format!("{{counter:3,{options}}}"))).counter_block(3);
    let mut numbers = Vec::new();
    for _ in 0..20 {
        let regions =
            ["start=1,step=2", "start=2,step=2"].map(|options| start(options).build().unwrap());
        numbers.extend([0, 1, 0, 0, 1].map(|region| next(&regions[region])));
    }
    assert_eq!(assert_distinct(numbers), 100);
}

#[test]
fn health_and_status_count_what_is_left_of_a_range() {
    let fixture = Fixture::new();
    let orders = fixture.orders(format("{counter:6,start=502,end=520,step=2}")).build().unwrap();
    (0..8).for_each(|_| _ = next(&orders));
    assert!(orders.health().warning().unwrap().contains("has 2 of 10 left; get a new range"));
    let status = admin::status(fixture.store.clone(), None).unwrap().remove(0);
    assert!(status.counts[0].left == Some(2) && status.warnings[0].contains("2 of 10"));
    assert_eq!([next(&orders), next(&orders)], ["000518", "000520"]);
    refused(orders.generate(&Fields::new()), CounterFull, "its range ends at 520");

    fixture.orders(format("{counter:6}")).build().unwrap();
    assert_eq!(admin::status(fixture.store, None).unwrap()[0].counts[0].left, Some(999_479));
}

#[test]
fn health_and_status_warn_in_a_snowflake_formats_last_year() {
    let life = Layout::classic().expires() - Layout::classic().epoch();
    for (days_left, warns) in [(200, true), (900, false)] {
        let (fixture, now) = (Fixture::new(), orderflake::chrono::Utc::now());
        fixture.clock.set(now);
        let epoch =
            at(&(now - life + TimeDelta::days(days_left)).format("%FT00:00:00Z").to_string());
        let format =
            Format::builder("{snowflake}").layout(Layout::classic().with_epoch(epoch).unwrap());
        let orders = fixture.orders(format.build().unwrap()).build().unwrap();
        assert_eq!(orders.health().warning().is_some_and(|w| w.contains("no number from")), warns);
        assert_eq!(
            admin::status(fixture.store, None).unwrap()[0].warnings.len(),
            usize::from(warns)
        );
    }
}

#[rstest]
#[case("{counter:2,start=100}", "`start=100` does not fit")]
#[case("{counter:2,end=100}", "`end=100` does not fit")]
#[case("{counter:2,start=9,end=8}", "is past `end=8`")]
#[case("{counter:2,step=0}", "a whole number from 1")]
#[case("{counter:2,start=1,start=2}", "repeats")]
#[case("{serial:start=2}", "unknown option")]
fn a_range_must_hold_a_count(#[case] template: &str, #[case] message: &str) {
    refused(Format::new(template), Template, message);
}

#[test]
fn the_next_block_is_at_hand_before_it_is_needed_and_goes_back_unused() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:3}")).store(connection.clone()).counter_block(10);
    let orders = orders.build().unwrap();
    (0..6).for_each(|_| _ = next(&orders));
    eventually(|| {
        orders
            .health()
            .counts_left()
            .filter(|_| fixture.value("count/#//").unwrap() == "v1 last=20")
    });
    assert_eq!(orders.generate_batch(&vec![Fields::new(); 5]).unwrap()[4], "011");

    connection.set_down(true);
    (12..=17).for_each(|_| _ = orders.try_generate(&Fields::new()).unwrap());
    eventually(|| orders.health().last_error().map(drop));
    assert!(orders.health().is_ready());
    connection.set_down(false);
    eventually(|| orders.health().last_error().is_none().then_some(()));

    let other = fixture.orders(format("A{counter:3}")).counter_block(10).build().unwrap();
    (0..7).for_each(|_| _ = next(&other));
    other.close().unwrap();
    assert_eq!(fixture.value("count/A#//").unwrap(), "v1 last=7");
}
