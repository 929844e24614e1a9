//! The record `unfinished`, which keeps generators out of a namespace while it is being filled.
//!
//! A job adds itself before its first write, and takes itself out after its last. So if it is
//! killed, only another import, or another adoption of that format, opens the namespace.

use std::collections::BTreeSet;

use super::outline::Outline;
use super::records::UNFINISHED_RECORD;
use super::{Entry, MAX_SWAPS, Namespace, Swap, changed_during_creation};
use crate::error::{ErrorKind, Result};
use crate::format::Format;
use crate::store::Version;

/// So many fit a store's shortest value.
const MAX_JOBS: usize = 24;

/// Stored as `import`, or for an adoption as the checksum of its counts' names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Job(String);

impl Job {
    pub fn import() -> Self {
        Self("import".into())
    }

    pub fn adoption(format: &Format) -> Self {
        Self::adoption_of(&Outline::of(format))
    }

    fn adoption_of(outline: &Outline) -> Self {
        Self(format!("{:08x}", crc32fast::hash(outline.count_prefix().as_bytes())))
    }
}

impl Namespace {
    pub fn begin(&self, job: &Job) -> Result<()> {
        self.edit_jobs(|jobs| _ = jobs.insert(job.clone()))?;
        // What the job writes can be lost in a failover too.
        self.follow_timeline(None).map(drop)
    }

    pub fn finish(&self, job: &Job) -> Result<()> {
        self.edit_jobs(|jobs| _ = jobs.remove(job)).map(drop)
    }

    /// Returns whether there were any.
    pub fn abandon_jobs(&self) -> Result<bool> {
        self.edit_jobs(BTreeSet::clear)
    }

    pub(super) fn has_unfinished_job(&self) -> Result<bool> {
        Ok(!jobs_in(self.read(UNFINISHED_RECORD)?.as_ref())?.is_empty())
    }

    pub fn check_finished(&self) -> Result<()> {
        let Some(job) = jobs_in(self.read(UNFINISHED_RECORD)?.as_ref())?.pop_first() else {
            return Ok(());
        };
        let templates = self.templates()?;
        let adopted = templates.iter().rfind(|entry| Job::adoption_of(&entry.outline) == job);
        let job = match adopted {
            Some(entry) => format!("an `adopt` of `{}`", entry.outline),
            None if job == Job::import() => "an `import`".into(),
            None => "an `adopt`".into(),
        };
        Err(ErrorKind::Stopped.error(format!(
            "namespace `{}` is part-way through {job}, so numbers could repeat; wait for that to \
             finish or, if it has failed, run it again; only if that cannot be done, give it up with `resume \
             --force`",
            self.name
        )))
    }

    /// Returns whether that changed them.
    fn edit_jobs(&self, edit: impl Fn(&mut BTreeSet<Job>)) -> Result<bool> {
        let mut entry = self.read(UNFINISHED_RECORD)?;
        for _ in 0..MAX_SWAPS {
            let before = jobs_in(entry.as_ref())?;
            let mut jobs = before.clone();
            edit(&mut jobs);
            if jobs == before {
                return Ok(false);
            }
            if jobs.len() > MAX_JOBS {
                return Err(ErrorKind::Stopped.error(format!(
                    "namespace `{}` has {MAX_JOBS} unfinished adoptions; finish those first",
                    self.name
                )));
            }
            let names: Vec<_> = jobs.into_iter().map(|Job(name)| name).collect();
            let (expected, body) = (entry.map(|e| e.version), format!("jobs={}", names.join("+")));
            entry = match self.swap(UNFINISHED_RECORD, expected, Version::random()?, body)? {
                Swap::Won => return Ok(true),
                Swap::Lost(current) => current,
            };
        }
        Err(changed_during_creation(UNFINISHED_RECORD))
    }
}

fn jobs_in(entry: Option<&Entry>) -> Result<BTreeSet<Job>> {
    let Some(entry) = entry else { return Ok(BTreeSet::new()) };
    Ok(entry.get::<String>("jobs")?.split_terminator('+').map(|name| Job(name.into())).collect())
}
