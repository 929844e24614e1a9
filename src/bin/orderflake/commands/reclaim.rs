//! `reclaim`.

use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use orderflake::admin;

use crate::commands::status::time;
use crate::failure::{Failure, Outcome, print_error};
use crate::flags::dry_run::DryRun;
use crate::flags::stores::StoreArgs;
use crate::output::Output;

const RISK: &str = "numbers that were issued with the wrong clock can be issued again when their \
                    time really comes";

#[derive(Args)]
#[command(mut_arg("namespace", |namespace| namespace.required(true)))]
pub struct Reclaim {
    #[command(flatten)]
    pub place: StoreArgs,
    /// The longest lease that the namespace's processes use
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    pub lease_ms: u64,
    /// Make the changes, and accept the risk [default: only show them]
    #[arg(long)]
    pub force: bool,
}

pub fn run(args: &Reclaim, output: &mut Output) -> Outcome {
    let namespace = args.place.namespace.as_deref().unwrap_or_default();
    let store = args.place.open_existing()?;
    let store = if args.force { store } else { Arc::new(DryRun::new(store)) };
    let reclaimed = admin::reclaim(store, namespace, Duration::from_millis(args.lease_ms))?;
    if reclaimed.is_empty() {
        return output.line("nothing is reserved more than two days ahead");
    }
    let verb = if args.force { "now ends" } else { "would end" };
    for each in reclaimed {
        let (was, is) = (time(each.was_until), time(each.until));
        output.line(format_args!("{}: reserved until {was}, {verb} at {is}", each.record))?;
    }
    output.flush()?;
    if args.force {
        print_error("warning", &format!("{RISK}; keep a unique index on the column"));
        return Ok(());
    }
    Err(Failure::Failed(format!(
        "nothing was changed, because {RISK}; to accept that, stop every process whose clock is or \
         was ahead, and add --force"
    )))
}
