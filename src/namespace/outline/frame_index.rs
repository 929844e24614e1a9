//! Picks the few templates that could print a frame, by the literals at its two ends.
//!
//! A template that has merged a thousand shops' own would otherwise try them all for each number.

use std::collections::{BTreeSet, HashMap};

use super::frame::{Frame, FrameReader};
use super::typed::SEPARATOR;

#[derive(Debug, Default)]
pub(in crate::namespace) struct FrameIndex {
    /// Separators and padding, which a reader may pass over or supply.
    ignored: BTreeSet<u8>,
    /// The lengths that the two ends have, in any template.
    lengths: BTreeSet<(usize, usize)>,
    by_ends: HashMap<(Vec<u8>, Vec<u8>), Vec<usize>>,
}

impl FrameIndex {
    pub fn new<'r>(readers: impl Iterator<Item = (usize, &'r FrameReader)> + Clone) -> Self {
        let paddings = readers.clone().map(|(_, reader)| reader.padding());
        let mut index =
            Self { ignored: paddings.chain([SEPARATOR as u8]).collect(), ..Self::default() };
        for (id, reader) in readers {
            let [start, end] = reader.end_literals().map(|end| index.without_ignored(end));
            index.lengths.insert((start.len(), end.len()));
            index.by_ends.entry((start, end)).or_default().push(id);
        }
        index
    }

    /// The ids of all the templates that print the frame as it stands, and perhaps of others.
    pub fn candidates(&self, frame: &Frame) -> BTreeSet<usize> {
        let [before, after] = frame.around_count().map(|side| self.without_ignored(side));
        let ends = |&(start, end): &(usize, usize)| {
            Some((before.get(..start)?.to_vec(), after[after.len().checked_sub(end)?..].to_vec()))
        };
        let ids = self.lengths.iter().filter_map(|lengths| self.by_ends.get(&ends(lengths)?));
        ids.flatten().copied().collect()
    }

    fn without_ignored(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        bytes.retain(|byte| !self.ignored.contains(byte));
        bytes
    }
}
