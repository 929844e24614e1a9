use orderflake::{ErrorKind, Fields, OrderGenerator, RedisStore};
use rstest::rstest;

use crate::basics::{assert_distinct, format, refused};
use crate::program::{Home, Issuer};
use crate::servers::Server;

#[rstest]
#[ignore = "needs a server"]
fn a_redis_that_has_forgotten_holds_newcomers_back(#[values("flush", "restart")] loss: &str) {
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
fn records_of_version_1_carry_on_with_no_config_command_and_no_script_cache() {
    let server = Server::redis("--appendonly yes --rename-command CONFIG HIDDEN");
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
