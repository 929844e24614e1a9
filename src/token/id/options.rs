//! The options of the tokens that make a number unique.

use std::mem::replace;

use crate::error::closest;
use crate::text::Alphabet;
use crate::time::Unit;

/// Each half of a scrambled token must fit 64 bits.
const MAX_WIDTH: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    Snowflake,
    Serial,
    Counter,
    Uuid,
}

#[derive(Clone, Debug)]
pub(crate) struct IdSpec<'a> {
    pub(super) name: Name,
    pub(super) width: Option<usize>,
    /// Whether the width is a least width.
    pub(super) grows: bool,
    pub(super) alphabet: Alphabet,
    pub(super) scrambled: bool,
    pub(super) scrambles_each: bool,
    pub(super) per: Option<&'a str>,
    pub(super) reset: Option<Unit>,
    pub(super) start: Option<u64>,
    pub(super) end: Option<u64>,
    pub(super) step: Option<u64>,
}

impl<'a> IdSpec<'a> {
    pub(super) fn bare(name: Name) -> Self {
        let (alphabet, grows, scrambled) = (Alphabet::DECIMAL, false, false);
        Self {
            name,
            width: None,
            grows,
            alphabet,
            scrambled,
            scrambles_each: false,
            per: None,
            reset: None,
            start: None,
            end: None,
            step: None,
        }
    }

    /// `None` if `name` is not that of an id.
    pub fn parse(name: &str, options: Option<&'a str>) -> Option<Result<Self, String>> {
        let name = match name {
            "snowflake" => Name::Snowflake,
            "serial" => Name::Serial,
            "counter" => Name::Counter,
            "uuid" => return Some(Self::parse_uuid(options)),
            _ => return None,
        };
        Some(Self::bare(name).with_options(options))
    }

    fn with_options(mut self, options: Option<&'a str>) -> Result<Self, String> {
        for option in options.into_iter().flat_map(|options| options.split(',')).map(str::trim) {
            if self.set(option)? {
                return Err(format!("`{option}` repeats an earlier option; keep one of them"));
            }
        }
        if self.grows && self.name == Name::Serial {
            return Err("a serial has one width; remove the `+`, or use `{snowflake:1+}`".into());
        }
        if self.grows && self.scrambled {
            return Err("a scrambled token has one width; remove the `+` or `scrambled`".into());
        }
        if self.scrambles_each && self.per.is_none() {
            return Err("`scrambled=each` needs `per=`; add that, or write `scrambled`".into());
        }
        if self.scrambled && !cfg!(feature = "scramble") {
            return Err(needs_feature("scrambled", "scramble"));
        }
        Ok(self)
    }

    /// Returns whether the option was already set.
    fn set(&mut self, option: &'a str) -> Result<bool, String> {
        let mut alphabet = |new| replace(&mut self.alphabet, new) != Alphabet::DECIMAL;
        let keyed = option.split_once('=').map(|(key, value)| (key.trim_end(), value.trim()));
        Ok(match (option, keyed.filter(|_| self.name == Name::Counter)) {
            ("base29", _) => alphabet(Alphabet::BASE29),
            ("base32", _) => alphabet(Alphabet::BASE32),
            _ if option.starts_with('[') => alphabet(Alphabet::parse(option)?),
            ("scrambled", _) => replace(&mut self.scrambled, true),
            (_, Some(("scrambled", "each"))) => {
                self.scrambles_each = true;
                replace(&mut self.scrambled, true)
            }
            (_, Some(("per", fields))) => self.per.replace(fields).is_some(),
            (_, Some(("reset", when))) => self.reset.replace(reset(when)?).is_some(),
            (_, Some(("start", count))) => self.start.replace(positive(option, count)?).is_some(),
            (_, Some(("end", count))) => self.end.replace(positive(option, count)?).is_some(),
            (_, Some(("step", count))) => self.step.replace(positive(option, count)?).is_some(),
            _ if self.per.is_some()
                && option.starts_with(char::is_alphabetic)
                && keyed.is_none() =>
            {
                return Err(format!(
                    "unknown option `{option}`; join `per=` fields with `+`, as in `per=a+b`"
                ));
            }
            _ => {
                self.grows = option.ends_with('+');
                self.width.replace(width(option)?).is_some()
            }
        })
    }

    fn parse_uuid(option: Option<&str>) -> Result<Self, String> {
        let alphabet = match option.map(str::trim) {
            None => Alphabet::HEX,
            Some("base32") => Alphabet::BASE32,
            Some(other) => {
                return Err(format!(
                    "unknown option `{other}`; write `{{uuid}}` or `{{uuid:base32}}`"
                ));
            }
        };
        if !cfg!(feature = "uuid") {
            return Err(needs_feature("{uuid}", "uuid"));
        }
        Ok(Self { alphabet, ..Self::bare(Name::Uuid) })
    }
}

fn width(option: &str) -> Result<usize, String> {
    let digits = option.strip_suffix('+').unwrap_or(option);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(match closest(option, ["base32", "base29", "scrambled", "scrambled=each"]) {
            Some(known) => format!("unknown option `{option}`; did you mean `{known}`?"),
            None => format!(
                "unknown option `{option}`; the options are a width such as `4` or `4+`, `base32`, \
                 `base29`, an alphabet such as `[A-Z]`, `scrambled` and, for a counter, `per=A+B`, \
                 `scrambled=each`, `reset=`, `start=`, `end=` and `step=`"
            ),
        });
    }
    (digits.parse().ok())
        .filter(|width| (1..=MAX_WIDTH).contains(width))
        .ok_or_else(|| format!("a width of {option} is out of range; use 1 to {MAX_WIDTH}"))
}

fn positive(option: &str, value: &str) -> Result<u64, String> {
    (value.parse().ok().filter(|&count| count > 0))
        .ok_or_else(|| format!("`{option}` takes a whole number from 1, in decimal digits alone"))
}

fn reset(when: &str) -> Result<Unit, String> {
    Unit::parse(when).ok_or_else(|| {
        let names = Unit::NAMED.map(|unit| unit.to_string());
        let guess = when.to_lowercase();
        let meant = match guess.as_str() {
            "annual" | "annually" => Some("year"),
            "daily" => Some("day"),
            "none" | "no" | "false" | "off" => Some("never"),
            "fy" | "fiscal" => {
                return "a `{fiscal}` token restarts the count by itself; remove `reset=`".into();
            }
            _ => closest(guess.trim_end_matches("ly"), names.iter().map(String::as_str)),
        };
        match meant {
            Some(meant) => format!("unknown `reset={when}`; did you mean `reset={meant}`?"),
            None => format!(
                "unknown `reset={when}`; use {}, or MM-DD for a day that every year has",
                names.join(", ")
            ),
        }
    })
}

fn needs_feature(what: &str, feature: &str) -> String {
    format!("`{what}` needs orderflake's `{feature}` feature; build with `--features {feature}`")
}
