//! Fits input whose groups have too few leading zeros, or too many: `SO-427` for `SO-00427`.

use crate::format::{Format, OrderNumber};
use crate::template::{Cell, Holds, Pattern};
use crate::text::normalize::Keystroke;
use crate::text::{FILLER, Place, Text};

/// What people and programs put between a prefix and its digits, as in `INV #4`.
pub(crate) const AFTER_PREFIX: [char; 5] = ['#', '№', ':', '=', '+'];

/// How the typed groups differ from the format's. They never differ in both ways, which keeps the
/// readings few.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grouping {
    AsPrinted,
    /// A group has a separator inside it.
    Split,
    Repadded,
}

/// One way in which the first keystrokes fill the pattern.
pub(crate) struct Repadding<'a> {
    pub padded: &'a Text,
    pub taken: usize,
    pub grouping: Grouping,
}

/// Where a search begins.
pub(crate) struct Start {
    pub cell: usize,
    /// It has the cells before that one.
    pub padded: Text,
    pub may_repad: bool,
}

/// The valid numbers that all of `keys` spell from `first_cell` on, whatever their padding.
pub(super) fn whole_repaddings(
    format: &Format,
    first_cell: usize,
    keys: &[Keystroke],
) -> Vec<OrderNumber> {
    let mut numbers = Vec::new();
    let accept = |cell: &Cell, key: &Keystroke| cell.holds.interpret(key.character);
    let pattern = format.as_typed();
    let start = Start { cell: first_cell, padded: pattern.blank(), may_repad: true };
    repaddings(pattern, start, keys, &accept, &mut |fit| {
        if fit.taken == keys.len() {
            numbers.extend(format.read_valid(fit.padded).map(|parts| parts.into_number()));
        }
    });
    numbers
}

/// Gives `found` each way in which the first of `keys` fill the pattern. Any group may be repadded.
pub(crate) fn repaddings(
    pattern: &Pattern,
    Start { cell, padded, may_repad }: Start,
    keys: &[Keystroke],
    accept: &dyn Fn(&Cell, &Keystroke) -> Option<char>,
    found: &mut dyn FnMut(Repadding<'_>),
) {
    let start = Progress { cell, key: 0, grouping: Grouping::AsPrinted, is_repadding: false };
    Search { pattern, keys, padded, may_repad, accept, found }.go_on(start);
}

struct Search<'a> {
    pattern: &'a Pattern,
    keys: &'a [Keystroke],
    padded: Text,
    may_repad: bool,
    accept: &'a dyn Fn(&Cell, &Keystroke) -> Option<char>,
    found: &'a mut dyn FnMut(Repadding<'_>),
}

#[derive(Clone, Copy)]
struct Progress {
    cell: usize,
    key: usize,
    grouping: Grouping,
    /// Whether the current group is repadded, and so must end where the typed one does.
    is_repadding: bool,
}

impl Search<'_> {
    fn go_on(&mut self, mut at: Progress) {
        let cells = self.pattern.cells();
        let Some(cell) = cells.get(at.cell) else {
            let fit = Repadding { padded: &self.padded, taken: at.key, grouping: at.grouping };
            return (self.found)(fit);
        };
        if cell.optional > 0 {
            self.padded.slot(Place::new(cell.offset..cell.offset + cell.optional)).fill(FILLER);
            self.go_on(Progress { cell: at.cell + cell.optional, ..at });
        }
        let Some(key) = self.keys.get(at.key) else { return };
        if !cell.starts_group {
            match at.grouping {
                Grouping::Repadded if key.is_separated() => return,
                Grouping::AsPrinted if key.is_separated() => at.grouping = Grouping::Split,
                _ => {}
            }
            return self.take(at);
        }

        if at.is_repadding && !key.is_separated() && cells[at.cell - 1].holds.admits(key.character)
        {
            return;
        }
        at.is_repadding = false;
        if at.cell == self.pattern.prefix_length()
            && at.key > 0
            && !cell.holds.admits(key.character)
        {
            at.key += usize::from(AFTER_PREFIX.contains(&key.character));
        }
        self.take(at);
        let lacks_delimiter = cell.is_delimited && !key.is_separated();
        if self.may_repad
            && at.grouping != Grouping::Split
            && cell.may_be_padding
            && !lacks_delimiter
        {
            self.repad(Progress { grouping: Grouping::Repadded, is_repadding: true, ..at });
        }
    }

    fn repad(&mut self, at: Progress) {
        let (cells, keys) = (self.pattern.cells(), self.keys);
        for (index, pair) in cells.windows(2).enumerate().skip(at.cell) {
            if !pair[0].may_be_padding || pair[1].starts_group || pair[1].optional > 0 {
                break;
            }
            self.put(&pair[0], '0');
            self.take(Progress { cell: index + 1, ..at });
        }
        for (index, pair) in keys.windows(2).enumerate().skip(at.key) {
            if pair[0].character != '0' || pair[1].is_separated() {
                break;
            }
            self.take(Progress { key: index + 1, ..at });
        }
    }

    /// Fills one cell with one keystroke, and goes on.
    fn take(&mut self, at: Progress) {
        let cell = &self.pattern.cells()[at.cell];
        if let Some(character) = self.keys.get(at.key).and_then(|key| (self.accept)(cell, key)) {
            self.put(cell, character);
            self.go_on(Progress { cell: at.cell + 1, key: at.key + 1, ..at });
        }
    }

    fn put(&mut self, cell: &Cell, character: char) {
        if let Holds::Token(_) = cell.holds {
            self.padded.set(cell.offset, character as u8);
        }
    }
}
