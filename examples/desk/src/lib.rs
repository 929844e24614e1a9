//! What the page asks of the library. Each answer is JSON, and its strings are plain text.

#![cfg(target_family = "wasm")]

mod card;
mod trial;

use orderflake::{Catalog, Mention};
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::card::Card;

const MAX_TEXT_BYTES: usize = 100_000;
const MAX_CARDS: usize = 50;

/// The formats of one settings file.
#[wasm_bindgen]
pub struct Desk(Catalog);

#[wasm_bindgen]
impl Desk {
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str) -> Result<Self, String> {
        // The parser's own report quotes the line, which might be a key that does not belong there.
        let catalog: Catalog = toml::from_str(settings).map_err(|error| {
            let before =
                error.span().filter(|at| at.end > 0).and_then(|at| settings.get(..at.start));
            let line = before.map(|text| format!("line {}: ", text.matches('\n').count() + 1));
            line.unwrap_or_default() + error.message()
        })?;
        if catalog.is_empty() {
            return Err("there is no format; add a [formats.NAME] table with a template".into());
        }
        Ok(Self(catalog))
    }

    pub fn formats(&self) -> String {
        let formats = self.0.iter().map(|(name, format)| {
            json!({"name": name, "template": format.template(), "example": format.example()})
        });
        json!(Vec::from_iter(formats)).to_string()
    }

    /// Reads one number, or all those in a longer text.
    pub fn read(&self, text: &str) -> String {
        let cards = cards(&self.0, text.trim());
        let shown = &cards[..cards.len().min(MAX_CARDS)];
        json!({"cards": shown, "is_cut": shown.len() < cards.len()}).to_string()
    }

    /// Describes a template, which may refer to the desk's formats.
    pub fn describe(&self, template: &str, zone: &str, workers: &str, per_second: &str) -> String {
        json!(trial::describe(&self.0, template, zone, workers, per_second)).to_string()
    }
}

/// One card for each different mention, and one more than are shown.
fn cards(catalog: &Catalog, text: &str) -> Vec<Card> {
    if text.len() > MAX_TEXT_BYTES {
        return vec![Card::refusal("the text is over 100 kB; paste a part of it")];
    }
    let error = match catalog.parse(text) {
        Ok(parts) => return vec![Card::number(&parts)],
        Err(error) => error,
    };
    let mut cards: Vec<Card> = Vec::new();
    for mention in catalog.finder().mentions(text) {
        let card = match mention {
            Mention::Number(found) => Card::found(text, &found),
            Mention::NearMiss(near_miss) => Card::near_miss(catalog, &near_miss),
        };
        match cards.iter_mut().find(|earlier| earlier.is_about_the_same(&card)) {
            Some(earlier) if earlier.is_doubtful && !card.is_doubtful => *earlier = card,
            Some(_) => {}
            None => cards.push(card),
        }
        if cards.len() > MAX_CARDS {
            break;
        }
    }
    // One word by itself was meant for a number, however little it looks like one.
    if cards.is_empty() && !text.is_empty() && !text.contains(char::is_whitespace) {
        cards.push(Card::mistake(text, &error));
    }
    cards
}
