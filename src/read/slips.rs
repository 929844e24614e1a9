//! The valid numbers that are one changed character, or one swap of neighbours, from a text.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::input::{Input, Mode};
use super::parts::Parts;
use super::split::{Split, split};
use crate::format::{Format, OrderNumber};
use crate::template::{Cell, Holds};
use crate::text::Text;

/// Tokens that vary in length can share a text with no separators in thousands of ways.
const MAX_SPLITS: usize = 64;

impl Format {
    /// The valid numbers one slip away from `text`: one character changed, or two neighbours
    /// swapped. They are sorted, and never include `text` itself.
    ///
    /// Nearly every position offers one, so look them up in your orders table and confirm the
    /// match with the customer.
    ///
    /// ```
    /// let format = orderflake::Format::new("{counter:6}{check}")?;
    /// assert!(format.parse("0005274").is_err());
    /// assert!(format.one_slip_away("0005274").iter().any(|number| number == "0005724"));
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn one_slip_away(&self, text: &str) -> Vec<OrderNumber> {
        let Ok(input) = Input::new(text, Mode::AsTyped) else { return Vec::new() };
        let numbers = self.history().flat_map(|format| format.own_slips(&input));
        numbers.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn own_slips(&self, input: &Input<'_>) -> BTreeSet<OrderNumber> {
        let (pattern, keys) = input.against(self);
        if !(pattern.min_length()..=pattern.max_length()).contains(&keys.len()) {
            return BTreeSet::new();
        }
        // Any cell takes any keystroke here, since a slip may have put one where it cannot stand.
        let mut splits = Vec::new();
        pattern.fit_all(&keys, &|_, _| Some('0'), |padded| {
            let pairs = pattern.used_cells(padded).zip(keys.iter());
            let misfits = pairs.filter(|(cell, key)| pattern.meant(cell, key.character).is_none());
            if misfits.count() <= 2 {
                splits.push((split(pattern, padded, &keys), *padded));
            }
            ControlFlow::Continue(())
        });
        let best = splits.iter().map(|&(split, _)| split).min();
        splits.retain(|&(split, _)| Some(split) == best && split != Split::Contradicted);

        let typed: Vec<_> = keys.iter().map(|key| key.character).collect();
        let slips =
            splits.iter().take(MAX_SPLITS).flat_map(|(_, padded)| self.slips_of(padded, &typed));
        let mut numbers: BTreeSet<_> = slips.map(Parts::into_number).collect();
        if let Ok(itself) = self.read_keystrokes(pattern, &keys) {
            numbers.remove(itself.number());
        }
        numbers
    }

    /// The slips of a padded text that is not valid.
    pub(crate) fn slips(&self, padded: &Text) -> Vec<Parts<'_>> {
        let held = |cell: &Cell| match cell.holds {
            Holds::Literal(literal) => literal,
            Holds::Token(_) => padded.as_bytes()[cell.offset].into(),
        };
        let typed: Vec<_> = self.as_typed().used_cells(padded).map(held).collect();
        self.slips_of(padded, &typed)
    }

    /// `typed` has one character for each cell that `padded` uses.
    fn slips_of(&self, padded: &Text, typed: &[char]) -> Vec<Parts<'_>> {
        let cells: Vec<_> = self.as_typed().used_cells(padded).collect();
        let put = |text: &mut Text, index: usize, character| {
            let meant = cells[index].holds.interpret(character);
            if let (Some(meant), Holds::Token(_)) = (meant, cells[index].holds) {
                text.set(cells[index].offset, meant as u8);
            }
            meant.is_some()
        };
        let mut as_typed = *padded;
        let misfits: Vec<_> =
            (0..cells.len()).filter(|&index| !put(&mut as_typed, index, typed[index])).collect();

        let mut slips = Vec::new();
        let mut try_edit = |edit: &[(usize, char)]| {
            let mut text = as_typed;
            let mends_all =
                misfits.iter().all(|misfit| edit.iter().any(|(index, _)| index == misfit));
            if mends_all && edit.iter().all(|&(index, character)| put(&mut text, index, character))
            {
                slips.extend(self.read_valid(&text));
            }
        };
        for index in 1..cells.len() {
            try_edit(&[(index - 1, typed[index]), (index, typed[index - 1])]);
        }
        for (index, cell) in cells.iter().enumerate() {
            match cell.holds {
                Holds::Literal(literal) => try_edit(&[(index, literal)]),
                Holds::Token(chars) => {
                    chars.iter().for_each(|byte| try_edit(&[(index, byte.into())]))
                }
            }
        }
        slips
    }
}
