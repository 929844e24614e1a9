//! A format, character by character, as input must supply it.

use std::sync::OnceLock;

use crate::text::normalize::{self, Keystroke, Separators};
use crate::text::{Chars, FILLER, Text};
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
    has_groups: bool,
    /// The ASCII characters that some cell takes, as bits. Only a search of free text needs them.
    takes: OnceLock<u128>,
    prefix_length: usize,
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
            has_groups: cells.iter().skip(1).any(|cell| cell.starts_group),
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

    /// Whether a reader sees more than one group in it.
    pub fn has_groups(&self) -> bool {
        self.has_groups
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
        if self.allows_look_alikes {
            cell.holds.interpret(character)
        } else {
            cell.holds.admits(character).then_some(character)
        }
    }

    /// The cells that a padded text uses. They pair up with the keystrokes that filled it.
    pub fn used_cells<'a>(&'a self, padded: &'a Text) -> impl DoubleEndedIterator<Item = &'a Cell> {
        self.cells.iter().filter(|cell| padded.as_bytes()[cell.offset] != FILLER)
    }
}
