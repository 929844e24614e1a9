use orderflake::ErrorKind::WrongCheckDigit;
use orderflake::{Fields, Format};
use rstest::rstest;

use crate::basics::{NUMBER, at, format, twenty_digits};

const DECIMAL: &str = "0123456789";
const BASE32: &str = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

fn assert_catches_every_slip(format: &Format, number: &str, alphabet: &str) {
    let right = number.as_bytes();
    let mut slips = Vec::new();
    for index in 0..right.len() {
        for character in alphabet.bytes() {
            slips.push([&right[..index], &[character], &right[index + 1..]].concat());
        }
        let mut swapped = right.to_vec();
        swapped.swap(index.saturating_sub(1), index);
        slips.push(swapped);
    }
    for slip in slips.into_iter().filter(|slip| slip != right) {
        let slip = String::from_utf8(slip).unwrap();
        let kind = format.parse_exact(&slip).err().map(|error| error.kind());
        assert_eq!(kind, Some(WrongCheckDigit), "{slip} for {number}");
    }
}

/// Both checks carry one character of state, and each step permutes it. The first of three
/// characters reaches every state, so these cases stand for numbers of any length.
#[rstest]
#[case("{counter:3}{check}", DECIMAL)]
#[case("{counter:3,base32}{check}", BASE32)]
fn every_wrong_character_and_every_swap_is_caught(#[case] template: &str, #[case] alphabet: &str) {
    let (format, time) = (format(template), at("2026-12-25T10:00:00Z"));
    for count in 1..(alphabet.len() as u64).pow(format.length() as u32 - 1) {
        let number = format.render_count(count, time, &Fields::new()).unwrap();
        assert_catches_every_slip(&format, &number, alphabet);
    }
}

#[test]
fn the_check_covers_the_date_and_the_fields_too() {
    assert_catches_every_slip(&twenty_digits(), NUMBER, DECIMAL);
}
