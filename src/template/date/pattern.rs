//! The pattern after `date:`.

use super::directive::Directive;

#[derive(Clone, Copy, Debug)]
pub(crate) enum DatePart {
    Literal(char),
    Directive(Directive),
}

pub(crate) fn parse(pattern: &str) -> Result<Vec<DatePart>, String> {
    let mut parts = Vec::new();
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let directive = Directive::ALL.into_iter().find(|d| rest.starts_with(d.spelling()));
        let (part, len) = match directive {
            Some(directive) => (DatePart::Directive(directive), directive.spelling().len()),
            None if rest.starts_with("%%") => (DatePart::Literal('%'), 2),
            None if first == '%' => return Err(unknown_directive(rest)),
            None => (DatePart::Literal(first), first.len_utf8()),
        };
        parts.push(part);
        rest = &rest[len..];
    }
    if parts.iter().all(|part| matches!(part, DatePart::Literal(_))) {
        return Err(format!(
            "`{pattern}` would print as it stands, not as a date; write `{{date:{}}}`",
            respell(pattern)
        ));
    }
    Ok(parts)
}

fn unknown_directive(rest: &str) -> String {
    let directive: String = rest.chars().take(2).collect();
    let fix = match directive.as_str() {
        "%G" => "it is the week-based year, which is wrong around New Year; write `%Y`",
        "%g" => "it is the week-based year, which is wrong around New Year; write `%y`",
        "%F" => "write `%Y-%m-%d`",
        "%T" => "write `%H:%M:%S`",
        _ => "use %Y %y %m %d %j %H %M %S or %3f",
    };
    format!("`{directive}` is not a directive here: {fix}")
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
            ('m', _) => spelled += "%m",
            ('d', 3) => spelled += "%j",
            ('d', _) => spelled += "%d",
            ('h', _) => spelled += "%H",
            ('s' | 'f', 3) => spelled += "%3f",
            ('s', _) => spelled += "%S",
            _ => spelled.extend(run),
        }
    }
    if spelled.contains('%') { spelled } else { "%Y%m%d".into() }
}
