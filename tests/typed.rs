//! The types that `orderflake-macros` declares. Its compile errors are tested in `macros/tests`.

#[path = "support/basics.rs"]
mod basics;

use basics::{NUMBER, at, ms, refused, twenty_digits};
use orderflake::{ErrorKind, Fields, Layout, ManualClock, MemoryStore, OrderGenerator};
use orderflake_macros::number_types;
use serde_json::json;

/// The generated code must not pick up a caller's own `Result`.
#[allow(dead_code)]
type Result<T> = std::result::Result<T, ()>;

number_types! {
    #[format("{date:%y%m%d}{buyer:last2}{serial}{check}", zone = "Asia/Shanghai")]
    #[layout(workers = 100, per_second = 10_000)]
    struct OrderNo;

    #[format("{order:@OrderNo}-{sales-channel:web=W|app=A}{type:1}{counter:1+,per=order}")]
    struct RefundNo;

    #[format("{counter:10}{check:ogm}", mask = "+++###/####/#####+++")]
    struct Reference;

    #[format("{code:[A-Z]9}", read_only)]
    struct OldNo;

    #[format("S{snowflake}")]
    #[layout(tick_ms = 10, datacenters = 1, machines = 65_536, sequences = 256, sequence_first)]
    struct SonyNo;

    #[format("D{snowflake}")]
    #[layout(epoch = "2015-01-01T00:00:00Z")]
    struct DiscordNo;

    #[format("INV-{counter:5}")]
    struct FirstInvoiceNo;

    #[format("RE-{counter:4+,start=10}", replaces = FirstInvoiceNo)]
    struct InvoiceNo;
}

#[test]
fn the_format_is_the_one_declared() {
    assert_eq!(json!(OrderNo::format()), json!(twenty_digits()));
    let sonyflake = Layout::custom(ms(10), 1, 65_536, 256).unwrap().with_sequence_first();
    assert_eq!(SonyNo::format().layout(), Some(sonyflake));
    let discord = Layout::classic().with_epoch(at("2015-01-01T00:00:00Z")).unwrap();
    assert_eq!(DiscordNo::format().layout(), Some(discord));
    assert_eq!("xkb kna bjk".parse::<OldNo>().unwrap().as_str(), "XKBKNABJK");
}

#[test]
fn a_number_is_read_as_typed_and_written_as_printed() {
    let number: OrderNo = "#2612 2521 5944 5120 7424".parse().unwrap();
    assert_eq!((number.to_string(), number.parts().worker()), (NUMBER.into(), Some(7)));
    assert_eq!(json!(number), NUMBER);

    let loaded: OrderNo = serde_json::from_value(json!(number.grouped())).unwrap();
    assert_eq!((&loaded, loaded.snowflake()), (&number, number.parts().snowflake()));
    let error = serde_json::from_value::<OrderNo>(json!("26122521594451207425")).unwrap_err();
    assert!(error.to_string().contains("check digit"), "{error}");
}

#[test]
fn a_generator_takes_its_types_fields() {
    let clock = ManualClock::new(at("2026-12-25T10:00:00Z"));
    let orders = OrderNo::generator(|b| b.store(MemoryStore::new()).clock(clock)).unwrap();
    let order = orders.generate(OrderNoFields { buyer: "90417321" }).unwrap();
    assert!(order.starts_with("26122521"), "{order}");
    orders.close().unwrap();

    let refunds = RefundNo::generator(|b| b.store(MemoryStore::new())).unwrap();
    let fields = RefundNoFields { order: &order, sales_channel: "app", r#type: 3 };
    assert_eq!(refunds.generate(fields).unwrap().to_string(), format!("{order}-A31"));
    let untyped = refunds.untyped().generate(&Fields::from(fields)).unwrap();
    assert_eq!(untyped, format!("{order}-A32"));
    refused(refunds.generate(RefundNoFields { r#type: 10, ..fields }), ErrorKind::Field, "`type`");

    let references = Reference::generator(|b| b.store(MemoryStore::new())).unwrap();
    assert_eq!(references.generate().unwrap().as_str(), "+++000/0000/00101+++");
}

#[test]
fn a_type_takes_the_numbers_and_the_count_of_the_one_that_it_replaces() {
    let store = MemoryStore::new();
    let old = FirstInvoiceNo::generator(|b| b.store(store.clone())).unwrap();
    old.untyped().start_count_at(41, &Fields::new()).unwrap();
    let first = InvoiceNo::from(old.generate().unwrap());
    assert_eq!(first, "inv 00041".parse().unwrap());
    assert_eq!(first.parts().format().template(), "INV-{counter:5}");
    assert_eq!(
        InvoiceNo::generator(|b| b.store(store)).unwrap().generate().unwrap().as_str(),
        "RE-0042"
    );
}

#[test]
fn a_builder_of_another_format_is_refused() {
    let other = OrderGenerator::builder(SonyNo::format().clone()).store(MemoryStore::new());
    refused(DiscordNo::generator(|_| other), ErrorKind::Config, "not of this type's format");
}

#[cfg(all(feature = "scramble", feature = "uuid"))]
#[test]
fn scrambled_numbers_take_a_key_and_uuids_no_store() {
    number_types! {
        #[format("H{counter:6,scrambled}{check}")]
        struct Hidden;

        #[format("U{uuid}")]
        struct Unique;
    }
    let hidden = Hidden::generator(&basics::key(), |b| b.store(MemoryStore::new())).unwrap();
    let number = hidden.generate().unwrap();
    assert_eq!(number.parts().counter(), None);
    assert_eq!(hidden.untyped().format().parse(&number).unwrap().counter(), Some(1));
    assert!(Unique::generator(|b| b).unwrap().generate().unwrap().parts().uuid().is_some());
}

#[cfg(feature = "schemars")]
#[test]
fn the_schema_is_a_string_of_the_formats_shape() {
    let schema = schemars::schema_for!(OrderNo).to_value();
    let format = twenty_digits();
    assert_eq!((&schema["type"], &schema["title"]), (&json!("string"), &json!("OrderNo")));
    assert_eq!((&schema["pattern"], &schema["maxLength"]), (&json!(format.regex()), &json!(20)));
    assert_eq!(schema["examples"], json!([format.example()]));
}

#[cfg(feature = "sqlx-sqlite")]
#[tokio::test]
async fn a_number_is_a_text_column() {
    let orders = OrderNo::generator_async(|b| b.store(MemoryStore::new())).await.unwrap();
    let number = orders.generate_async(OrderNoFields { buyer: 21 }).await.unwrap();
    orders.close_async().await.unwrap();

    let pool = sqlx::SqlitePool::connect("sqlite::memory:").await.unwrap();
    let row = sqlx::query_as("SELECT ?1, ?1").bind(&number).fetch_one(&pool).await.unwrap();
    assert_eq!((number.clone(), number.to_string()), row);
    let other = sqlx::query_scalar::<_, OrderNo>("SELECT 'SO-1'").fetch_one(&pool).await;
    assert!(other.unwrap_err().to_string().contains("too short"));

    let decode = |text| sqlx::query_scalar::<_, InvoiceNo>("SELECT ?").bind(text).fetch_one(&pool);
    assert_eq!(decode("INV-00042").await.unwrap().as_str(), "INV-00042");
    assert!(decode("INV/0004/2").await.is_err() && decode("re-0042").await.is_err());
}
