//! The pattern after `date:` or `fiscal:`.

use std::ops::RangeInclusive;

use super::directive::{Directive, PARTS, Year};
use crate::text::Place;
use crate::time::{Unit, YearStart};
use crate::token::{Content, Role, Stencil};

/// Enough for every era in use, and any four-digit year then prints from 2025 on.
const SHIFTS: RangeInclusive<i16> = -2025..=5000;

const FISCAL_EXAMPLE: &str = "{fiscal:%y-%(y+1),from=04-01}";

#[derive(Clone, Debug)]
pub(crate) struct DatePattern(Vec<Element>);

#[derive(Clone, Copy, Debug)]
enum Element {
    Literal(char),
    Directive(Directive),
}

impl DatePattern {
    pub fn parse(pattern: &str) -> Result<Self, String> {
        let mut elements = Vec::new();
        let mut rest = pattern;
        while let Some(first) = rest.chars().next() {
            let (element, len) = match first {
                '%' if rest.starts_with("%%") => (Element::Literal('%'), 2),
                '%' => {
                    directive(rest).map(|(directive, len)| (Element::Directive(directive), len))?
                }
                _ => (Element::Literal(first), first.len_utf8()),
            };
            elements.push(element);
            rest = &rest[len..];
        }
        let parsed = Self(elements);
        if parsed.directives().next().is_none() {
            let meant = token_for(pattern.trim()).map(String::from);
            let meant = meant.unwrap_or_else(|| format!("{{date:{}}}", respell(pattern)));
            return Err(format!(
                "`{pattern}` has no directive, so it is not a date; write `{meant}`"
            ));
        }
        // Other patterns may print these words, as they did before the options existed.
        let is_new = |d: Directive| {
            d.year().is_some_and(|year| year.shift != 0)
                || !d.is_padded()
                || matches!(d.unit(), Unit::Quarter | Unit::Week)
        };
        if parsed.directives().any(is_new)
            && (pattern.contains("from=") || pattern.contains("reset="))
        {
            return Err(format!(
                "a date takes no options; `reset=` belongs to the counter, and `from=` to \
                 `{FISCAL_EXAMPLE}`"
            ));
        }
        Ok(parsed)
    }

    /// Reads `PATTERN,from=MM-DD`.
    pub fn parse_fiscal(spec: &str) -> Result<Self, String> {
        let from = spec.rsplit_once(',').and_then(|(pattern, option)| {
            Some((pattern, option.trim().strip_prefix("from=")?.trim()))
        });
        let (pattern, from) = from.ok_or_else(|| {
            format!("a fiscal year needs a pattern and its first day; write `{FISCAL_EXAMPLE}`")
        })?;
        let unit = Unit::Year(YearStart::parse(from).ok_or_else(|| {
            format!("`{from}` is not a day that every year has; write MM-DD, as in `from=04-01`")
        })?);
        let only_years = || {
            format!(
                "a fiscal year takes only `%Y`, `%y` and their shifted forms, as in \
                 `{FISCAL_EXAMPLE}`; print the rest with `{{date}}`"
            )
        };
        let mut parsed = Self::parse(pattern).map_err(|_| only_years())?;
        for element in &mut parsed.0 {
            match element {
                Element::Literal(_) => {}
                Element::Directive(Directive::Year(year)) if year.unit == Unit::YEAR => {
                    *year = Year { unit, is_fiscal: true, ..*year };
                }
                Element::Directive(_) => return Err(only_years()),
            }
        }
        Ok(parsed)
    }

    /// The directive that a shape of version 0.1 starts with, and its length.
    #[cfg(feature = "generate")]
    pub fn leading_directive(text: &str) -> Option<(Directive, usize)> {
        text.starts_with('%').then(|| directive(text).ok())?.filter(|(found, _)| found.is_padded())
    }

    pub fn directives(&self) -> impl Iterator<Item = Directive> {
        self.0.iter().filter_map(|element| match element {
            Element::Directive(directive) => Some(*directive),
            Element::Literal(_) => None,
        })
    }

    /// Returns the places of the directives. `years` bounds the calendar year.
    pub fn lay_out(
        &self,
        years: &RangeInclusive<i32>,
        stencil: &mut Stencil,
    ) -> Result<Vec<Place>, String> {
        let mut places = Vec::new();
        for &element in &self.0 {
            match element {
                Element::Literal(c) => _ = stencil.push(Role::Literal, Content::Literal(c))?,
                Element::Directive(d) => {
                    places.push(stencil.push(Role::Date(d), Content::Slot(d.widths(years)))?)
                }
            }
        }
        Ok(places)
    }
}

/// The directive that `text` starts with, and its length.
fn directive(text: &str) -> Result<(Directive, usize), String> {
    if let Some(part) = PARTS.iter().find(|part| text.starts_with(part.spelling)) {
        return Ok((Directive::Part(part), part.spelling.len()));
    }
    let year = |unit, letter: u8, shift| {
        Directive::Year(Year {
            unit,
            is_fiscal: false,
            is_short: letter.is_ascii_lowercase(),
            shift,
        })
    };
    match *text.as_bytes() {
        [_, letter @ (b'Y' | b'y'), ..] => Ok((year(Unit::YEAR, letter, 0), 2)),
        [_, letter @ (b'G' | b'g'), ..] => Ok((year(Unit::WeekYear, letter, 0), 2)),
        [_, b'(', letter @ (b'Y' | b'y'), b'+' | b'-', ..] => {
            let shift = text[3..].split_once(')').and_then(|(number, _)| {
                Some((number.parse().ok().filter(|shift| SHIFTS.contains(shift))?, number.len()))
            });
            let (shift, len) = shift.ok_or_else(|| {
                let (least, most) = SHIFTS.into_inner();
                format!("a year shifts by {least} to +{most}; write it like `%(Y+543)` or `%(y+1)`")
            })?;
            Ok((year(Unit::YEAR, letter, shift), "%(Y)".len() + len))
        }
        _ => Err(unknown_directive(text)),
    }
}

fn unknown_directive(text: &str) -> String {
    let directive: String = text.chars().take(2).collect();
    let fix = match directive.as_str() {
        "%F" => "write `%Y-%m-%d`",
        "%T" => "write `%H:%M:%S`",
        "%W" | "%U" | "%w" => "write `%G-%V` for the ISO week and its year",
        "%Q" => "write `%q` for the quarter",
        "%B" | "%h" => "write `%b` for the month as JAN to DEC",
        "%e" | "%-" => "write `%-d` or `%-m` for the day or month with no leading zero",
        "%(" => "write `%(roman)` for the month, or a shifted year like `%(Y+543)` or `%(y+1)`",
        _ => "use %Y %y %q %m %b %d %j %G %g %V %H %M %S or %3f",
    };
    format!("`{directive}` is not a directive here; {fix}")
}

/// The token that a guessed word stands for.
pub(crate) fn token_for(word: &str) -> Option<&'static str> {
    Some(match word.to_lowercase().replace(['_', '-', ' '], "").as_str() {
        "fy" | "fiscal" | "fiscalyear" | "financialyear" => FISCAL_EXAMPLE,
        "year" => "{date:%Y}",
        "quarter" | "q" => "{date:%Y%q}",
        "month" => "{date:%Y%m}",
        "week" | "ww" => "{date:%G%V}",
        _ => return None,
    })
}

/// Translates a Java, .NET or SQL pattern, for a suggestion.
fn respell(pattern: &str) -> String {
    let mut spelled = String::new();
    let mut after_hour = false;
    let letters: Vec<char> = pattern.chars().collect();
    for run in letters.chunk_by(|a, b| a == b) {
        after_hour |= run[0].eq_ignore_ascii_case(&'h');
        match (run[0].to_ascii_lowercase(), run.len()) {
            ('y', 2) => spelled += "%y",
            ('y', _) => spelled += "%Y",
            ('m', _) if after_hour => spelled += "%M",
            ('m', 3..) => spelled += "%b",
            ('m', _) => spelled += "%m",
            ('q', _) => spelled += "%q",
            ('w', _) => spelled += "%V",
            ('d', 3) => spelled += "%j",
            ('d', _) => spelled += "%d",
            ('h', _) => spelled += "%H",
            ('s' | 'f', 3) => spelled += "%3f",
            ('s', _) => spelled += "%S",
            _ => spelled.extend(run),
        }
    }
    if spelled.contains("%V") {
        spelled = spelled.replace("%Y", "%G").replace("%y", "%g");
    }
    if spelled.contains('%') { spelled } else { "%Y%m%d".into() }
}
