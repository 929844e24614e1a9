//! `mysql://` and `sqlite:` in `store::open` and on the command line.

use std::process::Command;

use orderflake::{ErrorKind, store};
use rstest::rstest;

use crate::basics::refused;
use crate::mysql::{Maker, MySqlServer};
use crate::servers::{PASSWORD, Server};

/// Standard output, then standard error.
pub fn new_number(location: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_orderflake"));
    let output = command.args(["new", "-t", "N{counter:3}", "--store", location]).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn each_spelling_of_a_sqlite_path_is_the_same_store() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my shop.db").display().to_string();
    assert_eq!(new_number(&format!("sqlite:{path}")), "N001\n");
    assert_eq!(new_number(&format!(" SQLite://{path}?volatile_counts=true&mode=rwc\n")), "N002\n");
}

#[test]
#[ignore = "needs a server"]
fn mysql_and_mariadb_urls_are_the_same_store() {
    let server = MySqlServer::new(Maker::MariaDb, "");
    assert_eq!(new_number(&server.url), "N001\n");
    assert_eq!(new_number(&server.url.replace("mysql:", "MariaDB:")), "N002\n");

    let denied = new_number(&server.url.replace(PASSWORD, "hunter3"));
    assert!(denied.contains("Access denied") && !denied.contains("hunter"), "{denied}");
    let plain = new_number(&format!("{}?ssl-mode=required", server.url));
    assert!(plain.contains("TLS"), "{plain}");
    let authority = Server::new("");
    authority.make_certificates();
    let plain = new_number(&format!("{}?ssl-ca={}", server.url, authority.authority()));
    assert!(plain.contains("does not offer TLS"), "{plain}");
}

#[rstest]
#[case("sqlite::memory:", "must be a file")]
#[case("sqlite:", "must be a file")]
#[case("sqlite:shop.db?mode=memory", "must be a file")]
#[case("sqlite:shop.db?password=hunter2", "unknown option")]
#[case("mysql://shop:hunter2@db.invalid", "malformed")]
#[case("mysql://shop:hunter2@db.invalid:port/shop", "malformed")]
#[case("mysql:3306", "malformed")]
#[case("mysql://shop:hunter2@db.invalid/shop?ssl-ca=absent.pem", "absent.pem")]
#[case("mysql://shop:hunter2@db.invalid/shop?sslca=", "a PEM file")]
#[case("mysql://shop:hunter2@db.invalid/shop?volatile_counts=yes", "`true` or")]
#[case("sqlite:shop.db?volatile_counts=yes", "`true` or")]
#[case("mysql://shop:hunter2@db.invalid/shop?charset=utf8&ssl=true", "option 2 of the MySQL URL")]
fn a_bad_location_is_refused_without_its_password(#[case] location: &str, #[case] wording: &str) {
    let error = refused(store::open(location).map(drop), ErrorKind::Config, wording);
    assert!(!format!("{error:?}").contains("hunter2"));
}
