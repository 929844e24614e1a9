//! Reading one number, as printed or as typed.

use super::definition::Format;
use super::miss::{Miss, is_decimal};
use super::parts::Parts;
use super::typed::{self, Keystroke, Skeleton};
use crate::error::{ErrorKind, Result};

const MAX_INPUT_BYTES: usize = 1024;

impl Format {
    /// Reads a number as a person typed or pasted it.
    ///
    /// Letter case, separators, a leading `#`, quotes and full-width characters make no
    /// difference, and `O`, `I` and `L` count as digits where only a digit can stand. Nothing else
    /// is guessed. See [reading numbers](crate::guide::reading).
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
    /// [`NotThisFormat`](ErrorKind::NotThisFormat), [`WrongCheckDigit`](ErrorKind::WrongCheckDigit)
    /// or [`ImpossibleValue`](ErrorKind::ImpossibleValue), with the place in `text`. Input over
    /// 1,024 bytes is refused unread.
    #[inline]
    pub fn parse(&self, text: &str) -> Result<Parts<'_>> {
        self.parse_with(text, self.as_typed(), typed::significant)
    }

    /// Reads a number only if it is exactly as the format prints it.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    #[inline]
    pub fn parse_exact(&self, text: &str) -> Result<Parts<'_>> {
        self.parse_with(text, self.as_printed(), typed::verbatim)
    }

    #[inline(always)]
    fn parse_with(
        &self,
        text: &str,
        skeleton: &Skeleton,
        keystrokes: fn(&str) -> Vec<Keystroke>,
    ) -> Result<Parts<'_>> {
        let mut parts = Parts::blank(self);
        if parts.read_exact(text) {
            Ok(parts)
        } else {
            self.parse_slowly(text, skeleton, keystrokes)
        }
    }

    #[inline(never)]
    fn parse_slowly(
        &self,
        text: &str,
        skeleton: &Skeleton,
        keystrokes: fn(&str) -> Vec<Keystroke>,
    ) -> Result<Parts<'_>> {
        check_size(text)?;
        let keys = keystrokes(text);
        self.read_input(text, skeleton, &keys)
            .map_err(|miss| miss.report(self, skeleton, text, &keys))
    }

    /// `keys` are those of `text`.
    pub(super) fn read_input(
        &self,
        text: &str,
        skeleton: &Skeleton,
        keys: &[Keystroke],
    ) -> Result<Parts<'_>, Miss> {
        let parts = self.read_keystrokes(skeleton, keys)?;
        if self.may_be_a_float(text) { Err(Miss::Decimal) } else { Ok(parts) }
    }

    /// `012340` exported as `12340.0` has the right length, and even keeps its Damm check.
    pub(super) fn may_be_a_float(&self, text: &str) -> bool {
        is_decimal(text) && self.as_printed().is_all_digits() && self.can_start_with_zero()
    }

    pub(super) fn read_keystrokes(
        &self,
        skeleton: &Skeleton,
        keys: &[Keystroke],
    ) -> Result<Parts<'_>, Miss> {
        if keys.len() != skeleton.cells().len() {
            return Err(Miss::Length { off_by: keys.len().abs_diff(skeleton.cells().len()) });
        }
        let plan = self.plan();
        let text = skeleton
            .fill(keys.iter().map(|key| key.character), plan.stencil)
            .map_err(|index| Miss::Character { index })?;
        match plan.read(text.as_bytes()) {
            Ok(reading) => Ok(Parts::new(self, text, reading)),
            Err(flaw) => Err(Miss::Flaw(plan.diagnose(text.as_bytes(), flaw))),
        }
    }
}

pub(super) fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_INPUT_BYTES {
        return Err(ErrorKind::NotThisFormat.error(format!(
            "the input is too long for a number, over {MAX_INPUT_BYTES} bytes; to search a longer \
             text, use `find`"
        )));
    }
    Ok(())
}
