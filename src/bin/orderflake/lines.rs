//! Lines of input, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

/// Past the parser's own limit, so that it refuses whatever was cut.
pub const KEPT_BYTES: usize = 2048;

/// Lines that end in LF, CRLF or CR.
pub struct Lines<R> {
    reader: BufReader<R>,
    after_cr: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::new(reader), after_cr: false }
    }

    /// Whether the next line may have to wait for input.
    pub fn may_block(&self) -> bool {
        self.reader.buffer().len() <= 1
    }

    pub fn next(&mut self) -> io::Result<Option<String>> {
        if std::mem::take(&mut self.after_cr) && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        let mut line = Vec::new();
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() && line.is_empty() {
                return Ok(None);
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let len = end.unwrap_or(buffer.len());
            line.extend(&buffer[..len.min(KEPT_BYTES - line.len())]);
            self.after_cr = buffer.get(len) == Some(&b'\r');
            let is_done = end.is_some() || buffer.is_empty();
            self.reader.consume(len + usize::from(end.is_some()));
            if is_done {
                return Ok(Some(String::from_utf8_lossy(&line).into_owned()));
            }
        }
    }
}
