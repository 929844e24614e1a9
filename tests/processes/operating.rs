//! `status`, `export`, `import`, `adopt` and `reclaim`, on folders.

use std::fs;

use orderflake::chrono::{TimeDelta, Utc};
use orderflake::{FileStore, Layout, ManualClock, SnowflakeGenerator};
use serde_json::json;

use crate::program::{Home, Issuer, Run};

const SHOPS: &str = "-t {date:%Y}-{shop:2}-{counter:2,per=shop}";

fn records(home: &Home, store: &str) -> String {
    fs::read_to_string(home.0.path().join(store).join("records")).unwrap()
}

#[test]
fn status_shows_headroom_and_writes_nothing() {
    let home = Home::new();
    home.run("status --store s").fails(1, "there is no store at `s`");
    assert!(!home.0.path().join("s").exists());

    for (year, shop, start) in [(2025, 1, 99), (2026, 1, 5), (2026, 2, 90)] {
        let at = format!("--at {year}-06-01T00:00:00Z --counter-start {start} shop={shop}");
        assert_eq!(home.run(&format!("new {SHOPS} --store s {at}")).code, 0);
    }
    home.run("new -t {snowflake} --store s --namespace ids").ok();
    let before = records(&home, "s");
    let json = home.run("status --store s --json").json();
    assert_eq!([&json[0]["namespace"], &json[1]["namespace"]], ["default", "ids"]);
    let count = &json[0]["counts"][2];
    assert_eq!(
        json!([count["period"], count["per"], count["last"], count["left"]]),
        json!(["2026", "02", 90, 9])
    );
    let warnings = json[0]["warnings"].as_array().unwrap();
    assert!(
        warnings.len() == 1 && warnings[0].to_string().contains("/2026/02` has 9 of 99"),
        "{warnings:?}"
    );

    let table = home.run("status --store s --namespace default").ok();
    assert!(
        table.contains("PERIOD  PER  LAST  LEFT") && table.contains("2026    02   90    9\n"),
        "{table}"
    );
    home.run("status --store s --namespace idz").fails(1, "`ids`, `default`");
    assert_eq!(records(&home, "s"), before);

    home.run("new -t {date:%Y}-{shop:2}-{counter:3,per=shop} --store s shop=3").ok();
    let widened = &home.run("status --store s --json").json()[0];
    assert_eq!((&widened["counts"][2]["left"], &widened["warnings"]), (&json!(909), &json!([])));
}

#[test]
fn status_names_the_process_that_holds_a_worker() {
    let home = Home::new();
    let store = format!("--store {}", home.0.path().join("s").display());
    let layout = "--workers 9 --per-second 5 --lease-ms 600000";
    let mut issuer = Issuer::start(&format!("-t {{serial}} {layout} --worker 7 -n 999999 {store}"));
    issuer.wait_for_more();
    let worker = &home.run(&format!("status --json {store}")).json()[0]["workers"][0];
    assert_eq!((&worker["worker"], &worker["pid"]), (&json!(7), &json!(issuer.child.id())));
    assert!(worker["host"].is_string());
}

#[test]
fn an_import_only_raises_and_can_be_repeated() {
    let (home, new) = (Home::new(), format!("new {SHOPS} --at 2026-06-01T00:00:00Z --store"));
    home.run(&format!("{new} old -n 3 shop=1")).ok();
    home.run(&format!("{new} old -n 3 shop=2")).ok();
    home.run(&format!("{new} new -n 5 shop=2")).ok();
    home.run("new -t {snowflake} --store old --namespace 订单%20 --worker 3").ok();
    let export = home.run("export --store old").ok();

    let saved_on_windows = format!("\u{feff}{}\r\n", export.replace('\n', "\r\n"));
    assert!(
        home.pipe(saved_on_windows, "import --store new")
            .ok()
            .contains("`default`: 1 record written")
    );
    let before = records(&home, "new");
    assert_eq!(
        home.pipe(&export, "import --store new").ok().matches(" 0 records written").count(),
        2
    );
    assert_eq!(records(&home, "new"), before);

    let ids = |store| home.run(&format!("export --namespace 订单%20 --store {store}")).ok();
    assert!(ids("new") == ids("old") && ids("new").contains("worker/3 v1 ceiling="));
    assert_eq!(home.run(&format!("{new} new --existing shop=1")).ok(), "2026-01-04\n");
    assert_eq!(home.run(&format!("{new} new --existing shop=2")).ok(), "2026-02-06\n");

    home.pipe(&export, "import --store other --namespace x").fails(2, "choose one of `default`");
    assert!(
        home.pipe(ids("old"), "import --store other --namespace x")
            .ok()
            .starts_with("namespace `x`")
    );
}

#[test]
fn a_bad_export_is_refused_before_anything_is_written() {
    let home = Home::new();
    home.run("new -t A{counter:3} --store old --namespace a -n 7").ok();
    home.run("new -t B{counter:3} --store old --namespace b").ok();
    home.run("new -t C{counter:3} --store new --namespace b").ok();
    let (export, before) = (home.run("export --store old").ok(), records(&home, "new"));
    let refused = |text: &str, wording| home.pipe(text, "import --store new").fails(1, wording);

    refused(&export, "namespace `b` has been used with another layout or other templates");
    refused(&export.replace("last=7", "last=1"), "does not match its checksum");
    refused(&export[..export.rfind("end ").unwrap()], "cut short");
    refused(&export[..export.len() - 3], "nothing was imported");
    refused(&export.repeat(2), "after the export's end");
    refused(&export.replace("export 1", "export 2"), "later release");
    refused("A001\n", "does not start with");
    refused("", "the input is empty");
    assert_eq!(records(&home, "new"), before);
}

#[test]
fn adopt_raises_each_count_once_and_reports_bad_lines() {
    let (home, adopt) = (Home::new(), format!("adopt {SHOPS} --store s"));
    home.pipe("nonsense\n", &adopt).fails(1, "nothing was adopted");
    assert!(!home.0.path().join("s").exists());

    let list = "2025-01-07\n2025-01-41\n2025-01-09\n2026-01-0x\n'2026-01-02\n2026-02-99\n";
    let run = home.pipe(list, &adopt).fails(1, "line 4: ");
    assert_eq!(run.stdout, "adopted 5 numbers: 3 counts raised, 0 high enough already\n");
    assert_eq!(records(&home, "s").matches(" count/").count(), 3);
    assert!(home.pipe("2025-01-07", &adopt).ok().contains("0 counts raised, 1 high"));

    let new = |year, shop| {
        home.run(&format!("new {SHOPS} --store s --at {year}-06-01T00:00:00Z shop={shop}"))
    };
    assert_eq!([new(2025, 1).ok(), new(2026, 1).ok()], ["2025-01-42\n", "2026-01-03\n"]);
    new(2026, 2).fails(1, "is full");
}

#[test]
fn an_adopt_that_fails_keeps_generators_out_until_it_is_run_again_or_given_up() {
    let (home, format) = (Home::new(), "-t SO-{counter:3} --store s");
    let adopt = |table| home.pipe(table, &format!("adopt {format} --column 1"));
    adopt("SO-007\n\"SO-008\n").fails(1, "never closed");
    home.run(&format!("new {format} --existing")).fails(1, "an `adopt` of `SO-{counter:3}`");
    home.run("resume --store s").fails(1, "part-way");
    adopt("SO-007\nSO-008\n").ok();
    home.write("list", "SO-001");
    home.run(&format!("adopt {format} list mistyped")).fails(1, "cannot read \"mistyped\"");
    assert_eq!(home.run(&format!("new {format} --existing")).ok(), "SO-009\n");

    adopt("SO-007\n\"SO-008\n").fails(1, "never closed");
    home.run("resume --store s --force").fails(0, "can be issued again");
    assert_eq!(home.run(&format!("new {format}")).ok(), "SO-010\n");
    home.run("resume --store s --namespace defualt").fails(1, "never been used");
}

#[test]
fn adopt_raises_the_count_that_an_edited_template_continues() {
    let (home, old) = (Home::new(), "new -t SO-2020-{counter:4} --store s");
    home.run(old).ok();
    home.pipe("SO-2020-0120\n", "adopt -t SO-{date:%Y}-{counter:4} --store s").ok();
    assert_eq!(home.run(old).ok(), "SO-2020-0121\n");
}

#[test]
fn adopt_raises_ceilings_past_snowflakes() {
    let home = Home::new();
    let time = Utc::now() + TimeDelta::hours(1);
    let id = Layout::classic().compose(time, 5, 0).unwrap();
    let number = home.run(&format!("render -t {{snowflake}} --snowflake {id}")).ok();
    assert!(home.pipe(number, "adopt -t {snowflake} --store s").ok().contains("1 ceiling raised"));
    assert!(records(&home, "s").contains(&format!("ceiling={}\n", time.timestamp_millis() + 1)));
    home.run("new -t {snowflake} --store s --worker 5").fails(1, "is reserved");
}

#[test]
fn reclaim_frees_only_what_is_far_ahead_and_only_with_force() {
    let home = Home::new();
    for (worker, days) in [(1, 365), (2, 1)] {
        let clock = ManualClock::new(Utc::now() + TimeDelta::days(days));
        let store = FileStore::open(home.0.path().join("s")).unwrap();
        let ids = SnowflakeGenerator::builder(Layout::classic()).store(store).clock(clock);
        ids.worker(worker).build().unwrap().generate().unwrap();
    }
    let new = |worker| home.run(&format!("new -t {{snowflake}} --store s --worker {worker}"));
    new(1).fails(1, "is reserved");
    assert!(home.run("status --store s").ok().contains("`worker/1` is reserved until"));

    let (reclaim, before) =
        ("reclaim --store s --namespace default --lease-ms 30", records(&home, "s"));
    assert!(home.run(reclaim).fails(1, "can be issued again").stdout.starts_with("worker/1: "));
    assert_eq!(records(&home, "s"), before);
    assert_eq!(
        home.run(&format!("{reclaim} --force"))
            .fails(0, "can be issued again")
            .stdout
            .lines()
            .count(),
        1
    );
    new(1).ok();
    new(2).fails(1, "is reserved");
}

#[test]
fn a_read_only_folder_can_be_inspected_and_issues_nothing() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    let home = Home::new();
    home.run("new -t SO-{counter:3} -n 7 --store s").ok();
    let export = home.run("export --store s").ok();
    // Root can write anything, and another user may not reach the program where it was built.
    let program = home.0.path().join("orderflake");
    let mut copy = std::process::Command::new("cp");
    assert!(copy.arg(env!("CARGO_BIN_EXE_orderflake")).arg(&program).status().unwrap().success());
    let set_mode = |name: &str, mode| {
        fs::set_permissions(home.0.path().join(name), fs::Permissions::from_mode(mode)).unwrap();
    };
    for (name, mode) in [("", 0o755), ("s/lock", 0o444), ("s/records", 0o444), ("s", 0o555)] {
        set_mode(name, mode);
    }
    let run = |arguments: &str| {
        let mut command = std::process::Command::new(&program);
        if rustix::process::geteuid().is_root() {
            command.uid(65_534);
        }
        Run::of(command.args(arguments.split(' ')).current_dir(&home.0))
    };
    assert_eq!(run("status --store s --json").json()[0]["counts"][0]["last"], 7);
    assert_eq!(run("export --store s").ok(), export);
    run("new -t SO-{counter:3} --store s").fails(1, "a folder that this user can write");
    run("new -t SO-{counter:3} --store s --existing").fails(1, "a folder that this user can write");
    set_mode("s", 0o755);
    fs::remove_file(home.0.path().join("s/lock")).unwrap();
    assert_eq!(run("export --store s").ok(), export);
}
