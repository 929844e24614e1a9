//! The older templates whose counts a template continues.
//!
//! A text belongs to the oldest template on record that can print it. A later template that prints
//! the same text with the same count draws on the older one's record, so processes that still run
//! the older template see only a count that has risen. Any other number draws on the record of the
//! template that this one replaces, for the same period and `per=` values.

use std::collections::{BTreeMap, HashMap};

use super::outline::{Frame, FrameIndex, FrameReader};
use super::register::Registered;
use crate::error::{ErrorKind, Result};
use crate::format::{Format, Series};
use crate::text::Text;

/// The older templates whose counts one template continues. Usually there are none.
#[derive(Debug, Default)]
pub(crate) struct Predecessors {
    /// The template's own index in the register.
    own: usize,
    /// It, those and theirs, by index. Empty if there are none.
    all: BTreeMap<usize, Template>,
}

#[derive(Debug)]
struct Template {
    reader: FrameReader,
    /// Those that it continues directly.
    older: Vec<usize>,
    older_by_frame: FrameIndex,
    replaces: Option<usize>,
}

/// The answers so far. Without them, a long run of edits would take exponential time.
type Known = HashMap<(usize, Frame), Option<String>>;

impl Predecessors {
    pub(super) fn new(register: &[Registered], own: usize) -> Result<Self> {
        if register[own].continues.is_empty() && register[own].replaces.is_none() {
            return Ok(Self::default());
        }
        let mut readers = BTreeMap::new();
        for index in Registered::lineage(register, own) {
            let Registered { outline, spans_dates, .. } = &register[index];
            let reader = FrameReader::new(outline.clone(), *spans_dates).ok_or_else(|| {
                ErrorKind::StoreDamaged
                    .error(format!("the template `{outline}` on record is not valid; restore it"))
            })?;
            readers.insert(index, reader);
        }
        let index_older = |index: &usize| {
            FrameIndex::new(register[*index].continues.iter().map(|&id| (id, &readers[&id])))
        };
        let indexes: Vec<_> = readers.keys().map(index_older).collect();
        let all = readers.into_iter().zip(indexes).map(|((index, reader), older_by_frame)| {
            let Registered { continues, replaces, .. } = &register[index];
            (
                index,
                Template { reader, older: continues.clone(), older_by_frame, replaces: *replaces },
            )
        });
        Ok(Self { own, all: all.collect() })
    }

    /// Whether the template prints texts of an older one.
    #[inline]
    pub fn shares_texts(&self) -> bool {
        self.all.get(&self.own).is_some_and(|own| !own.older.is_empty())
    }

    /// The name of an older template's record, if a number draws on one. If the template
    /// [shares texts](Self::shares_texts), `slots` must have its fields and dates printed.
    pub fn record_for(
        &self,
        format: &Format,
        slots: &Text,
        series: &Series,
    ) -> Result<Option<String>> {
        let Some(own) = self.all.get(&self.own) else { return Ok(None) };
        let frame = self.shares_texts().then(|| own.reader.frame_of(format, slots));
        self.resolve(own, frame.as_ref(), series, &mut Known::new())
    }

    fn resolve(
        &self,
        later: &Template,
        frame: Option<&Frame>,
        series: &Series,
        known: &mut Known,
    ) -> Result<Option<String>> {
        if let Some(name) =
            frame.map(|frame| self.by_text(later, frame, known)).transpose()?.flatten()
        {
            return Ok(Some(name));
        }
        let Some(replaced) = later.replaces.map(|index| &self.all[&index]) else { return Ok(None) };
        let frame =
            (!replaced.older.is_empty()).then(|| replaced.reader.frame_in(series)).flatten();
        let inherited = self.resolve(replaced, frame.as_ref(), series, known)?;
        Ok(inherited.or_else(|| Some(replaced.reader.record_name(series))))
    }

    fn by_text(
        &self,
        later: &Template,
        frame: &Frame,
        known: &mut Known,
    ) -> Result<Option<String>> {
        let mut names = Vec::new();
        for index in later.older_by_frame.candidates(frame) {
            names.extend(self.record_in(index, frame, false, known)?);
        }
        names.dedup();
        if let [first, second, ..] = &names[..] {
            return Err(ErrorKind::NamespaceMismatch.error(format!(
                "this number would continue both the counts `{first}` and `{second}`, so it could \
                 repeat one of them; give the template a new prefix"
            )));
        }
        // Where a literal has become a field, the field's other values share the old count too. Of
        // a template for each year, the other years follow the last.
        if names.is_empty() && frame.has_free_bytes() {
            let mut older = later.older.clone();
            if later.reader.spans_dates() {
                older.reverse();
            }
            for index in older {
                if let Some(name) = self.record_in(index, frame, true, known)? {
                    return Ok(Some(name));
                }
            }
        }
        Ok(names.pop())
    }

    /// The record that one template uses for the frame, if it can print it.
    fn record_in(
        &self,
        index: usize,
        frame: &Frame,
        change_free: bool,
        known: &mut Known,
    ) -> Result<Option<String>> {
        let template = &self.all[&index];
        let Some((frame, series)) = template.reader.read(frame, change_free) else {
            return Ok(None);
        };
        let key = (index, frame);
        if !known.contains_key(&key) {
            let inherited = self.resolve(template, Some(&key.1), &series, known)?;
            known.insert(key.clone(), inherited);
        }
        Ok(known
            .get(&key)
            .cloned()
            .flatten()
            .or_else(|| Some(template.reader.record_name(&series))))
    }
}
