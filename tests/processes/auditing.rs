//! `audit`.

use rstest::rstest;
use serde_json::json;

use crate::program::Home;

#[test]
fn repeats_and_gaps_are_reported_for_each_period_and_per_value() {
    let list = "26-02-001\r\n25-01-007\r\n\r\n 25-01-010 \r\n26-01-003\r\n25-01-007\r\n26-02-002\r\n25-02-0x1\r\n";
    let audit = "audit -t {date:%y}-{shop:2}-{counter:3,per=shop}";
    let run = Home::new().pipe(list, audit).fails(1, "line 8: ");
    assert_eq!(
        run.stdout,
        "2025, per 01: repeat: 25-01-007 appears 2 times\n\
         2025, per 01: gap: counts 8 to 9 are missing, before 25-01-010\n\
         2025, per 01: 3 numbers, counts 7 to 10\n\
         2026, per 01: gap: counts 1 to 2 are missing, before 26-01-003\n\
         2026, per 01: 1 number, counts 3 to 3\n\
         2026, per 02: 2 numbers, counts 1 to 2\n\
         6 numbers: 1 repeat, 2 gaps, 1 unreadable line\n"
    );
    let json = Home::new().pipe(list, &format!("{audit} --json")).json();
    assert_eq!((&json[0]["kind"], &json[0]["line"]), (&json!("unreadable"), &json!(8)));
    let gap = json!({"kind": "gap", "period": "2025", "per": "01", "first": 8, "last": 9, "next": "25-01-010"});
    assert_eq!(json[2], gap);
    assert_eq!(
        json[7],
        json!({"kind": "total", "numbers": 6, "repeats": 1, "gaps": 2, "unreadable": 1})
    );
}

#[rstest]
#[case("-t {b:1}-{counter:2}", "1-01\n2-01", "count 1 is used 2 times, by 1-01, 2-01")]
#[case("-t {counter:1+}", "1\n9000000000000000000", "counts 2 to 8999999999999999999 are")]
#[case("-t {date:%m%d}{counter:2} --read-only", "022901\n022903\n030101", "0229: gap: count 2 is")]
#[case("-t {date:%m%d}{counter:2,reset=never}", "123101\n010103", "gap: count 2 is")]
#[case(
    "-t {snowflake}",
    "0110611346230739181\n0110611346230739185\n0110611346230739181",
    "1 repeat, 0 gaps"
)]
fn a_fault_is_described(#[case] format: &str, #[case] list: &str, #[case] wording: &str) {
    let run = Home::new().pipe(list, &format!("audit {format}"));
    assert!(run.code == 1 && run.stderr.is_empty() && run.stdout.contains(wording), "{run:?}");
}

#[test]
fn a_count_that_the_check_passes_over_is_no_gap() {
    let (home, format) = (Home::new(), "-t {date}{counter:3}{check:mod11}");
    let list = home.run(&format!("new {format} -n 60 --at 2026-03-01T00:00:00Z")).ok();
    let report = home.pipe(&list, &format!("audit {format}")).ok();
    assert!(
        report.contains("60 numbers: 0 repeats, 0 gaps") && !report.contains("to 60\n"),
        "{report}"
    );

    let odd: String = list.split_inclusive('\n').step_by(2).collect();
    let json = home.pipe(odd, &format!("audit {format} --json")).json();
    let gaps = Vec::from_iter(json.iter().filter(|finding| finding["kind"] == "gap"));
    assert!(gaps.len() == 29 && gaps.iter().all(|gap| gap["first"] == gap["last"]), "{gaps:?}");
}

#[test]
fn a_column_of_several_files_is_one_list() {
    let home = Home::new();
    home.write("a.csv", "total;Number\n9,50;SO-1\n");
    home.write("b.csv", "Number,total\nSO-2,3\n");
    let report = home.run("audit -t SO-{counter:1} --column number a.csv b.csv").ok();
    assert!(report.starts_with("2 numbers, counts 1 to 2\n"), "{report}");
}

#[rstest]
#[case::longer_header("Number\nSO-1\nSO-2\nNumber,Total\nSO-3,9\n", "number")]
#[case::by_position("Number\nSO-1\nSO-2\nNumber,Total\nSO-3,9\n", "1")]
#[case::moved_column(
    "Number,Name\nSO-1,a\n\u{feff}Name,Total,Number\nb,1,SO-2\nc,2,SO-3\n",
    "number"
)]
#[case::quoting("Title 2026\nName,Number\na, so-1 \nb,=\"SO-2\"\nc,'SO-3\n", "number")]
fn every_number_of_a_table_is_taken(#[case] table: &str, #[case] column: &str) {
    let (home, input) = (Home::new(), format!("-t SO-{{counter:1}} --column {column}"));
    assert!(
        home.pipe(table, &format!("audit {input}")).ok().starts_with("3 numbers, counts 1 to 3")
    );
    assert!(home.pipe(table, &format!("adopt {input}")).ok().starts_with("adopted 3 numbers"));
}

#[rstest]
#[case("Name,Number\na,INV-0001\nINV-0009\n", "line 3: the row ends before the column")]
#[case("Name,Number\na,INV-0001\nINV-0009,\n", "line 3: the row has nothing in the column")]
#[case("b,INV-0009\nName,Number\na,INV-0001\n", "line 1: the row is no title")]
#[case("number,x\nINV-0009,a\nnumber;x\nINV-0001;x\n", "line 2: the row is no title")]
#[case("Number,Note\nINV-0001,\nINV-0007,\"1\nINV-0008,x\nINV-0009,2\" tv\n", "line 3: a quote")]
#[case("Name,Number\nb,INV-00x9\nName,Number,Total\na,INV-0001,1\n", "line 2: ")]
#[case("Name,Number\na,INV-0001\nNumber,INV-00x9\n", "line 3: ")]
#[case("Name,Number\na,INV-0001\nb,INV-2026-0002\n", "line 3: this is not as the format prints")]
#[case("Name,Number\nb,INV 0009\na,INV-0001\n", "if it is `INV-0009`, write it so")]
fn every_other_row_is_reported(#[case] table: &str, #[case] wording: &str) {
    let (home, input) = (Home::new(), "-t INV-{counter:4+} --column number");
    let audit = home.pipe(table, &format!("audit {input}")).fails(1, wording);
    assert!(
        audit.stdout.ends_with("1 number: 0 repeats, 0 gaps, 1 unreadable line\n"),
        "{audit:?}"
    );
    home.pipe(table, &format!("adopt {input}")).fails(1, wording);
    assert_eq!(home.run("new -t INV-{counter:4+}").ok(), "INV-0002\n");
}

#[rstest]
fn a_first_row_that_holds_a_number_is_no_header(
    #[values("SO-9", "SO-9,,z", "SO-9,x,z")] row: &str,
) {
    let table = format!("{row}\nq,SO-1,z\n");
    Home::new().pipe(table, "audit -t SO-{counter:1} --column 2").fails(1, "line 1: ");
}

#[test]
fn a_gap_is_judged_at_the_printed_time_of_day() {
    let (home, format) = (Home::new(), "-t {date:%H}{counter:3,reset=never}{check:mod11}");
    let list = home.run(&format!("new {format} -n 60 --at 2026-03-01T09:00:00Z")).ok();
    home.pipe(&list, &format!("audit {format}")).ok();
}
