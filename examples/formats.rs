//! Common formats, each with a fresh number explained.

use orderflake::{Fields, Format, Layout, MemoryStore, OrderGenerator};

const TWENTY_DIGITS: &str = "{date:%y%m%d}{buyer:last2}{serial}{check}";

fn main() -> orderflake::Result<()> {
    let (buyer, nobody) = (Fields::new().with("buyer", 90_417_321), Fields::new());
    show("{date}{buyer:last4}{snowflake}", Layout::classic(), &buyer)?;
    show(TWENTY_DIGITS, Layout::sized(100, 10_000)?, &buyer)?;
    show(TWENTY_DIGITS, Layout::sized(10, 100_000)?, &buyer)?;
    show("{date:%y%m%d}{serial}{check}", Layout::sized(4, 25)?, &nobody)?;
    show("{date:%Y%m%d%H%M%S}{serial:4}", Layout::sized(10, 1000)?, &nobody)?;

    let company = Fields::new().with("user", 90_417_321).with("company", 7);
    show("{date}{user:last2}{company:3}{counter:4,per=company}", Layout::default(), &company)
}

fn show(template: &str, layout: Layout, fields: &Fields<'_>) -> orderflake::Result<()> {
    let format = Format::builder(template).zone("Asia/Shanghai").layout(layout).build()?;
    let orders = OrderGenerator::builder(format.clone()).store(MemoryStore::new()).build()?;

    print!("{template}: {} characters", format.length());
    if let Some(layout) = format.layout() {
        print!(", {} workers at {} a second each", layout.workers(), layout.per_second());
    }
    println!("\n\n{}\n", format.parse(&orders.generate(fields)?)?);
    Ok(())
}
