//! The numbers that a mistyped one might have been.

use super::definition::Format;
use super::number::OrderNumber;
use super::parse::check_size;
use super::typed::{self, Holds};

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
        let skeleton = self.as_typed();
        let keys = check_size(text).map(|()| typed::significant(text)).unwrap_or_default();
        if keys.len() != skeleton.cells().len() {
            return Vec::new();
        }
        let mut guesses = Vec::new();
        for (index, cell) in skeleton.cells().iter().enumerate() {
            let characters = match cell.holds {
                Holds::Literal(literal) => vec![literal],
                Holds::Token(chars) => chars.iter().map(char::from).collect(),
            };
            for character in characters {
                let mut changed = keys.clone();
                changed[index].character = character;
                guesses.push(changed);
            }
            let mut swapped = keys.clone();
            swapped.swap(index.saturating_sub(1), index);
            guesses.push(swapped);
        }

        let read = |keys: &Vec<_>| Some(self.read_keystrokes(skeleton, keys).ok()?.into_number());
        let itself = read(&keys);
        let mut numbers: Vec<_> = guesses.iter().filter_map(read).collect();
        numbers.retain(|number| Some(number) != itself.as_ref());
        numbers.sort();
        numbers.dedup();
        numbers
    }
}
