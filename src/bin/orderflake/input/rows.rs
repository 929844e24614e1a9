//! One column of a table, with an account of every row that has no cell in it.

use std::io::{self, Read};

use super::header::{DELIMITERS, Header, columns_named};
use super::table::Table;
use super::{KEPT_BYTES, MEMO_BYTES, is_empty};

/// How many cells of a row are looked at, past the wanted one.
const MAX_LATER_CELLS: usize = 1024;

/// Why a row gives no number, although it is neither empty, a title nor a header.
#[derive(Clone, Copy)]
pub enum Fault {
    AboveHeader,
    TooFewCells,
    TooManyCells,
    MayBeHeader,
    EmptyCell,
    StrayQuote,
}

impl Fault {
    pub fn message(self) -> &'static str {
        match self {
            Self::AboveHeader => {
                "the row is no title, as it holds a number; put it below the header, in the column"
            }
            Self::TooFewCells => "the row ends before the column; add its missing separators",
            Self::TooManyCells => {
                "the row has more cells than the header, so the column is not known; put quotes \
                 around the cell that holds a separator"
            }
            Self::MayBeHeader => {
                "the row may be a header with the column in another place; if so, search the rows \
                 under it as a file of their own"
            }
            Self::EmptyCell => "the row has nothing in the column; fill it in, or remove the row",
            Self::StrayQuote => {
                "a quote in this row takes in the rows below; close it, or remove it"
            }
        }
    }
}

pub struct Rows<R> {
    table: Table<R>,
    header: Header,
    row: Vec<String>,
    rows_read: usize,
    /// The column is free text, so a row with no number in it may still be data.
    holds_memos: bool,
}

impl<R: Read> Rows<R> {
    pub fn new(reader: R, header: Header, holds_memos: bool) -> Self {
        let kept_bytes = if holds_memos { MEMO_BYTES + 1 } else { KEPT_BYTES };
        Self {
            table: Table::new(reader, header.delimiter, kept_bytes),
            header,
            row: Vec::new(),
            rows_read: 0,
            holds_memos,
        }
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
            // A file that was joined to this one may have another delimiter.
            let holds_number = |row: &[String]| {
                let parts = row.iter().flat_map(|cell| cell.split(DELIMITERS.map(char::from)));
                row.iter().map(String::as_str).chain(parts).any(&is_number)
            };
            let fault = if self.rows_read <= self.header.rows {
                let is_header = self.rows_read == self.header.rows && self.header.is_certain;
                if is_header || !holds_number(&self.row) {
                    continue;
                }
                Some(Fault::AboveHeader)
            } else if self.row.iter().all(|cell| is_empty(cell.as_bytes())) {
                continue;
            } else if let Some(column) = self.named_column().filter(|_| !holds_number(&self.row)) {
                // Exports that were joined have a header each.
                if !self.holds_memos || column == self.header.column {
                    (self.header.column, self.header.width) = (column, self.row.len());
                    continue;
                }
                Some(Fault::MayBeHeader)
            } else if self.has_swallowed_row(&is_number) {
                Some(Fault::StrayQuote)
            } else if self.has_extra_cells() {
                Some(Fault::TooManyCells)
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
            if fault.is_some() {
                text.truncate(KEPT_BYTES);
            }
            return Ok(Some((line, fault)));
        }
    }

    fn has_extra_cells(&self) -> bool {
        let Header { width, has_trailing_cell, is_certain, .. } = self.header;
        // One cell above a table is more likely its title, and a number that is cut is refused anyway.
        let is_title = width == 1 && !is_certain && !self.holds_memos;
        self.row.len() > width.saturating_add(has_trailing_cell.into()) && !is_title
    }

    /// Whether a later line of some cell reads as a row of its own.
    fn has_swallowed_row(&self, is_number: impl Fn(&str) -> bool) -> bool {
        let delimiter = char::from(self.header.delimiter);
        let later_lines = self.row.iter().flat_map(|cell| cell.split(['\n', '\r']).skip(1));
        // A line of a memo may well have one separator.
        let least = if self.holds_memos { self.header.width.max(3) } else { 2 };
        let mut rows = later_lines.filter(|line| line.split(delimiter).count() >= least);
        rows.any(|line| line.split(delimiter).nth(self.header.column).is_some_and(&is_number))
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
