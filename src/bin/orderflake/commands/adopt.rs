//! `adopt`.

use clap::Args;
use orderflake::admin::Adoption;

use crate::failure::{Failure, Outcome, print_error};
use crate::flags::args::FormatArgs;
use crate::flags::formats::Formats;
use crate::flags::stores::{Access, GeneratorArgs};
use crate::input::FileArgs;
use crate::input::progress::{Progress, plural};
use crate::output::Output;

#[derive(Args)]
pub struct Adopt {
    #[command(flatten)]
    pub generator: GeneratorArgs,
    #[command(flatten)]
    pub input: FileArgs,
    #[command(flatten)]
    pub format: FormatArgs,
}

pub fn run(args: &Adopt, output: &mut Output) -> Outcome {
    let formats = Formats::load(&args.format)?;
    let format = formats.for_printing()?;
    if !format.needs_store() {
        return Err(Failure::Usage("this format uses no store, so it has nothing to adopt".into()));
    }
    args.input.check_files_exist()?;
    let (mut entries, mut progress) = (args.input.entries(&formats), Progress::new());
    let start = || {
        args.generator
            .builder(format, Access::Write)?
            .adopt()
            .map_err(|error| args.generator.refusal(error))
    };
    let mut adoption: Option<Adoption> = None;
    while let Some(entry) =
        entries.next().inspect_err(|_| warn_if_unfinished(adoption.is_some()))?
    {
        progress.count_line();
        let problem = match (entry.fault, &mut adoption) {
            (Some(fault), _) => Some(fault.message().to_owned()),
            (None, Some(adoption)) => adoption.add(&entry.text).err().map(|error| error.explain()),
            // A template stays on record for good, so it must first have read a number.
            (None, None) => match format.parse_listed(&entry.text) {
                Ok(_) => adoption.insert(start()?).add(&entry.text).err().map(|e| e.explain()),
                Err(error) => Some(error.explain()),
            },
        };
        if let Some(problem) = problem {
            progress.refused += 1;
            progress.report(entry.location, &problem);
        }
    }
    let adoption = adoption.ok_or_else(|| {
        Failure::Failed("the input has no number of this format, so nothing was adopted".into())
    })?;
    progress.show("writing");
    let adopted = adoption.finish().inspect_err(|_| warn_if_unfinished(true))?;
    progress.clear();

    let record = if format.layout().is_some() { "ceiling" } else { "count" };
    output.line(format_args!(
        "adopted {}: {} raised, {} high enough already",
        plural(adopted.numbers, "number"),
        plural(adopted.raised as u64, record),
        adopted.unchanged
    ))?;
    output.flush()?;
    match progress.refused {
        0 => Ok(()),
        refused => Err(Failure::Failed(format!(
            "{} could not be adopted; correct any that is a real number, and adopt again",
            plural(refused, "line")
        ))),
    }
}

fn warn_if_unfinished(has_begun: bool) {
    if has_begun {
        print_error("warning", "no generator starts in the namespace until you adopt again");
    }
}
