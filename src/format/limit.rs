//! Limits that other systems put on an order number.

use std::collections::BTreeSet;

use super::definition::Format;
use crate::error::{ErrorKind, Result, closest, excerpt, plural};
use crate::template::Holds;
use crate::token::{Piece, Role};

/// A spreadsheet keeps this many significant digits of a number.
pub(crate) const SPREADSHEET_DIGITS: usize = 15;

/// It shows a longer number as `1.2E+11`, and saves that to CSV.
const SPREADSHEET_SHOWN_DIGITS: usize = 11;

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
        ("razorpay", Limit::new("Razorpay").max_length(40).only(&(' '..='~').collect::<String>())),
        ("square", Limit::new("Square").max_length(40)),
        ("stripe", Limit::new("Stripe").max_length(200).alphanumeric_and("_-")),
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

    /// A [known system's limit](crate::guide::integration#gateway-limits), by a name such as
    /// `alipay`, `authorize-net` or `excel`. Case and punctuation do not matter.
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

    /// Every [preset](Self::preset).
    pub fn presets() -> impl Iterator<Item = Self> {
        presets().into_iter().map(|(_, limit)| limit)
    }

    /// The name that appears in messages.
    pub fn name(&self) -> &str {
        &self.name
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
        let (shortest, longest) = (format.min_length(), format.length());
        let [up_to, as_few_as] =
            ["up to ", "as few as "].map(|s| if shortest < longest { s } else { "" });
        let mut broken = Vec::new();
        if longest > self.max_length {
            let most = plural(self.max_length, "character");
            broken.push(format!("allows at most {most}, and these numbers have {up_to}{longest}"));
        }
        if shortest < self.min_length {
            let least = plural(self.min_length, "character");
            broken.push(format!(
                "needs at least {least}, and these numbers have {as_few_as}{shortest}"
            ));
        }
        if let Some(allowed) = &self.allowed {
            let used: BTreeSet<_> = format.pieces().iter().flat_map(Piece::characters).collect();
            let refused = used.into_iter().filter(|&c| !allowed.contains(c));
            let refused: Vec<_> = refused.map(|c| format!("'{c}'")).collect();
            broken.extend(
                (!refused.is_empty()).then(|| format!("does not allow {}", refused.join(", "))),
            );
        }
        match self.numeric {
            Some(NumericType::SpreadsheetCell) => broken.extend(spreadsheet_damage(format, up_to)),
            Some(NumericType::JavaScriptNumber) if format.as_printed().is_all_digits() => {
                let (highest, safe) = (format.highest(), LARGEST_SAFE_JAVASCRIPT_INTEGER);
                let highest = highest.trim_start_matches('0');
                if (highest.len(), highest) > (safe.len(), safe) {
                    broken.push("rounds integers from 2^53, which these numbers can reach".into());
                }
            }
            _ => {}
        }
        broken
    }
}

fn spreadsheet_damage(format: &Format, up_to: &str) -> Vec<String> {
    let (cells, length) = (format.as_printed().cells(), format.length());
    let can_be_digit = |holds: Holds| ('0'..='9').any(|digit| holds.admits(digit));
    let digits_except = |exception| {
        cells.iter().enumerate().all(|(i, cell)| Some(i) == exception || can_be_digit(cell.holds))
    };
    let mut damage = Vec::new();
    if digits_except(None) {
        if length > SPREADSHEET_DIGITS {
            damage.push(format!(
                "keeps only {SPREADSHEET_DIGITS} digits, and these numbers have {up_to}{length}"
            ));
        } else if length > SPREADSHEET_SHOWN_DIGITS {
            damage.push(format!(
                "shows over {SPREADSHEET_SHOWN_DIGITS} digits as 1.2E+11 and saves that to CSV, and \
                 these numbers have {up_to}{length}"
            ));
        }
        if format.can_start_with_zero() {
            damage.push("drops a leading zero, which these numbers can have".into());
        }
    }
    if (1..length.saturating_sub(1)).any(|i| cells[i].holds.admits('E') && digits_except(Some(i))) {
        damage.push(
            "reads a text like `0001E5` as scientific notation, and these numbers can be one"
                .into(),
        );
    }
    damage
}

impl Format {
    /// Checks that every number of this format meets a limit. Call it at start-up.
    ///
    /// # Errors
    ///
    /// [`DoesNotFit`](ErrorKind::DoesNotFit), naming every rule that it breaks.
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

    pub(crate) fn can_start_with_zero(&self) -> bool {
        self.pieces().first().is_some_and(|first| match first.role {
            // A count or UUID can have any date, but its year is in practice a recent one.
            Role::Date(directive) if directive.year().is_some() && self.layout().is_none() => {
                self.example().starts_with('0')
            }
            _ => {
                first.literal() == Some('0')
                    || first.widths().iter().any(|values| values.lowest().starts_with(b"0"))
            }
        })
    }

    /// No number of the greatest length sorts above this text.
    fn highest(&self) -> String {
        let highest = |piece: &Piece| {
            let bytes = piece.widths().last().map(|values| values.highest()).unwrap_or_default();
            bytes.iter().copied().map(char::from).chain(piece.literal()).collect::<String>()
        };
        self.pieces().iter().map(highest).collect()
    }

    fn pieces(&self) -> &[Piece] {
        &self.plan().stencil().pieces
    }
}
