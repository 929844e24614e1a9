//! Raising counts and ceilings past numbers that were issued without this store.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use super::issue_times::IssueTimes;
use crate::error::Result;
use crate::format::{Draft, Format};
use crate::generate::GeneratorBuilder;
use crate::namespace::{CountRecords, Job, Namespace, Rules};
use crate::read::Parts;
use crate::snowflake::Layout;
use crate::threads::call_store_blocking;
use crate::time::UnixMs;
use crate::token::IdKind;

/// Collects existing numbers, so that the namespace never issues them again. It is for moving in,
/// and for [recovery](crate::guide::operating#restoring-from-a-backup) after a store is lost.
///
/// Stop the namespace's generators first: they keep what they have already reserved. Memory grows
/// with the counts or workers met, not with the numbers.
///
/// ```
/// use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
///
/// let orders = OrderGenerator::builder(Format::new("SO-{counter:5}")?).store(MemoryStore::new());
/// let mut adoption = orders.clone().adopt()?;
/// for number in ["SO-04711", "so-00042"] {
///     adoption.add(number)?;
/// }
/// adoption.finish()?;
/// assert_eq!(orders.build()?.generate(&Fields::new())?, "SO-04712");
/// # Ok::<(), orderflake::Error>(())
/// ```
#[must_use = "nothing is raised, and no generator starts, until `finish`"]
pub struct Adoption {
    format: Format,
    namespace: Namespace,
    highest: Highest,
    numbers: u64,
}

enum Highest {
    /// For each format of the history; then by the name of the record.
    Counts(Vec<CountRecords>, IssueTimes, HashMap<String, u64>),
    /// By worker.
    Ceilings(Layout, BTreeMap<u32, UnixMs>),
}

/// What an [`Adoption`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adopted {
    /// The numbers that it was given.
    pub numbers: u64,
    /// The counts or ceilings that it raised.
    pub raised: usize,
    /// Those that were high enough already.
    pub unchanged: usize,
}

impl GeneratorBuilder<Format> {
    /// Puts the format on record as `build` does, but takes no worker, and starts an [`Adoption`].
    /// Until an adoption of this format has finished, no generator starts in the namespace.
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build), and [`Config`](crate::ErrorKind::Config) without a store or
    /// for UUIDs, which need none.
    pub fn adopt(self) -> Result<Adoption> {
        let (format, settings) = (self.subject, self.settings);
        let kind = format.issuable_id()?;
        let namespace = settings.namespace_in_store("adopting needs a store; call `store`")?;
        if !format.needs_store() {
            return Err(format.takes_no("store, so it has nothing to adopt"));
        }
        let rules = Rules { is_adopted: true, ..settings.rules };
        call_store_blocking(move || {
            if rules.must_exist {
                namespace.check_exists(Some(&format))?;
            }
            if kind == IdKind::Count {
                namespace.store.check_keeps_counts()?;
            }
            let admission = namespace.admit(&format, &rules)?;
            namespace.begin(&Job::adoption(&format))?;
            let records = admission.record()?.counts_of_history()?;
            let highest = match format.layout() {
                Some(layout) => Highest::Ceilings(layout, BTreeMap::new()),
                None => Highest::Counts(records, IssueTimes::default(), HashMap::new()),
            };
            Ok(Adoption { format, namespace, highest, numbers: 0 })
        })
    }
}

impl Adoption {
    /// Notes a number of the format or its history, as [listed](Format::parse_listed). It does not
    /// call the store.
    ///
    /// # Errors
    ///
    /// As for [`Format::parse_listed`], or [`NamespaceMismatch`](crate::ErrorKind::NamespaceMismatch) if
    /// the format could not issue it here. The adoption can go on.
    pub fn add(&mut self, number: &str) -> Result<()> {
        let parts = self.format.parse_listed(number)?;
        self.highest.note(&parts)?;
        self.numbers += 1;
        Ok(())
    }

    /// Raises each count or ceiling that is too low, with one write each. It never lowers one, so the same
    /// numbers can be adopted again.
    ///
    /// # Errors
    ///
    /// The store's own error. The namespace then stays closed until the numbers are adopted again.
    pub fn finish(self) -> Result<Adopted> {
        call_store_blocking(move || {
            let (namespace, job) = (&self.namespace, Job::adoption(&self.format));
            // Another adoption of this format may have finished meanwhile.
            namespace.begin(&job)?;
            let outcomes: Result<Vec<bool>> = match &self.highest {
                Highest::Counts(.., highest) => {
                    highest.iter().map(|(name, &last)| namespace.raise_count(name, last)).collect()
                }
                Highest::Ceilings(_, highest) => (highest.iter())
                    .map(|(&worker, &time)| namespace.raise_ceiling(worker, time))
                    .collect(),
            };
            let outcomes = outcomes?;
            namespace.finish(&job)?;
            let raised = outcomes.iter().filter(|&&was_raised| was_raised).count();
            Ok(Adopted { numbers: self.numbers, raised, unchanged: outcomes.len() - raised })
        })
    }
}

impl Highest {
    /// A replaced format may have ids of another kind or layout. Those cannot be issued here.
    fn note(&mut self, parts: &Parts<'_>) -> Result<()> {
        match self {
            Highest::Counts(history, times, highest) => {
                let is_reader =
                    |records: &&CountRecords| records.format.has_settings_of(parts.format());
                let Some((records, count)) = history.iter().find(is_reader).zip(parts.counter())
                else {
                    return Ok(());
                };
                let id = records.count_of_dated(&Draft::new(*parts.slots()), times.of(parts))?;
                match highest.get_mut(id.name.as_str()) {
                    Some(last) => *last = count.max(*last),
                    None => _ = highest.insert(id.name.to_string(), count),
                }
            }
            Highest::Ceilings(layout, highest) => {
                let id = parts.snowflake().filter(|_| parts.format().layout() == Some(*layout));
                let Some(at) = id.map(|id| layout.unpack(id)) else { return Ok(()) };
                let ceiling = layout.time_of(at.tick + 1);
                highest.entry(at.worker).and_modify(|c| *c = ceiling.max(*c)).or_insert(ceiling);
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Adoption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adoption")
            .field("format", &self.format)
            .field("namespace", &self.namespace.name)
            .field("numbers", &self.numbers)
            .finish_non_exhaustive()
    }
}
