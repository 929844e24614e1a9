//! Real replicas that take over from their primaries.

use orderflake::{ErrorKind, Fields, OrderGenerator, Store, admin};
use rstest::rstest;
use sqlx::{MySqlPool, PgPool};

use crate::basics::{eventually, format, ms, refused};
use crate::database::{commit_one, gapless, run, store};
use crate::mysql::{Maker, MySqlServer};
use crate::servers::{PASSWORD, Server};
use crate::setup::next;

fn adopt_and_resume(store: impl Store + Clone, last: &str) {
    let builder = OrderGenerator::builder(format("N{counter:3}")).store(store.clone());
    let mut adoption = builder.adopt().unwrap();
    adoption.add(last).unwrap();
    adoption.finish().unwrap();
    assert!(admin::resume(store, "default").unwrap());
}

#[tokio::test]
#[ignore = "needs a server"]
async fn gapless_numbers_stop_when_a_lagging_standby_is_promoted() {
    let primary = Server::postgres("");
    let pool = PgPool::connect(&primary.url).await.unwrap();
    let (invoices, fields) = (gapless(&pool, "N{counter:3}").await, Fields::new());
    assert_eq!(commit_one(&pool, &invoices, &fields).await.unwrap(), "N001");
    let mut standby = primary.standby();
    let warning = gapless(&pool, "N{counter:3}").await.health();
    assert!(warning.warning().unwrap().contains("a failover would stop counts"));
    standby.crash();
    assert_eq!(commit_one(&pool, &invoices, &fields).await.unwrap(), "N002");

    standby.take_over_from(primary);
    for _ in 0..2 {
        refused(commit_one(&pool, &invoices, &fields).await, ErrorKind::Stopped, "`resume`");
    }
    assert_eq!(invoices.health().last_error().unwrap().kind(), ErrorKind::Stopped);
    refused(next(store(&pool)), ErrorKind::Stopped, "`adopt`");
    adopt_and_resume(store(&pool), "N002");
    assert_eq!(commit_one(&pool, &invoices, &fields).await.unwrap(), "N003");
    assert!(invoices.health().is_ready());
}

/// A superuser sees how far the standbys have got, and an ordinary role does not.
#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn a_cancelled_wait_for_a_standby_is_no_write_and_a_synchronous_failover_stops_nothing(
    #[values("SUPERUSER", "")] rights: &str,
) {
    let primary = Server::postgres("");
    primary.ask(&format!(
        "CREATE ROLE till {rights} LOGIN PASSWORD '{PASSWORD}'; GRANT ALL ON SCHEMA public TO till"
    ));
    let mut standby = primary.standby();
    primary.wait_for_standbys();
    let pool = PgPool::connect(&primary.url.replace("shop", "till")).await.unwrap();
    let orders = OrderGenerator::builder(format("N{counter:3}")).max_wait(ms(30_000));
    let orders = orders.store(store(&pool)).build().unwrap();
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "N001");
    assert_eq!(orders.health().warning(), None);

    standby.crash();
    let cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    let answer = std::thread::scope(|scope| {
        let call = scope.spawn(|| orders.generate(&Fields::new()));
        let mut cancelled = 0;
        while !call.is_finished() {
            cancelled += primary.ask(cancel).lines().count();
        }
        assert!(cancelled > 0);
        call.join().unwrap()
    });
    assert_eq!(answer.unwrap_err().kind(), ErrorKind::Store);

    // The unconfirmed write is a gap.
    standby.start();
    let last = eventually(|| orders.generate(&Fields::new()).ok());
    assert_eq!(last, "N003");
    drop(primary);
    standby.ask("SELECT pg_promote()");
    let pool = PgPool::connect(&standby.url.replace("shop", "till")).await.unwrap();
    assert_eq!(next(store(&pool)).unwrap(), "N004");
}

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn counts_stop_on_a_mysql_replica_that_takes_over(
    #[values(Maker::MariaDb, Maker::Oracle)] maker: Maker,
) {
    let options = |id| format!("--log-bin=binlog --sync-binlog=1 --server-id={id}");
    let [primary, replica] = [1, 2].map(|id| MySqlServer::new(maker, &options(id)));
    let old = MySqlPool::connect(&primary.url).await.unwrap();
    let new = MySqlPool::connect(&replica.url).await.unwrap();
    let source = format!(
        "SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {}, SOURCE_USER = 'shop', \
         SOURCE_PASSWORD = '{PASSWORD}'",
        primary.port
    );
    let follow = match maker {
        Maker::MariaDb => format!("CHANGE MASTER TO {}", source.replace("SOURCE", "MASTER")),
        Maker::Oracle => format!("CHANGE REPLICATION SOURCE TO {source}, SOURCE_SSL = 1"),
    };
    run(&new, &format!("{follow}; START REPLICA")).await;

    assert_eq!(next(store(&old)).unwrap(), "N001");
    eventually(|| admin::status(store(&new), None).ok()?.pop()?.counts.pop());
    let warnings = admin::status(store(&old), None).unwrap().remove(0).warnings;
    assert!(warnings.concat().contains("a failover would stop counts"), "{warnings:?}");
    run(&new, "STOP REPLICA").await;
    assert_eq!(next(store(&old)).unwrap(), "N002");

    drop(primary);
    refused(next(store(&new)), ErrorKind::Stopped, "`resume`");
    adopt_and_resume(store(&new), "N002");
    assert_eq!(next(store(&new)).unwrap(), "N003");
}
