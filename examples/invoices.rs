//! Gapless invoice numbers that restart each fiscal year, in the application's own database.
//!
//!     cargo run --example invoices --features sqlx-sqlite

use orderflake::chrono::{DateTime, Utc};
use orderflake::{Fields, Format, GaplessGenerator, OrderGenerator, OrderNumber, SqlStore};
use sqlx::{Sqlite, SqlitePool};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TEMPLATE: &str = "INV/{fiscal:%y-%(y+1),from=04-01}/{counter:4+}";

const CREATE_TABLE: &str = "
    CREATE TABLE invoices (
        number   TEXT PRIMARY KEY,
        customer TEXT NOT NULL,
        rupees   INTEGER NOT NULL CHECK (rupees > 0)
    )";

#[tokio::main]
async fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let url = format!("sqlite:{}?mode=rwc", folder.path().join("shop.db").display());
    let pool = SqlitePool::connect(&url).await?;
    sqlx::query(CREATE_TABLE).execute(&pool).await?;

    let format = Format::builder(TEMPLATE).zone("Asia/Kolkata").build()?;
    let invoices = OrderGenerator::builder(format).build_gapless(SqlStore::new(&pool)?).await?;

    for (date, customer, rupees) in [
        ("2027-03-30T10:00:00+05:30", "Tea shop", 1200),
        ("2027-03-31T11:00:00+05:30", "Bakery", -50), // Refused, so its number is used again.
        ("2027-03-31T23:59:00+05:30", "Florist", 800),
        ("2027-04-01T00:01:00+05:30", "Tailor", 4500), // A new fiscal year.
    ] {
        match save_invoice(&pool, &invoices, date.parse()?, customer, rupees).await {
            Ok(number) => println!("{number}  {customer}"),
            Err(error) => println!("rolled back     {customer}: {error}"),
        }
    }
    Ok(())
}

/// An early return drops the transaction, which rolls it back and gives the number back.
async fn save_invoice(
    pool: &SqlitePool,
    invoices: &GaplessGenerator<Sqlite>,
    date: DateTime<Utc>,
    customer: &str,
    rupees: i64,
) -> Result<OrderNumber> {
    let mut transaction = pool.begin().await?;
    // For an invoice dated now, use `generate`.
    let number = invoices.generate_at(&mut transaction, date, &Fields::new()).await?;
    sqlx::query("INSERT INTO invoices VALUES (?, ?, ?)")
        .bind(number.as_str())
        .bind(customer)
        .bind(rupees)
        .execute(&mut *transaction)
        .await?;
    invoices.commit(transaction).await?;
    Ok(number)
}
