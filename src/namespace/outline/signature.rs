//! The texts by which a store knows a template: not its spelling, but the shape of its numbers.
//!
//! Respelling a token or renaming a field prints the same numbers, so it must find the same count.
//! All the text made here is stored, and can never change.

use std::fmt::Write as _;

use chrono::FixedOffset;

use super::{Kind, Outline, Segment, date_width};
use crate::text::Alphabet;
use crate::time::Unit;
use crate::token::Coordinate;

impl Outline {
    /// The shortest number, unmasked, with a mark in place of each character that a token prints.
    pub fn shape(&self) -> String {
        self.kinds().map(Kind::mark).collect()
    }

    /// The start of the names of a counter's records. Widening it or adding a check keeps them.
    pub fn count_prefix(&self) -> String {
        let mark = |kind: &Kind| match kind {
            Kind::Id(_) => "#".into(),
            Kind::Check(..) => String::new(),
            _ => kind.mark(),
        };
        format!("count/{}", self.kinds().map(mark).collect::<String>())
    }

    /// What the record of its shape holds. It names the reference offset of any snowflake.
    pub fn stored_meaning(&self, reference_offset: FixedOffset) -> String {
        let offset = (!self.is_counter()).then(|| reference_offset.to_string());
        Self { offset, ..self.clone() }.meaning()
    }

    /// How it counts, and how it writes its id: what its shape does not show. Settings that version
    /// 0.1 did not have are written only where they are not the default.
    pub fn meaning(&self) -> String {
        let mut meaning = format!("id={}", self.id);
        if let Some(offset) = &self.offset {
            let _ = write!(meaning, " offset={offset}");
        }
        // Counts are kept by the printed period, so no change of zone can repeat one.
        if self.is_counter() {
            let _ = write!(meaning, " per={}", self.per_bytes());
        }
        let (alphabet, key) = (&self.alphabet, self.key.as_deref().unwrap_or("none"));
        let _ = write!(meaning, " radix={} key={key}", alphabet.radix());

        let standard = [Alphabet::DECIMAL, Alphabet::HEX, Alphabet::BASE29, Alphabet::BASE32];
        if standard.iter().all(|other| other.characters() != alphabet.characters()) {
            let _ = write!(meaning, " alphabet={}", alphabet.characters().escape_ascii());
        }
        if self.is_counter() {
            let fiscal = self.directives().filter_map(|d| d.year()).find(|year| year.is_fiscal);
            if let Some(fiscal) = fiscal.filter(|year| year.unit != Unit::YEAR) {
                let _ = write!(meaning, " fiscal={}", fiscal.unit);
            }
            if !self.has_usual_reset() {
                let _ = write!(meaning, " reset={}", self.reset);
            }
            if self.scrambles_each {
                meaning += " scrambled=each";
            }
        }
        meaning
    }

    /// Where each `per=` field is in the shortest number, as `START..END` in bytes.
    pub(super) fn per_bytes(&self) -> String {
        let bytes = |segment: &Segment| match segment.kind {
            Kind::Date(directive) => date_width(directive),
            _ => segment.kind.mark().len(),
        };
        let (mut places, mut start) = (Vec::new(), 0);
        for run in self.segments.chunk_by(|a, b| a.per == b.per) {
            let end = start + run.iter().map(bytes).sum::<usize>();
            places.extend(run[0].per.map(|_| format!("{start}..{end}")));
            start = end;
        }
        if places.is_empty() { "none".into() } else { places.join("+") }
    }
}

impl Kind {
    pub(super) fn mark(&self) -> String {
        match self {
            Self::Literal(literal) => literal.to_string(),
            Self::Date(directive) => directive.to_string(),
            Self::Field(_, widths) => "?".repeat(*widths.start()),
            Self::Coordinate(Coordinate::Worker, width) => "@".repeat(*width),
            Self::Coordinate(Coordinate::Sequence, width) => "$".repeat(*width),
            Self::Id(widths) => "#".repeat(*widths.start()),
            Self::Check(.., width) => "!".repeat(*width),
        }
    }
}
