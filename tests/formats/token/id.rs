use orderflake::ErrorKind::{CounterFull, ImpossibleValue, NotThisFormat, Template};
use orderflake::{Fields, Format, Layout};
use rstest::rstest;

use crate::basics::{at, format, ms, refused};

#[test]
fn a_least_width_grows_up_to_63_bits() {
    let format = format("#{counter:4+}");
    let render = |count| format.render_count(count, at("2026-12-25T10:00:00Z"), &Fields::new());
    assert_eq!([7, 9999, 10_000].map(|count| render(count).unwrap()), ["#0007", "#9999", "#10000"]);
    assert_eq!((format.min_length(), format.length()), (5, 20));
    assert_eq!(render(i64::MAX as u64).unwrap(), "#9223372036854775807");
    refused(render(1 << 63), CounterFull, "stop at 9223372036854775807");
    refused(format.parse("#9223372036854775808"), ImpossibleValue, "is not a count");
    refused(format.parse("#01001"), NotThisFormat, "`01001` has more padding");
}

#[rstest]
#[case("%y%m", &["never", "year", "quarter", "month", "04-01"])]
#[case("%y%q", &["never", "year", "quarter", "04-01"])]
#[case("%Y", &["never", "year"])]
#[case("%Y%d", &["never", "year"])]
#[case("%G%V", &["never", "week"])]
#[case("%G%V%m", &["never", "year", "quarter", "month", "week", "04-01"])]
#[case("%m%d", &["never"])]
#[case("%y%j", &["never", "year", "quarter", "month", "week", "day", "04-01", "04-06"])]
fn a_reset_needs_dates_that_tell_its_period(#[case] pattern: &str, #[case] accepted: &[&str]) {
    for reset in ["never", "year", "quarter", "month", "week", "day", "04-01", "04-06"] {
        match Format::new(format!("{{date:{pattern}}}{{counter:4,reset={reset}}}")) {
            Ok(_) => assert!(accepted.contains(&reset), "{reset}"),
            Err(error) => {
                assert!(!accepted.contains(&reset) && error.to_string().contains("do not tell"))
            }
        }
    }
}

#[rstest]
#[case("{counter}", "`{counter:1+}`")]
#[case("{counter:4,reset=year}", "print `{date:%Y}`")]
#[case("{date}{counter:4,reset=yearly}", "did you mean `reset=year`?")]
#[case("{date}{counter:4,reset=daily}", "did you mean `reset=day`?")]
#[case("{date}{counter:4,reset=4-1}", "MM-DD")]
#[case("{a:1}{counter:4,per=a+a}", "names `a` twice")]
#[case("{a:1}{counter:4,per=a+b}", "`per=b` names no printed field")]
#[case("{a:1}{b:1}{counter:4,per=a,b}", "`per=a+b`")]
#[case("{serial:20+}", "a serial has one width")]
#[case("{counter:6+,scrambled}", "a scrambled token has one width")]
#[case("{counter:4,[A]}", "at least 2 characters")]
#[case("{counter:4,[a-z]}", "only capitals, digits")]
#[case("{counter:4,[0-Z]}", "rising ranges")]
#[case("{counter:4,[A-CB]}", "holds `B` twice")]
#[case("{counter:4,base29,base32}", "repeats an earlier option")]
#[case("{counter:4,[0-9]}{check}", "use `{check:mod97}`")]
#[case("{a:x=A|y=B}{counter:4,base29}{check}", "use `{check:mod97}`")]
fn a_bad_option_names_its_fix(#[case] template: &str, #[case] fix: &str) {
    refused(Format::new(template), Template, fix);
}

#[test]
fn base29_spells_no_word() {
    let render = |template| {
        format(template).render_count(26_077, at("2026-12-25T10:00:00Z"), &Fields::new()).unwrap()
    };
    assert!(render("{counter:3,base32}").contains('E'));
    assert_eq!(render("{counter:4,base29}"), "1206");
}

#[test]
fn a_look_alike_is_changed_only_where_the_alphabet_lacks_it() {
    assert_eq!(format("{counter:3,[0-9O]}").parse("oil").unwrap().number(), "O11");
    refused(format("{counter:3,[2-9A-H]}").parse("2O2"), NotThisFormat, "found `O`");
}

#[test]
fn sonyflakes_order_changes_the_snowflake_and_not_the_serial() {
    let usual = Layout::custom(ms(10), 1, 65_536, 256).unwrap();
    let time = usual.epoch() + ms(1230);
    let numbers = [usual, usual.with_sequence_first()].map(|layout| {
        let id = layout.compose(time, 513, 7).unwrap();
        ["{snowflake:1+}", "{date}{serial}"].map(|template| {
            let format = Format::builder(template).layout(layout).build().unwrap();
            let number = format.render(id, &Fields::new()).unwrap();
            let parts = format.parse(&number).unwrap();
            assert_eq!(
                (parts.snowflake(), parts.worker(), parts.sequence()),
                (Some(id), Some(513), Some(7))
            );
            number
        })
    });
    assert_eq!(numbers[1][0], (123_u64 << 24 | 7 << 16 | 513).to_string());
    assert_eq!(numbers[0][1], numbers[1][1]);
}

#[rstest]
#[case("#{counter:4+}", "#00", 5)]
#[case("INV/{fiscal:%y-%(y+1),from=04-01}/{counter:4+}", "INV/26-27/00", 14)]
#[case("{date:%y}{counter:4}", "2600", 6)]
#[case("{snowflake:1+}", "26", 18)]
fn an_example_looks_like_a_number_of_today(
    #[case] template: &str,
    #[case] start: &str,
    #[case] length: usize,
) {
    let example = format(template).example();
    assert!(example.starts_with(start) && example.len() == length, "{example}");
}

/// A thread reuses what it worked out for the last tick. A new format has nothing to reuse.
#[rstest]
fn a_number_does_not_depend_on_the_one_printed_before_it(
    #[values(
        "{date:%y%m%d}{serial}{check}",
        "{date:%Y}-{serial:base32}",
        "{date:%y%m%d%H%M}{serial}",
        "{date:%y%m%d}{worker}{serial}",
        "{date:%d.%m.%Y}/{snowflake:5+}",
        "{snowflake}-{sequence}",
        "{serial}"
    )]
    template: &str,
    #[values(false, true)] is_sequence_first: bool,
) {
    let layout = Layout::sized(100, 10_000).unwrap();
    let layout = if is_sequence_first { layout.with_sequence_first() } else { layout };
    let new = |zone| Format::builder(template).zone(zone).layout(layout).build().unwrap();
    let zones = ["UTC", "+08:00"];
    let (mut rng, midnight) = (fastrand::Rng::with_seed(1), at("2026-12-31T16:00:00Z"));
    let calls = Vec::from_iter((0..200).map(|_| {
        let time = midnight - ms(10 * rng.u64(..2));
        (rng.usize(..2), layout.compose(time, rng.u32(..100), rng.u32(..100)).unwrap())
    }));

    let formats = zones.map(new);
    let render = |format: &Format, id| format.render(id, &Fields::new()).unwrap();
    let in_a_row = Vec::from_iter(calls.iter().map(|&(zone, id)| render(&formats[zone], id)));
    for (number, (zone, id)) in in_a_row.iter().zip(calls) {
        assert_eq!(*number, render(&new(zones[zone]), id));
        assert_eq!(formats[zone].parse(number).unwrap().snowflake(), Some(id));
    }
}
