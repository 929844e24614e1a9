//! What a gapless generator's jobs do, with sqlx as their driver or behind a function.

use std::pin::pin;

use orderflake::ErrorKind::{AlreadyIssued, Config, CounterFull, OutOfOrder, Store, StoreDamaged};
use orderflake::chrono::{NaiveDate, TimeDelta};
use orderflake::{Fields, Issued, Job, ManualClock, OrderGenerator, Outlook, Result, When, admin};
use orderflake_macros::number_types;
use rstest::rstest;
use sqlx::sqlite::SqliteJournalMode::{Delete, Wal};
use sqlx::sqlite::SqliteSynchronous::{Full, Normal, Off};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{Executor, Pool, SqlitePool};
use tokio::time::timeout;

use crate::basics::{at, format, ms, refused};
use crate::database::{
    self, Database, TestDatabase, commit_one, gapless, on_each_database, run, store,
};
use crate::mysql::Maker;

on_each_database!(
    a_function_drives_a_job_but_only_in_a_transaction,
    a_savepoint_gives_its_numbers_back,
    a_draw_is_dated_once_it_has_the_lock,
    dates_can_be_kept_in_order,
    a_batch_is_all_or_nothing,
    counts_of_any_kind_are_those_of_an_ordinary_generator,
    a_count_that_is_set_rolls_back,
    health_sees_the_count_fill,
    a_damaged_count_is_refused,
    a_cancelled_draw_can_be_rolled_back,
    a_refused_draw_leaves_its_count_as_it_was,
    a_transaction_that_has_ended_is_refused,
    two_jobs_at_once_in_a_transaction_repeat_no_number,
    a_mistyped_date_can_be_corrected,
    a_failure_of_the_glue_is_no_transaction,
);

/// Commits whether or not the job fails, so a failure that has spent a count shows as a gap.
async fn committed<DB: TestDatabase, T>(pool: &Pool<DB>, job: Job<T>) -> Result<T> {
    let mut transaction = pool.begin().await.unwrap();
    let outcome = job.run_in(&mut transaction).await;
    transaction.commit().await.unwrap();
    outcome
}

/// Also gives the number of statements.
async fn through_glue<DB: TestDatabase, T>(
    connection: &mut DB::Connection,
    job: Job<T>,
) -> Result<(T, u32)> {
    let (connection, mut statements) = (&tokio::sync::Mutex::new(connection), 0);
    let outcome = job.run_async(|sql, values| {
        statements += 1;
        async move { DB::glue(*connection.lock().await, sql, values).await }
    });
    Ok((outcome.await?, statements))
}

fn day(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

fn numbers(issued: Vec<Issued>) -> Vec<String> {
    issued.into_iter().map(|one| one.into_number().into()).collect()
}

async fn a_function_drives_a_job_but_only_in_a_transaction<DB: TestDatabase>(
    database: Database<DB>,
) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let invoices = gapless(&pool, "N{counter:4}").await;
    let mut connection = pool.acquire().await.unwrap();
    let outside = through_glue::<DB, _>(&mut connection, invoices.draw(When::Now, &none)).await;
    refused(outside, Config, "no transaction is open");

    DB::run(&mut connection, "BEGIN").await;
    let mut statements = Vec::new();
    for (amount, last) in [(1, "N0001"), (1000, "N1001")] {
        let job = invoices.draw_batch(When::Now, &vec![none.clone(); amount]);
        let (batch, run) = through_glue::<DB, _>(&mut connection, job).await.unwrap();
        assert_eq!(numbers(batch).last().unwrap(), last);
        statements.push(run);
    }
    // These include the test for an open transaction.
    let expected = match DB::NAME {
        "PostgreSQL" | "SQLite" => 2,
        _ => 5,
    };
    assert_eq!(statements, [expected; 2]);
    DB::run(&mut connection, "ROLLBACK").await;
    drop(connection);
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "N0001");
}

async fn a_savepoint_gives_its_numbers_back<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let invoices = gapless(&pool, "N{counter:1}").await;
    for expected in ["N1", "N2"] {
        let mut transaction = pool.begin().await.unwrap();
        DB::run(&mut transaction, "SAVEPOINT attempt").await;
        assert_eq!(invoices.generate(&mut transaction, &none).await.unwrap(), expected);
        DB::run(&mut transaction, "ROLLBACK TO SAVEPOINT attempt").await;
        assert_eq!(invoices.generate(&mut transaction, &none).await.unwrap(), expected);
        invoices.commit(transaction).await.unwrap();
    }
}

async fn a_draw_is_dated_once_it_has_the_lock<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(2).await, Fields::new());
    for (start, expected) in [
        ("2026-12-28T23:59:59Z", ["F20261228-1", "F20261229-2", "F20261229-3"]),
        // It holds the old year's count, so it gets that year's last day.
        ("2027-12-30T23:59:59Z", ["F20271230-1", "F20271231-2", "F20271231-3"]),
    ] {
        let clock = ManualClock::new(at(start));
        let builder = OrderGenerator::builder(format("F{date:%Y%m%d}-{counter:1,reset=year}"));
        let invoices = builder.clock(clock.clone()).build_gapless(store(&pool)).await.unwrap();
        let mut open = pool.begin().await.unwrap();
        let first = invoices.generate(&mut open, &none).await.unwrap();
        let mut waiting = pin!(commit_one(&pool, &invoices, &none));
        assert!(timeout(ms(300), &mut waiting).await.is_err());

        clock.set(at(start) + TimeDelta::seconds(2));
        let second = invoices.generate(&mut open, &none).await.unwrap();
        if start.starts_with("2027") {
            clock.set(at(start) + TimeDelta::days(2));
        }
        open.commit().await.unwrap();
        assert_eq!([first.as_str(), &second, &waiting.await.unwrap()], expected);
    }
}

async fn dates_can_be_kept_in_order<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let invoices = gapless(&pool, "{date:%Y}-{counter:1}").await.in_date_order();
    let draw = |date| committed(&pool, invoices.draw(day(date), &none));
    let first = draw("2026-03-02").await.unwrap();
    assert_eq!(
        (first.period().as_str(), first.count(), first.date()),
        ("2026", 1, day("2026-03-02"))
    );
    refused(draw("2026-03-01").await, OutOfOrder, "is dated 2026-03-02");
    let preview = committed(&pool, invoices.preview(day("2026-03-01"), &none)).await.unwrap();
    assert!(matches!(preview.outlook(), Outlook::Refused(error) if error.kind() == OutOfOrder));
    assert_eq!(draw("2026-03-02").await.unwrap().number(), "2026-2");
    assert_eq!(draw("2025-12-31").await.unwrap().number(), "2025-1");

    let mut undone = pool.begin().await.unwrap();
    invoices.draw(day("2026-12-01"), &none).run_in(&mut undone).await.unwrap();
    undone.rollback().await.unwrap();
    assert_eq!(draw("2026-03-03").await.unwrap().number(), "2026-3");
    assert!(!admin::export(store(&pool), None).unwrap().contains("dated/"));
}

async fn a_batch_is_all_or_nothing<DB: TestDatabase>(database: Database<DB>) {
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "{shop:1}-{counter:1,per=shop,end=3}").await;
    let batch = |shops: &[u32]| {
        let rows: Vec<_> = shops.iter().map(|&shop| Fields::new().with("shop", shop)).collect();
        committed(&pool, invoices.draw_batch(When::Now, &rows).map(numbers))
    };
    assert_eq!(batch(&[2, 1, 2]).await.unwrap(), ["2-1", "1-1", "2-2"]);
    refused(batch(&[1, 2, 2]).await, CounterFull, "ends at 3");
    assert_eq!(batch(&[1, 2]).await.unwrap(), ["1-2", "2-3"]);
    assert!(batch(&[]).await.unwrap().is_empty());
}

async fn counts_of_any_kind_are_those_of_an_ordinary_generator<DB: TestDatabase>(
    database: Database<DB>,
) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    for template in [
        "A{counter:3}{check:mod11}",
        "B{counter:3,start=2,step=7}",
        "C{counter:3,start=500,step=3}",
        "D{counter:19,start=999999999999999990}",
        "E{counter:19,step=100000000000000000}",
    ] {
        let ordinary =
            OrderGenerator::builder(format(template)).store(orderflake::MemoryStore::new());
        let (ordinary, invoices) = (ordinary.build().unwrap(), gapless(&pool, template).await);
        for amount in [1, 1, 25, 1] {
            let rows = vec![none.clone(); amount];
            let drawn = committed(&pool, invoices.draw_batch(When::Now, &rows).map(numbers)).await;
            assert_eq!(
                ordinary.generate_batch(&rows).unwrap(),
                drawn.unwrap().iter().map(String::as_str).collect::<Vec<_>>()
            );
        }
    }
}

async fn a_count_that_is_set_rolls_back<DB: TestDatabase>(database: Database<DB>) {
    let (pool, shop) = (database.pool(1).await, Fields::new().with("shop", 7));
    let invoices = gapless(&pool, "{shop:1}-{counter:4,per=shop}").await;
    let before = admin::export(store(&pool), None).unwrap();
    let mut sign_up = pool.begin().await.unwrap();
    invoices.set_next(5000, When::Now, &shop).run_in(&mut sign_up).await.unwrap();
    let preview = invoices.preview(When::Now, &shop).run_in(&mut sign_up).await.unwrap();
    assert_eq!((preview.next().unwrap().as_str(), preview.lowest_count()), ("7-5000", Some(1)));
    assert_eq!(invoices.generate(&mut sign_up, &shop).await.unwrap(), "7-5000");
    sign_up.rollback().await.unwrap();
    let preview = committed(&pool, invoices.preview(When::Now, &shop)).await.unwrap();
    assert!(matches!(preview.outlook(), Outlook::StartsAnew));
    assert_eq!(admin::export(store(&pool), None).unwrap(), before);

    let set = |next| committed(&pool, invoices.set_next(next, When::Now, &shop));
    set(5000).await.unwrap();
    set(500).await.unwrap();
    assert_eq!(commit_one(&pool, &invoices, &shop).await.unwrap(), "7-0500");
    refused(set(500).await, AlreadyIssued, "up to 500");
}

async fn health_sees_the_count_fill<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let invoices = gapless(&pool, "N{counter:1}").await;
    committed(&pool, invoices.draw_batch(When::Now, &vec![none.clone(); 8])).await.unwrap();
    let health = invoices.health();
    assert!(health.is_ready() && health.warning().unwrap().contains("1 of 9 left"));
    commit_one(&pool, &invoices, &none).await.unwrap();
    assert_eq!(invoices.health().last_error().unwrap().kind(), CounterFull);

    let restarted = gapless(&pool, "N{counter:1}").await;
    refused(commit_one(&pool, &restarted, &none).await, CounterFull, "widen it");
    assert!(!restarted.health().is_ready());

    let skipping = gapless(&pool, "K{counter:1,start=6,end=6}{check:mod11}").await;
    refused(commit_one(&pool, &skipping, &none).await, CounterFull, "ends at 6");
    assert_eq!(skipping.health().counts_left(), Some(0));
    committed(&pool, skipping.preview(When::Now, &none)).await.unwrap();
    assert_eq!(skipping.health().counts_left(), Some(0));
    assert_eq!(
        commit_one(&pool, &gapless(&pool, "K{counter:1}{check:mod11}").await, &none).await.unwrap(),
        "K19"
    );
}

async fn a_damaged_count_is_refused<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let invoices = gapless(&pool, "N{counter:3}").await;
    commit_one(&pool, &invoices, &none).await.unwrap();
    for value in ["v1 last=", "v1 last=4x", "v1 last=-4", "v2 last=4"] {
        run(
            &pool,
            &format!("UPDATE orderflake_records SET value = '{value}' WHERE name LIKE 'count/%'"),
        )
        .await;
        refused(commit_one(&pool, &invoices, &none).await, StoreDamaged, "restore the record");
        assert!(!invoices.health().is_ready());
    }
}

async fn a_refused_draw_leaves_its_count_as_it_was<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let plain = gapless(&pool, "N{counter:4}").await.in_date_order();
    assert_eq!(commit_one(&pool, &plain, &none).await.unwrap(), "N0001");
    let back_dated = |invoices: &orderflake::GaplessGenerator<DB>| {
        committed(&pool, invoices.draw(day("2020-01-01"), &none))
    };
    for (template, next) in
        [("N{counter:4,start=1000}", "N0002"), ("N{counter:4,step=10}", "N0003")]
    {
        refused(
            back_dated(&gapless(&pool, template).await.in_date_order()).await,
            OutOfOrder,
            "2020",
        );
        assert_eq!(commit_one(&pool, &plain, &none).await.unwrap(), next);
    }
    assert_eq!(
        commit_one(&pool, &gapless(&pool, "N{counter:4,step=10}").await, &none).await.unwrap(),
        "N0011"
    );

    committed(&pool, plain.set_next(5000, When::Now, &none)).await.unwrap();
    refused(back_dated(&plain).await, OutOfOrder, "2020");
    committed(&pool, plain.set_next(12, When::Now, &none)).await.unwrap();
}

/// MySQL ends one at a deadlock or a `CREATE TABLE`, and SQLite at some failures, unknown to sqlx.
async fn a_transaction_that_has_ended_is_refused<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(2).await, Fields::new());
    let invoices = gapless(&pool, "N{counter:1}").await;
    let mut ended = pool.begin().await.unwrap();
    DB::run(&mut ended, "COMMIT").await;
    // PostgreSQL ends none by itself, so a draw spends no statement on asking.
    if DB::NAME != "PostgreSQL" {
        refused(invoices.generate(&mut ended, &none).await, Config, "no transaction is open");
    }
    refused(invoices.confirm().run_in(&mut ended).await, Config, "no transaction is open");
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "N1");
}

async fn two_jobs_at_once_in_a_transaction_repeat_no_number<DB: TestDatabase>(
    database: Database<DB>,
) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let (plain, ordered) =
        (gapless(&pool, "A{counter:1}").await, gapless(&pool, "B{counter:1}").await);
    let was_set = gapless(&pool, "C{counter:1}").await;
    committed(&pool, was_set.set_next(1, When::Now, &none)).await.unwrap();
    let mut refusals = 0;
    for invoices in [plain, ordered.in_date_order(), was_set] {
        let transaction = tokio::sync::Mutex::new(pool.begin().await.unwrap());
        let draw = || {
            invoices.draw(When::Now, &none).map(|issued| issued.count()).run_async(
                |sql, values| async {
                    let mut transaction = transaction.lock().await;
                    // The other job queues meanwhile, so their statements alternate.
                    tokio::task::yield_now().await;
                    DB::glue(&mut **transaction, sql, values).await
                },
            )
        };
        match tokio::join!(draw(), draw()) {
            (Ok(first), Ok(second)) => assert_eq!([first.min(second), first.max(second)], [1, 2]),
            (first, second) => {
                refused(first.and(second), Config, "two jobs run at once");
                refusals += 1;
            }
        }
        transaction.into_inner().rollback().await.unwrap();
    }
    assert!(refusals > 0);
}

async fn a_mistyped_date_can_be_corrected<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let invoices = gapless(&pool, "N{counter:1}").await.in_date_order();
    let draw = |date| committed(&pool, invoices.draw(day(date), &none).map(Issued::into_number));
    let correct = || committed(&pool, invoices.set_last_date(day("2026-03-01"), &none));
    draw("2062-03-01").await.unwrap();
    refused(draw("2026-03-02").await, OutOfOrder, "`set_last_date`");
    correct().await.unwrap();
    refused(draw("2026-02-28").await, OutOfOrder, "is dated 2026-03-01");
    assert_eq!(draw("2026-03-02").await.unwrap(), "N2");

    run(&pool, "UPDATE orderflake_records SET value = 'v1 day=x' WHERE name LIKE 'dated/%'").await;
    refused(draw("2026-03-02").await, StoreDamaged, "dated/");
    assert!(!invoices.health().is_ready());
    correct().await.unwrap();
    assert_eq!(draw("2026-03-02").await.unwrap(), "N3");
}

async fn a_failure_of_the_glue_is_no_transaction<DB: TestDatabase>(database: Database<DB>) {
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    let (connection, mut calls) = (&tokio::sync::Mutex::new(pool.acquire().await.unwrap()), 0);
    let draw = invoices.draw(When::Now, &Fields::new()).run_async(|sql, values| {
        calls += 1;
        let is_first = calls == 1;
        async move {
            if is_first {
                Err(sqlx::Error::PoolTimedOut)
            } else {
                DB::glue(&mut *connection.lock().await, sql, values).await
            }
        }
    });
    assert!(matches!(draw.await.unwrap_err().kind(), Config | Store));
}

#[tokio::test]
async fn a_small_step_back_of_the_clock_dates_nothing_earlier() {
    let (database, none) = (database::sqlite(), Fields::new());
    let (pool, clock) = (database.pool(1).await, ManualClock::new(at("2026-12-29T00:00:01Z")));
    let builder = OrderGenerator::builder(format("F{date:%Y%m%d}-{counter:1,reset=year}"));
    let invoices = builder.clock(clock.clone()).build_gapless(store(&pool)).await.unwrap();
    for (time, expected) in
        [("2026-12-28T23:59:59Z", "F20261229-1"), ("2026-12-01T12:00:00Z", "F20261201-2")]
    {
        clock.set(at(time));
        assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn a_count_is_set_by_the_clock_that_draws_go_by() {
    let (database, none) = (database::sqlite(), Fields::new());
    let (pool, clock) = (database.pool(1).await, ManualClock::new(at("2027-01-01T00:00:01Z")));
    let builder = OrderGenerator::builder(format("S{date:%Y}-{counter:3}"));
    let invoices = builder.clock(clock.clone()).build_gapless(store(&pool)).await.unwrap();
    clock.set(at("2026-12-31T23:59:59Z"));
    committed(&pool, invoices.set_next(500, When::Now, &none)).await.unwrap();
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "S2027-500");
    assert_eq!(invoices.health().counts_left(), Some(499));
}

#[tokio::test]
async fn a_count_that_spans_periods_gives_the_period_of_its_date() {
    let (database, none) = (database::sqlite(), Fields::new());
    let (pool, clock) = (database.pool(2).await, ManualClock::new(at("2026-12-31T23:59:59Z")));
    let typed_year = gapless(&pool, "F{year:4}-{counter:1}").await;
    commit_one(&pool, &typed_year, &Fields::new().with("year", 2026)).await.unwrap();
    let builder = OrderGenerator::builder(format("F{date:%Y}-{counter:1}"));
    let invoices = builder.clock(clock.clone()).build_gapless(store(&pool)).await.unwrap();

    let mut open = pool.begin().await.unwrap();
    invoices.generate(&mut open, &none).await.unwrap();
    let mut waiting = pin!(committed(&pool, invoices.draw(When::Now, &none)));
    assert!(timeout(ms(300), &mut waiting).await.is_err());
    clock.set(at("2027-01-01T00:00:01Z"));
    open.commit().await.unwrap();
    let issued = waiting.await.unwrap();
    assert_eq!((issued.number().as_str(), issued.period().as_str()), ("F2027-3", "2027"));
}

/// Each connection is new, and its draw is dropped a little later than the one before.
async fn a_cancelled_draw_can_be_rolled_back<DB: TestDatabase>(database: Database<DB>) {
    let (pool, none) = (database.pool(1).await, Fields::new());
    let invoices = gapless(&pool, "N{counter:3}").await;
    for mut polls in 1..12 {
        let fresh = database.pool(1).await;
        let mut transaction = fresh.begin().await.unwrap();
        {
            let mut draw = pin!(invoices.generate(&mut transaction, &none));
            std::future::poll_fn(|context| {
                polls -= 1;
                let is_done = draw.as_mut().poll(context).is_ready() || polls == 0;
                if is_done { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
            })
            .await;
        }
        timeout(ms(10_000), transaction.rollback()).await.unwrap().unwrap();
        timeout(ms(10_000), run(&fresh, "SELECT 1")).await.unwrap();
    }
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "N001");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_postgres_draw_makes_its_commit_durable() {
    let database = database::postgres();
    let pool = database.pool(1).await;
    run(&pool, "SET synchronous_commit = off").await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    for invoices in [invoices.clone(), invoices.in_date_order()] {
        let mut transaction = pool.begin().await.unwrap();
        invoices.generate(&mut transaction, &Fields::new()).await.unwrap();
        let setting = sqlx::query_scalar::<_, String>("SHOW synchronous_commit");
        assert_eq!(setting.fetch_one(&mut *transaction).await.unwrap(), "on");
    }
}

#[tokio::test]
#[ignore = "needs a server"]
async fn an_aborted_postgres_transaction_does_not_pass_for_committed() {
    let database = database::postgres();
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    let aborted = async || {
        let mut transaction = pool.begin().await.unwrap();
        assert_eq!(invoices.generate(&mut transaction, &Fields::new()).await.unwrap(), "N1");
        transaction.execute("SELECT 1 / 0").await.unwrap_err();
        transaction
    };
    assert!(
        aborted().await.commit().await.is_ok(),
        "sqlx reports it now, so the docs are out of date"
    );
    refused(invoices.commit(aborted().await).await, Store, "aborted");
}

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn a_mysql_transaction_that_has_ended_does_not_pass_for_committed(
    #[values(Maker::MariaDb, Maker::Oracle)] maker: Maker,
) {
    let database = database::mysql(maker);
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    let mut transaction = pool.begin().await.unwrap();
    invoices.generate(&mut transaction, &Fields::new()).await.unwrap();
    // As the server does to the loser of a deadlock.
    transaction.execute("ROLLBACK").await.unwrap();
    refused(invoices.commit(transaction).await, Config, "has rolled it back");
}

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn a_mysql_connection_that_would_hide_a_rollback_is_refused(
    #[values(Maker::MariaDb, Maker::Oracle)] maker: Maker,
) {
    let database = database::mysql(maker);
    let pool = database.pool(1).await;
    let invoices = gapless(&pool, "N{counter:1}").await;
    run(&pool, "SET autocommit = 0").await;
    refused(commit_one(&pool, &invoices, &Fields::new()).await, Config, "`autocommit = 1`");
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_job_for_sqlite_commits_no_transaction_of_mysql() {
    let (sqlite, mysql) = (database::sqlite(), database::mysql(Maker::MariaDb));
    let (invoices, pool) =
        (gapless(&sqlite.pool(1).await, "N{counter:1}").await, mysql.pool(1).await);
    run(&pool, "CREATE TABLE work (state VARCHAR(20))").await;
    let mut transaction = pool.begin().await.unwrap();
    transaction.execute("INSERT INTO work VALUES ('half done')").await.unwrap();
    invoices.draw(When::Now, &Fields::new()).run_in(&mut transaction).await.unwrap_err();
    transaction.rollback().await.unwrap();
    assert!(sqlx::MySql::column(&pool, "SELECT state FROM work").await.is_empty());
}

#[rstest]
#[case(Delete, Full, true)]
#[case(Wal, Full, true)]
#[case(Wal, Normal, false)]
#[case(Delete, Off, false)]
#[tokio::test]
async fn a_sqlite_commit_must_survive_a_power_cut(
    #[case] journal: SqliteJournalMode,
    #[case] synchronous: SqliteSynchronous,
    #[case] is_allowed: bool,
) {
    let database = database::sqlite();
    let options = database.url.parse::<SqliteConnectOptions>().unwrap();
    let pool = SqlitePool::connect_with(options.journal_mode(journal).synchronous(synchronous));
    let (pool, none) = (pool.await.unwrap(), Fields::new());
    let invoices = gapless(&pool, "N{counter:1}").await;
    if !is_allowed {
        refused(commit_one(&pool, &invoices, &none).await, Config, "`synchronous = EXTRA`");
        assert!(!invoices.health().is_ready());
        let volatile = store(&pool).allow_volatile_counts();
        let invoices = OrderGenerator::builder(format("N{counter:1}")).build_gapless(volatile);
        return assert_eq!(commit_one(&pool, &invoices.await.unwrap(), &none).await.unwrap(), "N1");
    }
    assert_eq!(commit_one(&pool, &invoices, &none).await.unwrap(), "N1");
    for mut connection in [pool.acquire().await.unwrap(), pool.acquire().await.unwrap()] {
        let level = sqlx::query_scalar::<_, i64>("PRAGMA synchronous");
        assert_eq!(level.fetch_one(&mut *connection).await.unwrap(), 3);
    }
}

#[tokio::test]
async fn the_macro_gives_a_typed_generator() {
    number_types! {
        #[format("{shop:1}-{counter:2,per=shop}")]
        struct InvoiceNo;
    }
    let database = database::sqlite();
    let pool = database.pool(1).await;
    let invoices =
        InvoiceNo::gapless(store(&pool), |builder| builder).await.unwrap().in_date_order();
    let mut transaction = pool.begin().await.unwrap();
    let issued =
        invoices.draw(When::Now, InvoiceNoFields { shop: 7 }).run_in(&mut transaction).await;
    invoices.commit(transaction).await.unwrap();
    assert_eq!(invoices.health().counts_left(), Some(98));
    assert_eq!(issued.unwrap().into_number(), "7-01".parse::<InvoiceNo>().unwrap());
}
