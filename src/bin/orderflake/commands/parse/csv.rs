//! What `parse` read, as a table that a spreadsheet opens unharmed.

use std::collections::BTreeSet;

use orderflake::chrono::SecondsFormat;
use orderflake::{Format, Parts};

use crate::flags::formats::Formats;
use crate::output::escape;

/// How to get a cell from the parts.
type Getter = fn(&Parts<'_>) -> Option<String>;

const PARTS: [(&str, Getter); 13] = [
    ("number", |parts| Some(as_text(parts.number()))),
    ("format", |parts| parts.format_name().map(as_text)),
    ("date", |parts| Some(parts.date()?.to_string())),
    ("first_day", |parts| Some(parts.days()?.start().to_string())),
    ("last_day", |parts| Some(parts.days()?.end().to_string())),
    ("time", |parts| Some(parts.time()?.to_rfc3339_opts(SecondsFormat::Millis, false))),
    ("snowflake", |parts| Some(as_text(&parts.snowflake()?.to_string()))),
    ("worker", |parts| Some(parts.worker()?.to_string())),
    ("datacenter", |parts| Some(parts.datacenter()?.to_string())),
    ("machine", |parts| Some(parts.machine()?.to_string())),
    ("sequence", |parts| Some(parts.sequence()?.to_string())),
    ("counter", |parts| parts.counter().map(as_number)),
    #[cfg(feature = "uuid")]
    ("uuid", |parts| Some(as_text(&parts.uuid()?.to_string()))),
    #[cfg(not(feature = "uuid"))]
    ("uuid", |_| None),
];

const TEMPLATE: (&str, Getter) = ("template", |parts| Some(as_text(parts.format().template())));

const ROUNDED: &str = "a spreadsheet may have rounded this number";

pub struct Table {
    parts: Vec<(&'static str, Getter)>,
    /// Those of all the formats.
    fields: BTreeSet<String>,
}

impl Table {
    pub fn new(formats: &Formats) -> Self {
        let fields = formats.with_histories().flat_map(Format::fields);
        let fields = fields.map(|field| field.name().to_owned()).collect();
        let template = formats.has_history().then_some(TEMPLATE);
        Self { parts: PARTS.into_iter().chain(template).collect(), fields }
    }

    pub fn header(&self) -> String {
        let parts = self.parts.iter().map(|&(name, _)| name.to_owned());
        let fields = self.fields.iter().map(|name| format!("fields.{name}"));
        row("input", parts.chain(fields), ["warning", "error", "suggestions"])
    }

    pub fn number(&self, input: &str, parts: &Parts<'_>) -> String {
        let fields = self
            .fields
            .iter()
            .map(|name| parts.field(name).map(|f| as_text(f.label().unwrap_or(f.printed()))));
        let cells = self.parts.iter().map(|(_, get)| get(parts)).chain(fields);
        let warning = if parts.may_be_rounded() { ROUNDED } else { "" };
        row(input, cells.map(Option::unwrap_or_default), [warning, "", ""])
    }

    pub fn refusal(&self, input: &str, message: &str, suggestions: &[String]) -> String {
        let blanks = std::iter::repeat_n(String::new(), self.parts.len() + self.fields.len());
        row(input, blanks, ["", message, &suggestions.join(" or ")])
    }
}

fn row(input: &str, cells: impl Iterator<Item = String>, remarks: [&str; 3]) -> String {
    let cells = [as_text(input)].into_iter().chain(cells).chain(remarks.map(as_text));
    cells.collect::<Vec<_>>().join(",")
}

/// A spreadsheet keeps 15 digits, and shows 11.
fn as_number(number: u64) -> String {
    if number < 10_u64.pow(11) { number.to_string() } else { as_text(&number.to_string()) }
}

/// A cell that does not start with a letter could be taken for a figure, a date or a formula, so it
/// gets the apostrophe that marks text. `parse` reads past that.
fn as_text(text: &str) -> String {
    let is_safe = text.is_empty() || text.starts_with(|c: char| c.is_alphabetic() || c == '\'');
    let mut cell = String::from(if is_safe { "" } else { "'" });
    for character in text.chars() {
        match character {
            '"' => cell.push_str("\"\""),
            _ if escape::is_control(character) => cell.extend(character.escape_default()),
            _ => cell.push(character),
        }
    }
    // In many countries, a spreadsheet splits at semicolons.
    if cell.contains(['"', ',', ';']) { format!("\"{cell}\"") } else { cell }
}
