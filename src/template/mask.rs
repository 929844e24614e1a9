//! A mask: punctuation printed between the characters of a number.

use crate::error::{excerpt, is_control, plural};
use crate::text::{Place, Text, Values};
use crate::token::{Content, Piece, Role, Stencil};

#[derive(Clone, Debug)]
pub(crate) struct Mask {
    pub stencil: Stencil,
    /// For each byte of the slots, its offset in the masked text.
    offsets: Vec<usize>,
}

impl Mask {
    pub fn new(mask: &str, slots: &Stencil) -> Result<Self, String> {
        let refuse = |problem: String| format!("the mask `{}` {problem}", excerpt(mask));
        if slots.varies() {
            return Err(refuse(
                "needs numbers of one length; give every token a fixed width".into(),
            ));
        }
        if let Some(wrong) = mask.chars().find(|&c| c.is_alphanumeric() || is_control(c)) {
            return Err(refuse(format!(
                "has `{wrong}`; use only `#`, punctuation and spaces, and put letters and digits in \
                 the template"
            )));
        }
        let length: usize = slots.pieces.iter().map(Piece::max_length).sum();
        let places = mask.matches('#').count();
        if places != length {
            return Err(refuse(format!(
                "has {places} `#`, and the numbers have {}; give it one for each",
                plural(length, "character")
            )));
        }

        let mut new = Self { stencil: Stencil::EMPTY, offsets: Vec::new() };
        let mut rest = mask;
        for piece in &slots.pieces {
            let mut column = 0;
            while column < piece.max_length() {
                rest = new.push_punctuation(rest)?;
                let is_unbroken = column == 0 && rest.starts_with(&"#".repeat(piece.max_length()));
                let (content, length) = if is_unbroken {
                    (piece.content.clone(), piece.max_length())
                } else {
                    (Content::Slot(vec![Values::any(piece.chars_at(column), 1)]), 1)
                };
                new.offsets.extend(new.stencil.push(piece.role, content)?.range());
                (rest, column) = (&rest[length..], column + length);
            }
        }
        new.push_punctuation(rest)?;
        Ok(new)
    }

    /// Returns the rest of `mask`, from its next `#`.
    fn push_punctuation<'m>(&mut self, mask: &'m str) -> Result<&'m str, String> {
        let (punctuation, rest) = mask.split_at(mask.find('#').unwrap_or(mask.len()));
        for character in punctuation.chars() {
            self.stencil.push(Role::Literal, Content::Punctuation(character))?;
        }
        Ok(rest)
    }

    pub(super) fn add(&self, slots: &Text) -> Text {
        let mut masked = self.stencil.text;
        for (&offset, &byte) in self.offsets.iter().zip(slots.as_bytes()) {
            masked.set(offset, byte);
        }
        masked
    }

    /// Copies the characters of a masked text into `slots`.
    pub(super) fn remove(&self, masked: &[u8], mut slots: Text) -> Text {
        for (index, &offset) in self.offsets.iter().enumerate() {
            slots.set(index, masked[offset]);
        }
        slots
    }

    /// Where a place among the slots is in the masked text.
    pub(super) fn place(&self, place: Place) -> Place {
        match self.offsets[place.range()] {
            [] => place,
            [only] => Place::new(only..only + 1),
            [first, .., last] => Place::new(first..last + 1),
        }
    }
}
