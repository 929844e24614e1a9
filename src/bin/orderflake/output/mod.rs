//! Standard output, a whole line at a time.

pub mod escape;

use std::fmt::{Display, Write as _};
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use serde::Serialize;

use crate::failure::{Failure, Outcome};

/// A pipe takes this much in one piece, so a killed process leaves no half number behind.
const ATOMIC_WRITE: usize = 4096;

pub struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
    line: String,
}

impl Output {
    pub fn new() -> Self {
        Self {
            stdout: BufWriter::with_capacity(ATOMIC_WRITE, io::stdout().lock()),
            line: String::new(),
        }
    }

    pub fn wants_color(&self) -> bool {
        self.stdout.get_ref().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|v| v.is_empty())
    }

    pub fn line(&mut self, text: impl Display) -> Outcome {
        self.line.clear();
        let _ = writeln!(self.line, "{text}");
        self.stdout.write_all(self.line.as_bytes()).map_err(failed)
    }

    /// Skips the formatting machinery, for the millions of lines of `new`.
    pub fn plain_line(&mut self, text: &str) -> Outcome {
        self.line.clear();
        self.line.extend([text, "\n"]);
        self.stdout.write_all(self.line.as_bytes()).map_err(failed)
    }

    pub fn json(&mut self, value: &impl Serialize) -> Outcome {
        let json = serde_json::to_string(value).map_err(|error| failed(error.into()))?;
        self.line(escape::in_json(&json))
    }

    pub fn flush(&mut self) -> Outcome {
        self.stdout.flush().map_err(failed)
    }
}

fn failed(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::PipeClosed,
        _ => Failure::Failed(format!("cannot write the output: {error}")),
    }
}
