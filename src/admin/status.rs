//! What a store holds, for people and monitors.

use std::collections::{BTreeMap, HashSet};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Serialize, Serializer};

use super::listing;
use super::reclaim::FAR_AHEAD_MS;
use crate::clock::TimeSource;
use crate::error::{ErrorKind, Result, printable};
use crate::format::Format;
use crate::namespace::{
    COUNT_PREFIX, Entry, Kind, LAYOUT_RECORD, Namespace, Registered, nearly_full,
};
use crate::store::{Key, Record, Store};
use crate::threads::call_store_blocking;
use crate::time::UnixMs;
use crate::token::AllowedCounts;

/// One namespace, as [`status`] found it. It serializes with its times in RFC 3339.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// Its name.
    pub namespace: String,
    /// When it was read, by the store's clock if it has one.
    #[serde(serialize_with = "rfc_3339")]
    pub time: DateTime<Utc>,
    /// The layout on record, if it has issued snowflakes.
    pub layout: Option<String>,
    /// The templates on record. A store keeps their shape, so fields have lost their names.
    pub templates: Vec<String>,
    /// Every count, past periods included.
    pub counts: Vec<CountStatus>,
    /// The workers whose ceilings are in the future.
    pub workers: Vec<WorkerStatus>,
    /// The end of a [quarantine](crate::guide::guarantees#the-quarantine) that is in force.
    #[serde(serialize_with = "optional_rfc_3339")]
    pub quarantined_until: Option<DateTime<Utc>>,
    /// Whether a failover has stopped its counts until [`resume`](crate::admin::resume).
    pub stopped: bool,
    /// Whether it is part-way through an import or an adoption.
    pub unfinished: bool,
    /// What needs attention: whatever refuses a generator, a count of the latest period that is four
    /// fifths full, a snowflake format in its last year, a reservation far in the future, a record that
    /// cannot be read, or a weakness in the store's set-up.
    pub warnings: Vec<String>,
}

/// One count of a [`Status`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CountStatus {
    /// The name of its record.
    pub record: String,
    /// The latest template on record that draws on it.
    pub template: Option<String>,
    /// Such as `2026-12`. It is empty if the count never resets.
    pub period: String,
    /// What the `per=` fields print, joined by `+`.
    pub per: String,
    /// The last count reserved.
    pub last: u64,
    /// How many more that template can issue.
    pub left: Option<u64>,
}

/// One reserved worker of a [`Status`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WorkerStatus {
    /// Its number.
    pub worker: u32,
    /// The end of its reservation.
    #[serde(serialize_with = "rfc_3339")]
    pub ceiling: DateTime<Utc>,
    /// Where it was reserved. `None` once it is released.
    pub host: Option<String>,
    /// The process that reserved it, likewise.
    pub pid: Option<u32>,
}

/// The state of one namespace, or of them all. It writes nothing.
///
/// ```
/// use orderflake::{Fields, Format, MemoryStore, OrderGenerator, admin};
///
/// let store = MemoryStore::new();
/// let orders = OrderGenerator::builder(Format::new("SO-{counter:3}")?).store(store.clone()).build()?;
/// orders.generate(&Fields::new())?;
///
/// let count = &admin::status(store, Some("default"))?[0].counts[0];
/// assert_eq!((count.last, count.left), (1, Some(998)));
/// # Ok::<(), orderflake::Error>(())
/// ```
///
/// # Errors
///
/// [`NamespaceMismatch`](ErrorKind::NamespaceMismatch) if `namespace` has never been used,
/// [`Config`](ErrorKind::Config) if the store cannot list, or the store's own error.
pub fn status(store: impl Store, namespace: Option<&str>) -> Result<Vec<Status>> {
    let name = namespace.map(String::from);
    call_store_blocking(|| listing::namespaces(store, name)?.iter().map(Status::of).collect())
}

impl Status {
    fn of(namespace: &Namespace) -> Result<Self> {
        let records = listing::records(namespace)?;
        let mut status = Self {
            namespace: namespace.name.clone(),
            time: namespace.store.time()?.unwrap_or_else(|| TimeSource::System.now().to_utc()),
            layout: None,
            templates: Vec::new(),
            counts: Vec::new(),
            workers: Vec::new(),
            quarantined_until: None,
            stopped: false,
            unfinished: false,
            warnings: Vec::new(),
        };
        let register = namespace.templates().unwrap_or_else(|error| {
            status.warnings.push(error.to_string());
            Vec::new()
        });
        let mut seen = HashSet::new();
        let templates = register.iter().map(|entry| entry.outline.to_string());
        status.templates = templates.filter(|template| seen.insert(template.clone())).collect();
        let mut counters = Counter::all(namespace, &register).unwrap_or_else(|error| {
            status.warnings.push(error.to_string());
            Counters::new()
        });
        for (key, record) in records {
            if let Err(error) = status.add(key, &record, &mut counters) {
                status.warnings.push(error.to_string());
            }
        }
        let has_counts = !counters.is_empty() || !status.counts.is_empty();
        status.add_refusals(namespace, has_counts);
        status.add_expiries(namespace, &register);
        status.warnings.extend(namespace.store.warning());
        status.warnings.extend(counters.into_values().flat_map(|counter| counter.warnings));
        status.warnings.dedup();
        status.workers.sort_by_key(|worker| worker.worker);
        Ok(status)
    }

    fn add_refusals(&mut self, namespace: &Namespace, has_counts: bool) {
        let finished = namespace.check_finished();
        self.unfinished = finished.as_ref().is_err_and(|error| error.kind() == ErrorKind::Stopped);
        let mut refusals = vec![finished];
        if has_counts {
            refusals.push(namespace.store.check_keeps_counts());
        }
        // A namespace with neither counts nor a layout may have lost them all.
        if has_counts || self.layout.is_none() {
            refusals.push(namespace.are_counts_stopped().and_then(|is_stopped| {
                self.stopped = is_stopped;
                if is_stopped { Err(namespace.counts_are_stopped()) } else { Ok(()) }
            }));
        }
        self.warnings.extend(refusals.into_iter().filter_map(Result::err).map(|e| e.to_string()));
    }

    /// A template that has expired is of interest only if none has come after it.
    fn add_expiries(&mut self, namespace: &Namespace, register: &[Registered]) {
        // A damaged record has been reported with the others.
        let Ok(Some(layout)) = namespace.layout() else { return };
        let templates = register.iter().filter(|entry| !entry.outline.is_counter());
        let mut templates: Vec<_> = templates.map(|entry| entry.outline.to_string()).collect();
        if templates.is_empty() {
            templates.push("{snowflake}".into());
        }
        for (age, template) in templates.into_iter().rev().enumerate() {
            let format = Format::builder(template.replace(",scrambled", "")).layout(layout).build();
            let Ok(format) = format else { continue };
            let is_over = format.check_alive(self.time.into()).is_err();
            let warning = format.expiry_warning(self.time.into()).filter(|_| age == 0 || !is_over);
            self.warnings.extend(warning.as_deref().map(printable));
        }
    }

    fn add(&mut self, key: Key, record: &Record, counters: &mut Counters) -> Result<()> {
        let entry = Entry::new(key, record)?;
        let name = entry.key.name();
        match Kind::of(name) {
            Kind::Count => self.counts.push(count_status(name, entry.get("last")?, counters)),
            Kind::Worker(worker) => {
                if let Some(ceiling) = self.future_time(&entry, "ceiling")? {
                    let (host, pid) = (entry.get("host").ok(), entry.get("pid").ok());
                    self.workers.push(WorkerStatus { worker, ceiling, host, pid });
                }
            }
            Kind::Quarantine => self.quarantined_until = self.future_time(&entry, "until")?,
            Kind::Definition if name == LAYOUT_RECORD => self.layout = Some(entry.body),
            Kind::Definition | Kind::Failover | Kind::Note | Kind::Unfinished => {}
        }
        Ok(())
    }

    /// A time in the record, unless it has passed.
    fn future_time(&mut self, entry: &Entry, label: &str) -> Result<Option<DateTime<Utc>>> {
        let (time, now) = (UnixMs(entry.get(label)?), UnixMs::from(self.time));
        if time.0 > now.0 + FAR_AHEAD_MS {
            self.warnings.push(format!(
                "`{}` is reserved until {time}, so a host's clock was far ahead; fix that clock, \
                 then see `reclaim`",
                entry.key.name()
            ));
        }
        Ok((time > now).then(|| time.to_utc()))
    }
}

/// By the start of their records' names.
type Counters = BTreeMap<String, Counter>;

/// The template that decides the headroom of a family of counts.
struct Counter {
    template: String,
    largest: u64,
    allowed: Option<AllowedCounts>,
    latest_period: String,
    /// Of that period alone: a past count that was nearly full needs no attention.
    warnings: Vec<String>,
}

impl Counter {
    fn all(namespace: &Namespace, register: &[Registered]) -> Result<Counters> {
        let mut counters = Counters::new();
        for (index, entry) in register.iter().enumerate() {
            let Some(largest) = entry.outline.largest_count() else { continue };
            let allowed = namespace.allowed_counts(&entry.outline, largest)?;
            for drawn_on in Registered::lineage(register, index) {
                let counter = Self {
                    template: entry.outline.to_string(),
                    largest,
                    allowed,
                    latest_period: String::new(),
                    warnings: Vec::new(),
                };
                counters.insert(register[drawn_on].outline.count_prefix(), counter);
            }
        }
        Ok(counters)
    }
}

/// Names must come in order, so that a family's periods rise.
fn count_status(name: &str, last: u64, counters: &mut Counters) -> CountStatus {
    // A template's literals can hold slashes too.
    let mut splits = name.rmatch_indices('/').map(|(at, _)| (&name[..at], &name[at + 1..]));
    let (prefix, series) =
        splits.find(|(prefix, _)| counters.contains_key(*prefix)).unwrap_or((COUNT_PREFIX, ""));
    let (period, per) = series.split_once('/').unwrap_or_default();
    let mut count = CountStatus {
        record: name.into(),
        template: None,
        period: period.into(),
        per: per.into(),
        last,
        left: None,
    };
    let Some(counter) = counters.get_mut(prefix) else { return count };
    let left = counter.allowed.map_or(0, |allowed| allowed.left_after(last));
    (count.template, count.left) = (Some(counter.template.clone()), Some(left));
    if counter.latest_period != period {
        (counter.latest_period, counter.warnings) = (period.into(), Vec::new());
    }
    if let Some(state) = nearly_full(left, counter.allowed.unwrap_or_default(), counter.largest) {
        counter.warnings.push(printable(&format!("the count `{name}` {state}")));
    }
    count
}

fn rfc_3339<S: Serializer>(time: &DateTime<Utc>, serializer: S) -> Result<S::Ok, S::Error> {
    optional_rfc_3339(&Some(*time), serializer)
}

fn optional_rfc_3339<S: Serializer>(
    time: &Option<DateTime<Utc>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    time.map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true)).serialize(serializer)
}
