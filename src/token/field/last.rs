//! `{buyer:last4}`: the last digits of a number.

use super::{FieldKind, MAX_DIGITS, Parents, Parsed, Spec};
use super::{digits, id_phrase, parse_sized, slot_below, wanted_id};
use crate::text::decimal;
use crate::token::Content;

#[derive(Debug)]
struct Last {
    width: usize,
}

pub(super) fn parse(spec: &str, _: &Parents) -> Parsed {
    parse_sized(spec, "last", MAX_DIGITS, |width| Last { width: width as usize })
}

impl Spec for Last {
    fn kind(&self) -> FieldKind {
        FieldKind::Suffix
    }

    fn contents(&self) -> Vec<Content> {
        slot_below(10_u64.pow(self.width as u32), self.width)
    }

    fn print(&self, value: &str, slot: &mut [u8]) -> Option<()> {
        self.print_integer(decimal::read(digits(value)?.rchunks(self.width).next()?)?, slot)
    }

    fn print_integer(&self, value: u64, slot: &mut [u8]) -> Option<()> {
        decimal::write(slot, value);
        Some(())
    }

    fn wanted(&self, name: &str, _: &str) -> String {
        wanted_id(name)
    }

    fn could_print(&self, slot: &[u8]) -> bool {
        decimal::is_digits(slot)
    }

    fn describe(&self, name: &str, printed: &str) -> String {
        format!("{} ends in {printed}", id_phrase(name))
    }
}
