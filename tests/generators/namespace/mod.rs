//! What a namespace remembers, so that a changed deployment cannot reissue numbers.

mod clashes;
mod edits;
mod failover;
mod history;
mod interruptions;

use orderflake::ErrorKind::NamespaceMismatch;
use orderflake::{Format, Layout};
use rstest::rstest;

use crate::basics::{at, format, ms, refused};
use crate::fixture::{Fixture, layout};

#[rstest]
#[case(layout(4, 200))]
#[case(layout(5, 100))]
#[case(layout(4, 100).with_sequence_first())]
#[case(Layout::custom(ms(10), 1, 4, 100).unwrap())]
#[case(layout(4, 100).with_epoch(at("2026-01-01T00:00:00Z")).unwrap())]
fn another_layout_needs_another_namespace(#[case] changed: Layout) {
    let fixture = Fixture::new();
    fixture.ids(layout(4, 100)).build().unwrap();
    refused(fixture.ids(changed).build(), NamespaceMismatch, "use a new namespace and a template");
    fixture.ids(changed).namespace("v2").build().unwrap();
}

#[test]
fn a_template_keeps_its_reference_offset() {
    let fixture = Fixture::new();
    let build =
        |template, zone| fixture.orders(Format::builder(template).zone(zone).build()?).build();
    build("{date}{buyer:last2}{serial}", "Asia/Shanghai").unwrap();
    build("{date}{buyer:last2}{serial}", "+08:00").unwrap();
    build("T{date}{buyer:last2}{serial}", "Asia/Tokyo").unwrap();
    for respelled in ["{date}{buyer:last2}{serial}", "{date:%Y%m%d}{user:2}{serial:15}"] {
        refused(build(respelled, "Asia/Tokyo"), NamespaceMismatch, "another reference offset");
    }
}

#[rstest]
#[case("{date}{serial:19}", "{date}{snowflake}")]
#[case("{snowflake:19}", "{snowflake:19,base32}")]
#[case("{shop:2}{counter:4}", "{shop:2}{counter:4,per=shop}")]
#[case("{counter:19}", "{snowflake}")]
fn look_alike_templates_cannot_share_a_namespace(#[case] first: &str, #[case] second: &str) {
    let fixture = Fixture::new();
    fixture.orders(format(first)).build().unwrap();
    refused(fixture.orders(format(second)).build(), NamespaceMismatch, "could both print");
}

#[test]
fn a_serial_that_is_the_whole_snowflake_is_only_a_respelling() {
    let fixture = Fixture::new();
    for template in ["SO{serial}", "SO{snowflake}"] {
        assert!(fixture.orders(format(template)).build().is_ok());
    }
}

#[cfg(feature = "scramble")]
#[rstest]
fn the_key_cannot_change_and_is_not_stored(#[values("counter:19", "snowflake:19")] token: &str) {
    let (fixture, scrambled) = (Fixture::new(), format(&format!("{{{token},scrambled}}")));
    let keyed =
        |byte| scrambled.clone().with_key(&orderflake::ScrambleKey::from_bytes(&[byte; 32]));
    refused(fixture.orders(scrambled.clone()).build(), orderflake::ErrorKind::Config, "its key");
    fixture.orders(keyed(0xab)).build().unwrap();
    fixture.orders(keyed(0xab)).build().unwrap();
    refused(fixture.orders(keyed(0xac)).build(), NamespaceMismatch, "another scrambling key");
    let plain = format(&format!("{{{token}}}"));
    refused(
        fixture.orders(plain).build(),
        NamespaceMismatch,
        "another scrambling key or option, or none",
    );
    let stored = fixture.value(&format!("template/{}", "#".repeat(19))).unwrap();
    assert!(stored.contains("key=") && !stored.contains("abab"));
}

/// These bytes are in users' stores, so they can never change.
#[rstest]
#[case(
    "INV/{fiscal:%y-%(y+1),from=04-01}/{a:2}{counter:4+,per=a}",
    "count/INV/%y-%(y+1)/??#/2026@04-01/07",
    "reset=04-01 parts='INV/;{fiscal:%y,from=04-01};'-;{fiscal:%(y+1),from=04-01};'/;0?2:0123456789;#4-19"
)]
#[case(
    "{date:%G%V} {a:2}{counter:4}{check:luhn}",
    "count/%G%V ??#/2026-W52/",
    "reset=week parts={date:%G};{date:%V};'%20;?2:0123456789;#4;!1:0123456789:luhn"
)]
#[case(
    "{date:%y%m}{a:x=A|7=B}{counter:4,reset=quarter}",
    "count/%y%m?#/2026-Q4/",
    "reset=quarter parts={date:%y};{date:%m};?1:AB;#4"
)]
fn a_counters_records_have_their_documented_form(
    #[case] template: &str,
    #[case] count: &str,
    #[case] outline: &str,
) {
    let fixture = Fixture::new();
    let orders = fixture.orders(format(template)).build().unwrap();
    orders.generate(&orderflake::Fields::new().with("a", 7)).unwrap();
    assert_eq!(fixture.value(count).unwrap(), "v1 last=1");
    assert_eq!(fixture.value("templates/1").unwrap(), format!("v1 id=counter radix=10 {outline}"));
}
