//! The marks that a spreadsheet leaves on a number.

use crate::format::SPREADSHEET_DIGITS;

/// How many digits a spreadsheet would have zeroed, if `number` looks as though one did.
pub(super) fn zeroed_tail(number: &str) -> Option<usize> {
    let (head, tail) = number.split_at_checked(SPREADSHEET_DIGITS)?;
    let looks_zeroed = head.bytes().all(|b| b.is_ascii_digit()) && tail.bytes().all(|b| b == b'0');
    Some(tail.len()).filter(|&zeros| looks_zeroed && zeros > 0)
}

/// As in `12340.0`.
pub(super) fn is_decimal(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    let whole = text.strip_suffix(".0").or(text.strip_suffix(".00"));
    whole.is_some_and(|whole| !whole.starts_with('0') && whole.bytes().all(|b| b.is_ascii_digit()))
}

/// As in `2.61225E+19`, or `2,61225E+19` where the comma is the decimal mark.
pub(super) fn is_scientific(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphanumeric()).replace(',', ".");
    let has_marks = text.contains(['e', 'E']) && (text.contains('+') || text.find('.') == Some(1));
    has_marks && text.parse::<f64>().is_ok()
}
