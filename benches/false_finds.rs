//! How often `find` fires on made-up text that is full of digits and holds no order number.

use fastrand::Rng;
use orderflake::{Format, Layout, Result};

const LINES: usize = 100_000;

/// Each `#` becomes a random digit.
const KINDS: [(&str, &[&str]); 3] = [
    ("phone", &["+86 1## #### ####", "+1 (###) ###-####", "+49 30 ########", "0##########"]),
    (
        "card",
        &["4### #### #### ####", "5###############", "3### ###### #####", "2###-####-####-####"],
    ),
    (
        "IBAN",
        &["DE## #### #### #### #### ##", "DE####################", "ES## #### #### #### #### ####"],
    ),
];

fn text(patterns: &[&str]) -> String {
    let mut rng = Rng::with_seed(1);
    let lines: String = (0..LINES)
        .map(|_| format!("Please use {}, thanks.\n", rng.choice(patterns).unwrap()))
        .collect();
    lines.chars().map(|c| if c == '#' { rng.digit(10) } else { c }).collect()
}

fn main() -> Result<()> {
    let texts = KINDS.map(|(_, patterns)| text(patterns));
    println!("finds in {LINES} lines of each kind\n");
    println!("| template | length | {} |", KINDS.map(|(name, _)| name).join(" | "));
    println!("|---|---|---|---|---|");
    let (small, large) = (Layout::sized(4, 25)?, Layout::sized(100, 10_000)?);
    for (template, layout) in [
        ("{counter:8}", small),
        ("{counter:7}{check}", small),
        ("{date:%y%m%d}{serial}", Layout::sized(40, 25)?),
        ("{date:%y%m%d}{serial}{check}", small),
        ("{date:%y%m%d}{buyer:last3}{serial}", large),
        ("{date:%y%m%d}{buyer:last2}{serial}{check}", large),
        ("{date:%y%m%d}{buyer:last1}{serial}{check:mod97}", large),
        ("SO{date:%y%m%d}{serial}{check}", small),
    ] {
        let format = Format::builder(template).layout(layout).build()?;
        let finds = texts.each_ref().map(|text| format.find(text).count().to_string());
        println!("| `{template}` | {} | {} |", format.length(), finds.join(" | "));
    }
    Ok(())
}
