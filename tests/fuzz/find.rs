//! Whatever is found in any bytes parses, on its own, as the same number.

#![no_main]

mod formats;

use formats::CATALOG;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for found in CATALOG.find_in(bytes).map(Result::unwrap) {
        let (text, parts) = (str::from_utf8(&bytes[found.range()]).unwrap(), found.parts());
        assert_eq!(parts.format().parse(text).unwrap().number(), parts.number());
    }
});
