//! Finds the few stencils that could share a text with a new one, without looking at all the others.

use std::collections::{BTreeSet, HashSet};

use super::pattern::Holds;
use crate::token::Stencil;

/// A trie of stencils, by what each character of their texts can be.
#[derive(Clone, Debug)]
pub(crate) struct Index {
    /// The root is the first.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    branches: Vec<(Step, usize)>,
    /// Where a token that ends early here goes on.
    skips: Vec<usize>,
    /// The stencils that end here.
    ending: Vec<usize>,
}

/// One character of a stencil.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Step {
    holds: Holds,
    /// If its token may end before it, how many characters are then left out. Otherwise 0.
    optional: usize,
}

impl Default for Index {
    fn default() -> Self {
        Self { nodes: vec![Node::default()] }
    }
}

impl Index {
    pub fn insert(&mut self, stencil: &Stencil, id: usize) {
        let (steps, mut path) = (steps(stencil), vec![0]);
        for (position, &step) in steps.iter().enumerate() {
            path.push(self.child(path[position], step));
        }
        for (position, step) in steps.iter().enumerate().filter(|(_, step)| step.optional > 0) {
            let (skips, to) =
                (&mut self.nodes[path[position]].skips, path[position + step.optional]);
            if !skips.contains(&to) {
                skips.push(to);
            }
        }
        self.nodes[path[steps.len()]].ending.push(id);
    }

    /// The ids of the stencils that the index cannot tell from this one.
    pub fn alike(&self, stencil: &Stencil) -> BTreeSet<usize> {
        let steps = steps(stencil);
        let (mut alike, mut seen, mut waiting) = (BTreeSet::new(), HashSet::new(), vec![(0, 0)]);
        while let Some((index, position)) = waiting.pop() {
            if !seen.insert((index, position)) {
                continue;
            }
            let node: &Node = &self.nodes[index];
            waiting.extend(node.skips.iter().map(|&to| (to, position)));
            let Some(step) = steps.get(position) else {
                alike.extend(&node.ending);
                continue;
            };
            if step.optional > 0 {
                waiting.push((index, position + step.optional));
            }
            let agreeing = node.branches.iter().filter(|(other, _)| agree(other.holds, step.holds));
            waiting.extend(agreeing.map(|&(_, to)| (to, position + 1)));
        }
        alike
    }

    fn child(&mut self, parent: usize, step: Step) -> usize {
        let (new, branches) = (self.nodes.len(), &mut self.nodes[parent].branches);
        if let Some(&(_, child)) = branches.iter().find(|(other, _)| *other == step) {
            return child;
        }
        // Most nodes have one branch.
        branches.reserve_exact(1);
        branches.push((step, new));
        self.nodes.push(Node::default());
        new
    }
}

fn steps(stencil: &Stencil) -> Vec<Step> {
    let mut steps = Vec::new();
    for piece in &stencil.pieces {
        steps.extend((0..piece.max_length()).map(|column| Step {
            holds: piece.literal().map_or(Holds::Token(piece.chars_at(column)), Holds::Literal),
            optional: if column < piece.min_length() { 0 } else { piece.max_length() - column },
        }));
    }
    steps
}

fn agree(a: Holds, b: Holds) -> bool {
    match (a, b) {
        (Holds::Literal(literal), other) | (other, Holds::Literal(literal)) => {
            other.admits(literal)
        }
        (Holds::Token(a), Holds::Token(b)) => a.overlaps(b),
    }
}
