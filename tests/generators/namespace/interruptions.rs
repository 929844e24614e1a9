//! An import or an adoption that is killed at any write.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use orderflake::ErrorKind::{NamespaceMismatch, Stopped};
use orderflake::store::{Key, Record, Version};
use orderflake::{Error, Fields, Layout, MemoryStore, Result, Store, admin};
use rstest::rstest;

use crate::basics::{format, refused};
use crate::fixture::{Fixture, next_number};

const SHOPS: &str = "{shop:1}-{counter:3,per=shop}";
const ISSUED: [&str; 3] = ["1-007", "2-041", "3-002"];

/// Takes so many writes, and then fails for good.
#[derive(Clone)]
struct Dying(MemoryStore, Arc<AtomicUsize>);

impl Store for Dying {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.0.read(key)
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        let left = self.1.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1));
        left.map_err(|_| Error::store("killed"))?;
        self.0.swap(key, expected, new)
    }

    fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
        self.0.list(namespace, prefix)
    }
}

fn adopt(store: impl Store, numbers: &[&str]) -> Result<()> {
    let mut adoption = Fixture::new().orders(format(SHOPS)).store(store).adopt()?;
    numbers.iter().try_for_each(|number| adoption.add(number))?;
    adoption.finish().map(drop)
}

fn import(store: impl Store, numbers: &[&str]) -> Result<()> {
    let old = Fixture::new();
    adopt(old.store.clone(), numbers)?;
    old.orders(format("SO{snowflake}")).build()?.generate(&Fields::new())?;
    admin::import(store, None, admin::export(old.store, None)?.as_bytes()).map(drop)
}

#[rstest]
fn generators_refuse_the_namespace_until_a_rerun_has_finished(
    #[values(adopt, import)] job: fn(Dying, &[&str]) -> Result<()>,
    #[values(false, true)] was_used: bool,
) {
    for writes in 1.. {
        let fixture = Fixture::new();
        let store = |writes| Dying(fixture.store.clone(), Arc::new(AtomicUsize::new(writes)));
        if was_used {
            job(store(usize::MAX), &["1-001"]).unwrap();
        }
        let builder = fixture.orders(format(SHOPS));
        let was_killed = job(store(writes), &ISSUED).is_err();
        if was_killed {
            refused(builder.clone().build(), Stopped, "part-way");
            refused(builder.clone().existing().build(), Stopped, "run it again");
            refused(fixture.ids(Layout::classic()).build(), Stopped, "part-way");
            refused(admin::export(fixture.store.clone(), None), Stopped, "part-way");
            refused(admin::resume(fixture.store.clone(), "default"), Stopped, "part-way");
            let status = admin::status(fixture.store.clone(), None).unwrap();
            assert!(status[0].warnings.concat().contains("part-way"));
            job(store(usize::MAX), &ISSUED).unwrap();
        }
        let orders = builder.existing().build().unwrap();
        let next =
            [1, 2, 3].map(|shop| orders.generate(&Fields::new().with("shop", shop)).unwrap());
        assert_eq!(next, ["1-008", "2-042", "3-003"], "killed after {writes} writes");
        if !was_killed {
            return assert!(writes >= 5);
        }
    }
}

#[test]
fn only_the_same_job_or_giving_up_opens_the_namespace() {
    let fixture = Fixture::new();
    drop(fixture.orders(format("A{counter:3}")).adopt().unwrap());
    adopt(fixture.store.clone(), &ISSUED).unwrap();
    let builder = fixture.orders(format(SHOPS));
    refused(builder.clone().build(), Stopped, "an `adopt` of `A{counter:3}`");
    assert!(admin::abandon_unfinished(fixture.store.clone(), "default").unwrap());
    builder.build().unwrap();
}

#[rstest]
fn an_export_of_0_1_is_not_merged_with_an_edit_of_its_template(
    #[values("SO-{channel:web=W|app=A}{counter:5}", "SOW{counter:5}", "SO-W{counter:4}{check}")]
    edited: &str,
) {
    let (fixture, export) = (Fixture::new(), include_bytes!("../../stored/0.1/export"));
    fixture.orders(format(edited)).build().unwrap();
    let before = admin::export(fixture.store.clone(), None).unwrap();
    let imported = admin::import(fixture.store.clone(), None, &export[..]);
    refused(imported, NamespaceMismatch, "can repeat numbers of the export's `SO-W{counter:5}`");
    assert_eq!(admin::export(fixture.store, None).unwrap(), before);
}

#[test]
fn an_export_of_0_1_can_be_imported_again_after_an_edit() {
    let (fixture, export) = (Fixture::new(), include_bytes!("../../stored/0.1/export"));
    for expected in ["SOW00042", "SOW00043"] {
        admin::import(fixture.store.clone(), None, &export[..]).unwrap();
        assert_eq!(
            next_number(&fixture.orders(format("SOW{counter:5}")).build().unwrap()),
            expected
        );
    }
}

#[rstest]
#[case("T12-{counter:3}", "T{date:%H}-{counter:3,reset=never}", "T09-041", "T12-042")]
#[case("T27-{counter:3}", "T{date:%y}-{counter:3}", "T26-041", "T27-002")]
#[case("T09-{counter:3}", "T{date:%H}-{counter:3,reset=never}", "T09-041", "T09-042")]
#[case::skipped_hour(
    "27031402-{counter:3}",
    "{date:%y%m%d%H}-{counter:3}",
    "27031402-041",
    "27031402-042"
)]
fn an_adopted_number_raises_the_count_that_its_own_text_draws_on(
    #[case] old: &str,
    #[case] new: &str,
    #[case] adopted: &str,
    #[case] expected: &str,
) {
    let fixture = Fixture::new();
    let old = fixture.orders(format(old));
    next_number(&old.clone().build().unwrap());
    let new = orderflake::Format::builder(new).zone("America/New_York").build().unwrap();
    let mut adoption = fixture.orders(new).adopt().unwrap();
    adoption.add(adopted).unwrap();
    adoption.finish().unwrap();
    assert_eq!(next_number(&old.build().unwrap()), expected);
}
