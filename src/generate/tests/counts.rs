//! Seeded schedules of faults, played against the real `CountState` and its writes.
//!
//! As in `simulation`, the rest of the world takes its steps inside each call to the store.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::task::Waker;

use fastrand::Rng;
use rstest::rstest;

use super::network::{Network, Write, no_answer};
use super::simulation::setting;
use crate::error::Result;
use crate::generate::counter::queue::{Request, Ticket};
use crate::generate::counter::state::CountState;
use crate::namespace::Setting;
use crate::store::{Increment, Key, Record, Store, Version};
use crate::token::AllowedCounts;

const STEPS: usize = 200;
const MAX_NESTING: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Faults {
    /// Callers still time out and cancel, and processes still race.
    None,
    /// Also crashes, raises and their undoing, give-backs, lost replies, and late or repeated writes.
    All,
    IgnoredVersions,
    ResentAdds,
}

#[derive(Default)]
struct Process {
    state: RefCell<CountState>,
    callers: RefCell<Vec<(Ticket, Request)>>,
    is_writing: Cell<bool>,
    /// Otherwise it uses the default of `Store::add`.
    adds_on_server: bool,
}

struct World {
    faults: Faults,
    allowed: AllowedCounts,
    key: Key,
    rng: RefCell<Rng>,
    nesting: Cell<u8>,
    network: RefCell<Network>,
    late_adds: RefCell<Vec<Increment>>,
    /// The record's version now, and all that it has had.
    versions: RefCell<(Option<Version>, HashSet<Version>)>,
    processes: RefCell<Vec<Rc<Process>>>,
    issued: RefCell<BTreeSet<u64>>,
    violations: RefCell<BTreeSet<&'static str>>,
}

thread_local! {
    /// A `Store` must be `Send`, so it reaches its thread's world through here.
    static WORLD: RefCell<Option<Rc<World>>> = const { RefCell::new(None) };
}

fn call<T>(request: impl FnOnce(&World) -> T) -> T {
    let world = WORLD.with_borrow(Option::clone).unwrap();
    world.interleave_steps();
    let answer = request(&world);
    world.check_version();
    world.interleave_steps();
    answer
}

struct Swaps;

impl Store for Swaps {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        call(|world| {
            if world.fails(24) {
                Err(no_answer())
            } else {
                Ok(world.network.borrow().records.get(key).cloned())
            }
        })
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        let write = Write { key: key.clone(), expected, new: new.clone() };
        let send = |world: &World| match (world.faults, &mut *world.network.borrow_mut()) {
            (Faults::None, network) => Ok(network.apply(write.clone())),
            (_, network) => network.apply_unreliably(write.clone(), &mut world.rng.borrow_mut()),
        };
        // A client may send a swap again, and then reports only the second reply.
        call(send)
            .or_else(|error| if call(|world| world.fails(2)) { Err(error) } else { call(send) })
    }
}

struct Adds;

impl Store for Adds {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        Swaps.read(key)
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        Swaps.swap(key, expected, new)
    }

    fn add(&self, _: &Key, increment: &Increment) -> Result<u64> {
        call(|world| {
            let is_late = world.fails(12);
            if is_late || world.faults == Faults::ResentAdds {
                world.late_adds.borrow_mut().push(*increment);
            }
            let last = if is_late { None } else { Some(world.add(increment)) };
            last.filter(|_| !world.fails(12)).ok_or_else(no_answer)
        })
    }
}

impl World {
    fn roll(&self, sides: u64) -> u64 {
        self.rng.borrow_mut().u64(..sides)
    }

    fn fails(&self, one_in: u64) -> bool {
        self.faults != Faults::None && self.roll(one_in) == 0
    }

    fn boot(&self) -> Rc<Process> {
        let block = if self.roll(2) == 0 { 1 } else { 1 + self.roll(8) };
        Rc::new(Process {
            state: CountState::new(self.allowed, block).into(),
            adds_on_server: self.roll(2) == 0,
            ..Process::default()
        })
    }

    fn add(&self, increment: &Increment) -> u64 {
        let records = &mut self.network.borrow_mut().records;
        let (last, new) = increment.apply(&self.key, records.get(&self.key)).unwrap();
        records.extend(new.map(|record| (self.key.clone(), record)));
        last
    }

    fn require(&self, holds: bool, violation: &'static str) {
        self.violations.borrow_mut().extend((!holds).then_some(violation));
    }

    fn check_version(&self) {
        let (current, seen) = &mut *self.versions.borrow_mut();
        let version = self.network.borrow().records.get(&self.key).map(Record::version);
        if std::mem::replace(current, version) != version {
            self.require(seen.insert(version.unwrap()), "a version recurred");
        }
    }

    fn issue(&self, counts: impl IntoIterator<Item = u64>) {
        for count in counts {
            self.require(self.issued.borrow_mut().insert(count), "a count repeated");
            self.require(
                self.allowed.count_within(&(count..count + 1)) == 1,
                "a count is out of range",
            );
        }
    }

    fn interleave_steps(&self) {
        if self.nesting.get() < MAX_NESTING && self.roll(4) == 0 {
            self.nesting.update(|depth| depth + 1);
            (0..self.roll(12)).for_each(|_| self.step());
            self.nesting.update(|depth| depth - 1);
        }
    }

    fn step(&self) {
        let index = self.roll(self.processes.borrow().len() as u64) as usize;
        let process = self.processes.borrow()[index].clone();
        match self.roll(100) {
            90.. if self.faults == Faults::None => {}
            90..94 => self.network.borrow_mut().deliver_a_late_write(&mut self.rng.borrow_mut()),
            94..99 => _ = self.late_adds.borrow_mut().pop().map(|late| self.add(&late)),
            99.. => self.processes.borrow_mut()[index] = self.boot(),
            0..10 => self.issue(process.state.borrow_mut().take_spare()),
            10..35 => self.submit(&process),
            35..60 => self.finish_call(&process),
            _ => self.write(&process),
        }
        self.check_version();
    }

    fn submit(&self, process: &Process) {
        let request = match self.roll(3) {
            _ if self.fails(5) => Request::Release,
            _ if self.fails(6) => {
                let count = 1 + self.roll(self.allowed.end() / 2 + 1);
                let settings = [Setting::AtLeast(count), Setting::Exactly(count), Setting::Rewrite];
                Request::Set(settings[self.roll(3) as usize])
            }
            0 => Request::Draw(1 + self.roll(12)),
            _ => Request::Draw(1),
        };
        let caller = Waker::noop().clone();
        let ticket = process.state.borrow_mut().submit(request, Some(caller));
        process.callers.borrow_mut().push((ticket, request));
    }

    fn finish_call(&self, process: &Process) {
        let (mut state, mut callers) = (process.state.borrow_mut(), process.callers.borrow_mut());
        let Some(index) = self.rng.borrow_mut().choice(0..callers.len()) else { return };
        let (ticket, request) = callers.swap_remove(index);
        match self.roll(8) {
            0 => return state.cancel(ticket),
            1 if state.queue.has_caller(ticket) => state.time_out(ticket, request),
            _ => {}
        }
        match state.queue.poll(ticket, Waker::noop()) {
            None => callers.push((ticket, request)),
            Some(Ok(counts)) if self.roll(8) == 0 => state.put_back(counts),
            Some(Ok(counts)) => {
                let wanted = if let Request::Draw(amount) = request { amount } else { 0 };
                self.require(counts.len() == wanted && counts.iter().is_sorted(), "a wrong draw");
                self.issue(counts.iter());
            }
            Some(Err(_)) => {}
        }
    }

    fn write(&self, process: &Process) {
        if process.is_writing.replace(true) {
            return;
        }
        let write = process.state.borrow_mut().next_write();
        if let Some(write) = write {
            let store: &dyn Store = if process.adds_on_server { &Adds } else { &Swaps };
            let result = write.send(store, &self.key).map(|(outcome, _)| outcome);
            process.state.borrow_mut().finish(write, result);
        }
        process.is_writing.set(false);
    }

    /// Lets each process finish its writes, then issues whatever it holds.
    fn drain(&self) {
        self.nesting.set(MAX_NESTING);
        for process in self.processes.take() {
            for _ in 0..STEPS * 10 {
                if process.state.borrow().has_work() {
                    self.write(&process);
                }
            }
            let mut state = process.state.borrow_mut();
            self.require(!state.has_work(), "a caller was never answered");
            process.callers.take().into_iter().for_each(|(ticket, _)| state.cancel(ticket));
            self.issue(std::iter::from_fn(|| state.take_spare()));
        }
    }
}

/// Plays one schedule, and returns how many counts it issued and which rules it broke.
fn play(seed: u64, faults: Faults) -> (usize, BTreeSet<&'static str>) {
    let (mut rng, mut network) = (Rng::with_seed(seed), Network::default());
    network.ignores_versions = faults == Faults::IgnoredVersions;
    let (start, step) = if rng.bool() { (1, 1) } else { (rng.u64(1..20), rng.u64(1..4)) };
    let allowed = AllowedCounts::new(start, rng.u64(20..1000), step);
    let world = Rc::new(World {
        faults,
        allowed: allowed.unwrap(),
        key: Key::new("shop", "count"),
        rng: rng.into(),
        nesting: 0.into(),
        network: network.into(),
        late_adds: Default::default(),
        versions: Default::default(),
        processes: Default::default(),
        issued: Default::default(),
        violations: Default::default(),
    });
    WORLD.set(Some(world.clone()));
    world.processes.replace((0..1 + world.roll(4)).map(|_| world.boot()).collect());
    (0..STEPS).for_each(|_| world.step());
    world.drain();

    let issued = world.issued.take();
    let has_gap = issued.last().is_some_and(|&last| last != world.allowed.nth(issued.len() as u64));
    world.require(!has_gap || faults != Faults::None, "a gap");
    (issued.len(), world.violations.take())
}

#[rstest]
fn no_count_repeats_and_only_a_fault_leaves_a_gap(
    #[values(Faults::None, Faults::All)] faults: Faults,
) {
    let (first, schedules) = (setting("ORDERFLAKE_SEED", 0), setting("ORDERFLAKE_SCHEDULES", 2000));
    let mut counts = 0;
    for seed in first..first + schedules {
        let (issued, violations) = play(seed, faults);
        assert!(violations.is_empty(), "{violations:?}; replay it with ORDERFLAKE_SEED={seed}");
        counts += issued;
    }
    println!("{faults:?}, {schedules} schedules: {counts} counts, none repeated");
    assert!(counts > 0);
}

#[rstest]
fn the_simulation_notices_a_store_that_breaks_its_contract(
    #[values(Faults::IgnoredVersions, Faults::ResentAdds)] faults: Faults,
) {
    let repeats =
        (0..500).filter(|&seed| play(seed, faults).1.contains("a count repeated")).count();
    println!("with {faults:?}, a count repeated in {repeats} of 500 schedules");
    assert!(repeats > 0);
}
