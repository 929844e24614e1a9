//! Opening a namespace that waits for an operator.

use std::sync::Arc;

use crate::error::Result;
use crate::namespace::Namespace;
use crate::store::Store;
use crate::threads::call_store_blocking;

/// Lets a namespace's counts go on after a failover or a restore has stopped them. Returns whether
/// they were stopped.
///
/// **The store may have lost the latest counts.** First stop the namespace's processes, and
/// [`adopt`](crate::GeneratorBuilder::adopt) the numbers that were issued: see the
/// [runbook](crate::guide::operating#after-a-failover).
///
/// ```
/// use orderflake::{Format, MemoryStore, OrderGenerator, admin};
///
/// let store = MemoryStore::new();
/// let mut adoption = OrderGenerator::builder(Format::new("SO-{counter:5}")?).store(store.clone()).adopt()?;
/// adoption.add("SO-04711")?;
/// adoption.finish()?;
/// assert!(!admin::resume(store, "default")?, "nothing replaces this store");
/// # Ok::<(), orderflake::Error>(())
/// ```
///
/// # Errors
///
/// [`Stopped`](crate::ErrorKind::Stopped) if an import or an adoption has not finished,
/// [`NamespaceMismatch`](crate::ErrorKind::NamespaceMismatch) if the namespace has never been used, or the
/// store's own error.
pub fn resume(store: impl Store, namespace: &str) -> Result<bool> {
    let namespace = Namespace::new(Arc::new(store), namespace.into())?;
    call_store_blocking(move || {
        namespace.check_has_records()?;
        namespace.check_finished()?;
        namespace.resume()
    })
}

/// Opens a namespace whose import or adoption will never be finished. Returns whether it had one.
///
/// **Whatever that job did not write can be issued again.** Running it again is the safe way.
///
/// # Errors
///
/// [`NamespaceMismatch`](crate::ErrorKind::NamespaceMismatch) if the namespace has never been used, or the
/// store's own error.
pub fn abandon_unfinished(store: impl Store, namespace: &str) -> Result<bool> {
    let namespace = Namespace::new(Arc::new(store), namespace.into())?;
    call_store_blocking(move || {
        namespace.check_has_records()?;
        namespace.abandon_jobs()
    })
}
