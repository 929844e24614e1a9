//! Defines a template, issues numbers from several threads, and parses one back.

use std::thread;

use orderflake::{Fields, FileStore, Format, Layout, OrderGenerator};

fn main() -> orderflake::Result<()> {
    let format = Format::builder("{date:%y%m%d}{buyer:last2}{serial}{check}")
        .zone("Asia/Shanghai")
        .layout(Layout::sized(100, 10_000)?)
        .build()?;
    // In production, choose a folder that outlives deployments.
    let store = FileStore::open("target/order-state")?;
    let orders = OrderGenerator::builder(format.clone()).store(store).build()?;

    let tills = [90_417_321, 5_550_187, 42, 77_001_963].map(|buyer| {
        let orders = orders.clone();
        (buyer, thread::spawn(move || orders.generate(&Fields::new().with("buyer", buyer))))
    });
    let mut numbers = Vec::new();
    for (buyer, till) in tills {
        let number = till.join().expect("generating does not panic")?;
        println!("buyer {buyer:>8}: {number}");
        numbers.push(number);
    }

    let read_aloud = numbers[0].grouped();
    println!("\nThe first buyer rings up and says {read_aloud}:\n");
    println!("{}", format.parse(&read_aloud)?);
    Ok(())
}
