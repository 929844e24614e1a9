//! How a store knows a template: by the shape of its numbers, not by its spelling.
//!
//! Respelling a token or renaming a field prints the same numbers, so it must find the same count.
//! All the text made here is stored, and can never change.

use std::fmt::Write as _;

use super::Plan;
use crate::text::Alphabet;
use crate::time::Unit;
use crate::token::{Coordinate, Piece, Role};

/// The longest name that a store must take, less the longest period and its slashes.
const MAX_NAME_BYTES: usize = 255 - "/0000-00-00/".len();

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    /// The shortest number, unmasked, with a mark in place of each character that a token prints.
    pub shape: String,
    /// Whatever else two templates of one shape must agree on.
    pub meaning: String,
    /// The start of the names of a counter's records. Widening it or adding a check keeps them.
    pub count_prefix: String,
}

impl Signature {
    pub fn of(plan: &Plan) -> Self {
        let pieces = || plan.slots.pieces.iter();
        let in_count_name = |piece: &Piece| match piece.role {
            Role::Id => "#".into(),
            Role::Check => String::new(),
            _ => mark(piece),
        };
        Self {
            shape: pieces().map(mark).collect(),
            meaning: meaning(plan),
            count_prefix: format!("count/{}", pieces().map(in_count_name).collect::<String>()),
        }
    }

    /// What a stored meaning has that this one does not, as a noun phrase.
    pub fn difference(&self, stored: &str) -> &'static str {
        let differs = stored.split(' ').zip(self.meaning.split(' ')).find(|(old, new)| old != new);
        match differs.and_then(|(old, _)| old.split_once('=')) {
            Some(("offset", _)) => "this template in a zone of another reference offset",
            Some(("key", _)) => "this template and another scrambling key, or none",
            _ => "another template of the same shape",
        }
    }

    pub(super) fn check_length(plan: &Plan) -> Result<(), &'static str> {
        let per = plan.id.counter().into_iter().flat_map(|counter| &counter.per);
        let fields: usize = per.map(|&index| plan.fields[index].place.width() + 1).sum();
        if Self::of(plan).shape.len() + "template/".len() + fields > MAX_NAME_BYTES {
            return Err("the template is too long for a store's record names; remove some dates");
        }
        Ok(())
    }
}

fn mark(piece: &Piece) -> String {
    let mark = match (piece.literal(), piece.role) {
        (Some(literal), _) => return literal.to_string(),
        (_, Role::Date(directive)) => return directive.to_string(),
        (_, Role::Field(_) | Role::Literal) => "?",
        (_, Role::Coordinate(Coordinate::Worker)) => "@",
        (_, Role::Coordinate(Coordinate::Sequence)) => "$",
        (_, Role::Id) => "#",
        (_, Role::Check) => "!",
    };
    mark.repeat(piece.min_length())
}

/// Settings that version 0.1 did not have are written only where they are not the default.
fn meaning(plan: &Plan) -> String {
    let (id, directives) = (&plan.id, &plan.dates.directives);
    let mut meaning = format!("id={}", id.stored_name(&plan.dates));
    if id.snowflakes().is_some() {
        let _ = write!(meaning, " offset={}", plan.dates.zone.reference_offset());
    }
    // Counts are kept by the printed period, so no change of zone can repeat one.
    if let Some(counter) = id.counter() {
        let per: Vec<_> = counter.per.iter().map(|&field| bytes_of(plan, field)).collect();
        let _ =
            write!(meaning, " per={}", if per.is_empty() { "none".into() } else { per.join("+") });
    }
    let key = id.key_fingerprint();
    let alphabet: &Alphabet = &id.slot.alphabet;
    let _ = write!(meaning, " radix={} key={}", alphabet.radix(), key.as_deref().unwrap_or("none"));

    let standard = [Alphabet::DECIMAL, Alphabet::HEX, Alphabet::BASE29, Alphabet::BASE32];
    if standard.iter().all(|other| other.characters() != alphabet.characters()) {
        let _ = write!(meaning, " alphabet={}", alphabet.characters().escape_ascii());
    }
    if let Some(counter) = id.counter() {
        if let Some(fiscal) = directives.fiscal_year().filter(|&unit| unit != Unit::YEAR) {
            let _ = write!(meaning, " fiscal={fiscal}");
        }
        if counter.reset != directives.finest().min(Unit::Day) {
            let _ = write!(meaning, " reset={}", counter.reset);
        }
        if id.scrambles_each {
            meaning += " scrambled=each";
        }
    }
    meaning
}

/// `START..END`: where a field is in the shortest number, in bytes.
fn bytes_of(plan: &Plan, field: usize) -> String {
    let bytes =
        |piece: &Piece| if piece.varies() { piece.min_length() } else { piece.place.width() };
    let place = plan.fields[field].place.range();
    let before = |end| -> usize {
        plan.slots.pieces.iter().filter(|piece| piece.place.range().start < end).map(bytes).sum()
    };
    format!("{}..{}", before(place.start), before(place.end))
}
