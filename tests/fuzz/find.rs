//! A certain find in any bytes is the reading of those bytes on their own, and a search for known
//! numbers gives only known ones.

#![no_main]

mod formats;

use formats::CATALOG;
use orderflake::Mention;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for found in CATALOG.find_in(bytes).map(Result::unwrap) {
        let (text, parts) = (str::from_utf8(&bytes[found.range()]).unwrap(), found.parts());
        match parts.format().parse(text) {
            _ if !found.is_certain() => {}
            Ok(again) => assert_eq!(again.number(), parts.number()),
            // Only a search passes over escapes, and over a mark after a prefix.
            Err(_) if text.contains(|typed| "?=%#№:+＝＃：＋".contains(typed)) => {}
            Err(error) => assert_eq!(error.kind(), orderflake::ErrorKind::Ambiguous, "{text:?}"),
        }
    }
    let is_known = |number: &str| number.bytes().fold(0, |sum, byte| sum ^ byte) % 2 == 0;
    for mention in CATALOG.finder().known(is_known).mentions_in(bytes).map(Result::unwrap) {
        assert!(bytes.get(mention.range()).is_some());
        if let Mention::Number(found) = mention {
            let mut numbers = found.other_readings().iter().chain([found.parts().number()]);
            assert!(numbers.all(|number| is_known(number) && CATALOG.parse_exact(number).is_ok()));
        }
    }
});
