//! Finding numbers in a stream.

use std::io::{self, Read};

use orderflake::{Catalog, Mention};
use rstest::rstest;

use crate::basics::{NUMBER, format, twenty_digits};

/// Gives its text in pieces of random sizes.
struct Trickle<'a>(&'a [u8], fastrand::Rng, usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.1.usize(1..=self.2).min(buffer.len());
        self.0.read(&mut buffer[..len])
    }
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::ConnectionReset.into())
    }
}

fn describe(mention: Mention<'_>) -> String {
    match mention {
        Mention::Number(found) => {
            let (number, others) = (found.parts().number(), found.other_readings());
            format!("{:?} {number} {} {others:?}", found.range(), found.is_certain())
        }
        Mention::NearMiss(near_miss) => format!("{near_miss:?}"),
    }
}

#[rstest]
fn a_stream_gives_what_the_whole_text_does_however_it_arrives(
    #[values(3, 100_000)] largest_read: usize,
    #[values(&["\n", "\r\n", "=\n"], &[" "])] line_ends: &[&str],
) {
    let catalog = Catalog::new().with("long", twenty_digits()).unwrap();
    let catalog = catalog.with("checked", format("SO-{counter:3}{check}")).unwrap();
    let catalog = catalog.with("growing", format("RF{counter:3+}")).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let words =
        [NUMBER, "2612 2521", "5944 5120 7424", "订单", " ", "7", "0", "57", "24", "\u{200b}"];
    let pieces =
        [&words[..], &["SO-", "so", "RF", "?21", "%20", ":", ".", "x", "-", "?2", "#"], line_ends]
            .concat();
    let text: String = (0..30_000).map(|_| *rng.choice(&pieces).unwrap()).collect();
    let stream = || Trickle(text.as_bytes(), rng.clone(), largest_read);

    let (plain, known) = (catalog.finder(), catalog.finder().known(|n| !n.ends_with('7')));
    let whole = plain.mentions(&text).chain(known.mentions(&text));
    let streamed = plain.mentions_in(stream()).chain(known.mentions_in(stream()));
    let whole: Vec<_> = whole.map(describe).collect();
    let streamed: Vec<_> = streamed.map(|mention| describe(mention.unwrap())).collect();
    assert!(whole.len() > 1000);
    assert_eq!(whole.iter().zip(&streamed).find(|(a, b)| a != b), None);
    assert_eq!(whole.len(), streamed.len());
}

#[rstest]
#[case("SO-{counter:5}", "paid SO-00427\n")]
#[case("SO-{counter:5}", "so 004 27\r\n")]
#[case("SO-{counter:5}", "SO-427, thanks\n")]
#[case("SO-{counter:4+}", "SO-0101\n")]
#[case("SO-{counter:6}{check}", "SO-0005274\n")]
#[case("SO-{counter:4+}", "SO-1001 thanks\n")]
#[case("{counter:8}", "12345678\n")]
fn a_line_is_answered_before_the_next_is_read(#[case] template: &str, #[case] line: &str) {
    let format = format(template);
    assert!(format.finder().mentions_in(line.as_bytes().chain(Broken)).next().unwrap().is_ok());
}

#[rstest]
fn a_final_line_end_changes_nothing(#[values("", "\n", "\r\n")] line_end: &str) {
    let (format, text) = (format("SO-{counter:5}"), format!("SO-004?2\n127?30X{line_end}"));
    let finder = format.finder().known(|number| number == "SO-00427");
    let mentions = finder.mentions_in(text.as_bytes()).map(|mention| describe(mention.unwrap()));
    assert_eq!(Vec::from_iter(mentions), ["0..12 SO-00427 true []"]);
}

#[test]
fn a_stream_passes_over_bad_bytes_and_ends_at_a_read_error() {
    let (format, bytes) = (twenty_digits(), [b"\xff\xe4", NUMBER.as_bytes(), b"\xc3"].concat());
    assert_eq!(format.find_in(&bytes[..]).next().unwrap().unwrap().range(), 2..22);
    let outcomes: Vec<_> = format.find_in(Broken).map(|found| found.is_err()).collect();
    assert_eq!(outcomes, [true]);
}
