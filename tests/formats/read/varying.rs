//! Tokens that vary in length.

use orderflake::ErrorKind::{self, Ambiguous, Field, NotThisFormat, Template};
use orderflake::Format;
use rstest::rstest;

use crate::basics::{format, refused};

const CUSTOMERS: &str = "{customer:text3-12}-{counter:4+,per=customer}";

#[rstest]
#[case("#{counter:4+}", "10 000", "#10000")]
#[case("{counter:1+}/{date:%Y}", "72026", "7/2026")]
#[case(CUSTOMERS, "acme1–0042", "ACME1-0042")]
#[case(CUSTOMERS, "b9ee 59af-0351", "B9EE59AF-0351")]
#[case::one_reading(CUSTOMERS, "acme 0042", "ACME-0042")]
fn typed_input_reads_as_the_printed_number(
    #[case] template: &str,
    #[case] typed: &str,
    #[case] number: &str,
) {
    assert_eq!(format(template).parse(typed).unwrap().number(), number);
}

#[rstest]
#[case(CUSTOMERS, "ACME10042", Ambiguous, "`ACME-10042` or `ACME1-0042`")]
#[case(CUSTOMERS, "ACME-1-0042", Ambiguous, "`ACME-10042` or `ACME1-0042`")]
#[case::dash_elsewhere(CUSTOMERS, "ACME1-042", Ambiguous, "`ACME-1042`, or a mistyped number")]
#[case(CUSTOMERS, "ACME-00042", NotThisFormat, "more padding")]
#[case("{counter:1+}", "12.50", Ambiguous, "`12` or `1250`")]
#[case("INV-{counter:4+}", "INV-1234 150.00", Ambiguous, "`INV-123415000`")]
#[case("#{counter:4+}", "#101", NotThisFormat, "1 digit too short")]
#[case("#{counter:4+}", "#1001X", NotThisFormat, "expected a digit, found `X`")]
#[case("#{counter:4+}", "1001.0", NotThisFormat, "as a decimal number")]
#[case("{counter:1+}A", "123", NotThisFormat, "expected `A`, found the end")]
fn input_with_no_single_reading_is_refused(
    #[case] template: &str,
    #[case] typed: &str,
    #[case] kind: ErrorKind,
    #[case] wording: &str,
) {
    refused(format(template).parse(typed), kind, wording);
}

#[rstest]
#[case("SO-{counter:4+}", "SO-10000 2 items, so 1001", &["SO-10000", "SO-1001"])]
#[case("{counter:1+}/{date:%Y}", "invoice 127/2026", &["127/2026"])]
#[case("{counter:1+}-{a:2}", "ref 109-03", &["109-03"])]
#[case(CUSTOMERS, "please pay acme-0042 today", &["ACME-0042"])]
#[case(CUSTOMERS, "ABCDEFGHIJKLM-0042, ACME0042", &[])]
fn find_takes_whole_tokens_and_no_more(
    #[case] template: &str,
    #[case] text: &str,
    #[case] numbers: &[&str],
) {
    let format = format(template);
    assert_eq!(Vec::from_iter(format.find(text).map(|f| f.parts().number().clone())), numbers);
}

#[test]
fn the_diagram_and_the_fields_follow_the_actual_lengths() {
    let format = format(CUSTOMERS);
    let expected = "ACME-10042\n├──┘ ├───┘\n│    └─ count 10042\n└─ customer ACME";
    assert_eq!(format.parse("ACME-10042").unwrap().to_string(), expected);
    assert_eq!(format.render_field("customer", "acme").unwrap(), "ACME");
    refused(format.render_field("customer", "ac"), Field, "3 to 12 of A-Z and 0-9");
}

#[rstest]
#[case("{a:text1-3}{counter:1+}", "could split in two ways")]
#[case("{a:text1-3}7{counter:1+}", "could split in two ways")]
#[case("{counter:1+}R{a:text1-3}", "could split in two ways")]
#[case("{a:text1-3}-{date:%y}{counter:1+}", "could split in two ways")]
#[case("{a:text1-2}-{b:text1-2}-{c:text1-2}-{d:text1-2}-{counter:1+}", "at most 4 tokens")]
#[case("{a:text5-3}{counter:1}", "needs a size from 1 to 32")]
fn the_text_must_split_in_one_way(#[case] template: &str, #[case] why: &str) {
    refused(Format::new(template), Template, why);
}

#[test]
fn one_space_is_no_separator_just_because_the_others_are_as_printed() {
    let format = orderflake::Format::new("{counter:1+}/{shop:[0-9]1-6}.{kind:1}").unwrap();
    let error = format.parse("8329 68110.7").unwrap_err();
    assert_eq!(error.kind(), orderflake::ErrorKind::Ambiguous);
    assert!(error.suggestions().iter().any(|number| number == "832968/110.7"));
}
