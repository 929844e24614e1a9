//! The `orderflake` command, built on the library's public API alone.

mod args;
mod check;
mod failure;
mod find;
mod formats;
mod issue;
mod lines;
mod output;
mod parse;
mod report;

use std::process::ExitCode;

use clap::Parser;

use crate::args::Command;
use crate::failure::Outcome;
use crate::output::Output;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("orderflake=warn"))
        .format_target(false)
        .init();
    let mut output = Output::new();
    let outcome = run(Command::parse(), &mut output);
    let flushed = output.flush();
    outcome.and(flushed).map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

fn run(command: Command, output: &mut Output) -> Outcome {
    match command {
        Command::New(args) => issue::new(&args, output),
        Command::Render(args) => issue::render(&args, output),
        Command::Parse(args) => parse::run(&args, output),
        Command::Check(args) => check::run(&args, output),
        Command::Find(args) => find::run(&args, output),
    }
}
