//! What is saved loads again.

use fastrand::Rng;
use orderflake::{Catalog, Format, Layout};
use rstest::rstest;
use serde_json::json;

use crate::basics::{NUMBER, format, twenty_digits};
use crate::random_formats::random_format;

fn refunds_of(orders: Format) -> Format {
    Format::builder("{order:@orders}-R{counter:1}").parent("orders", orders).build().unwrap()
}

#[test]
fn any_format_loads_again_from_toml_and_json() {
    for seed in 0..300 {
        let (format, _) = random_format(&mut Rng::with_seed(seed), 5);
        let from_toml: Format = toml::from_str(&toml::to_string(&format).unwrap()).unwrap();
        let from_json: Format = serde_json::from_value(json!(format)).unwrap();
        for loaded in [from_toml, from_json] {
            #[cfg(feature = "scramble")]
            let loaded = loaded.with_key(&crate::basics::key());
            assert_eq!(format!("{loaded:?}"), format!("{format:?}"), "seed {seed}");
            let number = format.example();
            assert_eq!(
                json!(loaded.parse(&number).unwrap()),
                json!(format.parse(&number).unwrap())
            );
        }
    }
}

#[test]
fn a_read_only_format_keeps_the_layout_of_its_worker() {
    let builder = Format::builder("W{worker}").layout(Layout::sized(7, 10).unwrap());
    let loaded: Format =
        serde_json::from_value(json!(builder.read_only().build().unwrap())).unwrap();
    assert!(loaded.is_read_only());
    assert_eq!(loaded.parse("W6").unwrap().worker(), Some(6));
}

#[test]
fn a_layout_is_spelled_out() {
    let expected = json!({
        "epoch": "2025-01-01T00:00:00Z", "tick_ms": 10, "datacenters": 1, "machines": 100,
        "sequences": 100,
    });
    assert_eq!(json!(Layout::sized(100, 10_000).unwrap()), expected);
}

#[rstest]
#[case::listed(Some("SO{counter:4}"), false)]
#[case::not_listed(None, true)]
#[case::another_of_that_name(Some("XX{counter:2}"), true)]
fn a_catalog_keeps_each_parent(#[case] listed: Option<&str>, #[case] is_nested: bool) {
    let mut catalog = Catalog::new().with("refunds", refunds_of(format("SO{counter:4}"))).unwrap();
    if let Some(template) = listed {
        catalog = catalog.with("orders", format(template)).unwrap();
    }
    let saved = toml::to_string(&catalog).unwrap();
    assert_eq!(saved.contains("[formats.refunds.parents.orders]"), is_nested, "{saved}");
    let loaded: Catalog = toml::from_str(&saved).unwrap();
    assert_eq!(loaded.len(), 1 + usize::from(listed.is_some()));
    assert_eq!(loaded.parse("so 0042 r1").unwrap().number(), "SO0042-R1");
}

#[test]
fn a_parents_parent_may_have_the_same_name() {
    let nested = refunds_of(refunds_of(format("SO{counter:4}")));
    let saved = toml::to_string(&Catalog::new().with("orders", nested).unwrap()).unwrap();
    let loaded: Catalog = toml::from_str(&saved).unwrap();
    assert_eq!(loaded.parse("SO0042-R1-R2").unwrap().counter(), Some(2));
}

#[test]
fn a_mistake_in_a_parent_names_it() {
    let text = "template = '{a:@b}-{counter:1}'\nparents.b.template = '{serail}'";
    let error = toml::from_str::<Format>(text).unwrap_err().to_string();
    assert!(error.contains("parent `b`: unknown token"), "{error}");
}

#[test]
fn an_empty_catalog_loads_again() {
    let loaded: Catalog = toml::from_str(&toml::to_string(&Catalog::new()).unwrap()).unwrap();
    assert!(loaded.is_empty());
}

#[cfg(feature = "scramble")]
#[test]
fn a_key_is_never_saved() {
    let keyed = format("{counter:6,scrambled}").with_key(&crate::basics::key());
    assert_eq!(json!(keyed), json!({"template": "{counter:6,scrambled}", "zone": "UTC"}));
}

#[test]
fn parts_have_the_keys_of_the_command() {
    let format = twenty_digits();
    let parts = format.parse(NUMBER).unwrap();
    let time = parts.time().unwrap();
    let expected = json!({
        "number": NUMBER, "format": null, "template": format.template(), "date": "2026-12-25",
        "days": {"first": "2026-12-25", "last": "2026-12-25"},
        "time": "2026-12-25T14:30:45.120+08:00", "unix_ms": time.timestamp_millis(),
        "snowflake": parts.snowflake().unwrap().to_string(), "worker": 7, "datacenter": 0,
        "machine": 7, "sequence": 42, "counter": null, "uuid": null, "fields": {"buyer": "21"},
    });
    assert_eq!(json!(parts), expected);
}
