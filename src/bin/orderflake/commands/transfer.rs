//! `export` and `import`.

use std::io::BufReader;
use std::path::Path;

use clap::Args;
use orderflake::admin;

use crate::failure::{Failure, Outcome};
use crate::flags::stores::StoreArgs;
use crate::input::progress::plural;
use crate::input::{EncodingArg, STANDARD_INPUT};
use crate::output::Output;

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    place: StoreArgs,
    #[command(flatten)]
    encoding: EncodingArg,
}

pub fn export(args: &StoreArgs, output: &mut Output) -> Outcome {
    let text = admin::export(args.open_existing()?, args.namespace.as_deref())?;
    text.lines().try_for_each(|line| output.plain_line(line))
}

pub fn import(Import { place, encoding }: &Import, output: &mut Output) -> Outcome {
    let input = encoding
        .open(Path::new(STANDARD_INPUT))
        .map_err(|error| Failure::Failed(format!("cannot read standard input: {error}")))?;
    for imported in admin::import(place.open()?, place.namespace.as_deref(), BufReader::new(input))?
    {
        output.line(format_args!(
            "namespace `{}`: {} written, {} unchanged",
            imported.namespace,
            plural(imported.written as u64, "record"),
            imported.unchanged
        ))?;
    }
    Ok(())
}
