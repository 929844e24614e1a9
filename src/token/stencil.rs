//! Where tokens describe themselves: their places, widths and characters.
//!
//! Typed input, `find`, catalogs, limits and outlines work from these pieces alone, so they serve
//! a new token with no change.

use super::{Coordinate, Directive};
use crate::text::{Chars, MAX_NUMBER_BYTES, Place, Text, Values};

/// A number at its greatest length: the literals in their places, and a slot for each token.
#[derive(Clone, Debug)]
pub(crate) struct Stencil {
    /// With zeros in the slots.
    pub text: Text,
    /// Left to right.
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub role: Role,
    pub place: Place,
    pub content: Content,
}

/// What a piece belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Literal,
    Date(Directive),
    /// With its index among the template's fields.
    Field(usize),
    Coordinate(Coordinate),
    Id,
    Check,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Literal(char),
    /// A character of a mask, which typed input may leave out.
    Punctuation(char),
    /// What the slot can hold at each of its widths, shortest first.
    Slot(Vec<Values>),
}

impl Stencil {
    pub const EMPTY: Self = Self { text: Text::EMPTY, pieces: Vec::new() };

    pub fn push(&mut self, role: Role, content: Content) -> Result<Place, String> {
        let text = match &content {
            Content::Literal(character) | Content::Punctuation(character) => character.to_string(),
            Content::Slot(widths) => "0".repeat(widths.last().map_or(0, Values::width)),
        };
        let place = self.text.push(&text).ok_or_else(|| {
            format!("numbers could be over {MAX_NUMBER_BYTES} bytes long; shorten the template")
        })?;
        self.pieces.push(Piece { role, place, content });
        Ok(place)
    }

    /// Adds a slot of one width.
    pub fn push_slot(&mut self, role: Role, values: Values) -> Result<Place, String> {
        self.push(role, Content::Slot(vec![values]))
    }

    pub fn varies(&self) -> bool {
        self.pieces.iter().any(Piece::varies)
    }
}

impl Piece {
    /// Empty for a literal.
    pub fn widths(&self) -> &[Values] {
        if let Content::Slot(widths) = &self.content { widths } else { &[] }
    }

    pub fn literal(&self) -> Option<char> {
        match self.content {
            Content::Literal(character) | Content::Punctuation(character) => Some(character),
            Content::Slot(_) => None,
        }
    }

    pub fn varies(&self) -> bool {
        self.widths().len() > 1
    }

    /// In characters.
    pub fn min_length(&self) -> usize {
        self.widths().first().map_or(1, Values::width)
    }

    /// In characters.
    pub fn max_length(&self) -> usize {
        self.widths().last().map_or(1, Values::width)
    }

    /// The characters that a slot uses at this column.
    pub fn chars_at(&self, column: usize) -> Chars {
        let reaching = self.widths().iter().filter(|values| column < values.width());
        reaching.map(|values| values.chars_at(column)).fold(Chars::default(), Chars::union)
    }

    /// Every character that the piece can print.
    pub fn characters(&self) -> impl Iterator<Item = char> + use<> {
        let columns = (0..self.max_length()).map(|column| self.chars_at(column));
        columns.fold(Chars::default(), Chars::union).iter().map(char::from).chain(self.literal())
    }
}
