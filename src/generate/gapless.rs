//! Numbers drawn inside the application's own transaction.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex};

use chrono::{DateTime, NaiveDate, Utc};
use sqlx::Transaction;

use super::builder::GeneratorBuilder;
use super::order::OrderGenerator;
use crate::error::{ErrorKind, Result};
use crate::format::{Format, OrderNumber};
use crate::store::{Increment, Key, Record, SqlDatabase, SqlStore, Store, Version, identity};
use crate::threads::{call_store, lock};
use crate::time::When;
use crate::token::{Fields, Id, IdKind};

/// Bounds the memory for `per=` values. A key that is forgotten costs one more read.
const MAX_KNOWN_KEYS: usize = 4096;

/// Issues counter numbers inside your transaction, so that a rollback gives them back and the
/// committed ones have no gaps. Build one when the program starts, and clone it freely.
///
/// A count stays locked from the draw until the transaction ends, so draw late and commit soon. A
/// number is yours only once the commit succeeds: **after a rollback it is issued again.** See
/// [gapless numbers](crate::guide::counters#gapless-numbers) for isolation levels.
///
/// ```
/// use orderflake::{Fields, Format, OrderGenerator, SqlStore};
///
/// # #[cfg(not(feature = "sqlx-sqlite"))] fn main() {}
/// # #[cfg(feature = "sqlx-sqlite")]
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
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
/// assert_eq!(invoices.generate(&mut transaction, &Fields::new()).await?, "INV-0001");
/// transaction.commit().await?;
/// # Ok(())
/// # }
/// ```
pub struct GaplessGenerator<DB: SqlDatabase> {
    orders: OrderGenerator,
    store: SqlStore<DB>,
    known: Arc<Mutex<Known>>,
}

/// What the store's own connections have confirmed.
struct Known {
    database: String,
    keys: HashSet<Key>,
}

impl GeneratorBuilder<Format> {
    /// Builds a generator that draws counts from `store` inside your transactions.
    ///
    /// # Errors
    ///
    /// As for `build`, and [`Config`](ErrorKind::Config) if the template has no counter, or if a
    /// [`store`](Self::store) or a [`counter_block`](Self::counter_block) above 1 has been set.
    pub async fn build_gapless<DB: SqlDatabase>(
        self,
        store: SqlStore<DB>,
    ) -> Result<GaplessGenerator<DB>> {
        let refuse = |message| Err(ErrorKind::Config.error(message));
        if self.subject.issuable_id()? != IdKind::Count {
            return refuse("only a count can be gapless; use `{counter}` in the template");
        }
        if self.settings.counter_block.is_some_and(|block| block > 1) {
            return refuse("blocks of counts leave gaps; remove `counter_block`");
        }
        if self.settings.store.is_some() {
            return refuse("`build_gapless` takes the store as its argument; remove `store`");
        }
        // Asked first, so that a failover during the build shows as a change.
        let asked = store.clone();
        let database = call_store(move || asked.identity()).await?;
        let orders = self.store(store.clone()).build_async().await?;
        let known = Known { database, keys: HashSet::new() };
        Ok(GaplessGenerator { orders, store, known: Arc::new(Mutex::new(known)) })
    }
}

impl<DB: SqlDatabase> GaplessGenerator<DB> {
    /// The next number. It waits for any other open transaction that has drawn on the same count,
    /// for as long as your connection's lock time-out allows.
    ///
    /// If the call is cancelled or the database fails it, roll the transaction back.
    ///
    /// # Errors
    ///
    /// [`Busy`](ErrorKind::Busy) for a lock time-out, deadlock or serialization failure, after
    /// which the whole transaction can be retried; [`Config`](ErrorKind::Config) if the transaction
    /// is not on the store's database; [`Stopped`](ErrorKind::Stopped) after a failover that may have
    /// lost counts; otherwise as for [`OrderGenerator::generate`].
    pub async fn generate(
        &self,
        transaction: &mut Transaction<'_, DB>,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        self.draw(transaction, fields, When::Now).await
    }

    /// Like [`generate`](Self::generate), for a document dated `time`. It takes the next count of
    /// that time's period.
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate), or if the format cannot print that time.
    pub async fn generate_at(
        &self,
        transaction: &mut Transaction<'_, DB>,
        time: DateTime<Utc>,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        self.draw(transaction, fields, time.into()).await
    }

    /// Like [`generate_at`](Self::generate_at), for a day in the format's zone.
    ///
    /// # Errors
    ///
    /// As for [`generate_at`](Self::generate_at).
    pub async fn generate_on(
        &self,
        transaction: &mut Transaction<'_, DB>,
        day: NaiveDate,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        self.draw(transaction, fields, day.into()).await
    }

    /// The ordinary generator on the same counts, for its `format` and `start_count_at`. A number
    /// that it issues is committed at once, and is never given back.
    pub fn generator(&self) -> &OrderGenerator {
        &self.orders
    }

    async fn draw(
        &self,
        connection: &mut DB::Connection,
        fields: &Fields<'_>,
        when: When,
    ) -> Result<OrderNumber> {
        let format = self.orders.format();
        let draft = format.draft(fields)?;
        let counts = self.orders.counts("count")?;
        let time = counts.time_of(when)?;
        let key = counts.counter.key(&counts.records.count_of(&draft, time)?);
        self.check_database(connection).await?;
        if DB::LOCKS_GAPS {
            self.create_record(&key).await?;
        }

        let nothing = no_counts(format)?;
        let next = |current: Option<&Record>| {
            let (last, _) = nothing.apply(&key, current)?;
            for count in format.allowed_counts().within(last.saturating_add(1)..u64::MAX) {
                if let Some(number) = format.complete(&draft, Id::Count(count, time))? {
                    return Ok((number, Some(Increment::record(nothing.version, count))));
                }
            }
            Err(format.counter_full(&draft, time))
        };
        self.store.update_in(connection, &key, next).await
    }

    /// Another database would have a count of its own, and one that has taken over may have lost
    /// the latest. Either would repeat this one's numbers.
    async fn check_database(&self, connection: &mut DB::Connection) -> Result<()> {
        let database = identity::<DB>(connection).await?;
        let has_changed = database != lock(&self.known).database;
        // The caller's transaction may have locked the whole of a database that has no server.
        let is_due = DB::HAS_SERVER && self.orders.counts("count")?.counter.guard().is_due();
        if !has_changed && !is_due {
            return Ok(());
        }
        let this = self.clone();
        call_store(move || {
            // A restart or a failover changes the identity, for the store too.
            if has_changed && database != this.store.identity()? {
                return Err(ErrorKind::Config.error(
                    "the transaction is on another database than the generator's store, so numbers \
                     could repeat; begin it on the pool that the store was made from",
                ));
            }
            this.orders.counts("count")?.counter.guard().check()?;
            lock(&this.known).database = database;
            Ok(())
        })
        .await
    }

    /// Commits a missing record with no counts used, so that transactions have a row to queue on.
    async fn create_record(&self, key: &Key) -> Result<()> {
        if lock(&self.known).keys.contains(key) {
            return Ok(());
        }
        let (_, empty) = no_counts(self.orders.format())?.apply(key, None)?;
        let (store, key) = (self.store.clone(), key.clone());
        let key = call_store(move || {
            let (None, Some(empty)) = (store.read(&key)?, empty) else { return Ok(key) };
            match store.swap(&key, None, &empty) {
                // `Busy` means that another caller has created the row, and has it locked.
                Err(error) if error.kind() != ErrorKind::Busy => Err(error),
                _ => Ok(key),
            }
        })
        .await?;
        let keys = &mut lock(&self.known).keys;
        if keys.len() >= MAX_KNOWN_KEYS {
            keys.clear();
        }
        keys.insert(key);
        Ok(())
    }
}

/// It has no floor, because a count that this process has drawn may have been rolled back.
fn no_counts(format: &Format) -> Result<Increment> {
    let limit = format.largest_count().min(u64::MAX - 1);
    Ok(Increment { amount: 0, floor: 0, limit, version: Version::random()? })
}

impl<DB: SqlDatabase> Clone for GaplessGenerator<DB> {
    fn clone(&self) -> Self {
        Self { orders: self.orders.clone(), store: self.store.clone(), known: self.known.clone() }
    }
}

impl<DB: SqlDatabase> fmt::Debug for GaplessGenerator<DB> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GaplessGenerator")
            .field("format", self.orders.format())
            .field("store", &self.store)
            .finish_non_exhaustive()
    }
}
