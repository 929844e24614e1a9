//! The file of `--known`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::slice;

use crate::failure::{Failure, Outcome};
use crate::flags::formats::Formats;
use crate::input::{Cells, EncodingArg, InputArgs};

/// The numbers, as printed. One that is left out could send its payment to another order, so a
/// line that does not parse is an error, unless it is a title or a header.
pub fn read(file: &PathBuf, formats: &Formats) -> Outcome<HashSet<Box<str>>> {
    let lines = InputArgs { column: None, encoding: EncodingArg::ONLY_UNICODE };
    let mut entries = lines.entries(slice::from_ref(file), Cells::Numbers(formats));
    let mut known = HashSet::new();
    while let Some(entry) = entries.next()? {
        match formats.parse(&entry.text, false) {
            Ok(parts) => _ = known.insert(parts.number().as_str().into()),
            Err(_) if known.is_empty() && !entry.text.contains(char::is_numeric) => {}
            Err(error) => {
                let meant = match error.suggestions() {
                    [only] => format!(", such as `{only}`"),
                    _ => String::new(),
                };
                return Err(Failure::Usage(format!(
                    "{}: {error}; --known takes one valid number a line{meant}",
                    entry.location
                )));
            }
        }
    }
    Ok(known)
}
