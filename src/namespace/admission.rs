//! Admits a template to a namespace, so that no number is issued twice whatever templates are used.
//!
//! Each template on record is compared with the new one, by the texts that both can print. Say that
//! `SO-W{counter:5}` is on record. `RF-{counter:5}` shares no text with it, and starts a count of
//! its own. `SO-{channel:web=W|app=A}{counter:5}` also prints `SO-W00042`, and means count 42 by it,
//! so it is recorded as continuing the older count. `SO-W{counter:4}{check}` could print that text
//! for count 4, and is refused.
//!
//! The formats that one replaces are admitted ahead of it, oldest first.
//!
//! Every check comes before the first write, so a template that is refused leaves no trace.

use std::collections::BTreeSet;
use std::ptr;

use chrono::FixedOffset;

use super::clashes::Standing;
use super::counts::CountRecords;
use super::history::{carries_count_on, keeps_counts};
use super::new_template::{check_spelling, new_entry, rival};
use super::outline::{Outline, Relation};
use super::predecessors::Predecessors;
use super::register::Registered;
use super::templates::{Templates, shape_record};
use super::{Entry, Namespace};
use crate::error::{Clash, ClashKind, ErrorKind, Result};
use crate::format::Format;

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

/// A format that has passed every check, and is not on record yet.
pub(crate) struct Admission<'a> {
    namespace: &'a Namespace,
    format: &'a Format,
    rules: &'a Rules,
    /// The register as it will be.
    templates: Templates,
    /// Those of its history that go on record, oldest first. The last is the format itself.
    placed: Vec<Placed<'a>>,
}

struct Placed<'a> {
    format: &'a Format,
    /// In the register.
    index: usize,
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
        let mut templates = self.templates_beside(Some(&Outline::of(format)))?;
        let mut placed: Vec<Placed<'a>> = Vec::new();
        let (history, known): (Vec<_>, _) = (format.history().collect(), templates.entries.len());
        for &earlier in history[1..].iter().rev() {
            if keeps_counts(format) && keeps_counts(earlier) {
                placed.push(self.place_earlier(
                    earlier,
                    placed.last(),
                    rules,
                    &mut templates.entries,
                )?);
            } else if !rules.allows_overlap {
                self.check_unrecorded(format, earlier)?;
            }
        }
        let own = self.place(format, placed.last(), rules, &mut templates.entries)?;
        if rules.must_exist {
            self.check_history_is_known(format, &placed, own.index, known)?;
        }
        placed.push(own);
        Ok(Admission { namespace: self, format, rules, templates, placed })
    }

    /// A replaced template goes on record too, so that its own processes find their counts in use.
    fn place_earlier<'a>(
        &self,
        format: &'a Format,
        before: Option<&Placed<'_>>,
        rules: &Rules,
        register: &mut Vec<Registered>,
    ) -> Result<Placed<'a>> {
        format
            .check_has_key()
            .map_err(|error| error.context(format_args!("`{}`", format.template())))?;
        let outline = Outline::of(format);
        match register.iter().rposition(|entry| entry.outline.is_same_template(&outline)) {
            Some(index) => Ok(Placed { format, index, has_shape: true }),
            None => {
                let rules = Rules { is_adopted: true, apart_from: Vec::new(), ..*rules };
                self.place(format, before, &rules, register)
            }
        }
    }

    /// Finds the template's entry, or adds one. `before` is the last of its history to be placed.
    fn place<'a>(
        &self,
        format: &'a Format,
        before: Option<&Placed<'_>>,
        rules: &Rules,
        register: &mut Vec<Registered>,
    ) -> Result<Placed<'a>> {
        let outline = Outline::of(format);
        let shape = self.read(&shape_record(&outline))?;
        let is_on_record = |entry: &Registered| entry.outline.is_same_template(&outline);
        let is_new = !register.iter().any(is_on_record);
        if is_new && !rules.is_adopted {
            check_spelling(format, &outline, register)?;
        }
        // An entry that allowed overlap was never compared with the others.
        let was_checked = register.iter().any(|e| is_on_record(e) && !e.allows_overlap);
        let standing = if was_checked { Standing::OnRecord } else { Standing::New };
        let replaced =
            before.filter(|before| format.replaced().is_some_and(|r| ptr::eq(r, before.format)));
        let carried = replaced.filter(|earlier| carries_count_on(format, earlier.format));

        // An inferred entry, or one with the other setting, gets an exact one beside it.
        let is_ours = |entry: &Registered| {
            entry.outline == outline && entry.allows_overlap == rules.allows_overlap
        };
        let index = register.iter().position(is_ours).unwrap_or(register.len());
        if index == register.len() {
            let replaces = carried.map(|earlier| self.newest_in_use(earlier.index, register));
            let replaces = replaces.transpose()?;
            register.push(new_entry(&outline, replaces, register, rules.allows_overlap));
        }
        let entry = &register[index];
        let clash = standing.first_clash(entry, register.iter(), register);
        let rival = || rival(entry, register).filter(|_| standing == Standing::New);
        let miscounted = || {
            let earlier =
                replaced.filter(|earlier| is_new && entry.continues.contains(&earlier.index));
            let earlier = &register[earlier?.index].outline;
            outline.divides_counts_unlike(earlier).then_some(earlier)
        };
        if let Some(other) = clash.or_else(rival).or_else(miscounted) {
            return Err(self.refuse(format, other, standing, rules.allows_overlap));
        }
        if let Some(earlier) = carried {
            self.check_carries_on(format, index, earlier, register)?;
        }
        if let Some(shape) = shape.as_ref().filter(|_| !rules.allows_overlap) {
            self.check_zone(format, &outline, shape)?;
        }
        for name in rules.apart_from.iter().filter(|&name| *name != self.name) {
            Self::new(self.store.clone(), name.clone())?.check_apart(format, entry, standing)?;
        }
        Ok(Placed { format, index, has_shape: shape.is_some() })
    }

    /// A mistyped `replaces` names a template that was never used, so the count would start at 1.
    /// `known` entries were there before.
    fn check_history_is_known(
        &self,
        format: &Format,
        history: &[Placed<'_>],
        own: usize,
        known: usize,
    ) -> Result<()> {
        let is_all_new = own >= known && history.iter().all(|placed| placed.index >= known);
        let cause = "that template has never been used there; correct its spelling, or start once \
                     without `existing`";
        match history.last().map(|placed| placed.format) {
            Some(earlier) if is_all_new && !earlier.is_read_only() => {
                Err(self.refuse_to_replace(format, earlier, cause))
            }
            _ => Ok(()),
        }
    }

    /// A template that was first started without `replaces` has counts of its own, and processes may
    /// be drawing on them. Once it has issued, it goes on with those. Before, it would start at 1.
    fn check_carries_on(
        &self,
        format: &Format,
        index: usize,
        earlier: &Placed<'_>,
        register: &[Registered],
    ) -> Result<()> {
        let prefixes = |index| -> BTreeSet<_> {
            let lineage = Registered::lineage(register, index).into_iter();
            lineage.map(|index| register[index].outline.count_prefix()).collect()
        };
        let ours = prefixes(index);
        if !ours.is_disjoint(&prefixes(earlier.index)) {
            return Ok(());
        }
        for prefix in ours {
            if self.may_have_counts(&prefix)? {
                return Ok(());
            }
        }
        let cause = "it has been started without `replaces`, so it has a count of its own, which would \
                     begin again; leave `replaces` out while you call `set_next` or `set-next` once";
        Err(self.refuse_to_replace(format, earlier.format, cause))
    }

    /// A replaced format that has no counts here is not put on record, but its texts are taken.
    fn check_unrecorded(&self, format: &Format, earlier: &Format) -> Result<()> {
        let other = Outline::of(earlier);
        match Outline::of(format).relation_as_printed(&other) {
            Relation::Disjoint => Ok(()),
            Relation::Aligned
                if format.layout().is_some() && format.layout() == earlier.layout() =>
            {
                Ok(())
            }
            _ => Err(self.refuse(format, &other, Standing::New, false)),
        }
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
}

impl Admission<'_> {
    /// Puts the format on record. If another process gets in first, it is checked again.
    pub fn record(mut self) -> Result<Self> {
        let Self { namespace, format, rules, .. } = self;
        while !self.append_entries()? {
            self = namespace.admit(format, rules)?;
        }
        if let Some(layout) = format.layout() {
            namespace.remember_layout(&layout)?;
        }
        for placed in self.placed.iter().filter(|placed| !placed.has_shape) {
            let outline = &self.templates.entries[placed.index].outline;
            let meaning = outline.stored_meaning(placed.format.reference_offset());
            if namespace.create(&shape_record(outline), &meaning)? != meaning {
                return namespace.admit(format, rules)?.record();
            }
        }
        if keeps_counts(format) {
            namespace.note_range(format, &Outline::of(format))?;
        }
        Ok(self)
    }

    /// Where the format's numbers find their counts.
    pub fn counts(&self) -> Result<CountRecords> {
        self.counts_of(&self.placed[self.placed.len() - 1])
    }

    /// The same for each format of the history that keeps counts here.
    pub fn counts_of_history(&self) -> Result<Vec<CountRecords>> {
        let counters = self.placed.iter().filter(|placed| keeps_counts(placed.format));
        counters.map(|placed| self.counts_of(placed)).collect()
    }

    fn counts_of(&self, &Placed { format, index, .. }: &Placed<'_>) -> Result<CountRecords> {
        let register = &self.templates.entries;
        let predecessors = Predecessors::new(register, index)?;
        Ok(CountRecords::new(format.clone(), &register[index].outline, predecessors))
    }

    /// Those that were known only by their shapes come first, since ours may refer to them.
    fn append_entries(&self) -> Result<bool> {
        let last = self.placed.iter().map(|placed| placed.index).fold(0, usize::max);
        for index in self.templates.registered..=last {
            if !self.namespace.append(index, &self.templates.entries[index])? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
