//! Finding the table, and refusing one that is unsafe.

use orderflake::store::{Key, Record};
use orderflake::{ErrorKind, Fields, OrderGenerator, PostgresStore, Result, Store};
use rstest::rstest;
use sqlx::postgres::PgPoolOptions;

use crate::basics::{format, ms, refused};
use crate::database::{self, commit_one, gapless, run, store};
use crate::mysql::Maker;
use crate::servers::Server;

pub fn next(store: impl Store) -> Result<String> {
    let builder = OrderGenerator::builder(format("N{counter:3}")).max_wait(ms(30_000));
    Ok(builder.store(store).build()?.generate(&Fields::new())?.to_string())
}

fn record() -> Record {
    Record::new("7".repeat(32).parse().unwrap(), "value")
}

#[tokio::test]
#[ignore = "needs a server"]
async fn postgres_shares_the_one_table_whatever_the_search_path() {
    let database = database::postgres();
    assert_eq!(next(PostgresStore::open(&database.url).unwrap()).unwrap(), "N001");

    let url = format!("{}?options[search_path]=app", database.url);
    let pool = sqlx::PgPool::connect(&url).await.unwrap();
    run(&pool, "CREATE SCHEMA app").await;
    assert_eq!(next(store(&pool)).unwrap(), "N002");
    let invoices = gapless(&pool, "N{counter:3}").await;
    assert_eq!(commit_one(&pool, &invoices, &Fields::new()).await.unwrap(), "N003");
    assert_eq!(next(PostgresStore::open(&database.url).unwrap()).unwrap(), "N004");

    run(&pool, "CREATE TABLE orderflake_records (LIKE public.orderflake_records INCLUDING ALL)")
        .await;
    refused(next(store(&pool)), ErrorKind::Config, "with `SqlStore::schema`");
    assert_eq!(next(store(&pool).schema("public")).unwrap(), "N005");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn postgres_commits_durably_whatever_the_pool_sets() {
    let mut database = database::postgres();
    let hook = "SET synchronous_commit = off";
    let options = PgPoolOptions::new().after_connect(move |connection, _| {
        Box::pin(async move { sqlx::raw_sql(hook).execute(connection).await.map(drop) })
    });
    let pool = options.connect(&database.url).await.unwrap();
    run(&pool, "ALTER SYSTEM SET wal_writer_delay = '10s'").await;
    database.crash_and_restart();

    let invoices = gapless(&pool, "N{counter:3}").await;
    assert_eq!(next(store(&pool)).unwrap(), "N001");
    database.crash_and_restart();
    assert_eq!(commit_one(&pool, &invoices, &Fields::new()).await.unwrap(), "N002");
    database.crash_and_restart();
    assert_eq!(next(store(&pool)).unwrap(), "N003");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn postgres_works_through_transaction_pooling() {
    let postgres = Server::postgres("");
    let pooler = Server::pgbouncer(&postgres);
    let options: sqlx::postgres::PgConnectOptions = pooler.url.parse().unwrap();
    let pool = sqlx::PgPool::connect_with(options.extra_float_digits(None)).await.unwrap();
    orderflake::store::check_conformance(|| Ok(store(&pool))).unwrap();
    let invoices = gapless(&pool, "N{counter:3}").await;
    assert_eq!(commit_one(&pool, &invoices, &Fields::new()).await.unwrap(), "N001");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_hung_server_gives_an_error_until_it_wakes() {
    let server = Server::postgres("");
    let store = store(&sqlx::PgPool::connect(&server.url).await.unwrap());
    let key = Key::new("default", "key");
    assert!(store.swap(&key, None, &record()).unwrap());
    server.set_hung(true);
    refused(store.read(&key), ErrorKind::Store, "no answer within 3s");
    server.set_hung(false);
    assert_eq!(store.read(&key).unwrap(), Some(record()));
}

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn mysql_checks_the_table(#[values(Maker::MariaDb, Maker::Oracle)] maker: Maker) {
    let database = database::mysql(maker);
    let (pool, key) = (database.pool(1).await, Key::new("default", "k".repeat(768)));
    refused(store(&pool).swap(&key, None, &record()), ErrorKind::Store, "too long");

    run(&pool, "ALTER TABLE orderflake_records MODIFY name VARBINARY(255), ENGINE = MyISAM").await;
    refused(store(&pool).read(&key), ErrorKind::Config, "ENGINE = InnoDB");
    run(&pool, "ALTER TABLE orderflake_records MODIFY name VARCHAR(255), ENGINE = InnoDB").await;
    refused(store(&pool).read(&key), ErrorKind::Config, "byte for byte");
}

#[tokio::test]
async fn sqlite_never_takes_one_key_for_another() {
    let database = database::sqlite();
    let pool = database.pool(1).await;
    let create = "CREATE TABLE orderflake_records (
        namespace, name COLLATE NOCASE, version, value, PRIMARY KEY (namespace, name))";
    run(&pool, create).await;
    let (store, [lower, upper]) = (store(&pool), ["a", "A"].map(|name| Key::new("default", name)));
    assert!(store.swap(&lower, None, &record()).unwrap());
    assert_eq!(store.read(&upper).unwrap(), None);
    refused(store.swap(&upper, None, &record()), ErrorKind::Store, "check the table's primary key");
}
