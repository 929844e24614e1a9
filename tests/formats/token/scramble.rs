use orderflake::ErrorKind::{Config, Template, WrongCheckDigit};
use orderflake::{Fields, Format, Layout, ScrambleKey};
use rstest::rstest;

use crate::basics::{assert_distinct, at, format, key, refused};

#[test]
#[ignore = "a million encryptions, which want a release build"]
fn every_count_of_six_digits_prints_a_number_of_its_own() {
    let (format, time) =
        (format("{counter:6,scrambled}").with_key(&key()), at("2026-12-25T10:00:00Z"));
    let numbers = (1..=999_999).map(|count| {
        let number = format.render_count(count, time, &Fields::new()).unwrap();
        assert_eq!(format.parse_exact(&number).unwrap().counter(), Some(count));
        number
    });
    assert_eq!(assert_distinct(numbers), 999_999);
}

#[test]
fn without_the_key_the_rest_still_reads() {
    let keyless = format("{date}{buyer:last2}{serial:scrambled}{check}");
    let (id, buyer) = ("110611346230739181".parse().unwrap(), Fields::new().with("buyer", 321));
    let number = keyless.clone().with_key(&key()).render(id, &buyer).unwrap();

    let parts = keyless.parse(&number).unwrap();
    assert_eq!(parts.date().unwrap().to_string(), "2025-11-02");
    assert_eq!(parts.field("buyer").unwrap().printed(), "21");
    assert_eq!((parts.snowflake(), parts.time(), parts.worker()), (None, None, None));
    assert!(parts.to_string().contains("reading it needs the key"));
    refused(keyless.parse(&number.replacen("21", "12", 1)), WrongCheckDigit, "");
    refused(keyless.render(id, &buyer), Config, "call `with_key`");
}

#[test]
fn too_few_values_cannot_be_scrambled() {
    refused(Format::new("{counter:5,scrambled}"), Template, "widen this to 6 digits");
    refused(Format::new("{counter:3,base32,scrambled}"), Template, "widen this to 4 characters");
}

#[rstest]
fn every_snowflake_of_a_tick_is_scrambled(
    #[values("{date:%y%m%d}{serial:scrambled}", "{snowflake:scrambled}")] template: &str,
) {
    let format = format(template).with_key(&key());
    for sequence in 0..3 {
        let id = Layout::classic().compose(at("2026-12-31T16:00:00Z"), 1, sequence).unwrap();
        let number = format.render(id, &Fields::new()).unwrap();
        assert_eq!(format.parse(&number).unwrap().snowflake(), Some(id));
    }
}

#[test]
fn the_key_is_never_shown() {
    let hex = "c0ffee".repeat(11);
    let error = refused(hex.parse::<ScrambleKey>(), Config, "64 hex digits");
    let key: ScrambleKey = hex[..64].parse().unwrap();
    let format = format("{counter:6,scrambled}").with_key(&key);
    let shown = format!("{error:?} {key:?} {format:?} {:?}", format.parse("123456").unwrap());
    assert!(!shown.contains("c0ffee") && !shown.contains("192, 255, 238"), "{shown}");
}

/// The expected digits are from a separate implementation of FF1, with the tweak beside them.
#[rstest]
#[case::tweak_26_ab_07(7, "AB", "26AB-107049869")]
#[case::tweak_26_c_08(8, "C", "26C-108928806")]
fn each_tenant_has_a_permutation_of_its_own(
    #[case] a: u8,
    #[case] b: &str,
    #[case] expected: &str,
) {
    let template = "{date:%y}{b:text1-3}-{x:1}{a:2}{counter:6,scrambled=each,per=a+b}";
    let format = format(template).with_key(&key());
    let fields = Fields::new().with("a", a).with("b", b).with("x", 1);
    let number = format.render_count(42, at("2026-12-25T10:00:00Z"), &fields).unwrap();
    assert_eq!(number, expected);
    assert_eq!(format.parse(&number).unwrap().counter(), Some(42));
    refused(Format::new("{a:1}{counter:6,scrambled=each}"), Template, "needs `per=`");
}

#[test]
fn the_tweak_takes_a_month_as_two_digits_however_it_is_spelled() {
    let token = |month: &str| {
        let format =
            orderflake::Format::new(format!("{{date:%y/{month}}}-{{counter:6,scrambled}}"))
                .unwrap();
        let day = "2026-03-01".parse().unwrap();
        let number = format.with_key(&crate::basics::key()).render_count_on(
            7,
            day,
            &orderflake::Fields::new(),
        );
        number.unwrap().split('-').next_back().unwrap().to_owned()
    };
    assert_eq!(["%-m", "%b", "%(roman)"].map(token), ["%m"; 3].map(token));
}
