//! What earlier releases stored, from `tests/stored`.
//!
//! Versions 0.1 and 0.2 issued the same numbers into each kind of store. Version 0.1 had no `export`, so
//! that file is its folder as 0.2 exported it. Version 0.3 changed no store, but added kinds of record.

use std::fs;
use std::path::PathBuf;

use rstest::rstest;

use crate::program::Home;

fn stored(release: &str, file: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/stored", release, file].iter().collect()
}

fn assert_carries_on(home: &Home, release: &str, store: &str) {
    let run = |arguments: &str| {
        let mut command = home.command(&format!("new --existing --store {store} {arguments}"));
        let key: String = (0..32).map(|byte| format!("{byte:02x}")).collect();
        crate::program::Run::of(command.env("ORDERFLAKE_KEY", key))
    };
    let new = |arguments: &str| run(&format!("--at 2026-12-29T12:00:00Z {arguments}")).ok();
    assert!(new("-t #{shop:2}/{counter:4,per=shop}{check} shop=3").starts_with("#03/0008"));
    assert_eq!(new("-t INV-{date:%Y}-{counter:4}"), "INV-2026-0013\n");

    // Version 0.2 had already made this edit, and issued one number with it.
    let next = if release == "0.1" { 42 } else { 43 };
    let edited = new("-t SO-{channel:web=W|app=A}{counter:5} channel=web");
    assert_eq!(edited, format!("SO-W000{next}\n"));
    assert_eq!(new("-t SO-W{counter:5}"), format!("SO-W000{}\n", next + 1));
    if release == "0.2" {
        let fiscal = new("-t INV/{fiscal:%y-%(y+1),from=04-01}/{counter:4+}");
        assert_eq!(fiscal, "INV/26-27/0006\n");
        #[cfg(feature = "scramble")]
        assert_ne!(new("-t R{shop:1}{counter:6,scrambled,per=shop} shop=1"), "R1811655\n");
    }

    let ids = "-t {date}{serial} --namespace ids --lease-ms 900";
    assert_eq!(run(ids).stdout.lines().count(), 1);
    run(&format!("{ids} -z Asia/Tokyo")).fails(1, "another reference offset");
}

#[rstest]
fn a_folder_carries_on(#[values("0.1", "0.2")] release: &str) {
    let home = Home::new();
    fs::copy(stored(release, "records"), home.0.path().join("records")).unwrap();
    assert_carries_on(&home, release, ".");
}

#[rstest]
fn an_export_carries_on(#[values("0.1", "0.2")] release: &str) {
    let (home, export) = (Home::new(), fs::read_to_string(stored(release, "export")).unwrap());
    home.pipe(&export, "import --store s").ok();
    assert_eq!(home.run("export --store s").ok(), export);
    assert_carries_on(&home, release, "s");
}

#[rstest]
fn a_history_and_a_raise_carry_on(#[values(false, true)] is_imported: bool) {
    let home = Home::new();
    if is_imported {
        home.pipe(fs::read_to_string(stored("0.3", "export")).unwrap(), "import --store .").ok();
    } else {
        fs::copy(stored("0.3", "records"), home.0.path().join("records")).unwrap();
    }
    let run = |arguments: &str| home.run(&format!("{arguments} --existing --store .")).ok();
    assert_eq!(run("new -t RE-{counter:5}"), "RE-00043\n");
    assert_eq!(run("new -t F{date:%Y}-{counter:4,reset=never} --at 2027-01-01"), "F2027-0009\n");
    // Only the store itself can take the raise back.
    let next = if is_imported { 901 } else { 503 };
    run(&format!("set-next -t B{{counter:3,start=501,step=2}} {next}"));
    assert_eq!(run("new -t B{counter:4,start=501,step=2}"), format!("B0{next}\n"));
}

#[cfg(feature = "sqlx-sqlite")]
#[test]
fn a_sqlite_file_carries_on() {
    let home = Home::new();
    fs::copy(stored("0.2", "sqlite.db"), home.0.path().join("shop.db")).unwrap();
    assert_carries_on(&home, "0.2", "sqlite:shop.db");
}

#[cfg(feature = "redis")]
#[rstest]
#[ignore = "needs a server"]
fn a_redis_server_carries_on(#[values("0.1", "0.2")] release: &str) {
    let server = crate::servers::Server::durable_redis();
    for line in fs::read_to_string(stored(release, "redis.tsv")).unwrap().lines() {
        server.ask_redis(["HSET"].into_iter().chain(line.split('\t')));
    }
    assert_carries_on(&Home::new(), release, &server.url);
}

#[cfg(feature = "postgres")]
#[rstest]
#[ignore = "needs a server"]
fn a_postgres_table_carries_on(#[values("0.1", "0.2")] release: &str) {
    let server = crate::servers::Server::postgres("");
    server.ask(crate::postgres::TABLE);
    let rows = stored(release, "postgres.tsv");
    server.ask(&format!(r"\copy orderflake_records FROM '{}'", rows.display()));
    assert_carries_on(&Home::new(), release, &server.url);
}
