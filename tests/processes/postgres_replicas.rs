//! PostgreSQL with a standby.

use std::thread;

use orderflake::store::{Key, Record};
use orderflake::{
    ErrorKind, Fields, Layout, OrderGenerator, PostgresStore, SnowflakeGenerator, Store,
};
use rstest::rstest;

use crate::basics::{eventually, format, ms, refused};
use crate::postgres::{next_count, version, waiting_for};
use crate::program::Home;
use crate::servers::{PASSWORD, Server};

/// A primary that has the table, and its synchronous standby, which is down.
fn primary_and_stopped_standby() -> (Server, Server) {
    let mut primary = Server::postgres("");
    next_count(&primary.url).unwrap();
    let mut standby = primary.standby();
    standby.crash();
    primary.ask("ALTER SYSTEM SET synchronous_standby_names = '*'");
    primary.crash();
    primary.start();
    (primary, standby)
}

#[rstest]
#[ignore = "needs a server"]
fn a_write_counts_only_once_the_synchronous_standby_has_it(
    #[values("pg_cancel_backend", "pg_terminate_backend")] interrupt: &str,
) {
    let (primary, mut standby) = primary_and_stopped_standby();
    let store = PostgresStore::open(&primary.url).unwrap().timeout(ms(60_000));
    let with_short_timeout = store.clone().timeout(ms(500));
    let key = Key::new("n", "record");
    // The first round inserts, and the second updates.
    for (expected, new) in [(None, version(1)), (Some(version(1)), version(2))] {
        let record = Record::new(new, "value");
        let store = PostgresStore::open(&primary.url).unwrap().timeout(ms(60_000));
        thread::scope(|scope| {
            let first_try = scope.spawn(|| store.swap(&key, expected, &record));
            eventually(|| (waiting_for(&primary, "SyncRep") == 1).then_some(()));
            primary.ask(&format!(
                "SELECT {interrupt}(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
            ));
            assert_eq!(first_try.join().unwrap().unwrap_err().kind(), ErrorKind::Store);
        });
        // The primary shows the write. If the retry lost to it, the caller would count it as won.
        assert_eq!(store.read(&key).unwrap().as_ref(), Some(&record));
        assert!(with_short_timeout.swap(&key, expected, &record).is_err());
        cancel_leftover_waits(&primary);
    }
    standby.start();
    assert!(store.swap(&key, Some(version(1)), &Record::new(version(2), "value")).unwrap());
}

/// On a busy machine, the store's own cancellation can run out of time.
fn cancel_leftover_waits(primary: &Server) {
    let cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity \
                  WHERE state = 'active' AND pid <> pg_backend_pid()";
    eventually(|| primary.ask(cancel).is_empty().then_some(()));
}

#[rstest]
#[ignore = "needs a server"]
fn calls_that_time_out_waiting_for_the_standby_do_not_pile_up(
    #[values(false, true)] is_pooled: bool,
) {
    let (primary, _standby) = primary_and_stopped_standby();
    let pooler = is_pooled.then(|| Server::pgbouncer(&primary));
    let store = PostgresStore::open(&pooler.as_ref().unwrap_or(&primary).url).unwrap();
    let key = Key::new("n", "record");
    // The write shows on the primary once its backend has stopped waiting.
    eventually(|| {
        store.read(&key).ok()?;
        let write = store.clone().timeout(ms(1000)).swap(&key, None, &Record::new(version(1), ""));
        assert!(write.is_err());
        store.read(&key).ok()?
    });
}

#[test]
#[ignore = "needs a server"]
fn of_several_hosts_the_primary_is_used_before_and_after_a_failover() {
    let mut primary = Server::postgres("");
    assert_eq!(next_count(&primary.url).unwrap(), "01");
    let standby = primary.standby();
    let only_primary = format!("{}?target_session_attrs=primary", standby.url);
    refused(next_count(&only_primary), ErrorKind::Store, "does not allow writes");

    let url = primary.url.replace('@', &format!("@127.0.0.1:{},", standby.port));
    let store = PostgresStore::open(&url).unwrap();
    let write = |name| store.swap(&Key::new("n", name), None, &Record::new(version(1), ""));
    standby.set_hung(true);
    assert!(eventually(|| write("before").ok()));
    standby.set_hung(false);
    assert_eq!(eventually(|| next_count(&url).ok()), "02");

    primary.crash();
    standby.ask("SELECT pg_promote()");
    assert!(eventually(|| write("after").ok()));
}

/// Whether a worker can be had at once, with a lease too long to have been waited out.
fn start_ids(url: &str) -> orderflake::Result<SnowflakeGenerator> {
    let ids = SnowflakeGenerator::builder(Layout::classic()).store(PostgresStore::open(url)?);
    ids.namespace("ids").lease(ms(600_000)).start_wait(ms(0)).build()
}

#[rstest]
#[ignore = "needs a server"]
fn a_lagging_standby_stops_counts_until_they_are_adopted_and_resumed(
    #[values(false, true)] is_pooled: bool,
) {
    let (home, primary) = (Home::new(), Server::postgres(""));
    primary.ask(&format!(
        "CREATE ROLE till LOGIN PASSWORD '{PASSWORD}'; GRANT ALL ON SCHEMA public TO till"
    ));
    let pooler = is_pooled.then(|| Server::pgbouncer(&primary));
    let url = pooler.as_ref().map_or(primary.url.replace("shop", "till"), |p| p.url.clone());
    let run = |command: &str| home.run(&format!("{command} --store {url}"));
    let new = "new -t INV-{counter:5}";
    assert_eq!(run(&format!("{new} -n 2")).ok(), "INV-00001\nINV-00002\n");
    start_ids(&url).unwrap();

    let mut standby = primary.standby();
    let running = OrderGenerator::builder(format("INV-{counter:5}"));
    let running = running.store(PostgresStore::open(&url).unwrap()).build().unwrap();
    assert!(running.health().warning().unwrap().contains("a failover would stop counts"));
    standby.crash();
    let next = || running.generate(&Fields::new());
    assert_eq!([(); 2].map(|()| next().unwrap()), ["INV-00003", "INV-00004"]);

    standby.take_over_from(primary);
    eventually(|| (next().unwrap_err().kind() == ErrorKind::Stopped).then_some(()));
    assert!(!running.health().is_ready());
    run(new).fails(1, "`adopt` the numbers that were issued, then `resume`");
    run(&format!("{new} --peek")).fails(1, "are stopped");
    run("export").fails(1, "are stopped");
    assert_eq!(run("status --json").json()[0]["stopped"], true);

    home.pipe("INV-00004", &format!("adopt -t INV-{{counter:5}} --store {url}")).ok();
    run(new).fails(1, "are stopped");
    assert_eq!(run("resume").ok(), "namespace `default`: counts resumed\n");
    assert_eq!(run("resume").ok(), "no counts are stopped\n");
    eventually(|| running.health().is_ready().then_some(()));
    assert_eq!(run(new).ok(), "INV-00005\n");
    assert_eq!(next().unwrap(), "INV-00006");

    // A `resume` does not shorten the wait for lost leases.
    run("resume --namespace ids").ok();
    refused(start_ids(&url), ErrorKind::NoWorker, "held back");
}

#[test]
#[ignore = "needs a server"]
fn a_restart_or_a_synchronous_failover_stops_nothing_and_waits_for_nothing() {
    let mut primary = Server::postgres("");
    let url = primary.url.clone();
    assert_eq!(next_count(&url).unwrap(), "01");
    start_ids(&url).unwrap();
    primary.crash();
    primary.start();

    let standby = primary.standby();
    primary.wait_for_standbys();
    let url = url.replace('@', &format!("@127.0.0.1:{},", standby.port));
    let running = OrderGenerator::builder(format("{counter:2}"));
    let running = running.store(PostgresStore::open(&url).unwrap()).build().unwrap();
    assert_eq!(running.generate(&Fields::new()).unwrap(), "02");
    assert_eq!(running.health().warning(), None);
    start_ids(&url).unwrap();

    primary.crash();
    standby.ask("SELECT pg_promote()");
    assert_eq!(eventually(|| running.generate(&Fields::new()).ok()), "03");
    assert_eq!(next_count(&url).unwrap(), "04");
    start_ids(&url).unwrap();
}

#[test]
#[ignore = "needs a server"]
fn a_restored_dump_stops_counts_unless_they_are_volatile() {
    let server = Server::postgres("");
    assert_eq!(next_count(&server.url).unwrap(), "01");
    server.run(&format!("pg_dump --clean -f dump.sql {}", server.url));
    assert_eq!(next_count(&server.url).unwrap(), "02");
    server.run(&format!("psql -X -f dump.sql {}", server.url));
    refused(next_count(&server.url), ErrorKind::Stopped, "or been restored");
    assert_eq!(next_count(&format!("{}?volatile_counts=true", server.url)).unwrap(), "02");
}

#[test]
#[ignore = "needs a server"]
fn a_copy_of_the_database_stops_counts() {
    let server = Server::postgres("");
    assert_eq!(next_count(&server.url).unwrap(), "01");
    eventually(|| {
        (server.ask("SELECT sum(numbackends) FROM pg_stat_database") == "1").then_some(())
    });
    server.ask("CREATE DATABASE copy TEMPLATE postgres");
    refused(next_count(&server.url.replace("/postgres", "/copy")), ErrorKind::Stopped, "restored");
}

#[test]
#[ignore = "needs a server"]
fn an_old_backup_that_starts_as_a_standby_is_no_synchronous_one() {
    let mut primary = Server::postgres("");
    let _standby = primary.standby();
    primary.wait_for_standbys();
    assert_eq!(next_count(&primary.url).unwrap(), "01");
    let backup = Server::new("ready to accept read-only connections");
    backup.run(&format!("pg_basebackup -D data -R -N -c fast -d {}", primary.url));
    assert_eq!(next_count(&primary.url).unwrap(), "02");
    primary.crash();

    let url = primary.url.replace(&primary.port.to_string(), &backup.port.to_string());
    let line = "postgres -D data -h 127.0.0.1 -p PORT --unix_socket_directories= \
                --synchronous_standby_names=";
    let backup = backup.launch(url, line);
    backup.until_it_says("SELECT pg_last_wal_receive_lsn()", "/");
    backup.ask("SELECT pg_promote()");
    refused(next_count(&backup.url), ErrorKind::Stopped, "or been restored");
}

#[test]
#[ignore = "needs a server"]
fn a_restore_to_a_time_stops_counts_even_under_synchronous_replication() {
    let primary = Server::postgres("");
    let _standby = primary.standby();
    primary.wait_for_standbys();
    assert_eq!(next_count(&primary.url).unwrap(), "01");
    let restored = Server::new("ready to accept connections");
    restored.run(&format!("pg_basebackup -D data -N -c fast -d {}", primary.url));
    restored.run("touch data/recovery.signal");
    let url = primary.url.replace(&primary.port.to_string(), &restored.port.to_string());
    let line = "postgres -D data -h 127.0.0.1 -p PORT --unix_socket_directories= \
                --restore_command=false --synchronous_standby_names=";
    let restored = restored.launch(url, line);
    refused(next_count(&restored.url), ErrorKind::Stopped, "or been restored");
}
