//! A format reads the numbers of those that it replaces.

use orderflake::ErrorKind::{Ambiguous, Config, Field, NotThisFormat, WrongCheckDigit};
use orderflake::{Catalog, Fields, Format};
use rstest::rstest;

use crate::basics::{format, history, refused};

const TEMPLATES: [&str; 4] =
    ["INV-{counter:4}", "INV-{counter:5}", "INV-{counter:5+}", "RE{counter:4}{check}"];

#[rstest]
#[case("INV-0041", "INV-0041", 0)]
#[case("inv 0041", "INV-0041", 0)]
#[case("INV-00042", "INV-00042", 2)]
#[case("inv00042", "INV-00042", 2)]
#[case("re 05724", "RE05724", 3)]
fn the_newest_template_that_can_reads_it(
    #[case] typed: &str,
    #[case] number: &str,
    #[case] reader: usize,
) {
    let series = history(&TEMPLATES);
    let catalog = Catalog::new().with("invoices", series.clone()).unwrap();
    let text = format!("Paid for {typed}, thanks");
    let [found] = &series.find(&text).collect::<Vec<_>>()[..] else { panic!() };
    let [in_catalog] = &catalog.find(&text).collect::<Vec<_>>()[..] else { panic!() };
    assert!(found.is_certain() && in_catalog.parts().format_name() == Some("invoices"));
    let listed = series.parse_listed(&number.to_lowercase());
    for parts in [series.parse(typed), catalog.parse(typed), listed, Ok(found.parts().clone())] {
        let parts = parts.unwrap();
        assert_eq!(
            (parts.number().as_str(), parts.format().template()),
            (number, TEMPLATES[reader])
        );
    }
    assert!(regex::Regex::new(&series.regex()).unwrap().is_match(number));
}

#[test]
fn a_mistake_is_explained_by_the_nearest_template() {
    let series = history(&["A{counter:3}{check}", "RE-{counter:5}"]);
    refused(series.parse("A5274"), WrongCheckDigit, "the nearest is `A{counter:3}{check}`");
    assert!(series.one_slip_away("A5274").iter().any(|number| number == "A5724"));
    assert_eq!(series.parse_exact("a5724").unwrap_err().kind(), NotThisFormat);
}

#[test]
fn a_text_that_could_be_two_numbers_is_ambiguous() {
    let regrouped = history(&["SO-{counter:5}", "SO/{counter:5}"]);
    refused(regrouped.parse("so 00042"), Ambiguous, "`SO/00042` of `SO/{counter:5}` or `SO-00042`");
    assert_eq!(regrouped.parse_listed("so-00042").unwrap().number(), "SO-00042");

    let conflicting = history(&["SO{counter:4}", "SO{counter:3}{check}"]);
    refused(conflicting.parse_exact("SO5724"), Ambiguous, "one of them alone");
    assert!(!conflicting.find("SO5724").any(|found| found.is_certain()));
}

#[test]
fn a_settings_file_names_the_history_and_saves_it() {
    let settings = r#"
        [formats.invoices]
        template = "INV-{counter:4+}"
        replaces = "old"
        [formats.old]
        template = "INV-{counter:4}"
        replaces = { template = "{counter:3}/{date:%y}", zone = "+02:00" }
        [formats.older_name]
        template = "X{counter:2}"
    "#;
    let catalog: Catalog = toml::from_str(settings).unwrap();
    let saved = toml::to_string(&catalog).unwrap();
    assert!(saved.contains("replaces = \"old\""), "{saved}");
    let catalog: Catalog = toml::from_str(&saved).unwrap();
    assert_eq!(catalog.parse("inv 0001").unwrap().format_name(), Some("invoices"));
    assert_eq!(catalog.find("INV-0001").count(), 1);
    assert_eq!(catalog.parse("001/26").unwrap().format().zone(), "+02:00");

    let alone = serde_json::to_string(catalog.get("invoices").unwrap()).unwrap();
    assert_eq!(serde_json::from_str::<Format>(&alone).unwrap().history().count(), 3);
    for (name, message) in [("olt", "no format has that name"), ("invoices", "refers to itself")] {
        let broken = settings.replace("\"old\"", &format!("{name:?}"));
        assert!(toml::from_str::<Catalog>(&broken).unwrap_err().to_string().contains(message));
    }
}

#[test]
fn the_longest_history_can_be_saved() {
    let templates: Vec<_> = (0..64).map(|n| format!("P{n}-{{counter:3}}")).collect();
    let series = history(&templates.iter().map(String::as_str).collect::<Vec<_>>());
    let from_toml: Format = toml::from_str(&toml::to_string(&series).unwrap()).unwrap();
    let from_json: Format =
        serde_json::from_str(&serde_json::to_string(&from_toml).unwrap()).unwrap();
    assert_eq!(from_json.parse("p0-001").unwrap().counter(), Some(1));
}

#[test]
fn a_catalog_still_refuses_other_series_that_overlap_a_history() {
    let series = history(&["A{counter:4}", "B{counter:4}"]);
    let catalog = Catalog::new().with("invoices", series.clone()).unwrap();
    refused(catalog.clone().with("other", format("A{counter:3+}")), Config, "could both print");
    refused(catalog.clone().with("again", series), Config, "could both print");
    let catalog = catalog.with("old", format("A{counter:4}")).unwrap();
    assert_eq!(catalog.parse("a0001").unwrap().format_name(), Some("old"));
}

#[test]
fn a_parent_field_takes_only_the_present_template() {
    let orders = history(&["A{counter:2}", "BB{counter:4}"]);
    let refunds =
        Format::builder("{order:@orders}-{counter:1}").parent("orders", orders).build().unwrap();
    assert!(refunds.check_fields(&Fields::new().with("order", "bb0001")).is_ok());
    refused(
        refunds.check_fields(&Fields::new().with("order", "A01")),
        Field,
        "a number of `orders`",
    );
}

#[rstest]
#[case("A{date:%d%m%y}-{counter:4}", "A{date:%y%m%d}-{counter:4}", "A051226-0001")]
#[case("A{date:%y%m}-{counter:4}", "A{date:%Y}-{counter:4}", "A2612-0001")]
#[case("A{shop:2}{till:1}-{counter:4}", "A{till:1}{shop:2}-{counter:4}", "A123-0001")]
fn a_text_with_two_dates_or_two_values_of_a_field_is_ambiguous(
    #[case] old: &str,
    #[case] new: &str,
    #[case] number: &str,
) {
    let series = history(&[old, new]);
    assert_eq!(series.parse_exact(number).unwrap_err().kind(), Ambiguous);
    assert_eq!(series.parse(&number.to_lowercase()).unwrap_err().kind(), Ambiguous);
    assert!(!series.find(&format!("Paid {number}.")).any(|found| found.is_certain()));
}
