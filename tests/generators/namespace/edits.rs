//! In one namespace, no text is issued twice, whatever templates are used.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::thread;

use fastrand::Rng;
use orderflake::ErrorKind::{CounterFull, NamespaceMismatch, Template};
use orderflake::chrono::TimeDelta;
use orderflake::store::Key;
use orderflake::{Fields, Format, OrderGenerator, Result, Store, When};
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
#[case("SO-{counter:5}", "SO{counter:5}", "SO00121")]
#[case("SO-{counter:5}", "so-{counter:5}", "so-00121")]
#[case("SO-{counter:5}", "SO/{counter:5}", "SO/00121")]
#[case("SO{counter:5}", "#ＳＯ {counter:5}.", "#ＳＯ 00121.")]
#[case("CO-{counter:5}", "СО-{counter:5}", "СО-00121")]
#[case("#{counter:4}", "{counter:4+}", "0121")]
#[case("SO-2026-{counter:4}", "so{date:%Y}/{counter:4+}", "so2026/0121")]
#[case(
    "{date}{shop:2}{counter:4,per=shop}",
    "{date:%Y-%m-%d}-0-1-{counter:4}",
    "2026-12-25-0-1-0121"
)]
#[case("{c:text4}-{counter:4,per=c}", "{c:text2-12}/{counter:4+,per=c}", "ACME/0121")]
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
    assert_eq!(next(&masked("##-####").unwrap()), "SO-0121");
    assert_eq!(next(&masked("##/####").unwrap()), "SO/0122");
    next(&fixture.orders(format("SO+{counter:4}")).build().unwrap());
    refused(masked("##+####"), NamespaceMismatch, "could both print `SO+");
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

#[rstest]
#[case::as_printed("SO-2026-####", "SO-2026-#//", "SO-2026-{counter:4}")]
#[case::as_typed("SO2026####", "SO2026#//", "SO2026{counter:4}")]
fn an_overlapping_pair_on_record_needs_allow_overlap_and_keeps_its_counts(
    #[case] shape: &str,
    #[case] count: &str,
    #[case] template: &str,
) {
    let fixture = Fixture::new();
    for (shape, count, last) in [(shape, count, 12), ("SO-%Y-####", "SO-%Y-#/2026/", 10)] {
        fixture.overwrite(&format!("template/{shape}"), "v1 id=counter per=none radix=10 key=none");
        fixture.overwrite(&format!("count/{count}"), &format!("v1 last={last}"));
    }
    let [first, second] = [template, "SO-{date:%Y}-{counter:4}"].map(|t| fixture.orders(format(t)));
    for builder in [&first, &second] {
        refused(builder.clone().build(), NamespaceMismatch, "both have been used");
    }
    assert!(next(&first.allow_overlap().build().unwrap()).ends_with("0013"));
    assert_eq!(next(&second.build().unwrap()), "SO-2026-0011");
    let third = fixture.orders(format("SO-20{date:%y}-{counter:4}"));
    refused(third.build(), NamespaceMismatch, "could both print");
}

#[test]
fn a_pair_on_record_that_groups_its_digits_differently_still_starts() {
    let fixture = Fixture::new();
    let templates = ["{date:%y}-{counter:4}", "{counter:4}/{date:%y}"];
    fixture.orders(format(templates[0])).build().unwrap();
    refused(fixture.orders(format(templates[1])).build(), NamespaceMismatch, "separators");
    fixture.overwrite("template/####/%y", "v1 id=counter per=none radix=10 key=none");
    let start = |template| next(&fixture.orders(format(template)).build().unwrap());
    assert_eq!(templates.map(start), ["26-0001", "0001/26"]);
}

#[rstest]
#[case("SO-{counter:5}", "SO{counter:4}{check}")]
#[case("SO-{counter:5}", "so-{counter:5,base32}")]
#[case("SO-{counter:4+}", "SO{counter:4+}{check}")]
#[case("{c:text2-12}-{counter:4,per=c}", "{c:text2-12}{counter:4,per=c}")]
#[case("{c:text3-12}-{counter:4+,per=c}", "{c:text3-12}{counter:4,per=c}")]
#[case("INV-{c:text2-4}-{counter:4+}", "INV-{c:text4}{counter:4+}")]
#[case("INV{c:text4}{counter:4+}", "INV-{c:text2-4}-{counter:4+}")]
#[case("S-{c:text2-12}-{counter:4+}", "S{c:text2-12}-{counter:4+}")]
fn an_edit_that_is_typed_alike_but_cannot_carry_on_is_refused(
    #[case] old: &str,
    #[case] new: &str,
) {
    let (fixture, ..) = after_120(old, Recorded::ByThisRelease);
    refused(
        fixture.orders(format(new)).build(),
        NamespaceMismatch,
        "apart from case and separators",
    );
}

#[rstest]
#[case("INV-{counter:4+}", "INV-{date:%Y}-{counter:4+}", "INV-2026-0001")]
#[case("#{counter:4+}", "#{shop:4}-{counter:1+,per=shop}", "#0001-1")]
#[case("{c:text2-12}-{counter:4,per=c}", "{c:text2-12}-{counter:5,per=c}", "ACME-00121")]
fn separators_tell_apart_tokens_that_vary_in_length(
    #[case] old: &str,
    #[case] new: &str,
    #[case] expected: &str,
) {
    let (fixture, ..) = after_120(old, Recorded::ByThisRelease);
    assert_eq!(next(&fixture.orders(format(new)).build().unwrap()), expected);
}

#[test]
fn a_respelled_parent_keeps_the_count_of_each_order() {
    let fixture = Fixture::new();
    let refund = |orders| {
        let builder =
            Format::builder("{c:@orders}-R{counter:1,per=c}").parent("orders", format(orders));
        let refunds = fixture.orders(builder.build().unwrap()).build().unwrap();
        next_with(&refunds, &[("c", "SO-042")]).unwrap()
    };
    let numbers = ["SO-{counter:3}", "so{counter:3}", "SO-{counter:3}"].map(refund);
    assert_eq!(numbers, ["SO-042-R1", "so042-R2", "SO-042-R3"]);
}

#[rstest]
fn a_space_at_either_end_is_refused_unless_it_is_on_record(
    #[values(" SO{counter:4}", "SO{counter:4}\u{a0}", "SO{counter:4}\u{200b}")] template: &str,
) {
    let fixture = Fixture::new();
    let builder = fixture.orders(format(template));
    refused(builder.clone().build(), Template, "a space at its start or end");
    assert_eq!(fixture.store.namespaces().unwrap().unwrap(), [""; 0]);

    let mut adoption = builder.clone().adopt().unwrap();
    adoption.add("SO0041").unwrap();
    adoption.finish().unwrap();
    assert_eq!(next(&builder.build().unwrap()).trim_matches([' ', '\u{a0}', '\u{200b}']), "SO0042");
    assert_eq!(next(&fixture.orders(format("SO{counter:4}")).build().unwrap()), "SO0043");
}

#[test]
fn a_refused_template_records_no_layout() {
    let (fixture, ..) = after_120("{shop:1}{counter:18}", Recorded::ByThisRelease);
    refused(fixture.orders(format("{snowflake}")).build(), NamespaceMismatch, "could both print");
    assert_eq!(fixture.value("layout"), None);
}

#[cfg(feature = "scramble")]
#[test]
fn one_permutation_for_every_tenant_starts_only_where_it_is_on_record() {
    let fixture = Fixture::new();
    let builder = |template| fixture.orders(format(template).with_key(&crate::basics::key()));
    let shared = "{shop:1}-{counter:6,scrambled,per=shop}";
    refused(builder(shared).build(), Template, "write `scrambled=each`");
    builder(shared).adopt().unwrap().finish().unwrap();
    builder(shared).build().unwrap();
    builder("{shop:1}-{counter:8,scrambled,per=shop}").build().unwrap();
    for each in [
        "{shop:1}-{counter:6,scrambled=each,per=shop}",
        "{shop:1}{counter:6,scrambled=each,per=shop}",
    ] {
        assert_eq!(builder(each).build().unwrap_err().kind(), NamespaceMismatch);
    }

    let count = |template| {
        let orders = builder(template).build().unwrap();
        orders.format().parse(&next(&orders)).unwrap().counter()
    };
    assert_eq!(count("E{shop:1}-{counter:6,scrambled=each,per=shop}"), Some(1));
    assert_eq!(count("E{shop:1}/{counter:6,scrambled=each,per=shop}"), Some(2));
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
    refused(start("so-{counter:4}"), NamespaceMismatch, "apart from case and separators");
    start("SN{counter:4}").unwrap();

    let new = fixture.orders(format("SO{counter:4}")).namespace("v3");
    refused(
        new.clone().apart_from("defualt").build(),
        NamespaceMismatch,
        "`apart_from`: namespace `defualt` has never",
    );
    new.clone().build().unwrap();
    refused(new.apart_from("default").build(), NamespaceMismatch, "could both print");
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
    "", "", "0", "0", "1", "2", "6", "20", "26", "2026", "A", "a", "-", "/", "#", "{date:%y}", "{date:%Y}", "{date:%(y+1)}",
    "{date:%y%q}", "{fiscal:%y,from=04-01}", "{a:1}", "{a:2}", "{a:x=A|y=0}", "{b:text1}", "{b:text1-2}-", "{b:@parent}",
    "{date:%y%b}", "{date:%y%-m}", "{date:%y%m}", "{date:%y%(roman)}-", "DEC", "12",
];

#[rustfmt::skip]
const COUNTERS: &[&str] = &[
    "{counter:1}", "{counter:2}", "{counter:2}", "{counter:3}", "{counter:1+}", "{counter:2+}", "{counter:2,per=a}",
    "{counter:1+,per=b}", "{counter:2,reset=never}", "{counter:3,reset=year}", "{counter:2,base32}", "{counter:2,[10]}",
    "{counter:2,start=7}", "{counter:3,start=2,step=2}", "{counter:3,step=2}", "{counter:1+,start=5,end=40,step=3}",
];

const ENDS: &[&str] = &["", "", "", "", "1", "{check}", "{check:mod11}", "-{a:1}", "/{date:%y}"];

#[test]
fn random_edits_run_by_turns_repeat_nothing() {
    let (mut shared_texts, mut refusals) = (0, 0);
    for seed in 0..300 {
        let (rng, fixture) = (&mut Rng::with_seed(seed), Fixture::new());
        let choices = [PARTS, PARTS, PARTS, COUNTERS, ENDS];
        let mut parts = choices.map(|options| *rng.choice(options).unwrap());
        let mut running: Vec<OrderGenerator> = Vec::new();
        for _ in 0..12 {
            let builder = Format::builder(parts.concat()).parent("parent", format("{counter:1}"));
            let replaced = rng.choice(&running).filter(|_| seed % 3 > 0 && rng.bool());
            let builder = replaced.iter().fold(builder, |b, old| b.replaces(old.format().clone()));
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

        let (mut issued, mut typed) = (HashMap::new(), HashMap::new());
        for turn in 0..if running.is_empty() { 0 } else { 150 } {
            if turn % 50 == 49 {
                fixture.clock.advance(TimeDelta::days(rng.i64(-200..200)));
            }
            let orders = rng.choice(&running).unwrap();
            let a =
                if orders.format().template().contains("x=A") { ["x", "y"] } else { ["0", "1"] };
            let b = if orders.format().template().contains('@') { ["1", "2"] } else { ["1", "A"] };
            if rng.u8(..10) == 0 {
                let has = |name| orders.format().template().contains(&format!("{{{name}:"));
                let fields = [("a", a[0]), ("b", b[0])].into_iter().filter(|&(name, _)| has(name));
                let _ = orders.set_next(rng.u64(1..20), When::Now, &fields.collect());
            }
            match next_with(orders, &[("a", rng.choice(a).unwrap()), ("b", rng.choice(b).unwrap())])
            {
                Ok(number) => {
                    let template = orders.format().template();
                    // An older template may have a field or a date in another place.
                    match orders.format().parse_exact(&number) {
                        Ok(parts) => assert_eq!(parts.format().template(), template, "seed {seed}"),
                        Err(error) => assert_eq!(error.kind(), orderflake::ErrorKind::Ambiguous),
                    }
                    let earlier = issued.insert(number.clone(), template);
                    assert_eq!(earlier, None, "seed {seed}: {number} again from {orders:?}");
                    // Where a token varies in length, its separators count.
                    let is_fixed = orders.format().min_length() == orders.format().length();
                    let bare = number.replace(['-', '/'], "").to_uppercase();
                    let earlier = is_fixed
                        .then(|| typed.insert(bare.trim_start_matches('#').to_owned(), template));
                    assert_eq!(earlier.flatten(), None, "seed {seed}: {number} is typed alike");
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
