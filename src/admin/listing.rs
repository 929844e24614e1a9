//! Everything that a store or a namespace holds.

use std::sync::Arc;

use crate::error::{ErrorKind, Result};
use crate::namespace::Namespace;
use crate::store::{Key, Record, Store};

/// The namespace `name`, or else every namespace of the store, in order.
pub(super) fn namespaces(store: impl Store, name: Option<String>) -> Result<Vec<Namespace>> {
    let mut names = match name {
        Some(name) => vec![name],
        None => store.namespaces()?.ok_or_else(|| {
            ErrorKind::Config
                .error("the store cannot list its namespaces; name one, or on Redis allow `SCAN`")
        })?,
    };
    names.sort();
    let store = Arc::new(store);
    Ok(names.into_iter().map(|name| Namespace { store: store.clone(), name }).collect())
}

/// Every record, in order. It fails if there is none.
pub(super) fn records(namespace: &Namespace) -> Result<Vec<(Key, Record)>> {
    let mut records = namespace.store.list(&namespace.name, "")?.ok_or_else(|| {
        ErrorKind::Config.error(
            "the store cannot list its records; implement `Store::list`, or on Redis allow `HSCAN`",
        )
    })?;
    records.sort_by(|a, b| a.0.cmp(&b.0));
    if records.is_empty() { Err(namespace.never_used()) } else { Ok(records) }
}
