//! Lays keystrokes in the cells of a pattern, in every way that they fit. It serves exact input,
//! typed input, suggestions and `find`.

use std::ops::ControlFlow;

use super::pattern::{Cell, Holds, Pattern};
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

/// What may differ from the printed number, beyond what the cells accept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(crate) enum Leeway {
    None,
    /// One of [`AFTER_PREFIX`] may follow the prefix.
    Mark,
    /// That, and a group may have too few leading zeros or too many: `SO-427` for `SO-00427`.
    Padding,
}

/// One way in which the first keystrokes fill the pattern.
pub(crate) struct Fit<'a> {
    pub padded: &'a Text,
    pub taken: usize,
    pub grouping: Grouping,
}

/// Where a search begins.
pub(crate) struct Start {
    pub cell: usize,
    /// It has the cells before that one.
    pub padded: Text,
    pub leeway: Leeway,
}

/// A keystroke and a cell, by index: the furthest pair that did not fit. Either may be past the end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mismatch {
    pub key: usize,
    pub cell: usize,
}

/// Gives the character that a cell takes a keystroke for.
type Accept<'a> = &'a dyn Fn(&Cell, &Keystroke) -> Option<char>;

impl Pattern {
    /// Gives `found` each way in which the first of `keys` fill the pattern, shorter tokens first,
    /// until it breaks.
    pub fn fit(
        &self,
        Start { cell, padded, leeway }: Start,
        keys: &[Keystroke],
        accept: Accept<'_>,
        found: &mut dyn FnMut(Fit<'_>) -> ControlFlow<()>,
    ) -> Mismatch {
        let furthest = Mismatch::default();
        let mut search = Search { pattern: self, keys, padded, leeway, accept, found, furthest };
        let start = Progress { cell, key: 0, grouping: Grouping::AsPrinted, is_repadding: false };
        let _ = search.go_on(start);
        search.furthest
    }

    /// Like `fit`, for the ways that take every keystroke and need no leeway.
    pub fn fit_all(
        &self,
        keys: &[Keystroke],
        accept: Accept<'_>,
        mut found: impl FnMut(&Text) -> ControlFlow<()>,
    ) -> Mismatch {
        let start = Start { cell: 0, padded: self.blank(), leeway: Leeway::None };
        self.fit(start, keys, accept, &mut |fit| {
            if fit.taken == keys.len() { found(fit.padded) } else { ControlFlow::Continue(()) }
        })
    }
}

struct Search<'a> {
    pattern: &'a Pattern,
    keys: &'a [Keystroke],
    padded: Text,
    leeway: Leeway,
    accept: Accept<'a>,
    found: &'a mut dyn FnMut(Fit<'_>) -> ControlFlow<()>,
    furthest: Mismatch,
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
    fn go_on(&mut self, mut at: Progress) -> ControlFlow<()> {
        let cells = self.pattern.cells();
        let Some(cell) = cells.get(at.cell) else {
            (self.found)(Fit { padded: &self.padded, taken: at.key, grouping: at.grouping })?;
            return self.give_up(at);
        };
        if cell.optional > 0 {
            self.padded.slot(Place::new(cell.offset..cell.offset + cell.optional)).fill(FILLER);
            self.go_on(Progress { cell: at.cell + cell.optional, ..at })?;
        }
        let Some(key) = self.keys.get(at.key) else { return self.give_up(at) };
        if !cell.starts_group {
            match at.grouping {
                Grouping::Repadded if key.is_separated() => return self.give_up(at),
                Grouping::AsPrinted if key.is_separated() => at.grouping = Grouping::Split,
                _ => {}
            }
            return self.take(at);
        }

        if at.is_repadding && !key.is_separated() && cells[at.cell - 1].holds.admits(key.character)
        {
            return self.give_up(at);
        }
        at.is_repadding = false;
        if self.leeway >= Leeway::Mark
            && at.cell == self.pattern.prefix_length()
            && at.key > 0
            && !cell.holds.admits(key.character)
        {
            at.key += usize::from(AFTER_PREFIX.contains(&key.character));
        }
        self.take(at)?;
        let lacks_delimiter = cell.is_delimited && !key.is_separated();
        if self.leeway == Leeway::Padding
            && at.grouping != Grouping::Split
            && cell.may_be_padding
            && !lacks_delimiter
        {
            self.repad(Progress { grouping: Grouping::Repadded, is_repadding: true, ..at })?;
        }
        ControlFlow::Continue(())
    }

    fn repad(&mut self, at: Progress) -> ControlFlow<()> {
        let (cells, keys) = (self.pattern.cells(), self.keys);
        for (index, pair) in cells.windows(2).enumerate().skip(at.cell) {
            if !pair[0].may_be_padding || pair[1].starts_group || pair[1].optional > 0 {
                break;
            }
            self.put(&pair[0], '0');
            self.take(Progress { cell: index + 1, ..at })?;
        }
        for (index, pair) in keys.windows(2).enumerate().skip(at.key) {
            if pair[0].character != '0' || pair[1].is_separated() {
                break;
            }
            self.take(Progress { key: index + 1, ..at })?;
        }
        ControlFlow::Continue(())
    }

    /// Fills one cell with one keystroke, and goes on.
    fn take(&mut self, at: Progress) -> ControlFlow<()> {
        let cell = &self.pattern.cells()[at.cell];
        let Some(character) = self.keys.get(at.key).and_then(|key| (self.accept)(cell, key)) else {
            return self.give_up(at);
        };
        self.put(cell, character);
        self.go_on(Progress { cell: at.cell + 1, key: at.key + 1, ..at })
    }

    /// Ends this way, and lets the search try the others.
    fn give_up(&mut self, Progress { key, cell, .. }: Progress) -> ControlFlow<()> {
        if key >= self.furthest.key {
            self.furthest = Mismatch { key, cell };
        }
        ControlFlow::Continue(())
    }

    fn put(&mut self, cell: &Cell, character: char) {
        if let Holds::Token(_) = cell.holds {
            self.padded.set(cell.offset, character as u8);
        }
    }
}
