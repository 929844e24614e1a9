//! What ten times the job costs in time and in memory.

use std::hint::black_box;
use std::time::Instant;

use orderflake::{Catalog, Fields, Format, Layout, MemoryStore, OrderGenerator, Result};

/// The best of several runs' milliseconds, and the most bytes on the heap.
fn cost(mut job: impl FnMut()) -> (f64, u64) {
    let bytes = allocation_counter::measure(&mut job).bytes_max;
    let mut run = || {
        let started = Instant::now();
        job();
        started.elapsed().as_secs_f64() * 1000.0
    };
    ((0..7).map(|_| run()).fold(f64::MAX, f64::min), bytes)
}

fn report(name: &str, size: usize, mut job: impl FnMut(usize)) {
    let [(small_ms, small_bytes), (large_ms, large_bytes)] =
        [size, 10 * size].map(|n| cost(|| job(n)));
    println!(
        "| {name} | {size} | {small_ms:.2} ms | {large_ms:.2} ms | {:.1} | {small_bytes} | {large_bytes} |",
        large_ms / small_ms
    );
}

fn main() -> Result<()> {
    println!("| job | n | time for n | for 10 n | ratio | heap bytes for n | for 10 n |");
    println!("|---|---|---|---|---|---|---|");

    // So many sequences that no run waits for the clock.
    let format = Format::builder("{date}{buyer:last4}{snowflake}");
    let format = format.layout(Layout::sized(1, 1_000_000_000)?).build()?;
    let orders = OrderGenerator::builder(format.clone()).store(MemoryStore::new()).build()?;
    let buyer = Fields::new().with("buyer", 90_417_321);
    report("generate and parse n numbers", 100_000, |n| {
        for _ in 0..n {
            black_box(format.parse(&orders.generate(&buyer).unwrap()).unwrap());
        }
    });
    let rows = vec![buyer; 10_000];
    report("a batch of n numbers", 1000, |n| drop(black_box(orders.generate_batch(&rows[..n]))));

    let catalog = |n| {
        let format = |index| Format::new(format!("S{index:03}-{{date}}-{{counter:5}}")).unwrap();
        (0..n)
            .fold(Catalog::new(), |all, index| all.with(format!("{index}"), format(index)).unwrap())
    };
    report("build a catalog of n formats", 100, |n| drop(black_box(catalog(n))));
    let catalogs = [catalog(100), catalog(1000)];
    report("parse 1,000 typed numbers in n formats", 100, |n| {
        for _ in 0..1000 {
            black_box(catalogs[n / 1000].parse("s099 20261225 00042").unwrap());
        }
    });

    let memo = format!("Paid 99.00 for Ref:{}, call +86 138 0013 8000. 谢谢\n", format.example());
    for (name, piece) in [("search n bytes of memos", &*memo), ("search n bytes of `2 `", "2 ")] {
        let text = piece.repeat(10_000_000 / piece.len() + 1);
        report(name, 1_000_000, |n| _ = black_box(format.find_in(&text.as_bytes()[..n]).count()));
    }
    Ok(())
}
