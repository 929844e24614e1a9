use orderflake::ErrorKind::{Ambiguous, Config, NotThisFormat, WrongCheckDigit};
use orderflake::{Catalog, Result};
use rstest::rstest;

use crate::basics::{NUMBER, format, refused, twenty_digits};

fn pair(a: &str, b: &str) -> Result<Catalog> {
    Catalog::new().with("a", format(a))?.with("b", format(b))
}

#[rstest]
#[case("{counter:6}", "{date:%y}{counter:4}")]
#[case("{date}{counter:4}", "{date:%y%m%d}{counter:6}")]
#[case("{counter:6}{check}", "{counter:6}{check:luhn}")]
#[case("R{counter:5}", "{counter:6,base32}")]
#[case("{c:web=W|app=A}{counter:5}", "A{counter:5}")]
#[case("{date}{buyer:last4}{snowflake}", "{date}{shop:4}{snowflake}")]
#[case("#{counter:4+}", "#{counter:6}")]
#[case("{counter:1+}/{date:%Y}", "{a:text1-3}/{counter:2+}")]
#[case("A{counter:2+}", "{a:[A-C]1}{counter:5+}{check}")]
#[case("{counter:3,[ZYX]}", "XY{counter:1,[W-Z]}")]
fn formats_that_could_print_one_text_are_refused_with_such_a_text(
    #[case] a: &str,
    #[case] b: &str,
) {
    let error = refused(pair(a, b), Config, "formats `a` and `b` could both print `").to_string();
    let shown = error.split('`').nth(5).unwrap();
    assert!(format(a).parse_exact(shown).is_ok() && format(b).parse_exact(shown).is_ok());
}

#[rstest]
#[case("{counter:6}", "{counter:7}")]
#[case("SO{counter:6}", "RF{counter:6}")]
#[case("{c:x=AB|y=BA}{counter:5}", "AA{counter:5}")]
#[case("{date}{serial}", "9{date:%y%m%d}{serial:16}")]
#[case("{date:%y%m}{counter:2}", "{a:2}13{counter:2}")]
#[case("{counter:4+}", "0{counter:4}")]
#[case("{counter:4+}", "{counter:3}")]
#[case("{a:text1-32}{counter:4}X", "{counter:1+,[ZYXWVUTSRQPONM]}{a:text20}Y")]
#[case("{counter:4+}", "{counter:4+}-R")]
#[case("{counter:2+,[ZYX]}", "Z{counter:2,[ZYX]}")]
#[case("{date:%y%q}{counter:2}", "{a:2}5{counter:2}")]
fn formats_that_never_meet_are_accepted(#[case] a: &str, #[case] b: &str) {
    let catalog = pair(a, b).unwrap();
    for (name, format) in catalog.iter() {
        assert_eq!(catalog.parse_exact(&format.example()).unwrap().format_name(), Some(name));
    }
}

#[test]
fn typed_input_that_two_could_claim_names_both() {
    let catalog = pair("{shop:2}-{counter:4}", "{shop:3}-{counter:3}").unwrap();
    assert_eq!(catalog.parse("12-3456").unwrap().format_name(), Some("a"));
    assert_eq!(catalog.parse(" 123-456\n").unwrap().format_name(), Some("b"));
    refused(catalog.parse("123456"), Ambiguous, "`12-3456` of `a` or `123-456` of `b`");
}

#[test]
fn the_nearest_format_explains_a_refusal() {
    let catalog = Catalog::new().with("refunds", format("RF{counter:5}")).unwrap();
    let catalog = catalog.with("orders", twenty_digits()).unwrap();
    refused(catalog.parse(&NUMBER.replace("24", "25")), WrongCheckDigit, "nearest is `orders`");
    refused(catalog.parse("RF0042"), NotThisFormat, "nearest is `refunds`");
    refused(catalog.parse_exact("rf00042"), NotThisFormat, "nearest is `refunds`");
    refused(Catalog::new().parse(NUMBER), NotThisFormat, "the catalog is empty");
}

#[test]
fn names_are_plain_and_distinct() {
    let catalog = || Catalog::new().with("a", format("A{counter:1}")).unwrap();
    refused(catalog().with("a", format("B{counter:1}")), Config, "two formats are named `a`");
    refused(catalog().with(" ", format("B{counter:1}")), Config, "cannot name a format");
    refused(catalog().with("\u{1b}[2J", format("B{counter:1}")), Config, "cannot name a format");
}

#[test]
fn an_amendment_is_not_read_as_a_longer_formats_number() {
    let catalog = pair("#{counter:4}", "#{counter:5}").unwrap();
    let error = refused(catalog.parse("#1001-1"), Ambiguous, "`#1001` of `a` or `#10011` of `b`");
    assert_eq!(error.suggestions(), ["#1001", "#10011"]);
    let found = catalog.find("see #1001-1").next().unwrap();
    assert_eq!((found.is_certain(), found.other_readings()[0].as_str()), (false, "#10011"));

    let checked = pair("#{counter:3}", "#{counter:3}{check}").unwrap();
    assert_eq!(checked.parse("#572-4").unwrap().number(), "#5724");
}

#[test]
fn look_alike_letters_give_way_to_the_letters_themselves() {
    let catalog = pair("CA-{counter:3}", "СА-{counter:3}").unwrap();
    assert_eq!(catalog.parse("ca 042").unwrap().format_name(), Some("a"));
    assert_eq!(catalog.parse("са 042").unwrap().format_name(), Some("b"));
}

#[rstest]
#[case::cut_short("SO2612292158", "a")]
#[case::cut_shorter("SO2612", "a")]
#[case::wrong_letter("XO26122921581234", "a")]
#[case::no_prefix("2026-00042", "b")]
#[case::extra_digits("INV-2026-000421234", "b")]
fn a_refusal_names_the_nearest_format(#[case] text: &str, #[case] nearest: &str) {
    let catalog = pair("SO{date:%y%m%d}{counter:8}", "INV-{date:%Y}-{counter:5}").unwrap();
    refused(catalog.parse(text), NotThisFormat, &format!("the nearest is `{nearest}`"));
}

#[test]
fn formats_that_tie_in_free_text_are_not_certain() {
    let catalog = pair("SO{shop:2}-{counter:4}", "SO{shop:3}-{counter:3}").unwrap();
    let finds = |text| Vec::from_iter(catalog.find(text).map(|found| found.is_certain()));
    assert_eq!(finds("SO123456"), [false, false]);
    assert_eq!(finds("SO12-3456"), [true]);
}

#[test]
fn every_format_may_suggest_a_number() {
    let error = pair("SO-{counter:5}", "SO-{counter:6}").unwrap().parse("SO-427").unwrap_err();
    assert_eq!(error.suggestions(), ["SO-00427", "SO-000427"]);
}
