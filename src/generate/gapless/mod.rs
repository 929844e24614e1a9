//! Numbers drawn inside the application's own transaction, whatever its driver.
//!
//! Each call gives a `job`, whose statements the application runs. `rows` turns those into locks,
//! reads and writes of records, and `draw` and `next` turn the records into numbers. `trust` says which
//! database they may go to.

mod build;
mod date_order;
mod draw;
mod issued;
mod job;
mod next;
mod rows;
mod seen;
mod shared;
#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
mod sqlx;
mod steady_clock;
mod trust;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use chrono::NaiveDate;

use self::date_order::DateOrder;
pub use self::issued::Issued;
pub use self::job::Job;
use self::rows::Rows;
use self::shared::Shared;
use super::health::Health;
use super::order::OrderGenerator;
use super::preview::Preview;
use crate::error::Result;
use crate::format::{Draft, Format};
use crate::time::When;
use crate::token::Fields;

/// Issues counter numbers inside your transaction, so that a rollback gives them back and the
/// committed ones have no gaps. Build one when the program starts, and clone it freely.
///
/// A count stays locked from the draw until the transaction ends, so draw late and commit soon. A
/// number is yours only once the commit succeeds: **after a rollback it is issued again.**
///
/// Most calls give a [`Job`], which any driver can run; see [gapless numbers](crate::guide::gapless).
/// With a `SqlStore`, `DB` is sqlx's database, and `generate` is a short cut.
///
/// ```
/// # #[cfg(not(feature = "sqlx-sqlite"))] fn main() {}
/// # #[cfg(feature = "sqlx-sqlite")]
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// use orderflake::{Fields, Format, OrderGenerator, SqlStore, When};
///
/// # let folder = tempfile::tempdir()?;
/// # let url = format!("sqlite:{}/shop.db?mode=rwc", folder.path().display());
/// let pool = sqlx::SqlitePool::connect(&url).await?;
/// let invoices = OrderGenerator::builder(Format::new("INV-{counter:4}")?)
///     .build_gapless(SqlStore::new(&pool)?)
///     .await?;
///
/// let mut transaction = pool.begin().await?;
/// assert_eq!(invoices.generate(&mut transaction, &Fields::new()).await?, "INV-0001");
/// transaction.rollback().await?;
///
/// let mut transaction = pool.begin().await?;
/// let issued = invoices.draw(When::Now, &Fields::new()).run_in(&mut transaction).await?;
/// assert_eq!((issued.number().as_str(), issued.count()), ("INV-0001", 1));
/// invoices.commit(transaction).await?;
/// # Ok(())
/// # }
/// ```
pub struct GaplessGenerator<DB = ()> {
    shared: Arc<Shared>,
    date_order: DateOrder,
    database: PhantomData<fn() -> DB>,
}

impl<DB> GaplessGenerator<DB> {
    /// Refuses a document that is dated on an earlier day than the last one of its count, with
    /// [`OutOfOrder`](crate::ErrorKind::OutOfOrder). Only generators that ask for this record the day.
    #[must_use]
    pub fn in_date_order(self) -> Self {
        Self { date_order: DateOrder::Kept, ..self }
    }

    /// The next number, for a document dated `when`. The job waits for any other open transaction
    /// that has drawn on the same count, for as long as your connection's lock time-out allows.
    ///
    /// It fails as any [`Job`] can, or as [`OrderGenerator::generate_at`] does.
    pub fn draw(&self, when: impl Into<When>, fields: &Fields<'_>) -> Job<Issued> {
        let drafts = self.format().draft(fields).map(|draft| vec![draft]);
        self.draw_drafts(drafts, when.into()).map(|mut one| one.swap_remove(0))
    }

    /// A number for each row, in their order, or none at all. However many rows share a count, they
    /// take the statements of one draw. Several counts are always locked in the same order.
    pub fn draw_batch(&self, when: impl Into<When>, rows: &[Fields<'_>]) -> Job<Vec<Issued>> {
        self.draw_drafts(self.format().draft_rows(rows), when.into())
    }

    /// As [`OrderGenerator::set_next`], but a rollback undoes it.
    pub fn set_next(&self, next: u64, when: impl Into<When>, fields: &Fields<'_>) -> Job<()> {
        let (draft, when) = (self.shared.counts.draft_to_set(fields), when.into());
        self.job(move |rows| async move { next::set(&rows, &draft?, when, next).await })
    }

    /// Tells [`in_date_order`](Self::in_date_order) that the last document of `day`'s count is dated `day`,
    /// as after you have voided one with a mistyped date, or imported the counts.
    pub fn set_last_date(&self, day: NaiveDate, fields: &Fields<'_>) -> Job<()> {
        let draft = self.shared.counts.draft_to_set(fields);
        self.job(move |rows| async move { date_order::set(&rows, &draft?, day).await })
    }

    /// What [`draw`](Self::draw) would give, as your transaction sees it. It writes nothing.
    pub fn preview(&self, when: impl Into<When>, fields: &Fields<'_>) -> Job<Preview> {
        let (draft, when, order) = (self.format().draft(fields), when.into(), self.date_order);
        self.job(move |rows| async move { next::preview(&rows, draft?, when, order).await })
    }

    /// Fails if the transaction has been aborted or rolled back, as by an error that was ignored. Its
    /// `COMMIT` would then report success and save nothing, so run this just before.
    pub fn confirm(&self) -> Job<()> {
        self.job(|rows| async move { rows.check_transaction().await })
    }

    /// The format that it issues.
    pub fn format(&self) -> &Format {
        self.shared.orders.format()
    }

    /// Its state as of its last jobs. It does no I/O, and so sees a rollback only at the next one.
    pub fn health(&self) -> Health {
        let Shared { orders, counts, seen, clock, trust, .. } = &*self.shared;
        let health = seen.add_to(orders.health(), counts, clock.now());
        match trust.last_error() {
            Some(error) => health.failed(error),
            None => health,
        }
    }

    /// An ordinary generator on the same counts, for `start_count_at`. **A number that it issues is
    /// never given back, so it can leave a gap.**
    pub fn generator(&self) -> &OrderGenerator {
        &self.shared.orders
    }

    fn draw_drafts(&self, drafts: Result<Vec<Draft>>, when: When) -> Job<Vec<Issued>> {
        let order = self.date_order;
        self.job(move |rows| async move { draw::numbers(&rows, &drafts?, when, order).await })
    }

    fn job<T, F>(&self, work: impl FnOnce(Rows) -> F + Send + 'static) -> Job<T>
    where
        F: Future<Output = Result<T>> + Send,
    {
        Job::new(self.shared.clone(), work)
    }
}

impl<DB> Clone for GaplessGenerator<DB> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), ..*self }
    }
}

impl<DB> fmt::Debug for GaplessGenerator<DB> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GaplessGenerator")
            .field("format", self.format())
            .field("date_order", &self.date_order)
            .finish_non_exhaustive()
    }
}
