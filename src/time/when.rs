//! The date of a document.

use std::str::FromStr;

use chrono::{DateTime, NaiveDate, Utc};

use crate::error::{Error, ErrorKind, excerpt};

/// What a counter's number is dated. It converts from a `DateTime<Utc>` or a `NaiveDate`, and parses
/// from either.
///
/// ```
/// use orderflake::When;
///
/// assert!(matches!("2027-01-01".parse()?, When::On(_)));
/// assert!(matches!("2027-01-01T09:00:00+01:00".parse()?, When::At(_)));
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// The present, by the generator's clock.
    Now,
    /// An instant.
    At(DateTime<Utc>),
    /// A day in the format's zone. A printed time of day is that at which the day begins.
    On(NaiveDate),
}

impl From<DateTime<Utc>> for When {
    fn from(time: DateTime<Utc>) -> Self {
        Self::At(time)
    }
}

impl From<NaiveDate> for When {
    fn from(day: NaiveDate) -> Self {
        Self::On(day)
    }
}

impl FromStr for When {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        // chrono would take `26-12-31` for a day of the year 26.
        let day = text.parse().ok().filter(|_| text.find('-') == Some(4));
        day.map(Self::On).or_else(|| text.parse().ok().map(Self::At)).ok_or_else(|| {
            ErrorKind::Config.error(format!(
                "`{}` is not a date; write a day such as 2026-12-31, or a time with its offset, such \
                 as 2026-12-31T09:00:00Z",
                excerpt(text)
            ))
        })
    }
}
