//! `resume`.

use std::sync::Arc;

use clap::Args;
use orderflake::{Store, admin};

use crate::failure::{Failure, Outcome, print_error};
use crate::flags::stores::StoreArgs;
use crate::output::Output;

/// How many namespaces or warnings are listed.
const MAX_LISTED: usize = 20;

#[derive(Args)]
pub struct Resume {
    #[command(flatten)]
    pub place: StoreArgs,
    /// Also give up an unfinished import or adopt, whose numbers can then be issued again
    #[arg(long)]
    pub force: bool,
}

pub fn run(args: &Resume, output: &mut Output) -> Outcome {
    let store = args.place.open_existing()?;
    let name = match &args.place.namespace {
        Some(name) => Some(name.clone()),
        None => only_one_stopped(store.clone())?,
    };
    let Some(name) = name else { return output.line("no counts are stopped") };
    let has_abandoned = args.force && admin::abandon_unfinished(store.clone(), &name)?;
    if has_abandoned {
        print_error("warning", "what the unfinished job did not write can be issued again");
    }
    let outcome = match (admin::resume(store, &name)?, has_abandoned) {
        (true, _) => "counts resumed",
        (false, true) => "unfinished job given up",
        (false, false) => "no counts are stopped",
    };
    output.line(format_args!("namespace `{name}`: {outcome}"))
}

/// Each namespace needs an `adopt` of its own, so one command never resumes several.
fn only_one_stopped(store: Arc<dyn Store>) -> Outcome<Option<String>> {
    let all = admin::status(store, None)?;
    let stopped = all.iter().filter(|status| status.stopped || status.unfinished);
    let mut names: Vec<_> = stopped.map(|status| status.namespace.clone()).collect();
    if names.is_empty() {
        // Something else may be keeping generators out.
        let warnings = all.iter().flat_map(|status| &status.warnings);
        warnings.take(MAX_LISTED).for_each(|warning| print_error("warning", warning));
    }
    if names.len() > 1 {
        return Err(Failure::Usage(format!(
            "{} namespaces are stopped, and each needs its own `adopt`; give --namespace one of {:?}",
            names.len(),
            &names[..names.len().min(MAX_LISTED)]
        )));
    }
    Ok(names.pop())
}
