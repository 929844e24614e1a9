//! What a generator reports about itself, while it runs and when it is closed.

use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use orderflake::ErrorKind::{CounterFull, Expired, Store, StoreDamaged};
use orderflake::{Fields, Layout};
use rstest::rstest;

use crate::basics::{at, eventually, format, ms, refused};
use crate::fixture::{Fixture, next_number as next};

struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn a_count_is_reported_as_it_fills_and_until_its_period_ends() {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let logged = || WARNINGS.0.lock().unwrap().iter().filter(|w| w.contains("`filling`")).count();

    let fixture = Fixture::new();
    let orders =
        fixture.orders(format("{date}{counter:2}")).namespace("filling").counter_block(500);
    let orders = orders.build().unwrap();
    assert_eq!(orders.health().counts_left(), None);
    for left in (0..99).rev() {
        next(&orders);
        let health = orders.health();
        assert_eq!((health.counts_left(), health.is_ready()), (Some(left), left > 0));
        assert_eq!((health.warning().is_some(), logged()), (left < 20, usize::from(left < 20)));
    }
    assert_eq!(orders.health().last_error().unwrap().kind(), CounterFull);
    assert!(orders.health().warning().unwrap().contains("has 0 of 99 left; widen"));
    fixture.advance(86_400_000);
    assert!(orders.health().is_ready() && orders.health().warning().is_none());
}

#[test]
fn one_full_count_among_several_is_a_warning() {
    let orders = Fixture::new().orders(format("{shop:1}{counter:1,per=shop}")).build().unwrap();
    orders.generate_batch(&vec![Fields::new().with("shop", 7); 9]).unwrap();
    orders.generate(&Fields::new().with("shop", 8)).unwrap();
    let health = orders.health();
    assert_eq!((health.is_ready(), health.counts_left()), (true, Some(0)));
    assert!(health.warning().unwrap().contains("/7`"), "{health:?}");
}

#[rstest]
#[case("{snowflake:18}", "2040-01-01T00:00:00Z")]
#[case("{date:%y}{counter:4}", "2100-01-01T00:00:00Z")]
fn a_format_that_has_expired_is_not_ready(#[case] template: &str, #[case] time: &str) {
    let fixture = Fixture::new();
    let orders = fixture.orders(format(template)).build().unwrap();
    fixture.clock.set(at(time));
    eventually(|| orders.ids().is_none_or(|ids| ids.health().is_ready()).then_some(()));
    refused(orders.generate(&Fields::new()), Expired, "");
    let health = orders.health();
    assert_eq!((health.is_ready(), health.last_error().unwrap().kind()), (false, Expired));
}

#[test]
fn a_store_that_reads_but_refuses_writes_is_not_ready() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:1}")).store(connection.clone()).build().unwrap();
    connection.is_read_only.store(true, SeqCst);
    refused(orders.generate(&Fields::new()), Store, "read-only");
    // Long enough for two probes.
    for _ in 0..30 {
        assert!(!orders.health().is_ready());
        thread::sleep(ms(20));
    }
    connection.is_read_only.store(false, SeqCst);
    eventually(|| orders.health().is_ready().then_some(()));
    assert_eq!(next(&orders), "1");
}

#[rstest]
fn a_stores_warning_is_shown(#[values("{serial}", "{counter:5}")] template: &str) {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let orders = fixture.orders(format(template)).store(connection.clone()).build().unwrap();
    assert_eq!(orders.health().warning(), None);
    *connection.warning.lock().unwrap() = Some("syncing is off".into());
    let health = orders.health();
    assert_eq!((health.is_ready(), health.warning()), (true, Some("syncing is off")));
}

#[test]
fn closing_the_last_handle_releases_the_worker_or_says_why_not() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let build = || fixture.ids(Layout::classic()).store(connection.clone()).worker(7).build();
    let ids = build().unwrap();
    ids.clone().close().unwrap();
    assert!(ids.generate().is_ok() && build().is_err());
    ids.close().unwrap();

    let ids = build().unwrap();
    connection.set_down(true);
    refused(ids.close(), Store, "could not release the worker");
}

#[rstest]
#[case("{shop:1}{counter:1,per=shop}", "count/?#//7", true)]
#[case("{shop:1}{counter:1}", "count/?#//", false)]
fn a_damaged_count_makes_a_generator_unready_only_if_it_has_no_other(
    #[case] template: &str,
    #[case] record: &str,
    #[case] is_ready: bool,
) {
    let fixture = Fixture::new();
    let orders = fixture.orders(format(template)).build().unwrap();
    fixture.overwrite(record, "v1 last=seven");
    refused(orders.generate(&Fields::new().with("shop", 7)), StoreDamaged, "last=seven");
    let health = orders.health();
    assert_eq!((health.is_ready(), health.warning().is_some()), (is_ready, is_ready));

    fixture.overwrite(record, "v1 last=1");
    eventually(|| Some(orders.health()).filter(|h| h.is_ready() && h.warning().is_none()));
}
