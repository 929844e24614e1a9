//! Reading one number, as printed or as typed.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;

use super::ambiguity::{amended_number, regrouped_numbers};
use super::input::{Input, Mode};
use super::parse_error::ParseError;
use super::parts::Parts;
use super::several::Several;
use super::split::{Split, split};
use super::spreadsheet::is_decimal;
use super::suggest::with_suggestions;
use crate::error::Result;
use crate::format::Format;
use crate::template::{Cell, Pattern};
use crate::text::normalize::{self, Keystroke};
use crate::text::{MAX_NUMBER_BYTES, Text};
use crate::token::ReadError;

impl Format {
    /// Reads a number as a person typed or pasted it.
    ///
    /// Letter case, separators, a leading `#`, quotes and the script of the digits make no
    /// difference. A letter that cannot stand where it is counts as the digit or letter that it
    /// looks like. Nothing else is guessed. Numbers of the formats that this one
    /// [replaces](crate::FormatBuilder::replaces) are read too. See [reading numbers](crate::guide::reading).
    ///
    /// ```
    /// let format = orderflake::Format::new("SO-{date:%Y}-{counter:5}")?;
    /// let parts = format.parse("#so 2026/OOO42")?;
    /// assert_eq!(parts.number(), "SO-2026-00042");
    /// assert_eq!((parts.year(), parts.counter()), (Some(2026), Some(42)));
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`NotThisFormat`](crate::ErrorKind::NotThisFormat), [`WrongCheckDigit`](crate::ErrorKind::WrongCheckDigit)
    /// or [`ImpossibleValue`](crate::ErrorKind::ImpossibleValue), with the place in `text`;
    /// [`Ambiguous`](crate::ErrorKind::Ambiguous) if it could be more than one number. Input over
    /// 1,024 bytes is refused unread. An error may have [suggestions](crate::Error::suggestions).
    #[inline]
    pub fn parse(&self, text: &str) -> Result<Parts<'_>> {
        self.parse_with(text, Mode::AsTyped)
    }

    /// Reads a number only if it is exactly as the format prints it.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    #[inline]
    pub fn parse_exact(&self, text: &str) -> Result<Parts<'_>> {
        self.parse_with(text, Mode::AsPrinted)
    }

    #[inline(always)]
    fn parse_with(&self, text: &str, mode: Mode) -> Result<Parts<'_>> {
        // Returning the slow result as it is would make the quick one go through memory too.
        Ok(match Parts::of_plain(self, text) {
            Some(parts) if self.replaced().is_none() => parts,
            _ => self.parse_slowly(text, mode)?,
        })
    }

    fn parse_slowly(&self, text: &str, mode: Mode) -> Result<Parts<'_>> {
        if self.replaced().is_none() {
            return self.parse_own(text, mode);
        }
        Several(self.readers()).parse(text, mode)
    }

    /// With this template alone, and not those that it replaces.
    pub(super) fn parse_own(&self, text: &str, mode: Mode) -> Result<Parts<'_>> {
        if let Some(parts) = self.read_exact(text) {
            return Ok(parts);
        }
        let input = Input::new(text, mode)?;
        self.read_input(&input)
            .map_err(|error| with_suggestions(error.report(self, &input), [self.clone()], &input))
    }

    pub(crate) fn read_input(&self, input: &Input<'_>) -> Result<Parts<'_>, ParseError> {
        let (pattern, keys) = input.against(self);
        let parts = self.read_keystrokes(pattern, &keys)?;
        if self.may_be_a_float(input.text) {
            return Err(ParseError::Decimal);
        }
        let mut others = regrouped_numbers(&parts, input);
        others.extend(amended_number(&parts, input, self));
        if others.is_empty() {
            return Ok(parts);
        }
        others.push(parts.into_number());
        Err(ParseError::Ambiguous(others))
    }

    /// `012340` exported as `12340.0` has the right length, and even keeps its Damm check. So does
    /// any number that may grow.
    pub(crate) fn may_be_a_float(&self, text: &str) -> bool {
        let (printed, typed) = (self.as_printed(), self.as_typed());
        is_decimal(text)
            && ((printed.is_all_digits() && self.can_start_with_zero())
                || (typed.is_all_digits() && typed.varies()))
    }

    pub(super) fn read_keystrokes(
        &self,
        pattern: &Pattern,
        keys: &[Keystroke],
    ) -> Result<Parts<'_>, ParseError> {
        let nearest_length = keys.len().clamp(pattern.min_length(), pattern.max_length());
        if keys.len() != nearest_length {
            return Err(ParseError::Length { off_by: keys.len().abs_diff(nearest_length) });
        }
        // Only the readings that agree best with the typed separators count.
        let (mut best, mut readings, mut invalid) = (Split::Contradicted, Vec::new(), None);
        let accept = |cell: &Cell, key: &Keystroke| pattern.meant(cell, key.character);
        let mismatch = pattern.fit_all(keys, &accept, |padded| {
            let split = split(pattern, padded, keys);
            if split < best {
                (best, readings, invalid) = (split, Vec::new(), None);
            }
            match (split == best).then(|| self.read_fitted(padded)) {
                Some(Ok(parts)) => readings.push(parts),
                Some(Err(error)) => invalid = Some(ParseError::Invalid(error, Box::new(*padded))),
                None => {}
            }
            ControlFlow::Continue(())
        });
        match readings.pop() {
            Some(only) if readings.is_empty() && best != Split::Contradicted => Ok(only),
            Some(last) => {
                let all = readings.into_iter().chain([last]);
                Err(ParseError::Ambiguous(all.map(Parts::into_number).collect()))
            }
            None => Err(invalid.unwrap_or(ParseError::Character(mismatch))),
        }
    }

    /// The parts, if `text` is exactly as printed.
    #[inline]
    pub(crate) fn read_exact(&self, text: &str) -> Option<Parts<'_>> {
        if self.plan().is_plain {
            return Parts::of_plain(self, text);
        }
        self.read_valid(&self.fit_exactly(text)?).ok()
    }

    /// The padded text of a number that has the format's characters exactly as printed.
    pub(crate) fn fit_exactly(&self, text: &str) -> Option<Text> {
        if text.len() > MAX_NUMBER_BYTES {
            return None;
        }
        let keys: ArrayVec<_, MAX_NUMBER_BYTES> = normalize::verbatim(text).collect();
        let (pattern, mut fitted) = (self.as_printed(), None);
        pattern.fit_all(&keys, &|cell, key| pattern.meant(cell, key.character), |padded| {
            fitted = Some(*padded);
            ControlFlow::Break(())
        });
        fitted
    }

    /// [`read_fitted`](Self::read_fitted), with the first error met in place of the best to report.
    #[inline]
    pub(crate) fn read_valid(&self, padded: &Text) -> Result<Parts<'_>, ReadError> {
        let slots = self.plan().to_slots(padded);
        Ok(Parts::new(self, slots, self.plan().read(slots.as_bytes())?))
    }

    /// Reads a padded text whose characters suit the pattern.
    pub(crate) fn read_fitted(&self, padded: &Text) -> Result<Parts<'_>, ReadError> {
        let plan = self.plan();
        self.read_valid(padded)
            .map_err(|error| plan.diagnose(plan.to_slots(padded).as_bytes(), error))
    }
}
