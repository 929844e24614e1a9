//! The back end of a merchant's "invoice numbers" screen, on SQLite.
//!
//!     cargo run --example numbering_settings --features sqlx-sqlite

use orderflake::admin::{Audit, Finding};
use orderflake::chrono::NaiveDate;
use orderflake::{
    Fields, Format, GeneratorBuilder, OrderGenerator, OrderNumber, Outlook, SqlStore,
};
use sqlx::{Sqlite, SqlitePool};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 7, 1).unwrap();

struct Merchant {
    pool: SqlitePool,
    store: SqlStore<Sqlite>,
}

impl Merchant {
    async fn saved(&self) -> Result<Option<Format>> {
        let query = sqlx::query_scalar("SELECT format FROM settings");
        let saved: Option<String> = query.fetch_optional(&self.pool).await?;
        Ok(saved.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    /// Whatever the merchant types replaces what is saved, so the series goes on.
    async fn edited(&self, template: &str) -> Result<orderflake::Result<Format>> {
        let builder = Format::builder(template).zone("Europe/Berlin");
        Ok(match self.saved().await? {
            Some(saved) if saved.template() == template => Ok(saved),
            Some(saved) => builder.replaces(saved).build(),
            None => builder.build(),
        })
    }

    fn builder(&self, format: Format) -> GeneratorBuilder<Format> {
        OrderGenerator::builder(format).store(self.store.clone()).namespace("merchant-17")
    }

    /// The line under the text box, after each key press.
    async fn hint(&self, template: &str) -> Result<String> {
        let format = match self.edited(template).await? {
            Ok(format) => format,
            Err(mistake) => return Ok(mistake.to_string()),
        };
        if let Some(warning) = format.warnings().pop() {
            return Ok(warning);
        }
        let preview = self.builder(format).preview_async(TODAY, &Fields::new()).await?;
        let next = preview.next().map(String::from).unwrap_or_default();
        Ok(match preview.outlook() {
            Outlook::CarriesOn => format!("your numbers carry on with {next}"),
            Outlook::StartsAnew => format!("your numbers start with {next}"),
            Outlook::Refused(error) => error.to_string(),
        })
    }

    /// The generator is built first, so that a template that is refused is not saved.
    async fn save(&self, template: &str) -> Result<OrderGenerator> {
        let format = self.edited(template).await??;
        let invoices = self.builder(format.clone()).build_async().await?;
        let query = sqlx::query("REPLACE INTO settings (id, format) VALUES (1, ?)");
        query.bind(serde_json::to_string(&format)?).execute(&self.pool).await?;
        Ok(invoices)
    }

    async fn bill(&self, invoices: &OrderGenerator) -> Result<()> {
        let number = invoices.generate_on_async(TODAY, &Fields::new()).await?;
        sqlx::query("INSERT INTO invoices VALUES (?)").bind(&number).execute(&self.pool).await?;
        println!("billed {number}");
        Ok(())
    }

    async fn audit(&self, format: &Format) -> Result<()> {
        let query = sqlx::query_scalar("SELECT number FROM invoices");
        let numbers: Vec<OrderNumber> = query.fetch_all(&self.pool).await?;
        let mut audit = Audit::new(format)?;
        numbers.iter().try_for_each(|number| audit.add(number))?;
        for finding in audit.finish()? {
            match finding? {
                Finding::Series { period, first, last, .. } => {
                    println!("{period}: {first} to {last}")
                }
                Finding::Gap { first, last, .. } => println!("missing: {first} to {last}"),
                other => println!("{other:?}"),
            }
        }
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let url = format!("sqlite:{}/shop.db?mode=rwc", folder.path().display());
    let pool = SqlitePool::connect(&url).await?;
    sqlx::raw_sql(
        "CREATE TABLE settings (id INTEGER PRIMARY KEY, format TEXT NOT NULL);
         CREATE TABLE invoices (number TEXT PRIMARY KEY)",
    )
    .execute(&pool)
    .await?;
    let merchant = Merchant { store: SqlStore::new(&pool)?, pool };

    for typed in ["INV-{counter", "INV-{year:4}-{counter:4}", "INV-{date:%Y}-{counter:4}"] {
        println!("{typed}: {}", merchant.hint(typed).await?);
    }
    let invoices = merchant.save("INV-{date:%Y}-{counter:4}").await?;
    merchant.bill(&invoices).await?;
    merchant.bill(&invoices).await?;
    invoices.close_async().await?;

    for typed in ["INV-{date:%Y}-{counter:3}{check}", "RE-{date:%y}-{counter:5}"] {
        println!("{typed}: {}", merchant.hint(typed).await?);
    }
    let invoices = merchant.save("RE-{date:%y}-{counter:5}").await?;
    merchant.bill(&invoices).await?;

    // A slip, a number that has been used, and then what was meant.
    for next in [1000, 3, 10] {
        match invoices.set_next_async(next, TODAY, &Fields::new()).await {
            Ok(()) => println!("the next count is {next}"),
            Err(error) => println!("{error}"),
        }
    }
    merchant.bill(&invoices).await?;
    merchant.audit(invoices.format()).await?;
    Ok(invoices.close_async().await?)
}
