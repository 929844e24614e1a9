//! What both kinds of server must survive.

use std::sync::Arc;

use orderflake::store::{self, Key, check_conformance};
use orderflake::{
    ErrorKind, Fields, Layout, OrderGenerator, PostgresStore, RedisStore, SnowflakeGenerator, Store,
};
use rstest::rstest;

use crate::basics::{assert_distinct, eventually, format, ms, refused};
use crate::program::Home;
use crate::servers::{PASSWORD, Server};

fn with_short_timeout(url: &str) -> Arc<dyn Store> {
    match RedisStore::open(url) {
        Ok(redis) => Arc::new(redis.timeout(ms(500))),
        Err(_) => Arc::new(PostgresStore::open(url).unwrap().timeout(ms(500))),
    }
}

fn read(url: &str) -> orderflake::Result<()> {
    store::open(url)?.read(&Key::new("default", "layout")).map(drop)
}

#[rstest]
#[ignore = "needs a server"]
fn the_store_conforms(#[values(Server::redis(""), Server::postgres(""))] server: Server) {
    check_conformance(|| store::open(&server.url)).unwrap();
}

#[rstest]
#[ignore = "needs a server"]
fn ids_continue_to_the_end_of_the_lease_then_fail_then_resume(
    #[values(Server::redis(""), Server::postgres(""))] mut server: Server,
    #[values("crashes", "hangs")] fault: &str,
) {
    let ids = SnowflakeGenerator::builder(Layout::custom(ms(10), 1, 1, 10).unwrap());
    let ids = ids.store(with_short_timeout(&server.url)).lease(ms(3000)).build().unwrap();
    let mut issued = vec![ids.generate().unwrap()];
    if fault == "crashes" {
        server.crash()
    } else {
        server.set_hung(true)
    }

    let error = loop {
        match ids.generate() {
            Ok(id) => issued.push(id),
            Err(error) => break error,
        }
    };
    assert!(issued.len() > 1 && error.retry_after().is_some());
    assert_eq!(error.kind(), ErrorKind::Store, "{error}");
    let health = ids.health();
    assert!(!health.is_ready() && health.last_error().is_some());
    assert!(!format!("{error} {ids:?}").contains(PASSWORD));

    if fault == "crashes" {
        server.start()
    } else {
        server.set_hung(false)
    }
    issued.push(eventually(|| ids.generate().ok()));
    eventually(|| ids.health().last_error().is_none().then_some(()));
    assert_distinct(issued);
}

#[rstest]
#[ignore = "needs a server"]
fn connecting_to_a_hung_server_times_out(
    #[values(Server::redis(""), Server::postgres(""))] server: Server,
) {
    server.set_hung(true);
    let builder =
        SnowflakeGenerator::builder(Layout::classic()).store(with_short_timeout(&server.url));
    refused(builder.build(), ErrorKind::Store, "no answer within 500ms");
}

#[rstest]
#[ignore = "needs a server"]
fn a_wrong_password_is_not_shown(
    #[values(Server::redis(""), Server::postgres(""))] server: Server,
) {
    let url = server.url.replace(PASSWORD, "hunter3");
    let run = Home::new().run(&format!("new -t {{serial}} --store {url}")).fails(1, "assword");
    assert!(!run.stderr.contains("hunter"));
    let stores = (RedisStore::open(&url), PostgresStore::open(&url));
    assert!(!format!("{stores:?}").contains("hunter"));
}

#[rstest]
#[case(Server::redis_with_tls(), "?")]
#[case(Server::postgres_with_tls(), "?sslmode=require&")]
#[ignore = "needs a server"]
fn tls_verifies_the_server(#[case] server: Server, #[case] query: &str) {
    let url = format!("{}{query}", server.url);
    let trusting = |server: &Server| format!("{url}sslrootcert={}", server.authority());
    read(&trusting(&server)).unwrap();
    refused(read(url.trim_end_matches(['?', '&'])), ErrorKind::Store, "add `sslrootcert=FILE`");
    refused(read(&trusting(&Server::redis_with_tls())), ErrorKind::Store, "certificate");
    let misnamed = trusting(&server).replace("127.0.0.1", "localhost");
    refused(read(&misnamed), ErrorKind::Store, "not valid for name");
    refused(read(&format!("{url}sslrootcert=absent.pem")), ErrorKind::Config, "absent.pem");
}

#[rstest]
#[ignore = "needs a server"]
#[tokio::test]
async fn nothing_panics_inside_a_runtime(
    #[values(Server::durable_redis(), Server::postgres(""))] server: Server,
) {
    let store = store::open(&server.url).unwrap();
    assert_eq!(store.read(&Key::new("default", "layout")).unwrap(), None);
    for template in ["{serial}", "{counter:5}"] {
        let builder = OrderGenerator::builder(format(template)).store(store.clone()).lease(ms(900));
        let [a, b] = [builder.clone().build().unwrap(), builder.build_async().await.unwrap()];
        let fields = Fields::new();
        assert_ne!(a.generate(&fields).unwrap(), b.generate_async(&fields).await.unwrap());
    }
}

#[rstest]
#[ignore = "needs a server"]
fn a_restart_between_two_counts_fails_no_call(
    #[values(Server::durable_redis(), Server::postgres(""))] mut server: Server,
) {
    let orders = OrderGenerator::builder(format("{counter:1}"));
    let orders = orders.store(store::open(&server.url).unwrap()).build().unwrap();
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "1");
    server.crash();
    // Long enough for the connection to count as idle.
    std::thread::sleep(ms(20));
    server.start();
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "2");
}

#[rstest]
#[ignore = "needs a server"]
fn a_hang_during_a_write_keeps_max_wait_and_leaves_no_gap(
    #[values(Server::durable_redis(), Server::postgres(""))] server: Server,
) {
    let store: Arc<dyn Store> = match RedisStore::open(&server.url) {
        Ok(redis) => Arc::new(redis.timeout(ms(60_000))),
        Err(_) => Arc::new(PostgresStore::open(&server.url).unwrap().timeout(ms(60_000))),
    };
    let orders = OrderGenerator::builder(format("{counter:9}")).store(store);
    let orders = orders.max_wait(ms(300)).build().unwrap();
    let next = || orders.generate(&Fields::new()).map(|number| number.parse::<u64>().unwrap());
    let mut counts = vec![eventually(|| next().ok())];
    let error = std::thread::scope(|scope| {
        let hang = scope.spawn(|| server.set_hung(true));
        loop {
            match next() {
                Ok(count) => counts.push(count),
                Err(error) if hang.is_finished() => break error,
                Err(_) => {}
            }
        }
    });
    server.set_hung(false);
    assert!(error.to_string().contains("no count within 300ms"), "{error}");
    counts.extend([(); 3].map(|()| eventually(|| next().ok())));
    assert_eq!(counts, Vec::from_iter(1..=counts.len() as u64));
}
