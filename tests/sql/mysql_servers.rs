//! What is particular to MySQL and MariaDB: their settings, logins and TLS.

use std::process::{Command, Stdio};

use orderflake::{ErrorKind, Layout, SnowflakeGenerator, Store, store};
use rstest::rstest;
use rustix::process::Signal;
use sqlx::MySqlPool;

use crate::basics::{ms, refused};
use crate::database::{run, store};
use crate::locations::new_number;
use crate::mysql::{Maker, MySqlServer};
use crate::servers::{Server, signal};
use crate::setup::next;

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn counts_need_a_server_that_syncs_each_commit(
    #[values(Maker::MariaDb, Maker::Oracle)] maker: Maker,
) {
    let mut server = MySqlServer::new(maker, "--log-bin=binlog --server-id=1 --sync-binlog=0");
    let pool = MySqlPool::connect(&server.url).await.unwrap();
    refused(next(store(&pool)), ErrorKind::Config, "`sync_binlog = 1`");
    assert_eq!(new_number(&format!("{}?volatile_counts=true", server.url)), "N001\n");

    // Snowflakes wait out a lease, at the first start and after each restart.
    let incarnation = store(&pool).incarnation().unwrap().unwrap();
    let ids = SnowflakeGenerator::builder(Layout::classic()).store(store(&pool)).lease(ms(60_000));
    refused(ids.start_wait(ms(0)).build(), ErrorKind::NoWorker, "held back");
    std::thread::sleep(ms(1000));
    assert_eq!(store(&pool).incarnation().unwrap().unwrap(), incarnation);
    server.crash_and_restart();
    assert_ne!(store(&pool).incarnation().unwrap().unwrap(), incarnation);

    run(&pool, "SET GLOBAL sync_binlog = 1").await;
    assert_eq!(next(store(&pool)).unwrap(), "N002");
    assert_eq!(store(&pool).incarnation().unwrap(), None);
    for flush in [0, 2] {
        run(&pool, &format!("SET GLOBAL innodb_flush_log_at_trx_commit = {flush}")).await;
        refused(next(store(&pool)), ErrorKind::Config, "`innodb_flush_log_at_trx_commit = 1`");
    }
    assert_eq!(next(store(&pool).allow_volatile_counts()).unwrap(), "N003");
}

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn a_paused_process_loses_its_lock(#[values(Maker::MariaDb, Maker::Oracle)] maker: Maker) {
    let server = MySqlServer::new(maker, "");
    let pool = MySqlPool::connect(&server.url).await.unwrap();
    next(store(&pool)).unwrap();
    let mut paused = Command::new(env!("CARGO_BIN_EXE_orderflake"))
        .args(["new", "-n", "999999", "-t", "N{counter:6}", "--store", &server.url])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let lock = "SELECT 1 FROM orderflake_records WHERE name LIKE 'count/%' FOR UPDATE NOWAIT";
    let is_locked = async || sqlx::raw_sql(lock).execute(&pool).await.is_err();
    loop {
        assert!(paused.try_wait().unwrap().is_none());
        signal(paused.id(), Signal::STOP);
        // A commit that was on its way ends meanwhile.
        tokio::time::sleep(ms(100)).await;
        if is_locked().await {
            break;
        }
        signal(paused.id(), Signal::CONT);
        tokio::time::sleep(ms(3)).await;
    }
    let number = next(store(&pool));
    paused.kill().unwrap();
    paused.wait().unwrap();
    number.unwrap();
}

#[test]
#[ignore = "needs a server"]
fn mysql_logs_in_without_tls_while_its_password_cache_is_cold() {
    let server = MySqlServer::new(Maker::Oracle, "");
    assert_eq!(new_number(&format!("{}?ssl-mode=disabled", server.url)), "N001\n");
}

#[rstest]
#[ignore = "needs a server"]
fn a_named_authority_is_the_only_one_trusted(
    #[values(Maker::MariaDb, Maker::Oracle)] maker: Maker,
) {
    let [ours, other] = [(); 2].map(|()| Server::new(""));
    ours.make_certificates();
    other.make_certificates();
    let [certificate, key] = ["server.pem", "server.key"].map(|name| ours.path(name));
    let files = format!("--ssl-cert={} --ssl-key={}", certificate.display(), key.display());
    let server = MySqlServer::new(maker, &format!("{files} --require-secure-transport=ON"));
    // The system trusts the server's own authority.
    let new = |options: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orderflake"));
        command.args([
            "new",
            "-t",
            "N{counter:3}",
            "--store",
            &format!("{}?{options}", server.url),
        ]);
        let output = command.env("SSL_CERT_FILE", ours.authority()).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };

    let (right, wrong) = (ours.authority(), other.authority());
    let misnamed = "tls-sni-servername=elsewhere.example";
    assert_eq!(new(&format!("ssl-ca={right}")), "N001\n");
    assert_eq!(new(&format!("ssl-ca={right}&ssl-mode=verify_identity")), "N002\n");
    assert_eq!(new(&format!("ssl-ca={right}&ssl-mode=verify_ca&{misnamed}")), "N003\n");
    assert_eq!(new("ssl-mode=verify_ca"), "N004\n");
    for mode in ["preferred", "required", "verify_ca", "verify_identity"] {
        let refusal = new(&format!("ssl-ca={wrong}&ssl-mode={mode}"));
        assert!(refusal.contains("invalid peer certificate"), "{mode}: {refusal}");
    }
    for options in [&format!("ssl-ca={right}&ssl-mode=verify_identity"), "ssl-mode=verify_ca"] {
        let refusal = new(&format!("{options}&{misnamed}"));
        assert!(refusal.contains("not valid for name"), "{options}: {refusal}");
    }
    assert!(new(&format!("ssl-ca={right}&ssl-mode=disabled")).contains("disables TLS"));

    let wrong_password = format!("{}?ssl-ca={right}", server.url.replace("hunter2", "hunter3"));
    refused(next(store::open(&wrong_password).unwrap()), ErrorKind::Store, "Access denied");
    let url = format!("{}?ssl-ca={right}", server.url);
    store::check_conformance(|| store::open(&url)).unwrap();
}
