//! `{shop:3}`: a whole number, which is never cut to fit.

use super::{FieldKind, MAX_DIGITS, Parents, Parsed, Spec, digits, parse_sized, slot_below};
use crate::text::decimal;
use crate::token::Content;

#[derive(Debug)]
struct Number {
    largest: u64,
    width: usize,
}

pub(super) fn parse(spec: &str, _: &Parents) -> Parsed {
    let new = |width| Number { largest: 10_u64.pow(width as u32) - 1, width: width as usize };
    parse_sized(spec, "", MAX_DIGITS, new)
}

impl Spec for Number {
    fn kind(&self) -> FieldKind {
        FieldKind::Number
    }

    fn contents(&self) -> Vec<Content> {
        slot_below(self.largest + 1, self.width)
    }

    fn print(&self, value: &str, slot: &mut [u8]) -> Option<()> {
        self.print_integer(decimal::read(digits(value)?)?, slot)
    }

    fn print_integer(&self, value: u64, slot: &mut [u8]) -> Option<()> {
        (value <= self.largest).then(|| decimal::write(slot, value))
    }

    fn wanted(&self, _: &str, _: &str) -> String {
        format!("a whole number up to {}", self.largest)
    }

    fn could_print(&self, slot: &[u8]) -> bool {
        decimal::is_digits(slot)
    }

    fn describe(&self, name: &str, printed: &str) -> String {
        let unpadded = printed.trim_start_matches('0');
        format!("{name} {}", if unpadded.is_empty() { "0" } else { unpadded })
    }
}
