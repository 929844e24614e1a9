//! A minute of peak load on each store, with kills and a server restart. Fails on any duplicate.

#[path = "../tests/support/basics.rs"]
mod basics;
#[path = "../tests/support/servers.rs"]
mod servers;

use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use orderflake::{Fields, Format, Layout, OrderGenerator};
use servers::Site;

const PROCESSES: usize = 8;
const PER_SECOND_IN_ALL: f64 = 100_000.0;
const SECONDS: u64 = 60;
const KILL_EVERY: u64 = 7;
const RESTART_AT: u64 = 30;

/// A call is logged as its 20-digit number, or dashes if it was refused, and its nanoseconds.
const NUMBER_BYTES: usize = 20;
const CALL_BYTES: usize = NUMBER_BYTES + 4;
const REFUSED: [u8; NUMBER_BYTES] = [b'-'; NUMBER_BYTES];

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    if let [_, flag, location] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--issue"
    {
        return issue(location);
    }
    println!("| store | issued | refused | duplicates | p50 | p99 |\n|---|---|---|---|---|---|");
    soak("file", Site::folder())?;
    soak("Redis", Site::redis())?;
    soak("PostgreSQL", Site::postgres())
}

fn issue(location: &str) -> Outcome {
    let format = Format::builder("{date:%y%m%d}{buyer:last2}{serial}{check}").zone("Asia/Shanghai");
    let format = format.layout(Layout::sized(10, 100_000)?).build()?;
    let orders =
        OrderGenerator::builder(format).store(orderflake::store::open(location)?).build()?;
    // One buyer, so that a repeated id is a repeated number.
    let buyer = Fields::new().with("buyer", 90_417_321);
    let (started, mut calls) = (Instant::now(), 0);
    loop {
        let due = (started.elapsed().as_secs_f64() * PER_SECOND_IN_ALL) as usize / PROCESSES;
        let mut log = Vec::new();
        for _ in calls..due {
            let called = Instant::now();
            let number = orders.generate(&buyer);
            let nanoseconds = u32::try_from(called.elapsed().as_nanos()).unwrap_or(u32::MAX);
            log.extend(number.as_ref().map_or(&REFUSED[..], |number| number.as_bytes()));
            log.extend(nanoseconds.to_le_bytes());
        }
        calls = due;
        io::stdout().write_all(&log)?;
        io::stdout().flush()?;
        thread::sleep(Duration::from_millis(5));
    }
}

struct Process(Child);

impl Process {
    fn start(site: &Site, log: &Path) -> Outcome<Self> {
        let mut command = Command::new(env::current_exe()?);
        Ok(Self(command.args(["--issue", site.location()]).stdout(File::create(log)?).spawn()?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn soak(name: &str, mut site: Site) -> Outcome {
    let logs = tempfile::tempdir()?;
    let log = |index: usize| logs.path().join(index.to_string());
    let fleet = (0..PROCESSES).map(|index| Process::start(&site, &log(index)));
    let mut fleet = fleet.collect::<Outcome<Vec<_>>>()?;
    basics::eventually(|| fs::metadata(log(PROCESSES - 1)).ok().filter(|file| file.len() > 0));

    let (started, mut processes) = (Instant::now(), PROCESSES);
    for second in 1..=SECONDS {
        thread::sleep(Duration::from_secs(second).saturating_sub(started.elapsed()));
        if second % KILL_EVERY == 0 {
            fleet.remove(0);
            fleet.push(Process::start(&site, &log(processes))?);
            processes += 1;
        } else if second == RESTART_AT {
            site.restart();
        }
    }
    drop(fleet);

    let logs = (0..processes).map(|index| fs::read(log(index))).collect::<Result<Vec<_>, _>>()?;
    let calls = logs.iter().flat_map(|log| log.as_chunks::<CALL_BYTES>().0);
    let calls = calls.filter_map(|call| call.split_last_chunk());
    let (mut numbers, mut times): (Vec<_>, Vec<_>) =
        calls.map(|(number, time)| (number, u32::from_le_bytes(*time))).unzip();
    numbers.retain(|number| *number != REFUSED);
    numbers.sort_unstable();
    times.sort_unstable();
    let duplicates = numbers.windows(2).filter(|pair| pair[0] == pair[1]).count();
    let (issued, refused) = (numbers.len(), times.len() - numbers.len());
    let [p50, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!("| {name} | {issued} | {refused} | {duplicates} | {p50} ns | {p99} ns |");
    if duplicates == 0 { Ok(()) } else { Err("a number was issued twice".into()) }
}
