//! Mistakes in a generator's settings.

use orderflake::ErrorKind::{Config, Field};
use orderflake::{Fields, Format, Layout, OrderGenerator, SnowflakeGenerator};

use crate::basics::{format, ms, refused};
use crate::fixture::{Fixture, layout};

#[test]
fn a_worker_is_always_an_explicit_choice() {
    let (fixture, bare) = (Fixture::new(), || SnowflakeGenerator::builder(Layout::classic()));
    let stored = || fixture.ids(Layout::classic());
    refused(bare().build(), Config, "call `store`");
    refused(stored().fixed(0, 0).build(), Config, "`fixed` is for use without a store");
    refused(stored().worker(1024).build(), Config, "has workers 0 to 1023");
    refused(stored().datacenter(1).worker(7).build(), Config, "datacenter 1 has workers 32 to 63");
    refused(stored().datacenter(32).build(), Config, "no datacenter 32");
    refused(bare().fixed(0, 32).build(), Config, "no machine 32");
    refused(bare().fixed(0, 0).max_lead(ms(1)).build(), Config, "remove `max_lead`");
}

#[test]
fn a_lease_is_bounded_and_at_least_three_leads() {
    let fixture = Fixture::new();
    let lease = |length| fixture.ids(Layout::classic()).lease(ms(length));
    refused(lease(29).build(), Config, "out of range");
    refused(lease(86_400_001).build(), Config, "out of range");
    refused(lease(300).max_lead(ms(101)).build(), Config, "at least three times `max_lead`");
    lease(300).max_lead(ms(100)).build().unwrap();
}

#[test]
fn a_namespace_is_short_plain_text() {
    let build = |name: &str| Fixture::new().ids(Layout::classic()).namespace(name).build();
    for name in ["", "a\nb", &"n".repeat(129)] {
        refused(build(name), Config, "1 to 128 bytes");
    }
    build(&"n".repeat(128)).unwrap();
}

#[test]
fn a_setting_that_cannot_apply_is_not_ignored() {
    let fixture = Fixture::new();
    let (counter, serial) =
        (|| fixture.orders(format("{counter:4}")), || fixture.orders(format("{serial}")));
    refused(counter().worker(1).build(), Config, "takes no worker");
    refused(counter().fixed(0, 1).build(), Config, "takes no worker");
    refused(counter().counter_block(0).build(), Config, "at least 1");
    refused(serial().counter_block(9).build(), Config, "takes no block of counts");
    refused(serial().build().unwrap().start_count_at(9, &Fields::new()), Config, "takes no count");
    refused(OrderGenerator::builder(format("{counter:4}")).build(), Config, "needs a store");
}

#[test]
fn formats_that_share_ids_share_their_layout_and_settings() {
    let fixture = Fixture::new();
    let ids = fixture.ids(layout(1, 100)).build().unwrap();
    let sharing = |template| {
        let format = Format::builder(template).layout(ids.layout()).build().unwrap();
        OrderGenerator::builder(format).ids(&ids)
    };
    let [a, b] = ["SO{serial}", "RF{serial}"].map(|template| sharing(template).build().unwrap());
    let id = |orders: &OrderGenerator| orders.generate(&Fields::new()).unwrap().snowflake();
    assert!(id(&a) < id(&b) && id(&b) < Some(a.ids().unwrap().generate().unwrap()));

    let other_layout = OrderGenerator::builder(format("{serial}")).ids(&ids);
    refused(other_layout.build(), Config, "give both the same");
    let more = || sharing("{serial}");
    for builder in [
        more().store(fixture.store.clone()),
        more().namespace("other"),
        more().worker(0),
        more().fixed(0, 0),
        more().lease(ms(500)),
        more().clock(orderflake::chrono::Utc::now),
    ] {
        refused(builder.build(), Config, "remove the other settings");
    }
}

#[test]
fn a_bad_field_spends_no_id_and_no_count() {
    for template in ["{shop:1}{snowflake}", "{shop:1}{counter:9}"] {
        let orders = Fixture::new().orders(format(template)).build().unwrap();
        let generate = |shop| orders.generate(&Fields::new().with("shop", shop));
        let before: u128 = generate(1).unwrap().parse().unwrap();
        refused(generate(10), Field, "field `shop`");
        refused(orders.generate(&Fields::new()), Field, "missing field `shop`");
        assert_eq!(generate(1).unwrap().parse(), Ok(before + 1));
    }
}

#[test]
fn handles_can_be_shared_between_threads() {
    fn shared<T: Clone + Send + Sync + std::fmt::Debug + 'static>(value: T) -> String {
        format!("{value:?}")
    }
    let orders = Fixture::new().orders(format("{serial}")).build().unwrap();
    assert!(shared(orders.clone()).contains("is_ready: true"));
    assert!(shared(orders.ids().unwrap().clone()).contains("default"));
    assert!(shared(Format::new("").unwrap_err()).contains("Template"));
}
