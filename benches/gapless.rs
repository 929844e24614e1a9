//! Invoices a second on PostgreSQL, beside a hand-written upsert. Each task begins, draws, inserts and
//! commits. Fails unless the committed numbers are exactly 1 to n.

#[path = "../tests/support/basics.rs"]
mod basics;
#[path = "../tests/support/servers.rs"]
mod servers;

use std::time::{Duration, Instant};

use orderflake::{Fields, GaplessGenerator, OrderGenerator, SqlStore};
use servers::Server;
use sqlx::postgres::PgPoolOptions;
use sqlx::{PgPool, Postgres};

/// The disk's speed drifts within seconds, so each ratio is of two neighbouring rounds.
const ROUNDS: usize = 15;
const ROUND_TIME: Duration = Duration::from_millis(500);

const TABLES: &str = "
    CREATE TABLE plain (name text PRIMARY KEY, last bigint NOT NULL);
    CREATE TABLE invoices (number text PRIMARY KEY)";

const UPSERT: &str = "
    INSERT INTO plain VALUES ($1, 1) ON CONFLICT (name) DO UPDATE SET last = plain.last + 1 RETURNING last";

const IS_GAPLESS: &str =
    "SELECT count(*) = max(substr(number, 2)::bigint) FROM invoices WHERE number LIKE 'G%'";

/// With no generator, it uses the upsert.
async fn save_invoice(pool: &PgPool, invoices: Option<&GaplessGenerator<Postgres>>) {
    let mut transaction = pool.begin().await.unwrap();
    let number: String = match invoices {
        Some(invoices) => invoices.generate(&mut transaction, &Fields::new()).await.unwrap().into(),
        None => {
            let upsert = sqlx::query_scalar::<_, i64>(UPSERT).bind("invoices");
            format!("P{:09}", upsert.fetch_one(&mut *transaction).await.unwrap())
        }
    };
    let insert = sqlx::query("INSERT INTO invoices VALUES ($1)").bind(number);
    insert.execute(&mut *transaction).await.unwrap();
    transaction.commit().await.unwrap();
}

async fn rate(pool: &PgPool, invoices: Option<&GaplessGenerator<Postgres>>, tasks: usize) -> f64 {
    let start = Instant::now();
    let task = |_| {
        let (pool, invoices) = (pool.clone(), invoices.cloned());
        tokio::spawn(async move {
            let mut saved = 0;
            while start.elapsed() < ROUND_TIME {
                save_invoice(&pool, invoices.as_ref()).await;
                saved += 1;
            }
            f64::from(saved)
        })
    };
    let mut saved = 0.0;
    for task in Vec::from_iter((0..tasks).map(task)) {
        saved += task.await.unwrap();
    }
    saved / start.elapsed().as_secs_f64()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[tokio::main]
async fn main() {
    let server = Server::postgres("");
    server.ask(TABLES);
    for tasks in [1, 16] {
        let options = PgPoolOptions::new().max_connections(tasks as u32).test_before_acquire(false);
        let pool = options.connect(&server.url).await.unwrap();
        let builder = OrderGenerator::builder(basics::format("G{counter:9}"));
        let invoices = builder.build_gapless(SqlStore::new(&pool).unwrap()).await.unwrap();
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            rounds
                .push((rate(&pool, Some(&invoices), tasks).await, rate(&pool, None, tasks).await));
        }
        let of = |part: fn(&(f64, f64)) -> f64| median(rounds.iter().map(part));
        let (ours, plain, ratio) = (of(|r| r.0), of(|r| r.1), of(|r| r.0 / r.1));
        println!("{tasks:2} tasks: ours {ours:.0}, by hand {plain:.0}, ratio {ratio:.2}");
    }
    assert_eq!(server.ask(IS_GAPLESS), "t");
}
