//! What every test program needs.

#![allow(dead_code, reason = "each test program uses its own share")]

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;
use std::thread;
use std::time::{Duration, Instant};

use orderflake::chrono::{DateTime, Utc};
use orderflake::{Error, ErrorKind, Format, Layout};

/// A number of [`twenty_digits`]: Christmas 2026, a buyer ending in 21, worker 7.
pub const NUMBER: &str = "26122521594451207424";

pub fn twenty_digits() -> Format {
    Format::builder("{date:%y%m%d}{buyer:last2}{serial}{check}")
        .zone("Asia/Shanghai")
        .layout(Layout::sized(100, 10_000).unwrap())
        .build()
        .unwrap()
}

pub fn format(template: &str) -> Format {
    Format::new(template).unwrap()
}

/// The scrambling key of the vectors.
#[cfg(feature = "scramble")]
pub fn key() -> orderflake::ScrambleKey {
    orderflake::ScrambleKey::from_bytes(&std::array::from_fn(|index| index as u8))
}

pub fn at(rfc_3339: &str) -> DateTime<Utc> {
    rfc_3339.parse().unwrap()
}

pub fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Asserts the error's kind and part of its wording.
#[track_caller]
pub fn refused<T: Debug>(result: Result<T, Error>, kind: ErrorKind, wording: &str) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(wording), "`{wording}` is not in: {error}");
    error
}

/// Returns how many items there were.
#[track_caller]
pub fn assert_distinct<T: Debug + Eq + Hash>(items: impl IntoIterator<Item = T>) -> usize {
    let mut seen = HashSet::new();
    for item in items {
        assert_eq!(seen.replace(item), None, "issued twice");
    }
    seen.len()
}

/// Polls for what another thread or process brings about. The deadline only ends a hang.
#[track_caller]
pub fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(ms(2));
    }
}

/// The last of the templates, each of which replaces the one before.
pub fn history(templates: &[&str]) -> Format {
    let replace = |old, new: &&str| Format::builder(*new).replaces(old).build().unwrap();
    templates[1..].iter().fold(format(templates[0]), replace)
}
