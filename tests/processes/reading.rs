//! `parse`, `check` and `find`.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;

use rstest::rstest;
use serde_json::json;

use crate::basics::{NUMBER, eventually, twenty_digits};
use crate::program::{Home, TWENTY_DIGITS};

const SETTINGS: &str = include_str!("../vectors/settings-v1.toml");

#[test]
fn parse_draws_the_diagram_with_no_colour_off_a_terminal() {
    let drawn = Home::new().run(&format!("parse {TWENTY_DIGITS} {NUMBER}")).ok();
    assert_eq!(drawn, format!("{}\n", twenty_digits().parse(NUMBER).unwrap()));
}

#[test]
fn json_has_every_key() {
    let run = Home::new().run(&format!("parse --json {TWENTY_DIGITS} #{NUMBER}"));
    let expected = json!({
        "template": "{date:%y%m%d}{buyer:last2}{serial}{check}",
        "number": NUMBER, "format": null, "date": "2026-12-25",
        "days": {"first": "2026-12-25", "last": "2026-12-25"},
        "time": "2026-12-25T14:30:45.120+08:00", "unix_ms": 1_798_180_245_120_u64,
        "snowflake": "62490645120742", "worker": 7, "datacenter": 0, "machine": 7, "sequence": 42,
        "counter": null, "uuid": null, "fields": {"buyer": "21"},
    });
    assert_eq!(run.json(), [expected]);
    let coded = Home::new().run("parse --json -t {channel:web=W|app=A}{counter:2} a07");
    assert_eq!(coded.json()[0]["fields"], json!({"channel": "app"}));
    let rounded = Home::new().run(&format!("parse --json {TWENTY_DIGITS} 26122521594451200000"));
    assert_eq!(rounded.json()[0]["may_be_rounded"], true);
}

#[rstest]
fn an_exported_column_is_read_past_its_header(#[values("\n", "\r\n", "\r")] end: &str) {
    let column = ["\u{feff}Order number", NUMBER, "", "\"\"", &format!("'{NUMBER}")].join(end);
    let home = Home::new();
    let run = home.pipe(&column, &format!("parse --json {TWENTY_DIGITS}"));
    let rows = run.json();
    assert_eq!((run.code, rows.len()), (1, 3));
    assert_eq!(rows[0]["input"], "Order number");
    assert_eq!(rows[0]["error"]["kind"], "not_this_format");
    assert!(rows[1..].iter().all(|row| row["number"] == NUMBER));
    home.pipe(&column, &format!("parse {TWENTY_DIGITS}")).fails(1, "error in line 1:");
}

#[rstest]
fn a_line_of_ten_megabytes_is_refused_and_the_next_is_read(#[values("7", " ")] filler: &str) {
    let input = format!("{}7\n{NUMBER}\n", filler.repeat(10_000_000));
    let run = Home::new().pipe(input, &format!("parse --json {TWENTY_DIGITS}"));
    assert!(run.stdout.len() < 4000 && run.stdout.contains("over 1024 bytes"));
    assert_eq!(run.json()[1]["number"], NUMBER);
}

#[test]
fn a_wrong_check_digit_comes_with_numbers_to_look_up() {
    let (home, slip) = (Home::new(), "26122521594452107424");
    home.run(&format!("parse {TWENTY_DIGITS} {slip}")).fails(1, NUMBER);
    let rows = home.run(&format!("parse --json {TWENTY_DIGITS} {slip}")).json();
    assert!(rows[0]["error"]["one_slip_away"].as_array().unwrap().contains(&json!(NUMBER)));
    home.run(&format!("parse --exact {TWENTY_DIGITS} #{NUMBER}")).fails(1, "too long");
}

#[test]
fn check_describes_a_format_and_holds_it_to_limits() {
    let home = Home::new();
    let run = home.run(&format!("check --json {TWENTY_DIGITS} --fits alipay --fits authorize-net"));
    let expected = json!({
        "format": null, "length": 20, "min_length": 20, "example": twenty_digits().example(), "workers": 100,
        "per_second": 10_000, "expires": "2099-12-31T16:00:00Z", "regex": twenty_digits().regex(),
    });
    assert_eq!((run.code, run.json()), (0, vec![expected]));
    assert!(home.run(&format!("check {TWENTY_DIGITS}")).ok().contains("└─ check digit good"));
    home.run("check -t SO-{counter:5} --fits alipay").fails(1, "Alipay does not allow '-'");
    home.run("check -t SO-{counter:5} --fits alipai").fails(2, "did you mean `alipay`?");
}

#[test]
fn check_takes_a_length_and_warns_of_what_may_go_wrong() {
    let home = Home::new();
    assert!(home.run("check -t #{counter:4+} --fits 20").ok().contains("length      5 to 20"));
    home.run("check -t SO{counter:5} --fits 6").fails(1, "allows at most 6 characters");
    home.run("check -t {date:%y%m%d}{counter:10}").fails(0, "warning: numbers such as");
    home.run("check -t {date}{serial} -z America/Havana").ok();
}

#[test]
fn masks_read_only_formats_and_sonyflakes_order_have_flags() {
    let parse =
        |arguments: &str| Home::new().run(&format!("parse --json {arguments}")).json().remove(0);
    let belgian =
        parse("-t {date:%Y}{counter:6}{check:ogm} --mask +++###/####/#####+++ 202600010195");
    assert_eq!(belgian["number"], "+++202/6000/10195+++");
    assert_eq!(belgian["days"], json!({"first": "2026-01-01", "last": "2026-12-31"}));
    assert_eq!(parse("-t {code:[A-Z]3} --read-only abc")["fields"], json!({"code": "ABC"}));
    assert_eq!(parse("-t {snowflake:1+} --sequence-first 1026")["worker"], 2);
    Home::new().run("new -t {code:[A-Z]3} --read-only code=abc").fails(2, "is read-only");
}

#[test]
fn find_goes_through_files_and_past_one_that_is_missing() {
    let (home, memo) = (Home::new(), "订单2612 2521\r\n5944 5120 7424已付");
    assert_eq!(home.pipe(memo, &format!("find {TWENTY_DIGITS}")).ok().trim(), NUMBER);
    home.write("memo", memo);
    let run = home.run(&format!("find --json {TWENTY_DIGITS} absent memo")).fails(1, "absent");
    let hit = &run.json()[0];
    assert_eq!([&hit["file"], &hit["start"], &hit["end"]], [&json!("memo"), &json!(6), &json!(31)]);
}

#[test]
fn a_settings_file_serves_every_command() {
    let home = Home::new();
    home.write("shop.toml", SETTINGS);
    let refund = home.run("new --config shop.toml --format refunds").ok();
    let rows = home.run(&format!("parse --json --config shop.toml {refund} {NUMBER}")).json();
    assert_eq!([&rows[0]["format"], &rows[1]["format"]], ["refunds", "orders"]);
    assert_eq!(home.pipe(&refund, "find --config shop.toml").ok(), refund);
    assert_eq!(home.run("check --json --config shop.toml").json().len(), 3);
    home.run("new --config shop.toml").fails(2, "choose a format with --format");
    home.run("new --config shop.toml --format order").fails(2, "choose one of");

    home.write("keyed.toml", "[formats.a]\ntemplate = '{serial}'\nkey = 'c0ffee'");
    let run = home.run("check --config keyed.toml").fails(2, "line 3: unknown field `key`");
    assert!(!run.stderr.contains("c0ffee"));
    home.write("huge.toml", "#".repeat(2_000_000));
    home.run("check --config huge.toml").fails(2, "give a smaller one");
}

const ORDERS: &str = "-t SO-{counter:5}";

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[rstest]
#[case::commas("Name,Order,Sum\n\"Kay, Bob\",SO-00427,1.50\nAnn,SO-00428,2.00\n")]
#[case::semicolons("\u{feff}Name;ORDER ;Sum\r\nKay, Bob;SO-00427;1,50\r\nAnn;SO-00428;2,00")]
#[case::tabs("Name\torder\tSum\rKay; Bob\tSO-00427\t1,50\r\t\t\rAnn\tSO-00428\t2,00\r")]
#[case::title(
    "Order\nJune 2026,,\n\nName,Order,Sum\nBob,SO-00427,1\n,,\nAnn,SO-00428,2\nTotal,,3\n"
)]
#[case::spaces("Name, Order\n \"Kay,\nBob\", \"SO-00427\"\nAnn, =\"SO-00428\" \n")]
#[case::declared_delimiter("sep=;\nName;Order\nBob;SO-00427\nAnn;SO-00428\n")]
fn a_column_is_read_as_spreadsheets_save_it(
    #[case] table: &str,
    #[values("order", "2")] column: &str,
    #[values(false, true)] is_utf_16: bool,
) {
    let bytes = if is_utf_16 { utf_16(table.trim_start_matches('\u{feff}')) } else { table.into() };
    let run = Home::new().pipe(bytes, &format!("parse --json {ORDERS} --column {column}"));
    assert_eq!(Vec::from_iter(run.json().iter().map(|row| &row["counter"])), [427, 428]);
    run.ok();
}

#[rstest]
#[case("Name,Order\n", "number", 2, "one of \"Name\", \"Order\"")]
#[case("Order,order\n", "order", 2, "columns 1 and 2 are both named")]
#[case("Name,Order\n", "3", 2, "the last is 2")]
#[case("", "order", 2, "the file is empty")]
#[case("Name,Order\n\"Bob,SO-00427\nAnn,SO-00428\n", "order", 1, "quote in line 2 is never closed")]
#[case(
    "Name,Order\r\n\r\n\"Kay\r\nBob\",SO-00427\r\nAnn,SO-428\r\n",
    "order",
    1,
    "error in line 5:"
)]
#[case::no_header("Bob,SO-427\nAnn,SO-00428\n", "2", 1, "error in line 1:")]
fn a_table_that_cannot_be_read_says_why(
    #[case] table: &str,
    #[case] column: &str,
    #[case] code: i32,
    #[case] wording: &str,
) {
    Home::new().pipe(table, &format!("parse {ORDERS} --column {column}")).fails(code, wording);
}

#[test]
fn a_written_table_keeps_numbers_as_text_and_has_no_formula() {
    let home = Home::new();
    let input = format!("{NUMBER}\n=1+1;@A1,\"\n");
    let run = home.pipe(input, &format!("parse --csv {TWENTY_DIGITS}"));
    let mut table = csv::Reader::from_reader(run.stdout.as_bytes());
    let header = table.headers().unwrap().clone();
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    let cell = |row: usize, name| &rows[row][header.iter().position(|h| h == name).unwrap()];
    assert_eq!((run.code, cell(0, "number")), (1, &*format!("'{NUMBER}")));
    let cells = ["snowflake", "worker", "fields.buyer", "error"].map(|name| cell(0, name));
    assert_eq!(cells, ["'62490645120742", "7", "'21", ""]);
    assert_eq!(cell(1, "input"), "'=1+1;@A1,\"");
    assert!(cell(1, "error").contains("too short"));

    let again = home.pipe(&run.stdout, &format!("parse --json {TWENTY_DIGITS} --column number"));
    assert_eq!(again.json()[0]["number"], NUMBER);
}

#[test]
fn a_refusal_comes_with_suggestions() {
    let home = Home::new();
    home.run(&format!("parse {ORDERS} SO-427")).fails(1, "it may mean: SO-00427");
    let rows = home.run(&format!("parse --json {ORDERS} SO-427 x")).json();
    assert_eq!(rows[0]["error"]["suggestions"], json!(["SO-00427"]));
    assert_eq!(rows[1]["error"]["suggestions"], json!([]));
}

#[test]
fn find_warns_of_doubts_and_counts_near_misses() {
    let (home, memo) = (Home::new(), "SO-00427, SO-0007 2 tickets, SO4 and SO-5");
    let run = home.pipe(memo, &format!("find --json {ORDERS}")).fails(0, "warning: 2 near misses");
    let doubts = run.json().into_iter().map(|hit| json!([hit["certain"], hit["other_readings"]]));
    assert_eq!(Vec::from_iter(doubts), [json!([true, []]), json!([false, ["SO-00007"]])]);
    let run = home.pipe(utf_16(memo), &format!("find --certain {ORDERS}"));
    assert_eq!(run.fails(0, "`SO-00072` is not certain").stdout, "SO-00427\n");
}

#[test]
fn find_matches_memos_to_known_numbers() {
    let (home, find) = (Home::new(), format!("find {ORDERS} --known open"));
    home.write("open", utf_16("Order\r\nso 00007\r\nSO-00072\r\n\r\nSO-00427\r\n"));
    let run = home.pipe("rent SO427; SO-0007 2 tickets; SO-00428", &find);
    let run = run.fails(0, "`SO-00072` is not certain; the text could also mean `SO-00007`");
    assert_eq!(run.fails(0, "\"SO-00428\" is not a known number").stdout, "SO-00427\n");

    home.write("open", "SO-00007\nSO-72\n");
    home.pipe("SO-0007 2", &find).fails(2, "line 2 of \"open\"");
    home.run(&format!("find {ORDERS} --known -")).fails(2, "give a file for one");
}

#[test]
fn a_near_miss_is_not_said_to_mean_itself() {
    let home = Home::new();
    home.write("open", "SO-00007\n");
    let run = home.pipe("SO-00428 and so429", &format!("find {ORDERS} --known open"));
    let run = run.fails(0, "\"SO-00428\" is not a known number\n");
    run.fails(0, "\"so429\" is not a known number, and nor is `SO-00429`\n");
}

#[rstest]
fn find_searches_only_the_column(#[values(",", ";", "\t", "|")] separator: &str) {
    let rows =
        "Statement\nRef,Memo,Amount\nSO-00001,\"paid\nSO-00427\",7\nSO-00002,,8\n,SO-00428,9\n";
    let (home, find) = (Home::new(), format!("find {ORDERS} --column memo"));
    home.write("bank.csv", rows.replace(',', separator));
    assert_eq!(home.run(&format!("{find} bank.csv")).ok(), "SO-00427\nSO-00428\n");
    let hit = &home.run(&format!("{find} --json bank.csv")).json()[0];
    assert_eq!(json!([hit["line"], hit["start"], hit["end"]]), json!([3, 5, 13]));
}

#[rstest]
fn a_row_with_more_cells_than_the_header_is_reported(
    #[values("find", "parse", "parse --json", "audit")] command: &str,
) {
    let home = Home::new();
    home.write("rows.csv", "name,order,note\nAnn,SO-00001,\nLee,SO-00009,SO-00002,\n");
    let run = home.run(&format!("{command} {ORDERS} --column order rows.csv")).fails(1, "");
    assert!((run.stdout.clone() + &run.stderr).contains("more cells than the header"));
    assert!(!run.stdout.contains("SO-00009\n") && !run.stdout.contains("\"SO-00009\""));

    home.write("rows.csv", "name,order\nAnn,SO-00001,\nLee,SO-00002,\n");
    home.run(&format!("{command} {ORDERS} --column order rows.csv")).ok();
}

#[rstest]
#[case::no_header("1,paid SO-00427,2\nLee, SO-00001,paid SO-00428,3\n", "2", "more cells")]
#[case::one_column("Memo\nSO-00427\nLee, SO-00428\n", "1", "more cells")]
#[case::narrower_header(
    "A,Memo,C\n1,SO-00427,3\nA,Memo\nLee,SO-00001,SO-00428\n",
    "memo",
    "more cells"
)]
#[case::header_or_data("Name,Memo\nMemo,thanks\nSO-00001,SO-00427\n", "memo", "may be a header")]
fn find_never_searches_another_column_in_silence(
    #[case] rows: &str,
    #[case] column: &str,
    #[case] cause: &str,
) {
    let run = Home::new().pipe(rows, &format!("find {ORDERS} --column {column}"));
    assert_eq!(run.fails(1, cause).stdout, "SO-00427\n");
}

#[test]
fn a_memo_may_have_several_lines() {
    let rows = "Date,Memo\n1,\"Orders:\nSO-00426, SO-00427\"\n";
    let run = Home::new().pipe(rows, &format!("find {ORDERS} --column memo"));
    assert_eq!(run.ok(), "SO-00426\nSO-00427\n");
}

#[rstest]
fn another_encoding_is_named_and_never_guessed(
    #[values("find", "find --column 1", "parse --json", "audit")] command: &str,
) {
    let (home, command) = (Home::new(), format!("{command} -t ЗК-{{counter:5}}"));
    let windows_1251 = b"\xc7\xca-00001\r\n\xc7\xca-00002\r\n";
    let run = home.pipe(windows_1251, &command);
    assert_eq!(run.stderr.matches("--encoding").count(), 1, "{}", run.stderr);
    let expected = home.pipe("ЗК-00001\r\nЗК-00002\r\n", &command).ok();
    assert_eq!(home.pipe(windows_1251, &format!("{command} --encoding CP1251")).ok(), expected);
    home.run(&format!("{command} --encoding russian")).fails(2, "no encoding has this label");
}

#[test]
fn find_answers_a_pipe_as_its_lines_arrive() {
    let home = Home::new();
    let out = home.0.path().join("out");
    let mut command = home.command(&format!("find {ORDERS}"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(File::create(&out).unwrap()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    for number in ["SO-00427\n", "SO-00428\n"] {
        write!(stdin, "paid {number}").unwrap();
        eventually(|| fs::read_to_string(&out).unwrap().ends_with(number).then_some(()));
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[rstest]
fn no_output_passes_a_control_character_raw(
    #[values(
        "parse",
        "parse --json",
        "parse --csv",
        "audit",
        "audit --json",
        "find --json",
        "find"
    )]
    command: &str,
    #[values('\u{9b}', '\u{202e}', '\u{2028}', '\u{2066}', '\u{7f}', '\u{1b}')] control: char,
) {
    let input = format!("SO-{control}00427 x{control}y SO-{control}427");
    let run = Home::new().pipe(&input, &format!("{command} {ORDERS}"));
    let shown = format!("{}{}", run.stdout, run.stderr);
    assert!(!shown.contains(control), "{shown:?}");
    if command == "parse --json" {
        assert_eq!(run.json()[0]["input"], input);
    }
}
