//! Seeded schedules of faults, played against the real `Lease` and `Issuer`.
//!
//! There are no threads. The rest of the world takes its steps inside each call to the store, so a
//! process can pause, or crash, between any two of them.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use fastrand::Rng;
use rstest::rstest;

use super::network::{Network, Write, no_answer};
use crate::clock::{ManualClock, TimeSource};
use crate::error::Result;
use crate::generate::snowflake::issuer::Issuer;
use crate::generate::snowflake::lease::Lease;
use crate::generate::snowflake::lease::timing::Timing;
use crate::generate::snowflake::sequence::Position;
use crate::namespace::Namespace;
use crate::snowflake::Layout;
use crate::store::{Key, Record, Store, Version};

const STEPS: usize = 200;
const MAX_SKEW_MS: i64 = 40;
const MAX_NESTING: u8 = 3;

/// Each comes with pauses, crashes, lost replies, and late or repeated writes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Faults {
    SkewedClocks,
    /// A store that forgets is survived only while clocks agree.
    LossyStore,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Guard {
    Ceiling,
    Versions,
    Quarantine,
}

struct Process {
    clock: ManualClock,
    skew_ms: Cell<i64>,
    issuer: Arc<Issuer>,
    /// Borrowed for as long as the process is inside a call to the store.
    lease: RefCell<Lease>,
    id: u64,
}

struct World {
    faults: Faults,
    removed: Option<Guard>,
    timing: Timing,
    rng: RefCell<Rng>,
    now_ms: Cell<i64>,
    is_reliable: Cell<bool>,
    nesting: Cell<u8>,
    network: RefCell<Network>,
    processes: RefCell<Vec<Rc<Process>>>,
    issued: RefCell<HashSet<(u32, u64)>>,
    has_repeated: Cell<bool>,
}

thread_local! {
    /// A `Store` must be `Send`, so it reaches its thread's world through here.
    static WORLD: RefCell<Option<Rc<World>>> = const { RefCell::new(None) };
}

/// One process's connection to the store, by the process's id.
struct Connection(u64);

impl Connection {
    fn call<T>(&self, request: impl FnOnce(&World) -> Result<T>) -> Result<T> {
        let world = WORLD.with_borrow(Option::clone).unwrap();
        world.interleave_steps();
        let is_alive = world.processes.borrow().iter().any(|process| process.id == self.0);
        let answer = if is_alive { request(&world) } else { Err(no_answer()) };
        world.interleave_steps();
        answer
    }
}

impl Store for Connection {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.call(|world| {
            if world.is_reliable.get() || world.roll(24) > 0 {
                Ok(world.network.borrow().records.get(key).cloned())
            } else {
                Err(no_answer())
            }
        })
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        let write = Write { key: key.clone(), expected, new: new.clone() };
        self.call(|world| match (world.is_reliable.get(), &mut *world.network.borrow_mut()) {
            (true, network) => Ok(network.apply(write)),
            (false, network) => network.apply_unreliably(write, &mut world.rng.borrow_mut()),
        })
    }

    fn incarnation(&self) -> Result<Option<String>> {
        self.call(|world| Ok(world.network.borrow().incarnation.map(|run| run.to_string())))
    }
}

impl World {
    fn new(seed: u64, faults: Faults, removed: Option<Guard>) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (workers, lease) = (rng.u32(1..=4), rng.u64(3..=12));
        let ms = Duration::from_millis;
        let layout = Layout::custom(ms(1), 1, workers, rng.u32(1..=4)).unwrap();
        let timing = Timing::new(layout, 0..workers, ms(lease), ms(rng.u64(..=lease / 3)));

        let mut network = Network::default();
        network.ignores_versions = removed == Some(Guard::Versions);
        let reports_losses = faults == Faults::LossyStore && removed != Some(Guard::Quarantine);
        network.incarnation = reports_losses.then_some(0);
        Self {
            faults,
            removed,
            timing,
            rng: rng.into(),
            now_ms: MAX_SKEW_MS.into(),
            is_reliable: false.into(),
            nesting: 0.into(),
            network: network.into(),
            processes: Default::default(),
            issued: Default::default(),
            has_repeated: false.into(),
        }
    }

    fn roll(&self, sides: u64) -> u64 {
        self.rng.borrow_mut().u64(..sides)
    }

    fn boot(&self) -> Rc<Process> {
        let (clock, id) = (ManualClock::new(self.timing.layout.epoch()), self.roll(u64::MAX));
        let time = TimeSource::Custom(Arc::new(clock.clone()));
        let issuer = Arc::new(Issuer::new(self.timing.clone(), time));
        let namespace = Namespace { store: Arc::new(Connection(id)), name: "shop".into() };
        let lease = Lease::new(issuer.clone(), namespace, Rng::with_seed(id)).into();
        Rc::new(Process { clock, skew_ms: 0.into(), issuer, lease, id })
    }

    fn pass_time(&self, ms: u64) {
        self.now_ms.set(self.now_ms.get() + ms as i64);
        for process in self.processes.borrow().iter() {
            let since_epoch = TimeDelta::milliseconds(self.now_ms.get() + process.skew_ms.get());
            process.clock.set(self.timing.layout.epoch() + since_epoch);
        }
    }

    fn interleave_steps(&self) {
        if !self.is_reliable.get() && self.nesting.get() < MAX_NESTING && self.roll(8) == 0 {
            self.nesting.update(|depth| depth + 1);
            (0..self.roll(12)).for_each(|_| self.step());
            self.nesting.update(|depth| depth - 1);
        }
    }

    fn step(&self) {
        let count = self.processes.borrow().len();
        let index = self.roll(count as u64) as usize;
        let process = self.processes.borrow()[index].clone();
        let restart = || {
            let successor = self.boot();
            self.processes.borrow_mut()[index] = successor;
        };
        let skew = |ms: i64| process.skew_ms.set(ms.clamp(-MAX_SKEW_MS, MAX_SKEW_MS));
        match (self.roll(100), self.faults) {
            (0..40, _) => _ = self.issue(&process),
            (40..65, _) => self.maintain(&process),
            (65..80, _) => self.pass_time(1),
            (80..83, _) => self.pass_time(self.roll(2 * self.timing.lease)),
            (83..88, _) => {
                self.network.borrow_mut().deliver_a_late_write(&mut self.rng.borrow_mut())
            }
            (88..90, _) => restart(),
            (90..93, _) => {
                if let Ok(mut lease) = process.lease.try_borrow_mut() {
                    let _ = lease.release();
                    restart();
                }
            }
            (93..97, Faults::SkewedClocks) => skew(process.skew_ms.get() + self.roll(3) as i64 - 1),
            (_, Faults::SkewedClocks) => {
                skew(self.roll(2 * MAX_SKEW_MS as u64) as i64 - MAX_SKEW_MS)
            }
            (_, Faults::LossyStore) => self.network.borrow_mut().forget(&mut self.rng.borrow_mut()),
        }
        self.pass_time(0);
    }

    fn maintain(&self, process: &Process) {
        if let Ok(mut lease) = process.lease.try_borrow_mut() {
            let _ = lease.maintain();
        }
        if self.removed == Some(Guard::Ceiling) {
            process.issuer.cursor.extend(Position(u64::MAX));
        }
    }

    fn issue(&self, process: &Process) -> bool {
        let issuer = &process.issuer;
        let count = if self.roll(2) == 0 { 1 } else { 1 + self.roll(issuer.sequencer.burst()) };
        let Some(allocation) = issuer.issue(count).ok() else {
            return false;
        };
        for position in (allocation.position.0..).take(count as usize) {
            if !self.issued.borrow_mut().insert((allocation.worker, position)) {
                self.has_repeated.set(true);
            }
        }
        true
    }

    /// Ends the faults, lets every reservation run out, and counts the processes that can issue.
    fn recover(&self) -> usize {
        self.is_reliable.set(true);
        let processes = self.processes.borrow().clone();
        processes.iter().for_each(|process| process.skew_ms.set(0));
        for _ in 0..MAX_SKEW_MS as u64 + 3 * self.timing.lease {
            self.pass_time(1);
            processes.iter().for_each(|process| self.maintain(process));
        }
        processes.iter().filter(|process| process.issuer.issue(1).is_ok()).count()
    }
}

/// Plays one schedule, and returns how many ids it issued.
fn play(seed: u64, faults: Faults, removed: Option<Guard>) -> Result<usize, String> {
    let world = Rc::new(World::new(seed, faults, removed));
    WORLD.set(Some(world.clone()));
    let count = 2 + world.roll(5) as usize;
    world.processes.replace((0..count).map(|_| world.boot()).collect());
    world.pass_time(0);
    (0..STEPS).for_each(|_| world.step());

    let replay = format!("replay it with ORDERFLAKE_SEED={seed}");
    if world.has_repeated.get() {
        return Err(format!("an id repeated; {replay}"));
    }
    if world.recover() != count.min(world.timing.workers.len()) {
        return Err(format!("issuing did not resume; {replay}"));
    }
    Ok(world.issued.borrow().len())
}

pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[rstest]
fn no_id_repeats_and_issuing_resumes(
    #[values(Faults::SkewedClocks, Faults::LossyStore)] faults: Faults,
) {
    let (first, schedules) = (setting("ORDERFLAKE_SEED", 0), setting("ORDERFLAKE_SCHEDULES", 2000));
    let seeds = first..first + schedules;
    let ids: usize = seeds.clone().map(|seed| play(seed, faults, None).unwrap()).sum();
    println!("{faults:?}, seeds {seeds:?}: {ids} ids, none repeated");
    assert!(ids > 0);
}

#[rstest]
#[case(Faults::SkewedClocks, Guard::Ceiling)]
#[case(Faults::SkewedClocks, Guard::Versions)]
#[case(Faults::LossyStore, Guard::Quarantine)]
fn the_simulation_notices_a_missing_guard(#[case] faults: Faults, #[case] removed: Guard) {
    let outcomes = (0..300).map(|seed| play(seed, faults, Some(removed)));
    let repeats = outcomes.filter(|o| o.as_ref().is_err_and(|e| e.contains("repeated"))).count();
    println!("without the {removed:?} guard, an id repeated in {repeats} of 300 schedules");
    assert!(repeats > 0);
}

#[test]
fn a_seed_always_plays_the_same() {
    let ids = || (0..20).map(|seed| play(seed, Faults::SkewedClocks, None)).collect::<Vec<_>>();
    assert_eq!(ids(), ids());
}
