//! The crate's one error type.

mod clash;
mod wording;

use std::fmt::{self, Write as _};
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use unicode_width::UnicodeWidthStr;

pub use self::clash::{Clash, ClashKind};
pub(crate) use self::wording::{closest, excerpt, is_control, plural, printable};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that can go wrong. The message names the cause and the fix.
///
/// ```
/// use orderflake::{ErrorKind, Format};
///
/// let error = Format::new("{date}{snowflak}").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Template);
/// assert_eq!(error.span(), Some(6..16));
/// assert!(error.to_string().contains("did you mean `{snowflake}`?"));
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
    retry_after: Option<Duration>,
    clash: Option<Box<Clash>>,
    is_outcome_unknown: bool,
    /// Worked out on first use, since that takes far longer than the refusal.
    suggestions: Option<Arc<AssertUnwindSafe<Suggestions>>>,
    /// Only ever read, so a panic cannot leave it half changed.
    source: Option<Arc<AssertUnwindSafe<BoxedError>>>,
}

type Suggestions = LazyLock<Vec<String>, Box<dyn FnOnce() -> Vec<String> + Send>>;

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

/// A template or a number, split around the part at fault.
#[derive(Clone, Debug)]
struct Place {
    before: String,
    at: String,
    after: String,
}

/// What kind of thing went wrong. Every kind exists under every set of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The template is malformed, or its numbers would not be unique.
    Template,
    /// A layout, zone, key, catalog or generator setting is wrong.
    Config,
    /// A field is missing, unknown, or has a value that cannot be printed.
    Field,
    /// The text has the wrong length or characters for the format.
    NotThisFormat,
    /// The text has the format's length and characters, but fails its check.
    WrongCheckDigit,
    /// The text says something that no issued number could, such as 30 February.
    ImpossibleValue,
    /// The typed text could be more than one number.
    Ambiguous,
    /// The format breaks a [`Limit`](crate::Limit).
    DoesNotFit,
    /// A time, worker, sequence or count lies outside what the layout or format holds.
    OutOfRange,
    /// The layout or the format has reached its end date.
    Expired,
    /// Nothing can be issued this instant. See [`Error::retry_after`].
    Busy,
    /// The clock is far behind ids already issued.
    ClockBehind,
    /// No worker is free.
    NoWorker,
    /// The count has outgrown its width, or reached its `end=`.
    CounterFull,
    /// The store cannot be reached, read or written.
    Store,
    /// The store's contents are damaged, or come from a later release.
    StoreDamaged,
    /// The namespace has never been used, or was used with a layout or a template that
    /// [clashes](Error::clash) with this one.
    NamespaceMismatch,
    /// The generator was built before this process forked.
    Forked,
    /// The namespace waits for an operator: a failover may have lost counts, or an import or
    /// adoption has not finished.
    Stopped,
    /// A count cannot be set to a number that has been issued, adopted or reserved.
    AlreadyIssued,
    /// A document is dated before the last one of its count, and the generator keeps dates in order.
    OutOfOrder,
}

impl ErrorKind {
    /// A stable name in snake case, for logs, metrics and JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Template => "template",
            Self::Config => "config",
            Self::Field => "field",
            Self::NotThisFormat => "not_this_format",
            Self::WrongCheckDigit => "wrong_check_digit",
            Self::ImpossibleValue => "impossible_value",
            Self::Ambiguous => "ambiguous",
            Self::DoesNotFit => "does_not_fit",
            Self::OutOfRange => "out_of_range",
            Self::Expired => "expired",
            Self::Busy => "busy",
            Self::ClockBehind => "clock_behind",
            Self::NoWorker => "no_worker",
            Self::CounterFull => "counter_full",
            Self::Store => "store",
            Self::StoreDamaged => "store_damaged",
            Self::NamespaceMismatch => "namespace_mismatch",
            Self::Forked => "forked",
            Self::Stopped => "stopped",
            Self::AlreadyIssued => "already_issued",
            Self::OutOfOrder => "out_of_order",
        }
    }

    #[cold]
    pub(crate) fn error(self, message: impl fmt::Display) -> Error {
        Error(Box::new(Details {
            kind: self,
            message: printable(&message.to_string()),
            place: None,
            retry_after: None,
            clash: None,
            is_outcome_unknown: false,
            suggestions: None,
            source: None,
        }))
    }
}

impl Error {
    /// An error of this kind, for your own [`Store`](crate::Store) to return.
    ///
    /// ```
    /// use orderflake::{Error, ErrorKind};
    ///
    /// assert!(Error::new(ErrorKind::Busy, "the row is locked; retry").is_transient());
    /// ```
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        kind.error(message)
    }

    /// Wraps a failure of your own [`Store`](crate::Store).
    ///
    /// The cause and its sources become the message and reach the log, so keep passwords out.
    /// The cause is also the error's [`source`](std::error::Error::source).
    pub fn store(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        let cause = cause.into();
        let mut message = cause.to_string();
        for source in std::iter::successors(cause.source(), |error| error.source()) {
            let source = source.to_string();
            if !message.contains(&source) {
                let _ = write!(message, ": {source}");
            }
        }
        let mut error = ErrorKind::Store.error(message);
        error.0.source = Some(Arc::new(AssertUnwindSafe(cause)));
        error
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The bytes at fault in the template, or in the text that was parsed.
    pub fn span(&self) -> Option<Range<usize>> {
        let place = self.0.place.as_ref()?;
        Some(place.before.len()..place.before.len() + place.at.len())
    }

    /// Valid numbers that a refused text may have meant. Look them up, or ask, before using one.
    ///
    /// ```
    /// let format = orderflake::Format::new("SO-{counter:5}")?;
    /// assert_eq!(format.parse("SO-427").unwrap_err().suggestions(), ["SO-00427"]);
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn suggestions(&self) -> &[String] {
        self.0.suggestions.as_ref().map_or(&[], |suggestions| &suggestions.0)
    }

    /// The two templates, if one was refused because of the other.
    pub fn clash(&self) -> Option<&Clash> {
        self.0.clash.as_deref()
    }

    /// Whether a call to set a count may have taken effect, or may yet. After any other failure of
    /// such a call, the count is as it was.
    pub fn is_outcome_unknown(&self) -> bool {
        self.0.is_outcome_unknown
    }

    /// How long to wait before trying again, where waiting can help.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// Whether the same call may succeed later with no change to the program or its settings: the
    /// generator is busy, the clock is behind, no worker is free, or the store failed.
    pub fn is_transient(&self) -> bool {
        use ErrorKind::{Busy, ClockBehind, NoWorker, Store};
        matches!(self.kind(), Busy | ClockBehind | NoWorker | Store)
    }

    /// The message for a person, under the text at fault with the place marked.
    ///
    /// ```
    /// let format = orderflake::Format::new("SO-{date:%Y%m}-{counter:3}")?;
    /// assert_eq!(
    ///     format.parse("SO-202613-042").unwrap_err().explain(),
    ///     "SO-202613-042\n       ^^\n`13` is not a month; check the number against its source",
    /// );
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn explain(&self) -> String {
        let message = &self.0.message;
        let Some(place) = &self.0.place else {
            return message.clone();
        };
        let [before, at, after] = [&place.before, &place.at, &place.after].map(|s| printable(s));
        let indent = " ".repeat(before.width());
        let marks = "^".repeat(at.width().max(1));
        format!("{before}{at}{after}\n{indent}{marks}\n{message}")
    }

    pub(crate) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        if let Some((rest, after)) = text.split_at_checked(span.end)
            && let Some((before, at)) = rest.split_at_checked(span.start)
        {
            self.0.place =
                Some(Place { before: before.into(), at: at.into(), after: after.into() });
        }
        self
    }

    pub(crate) fn suggesting(
        mut self,
        list: impl FnOnce() -> Vec<String> + Send + 'static,
    ) -> Self {
        self.0.suggestions = Some(Arc::new(AssertUnwindSafe(LazyLock::new(Box::new(list)))));
        self
    }

    pub(crate) fn about(mut self, clash: Clash) -> Self {
        self.0.clash = Some(Box::new(clash));
        self
    }

    #[cfg(feature = "generate")]
    pub(crate) fn with_unknown_outcome(mut self) -> Self {
        self.0.is_outcome_unknown = true;
        self.context(
            "the outcome is unknown, so look at the next number before you rely on it, or set it again",
        )
    }

    #[cfg(feature = "generate")]
    pub(crate) fn retry_in(mut self, wait: Duration) -> Self {
        self.0.retry_after = Some(wait);
        self
    }

    pub(crate) fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = printable(&format!("{context}: {}", self.0.message));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match &self.0.place {
            Some(place) => write!(f, " (at character {})", place.before.chars().count() + 1),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.source.as_ref()?.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Error({:?}: {self})", self.kind())
    }
}
