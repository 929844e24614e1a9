//! Redis with replicas, Sentinel and Cluster.

use std::fs;

use orderflake::store::{Key, check_conformance};
use orderflake::{
    ErrorKind, Fields, Layout, OrderGenerator, RedisStore, SnowflakeGenerator, Store,
};

use crate::basics::{assert_distinct, eventually, format, ms, refused};
use crate::program::{Home, Issuer};
use crate::servers::{PASSWORD, Server, free_port};

const ONE_WORKER: &str = "-t {snowflake} --tick-ms 10 --datacenters 1 --machines 1 --sequences 10";

fn node(options: &str) -> Server {
    Server::redis(&format!("--masterauth {PASSWORD} --repl-diskless-sync-delay 0 {options}"))
}

fn until_it_says(server: &Server, request: &str, text: &str) {
    eventually(|| server.ask(request).contains(text).then_some(()));
}

fn follow(replica: &Server, primary: &Server) {
    replica.ask(&format!("REPLICAOF 127.0.0.1 {}", primary.port));
    until_it_says(replica, "INFO replication", "master_link_status:up");
}

/// `other` has been promoted already. What `first` has taken since then is lost.
fn fail_over_and_back(first: &Server, other: &Server) {
    follow(first, other);
    first.ask("REPLICAOF NO ONE");
}

/// When the namespace's latest quarantine ends, after a new generator has waited for it.
fn quarantine_end(url: &str, namespace: &str) -> String {
    let store = RedisStore::open(url).unwrap();
    let builder = SnowflakeGenerator::builder(Layout::classic()).store(store.clone());
    eventually(|| builder.clone().namespace(namespace).lease(ms(900)).build().ok());
    store.read(&Key::new(namespace, "hold")).unwrap().unwrap().value().to_owned()
}

#[test]
#[ignore = "needs a server"]
fn a_failover_and_back_that_loses_a_lease_repeats_no_id() {
    let (first, other) = (node(""), node(""));
    let arguments = format!("{ONE_WORKER} --lease-ms 3000 --store {}", first.url);
    assert_eq!(Home::new().run(&format!("new {arguments}")).code, 0);
    follow(&other, &first);
    other.ask("REPLICAOF NO ONE");

    let mut old = Issuer::start(&format!("-n 1000000000 {arguments}"));
    old.wait_for_more();
    let mut issued = old.kill();
    fail_over_and_back(&first, &other);
    let before = first.ask("HGET orderflake:{default} hold");
    let new = Home::new().run(&format!("new -n 100 {arguments}"));
    assert_eq!(new.code, 0, "{new:?}");
    assert_ne!(first.ask("HGET orderflake:{default} hold")[32..], before[32..]);
    issued.extend(new.stdout.lines().map(String::from));
    assert!(issued.is_sorted());
    assert_distinct(issued);
}

#[test]
#[ignore = "needs a server"]
fn only_a_loss_starts_a_quarantine_and_only_one() {
    let (first, other) = (node(""), node(""));
    let arguments = format!("new {ONE_WORKER} --lease-ms 900 --store {}", first.url);
    let hold_after_a_start = || {
        let run = Home::new().run(&arguments);
        assert_eq!(run.code, 0, "{run:?}");
        first.ask("HGET orderflake:{default} hold")
    };
    let replication_id = || {
        first
            .ask("INFO replication")
            .lines()
            .find(|l| l.starts_with("master_replid:"))
            .unwrap()
            .to_owned()
    };

    let (hold, id) = (hold_after_a_start(), replication_id());
    assert_eq!(hold_after_a_start(), hold);
    follow(&other, &first);
    assert_ne!(replication_id(), id);
    assert_eq!(hold_after_a_start(), hold, "a first replica loses nothing");

    other.ask("REPLICAOF NO ONE");
    fail_over_and_back(&first, &other);
    let second_hold = hold_after_a_start();
    assert_ne!(second_hold[32..], hold[32..]);
    assert_eq!(hold_after_a_start(), second_hold);

    let id = replication_id();
    first.ask("CONFIG SET repl-backlog-ttl 1");
    eventually(|| (replication_id() != id).then_some(()));
    assert_eq!(hold_after_a_start(), second_hold, "freeing the backlog loses nothing");
}

#[test]
#[ignore = "needs a server"]
fn sentinel_finds_the_primary_before_and_after_a_failover() {
    let (mut primary, replica) = (node("--appendonly yes"), node("--appendonly yes"));
    follow(&replica, &primary);
    let sentinel = Server::new("+monitor");
    let settings = format!(
        "requirepass {PASSWORD}\nsentinel monitor shop 127.0.0.1 {} 1\nsentinel auth-pass shop \
         {PASSWORD}\nsentinel down-after-milliseconds shop 2000\nsentinel failover-timeout shop 3000\n",
        primary.port
    );
    sentinel.run("touch sentinel.conf");
    fs::write(sentinel.path("sentinel.conf"), settings).unwrap();
    // The first sentinel in the URL is down.
    let mut stopped = Server::redis("");
    stopped.crash();
    let url = format!(
        "redis+sentinel://:{PASSWORD}@127.0.0.1:{},127.0.0.1:{}/shop/2?sentinel_password={PASSWORD}",
        stopped.port, sentinel.port
    );
    let sentinel =
        sentinel.launch(url, "redis-server sentinel.conf --sentinel --bind 127.0.0.1 --port PORT");

    let store = RedisStore::open(&sentinel.url).unwrap();
    let orders = OrderGenerator::builder(format("{counter:1}")).store(store.clone());
    let orders = eventually(|| orders.clone().build().ok());
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "1");
    assert!(store.warning().unwrap().contains("failover can lose the latest counts"));
    let hold = quarantine_end(&sentinel.url, "ids");
    until_it_says(&replica, "INFO keyspace", "db2:keys=2");
    until_it_says(&sentinel, "SENTINEL REPLICAS shop", "master-link-status\nok");

    primary.crash();
    assert_eq!(eventually(|| orders.generate(&Fields::new()).ok()), "2");
    assert_ne!(quarantine_end(&sentinel.url, "ids"), hold);
}

/// Two primaries, which share the slots, and a replica of the second.
fn cluster() -> ([Server; 3], String) {
    let bus_ports = [(); 3].map(|()| free_port());
    let nodes = bus_ports
        .map(|port| node(&format!("--appendonly yes --cluster-enabled yes --cluster-port {port}")));
    nodes[0].ask("CLUSTER ADDSLOTSRANGE 0 8191");
    nodes[1].ask("CLUSTER ADDSLOTSRANGE 8192 16383");
    for (a, b) in [(0, 1), (0, 2), (1, 2)] {
        nodes[a].ask(&format!("CLUSTER MEET 127.0.0.1 {} {}", nodes[b].port, bus_ports[b]));
    }
    for node in &nodes {
        until_it_says(node, "CLUSTER INFO", "cluster_state:ok");
    }
    until_it_says(&nodes[2], &format!("CLUSTER REPLICATE {}", nodes[1].ask("CLUSTER MYID")), "OK");
    until_it_says(&nodes[2], "INFO replication", "master_link_status:up");
    let url = format!(
        "redis+cluster://:{PASSWORD}@127.0.0.1:{},127.0.0.1:{}",
        nodes[0].port, nodes[1].port
    );
    (nodes, url)
}

#[test]
#[ignore = "needs a server"]
fn a_cluster_conforms_and_a_failover_quarantines_only_its_own_shard() {
    let (nodes, url) = cluster();
    check_conformance(|| RedisStore::open(&url)).unwrap();
    let slot = |name| nodes[0].ask(&format!("CLUSTER KEYSLOT {name}")).parse::<u16>().unwrap();
    let (unmoved, moved) = ("b", "a");
    assert!(slot(unmoved) < 8192 && slot(moved) >= 8192);
    let plain = RedisStore::open(&nodes[0].url).unwrap().read(&Key::new(moved, "layout"));
    refused(plain, ErrorKind::Store, "redis+cluster://");

    let holds = || [unmoved, moved].map(|namespace| quarantine_end(&url, namespace));
    let before = holds();
    let orders = OrderGenerator::builder(format("{counter:1}")).namespace(moved);
    let orders = orders.store(RedisStore::open(&url).unwrap());
    let running = orders.clone().build().unwrap();
    assert_eq!(running.generate(&Fields::new()).unwrap(), "1");
    assert_eq!(holds(), before);

    // A manual failover loses no writes. It needs the first primary's vote.
    until_it_says(&nodes[0], "CLUSTER NODES", "slave");
    nodes[2].ask("CLUSTER FAILOVER");
    until_it_says(&nodes[1], "INFO replication", "role:slave");
    assert_eq!(eventually(|| running.generate(&Fields::new()).ok()), "2");
    let after = holds();
    assert!(after[0] == before[0] && after[1] != before[1], "{before:?} {after:?}");

    nodes[2].ask("CONFIG SET appendonly no");
    refused(orders.build(), ErrorKind::Config, "no append-only persistence");
}
