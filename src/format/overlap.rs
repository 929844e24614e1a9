//! Whether two formats could print the same text.

use std::collections::HashSet;

use fastrand::Rng;

use super::definition::Format;
use super::sample::{print_sample, random_time};
use crate::template::{Text, Values};

/// Enough to hit on a text that passes two different checks.
const SAMPLES: usize = 1000;

pub(super) enum Overlap {
    /// Both formats read this text as a valid number.
    Shown(String),
    /// Each piece of this text is within both formats' ranges, so a clash cannot be ruled out.
    Possible(String),
}

/// `None` is a proof that the formats, which must be equally long, have no number in common.
pub(super) fn overlap(a: &Format, b: &Format) -> Option<Overlap> {
    let mut search = Search {
        patterns: [pattern(a), pattern(b)],
        length: a.plan().stencil.len(),
        dead_ends: HashSet::new(),
        rng: Rng::with_seed(0),
    };
    let possible = search.common_text()?;

    for format in [a, b].into_iter().cycle().take(SAMPLES) {
        let mut text = search.common_text()?;
        let is_shared = |text: &Text| [a, b].iter().all(|f| f.plan().read(text.as_bytes()).is_ok());
        // Random digits rarely pass a check or agree with their date, so print a real id over them.
        if !is_shared(&text) {
            let time = random_time(format.plan(), &mut search.rng);
            let _ = print_sample(format.plan(), time, &mut search.rng, &mut text);
        }
        if is_shared(&text) {
            return Some(Overlap::Shown(text.as_str().to_owned()));
        }
    }
    Some(Overlap::Possible(possible.as_str().to_owned()))
}

/// Each piece's first byte, and what it can print.
type Pattern = Vec<(usize, Values)>;

fn pattern(format: &Format) -> Pattern {
    let plan = format.plan();
    plan.pieces.iter().map(|&piece| (piece.place.range().start, plan.values(piece))).collect()
}

/// A depth-first walk, in random order, over the texts that fit both patterns.
struct Search {
    patterns: [Pattern; 2],
    length: usize,
    /// A length, and for each pattern the start of its current piece where that matters.
    dead_ends: HashSet<(usize, [Option<Vec<u8>>; 2])>,
    rng: Rng,
}

impl Search {
    fn common_text(&mut self) -> Option<Text> {
        let mut text = Vec::new();
        self.complete(&mut text).then_some(())?;
        Text::new(str::from_utf8(&text).ok()?)
    }

    fn complete(&mut self, text: &mut Vec<u8>) -> bool {
        if text.len() == self.length {
            return true;
        }
        let [(edge_a, mut next), (edge_b, also)] = self.patterns.each_ref().map(|pattern| {
            let (start, values) =
                &pattern[pattern.partition_point(|(at, _)| *at <= text.len()) - 1];
            let prefix = &text[*start..];
            (values.is_on_edge(prefix).then(|| prefix.to_vec()), values.next_bytes(prefix))
        });
        let state = (text.len(), [edge_a, edge_b]);
        if self.dead_ends.contains(&state) {
            return false;
        }
        next.retain(|byte| also.contains(byte));
        self.rng.shuffle(&mut next);
        for byte in next {
            text.push(byte);
            if self.complete(text) {
                return true;
            }
            text.pop();
        }
        self.dead_ends.insert(state);
        false
    }
}
