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
