//! Whether a find is certain, and the near misses that are no finds.

use orderflake::{Format, Found, Mention};
use rstest::rstest;

use crate::basics::format;

const CUSTOMERS: &str = "{customer:text3-12}-{counter:4+,per=customer}";

#[rstest]
#[case("SO-{counter:5}", "SO-00427 2 tickets", "SO-00427")]
#[case("SO-{counter:5}", "paid so 00427, thanks", "SO-00427")]
#[case("SO-{counter:5}", "Payment SO 12345, thanks", "SO-12345")]
#[case("SO-{counter:5}", "SO #00427, see SO-00427.pdf/SO-00427", "SO-00427")]
#[case("SO-{counter:5}", ":86:?20SO-00?21427", "SO-00427")]
#[case("SO-{counter:5}", "SO-00=\r\n427", "SO-00427")]
#[case("INV/{date:%Y}/{counter:5}", "id=INV%2F2026%2F00428", "INV/2026/00428")]
#[case::own_dot("F.{counter:5}", "paid f.12345", "F.12345")]
#[case::cannot_grow("SO-{counter:4+}", "SO-0123\n56 boxes", "SO-0123")]
#[case("#{counter:4+}", "#1234, #1234 of 3 May", "#1234")]
#[case("{counter:6}{check}", "ref 0005724,12.50,EUR", "0005724")]
#[case("SO-{counter:5}", "订单SO-OO427", "SO-00427")]
#[case("SO-{counter:5}", "?20SO-00427?21Thanks", "SO-00427")]
#[case("CA-{counter:5}", "заказ СА-00427", "CA-00427")]
#[case("СА-{counter:5}", "order ca-00427", "СА-00427")]
#[case::vouched_for("SO-{counter:6}{check}", "SO-000572 4", "SO-0005724")]
#[case("#{counter:4+}", "#1234 12.50 EUR", "#1234")]
#[case("#{counter:4+}", "Refill: #123456, see https://shop.example for #123456", "#123456")]
#[case("#{counter:4+}", "Shirt, Color: Blue, Order #123456", "#123456")]
#[case("#{counter:4+}", "<b style=\"color:red\">#123456</b>", "#123456")]
fn text_with_one_reading_is_certain(
    #[case] template: &str,
    #[case] text: &str,
    #[case] number: &str,
) {
    let format = format(template);
    let finds: Vec<_> = format.find(text).collect();
    let is_right = |found: &Found<'_>| found.is_certain() && found.parts().number() == number;
    assert!(!finds.is_empty() && finds.iter().all(is_right), "{finds:?}");
}

#[rstest]
#[case("GALA-{counter:5}", "GALA-0007 2 tickets", "GALA-00072", &["GALA-00007"])]
#[case("SO-{counter:4}", "SO-997 5 boxes", "SO-9975", &["SO-0997"])]
#[case::suffix("SO-{counter:5}", "SO-00427-R1", "SO-00427", &[])]
#[case::glued("INV-{counter:3}", "rentinv004", "INV-004", &[])]
#[case::capitals("SO-{counter:4+}", "WE WAITED SO 1234 LEFT", "SO-1234", &[])]
#[case::next_line("SO-{counter:4+}", "SO-1234\n56 boxes", "SO-1234", &["SO-123456"])]
#[case::short_figure("{counter:6}", "ref 123456", "123456", &[])]
#[case::no_label(CUSTOMERS, "pay ACME-0042", "ACME-0042", &[])]
#[case::a_date("{counter:7}{check:luhn}", "on 20261004", "20261004", &[])]
#[case::a_marker("{counter:6}{check}", "NAME>0005724", "0005724", &[])]
#[case("{shop:2}-{counter:4}", "1-00427", "10-0427", &["01-0427"])]
#[case("INV/{date:%Y}/{counter:5}", "credit RINV/2026/00427", "INV/2026/00427", &[])]
#[case("{counter:4}-R", "1234 Rent", "1234-R", &[])]
#[case("SO-{counter:5}", "SOIL100", "SO-11100", &[])]
#[case("B{counter:4}", "в 2026 году", "B2026", &[])]
#[case::both_pass_the_check("SO-{counter:6}{check}", "SO-005724 0", "SO-0057240", &["SO-0005724"])]
#[case("#{counter:4+}", "#1234 5678", "#1234", &["#12345678"])]
#[case("#{counter:4+}", "#1001-1", "#1001", &["#10011"])]
#[case("#{counter:4+}", "paid 1234.00", "#1234", &[])]
#[case("SO-{counter:4+}", "SO-1000=\r\n1", "SO-10001", &[])]
#[case("{counter:4}", "on 25.12.2026", "2026", &[])]
#[case(CUSTOMERS, "B9EE 59AF-0351", "59AF-0351", &["B9EE59AF-0351"])]
#[case::piece_of_an_escape("{counter:5}", "00?21427", "21427", &["00427"])]
fn text_with_other_readings_is_not_certain(
    #[case] template: &str,
    #[case] text: &str,
    #[case] number: &str,
    #[case] others: &[&str],
) {
    let format = format(template);
    let found = format.find(text).next().unwrap();
    assert_eq!(found.parts().number(), number);
    assert_eq!(found.other_readings(), others);
    assert!(format.find(text).all(|found| !found.is_certain()));
}

#[rstest]
#[case("SO-{counter:5}", &["SO-00427=\n-1", "SO-00427=\n1", "SO-00427?21A", "SO-00427%2DR1"])]
#[case("SO-{counter:5}", &["SO-00427-\r\n1", "SO-00427-REFUND", "RE-SO-00427"])]
#[case("S{counter:5}", &["McDonald's #12345", "MACY'S 00042", "A/S 00042", "U.S.12345", "?s=12345"])]
#[case("#{counter:4+}", &["#1234 SVWZ+ 5", "#1234 (cont) 5", "#1234 Next: 5", "# 2026 report"])]
#[case("#{counter:4+}", &["color:#123456", "p { border-top: 1px solid #333333 }", "--brand: #112233"])]
#[case("#{counter:4+}", &["<td BGCOLOR=3D\"#333333\">", "<a href='#1234'>", "https://a.example/b#1234"])]
#[case("#{counter:4+}", &["{\"color\": \"#333333\"}", "backgroundColor: '#333333'", "color:=\r\n#333333"])]
#[case("#{counter:4+}", &["$primary: #112233;", "www.a.example/b?x&amp;y#1234", "[see](#1234)"])]
fn what_may_be_part_of_something_else_is_not_certain(
    #[case] template: &str,
    #[case] texts: &[&str],
) {
    for text in texts {
        assert!(format(template).find(text).all(|found| !found.is_certain()), "{text}");
    }
}

#[test]
fn text_of_varying_length_has_few_readings() {
    let format = format("{a:text1-12}-{b:text1-12}-{c:text1-12}-{counter:4}");
    let readings = Vec::from_iter(format.find(&"1-".repeat(60)).map(|f| f.other_readings().len()));
    assert!(!readings.is_empty() && readings.iter().all(|&count| count < 10), "{readings:?}");
}

#[test]
fn a_masks_punctuation_splits_nothing() {
    let format = Format::builder("{counter:6}{check}").mask("+###/####+").build().unwrap();
    let certain = |text| format.find(text).next().unwrap().is_certain();
    assert!(certain("+000/5724+") && !certain("+0005 724"));
}

#[rstest]
#[case("INV-{counter:3}", "rent INV4", "INV4", &["INV-004"])]
#[case("ЗК-{counter:6}{check}", "заказ ЗК-0005274", "ЗК-0005274", &[])]
#[case::lacks_a_digit("{counter:13}{check}", "for 2612 2521 5944 5?", "2612 2521 5944 5", &[])]
#[case("SO-{counter:6}{check}", "SO-0005274, thanks", "SO-0005274", &[])]
#[case("{counter:6}{check}", "ref 0005274", "0005274", &[])]
#[case("SO-{counter:5}", "SO-047 12.50 EUR", "SO-047", &["SO-00047"])]
#[case("SO-{counter:5}", "see SO-123456.", "SO-123456", &[])]
fn a_damaged_number_is_a_near_miss(
    #[case] template: &str,
    #[case] text: &str,
    #[case] damaged: &str,
    #[case] readings: &[&str],
) {
    let format = format(template);
    let mentions: Vec<_> = format.finder().mentions(text).collect();
    let [Mention::NearMiss(near_miss)] = &mentions[..] else { panic!("{mentions:?}") };
    assert_eq!((near_miss.text(), &text[near_miss.range()]), (damaged, damaged));
    assert_eq!(near_miss.readings(), readings);
}

#[test]
fn prose_has_no_near_misses() {
    let text = "So some soil was sold, so 2 of us also 100 km south paid so 12.50.";
    assert_eq!(format("SO-{counter:5}").finder().mentions(text).count(), 0);
}
