//! Telling a namespace that is in use from a mistyped name.

use std::sync::Arc;

use super::records::UNFINISHED_RECORD;
use super::{LAYOUT_RECORD, Namespace};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::format::Format;
use crate::store::{Key, Record, Store};

const MAX_NAMES_SHOWN: usize = 5;

impl Namespace {
    /// The namespace `name`, or else every namespace of the store, in order.
    pub(super) fn chosen(store: Arc<dyn Store>, name: Option<&str>) -> Result<Vec<Self>> {
        let mut names = match name {
            Some(name) => vec![name.to_owned()],
            None => store.namespaces()?.ok_or_else(|| {
                ErrorKind::Config.error(
                    "the store cannot list its namespaces; name one, or on Redis allow `SCAN`",
                )
            })?,
        };
        names.sort();
        Ok(names.into_iter().map(|name| Self { store: store.clone(), name }).collect())
    }

    /// Every record, in order. It fails if there is none.
    pub(super) fn records(&self) -> Result<Vec<(Key, Record)>> {
        let mut records = self.store.list(&self.name, "")?.ok_or_else(|| {
            ErrorKind::Config.error(
                "the store cannot list its records; implement `Store::list`, or on Redis allow \
                 `HSCAN`",
            )
        })?;
        records.sort_by(|a, b| a.0.cmp(&b.0));
        if records.is_empty() { Err(self.never_used()) } else { Ok(records) }
    }

    /// Fails unless a layout, a template or an unfinished job is on record. It writes nothing.
    pub fn check_exists(&self, format: Option<&Format>) -> Result<()> {
        // Listing comes first because a read would create a missing table.
        let templates = self.store.list(&self.name, "template")?;
        let exists = match templates {
            Some(templates) if !templates.is_empty() => true,
            Some(_) => self.lists_any(LAYOUT_RECORD)? || self.is_being_filled()?,
            None => {
                let shape = format.map(|format| format!("template/{}", format.signature().shape));
                let names = [LAYOUT_RECORD, "templates/1"].into_iter().chain(shape.as_deref());
                let entries = names.map(|name| self.read(name)).collect::<Result<Vec<_>>>()?;
                entries.iter().any(Option::is_some) || self.has_unfinished_job()?
            }
        };
        if exists { Ok(()) } else { Err(self.never_used()) }
    }

    /// Fails if nothing at all has been written under this name.
    pub(super) fn check_has_records(&self) -> Result<()> {
        if self.lists_any("")? { Ok(()) } else { self.check_exists(None) }
    }

    /// It exists, in that the job can be run again, but no generator can start in it.
    fn is_being_filled(&self) -> Result<bool> {
        Ok(self.lists_any(UNFINISHED_RECORD)? && self.has_unfinished_job()?)
    }

    fn lists_any(&self, prefix: &str) -> Result<bool> {
        Ok(self.store.list(&self.name, prefix)?.is_some_and(|records| !records.is_empty()))
    }

    fn never_used(&self) -> Error {
        let name = excerpt(&self.name);
        let Ok(Some(mut others)) = self.store.namespaces() else {
            return ErrorKind::NamespaceMismatch.error(format!(
                "namespace `{name}` has never been used; check its name and the store's location"
            ));
        };
        others.retain(|other| *other != self.name);
        if others.is_empty() {
            return store_never_used();
        }
        let typed = name.to_lowercase();
        others.sort_by_cached_key(|other| {
            (strsim::damerau_levenshtein(&typed, &other.to_lowercase()), other.clone())
        });
        others.truncate(MAX_NAMES_SHOWN);
        ErrorKind::NamespaceMismatch.error(format!(
            "namespace `{name}` has never been used in this store; check its name against the \
             nearest in use: `{}`",
            others.join("`, `")
        ))
    }
}

pub(super) fn store_never_used() -> Error {
    ErrorKind::NamespaceMismatch.error("the store has never been used; check its location")
}
