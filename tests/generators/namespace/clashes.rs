//! A template is refused only for what it can print, and the refusal says why.

use orderflake::{Catalog, ClashKind, Fields, Format};
use rstest::rstest;

use crate::basics::format;
use crate::fixture::Fixture;

#[rstest]
#[case("SO-W{counter:5}", "SO-W{counter:4}{check}", ClashKind::Text, "could both print `SO-W")]
#[case("SO-{counter:5}", "SO-{counter:5,base32}", ClashKind::Alphabet, "different alphabets")]
#[case("{a:2}{counter:4}", "{a:2}{counter:4,per=a}", ClashKind::Per, "for the same fields")]
#[case("{a:2}{counter:4,per=a}", "{a:2}{counter:4}", ClashKind::Per, "for the same fields")]
#[case("{date:%Y}{counter:4}", "{date:%Y}{counter:4,reset=never}", ClashKind::Reset, "restart")]
fn a_refusal_names_both_templates_and_allow_overlap_lifts_it(
    #[case] old: &str,
    #[case] new: &str,
    #[case] kind: ClashKind,
    #[case] words: &str,
) {
    let fixture = Fixture::new();
    fixture.orders(format(old)).build().unwrap();

    let error = fixture.orders(format(new)).build().unwrap_err();
    let clash = error.clash().unwrap();
    assert_eq!((clash.kind(), clash.template(), clash.other()), (kind, new, old));
    assert!([old, new].iter().all(|template| format(template).parse(clash.example()).is_ok()));
    let message = error.to_string();
    assert!(message.contains(words) && !message.contains("radix"), "{message}");

    assert!(fixture.orders(format(new)).allow_overlap().build().is_ok());
    assert!(fixture.orders(format(new)).build().is_err());
    assert!(fixture.orders(format(old)).build().is_ok());
}

#[rstest]
fn another_reference_offset_is_a_clash(
    #[values("{date}{snowflake}", "{date}{serial}")] text: &str,
) {
    let fixture = Fixture::new();
    let in_zone = |zone| fixture.orders(Format::builder(text).zone(zone).build().unwrap());
    in_zone("+08:00").build().unwrap();
    assert!(in_zone("Asia/Shanghai").build().is_ok());
    assert_eq!(in_zone("+09:00").build().unwrap_err().clash().unwrap().kind(), ClashKind::Zone);
    assert!(in_zone("+09:00").allow_overlap().build().is_ok());
}

#[test]
fn templates_whose_shapes_only_look_alike_both_start() {
    let fixture = Fixture::new();
    for expected in [["#0001", "00001"], ["#0002", "00002"]] {
        let next = |template| {
            let orders = fixture.orders(format(template)).build().unwrap();
            orders.generate(&Fields::new()).unwrap()
        };
        assert_eq!(["#{counter:4}", "{counter:5,base32}"].map(next), expected);
    }
}

#[test]
fn a_catalog_says_which_formats_clash() {
    let catalog = Catalog::new().with("old", format("A{counter:2+}")).unwrap();
    let error = catalog.with("new", format("A1{counter:3}")).unwrap_err();
    let clash = error.clash().unwrap();
    assert_eq!((clash.template(), clash.other()), ("A1{counter:3}", "A{counter:2+}"));
    assert!(clash.example().starts_with("A1"));
}

#[test]
fn allow_overlap_does_not_speak_for_a_later_edit() {
    let fixture = Fixture::new();
    fixture.orders(format("A{a:1}{counter:3}")).allow_overlap().build().unwrap();
    let error = fixture.orders(format("A{a:1}{counter:3,per=a}")).build().unwrap_err();
    assert_eq!(error.clash().unwrap().kind(), ClashKind::Per);
}

#[cfg(feature = "scramble")]
#[test]
fn a_template_that_allows_overlap_still_refuses_another_key() {
    let fixture = Fixture::new();
    let start = |key| {
        let key = orderflake::ScrambleKey::from_bytes(&[key; 32]);
        fixture.orders(format("K{counter:6,scrambled}").with_key(&key)).allow_overlap().build()
    };
    start(1).unwrap();
    assert_eq!(start(2).unwrap_err().clash().unwrap().kind(), ClashKind::Scrambling);
    start(1).unwrap();
}

#[test]
fn every_template_of_a_shape_keeps_its_zone() {
    let fixture = Fixture::new();
    let start =
        |text, zone| fixture.orders(Format::builder(text).zone(zone).build().unwrap()).build();
    start("{date}{snowflake:19,[A-Z]}", "+08:00").unwrap();
    start("{date}{snowflake:19}", "+08:00").unwrap();
    let error = start("{date}{snowflake:19}", "-05:00").unwrap_err();
    assert_eq!(error.clash().unwrap().kind(), ClashKind::Zone);
}
