//! `status`.

use clap::Args;
use orderflake::admin::{self, CountStatus, Status, WorkerStatus};
use orderflake::chrono::{DateTime, SecondsFormat, Utc};
use unicode_width::UnicodeWidthStr;

use crate::failure::{Outcome, print_error};
use crate::flags::stores::StoreArgs;
use crate::output::Output;
use crate::output::escape;

#[derive(Args)]
pub struct StatusArgs {
    #[command(flatten)]
    pub place: StoreArgs,
    /// Print one JSON object for each namespace
    #[arg(long)]
    pub json: bool,
}

pub fn run(args: &StatusArgs, output: &mut Output) -> Outcome {
    let all = admin::status(args.place.open_existing()?, args.place.namespace.as_deref())?;
    if all.is_empty() {
        print_error("warning", "the store has never been used");
    }
    for (index, status) in all.iter().enumerate() {
        if args.json {
            output.json(status)?;
            continue;
        }
        if index > 0 {
            output.line("")?;
        }
        describe(status, output)?;
    }
    Ok(())
}

fn describe(status: &Status, output: &mut Output) -> Outcome {
    let mut facts = vec![["namespace".into(), status.namespace.clone()]];
    let fact = |label: &str, text: &String| [label.to_owned(), text.clone()];
    facts.extend(status.layout.iter().map(|layout| fact("layout", layout)));
    facts.extend(status.templates.iter().map(|template| fact("template", template)));
    facts.extend(
        status.quarantined_until.map(|end| fact("quarantine", &format!("until {}", time(end)))),
    );
    facts.extend(status.warnings.iter().map(|warning| fact("warning", warning)));
    table(facts, output)?;

    let count = |count: &CountStatus| {
        let template = count.template.as_ref().unwrap_or(&count.record);
        let [template, period, per] = [template, &count.period, &count.per].map(String::clone);
        [template, period, per, count.last.to_string(), optional(count.left)]
    };
    section(["COUNT", "PERIOD", "PER", "LAST", "LEFT"], status.counts.iter().map(count), output)?;

    let worker = |worker: &WorkerStatus| {
        let host = optional(worker.host.as_ref());
        [worker.worker.to_string(), time(worker.ceiling), host, optional(worker.pid)]
    };
    section(["WORKER", "RESERVED UNTIL", "HOST", "PID"], status.workers.iter().map(worker), output)
}

pub fn time(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Prints nothing if there are no rows.
fn section<const N: usize>(
    titles: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
    output: &mut Output,
) -> Outcome {
    if rows.len() == 0 {
        return Ok(());
    }
    output.line("")?;
    table([titles.map(String::from)].into_iter().chain(rows).collect(), output)
}

fn table<const N: usize>(mut rows: Vec<[String; N]>, output: &mut Output) -> Outcome {
    let mut widths = [0; N];
    for (cell, column) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(0..)) {
        *cell = if cell.is_empty() { "-".into() } else { printable(cell) };
        widths[column] = cell.width().max(widths[column]);
    }
    rows.iter().try_for_each(|row| {
        let padded =
            |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width + 2 - cell.width());
        output.line(row.iter().zip(widths).map(padded).collect::<String>().trim_end())
    })
}

/// A store's text must not control the terminal.
fn printable(text: &str) -> String {
    text.replace(escape::is_control, "\u{fffd}")
}
