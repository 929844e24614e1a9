//! An outline written as a template, for messages and for `status`.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Kind, Outline, Segment, encoding};
use crate::text::{Alphabet, Chars};
use crate::token::Coordinate;

/// Its fields are named `a`, `b` and so on.
impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_field = |segment: &&Segment| matches!(segment.kind, Kind::Field(..));
        let named = self.segments.iter().filter(is_field).zip('a'..);
        let per: Vec<_> =
            named.filter(|(s, _)| s.per.is_some()).map(|(_, name)| name.to_string()).collect();
        let (mut text, mut names) = (String::new(), 'a'..);
        for kind in self.kinds() {
            text += &match kind {
                Kind::Literal(brace @ ('{' | '}')) => format!("{brace}{brace}"),
                Kind::Literal(literal) => literal.to_string(),
                Kind::Date(directive) => encoding::date_token(*directive),
                Kind::Field(chars, widths) => {
                    format!("{{{}:{}}}", names.next().unwrap_or('a'), field_spec(*chars, widths))
                }
                Kind::Coordinate(Coordinate::Worker, _) => "{worker}".into(),
                Kind::Coordinate(Coordinate::Sequence, _) => "{sequence}".into(),
                Kind::Id(widths) => {
                    format!("{{{}:{}}}", self.id, self.id_options(widths, &per).join(","))
                }
                Kind::Check(name, ..) if name.is_empty() => "{check}".into(),
                Kind::Check(name, ..) => format!("{{check:{name}}}"),
            };
            // Directives in a row are written as one token.
            if let (Kind::Date(_), Some((before, last))) = (kind, text.rsplit_once("}{date:"))
                && before.rsplit('{').next().is_some_and(|token| token.starts_with("date:"))
                && !last.contains('{')
            {
                text = format!("{before}{last}");
            }
        }
        f.write_str(&text.replace("{date:%Y%m%d}", "{date}"))
    }
}

impl Outline {
    fn id_options(&self, widths: &RangeInclusive<usize>, per: &[String]) -> Vec<String> {
        let grows = if widths.start() < widths.end() { "+" } else { "" };
        let each = if self.scrambles_each { "=each" } else { "" };
        let alphabet = match self.alphabet {
            Alphabet::DECIMAL => None,
            Alphabet::BASE29 | Alphabet::BASE32 => Some(format!("base{}", self.alphabet.radix())),
            own => Some(format!("{own:?}")),
        };
        let is_usual_reset = !self.is_counter() || self.has_usual_reset();
        let options = [
            Some(format!("{}{grows}", widths.start())),
            alphabet,
            self.key.as_ref().map(|_| format!("scrambled{each}")),
            (!per.is_empty()).then(|| format!("per={}", per.join("+"))),
            (!is_usual_reset).then(|| format!("reset={}", self.reset)),
        ];
        options.into_iter().flatten().collect()
    }
}

fn field_spec(chars: Chars, widths: &RangeInclusive<usize>) -> String {
    let size = encoding::widths(widths);
    match chars.iter().map(char::from).collect::<String>() {
        _ if chars == Chars::DIGITS && widths.start() == widths.end() => size,
        _ if Chars::ALPHANUMERIC.is_within(chars) => format!("text{size}"),
        only if only.len() == 1 => format!("code={}", only.repeat(*widths.end())),
        listed => format!("[{listed}]{size}"),
    }
}
