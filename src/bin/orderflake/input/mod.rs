//! Numbers from files or standard input: one a line, or one column of a table.

mod decode;
mod header;
mod lines;
pub mod progress;
mod rows;
mod table;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::slice;

use clap::Args;
use orderflake::Mention;

pub use self::decode::EncodingArg;
use self::header::Column;
use self::lines::Lines;
pub use self::rows::Fault;
use self::rows::Rows;
use crate::failure::{Failure, Outcome};
use crate::flags::formats::Formats;

/// How much of a line or a cell is kept: past the parser's own limit, so that it refuses whatever
/// was cut.
const KEPT_BYTES: usize = 2048;

/// The longest cell that `find` searches.
pub const MEMO_BYTES: usize = 64 * 1024;

const BUFFER_BYTES: usize = 64 * 1024;

pub const STANDARD_INPUT: &str = "-";

#[derive(Args)]
pub struct InputArgs {
    /// Read a CSV file, and take the column with this header, or at this position from 1
    #[arg(long, value_name = "NAME|N")]
    pub column: Option<Column>,
    #[command(flatten)]
    pub encoding: EncodingArg,
}

#[derive(Args)]
pub struct FileArgs {
    /// Files of numbers, one a line [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

impl FileArgs {
    pub fn entries<'a>(&'a self, formats: &'a Formats) -> Entries<'a> {
        self.input.entries(&self.files, Cells::Numbers(formats))
    }

    /// Finds a mistyped name before any file is read.
    pub fn check_files_exist(&self) -> Outcome {
        let mut files = self.files.iter().filter(|file| file.as_os_str() != STANDARD_INPUT);
        files.try_for_each(|file| file.metadata().map(drop).map_err(|e| unreadable(file, &e)))
    }
}

/// A line or a cell that is not empty.
pub struct Entry<'a> {
    pub location: Location<'a>,
    pub text: Cow<'a, str>,
    /// With one, `text` is the whole row.
    pub fault: Option<Fault>,
}

/// Displays as `line 7 of "orders.csv"`, or as `line 7` for standard input.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub file: &'a Path,
    /// From 1.
    pub line: u64,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        if self.file.as_os_str() == STANDARD_INPUT {
            Ok(())
        } else {
            write!(f, " of {:?}", self.file)
        }
    }
}

/// The entries of several files in turn, in bounded memory.
pub struct Entries<'a> {
    input: &'a InputArgs,
    cells: Cells<'a>,
    file: &'a Path,
    later_files: slice::Iter<'a, PathBuf>,
    /// `None` until `file` is opened.
    source: Option<Source>,
    text: Vec<u8>,
}

/// What the column holds. That tells a header from a first row.
#[derive(Clone, Copy)]
pub enum Cells<'a> {
    Numbers(&'a Formats),
    /// Free text, which is kept up to `MEMO_BYTES`.
    Memos(&'a Formats),
}

enum Source {
    Lines(Lines<Box<dyn Read>>),
    Rows(Box<Rows<Box<dyn Read>>>),
}

impl InputArgs {
    /// With no files, it reads standard input.
    pub fn entries<'a>(&'a self, files: &'a [PathBuf], cells: Cells<'a>) -> Entries<'a> {
        let mut later_files = files.iter();
        let file = later_files.next().map_or(Path::new(STANDARD_INPUT), PathBuf::as_path);
        Entries { input: self, cells, file, later_files, source: None, text: Vec::new() }
    }
}

impl<'a> Entries<'a> {
    /// Fails if a file cannot be read to its end, or lacks the column.
    pub fn next(&mut self) -> Outcome<Option<Entry<'_>>> {
        loop {
            match self.read().map_err(|error| unreadable(self.file, &error))? {
                Some((line, fault)) => {
                    // Validation alone is several times faster.
                    let text = str::from_utf8(&self.text)
                        .map_or_else(|_| String::from_utf8_lossy(&self.text), Cow::Borrowed);
                    let location = Location { file: self.file, line };
                    return Ok(Some(Entry { location, text, fault }));
                }
                None => match self.later_files.next() {
                    Some(file) => (self.file, self.source) = (file, None),
                    None => return Ok(None),
                },
            }
        }
    }

    /// Whether the next entry may have to wait for input.
    pub fn may_block(&self) -> bool {
        match &self.source {
            Some(Source::Lines(lines)) => lines.may_block(),
            Some(Source::Rows(_)) | None => false,
        }
    }

    /// Puts this file's next entry in `text`, and returns its line.
    fn read(&mut self) -> io::Result<Option<(u64, Option<Fault>)>> {
        let is_number = |text: &str| match self.cells {
            Cells::Numbers(formats) => formats.parse(text, false).is_ok(),
            Cells::Memos(formats) => {
                let is_certain = |m| matches!(m, Mention::Number(found) if found.is_certain());
                formats.finder().mentions(text).any(is_certain)
            }
        };
        let holds_memos = matches!(self.cells, Cells::Memos(_));
        let open = || self.input.encoding.open(self.file);
        let source = match (&mut self.source, &self.input.column) {
            (Some(source), _) => source,
            (unopened, None) => unopened.insert(Source::Lines(Lines::new(open()?))),
            (unopened, Some(column)) => {
                let (reader, header) = header::find_column(open()?, column, is_number)?;
                unopened.insert(Source::Rows(Box::new(Rows::new(reader, header, holds_memos))))
            }
        };
        match source {
            Source::Rows(rows) => rows.read(&mut self.text, is_number),
            Source::Lines(lines) => loop {
                let line = lines.read(&mut self.text)?;
                if line.is_none() || !is_empty(&self.text) {
                    return Ok(line.map(|line| (line, None)));
                }
            },
        }
    }
}

fn name_of(file: &Path) -> String {
    if file.as_os_str() == STANDARD_INPUT { "standard input".into() } else { format!("{file:?}") }
}

fn unreadable(file: &Path, error: &io::Error) -> Failure {
    let name = name_of(file);
    match error.kind() {
        io::ErrorKind::InvalidInput => Failure::Usage(format!("{name}: {error}")),
        _ => Failure::Failed(format!("cannot read {name}: {error}")),
    }
}

/// A spreadsheet may write an empty row as `""`, or as its bare delimiters. What was cut is never
/// empty.
fn is_empty(text: &[u8]) -> bool {
    let is_blank = |c: char| c.is_whitespace() || "\",;|".contains(c);
    !text.first().is_some_and(u8::is_ascii_alphanumeric)
        && text.len() < KEPT_BYTES / 2
        && str::from_utf8(text).is_ok_and(|text| text.chars().all(is_blank))
}
