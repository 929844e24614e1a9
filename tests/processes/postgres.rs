use std::sync::Barrier;
use std::thread;

use orderflake::store::{Key, check_conformance};
use orderflake::{ErrorKind, Fields, OrderGenerator, PostgresStore, Result, Store};

use crate::basics::{format, refused};
use crate::servers::{PASSWORD, Server};

/// Version 1 of the table, as the deployment guide gives it.
const TABLE: &str = "CREATE TABLE orderflake_records (namespace text NOT NULL, name text NOT NULL, \
                     version text NOT NULL, value text NOT NULL, PRIMARY KEY (namespace, name))";

fn next_count(url: &str) -> Result<String> {
    let orders = OrderGenerator::builder(format("{counter:2}")).store(PostgresStore::open(url)?);
    Ok(orders.build()?.generate(&Fields::new())?.into())
}

#[test]
#[ignore = "needs a server"]
fn sixteen_connections_can_create_the_table_at_once() {
    let (server, start) = (Server::postgres(""), Barrier::new(16));
    for _ in 0..3 {
        thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| {
                    let store = PostgresStore::open(&server.url).unwrap();
                    start.wait();
                    assert_eq!(store.read(&Key::new("default", "layout")).unwrap(), None);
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
    for expected in ["01", "02", "03"] {
        assert_eq!(next_count(&server.url).unwrap(), expected);
        server.crash();
        server.start();
    }
}

#[test]
#[ignore = "needs a server"]
fn a_table_that_is_unlogged_or_dropped_is_no_fresh_start() {
    let server = Server::postgres("");
    let (store, key) = (PostgresStore::open(&server.url).unwrap(), Key::new("default", "layout"));
    store.read(&key).unwrap();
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
fn tls_is_used_where_offered_and_never_dropped_where_required() {
    let server = Server::postgres_with_tls();
    let store = PostgresStore::open(&server.url).unwrap();
    store.read(&Key::new("default", "layout")).unwrap();
    assert_eq!(server.ask("SELECT ssl FROM pg_stat_ssl WHERE pid <> pg_backend_pid()"), "t");

    let plain = Server::postgres("");
    refused(next_count(&format!("{}?sslmode=require", plain.url)), ErrorKind::Store, "TLS");
}
