//! `audit`.

use clap::Args;
use orderflake::ErrorKind;
use orderflake::admin::{self, Finding};
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::flags::args::FormatArgs;
use crate::flags::formats::Formats;
use crate::input::progress::{Progress, plural};
use crate::input::{FileArgs, Location};
use crate::output::Output;

#[derive(Args)]
pub struct Audit {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub input: FileArgs,
    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Default)]
struct Totals {
    repeats: u64,
    gaps: u64,
}

pub fn run(args: &Audit, output: &mut Output) -> Outcome {
    let (mut progress, mut totals) = (Progress::new(), Totals::default());
    let outcome = report(args, output, &mut progress, &mut totals);
    let is_clean = totals.repeats + totals.gaps + progress.refused == 0;
    match outcome {
        // `audit | head` must not pass a list that has faults.
        Ok(()) | Err(Failure::PipeClosed) if !is_clean => Err(Failure::Reported),
        outcome => outcome,
    }
}

fn report(
    args: &Audit,
    output: &mut Output,
    progress: &mut Progress,
    totals: &mut Totals,
) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let mut audit = admin::Audit::new(formats.for_printing()?)?;
    let mut entries = args.input.entries(&formats);
    while let Some(entry) = entries.next()? {
        progress.count_line();
        let (kind, message, explanation) = match entry.fault {
            Some(fault) => {
                (ErrorKind::NotThisFormat, fault.message().into(), fault.message().into())
            }
            None => match audit.add(&entry.text) {
                Ok(()) => continue,
                Err(error) if error.kind() == ErrorKind::Store => return Err(error.into()),
                Err(error) => (error.kind(), error.to_string(), error.explain()),
            },
        };
        progress.refused += 1;
        if args.json {
            let Location { file, line } = entry.location;
            let error = json!({ "kind": kind.as_str(), "message": message });
            output.json(&json!({
                "kind": "unreadable", "file": file.to_string_lossy(), "line": line,
                "input": entry.text, "error": error,
            }))?;
        } else {
            progress.report(entry.location, &explanation);
        }
    }

    progress.show("sorting");
    // If the reader closes the pipe, the rest still decides the exit code.
    let mut written = Ok(());
    for finding in audit.finish()? {
        let finding = finding?;
        totals.repeats += u64::from(matches!(finding, Finding::Repeat { .. }));
        totals.gaps += u64::from(matches!(finding, Finding::Gap { .. }));
        progress.clear();
        written = written.and_then(|()| {
            if args.json {
                output.json(&finding)
            } else {
                output.line(describe(&finding, formats.has_history()))
            }
        });
    }
    progress.clear();
    written?;

    let (Totals { repeats, gaps }, unreadable) = (totals, progress.refused);
    let numbers = progress.lines - unreadable;
    if args.json {
        return output.json(&json!({
            "kind": "total", "numbers": numbers, "repeats": repeats, "gaps": gaps,
            "unreadable": unreadable,
        }));
    }
    output.line(format_args!(
        "{}: {}, {}, {}",
        plural(numbers, "number"),
        plural(*repeats, "repeat"),
        plural(*gaps, "gap"),
        plural(unreadable, "unreadable line")
    ))
}

fn describe(finding: &Finding, has_history: bool) -> String {
    let (period, per, text) = match finding {
        Finding::Repeat { period, per, count: Some(count), numbers, times, .. }
            if numbers.len() > 1 =>
        {
            (
                period,
                per,
                format!("repeat: count {count} is used {times} times, by {}", numbers.join(", ")),
            )
        }
        Finding::Repeat { period, per, numbers, times, .. } => {
            (period, per, format!("repeat: {} appears {times} times", numbers.concat()))
        }
        Finding::Gap { period, per, first, last, next, .. } if first == last => {
            (period, per, format!("gap: count {first} is missing, before {next}"))
        }
        Finding::Gap { period, per, first, last, next, .. } => {
            (period, per, format!("gap: counts {first} to {last} are missing, before {next}"))
        }
        Finding::Series { period, per, first, last, numbers, template, .. } => {
            let ending =
                if has_history { format!(", the last of {template:?}") } else { String::new() };
            (
                period,
                per,
                format!("{}, counts {first} to {last}{ending}", plural(*numbers, "number")),
            )
        }
        other => return format!("{other:?}"),
    };
    match (period.as_str(), per.as_str()) {
        ("", "") => text,
        (period, "") => format!("{period}: {text}"),
        ("", per) => format!("per {per}: {text}"),
        (period, per) => format!("{period}, per {per}: {text}"),
    }
}
