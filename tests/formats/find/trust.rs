//! A certain find is never wrong, and doubt is not the usual answer.

use std::collections::BTreeSet;

use orderflake::{Found, Mention};
use rstest::rstest;
use serde::Deserialize;

use crate::basics::{NUMBER, format, twenty_digits};
use crate::memos::{Shop, TEMPLATES, numbers_in, really_spells, recipes, statements};

const MEMOS: usize = 1000;

/// A row of `memos.jsonl`, which is model-labelled.
#[derive(Debug, Deserialize)]
struct Labelled {
    template: String,
    text: String,
    known: Option<Vec<String>>,
    certain: BTreeSet<String>,
    offered: BTreeSet<String>,
    #[serde(default)]
    may_be_certain: BTreeSet<String>,
}

#[rstest]
fn labelled_memos_give_their_results(#[values("", "\n", "\r\n")] line_end: &str) {
    for line in include_str!("../../vectors/memos.jsonl").lines() {
        let row: Labelled = serde_json::from_str(line).unwrap();
        let (format, text) = (format(&row.template), format!("{}{line_end}", row.text));
        let mentions: Vec<_> = match &row.known {
            Some(known) => {
                format.finder().known(|n| known.iter().any(|k| k == n)).mentions(&text).collect()
            }
            None => format.finder().mentions(&text).collect(),
        };
        let (mut certain, mut offered) = (BTreeSet::new(), BTreeSet::new());
        for mention in &mentions {
            let others = match mention {
                Mention::Number(found) => {
                    let number = found.parts().number().to_string();
                    certain.extend(found.is_certain().then(|| number.clone()));
                    offered.insert(number);
                    found.other_readings()
                }
                Mention::NearMiss(near_miss) => near_miss.readings(),
            };
            offered.extend(others.iter().map(ToString::to_string));
        }
        assert_eq!(&certain - &row.may_be_certain, row.certain, "{line}");
        assert!(offered.is_superset(&row.offered), "{line}: {offered:?}");
    }
}

#[rstest]
fn no_cut_slip_or_prose_gives_a_wrong_certain_find(
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)] index: usize,
) {
    let (template, shop) = (TEMPLATES[index], Shop::new(TEMPLATES[index]));
    let totals = shop.measure(MEMOS);
    assert_eq!(totals.wrong, [""; 0], "{template}");
    let has_prefix = !template.starts_with('{');
    assert!(totals.whole * 100 >= MEMOS * 99 || !has_prefix, "{template}: {totals:?}");
    assert!(totals.offered * 100 >= MEMOS * 99, "{template}: {totals:?}");
}

#[test]
fn a_phone_number_before_a_grouped_number_gives_no_other_order() {
    let (format, grouped) = (twenty_digits(), "2612 2521 5944 5120 7424");
    for phone in 0..10_000 {
        let text = format!("call 555 {phone:04} {grouped}");
        let finds: Vec<_> = format.find(&text).collect();
        assert!(finds.iter().all(|f| !f.is_certain() || f.parts().number() == NUMBER), "{text}");
        let is_offered =
            |f: &Found<'_>| f.parts().number() == NUMBER || f.other_readings() == [NUMBER];
        assert!(finds.iter().any(is_offered), "{text}");
    }
}

#[test]
#[ignore = "reads the folder in ORDERFLAKE_PUBLIC_DATA"]
fn public_statements_have_no_wrong_certain_find() {
    let (statements, mut wrong) = (statements(), Vec::new());
    assert_eq!(statements.len(), 142);
    for (format, open) in recipes() {
        for text in &statements {
            let finds = format.find(text).chain(numbers_in(&format, &open, text));
            for found in finds.filter(|found| found.is_certain() && !really_spells(text, found)) {
                let around = text.get(found.range().start.saturating_sub(12)..found.range().end);
                wrong.push(format!("{}: {around:?}", format.template()));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}
