use orderflake::ErrorKind::{Expired, ImpossibleValue, Template};
use orderflake::{Fields, Format};
use rstest::rstest;

use crate::basics::{at, format, refused};

#[rstest]
#[case("SO-{date:%Y}-{counter:5}", "SO-2026-00042", "2026-01-01", "2026-12-31", "year 2026")]
#[case("{date:%y%m}-{counter:1}", "2802-1", "2028-02-01", "2028-02-29", "year 2028, month 02")]
#[case("{date:%yQ%q}-{counter:1}", "26Q4-1", "2026-10-01", "2026-12-31", "year 2026, quarter 4")]
#[case("{date:%G-%V}-{counter:1}", "2026-53-1", "2026-12-28", "2027-01-03", "2026, week 53")]
#[case("{date:%(Y+543)}/{counter:1}", "2569/1", "2026-01-01", "2026-12-31", "year 2026")]
#[case("R{date:%(y-18)%m}{counter:1}", "R08041", "2026-04-01", "2026-04-30", "month 04")]
#[case(
    "{fiscal:%y-%(y+1),from=04-01}/{counter:1}",
    "26-27/1",
    "2026-04-01",
    "2027-03-31",
    "fiscal"
)]
#[case("{fiscal:%y,from=07-01}{date:%m}{counter:1}", "26021", "2027-02-01", "2027-02-28", "07-01")]
#[case("{fiscal:%y,from=04-06}{date:%m}{counter:1}", "26041", "2026-04-06", "2027-04-05", "month")]
#[case("{date:%Y%d}{counter:1,reset=year}", "2026311", "2026-01-31", "2026-12-31", "day 31")]
#[case("{date:%y%j%H}{counter:1}", "26032231", "2026-02-01", "2026-02-01", "2026-02-01, hour 23")]
fn a_partial_date_gives_the_days_that_it_allows(
    #[case] template: &str,
    #[case] number: &str,
    #[case] first: &str,
    #[case] last: &str,
    #[case] label: &str,
) {
    let format = format(template);
    let parts = format.parse_exact(number).unwrap();
    assert_eq!(parts.days(), Some(first.parse().unwrap()..=last.parse().unwrap()));
    assert_eq!(parts.date().is_some(), first == last);
    assert_eq!(parts.year(), (first[..4] == last[..4]).then(|| first[..4].parse().unwrap()));
    assert!(parts.to_string().contains(label), "{parts}");
}

#[test]
fn a_date_with_no_year_has_no_days() {
    let format = format("{date:%m%d}-{counter:1,reset=never}");
    let parts = format.parse("0229-1").unwrap();
    assert_eq!((parts.days(), parts.year(), parts.month()), (None, None, Some(2)));
    refused(format.parse("0230-1"), ImpossibleValue, "not a day of the calendar");
}

#[rstest]
#[case("{date:%G%V}{counter:1}", "2025531", "is not a week of the year")]
#[case("{date:%y%q}{counter:1}", "2651", "`5` is not a quarter")]
#[case("{date:%y%q%m}{counter:1}", "261041", "contradicts")]
#[case("{fiscal:%y-%(y+1),from=04-01}/{counter:1}", "26-28/1", "`28` contradicts")]
#[case("{date:%(Y+543)}{counter:1}", "05421", "is not a year")]
fn an_impossible_date_is_refused(#[case] template: &str, #[case] text: &str, #[case] why: &str) {
    refused(format(template).parse(text), ImpossibleValue, why);
}

#[rstest]
#[case("{date:fy}{counter:4}", "write `{fiscal:%y-%(y+1),from=04-01}`")]
#[case("{fy}{counter:4}", "did you mean `{fiscal:%y-%(y+1),from=04-01}`?")]
#[case("{fiscal:%y}{counter:4}", "from=04-01")]
#[case("{fiscal:%y,from=02-29}{counter:4}", "not a day that every year has")]
#[case("{fiscal:%y%m,from=04-01}{counter:4}", "takes only `%Y`, `%y`")]
#[case("{fiscal:%y,from=04-01}{fiscal:%y,from=07-01}{counter:4}", "one `from=`")]
#[case("{date:%y-%(y+1),from=04-01}{counter:4}", "a date takes no options")]
#[case("{date:%F}{counter:4}", "write `%Y-%m-%d`")]
#[case("{date:%Y%W}{counter:4}", "write `%G-%V`")]
#[case("{date:yyww}{counter:4}", "write `{date:%g%V}`")]
#[case("{date:%Y}{date:%V}{snowflake}", "`%G` or `%g`")]
#[case("{date:%V}{counter:4}", "the date has no `%G`")]
#[case("{date:%(Y+)}{counter:4}", "`%(Y+543)`")]
#[case("{date:%(m+1)}{counter:4}", "`%(Y+543)`")]
#[case("{date:%G%V}{serial}", "a serial cannot count from a week")]
#[case("{date:%Y%q%m}{serial}", "a serial cannot count from a week")]
#[case("{fiscal:%y,from=01-01}{serial}", "a serial cannot count from a week")]
fn a_wrong_guess_gets_the_right_spelling(#[case] template: &str, #[case] fix: &str) {
    refused(Format::new(template), Template, fix);
}

#[test]
fn fiscal_is_still_a_name_for_a_field() {
    assert_eq!(format("{fiscal:2}{counter:2}").render_field("fiscal", 7).unwrap(), "07");
}

#[rstest]
#[case("{date:%(y+1)}{counter:1}", "2100-01-01T00:00:00Z", "001")]
#[case("{fiscal:%y,from=04-01}{counter:1}", "2100-04-01T00:00:00Z", "991")]
#[case("{date:%g%V}{counter:1}", "2100-01-04T00:00:00Z", "99531")]
fn a_two_digit_year_ends_with_its_century(
    #[case] template: &str,
    #[case] end: &str,
    #[case] last: &str,
) {
    let (format, end) = (format(template), at(end));
    let render = |time| format.render_count(1, time, &Fields::new());
    assert_eq!(format.expires(), Some(end));
    assert_eq!(render(end - crate::basics::ms(1)).unwrap(), last);
    assert_eq!(
        format.parse(last).unwrap().days().unwrap().end().succ_opt(),
        Some(end.date_naive())
    );
    refused(render(end), Expired, "2000 to 2099");
}

#[rstest]
#[case("America/Vancouver", "2027-01-01T07:30:00Z", "2027010100", "-08:00")]
#[case("America/Edmonton", "2027-01-01T06:30:00Z", "2027010100", "-07:00")]
#[case("Canada/Pacific", "2027-01-01T06:59:59Z", "2026123123", "-08:00")]
#[case("America/Vancouver", "2025-01-01T08:30:00Z", "2025010100", "-08:00")]
fn dates_follow_current_rules_and_the_reference_offset_does_not(
    #[case] zone: &str,
    #[case] time: &str,
    #[case] printed: &str,
    #[case] reference: &str,
) {
    let format = Format::builder("{date:%Y%m%d%H}-{counter:1}").zone(zone).build().unwrap();
    let number = format.render_count(1, at(time), &Fields::new()).unwrap();
    assert_eq!(number.as_str(), format!("{printed}-1"));
    assert_eq!(format.reference_offset().to_string(), reference);
}

#[rstest]
#[case("INV-{date:%y%b}-{counter:4}", "2026-10-31", "INV-26OCT-0007", "inv 26oct 0007")]
#[case("FV {counter:1+}/{date:%-m/%Y}", "2026-01-01", "FV 7/1/2026", "fv7/1/2026")]
#[case("FV {counter:1+}/{date:%-m/%Y}", "2026-11-30", "FV 7/11/2026", "fv 7-11-2026")]
#[case(
    "{counter:3}/INV/{date:%(roman)/%Y}",
    "2026-08-09",
    "007/INV/VIII/2026",
    "007 inv viii 2026"
)]
#[case("{counter:3}/INV/{date:%(roman)/%Y}", "2026-10-09", "007/INV/X/2026", "007invx2026")]
#[case("A{date:%-d.%-m.%y}-{counter:2}", "2026-11-01", "A1.11.26-07", "a 1.11.26 07")]
fn other_spellings_of_month_and_day_print_and_read(
    #[case] template: &str,
    #[case] day: orderflake::chrono::NaiveDate,
    #[case] number: &str,
    #[case] typed: &str,
) {
    let format = orderflake::Format::builder(template).zone("America/Havana").build().unwrap();
    assert_eq!(format.render_count_on(7, day, &orderflake::Fields::new()).unwrap(), number);
    let parts = format.parse(typed).unwrap();
    assert!(parts.number() == number && parts.days().unwrap().contains(&day));
    assert!(regex::Regex::new(&format.regex()).unwrap().is_match(number));
    assert_eq!(
        format.find(&format!("for {number}, thanks")).next().unwrap().parts().number(),
        number
    );
}

#[rstest]
#[case("FV {counter:1+}/{date:%-m/%Y}", "FV 7/01/2026", "more padding")]
#[case("FV {counter:1+}/{date:%-m/%Y}", "FV 7/13/2026", "is not a month")]
#[case("FV {counter:1+}/{date:%-m/%Y}", "FV 7 13 2026", "is not a month")]
#[case("FV {counter:1+}/{date:%-m/%Y}", "FV 7112026", "could be")]
#[case("{counter:3}/{date:%(roman)/%Y}", "007/VV/2026", "is not a month")]
#[case("{date:%y%b}-{counter:3}", "26MAN-007", "is not a month")]
fn a_month_that_is_not_one_is_refused(
    #[case] template: &str,
    #[case] text: &str,
    #[case] message: &str,
) {
    let error = format(template).parse(text).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[rstest]
#[case("{date:%Y%-m%-d}{counter:3}", "split in two ways")]
#[case("{counter:1+}{date:%-m%Y}", "split in two ways")]
#[case("{date:%Y%b}{serial}", "cannot count from `%b`")]
fn a_spelling_that_could_not_be_read_back_is_refused(
    #[case] template: &str,
    #[case] message: &str,
) {
    let error = orderflake::Format::new(template).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn every_day_begins_on_that_day_where_clocks_change_at_midnight() {
    for zone in
        ["America/Santiago", "America/Havana", "Asia/Beirut", "Atlantic/Azores", "Antarctica/Troll"]
    {
        let format = orderflake::Format::builder("{date}{counter:1}").zone(zone).build().unwrap();
        for day in
            "2026-01-01".parse::<orderflake::chrono::NaiveDate>().unwrap().iter_days().take(365)
        {
            let number = format.render_count_on(1, day, &orderflake::Fields::new()).unwrap();
            assert_eq!(format.parse(&number).unwrap().date(), Some(day), "{zone}");
        }
    }
}
