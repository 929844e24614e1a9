//! The table, and the connections to it.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::Barrier;
use std::thread;

use orderflake::store::{Key, Record, Version, check_conformance};
use orderflake::{ErrorKind, Fields, OrderGenerator, PostgresStore, Result, Store};
use rstest::rstest;

use crate::basics::{eventually, format, ms, refused};
use crate::program::Home;
use crate::servers::{PASSWORD, Server};

/// Version 1 of the table, as docs/servers.md gives it.
pub const TABLE: &str = "CREATE TABLE orderflake_records (namespace text NOT NULL, name text NOT NULL, \
                     version text NOT NULL, value text NOT NULL, PRIMARY KEY (namespace, name))";

pub fn next_count(url: &str) -> Result<String> {
    let orders = OrderGenerator::builder(format("{counter:2}")).store(PostgresStore::open(url)?);
    Ok(orders.build()?.generate(&Fields::new())?.into())
}

pub fn version(number: u8) -> Version {
    format!("{number:032x}").parse().unwrap()
}

/// How many backends are waiting for `event`, or for an event of that type.
pub fn waiting_for(server: &Server, event: &str) -> usize {
    let filter = format!("'{event}' IN (wait_event, wait_event_type)");
    server.ask(&format!("SELECT count(*) FROM pg_stat_activity WHERE {filter}")).parse().unwrap()
}

/// A transaction that has run `sql`, and stays open until it is dropped.
struct OpenTransaction(Child);

impl OpenTransaction {
    fn new(server: &Server, sql: &str) -> Self {
        let mut psql = Command::new("psql");
        psql.args([&server.url, "-Xq"]).stdin(Stdio::piped()).stdout(Stdio::null());
        let transaction = Self(psql.spawn().unwrap());
        writeln!(transaction.0.stdin.as_ref().unwrap(), "BEGIN; {sql}; SELECT 'held';").unwrap();
        let held = "SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT ''held'';'";
        eventually(|| (server.ask(held) == "1").then_some(()));
        transaction
    }
}

impl Drop for OpenTransaction {
    fn drop(&mut self) {
        // This closes its input first.
        self.0.wait().unwrap();
    }
}

/// By a swap that writes no record.
fn create_table(store: &PostgresStore) {
    let record = orderflake::store::Record::new("0".repeat(32).parse().unwrap(), "");
    assert!(!store.swap(&Key::new("default", "layout"), Some(record.version()), &record).unwrap());
}

#[test]
#[ignore = "needs a server"]
fn sixteen_connections_can_create_the_table_at_once() {
    let (server, start) = (Server::postgres(""), Barrier::new(16));
    for _ in 0..3 {
        thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| {
                    let store = PostgresStore::open(&server.url).unwrap().timeout(ms(60_000));
                    start.wait();
                    create_table(&store);
                });
            }
        });
        server.ask("DROP TABLE orderflake_records");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_role_with_few_rights_uses_a_table_of_version_1_made_beforehand() {
    let server = Server::postgres("");
    server.ask(&format!(
        "CREATE ROLE till LOGIN PASSWORD '{PASSWORD}'; REVOKE CREATE ON SCHEMA public FROM PUBLIC"
    ));
    let url = server.url.replace("shop", "till");
    refused(next_count(&url), ErrorKind::Store, "have its owner create it");
    server.ask(&format!(
        "{TABLE}; GRANT SELECT, INSERT, UPDATE ON orderflake_records TO till; \
         INSERT INTO orderflake_records VALUES ('default', 'count/#//', repeat('0', 32), 'v1 last=41')"
    ));
    assert_eq!(next_count(&url).unwrap(), "42");
}

#[test]
#[ignore = "needs a server"]
fn a_commit_survives_a_crash_whatever_the_default() {
    let mut server = Server::postgres("--synchronous_commit=off --wal_writer_delay=10000");
    // A generator's first write and its later ones are different statements.
    for counts in [&["01"][..], &["02"], &["03", "04"], &["05"]] {
        let store = PostgresStore::open(&server.url).unwrap();
        let orders = OrderGenerator::builder(format("{counter:2}")).store(store).build().unwrap();
        for count in counts {
            assert_eq!(orders.generate(&Fields::new()).unwrap(), *count);
        }
        server.crash();
        server.start();
    }
}

#[test]
#[ignore = "needs a server"]
fn a_table_that_is_unlogged_or_dropped_is_no_fresh_start() {
    let server = Server::postgres("");
    let (store, key) = (PostgresStore::open(&server.url).unwrap(), Key::new("default", "layout"));
    assert_eq!(store.read(&key).unwrap(), None);
    assert_eq!(server.ask("SELECT to_regclass('orderflake_records') IS NULL").trim(), "t");
    create_table(&store);
    server.ask("ALTER TABLE orderflake_records SET UNLOGGED");
    refused(next_count(&server.url), ErrorKind::Config, "SET LOGGED");
    server.ask("DROP TABLE orderflake_records");
    refused(store.read(&key), ErrorKind::Store, "does not exist");
}

#[test]
#[ignore = "needs a server"]
fn it_conforms_behind_pgbouncer_and_under_serializable_isolation() {
    let server = Server::postgres("--default_transaction_isolation=serializable");
    let pooler = Server::pgbouncer(&server);
    check_conformance(|| PostgresStore::open(&pooler.url)).unwrap();
    assert_eq!([(); 2].map(|()| next_count(&pooler.url).unwrap()), ["01", "02"]);
}

#[test]
#[ignore = "needs a server"]
fn every_role_and_search_path_shares_one_table() {
    let server = Server::postgres("");
    server.ask(&format!(
        "CREATE ROLE till SUPERUSER LOGIN PASSWORD '{PASSWORD}'; CREATE SCHEMA shop; \
         CREATE SCHEMA till; CREATE SCHEMA other"
    ));
    assert_eq!(next_count(&server.url).unwrap(), "01");
    assert_eq!(next_count(&server.url.replace("shop", "till")).unwrap(), "02");
    assert_eq!(next_count(&format!("{}?options=-csearch_path%3Dother", server.url)).unwrap(), "03");
    assert_eq!(next_count(&server.url).unwrap(), "04");
}

#[test]
#[ignore = "needs a server"]
fn a_second_table_is_used_only_if_it_was_made_and_named_on_purpose() {
    let server = Server::postgres("");
    let with = |option: &str| next_count(&format!("{}?{option}", server.url));
    server.ask(r#"CREATE SCHEMA "Bill'ing\"""; CREATE SCHEMA other"#);
    assert_eq!(with("schema=Bill'ing%5C%22").unwrap(), "01");
    assert_eq!(with("").unwrap(), "02");
    refused(with("schema=other"), ErrorKind::Config, "but not in schema `other`");

    server.ask(&format!("SET search_path = other; {TABLE}"));
    refused(with(""), ErrorKind::Config, "several schemas");
    assert_eq!(with("currentSchema=Other,public").unwrap(), "01");
}

#[test]
#[ignore = "needs a server"]
fn the_table_is_closed_to_the_roles_of_supabases_web_api_or_else_refused() {
    let server = Server::postgres("");
    server.ask("CREATE ROLE anon; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO anon");
    assert_eq!(next_count(&server.url).unwrap(), "01");
    assert_eq!(server.ask("SET ROLE anon; DELETE FROM orderflake_records"), "SET\nDELETE 0");

    server.ask("CREATE POLICY everyone ON orderflake_records USING (true)");
    refused(next_count(&server.url), ErrorKind::Config, "opens it to the web API");
    server.ask("ALTER POLICY everyone ON orderflake_records USING (false) WITH CHECK (true)");
    refused(next_count(&server.url), ErrorKind::Config, "opens it to the web API");
    server.ask("CREATE POLICY never ON orderflake_records AS RESTRICTIVE TO anon USING (false)");
    assert_eq!(next_count(&server.url).unwrap(), "02");
    server.ask("GRANT shop TO anon");
    refused(next_count(&server.url), ErrorKind::Config, "opens it to the web API");
    server.ask("REVOKE shop FROM anon");
    server.ask("ALTER TABLE orderflake_records DISABLE ROW LEVEL SECURITY");
    refused(next_count(&server.url), ErrorKind::Config, "ENABLE ROW LEVEL SECURITY");
    server.ask("REVOKE ALL ON orderflake_records FROM anon");
    assert_eq!(next_count(&server.url).unwrap(), "03");
}

#[test]
#[ignore = "needs a server"]
fn row_level_security_must_be_known_to_hide_nothing() {
    let (home, server) = (Home::new(), Server::postgres(""));
    assert_eq!(next_count(&server.url).unwrap(), "01");
    server.ask(&format!(
        "CREATE ROLE till LOGIN PASSWORD '{PASSWORD}'; GRANT ALL ON orderflake_records TO till; \
         ALTER TABLE orderflake_records ENABLE ROW LEVEL SECURITY"
    ));
    let url = server.url.replace("shop", "till");
    for command in ["status", "export", "new -t {counter:2} --existing"] {
        home.run(&format!("{command} --store {url}")).fails(2, "row-level security may hide rows");
    }
    server.ask("CREATE POLICY some_rows ON orderflake_records USING (name NOT LIKE 'count/%')");
    refused(next_count(&url), ErrorKind::Config, "may hide rows");
    server.ask("CREATE POLICY all_rows ON orderflake_records TO till USING (true)");
    assert_eq!(next_count(&url).unwrap(), "02");
    server.ask("CREATE POLICY fewer ON orderflake_records AS RESTRICTIVE USING (name <> '')");
    refused(next_count(&url), ErrorKind::Config, "may hide rows");
}

#[rstest]
#[case("--fsync=off", "SELECT", "set `fsync = on`")]
#[case("", "REVOKE EXECUTE ON FUNCTION pg_current_wal_lsn FROM PUBLIC", "hides its timeline")]
#[ignore = "needs a server"]
fn a_server_that_does_not_show_that_it_keeps_writes_takes_counts_only_on_request(
    #[case] options: &str,
    #[case] setup: &str,
    #[case] why: &str,
) {
    let server = Server::postgres(options);
    server.ask(&format!(
        "CREATE ROLE till LOGIN PASSWORD '{PASSWORD}'; GRANT ALL ON SCHEMA public TO till; {setup}"
    ));
    let url = server.url.replace("shop", "till");
    refused(next_count(&url), ErrorKind::Config, why);
    assert_eq!(next_count(&format!("{url}?volatile_counts=true")).unwrap(), "01");
    let ids = Home::new().run(&format!("new -t N{{serial}} --lease-ms 900 --store {url}"));
    assert_eq!(ids.fails(0, "held back").stdout.lines().count(), 1);
}

#[test]
#[ignore = "needs a server"]
fn a_server_that_hides_only_its_standbys_keeps_counts() {
    let server = Server::postgres("");
    server.ask(&format!(
        "CREATE ROLE till LOGIN PASSWORD '{PASSWORD}'; GRANT ALL ON SCHEMA public TO till; \
         REVOKE SELECT ON pg_stat_replication FROM PUBLIC"
    ));
    assert_eq!(next_count(&server.url.replace("shop", "till")).unwrap(), "01");
}

#[test]
#[ignore = "needs a server"]
fn a_server_set_up_like_neon_keeps_counts() {
    let server = Server::postgres("--fsync=off --synchronous_standby_names=walproposer");
    PostgresStore::open(&server.url).unwrap().check_keeps_counts().unwrap();
}

#[test]
#[ignore = "needs a server"]
fn a_warning_at_login_fails_no_call() {
    let server = Server::postgres("");
    let (store, key) = (PostgresStore::open(&server.url).unwrap(), Key::new("n", "record"));
    store.read(&key).unwrap();
    // Each later login warns of the collation's version.
    server.ask("UPDATE pg_database SET datcollversion = '1'");
    server.ask(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity \
         WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()",
    );
    assert!(store.swap(&key, None, &Record::new(version(1), "")).unwrap());
    assert_eq!(next_count(&server.url).unwrap(), "01");
}

#[test]
#[ignore = "needs a server"]
fn a_locked_row_stalls_only_its_own_caller_and_only_then_does_the_pool_grow() {
    let server = Server::postgres("");
    let url = format!("{}?application_name=store", server.url);
    let store = PostgresStore::open(&url).unwrap().timeout(ms(120_000));
    let connections =
        || server.ask("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'store'");
    let write = |name, expected, new| {
        store.swap(&Key::new("n", name), expected, &Record::new(version(new), "")).unwrap()
    };
    assert!(write("locked", None, 1) && write("free", None, 1));
    assert_eq!(connections(), "1");

    thread::scope(|scope| {
        let lock = OpenTransaction::new(
            &server,
            "SELECT FROM orderflake_records WHERE name = 'locked' FOR UPDATE",
        );
        let stalled = scope.spawn(|| write("locked", Some(version(1)), 2));
        eventually(|| (waiting_for(&server, "Lock") == 1).then_some(()));
        assert!(write("free", Some(version(1)), 2));
        drop(lock);
        assert!(stalled.join().unwrap());
    });
    assert_eq!(connections(), "2");
}

#[rstest]
#[case::by_the_url("?connection_limit=1", -1)]
#[case::by_the_server("", 1)]
#[ignore = "needs a server"]
fn threads_share_one_connection_if_that_is_the_limit(#[case] query: &str, #[case] limit: i32) {
    let server = Server::postgres("");
    server.ask(&format!(
        "CREATE ROLE till LOGIN PASSWORD '{PASSWORD}' CONNECTION LIMIT {limit}; {TABLE}; \
         GRANT ALL ON orderflake_records TO till"
    ));
    let store = PostgresStore::open(&(server.url.replace("shop", "till") + query)).unwrap();
    let store = store.timeout(ms(60_000));
    let read = || assert_eq!(store.read(&Key::new("n", "absent")).unwrap(), None);
    read();
    thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| (0..50).for_each(|_| read()));
        }
    });
    let connections = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'till'";
    eventually(|| (server.ask(connections) == "1").then_some(()));
}

#[rstest]
#[ignore = "needs a server"]
fn the_server_ends_a_call_that_times_out(#[values(false, true)] is_pooled: bool) {
    let server = Server::postgres("");
    let pooler = is_pooled.then(|| Server::pgbouncer(&server));
    let store = PostgresStore::open(&pooler.as_ref().unwrap_or(&server).url).unwrap();
    let key = Key::new("default", "layout");
    create_table(&store);
    let _lock = OpenTransaction::new(&server, "LOCK orderflake_records");
    // On a busy machine, the client's own deadline can come first.
    let store = store.timeout(ms(500));
    eventually(|| {
        store.read(&key).unwrap_err().to_string().contains("statement timeout").then_some(())
    });
    eventually(|| (waiting_for(&server, "Lock") == 0).then_some(()));
}
