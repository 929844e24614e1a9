//! How often `find` is right and wrong: on made-up digits, prose and memos, from a seed, and on the
//! public bank statements in `ORDERFLAKE_PUBLIC_DATA`.

#[path = "../tests/support/memos.rs"]
mod memos;

use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use memos::{Shop, TEMPLATES, numbers_in, really_spells, recipes, statements};
use orderflake::{Format, Found, Layout, Result};

const MEMOS: usize = 20_000;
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

fn print_memo_table() {
    println!("\n{MEMOS} texts of each kind\n");
    println!("| template | whole | before a quantity | damaged: offered | certain | wrong |");
    println!("|---|---|---|---|---|---|");
    for template in TEMPLATES {
        let totals = Shop::new(template).measure(MEMOS);
        let shares = [totals.whole, totals.before_quantity, totals.offered, totals.matched]
            .map(|count| format!("{:.2}%", 100.0 * count as f64 / MEMOS as f64));
        println!("| `{template}` | {} | {} |", shares.join(" | "), totals.wrong.len());
        totals.wrong.iter().take(3).for_each(|text| eprintln!("wrong: {text:?}"));
    }
}

/// The best of seven runs.
fn time(job: impl Fn() -> usize) -> Duration {
    let run = |_| {
        let started = Instant::now();
        black_box(job());
        started.elapsed()
    };
    (0..7).map(run).min().unwrap_or_default()
}

fn print_statement_table() {
    let statements = statements();
    println!("\n{} public statements, with no known numbers and with 200\n", statements.len());
    println!("| template | certain | wrong | ms | known: certain | wrong | ms |");
    println!("|---|---|---|---|---|---|---|");
    for (format, open) in recipes() {
        let cells = [None, Some(&open)].map(|known| {
            let certain_in = |text| {
                let finds = match known {
                    Some(known) => numbers_in(&format, known, text),
                    None => format.find(text).collect(),
                };
                finds.into_iter().filter(Found::is_certain).map(move |found| (text, found))
            };
            let certain = || statements.iter().map(String::as_str).flat_map(certain_in);
            let wrong = certain().filter(|(text, found)| !really_spells(text, found)).count();
            let ms = time(|| certain().count()).as_secs_f64() * 1000.0;
            format!("{} | {wrong} | {ms:.1}", certain().count())
        });
        println!("| `{}` | {} |", format.template(), cells.join(" | "));
    }
}

fn text(patterns: &[&str]) -> String {
    let mut rng = Rng::with_seed(1);
    let lines: String = (0..LINES)
        .map(|_| format!("Please use {}, thanks.\n", rng.choice(patterns).unwrap()))
        .collect();
    lines.chars().map(|c| if c == '#' { rng.digit(10) } else { c }).collect()
}

fn main() -> Result<()> {
    let texts = KINDS.map(|(_, patterns)| text(patterns));
    println!("certain finds, and all finds, in {LINES} lines of each kind\n");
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
        let finds = texts.each_ref().map(|text| {
            let certain = format.find(text).filter(Found::is_certain).count();
            format!("{certain} of {}", format.find(text).count())
        });
        println!("| `{template}` | {} | {} |", format.length(), finds.join(" | "));
    }
    print_memo_table();
    print_statement_table();
    Ok(())
}
