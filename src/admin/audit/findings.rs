//! Reads an audit's sorted keys, each of which is a series, a zero byte, a count and a number.
//! A series is the byte of its era, its period, `/` and its `per=` values.

use std::collections::VecDeque;
use std::{io, mem};

use serde::Serialize;

use super::sort::Sorted;
use super::temporary_file_failed;
use crate::admin::issue_times::IssueTimes;
use crate::error::Result;
use crate::format::{Draft, Format};
use crate::token::Id;

const MAX_NUMBERS_LISTED: usize = 10;

/// One result of an [`Audit`](super::Audit). It serializes with its `kind` in lower case.
///
/// `period` is such as `2026-12`, and `per` is what the `per=` fields print, joined by `+`. Each is
/// empty where the format has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Finding {
    /// One number, or one count of a series, is in the list `times` times. `numbers` has up to ten
    /// of the different numbers that carry it.
    #[non_exhaustive]
    Repeat { period: String, per: String, count: Option<u64>, numbers: Vec<String>, times: u64 },
    /// The counts from `first` to `last` are missing, and `next` is the number that follows them.
    ///
    /// A count that `start=`, `end=`, `step=` or `{check:mod11}` passes over is no gap. The list's
    /// earliest period may start at any count; a later one must start at the first.
    #[non_exhaustive]
    Gap { period: String, per: String, first: u64, last: u64, next: String },
    /// The list has this many `numbers` of one series, with counts from `first` to `last`. `template`
    /// read the last of them.
    #[non_exhaustive]
    Series { period: String, per: String, first: u64, last: u64, numbers: u64, template: String },
}

/// A count of 0 means that the format has no counter.
#[derive(Clone, Copy)]
struct Key<'a> {
    series: &'a [u8],
    count: u64,
    number: &'a [u8],
}

impl<'a> Key<'a> {
    fn of(key: &'a [u8]) -> Self {
        debug_assert!(key.contains(&0) && key.len() > 9, "`Audit::add` wrote it");
        let (series, rest) = key.split_at(key.iter().position(|&byte| byte == 0).unwrap_or(0));
        let (count, number) =
            rest.get(1..).and_then(<[u8]>::split_first_chunk).unwrap_or((&[0; 8], &[]));
        Self { series, count: u64::from_be_bytes(*count), number }
    }

    fn repeats(self, other: Key<'_>) -> bool {
        (self.series, self.count) == (other.series, other.count)
            && (self.count > 0 || self.number == other.number)
    }

    fn period_and_per(self) -> (String, String) {
        let series = text(&self.series[1..]);
        // A format with no counter has no series.
        let (period, per) = series.split_once('/').unwrap_or(("", ""));
        (period.into(), per.into())
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[derive(Default)]
struct SeriesSoFar {
    first: u64,
    last: u64,
    numbers: u64,
}

pub(super) struct Findings<'f> {
    format: &'f Format,
    times: IssueTimes,
    sorted: Sorted,
    /// Of the era that is being read.
    earliest_period: Option<(u8, String)>,
    series: SeriesSoFar,
    ready: VecDeque<Finding>,
}

impl<'f> Findings<'f> {
    pub fn new(format: &'f Format, times: IssueTimes, sorted: Sorted) -> Self {
        let series = SeriesSoFar::default();
        Self { format, times, sorted, earliest_period: None, series, ready: VecDeque::new() }
    }

    /// Takes the next key and those that repeat it. Returns `false` at the end.
    fn advance(&mut self) -> io::Result<bool> {
        let Some(bytes) = self.sorted.pop()? else { return Ok(false) };
        let key = Key::of(&bytes);
        if self.series.numbers == 0 {
            self.series.first = key.count;
            let period = (key.series[0], key.period_and_per().0);
            self.earliest_period.take_if(|(era, _)| *era != period.0);
            if *self.earliest_period.get_or_insert_with(|| period.clone()) == period {
                self.series.last = key.count;
            }
        }
        if key.count.saturating_sub(self.series.last) > 1 {
            self.report_gap(key);
        }
        self.series.numbers += self.take_repeats(key)?;
        self.series.last = key.count;

        if key.count > 0 && self.sorted.peek().is_none_or(|next| Key::of(next).series != key.series)
        {
            let (SeriesSoFar { first, last, numbers }, (period, per)) =
                (mem::take(&mut self.series), key.period_and_per());
            let template = self.format.parse_exact(&text(key.number)).map(|parts| parts.format());
            let template = template.unwrap_or(self.format).template().into();
            self.ready.push_back(Finding::Series { period, per, first, last, numbers, template });
        }
        Ok(true)
    }

    /// Returns how many times the key is in the list.
    fn take_repeats(&mut self, key: Key<'_>) -> io::Result<u64> {
        let (mut numbers, mut times) = (Vec::new(), 1);
        while let Some(next) = self.sorted.peek().map(Key::of).filter(|next| next.repeats(key)) {
            for number in [key.number, next.number].map(text) {
                if numbers.len() < MAX_NUMBERS_LISTED && !numbers.contains(&number) {
                    numbers.push(number);
                }
            }
            times += 1;
            self.sorted.pop()?;
        }
        if times > 1 {
            let ((period, per), count) =
                (key.period_and_per(), (key.count > 0).then_some(key.count));
            self.ready.push_back(Finding::Repeat { period, per, count, numbers, times });
        }
        Ok(times)
    }

    /// A generator that passes over a count gives the next one to the same date and fields. So the
    /// number after the gap tells which counts had no number.
    fn report_gap(&mut self, key: Key<'_>) {
        let next = text(key.number);
        let Ok(parts) = self.format.parse_exact(&next) else { return };
        let (format, draft, time) =
            (parts.format(), Draft::new(*parts.slots()), self.times.of(&parts));
        let has_number =
            |&count: &u64| !matches!(format.complete(&draft, Id::Count(count, time)), Ok(None));
        // Formats that differ only in their ranges all read it.
        let mut readers = format.history().filter(|older| older.read_exact(&next).is_some());
        let is_allowed = |older: &&Format| older.allowed_counts().contains(key.count);
        let allowed = readers.find(is_allowed).unwrap_or(format).allowed_counts();
        let missing = || allowed.within(self.series.last + 1..key.count);
        let (first, last) = (missing().find(has_number), missing().rfind(has_number));
        if let Some((first, last)) = first.zip(last) {
            let (period, per) = key.period_and_per();
            self.ready.push_back(Finding::Gap { period, per, first, last, next });
        }
    }
}

impl Iterator for Findings<'_> {
    type Item = Result<Finding>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            match self.advance() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(cause) => return Some(Err(temporary_file_failed(cause))),
            }
        }
        self.ready.pop_front().map(Ok)
    }
}
