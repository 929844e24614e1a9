//! `SqlStore` as an ordinary store.

use std::thread;

use orderflake::store::{Key, check_conformance};
use orderflake::{ErrorKind, Fields, Layout, OrderGenerator, SnowflakeGenerator, SqlStore, Store};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};

use crate::basics::{format, ms, refused};
use crate::database::{Database, TestDatabase, on_each_database, run, store};

on_each_database!(
    conforms,
    works_on_a_blocked_runtime_with_an_exhausted_pool,
    simultaneous_first_starts_share_one_count,
    counts_survive_a_crash_and_a_dropped_table_is_not_a_fresh_start,
);

fn orders(store: impl Store) -> OrderGenerator {
    let builder = OrderGenerator::builder(format("N{counter:3}"));
    builder.store(store).max_wait(ms(30_000)).build().unwrap()
}

fn next(orders: &OrderGenerator) -> String {
    orders.generate(&Fields::new()).unwrap().to_string()
}

async fn conforms<DB: TestDatabase>(database: Database<DB>) {
    let pool = database.pool(1).await;
    check_conformance(|| SqlStore::new(&pool)).unwrap();
}

async fn works_on_a_blocked_runtime_with_an_exhausted_pool<DB: TestDatabase>(
    database: Database<DB>,
) {
    let pool = database.pool(1).await;
    let _only_connection = pool.begin().await.unwrap();
    let orders = orders(store(&pool));
    assert_eq!(next(&orders), "N001");
    assert_eq!(orders.generate_async(&Fields::new()).await.unwrap(), "N002");

    let ids = SnowflakeGenerator::builder(Layout::classic()).store(store(&pool)).build().unwrap();
    assert!(ids.generate().unwrap() < ids.generate().unwrap());
}

async fn simultaneous_first_starts_share_one_count<DB: TestDatabase>(database: Database<DB>) {
    let pool = database.pool(1).await;
    let issue = || {
        let orders = orders(store(&pool));
        [(); 10].map(|()| next(&orders))
    };
    let mut numbers: Vec<_> = thread::scope(|scope| {
        let threads = [(); 6].map(|()| scope.spawn(issue));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter((1..=60).map(|n| format!("N{n:03}"))));
}

async fn counts_survive_a_crash_and_a_dropped_table_is_not_a_fresh_start<DB: TestDatabase>(
    mut database: Database<DB>,
) {
    let pool = database.pool(1).await;
    let store = store(&pool);
    assert_eq!(next(&orders(store.clone())), "N001");
    database.crash_and_restart();
    assert_eq!(next(&orders(store.clone())), "N002");

    run(&pool, "DROP TABLE orderflake_records").await;
    refused(store.read(&Key::new("default", "layout")), ErrorKind::Store, "orderflake_records");
}

#[tokio::test]
async fn sqlite_in_memory_or_without_a_journal_keeps_counts_only_on_request() {
    let pool = sqlx::SqlitePool::connect("sqlite::memory:").await.unwrap();
    let _keeps_the_database = pool.acquire().await.unwrap();
    refused(crate::setup::next(store(&pool)), ErrorKind::Config, "not a lasting file");
    assert_eq!(next(&orders(store(&pool).allow_volatile_counts())), "N001");
    assert_eq!(next(&orders(store(&pool).allow_volatile_counts())), "N002");

    let database = crate::database::sqlite();
    let options: SqliteConnectOptions = database.url.parse().unwrap();
    let pool = sqlx::SqlitePool::connect_lazy_with(options.journal_mode(SqliteJournalMode::Off));
    refused(crate::setup::next(store(&pool)), ErrorKind::Config, "no journal");
}
