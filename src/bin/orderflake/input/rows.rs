//! One column of a table, with an account of every row that has no cell in it.

use std::io::{self, Read};

use super::header::{Header, columns_named};
use super::table::Table;
use super::{KEPT_BYTES, is_empty};

/// How many cells of a row are looked at, past the wanted one.
const MAX_LATER_CELLS: usize = 1024;

/// Why a row gives no number, although it is neither empty, a title nor a header.
#[derive(Clone, Copy)]
pub enum Fault {
    AboveHeader,
    TooFewCells,
    EmptyCell,
}

impl Fault {
    pub fn message(self) -> &'static str {
        match self {
            Self::AboveHeader => "the row is above the header, but holds a number; move it below",
            Self::TooFewCells => "the row ends before the column; add its missing separators",
            Self::EmptyCell => "the row has nothing in the column; fill it in, or remove the row",
        }
    }
}

pub struct Rows<R> {
    table: Table<R>,
    header: Header,
    row: Vec<String>,
    rows_read: usize,
}

impl<R: Read> Rows<R> {
    pub fn new(reader: R, header: Header) -> Self {
        Self { table: Table::new(reader, header.delimiter), header, row: Vec::new(), rows_read: 0 }
    }

    /// Puts the next row's cell in `text` or, with a fault, the row. Returns its line.
    pub fn read(
        &mut self,
        text: &mut Vec<u8>,
        is_number: impl Fn(&str) -> bool,
    ) -> io::Result<Option<(u64, Option<Fault>)>> {
        loop {
            let max_cells = self.header.column + MAX_LATER_CELLS;
            let Some(line) = self.table.read_row(&mut self.row, max_cells)? else {
                return Ok(None);
            };
            self.rows_read += 1;
            let holds_number = |row: &[String]| row.iter().any(|cell| is_number(cell));
            let fault = if self.rows_read <= self.header.rows {
                if self.rows_read == self.header.rows || !holds_number(&self.row) {
                    continue;
                }
                Some(Fault::AboveHeader)
            } else if self.row.iter().all(|cell| is_empty(cell.as_bytes())) {
                continue;
            } else if let Some(column) = self.named_column().filter(|_| !holds_number(&self.row)) {
                // Exports that were joined have a header each.
                self.header.column = column;
                continue;
            } else {
                match self.row.get(self.header.column) {
                    None => Some(Fault::TooFewCells),
                    Some(cell) => is_empty(cell.as_bytes()).then_some(Fault::EmptyCell),
                }
            };
            *text = match fault {
                None => std::mem::take(&mut self.row[self.header.column]).into(),
                Some(_) => self.row.join(&char::from(self.header.delimiter).to_string()).into(),
            };
            text.truncate(KEPT_BYTES);
            return Ok(Some((line, fault)));
        }
    }

    /// Where the row names the column. A mistyped number must be reported, so no other cell of a
    /// header has a digit.
    fn named_column(&self) -> Option<usize> {
        let name = self.header.name.as_deref()?;
        let has_digit = |cell: &&String| cell.contains(char::is_numeric);
        if self.row.iter().filter(has_digit).count() > usize::from(name.contains(char::is_numeric))
        {
            return None;
        }
        let [column] = columns_named(&self.row, name)[..] else { return None };
        Some(column)
    }
}
