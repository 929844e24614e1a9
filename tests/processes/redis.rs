//! One Redis server.

use orderflake::store::{Key, check_conformance};
use orderflake::{ErrorKind, Fields, OrderGenerator, RedisStore, Store};
use rstest::rstest;

use crate::basics::{assert_distinct, eventually, format, ms, refused};
use crate::program::{Home, Issuer};
use crate::servers::{PASSWORD, Server};

#[rstest]
#[ignore = "needs a server"]
fn new_workers_wait_after_redis_loses_writes(#[values("flush", "restart")] loss: &str) {
    let mut server = Server::redis("");
    let arguments = format!(
        "-n 1000000000 -t {{snowflake}} --tick-ms 10 --datacenters 1 --machines 1 --sequences 10 \
         --lease-ms 3000 --store {}",
        server.url
    );
    let mut old = Issuer::start(&arguments);
    old.wait_for_more();
    if loss == "restart" {
        server.crash();
        server.start();
    } else {
        server.ask("FLUSHALL");
    }
    // The old holder has run a second ahead of the clock, where a newcomer would start.
    let mut new = Issuer::start(&arguments);
    let mut issued = old.kill();
    new.wait_for_more();
    assert!(new.log().contains("it is held back until"), "{}", new.log());
    issued.extend(new.kill());
    assert!(issued.is_sorted());
    assert_distinct(issued);
}

#[rstest]
#[case("", "no append-only persistence")]
#[case("--appendonly yes --maxmemory 1gb --maxmemory-policy allkeys-lru", "may evict any key")]
#[case("--appendonly yes --rename-command INFO HIDDEN", "allow `INFO`")]
#[case("--appendonly yes --appendfsync no", "does not sync each write")]
#[ignore = "needs a server"]
fn counters_need_a_redis_that_keeps_them_or_an_opt_in(#[case] options: &str, #[case] why: &str) {
    let server = Server::redis(options);
    let store = RedisStore::open(&server.url).unwrap();
    let build = |store| OrderGenerator::builder(format("{counter:1}")).store(store).build();
    refused(build(store.clone()), ErrorKind::Config, why);
    let orders = build(store.allow_volatile_counts()).unwrap();
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "1");
    let command = format!("new -t {{counter:1}} --store {}?volatile_counts=true", server.url);
    assert_eq!(Home::new().run(&command).ok(), "2\n");
}

#[test]
#[ignore = "needs a server"]
fn records_of_version_1_carry_on_with_no_script_cache() {
    let server = Server::durable_redis();
    let record = format!("'{}\\032v1\\032last=41'", "0".repeat(32));
    server.ask(&format!(
        "EVAL redis.call('HSET',KEYS[1],'count/#//',{record}) 1 orderflake:{{default}}"
    ));
    let store = RedisStore::open(&server.url).unwrap();
    let orders = OrderGenerator::builder(format("{counter:2}")).store(store).build().unwrap();
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "42");
    server.ask("SCRIPT FLUSH");
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "43");
    assert_eq!(server.ask("TTL orderflake:{default}"), "-1");
}

#[rstest]
#[case("+evalsha", 1)]
#[case("-evalsha", 5)]
#[ignore = "needs a server"]
fn the_add_script_is_sent_once_if_the_server_allows_it(#[case] rule: &str, #[case] times: u8) {
    let server = Server::durable_redis();
    server.ask(&format!("ACL SETUSER till on >{PASSWORD} ~orderflake:* +@all {rule}"));
    let url = format!("{}/3?protocol=3", server.url.replace("//:", "//till:"));
    let orders = OrderGenerator::builder(format("{counter:1}"));
    let orders = orders.store(RedisStore::open(&url).unwrap()).build().unwrap();
    server.ask("CONFIG RESETSTAT");
    let counts = [(); 5].map(|()| orders.generate(&Fields::new()).unwrap());
    assert_eq!(counts, ["1", "2", "3", "4", "5"]);
    assert!(server.ask("INFO commandstats").contains(&format!("cmdstat_eval:calls={times},")));
    assert!(server.ask("INFO keyspace").contains("db3:keys=1,"));
}

#[rstest]
#[case("", "does not sync each write")]
#[case("--appendfsync always --no-appendfsync-on-rewrite yes", "does not sync each write")]
#[case("--appendfsync always --rename-command CONFIG HIDDEN", "allow `CONFIG GET`")]
#[ignore = "needs a server"]
fn a_count_waits_for_the_disk_or_is_refused(#[case] options: &str, #[case] why: &str) {
    let builder = OrderGenerator::builder(format("{counter:1}")).max_wait(ms(30_000));
    let build = |server: &Server| builder.clone().store(RedisStore::open(&server.url)?).build();
    let options = format!("--appendonly yes {options}");
    let without = Server::new_redis(&format!("{options} --rename-command WAITAOF NO_WAIT"));
    refused(build(&without), ErrorKind::Config, why);

    let server = Server::new_redis(&options);
    let orders = build(&server).unwrap();
    assert!(orders.health().warning().unwrap().contains("waits for its next sync"));
    for count in ["1", "2"] {
        assert_eq!(orders.generate(&Fields::new()).unwrap(), count);
    }
}

#[test]
#[ignore = "needs a server"]
fn each_count_is_followed_by_a_request_to_sync_only_if_the_server_needs_it() {
    let mut server = Server::new_redis("--appendonly yes --slowlog-log-slower-than 0");
    let orders = OrderGenerator::builder(format("{counter:1}")).max_wait(ms(30_000));
    let next = |server: &Server| {
        let orders = orders.clone().store(RedisStore::open(&server.url).unwrap()).build().unwrap();
        server.ask("SLOWLOG RESET");
        let number = orders.generate(&Fields::new()).unwrap().to_string();
        (number, server.ask("SLOWLOG GET 100").contains("WAITAOF\n1\n"))
    };
    assert_eq!(next(&server), ("1".into(), true));
    server.crash();
    server.start();
    server.ask("CONFIG SET appendfsync always");
    assert_eq!(next(&server), ("2".into(), false));
}

#[test]
#[ignore = "needs a server"]
fn a_running_counter_stops_while_its_server_does_not_sync() {
    let server = Server::durable_redis();
    let orders = OrderGenerator::builder(format("{counter:9}"));
    let orders = orders.store(RedisStore::open(&server.url).unwrap()).build().unwrap();
    server.ask("CONFIG SET appendfsync no");
    let error = eventually(|| orders.generate(&Fields::new()).err());
    assert_eq!((error.kind(), orders.health().is_ready()), (ErrorKind::Config, false));
    server.ask("CONFIG SET appendfsync always");
    eventually(|| orders.health().is_ready().then_some(()));
}

fn read(url: &str) -> orderflake::Result<()> {
    RedisStore::open(url)?.read(&Key::new("default", "layout")).map(drop)
}

#[test]
#[ignore = "needs a server"]
fn a_user_without_info_works_with_a_warning() {
    let server = Server::redis("");
    server.ask(&format!("ACL SETUSER till on >{PASSWORD} ~orderflake:* +hget +hset +eval"));
    let url = server.url.replace("//:", "//till:");
    check_conformance(|| RedisStore::open(&url)).unwrap();
    let run = Home::new().run(&format!("new -t {{serial}} --lease-ms 900 --store {url}"));
    assert_eq!((run.code, run.stderr.matches("allow `INFO`").count()), (0, 1), "{run:?}");

    let store = RedisStore::open(&url).unwrap();
    store.incarnation().unwrap();
    assert!(store.warning().unwrap().contains("allow `INFO`"));
    server.ask("ACL SETUSER till +info");
    store.incarnation().unwrap();
    assert_eq!(store.warning(), None);
}

#[test]
#[ignore = "needs a server"]
fn valkey_urls_and_unix_sockets_reach_the_same_data() {
    let server = Server::redis("--unixsocket socket");
    let url = server.url.replace("redis:", "valkey:") + "/3?protocol=resp3";
    check_conformance(|| RedisStore::open(&url)).unwrap();
    assert!(server.ask("INFO keyspace").contains("db3:"));
    // The URL has no place for a password, so the server's refusal shows that it was reached.
    let socket = format!("redis+unix://{}", server.path("socket").display());
    refused(read(&socket), ErrorKind::Store, "NOAUTH");
}

#[test]
#[ignore = "needs a server"]
fn a_certificate_is_accepted_unverified_only_on_request() {
    let server = Server::redis_with_tls();
    refused(read(&server.url), ErrorKind::Store, "UnknownIssuer");
    read(&format!("{}#insecure", server.url)).unwrap();
    read(&format!("{}?ssl_cert_reqs=none", server.url.replace("rediss:", "valkeys:"))).unwrap();
}

#[rstest]
#[case("redis://:hunter2@127.0.0.1?volatile_count=true", "did you mean `volatile_counts`?")]
#[case("redis://:hunter2@127.0.0.1?ssl=true", "start it with rediss://")]
#[case("redis://:pass?hunter2=@127.0.0.1", "percent-encoded")]
#[case("redis://:hunter2@127.0.0.1?connection_limit=0", "1 or more")]
#[case("redis+sentinel://:hunter2@127.0.0.1", "name the Sentinel service")]
#[case("redis+clutser://:hunter2@127.0.0.1", "`cluster`")]
fn a_bad_url_is_refused_without_its_password(#[case] url: &str, #[case] wording: &str) {
    let error = refused(RedisStore::open(url), ErrorKind::Config, wording);
    assert!(!error.to_string().contains(PASSWORD));
}
