//! Reading a number from a list that a program wrote.

use super::input::Mode;
use super::parts::Parts;
use super::several::{Several, agreed};
use crate::error::{ErrorKind, Result};
use crate::format::Format;
use crate::text::normalize::is_invisible;

impl Format {
    /// Reads a number from an export: as printed, apart from letter case, surrounding spaces and a
    /// spreadsheet's quoting. Nobody typed it, so other separators mean another format.
    ///
    /// ```
    /// let format = orderflake::Format::new("INV-{counter:4+}")?;
    /// assert_eq!(format.parse_listed(" \"inv-0042\" ")?.number(), "INV-0042");
    /// assert!(format.parse_listed("INV-2026-0002").is_err());
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    pub fn parse_listed(&self, text: &str) -> Result<Parts<'_>> {
        let bare = unquoted(text);
        let history = Several(self.readers());
        for exact in [text, bare] {
            if let Some(parts) = history.read_exact(exact)? {
                return Ok(parts);
            }
        }
        let typed = self.history().filter_map(|format| format.parse_own(bare, Mode::AsTyped).ok());
        let is_listed =
            |parts: &Parts<'_>| trimmed(parts.number()).to_lowercase() == bare.to_lowercase();
        if let Some(parts) = agreed(typed.filter(is_listed))? {
            return Ok(parts);
        }
        let parts = self.parse(bare)?;
        let error = ErrorKind::NotThisFormat.error(format!(
            "this is not as the format prints a number, so it may be of another format; if it is \
             `{}`, write it so",
            parts.number()
        ));
        Err(error.at(text, 0..text.len()))
    }
}

/// A spreadsheet keeps `"00427"`, `="00427"` and `'00427` as text.
fn unquoted(text: &str) -> &str {
    let text = trimmed(text);
    let quoted = text.strip_prefix('=').unwrap_or(text).strip_prefix('"');
    let text = quoted.and_then(|rest| rest.strip_suffix('"')).map_or(text, trimmed);
    text.strip_prefix('\'').unwrap_or(text)
}

fn trimmed(text: &str) -> &str {
    text.trim_matches(|character: char| character.is_whitespace() || is_invisible(character))
}
