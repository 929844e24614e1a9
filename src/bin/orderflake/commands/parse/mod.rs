//! `parse`.

mod csv;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use orderflake::{Error, ErrorKind};
use serde::Serialize;
use serde_json::json;

use self::csv::Table;
use crate::failure::{Failure, Outcome, print_error};
use crate::flags::args::FormatArgs;
use crate::flags::formats::Formats;
use crate::input::{Cells, Fault, InputArgs, Location};
use crate::output::Output;

#[derive(Args)]
pub struct Parse {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Print a table for a spreadsheet, with a row for each number
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Accept numbers only exactly as printed
    #[arg(long)]
    pub exact: bool,
    /// The numbers or, with --column, the files [default: standard input]
    #[arg(value_name = "NUMBER|FILE", allow_negative_numbers = true)]
    pub numbers: Vec<OsString>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub format: FormatArgs,
}

pub fn run(args: &Parse, output: &mut Output) -> Outcome {
    let formats = &Formats::load(&args.format)?;
    let colored = output.wants_color();
    let table = args.csv.then(|| Table::new(formats));
    if let Some(table) = &table {
        output.line(table.header())?;
    }
    let mut parser =
        Parser { args, formats, table, output, colored, has_drawn: false, all_parsed: true };
    if args.numbers.is_empty() || args.input.column.is_some() {
        parser.explain_files(&args.numbers.iter().map(PathBuf::from).collect::<Vec<_>>())?;
    } else {
        for number in &args.numbers {
            parser.explain(&number.to_string_lossy(), None)?;
        }
    }
    Failure::unless(parser.all_parsed)
}

struct Parser<'a> {
    args: &'a Parse,
    formats: &'a Formats,
    table: Option<Table>,
    output: &'a mut Output,
    colored: bool,
    has_drawn: bool,
    all_parsed: bool,
}

#[derive(Serialize)]
struct Refusal<'a> {
    input: &'a str,
    error: serde_json::Value,
}

impl Parser<'_> {
    fn explain_files(&mut self, files: &[PathBuf]) -> Outcome {
        let mut entries = self.args.input.entries(files, Cells::Numbers(self.formats));
        while let Some(entry) = entries.next()? {
            match entry.fault {
                None => self.explain(&entry.text, Some(entry.location))?,
                // A row of totals has nothing to explain.
                Some(Fault::EmptyCell) => {}
                Some(fault) => self.refuse_row(&entry.text, entry.location, fault)?,
            }
            if entries.may_block() {
                self.output.flush()?;
            }
        }
        Ok(())
    }

    fn explain(&mut self, input: &str, location: Option<Location<'_>>) -> Outcome {
        let parts = match self.formats.parse(input, self.args.exact) {
            Ok(parts) => parts,
            Err(error) => return self.refuse(input, location, &error),
        };
        if let Some(table) = &self.table {
            return self.output.line(table.number(input, &parts));
        }
        if self.args.json {
            return self.output.json(&parts);
        }
        if std::mem::replace(&mut self.has_drawn, true) {
            self.output.line("")?;
        }
        self.output.line(parts.diagram().colored(self.colored))?;
        if self.formats.has_history() {
            self.output.line(format_args!("template: {:?}", parts.format().template()))?;
        }
        Ok(())
    }

    fn refuse_row(&mut self, input: &str, location: Location<'_>, fault: Fault) -> Outcome {
        self.all_parsed = false;
        let (kind, message) = (ErrorKind::NotThisFormat.as_str(), fault.message());
        if let Some(table) = &self.table {
            return self.output.line(table.refusal(input, message, &[]));
        }
        if self.args.json {
            let error = json!({ "kind": kind, "message": message, "suggestions": [] });
            return self.output.json(&Refusal { input, error });
        }
        self.output.flush()?;
        print_error(format_args!("error in {location}"), message);
        Ok(())
    }

    fn refuse(&mut self, input: &str, location: Option<Location<'_>>, error: &Error) -> Outcome {
        self.all_parsed = false;
        if let Some(table) = &self.table {
            return self.output.line(table.refusal(input, &error.to_string(), error.suggestions()));
        }
        let mut slips = Vec::new();
        if error.kind() == ErrorKind::WrongCheckDigit {
            slips.extend(self.formats.each().iter().flat_map(|(_, f)| f.one_slip_away(input)));
        }
        if self.args.json {
            let mut error = json!({
                "kind": error.kind().as_str(),
                "message": error.to_string(),
                "suggestions": error.suggestions(),
            });
            if !slips.is_empty() {
                error["one_slip_away"] = json!(slips);
            }
            return self.output.json(&Refusal { input, error });
        }

        self.output.flush()?;
        print_error(
            location.map_or("error".into(), |location| format!("error in {location}")),
            &error.explain(),
        );
        if !slips.is_empty() {
            let slips: Vec<_> = slips.iter().map(|number| number.as_str()).collect();
            print_error("valid numbers one slip away, to look up", &slips.join(" "));
        } else if error.kind() != ErrorKind::Ambiguous && !error.suggestions().is_empty() {
            print_error("it may mean", &error.suggestions().join(" or "));
        }
        Ok(())
    }
}
