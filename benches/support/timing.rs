//! Times several contenders in turn, so that all of them meet the same machine.

use std::hint::{black_box, spin_loop};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// Under the 4,096 ids that the classic layout allows in a millisecond.
pub const BURST: usize = 2000;

const ROUNDS: usize = 401;

/// Long enough for every generator to reach a fresh millisecond.
const REST: Duration = Duration::from_micros(1200);

/// Runs one burst, and gives the nanoseconds for each item in it.
pub type Contender<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// A contender whose every call makes `items` items.
pub fn in_batches<'a, T>(items: usize, mut call: impl FnMut() -> T + 'a) -> Contender<'a> {
    Box::new(move || {
        let started = Instant::now();
        for _ in 0..BURST / items {
            black_box(&call());
        }
        started.elapsed().as_nanos() as f64 / BURST as f64
    })
}

pub fn one_by_one<'a, T>(call: impl FnMut() -> T + 'a) -> Contender<'a> {
    in_batches(1, call)
}

/// Two threads share the burst. The time is from the first start to the last finish.
pub fn on_two_threads<'a, T>(call: impl Fn() -> T + Sync + 'a) -> Contender<'a> {
    Box::new(move || {
        let ready = AtomicUsize::new(0);
        let half = || {
            // A thread that starts on a cold core would time its cache misses.
            for _ in 0..BURST / 10 {
                black_box(&call());
            }
            ready.fetch_add(1, Ordering::SeqCst);
            while ready.load(Ordering::SeqCst) < 2 {
                spin_loop();
            }
            let started = Instant::now();
            for _ in 0..BURST / 2 {
                black_box(&call());
            }
            (started, Instant::now())
        };
        let (a, b) = thread::scope(|scope| {
            let other = scope.spawn(half);
            (half(), other.join().unwrap())
        });
        (a.1.max(b.1) - a.0.min(b.0)).as_nanos() as f64 / BURST as f64
    })
}

/// Each contender's median.
pub fn race<const N: usize>(mut contenders: [Contender<'_>; N]) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            // Spinning keeps the core awake.
            let rested = Instant::now() + REST;
            while Instant::now() < rested {
                spin_loop();
            }
            samples.push(contender());
        }
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2]
    })
}
