//! In one namespace, no text is issued twice, whatever templates are used.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::thread;

use fastrand::Rng;
use orderflake::ErrorKind::{CounterFull, NamespaceMismatch};
use orderflake::chrono::TimeDelta;
use orderflake::store::Key;
use orderflake::{Fields, Format, OrderGenerator, Result, Store};
use rstest::rstest;

use crate::basics::{assert_distinct, format, refused};
use crate::fixture::{Fixture, layout};

const VALUES: [(&str, &str); 3] = [("channel", "web"), ("shop", "1"), ("c", "acme")];

fn next_with(orders: &OrderGenerator, values: &[(&str, &str)]) -> Result<String> {
    let has = |name| orders.format().template().contains(&format!("{{{name}:"));
    let fields: Fields = values.iter().copied().filter(|&(name, _)| has(name)).collect();
    orders.generate(&fields).map(String::from)
}

fn next(orders: &OrderGenerator) -> String {
    next_with(orders, &VALUES).unwrap()
}

/// How the old template came to be on record.
#[derive(Clone, Copy)]
enum Recorded {
    ByThisRelease,
    /// It wrote the same records, but for the register.
    ByTheFirstRelease,
    InAStoreThatCannotList,
}

/// A store in which `template` has issued 120 numbers, and that generator.
fn after_120(template: &str, recorded: Recorded) -> (Fixture, Arc<dyn Store>, OrderGenerator) {
    let fixture = Fixture::new();
    let old = fixture.orders(format(template)).build().unwrap();
    (0..120).for_each(|_| _ = next(&old));
    let store: Arc<dyn Store> = match recorded {
        Recorded::ByThisRelease => Arc::new(fixture.store.clone()),
        Recorded::InAStoreThatCannotList => fixture.connect(),
        Recorded::ByTheFirstRelease => {
            let copy = orderflake::MemoryStore::new();
            for (key, record) in fixture.store.list("default", "").unwrap().unwrap() {
                if !key.name().starts_with("templates/") {
                    copy.swap(&key, None, &record).unwrap();
                }
            }
            Arc::new(copy)
        }
    };
    (fixture, store, old)
}

#[rstest]
#[case("SO-W{counter:5}", "SO-{channel:web=W|app=A}{counter:5}", "SO-W00121")]
#[case("SO-{channel:web=W|app=A}{counter:5}", "SO-W{counter:5}", "SO-W00121")]
#[case("{date}01{counter:4}", "{date}{shop:2}{counter:4,per=shop}", "20261225010121")]
#[case("{date}{shop:2}{counter:4,per=shop}", "{date}01{counter:4}", "20261225010121")]
#[case("SO-2026-{counter:4}", "SO-{date:%Y}-{counter:4}", "SO-2026-0121")]
#[case("SO-{date:%Y}-{counter:4}", "SO-2026-{counter:4}", "SO-2026-0121")]
#[case("SO0{counter:4}", "SO{counter:5}", "SO00121")]
#[case("SO{counter:5}", "SO0{counter:4}", "SO00121")]
#[case("SO-{date:%Y}-{counter:4}", "SO-20{date:%y}-{counter:4}", "SO-2026-0121")]
#[case("#{counter:4}", "#{counter:4+}", "#0121")]
#[case("#0{counter:4}", "#{counter:5+}", "#00121")]
#[case("26-27/{counter:4}", "{fiscal:%y-%(y+1),from=04-01}/{counter:4+}", "26-27/0121")]
#[case("{counter:4}/{date:%Y}", "{counter:1+,reset=never}/{date:%Y}", "121/2026")]
#[case("{c:text4}-{counter:4,per=c}", "{c:text2-12}-{counter:4+,per=c}", "ACME-0121")]
#[case("W{counter:4}{check:mod97}", "{channel:web=W}{counter:4}{check:mod97}", "W0121")]
fn an_edit_that_keeps_the_series_carries_on(
    #[case] old: &str,
    #[case] new: &str,
    #[case] expected: &str,
    #[values(
        Recorded::ByThisRelease,
        Recorded::ByTheFirstRelease,
        Recorded::InAStoreThatCannotList
    )]
    recorded: Recorded,
) {
    let (fixture, store, _) = after_120(old, recorded);
    let start = |template| fixture.orders(format(template)).store(store.clone()).build().unwrap();
    let number = next(&start(new));
    assert!(number.starts_with(expected), "{number}");
    let count = |template, number: &str| format(template).parse_exact(number).unwrap().counter();
    assert_eq!(count(new, &number), Some(121));
    assert_eq!(count(old, &next(&start(old))), Some(122));
    assert_eq!(count(new, &next(&start(new))), Some(123));
}

#[test]
fn other_values_of_a_new_field_share_the_count_unless_they_have_their_own() {
    let start =
        |old, new| after_120(old, Recorded::ByThisRelease).0.orders(format(new)).build().unwrap();
    let channels = start("SO-W{counter:5}", "SO-{channel:web=W|app=A}{counter:5}");
    assert_eq!(next_with(&channels, &[("channel", "app")]).unwrap(), "SO-A00121");
    let shops = start("{date}01{counter:4}", "{date}{shop:2}{counter:4,per=shop}");
    let rows = [2, 1, 2].map(|shop| Fields::new().with("shop", shop));
    assert_eq!(
        shops.generate_batch(&rows).unwrap(),
        ["20261225020001", "20261225010121", "20261225020002"]
    );
    shops.start_count_at(500, &rows[1]).unwrap();
    assert_eq!(next(&shops), "20261225010500");
}

#[test]
fn a_run_of_edits_keeps_one_count_and_a_new_year_starts_its_own() {
    let (fixture, ..) = after_120("SO-2026-0{counter:3}", Recorded::ByThisRelease);
    let start = |template| fixture.orders(format(template)).build().unwrap();
    let edits = ["SO-2026-{counter:4}", "SO-{date:%Y}-{counter:4}", "SO-{date:%Y}-{counter:5}"];
    assert_eq!(
        edits.map(|edit| next(&start(edit))),
        ["SO-2026-0121", "SO-2026-0122", "SO-2026-00123"]
    );
    fixture.clock.advance(TimeDelta::days(30));
    assert_eq!(next(&start(edits[1])), "SO-2027-0001");
    assert_eq!(next(&start("SO-2027-{counter:4}")), "SO-2027-0002");
}

#[rstest]
#[case("SO{counter:5}{check}", "SO{counter:6}")]
#[case("SO{counter:6}", "SO{counter:5}{check}")]
#[case("{shop:2}{counter:4}", "{shop:3}{counter:3}")]
#[case("SO1{counter:4}", "SO{counter:5}")]
#[case("SO{counter:4}", "SO{counter:3+}{check}")]
#[case("SO0{counter:4}", "SO{counter:5,base32}")]
#[case("{date}{serial}", "{date:%Y%m}{shop:2}{serial:15,base32}")]
#[case("{snowflake}", "{shop:1}{counter:18}")]
fn an_edit_that_cannot_be_shown_safe_is_refused(
    #[case] old: &str,
    #[case] new: &str,
    #[values(Recorded::ByThisRelease, Recorded::ByTheFirstRelease)] recorded: Recorded,
) {
    let (fixture, store, _) = after_120(old, recorded);
    let builder = fixture.orders(format(new)).store(store);
    let error =
        refused(builder.clone().build(), NamespaceMismatch, "another prefix or length").to_string();
    let quoted: Vec<_> = error.split('`').skip(1).step_by(2).collect();
    assert_eq!(quoted[0], new);
    if old.contains("counter") {
        assert!(
            format(old).parse_exact(quoted[3]).is_ok()
                && format(new).parse_exact(quoted[3]).is_ok(),
            "{error}"
        );
    }
    if !old.contains("shop") && old.contains("counter") {
        assert_eq!(quoted[1], old);
    }
    builder.allow_overlap().build().unwrap();
}

#[test]
fn a_mask_cannot_recreate_another_templates_text() {
    let (fixture, ..) = after_120("SO-{counter:4}", Recorded::ByThisRelease);
    let masked =
        |mask| fixture.orders(Format::builder("SO{counter:4}").mask(mask).build().unwrap()).build();
    refused(masked("##-####"), NamespaceMismatch, "could both print `SO-");
    assert_eq!(next(&masked("##/####").unwrap()), "SO/0001");
}

#[test]
fn snowflake_templates_may_overlap_where_the_text_holds_the_same_id() {
    let fixture = Fixture::new();
    let start = |template| {
        fixture.orders(Format::builder(template).layout(layout(4, 100)).build()?).build()
    };
    start("{date}01{serial}").unwrap();
    start("{date}{shop:2}{serial}").unwrap();
    refused(start("20{date:%y%m%d}{serial}{shop:2}"), NamespaceMismatch, "could both print");
}

#[test]
fn templates_that_the_first_release_recorded_keep_starting_with_their_own_counts() {
    let fixture = Fixture::new();
    for (shape, count) in [("SO-2026-####", "SO-2026-#//"), ("SO-%Y-####", "SO-%Y-#/2026/")] {
        fixture.overwrite(&format!("template/{shape}"), "v1 id=counter per=none radix=10 key=none");
        fixture.overwrite(&format!("count/{count}"), &format!("v1 last={}", shape.len()));
    }
    let start = |template| fixture.orders(format(template)).build();
    assert_eq!(next(&start("SO-2026-{counter:4}").unwrap()), "SO-2026-0013");
    assert_eq!(next(&start("SO-{date:%Y}-{counter:4}").unwrap()), "SO-2026-0011");
    refused(start("SO-20{date:%y}-{counter:4}"), NamespaceMismatch, "could both print");
}

#[test]
fn a_format_for_another_table_keeps_its_own_count_in_either_order() {
    let fixture = Fixture::new();
    let tickets = fixture.orders(format("0{counter:3}")).allow_overlap().build().unwrap();
    let orders = fixture.orders(format("{counter:4}")).build().unwrap();
    let invoices = fixture.orders(format("00{counter:2}")).allow_overlap().build().unwrap();
    assert_eq!([&tickets, &orders, &invoices].map(next), ["0001"; 3]);
}

#[test]
fn a_template_can_be_kept_apart_from_another_namespace() {
    let (fixture, ..) = after_120("SO{counter:4}", Recorded::ByThisRelease);
    let start =
        |template| fixture.orders(format(template)).namespace("v2").apart_from("default").build();
    refused(start("SO{counter:4}"), NamespaceMismatch, "of namespace `default` could both print");
    start("SN{counter:4}").unwrap();
}

#[test]
fn edits_that_start_at_once_see_each_other() {
    for _ in 0..20 {
        let fixture = &Fixture::new();
        let templates = ["A000{counter:2}", "A00{counter:3}", "A0{counter:4}", "A{counter:5}"];
        let issue = |template| next(&fixture.orders(format(template)).build().unwrap());
        let numbers = thread::scope(|scope| {
            templates.map(|t| scope.spawn(move || issue(t))).map(|t| t.join().unwrap())
        });
        assert_eq!(assert_distinct(numbers), 4);
    }
}

#[test]
fn a_long_template_and_a_long_register_stay_within_a_stores_limits() {
    let fixture = Fixture::new();
    let fields = String::from_iter((0..8).map(|n| format!("{{f{n}:text1}}Я;")));
    for prefix in 0..12 {
        let builder = fixture.orders(format(&format!("{prefix:02} {fields}{{counter:4}}")));
        builder.clone().build().and_then(|_| builder.build()).unwrap();
    }
    let records = fixture.store.list("default", "").unwrap().unwrap();
    assert!(
        records.iter().all(|(key, record)| key.name().len() <= 255 && record.value().len() <= 255)
    );
    assert!(fixture.store.read(&Key::new("default", "templates/13")).unwrap().is_none());
}

#[rustfmt::skip]
const PARTS: &[&str] = &[
    "", "", "0", "0", "1", "2", "6", "20", "26", "2026", "A", "-", "#", "{date:%y}", "{date:%Y}", "{date:%(y+1)}",
    "{date:%y%q}", "{fiscal:%y,from=04-01}", "{a:1}", "{a:2}", "{a:x=A|y=0}", "{b:text1}", "{b:text1-2}-", "{b:@parent}",
];

#[rustfmt::skip]
const COUNTERS: &[&str] = &[
    "{counter:1}", "{counter:2}", "{counter:2}", "{counter:3}", "{counter:1+}", "{counter:2+}", "{counter:2,per=a}",
    "{counter:1+,per=b}", "{counter:2,reset=never}", "{counter:3,reset=year}", "{counter:2,base32}", "{counter:2,[10]}",
];

const ENDS: &[&str] = &["", "", "", "", "1", "{check}", "{check:mod11}", "-{a:1}", "/{date:%y}"];

#[test]
fn random_edits_run_by_turns_repeat_nothing() {
    let (mut shared_texts, mut refusals) = (0, 0);
    for seed in 0..200 {
        let (rng, fixture) = (&mut Rng::with_seed(seed), Fixture::new());
        let choices = [PARTS, PARTS, PARTS, COUNTERS, ENDS];
        let mut parts = choices.map(|options| *rng.choice(options).unwrap());
        let mut running = Vec::new();
        for _ in 0..12 {
            let builder = Format::builder(parts.concat()).parent("parent", format("{counter:1}"));
            match builder
                .build()
                .map(|format| fixture.orders(format).counter_block(rng.u32(1..4)).build())
            {
                Ok(Ok(orders)) => running.push(orders),
                Ok(Err(error)) => refusals += usize::from(error.kind() == NamespaceMismatch),
                Err(_) => {}
            }
            for _ in 0..rng.usize(1..3) {
                let edited = rng.usize(..parts.len());
                parts[edited] = rng.choice(choices[edited]).unwrap();
            }
        }

        let mut issued = HashMap::new();
        for turn in 0..if running.is_empty() { 0 } else { 150 } {
            if turn % 50 == 49 {
                fixture.clock.advance(TimeDelta::days(rng.i64(-200..200)));
            }
            let orders = rng.choice(&running).unwrap();
            let a =
                if orders.format().template().contains("x=A") { ["x", "y"] } else { ["0", "1"] };
            let b = if orders.format().template().contains('@') { ["1", "2"] } else { ["1", "A"] };
            match next_with(orders, &[("a", rng.choice(a).unwrap()), ("b", rng.choice(b).unwrap())])
            {
                Ok(number) => {
                    let earlier = issued.insert(number.clone(), orders.format().template());
                    assert_eq!(earlier, None, "seed {seed}: {number} again from {orders:?}");
                }
                Err(error) => assert_eq!(error.kind(), CounterFull, "seed {seed}: {error}"),
            }
        }
        let readers = |number: &String| {
            let reading = running
                .iter()
                .map(OrderGenerator::format)
                .filter(|f| f.parse_exact(number).is_ok());
            HashSet::<&str>::from_iter(reading.map(Format::template)).len()
        };
        shared_texts += issued.keys().filter(|number| readers(number) > 1).count();
    }
    println!("{shared_texts} numbers that two templates could print; {refusals} edits refused");
    assert!(shared_texts > 500 && refusals > 100);
}
