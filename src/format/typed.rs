//! What people do to a number when they type or paste it, and how to undo that.

use std::ops::Range;

use crate::template::{Chars, Plan, Role, Spec, Text};

/// One character of the input, and the bytes it came from.
#[derive(Clone, Debug)]
pub(super) struct Keystroke {
    pub character: char,
    pub span: Range<usize>,
}

/// Every character of `text`, untouched.
pub(super) fn verbatim(text: &str) -> Vec<Keystroke> {
    let keystroke =
        |(at, c): (usize, char)| Keystroke { character: c, span: at..at + c.len_utf8() };
    text.char_indices().map(keystroke).collect()
}

/// The characters that carry meaning: folded, without separators, a leading mark or quotes.
pub(super) fn significant(text: &str) -> Vec<Keystroke> {
    let mut kept: Vec<_> = verbatim(text)
        .into_iter()
        .filter_map(|key| Some(Keystroke { character: fold(key.character)?, ..key }))
        .skip_while(|key| is_quote(key.character) || matches!(key.character, '#' | '№'))
        .collect();
    while kept.pop_if(|key| is_quote(key.character)).is_some() {}
    kept
}

/// The upper-case, narrow form of a character, or `None` for a separator.
#[inline]
pub(super) fn fold(character: char) -> Option<char> {
    match character {
        ' ' | '\t'..='\r' | '-' | '.' | '/' | '\\' | '_' => None,
        '\0'..='\x7f' => Some(character.to_ascii_uppercase()),
        _ => fold_wide(character),
    }
}

fn fold_wide(character: char) -> Option<char> {
    const DASHES_DOTS_AND_SLASHES: &str = "‐‑‒–—―⁃−⸺⸻〜ー﹘﹣ｰ֊־·․。・｡⁄∕";
    if let '！'..='～' = character {
        return fold(char::from((u32::from(character) - 0xfee0) as u8));
    }
    if character.is_whitespace()
        || is_invisible(character)
        || DASHES_DOTS_AND_SLASHES.contains(character)
    {
        return None;
    }
    let mut upper = character.to_uppercase();
    if upper.len() == 1 { upper.next() } else { Some(character) }
}

/// Soft hyphens, zero-width spaces and joiners, direction marks and the byte-order mark.
#[inline]
pub(super) fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
    )
}

fn is_quote(character: char) -> bool {
    "\"'`´‘’‚“”„«»‹›「」『』".contains(character)
}

/// One character of a format's numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    /// Where it stands in the printed number, in bytes.
    pub offset: usize,
    pub holds: Holds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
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

    /// The character meant: itself, or else the digit that it looks like.
    #[inline]
    pub fn interpret(self, character: char) -> Option<char> {
        match character {
            _ if self.admits(character) => Some(character),
            'O' if self.admits('0') => Some('0'),
            'I' | 'L' if self.admits('1') => Some('1'),
            _ => None,
        }
    }
}

impl Cell {
    /// `character` must be one that the cell admits. The stencil has the literals already.
    #[inline]
    pub fn fill(&self, character: char, text: &mut Text) {
        if let Holds::Token(_) = self.holds {
            text.set(self.offset, character as u8);
        }
    }
}

/// The characters of a format's numbers that input must supply, in order.
#[derive(Clone, Debug)]
pub(super) struct Skeleton {
    cells: Vec<Cell>,
    forgiving: bool,
}

impl Skeleton {
    pub fn as_printed(plan: &Plan) -> Self {
        Self { cells: cells(plan, verbatim(plan.stencil.as_str())), forgiving: false }
    }

    /// The format's own literals go through the same folding as the input.
    pub fn as_typed(plan: &Plan) -> Self {
        Self { cells: cells(plan, significant(plan.stencil.as_str())), forgiving: true }
    }

    #[inline]
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub fn is_all_digits(&self) -> bool {
        self.cells.iter().all(|cell| match cell.holds {
            Holds::Literal(literal) => literal.is_ascii_digit(),
            Holds::Token(chars) => chars.is_within(Chars::DIGITS),
        })
    }

    pub fn meant(&self, cell: &Cell, character: char) -> Option<char> {
        cell.holds.interpret(character).filter(|&meant| self.forgiving || meant == character)
    }

    /// Writes `characters` into the stencil, or gives the index of the first that cannot stand.
    pub fn fill(
        &self,
        characters: impl Iterator<Item = char>,
        mut text: Text,
    ) -> Result<Text, usize> {
        for (index, (cell, character)) in self.cells.iter().zip(characters).enumerate() {
            cell.fill(self.meant(cell, character).ok_or(index)?, &mut text);
        }
        Ok(text)
    }
}

fn cells(plan: &Plan, stencil: Vec<Keystroke>) -> Vec<Cell> {
    let cell = |key: Keystroke| {
        let offset = key.span.start;
        let piece = plan.pieces.iter().find(|piece| piece.place.range().contains(&offset))?;
        let holds = match piece.role {
            Role::Literal(_) => Holds::Literal(key.character),
            Role::Field(index) => match &plan.fields[index].spec {
                Spec::Codes(codes) => {
                    let column = offset - piece.place.range().start;
                    let bytes: Vec<_> = codes.iter().map(|c| c.code.as_bytes()[column]).collect();
                    Holds::Token(Chars::of(&bytes))
                }
                _ => Holds::Token(plan.chars(piece.role)),
            },
            role => Holds::Token(plan.chars(role)),
        };
        Some(Cell { offset, holds })
    };
    stencil.into_iter().filter_map(cell).collect()
}
