//! `new` and `render`.

use std::time::Duration;

use clap::{ArgGroup, Args};
use orderflake::chrono::{DateTime, Utc};
use orderflake::{Fields, Format, GeneratorBuilder, Snowflake};

use crate::failure::{Failure, Outcome};
use crate::flags::args::{FormatArgs, rfc_3339};
use crate::flags::formats::Formats;
use crate::flags::stores::GeneratorArgs;
use crate::output::Output;

/// Longer than the library's default, since no customer is waiting.
const MAX_WAIT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct New {
    /// How many numbers
    #[arg(short = 'n', value_name = "N", default_value_t = 1)]
    pub count: u64,
    #[command(flatten)]
    pub generator: GeneratorArgs,
    /// Take only this worker
    #[arg(long, value_name = "N")]
    pub worker: Option<u32>,
    /// Take a worker of this datacenter
    #[arg(long, value_name = "N")]
    pub datacenter: Option<u32>,
    /// How much time to reserve at once [default: 10000]
    #[arg(long, value_name = "N")]
    pub lease_ms: Option<u64>,
    /// How many counts to reserve at once; faster, but may leave gaps [default: 1]
    #[arg(long, value_name = "N")]
    pub counter_block: Option<u32>,
    /// Make this period's next count at least N
    #[arg(long, value_name = "N")]
    pub counter_start: Option<u64>,
    /// Date a counter's numbers at this time, and draw on that period's count [default: now]
    #[arg(long, value_name = "RFC3339", value_parser = rfc_3339)]
    pub at: Option<DateTime<Utc>>,
    /// Show a counter's next numbers without spending them or writing a record
    #[arg(long)]
    pub peek: bool,
    /// The template's fields
    #[arg(value_name = "NAME=VALUE", value_parser = field)]
    pub fields: Vec<(String, String)>,
    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
#[command(group(ArgGroup::new("id").required(true).args(["snowflake", "counter"])))]
pub struct Render {
    /// The id to print
    #[arg(long, value_name = "ID", conflicts_with = "at")]
    pub snowflake: Option<Snowflake>,
    /// The count to print
    #[arg(long, value_name = "N", requires = "at")]
    pub counter: Option<u64>,
    /// When the count was drawn
    #[arg(long, value_name = "RFC3339", value_parser = rfc_3339)]
    pub at: Option<DateTime<Utc>>,
    /// The template's fields
    #[arg(value_name = "NAME=VALUE", value_parser = field)]
    pub fields: Vec<(String, String)>,
    #[command(flatten)]
    pub format: FormatArgs,
}

pub fn new(args: &New, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let (format, fields) = (formats.for_printing()?, fields(&args.fields));
    format.check_fields(&fields)?;
    let has_counter = format.needs_store() && format.layout().is_none();
    if (args.peek || args.at.is_some()) && !has_counter {
        let flag = if args.peek { "--peek" } else { "--at" };
        return Err(Failure::Usage(format!(
            "{flag} needs a template that issues a `{{counter}}`; other ids hold the time of issue"
        )));
    }

    let orders = builder(args, format)?.build().map_err(|error| args.generator.refusal(error))?;
    match (args.counter_start, args.at) {
        (Some(next), Some(time)) => orders.start_count_in_period(time, next, &fields)?,
        (Some(next), None) => orders.start_count_at(next, &fields)?,
        (None, _) => {}
    }
    for _ in 0..args.count {
        if let Some(time) = args.at {
            // Any of these calls may wait for the store.
            output.plain_line(&orders.generate_at(time, &fields)?)?;
            output.flush()?;
            continue;
        }
        let number = match orders.try_generate(&fields) {
            Ok(number) => number,
            Err(_) => {
                // Show what there is before waiting for more.
                output.flush()?;
                orders.generate(&fields)?
            }
        };
        output.plain_line(&number)?;
    }
    output.flush()
}

pub fn render(args: &Render, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let (format, fields) = (formats.for_printing()?, fields(&args.fields));
    match (args.snowflake, args.counter.zip(args.at)) {
        (Some(id), _) => output.line(format.render(id, &fields)?),
        (_, Some((count, time))) => output.line(format.render_count(count, time, &fields)?),
        _ => Err(Failure::Usage("give --snowflake, or --counter and --at".into())),
    }
}

fn field(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("write a field as NAME=VALUE, such as buyer=42")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn fields(pairs: &[(String, String)]) -> Fields<'_> {
    pairs.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

fn builder(args: &New, format: &Format) -> Outcome<GeneratorBuilder<Format>> {
    let mut builder = args.generator.builder(format, args.peek)?.max_wait(MAX_WAIT);
    if let Some(worker) = args.worker {
        builder = builder.worker(worker);
    }
    if let Some(datacenter) = args.datacenter {
        builder = builder.datacenter(datacenter);
    }
    if let Some(lease_ms) = args.lease_ms {
        builder = builder.lease(Duration::from_millis(lease_ms));
    }
    if let Some(block) = args.counter_block {
        builder = builder.counter_block(block);
    }
    Ok(builder)
}
