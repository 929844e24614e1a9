//! The operator's tools on Redis and PostgreSQL.

use std::time::Duration;

use orderflake::chrono::{TimeDelta, Utc};
use orderflake::{ErrorKind, Layout, ManualClock, SnowflakeGenerator, admin, store};
use rstest::rstest;

use crate::basics::{eventually, refused};
use crate::program::Home;
use crate::servers::{Server, Site};

#[test]
#[ignore = "needs a server"]
fn counts_move_through_each_store_and_back() {
    let (home, redis, postgres) = (Home::new(), Server::durable_redis(), Server::postgres(""));
    let jdbc = postgres.url.replace("postgres:", "jdbc:postgresql:");
    home.run(&format!("status --store {jdbc}")).fails(0, "never been used");
    home.run(&format!("new -t {{serial}} --existing --store {jdbc}")).fails(1, "never been used");
    assert_eq!(home.run(&format!("new -t {{counter:1}} --peek --store {jdbc}")).ok(), "1\n");
    assert_eq!(postgres.ask("SELECT to_regclass('orderflake_records')"), "");

    let (new, ids) = ("new -t SO-{counter:3}", "new -t {serial} --namespace ids --worker 0");
    home.run(&format!("{new} --store first")).ok();
    home.run(&format!("{ids} --store first")).ok();
    for (pair, next) in ["first", &redis.url, &jdbc, "last"].windows(2).zip(2..) {
        let export = home.run(&format!("export --store {}", pair[0])).ok();
        home.pipe(export, &format!("import --store {}", pair[1])).ok();
        let number = home.run(&format!("{new} --existing --store {}", pair[1])).ok();
        assert_eq!(number, format!("SO-00{next}\n"));
    }
}

#[rstest]
#[case(Site::redis)]
#[case(Site::postgres)]
#[ignore = "needs a server"]
fn a_clock_far_ahead_of_the_server_reserves_nothing(#[case] site: fn() -> Site) {
    let site = site();
    let store = store::open(site.location()).unwrap();
    let clock = ManualClock::new(Utc::now() + TimeDelta::days(365));
    let builder = SnowflakeGenerator::builder(Layout::classic()).store(store.clone()).worker(0);
    let builder = builder.lease(Duration::from_millis(300)).start_wait(Duration::from_secs(30));
    let builder = builder.max_wait(Duration::from_secs(30));
    let warnings = || admin::status(store.clone(), None).unwrap().remove(0).warnings;

    let ahead = builder.clone().clock(clock.clone());
    refused(ahead.clone().build(), ErrorKind::NoWorker, "ahead of the store's");
    builder.clone().build().unwrap().generate().unwrap();
    refused(ahead.clone().build(), ErrorKind::NoWorker, "ahead of the store's");

    // The clock of a running generator jumps.
    clock.set(Utc::now() + TimeDelta::minutes(1));
    let ids = ahead.clone().build().unwrap();
    clock.advance(TimeDelta::days(365));
    eventually(|| {
        ids.try_generate().err().filter(|e| e.to_string().contains("ahead of the store's"))
    });
    drop(ids);
    assert_eq!(warnings(), [""; 0]);

    ahead.max_clock_ahead(Duration::MAX).build().unwrap().generate().unwrap();
    assert_eq!(warnings().len(), 1);
}

#[test]
#[ignore = "needs a server"]
fn reclaim_ends_a_quarantine_that_a_wrong_clock_began() {
    let (home, server) = (Home::new(), Server::redis(""));
    let ahead = SnowflakeGenerator::builder(Layout::classic())
        .store(store::open(&server.url).unwrap())
        .clock(ManualClock::new(Utc::now() + TimeDelta::days(365)))
        .max_clock_ahead(Duration::MAX);
    refused(ahead.start_wait(Duration::ZERO).build(), ErrorKind::NoWorker, "held back");

    let run =
        |command: &str| home.run(&format!("{command} --namespace default --store {}", server.url));
    run("new -t {snowflake}").fails(1, "held back");
    assert!(run("status --json").json()[0]["quarantined_until"].is_string());
    assert!(!run("export").ok().contains("hold"));
    assert!(run("reclaim --lease-ms 300 --force").stdout.starts_with("hold: "));
    assert_eq!(run("new -t {snowflake} --lease-ms 900").stdout.lines().count(), 1);
}

#[test]
#[ignore = "needs a server"]
fn an_import_refuses_a_redis_that_forgets_counts() {
    let (home, server) = (Home::new(), Server::redis(""));
    home.run("new -t {counter:3}").ok();
    let import = format!("import --store {}", server.url);
    home.pipe(home.run("export").ok(), &import).fails(2, "append-only");
    assert_eq!(server.ask("DBSIZE"), "0");
}
