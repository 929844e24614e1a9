//! Fits input to a format, character by character. It serves exact input, typed input and `find`.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use crate::text::normalize::{self, Keystroke, Separators};
use crate::text::{Chars, FILLER, Place, Text};
use crate::token::{Content, Role, Stencil};

/// One character of a format's numbers.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub holds: Holds,
    /// Its offset in the padded text, in bytes.
    pub offset: usize,
    /// How many characters of the printed number directly before it typed input may leave out.
    pub skipped: usize,
    /// Their kinds.
    pub separators: Separators,
    /// Whether those separators settle where a token of varying length begins.
    pub is_delimited: bool,
    /// Whether it comes after the first character of a token of varying length.
    pub continues_varying: bool,
    /// If the token may end before this cell, how many cells are then left out. Otherwise 0.
    pub optional: usize,
    /// Whether a reader sees a new group of characters begin here, as at `0` in `SO-0042` or
    /// `SO0042`. Each letter of a literal is a group.
    pub starts_group: bool,
    /// Whether a zero here could be padding.
    pub may_be_padding: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holds {
    Literal(char),
    Token(Chars),
}

impl Holds {
    #[inline]
    pub fn admits(self, character: char) -> bool {
        match self {
            Self::Literal(literal) => literal == character,
            Self::Token(chars) => chars.contains(character),
        }
    }

    /// The character meant: itself, or else the digit or letter that it looks like.
    #[inline]
    pub fn interpret(self, character: char) -> Option<char> {
        if self.admits(character) { Some(character) } else { self.look_alike(character) }
    }

    /// Whether it takes `character` as itself or as a letter of another script, and not as a digit
    /// that it looks like.
    #[inline]
    pub fn takes_as_typed(self, character: char) -> bool {
        self.interpret(character).is_some_and(|meant| meant == character || !meant.is_ascii_digit())
    }

    fn look_alike(self, character: char) -> Option<char> {
        match (self, normalize::shape(character)) {
            (Self::Literal(literal), shape) if normalize::shape(literal) == shape => Some(literal),
            (_, shape) if self.admits(shape) => Some(shape),
            (_, 'O') if self.admits('0') => Some('0'),
            (_, 'I' | 'L') if self.admits('1') => Some('1'),
            _ => None,
        }
    }

    pub fn is_literal_letter(self) -> bool {
        matches!(self, Self::Literal(literal) if literal.is_alphabetic())
    }

    fn admits_a_digit(self) -> bool {
        self.is_digit() || matches!(self, Self::Token(chars) if chars.overlaps(Chars::DIGITS))
    }

    pub fn is_digit(self) -> bool {
        match self {
            Self::Literal(literal) => literal.is_ascii_digit(),
            Self::Token(chars) => chars.is_within(Chars::DIGITS),
        }
    }
}

/// The characters that input must supply, in order.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    cells: Vec<Cell>,
    stencil: Text,
    min_length: usize,
    /// What counts as a separator beyond the usual ones.
    mask_punctuation: String,
    allows_look_alikes: bool,
    has_check: bool,
    has_letters: bool,
    /// The ASCII characters that some cell takes, as bits. Only a search of free text needs them.
    takes: OnceLock<u128>,
    prefix_length: usize,
}

/// One way in which the start of the input fills the pattern.
struct Fit<'a, I> {
    padded: &'a Text,
    rest: I,
}

/// A keystroke and a cell, by index: the furthest pair that did not fit. Either may be past the end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mismatch {
    pub key: usize,
    pub cell: usize,
}

impl Pattern {
    pub fn as_printed(stencil: &Stencil) -> Self {
        Self::new(stencil, normalize::verbatim(stencil.text.as_str()))
    }

    /// The format's own literals go through the same folding as the input.
    pub fn as_typed(stencil: &Stencil) -> Self {
        let punctuation = stencil.pieces.iter().filter_map(|piece| match piece.content {
            Content::Punctuation(character) => normalize::fold(character),
            _ => None,
        });
        // Belgian references are written between either `+++` or `***`.
        let mask_punctuation = punctuation.collect::<String>().replace('+', "+*");
        let keys = normalize::significant(stencil.text.as_str(), &mask_punctuation);
        Self { mask_punctuation, allows_look_alikes: true, ..Self::new(stencil, keys.into_iter()) }
    }

    fn new(stencil: &Stencil, keys: impl Iterator<Item = Keystroke>) -> Self {
        let mut cells: Vec<Cell> = Vec::new();
        let mut after_last_varying = None;
        for key in keys {
            let offset = key.span.start;
            let piece = stencil.pieces.iter().find(|piece| piece.place.range().contains(&offset));
            let Some(piece) = piece else { continue };
            let column = offset - piece.place.range().start;
            let holds = match piece.literal() {
                Some(_) => Holds::Literal(key.character),
                None => Holds::Token(piece.chars_at(column)),
            };
            let continues_group = |previous: &Cell| {
                let turns_to_digits = holds.is_digit() && !previous.holds.is_digit();
                let is_alike = previous.holds.admits_a_digit() && holds.admits_a_digit();
                let is_check = matches!(piece.role, Role::Check);
                !key.is_separated() && (column > 0 || (is_alike && (is_check || !turns_to_digits)))
            };
            cells.push(Cell {
                holds,
                starts_group: !cells.last().is_some_and(continues_group),
                may_be_padding: holds.admits('0')
                    && (holds.is_digit() || matches!(piece.role, Role::Id)),
                offset,
                skipped: key.skipped,
                separators: key.separators,
                is_delimited: false,
                continues_varying: piece.varies() && column > 0,
                optional: if column < piece.min_length() { 0 } else { piece.max_length() - column },
            });
            if piece.varies() && column == 0 {
                let since = after_last_varying.replace(cells.len() - 1 + piece.max_length());
                let between = since.map(|since| &mut cells[since..]).unwrap_or_default();
                if let Some(cell) = between.iter_mut().rfind(|c| c.separators != Separators::NONE) {
                    cell.is_delimited = true;
                }
            }
        }
        let min_length = cells.iter().filter(|cell| cell.optional == 0).count();
        Self {
            prefix_length: cells.iter().take_while(|cell| cell.holds.is_literal_letter()).count(),
            has_letters: cells.iter().any(|cell| cell.holds.is_literal_letter()),
            takes: OnceLock::new(),
            has_check: stencil.pieces.iter().any(|piece| matches!(piece.role, Role::Check)),
            cells,
            stencil: stencil.text,
            min_length,
            mask_punctuation: String::new(),
            allows_look_alikes: false,
        }
    }

    /// A padded text to fill.
    pub fn blank(&self) -> Text {
        self.stencil
    }

    /// How many literal letters the numbers start with.
    pub fn prefix_length(&self) -> usize {
        self.prefix_length
    }

    pub fn has_check(&self) -> bool {
        self.has_check
    }

    /// Whether it has a literal letter.
    pub fn has_letters(&self) -> bool {
        self.has_letters
    }

    /// Whether any cell takes `character`, as itself or as one that it looks like.
    #[inline]
    pub fn takes(&self, character: char) -> bool {
        let takes =
            |character| self.cells.iter().any(|cell| cell.holds.interpret(character).is_some());
        let ascii = || (0..128).filter(|&byte| takes(char::from(byte))).map(|byte| 1 << byte).sum();
        match self.takes.get_or_init(ascii).checked_shr(character.into()) {
            Some(bits) => bits & 1 == 1,
            None => takes(character),
        }
    }

    #[inline]
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub fn min_length(&self) -> usize {
        self.min_length
    }

    pub fn max_length(&self) -> usize {
        self.cells.len()
    }

    pub fn varies(&self) -> bool {
        self.min_length < self.max_length()
    }

    pub fn mask_punctuation(&self) -> &str {
        &self.mask_punctuation
    }

    pub fn is_all_digits(&self) -> bool {
        self.cells.iter().all(|cell| cell.holds.is_digit())
    }

    /// The character that `cell` takes `character` for.
    #[inline]
    pub fn meant(&self, cell: &Cell, character: char) -> Option<char> {
        match self.allows_look_alikes {
            true => cell.holds.interpret(character),
            false => cell.holds.admits(character).then_some(character),
        }
    }

    /// The cells that a padded text uses. They pair up with the keystrokes that filled it.
    pub fn used_cells<'a>(&'a self, padded: &'a Text) -> impl DoubleEndedIterator<Item = &'a Cell> {
        self.cells.iter().filter(|cell| padded.as_bytes()[cell.offset] != FILLER)
    }

    /// Gives `found` each way in which all of `keys` fill the pattern.
    pub fn fit_all<B>(
        &self,
        keys: impl Iterator<Item = Keystroke> + Clone,
        mut found: impl FnMut(&Text) -> ControlFlow<B>,
    ) -> ControlFlow<B, Mismatch> {
        self.fit(keys, &|cell, key| self.meant(cell, key.character), &mut |mut fit| {
            if fit.rest.next().is_none() { found(fit.padded) } else { ControlFlow::Continue(()) }
        })
    }

    /// Gives `found` each way in which the first of `keys` fill the pattern, shorter tokens first.
    /// `accept` gives the character that a cell takes a keystroke for.
    #[inline]
    fn fit<I: Iterator<Item = Keystroke> + Clone, B>(
        &self,
        keys: I,
        accept: &impl Fn(&Cell, &Keystroke) -> Option<char>,
        found: &mut impl FnMut(Fit<'_, I>) -> ControlFlow<B>,
    ) -> ControlFlow<B, Mismatch> {
        self.fit_from(Mismatch::default(), keys, &mut { self.stencil }, accept, found)
    }

    fn fit_from<I: Iterator<Item = Keystroke> + Clone, B>(
        &self,
        mut at: Mismatch,
        mut keys: I,
        padded: &mut Text,
        accept: &impl Fn(&Cell, &Keystroke) -> Option<char>,
        found: &mut impl FnMut(Fit<'_, I>) -> ControlFlow<B>,
    ) -> ControlFlow<B, Mismatch> {
        let mut furthest = Mismatch::default();
        let further = |a: Mismatch, b: Mismatch| if b.key >= a.key { b } else { a };
        while let Some(cell) = self.cells.get(at.cell) {
            if cell.optional > 0 {
                padded.slot(Place::new(cell.offset..cell.offset + cell.optional)).fill(FILLER);
                let after = Mismatch { cell: at.cell + cell.optional, ..at };
                furthest =
                    further(furthest, self.fit_from(after, keys.clone(), padded, accept, found)?);
            }
            let Some(character) = keys.next().and_then(|key| accept(cell, &key)) else {
                return ControlFlow::Continue(further(furthest, at));
            };
            if let Holds::Token(_) = cell.holds {
                padded.set(cell.offset, character as u8);
            }
            at = Mismatch { key: at.key + 1, cell: at.cell + 1 };
        }
        found(Fit { padded, rest: keys })?;
        ControlFlow::Continue(further(furthest, at))
    }
}
