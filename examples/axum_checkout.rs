//! A checkout service. Run any number of copies on one store.
//!
//! ```sh
//! cargo run --example axum_checkout --features tokio    # [ADDRESS] [FOLDER or URL]
//! curl localhost:3000/orders --json '{"buyer": 90417321}'
//! curl localhost:3000/orders/NUMBER
//! ```

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use orderflake::{Error, ErrorKind, Fields, Format, Layout, OrderGenerator, OrderNumber};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct NewOrder {
    buyer: u64,
}

#[derive(Serialize)]
struct Order {
    number: OrderNumber,
}

type Reply<T> = Result<T, (StatusCode, String)>;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let address = args.next().unwrap_or("127.0.0.1:3000".into());
    let store = orderflake::store::open(&args.next().unwrap_or("target/order-state".into()))?;

    let format = Format::builder("{date:%y%m%d}{buyer:last2}{serial}{check}")
        .zone("Asia/Shanghai")
        .layout(Layout::sized(100, 10_000)?)
        .build()?;
    let orders = OrderGenerator::builder(format).store(store).build_async().await?;

    let app = Router::new()
        .route("/orders", post(place))
        .route("/orders/{number}", get(explain))
        .route("/ready", get(ready))
        .with_state(orders);
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("listening on {}", listener.local_addr()?);
    // An orderly exit drops the generator, which gives its worker back at once.
    let interrupted = async { tokio::signal::ctrl_c().await.unwrap_or_default() };
    Ok(axum::serve(listener, app).with_graceful_shutdown(interrupted).await?)
}

async fn place(
    State(orders): State<OrderGenerator>,
    Json(order): Json<NewOrder>,
) -> Reply<(StatusCode, Json<Order>)> {
    let fields = Fields::new().with("buyer", order.buyer);
    let number = orders.generate_async(&fields).await.map_err(refusal)?;
    Ok((StatusCode::CREATED, Json(Order { number })))
}

async fn explain(State(orders): State<OrderGenerator>, Path(typed): Path<String>) -> Reply<String> {
    Ok(format!("{}\n", orders.format().parse(&typed).map_err(refusal)?))
}

async fn ready(State(orders): State<OrderGenerator>) -> StatusCode {
    if orders.health().is_ready() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }
}

fn refusal(error: Error) -> (StatusCode, String) {
    let status = match error.kind() {
        ErrorKind::Field
        | ErrorKind::NotThisFormat
        | ErrorKind::WrongCheckDigit
        | ErrorKind::ImpossibleValue => StatusCode::UNPROCESSABLE_ENTITY,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, error.explain() + "\n")
}
