use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use orderflake::ErrorKind::{Busy, CounterFull, Field, Store};
use orderflake::{Fields, Format, MemoryStore};
use rstest::rstest;

use crate::basics::{at, eventually, format, ms, refused};
use crate::fixture::{Fixture, crash, next_number as next};

#[test]
fn a_quiet_shop_sees_1_2_3_across_processes_and_restarts() {
    let fixture = Fixture::new();
    let start = || fixture.orders(format("SO-{date:%Y}-{counter:5}")).build().unwrap();
    let (a, b) = (start(), start());
    let numbers = [next(&a), next(&b), next(&a), next(&start())];
    assert_eq!(numbers, ["SO-2026-00001", "SO-2026-00002", "SO-2026-00003", "SO-2026-00004"]);
}

#[rstest]
#[case("{counter:1}", ["1", "2", "3", "4", "5"])]
#[case("{date:%y}-{counter:1}", ["26-1", "26-2", "26-3", "26-4", "27-1"])]
#[case("{date:%y%m}-{counter:1}", ["2611-1", "2611-2", "2611-3", "2612-1", "2712-1"])]
#[case("{date:%y%j}-{counter:1}", ["26333-1", "26333-2", "26334-1", "26364-1", "27364-1"])]
#[case("{date:%y%j%H}{counter:1}", ["26333101", "26333112", "26334101", "26364101", "27364101"])]
fn the_count_restarts_with_the_printed_day_month_or_year(
    #[case] template: &str,
    #[case] expected: [&str; 5],
) {
    let fixture = Fixture::new();
    let orders = fixture.orders(format(template)).build().unwrap();
    let hours =
        ["2026-11-29T10", "2026-11-29T11", "2026-11-30T10", "2026-12-30T10", "2027-12-30T10"];
    let numbers = hours.map(|hour| {
        fixture.clock.set(at(&format!("{hour}:00:00Z")));
        next(&orders)
    });
    assert_eq!(numbers, expected);
}

#[rstest]
fn a_clock_that_steps_back_over_midnight_carries_on_with_yesterday(#[values(1, 50)] block: u32) {
    let fixture = Fixture::new();
    fixture.clock.set(at("2026-12-25T16:59:59.999Z"));
    let format = Format::builder("{date}-{counter:2}").zone("+07:00").build().unwrap();
    let orders = fixture.orders(format).counter_block(block).build().unwrap();
    let numbers = [0, 1, -1, 1].map(|step| {
        fixture.advance(step);
        next(&orders)
    });
    assert_eq!(numbers, ["20261225-01", "20261226-01", "20261225-02", "20261226-02"]);
}

#[test]
fn each_printed_value_has_its_own_count() {
    let fixture = Fixture::new();
    let orders = fixture.orders(format("{user:last2}{company:3}{counter:4,per=company}"));
    let orders = orders.build().unwrap();
    let numbers = [(21, "7"), (22, "8"), (23, "007")].map(|(user, company)| {
        orders.generate(&Fields::new().with("user", user).with("company", company)).unwrap()
    });
    assert_eq!(numbers, ["210070001", "220080001", "230070002"]);

    refused(orders.start_count_at(9999, &Fields::new()), Field, "say whose count to set");
    orders.start_count_at(9999, &Fields::new().with("company", 8)).unwrap();
    let generate = || orders.generate(&Fields::new().with("user", 1).with("company", 8));
    assert_eq!(generate().unwrap(), "010089999");
    refused(generate(), CounterFull, "the counter of `008` is full");
}

#[rstest]
fn a_full_counter_names_its_period_and_width_and_can_be_widened(#[values(1, 50)] block: u32) {
    let fixture = Fixture::new();
    let start = |template| fixture.orders(format(template)).counter_block(block).build().unwrap();
    let orders = start("{date}{counter:4}");
    refused(orders.start_count_at(10_000, &Fields::new()), CounterFull, "past 9999");
    orders.start_count_at(9999, &Fields::new()).unwrap();
    assert_eq!(next(&orders), "202612259999");
    for orders in [orders, start("{date}{counter:4}")] {
        refused(orders.generate(&Fields::new()), CounterFull, "for 2026-12-25 is full: 4 digits");
        assert!(!orders.health().is_ready());
    }
    assert_eq!(next(&start("{date}{counter:5}")), "2026122510000");
    assert!(next(&start("{date}{counter:5}{check}")).starts_with("2026122510001"));
}

#[rstest]
fn a_starting_value_never_lowers_a_count(#[values(1, 50)] block: u32) {
    let orders = Fixture::new().orders(format("{counter:3}")).counter_block(block).build().unwrap();
    let numbers = [0, 20, 5, 22, 500].map(|start| {
        orders.start_count_at(start, &Fields::new()).unwrap();
        next(&orders)
    });
    assert_eq!(numbers, ["001", "020", "021", "022", "500"]);
}

#[rstest]
fn threads_of_several_generators_draw_one_unbroken_run(#[values(1, 10)] block: u32) {
    let fixture = Fixture::new();
    let builder = fixture.orders(format("{counter:4}")).counter_block(block);
    let fleet =
        [(); 3].map(|()| builder.clone().max_wait(Duration::from_secs(60)).build().unwrap());
    let mut numbers: Vec<_> = thread::scope(|scope| {
        let draw = |orders| scope.spawn(move || (0..200).map(|_| next(orders)).collect::<Vec<_>>());
        let threads: Vec<_> = fleet.iter().chain(&fleet).map(draw).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    numbers.sort();
    numbers.dedup();
    // Each generator may be left with a block and a half.
    let held = 3 * (block as usize * 3 / 2 - 1);
    assert!(numbers.len() == 1200 && numbers[1199] <= format!("{:04}", 1200 + held));
}

#[test]
fn a_block_is_one_write_and_its_rest_is_a_gap_only_after_a_crash() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let builder = fixture.orders(format("{counter:3}")).counter_block(100);
    let orders = builder.clone().store(connection.clone()).build().unwrap();
    let writes = connection.writes.lock().unwrap().len();
    assert_eq!([(); 150].map(|()| next(&orders))[149], "150");
    assert_eq!(connection.writes.lock().unwrap().len(), writes + 2);
    crash(orders, &connection);
    assert_eq!([(); 2].map(|()| next(&builder.clone().build().unwrap())), ["201", "202"]);
}

#[test]
fn the_rest_of_a_block_is_not_given_back_under_someone_elses() {
    let builder = Fixture::new().orders(format("{counter:3}")).counter_block(100);
    let [a, b] = [(); 2].map(|()| builder.clone().build().unwrap());
    assert_eq!([next(&a), next(&b)], ["001", "101"]);
    drop(a);
    assert_eq!(next(&builder.build().unwrap()), "201");
}

#[test]
fn a_lost_reply_leaves_a_gap_and_health_recovers_with_no_traffic() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:1}")).store(connection.clone()).build().unwrap();
    assert_eq!(next(&orders), "1");
    connection.loses_replies.store(true, SeqCst);
    assert!(refused(orders.generate(&Fields::new()), Store, "no reply").retry_after().is_some());
    connection.set_down(true);
    assert!(!orders.health().is_ready());
    connection.loses_replies.store(false, SeqCst);
    connection.set_down(false);
    eventually(|| orders.health().is_ready().then_some(()));
    assert_eq!(next(&orders), "3");
}

#[test]
fn a_caller_that_gave_up_on_a_hung_store_leaves_no_gap() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:1}")).store(connection.clone()).max_wait(ms(50));
    let orders = orders.build().unwrap();
    let stall = connection.stall.lock();
    refused(orders.generate(&Fields::new()), Store, "the store gave no count within 50ms");
    drop(stall);
    drop(orders);
    assert_eq!(next(&fixture.orders(format("{counter:1}")).build().unwrap()), "1");
}

#[test]
fn a_store_that_goes_back_does_not_take_a_running_count_with_it() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let orders = fixture.orders(format("{counter:1}")).store(connection.clone()).build().unwrap();
    assert_eq!([next(&orders), next(&orders)], ["1", "2"]);
    connection.switch_to(MemoryStore::new());
    assert_eq!(next(&orders), "3");
}

#[test]
fn try_generate_has_a_count_fetched_for_the_next_call() {
    let orders = Fixture::new().orders(format("{counter:1}")).build().unwrap();
    let error = refused(orders.try_generate(&Fields::new()), Busy, "being fetched");
    assert!(error.retry_after().is_some());
    let poll = || eventually(|| orders.try_generate(&Fields::new()).ok());
    assert_eq!([poll(), poll()], ["1", "2"]);
}

#[test]
fn a_batch_uses_up_the_block_at_hand_and_skips_no_count() {
    let fixture = Fixture::new();
    let orders = fixture.orders(format("{counter:2}")).counter_block(7).build().unwrap();
    assert_eq!(next(&orders), "01");
    let batch = orders.generate_batch(&vec![Fields::new(); 97]).unwrap();
    assert_eq!([&batch[0], &batch[96]], ["02", "98"]);
    assert_eq!(next(&orders), "99");
}

#[test]
fn a_lost_race_is_run_again_but_not_for_ever() {
    let fixture = Fixture::new();
    let connection = fixture.connect();
    let builder = fixture.orders(format("{counter:1}")).store(connection.clone());
    let [long_wait, short_wait] =
        [60_000, 20].map(|wait| builder.clone().max_wait(ms(wait)).build().unwrap());
    connection.races_to_lose.store(5, SeqCst);
    assert_eq!(next(&long_wait), "1");

    connection.races_to_lose.store(usize::MAX, SeqCst);
    let error = short_wait.generate(&Fields::new()).unwrap_err();
    assert!(error.to_string().contains("`counter_block`"), "{error}");
    drop(short_wait);
    eventually(|| {
        let before = connection.races_to_lose.load(SeqCst);
        thread::sleep(ms(20));
        (connection.races_to_lose.load(SeqCst) == before).then_some(())
    });
}
