//! The gate's atomics under loom: every order that the memory model allows, up to two preemptions.

use loom::sync::Arc;
use loom::sync::atomic::AtomicU64;
use loom::thread;

use self::gate::{Gate, Ticket};
use crate::generate::pace::{self, Position};

#[path = "../gate.rs"]
#[allow(clippy::duplicate_mod, reason = "the same source again, on loom's atomics")]
#[allow(dead_code, reason = "a peek decides nothing")]
mod gate;

/// Runs `keeper` against two threads that issue from worker 1's positions `10..ceiling`, and
/// gives `check` what the keeper returned and the ids that were issued.
fn explore<T: 'static>(ceiling: u64, keeper: fn(&Gate) -> T, check: fn(T, &[(u32, u64)])) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(2);
    model.check(move || {
        let gate = Arc::new(Gate::default());
        gate.open(1, Position(10), Position(ceiling));
        let callers = [(); 2].map(|()| {
            let gate = gate.clone();
            thread::spawn(move || gate.issue(1, Some).ok())
        });
        let outcome = keeper(&gate);
        let tickets = callers.into_iter().filter_map(|caller| caller.join().unwrap());
        let ids: Vec<_> = tickets.map(|Ticket { worker, position }| (worker, position.0)).collect();
        assert!(ids.len() < 2 || ids[0] != ids[1]);
        check(outcome, &ids);
    });
}

#[test]
fn issuing_stops_at_the_ceiling() {
    explore(11, |_| (), |(), ids| assert_eq!(ids, [(1, 10)]));
}

#[test]
fn a_closed_gate_issues_nothing() {
    let close_twice =
        |gate: &Gate| (gate.close().is_some(), gate.close(), gate.issue(1, Some).ok());
    explore(20, close_twice, |outcome, _| assert_eq!(outcome, (true, None, None)));
}

#[test]
fn issuing_against_a_renewal() {
    let check = |(), ids: &[_]| assert!(ids.contains(&(1, 10)) && ids.iter().all(|id| id.1 < 12));
    explore(11, |gate| gate.extend(Position(12)), check);
}

#[test]
fn issuing_against_a_release_stays_below_what_is_given_back() {
    explore(20, Gate::close, |closed, ids| {
        let (_, Position(given_back_from)) = closed.unwrap();
        assert!(ids.iter().all(|&(_, position)| position < given_back_from));
    });
}

/// The new interval starts at or next to the old position, so a stale swap can succeed on it.
fn move_on<const WORKER: u32, const FLOOR: u64>(gate: &Gate) -> (u64, u32, u64) {
    let (_, Position(spent)) = gate.close().unwrap();
    let floor = if WORKER == 1 { FLOOR.max(spent) } else { FLOOR };
    gate.open(WORKER, Position(floor), Position(floor + 1));
    (spent, WORKER, floor)
}

#[test]
fn issuing_against_a_change_of_worker_stays_within_each_interval() {
    for keeper in [move_on::<2, 10>, move_on::<2, 9>, move_on::<2, 11>, move_on::<1, 10>] {
        explore(20, keeper, |(spent, worker, floor), ids| {
            for &id in ids {
                assert!(
                    id == (worker, floor) || (id.0 == 1 && (10..spent).contains(&id.1)),
                    "{id:?}"
                );
            }
        });
    }
}
