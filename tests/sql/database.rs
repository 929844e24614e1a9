//! One interface to the three databases.

use std::marker::PhantomData;

use orderflake::store::SqlDatabase;
use orderflake::{Fields, GaplessGenerator, OrderGenerator, Result, SqlStore};
use sqlx::pool::PoolOptions;
use sqlx::{AssertSqlSafe, Executor, MySql, Pool, Postgres, Sqlite};
use tempfile::TempDir;

use crate::basics::{format, ms};
use crate::mysql::{Maker, MySqlServer};
use crate::servers::Server;

type Answer = sqlx::Result<Option<String>>;

pub trait TestDatabase: SqlDatabase {
    fn run(connection: &mut Self::Connection, sql: &str) -> impl Future<Output = ()> + Send;

    async fn column(pool: &Pool<Self>, sql: &'static str) -> Vec<String>;

    /// What another driver's glue does.
    async fn glue(
        connection: &mut Self::Connection,
        sql: String,
        parameters: Vec<String>,
    ) -> Answer;
}

macro_rules! impl_test_database {
    ($($database:ty),*) => {$(
        impl TestDatabase for $database {
            async fn run(connection: &mut Self::Connection, sql: &str) {
                connection.execute(AssertSqlSafe(sql)).await.unwrap();
            }

            async fn column(pool: &Pool<Self>, sql: &'static str) -> Vec<String> {
                sqlx::query_scalar(sql).fetch_all(pool).await.unwrap()
            }

            async fn glue(connection: &mut Self::Connection, sql: String, values: Vec<String>) -> Answer {
                let query = values.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |q, v| q.bind(v));
                let row = query.fetch_all(connection).await?.pop();
                row.map(|row| sqlx::Row::try_get(&row, "answer")).transpose()
            }
        }
    )*};
}

impl_test_database!(MySql, Postgres, Sqlite);

enum Host {
    Folder(TempDir),
    Postgres(Server),
    MySql(MySqlServer),
}

pub struct Database<DB> {
    pub url: String,
    host: Host,
    kind: PhantomData<DB>,
}

pub fn sqlite() -> Database<Sqlite> {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite:{}/shop.db?mode=rwc", folder.path().display());
    Database { url, host: Host::Folder(folder), kind: PhantomData }
}

pub fn postgres() -> Database<Postgres> {
    let server = Server::postgres("");
    Database { url: server.url.clone(), host: Host::Postgres(server), kind: PhantomData }
}

pub fn mysql(maker: Maker) -> Database<MySql> {
    let server = MySqlServer::new(maker, "");
    Database { url: server.url.clone(), host: Host::MySql(server), kind: PhantomData }
}

impl<DB: TestDatabase> Database<DB> {
    pub async fn pool(&self, connections: u32) -> Pool<DB> {
        PoolOptions::new().max_connections(connections).connect(&self.url).await.unwrap()
    }

    /// A second database on the same server, or in the same folder.
    pub async fn sibling(&self) -> Pool<DB> {
        let url = match &self.host {
            Host::Folder(folder) => format!("sqlite:{}/other.db?mode=rwc", folder.path().display()),
            _ => {
                run(&self.pool(1).await, "CREATE DATABASE other").await;
                format!("{}/other", self.url.rsplit_once('/').unwrap().0)
            }
        };
        Pool::connect(&url).await.unwrap()
    }

    /// A file has no server to restart.
    pub fn crash_and_restart(&mut self) {
        match &mut self.host {
            Host::Folder(_) => {}
            Host::MySql(server) => server.crash_and_restart(),
            Host::Postgres(server) => {
                server.crash();
                server.start();
            }
        }
    }
}

pub async fn run<DB: TestDatabase>(pool: &Pool<DB>, sql: &str) {
    DB::run(&mut pool.acquire().await.unwrap(), sql).await;
}

pub fn store<DB: TestDatabase>(pool: &Pool<DB>) -> SqlStore<DB> {
    SqlStore::new(pool).unwrap()
}

pub async fn gapless<DB: TestDatabase>(pool: &Pool<DB>, template: &str) -> GaplessGenerator<DB> {
    let builder = OrderGenerator::builder(format(template)).max_wait(ms(30_000));
    builder.build_gapless(store(pool)).await.unwrap()
}

/// One number, in a transaction of its own.
pub async fn commit_one<DB: TestDatabase>(
    pool: &Pool<DB>,
    invoices: &GaplessGenerator<DB>,
    fields: &Fields<'_>,
) -> Result<String> {
    let mut transaction = pool.begin().await.unwrap();
    let number = invoices.generate(&mut transaction, fields).await?;
    transaction.commit().await.unwrap();
    Ok(number.to_string())
}

/// Makes a test for each database from a generic async function, on a current-thread runtime.
macro_rules! on_each_database {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test($crate::database::sqlite()).await;
            }

            #[tokio::test]
            #[ignore = "needs a server"]
            async fn postgres() {
                super::$test($crate::database::postgres()).await;
            }

            #[tokio::test]
            #[ignore = "needs a server"]
            async fn mariadb() {
                super::$test($crate::database::mysql($crate::mysql::Maker::MariaDb)).await;
            }

            #[tokio::test]
            #[ignore = "needs a server"]
            async fn mysql() {
                super::$test($crate::database::mysql($crate::mysql::Maker::Oracle)).await;
            }
        }
    )*};
}

pub(crate) use on_each_database;
