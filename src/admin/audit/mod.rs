//! Repeats and gaps in a list of numbers.

mod findings;
mod sort;

use std::io::{self, Write};

pub use self::findings::Finding;
use self::findings::Findings;
use self::sort::Sorter;
use crate::admin::issue_times::IssueTimes;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Draft, Format};
use crate::namespace::carries_count_on;

/// It starts the key of a number that has no count.
const NO_COUNTS: u8 = b'0';

const MAX_BYTES_IN_MEMORY: usize = 32 << 20;

/// Finds the repeats and gaps in a list of numbers, in any order. It needs no store. The numbers
/// of a format that this one replaces belong to the same series, if the count was carried on.
///
/// It holds under 100 MiB, and keeps the rest of a long list in the system's temporary folder.
///
/// ```
/// use orderflake::Format;
/// use orderflake::admin::{Audit, Finding};
///
/// let format = Format::new("SO-{counter:3}")?;
/// let mut audit = Audit::new(&format)?;
/// for number in ["SO-005", "SO-001", "SO-002"] {
///     audit.add(number)?;
/// }
/// let findings = audit.finish()?.collect::<Result<Vec<_>, _>>()?;
/// assert!(matches!(findings[0], Finding::Gap { first: 3, last: 4, .. }));
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Debug)]
pub struct Audit<'f> {
    format: &'f Format,
    times: IssueTimes,
    sorter: Sorter,
    series: Vec<u8>,
    /// For each format of the history, oldest first.
    eras: Vec<Era>,
}

/// How the numbers of one format are told into series.
#[derive(Debug)]
struct Era {
    /// A character, which is the same for formats that carry one count on.
    counts: u8,
    /// Known from the first number. A read-only format can reset its count by such a date.
    period_lacks_year: Option<bool>,
}

impl<'f> Audit<'f> {
    /// An audit of no numbers yet. Only a format with a `{counter}` can have gaps.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) if the counter is scrambled and the format has no key.
    pub fn new(format: &'f Format) -> Result<Self> {
        let mut ids = format.history().map(|format| &format.plan().id);
        if ids.any(|id| id.counter().is_some() && id.lacks_key()) {
            return Err(ErrorKind::Config.error(
                "a `scrambled` counter cannot be audited without its key; call `with_key`",
            ));
        }
        let sorter = Sorter::new(MAX_BYTES_IN_MEMORY);
        Ok(Self {
            format,
            times: IssueTimes::default(),
            sorter,
            series: Vec::new(),
            eras: eras(format),
        })
    }

    /// Adds a number, as [listed](Format::parse_listed).
    ///
    /// # Errors
    ///
    /// As for [`Format::parse_listed`], and the audit can go on; or [`Store`](ErrorKind::Store) if the
    /// temporary folder cannot be written.
    pub fn add(&mut self, number: &str) -> Result<()> {
        let parts = self.format.parse_listed(number)?;
        self.series.clear();
        let (format, era) = (parts.format(), &mut self.eras[parts.format().history().count() - 1]);
        self.series.push(if parts.counter().is_some() { era.counts } else { NO_COUNTS });
        if parts.counter().is_some() {
            let (draft, time) = (Draft::new(*parts.slots()), self.times.of(&parts));
            let (series, dates) = (format.series(&draft, time)?, &format.plan().dates);
            let lacks_year = || parts.days().is_none() && !series.period.to_string().is_empty();
            let _ = if *era.period_lacks_year.get_or_insert_with(lacks_year) {
                let digits = dates.tweak(draft.slots().as_bytes());
                write!(self.series, "{}/{}", digits.escape_ascii(), series.fields)
            } else {
                write!(self.series, "{}/{}", series.period, series.fields)
            };
        }
        let count = parts.counter().unwrap_or(0).to_be_bytes();
        let key = [&self.series[..], &[0], &count, parts.number().as_bytes()];
        self.sorter.push(&key).map_err(temporary_file_failed)
    }

    /// The findings, by period, `per=` value and count. Each series ends with its
    /// [summary](Finding::Series).
    ///
    /// # Errors
    ///
    /// [`Store`](ErrorKind::Store), here or from the iterator, if a temporary file fails.
    pub fn finish(self) -> Result<impl Iterator<Item = Result<Finding>> + 'f> {
        let sorted = self.sorter.finish().map_err(temporary_file_failed)?;
        Ok(Findings::new(self.format, self.times, sorted))
    }
}

fn eras(format: &Format) -> Vec<Era> {
    let (mut eras, mut counts) = (Vec::new(), NO_COUNTS);
    let history: Vec<_> = format.history().collect();
    for (age, format) in history.iter().enumerate().rev() {
        // A template that comes back goes on with the counts that it had.
        let older = history[age + 1..].iter().rev();
        let same = older.zip(&eras).find(|(older, _)| older.has_settings_of(format));
        let era = match (same, format.replaced(), eras.last()) {
            (Some((_, &Era { counts, .. })), ..) => counts,
            (_, Some(earlier), Some(last)) if carries_count_on(format, earlier) => last.counts,
            _ => {
                counts += 1;
                counts
            }
        };
        eras.push(Era { counts: era, period_lacks_year: None });
    }
    eras
}

fn temporary_file_failed(cause: io::Error) -> Error {
    Error::store(cause).context("cannot use a temporary file; free some space, or set TMPDIR")
}
