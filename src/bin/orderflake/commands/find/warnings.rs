//! What `find` says on standard error.

use std::fmt::Write as _;
use std::io::{self, BufWriter, Stderr, Write};

use orderflake::{Found, NearMiss, OrderNumber};

/// With no known numbers, a log can have a near miss in every line.
const MAX_LISTED_MISSES: u64 = 20;

pub struct Warnings {
    stderr: BufWriter<Stderr>,
    has_known: bool,
    near_misses: u64,
    /// Names the file or the cell, as in ` of "memo.txt"`.
    pub of_text: String,
}

impl Warnings {
    pub fn new(has_known: bool) -> Self {
        let stderr = BufWriter::new(io::stderr());
        Self { stderr, has_known, near_misses: 0, of_text: String::new() }
    }

    pub fn uncertain(&mut self, found: &Found<'_>) {
        let _ = writeln!(
            self.stderr,
            "warning at byte {}{}: `{}` is not certain{}",
            found.range().start,
            self.of_text,
            found.parts().number(),
            listed("; the text could also mean", found.other_readings()),
        );
    }

    pub fn near_miss(&mut self, near_miss: &NearMiss) {
        self.near_misses += 1;
        if self.has_known || self.near_misses <= MAX_LISTED_MISSES {
            let (text, readings) = (near_miss.text(), near_miss.readings());
            let is_other = |number: &&OrderNumber| number.trim_start_matches(['#', '№']) != text;
            let others: Vec<_> = readings.iter().filter(is_other).cloned().collect();
            let verdict = if self.has_known && !readings.is_empty() {
                format!("is not a known number{}", listed(", and nor is", &others))
            } else {
                format!("is not a valid number{}", listed("; it could mean", &others))
            };
            let (start, of_text) = (near_miss.range().start, &self.of_text);
            let _ = writeln!(self.stderr, "near miss at byte {start}{of_text}: {text:?} {verdict}");
        }
    }

    pub fn flush(&mut self) {
        let _ = self.stderr.flush();
    }

    pub fn finish(mut self) {
        let count = self.near_misses;
        let noun = if count == 1 { "near miss" } else { "near misses" };
        let fix = if self.has_known { "" } else { "; --known may resolve damaged numbers" };
        if count > 0 {
            let _ = writeln!(self.stderr, "warning: {count} {noun}{fix}");
        }
        self.flush();
    }
}

fn listed(introduction: &str, numbers: &[OrderNumber]) -> String {
    let mut text = String::new();
    for (index, number) in numbers.iter().enumerate() {
        let _ = write!(text, "{} `{number}`", if index == 0 { introduction } else { " or" });
    }
    text
}
