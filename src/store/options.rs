//! The options in the query of a store's URL.

use percent_encoding::percent_decode_str;

use crate::error::{Error, ErrorKind, Result, closest, excerpt};

const DEFAULT_CONNECTION_LIMIT: usize = 8;

/// Decoded names and values, in the order given.
pub(super) struct Options(Vec<(String, String)>);

impl Options {
    /// Splits `url` at its query, and refuses any option that is not `known`.
    pub fn split<'a>(url: &'a str, server: &str, known: &[&str]) -> Result<(&'a str, Self)> {
        // A password may hold a bare `?`, and an option a bare `@`.
        let starts_query = |&at: &usize| {
            let rest = &url[at + 1..];
            !rest.contains('@') || rest.split_once('=').is_some_and(|(n, _)| known.contains(&n))
        };
        let start = url.match_indices('?').map(|(at, _)| at).find(starts_query);
        let (base, query) = start.map_or((url, ""), |at| (&url[..at], &url[at + 1..]));

        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut options = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            // Not quoted, since it may be the end of a password.
            let (name, value) = pair.split_once('=').ok_or_else(|| {
                ErrorKind::Config.error(format!(
                    "the {server} URL has an option with no value; write `name=value`, and \
                     percent-encode any `&` in a value"
                ))
            })?;
            let name = decode(name);
            if !known.contains(&name.as_str()) {
                let fix = closest(&name, known.iter().copied())
                    .map_or("remove it".into(), |known| format!("did you mean `{known}`?"));
                return Err(ErrorKind::Config.error(format!(
                    "the {server} URL has an unknown option, `{}`; {fix}",
                    excerpt(&name)
                )));
            }
            options.push((name, decode(value)));
        }
        Ok((base, Self(options)))
    }

    /// Takes the options `names` out of a URL whose others are for the client to read.
    #[cfg(any(feature = "sqlx-mysql", feature = "sqlx-sqlite"))]
    pub fn take(url: &str, server: &str, names: &[&str]) -> Result<(String, Self)> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let is_taken = |pair: &&str| pair.split('=').next().is_some_and(|n| names.contains(&n));
        let (taken, left): (Vec<_>, Vec<_>) = query.split_terminator('&').partition(is_taken);
        let (_, options) = Self::split(&format!("?{}", taken.join("&")), server, names)?;
        Ok((format!("{base}?{}", left.join("&")), options))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(n, _)| n == name).map(|(_, value)| value.as_str())
    }

    /// The last value given. An empty one counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last().filter(|value| !value.is_empty())
    }

    #[cfg(feature = "postgres")]
    pub fn set(&mut self, name: &str, value: String) {
        self.0.push((name.to_owned(), value));
    }

    /// What the option's value stands for among `choices`, in any case.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let chosen = choices.iter().find(|(text, _)| text.eq_ignore_ascii_case(value));
        chosen.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| {
            let texts: Vec<_> = choices.iter().map(|(text, _)| format!("`{text}`")).collect();
            invalid(name, &texts.join(" or "))
        })
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.choice(name, &[("true", true), ("false", false), ("1", true), ("0", false)])
    }

    pub fn allows_volatile_counts(&self) -> Result<bool> {
        Ok(self.flag("volatile_counts")? == Some(true))
    }

    pub fn connection_limit(&self) -> Result<usize> {
        let Some(limit) = self.get("connection_limit") else { return Ok(DEFAULT_CONNECTION_LIMIT) };
        let limit = limit.parse().ok().filter(|&limit| limit > 0);
        limit.ok_or_else(|| invalid("connection_limit", "a whole number, 1 or more"))
    }
}

pub(super) fn invalid(name: &str, expected: &str) -> Error {
    ErrorKind::Config.error(format!("set `{name}` to {expected}"))
}
