//! What is allowed in a format, but is likely to cause trouble.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::{Format, sample_time};
use crate::token::token_for;

/// The first four digits and the lengths of the big networks' cards.
const CARDS: [(RangeInclusive<u16>, &[usize]); 8] = [
    (2221..=2720, &[16]),             // Mastercard
    (3400..=3499, &[15]),             // American Express
    (3528..=3589, &[16, 17, 18, 19]), // JCB
    (3600..=3699, &[14]),             // Diners Club
    (3700..=3799, &[15]),             // American Express
    (4000..=4999, &[13, 16, 19]),     // Visa
    (5100..=5599, &[16]),             // Mastercard
    (6000..=6599, &[16, 17, 18, 19]), // Discover, UnionPay
];

const SAMPLES: usize = 200;

impl Format {
    /// What may go wrong with this format, each as a sentence that names the cause and the fix,
    /// such as numbers that could be taken for payment cards.
    ///
    /// ```
    /// let format = orderflake::Format::new("{date:%y%m%d}{counter:10}")?;
    /// assert!(format.warnings()[0].contains("payment card"));
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn warnings(&self) -> Vec<String> {
        let card = self.sample_like_a_card().map(|number| {
            format!(
                "numbers such as `{number}` have the length and first digits of a payment card, so \
                 log and chat filters will mask those that pass Luhn; change the length, or start \
                 the digits with a letter"
            )
        });
        let like_dates = self.fields().filter_map(|field| {
            let (name, token) = (field.name(), date_token_like(field.name())?);
            Some(format!(
                "`{name}` is a field, so it prints whatever you give it and restarts no count; for \
                 the date, write `{token}`"
            ))
        });
        like_dates.chain(card).collect()
    }

    fn sample_like_a_card(&self) -> Option<String> {
        let rng = &mut Rng::with_seed(0);
        (0..SAMPLES).find_map(|_| {
            let number = self.plan().to_number(&self.sample_slots(sample_time(10, rng), rng));
            let words = number.as_str().split(|c: char| !c.is_alphanumeric());
            // Filters allow spaces and dashes among a card's digits.
            let joined = number.as_str().replace([' ', '-'], "");
            words.chain([&*joined]).any(is_like_a_card).then(|| number.as_str().to_owned())
        })
    }
}

fn date_token_like(name: &str) -> Option<&'static str> {
    token_for(name).or(match name.to_lowercase().as_str() {
        "y" | "yr" | "yyyy" => Some("{date:%Y}"),
        "yy" => Some("{date:%y}"),
        "mm" | "mon" | "mmm" | "yymm" | "yyyymm" => Some("{date:%Y%m}"),
        "day" | "dd" | "today" | "yymmdd" | "yyyymmdd" | "date" => Some("{date}"),
        "hour" | "hh" | "time" => Some("{date:%Y%m%d%H%M}"),
        _ => None,
    })
}

fn is_like_a_card(text: &str) -> bool {
    let start = text.get(..4).and_then(|start| start.parse().ok()).unwrap_or(0);
    text.bytes().all(|byte| byte.is_ascii_digit())
        && CARDS
            .iter()
            .any(|(starts, lengths)| starts.contains(&start) && lengths.contains(&text.len()))
}
