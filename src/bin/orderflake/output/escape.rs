//! Keeps text from a user or a store from controlling a terminal, or reordering what it shows.

use std::borrow::Cow;

/// Control characters, with those that break lines or set the direction of text in Unicode.
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// JSON requires escapes only below U+0020. The others can stand only inside a string, where an
/// escape means the same.
pub fn in_json(json: &str) -> Cow<'_, str> {
    if !json.contains(is_control) {
        return json.into();
    }
    let escape = |character: char| {
        if is_control(character) {
            format!("\\u{:04x}", u32::from(character))
        } else {
            character.to_string()
        }
    };
    json.chars().map(escape).collect()
}
