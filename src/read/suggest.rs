//! The numbers that a mistyped one might have been.

use std::collections::BTreeSet;
use std::ops::Range;

use super::ambiguity::whole_repaddings;
use super::input::{Input, Mode};
use super::parse_error::ParseError;
use super::spreadsheet::{is_decimal, is_scientific, zeroed_tail};
use crate::error::Error;
use crate::format::{Format, OrderNumber};

/// Gives a refusal the numbers of `formats` that the input may have meant.
pub(super) fn with_suggestions(
    error: Error,
    formats: impl IntoIterator<Item = Format> + Send + 'static,
    input: &Input<'_>,
) -> Error {
    let text = input.text.to_owned();
    error.suggesting(move || {
        let numbers = formats.into_iter().flat_map(|format| format.suggestions(&text));
        let mut seen = BTreeSet::new();
        numbers.filter(|number| seen.insert(number.clone())).map(String::from).collect()
    })
}

impl Format {
    /// The numbers that refused input may have meant, perhaps with repeats.
    fn suggestions(&self, text: &str) -> Vec<OrderNumber> {
        let Ok(typed) = Input::new(text, Mode::AsTyped) else { return Vec::new() };
        match self.read_input(&typed) {
            Ok(parts) => return vec![parts.into_number()],
            Err(ParseError::Ambiguous(readings)) => return readings,
            // The digits are gone.
            _ if is_scientific(text) || zeroed_tail(text.trim()).is_some() => return Vec::new(),
            _ if is_decimal(text) => {
                return text
                    .rsplit_once('.')
                    .map_or(Vec::new(), |(whole, _)| self.suggestions(whole));
            }
            Err(ParseError::Invalid(error, padded)) if error.reason.is_failed_check() => {
                return self.slips(&padded).into_iter().map(|parts| parts.into_number()).collect();
            }
            Err(_) => {}
        }
        let (pattern, keys) = typed.against(self);
        for first_cell in [0, pattern.prefix_length()] {
            let numbers = whole_repaddings(self, first_cell, &keys);
            if !numbers.is_empty() {
                return numbers;
            }
        }
        // A number among words. Digits beside it would make it a piece of a longer one.
        let is_alone = |range: &Range<usize>| {
            pattern.prefix_length() > 0
                || !(text[..range.start].chars().chain(text[range.end..].chars()))
                    .any(char::is_numeric)
        };
        let finder = self.finder();
        let mentions = finder.mentions(text).filter(|mention| is_alone(&mention.range()));
        mentions.flat_map(|mention| mention.readings()).collect()
    }
}
