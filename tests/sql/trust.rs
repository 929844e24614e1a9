//! How a gapless generator notices that its database has changed, without holding draws up.

use orderflake::ErrorKind::{Busy, Config, Stopped};
use orderflake::{Fields, OrderGenerator, When, admin};
use rstest::rstest;
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;
use tokio::time::sleep;

use crate::basics::{eventually, format, ms, refused};
use crate::database::{self, Database, TestDatabase, commit_one, gapless, run, store};
use crate::mysql::Maker;
use crate::servers::{PASSWORD, Server};

fn reconfigure(postgres: &Server, setting: &str, value: &str) {
    postgres.ask(&format!("ALTER SYSTEM SET {setting} = '{value}'"));
    postgres.ask("SELECT pg_reload_conf()");
    eventually(|| (postgres.ask(&format!("SHOW {setting}")) == value).then_some(()));
}

/// Ten clients share the pooler's two server connections, so none is free for the store.
#[rstest]
#[case::after_a_pause(false)]
#[case::after_a_restart(true)]
#[ignore = "needs a server"]
#[tokio::test]
async fn draws_work_behind_a_busy_pooler(#[case] restarts: bool) {
    let mut server = Server::postgres("");
    let pooler = Server::pgbouncer(&server);
    let options = pooler.url.parse::<PgConnectOptions>().unwrap().extra_float_digits(None);
    let pool = PgPool::connect_with(options).await.unwrap();
    let invoices = gapless(&pool, "{counter:3}").await;
    if restarts {
        server.crash();
        server.start();
    }
    sleep(ms(1200)).await;

    let task = |_| {
        let (pool, invoices) = (pool.clone(), invoices.clone());
        tokio::spawn(async move {
            loop {
                match commit_one(&pool, &invoices, &Fields::new()).await {
                    Err(error) if restarts && error.kind() == Busy => sleep(ms(10)).await,
                    outcome => return outcome.unwrap(),
                }
            }
        })
    };
    let mut numbers = Vec::new();
    for task in Vec::from_iter((0..40).map(task)) {
        numbers.push(task.await.unwrap());
    }
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter((1..=40).map(|n| format!("{n:03}"))));
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_restored_table_stops_the_very_next_draw() {
    let (database, none) = (database::postgres(), Fields::new());
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    // The application keeps a statement, so the draw stays prepared across the restore.
    sqlx::query("SELECT $1::int").bind(1).execute(&pool).await.unwrap();
    run(&pool, "CREATE TABLE dump (LIKE orderflake_records INCLUDING ALL)").await;
    run(&pool, "INSERT INTO dump TABLE orderflake_records").await;
    commit_one(&pool, &invoices, &none).await.unwrap();
    run(&pool, "DROP TABLE orderflake_records; ALTER TABLE dump RENAME TO orderflake_records")
        .await;
    refused(commit_one(&pool, &invoices, &none).await, Stopped, "`resume`");

    assert!(!invoices.health().is_ready());
    admin::resume(store(&pool), "default").unwrap();
    eventually(|| invoices.health().is_ready().then_some(()));
}

async fn obeys_the_timeline_record<DB: TestDatabase>(database: Database<DB>, change: &str) {
    let (pool, none) = (database.pool(2).await, Fields::new());
    let invoices = gapless(&pool, "N{counter:1}").await;
    commit_one(&pool, &invoices, &none).await.unwrap();
    run(&pool, change).await;
    refused(commit_one(&pool, &invoices, &none).await, Stopped, "`resume`");
}

#[rstest]
#[case::stopped_by_another_process(
    "UPDATE orderflake_records SET version = REPEAT('0', 32), value = CONCAT(value, ' stopped=true')
    WHERE name = 'timeline'"
)]
#[case::emptied("DELETE FROM orderflake_records")]
#[ignore = "needs a server"]
#[tokio::test]
async fn the_very_next_draw_obeys_the_timeline_record(#[case] change: &str) {
    obeys_the_timeline_record(database::postgres(), change).await;
    for maker in [Maker::MariaDb, Maker::Oracle] {
        obeys_the_timeline_record(database::mysql(maker), change).await;
    }
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_role_that_cannot_see_a_failover_is_refused_counts() {
    let server = Server::postgres("");
    server.ask(&format!(
        "CREATE ROLE till LOGIN PASSWORD '{PASSWORD}'; GRANT ALL ON SCHEMA public TO till;
        REVOKE SELECT ON pg_database FROM PUBLIC"
    ));
    let pool = PgPool::connect(&server.url.replace("shop", "till")).await.unwrap();
    let builder = || OrderGenerator::builder(format("N{counter:1}"));
    refused(builder().store(store(&pool)).build(), Config, "`pg_database`");
    let volatile = builder().build_gapless(store(&pool).allow_volatile_counts()).await.unwrap();
    assert_eq!(commit_one(&pool, &volatile, &Fields::new()).await.unwrap(), "N1");
}

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn a_server_that_stops_syncing_is_refused_at_the_very_next_draw(
    #[values(Maker::MariaDb, Maker::Oracle)] maker: Maker,
) {
    let (database, none) = (database::mysql(maker), Fields::new());
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    run(&pool, "SET GLOBAL innodb_flush_log_at_trx_commit = 2").await;
    refused(commit_one(&pool, &invoices, &none).await, Config, "does not sync");
    run(&pool, "SET GLOBAL innodb_flush_log_at_trx_commit = 1").await;
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "N1");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_postgres_that_stops_syncing_is_refused_at_the_very_next_draw() {
    let (server, none) = (Server::postgres(""), Fields::new());
    let pool = PgPool::connect(&server.url).await.unwrap();
    let invoices = gapless(&pool, "N{counter:1}").await;
    reconfigure(&server, "fsync", "off");
    refused(commit_one(&pool, &invoices, &none).await, Config, "`fsync = on`");
    reconfigure(&server, "fsync", "on");
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "N1");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_draw_records_that_replication_is_no_longer_synchronous() {
    let (primary, none) = (Server::postgres(""), Fields::new());
    let _standby = primary.standby();
    let timeline = || primary.ask("SELECT value FROM orderflake_records WHERE name = 'timeline'");
    primary.wait_for_standbys();
    let pool = PgPool::connect(&primary.url).await.unwrap();
    let invoices = gapless(&pool, "N{counter:1}").await;
    assert!(timeline().ends_with("-sync"));
    reconfigure(&primary, "synchronous_standby_names", "");
    commit_one(&pool, &invoices, &none).await.unwrap();
    assert!(timeline().ends_with("-async"));
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_stop_outlasts_the_return_of_the_rows_that_were_trusted() {
    let (database, none) = (database::postgres(), Fields::new());
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    run(&pool, "CREATE TABLE dump AS TABLE orderflake_records").await;
    commit_one(&pool, &invoices, &none).await.unwrap();
    run(&pool, "DELETE FROM orderflake_records").await;
    refused(commit_one(&pool, &invoices, &none).await, Stopped, "`resume`");
    run(&pool, "DELETE FROM orderflake_records; INSERT INTO orderflake_records TABLE dump").await;
    refused(commit_one(&pool, &invoices, &none).await, Stopped, "`resume`");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_snapshot_with_an_older_timeline_record_is_told_to_retry() {
    let (database, none) = (database::postgres(), Fields::new());
    let pool = database.pool(2).await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    let mut old = pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").await.unwrap();
    run(&pool, "UPDATE orderflake_records SET version = REPEAT('0', 32) WHERE name = 'timeline'")
        .await;
    commit_one(&pool, &invoices, &none).await.unwrap();
    refused(invoices.generate(&mut old, &none).await, Busy, "has just changed");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn reading_the_timeline_record_hides_no_new_count_of_a_batch() {
    let database = database::mysql(Maker::MariaDb);
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "{shop:1}-{counter:1,per=shop}").await;
    let mut transaction =
        pool.begin_with("SET innodb_snapshot_isolation = ON; BEGIN").await.unwrap();
    let shops = [1, 2].map(|shop| Fields::new().with("shop", shop));
    let batch = invoices.draw_batch(When::Now, &shops).run_in(&mut transaction).await.unwrap();
    assert_eq!([batch[0].number(), batch[1].number()], ["1-1", "2-1"]);
}
