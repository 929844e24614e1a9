//! `range`.

use clap::Args;
use orderflake::Snowflake;
use orderflake::chrono::NaiveDate;
use serde::Serialize;

use crate::failure::Outcome;
use crate::flags::args::FormatArgs;
use crate::flags::formats::Formats;
use crate::output::Output;

#[derive(Args)]
pub struct Range {
    /// Print a JSON object
    #[arg(long)]
    pub json: bool,
    /// A day in the format's zone, such as 2026-12-25
    #[arg(value_parser = day)]
    pub first_day: NaiveDate,
    /// The last day to include [default: the first]
    #[arg(value_parser = day)]
    pub last_day: Option<NaiveDate>,
    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Serialize)]
struct Ends {
    first: Snowflake,
    last: Snowflake,
}

pub fn run(args: &Range, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let days = args.first_day..=args.last_day.unwrap_or(args.first_day);
    let (first, last) = formats.only()?.snowflake_range(days)?.into_inner();
    if args.json {
        return output.json(&Ends { first, last });
    }
    output.line(format_args!("first  {first}\nlast   {last}"))
}

/// The year comes first and in full, since `01/02/26` has three readings.
fn day(text: &str) -> Result<NaiveDate, &'static str> {
    let text = text.trim().replace(['/', '.'], "-");
    let pattern = match text.find('-') {
        Some(4) => Some("%Y-%m-%d"),
        None if text.len() == 8 => Some("%Y%m%d"),
        _ => None,
    };
    let day = pattern.and_then(|pattern| NaiveDate::parse_from_str(&text, pattern).ok());
    day.ok_or("write a day of the calendar with its year first, such as 2026-12-25")
}
