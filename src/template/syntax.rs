//! Splits a template into literals and tokens.

use std::fmt::Display;
use std::ops::Range;

use super::check::CheckSpec;
use super::date::{self, DatePart};
use super::field::Spec;
use super::id::{IdKind, IdSpec};
use crate::error::{Error, ErrorKind, Result, closest, is_control};

const MAX_TEMPLATE_BYTES: usize = 1024;

const TOKEN_NAMES: [&str; 8] =
    ["date", "snowflake", "serial", "worker", "sequence", "counter", "uuid", "check"];

#[derive(Debug)]
pub(super) enum Token<'a> {
    Literal(char),
    Date(Vec<DatePart>),
    Id(IdSpec<'a>),
    Worker,
    Sequence,
    Field(&'a str, Spec),
    Check(CheckSpec),
}

pub(super) type Tokens<'a> = [(Token<'a>, Source<'a>)];

/// A stretch of the template, to blame in an error.
#[derive(Clone, Debug)]
pub(super) struct Source<'a> {
    pub template: &'a str,
    pub span: Range<usize>,
}

impl Source<'_> {
    pub fn error(&self, message: impl Display) -> Error {
        ErrorKind::Template.error(message).at(self.template, self.span.clone())
    }

    pub fn text(&self) -> &str {
        &self.template[self.span.clone()]
    }
}

pub(super) fn parse(template: &str) -> Result<Vec<(Token<'_>, Source<'_>)>> {
    if template.len() > MAX_TEMPLATE_BYTES {
        return Err(ErrorKind::Template.error(format!(
            "the template has {} bytes; shorten it to {MAX_TEMPLATE_BYTES} or fewer",
            template.len()
        )));
    }
    let source = |span| Source { template, span };
    if let Some((at, control)) = template.char_indices().find(|&(_, c)| is_control(c)) {
        return Err(source(at..at + control.len_utf8())
            .error(format!("`{control}` is a control character; remove it")));
    }

    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = template[at..].chars().next() {
        let rest = &template[at..];
        let (token, len) = match first {
            _ if rest.starts_with("{{") || rest.starts_with("}}") => (Token::Literal(first), 2),
            '}' => {
                return Err(source(at..at + 1).error("`}` closes nothing; write `}}` to print it"));
            }
            '{' => {
                let Some((body, _)) = rest[1..].split_once('}').filter(|(b, _)| !b.contains('{'))
                else {
                    return Err(source(at..at + 1)
                        .error("`{` is never closed; add `}`, or write `{{` to print it"));
                };
                let len = body.len() + 2;
                (token(body).map_err(|message| source(at..at + len).error(message))?, len)
            }
            _ => (Token::Literal(first), first.len_utf8()),
        };
        tokens.push((token, source(at..at + len)));
        at += len;
    }
    Ok(tokens)
}

fn token(body: &str) -> Result<Token<'_>, String> {
    let (name, spec) = match body.split_once(':') {
        Some((name, spec)) => (name.trim(), Some(spec)),
        None => (body.trim(), None),
    };
    match (name, spec) {
        ("date", _) => date::parse(spec.unwrap_or("%Y%m%d")).map(Token::Date),
        ("snowflake", _) => IdSpec::parse(IdKind::Snowflake, spec).map(Token::Id),
        ("serial", _) => IdSpec::parse(IdKind::Serial, spec).map(Token::Id),
        ("counter", _) => IdSpec::parse(IdKind::Counter, spec).map(Token::Id),
        ("uuid", _) => IdSpec::parse_uuid(spec).map(Token::Id),
        ("check", _) => CheckSpec::parse(spec).map(Token::Check),
        ("worker", None) => Ok(Token::Worker),
        ("sequence", None) => Ok(Token::Sequence),
        ("worker" | "sequence", Some(_)) => Err(format!(
            "`{{{name}}}` takes its width from the layout; remove what follows the name"
        )),
        _ => field(name, spec),
    }
}

fn field<'a>(name: &'a str, spec: Option<&str>) -> Result<Token<'a>, String> {
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
        return Err("a token starts with a name of letters, digits and `_`, as in `{serial}` or \
                    `{buyer:last4}`"
            .into());
    }
    match (spec.map(Spec::parse), token_like(name)) {
        (Some(Ok(spec)), _) => Ok(Token::Field(name, spec)),
        (Some(Err(message)), None) => Err(message),
        (Some(Err(message)), Some(token)) => {
            Err(format!("{message}; or did you mean `{{{token}}}`?"))
        }
        (None, Some(token)) => {
            Err(format!("unknown token `{{{name}}}`; did you mean `{{{token}}}`?"))
        }
        (None, None) => Err(format!(
            "unknown token `{{{name}}}`; a field needs a spec, as in `{{{name}:last4}}`, and the \
             tokens are {}",
            TOKEN_NAMES.join(", ")
        )),
    }
}

/// The token whose name `name` seems to misspell.
pub(super) fn token_like(name: &str) -> Option<&'static str> {
    closest(name, TOKEN_NAMES)
}
