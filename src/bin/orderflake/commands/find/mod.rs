//! `find`.

mod known;
mod warnings;

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::slice;

use clap::Args;
use orderflake::{Finder, Mention, OrderNumber};
use serde::Serialize;

use self::warnings::Warnings;
use crate::failure::{Failure, Outcome, print_error};
use crate::flags::args::FormatArgs;
use crate::flags::formats::Formats;
use crate::input::{Cells, Fault, InputArgs, MEMO_BYTES, STANDARD_INPUT};
use crate::output::Output;

#[derive(Args)]
pub struct Find {
    /// Print one JSON object a line, with the parts and the byte range
    #[arg(long)]
    pub json: bool,
    /// Find only these numbers, one a line, even through dropped zeros, a cut or a slip
    #[arg(long, value_name = "FILE")]
    pub known: Option<PathBuf>,
    /// Print a number only if it is certain
    #[arg(long)]
    pub certain: bool,
    /// The files to search [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Serialize)]
struct Hit<'a> {
    #[serde(flatten)]
    parts: &'a orderflake::Parts<'a>,
    file: &'a str,
    /// With a column, `start` and `end` are in the cell of the row that starts on this line.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    start: usize,
    end: usize,
    certain: bool,
    other_readings: &'a [OrderNumber],
}

pub fn run(args: &Find, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let standard_input = [PathBuf::from(STANDARD_INPUT)];
    let files = if args.files.is_empty() { &standard_input[..] } else { &args.files };
    let Some(file) = &args.known else {
        return search_all(&formats, &formats.finder(), files, args, output);
    };
    if *file == standard_input[0] && files.contains(file) {
        return Err(Failure::Usage(
            "standard input cannot be both --known and the text; give a file for one".into(),
        ));
    }
    let known = known::read(file, &formats)?;
    if known.is_empty() {
        print_error("warning", &format!("{file:?} has no numbers, so nothing can match"));
    }
    search_all(
        &formats,
        &formats.finder().known(|number| known.contains(number)),
        files,
        args,
        output,
    )
}

fn search_all(
    formats: &Formats,
    finder: &Finder<'_, impl Fn(&str) -> bool>,
    files: &[PathBuf],
    args: &Find,
    output: &mut Output,
) -> Outcome {
    let warnings = Warnings::new(args.known.is_some());
    let printer = RefCell::new(Printer { args, output, warnings, failure: None });
    let mut all_read = true;
    for path in files {
        if args.input.column.is_some() {
            all_read &= search_column(formats, finder, path, &mut printer.borrow_mut())?;
        } else if let Some(error) = search(finder, path, &printer)? {
            printer.borrow_mut().flush()?;
            print_error("error", &format!("cannot read {path:?}: {error}"));
            all_read = false;
        }
    }
    let mut printer = printer.into_inner();
    printer.flush()?;
    printer.warnings.finish();
    Failure::unless(all_read)
}

/// Returns the error that kept the file from being read to its end.
fn search(
    finder: &Finder<'_, impl Fn(&str) -> bool>,
    path: &Path,
    printer: &RefCell<Printer<'_>>,
) -> Outcome<Option<io::Error>> {
    let encoding = printer.borrow().args.input.encoding;
    let reader = match encoding.open(path) {
        Ok(reader) => FlushBeforeReading { reader, printer },
        Err(error) => return Ok(Some(error)),
    };
    let file = path.to_string_lossy();
    printer.borrow_mut().warnings.of_text =
        if path.as_os_str() == STANDARD_INPUT { String::new() } else { format!(" of {path:?}") };
    for mention in finder.mentions_in(reader) {
        let mut printer = printer.borrow_mut();
        match mention {
            Ok(mention) => printer.print(&mention, &file, None)?,
            Err(error) => return printer.failure.take().map_or(Ok(Some(error)), Err),
        }
    }
    Ok(None)
}

/// Returns whether every row could be searched.
fn search_column(
    formats: &Formats,
    finder: &Finder<'_, impl Fn(&str) -> bool>,
    path: &PathBuf,
    printer: &mut Printer<'_>,
) -> Outcome<bool> {
    let (file, mut all_read) = (path.to_string_lossy(), true);
    let mut rows = printer.args.input.entries(slice::from_ref(path), Cells::Memos(formats));
    while let Some(row) = rows.next().or_else(|failure| printer.flush().and(Err(failure)))? {
        let problem = match row.fault {
            Some(Fault::EmptyCell) => continue,
            Some(fault) => fault.message(),
            None if row.text.len() > MEMO_BYTES => "the cell is over 64 KiB; search it as a file",
            None => {
                printer.warnings.of_text = format!(" of the cell in {}", row.location);
                for mention in finder.mentions(&row.text) {
                    printer.print(&mention, &file, Some(row.location.line))?;
                }
                continue;
            }
        };
        printer.flush()?;
        print_error(format_args!("error in {}", row.location), problem);
        all_read = false;
    }
    Ok(all_read)
}

struct Printer<'a> {
    args: &'a Find,
    output: &'a mut Output,
    warnings: Warnings,
    /// Why the reader could not flush.
    failure: Option<Failure>,
}

impl Printer<'_> {
    fn print(&mut self, mention: &Mention<'_>, file: &str, line: Option<u64>) -> Outcome {
        let found = match mention {
            Mention::Number(found) => found,
            Mention::NearMiss(near_miss) => {
                self.warnings.near_miss(near_miss);
                return Ok(());
            }
        };
        let Find { json, certain, known, .. } = self.args;
        if !found.is_certain() {
            self.warnings.uncertain(found);
            // A bare line would pass one of several open orders off as paid.
            if *certain || (known.is_some() && !json) {
                return Ok(());
            }
        }
        if !json {
            return self.output.plain_line(found.parts().number());
        }
        self.output.json(&Hit {
            parts: found.parts(),
            file,
            line,
            start: found.range().start,
            end: found.range().end,
            certain: found.is_certain(),
            other_readings: found.other_readings(),
        })
    }

    fn flush(&mut self) -> Outcome {
        self.warnings.flush();
        self.output.flush()
    }
}

/// A read from a pipe may wait, so what has been found is shown first.
struct FlushBeforeReading<'a, 'p> {
    reader: Box<dyn Read>,
    printer: &'a RefCell<Printer<'p>>,
}

impl Read for FlushBeforeReading<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut printer = self.printer.borrow_mut();
        printer.failure = printer.flush().err();
        match printer.failure {
            Some(_) => Err(io::ErrorKind::Other.into()),
            None => self.reader.read(buffer),
        }
    }
}
