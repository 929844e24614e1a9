//! Formats that have every kind of token between them.

use std::sync::LazyLock;

use orderflake::{Catalog, Format, Layout, ScrambleKey};

const TEMPLATES: [&str; 10] = [
    "{date}{buyer:last4}{snowflake}",
    "{date:%y%m%d}{buyer:last2}{serial}{check}",
    "{date:%y%j%H%M%S%3f}-{worker}-{sequence}{check:luhn}",
    "{date:%m%d %H}/{worker}{snowflake:base32}{check}",
    "{c:web=W|app=A}{date:%y%m}{serial:base32,scrambled}",
    "{a:text2}{date:%Y}{b:hash3}{serial}{check:mod97}",
    "ЗАКАЗ-{date:%d.%m.%y}-{a:mod32}-{counter:4}",
    "订单{{{counter:6,scrambled}}}",
    "U{date:%y}{uuid:base32}",
    "{counter:3}",
];

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let layout = Layout::sized(100, 10_000).unwrap();
    let catalog = TEMPLATES.into_iter().try_fold(Catalog::new(), |catalog, template| {
        catalog.with(template, Format::builder(template).zone("+05:45").layout(layout).build()?)
    });
    catalog.unwrap().with_key(&ScrambleKey::from_bytes(&[7; 32]))
});
