//! How typed input is shared among tokens that vary in length.

use crate::template::{Cell, Pattern};
use crate::text::Text;
use crate::text::normalize::{Keystroke, Separators};

/// What the typed separators say of one way to share the input among tokens of varying length.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Split {
    /// Each separator that the format needs was typed where this reading has it.
    AsTyped,
    /// Other separators were typed, each where this reading has one.
    Respelled,
    /// A separator is missing.
    Inferred,
    /// A separator is missing here, and was typed somewhere else.
    Contradicted,
}

pub(super) fn split(pattern: &Pattern, padded: &Text, keys: &[Keystroke]) -> Split {
    let pairs = || pattern.used_cells(padded).zip(keys);
    let missing = pairs()
        .filter(|(cell, key)| cell.is_delimited && !key.separators.overlaps(cell.separators))
        .fold(Separators::NONE, |missing, (cell, _)| missing.union(cell.separators));
    let is_misplaced = |(cell, key): (&Cell, &Keystroke)| {
        key.separators.overlaps(missing) && !cell.separators.overlaps(missing)
    };
    let is_respelled = || {
        let typed = || pairs().skip(1).filter(|(_, key)| key.is_separated());
        let changed = || typed().filter(|(cell, key)| !key.separators.overlaps(cell.separators));
        // One space may only be there to break up a long run.
        let is_meant =
            changed().count() > 1 || changed().any(|(_, key)| key.separators != Separators::SPACE);
        is_meant
            && typed().all(|(cell, _)| cell.separators != Separators::NONE)
            && pairs().all(|(cell, key)| !cell.is_delimited || key.is_separated())
    };
    match missing {
        Separators::NONE => Split::AsTyped,
        _ if is_respelled() => Split::Respelled,
        _ if pairs().skip(1).any(is_misplaced) => Split::Contradicted,
        _ => Split::Inferred,
    }
}
