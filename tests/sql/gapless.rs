//! Numbers drawn inside the caller's transaction.

use std::future::pending;
use std::sync::Arc;

use orderflake::ErrorKind::{Busy, Config, CounterFull, Field};
use orderflake::{Fields, GaplessGenerator, MemoryStore, OrderGenerator, Store, When};
use rstest::rstest;
use sqlx::Pool;
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::basics::{at, format, history, ms, refused};
use crate::database::{
    self, Database, TestDatabase, commit_one, gapless, on_each_database, run, store,
};
use crate::mysql::Maker;

on_each_database!(
    committed_numbers_have_no_gaps,
    shares_counts_with_an_ordinary_generator,
    another_database_is_refused_but_a_restart_is_not,
    keeps_to_its_range_and_history,
);

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Commit,
    Rollback,
    Killed,
}

async fn save_invoice<DB: TestDatabase>(
    pool: Pool<DB>,
    invoices: GaplessGenerator<DB>,
    ending: Ending,
    ready_to_kill: Arc<Notify>,
) {
    let (mut transaction, number) = loop {
        let mut transaction = pool.begin().await.unwrap();
        match invoices.generate(&mut transaction, &Fields::new()).await {
            // SQLite has no queue for its lock, so a wait can time out. The servers must not fail.
            Err(error) if error.kind() == Busy && DB::NAME == "SQLite" => {}
            number => break (transaction, number.unwrap()),
        }
    };
    DB::run(&mut transaction, &format!("INSERT INTO invoices VALUES ('{number}')")).await;
    match ending {
        Ending::Commit => transaction.commit().await.unwrap(),
        Ending::Rollback => transaction.rollback().await.unwrap(),
        Ending::Killed => {
            ready_to_kill.notify_one();
            pending().await
        }
    }
}

/// Every task's first transaction is undone, so that rollbacks also race to create the record.
async fn committed_numbers_have_no_gaps<DB: TestDatabase>(database: Database<DB>) {
    use Ending::{Commit, Killed, Rollback};
    const ENDINGS: [Ending; 6] = [Rollback, Commit, Killed, Commit, Rollback, Commit];

    let pool = database.pool(32).await;
    run(&pool, "CREATE TABLE invoices (number VARCHAR(20))").await;
    let invoices = gapless(&pool, "N{counter:3}").await;
    let task = |_| {
        let (pool, invoices) = (pool.clone(), invoices.clone());
        tokio::spawn(async move {
            for ending in ENDINGS {
                let ready = Arc::new(Notify::new());
                let save = save_invoice(pool.clone(), invoices.clone(), ending, ready.clone());
                let mut save = tokio::spawn(save);
                tokio::select! {
                    saved = &mut save => saved.unwrap(),
                    () = ready.notified() => save.abort(),
                }
            }
        })
    };
    for task in Vec::from_iter((0..32).map(task)) {
        task.await.unwrap();
    }
    let numbers = DB::column(&pool, "SELECT number FROM invoices ORDER BY number").await;
    assert_eq!(numbers, Vec::from_iter((1..=96).map(|n| format!("N{n:03}"))));
}

async fn shares_counts_with_an_ordinary_generator<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let invoices = gapless(&pool, "{date:%Y}-{counter:1}").await;
    let count = |number: &str| number[5..].to_owned();

    assert_eq!(count(&commit_one(&pool, &invoices, &none).await.unwrap()), "1");
    assert_eq!(count(&invoices.generator().generate(&none).unwrap()), "2");

    let mut transaction = pool.begin().await.unwrap();
    for expected in ["2001-1", "2001-2"] {
        let number = invoices.generate_at(&mut transaction, at("2001-06-01T00:00:00Z"), &none);
        assert_eq!(number.await.unwrap(), expected);
    }
    assert_eq!(count(&invoices.generate(&mut transaction, &none).await.unwrap()), "3");
    transaction.rollback().await.unwrap();
    assert_eq!(count(&invoices.generator().generate(&none).unwrap()), "3");

    refused(commit_one(&pool, &invoices, &Fields::new().with("x", 1)).await, Field, "`x`");
    invoices.generator().start_count_at(9, &none).unwrap();
    assert_eq!(count(&commit_one(&pool, &invoices, &none).await.unwrap()), "9");
    refused(commit_one(&pool, &invoices, &none).await, CounterFull, "cannot count past 9");
}

async fn keeps_to_its_range_and_history<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(2).await, Fields::new());
    let templates = ["A{counter:2,start=11,step=2}", "B{counter:2,start=11,end=17,step=2}"];
    let builder = OrderGenerator::builder(history(&templates));
    let preview = builder.clone().store(store(&pool)).preview_async(When::Now, &none).await;
    assert_eq!(preview.unwrap().next().unwrap(), "B11");
    assert_eq!(store(&pool).namespaces().unwrap().unwrap(), [""; 0]);

    assert_eq!(commit_one(&pool, &gapless(&pool, templates[0]).await, &none).await.unwrap(), "A11");
    let invoices = builder.build_gapless(store(&pool)).await.unwrap();
    invoices.generator().set_next_async(17, When::Now, &none).await.unwrap();
    let mut undone = pool.begin().await.unwrap();
    assert_eq!(invoices.generate(&mut undone, &none).await.unwrap(), "B17");
    undone.rollback().await.unwrap();
    invoices.generator().set_next_async(15, When::Now, &none).await.unwrap();
    for expected in ["B15", "B17"] {
        assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), expected);
    }
    refused(commit_one(&pool, &invoices, &none).await, CounterFull, "ends at 17");
}

async fn another_database_is_refused_but_a_restart_is_not<DB: TestDatabase>(
    mut database: Database<DB>,
) {
    let (pool, other, none) = (database.pool(1).await, database.sibling().await, Fields::new());
    let invoices = gapless(&pool, "N{counter:3}").await;
    // The other database gets the same table and template.
    gapless(&other, "N{counter:3}").await;
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "N001");
    refused(commit_one(&other, &invoices, &none).await, Config, "on another database");

    database.crash_and_restart();
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "N002");
}

async fn a_locked_count_stalls_only_itself<DB: TestDatabase>(database: Database<DB>) {
    let pool = database.pool(3).await;
    let invoices = gapless(&pool, "{shop:1}-{counter:1,per=shop}").await;
    let (orders, shop) = (invoices.generator(), |shop: u32| Fields::new().with("shop", shop));

    let mut open = pool.begin().await.unwrap();
    assert_eq!(invoices.generate(&mut open, &shop(5)).await.unwrap(), "5-1");
    let waiting = tokio::spawn({
        let orders = orders.clone();
        async move { orders.generate_async(&shop(5)).await }
    });
    let cancelled = timeout(ms(200), commit_one(&pool, &invoices, &shop(5))).await;
    assert!(cancelled.is_err(), "a draw waits for the open transaction");

    assert_eq!(commit_one(&pool, &invoices, &shop(4)).await.unwrap(), "4-1");
    assert_eq!(orders.generate_async(&shop(6)).await.unwrap(), "6-1");
    assert!(!waiting.is_finished());
    open.commit().await.unwrap();
    assert_eq!(waiting.await.unwrap().unwrap(), "5-2");
    assert_eq!(commit_one(&pool, &invoices, &shop(5)).await.unwrap(), "5-3");
}

/// Draws in a transaction that read before another transaction drew and committed.
async fn draw_with_old_snapshot<DB: TestDatabase>(
    pool: &Pool<DB>,
    invoices: &GaplessGenerator<DB>,
    begin: &'static str,
) -> orderflake::Result<u64> {
    let count = |number: &str| number.parse::<u64>().unwrap();
    let mut old = pool.begin_with(begin).await.unwrap();
    DB::run(&mut old, "SELECT count(*) FROM invoices").await;
    let committed = count(&commit_one(pool, invoices, &Fields::new()).await.unwrap());
    let drawn = invoices.generate(&mut old, &Fields::new()).await;
    old.rollback().await.unwrap();
    Ok(count(&drawn?) - committed)
}

async fn with_invoices<DB: TestDatabase>(
    database: &Database<DB>,
) -> (Pool<DB>, GaplessGenerator<DB>) {
    let pool = database.pool(2).await;
    run(&pool, "CREATE TABLE invoices (number VARCHAR(20))").await;
    let invoices = gapless(&pool, "{counter:3}").await;
    (pool, invoices)
}

#[tokio::test]
#[ignore = "needs a server"]
async fn postgres_locks_one_count_and_refuses_an_old_snapshot() {
    let database = database::postgres();
    let (pool, invoices) = with_invoices(&database).await;
    // The first of these meets a record that is newer than its snapshot.
    for begin in ["BEGIN ISOLATION LEVEL REPEATABLE READ", "BEGIN ISOLATION LEVEL SERIALIZABLE"] {
        refused(draw_with_old_snapshot(&pool, &invoices, begin).await, Busy, "and retry");
    }
    assert_eq!(draw_with_old_snapshot(&pool, &invoices, "BEGIN").await.unwrap(), 1);
    a_locked_count_stalls_only_itself(database).await;
}

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn mysql_locks_one_count_and_draws_past_an_old_snapshot(
    #[values(Maker::MariaDb, Maker::Oracle)] maker: Maker,
) {
    let database = database::mysql(maker);
    let (pool, invoices) = with_invoices(&database).await;
    for begin in [
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN",
        "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; BEGIN",
        "SET /*M! innodb_snapshot_isolation = OFF, */ @unused = 0; BEGIN",
    ] {
        assert_eq!(draw_with_old_snapshot(&pool, &invoices, begin).await.unwrap(), 1);
    }
    if maker == Maker::MariaDb {
        let begin = "SET innodb_snapshot_isolation = ON; BEGIN";
        refused(draw_with_old_snapshot(&pool, &invoices, begin).await, Busy, "and retry");
    }
    a_locked_count_stalls_only_itself(database).await;
}

#[tokio::test]
async fn sqlite_refuses_an_old_snapshot() {
    let database = database::sqlite();
    run(&database.pool(1).await, "PRAGMA journal_mode = WAL").await;
    let (pool, invoices) = with_invoices(&database).await;
    refused(draw_with_old_snapshot(&pool, &invoices, "BEGIN").await, Busy, "and retry");
}

#[tokio::test]
async fn settings_that_cannot_be_gapless_are_refused() {
    let database = database::sqlite();
    let store = store(&database.pool(1).await);
    let builder = |template| OrderGenerator::builder(format(template));
    for (builder, wording) in [
        (builder("{snowflake}"), "use `{counter}`"),
        (builder("{counter:3}").counter_block(10), "remove `counter_block`"),
        (builder("{counter:3}").store(MemoryStore::new()), "remove `store`"),
    ] {
        refused(builder.build_gapless(store.clone()).await, Config, wording);
    }
}
