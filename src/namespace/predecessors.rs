//! The older templates whose counts a template continues.
//!
//! A text belongs to the oldest template on record that can print it. A later template that prints
//! the same text with the same count draws on the older one's record, so processes that still run
//! the older template see only a count that has risen.

use std::collections::{BTreeMap, HashMap, btree_map};

use super::outline::{Frame, FrameReader};
use super::register::Registered;
use crate::error::{ErrorKind, Result};
use crate::format::Format;
use crate::text::Text;

/// The older templates whose counts one template continues. Usually there are none.
#[derive(Debug, Default)]
pub(crate) struct Predecessors {
    /// The template's own index in the register.
    own: usize,
    /// It, those and theirs, by index, each with its own direct ones. Empty if there are none.
    all: BTreeMap<usize, (FrameReader, Vec<usize>)>,
}

/// The answers so far. Without them, a long run of edits would take exponential time.
type Known = HashMap<(usize, Frame), Option<String>>;

impl Predecessors {
    pub(super) fn new(register: &[Registered], own: usize) -> Result<Self> {
        if register[own].continues.is_empty() {
            return Ok(Self::default());
        }
        let (mut all, mut waiting) = (BTreeMap::new(), vec![own]);
        while let Some(index) = waiting.pop() {
            let Registered { outline, continues, .. } = &register[index];
            let btree_map::Entry::Vacant(entry) = all.entry(index) else { continue };
            let reader = FrameReader::new(outline.clone()).ok_or_else(|| {
                ErrorKind::StoreDamaged
                    .error(format!("the template `{outline}` on record is not valid; restore it"))
            })?;
            entry.insert((reader, continues.clone()));
            waiting.extend(continues);
        }
        Ok(Self { own, all })
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The name of an older template's record, if a number draws on one. `slots` has its fields and
    /// dates printed.
    pub fn record_for(&self, format: &Format, slots: &Text) -> Result<Option<String>> {
        let Some((reader, direct)) = self.all.get(&self.own) else { return Ok(None) };
        self.resolve(direct, &reader.frame_of(format, slots), &mut Known::new())
    }

    fn resolve(&self, older: &[usize], frame: &Frame, known: &mut Known) -> Result<Option<String>> {
        let mut names = Vec::new();
        for &index in older {
            names.extend(self.record_in(index, frame, false, known)?);
        }
        names.dedup();
        if let [first, second, ..] = &names[..] {
            return Err(ErrorKind::NamespaceMismatch.error(format!(
                "this number would continue both the counts `{first}` and `{second}`, so it could \
                 repeat one of them; give the template a new prefix"
            )));
        }
        // Where a literal has become a field, the field's other values share the old count too.
        for &index in older {
            if names.is_empty() {
                names.extend(self.record_in(index, frame, true, known)?);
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
        let Some((reader, older)) = self.all.get(&index) else { return Ok(None) };
        let Some((frame, own)) = reader.read(frame, change_free) else { return Ok(None) };
        let key = (index, frame);
        if !known.contains_key(&key) {
            let inherited = self.resolve(older, &key.1, known)?;
            known.insert(key.clone(), inherited);
        }
        Ok(known.get(&key).cloned().flatten().or(Some(own)))
    }
}
