//! `check`.

use clap::Args;
use orderflake::chrono::{SecondsFormat, Utc};
use orderflake::{Format, Limit, OrderNumber};
use serde::Serialize;

use crate::failure::{Failure, Outcome, print_error};
use crate::flags::args::FormatArgs;
use crate::flags::formats::Formats;
use crate::output::Output;

#[derive(Args)]
pub struct Check {
    /// Print one JSON object for each format
    #[arg(long)]
    pub json: bool,
    /// A limit to meet, such as alipay, authorize-net, excel, or a greatest length
    #[arg(long, value_name = "GATEWAY|LENGTH", value_parser = limit)]
    pub fits: Vec<Limit>,
    #[command(flatten)]
    pub format: FormatArgs,
}

fn limit(text: &str) -> orderflake::Result<Limit> {
    match text.trim().parse() {
        Ok(length) => Ok(Limit::new(format!("`--fits {length}`")).max_length(length)),
        Err(_) => Limit::preset(text),
    }
}

#[derive(Serialize)]
struct Description<'a> {
    format: Option<&'a str>,
    length: usize,
    min_length: usize,
    example: OrderNumber,
    workers: Option<u32>,
    per_second: Option<u64>,
    expires: Option<String>,
    regex: String,
}

pub fn run(args: &Check, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let mut all_fit = true;
    for (index, (name, format)) in formats.each().into_iter().enumerate() {
        let description = Description {
            format: name,
            length: format.length(),
            min_length: format.min_length(),
            example: format.example(),
            workers: format.layout().map(|layout| layout.workers()),
            per_second: format.layout().map(|layout| layout.per_second()),
            expires: format.expires().map(|time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true)),
            regex: format.regex(),
        };
        if args.json {
            output.json(&description)?;
        } else {
            if index > 0 {
                output.line("")?;
            }
            draw(format, &description, output)?;
        }
        output.flush()?;
        let label = |label: &str| name.map_or(label.into(), |name| format!("{label} in `{name}`"));
        for warning in format.warnings() {
            print_error(label("warning"), &warning);
        }
        for error in args.fits.iter().filter_map(|limit| format.check_fits(limit).err()) {
            print_error(label("error"), &error.explain());
            all_fit = false;
        }
    }
    Failure::unless(all_fit)
}

fn draw(format: &Format, description: &Description<'_>, output: &mut Output) -> Outcome {
    let colored = output.wants_color();
    output.line(format.parse_exact(&description.example)?.diagram().colored(colored))?;
    output.line("")?;
    if let Some(name) = description.format {
        output.line(format_args!("format      {name}"))?;
    }
    match (description.min_length, description.length) {
        (least, most) if least < most => {
            output.line(format_args!("length      {least} to {most}"))?
        }
        (_, length) => output.line(format_args!("length      {length}"))?,
    }
    if let Some((workers, per_second)) = description.workers.zip(description.per_second) {
        output.line(format_args!("workers     {workers}"))?;
        output.line(format_args!("per second  {per_second} for each worker"))?;
    }
    if let Some(count) = format.max_count() {
        output.line(format_args!("counts to   {count}"))?;
    }
    output.line(format_args!("regex       {}", description.regex))?;
    let has_expired = format.expires().is_some_and(|end| end <= Utc::now());
    let note = if has_expired { " (past: its numbers parse, but none can be issued)" } else { "" };
    output.line(format_args!(
        "expires     {}{note}",
        description.expires.as_deref().unwrap_or("never")
    ))
}
