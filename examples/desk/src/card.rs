//! One result on the page: a labelled number, or a mistake.

use std::ops::Range;

use orderflake::{Catalog, Error, Found, NearMiss, Parts};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Card {
    pub is_valid: bool,
    /// Whether the text around a valid number leaves doubt that it was meant.
    pub is_doubtful: bool,
    pub format: Option<String>,
    /// Joined, they are the number, or the text at fault.
    pub pieces: Vec<Piece>,
    pub notes: Vec<String>,
    /// Other numbers that the text may stand for, each with its changes marked.
    pub alternatives: Vec<Vec<Piece>>,
}

#[derive(Serialize)]
pub struct Piece {
    text: String,
    /// `None` for text that needs no mark.
    label: Option<Vec<String>>,
}

impl Card {
    pub fn number(parts: &Parts<'_>) -> Self {
        let rounded = parts.may_be_rounded().then(|| {
            "it ends in zeros, as a spreadsheet would leave it, so it may not be the original"
                .into()
        });
        Self {
            is_valid: true,
            format: parts.format_name().map(String::from),
            pieces: pieces(parts.number(), parts.diagram().labels()),
            notes: Vec::from_iter(rounded),
            ..Self::default()
        }
    }

    pub fn found(text: &str, found: &Found<'_>) -> Self {
        let mut card = Self::number(found.parts());
        if !found.is_certain() {
            card.is_doubtful = true;
            card.notes.push(format!(
                "read from `{}`, which may mean something else",
                &text[found.range()]
            ));
            let others = found.other_readings().iter();
            card.alternatives =
                others.map(|other| changes(found.parts().number(), other)).collect();
        }
        card
    }

    pub fn near_miss(catalog: &Catalog, near_miss: &NearMiss) -> Self {
        match catalog.parse(near_miss.text()) {
            Ok(parts) => Self { is_doubtful: true, ..Self::number(&parts) },
            Err(error) => Self::mistake(near_miss.text(), &error),
        }
    }

    /// `text` is what the error's span points into.
    pub fn mistake(text: &str, error: &Error) -> Self {
        Self {
            pieces: error.span().map(|at| pieces(text, [(at, Vec::new())])).unwrap_or_default(),
            notes: Vec::from_iter(error.explain().lines().last().map(String::from)),
            alternatives: error.suggestions().iter().map(|number| changes(text, number)).collect(),
            ..Self::default()
        }
    }

    pub fn is_about_the_same(&self, other: &Self) -> bool {
        let characters = |card: &Self| {
            let text = card.pieces.iter().flat_map(|piece| piece.text.chars());
            String::from_iter(text.filter(|c| c.is_alphanumeric())).to_uppercase()
        };
        self.format == other.format && characters(self) == characters(other)
    }

    pub fn refusal(message: impl Into<String>) -> Self {
        Self { notes: vec![message.into()], ..Self::default() }
    }
}

/// `number`, with a mark on the stretch in which its letters and digits differ from `typed`.
fn changes(typed: &str, number: &str) -> Vec<Piece> {
    let typed: Vec<_> = typed.to_uppercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let printed: Vec<_> = number.match_indices(char::is_alphanumeric).collect();
    let agree = |((_, printed), typed): &(&(usize, &str), &char)| {
        printed.to_uppercase().starts_with(**typed)
    };
    let head = printed.iter().zip(&typed).take_while(agree).count();
    let tail =
        printed[head..].iter().rev().zip(typed[head..].iter().rev()).take_while(agree).count();
    let changed = &printed[head..printed.len() - tail];
    let ends = changed.first().zip(changed.last());
    pieces(number, ends.map(|((start, _), (at, last))| (*start..at + last.len(), Vec::new())))
}

fn pieces(text: &str, labels: impl IntoIterator<Item = (Range<usize>, Vec<String>)>) -> Vec<Piece> {
    let (mut pieces, mut end) = (Vec::new(), 0);
    for (at, lines) in labels {
        pieces.push(Piece { text: text[end..at.start].into(), label: None });
        end = at.end;
        pieces.push(Piece { text: text[at].into(), label: Some(lines) });
    }
    pieces.push(Piece { text: text[end..].into(), label: None });
    pieces
}
