//! Reading and changing records, inside the store's own transaction.

use super::dialect::Dialect;
use super::table::Table;
use crate::error::{ErrorKind, Result};
use crate::store::record::{Key, Record};

/// A missing row cannot be locked, so the first attempt may lose the race to insert it.
const MAX_ATTEMPTS: usize = 2;

pub(super) async fn read<DB: Dialect>(
    table: &Table,
    connection: &mut DB::Connection,
    key: &Key,
) -> Result<Option<Record>> {
    select::<DB>(connection, &table.read, key).await
}

/// Locks the record and passes it to `change`, which gives the answer and any record to write.
pub(super) async fn update<DB: Dialect, T>(
    table: &Table,
    connection: &mut DB::Connection,
    key: &Key,
    change: impl Fn(Option<&Record>) -> Result<(T, Option<Record>)>,
) -> Result<T> {
    for _ in 0..MAX_ATTEMPTS {
        let current = select::<DB>(connection, &table.lock, key).await?;
        match change(current.as_ref())? {
            (_, Some(new)) if !write::<DB>(table, connection, key, current, &new).await? => {}
            (answer, _) => return Ok(answer),
        }
    }
    Err(ErrorKind::Store.error(format!(
        "record `{}` of `orderflake_records` cannot be written; check the table's primary key, \
             triggers and row-level security",
        key.name()
    )))
}

async fn select<DB: Dialect>(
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
async fn write<DB: Dialect>(
    table: &Table,
    connection: &mut DB::Connection,
    key: &Key,
    old: Option<Record>,
    new: &Record,
) -> Result<bool> {
    let (version, old) = (new.version().to_string(), old.map(|old| old.version().to_string()));
    let row = [key.namespace(), key.name(), &version, new.value()];
    let written = match old.as_deref() {
        None => DB::execute(connection, &table.insert, &row).await,
        Some(old) => {
            let parameters = DB::UPDATE_ORDER.map(|n| row.get(n).copied().unwrap_or(old));
            DB::execute(connection, &table.update, &parameters).await
        }
    };
    match written {
        Err(sqlx::Error::Database(cause)) if cause.is_unique_violation() => Ok(false),
        written => Ok(written.map_err(DB::error)? == 1),
    }
}
