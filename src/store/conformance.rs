//! One suite of checks for every store.

use std::sync::Barrier;
use std::thread;

use super::contract::{Store, add_until_answered};
use super::increment::Increment;
use super::record::{Key, MAX_NAMESPACE_BYTES, Record, Version};
use super::timeline::Timeline;
use crate::error::{ErrorKind, Result};
use crate::threads::store_panicked;

const RACERS: usize = 8;
const RACES: usize = 20;
const ADD_RACES: usize = 5;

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
    lists_are_exact(&stores[0], &stores[1], &format!("{namespace}{{*}}"))?;
    for race in 0..RACES {
        // Each key is raced for twice: to create it, then to replace it.
        one_racer_wins(&stores, &Key::new(&namespace, format!("race/{}", race / 2)))?;
    }
    adds_follow_the_increment(&stores[0], &stores[1], &Key::new(&namespace, "count/alone"))?;
    simultaneous_adds_share_no_count(&stores, &Key::new(&namespace, "count/shared"))?;
    let timeline = stores[0].timeline(&namespace, None)?;
    let key = Key::new(&namespace, "count/with-timeline");
    for last in [0, 2] {
        require(
            stores[1].add_with_timeline(&key, &increment(2, 0, 9)?)? == (last, timeline.clone()),
            "an add with the timeline must answer as the two calls do",
        )?;
    }
    let token = timeline.as_ref().map(Timeline::token);
    require(
        stores[1].timeline(&namespace, token)? == token.map(|token| Timeline::new(token, true)),
        "the timeline must be the same on every connection, and have its own writes",
    )?;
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

/// A store that cannot list passes.
fn lists_are_exact(writer: &impl Store, reader: &impl Store, namespace: &str) -> Result<()> {
    let names = ["a", "A", "a ", "a/b", "a%", "a_", "a*", "a?", "a[b]", "a\\b", "ab", "áb", "订单"];
    let mut written = Vec::new();
    for name in names {
        let (key, record) = (Key::new(namespace, name), fresh(name)?);
        writer.swap(&key, None, &record)?;
        written.push((key, record));
    }
    written.sort_by(|a, b| a.0.cmp(&b.0));
    let longer = format!("{namespace} ");
    writer.swap(&Key::new(&longer, "a"), None, &fresh("other")?)?;

    for prefix in names.into_iter().chain(["", "a[", "a\\", "á", "订", "b"]) {
        let Some(mut listed) = reader.list(namespace, prefix)? else { break };
        listed.sort_by(|a, b| a.0.cmp(&b.0));
        require(
            listed.iter().eq(written.iter().filter(|(key, _)| key.name().starts_with(prefix))),
            "a list must hold, once each, the records whose names start with the prefix's bytes",
        )?;
    }
    let Some(listed) = reader.namespaces()? else { return Ok(()) };
    let times = |name: &str| listed.iter().filter(|listed| *listed == name).count();
    require(times(namespace) == 1 && times(&longer) == 1, "each namespace must be listed once")
}

fn one_racer_wins<S: Store>(stores: &[S], key: &Key) -> Result<()> {
    let expected = stores[0].read(key)?.map(|record| record.version());
    let outcomes = race(stores, |store| {
        let record = fresh("racer")?;
        Ok(store.swap(key, expected, &record)?.then_some(record))
    })?;
    let mut winners: Vec<_> = outcomes.into_iter().flatten().collect();
    require(winners.len() == 1, "of simultaneous swaps from one version, exactly one must win")?;
    require(stores[0].read(key)? == winners.pop(), "the winner's record must be the one kept")
}

fn increment(amount: u64, floor: u64, limit: u64) -> Result<Increment> {
    Ok(Increment { amount, floor, limit, version: Version::random()? })
}

fn adds_follow_the_increment(writer: &impl Store, reader: &impl Store, key: &Key) -> Result<()> {
    const LARGEST: u64 = u64::MAX - 1;
    let steps = [
        (10, 0, 9, "an add that passes the limit must not create the record"),
        (3, 0, 9, "an add must create a missing count, from 0"),
        (2, 1, 9, "an add must go on from the stored count"),
        (0, 0, 9, "an add of 0 must still write its version"),
        (5, 0, 9, "an add that passes the limit must change nothing"),
        (1, 8, 9, "an add must start from the floor if that is higher, and may reach the limit"),
        (1, 0, 5, "an add to a count that is past the limit must change nothing"),
        (1, (1 << 31) - 2, LARGEST, "counts must be exact up to 2^31 - 1"),
        (1, 0, LARGEST, "counts must be exact above 2^31 - 1"),
        (1, (1 << 53) - 2, LARGEST, "counts must be exact up to 2^53 - 1"),
        (2, (1 << 53) + 1, LARGEST, "counts must be exact above 2^53"),
        (2, (1 << 63) - 1, LARGEST, "counts must be exact above 2^63"),
        (1, LARGEST - 1, LARGEST, "counts must be exact up to 2^64 - 2"),
        (9, 0, LARGEST, "a count must not wrap around"),
    ];
    for (amount, floor, limit, rule) in steps {
        let (increment, before) = (increment(amount, floor, limit)?, reader.read(key)?);
        let (last, new) = increment.apply(key, before.as_ref())?;
        require(writer.add(key, &increment)? == last && reader.read(key)? == new.or(before), rule)?;
    }

    let damaged = fresh("v1 last=many")?;
    writer.swap(key, reader.read(key)?.map(|record| record.version()), &damaged)?;
    let error = writer.add(key, &increment(1, 0, LARGEST)?).err().map(|error| error.kind());
    require(
        error == Some(ErrorKind::StoreDamaged) && reader.read(key)? == Some(damaged),
        "an add to a record that holds no count must report damage, and change nothing",
    )
}

fn simultaneous_adds_share_no_count<S: Store>(stores: &[S], key: &Key) -> Result<()> {
    let mut lasts = Vec::new();
    for _ in 0..ADD_RACES {
        lasts.extend(race(stores, |store| {
            add_until_answered(store, key, increment(1, 0, u64::MAX - 1)?)
        })?);
    }
    lasts.sort_unstable();
    require(
        lasts.into_iter().eq(0..(ADD_RACES * stores.len()) as u64),
        "simultaneous adds must reserve different counts, with no gap",
    )
}

/// Runs `call` on every store at the same moment.
fn race<S: Store, T: Send>(stores: &[S], call: impl Fn(&S) -> Result<T> + Sync) -> Result<Vec<T>> {
    let start = Barrier::new(stores.len());
    let run = |store| {
        start.wait();
        call(store)
    };
    thread::scope(|scope| {
        let racers: Vec<_> = stores.iter().map(|store| scope.spawn(move || run(store))).collect();
        racers.into_iter().map(|racer| racer.join().map_err(|_| store_panicked())?).collect()
    })
}
