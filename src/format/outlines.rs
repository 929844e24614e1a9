//! Finds the few formats that a new one could clash with, without looking at all the others.

use super::typed::{Cell, Holds};

/// A trie of formats, by what each character of their numbers can be.
#[derive(Clone, Debug, Default)]
pub(super) struct Outlines {
    /// The formats that end here, by index.
    ending: Vec<usize>,
    branches: Vec<(Holds, Outlines)>,
}

impl Outlines {
    pub fn insert(&mut self, cells: &[Cell], index: usize) {
        let Some((first, rest)) = cells.split_first() else { return self.ending.push(index) };
        match self.branches.iter_mut().find(|(holds, _)| *holds == first.holds) {
            Some((_, branch)) => branch.insert(rest, index),
            None => {
                let mut branch = Self::default();
                branch.insert(rest, index);
                self.branches.reserve_exact(1);
                self.branches.push((first.holds, branch));
            }
        }
    }

    /// The formats as long as `cells` that share a possible character with it at every place.
    pub fn alike(&self, cells: &[Cell]) -> Vec<usize> {
        let Some((first, rest)) = cells.split_first() else { return self.ending.clone() };
        let branches = self.branches.iter().filter(|(holds, _)| agree(*holds, first.holds));
        branches.flat_map(|(_, branch)| branch.alike(rest)).collect()
    }
}

fn agree(a: Holds, b: Holds) -> bool {
    match (a, b) {
        (Holds::Literal(literal), other) | (other, Holds::Literal(literal)) => {
            other.admits(literal)
        }
        (Holds::Token(a), Holds::Token(b)) => a.overlaps(b),
    }
}
