//! Matching text against known numbers.

use orderflake::{Catalog, Finder, Format, Mention};
use rstest::rstest;

use crate::basics::format;

const CHECKED: &str = "SO-{counter:6}{check}";

/// Each certain number, each other find as its readings and a `?`, and `miss` for a near miss.
fn matches(finder: Finder<'_>, known: &[&str], text: &str) -> Vec<String> {
    let describe = |mention| match mention {
        Mention::Number(found) if found.is_certain() => found.parts().number().to_string(),
        Mention::Number(found) => {
            let readings = [found.parts().number()].into_iter().chain(found.other_readings());
            Vec::from_iter(readings.map(|number| number.as_str())).join(" ") + "?"
        }
        Mention::NearMiss(_) => "miss".into(),
    };
    finder.known(|number| known.contains(&number)).mentions(text).map(describe).collect()
}

#[rstest]
#[case("INV-{counter:3}", "rent inv 4", "INV-004")]
#[case("INV-{counter:3}", "rentinv4march", "INV-004")]
#[case("INV-{counter:3}", "RENTINV004MARCH", "INV-004")]
#[case("GALA-{counter:5}", "GALA-0007 2 tickets", "GALA-00007")]
#[case("GALA-{counter:5}", "GALA-0007 2 tickets", "GALA-00072")]
#[case("{counter:6}", "?20000427", "000427")]
#[case("SO-{counter:6,base32}", "so-7k3m9qthanks", "SO-7K3M9Q")]
#[case("#{counter:5}", "order #427", "#00427")]
#[case("#{counter:4+}", "#1234 5678", "#12345678")]
#[case("#{counter:4+}", "#1234\n5", "#12345")]
#[case("{customer:text3-12}-{counter:4+}", "for acme-42", "ACME-0042")]
#[case("{customer:text3-12}-{counter:4+}", "B9EE 59AF-0351", "B9EE59AF-0351")]
#[case::one_wrong(CHECKED, "SO-0005734", "SO-0005724")]
#[case::two_swapped(CHECKED, "so 000 5274", "SO-0005724")]
#[case("{counter:6}{check}", "ref 0005274", "0005724")]
#[case::no_prefix("SO-{counter:5}", "order 427", "SO-00427")]
#[case::cut("SO-{counter:5}", "SO-00<b class=x>427", "SO-00427")]
#[case::may_be_cut("SO-{counter:5}", "SO-42 REF 7", "SO-00042")]
#[case::tail_like_an_amount("SO-{counter:5}", "SO-004</Ustrd><Ustrd>27,12", "SO-00004")]
#[case::word_in_the_cut("SO-{counter:5}", "SO-0042 SVWZ+ 7", "SO-00427")]
#[case::masked("SO-{counter:5}", "SO-004**", "SO-00004")]
#[case::cut_off("SO-{counter:5}", "SO-0042...", "SO-00042")]
#[case::a_library("SO-{counter:5}", "lib.so.12", "SO-00012")]
#[case::a_month("INV/{date:%Y}/{counter:5}", "inv 2026-12", "INV/2026/00012")]
#[case::one_letter("S{counter:5}", "order S427", "S00427")]
#[case::a_word("SO-{counter:5}", "SO2", "SO-00002")]
fn a_guess_is_offered_but_is_not_certain(
    #[case] template: &str,
    #[case] text: &str,
    #[case] number: &str,
) {
    assert_eq!(matches(format(template).finder(), &[number], text), [format!("{number}?")]);
}

#[rstest]
#[case("INV-{counter:3}", "rent INV4", "INV-004")]
#[case("INV-{counter:3}", "INV #4", "INV-004")]
#[case("INV-{counter:3}", "INV-00004", "INV-004")]
#[case("SO-{counter:5}", "?20SO-00?21427", "SO-00427")]
#[case("SO-{counter:5}", "?20S\r\n?21O-004?2\r\n227", "SO-00427")]
#[case("SO-{counter:5}", "SO-00=\r\n427", "SO-00427")]
#[case("SO-{counter:5}", "SO=E2=80=9300427", "SO-00427")]
#[case("SO-{counter:5}", "q=pay%2Fso%2000427", "SO-00427")]
#[case("INV/{date:%Y}/{counter:5}", "INV%2F2026%2F00428", "INV/2026/00428")]
#[case("INV/{date:%Y}/{counter:5}", "inv-2026-428", "INV/2026/00428")]
#[case("SO-{channel:web=W|app=A}{counter:5}", "so a42", "SO-A00042")]
#[case(CHECKED, "SO-5724", "SO-0005724")]
#[case("SO-{counter:5}", "SO-004?2\n127?30X", "SO-00427")]
fn damage_resolves_to_the_one_known_number(
    #[case] template: &str,
    #[case] text: &str,
    #[case] number: &str,
) {
    assert_eq!(matches(format(template).finder(), &[number], text), [number]);
}

#[rstest]
#[case::several_orders("SO-427, so428 and SO-00429", &["SO-00427", "SO-00428", "miss"])]
#[case::two_fit("SO-0007 2 tickets", &["SO-00072 SO-00007?"])]
#[case::whole_number("SO-00007 2 tickets", &["SO-00007"])]
#[case::an_amount_is_no_rival("SO-0007 2.50 EUR", &["SO-00007"])]
#[case::prose("so 7 of us came", &["SO-00007?"])]
#[case::prose("so 427 guests came", &["SO-00427?"])]
#[case::end_of_a_word("an espresso 427", &["SO-00427?"])]
#[case::an_amount("so 7.50", &[])]
#[case::a_garbled_digit("SO-007X2", &["SO-00007?"])]
#[case::a_longer_number("SO-427-0001", &["SO-00427?"])]
#[case::no_slip_with_no_check("SO-00472", &["miss"])]
fn only_one_sensible_known_reading_is_certain(#[case] text: &str, #[case] expected: &[&str]) {
    let known = ["SO-00007", "SO-00072", "SO-00427", "SO-00428"];
    assert_eq!(matches(format("SO-{counter:5}").finder(), &known, text), expected);
}

#[test]
fn a_slip_offers_each_known_number_and_never_changes_a_valid_one() {
    let format = format(CHECKED);
    let near = format.one_slip_away("SO-0005274");
    let found = matches(format.finder(), &[&near[0], &near[1]], "SO-0005274");
    assert!(
        found[0].contains(&*near[0]) && found[0].contains(&*near[1]) && found[0].ends_with('?')
    );
    assert_eq!(matches(format.finder(), &[&near[0]], &near[1]), ["miss"]);
}

#[test]
fn a_bare_figure_is_not_padded_into_a_certain_number() {
    let (format, known) = (format("{counter:6}"), ["000012", "000100"]);
    assert_eq!(matches(format.finder(), &known, "12 boxes, 100.00 or 100 EUR"), ["000100?"]);
}

#[test]
fn a_masked_reference_is_offered_through_a_slip() {
    let builder = Format::builder("{date:%Y}{counter:6}{check:ogm}").mask("+++###/####/#####+++");
    let (format, number) = (builder.build().unwrap(), "+++202/6000/10195+++");
    assert_eq!(matches(format.finder(), &[number], "***202/6000/10915***"), [format!("{number}?")]);
}

#[test]
fn another_formats_number_is_not_taken_for_a_known_one() {
    let catalog = Catalog::new().with("invoices", format("INV-{counter:3}")).unwrap();
    let catalog = catalog.with("credits", format("RINV-{counter:3}")).unwrap();
    assert_eq!(matches(catalog.finder(), &["INV-004"], "RINV-004"), ["miss"]);
    assert_eq!(matches(catalog.finder(), &["INV-004"], "RINV4"), ["miss", "INV-004?"]);
}
