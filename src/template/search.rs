//! Searches for a text that fits two stencils.

use std::collections::HashSet;

use fastrand::Rng;

use crate::text::Values;
use crate::token::{Piece, Role, Stencil};

/// What one byte of a text is in one stencil.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    #[cfg_attr(not(feature = "generate"), expect(dead_code, reason = "only outlines ask"))]
    pub role: Role,
    pub ends_piece: bool,
}

/// A depth-first walk over the texts that fit both stencils: short ones first, and otherwise in
/// an order that varies from one call to the next.
pub(crate) struct Search<F> {
    stencils: [Vec<(Role, Vec<Values>)>; 2],
    /// A text counts only if this holds for one of its bytes.
    is_wanted: F,
    /// Whether it must hold for all of them.
    needs_all: bool,
    dead_ends: HashSet<([Position; 2], bool)>,
    rng: Rng,
}

/// How far a text has got through one stencil.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Position {
    piece: usize,
    /// Which of the piece's widths it has. It is chosen at the piece's first byte.
    width: usize,
    /// The piece's bytes so far.
    prefix: Vec<u8>,
}

struct Step {
    byte: u8,
    used_as: Use,
    width: usize,
    to: Position,
}

impl<F: Fn(u8, [Use; 2]) -> bool> Search<F> {
    pub fn new(stencils: [&Stencil; 2], is_wanted: F) -> Self {
        let widths = |piece: &Piece| match piece.literal() {
            Some(literal) => (piece.role, vec![Values::exactly([literal.to_string().as_bytes()])]),
            None => (piece.role, piece.widths().to_vec()),
        };
        let stencils = stencils.map(|stencil| stencil.pieces.iter().map(widths).collect());
        Self {
            stencils,
            is_wanted,
            needs_all: false,
            dead_ends: HashSet::new(),
            rng: Rng::with_seed(0),
        }
    }

    /// A text counts only if every byte is wanted.
    #[cfg(feature = "generate")]
    pub fn with_all_wanted(self) -> Self {
        Self { needs_all: true, ..self }
    }

    /// `None` is a proof that there is no such text.
    pub fn common_text(&mut self) -> Option<String> {
        let mut text = Vec::new();
        self.complete([Position::default(), Position::default()], false, &mut text).then_some(())?;
        String::from_utf8(text).ok()
    }

    fn complete(&mut self, at: [Position; 2], is_wanted: bool, text: &mut Vec<u8>) -> bool {
        if at.iter().zip(&self.stencils).all(|(at, pieces)| at.piece == pieces.len()) {
            return is_wanted;
        }
        let state = ([0, 1].map(|side| self.generalize(side, &at[side])), is_wanted);
        if self.dead_ends.contains(&state) {
            return false;
        }
        let [ours, theirs] = [0, 1].map(|side| self.steps(side, &at[side]));
        let same_byte = |a: &Step| {
            let start = theirs.partition_point(|b| b.byte < a.byte);
            &theirs[start..theirs.partition_point(|b| b.byte <= a.byte)]
        };
        let mut shared: Vec<_> =
            ours.iter().flat_map(|a| same_byte(a).iter().map(move |b| (a, b))).collect();
        self.rng.shuffle(&mut shared);
        shared.sort_by_key(|(a, b)| a.width + b.width);
        for (a, b) in shared {
            let is_byte_wanted = (self.is_wanted)(a.byte, [a.used_as, b.used_as]);
            if self.needs_all && !is_byte_wanted {
                continue;
            }
            text.push(a.byte);
            let is_wanted = is_wanted || is_byte_wanted;
            if self.complete([a.to.clone(), b.to.clone()], is_wanted, text) {
                return true;
            }
            text.pop();
        }
        self.dead_ends.insert(state);
        false
    }

    /// In the order of their bytes.
    fn steps(&self, side: usize, at: &Position) -> Vec<Step> {
        let Some((role, widths)) = self.stencils[side].get(at.piece) else { return Vec::new() };
        let mut steps = Vec::new();
        let widths = widths.iter().enumerate();
        for (width, values) in
            widths.filter(|&(width, _)| at.prefix.is_empty() || width == at.width)
        {
            for byte in values.next_bytes(&at.prefix) {
                let prefix = [&at.prefix[..], &[byte]].concat();
                let used_as = Use { role: *role, ends_piece: prefix.len() == values.width() };
                let to = if used_as.ends_piece {
                    Position { piece: at.piece + 1, ..Position::default() }
                } else {
                    Position { piece: at.piece, width, prefix }
                };
                steps.push(Step { byte, used_as, width, to });
            }
        }
        steps.sort_by_key(|step| step.byte);
        steps
    }

    /// Keeps only how many bytes the piece has left, if nothing else affects what can follow.
    fn generalize(&self, side: usize, at: &Position) -> Position {
        match self.stencils[side].get(at.piece).map(|(_, widths)| &widths[at.width]) {
            Some(values) if !at.prefix.is_empty() && !values.is_on_edge(&at.prefix) => Position {
                piece: at.piece,
                width: values.width() - at.prefix.len(),
                prefix: vec![0],
            },
            _ => at.clone(),
        }
    }
}
