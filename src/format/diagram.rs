//! A number with a label under each piece.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::miss::SPREADSHEET_DIGITS;
use super::parts::Parts;
use crate::template::{Place, Role, Scheme};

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

/// Each piece with the lines that explain it. Directives in a row count as one date.
fn labels(parts: &Parts<'_>) -> Vec<(Place, Vec<String>)> {
    let is_date = |role| matches!(role, Role::Date(_));
    let pieces = &parts.format().plan().pieces;
    let tokens: Vec<_> = pieces.iter().filter(|p| !matches!(p.role, Role::Literal(_))).collect();
    let runs = tokens.chunk_by(|a, b| is_date(a.role) && is_date(b.role));
    runs.map(|run| {
        let place = run[0].place.through(run[run.len() - 1].place);
        let lines = match run[0].role {
            Role::Field(index) => {
                parts.fields().skip(index).take(1).map(|f| f.to_string()).collect()
            }
            Role::Worker => Vec::from_iter(worker(parts)),
            Role::Sequence => Vec::from_iter(parts.sequence().map(|n| format!("sequence {n}"))),
            Role::Id => id(parts),
            Role::Check => vec!["check digit good".into()],
            Role::Date(_) | Role::Literal(_) => {
                let directives = run.iter().filter_map(|piece| match piece.role {
                    Role::Date(directive) => {
                        Some((directive.spelling(), parts.printed(piece.place)))
                    }
                    _ => None,
                });
                vec![date(parts, &directives.collect::<Vec<_>>())]
            }
        };
        (place, lines)
    })
    .collect()
}

/// `run` pairs each directive's spelling with what it printed.
fn date(parts: &Parts<'_>, run: &[(&str, &str)]) -> String {
    let get = |wanted| run.iter().find(|(spelling, _)| *spelling == wanted).map(|(_, text)| *text);
    let named = |name, spelling| Some(format!("{name} {}", get(spelling)?));
    let year = parts.year().filter(|_| get("%Y").or(get("%y")).is_some());

    let mut words = Vec::new();
    match parts.date().filter(|_| get("%d").or(get("%j")).is_some()) {
        Some(date) => words.push(Some(format!("date {date}"))),
        None => words.extend([
            year.map(|year| format!("year {year}")),
            named("month", "%m"),
            named("day", "%d"),
            named("day of the year", "%j"),
        ]),
    }
    match (get("%H"), get("%M"), get("%S")) {
        (Some(h), Some(m), Some(s)) => words.push(Some(format!("time {h}:{m}:{s}"))),
        (Some(h), Some(m), None) => words.push(Some(format!("time {h}:{m}"))),
        _ => words.extend([named("hour", "%H"), named("minute", "%M"), named("second", "%S")]),
    }
    words.push(named("millisecond", "%3f"));
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn worker(parts: &Parts<'_>) -> Option<String> {
    let worker = parts.worker()?;
    if parts.format().layout()?.datacenters() == 1 {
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
    if plan.lacks_key() {
        return vec!["scrambled: reading it needs the key".into()];
    }
    let issued = parts.time().map(|time| {
        let millisecond = time.timestamp_subsec_millis();
        let second = time.naive_local() - chrono::TimeDelta::milliseconds(millisecond.into());
        format!("issued {second}.{millisecond:03} {}", time.offset())
    });
    let lines = match plan.id.scheme {
        Scheme::Counter { .. } => vec![parts.counter().map(|count| format!("count {count}"))],
        Scheme::Uuid => vec![issued, Some("version 7 UUID".into())],
        Scheme::Snowflake | Scheme::Serial(_) => vec![
            issued,
            worker(parts).zip(parts.sequence()).map(|(by, n)| format!("by {by}, sequence {n}")),
            parts.snowflake().map(|id| format!("snowflake {id}")),
        ],
    };
    lines.into_iter().flatten().collect()
}
