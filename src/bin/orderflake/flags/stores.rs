//! The store and namespace that the flags describe.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use etcetera::BaseStrategy;
use orderflake::{
    Error, FileStore, Format, GeneratorBuilder, MemoryStore, OrderGenerator, Store, store,
};

use crate::failure::{Failure, Outcome};
use crate::flags::dry_run::DryRun;

#[derive(Args)]
pub struct StoreArgs {
    /// A folder, or a URL such as redis:// or postgres:// [default: your state folder]
    #[arg(long, value_name = "DIR|URL")]
    pub store: Option<String>,
    /// The part of the store to use
    #[arg(long, value_name = "NAME")]
    pub namespace: Option<String>,
}

/// The flags of the commands that put a template on record.
#[derive(Args)]
pub struct GeneratorArgs {
    #[command(flatten)]
    pub place: StoreArgs,
    /// Refuse a store or namespace that has never been used
    #[arg(long)]
    pub existing: bool,
    /// The numbers are kept apart from those of other templates, which may print the same text
    #[arg(long)]
    pub allow_overlap: bool,
}

/// What a command does to its store.
#[derive(Clone, Copy)]
pub enum Access {
    Read,
    /// Its writes stay in memory.
    DryRun,
    Write,
}

impl StoreArgs {
    pub fn open(&self) -> Outcome<Arc<dyn Store>> {
        match &self.store {
            Some(location) => Ok(store::open(location)?),
            None => Ok(Arc::new(FileStore::open(default_folder()?)?)),
        }
    }

    pub fn open_existing(&self) -> Outcome<Arc<dyn Store>> {
        if let Some(location) = &self.store {
            return Ok(store::open_existing(location)?);
        }
        let folder = default_folder()?;
        if !folder.exists() {
            let message = format!("the default store {folder:?} has never been used; give --store");
            return Err(Failure::Failed(message));
        }
        folder.to_str().map_or_else(|| self.open(), |folder| Ok(store::open_existing(folder)?))
    }

    fn has_automatic_namespaces(&self) -> bool {
        self.namespace.is_none() && self.is_default_folder()
    }

    fn is_default_folder(&self) -> bool {
        let Some(location) = &self.store else { return true };
        let real = |path: &Path| fs::canonicalize(path).ok();
        let default = default_folder().ok().and_then(|folder| real(&folder));
        default.is_some() && real(Path::new(location)) == default
    }
}

impl GeneratorArgs {
    pub fn builder(&self, format: &Format, access: Access) -> Outcome<GeneratorBuilder<Format>> {
        let (mut builder, place) = (OrderGenerator::builder(format.clone()), &self.place);
        if place.store.is_none() && !format.needs_store() {
            return Ok(builder);
        }
        let namespace = match (&place.namespace, &place.store) {
            (Some(namespace), _) => namespace.clone(),
            (None, Some(_)) => "default".into(),
            (None, None) => default_namespace(format),
        };
        let open = || if self.existing { place.open_existing() } else { place.open() };
        let store = match access {
            Access::Read => self.open_to_read()?,
            Access::DryRun => Arc::new(DryRun::new(open()?)),
            Access::Write => open()?,
        };
        // The user chose none of these namespaces, and takes them all for one series of numbers.
        if place.has_automatic_namespaces() {
            let names = store.namespaces()?.into_iter().flatten();
            builder = names.filter(|name| is_automatic(name)).fold(builder, |b, n| b.apart_from(n));
        }
        if self.existing {
            builder = builder.existing();
        }
        if self.allow_overlap {
            builder = builder.allow_overlap();
        }
        Ok(builder.store(store).namespace(namespace))
    }

    /// It creates nothing. Only the default folder, which nobody can mistype, may be missing.
    fn open_to_read(&self) -> Outcome<Arc<dyn Store>> {
        if self.place.store.is_none() && !default_folder()?.exists() {
            return Ok(Arc::new(MemoryStore::new()));
        }
        self.place.open_existing()
    }

    /// Adds the fix for a clash between namespaces that the user never chose.
    pub fn refusal(&self, error: Error) -> Failure {
        if error.clash().is_none() || !self.place.has_automatic_namespaces() {
            return error.into();
        }
        let fix = "if they are one series, name its namespace with --namespace";
        Failure::Failed(format!("{}; {fix}", error.explain()))
    }
}

fn default_folder() -> Outcome<PathBuf> {
    let home = etcetera::choose_base_strategy().map_err(|_| {
        Failure::Failed("there is no home folder to keep state in; give --store".into())
    })?;
    let usual = home.state_dir().unwrap_or_else(|| home.data_dir()).join("orderflake");
    // On Windows that is in the roaming profile, which is copied between machines.
    let local = if cfg!(windows) { home.cache_dir().join("orderflake") } else { usual.clone() };
    Ok(preferred_unless_other_in_use(local, usual))
}

/// Whether the library or [`default_namespace`] chose this name.
fn is_automatic(namespace: &str) -> bool {
    let is_made_of = |text: &str, others: &str| {
        text.contains(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || others.contains(c))
    };
    let layout = namespace.trim_end_matches("-sequence-first").split_once("ms-");
    matches!(namespace, "default" | "counters")
        || layout.is_some_and(|(time, rest)| is_made_of(time, "-") && is_made_of(rest, "x+-:"))
}

fn preferred_unless_other_in_use(preferred: PathBuf, other: PathBuf) -> PathBuf {
    if !preferred.exists() && other.exists() { other } else { preferred }
}

/// These names are stored state, so they can never change.
fn default_namespace(format: &Format) -> String {
    // A count goes by its printed date, so it must carry on through a change of zone.
    let Some(layout) = format.layout() else { return "counters".into() };
    format!(
        "{}-{}ms-{}x{}x{}-{}{}",
        layout.epoch().timestamp_millis(),
        layout.tick().as_millis(),
        layout.datacenters(),
        layout.machines(),
        layout.sequences(),
        // One zone has many names.
        format.reference_offset(),
        if layout.is_sequence_first() { "-sequence-first" } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_existing_roaming_folder_is_used_until_there_is_a_local_one() {
        let home = tempfile::tempdir().unwrap();
        let [local, roaming] = ["local", "roaming"].map(|name| home.path().join(name));
        let chosen = || preferred_unless_other_in_use(local.clone(), roaming.clone());
        assert_eq!(chosen(), local);
        std::fs::create_dir(&roaming).unwrap();
        assert_eq!(chosen(), roaming);
        std::fs::create_dir(&local).unwrap();
        assert_eq!(chosen(), local);
    }
}
