//! Durable counts a second, beside a plain `INCR` or `UPDATE .. RETURNING`. Fails on any failed
//! call, repeat or gap. Arguments select the rows whose names contain all of them.

#[path = "../tests/support/basics.rs"]
mod basics;
#[path = "../src/store/server/redis/scripts.rs"]
#[allow(dead_code, reason = "only the add is measured")]
mod scripts;
#[path = "../tests/support/servers.rs"]
mod servers;

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};
use std::{env, thread};

use orderflake::{Fields, OrderGenerator, store};
use servers::Server;
use tokio::runtime::{Builder, Runtime};

/// The disk's speed drifts within seconds, so each ratio is of two neighbouring rounds.
const ROUNDS: usize = 15;
const ROUND_TIME: Duration = Duration::from_secs(1);

/// Untimed calls by each blocking caller. PostgreSQL plans a statement afresh for its first five.
const WARM_UP: usize = 10;

/// PostgreSQL would refuse a connection for each of 1,000 tasks, so plain tasks share this many.
const TASK_CONNECTIONS: usize = 32;

const UPDATE: &str = "UPDATE plain SET last = last + 1 WHERE name = $1 RETURNING last";

/// A count, and how long its call took.
type Call = (u64, Duration);

#[derive(Clone, Copy)]
enum Load {
    Threads(usize),
    Processes(usize),
    Tasks(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Ours,
    Plain,
    /// The Redis store's script, sent by the plain blocking client: the most that ours could reach.
    Script,
}

const SIDES: [Side; 3] = [Side::Ours, Side::Plain, Side::Script];

/// One count on one server.
struct Target {
    url: String,
    name: String,
    side: Side,
}

#[derive(Clone)]
enum Client {
    Ours(OrderGenerator),
    Redis(redis::aio::MultiplexedConnection, String),
    Postgres(Arc<tokio_postgres::Client>, tokio_postgres::Statement, String),
}

impl Client {
    async fn next(&mut self) -> u64 {
        match self {
            Self::Ours(orders) => {
                orders.generate_async(&Fields::new()).await.unwrap().parse().unwrap()
            }
            Self::Redis(connection, name) => {
                redis::cmd("INCR").arg(&*name).query_async(connection).await.unwrap()
            }
            Self::Postgres(client, update, name) => {
                client.query_one(&*update, &[name]).await.unwrap().get::<_, i64>(0).cast_unsigned()
            }
        }
    }
}

impl Target {
    fn generator(&self) -> Option<OrderGenerator> {
        let builder = OrderGenerator::builder(basics::format("{counter:12}")).namespace(&self.name);
        (self.side == Side::Ours)
            .then(|| builder.store(store::open(&self.url).unwrap()).build().unwrap())
    }

    async fn plain_client(&self) -> Client {
        if let Ok(client) = redis::Client::open(&*self.url) {
            let connection = client.get_multiplexed_async_connection().await.unwrap();
            return Client::Redis(connection, self.name.clone());
        }
        let (client, socket) =
            tokio_postgres::connect(&self.url, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(socket);
        let update = client.prepare(UPDATE).await.unwrap();
        Client::Postgres(client.into(), update, self.name.clone())
    }

    /// A blocking caller: of the shared generator, or with a plain connection of its own.
    fn caller(&self, orders: Option<OrderGenerator>) -> Box<dyn FnMut() -> u64> {
        if let Some(orders) = orders {
            return Box::new(move || orders.generate(&Fields::new()).unwrap().parse().unwrap());
        }
        if let Ok(client) = redis::Client::open(&*self.url) {
            let (mut connection, name) = (client.get_connection().unwrap(), self.name.clone());
            if self.side == Side::Script {
                let digest = redis::Script::new(scripts::ADD).load(&mut connection).unwrap();
                return Box::new(move || {
                    let version = format!("{:032x}", fastrand::u128(..));
                    let mut add = redis::cmd("EVALSHA");
                    add.arg((&digest, 1, "script", &name, version, 1, 0, u32::MAX));
                    add.query::<u64>(&mut connection).unwrap() + 1
                });
            }
            return Box::new(move || redis::cmd("INCR").arg(&name).query(&mut connection).unwrap());
        }
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut client = runtime.block_on(self.plain_client());
        Box::new(move || runtime.block_on(client.next()))
    }

    fn warm_caller(&self, orders: Option<OrderGenerator>) -> Box<dyn FnMut() -> u64> {
        let mut next = self.caller(orders);
        (0..WARM_UP).for_each(|_| _ = next());
        next
    }

    fn threads(&self, threads: usize) -> Vec<Vec<Call>> {
        let (orders, start) = (self.generator(), Barrier::new(threads));
        let run = || {
            let next = self.warm_caller(orders.clone());
            start.wait();
            call_for_one_round(next)
        };
        thread::scope(|scope| {
            let threads = Vec::from_iter((0..threads).map(|_| scope.spawn(run)));
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        })
    }

    fn tasks(&self, tasks: usize) -> Vec<Vec<Call>> {
        Runtime::new().unwrap().block_on(async {
            let mut clients = Vec::from_iter(self.generator().map(Client::Ours));
            while self.side == Side::Plain && clients.len() < TASK_CONNECTIONS {
                clients.push(self.plain_client().await);
            }
            let run = |mut client: Client| async move {
                let (started, mut calls) = (Instant::now(), Vec::new());
                while started.elapsed() < ROUND_TIME {
                    let called = Instant::now();
                    calls.push((client.next().await, called.elapsed()));
                }
                calls
            };
            let tasks = clients.iter().cycle().take(tasks).cloned().map(run);
            tokio::task::JoinSet::from_iter(tasks).join_all().await
        })
    }

    /// Each child connects, prints a line, and starts when its input is closed.
    fn processes(&self, processes: usize) -> Vec<Vec<Call>> {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--child", &self.url, &self.name, &(self.side as u8).to_string()]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut children = Vec::from_iter((0..processes).map(|_| command.spawn().unwrap()));
        let mut outputs = Vec::from_iter(
            children.iter_mut().map(|c| BufReader::new(c.stdout.take().unwrap()).lines()),
        );
        outputs.iter_mut().for_each(|lines| assert_eq!(lines.next().unwrap().unwrap(), "ready"));
        children.iter_mut().for_each(|child| child.stdin = None);
        let call = |line: io::Result<String>| {
            let line = line.unwrap();
            let (count, nanoseconds) = line.split_once(' ').unwrap();
            (count.parse().unwrap(), Duration::from_nanos(nanoseconds.parse().unwrap()))
        };
        let calls = outputs.into_iter().map(|lines| lines.map(call).collect()).collect();
        children.iter_mut().for_each(|child| assert!(child.wait().unwrap().success()));
        calls
    }

    fn run_as_child(&self) -> io::Result<()> {
        let next = self.warm_caller(self.generator());
        println!("ready");
        io::read_to_string(io::stdin())?;
        let mut output = io::BufWriter::new(io::stdout());
        for (count, time) in call_for_one_round(next) {
            writeln!(output, "{count} {}", time.as_nanos())?;
        }
        output.flush()
    }

    /// Counts a second, and the p99 of a call in milliseconds.
    fn measure(&self, load: Load) -> (f64, f64) {
        let (callers, untimed) = match load {
            Load::Threads(threads) => (self.threads(threads), threads * WARM_UP),
            Load::Processes(processes) => (self.processes(processes), processes * WARM_UP),
            Load::Tasks(tasks) => (self.tasks(tasks), 0),
        };
        // A caller's last call may end well after the round.
        let busy_time = |calls: &Vec<Call>| calls.iter().map(|call| call.1).sum();
        let elapsed = callers.iter().map(busy_time).fold(ROUND_TIME, Duration::max);
        let (mut counts, mut times): (Vec<_>, Vec<_>) = callers.into_iter().flatten().unzip();
        counts.sort_unstable();
        let expected = (untimed as u64 + 1..).take(counts.len());
        assert!(counts.iter().copied().eq(expected), "a gap or a repeat");
        times.sort_unstable();
        let p99 = times[times.len() * 99 / 100];
        (counts.len() as f64 / elapsed.as_secs_f64(), p99.as_secs_f64() * 1000.0)
    }
}

fn call_for_one_round(mut next: impl FnMut() -> u64) -> Vec<Call> {
    let (started, mut calls) = (Instant::now(), Vec::new());
    while started.elapsed() < ROUND_TIME {
        let called = Instant::now();
        calls.push((next(), called.elapsed()));
    }
    calls
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The sides take turns.
fn report(server: &Server, row: &str, load: Load) {
    let has_script = server.url.starts_with("redis") && !matches!(load, Load::Tasks(_));
    let mut rounds = vec![Vec::new(); if has_script { 3 } else { 2 }];
    for round in 0..ROUNDS {
        let name = format!("{row} {round}");
        if server.url.starts_with("postgres") {
            server.ask(&format!(
                "CREATE TABLE IF NOT EXISTS plain (name text PRIMARY KEY, last bigint NOT NULL);
                 INSERT INTO plain VALUES ('{name}', 0)"
            ));
        }
        for (results, side) in rounds.iter_mut().zip(SIDES) {
            results
                .push(Target { url: server.url.clone(), name: name.clone(), side }.measure(load));
        }
    }
    let [ours, plain] = [0, 1].map(|side| median(rounds[side].iter().map(|round| round.0)));
    let [our_p99, plain_p99] = [0, 1].map(|side| median(rounds[side].iter().map(|round| round.1)));
    let ratio_of = |side: &Vec<(f64, f64)>| {
        median(side.iter().zip(&rounds[1]).map(|(round, plain)| round.0 / plain.0))
    };
    let ratio = ratio_of(&rounds[0]);
    let script = rounds.get(2).map_or(String::new(), |script| format!("{:.2}", ratio_of(script)));
    println!(
        "| {row} | {ours:.0} | {plain:.0} | {ratio:.2} | {script} | {our_p99:.2} | {plain_p99:.2} |"
    );
}

fn main() -> io::Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|argument| argument != "--bench"));
    if let [flag, url, name, side] = &arguments[..]
        && flag == "--child"
    {
        let (url, name, side) = (url.clone(), name.clone(), SIDES[side.parse::<usize>().unwrap()]);
        return Target { url, name, side }.run_as_child();
    }
    println!("| callers | ours | plain | ratio | bare script | our p99, ms | plain p99, ms |");
    println!("|---|---|---|---|---|---|---|");
    let stores: [(_, fn() -> Server); 2] =
        [("Redis", Server::durable_redis), ("PostgreSQL", || Server::postgres(""))];
    for (store, start) in stores {
        let mut server = None;
        for (callers, load) in [
            ("1 thread", Load::Threads(1)),
            ("32 threads", Load::Threads(32)),
            ("32 processes", Load::Processes(32)),
            ("1,000 tasks", Load::Tasks(1000)),
        ] {
            let row = format!("{store}, {callers}");
            if arguments.iter().all(|word| row.contains(word)) {
                report(server.get_or_insert_with(start), &row, load);
            }
        }
    }
    Ok(())
}
