//! The commands, a file or a folder for each.

mod adopt;
mod audit;
mod check;
mod find;
mod issue;
mod parse;
mod range;
mod reclaim;
mod resume;
mod status;
mod transfer;

use clap::Parser;

use crate::failure::Outcome;
use crate::flags::stores;
use crate::output::Output;

/// Order numbers from a template: never issued twice, and parsed back into their parts.
///
/// Exits with 1 if a number did not parse, a limit is not met, an audit found a fault or the store
/// refused, and with 2 for bad usage or a bad format. The key for `scrambled` is
/// ORDERFLAKE_KEY, 64 hex digits.
#[derive(Parser)]
#[command(name = "orderflake", version)]
pub enum Command {
    /// Issue numbers, one a line
    New(issue::New),
    /// Set a counter's next count: raise it, or take back a raise from which nothing has been issued
    SetNext(issue::SetNext),
    /// Print the number for a snowflake or a count that you already have
    Render(issue::Render),
    /// Explain numbers, as typed or pasted
    Parse(parse::Parse),
    /// Describe a format, and check it against limits
    Check(check::Check),
    /// Print each valid number in free text
    Find(find::Find),
    /// Report the repeats and gaps in a list of numbers
    Audit(audit::Audit),
    /// Raise a store's counts and ceilings past numbers that already exist
    Adopt(adopt::Adopt),
    /// Let counts go on after a failover, once the issued numbers have been adopted
    Resume(resume::Resume),
    /// Show a store's templates, counts and workers
    Status(status::StatusArgs),
    /// Write a store's records to standard output
    Export(stores::StoreArgs),
    /// Merge an export from standard input into a store; it only ever raises
    Import(transfer::Import),
    /// Free the workers that a clock far ahead has reserved, at a risk
    Reclaim(reclaim::Reclaim),
    /// Print the first and last snowflake of some days
    Range(range::Range),
}

pub fn run(command: Command, output: &mut Output) -> Outcome {
    match command {
        Command::New(args) => issue::new(&args, output),
        Command::SetNext(args) => issue::set_next(&args, output),
        Command::Render(args) => issue::render(&args, output),
        Command::Parse(args) => parse::run(&args, output),
        Command::Check(args) => check::run(&args, output),
        Command::Find(args) => find::run(&args, output),
        Command::Audit(args) => audit::run(&args, output),
        Command::Adopt(args) => adopt::run(&args, output),
        Command::Resume(args) => resume::run(&args, output),
        Command::Status(args) => status::run(&args, output),
        Command::Export(args) => transfer::export(&args, output),
        Command::Import(args) => transfer::import(&args, output),
        Command::Reclaim(args) => reclaim::run(&args, output),
        Command::Range(args) => range::run(&args, output),
    }
}
