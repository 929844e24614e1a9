//! Admits a template to a namespace, so that no number is issued twice whatever templates are used.
//!
//! Each template on record is compared with the new one, by the texts that both can print. Say that
//! `SO-W{counter:5}` is on record. `RF-{counter:5}` shares no text with it, and starts a count of
//! its own. `SO-{channel:web=W|app=A}{counter:5}` also prints `SO-W00042`, and means count 42 by it,
//! so it is recorded as continuing the older count. `SO-W{counter:4}{check}` could print that text
//! for count 4, and is refused.
//!
//! Every check comes before the first write, so a template that is refused leaves no trace.

use chrono::FixedOffset;

use super::clashes::{Standing, share_records};
use super::counts::CountRecords;
use super::outline::{Outline, Relation};
use super::predecessors::Predecessors;
use super::register::Registered;
use super::templates::{Templates, shape_record};
use super::{Entry, Namespace};
use crate::error::{Clash, ClashKind, Error, ErrorKind, Result};
use crate::format::Format;
use crate::template::{Index, Search};
use crate::text::normalize::is_invisible;

/// What the user says of a template.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    /// The namespace must have been used before.
    pub must_exist: bool,
    pub allows_overlap: bool,
    /// Other namespaces whose templates it must not overlap.
    pub apart_from: Vec<String>,
    /// Its numbers exist already, so it is too late to refuse its spelling.
    pub is_adopted: bool,
}

/// A template that has passed every check, and is not on record yet.
pub(crate) struct Admission<'a> {
    namespace: &'a Namespace,
    format: &'a Format,
    rules: &'a Rules,
    /// The register as it will be.
    templates: Templates,
    /// The template's own index in it.
    ours: usize,
    has_shape: bool,
}

impl Namespace {
    /// Fails if no generator may start here. It writes nothing.
    pub fn check_open(&self, starting: Option<&Format>, rules: &Rules) -> Result<()> {
        if rules.must_exist {
            self.check_exists(starting)?;
        }
        self.check_finished()
    }

    /// Fails if the format could repeat a number of one on record. It writes nothing.
    pub fn admit<'a>(&'a self, format: &'a Format, rules: &'a Rules) -> Result<Admission<'a>> {
        if let Some(layout) = format.layout() {
            self.check_layout(&layout)?;
        }
        let outline = Outline::of(format);
        let shape = self.read(&shape_record(&outline))?;
        let mut templates = self.templates_beside(Some(&outline))?;
        let register = &mut templates.entries;
        let is_on_record = |entry: &Registered| entry.outline.is_same_template(&outline);
        if !rules.is_adopted && !register.iter().any(is_on_record) {
            check_spelling(format, &outline, register)?;
        }
        // An entry that allowed overlap was never compared with the others.
        let was_checked = register.iter().any(|e| is_on_record(e) && !e.allows_overlap);
        let standing = if was_checked { Standing::OnRecord } else { Standing::New };

        // An inferred entry, or one with the other setting, gets an exact one beside it.
        let is_ours = |entry: &Registered| {
            entry.outline == outline && entry.allows_overlap == rules.allows_overlap
        };
        let ours = register.iter().position(is_ours).unwrap_or_else(|| {
            register.push(new_entry(&outline, register, rules));
            register.len() - 1
        });
        let entry = &register[ours];
        let clash = standing.first_clash(entry, register.iter(), register);
        let rival = || rival(entry, register).filter(|_| standing == Standing::New);
        if let Some(other) = clash.or_else(rival) {
            return Err(self.refuse(format, other, standing, rules.allows_overlap));
        }
        if let Some(shape) = shape.as_ref().filter(|_| !rules.allows_overlap) {
            self.check_zone(format, &outline, shape)?;
        }
        for name in rules.apart_from.iter().filter(|&name| *name != self.name) {
            Self::new(self.store.clone(), name.clone())?.check_apart(format, entry, standing)?;
        }
        Ok(Admission {
            namespace: self,
            format,
            rules,
            templates,
            ours,
            has_shape: shape.is_some(),
        })
    }

    /// A `{snowflake}` is unique in any zone, so its outline names none. But the date beside it
    /// must still be read in the zone that printed it.
    fn check_zone(&self, format: &Format, outline: &Outline, shape: &Entry) -> Result<()> {
        match shape.get_optional("offset")? {
            Some::<FixedOffset>(first)
                if outline.is_snowflake() && first != format.reference_offset() =>
            {
                let example = format.example().into();
                let (template, other) = (format.template().into(), outline.to_string());
                let clash = Clash { kind: ClashKind::Zone, template, other, example };
                let error = ErrorKind::NamespaceMismatch.error(format!(
                    "the template `{}` of namespace `{}` was first used in a zone of another reference \
                     offset, {first}, so its numbers would no longer be read alike; change the zone back",
                    clash.template, self.name
                ));
                Err(error.about(clash))
            }
            _ => Ok(()),
        }
    }

    /// `entry` is of another namespace, so it shares no count or worker with this one.
    fn check_apart(&self, format: &Format, entry: &Registered, standing: Standing) -> Result<()> {
        let register = self.templates()?;
        if register.is_empty() {
            self.check_has_records().map_err(|error| error.context("`apart_from`"))?;
        }
        let overlaps = |other: &&Registered| {
            standing.relation(&entry.outline, &other.outline) != Relation::Disjoint
                && !entry.allows_overlap
                && !standing.is_kept_apart(other, &register)
        };
        let other = register.iter().find(overlaps);
        other.map_or(Ok(()), |other| Err(self.refuse(format, &other.outline, standing, false)))
    }

    fn refuse(
        &self,
        format: &Format,
        other: &Outline,
        standing: Standing,
        is_kept_apart: bool,
    ) -> Error {
        let outline = Outline::of(format);
        let clash = Clash {
            kind: outline.difference(other),
            template: format.template().into(),
            other: other.to_string(),
            example: outline.shared_text(other, format),
        };
        let as_typed = match outline.relation_as_printed(other) {
            Relation::Disjoint => ", apart from case and separators",
            _ => "",
        };
        let difference = match clash.kind {
            ClashKind::Text => "",
            ClashKind::Alphabet => ", but write the id in different alphabets",
            ClashKind::Scrambling => ", but one has another scrambling key or option, or none",
            ClashKind::Zone => ", but one is in a zone of another reference offset",
            ClashKind::Per => ", but do not keep their counts for the same fields",
            ClashKind::Reset => ", but restart their counts at different times",
        };
        let fix = match standing {
            Standing::New => "change back, or give the new template another prefix or length",
            Standing::OnRecord => "both have been used, so go on with another prefix or length",
        };
        let unless = if is_kept_apart {
            ""
        } else {
            "; if the two are for different tables, say so with `allow_overlap` or --allow-overlap"
        };
        let Clash { template, other, example, .. } = &clash;
        let error = ErrorKind::NamespaceMismatch.error(format!(
            "the template `{template}` and the template `{other}` of namespace `{}` could both print \
             `{example}`{as_typed}{difference}, so a number could repeat; {fix}{unless}",
            self.name
        ));
        error.about(clash)
    }
}

impl Admission<'_> {
    /// Puts the template on record. If another process gets in first, it is checked again.
    pub fn record(mut self) -> Result<CountRecords> {
        let Self { namespace, format, rules, .. } = self;
        while !self.append_entries()? {
            self = namespace.admit(format, rules)?;
        }
        if let Some(layout) = format.layout() {
            namespace.remember_layout(&layout)?;
        }
        let register = &self.templates.entries;
        let outline = &register[self.ours].outline;
        if !self.has_shape {
            let meaning = outline.stored_meaning(format.reference_offset());
            if namespace.create(&shape_record(outline), &meaning)? != meaning {
                return namespace.admit(format, rules)?.record();
            }
        }
        Ok(CountRecords::new(format.clone(), outline, Predecessors::new(register, self.ours)?))
    }

    /// Those that were known only by their shapes come first, since ours may refer to them.
    fn append_entries(&self) -> Result<bool> {
        for index in self.templates.registered..=self.ours {
            if !self.namespace.append(index, &self.templates.entries[index])? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn new_entry(outline: &Outline, register: &[Registered], rules: &Rules) -> Registered {
    let is_older = |&index: &usize| {
        let Registered { outline: other, allows_overlap, .. } = &register[index];
        !allows_overlap && outline.relation_as_typed(other) == Relation::Aligned
    };
    // Templates that share their counts must go on doing so, so the first one decides.
    let continues = match register.iter().find(|entry| entry.outline.shares_counts_with(outline)) {
        Some(first) => first.continues.clone(),
        None if rules.allows_overlap || !outline.is_counter() => Vec::new(),
        None => (0..register.len()).filter(is_older).collect(),
    };
    Registered { outline: outline.clone(), continues, allows_overlap: rules.allows_overlap }
}

/// One number cannot continue two counts. This finds the second of two that it would.
fn rival<'r>(entry: &Registered, register: &'r [Registered]) -> Option<&'r Outline> {
    let first = register.iter().find(|other| other.outline.shares_counts_with(&entry.outline));
    if first != Some(entry) {
        // They were checked with the first template that shared these counts.
        return None;
    }
    let mut earlier = Index::default();
    for &index in &entry.continues {
        let (second, frames) = (&register[index], register[index].outline.frames());
        let is_rival = |first: &Registered| {
            !share_records(second, first, register)
                && Search::new([&frames, &first.outline.frames()], |_, _| true)
                    .common_text()
                    .is_some()
        };
        if earlier.alike(&frames).into_iter().any(|first| is_rival(&register[first])) {
            return Some(&second.outline);
        }
        earlier.insert(&frames, index);
    }
    None
}

/// Spellings that still parse, for the sake of numbers that have them.
fn check_spelling(format: &Format, outline: &Outline, register: &[Registered]) -> Result<()> {
    let refuse = |problem: &str| {
        Err(ErrorKind::Template.error(format!("the template `{}` {problem}", format.template())))
    };
    let printed = &format.plan().stencil().pieces;
    let mut ends = [printed.first(), printed.last()].into_iter().flatten();
    let is_blank = |character: char| character.is_whitespace() || is_invisible(character);
    if ends.any(|piece| piece.literal().is_some_and(is_blank)) {
        return refuse("or its mask has a space at its start or end, which nobody sees; remove it");
    }
    let is_same_series = |entry: &Registered| {
        entry.outline.shares_one_permutation()
            && (entry.outline.shares_counts_with(outline)
                || entry.outline.relation_as_typed(outline) == Relation::Aligned)
    };
    if outline.shares_one_permutation() && !register.iter().any(is_same_series) {
        return refuse(
            "scrambles every `per=` value alike, so one tenant could read another's counts; write \
             `scrambled=each`",
        );
    }
    Ok(())
}
