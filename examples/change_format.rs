//! Changes the order format while old numbers still parse, and gives each payment attempt a
//! reference that leads back to its order.

use std::error::Error;

use orderflake::{Catalog, Fields, Format, Layout, Limit, MemoryStore, OrderGenerator};

fn main() -> Result<(), Box<dyn Error>> {
    let layout = Layout::sized(10, 1000)?;
    let format = |template| Format::builder(template).zone("Europe/Berlin").layout(layout).build();
    let last_year =
        Format::builder("{date}{buyer:last4}{snowflake}").zone("Europe/Berlin").build()?;
    let order = format("{date:%y%m%d}{serial}{check}")?;
    let payment = format("P{date:%y%m%d}{serial}{attempt:2}{check}")?;
    payment.check_fits(&Limit::preset("authorize-net")?)?;

    // The catalog would refuse a new format that could print an old number.
    let catalog = Catalog::new()
        .with("last year", last_year)?
        .with("order", order.clone())?
        .with("payment", payment.clone())?;
    println!("{}\n", catalog.parse("2025110296150110611346230739181")?);

    // A new layout needs a new namespace.
    let orders =
        OrderGenerator::builder(order.clone()).store(MemoryStore::new()).namespace("v2").build()?;
    let number = orders.generate(&Fields::new())?;
    println!("{}\n", catalog.parse(&number)?);

    // Gateways want a new reference for each attempt: the order's own id, printed another way.
    let id = number.snowflake().ok_or("this format has snowflakes")?;
    let reference = payment.render(id, &Fields::new().with("attempt", 2))?;
    let paid = catalog.parse(&reference)?;
    println!("{paid}\n");

    let paid_for = order.render(paid.snowflake().ok_or("so has this one")?, &Fields::new())?;
    assert_eq!(paid_for, number);
    println!("{reference} pays for order {paid_for}");
    Ok(())
}
