//! Numbers a second from one thread, for each scheme and, for counters, each store.

#[path = "../tests/support/basics.rs"]
mod basics;
#[path = "../tests/support/servers.rs"]
mod servers;

use std::hint::black_box;
use std::time::{Duration, Instant};

use basics::format;
use orderflake::{
    Fields, GeneratorBuilder, MemoryStore, OrderGenerator, Result, ScrambleKey, store,
};
use servers::Site;

fn report(name: &str, builder: GeneratorBuilder<orderflake::Format>) -> Result<()> {
    let orders = builder.build()?;
    let (started, mut numbers) = (Instant::now(), 0);
    while started.elapsed() < Duration::from_secs(3) {
        for _ in 0..100 {
            black_box(orders.generate(&Fields::new())?);
        }
        numbers += 100;
    }
    println!("{name:<40}{:>12.0}", f64::from(numbers) / started.elapsed().as_secs_f64());
    Ok(())
}

/// A call that would have to wait is one that `try_generate` refuses.
fn report_waits(name: &str, builder: GeneratorBuilder<orderflake::Format>) -> Result<()> {
    const CALLS: u32 = 100_000;
    let orders = builder.counter_block(1000).build()?;
    orders.generate(&Fields::new())?;
    let mut waits = 0;
    for call in 0..CALLS {
        if call % 20 == 0 {
            // Time that a stall has lost is not made up in a burst.
            let resume = Instant::now() + Duration::from_millis(1);
            while Instant::now() < resume {
                std::thread::yield_now();
            }
        }
        if orders.try_generate(&Fields::new()).is_err() {
            waits += 1;
            orders.generate(&Fields::new())?;
        }
    }
    println!("{name}: {waits} waits in {} blocks, at 20,000 a second", CALLS / 1000);
    Ok(())
}

fn main() -> Result<()> {
    let key = ScrambleKey::from_bytes(&[7; 32]);
    let orders = |template| OrderGenerator::builder(format(template).with_key(&key));
    // With little lead to borrow, the rate is one that could be kept up.
    let lead = Duration::from_millis(20);
    let snowflakes = |template| orders(template).store(MemoryStore::new()).max_lead(lead);
    report("snowflake, classic layout", snowflakes("{date}{snowflake}"))?;
    report("scrambled serial", snowflakes("{date}{serial:scrambled}"))?;
    report("UUID", orders("{date}{uuid}"))?;

    for (name, start) in [
        ("file", Site::folder as fn() -> Site),
        ("Redis", Site::redis),
        ("PostgreSQL", Site::postgres),
    ] {
        let site = start();
        for block in [1, 1000] {
            let counter = orders("{date}{counter:9}").store(store::open(site.location())?);
            report(&format!("counter, {name}, blocks of {block}"), counter.counter_block(block))?;
        }
        report_waits(name, orders("{date}{counter:9}").store(store::open(site.location())?))?;
    }
    Ok(())
}
