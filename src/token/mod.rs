//! The kinds of token. Each owns its syntax, its width and characters, its printing and its reading.

mod check;
mod date;
mod field;
mod id;
mod read_error;
mod scramble;
mod stencil;

pub(crate) use check::{Check, CheckSpec};
pub(crate) use date::{DatePattern, Dates, Directive, Directives, token_for};
pub(crate) use field::{Field, FieldSpec, MAX_FIELDS, Parent, Parents};
pub use field::{FieldKind, FieldValue, Fields};
#[cfg(feature = "uuid")]
pub(crate) use id::UuidBits;
#[cfg(feature = "generate")]
pub(crate) use id::{AllowedCounts, Slot};
pub(crate) use id::{Coordinate, Id, IdContext, IdKind, IdSpec, IdToken, Reading};
pub(crate) use read_error::{ReadError, Reason};
#[cfg(feature = "scramble")]
pub use scramble::ScrambleKey;
pub(crate) use stencil::{Content, Piece, Role, Stencil};

use crate::error::closest;

const NAMES: [&str; 8] =
    ["date", "snowflake", "serial", "worker", "sequence", "counter", "uuid", "check"];

/// A literal or token as written, before it has a place.
#[derive(Debug)]
pub(crate) enum Token<'a> {
    Literal(char),
    Date(DatePattern),
    Id(IdSpec<'a>),
    Coordinate(Coordinate),
    Field(&'a str, FieldSpec),
    Check(CheckSpec),
}

impl<'a> Token<'a> {
    /// Reads what is between the braces.
    pub fn parse(body: &'a str, parents: &Parents) -> Result<Self, String> {
        let (name, spec) = split(body);
        match name {
            "date" => DatePattern::parse(spec.unwrap_or("%Y%m%d")).map(Self::Date),
            "check" => CheckSpec::parse(spec).map(Self::Check),
            // `fiscal` remains a valid name for a field.
            "fiscal" => Self::field(name, spec, parents)
                .or_else(|_| DatePattern::parse_fiscal(spec.unwrap_or_default()).map(Self::Date)),
            _ => (IdSpec::parse(name, spec).map(|id| id.map(Self::Id)))
                .or_else(|| Coordinate::parse(name, spec).map(|part| part.map(Self::Coordinate)))
                .unwrap_or_else(|| Self::field(name, spec, parents)),
        }
    }

    /// The name of the format that this token refers to, if it refers to one.
    pub fn parent_name(body: &str) -> Option<&str> {
        field::parent_name(split(body).1?)
    }

    /// The token whose name `name` seems to misspell.
    pub fn name_like(name: &str) -> Option<&'static str> {
        closest(name, NAMES)
    }

    fn field(name: &'a str, spec: Option<&str>, parents: &Parents) -> Result<Self, String> {
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
            return Err("a token starts with a name of letters, digits and `_`, as in `{serial}` \
                        or `{buyer:last4}`"
                .into());
        }
        match (spec.map(|spec| field::parse(spec, parents)), Self::name_like(name)) {
            (Some(Ok(spec)), _) => Ok(Self::Field(name, spec)),
            (Some(Err(message)), None) => Err(message),
            (Some(Err(message)), Some(token)) => {
                Err(format!("{message}; or did you mean `{{{token}}}`?"))
            }
            (None, like) => {
                let meant = date::token_for(name).map(String::from);
                Err(match meant.or(like.map(|token| format!("{{{token}}}"))) {
                    Some(token) => format!("unknown token `{{{name}}}`; did you mean `{token}`?"),
                    None => format!(
                        "unknown token `{{{name}}}`; a field needs a spec, as in \
                         `{{{name}:last4}}`, and the tokens are {}",
                        NAMES.join(", ")
                    ),
                })
            }
        }
    }
}

fn split(body: &str) -> (&str, Option<&str>) {
    match body.split_once(':') {
        Some((name, spec)) => (name.trim(), Some(spec)),
        None => (body.trim(), None),
    }
}
