//! `new`, `set-next` and `render`.

use std::time::Duration;

use clap::{ArgGroup, Args};
use orderflake::{
    Fields, Format, GeneratorBuilder, OrderGenerator, OrderNumber, Outlook, Snowflake, When,
};

use crate::failure::{Failure, Outcome, print_error};
use crate::flags::args::FormatArgs;
use crate::flags::formats::Formats;
use crate::flags::stores::{Access, GeneratorArgs};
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
    /// Date a counter's numbers on this day or at this time, and draw on that period's count [default: now]
    #[arg(long, value_name = "WHEN")]
    pub at: Option<When>,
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
pub struct SetNext {
    /// The count that the next number is to have
    #[arg(value_name = "N")]
    pub next: u64,
    #[command(flatten)]
    pub generator: GeneratorArgs,
    /// Set the count of the period that holds this day or time [default: now]
    #[arg(long, value_name = "WHEN")]
    pub at: Option<When>,
    /// The fields that `per=` names, or all of them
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
    /// The day or time at which the count was drawn
    #[arg(long, value_name = "WHEN")]
    pub at: Option<When>,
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
    if args.peek || args.at.is_some() {
        check_has_counter(format, if args.peek { "--peek" } else { "--at" })?;
    }
    if args.peek {
        return peek(args, format, &fields, output);
    }

    let orders = builder(args, format)?.build().map_err(|error| args.generator.refusal(error))?;
    let when = args.at.unwrap_or(When::Now);
    match (args.counter_start, when) {
        (Some(next), When::Now) => orders.start_count_at(next, &fields)?,
        (Some(next), When::At(time)) => orders.start_count_in_period(time, next, &fields)?,
        (Some(next), When::On(day)) => orders.start_count_on(day, next, &fields)?,
        (None, _) => {}
    }
    for _ in 0..args.count {
        let at_hand = (when == When::Now).then(|| orders.try_generate(&fields).ok()).flatten();
        let number = match at_hand {
            Some(number) => number,
            None => {
                // Show what there is before waiting for more.
                output.flush()?;
                generate(&orders, when, &fields)?
            }
        };
        output.plain_line(&number)?;
    }
    output.flush()
}

fn generate(
    orders: &OrderGenerator,
    when: When,
    fields: &Fields<'_>,
) -> orderflake::Result<OrderNumber> {
    match when {
        When::Now => orders.generate(fields),
        When::At(time) => orders.generate_at(time, fields),
        When::On(day) => orders.generate_on(day, fields),
    }
}

fn peek(args: &New, format: &Format, fields: &Fields<'_>, output: &mut Output) -> Outcome {
    let preview = builder(args, format)?.preview(args.at.unwrap_or(When::Now), fields)?;
    preview.warnings().iter().for_each(|warning| print_error("warning", warning));
    if let Outlook::Refused(error) = preview.outlook() {
        return Err(args.generator.refusal(error.clone()));
    }
    for (_, number) in (0..args.count).zip(preview.numbers_from(args.counter_start.unwrap_or(0))) {
        output.plain_line(&number?)?;
    }
    output.flush()
}

pub fn set_next(args: &SetNext, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let (format, fields) = (formats.for_printing()?, fields(&args.fields));
    check_has_counter(format, "set-next")?;
    let set = |access| -> Outcome {
        let builder = args.generator.builder(format, access)?.max_wait(MAX_WAIT);
        let orders = builder.build().map_err(|error| args.generator.refusal(error))?;
        Ok(orders.set_next(args.next, args.at.unwrap_or(When::Now), &fields)?)
    };
    // Building puts the template on record, which a count that is refused must not do.
    set(Access::DryRun)?;
    set(Access::Write)?;
    output.line(format_args!("the next count is {}", args.next))
}

fn check_has_counter(format: &Format, asked: &str) -> Outcome {
    if format.needs_store() && format.layout().is_none() {
        return Ok(());
    }
    Err(Failure::Usage(format!(
        "{asked} needs a template that issues a `{{counter}}`; other ids hold the time of issue"
    )))
}

pub fn render(args: &Render, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let (format, fields) = (formats.for_printing()?, fields(&args.fields));
    match (args.snowflake, args.counter.zip(args.at)) {
        (Some(id), _) => output.line(format.render(id, &fields)?),
        (_, Some((count, When::At(time)))) => {
            output.line(format.render_count(count, time, &fields)?)
        }
        (_, Some((count, When::On(day)))) => {
            output.line(format.render_count_on(count, day, &fields)?)
        }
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
    let access = if args.peek { Access::Read } else { Access::Write };
    let mut builder = args.generator.builder(format, access)?.max_wait(MAX_WAIT);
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
