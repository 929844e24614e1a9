//! Reading and changing records, inside the store's transaction or the application's.

use std::marker::PhantomData;

use super::dialect::Dialect;
use crate::error::{ErrorKind, Result};
use crate::store::contract::{Key, Record};

/// A missing row cannot be locked, so the first attempt may lose the race to insert it.
const MAX_ATTEMPTS: usize = 2;

/// The statements for the table that was found.
#[derive(Debug)]
pub struct Table<DB> {
    /// Takes the namespace and name. Returns the version and the value.
    pub(super) read: String,
    /// Like `read`, and locks the row until the transaction ends.
    pub(super) lock: String,
    /// Takes the namespace, name, version and value.
    pub(super) insert: String,
    /// Takes the same, then the old version.
    pub(super) update: String,
    /// Takes the namespace and the start of the names. Returns the name, version and value.
    pub(super) list: String,
    /// Returns each namespace.
    pub(super) namespaces: String,
    /// For [`Dialect::timeline`].
    pub(super) timeline: String,
    pub(super) database: PhantomData<fn() -> DB>,
}

impl<DB: Dialect> Table<DB> {
    pub(super) async fn read(
        &self,
        connection: &mut DB::Connection,
        key: &Key,
    ) -> Result<Option<Record>> {
        Self::select(connection, &self.read, key).await
    }

    /// Locks the record and passes it to `change`, which gives the answer and any record to write.
    pub(crate) async fn update<T>(
        &self,
        connection: &mut DB::Connection,
        key: &Key,
        change: impl Fn(Option<&Record>) -> Result<(T, Option<Record>)>,
    ) -> Result<T> {
        for _ in 0..MAX_ATTEMPTS {
            let current = Self::select(connection, &self.lock, key).await?;
            match change(current.as_ref())? {
                (_, Some(new)) if !self.write(connection, key, current, &new).await? => {}
                (answer, _) => return Ok(answer),
            }
        }
        Err(ErrorKind::Store.error(format!(
            "record `{}` of `orderflake_records` cannot be written; check the table's primary key, \
             triggers and row-level security",
            key.name()
        )))
    }

    async fn select(
        connection: &mut DB::Connection,
        sql: &str,
        key: &Key,
    ) -> Result<Option<Record>> {
        let address = [key.namespace(), key.name()];
        let rows = DB::fetch(connection, sql, &address).await.map_err(DB::error)?;
        match rows.iter().map(Vec::as_slice).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [[version, value]] => Ok(Some(Record::new(version.parse()?, value))),
            _ => Err(ErrorKind::Config.error(
                "`orderflake_records` has several rows for one key; keep the one with the highest \
                 count, and add the primary key `(namespace, name)`",
            )),
        }
    }

    /// Returns whether the row was still `old`.
    async fn write(
        &self,
        connection: &mut DB::Connection,
        key: &Key,
        old: Option<Record>,
        new: &Record,
    ) -> Result<bool> {
        let (version, old) = (new.version().to_string(), old.map(|old| old.version().to_string()));
        let row = [key.namespace(), key.name(), &version, new.value()];
        let written = match old.as_deref() {
            None => DB::execute(connection, &self.insert, &row).await,
            Some(old) => {
                let parameters = DB::UPDATE_ORDER.map(|n| row.get(n).copied().unwrap_or(old));
                DB::execute(connection, &self.update, &parameters).await
            }
        };
        match written {
            Err(sqlx::Error::Database(cause)) if cause.is_unique_violation() => Ok(false),
            written => Ok(written.map_err(DB::error)? == 1),
        }
    }
}
