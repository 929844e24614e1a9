//! These tests have their own program and take turns, since a fork copies whatever locks other
//! tests' threads hold.

#![cfg(unix)]

#[path = "support/basics.rs"]
mod basics;
#[cfg(feature = "redis")]
#[path = "support/servers.rs"]
mod servers;

use std::sync::Mutex;

use fork::Fork;
use orderflake::{ErrorKind, Fields, FileStore, Layout, OrderGenerator, SnowflakeGenerator};

use crate::basics::{format, ms, refused};

static TURN: Mutex<()> = Mutex::new(());

#[test]
fn a_forked_child_gets_an_error_and_its_exit_releases_nothing() {
    let _turn = TURN.lock();
    let folder = tempfile::tempdir().unwrap();
    let store = || FileStore::open(&folder).unwrap();
    let builder = || SnowflakeGenerator::builder(Layout::classic()).store(store());
    let pinned = || builder().worker(7).start_wait(ms(0)).build();
    let counter =
        || OrderGenerator::builder(format("{counter:3}")).store(store()).counter_block(100);

    let (ids, counts) = (pinned().unwrap(), counter().build().unwrap());
    let first = ids.generate().unwrap();
    assert_eq!(counts.generate(&Fields::new()).unwrap(), "001");

    let Fork::Parent(child) = fork::fork().unwrap() else {
        let errors = [ids.generate().err(), counts.generate(&Fields::new()).err()];
        let is_refused =
            errors.iter().all(|e| e.as_ref().is_some_and(|e| e.kind() == ErrorKind::Forked));
        let is_unready = !ids.health().is_ready() && !counts.health().is_ready();
        drop((ids, counts));
        let new_counter = counter().namespace("child").build();
        let can_rebuild = builder().build().and_then(|ids| ids.generate()).is_ok()
            && new_counter
                .and_then(|counts| counts.generate(&Fields::new()))
                .is_ok_and(|n| n == "001");
        std::process::exit(i32::from(!(is_refused && is_unready && can_rebuild)));
    };
    assert_eq!(fork::waitpid(child).unwrap(), 0);

    assert!(ids.generate().unwrap() > first);
    refused(pinned(), ErrorKind::NoWorker, "worker 7");
    assert_eq!(counter().build().unwrap().generate(&Fields::new()).unwrap(), "101");
}

/// On a shared connection, each process could be given the other's count.
#[cfg(feature = "redis")]
#[test]
#[ignore = "needs redis-server"]
fn a_forked_child_opens_its_own_connection_and_leaves_its_parents_open() {
    let _turn = TURN.lock();
    let server = servers::Server::durable_redis();
    let store = orderflake::RedisStore::open(&server.url).unwrap();
    let counter = || OrderGenerator::builder(format("{counter:3}")).store(store.clone()).build();
    let connections = || -> u32 {
        let stats = server.ask("INFO stats");
        let total = stats.lines().find_map(|line| line.strip_prefix("total_connections_received:"));
        total.unwrap().parse().unwrap()
    };
    let counts = counter().unwrap();
    assert_eq!(counts.generate(&Fields::new()).unwrap(), "001");
    let before = connections();

    let Fork::Parent(child) = fork::fork().unwrap() else {
        let number = counter().and_then(|counts| counts.generate(&Fields::new()));
        std::process::exit(i32::from(!number.is_ok_and(|number| number == "002")));
    };
    assert_eq!(fork::waitpid(child).unwrap(), 0);

    assert_eq!(counts.generate(&Fields::new()).unwrap(), "003");
    assert_eq!(connections() - before, 2, "the child's, and the one that asks");
}

#[cfg(feature = "sqlx-sqlite")]
#[test]
fn a_forked_child_draws_no_gapless_number() {
    let _turn = TURN.lock();
    let (folder, runtime) = (tempfile::tempdir().unwrap(), tokio::runtime::Runtime::new().unwrap());
    let url = format!("sqlite:{}/shop.db?mode=rwc", folder.path().display());
    let pool = runtime.block_on(sqlx::SqlitePool::connect(&url)).unwrap();
    let store = orderflake::SqlStore::new(&pool).unwrap();
    let invoices =
        OrderGenerator::builder(format("{counter:3}")).build_gapless_blocking(store).unwrap();

    let Fork::Parent(child) = fork::fork().unwrap() else {
        let draw = invoices.draw(orderflake::When::Now, &Fields::new());
        let outcome = draw.run(|_, _| Err("no statement should run"));
        std::process::exit(i32::from(
            !outcome.is_err_and(|error| error.kind() == ErrorKind::Forked),
        ));
    };
    assert_eq!(fork::waitpid(child).unwrap(), 0);
}
