//! Checks a generator's settings, and starts what they describe.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::clock::TimeSource;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Format;
use crate::generate::counter::{Counter, Guard};
use crate::generate::order::{CountSource, OrderGenerator, Source};
use crate::generate::snowflake::issuer::Issuer;
use crate::generate::snowflake::lease::Lease;
use crate::generate::snowflake::lease::renewer::Renewer;
use crate::generate::snowflake::lease::timing::{DEFAULT_MAX_AHEAD, Timing};
use crate::generate::snowflake::{Running, SnowflakeGenerator, fixed};
use crate::namespace::{Namespace, Rules};
use crate::snowflake::Layout;
use crate::store::Store;
use crate::threads::{Waiter, call_store};
use crate::token::IdKind;

const DEFAULT_LEASE: Duration = Duration::from_secs(10);
const DEFAULT_LEAD: Duration = Duration::from_secs(1);
const DEFAULT_WAIT: Duration = Duration::from_secs(2);
const SHORTEST_LEASE: Duration = Duration::from_millis(30);
const LONGEST_LEASE: Duration = Duration::from_secs(86_400);

#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub store: Option<Arc<dyn Store>>,
    pub namespace: Option<String>,
    pub datacenter: Option<u32>,
    pub worker: Option<u32>,
    pub fixed: Option<(u32, u32)>,
    pub lease: Option<Duration>,
    pub max_lead: Option<Duration>,
    pub max_wait: Option<Duration>,
    pub start_wait: Option<Duration>,
    pub clock: Option<TimeSource>,
    /// The id of `clock`, if it is a `ManualClock`.
    pub manual_clock: Option<u64>,
    pub max_clock_ahead: Option<Duration>,
    pub counter_block: Option<u32>,
    pub rules: Rules,
    pub ids: Option<SnowflakeGenerator>,
}

fn config_error(message: impl std::fmt::Display) -> Error {
    ErrorKind::Config.error(message)
}

impl Settings {
    pub async fn start_orders(self, format: Format, waiter: Waiter) -> Result<OrderGenerator> {
        let kind = format.issuable_id()?;
        let clock =
            self.ids.as_ref().map_or_else(|| self.clock(), |ids| ids.0.issuer.clock.clone());
        format.check_alive(clock.now())?;

        let picks_worker =
            self.ids.is_some() || self.fixed.is_some() || self.worker.or(self.datacenter).is_some();
        if picks_worker && !matches!(kind, IdKind::Snowflake(_)) {
            return Err(format.takes_no("worker"));
        }
        if self.counter_block.is_some() && kind != IdKind::Count {
            return Err(format.takes_no("block of counts"));
        }
        let source = match kind {
            IdKind::Count => {
                let format = format.clone();
                Source::Counter(Arc::new(call_store(move || self.start_counter(format)).await?))
            }
            #[cfg(feature = "uuid")]
            IdKind::Uuid => Source::Uuids(Arc::new(super::order::UuidSource::new(clock)?)),
            IdKind::Snowflake(layout) => {
                Source::Snowflakes(self.start_snowflakes_for(format.clone(), layout, waiter).await?)
            }
        };
        Ok(OrderGenerator { format, source })
    }

    async fn start_snowflakes_for(
        &self,
        format: Format,
        layout: Layout,
        waiter: Waiter,
    ) -> Result<SnowflakeGenerator> {
        let shared = self.shared_ids(&layout)?;
        let namespace = match shared {
            Some(ids) => ids.0.namespace.clone(),
            None => self.namespace(&layout)?,
        };
        // The template is admitted before any wait for a worker, and after any mistake in these.
        self.timing(layout)?;
        let rules = self.rules.clone();
        call_store(move || {
            namespace.check_open(Some(&format), &rules)?;
            namespace.admit(&format, &rules)?.record().map(drop)
        })
        .await?;
        match shared {
            Some(ids) => Ok(ids.clone()),
            None => self.start_snowflakes(layout, waiter).await,
        }
    }

    pub async fn start_snowflakes(
        &self,
        layout: Layout,
        waiter: Waiter,
    ) -> Result<SnowflakeGenerator> {
        let (timing, namespace) = (self.timing(layout)?, self.namespace(&layout)?);
        let (checked, rules) = (namespace.clone(), self.rules.clone());
        call_store(move || checked.check_open(None, &rules)).await?;
        let start_wait = self.start_wait.unwrap_or(match self.fixed {
            Some(_) => Duration::ZERO,
            None => timing.duration(timing.lease + timing.lead + 2) + Duration::from_secs(1),
        });
        let issuer = Arc::new(Issuer::new(timing, self.clock()));
        let lease =
            Lease::new(issuer.clone(), namespace.clone(), fastrand::Rng::with_seed(seed()?));
        let is_unused_fixed = self.fixed.is_some() && !fixed::register(&namespace, &issuer);
        let renewer = (Renewer::start(lease, start_wait, waiter).await)
            .map_err(|error| if is_unused_fixed { fixed::blame_clock(error) } else { error })?;
        let max_wait = self.max_wait.unwrap_or(DEFAULT_WAIT);
        Ok(SnowflakeGenerator(Arc::new(Running { issuer, renewer, namespace, max_wait })))
    }

    /// `missing` is the message if there is no store.
    pub fn namespace_in_store(&self, missing: &str) -> Result<Namespace> {
        let store = self.store.clone().ok_or_else(|| config_error(missing))?;
        Ok(Namespace { store, name: self.namespace_name()? })
    }

    /// It blocks on the store.
    fn start_counter(&self, format: Format) -> Result<CountSource> {
        let namespace = self.namespace_in_store(
            "a counter needs a store; call `store`, or keep the count yourself and use \
             `Format::render_count`",
        )?;
        let block = self.counter_block.unwrap_or(1).into();
        if block == 0 {
            return Err(config_error("a block of counts must hold at least 1"));
        }
        let guard = Guard::new(namespace.clone());
        namespace.check_open(Some(&format), &self.rules)?;
        let admission = namespace.admit(&format, &self.rules)?;
        guard.check()?;
        let records = admission.record()?.counts()?;
        if !guard.has_timeline() {
            // A database has none until its table is made, as that write may just have done.
            guard.check()?;
        }

        let max_wait = self.max_wait.unwrap_or(DEFAULT_WAIT);
        let counter = Counter::new(guard, format.allowed_counts(), block, max_wait)?;
        Ok(CountSource { counter, records, clock: self.clock(), format })
    }

    fn shared_ids(&self, layout: &Layout) -> Result<Option<&SnowflakeGenerator>> {
        let Some(ids) = &self.ids else { return Ok(None) };
        if ids.layout() != *layout {
            return Err(config_error(format!(
                "the shared ids have the layout {}, and the format has {layout}; give both the same",
                ids.layout()
            )));
        }
        let sets_time =
            self.lease.or(self.max_lead).or(self.max_wait).or(self.start_wait).is_some();
        let sets_worker = self.fixed.is_some() || self.worker.or(self.datacenter).is_some();
        if sets_time
            || sets_worker
            || self.store.is_some()
            || self.namespace.is_some()
            || self.clock.is_some()
            || self.max_clock_ahead.is_some()
            || self.rules.must_exist
        {
            return Err(config_error(
                "shared ids already have a store, worker and clock; remove the other settings",
            ));
        }
        Ok(Some(ids))
    }

    pub fn clock(&self) -> TimeSource {
        self.clock.clone().unwrap_or(TimeSource::System)
    }

    fn namespace_name(&self) -> Result<String> {
        let namespace = self.namespace.as_deref().unwrap_or("default");
        Namespace::check_name(namespace)?;
        Ok(namespace.to_owned())
    }

    fn namespace(&self, layout: &Layout) -> Result<Namespace> {
        let name = self.namespace_name()?;
        match (&self.store, self.fixed) {
            (Some(store), None) => Ok(Namespace { store: store.clone(), name }),
            (None, Some(_)) if self.rules.must_exist => {
                Err(config_error("`existing` checks a store, and `fixed` has none; remove one"))
            }
            (None, Some(_)) => Ok(fixed::namespace(&name, layout, self.manual_clock)),
            (Some(_), Some(_)) => {
                Err(config_error("`fixed` is for use without a store; with one, call `worker`"))
            }
            (None, None) => Err(config_error(
                "a generator needs a worker of its own; call `store`, for example with a `FileStore`, \
                 or `fixed`",
            )),
        }
    }

    fn timing(&self, layout: Layout) -> Result<Timing> {
        let lease = self.lease.unwrap_or(DEFAULT_LEASE);
        if !(SHORTEST_LEASE..=LONGEST_LEASE).contains(&lease) {
            return Err(config_error(format!(
                "a lease of {lease:?} is out of range; use {SHORTEST_LEASE:?} to {LONGEST_LEASE:?}"
            )));
        }
        let lead = match (self.fixed, self.max_lead) {
            (None, lead) => lead.unwrap_or(DEFAULT_LEAD.min(lease / 3)),
            (Some(_), None | Some(Duration::ZERO)) => Duration::ZERO,
            (Some(_), Some(_)) => {
                return Err(config_error(
                    "without a store, ids that ran ahead of the clock would repeat after a restart; remove `max_lead`",
                ));
            }
        };
        if lead > lease / 3 {
            return Err(config_error(format!(
                "the lease ({lease:?}) must be at least three times `max_lead` ({lead:?}), or live \
                 workers would look free; change one of them"
            )));
        }
        let timing = Timing::new(layout, self.workers(&layout).map_err(config_error)?, lease, lead);
        let max_clock_ahead = self.max_clock_ahead.unwrap_or(DEFAULT_MAX_AHEAD);
        Ok(Timing { skips_current_tick: self.fixed.is_some(), max_clock_ahead, ..timing })
    }

    fn workers(&self, layout: &Layout) -> Result<Range<u32>> {
        let allowed = match (self.fixed, self.datacenter) {
            (Some((fixed, _)), Some(datacenter)) if fixed != datacenter => {
                return Err(config_error(format!(
                    "`fixed` names datacenter {fixed}, but `datacenter` names {datacenter}; remove \
                     `datacenter`"
                )));
            }
            (Some((datacenter, machine)), _) => {
                layout.worker(datacenter, machine).map(|w| w..w + 1)?
            }
            (None, Some(datacenter)) => {
                layout.worker(datacenter, 0).map(|w| w..w + layout.machines())?
            }
            (None, None) => 0..layout.workers(),
        };
        match self.worker {
            None => Ok(allowed),
            Some(worker) if allowed.contains(&worker) => Ok(worker..worker + 1),
            Some(worker) => Err(config_error(format!(
                "worker {worker} is out of range; this layout{} has workers {} to {}",
                self.datacenter.map(|n| format!("'s datacenter {n}")).unwrap_or_default(),
                allowed.start,
                allowed.end - 1
            ))),
        }
    }
}

/// From the system, so that processes started together do not all try the same worker.
fn seed() -> Result<u64> {
    getrandom::u64().map_err(|cause| Error::store(cause.to_string()))
}
