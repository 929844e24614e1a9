//! Other numbers that typed input could mean, though its characters spell a valid one.

use std::ops::ControlFlow;

use super::input::{Input, Mode};
use super::parts::Parts;
use crate::format::{Format, OrderNumber};
use crate::template::{Cell, Leeway, Start};
use crate::text::normalize::{Keystroke, Separators};

/// The numbers that the typed groups point to: `1-00427` spells `10-0427`, but may be `01-0427`.
pub(super) fn regrouped_numbers(parts: &Parts<'_>, input: &Input<'_>) -> Vec<OrderNumber> {
    let format = parts.format();
    let (pattern, keys) = input.against(format);
    let padded = format.plan().to_padded(parts.slots());
    let pairs = || pattern.used_cells(&padded).zip(keys.iter()).skip(1);
    let has_moved_separator = pairs().any(|(cell, key)| key.is_separated() && !cell.starts_group)
        && pairs().any(|(cell, key)| cell.separators != Separators::NONE && !key.is_separated());
    if !has_moved_separator {
        return Vec::new();
    }
    let mut numbers = whole_repaddings(format, 0, &keys);
    numbers.retain(|number| number != parts.number());
    numbers
}

/// The valid numbers that all of `keys` spell from `first_cell` on, whatever their padding.
pub(super) fn whole_repaddings(
    format: &Format,
    first_cell: usize,
    keys: &[Keystroke],
) -> Vec<OrderNumber> {
    let (pattern, mut numbers) = (format.as_typed(), Vec::new());
    let accept = |cell: &Cell, key: &Keystroke| cell.holds.interpret(key.character);
    let start = Start { cell: first_cell, padded: pattern.blank(), leeway: Leeway::Padding };
    pattern.fit(start, keys, &accept, &mut |fit| {
        if fit.taken == keys.len() {
            numbers.extend(format.read_valid(fit.padded).map(Parts::into_number));
        }
        ControlFlow::Continue(())
    });
    numbers
}

/// The number of `format` that the input may be an amendment of: `#1001-1` spells `#10011`, but
/// begins with `#1001`.
pub(super) fn amended_number(
    parts: &Parts<'_>,
    input: &Input<'_>,
    format: &Format,
) -> Option<OrderNumber> {
    let (pattern, keys) = input.against(parts.format());
    let padded = parts.format().plan().to_padded(parts.slots());
    let (cell, key) = (pattern.used_cells(&padded).rev().zip(keys.iter().rev()))
        .take(2)
        .take_while(|(_, key)| key.character.is_ascii_digit())
        .find(|(_, key)| key.is_separated())?;
    let is_suffix = key.separators.overlaps(Separators::DASH.union(Separators::SLASH))
        // A count that grows would take in the decimals of `12.50` too.
        || (pattern.varies() && key.separators.overlaps(Separators::DOT));
    // A check that both readings pass settles nothing.
    let is_settled = cell.separators != Separators::NONE
        || (pattern.has_check() && !format.as_typed().has_check());
    if !is_suffix || is_settled {
        return None;
    }
    let before = Input::new(&input.text[..key.span.start], Mode::AsTyped).ok()?;
    let (pattern, keys) = before.against(format);
    Some(format.read_keystrokes(pattern, &keys).ok()?.into_number())
}
