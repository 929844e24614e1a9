use orderflake::Catalog;
use rstest::rstest;

use crate::basics::{NUMBER, format, twenty_digits};

#[rstest]
#[case::alone("", NUMBER, "")]
#[case::sentence("Where is ", NUMBER, "? It is late.")]
#[case::chinese("订单号", NUMBER, "已付款")]
#[case::label("Ref:", NUMBER, "/Thanks")]
#[case::glued("Order", NUMBER, "paid")]
#[case::after_a_look_alike("ORDERNO", NUMBER, "OK")]
#[case::grouped("paid 25.12. ", "2612 2521 5944 5120 7424", " 99.00 EUR")]
#[case::line_break("SVWZ+", "2612252159\r\n  4451207424", "\r\n")]
#[case::persian("سفارش ", "۲۶۱۲۲۵۲۱۵۹۴۴۵۱۲۰۷۴۲۴", "")]
#[case::unit_separator("7\u{1f}", NUMBER, "\u{1f}7")]
#[case::full_width("单号：", "２６１２２５２１５９４４５１２０７４２４", "。")]
fn a_number_is_found_with_its_range(
    #[case] before: &str,
    #[case] typed: &str,
    #[case] after: &str,
) {
    let format = twenty_digits();
    let found: Vec<_> = format.find(&format!("{before}{typed}{after}")).collect();
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].parts().number(), NUMBER);
    assert_eq!(found[0].is_certain(), !before.ends_with(|c: char| c.is_ascii_alphabetic()));
    assert_eq!(found[0].range(), before.len()..before.len() + typed.len());
}

#[rstest]
#[case("926122521594451207424")]
#[case("261225215944512074249")]
#[case("９26122521594451207424")]
#[case("9\u{200b}26122521594451207424")]
#[case("26122521594451207425")]
#[case("2612252159                    4451207424")]
fn nothing_is_taken_from_a_longer_run_or_a_bad_number(#[case] text: &str) {
    assert_eq!(twenty_digits().find(text).count(), 0);
}

#[test]
fn words_are_not_taken_for_base32() {
    let format = format("{counter:6,base32}");
    let found: Vec<_> = format.find("please send a parcel, 7k3m9q").map(|f| f.range()).collect();
    assert_eq!(found, vec![22..28; 1]);
}

#[test]
fn a_catalog_finds_each_of_its_formats() {
    let catalog = Catalog::new().with("orders", twenty_digits()).unwrap();
    let catalog = catalog.with("refunds", format("RF-{counter:5}")).unwrap();
    let memo = format!("rf00042 for {NUMBER},{NUMBER}");
    let names: Vec<_> = catalog.find(&memo).filter_map(|f| f.parts().format_name()).collect();
    assert_eq!(names, ["refunds", "orders", "orders"]);
}

#[test]
fn an_amount_does_not_borrow_the_start_of_a_number() {
    let format = format("{date:%Y}-{counter:4}");
    let found = format.find("paid 1500 2026-0042, then 2026 0043");
    assert_eq!(
        Vec::from_iter(found.map(|f| f.parts().number().clone())),
        ["2026-0042", "2026-0043"]
    );
}

#[test]
fn a_decimal_amount_is_not_a_number() {
    assert_eq!(format("{counter:6}").find("paid 1234.00, or 12340.0").count(), 0);
}

#[rstest]
#[case("SO-{counter:5}", "Potting soil 100 litres")]
#[case("PO-{counter:5}", "Pool 100 EUR")]
#[case("SO-{counter:5}", "so lo 100")]
#[case("CA-{counter:5}", "касса 00427")]
#[case("{customer:text3-12}-{counter:4}", "НОМЕР-0042")]
fn a_word_with_no_digit_supplies_no_look_alikes(#[case] template: &str, #[case] text: &str) {
    assert_eq!(format(template).find(text).count(), 0);
}
