use rstest::rstest;

use crate::basics::format;

#[rstest]
#[case("{date:%y%m%d}{counter:9}{check:luhn}", true)]
#[case("SO-{date:%y%m%d}{counter:10}", true)]
#[case("4{counter:3}-{a:4}-{b:4}-{c:4}", true)]
#[case("SO{date:%y%m%d}{counter:10}", false)]
#[case("{date}{counter:8}", false)]
#[case("{counter:4+}", false)]
fn numbers_that_could_pass_for_cards_get_a_warning(#[case] template: &str, #[case] warns: bool) {
    assert_eq!(format(template).warnings().concat().contains("payment card"), warns);
}

#[test]
fn a_field_named_like_a_date_is_warned_of() {
    let warnings = |template| orderflake::Format::new(template).unwrap().warnings();
    assert!(warnings("INV-{year:4}-{counter:4}")[0].ends_with("write `{date:%Y}`"));
    assert_eq!(warnings("INV-{YY:2}{mm:2}{shop:2}-{counter:4}").len(), 2);
}
