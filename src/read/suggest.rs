//! The numbers that a mistyped one might have been.

use std::collections::BTreeSet;
use std::ops::Range;

use super::input::{Input, Mode};
use super::parse_error::ParseError;
use super::parts::Parts;
use super::repad::whole_repaddings;
use super::spreadsheet::{is_decimal, is_scientific, zeroed_tail};
use crate::error::Error;
use crate::format::{Format, OrderNumber};
use crate::template::Holds;
use crate::text::Text;

/// Gives a refusal the numbers of `formats` that the input may have meant.
pub(crate) fn with_suggestions(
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
        let (pattern, keys) = input.against(self);
        if !(pattern.min_length()..=pattern.max_length()).contains(&keys.len()) {
            return Vec::new();
        }
        // Trying every change at every split of several varying tokens would take seconds.
        if pattern.varies()
            && let Err(ParseError::Invalid(_, padded)) = self.read_keystrokes(pattern, &keys)
        {
            return Vec::from_iter(BTreeSet::from_iter(
                self.slips(&padded).map(Parts::into_number),
            ));
        }
        let mut characters = BTreeSet::new();
        for cell in pattern.cells() {
            match cell.holds {
                Holds::Literal(literal) => _ = characters.insert(literal),
                Holds::Token(chars) => characters.extend(chars.iter().map(char::from)),
            }
        }

        let read = |keys: &[_]| Some(self.read_keystrokes(pattern, keys).ok()?.into_number());
        let mut numbers = BTreeSet::new();
        for index in 0..keys.len() {
            let mut changed = keys.to_vec();
            for &character in &characters {
                changed[index].character = character;
                numbers.extend(read(&changed));
            }
            let before = index.saturating_sub(1);
            changed[index].character = keys[before].character;
            changed[before].character = keys[index].character;
            numbers.extend(read(&changed));
        }
        let itself = read(&keys);
        numbers.into_iter().filter(|number| Some(number) != itself.as_ref()).collect()
    }

    /// The numbers that refused input may have meant, perhaps with repeats.
    fn suggestions(&self, text: &str) -> Vec<OrderNumber> {
        let Ok(typed) = Input::new(text, Mode::AsTyped) else { return Vec::new() };
        match self.read_input(&typed) {
            Ok(parts) => return vec![parts.into_number()],
            Err(ParseError::Ambiguous(readings)) => return readings,
            // The digits are gone.
            _ if is_scientific(text) || zeroed_tail(text.trim()).is_some() => return Vec::new(),
            _ if is_decimal(text) => {
                return self.suggestions(text.rsplit_once('.').unwrap_or_default().0);
            }
            Err(ParseError::Invalid(error, padded)) if error.reason.is_failed_check() => {
                return self.slips(&padded).map(Parts::into_number).collect();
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

    /// The valid numbers one slip from a padded text, with its literals left alone.
    pub(crate) fn slips<'f>(&'f self, padded: &Text) -> impl Iterator<Item = Parts<'f>> {
        let tokens = self.as_typed().used_cells(padded).filter_map(|cell| match cell.holds {
            Holds::Token(chars) => Some((cell.offset, chars)),
            Holds::Literal(_) => None,
        });
        let with = |mut text: Text, offset, character| {
            text.set(offset, character);
            text
        };
        let tokens: Vec<_> = tokens.collect();
        let neighbours = tokens.clone().into_iter().zip(tokens.clone().into_iter().skip(1));
        let swapped = neighbours.filter_map(move |((left, left_chars), (right, right_chars))| {
            let (a, b) = (padded.as_bytes()[left], padded.as_bytes()[right]);
            let fits = left_chars.contains(b.into()) && right_chars.contains(a.into());
            fits.then(|| with(with(*padded, left, b), right, a))
        });
        let changed = tokens.into_iter().flat_map(move |(offset, chars)| {
            (b'0'..=b'Z')
                .filter(move |&c| chars.contains(c.into()))
                .map(move |c| with(*padded, offset, c))
        });
        swapped.chain(changed).filter_map(|text| self.read_valid(&text).ok())
    }
}
