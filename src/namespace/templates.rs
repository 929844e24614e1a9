//! Admits a template to a namespace, so that no text is issued twice whatever templates are used.

use std::collections::BTreeSet;

use super::counts::Predecessors;
use super::outline::{Outline, Relation};
use super::register::Registered;
use super::{Namespace, unreadable};
use crate::error::{Error, ErrorKind, Result};
use crate::format::Format;
use crate::store::Key;
use crate::template::Signature;

const SHAPES: &str = "template/";

/// Version 0.2 ended some meanings with this. The register says the same.
const CONTINUES: &str = " continues=true";

/// What the user says of a template's overlap with others.
#[derive(Clone, Debug, Default)]
pub(crate) struct OverlapRules {
    pub allows_overlap: bool,
    /// Other namespaces whose templates it must not overlap.
    pub apart_from: Vec<String>,
}

impl Namespace {
    /// Puts the format on record, unless it could repeat a number of an earlier one.
    pub fn admit(&self, format: &Format, rules: &OverlapRules) -> Result<Predecessors> {
        let signature = format.signature();
        let shape_record = format!("{SHAPES}{}", signature.shape);
        let stored = self.read(&shape_record)?;
        if let Some(stored) = &stored {
            self.check_meaning(&stored.body, &signature)?;
        }

        let (outline, mut register) = (Outline::of(format), Vec::new());
        self.read_register(&mut register)?;
        let is_ours = |entry: &Registered| {
            entry.outline == outline && entry.allows_overlap == rules.allows_overlap
        };
        let mut unregistered = match register.iter().any(is_ours) {
            true => Vec::new(),
            false => self.unregistered(&register, Some(&signature))?,
        };
        let ours = loop {
            if let Some(ours) = register.iter().find(|entry| is_ours(entry)) {
                break ours;
            }
            // Another process may have registered these shapes meanwhile, exactly or as we would.
            unregistered.retain(|old| {
                let shape = old.shape();
                let mut same = register.iter().map(|e| &e.outline).filter(|o| o.shape() == shape);
                !same.any(|other| other == old || !other.is_inferred)
            });
            let next = match unregistered.first() {
                Some(old) => Registered {
                    outline: old.clone(),
                    continues: Vec::new(),
                    allows_overlap: false,
                },
                None => self.new_entry(format, &outline, &register, rules)?,
            };
            self.append(&mut register, &next)?;
        };

        if let Some(other) = first_clash(ours, &register) {
            log::warn!(
                "{}; both were on record already, so they start, and numbers can repeat if they \
                 are kept in one place",
                self.describe_clash(format, &outline, other)
            );
        }
        if stored.is_none() {
            self.check_meaning(&self.create(&shape_record, &signature.meaning)?, &signature)?;
        }
        Predecessors::new(&register, &ours.continues)
    }

    /// Every template on record. It writes nothing.
    pub fn templates(&self) -> Result<Vec<Registered>> {
        let mut register = Vec::new();
        self.read_register(&mut register)?;
        let unregistered = self.unregistered(&register, None)?.into_iter();
        register.extend(unregistered.map(|outline| Registered {
            outline,
            continues: Vec::new(),
            allows_overlap: false,
        }));
        Ok(register)
    }

    fn check_meaning(&self, stored: &str, signature: &Signature) -> Result<()> {
        let stored = stored.strip_suffix(CONTINUES).unwrap_or(stored);
        self.check_same(stored, &signature.meaning, |stored| signature.difference(stored))
    }

    /// The templates that only the first release has recorded. In a store that cannot list its
    /// records, only one of the starting template's own shape can be found.
    fn unregistered(
        &self,
        register: &[Registered],
        starting: Option<&Signature>,
    ) -> Result<Vec<Outline>> {
        let own = starting.map(|signature| format!("{SHAPES}{}", signature.shape));
        let mut shapes = match (self.list(SHAPES)?, own) {
            (Some(shapes), _) => shapes,
            (None, Some(own)) => Vec::from_iter(self.read(&own)?.map(|entry| (own, entry.body))),
            (None, None) => Vec::new(),
        };
        // A process that registered a template after we read the register has its shape here too.
        let mut register = register.to_vec();
        self.read_register(&mut register)?;
        let exact = register.iter().filter(|entry| !entry.outline.is_inferred);
        let exact = BTreeSet::from_iter(exact.map(|entry| entry.outline.shape()));
        shapes.retain(|(name, _)| !exact.contains(&name[SHAPES.len()..]));
        if shapes.is_empty() {
            return Ok(Vec::new());
        }

        let counts = self.list("count/")?.into_iter().flatten().map(|(name, _)| name);
        let counts = BTreeSet::from_iter(counts);
        let mut outlines = Vec::new();
        for (name, meaning) in shapes {
            let shape = &name[SHAPES.len()..];
            let has_counts = |prefix: &str| {
                let folder = format!("{prefix}/");
                starting.is_some_and(|own| own.shape == shape && own.count_prefix == prefix)
                    || counts
                        .range(folder.clone()..)
                        .next()
                        .is_some_and(|name| name.starts_with(&folder))
            };
            let inferred = Outline::from_shape(shape, &meaning, has_counts);
            outlines.extend(
                inferred.ok_or_else(|| unreadable(&Key::new(&self.name, &name), &meaning))?,
            );
        }
        outlines.retain(|outline| register.iter().all(|entry| entry.outline != *outline));
        Ok(outlines)
    }

    fn new_entry(
        &self,
        format: &Format,
        outline: &Outline,
        register: &[Registered],
        rules: &OverlapRules,
    ) -> Result<Registered> {
        // Templates that share their counts must go on doing so, so the first one decides.
        let first = register.iter().find(|entry| entry.outline.shares_counts_with(outline));
        let is_older = |&index: &usize| {
            let Registered { outline: other, allows_overlap, .. } = &register[index];
            !allows_overlap && outline.relation(other) == Relation::Aligned
        };
        let continues = match first {
            Some(first) => first.continues.clone(),
            None if rules.allows_overlap || !outline.is_counter() => Vec::new(),
            None => (0..register.len()).filter(is_older).collect(),
        };
        let new = Registered {
            outline: outline.clone(),
            continues,
            allows_overlap: rules.allows_overlap,
        };
        let was_on_record =
            register.iter().any(|e| e.outline.is_inferred && outline.is_within(&e.outline));
        if was_on_record || rules.allows_overlap {
            return Ok(new);
        }

        if let Some(other) = first_clash(&new, register) {
            return Err(self.refuse(format, outline, other));
        }
        // One number cannot continue two counts.
        let is_rival = |a: &Registered, b: &Registered| {
            !share_records(a, b, register) && a.outline.may_share_a_frame(&b.outline)
        };
        for (position, &index) in new.continues.iter().enumerate().filter(|_| first.is_none()) {
            let mut earlier = new.continues[..position].iter();
            if earlier.any(|&other| is_rival(&register[index], &register[other])) {
                return Err(self.refuse(format, outline, &register[index].outline));
            }
        }
        for name in rules.apart_from.iter().filter(|&name| *name != self.name) {
            let other = Self { store: self.store.clone(), name: name.clone() };
            let overlaps = |entry: &Registered| {
                !entry.allows_overlap && outline.relation(&entry.outline) != Relation::Disjoint
            };
            if let Some(entry) = other.templates()?.into_iter().find(overlaps) {
                return Err(other.refuse(format, outline, &entry.outline));
            }
        }
        Ok(new)
    }

    fn refuse(&self, format: &Format, outline: &Outline, other: &Outline) -> Error {
        ErrorKind::NamespaceMismatch.error(format!(
            "{}, so a number could repeat; change back, or give the new template another prefix or \
             length; if the two are for different tables, say so with `allow_overlap`",
            self.describe_clash(format, outline, other)
        ))
    }

    fn describe_clash(&self, format: &Format, outline: &Outline, other: &Outline) -> String {
        format!(
            "the template `{}` and the template `{other}` of namespace `{}` could both print `{}`",
            format.template(),
            self.name,
            outline.shared_text(other, format)
        )
    }
}

fn first_clash<'r>(entry: &Registered, register: &'r [Registered]) -> Option<&'r Outline> {
    // An inferred outline says less about the same template.
    let is_itself = |other: &Registered| {
        other == entry || (other.outline.is_inferred && entry.outline.is_within(&other.outline))
    };
    let other =
        register.iter().find(|other| !is_itself(other) && clashes(entry, other, register))?;
    Some(&other.outline)
}

/// Whether two templates could each issue one text.
fn clashes(a: &Registered, b: &Registered, register: &[Registered]) -> bool {
    if a.allows_overlap || b.allows_overlap {
        return false;
    }
    match a.outline.relation(&b.outline) {
        Relation::Disjoint => false,
        // A namespace never issues one snowflake twice.
        Relation::Aligned => a.outline.is_counter() && !share_records(a, b, register),
        Relation::Conflicting => true,
    }
}

/// Whether two counters draw on the same record for any frame that both print.
fn share_records(a: &Registered, b: &Registered, register: &[Registered]) -> bool {
    let continues = |later: &Registered, earlier: &Registered| {
        later.continues.iter().any(|&index| register[index].outline.covers(&earlier.outline))
    };
    (a.outline.shares_counts_with(&b.outline) && a.continues == b.continues)
        || continues(a, b)
        || continues(b, a)
}
