//! A format that replaces another carries its count on.

use orderflake::ErrorKind::{Config, NamespaceMismatch};
use orderflake::admin::{self, Audit, Finding};
use orderflake::chrono::TimeDelta;
use orderflake::{ClashKind, Fields, Format, MemoryStore, OrderGenerator, Outlook, When};
use rstest::rstest;

use crate::basics::{format, history, refused};
use crate::fixture::Fixture;

fn fields(format: &Format) -> Fields<'static> {
    let values = [("shop", "7"), ("kind", "2"), ("c", "acme")];
    values.into_iter().filter(|(name, _)| format.fields().any(|f| f.name() == *name)).collect()
}

fn next(orders: &OrderGenerator) -> String {
    orders.generate(&fields(orders.format())).unwrap().into()
}

fn after_41(template: &str) -> (Fixture, OrderGenerator) {
    let fixture = Fixture::new();
    let old = fixture.orders(format(template)).build().unwrap();
    (0..41).for_each(|_| _ = next(&old));
    (fixture, old)
}

#[rstest]
#[case("INV-{counter:4}", "RE-{counter:5}", "RE-00042")]
#[case("INV-{date:%Y}-{counter:4}", "{counter:1+}/{date:%y}/R", "42/26/R")]
#[case("INV-{date:%Y%m}-{counter:4}", "FV {counter:1+}/{date:%(roman)/%Y}", "FV 42/XII/2026")]
#[case("A{shop:2}-{counter:4,per=shop}", "B{kind:1}-{counter:3,per=shop}-{shop:2}", "B2-042-07")]
#[case("{c:text2-6}-{counter:3,per=c}", "X/{c:text2-9}/{counter:3,per=c}/X", "X/ACME/042/X")]
#[case("INV-{counter:4}", "RE{date:%y}-{counter:4,reset=never,base32}", "RE26-001A")]
#[case("INV-{counter:4}", "INV-{counter:5}", "INV-00042")]
#[case("INV-2026-{counter:4}", "INV-{date:%Y}-{counter:4}", "INV-2026-0042")]
fn the_count_carries_on_beside_the_old_template(
    #[case] old: &str,
    #[case] new: &str,
    #[case] expected: &str,
) {
    let (fixture, running) = after_41(old);
    let (builder, both) = (fixture.orders(history(&[old, new])), history(&[old, new]));
    let before = admin::export(fixture.store.clone(), None).unwrap();
    let preview = builder.preview(When::Now, &fields(&both)).unwrap();
    assert!(matches!(preview.outlook(), Outlook::CarriesOn));
    assert_eq!(preview.next().unwrap(), expected);
    assert_eq!(admin::export(fixture.store.clone(), None).unwrap(), before);

    assert_eq!(next(&builder.build().unwrap()), expected);
    let count = |number: String| both.parse_exact(&number).unwrap().counter().unwrap();
    assert_eq!(count(next(&running)), 43);
    // The store remembers, and so does an export of it.
    let copy = MemoryStore::new();
    admin::import(
        copy.clone(),
        None,
        admin::export(fixture.store.clone(), None).unwrap().as_bytes(),
    )
    .unwrap();
    assert_eq!(count(next(&fixture.orders(format(new)).store(copy).build().unwrap())), 44);
}

#[rstest]
#[case("INV-{counter:4}", "RE-{date:%Y}-{counter:4}", "RE-2026-0001")]
#[case("INV-{date:%Y}-{counter:4}", "INV-{date:%Y}-{counter:5,reset=never}", "INV-2026-00001")]
#[case("A{shop:2}-{counter:4}", "B{shop:2}-{counter:4,per=shop}", "B07-0001")]
#[case("S{snowflake}", "B{counter:4}", "B0001")]
fn other_periods_or_fields_start_anew(
    #[case] old: &str,
    #[case] new: &str,
    #[case] expected: &str,
) {
    let (fixture, _) = after_41(old);
    let builder = fixture.orders(history(&[old, new]));
    let preview = builder.preview(When::Now, &fields(&format(new))).unwrap();
    assert!(matches!(preview.outlook(), Outlook::StartsAnew));
    assert_eq!(next(&builder.build().unwrap()), expected);
}

#[rstest]
#[case("I{date:%Y}-{counter:4}", "I{date:%Y}-{counter:4,reset=never}", ClashKind::Reset)]
#[case("I{date:%Y}-{counter:4}", "I{date:%Y}-{counter:1+,reset=never}", ClashKind::Reset)]
#[case("A{shop:2}-{counter:4}", "A{shop:2}-{counter:3+,per=shop}", ClashKind::Per)]
#[case("A{counter:5}", "A{counter:4}{check}", ClashKind::Text)]
#[case("{snowflake}", "{counter:19}", ClashKind::Text)]
fn one_that_could_repeat_a_text_is_refused_even_in_a_new_store(
    #[case] old: &str,
    #[case] new: &str,
    #[case] kind: ClashKind,
    #[values(true, false)] has_issued: bool,
) {
    let fixture = if has_issued { after_41(old).0 } else { Fixture::new() };
    let builder = fixture.orders(history(&[old, new]));
    let preview = builder.preview(When::Now, &fields(&format(new))).unwrap();
    let Outlook::Refused(error) = preview.outlook() else { panic!("{preview:?}") };
    assert_eq!((error.clash().unwrap().kind(), preview.next()), (kind, None));
    assert_eq!(builder.build().unwrap_err().kind(), NamespaceMismatch);
    assert_eq!(fixture.value("templates/1").is_some(), has_issued);
}

#[rstest]
#[case("INV-2026-{counter:4}", "INV-{date:%Y}-{counter:4,reset=never}", "INV-2027-0043")]
#[case("F2612-{counter:4}", "F{date:%y%m}-{counter:4,reset=never}", "F2701-0043")]
#[case("INV-2026-{counter:4}", "INV-{date:%Y}-{counter:4}", "INV-2027-0001")]
fn a_literal_that_becomes_a_date_restarts_only_with_the_new_period(
    #[case] old: &str,
    #[case] new: &str,
    #[case] in_january: &str,
    #[values(true, false)] says_so: bool,
) {
    let (fixture, _) = after_41(old);
    let edited = if says_so { history(&[old, new]) } else { format(new) };
    let orders = fixture.orders(edited).build().unwrap();
    assert!(next(&orders).ends_with("0042"));
    fixture.clock.advance(TimeDelta::days(10));
    assert_eq!(next(&orders), in_january);
}

#[test]
fn a_long_history_keeps_one_count_through_literals_and_returns() {
    let mut templates = vec!["INV-2026-{counter:4}".to_owned(), "INV-{date:%Y}-{counter:4}".into()];
    templates.extend((0..61).map(|n| format!("P{n}-{{date:%y}}-{{counter:3}}")));
    templates.push(templates[1].clone());
    let templates: Vec<_> = templates.iter().map(String::as_str).collect();
    let (fixture, _) = after_41(templates[0]);
    assert_eq!(next(&fixture.orders(history(&templates[..63])).build().unwrap()), "P60-26-042");
    assert_eq!(next(&fixture.orders(history(&templates)).build().unwrap()), "INV-2026-0043");
    let longer = Format::builder("Z{counter:1}").replaces(history(&templates));
    refused(longer.build(), Config, "at most 64");
}

#[test]
fn a_template_that_started_without_its_history_never_changes_its_count() {
    let (fixture, _) = after_41("INV-{counter:4}");
    let alone = fixture.orders(format("RE-{counter:4}")).build().unwrap();
    let replacing = fixture.orders(history(&["INV-{counter:4}", "RE-{counter:4}"]));
    refused(replacing.clone().build(), NamespaceMismatch, "started without `replaces`");
    alone.set_next(42, When::Now, &Fields::new()).unwrap();
    assert_eq!([next(&replacing.build().unwrap()), next(&alone)], ["RE-0042", "RE-0043"]);
}

#[test]
fn adopting_takes_the_whole_history_and_status_shows_the_newest() {
    let fixture = Fixture::new();
    let old = Format::builder("OLD-{date:%Y}-{counter:3}").read_only();
    let old = old.replaces(Format::builder("{code:[A-Z]5}").read_only().build().unwrap());
    let new = Format::builder("RE-{date:%y}-{counter:5}").replaces(old.build().unwrap());
    let builder = fixture.orders(new.build().unwrap());
    let mut adoption = builder.clone().adopt().unwrap();
    for number in ["ABCDE", "old-2026-041", "OLD-2025-900", "RE-26-00007"] {
        adoption.add(number).unwrap();
    }
    assert_eq!(adoption.finish().unwrap().numbers, 4);
    assert_eq!(next(&builder.build().unwrap()), "RE-26-00042");
    let counts = admin::status(fixture.store, None).unwrap().remove(0).counts;
    assert_eq!((counts[1].last, counts[1].left), (42, Some(99_957)));
}

#[rstest]
#[case(&["INV-{counter:2}", "RE-{counter:3}"], "INV-01 INV-02 RE-003", "1-3")]
#[case(&["INV-{counter:2}", "RE-{counter:3}"], "INV-01 RE-001 RE-004", "repeat gap2-3 1-4")]
#[case(&["INV-{counter:2}", "R{date:%y}-{counter:3}"], "INV-07 R26-005 R27-002", "7-7 5-5 gap1-1 2-2")]
#[case(&["{date:%y}-{counter:4,start=1000}"], "25-1007 26-1000 27-1002", "1007-1007 1000-1000 gap1000-1001 1002-1002")]
#[case(&["{counter:2,start=2,step=2}"], "02 04 05 12", "gap6-10 2-12")]
#[case(&["{counter:3,end=2}", "{counter:3,start=501}"], "001 002 501", "1-501")]
fn an_audit_follows_the_series(
    #[case] templates: &[&str],
    #[case] numbers: &str,
    #[case] expected: &str,
) {
    let format = history(templates);
    let mut audit = Audit::new(&format).unwrap();
    numbers.split(' ').for_each(|number| audit.add(number).unwrap());
    let describe = |finding| match finding {
        Ok(Finding::Series { first, last, .. }) => format!("{first}-{last}"),
        Ok(Finding::Gap { first, last, .. }) => format!("gap{first}-{last}"),
        Ok(Finding::Repeat { .. }) => "repeat".into(),
        other => panic!("{other:?}"),
    };
    assert_eq!(audit.finish().unwrap().map(describe).collect::<Vec<_>>().join(" "), expected);
}

#[cfg(feature = "scramble")]
#[test]
fn a_replaced_format_keeps_its_own_key() {
    let key = |byte| orderflake::ScrambleKey::from_bytes(&[byte; 32]);
    let (fixture, old) = (Fixture::new(), format("A{counter:6,scrambled}").with_key(&key(1)));
    let first = next(&fixture.orders(old.clone()).build().unwrap());
    let new =
        Format::builder("B{counter:6,scrambled}").replaces(old).build().unwrap().with_key(&key(2));
    let second = next(&fixture.orders(new.clone()).build().unwrap());
    assert_eq!(
        [first, second].map(|number| new.parse(&number).unwrap().counter()),
        [Some(1), Some(2)]
    );
}

#[test]
fn of_a_template_for_each_year_the_last_carries_on() {
    let (fixture, _) = after_41("INV-2025-{counter:4}");
    let this_year = fixture.orders(format("INV-2026-{counter:4}")).build().unwrap();
    assert_eq!(next(&this_year), "INV-2026-0001");

    let templates = ["INV-{date:%Y}-{counter:4,reset=never}", "RE-{counter:4}"];
    let dated = fixture.orders(format(templates[0])).build().unwrap();
    let next_year = dated.generate_on("2027-01-01".parse().unwrap(), &Fields::new());
    assert_eq!(next_year.unwrap(), "INV-2027-0002");
    assert_eq!(next(&fixture.orders(history(&templates)).build().unwrap()), "RE-0003");
}

#[test]
fn an_entry_that_carries_a_count_on_is_one_that_version_0_2_cannot_read() {
    let (fixture, _) = after_41("A{counter:4}");
    fixture.orders(history(&["A{counter:4}", "B{counter:4}"])).build().unwrap();
    assert!(fixture.value("templates/2").unwrap().starts_with("v1 continues=replaced:1 "));
}

#[test]
fn a_mistyped_history_is_refused_where_the_namespace_must_exist() {
    let (fixture, _) = after_41("INV-{counter:4}");
    let build = |old| fixture.orders(history(&[old, "RE-{counter:4}"])).existing().build();
    assert!(build("IVN-{counter:4}").unwrap_err().to_string().contains("correct its spelling"));
    assert_eq!(next(&build("INV-{counter:4}").unwrap()), "RE-0042");
}

#[test]
fn an_audit_finds_the_gaps_of_an_earlier_range() {
    let series = history(&["A{counter:4,end=100}", "A{counter:4,start=501}"]);
    let mut audit = Audit::new(&series).unwrap();
    ["A0001", "A0005", "A0501"].iter().for_each(|number| audit.add(number).unwrap());
    let gaps = audit.finish().unwrap().filter_map(|finding| match finding.unwrap() {
        Finding::Gap { first, last, .. } => Some((first, last)),
        _ => None,
    });
    assert_eq!(gaps.collect::<Vec<_>>(), [(2, 4)]);
}
