//! The `orderflake` command, built on the library's public API alone.

mod commands;
mod failure;
mod flags;
mod input;
mod output;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::output::Output;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("orderflake=warn"))
        .format_target(false)
        .init();
    let mut output = Output::new();
    let outcome = commands::run(Command::parse(), &mut output);
    let flushed = output.flush();
    outcome.and(flushed).map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
