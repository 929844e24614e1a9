//! The options of the tokens that make a number unique.

use super::digits::Radix;
use crate::error::closest;

/// Each half of a scrambled token must fit 64 bits.
const MAX_WIDTH: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IdKind {
    Snowflake,
    Serial,
    Counter,
    Uuid,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct IdSpec<'a> {
    pub kind: IdKind,
    pub width: Option<usize>,
    pub radix: Radix,
    pub scrambled: bool,
    pub per: Option<&'a str>,
}

impl<'a> IdSpec<'a> {
    pub fn bare(kind: IdKind) -> Self {
        Self { kind, width: None, radix: Radix::Decimal, scrambled: false, per: None }
    }

    pub fn parse(kind: IdKind, options: Option<&'a str>) -> Result<Self, String> {
        let mut spec = Self::bare(kind);
        for option in options.into_iter().flat_map(|options| options.split(',')).map(str::trim) {
            let repeated = match (option, option.strip_prefix("per=")) {
                ("base32", _) => std::mem::replace(&mut spec.radix, Radix::Base32) == Radix::Base32,
                ("scrambled", _) => std::mem::replace(&mut spec.scrambled, true),
                (_, Some(field)) if kind == IdKind::Counter => {
                    spec.per.replace(field.trim()).is_some()
                }
                _ => spec.width.replace(width(option)?).is_some(),
            };
            if repeated {
                return Err(format!("`{option}` repeats an earlier option; keep one of them"));
            }
        }
        if spec.scrambled && !cfg!(feature = "scramble") {
            return Err(needs_feature("scrambled", "scramble"));
        }
        Ok(spec)
    }

    pub fn parse_uuid(option: Option<&str>) -> Result<Self, String> {
        let (radix, width) = match option.map(str::trim) {
            None => (Radix::Hex, 32),
            Some("base32") => (Radix::Base32, 26),
            Some(other) => {
                return Err(format!(
                    "unknown option `{other}`; write `{{uuid}}` or `{{uuid:base32}}`"
                ));
            }
        };
        if !cfg!(feature = "uuid") {
            return Err(needs_feature("{uuid}", "uuid"));
        }
        Ok(Self { radix, width: Some(width), ..Self::bare(IdKind::Uuid) })
    }
}

fn width(option: &str) -> Result<usize, String> {
    if option.is_empty() || !option.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(match closest(option, ["base32", "scrambled"]) {
            Some(known) => format!("unknown option `{option}`; did you mean `{known}`?"),
            None => format!(
                "unknown option `{option}`; the options are a width, `base32`, `scrambled` and, \
                 for a counter, `per=FIELD`"
            ),
        });
    }
    (option.parse().ok())
        .filter(|width| (1..=MAX_WIDTH).contains(width))
        .ok_or_else(|| format!("a width of {option} is out of range; use 1 to {MAX_WIDTH}"))
}

fn needs_feature(what: &str, feature: &str) -> String {
    format!("`{what}` needs orderflake's `{feature}` feature; build with `--features {feature}`")
}
