//! Bursts, and clocks that stall, step back or run out.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{iter, thread};

use orderflake::ErrorKind::{Busy, ClockBehind, Expired, OutOfRange};
use orderflake::chrono::{DateTime, TimeDelta, Utc};
use orderflake::{Clock, Fields, Format, Layout, ManualClock, MemoryStore, SnowflakeGenerator};
use rstest::rstest;

use crate::basics::{assert_distinct, at, eventually, format, ms, refused};
use crate::fixture::{Fixture, layout, next, time_of};

const HOUR: i64 = 3_600_000;

#[test]
fn a_refused_call_changes_nothing() {
    let fixture = Fixture::new();
    let ids = fixture.ids(Layout::classic()).worker(7).build().unwrap();
    let three = || [(); 3].map(|()| u64::from(ids.generate().unwrap()));
    let before = three();
    fixture.advance(-HOUR);
    let error = refused(ids.generate(), ClockBehind, "the clock is 3600s behind");
    assert_eq!(error.retry_after(), Some(ms(3_599_000)));
    assert!(!ids.health().is_ready());
    fixture.advance(HOUR);
    assert_eq!(three(), before.map(|id| id + 3));
}

#[test]
fn a_small_step_back_is_absorbed_with_no_wait() {
    let fixture = Fixture::new();
    let ids = fixture.ids(Layout::classic()).build().unwrap();
    let before = ids.try_generate().unwrap();
    fixture.advance(-900);
    assert!(ids.try_generate().unwrap() > before);
    assert_eq!(ids.health().lead(), ms(900));
    assert!(ids.health().is_ready());
}

#[test]
fn after_a_large_step_back_another_worker_issues_true_dates() {
    let fixture = Fixture::new();
    let ids = fixture.ids(layout(2, 100)).max_wait(Duration::from_secs(60)).build().unwrap();
    let (first, worker) = (ids.generate().unwrap(), ids.health().worker().unwrap());
    fixture.advance(-HOUR);
    assert_eq!(time_of(&ids, ids.generate().unwrap()), fixture.now());
    assert_eq!(ids.health().worker(), Some(1 - worker));

    let given_back = format!("v1 ceiling={}", time_of(&ids, first).timestamp_millis() + 1);
    eventually(|| fixture.value(&format!("worker/{worker}")).filter(|value| *value == given_back));
}

#[test]
fn a_frozen_clock_gives_one_tick_and_the_lead_and_then_a_refusal() {
    let fixture = Fixture::new();
    let ids = fixture.ids(layout(1, 4)).max_lead(ms(9)).max_wait(ms(20)).build().unwrap();
    let issued: Vec<_> = iter::from_fn(|| ids.try_generate().ok()).collect();
    assert!((37..=40).contains(&issued.len()) && issued.is_sorted());
    assert_eq!(time_of(&ids, *issued.last().unwrap()), fixture.now() + ms(9));

    let error = refused(ids.generate(), Busy, "retry in 1ms");
    assert_eq!(error.retry_after(), Some(ms(1)));
    fixture.advance(1);
    assert_eq!(iter::from_fn(|| ids.try_generate().ok()).count(), 4);
}

/// Steps back an hour at its tenth reading on the test's own thread.
struct SteppingClock(ManualClock, Arc<AtomicUsize>, thread::ThreadId);

impl Clock for SteppingClock {
    fn now(&self) -> DateTime<Utc> {
        if thread::current().id() == self.2 && self.1.fetch_add(1, SeqCst) == 10 {
            self.0.advance(TimeDelta::milliseconds(-HOUR));
        }
        self.0.now()
    }
}

#[test]
fn a_step_back_during_a_wait_ends_the_wait_with_no_spinning() {
    let (fixture, readings) = (Fixture::new(), Arc::new(AtomicUsize::new(0)));
    let clock = SteppingClock(fixture.clock.clone(), readings.clone(), thread::current().id());
    let ids = fixture.ids(layout(1, 1)).max_lead(ms(0)).max_wait(Duration::from_secs(600));
    let ids = ids.clock(clock).build().unwrap();
    ids.generate().unwrap();
    refused(ids.generate(), ClockBehind, "fix the clock");
    assert!(readings.load(SeqCst) < 15);
}

#[test]
fn threads_racing_as_the_sequence_wraps_get_distinct_ids() {
    let ids = SnowflakeGenerator::builder(layout(1, 4)).store(MemoryStore::new());
    let ids = ids.max_lead(ms(20)).max_wait(Duration::from_secs(60)).build().unwrap();
    let draw = || (0..250).map(|_| ids.generate().unwrap()).collect::<Vec<_>>();
    let drawn = thread::scope(|s| [(); 8].map(|()| s.spawn(draw)).map(|t| t.join().unwrap()));
    assert!(drawn.iter().all(|ids| ids.is_sorted()));
    assert_eq!(assert_distinct(drawn.concat()), 2000);
}

#[test]
fn threads_at_full_speed_lose_no_id_and_share_none() {
    let ids = Fixture::new().ids(layout(1, 1000)).build().unwrap();
    let draw = || iter::from_fn(|| ids.try_generate().ok()).map(u64::from).collect::<Vec<_>>();
    let drawn = thread::scope(|s| [(); 4].map(|()| s.spawn(draw)).map(|t| t.join().unwrap()));
    let mut all = drawn.concat();
    all.sort();
    assert!(all.len() > 1_000_000 && all.windows(2).all(|pair| pair[1] == pair[0] + 1));
}

#[rstest]
fn quiet_traffic_is_even_over_shards(#[values(2, 16, 1024, 4096)] shards: u64) {
    let fixture = Fixture::new();
    let ids = fixture.ids(Layout::classic()).lease(Duration::from_secs(60)).build().unwrap();
    let mut hits = vec![0.0; shards as usize];
    for _ in 0..10_000 {
        fixture.advance(1);
        hits[(u64::from(ids.try_generate().unwrap()) % shards) as usize] += 1.0;
    }
    let (even, freedom) = (10_000.0 / shards as f64, shards as f64 - 1.0);
    let chi_squared: f64 = hits.iter().map(|n| (n - even) * (n - even) / even).sum();
    assert!(chi_squared < freedom + 5.0 * (2.0 * freedom).sqrt(), "{chi_squared}");
}

#[rstest]
fn the_spread_costs_no_sustained_throughput(#[values(0, 5)] lead_ms: u64) {
    let fixture = Fixture::new();
    let ids = fixture.ids(layout(1, 100)).max_lead(ms(lead_ms)).build().unwrap();
    let per_tick = (0..50).map(|_| {
        fixture.advance(1);
        iter::from_fn(|| ids.try_generate().ok()).count()
    });
    let per_tick: Vec<_> = per_tick.collect();
    assert!(per_tick[0] > 75 && per_tick[1..].iter().all(|&count| count == 100), "{per_tick:?}");
}

#[test]
fn with_no_lead_quiet_traffic_is_spread_over_the_first_quarter_of_a_tick() {
    let fixture = Fixture::new();
    let ids = fixture.ids(layout(1, 64)).max_lead(ms(0)).build().unwrap();
    let mut sequences: Vec<_> = (0..500)
        .map(|_| {
            fixture.advance(1);
            u64::from(ids.try_generate().unwrap()) % 64
        })
        .collect();
    sequences.sort();
    sequences.dedup();
    assert_eq!(sequences, Vec::from_iter(0..16));
}

#[test]
fn the_last_tick_works_and_the_next_does_not() {
    let (fixture, layout) = (Fixture::new(), Layout::classic());
    fixture.clock.set(layout.expires() - ms(1));
    let ids = fixture.ids(layout).worker(1023).build().unwrap();
    let last = iter::from_fn(|| ids.try_generate().ok()).last().unwrap();
    assert_eq!(i64::from(last), i64::MAX);
    fixture.advance(1);
    refused(ids.generate(), Expired, "the layout ends at 2094-09-07");
    refused(fixture.ids(layout).build(), Expired, "move to a new layout");

    fixture.clock.set(layout.epoch() - ms(1));
    refused(ids.generate(), OutOfRange, "before the layout's epoch");
    refused(fixture.ids(layout).build(), OutOfRange, "check the clock");
}

#[test]
fn a_snowflake_too_short_for_today_builds_no_generator() {
    refused(Fixture::new().orders(format("{date}{snowflake:8}")).build(), Expired, "widen it");
}

#[test]
fn the_date_and_the_id_come_from_one_instant() {
    let fixture = Fixture::new();
    fixture.clock.set(at("2026-12-25T16:59:59.999Z"));
    let format = Format::builder("{date}{serial}").zone("+07:00").layout(layout(1, 1));
    let orders = fixture.orders(format.build().unwrap()).build().unwrap();
    // The second id runs ahead of the clock, into the next day.
    for expected in ["2026-12-25T23:59:59.999+07:00", "2026-12-26T00:00:00+07:00"] {
        let number = orders.generate(&Fields::new()).unwrap();
        let parts = orders.format().parse_exact(&number).unwrap();
        assert_eq!(parts.time().unwrap().to_rfc3339(), expected);
        assert_eq!(parts.date().unwrap().to_string(), expected[..10]);
    }
}

#[test]
fn a_jump_far_ahead_is_followed() {
    let fixture = Fixture::new();
    let ids = fixture.ids(Layout::classic()).build().unwrap();
    fixture.advance(HOUR);
    assert_eq!(time_of(&ids, next(&ids)), fixture.now());
}

#[test]
fn the_default_clock_tells_the_time() {
    let ids = SnowflakeGenerator::builder(Layout::classic()).store(MemoryStore::new());
    let (before, ids) = (Utc::now(), ids.build().unwrap());
    let time = time_of(&ids, ids.generate().unwrap());
    assert!((before - Duration::from_secs(1)..=Utc::now()).contains(&time));
}
