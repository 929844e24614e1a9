//! Merging an export into a store.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::Arc;

use super::export;
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::namespace::{
    Entry, Job, Kind, Namespace, REGISTER_PREFIX, Registered, Standing, Templates, bare_meaning,
};
use crate::store::{Key, MemoryStore, Record, Store, Version};
use crate::threads::call_store_blocking;
use crate::time::UnixMs;

/// What [`import`] did to one namespace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Its name in the store.
    pub namespace: String,
    /// The records that were created or raised.
    pub written: usize,
    /// The records that the store already had, as high or higher.
    pub unchanged: usize,
}

/// Merges an [`export`](crate::admin::export) into a store. It only ever raises counts and
/// ceilings, so it can be run again. If it is interrupted, generators refuse the namespace until
/// it has been.
///
/// With a `namespace`, it imports only the one of that name or, if the export holds just one,
/// imports that one under this name.
///
/// ```
/// use orderflake::{Fields, Format, MemoryStore, OrderGenerator, admin};
///
/// let (old, new) = (MemoryStore::new(), MemoryStore::new());
/// let orders = OrderGenerator::builder(Format::new("SO-{counter:3}")?);
/// orders.clone().store(old.clone()).build()?.generate(&Fields::new())?;
///
/// admin::import(new.clone(), None, admin::export(old, None)?.as_bytes())?;
/// assert_eq!(orders.store(new).existing().build()?.generate(&Fields::new())?, "SO-002");
/// # Ok::<(), orderflake::Error>(())
/// ```
///
/// # Errors
///
/// The store's own error. Or, before anything is written:
/// [`StoreDamaged`](ErrorKind::StoreDamaged) if the text is cut or damaged,
/// [`NamespaceMismatch`](ErrorKind::NamespaceMismatch) if the store has another layout or other
/// templates under the same name, and [`Config`](ErrorKind::Config) if it would forget counts.
pub fn import(
    store: impl Store,
    namespace: Option<&str>,
    export: impl BufRead,
) -> Result<Vec<Imported>> {
    let (store, mut contents): (Arc<dyn Store>, _) = (Arc::new(store), export::read(export)?);
    if let Some(name) = namespace {
        contents = export::Contents::from([(name.into(), select(contents, name)?)]);
    }
    call_store_blocking(move || {
        let plan = |(name, values)| Plan::new(Namespace::new(store.clone(), name)?, values);
        let plans = contents.into_iter().map(plan).collect::<Result<Vec<_>>>()?;
        if plans.iter().any(|plan| !plan.counts.is_empty()) {
            store.check_keeps_counts()?;
        }
        for plan in plans.iter().filter(|plan| !plan.is_empty()) {
            plan.namespace.begin(&Job::import())?;
        }
        plans.into_iter().map(Plan::write).collect()
    })
}

fn select(mut contents: export::Contents, name: &str) -> Result<BTreeMap<String, String>> {
    if let Some(values) = contents.remove(name) {
        return Ok(values);
    }
    let names = contents.keys().map(|name| excerpt(name)).collect::<Vec<_>>().join("`, `");
    match (contents.pop_first(), contents.is_empty()) {
        (Some((_, values)), true) => Ok(values),
        _ => Err(ErrorKind::Config.error(format!(
            "the export has no namespace `{}`; choose one of `{names}`",
            excerpt(name)
        ))),
    }
}

/// What one namespace of the store lacks of the export.
struct Plan {
    namespace: Namespace,
    counts: Vec<(String, u64)>,
    ceilings: Vec<(u32, UnixMs)>,
    /// Names and bodies.
    definitions: Vec<(String, String)>,
    total: usize,
}

impl Plan {
    fn new(namespace: Namespace, values: BTreeMap<String, String>) -> Result<Self> {
        let exported = Namespace { store: Arc::new(MemoryStore::new()), ..namespace.clone() };
        let mut plan = Self {
            namespace,
            counts: Vec::new(),
            ceilings: Vec::new(),
            definitions: Vec::new(),
            total: values.len(),
        };
        let version = Version::random()?;
        for (name, value) in values {
            let (key, record) = (Key::new(&exported.name, &name), Record::new(version, value));
            exported.store.swap(&key, None, &record)?;
            plan.add(name, Entry::new(key, &record)?)?;
        }
        plan.check_templates(&exported)?;
        // A record must not come before those that it refers to.
        plan.definitions.sort_by_key(|(name, _)| match name.strip_prefix(REGISTER_PREFIX) {
            Some(number) => number.parse().unwrap_or(0),
            None => u64::MAX,
        });
        Ok(plan)
    }

    fn add(&mut self, name: String, entry: Entry) -> Result<()> {
        match Kind::of(&name) {
            Kind::Count => {
                let last = entry.get("last")?;
                if self.namespace.stored_count(&name)?.spent < last {
                    self.counts.push((name, last));
                }
            }
            Kind::Worker(worker) => {
                let ceiling = UnixMs(entry.get("ceiling")?);
                if self.namespace.ceiling(worker)? < Some(ceiling) {
                    self.ceilings.push((worker, ceiling));
                }
            }
            Kind::Definition => match self.namespace.read(&name)? {
                Some(stored) => self.check_same(&name, &stored.body, &entry.body)?,
                None => self.definitions.push((name, entry.body)),
            },
            Kind::Quarantine | Kind::Failover | Kind::Note | Kind::Unfinished => {}
        }
        Ok(())
    }

    /// Templates that only one side has were never compared, and neither continues the other's count.
    fn check_templates(&self, exported: &Namespace) -> Result<()> {
        let [ours, theirs] =
            [self.namespace.templates_beside(None)?, exported.templates_beside(None)?];
        let lacking_in = |side: &Templates, entry: &Registered| {
            !side.entries.iter().any(|other| other.outline.is_same_template(&entry.outline))
        };
        // One register is the start of the other, or `check_same` would have failed.
        let register = if ours.registered < theirs.registered { &theirs } else { &ours };
        let local: Vec<_> =
            ours.entries.iter().filter(|entry| lacking_in(&theirs, entry)).collect();
        for new in theirs.entries.iter().filter(|entry| lacking_in(&ours, entry)) {
            if let Some(local) =
                Standing::OnRecord.first_clash(new, local.iter().copied(), &register.entries)
            {
                let detail =
                    format!("`{local}` can repeat numbers of the export's `{}`", new.outline);
                return Err(self.cannot_merge(&detail));
            }
        }
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.counts.is_empty() && self.ceilings.is_empty() && self.definitions.is_empty()
    }

    fn write(self) -> Result<Imported> {
        let mut written = self.definitions.len();
        for (name, last) in &self.counts {
            written += usize::from(self.namespace.raise_count(name, *last)?);
        }
        for &(worker, ceiling) in &self.ceilings {
            written += usize::from(self.namespace.raise_ceiling(worker, ceiling)?);
        }
        for (name, body) in &self.definitions {
            self.check_same(name, &self.namespace.create(name, body)?, body)?;
        }
        self.namespace.finish(&Job::import())?;
        Ok(Imported { namespace: self.namespace.name, written, unchanged: self.total - written })
    }

    fn check_same(&self, name: &str, stored: &str, exported: &str) -> Result<()> {
        if bare_meaning(stored) == bare_meaning(exported) {
            return Ok(());
        }
        Err(self.cannot_merge(&format!("`{name}` holds `{stored}`, not `{exported}`")))
    }

    fn cannot_merge(&self, detail: &str) -> Error {
        ErrorKind::NamespaceMismatch.error(format!(
            "namespace `{}` has been used with another layout or other templates in this store \
             ({detail}), so the two cannot be merged; import into an unused namespace, or `adopt` \
             the numbers instead",
            self.namespace.name
        ))
    }
}
