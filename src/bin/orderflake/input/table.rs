//! The cells of a CSV file, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::lines::is_line_end;
use super::{BUFFER_BYTES, KEPT_BYTES};

/// Where a cell is.
#[derive(Clone, Copy)]
struct Position {
    /// From 1. A row may span several.
    line: u64,
    /// From 0.
    column: usize,
}

pub struct Table<R> {
    /// Ends in a line break, so that only an open quote leaves a row unfinished.
    reader: BufReader<io::Chain<R, &'static [u8]>>,
    parser: csv_core::Reader,
    output: [u8; KEPT_BYTES],
    /// How much of a cell is kept.
    kept_bytes: usize,
    next: Position,
    after_cr: bool,
}

impl<R: Read> Table<R> {
    pub fn new(reader: R, delimiter: u8, kept_bytes: usize) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, reader.chain(&b"\n"[..])),
            parser: ReaderBuilder::new().delimiter(delimiter).build(),
            output: [0; _],
            kept_bytes,
            next: Position { line: 1, column: 0 },
            after_cr: false,
        }
    }

    /// Puts the next cell in `cell`.
    fn read(&mut self, cell: &mut Vec<u8>) -> io::Result<Option<Position>> {
        // A quote after a space still opens a cell, and empty lines count towards its line.
        let starts_row = self.next.column == 0;
        loop {
            match self.reader.fill_buf()?.first() {
                Some(byte) if *byte == b' ' || (starts_row && is_line_end(byte)) => self.consume(1),
                Some(_) => break,
                None => return Ok(None),
            }
        }
        let position = self.next;
        cell.clear();
        loop {
            let input = self.reader.fill_buf()?;
            if input.is_empty() {
                let line = position.line;
                return Err(io::Error::other(format!(
                    "a quote in line {line} is never closed; close it, or remove it"
                )));
            }
            let (result, read, written) = self.parser.read_field(input, &mut self.output);
            cell.extend(&self.output[..written.min(self.kept_bytes - cell.len())]);
            self.consume(read);
            if let ReadFieldResult::Field { record_end } = result {
                self.next.column = if record_end { 0 } else { position.column + 1 };
                return Ok(Some(position));
            }
        }
    }

    /// Puts the first `max_cells` cells of the next row in `row`, and returns its line.
    pub fn read_row(&mut self, row: &mut Vec<String>, max_cells: usize) -> io::Result<Option<u64>> {
        row.clear();
        let mut cell = Vec::new();
        let mut first_line = None;
        while let Some(Position { line, .. }) = self.read(&mut cell)? {
            first_line.get_or_insert(line);
            // What was cut must stay too long for a number.
            let cell = if cell.len() < self.kept_bytes { cell.trim_ascii_end() } else { &cell };
            if row.len() < max_cells {
                row.push(String::from_utf8_lossy(cell).into_owned());
            }
            if self.next.column == 0 {
                break;
            }
        }
        Ok(first_line)
    }

    fn consume(&mut self, len: usize) {
        for &byte in &self.reader.buffer()[..len] {
            self.next.line += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_cr));
            self.after_cr = byte == b'\r';
        }
        self.reader.consume(len);
    }
}
