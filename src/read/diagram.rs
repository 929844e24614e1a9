//! A number with a label under each piece.

use std::fmt;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::parts::Parts;
use crate::format::SPREADSHEET_DIGITS;
use crate::text::Place;
use crate::token::{Coordinate, Role};

/// ANSI cyan, yellow, green and magenta, taken in turn.
const COLORS: [u8; 4] = [36, 33, 32, 35];

/// A parsed number, drawn with a label under each piece. Made by [`Parts::diagram`].
///
/// The drawing is for people, and may be improved in any release.
#[derive(Clone, Copy, Debug)]
pub struct Diagram<'a> {
    parts: &'a Parts<'a>,
    colored: bool,
}

impl Parts<'_> {
    /// The labelled diagram that `Display` also draws.
    ///
    /// ```
    /// let format = orderflake::Format::new("SO-{date:%Y}-{counter:5}")?;
    /// let expected = "\
    /// SO-2026-00042
    ///    ├──┘ ├───┘
    ///    │    └─ count 42
    ///    └─ year 2026";
    /// assert_eq!(format.parse("SO-2026-00042")?.diagram().to_string(), expected);
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn diagram(&self) -> Diagram<'_> {
        Diagram { parts: self, colored: false }
    }
}

impl fmt::Display for Parts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagram().fmt(f)
    }
}

impl Diagram<'_> {
    /// Whether to use ANSI colours, which suit only a terminal. Off by default.
    #[must_use]
    pub fn colored(self, colored: bool) -> Self {
        Self { colored, ..self }
    }

    /// The labels, left to right, for a drawing of your own: the bytes of the number that each
    /// points to, and its lines.
    pub fn labels(&self) -> impl Iterator<Item = (Range<usize>, Vec<String>)> + use<> {
        labels(self.parts).into_iter().map(|(place, lines)| (place.range(), lines))
    }

    fn paint(&self, index: usize, text: &str) -> String {
        let color = COLORS[index % COLORS.len()];
        if self.colored { format!("\x1b[{color}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

impl fmt::Display for Diagram<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.parts.number().as_str();
        let labels = labels(self.parts);
        let column = |byte: usize| number[..byte].width();

        f.write_str(number)?;
        if let Some(name) = self.parts.format_name() {
            write!(f, "  ({name})")?;
        }
        f.write_str("\n")?;
        let mut drawn = 0;
        for (index, (place, _)) in labels.iter().enumerate() {
            let (start, end) = (column(place.range().start), column(place.range().end));
            let bracket = match end.saturating_sub(start).checked_sub(2) {
                Some(inside) => format!("├{}┘", "─".repeat(inside)),
                None => "│".into(),
            };
            write!(f, "{:1$}{2}", "", start.saturating_sub(drawn), self.paint(index, &bracket))?;
            drawn = end;
        }

        for (last, (_, lines)) in labels.iter().enumerate().rev() {
            for (row, line) in lines.iter().enumerate() {
                f.write_str("\n")?;
                let text = format!("{} {line}", if row == 0 { "└─" } else { "  " });
                let mut drawn = 0;
                for (index, (place, _)) in labels[..=last].iter().enumerate() {
                    let start = column(place.range().start);
                    let mark = self.paint(index, if index == last { &text } else { "│" });
                    write!(f, "{:1$}{mark}", "", start.saturating_sub(drawn))?;
                    drawn = start + 1;
                }
            }
        }

        if self.parts.may_be_rounded() {
            write!(
                f,
                "\nnote: every digit after the {SPREADSHEET_DIGITS}th is zero; if this came from a \
                 spreadsheet, it may not be the original number"
            )?;
        }
        Ok(())
    }
}

/// Each token's place in the number, with the lines that explain it. Directives in a row count as
/// one date.
fn labels(parts: &Parts<'_>) -> Vec<(Place, Vec<String>)> {
    let plan = parts.format().plan();
    let tokens = plan.slots.pieces.iter().filter(|piece| !matches!(piece.role, Role::Literal));
    let tokens: Vec<_> = tokens.collect();
    let runs = tokens.chunk_by(|a, b| match (a.role, b.role) {
        (Role::Date(_), Role::Date(_)) => true,
        (Role::Field(a), Role::Field(b)) => a == b,
        _ => false,
    });
    runs.map(|run| {
        let place = run[0].place.through(run[run.len() - 1].place);
        let line = match run[0].role {
            Role::Id => return (parts.place_in_number(place), id(parts)),
            Role::Field(index) => parts.fields().nth(index).map(|field| field.to_string()),
            Role::Coordinate(Coordinate::Worker) => worker(parts),
            Role::Coordinate(Coordinate::Sequence) => {
                parts.sequence().map(|n| format!("sequence {n}"))
            }
            Role::Check => Some("check digit good".into()),
            Role::Date(_) | Role::Literal => {
                plan.dates.printed(parts.slots().as_bytes()).ok().map(|date| date.describe(place))
            }
        };
        (parts.place_in_number(place), line.into_iter().collect::<Vec<_>>())
    })
    .collect()
}

fn worker(parts: &Parts<'_>) -> Option<String> {
    let worker = parts.worker()?;
    if parts.format().plan().id.layout().datacenters() == 1 {
        return Some(format!("worker {worker}"));
    }
    Some(format!(
        "worker {worker} (datacenter {}, machine {})",
        parts.datacenter()?,
        parts.machine()?
    ))
}

fn id(parts: &Parts<'_>) -> Vec<String> {
    let plan = parts.format().plan();
    if plan.id.lacks_key() {
        return vec!["scrambled: reading it needs the key".into()];
    }
    let issued = parts.time().map(|time| {
        let millisecond = time.timestamp_subsec_millis();
        let second = time.naive_local() - chrono::TimeDelta::milliseconds(millisecond.into());
        format!("issued {second}.{millisecond:03} {}", time.offset())
    });
    let by = worker(parts).zip(parts.sequence()).filter(|_| parts.snowflake().is_some());
    let lines = [
        issued,
        by.map(|(worker, sequence)| format!("by {worker}, sequence {sequence}")),
        parts.snowflake().map(|id| format!("snowflake {id}")),
        parts.counter().map(|count| format!("count {count}")),
        plan.id.printed_uuid(parts.slots().as_bytes()).map(|_| "version 7 UUID".into()),
    ];
    let lines: Vec<_> = lines.into_iter().flatten().collect();
    if lines.is_empty() { vec!["serial".into()] } else { lines }
}
