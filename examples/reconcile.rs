//! Matches the payments of a bank's CSV export to the orders that await payment.
//!
//! The shop's older orders have bare numbers, which no text can make certain. The amount settles
//! such a doubt.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;

use orderflake::{Catalog, Format, Mention};

/// Each order with what it costs, in cents.
const ORDERS: [(&str, u64); 8] = [
    ("727", 3500),
    ("1050", 8000),
    ("SO-00007", 4000),
    ("SO-00072", 2500),
    ("SO-00427", 1250),
    ("SO-00428", 9900),
    ("SO-00429", 100),
    ("SO-00431", 7000),
];

const STATEMENT: &str = r#"Date,Memo,Amount
2026-12-01,rent SO427,12.50
2026-12-02,"so 00428, SO-00?21429",100.00
2026-12-03,SO-0007 2 tickets,40.00
2026-12-04,SO-00431,7.00
2026-12-05,SO-00430,15.00
2026-12-06,Potting soil 100 litres,8.99
2026-12-07,order 727 thanks,35.00
2026-12-08,1050 Wien,19.00
"#;

#[derive(serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Payment {
    memo: String,
    amount: String,
}

/// What one memo says.
#[derive(Default)]
struct Clues {
    certain: BTreeSet<String>,
    doubtful: BTreeSet<String>,
    near_misses: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let formats = Catalog::new()
        .with("orders", Format::new("SO-{counter:5}")?)?
        .with("older orders", Format::new("{counter:1+}")?)?;
    let unpaid = BTreeMap::from(ORDERS);
    let finder = formats.finder().known(|number| unpaid.contains_key(number));

    for payment in csv::Reader::from_reader(STATEMENT.as_bytes()).deserialize() {
        let Payment { memo, amount } = payment?;
        let mut clues = Clues::default();
        for mention in finder.mentions(&memo) {
            match mention {
                Mention::Number(found) if found.is_certain() => {
                    clues.certain.insert(found.parts().number().to_string());
                }
                Mention::Number(found) => {
                    let readings = found.other_readings().iter().chain([found.parts().number()]);
                    clues.doubtful.extend(readings.map(ToString::to_string));
                }
                Mention::NearMiss(miss) => clues.near_misses.push(miss.text().into()),
            }
        }
        println!("{memo:<24} {amount:>7}  {}", settle(clues, &amount, &unpaid));
    }
    Ok(())
}

/// The memo says which orders may be meant; only the amount says that they are paid.
fn settle(clues: Clues, amount: &str, unpaid: &BTreeMap<&str, u64>) -> String {
    let Clues { certain, doubtful, near_misses } = clues;
    let due = |orders: &[&str]| {
        let cents: u64 = orders.iter().map(|&number| unpaid[number]).sum();
        format!("{}.{:02}", cents / 100, cents % 100)
    };
    let certain = Vec::from_iter(certain.iter().map(String::as_str));
    let doubtful =
        Vec::from_iter(doubtful.iter().map(String::as_str).filter(|n| !certain.contains(n)));

    let with_one_more = doubtful.iter().map(|&number| [&certain[..], &[number]].concat());
    let choices = with_one_more.chain([certain.clone()]).filter(|orders| !orders.is_empty());
    match &Vec::from_iter(choices.filter(|orders| due(orders) == amount))[..] {
        _ if !near_misses.is_empty() => format!("review: no open order is {near_misses:?}"),
        [orders] => format!("pays {}", orders.join(" and ")),
        _ if !doubtful.is_empty() => format!("review: may be {}", doubtful.join(" or ")),
        _ if certain.is_empty() => "no order".into(),
        _ => format!("review: {} is due for {}", due(&certain), certain.join(" and ")),
    }
}
