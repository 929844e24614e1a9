use orderflake::ErrorKind::{Config, CounterFull, Expired, OutOfRange, Template};
use orderflake::{Fields, Format, Layout};
use rstest::rstest;

use crate::basics::{at, format, ms, refused, twenty_digits};

#[rstest]
#[case("{date}{snowflak}", "{snowflak}", "did you mean `{snowflake}`?")]
#[case("{Serial}", "{Serial}", "did you mean `{serial}`?")]
#[case("{seral:8}", "{seral:8}", "did you mean `{serial}`?")]
#[case("{buyer}{snowflake}", "{buyer}", "a field needs a spec, as in `{buyer:last4}`")]
#[case("{date:yyyyMMdd}{serial}", "{date:yyyyMMdd}", "write `{date:%Y%m%d}`")]
#[case("{date:YYYYMMdd}{serial}", "{date:YYYYMMdd}", "write `{date:%Y%m%d}`")]
#[case("{date:yyMMddHHmmssSSS}{serial}", "{date:yyMMddHHmmssSSS}", "%y%m%d%H%M%S%3f")]
#[case("{date:%G%m%d}{serial}", "{date:%G%m%d}", "wrong around New Year; write `%Y`")]
#[case("{date:%B}{snowflake}", "{date:%B}", "`%B` is not a directive")]
#[case("{date}{serial:6}", "{serial:6}", "this layout needs 15 digits for the serial, not 6")]
#[case(
    "{date}{buyer:last4}",
    "{date}{buyer:last4}",
    "nothing in the template makes numbers unique"
)]
#[case("{date}{worker}{sequence}", "{date}{worker}{sequence}", "add `{serial}`")]
#[case("{date:%m%d}{serial}", "{date:%m%d}", "the date has no `%Y`")]
#[case("{date:%Y%d}{counter:4}", "{date:%Y%d}", "the date has no `%m`")]
#[case("{date:%Y%m%d%M}{serial}", "{date:%Y%m%d%M}", "the date has no `%H`")]
#[case("{snowflake}{serial}", "{serial}", "`{snowflake}` already makes numbers unique")]
#[case("{serial}{check}{shop:2}", "{shop:2}", "`{check}` must be the last token")]
#[case("{a:2}{a:2}{serial}", "{a:2}", "field `a` appears twice")]
#[case("{worker}{worker}{serial}", "{worker}", "appears twice")]
#[case("{counter}", "{counter}", "a counter must state its width")]
#[case("{counter:4,per=shop}", "{counter:4,per=shop}", "`per=shop` names no printed field")]
#[case("{worker}{counter:4}", "{worker}", "is part of a snowflake")]
#[case("{snowflake:3}", "{snowflake:3}", "too narrow for even one tick")]
#[case("{serial:base31}", "{serial:base31}", "did you mean `base32`?")]
#[case("{serial:20,21}", "{serial:20,21}", "repeats an earlier option")]
#[case("{serial:25}", "{serial:25}", "use 1 to 24")]
#[case("{a:text2}{serial}{check}", "{check}", "use `{check:mod97}`")]
#[case("{serial:base32}{check:luhn}", "{check:luhn}", "use `{check:mod97}`")]
#[case("{serial}{check:crc}", "{check:crc}", "unknown check `crc`")]
#[case("{a:first4}{serial}", "{a:first4}", "`first4` is not a field spec")]
#[case("{a:last0}{serial}", "{a:last0}", "needs a size from 1 to 19")]
#[case("{a:x=A|y=BB}{serial}", "{a:x=A|y=BB}", "equally long")]
#[case("{a:x=A|y=A}{serial}", "{a:x=A|y=A}", "one code of its own")]
#[case("{a:x=a}{serial}", "{a:x=a}", "only A-Z and 0-9")]
#[case("ЗАКАЗ{serial", "{", "never closed")]
#[case("{serial}}", "}", "closes nothing")]
#[case("A\u{1b}{serial}", "\u{1b}", "`\\u{1b}` is a control character")]
fn a_bad_template_is_refused_with_its_place_and_fix(
    #[case] template: &str,
    #[case] place: &str,
    #[case] wording: &str,
) {
    let error = refused(Format::new(template), Template, wording);
    assert_eq!(&template[error.span().unwrap()], place);
}

#[rstest]
#[cfg_attr(not(feature = "uuid"), case("{uuid}", "`uuid` feature"))]
#[cfg_attr(not(feature = "scramble"), case("{serial:scrambled}", "`scramble` feature"))]
#[case::over_1024_bytes(&"x".repeat(10_000_000), "shorten it to 1024")]
#[case::over_64_bytes(&format!("{}{{snowflake}}", "x".repeat(46)), "over 64 bytes")]
#[case("{a:1}{b:1}{c:1}{d:1}{e:1}{f:1}{g:1}{h:1}{i:1}{serial}", "at most 8 fields")]
fn limits_and_missing_features_are_named(#[case] template: &str, #[case] wording: &str) {
    refused(Format::new(template), Template, wording);
}

#[test]
fn a_time_of_day_cannot_make_numbers_unique_where_clocks_change() {
    let build = |template, zone| Format::builder(template).zone(zone).build();
    let ways_out = "a fixed offset such as `+01:00`, a date without the time, or `{snowflake}`";
    refused(build("{date:%Y%m%d%H}{serial}", "Europe/Berlin"), Template, ways_out);
    build("{date:%Y%m%d%H}{serial}", "+01:00").unwrap();
    build("{date:%Y%m%d%H}{snowflake}", "Europe/Berlin").unwrap();
}

#[test]
fn zones_are_named_or_fixed() {
    let zone = |zone| Format::builder("{serial}").zone(zone).build();
    assert_eq!(zone(" asia/shanghai ").unwrap().zone(), "Asia/Shanghai");
    assert_eq!(zone("-0330").unwrap().zone(), "-03:30");
    assert_eq!(format("{serial}").zone(), "UTC");
    refused(zone("Asia/Shangai"), Config, "did you mean `Asia/Shanghai`?");
    refused(zone("+08:00:30"), Config, "an offset such as `+08:00`");
}

#[test]
fn a_format_describes_itself() {
    let format = twenty_digits();
    let layout = format.layout().unwrap();
    assert_eq!((format.length(), layout.workers(), layout.per_second()), (20, 100, 10_000));
    assert_eq!(format.expires(), Some(at("2099-12-31T16:00:00Z")));
    assert_eq!(format.parse_exact(&format.example()).unwrap().number(), &format.example());

    let counter = Format::new("ЗАКАЗ-{counter:5}").unwrap();
    assert_eq!((counter.length(), counter.layout(), counter.expires()), (11, None, None));
}

#[test]
fn a_narrow_snowflake_ends_with_the_last_whole_tick_that_fits() {
    let (format, layout) = (format("{snowflake:18}"), Layout::classic());
    let end = format.expires().unwrap();
    assert_eq!(end, layout.epoch() + ms(10_u64.pow(18) >> 22));
    let render = |time| format.render(layout.compose(time, 1023, 4095).unwrap(), &Fields::new());
    assert_eq!(render(end - ms(1)).unwrap().len(), 18);
    refused(render(end), Expired, "widen it");
}

#[test]
fn a_short_year_is_never_wrapped() {
    let render = |time| format("{date:%y}{counter:2}").render_count(1, at(time), &Fields::new());
    assert_eq!(render("2099-12-31T23:59:59Z").unwrap(), "9901");
    refused(render("2100-01-01T00:00:00Z"), Expired, "2000 to 2099");
    refused(render("1999-12-31T23:59:59Z"), OutOfRange, "2000 to 2099");
}

#[test]
fn a_count_of_ones_own_must_fit() {
    let time = at("2026-12-25T10:00:00Z");
    let render = |count| format("{counter:4}").render_count(count, time, &Fields::new());
    assert_eq!(render(9999).unwrap(), "9999");
    refused(render(10_000), CounterFull, "4 digits");
    refused(render(0), OutOfRange, "start at 1");
    refused(format("{serial}").render_count(1, time, &Fields::new()), Config, "takes no count");
}

#[test]
fn a_zone_far_from_its_reference_offset_is_an_error_not_a_wrap() {
    // Samoa was a whole day behind its present offset until the end of 2011.
    let layout = Layout::classic().with_epoch(at("2010-01-01T00:00:00Z")).unwrap();
    let id = layout.compose(at("2011-06-01T22:00:00Z"), 0, 0).unwrap();
    for template in ["{date}{serial}", "{date}{snowflake}"] {
        let format = Format::builder(template).zone("Pacific/Apia").layout(layout).build().unwrap();
        refused(format.render(id, &Fields::new()), OutOfRange, "too far from its reference offset");
    }
}

#[test]
fn a_time_of_day_that_a_serial_relies_on_keeps_to_the_reference_offset() {
    // São Paulo's clocks last went back on this night, so 23:30 came twice.
    let layout = Layout::classic().with_epoch(at("2018-01-01T00:00:00Z")).unwrap();
    let [on_the_wall, steady] = ["{date:%Y%m%d%H%M}{snowflake}", "{date:%Y%m%d%H%M}{serial}"]
        .map(|t| Format::builder(t).zone("America/Sao_Paulo").layout(layout).build().unwrap());
    for (time, printed) in
        [("2019-02-17T01:30:00Z", "201902162230"), ("2019-02-17T02:30:00Z", "201902162330")]
    {
        let id = layout.compose(at(time), 0, 0).unwrap();
        assert_eq!(&on_the_wall.render(id, &Fields::new()).unwrap()[..12], "201902162330");
        let number = steady.render(id, &Fields::new()).unwrap();
        assert_eq!(&number[..12], printed);
        assert_eq!(steady.parse_exact(&number).unwrap().snowflake(), Some(id));
    }
}

#[test]
fn an_id_of_another_layout_is_refused() {
    let format = Format::builder("{snowflake}").layout(Layout::sized(2, 10).unwrap()).build();
    let rendered = format.unwrap().render("636507967185264641".parse().unwrap(), &Fields::new());
    refused(rendered, OutOfRange, "check that the layout is the one that issued it");
}

#[test]
fn a_format_that_could_never_print_is_refused() {
    let layout = Layout::classic().with_epoch(at("2100-01-01T00:00:00Z")).unwrap();
    refused(Format::builder("{date:%y}{snowflake}").layout(layout).build(), Template, "write `%Y`");
}

#[test]
fn a_serials_window_ends_after_exactly_100_000_seconds() {
    let layout = Layout::classic().with_epoch(at("2010-01-01T00:00:00Z")).unwrap();
    let format = Format::builder("{date}{serial}").zone("Pacific/Apia").layout(layout).build();
    let (format, end) = (format.unwrap(), at("2011-06-01T12:46:40Z"));
    let render = |time| format.render(layout.compose(time, 0, 0).unwrap(), &Fields::new());
    assert_eq!(format.parse(&render(end - ms(1)).unwrap()).unwrap().time().unwrap(), end - ms(1));
    refused(render(end), OutOfRange, "too far from its reference offset");
}
