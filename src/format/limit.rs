//! Limits that other systems put on an order number.

use super::definition::Format;
use super::miss::SPREADSHEET_DIGITS;
use crate::error::{ErrorKind, Result, closest, excerpt, plural};
use crate::template::Role;

const LARGEST_SAFE_JAVASCRIPT_INTEGER: &str = "9007199254740991";

/// What a payment gateway or another system accepts, for [`Format::check_fits`].
///
/// ```
/// use orderflake::{Format, Limit};
///
/// let format = Format::new("SO-{date:%Y}-{counter:5}")?;
/// format.check_fits(&Limit::new("Our ERP").max_length(16).alphanumeric_and("-"))?;
///
/// let error = format.check_fits(&Limit::preset("alipay")?).unwrap_err();
/// assert!(error.to_string().starts_with("Alipay does not allow '-'"));
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Limit {
    name: String,
    min_length: usize,
    max_length: usize,
    allowed: Option<String>,
    numeric: Option<NumericType>,
}

/// A type that a system reads all-digit text into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NumericType {
    SpreadsheetCell,
    JavaScriptNumber,
}

fn presets() -> [(&'static str, Limit); 12] {
    let numeric = |name, numeric| Limit { numeric: Some(numeric), ..Limit::new(name) };
    [
        ("adyen", Limit::new("Adyen").max_length(80)),
        ("alipay", Limit::new("Alipay").max_length(64).alphanumeric_and("_")),
        ("authorize-net", Limit::new("Authorize.Net").max_length(20)),
        ("excel", numeric("Excel", NumericType::SpreadsheetCell)),
        ("javascript", numeric("JavaScript", NumericType::JavaScriptNumber)),
        ("klarna", Limit::new("Klarna").max_length(255)),
        ("paypal", Limit::new("PayPal").max_length(127)),
        ("razorpay", Limit::new("Razorpay").max_length(40)),
        ("square", Limit::new("Square").max_length(40)),
        ("stripe", Limit::new("Stripe").max_length(200)),
        ("t-bank", Limit::new("T-Bank").max_length(36)),
        (
            "wechat-pay",
            Limit::new("WeChat Pay").min_length(6).max_length(32).alphanumeric_and("_*-"),
        ),
    ]
}

impl Limit {
    /// A limit that accepts anything so far. `name` appears in messages.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            min_length: 0,
            max_length: usize::MAX,
            allowed: None,
            numeric: None,
        }
    }

    /// A [known system's limit](crate::guide::reading#gateway-limits), by a name such as `alipay`,
    /// `authorize-net` or `excel`. Case and punctuation do not matter.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config), listing the names, for an unknown one.
    pub fn preset(name: &str) -> Result<Self> {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let name = excerpt(name);
        let known = presets().map(|(known, _)| known);
        let found = presets().into_iter().find(|(known, _)| letters(known) == letters(&name));
        found.map(|(_, limit)| limit).ok_or_else(|| {
            ErrorKind::Config.error(match closest(&name, known) {
                Some(meant) => format!("unknown limit `{name}`; did you mean `{meant}`?"),
                None => format!("unknown limit `{name}`; use one of {}", known.join(", ")),
            })
        })
    }

    /// The fewest characters accepted.
    pub fn min_length(self, min_length: usize) -> Self {
        Self { min_length, ..self }
    }

    /// The most characters accepted.
    pub fn max_length(self, max_length: usize) -> Self {
        Self { max_length, ..self }
    }

    /// Accepts only these characters.
    pub fn only(self, characters: &str) -> Self {
        Self { allowed: Some(characters.to_owned()), ..self }
    }

    /// Accepts only ASCII letters and digits, and these characters.
    pub fn alphanumeric_and(self, characters: &str) -> Self {
        let allowed = ('0'..='z').filter(char::is_ascii_alphanumeric).chain(characters.chars());
        Self { allowed: Some(allowed.collect()), ..self }
    }

    fn broken_by(&self, format: &Format) -> Vec<String> {
        let length = format.length();
        let mut broken = Vec::new();
        if length > self.max_length {
            let most = plural(self.max_length, "character");
            broken.push(format!("allows at most {most}, and these numbers have {length}"));
        }
        if length < self.min_length {
            let least = plural(self.min_length, "character");
            broken.push(format!("needs at least {least}, and these numbers have {length}"));
        }
        if let Some(allowed) = &self.allowed {
            let refused = format.alphabet().into_iter().filter(|&c| !allowed.contains(c));
            let refused: Vec<_> = refused.map(|c| format!("'{c}'")).collect();
            broken.extend(
                (!refused.is_empty()).then(|| format!("does not allow {}", refused.join(", "))),
            );
        }
        match self.numeric.filter(|_| format.as_printed().is_all_digits()) {
            Some(NumericType::SpreadsheetCell) => {
                if length > SPREADSHEET_DIGITS {
                    broken.push(format!(
                        "keeps only {SPREADSHEET_DIGITS} digits, and these numbers have {length}"
                    ));
                }
                if format.can_start_with_zero() {
                    broken.push("drops a leading zero, which these numbers can have".into());
                }
            }
            Some(NumericType::JavaScriptNumber) => {
                let (highest, safe) = (format.highest(), LARGEST_SAFE_JAVASCRIPT_INTEGER);
                let highest = highest.trim_start_matches('0');
                if (highest.len(), highest) > (safe.len(), safe) {
                    broken.push("rounds integers from 2^53, which these numbers can reach".into());
                }
            }
            None => {}
        }
        broken
    }
}

impl Format {
    /// Checks that every number of this format meets a limit. Call it at start-up.
    ///
    /// # Errors
    ///
    /// [`DoesNotFit`](ErrorKind::DoesNotFit), saying all that breaks.
    pub fn check_fits(&self, limit: &Limit) -> Result<()> {
        let broken = limit.broken_by(self);
        if broken.is_empty() {
            return Ok(());
        }
        let fix = match limit.numeric {
            Some(_) => "start the template with a letter, or always handle numbers as text",
            None => "change the template or its layout",
        };
        Err(ErrorKind::DoesNotFit.error(format!("{} {}; {fix}", limit.name, broken.join("; it "))))
    }

    pub(super) fn can_start_with_zero(&self) -> bool {
        let plan = self.plan();
        plan.pieces.first().is_some_and(|&first| match first.role {
            // Counts and UUIDs have no epoch, but nobody will issue one dated before 2010.
            Role::Date(directive) if directive.is_year() && !plan.uses_snowflakes() => false,
            _ => plan.values(first).lowest().starts_with(b"0"),
        })
    }

    /// No number sorts above this text.
    fn highest(&self) -> String {
        let plan = self.plan();
        let bytes = plan.pieces.iter().flat_map(|&piece| plan.values(piece).highest().to_vec());
        bytes.map(char::from).collect()
    }

    fn alphabet(&self) -> std::collections::BTreeSet<char> {
        let plan = self.plan();
        let characters = plan.pieces.iter().flat_map(|piece| match piece.role {
            Role::Literal(literal) => vec![literal],
            role => plan.chars(role).iter().map(char::from).collect(),
        });
        characters.collect()
    }
}
