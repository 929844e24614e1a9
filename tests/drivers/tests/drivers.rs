//! The same schedules through each driver, on PostgreSQL.

#[path = "../../support/basics.rs"]
mod basics;
#[path = "../../support/servers.rs"]
mod servers;

use std::sync::LazyLock;
use std::thread;

use basics::{eventually, format, refused};
use diesel::connection::SimpleConnection;
use diesel::{Connection as _, PgConnection, RunQueryDsl};
use orderflake::ErrorKind::Config;
use orderflake::{Fields, GaplessGenerator, OrderGenerator, PostgresStore, Result, When};
use orderflake_drivers::diesel_column::{Invoice, invoices};
use orderflake_drivers::{with_diesel, with_sea_orm, with_tokio_postgres};
use rstest::rstest;
use sea_orm::{ConnectionTrait, TransactionTrait};
use servers::Server;
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// An open transaction.
trait Open {
    fn draw(&mut self, invoices: &GaplessGenerator) -> Result<String>;

    fn execute(&mut self, sql: &str);
}

/// Runs `work` in a transaction on a new connection, which it then drops.
type Driver = fn(url: &str, work: &mut dyn FnMut(&mut dyn Open));

fn next(invoices: &GaplessGenerator) -> orderflake::Job<String> {
    invoices.draw(When::Now, &Fields::new()).map(|issued| issued.into_number().into())
}

/// The glue must work in a spawned task.
fn wait<T>(future: impl Future<Output = T> + Send) -> T {
    RUNTIME.block_on(future)
}

impl Open for PgConnection {
    fn draw(&mut self, invoices: &GaplessGenerator) -> Result<String> {
        with_diesel::run(next(invoices), self)
    }

    fn execute(&mut self, sql: &str) {
        self.batch_execute(sql).unwrap();
    }
}

impl Open for tokio_postgres::Transaction<'_> {
    fn draw(&mut self, invoices: &GaplessGenerator) -> Result<String> {
        wait(with_tokio_postgres::run(next(invoices), self))
    }

    fn execute(&mut self, sql: &str) {
        wait(self.batch_execute(sql)).unwrap();
    }
}

impl Open for sea_orm::DatabaseTransaction {
    fn draw(&mut self, invoices: &GaplessGenerator) -> Result<String> {
        wait(with_sea_orm::run(next(invoices), self))
    }

    fn execute(&mut self, sql: &str) {
        wait(self.execute_unprepared(sql)).unwrap();
    }
}

fn diesel(url: &str, work: &mut dyn FnMut(&mut dyn Open)) {
    let mut connection = PgConnection::establish(url).unwrap();
    connection.execute("BEGIN");
    work(&mut connection);
}

fn tokio_postgres(url: &str, work: &mut dyn FnMut(&mut dyn Open)) {
    let (mut client, socket) = wait(tokio_postgres::connect(url, tokio_postgres::NoTls)).unwrap();
    RUNTIME.spawn(socket);
    work(&mut wait(client.transaction()).unwrap());
}

fn sea_orm(url: &str, work: &mut dyn FnMut(&mut dyn Open)) {
    let database = wait(sea_orm::Database::connect(url)).unwrap();
    let mut transaction = wait(database.begin()).unwrap();
    work(&mut transaction);
    wait(async move {
        drop(transaction);
        database.close().await.unwrap();
    });
}

fn start() -> (Server, GaplessGenerator) {
    let server = Server::postgres("");
    server.ask("CREATE TABLE invoices (number text)");
    let store = PostgresStore::open(&server.url).unwrap();
    let invoices = OrderGenerator::builder(format("{counter:3}")).build_gapless_blocking(store);
    (server, invoices.unwrap())
}

fn commit_one(driver: Driver, url: &str, invoices: &GaplessGenerator) -> String {
    let mut number = String::new();
    driver(url, &mut |open| {
        number = open.draw(invoices).unwrap();
        open.execute(&format!("INSERT INTO invoices VALUES ('{number}'); COMMIT"));
    });
    number
}

/// The first transaction draws, a second waits for it, and the first then ends.
#[rstest]
fn a_waiting_draw_gets_the_number_that_is_next_once_the_other_has_ended(
    #[values(diesel, tokio_postgres, sea_orm)] driver: Driver,
) {
    let (server, invoices) = start();
    let kill = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE state = 'idle in transaction'";
    for ending in ["COMMIT", "ROLLBACK", "ROLLBACK TO attempt", kill] {
        server.ask("DELETE FROM orderflake_records WHERE name LIKE 'count/%'");
        let mut last = 0;
        for _first_and_later_use in 0..2 {
            driver(&server.url, &mut |open| {
                open.execute("SAVEPOINT attempt");
                assert_eq!(open.draw(&invoices).unwrap(), format!("{:03}", last + 1));
                thread::scope(|scope| {
                    let waiting = scope.spawn(|| commit_one(driver, &server.url, &invoices));
                    let waits = "SELECT count(*) FROM pg_locks WHERE NOT granted";
                    eventually(|| (server.ask(waits) == "1").then_some(()));
                    if ending == kill {
                        drop(server.ask(kill))
                    } else {
                        open.execute(ending)
                    }
                    last += if ending == "COMMIT" { 2 } else { 1 };
                    assert_eq!(waiting.join().unwrap(), format!("{last:03}"), "{ending}");
                });
            });
        }
    }
}

#[rstest]
fn a_crowd_commits_exactly_1_to_n(#[values(diesel, tokio_postgres, sea_orm)] driver: Driver) {
    let (server, invoices) = start();
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                for _ in 0..4 {
                    driver(&server.url, &mut |dropped| _ = dropped.draw(&invoices).unwrap());
                    commit_one(driver, &server.url, &invoices);
                }
            });
        }
    });
    let expected = Vec::from_iter((1..=64).map(|count| format!("{count:03}")));
    assert_eq!(server.ask("SELECT number FROM invoices ORDER BY 1"), expected.join("\n"));
}

#[rstest]
fn another_database_or_no_transaction_is_refused(
    #[values(diesel, tokio_postgres, sea_orm)] driver: Driver,
) {
    let (server, invoices) = start();
    driver(&server.url, &mut |ended| {
        ended.execute("COMMIT");
        refused(ended.draw(&invoices), Config, "no transaction is open");
    });
    let (copy, _) = start();
    driver(&copy.url, &mut |other| _ = refused(other.draw(&invoices), Config, "another database"));
    assert_eq!(commit_one(driver, &server.url, &invoices), "001");
}

#[rstest]
fn it_works_behind_transaction_pooling(#[values(diesel, tokio_postgres)] driver: Driver) {
    let (server, invoices) = start();
    let pooler = Server::pgbouncer(&server);
    for expected in ["001", "002", "003"] {
        assert_eq!(commit_one(driver, &pooler.url, &invoices), expected);
    }
}

#[test]
fn a_number_is_a_column_of_diesel() {
    let (server, generator) = start();
    let mut connection = PgConnection::establish(&server.url).unwrap();
    let saved = connection.transaction::<_, Box<dyn std::error::Error>, _>(|connection| {
        let number =
            with_diesel::run(generator.draw(When::Now, &Fields::new()), connection)?.into_number();
        Ok(diesel::insert_into(invoices::table).values(Invoice { number }).execute(connection)?)
    });
    assert_eq!(saved.unwrap(), 1);
    assert_eq!(invoices::table.get_result::<Invoice>(&mut connection).unwrap().number, "001");
}

#[test]
fn the_manual_shows_this_glue() {
    for glue in [
        include_str!("../src/diesel_column.rs"),
        include_str!("../src/with_diesel.rs"),
        include_str!("../src/with_sea_orm.rs"),
        include_str!("../src/with_tokio_postgres.rs"),
    ] {
        assert!(include_str!("../../../docs/gapless.md").contains(glue), "{glue}");
        assert!(glue.lines().filter(|line| !line.is_empty()).count() <= 10, "{glue}");
    }
}

/// A driver that borrows its connection mutably, as diesel-async does.
#[test]
fn glue_can_borrow_its_connection_mutably() {
    async fn draw(
        client: &mut tokio_postgres::Client,
        job: orderflake::Job<String>,
    ) -> Result<String> {
        async fn answer(
            client: &mut tokio_postgres::Client,
            sql: &str,
            values: &[String],
        ) -> std::result::Result<Option<String>, tokio_postgres::Error> {
            let values = Vec::from_iter(values.iter().map(|text| text as _));
            client.query_opt(sql, &values).await?.map(|row| row.try_get("answer")).transpose()
        }
        let client = &tokio::sync::Mutex::new(client);
        job.run_async(
            |sql, values| async move { answer(*client.lock().await, &sql, &values).await },
        )
        .await
    }
    let (server, invoices) = start();
    let (mut client, socket) =
        wait(tokio_postgres::connect(&server.url, tokio_postgres::NoTls)).unwrap();
    RUNTIME.spawn(socket);
    wait(client.batch_execute("BEGIN")).unwrap();
    assert_eq!(wait(draw(&mut client, next(&invoices))).unwrap(), "001");
}
