//! The templates that a namespace has on record.
//!
//! Each has an entry in the register, and a record of what its shape means. Version 0.1 wrote only
//! the second, so its templates are worked out from that.

use std::collections::BTreeSet;

use super::outline::Outline;
use super::register::Registered;
use super::{Namespace, unreadable};
use crate::error::Result;
use crate::store::Key;

pub(super) const SHAPES: &str = "template/";

pub(crate) struct Templates {
    pub entries: Vec<Registered>,
    /// How many of them the register has. The rest are known only by their shapes.
    pub registered: usize,
}

/// Version 0.2 ended some meanings with a word that says nothing that the register does not.
pub(crate) fn bare_meaning(stored: &str) -> &str {
    stored.strip_suffix(" continues=true").unwrap_or(stored)
}

pub(super) fn shape_record(outline: &Outline) -> String {
    format!("{SHAPES}{}", outline.shape())
}

impl Namespace {
    /// Every template on record. It writes nothing.
    pub fn templates(&self) -> Result<Vec<Registered>> {
        Ok(self.templates_beside(None)?.entries)
    }

    /// In a store that cannot list its records, the only shape that can be found is that of the
    /// template that is `starting`.
    pub fn templates_beside(&self, starting: Option<&Outline>) -> Result<Templates> {
        if let Some(starting) = starting {
            // Listing reads the whole namespace in some stores. Whatever it would add was put in
            // the register ahead of a template that is there.
            let entries = self.read_register()?;
            if entries.iter().any(|entry| entry.outline == *starting && !entry.allows_overlap) {
                return Ok(Templates { registered: entries.len(), entries });
            }
        }
        let own = starting.map(shape_record);
        let mut shapes = match (self.list(SHAPES)?, own) {
            (Some(shapes), _) => shapes,
            (None, Some(own)) => {
                self.read(&own)?.map(|entry| (own, entry.body)).into_iter().collect::<Vec<_>>()
            }
            (None, None) => Vec::new(),
        };
        // Read second, because a starting process writes its entry before its shape.
        let mut entries = self.read_register()?;
        let registered = entries.len();
        let exact = entries.iter().filter(|entry| !entry.outline.is_inferred);
        let exact: BTreeSet<_> = exact.map(|entry| entry.outline.shape()).collect();
        shapes.retain(|(name, _)| !exact.contains(&name[SHAPES.len()..]));

        for outline in self.infer(&shapes, starting)? {
            if entries.iter().all(|entry| entry.outline != outline) {
                entries.push(Registered::alone(outline));
            }
        }
        Ok(Templates { entries, registered })
    }

    fn infer(
        &self,
        shapes: &[(String, String)],
        starting: Option<&Outline>,
    ) -> Result<Vec<Outline>> {
        if shapes.is_empty() {
            return Ok(Vec::new());
        }
        let counts = self.list("count/")?.into_iter().flatten().map(|(name, _)| name);
        let counts: BTreeSet<_> = counts.collect();
        let mut outlines = Vec::new();
        for (name, meaning) in shapes {
            let shape = &name[SHAPES.len()..];
            let has_counts = |prefix: &str| {
                let folder = format!("{prefix}/");
                starting.is_some_and(|own| own.shape() == shape && own.count_prefix() == prefix)
                    || counts
                        .range(folder.clone()..)
                        .next()
                        .is_some_and(|name| name.starts_with(&folder))
            };
            let inferred = Outline::from_shape(shape, meaning, has_counts);
            outlines
                .extend(inferred.ok_or_else(|| unreadable(&Key::new(&self.name, name), meaning))?);
        }
        Ok(outlines)
    }
}
