//! Finds a table's delimiter, its header and the wanted column, from its first rows.

use std::cmp::Reverse;
use std::io::{self, Cursor, Read};
use std::num::NonZeroUsize;
use std::str::FromStr;

use super::KEPT_BYTES;
use super::lines::BYTE_ORDER_MARK;
use super::table::Table;

/// The header must be within this many bytes, and this many rows.
const HEAD_BYTES: u64 = 256 * 1024;
const HEAD_ROWS: usize = 100;

/// How many headers a message lists.
const MAX_LISTED: usize = 20;

/// Where they tie, the first wins: a comma is the likeliest to be part of a cell.
pub const DELIMITERS: [u8; 4] = *b"\t;|,";

#[derive(Clone)]
pub enum Column {
    Name(String),
    Position(NonZeroUsize),
}

impl FromStr for Column {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().parse() {
            Ok(position) => {
                NonZeroUsize::new(position).map(Self::Position).ok_or("the first column is 1")
            }
            Err(_) if text.trim().is_empty() => Err("give a column's header, or its position"),
            Err(_) => Ok(Self::Name(text.into())),
        }
    }
}

/// Where a table's numbers are.
pub struct Header {
    pub delimiter: u8,
    /// How many rows it takes, with any titles above it.
    pub rows: usize,
    /// From 0.
    pub column: usize,
    pub name: Option<String>,
    /// How many cells it has or, if there is none, most rows have.
    pub width: usize,
    /// Some programs end each row but the header with a separator.
    pub has_trailing_cell: bool,
    /// It was found by its name, not guessed.
    pub is_certain: bool,
}

/// Gives the whole input back with the header. A column that is missing or named twice is an
/// `InvalidInput` error.
pub fn find_column(
    mut reader: Box<dyn Read>,
    column: &Column,
    is_number: impl Fn(&str) -> bool,
) -> io::Result<(Box<dyn Read>, Header)> {
    let mut bytes = Vec::new();
    reader.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    let mut heads = DELIMITERS.map(|delimiter| Head::new(&bytes, delimiter));
    heads.sort_by_cached_key(|head| Reverse(head.regularity()));

    let header = match column {
        Column::Name(name) => by_name(&heads, name, is_number),
        Column::Position(position) => by_position(&heads[0], position.get() - 1, is_number),
    }
    .map_err(|message| io::Error::new(io::ErrorKind::InvalidInput, message))?;
    Ok((Box::new(Cursor::new(bytes).chain(reader)), header))
}

/// The first rows, as one delimiter splits them.
struct Head {
    delimiter: u8,
    rows: Vec<Vec<String>>,
}

impl Head {
    fn new(bytes: &[u8], delimiter: u8) -> Self {
        let (mut table, mut row) = (Table::new(bytes, delimiter, KEPT_BYTES), Vec::new());
        let mut rows = Vec::new();
        while rows.len() < HEAD_ROWS
            && let Ok(Some(_)) = table.read_row(&mut row, usize::MAX)
        {
            rows.push(row.iter().map(|cell| cell.trim().to_owned()).collect());
        }
        Self { delimiter, rows }
    }

    fn header(&self, rows: usize, column: usize, name: Option<&str>) -> Header {
        let width =
            rows.checked_sub(1).map_or(self.usual_width(), |header| self.rows[header].len());
        let mut full_rows = self.rows[rows..].iter().filter(|row| row.len() >= width);
        Header {
            delimiter: self.delimiter,
            rows,
            column,
            name: name.map(String::from),
            width,
            has_trailing_cell: full_rows
                .all(|row| row.len() > width && row.last().is_some_and(String::is_empty)),
            is_certain: false,
        }
    }

    /// The smallest of the commonest numbers of cells.
    fn usual_width(&self) -> usize {
        let widths = || self.rows.iter().map(Vec::len);
        let rank =
            |&width: &usize| (Reverse(widths().filter(|&other| other == width).count()), width);
        widths().min_by_key(rank).unwrap_or(usize::MAX)
    }

    /// The most rows that are split into equally many cells.
    fn regularity(&self) -> usize {
        let widths = || self.rows.iter().map(Vec::len).filter(|&width| width > 1);
        widths().map(|width| widths().filter(|&other| other == width).count()).max().unwrap_or(0)
    }

    /// The index of the first row with the most cells filled. A title has fewer than a header.
    fn fullest_row(&self) -> Option<usize> {
        (0..self.rows.len()).min_by_key(|&index| Reverse(filled(&self.rows[index])))
    }
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The indexes of the cells that are `name`, in any case and with any spaces.
pub fn columns_named(row: &[String], name: &str) -> Vec<usize> {
    // Each of several joined files may start with a byte-order mark.
    let plain = |text: &str| -> Vec<_> {
        text.trim_start_matches('\u{feff}').split_whitespace().map(str::to_lowercase).collect()
    };
    let wanted = plain(name);
    (0..row.len()).filter(|&index| plain(&row[index]) == wanted).collect()
}

fn by_name(heads: &[Head], name: &str, is_number: impl Fn(&str) -> bool) -> Result<Header, String> {
    for head in heads {
        let is_named = |row: &Vec<String>| !columns_named(row, name).is_empty();
        let Some(first) = head.rows.iter().position(is_named) else { continue };
        // A title may be the same word as the header, but stands alone and above every number.
        let mut titles =
            head.rows[first..].iter().take_while(|row| !row.iter().any(|cell| is_number(cell)));
        let index = first + titles.position(|row| is_named(row) && filled(row) > 1).unwrap_or(0);
        return match columns_named(&head.rows[index], name)[..] {
            [first, second, ..] => Err(format!(
                "columns {} and {} are both named {name:?}; give --column the position",
                first + 1,
                second + 1
            )),
            ref only => {
                Ok(Header { is_certain: true, ..head.header(index + 1, only[0], Some(name)) })
            }
        };
    }
    let Some(header) = heads[0].fullest_row() else {
        return Err(format!("there is no column {name:?}, since the file is empty"));
    };
    let names = heads[0].rows[header].iter().take(MAX_LISTED).map(|name| format!("{name:?}"));
    Err(format!(
        "there is no column {name:?}; give --column a position, or one of {}",
        names.collect::<Vec<_>>().join(", ")
    ))
}

fn by_position(
    head: &Head,
    column: usize,
    is_number: impl Fn(&str) -> bool,
) -> Result<Header, String> {
    let Some(fullest) = head.fullest_row() else { return Ok(head.header(0, column, None)) };
    let width = head.rows.iter().map(Vec::len).max().unwrap_or(0);
    if column >= width {
        return Err(format!("there is no column {}; the last is {width}", column + 1));
    }
    let cells = || head.rows.iter().map(|row| row.get(column).map_or("", String::as_str));
    // A mistyped number must be reported, so a header has no digit.
    let could_be_header = |cell: &str| !cell.contains(char::is_numeric);
    let above_data = match cells().position(is_number) {
        Some(first_number) => {
            let headers = cells().skip(fullest).take_while(|cell| could_be_header(cell)).count();
            first_number.min(fullest + headers)
        }
        None => fullest + usize::from(cells().nth(fullest).is_some_and(could_be_header)),
    };
    let Some(name) = cells().take(above_data).rfind(|cell| could_be_header(cell)) else {
        return Ok(head.header(0, column, None));
    };
    // The rows under an earlier copy of the header are data.
    let index = match name {
        "" => cells().take(above_data).rposition(str::is_empty),
        _ => cells().position(|cell| cell == name),
    };
    let rows = index.map_or(0, |index| index + 1);
    Ok(head.header(rows, column, Some(name).filter(|name| !name.is_empty())))
}
