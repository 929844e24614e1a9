//! `new` and `render`.

use std::time::Duration;

use etcetera::BaseStrategy;
use orderflake::{Fields, FileStore, Format, GeneratorBuilder, OrderGenerator, store};

use crate::args::{New, Render};
use crate::failure::{Failure, Outcome};
use crate::formats::Formats;
use crate::output::Output;

/// Nobody is at a checkout, so a slow store is worth waiting for.
const MAX_WAIT: Duration = Duration::from_secs(10);

pub fn new(args: &New, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let (format, fields) = (formats.for_printing()?, fields(&args.fields));
    format.check_fields(&fields)?;

    let orders = builder(args, format)?.build()?;
    if let Some(next) = args.counter_start {
        orders.start_count_at(next, &fields)?;
    }
    for _ in 0..args.count {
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

fn fields(pairs: &[(String, String)]) -> Fields<'_> {
    pairs.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

fn builder(args: &New, format: &Format) -> Outcome<GeneratorBuilder<Format>> {
    let mut builder = OrderGenerator::builder(format.clone()).max_wait(MAX_WAIT);
    if let Some(location) = &args.store {
        builder = builder.store(store::open(location)?);
    } else if format.needs_store() {
        builder = builder.store(default_store()?).namespace(default_namespace(format));
    }
    if let Some(namespace) = &args.namespace {
        builder = builder.namespace(namespace);
    }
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

fn default_store() -> Outcome<FileStore> {
    let home = etcetera::choose_base_strategy().map_err(|_| {
        Failure::Failed("there is no home folder to keep state in; give --store".into())
    })?;
    Ok(FileStore::open(home.state_dir().unwrap_or_else(|| home.data_dir()).join("orderflake"))?)
}

/// These names are stored state, so they can never change.
fn default_namespace(format: &Format) -> String {
    // A count goes by its printed date, so it must carry on through a change of zone.
    let Some(layout) = format.layout() else { return "counters".into() };
    format!(
        "{}-{}ms-{}x{}x{}-{}",
        layout.epoch().timestamp_millis(),
        layout.tick().as_millis(),
        layout.datacenters(),
        layout.machines(),
        layout.sequences(),
        // One zone has many names.
        format.reference_offset()
    )
}
