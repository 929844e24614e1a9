//! Telling a namespace that is in use from a mistyped name.

use super::outline::Outline;
use super::register::FIRST_ENTRY;
use super::templates::{SHAPES, shape_record};
use super::{LAYOUT_RECORD, Namespace};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::format::Format;
use crate::store::Key;

const MAX_NAMES_SHOWN: usize = 5;

impl Namespace {
    /// Fails unless a layout, a template or an unfinished job is on record. It writes nothing.
    pub fn check_exists(&self, starting: Option<&Format>) -> Result<()> {
        let has =
            |name: &str| Ok::<_, Error>(self.store.read(&Key::new(&self.name, name))?.is_some());
        // Listing is slow in a large namespace, and only one from version 0.1 needs it.
        let exists = has(FIRST_ENTRY)?
            || has(LAYOUT_RECORD)?
            || self.has_unfinished_job()?
            || starting.map_or(Ok(false), |format| has(&shape_record(&Outline::of(format))))?
            || self.lists_any(SHAPES)?;
        if exists { Ok(()) } else { Err(self.never_used()) }
    }

    /// Fails if nothing at all has been written under this name.
    pub fn check_has_records(&self) -> Result<()> {
        if self.lists_any("")? { Ok(()) } else { self.check_exists(None) }
    }

    fn lists_any(&self, prefix: &str) -> Result<bool> {
        Ok(self.store.list(&self.name, prefix)?.is_some_and(|records| !records.is_empty()))
    }

    pub fn never_used(&self) -> Error {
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

pub(crate) fn store_never_used() -> Error {
    ErrorKind::NamespaceMismatch.error("the store has never been used; check its location")
}
