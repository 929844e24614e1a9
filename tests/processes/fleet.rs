//! Identical processes on one store: started together, killed and paused.

use std::fs::File;
use std::thread;

use rustix::process::Signal;

use crate::basics::{assert_distinct, eventually, ms};
use crate::program::{Home, Issuer};
use crate::servers::{Site, signal};

/// Slow enough that each process uses every id that it may, so any overlap is a repeat.
fn snowflakes(site: &Site, workers: u32, lease_ms: u32) -> String {
    format!(
        "-n 1000000000 -t {{worker}}-{{snowflake}} --tick-ms 10 --datacenters 1 --machines {workers} \
         --sequences 10 --lease-ms {lease_ms} --store {}",
        site.location()
    )
}

fn all_issuing(arguments: &str, count: usize) -> Vec<Issuer> {
    let mut fleet: Vec<_> = (0..count).map(|_| Issuer::start(arguments)).collect();
    fleet.iter_mut().for_each(Issuer::wait_for_more);
    fleet
}

fn sixteen_processes_get_sixteen_workers_and_the_next_an_error(site: Site) {
    let arguments = snowflakes(&site, 16, 5000);
    let fleet = all_issuing(&arguments, 16);
    Home::new().run(&format!("new {arguments}")).fails(1, "all 16 workers");
    let outputs: Vec<_> = fleet.into_iter().map(Issuer::kill).collect();
    assert_eq!(assert_distinct(outputs.iter().map(|lines| &lines[0][..2])), 16);
    assert_distinct(outputs.concat());
}

fn killed_processes_leak_no_worker_and_repeat_nothing(site: Site) {
    let arguments = snowflakes(&site, 4, 600);
    let (mut fleet, mut issued) = (all_issuing(&arguments, 4), Vec::new());
    for _ in 0..20 {
        issued.extend(fleet.remove(0).kill());
        fleet.extend(all_issuing(&arguments, 1));
    }
    issued.extend(fleet.into_iter().flat_map(Issuer::kill));
    assert!(assert_distinct(issued) > 1000);
}

fn a_paused_process_wakes_to_find_its_worker_gone(site: Site) {
    let arguments = snowflakes(&site, 1, 3000);
    let mut paused = all_issuing(&arguments, 1).remove(0);
    // Paused inside the folder's lock, it would keep its successor out, as is documented.
    let lock = File::open(format!("{}/lock", site.location())).inspect(|f| f.lock().unwrap());
    signal(paused.child.id(), Signal::STOP);
    thread::sleep(ms(100));
    drop(lock);

    let mut successor = all_issuing(&arguments, 1).remove(0);
    signal(paused.child.id(), Signal::CONT);
    assert_eq!(eventually(|| paused.child.try_wait().unwrap()).code(), Some(1));
    assert!(paused.log().contains("another process holds it"), "{}", paused.log());
    successor.wait_for_more();
    assert_distinct([paused.kill(), successor.kill()].concat());
}

fn eight_processes_draw_one_unbroken_run_of_counts(site: Site) {
    let arguments = format!("-n 50 -t {{counter:3}} --store {}", site.location());
    let fleet = [(); 8].map(|()| Issuer::start(&arguments));
    let mut counts = Vec::new();
    for mut issuer in fleet {
        assert!(issuer.child.wait().unwrap().success(), "{}", issuer.log());
        counts.extend(issuer.kill());
    }
    counts.sort();
    assert_eq!(counts, Vec::from_iter((1..=400).map(|count| format!("{count:03}"))));
}

fn counts_never_repeat_through_kills_and_a_restart(mut site: Site) {
    let mut issued = Vec::new();
    for block in [1, 100, 1] {
        let store = site.location();
        let arguments =
            format!("-n 1000000000 -t {{counter:9}} --counter-block {block} --store {store}");
        let mut fleet = all_issuing(&arguments, 8);
        issued.extend(fleet.drain(..4).flat_map(Issuer::kill));
        site.restart();
        issued.extend(fleet.into_iter().flat_map(Issuer::kill));
    }
    assert!(assert_distinct(issued) >= 24);
}

macro_rules! on_each_store {
    ($($scenario:ident,)*) => {$(
        mod $scenario {
            use super::Site;

            #[test]
            fn folder() {
                super::$scenario(Site::folder());
            }

            #[cfg(feature = "redis")]
            #[test]
            #[ignore = "needs a server"]
            fn redis() {
                super::$scenario(Site::redis());
            }

            #[cfg(feature = "postgres")]
            #[test]
            #[ignore = "needs a server"]
            fn postgres() {
                super::$scenario(Site::postgres());
            }
        }
    )*};
}

on_each_store! {
    sixteen_processes_get_sixteen_workers_and_the_next_an_error,
    killed_processes_leak_no_worker_and_repeat_nothing,
    a_paused_process_wakes_to_find_its_worker_gone,
    eight_processes_draw_one_unbroken_run_of_counts,
    counts_never_repeat_through_kills_and_a_restart,
}
