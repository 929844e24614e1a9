//! A count of lines on a terminal, for commands that read long lists.

use std::io::{self, IsTerminal, Write};
use std::mem;

use crate::failure::print_error;
use crate::input::Location;

const LINES_PER_UPDATE: u64 = 100_000;

pub struct Progress {
    pub lines: u64,
    pub refused: u64,
    is_terminal: bool,
    /// The width of the text that is showing.
    shown: usize,
}

impl Progress {
    pub fn new() -> Self {
        Self { lines: 0, refused: 0, is_terminal: io::stderr().is_terminal(), shown: 0 }
    }

    pub fn count_line(&mut self) {
        self.lines += 1;
        if self.lines.is_multiple_of(LINES_PER_UPDATE) {
            self.show("reading");
        }
    }

    pub fn report(&mut self, location: Location<'_>, explanation: &str) {
        self.clear();
        print_error(location, explanation);
    }

    /// Says nothing of a short list.
    pub fn show(&mut self, doing: &str) {
        if self.is_terminal && self.lines >= LINES_PER_UPDATE {
            let (text, old) = (format!("{doing}: {} lines", self.lines), self.shown);
            let _ = write!(io::stderr(), "\r{text:old$}");
            self.shown = text.len().max(old);
        }
    }

    pub fn clear(&mut self) {
        if let width @ 1.. = mem::take(&mut self.shown) {
            let _ = write!(io::stderr(), "\r{:width$}\r", "");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

/// "1 gap", "2 gaps".
pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
