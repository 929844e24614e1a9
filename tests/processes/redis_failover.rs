//! Redis with replicas, Sentinel and Cluster.

use std::time::Instant;
use std::{fs, thread};

use orderflake::store::{Key, check_conformance};
use orderflake::{
    ErrorKind, Fields, Layout, OrderGenerator, RedisStore, SnowflakeGenerator, Store,
};

use crate::basics::{assert_distinct, eventually, format, ms, refused};
use crate::program::{Home, Issuer};
use crate::servers::{PASSWORD, Server, free_port};

const ONE_WORKER: &str = "-t {snowflake} --tick-ms 10 --datacenters 1 --machines 1 --sequences 10";

const DURABLE: &str = "--appendonly yes --appendfsync always";

fn node(options: &str) -> Server {
    Server::redis(&format!("--masterauth {PASSWORD} --repl-diskless-sync-delay 0 {options}"))
}

fn follow(replica: &Server, primary: &Server) {
    replica.ask(&format!("REPLICAOF 127.0.0.1 {}", primary.port));
    replica.until_it_says("INFO replication", "master_link_status:up");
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

/// A sentinel that knows of the primary's replica.
fn sentinel(primary: &Server) -> Server {
    let sentinel = Server::new("+monitor");
    let settings = format!(
        "requirepass {PASSWORD}\nsentinel monitor shop 127.0.0.1 {} 1\nsentinel auth-pass shop \
         {PASSWORD}\nsentinel down-after-milliseconds shop 5000\nsentinel failover-timeout shop 9000\n",
        primary.port
    );
    sentinel.run("touch sentinel.conf");
    fs::write(sentinel.path("sentinel.conf"), settings).unwrap();
    let line = "redis-server sentinel.conf --sentinel --bind 127.0.0.1 --port PORT";
    let sentinel = sentinel.launch(String::new(), line);
    sentinel.until_it_says("SENTINEL REPLICAS shop", "master-link-status\nok");
    sentinel
}

fn sentinel_url(sentinels: &[Server]) -> String {
    let hosts: Vec<_> = sentinels.iter().map(|s| format!("127.0.0.1:{}", s.port)).collect();
    format!("redis+sentinel://:{PASSWORD}@{}/shop/2?sentinel_password={PASSWORD}", hosts.join(","))
}

#[test]
#[ignore = "needs a server"]
fn sentinel_finds_the_primary_before_and_after_a_failover() {
    let (mut primary, replica) = (node(DURABLE), node(DURABLE));
    follow(&replica, &primary);
    // The first sentinel in the URL is down.
    let mut sentinels = [Server::redis(""), sentinel(&primary)];
    sentinels[0].crash();
    let url = sentinel_url(&sentinels);

    let store = RedisStore::open(&url).unwrap();
    let orders = OrderGenerator::builder(format("{counter:1}"));
    refused(orders.clone().store(store.clone()).build(), ErrorKind::Config, "Sentinel");
    let orders = orders.store(store.allow_volatile_counts()).build().unwrap();
    assert_eq!(orders.generate(&Fields::new()).unwrap(), "1");
    let hold = quarantine_end(&url, "ids");
    replica.until_it_says("INFO keyspace", "db2:keys=2");

    primary.crash();
    assert_eq!(eventually(|| orders.generate(&Fields::new()).ok()), "2");
    assert_ne!(quarantine_end(&url, "ids"), hold);
}

/// Four generators use every id of four workers, and four more start after `fail_over`. The old
/// primary goes on taking writes.
fn assert_a_failover_repeats_no_id(url: &str, fail_over: impl FnOnce()) {
    let layout = Layout::custom(ms(10), 1, 4, 10).unwrap();
    let start = || {
        let builder = SnowflakeGenerator::builder(layout).namespace("a").lease(ms(1500));
        builder.store(RedisStore::open(url)?).start_wait(ms(0)).build()
    };
    let mut generators = Vec::from([(); 4].map(|()| eventually(|| start().ok())));
    let mut issued = Vec::new();
    let mut issue_from = |generators: &[SnowflakeGenerator]| {
        for ids in generators {
            issued.extend(std::iter::from_fn(|| ids.try_generate().ok()));
        }
    };
    issue_from(&generators);
    fail_over();
    let failed_over = Instant::now();
    while failed_over.elapsed() < ms(6000) {
        generators.extend(start().ok());
        issue_from(&generators);
        thread::sleep(ms(20));
    }
    eventually(|| generators.iter().find(|ids| ids.health().is_ready()));
    assert!(assert_distinct(issued) > 1000);
}

#[test]
#[ignore = "needs a server"]
fn a_forced_sentinel_failover_repeats_no_id() {
    let (primary, replica) = (node(""), node(""));
    follow(&replica, &primary);
    let sentinels = [(); 3].map(|()| sentinel(&primary));
    sentinels[0].until_it_says("SENTINEL MASTER shop", "num-other-sentinels\n2");
    assert_a_failover_repeats_no_id(&sentinel_url(&sentinels), || {
        sentinels[0].until_it_says("SENTINEL FAILOVER shop", "OK");
        let question = "SENTINEL GET-MASTER-ADDR-BY-NAME shop";
        sentinels[0].until_it_says(question, &replica.port.to_string());
    });
}

#[test]
#[ignore = "needs a server"]
fn most_sentinels_must_confirm_the_primary() {
    let (primary, replica) = (node(""), node(""));
    follow(&replica, &primary);
    let mut sentinels = [(); 3].map(|()| sentinel(&primary));
    let url = sentinel_url(&sentinels);
    let store = RedisStore::open(&url).unwrap();
    refused(
        RedisStore::open(&url.replace("shop", "shoq")).unwrap().incarnation(),
        ErrorKind::Store,
        "does not know the service",
    );
    store.incarnation().unwrap();
    sentinels[0].set_hung(true);
    eventually(|| store.incarnation().ok());
    sentinels[1].crash();
    refused(store.incarnation(), ErrorKind::Store, "too few servers confirm");
}

#[test]
#[ignore = "needs a server"]
fn a_cluster_takeover_that_the_old_primary_does_not_hear_of_repeats_no_id() {
    let (nodes, _) = cluster();
    let seed = |node: &Server| node.url.replace("redis:", "redis+cluster:");
    // Otherwise the first node would not name the replica.
    nodes[0].until_it_says("CLUSTER NODES", "slave");
    assert_a_failover_repeats_no_id(&seed(&nodes[0]), || {
        nodes[1].ask(&format!("CLUSTER FORGET {}", nodes[2].ask("CLUSTER MYID")));
        nodes[2].ask("CLUSTER FAILOVER TAKEOVER");
        nodes[2].until_it_says("INFO replication", "role:master");
    });
    assert!(nodes[1].ask("INFO replication").contains("role:master"));
}

#[test]
#[ignore = "needs a server"]
fn counts_are_refused_beside_a_replica_and_stop_on_one_that_was_promoted() {
    let (primary, replica) = (node(DURABLE), node(DURABLE));
    let new =
        |server: &Server| Home::new().run(&format!("new -t {{counter:1}} --store {}", server.url));
    assert_eq!(new(&primary).ok(), "1\n");
    follow(&replica, &primary);
    new(&primary).fails(2, "has replicas");

    replica.ask("REPLICAOF NO ONE");
    primary.until_it_says("INFO replication", "connected_slaves:0");
    assert_eq!(new(&primary).ok(), "2\n");
    // Without its backlog, the server no longer shows a promotion.
    replica.ask("CONFIG SET repl-backlog-ttl 1");
    replica.until_it_says("INFO replication", "repl_backlog_active:0");
    new(&replica).fails(1, "are stopped");
}

/// Two primaries, which share the slots, and a replica of the second.
fn cluster() -> ([Server; 3], String) {
    let bus_ports = [(); 3].map(|()| free_port());
    let nodes = bus_ports
        .map(|port| node(&format!("{DURABLE} --cluster-enabled yes --cluster-port {port}")));
    nodes[0].ask("CLUSTER ADDSLOTSRANGE 0 8191");
    nodes[1].ask("CLUSTER ADDSLOTSRANGE 8192 16383");
    for (a, b) in [(0, 1), (0, 2), (1, 2)] {
        nodes[a].ask(&format!("CLUSTER MEET 127.0.0.1 {} {}", nodes[b].port, bus_ports[b]));
    }
    for node in &nodes {
        node.until_it_says("CLUSTER INFO", "cluster_state:ok");
    }
    nodes[2].until_it_says(&format!("CLUSTER REPLICATE {}", nodes[1].ask("CLUSTER MYID")), "OK");
    nodes[2].until_it_says("INFO replication", "master_link_status:up");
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
    let store = RedisStore::open(&url).unwrap();
    refused(orders.clone().store(store.clone()).build(), ErrorKind::Config, "Cluster");
    let running = orders.store(store.allow_volatile_counts()).build().unwrap();
    assert_eq!(running.generate(&Fields::new()).unwrap(), "1");
    assert_eq!(holds(), before);

    // A manual failover loses no writes. It needs the first primary's vote.
    nodes[0].until_it_says("CLUSTER NODES", "slave");
    nodes[2].ask("CLUSTER FAILOVER");
    nodes[1].until_it_says("INFO replication", "role:slave");
    assert_eq!(eventually(|| running.generate(&Fields::new()).ok()), "2");
    let after = holds();
    assert!(after[0] == before[0] && after[1] != before[1], "{before:?} {after:?}");
}
