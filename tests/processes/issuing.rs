//! `new` and `render`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rstest::rstest;

use crate::basics::{NUMBER, assert_distinct};
use crate::program::{Home, TWENTY_DIGITS};

#[test]
fn runs_in_a_row_issue_distinct_numbers_that_all_parse() {
    let (home, format) = (Home::new(), "-t {date}{buyer:last4}{snowflake}");
    let numbers =
        [(); 2].map(|()| home.run(&format!("new {format} -n 20000 --worker 7 buyer=42")).ok());
    assert_eq!(assert_distinct(numbers.iter().flat_map(|run| run.lines())), 40_000);
    let parsed = home.pipe(&numbers[0], &format!("parse --exact --json {format}")).ok();
    assert_eq!(parsed.matches(r#""worker":7,"#).count(), 20_000);
}

/// The default folder and its namespaces are stored state.
#[test]
fn the_default_store_keeps_layouts_apart_and_counts_together() {
    let home = Home::new();
    home.run("new -t {date}{serial}").ok();
    home.run("new -t {date}{serial} -z Asia/Shanghai --workers 2 --per-second 10").ok();
    assert_eq!(home.run("new -t SO-{counter:3} --counter-start 41").ok(), "SO-041\n");
    assert_eq!(home.run("new -t SO-{counter:3} -z Asia/Tokyo").ok(), "SO-042\n");

    let path = home.0.path().join(".local/state/orderflake/records");
    let records = std::fs::read_to_string(path).unwrap();
    for namespace in
        ["1735689600000-1ms-32x32x4096-+00:00", "1735689600000-1000ms-1x2x10-+08:00", "counters"]
    {
        assert!(records.contains(&format!(" {namespace} ")), "{records}");
    }
}

#[test]
fn the_default_store_refuses_a_second_layout_that_prints_the_same_texts() {
    let (home, new) = (Home::new(), "new -t {date}{serial}");
    home.run(&format!("{new} --workers 4 --per-second 25")).ok();
    let other = format!("{new} --workers 5 --per-second 20");
    home.run(&other).fails(1, "could both print");
    home.run(&format!("{other} --allow-overlap")).ok();
}

#[test]
fn naming_the_default_folder_does_not_start_its_counts_again() {
    let new = "new -t SO-{counter:3}";
    let named = format!("{new} --store .local/../.local/state/orderflake/");
    for (first, second) in [(new, named.as_str()), (&named, new)] {
        let home = Home::new();
        assert_eq!(home.run(first).ok(), "SO-001\n");
        home.run(second).fails(1, "could both print").fails(1, "with --namespace");
        assert_eq!(home.run(first).ok(), "SO-002\n");
        assert_eq!(home.run(&format!("{new} --store elsewhere")).ok(), "SO-001\n");
        assert_eq!(home.run(&format!("{new} --namespace chosen")).ok(), "SO-001\n");
    }
}

#[test]
fn at_draws_on_that_period_and_aims_the_start_at_it() {
    let (home, new) = (Home::new(), "new -t {date:%Y}-{counter:3} -z Asia/Tokyo --at");
    let late = format!("{new} 2020-12-31T14:59:59Z");
    assert_eq!(home.run(&format!("{late} --counter-start 41 -n 2")).ok(), "2020-041\n2020-042\n");
    assert_eq!(home.run(&format!("{new} 2020-12-31T15:00:00Z")).ok(), "2021-001\n");
    assert_eq!(home.run(&late).ok(), "2020-043\n");
}

#[test]
fn peek_shows_the_next_numbers_and_writes_nothing() {
    let (home, new) = (Home::new(), "new --store s -t SO-{counter:3}");
    home.run(&format!("{new} --peek")).fails(1, "there is no store at `s`");
    assert_eq!(home.run("new -t SO-{counter:3} --peek").ok(), "SO-001\n");
    assert_eq!(std::fs::read_dir(&home.0).unwrap().count(), 0);
    home.run(new).ok();
    let records = || std::fs::read(home.0.path().join("s/records")).unwrap();
    let before = records();
    assert_eq!(home.run(&format!("{new} --peek -n 2")).ok(), "SO-002\nSO-003\n");
    assert_eq!(home.run(&format!("{new} --peek --counter-start 9")).ok(), "SO-009\n");
    assert_eq!(
        home.run("new --store s -t S{kind:o=O|x=X}-{counter:3} --peek kind=o").ok(),
        "SO-002\n"
    );
    assert_eq!(records(), before);
    assert_eq!(home.run(new).ok(), "SO-002\n");
}

#[test]
fn existing_refuses_a_mistyped_store_or_namespace() {
    let (home, new) = (Home::new(), "new -t SO-{counter:3} --existing");
    home.run(new).fails(1, "never been used");
    home.run(&format!("{new} --store s")).fails(1, "there is no store at `s`");
    assert_eq!(std::fs::read_dir(&home.0).unwrap().count(), 0);

    for namespace in ["invoices", "orders"] {
        home.run(&format!("new -t SO-{{counter:3}} --store s --namespace {namespace}")).ok();
    }
    for _ in 0..2 {
        home.run(&format!("{new} --store s --namespace Ordrs")).fails(1, "`orders`, `invoices`");
    }
    assert_eq!(home.run(&format!("{new} --store s --namespace orders")).ok(), "SO-002\n");
}

#[test]
fn a_closed_pipe_ends_it_quietly_and_frees_the_worker() {
    let (home, new) = (Home::new(), "new -t {snowflake} --worker 0 --lease-ms 86400000");
    let mut command = home.command(&format!("{new} -n 1000000000000"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(home.run(new).ok() > first);
}

#[test]
fn render_prints_a_given_id_or_count() {
    let home = Home::new();
    let id = format!("render {TWENTY_DIGITS} --snowflake 62490645120742 buyer=90417321");
    assert_eq!(home.run(&id).ok().trim(), NUMBER);
    let count = "render -t {date}-{counter:3} -z -05:00 --counter 7 --at 2027-01-01T00:00:00Z";
    assert_eq!(home.run(count).ok(), "20261231-007\n");
}

#[rstest]
#[case("new -t {snowflak}", 2, "{snowflak}\n^^^^^^^^^^\nerror: unknown token")]
#[case("new -t {buyer:last2}{serial}", 2, "missing field `buyer`")]
#[case("new -t {serial} buyer", 2, "NAME=VALUE")]
#[case("new -t {serial} --workers 2", 2, "--per-second")]
#[case("new -t {serial} --worker 1024", 2, "0 to 1023")]
#[case("new -t {serial} -z Mars/Olympus", 2, "unknown zone")]
#[case("render -t {serial} --counter 1 --at 2026-01-01T00:00:00Z", 2, "takes no count")]
#[case("new -t {date}{snowflake:8}", 1, "widen it")]
#[case("new -t {counter:1} -n 10", 1, "the counter is full")]
#[case("new -t {serial} --peek", 2, "--peek needs a template that issues a `{counter}`")]
#[case("new -t {serial} --at 2026-01-01T00:00:00Z", 2, "--at needs")]
#[case("new -t {serial} --store taken", 1, "cannot use the state folder")]
fn a_failure_has_its_exit_code(#[case] arguments: &str, #[case] code: i32, #[case] wording: &str) {
    let home = Home::new();
    home.write("taken", "a file");
    home.run(arguments).fails(code, wording);
}

#[cfg(feature = "scramble")]
#[test]
fn the_key_comes_from_the_environment() {
    let home = Home::new();
    let keyed = |key: &str, arguments| {
        let line = format!("{arguments} -t {{counter:6,scrambled}}");
        crate::program::Run::of(home.command(&line).env("ORDERFLAKE_KEY", key.repeat(32)))
    };
    keyed("", "new").fails(2, "set ORDERFLAKE_KEY");
    assert!(!keyed("zq", "new").fails(2, "64 hex digits").stderr.contains("zq"));
    let parse = format!("parse --json {}", keyed("07", "new").ok());
    assert_eq!(keyed("07", &parse).json()[0]["counter"], 1);
    assert!(keyed("", &parse).json()[0]["counter"].is_null());
    keyed("08", "new").fails(1, "another scrambling key");
}

#[cfg(feature = "uuid")]
#[test]
fn a_uuid_needs_no_state() {
    let home = Home::new();
    let number = home.run("new -t {uuid}").ok();
    assert_eq!(std::fs::read_dir(&home.0).unwrap().count(), 0);
    let parsed = home.run(&format!("parse --json -t {{uuid}} {number}")).json();
    assert_eq!(parsed[0]["uuid"].as_str().unwrap().replace('-', ""), number.trim().to_lowercase());
}

#[test]
fn a_series_is_previewed_renamed_corrected_and_audited() {
    let home = Home::new();
    let old = "--store s -z America/New_York -t INV-{date:%Y}-{counter:4}";
    let both =
        "-z America/New_York -t RE{date:%y}-{counter:3} --replaces INV-{date:%Y}-{counter:4}";
    let new = format!("--store s {both} --at 2027-01-01");
    let mut numbers = home.run(&format!("new {old} -n 2 --at 2027-01-01")).ok();

    let before = home.run("export --store s").ok();
    assert_eq!(home.run(&format!("new {new} --peek -n 2")).ok(), "RE27-003\nRE27-004\n");
    home.run(&format!("set-next {new} 2")).fails(1, "up to 2 have been issued");
    assert_eq!(home.run("export --store s").ok(), before);

    for next in [900, 3] {
        home.run(&format!("set-next {new} {next}")).ok();
    }
    numbers += &home.run(&format!("new {new}")).ok();
    assert_eq!(numbers, "INV-2027-0001\nINV-2027-0002\nRE27-003\n");
    assert!(
        home.pipe(&numbers, &format!("audit {both}")).ok().contains("3 numbers, counts 1 to 3")
    );
    let parsed = home.pipe(&numbers, &format!("parse --json {both}")).json();
    assert_eq!(parsed[1]["template"], "INV-{date:%Y}-{counter:4}");
    home.run("new --peek -t {year:4}-{counter:4} year=1").fails(0, "`year` is a field");
    home.run("new -t {counter:4} --at 27-01-01").fails(2, "write a day such as");
}

#[test]
fn a_settings_file_of_one_history_needs_no_format_flag() {
    let home = Home::new();
    home.write("f.toml", "formats.a.template = 'A{counter:2}'\nformats.b = { template = 'B{counter:2}', replaces = 'a' }");
    assert_eq!(home.run("new --config f.toml --format a").ok(), "A01\n");
    assert_eq!(home.run("new --config f.toml").ok(), "B02\n");
}
