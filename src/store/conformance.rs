//! One suite of checks for every store.

use std::sync::Barrier;
use std::thread;

use super::contract::{Key, MAX_NAMESPACE_BYTES, Record, Store, Version};
use crate::error::{ErrorKind, Result};
use crate::threads::store_panicked;

const RACERS: usize = 8;
const RACES: usize = 20;

/// Checks that a store keeps the [`Store`] contract. See there for an example.
///
/// `open` is called several times, and must give connections to the same data. The checks leave a
/// few dozen records in fresh namespaces that start with `conformance-`. They cannot see whether a
/// write survives a power cut.
///
/// # Errors
///
/// The store's own error, or a [`Store`](ErrorKind::Store) error that names the broken rule.
pub fn check_conformance<S: Store>(open: impl Fn() -> Result<S>) -> Result<()> {
    let namespace = format!("conformance-{}", Version::random()?);
    let stores = (0..RACERS).map(|_| open()).collect::<Result<Vec<_>>>()?;
    swaps_compare_versions(&stores[0], &stores[1], &Key::new(&namespace, "versions"))?;
    keys_are_plain_text(&stores[0], &stores[1], &namespace)?;
    for race in 0..RACES {
        // Each key is raced for twice: to create it, then to replace it.
        one_racer_wins(&stores, &Key::new(&namespace, format!("race/{}", race / 2)))?;
    }
    require(
        stores[0].incarnation()? == stores[1].incarnation()?,
        "the incarnation must be the same on every connection",
    )
}

fn require(holds: bool, rule: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(ErrorKind::Store.error(format!("the store breaks a rule: {rule}")))
    }
}

fn fresh(value: &str) -> Result<Record> {
    Ok(Record::new(Version::random()?, value))
}

fn swaps_compare_versions(writer: &impl Store, reader: &impl Store, key: &Key) -> Result<()> {
    let (first, second, third) = (fresh("same")?, fresh("same")?, fresh("other")?);
    let holds = |record: Option<&Record>, rule| require(reader.read(key)?.as_ref() == record, rule);
    let swap =
        |expected: Option<&Record>, new| writer.swap(key, expected.map(Record::version), new);

    holds(None, "a key never written must read as `None`")?;
    require(!swap(Some(&third), &first)?, "a swap that expects a version must not create")?;
    require(swap(None, &first)?, "a swap that expects no record must create one")?;
    holds(Some(&first), "a write must be visible at once on every connection")?;
    require(!swap(None, &third)?, "a swap that expects no record must not replace one")?;
    require(swap(Some(&first), &second)?, "a swap must succeed even if the value stays the same")?;
    require(!swap(Some(&first), &third)?, "a swap must compare versions, not values")?;
    holds(Some(&second), "a swap that loses must change nothing")
}

fn keys_are_plain_text(writer: &impl Store, reader: &impl Store, namespace: &str) -> Result<()> {
    let awkward = [
        "a",
        "A",
        "a ",
        "á",
        "a/b",
        "a%2Fb",
        "../a",
        "'; DROP TABLE x; --",
        "\"\\",
        "{a}*",
        "订单😀",
    ];
    let mut keys = vec![
        Key::new(format!("{namespace}:x"), "y"),
        Key::new(namespace, "x:y"),
        Key::new(format!("{namespace:-<MAX_NAMESPACE_BYTES$}"), format!("{:->255}", 1)),
        Key::new(format!("{namespace:-<MAX_NAMESPACE_BYTES$}"), format!("{:->255}", 2)),
    ];
    for text in awkward {
        keys.extend([Key::new(namespace, text), Key::new(format!("{namespace}{text}"), "name")]);
    }
    for key in keys {
        let record = fresh(key.name())?;
        require(
            writer.swap(&key, None, &record)?,
            "keys that differ in any byte must be distinct",
        )?;
        require(reader.read(&key)? == Some(record), "a value must come back byte for byte")?;
    }
    Ok(())
}

fn one_racer_wins<S: Store>(stores: &[S], key: &Key) -> Result<()> {
    let expected = stores[0].read(key)?.map(|record| record.version());
    let start = Barrier::new(stores.len());
    let race = |store: &S| {
        start.wait();
        let record = fresh("racer")?;
        Ok(store.swap(key, expected, &record)?.then_some(record))
    };
    let outcomes: Result<Vec<Option<Record>>> = thread::scope(|scope| {
        let racers: Vec<_> = stores.iter().map(|store| scope.spawn(|| race(store))).collect();
        racers.into_iter().map(|racer| racer.join().map_err(|_| store_panicked())?).collect()
    });
    let mut winners: Vec<_> = outcomes?.into_iter().flatten().collect();
    require(winners.len() == 1, "of simultaneous swaps from one version, exactly one must win")?;
    require(stores[0].read(key)? == winners.pop(), "the winner's record must be the one kept")
}
