//! The entry for a template that is not on record, and the checks that only such a one must pass.

use super::clashes::share_records;
use super::outline::{Outline, Relation};
use super::register::Registered;
use crate::error::{ErrorKind, Result};
use crate::format::Format;
use crate::template::{Index, Search};
use crate::text::normalize::is_invisible;

pub(super) fn new_entry(
    outline: &Outline,
    replaces: Option<usize>,
    register: &[Registered],
    allows_overlap: bool,
) -> Registered {
    let outline = outline.clone();
    // Templates that share their counts must go on doing so, so the first one decides.
    if let Some(first) = register.iter().find(|entry| entry.outline.shares_counts_with(&outline)) {
        return Registered { outline, allows_overlap, ..first.clone() };
    }
    let is_older = |&index: &usize| {
        let other = &register[index];
        !other.allows_overlap && outline.relation_as_typed(&other.outline) == Relation::Aligned
    };
    let may_continue = outline.is_counter() && !allows_overlap;
    let continues: Vec<_> = (0..register.len()).filter(|_| may_continue).filter(is_older).collect();
    let spans_dates = !continues.is_empty() && !outline.has_usual_reset();
    Registered { outline, continues, replaces, spans_dates, allows_overlap }
}

/// One number cannot continue two counts. This finds the second of two that it would.
pub(super) fn rival<'r>(entry: &Registered, register: &'r [Registered]) -> Option<&'r Outline> {
    let first = register.iter().find(|other| other.outline.shares_counts_with(&entry.outline));
    if first != Some(entry) {
        // They were checked with the first template that shared these counts.
        return None;
    }
    let mut earlier = Index::default();
    for &index in &entry.continues {
        let (second, frames) = (&register[index], register[index].outline.frames());
        let is_rival = |first: &Registered| {
            !share_records(second, first, register)
                && Search::new([&frames, &first.outline.frames()], |_, _| true)
                    .common_text()
                    .is_some()
        };
        if earlier.alike(&frames).into_iter().any(|first| is_rival(&register[first])) {
            return Some(&second.outline);
        }
        earlier.insert(&frames, index);
    }
    None
}

/// Spellings that still parse, for the sake of numbers that have them.
pub(super) fn check_spelling(
    format: &Format,
    outline: &Outline,
    register: &[Registered],
) -> Result<()> {
    let refuse = |problem: &str| {
        Err(ErrorKind::Template.error(format!("the template `{}` {problem}", format.template())))
    };
    let printed = &format.plan().stencil().pieces;
    let mut ends = [printed.first(), printed.last()].into_iter().flatten();
    let is_blank = |character: char| character.is_whitespace() || is_invisible(character);
    if ends.any(|piece| piece.literal().is_some_and(is_blank)) {
        return refuse("or its mask has a space at its start or end, which nobody sees; remove it");
    }
    let is_same_series = |entry: &Registered| {
        entry.outline.shares_one_permutation()
            && (entry.outline.shares_counts_with(outline)
                || entry.outline.relation_as_typed(outline) == Relation::Aligned)
    };
    if outline.shares_one_permutation() && !register.iter().any(is_same_series) {
        return refuse(
            "scrambles every `per=` value alike, so one tenant could read another's counts; write \
             `scrambled=each`",
        );
    }
    Ok(())
}
