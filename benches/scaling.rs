//! What ten times the job costs in time and in memory.

use std::hint::black_box;
use std::task::{Context, Waker};
use std::time::{Duration, Instant};

use orderflake::{
    Catalog, Fields, FileStore, Format, Layout, MemoryStore, OrderGenerator, Result, Store, admin,
};

/// The best of several runs' milliseconds, and the most bytes that this thread had on the heap.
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

/// It comes first, while the process has nothing else in memory.
fn report_tenants() -> Result<()> {
    let store = MemoryStore::new();
    let start =
        |tenant: u32| builder(&store, "SO-{counter:6}").namespace(tenant.to_string()).build();
    let tenants: Vec<_> = (0..5000).map(start).collect::<Result<_>>()?;
    // Each asks for its first count at once.
    tenants.iter().for_each(|orders| _ = orders.try_generate(&Fields::new()));
    tenants.iter().try_for_each(|orders| orders.generate(&Fields::new()).map(drop))?;
    let status = std::fs::read_to_string("/proc/self/status").map_err(orderflake::Error::store)?;
    for line in
        status.lines().filter(|line| line.starts_with("Threads") || line.starts_with("VmHWM"))
    {
        println!("5,000 tenants: {line}");
    }
    Ok(())
}

fn main() -> Result<()> {
    if cfg!(target_os = "linux") {
        report_tenants()?;
    }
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

    let by_prefix = |index| format!("S{index:03}-{{date}}-{{counter:5}}");
    let by_suffix = |index| format!("INV-{{counter:4+}}/S{}", 1000 + index);
    report("build a catalog of n formats", 100, |n| drop(black_box(catalog(n, by_prefix))));
    report("the same, told apart after a growing count", 100, |n| {
        drop(black_box(catalog(n, by_suffix)))
    });
    let catalogs = [100, 1000].map(|n| catalog(n, by_prefix));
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
    report_stores()
}

fn catalog(formats: usize, template: fn(usize) -> String) -> Catalog {
    (0..formats).fold(Catalog::new(), |all, index| {
        all.with(index.to_string(), Format::new(template(index)).unwrap()).unwrap()
    })
}

fn builder(store: &(impl Store + Clone), template: &str) -> orderflake::GeneratorBuilder<Format> {
    OrderGenerator::builder(Format::new(template).unwrap()).store(store.clone())
}

/// A copy of a store, so that each run starts alike.
fn copy(export: &str) -> MemoryStore {
    let store = MemoryStore::new();
    admin::import(store.clone(), None, export.as_bytes()).unwrap();
    store
}

fn report_stores() -> Result<()> {
    let folder = tempfile::tempdir().map_err(orderflake::Error::store)?;
    let folders = [1000, 10_000].map(|namespaces| {
        let store = FileStore::open(folder.path().join(namespaces.to_string())).unwrap();
        for tenant in 0..namespaces {
            let orders = builder(&store, "{counter:4}").namespace(tenant.to_string()).build();
            orders.unwrap().generate(&Fields::new()).unwrap();
        }
        store
    });
    report("status and export of n namespaces in a folder", 1000, |n| {
        let store = &folders[n / 10_000];
        black_box((
            admin::status(store.clone(), None).unwrap(),
            admin::export(store.clone(), None).unwrap(),
        ));
    });

    let shop = |shop: usize| Fields::new().with("shop", shop);
    let shops = [100, 1000].map(|shops| {
        let store = MemoryStore::new();
        for shop in 0..shops {
            builder(&store, &format!("S{shop:03}-{{counter:4}}")).build().unwrap();
        }
        admin::export(store, None).unwrap()
    });
    report("merge n shops' templates into one, and issue for each", 100, |n| {
        let merged =
            builder(&copy(&shops[n / 1000]), "S{shop:3}-{counter:4,per=shop}").build().unwrap();
        (0..n).for_each(|index| _ = black_box(merged.generate(&shop(index)).unwrap()));
    });

    let (store, fields) = (MemoryStore::new(), Fields::new());
    let orders = builder(&store, "{counter:12}").max_wait(Duration::from_secs(600)).build()?;
    report("cancel every other of n waiting calls", 16_000, |n| {
        let mut calls: Vec<_> =
            (0..n).map(|_| Some(Box::pin(orders.generate_async(&fields)))).collect();
        for call in calls.iter_mut().flatten() {
            let _ = call.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        }
        // This one is answered last, so the others have their counts when they are cancelled.
        orders.start_count_at(0, &fields).unwrap();
        calls.iter_mut().step_by(2).for_each(|call| *call = None);
    });

    let per_shop = "{shop:6}-{counter:4,per=shop}";
    let stores = [10_000, 100_000].map(|shops| {
        let store = MemoryStore::new();
        let orders = builder(&store, per_shop).build().unwrap();
        (0..shops).for_each(|index| _ = orders.generate(&shop(index)).unwrap());
        store
    });
    report("start with `existing`, beside n counts", 10_000, |n| {
        black_box(builder(&stores[n / 100_000], per_shop).existing().build().unwrap());
    });
    Ok(())
}
