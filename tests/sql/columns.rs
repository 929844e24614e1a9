//! Numbers and snowflakes as parameters and columns.

use orderflake::{OrderNumber, Snowflake};

use crate::database;

orderflake_macros::number_types! {
    #[format("S{snowflake}")]
    struct OrderNo;
}

#[tokio::test]
#[ignore = "needs a server"]
async fn numbers_and_snowflakes_bind_alone_and_in_arrays() {
    let database = database::postgres();
    let pool = database.pool(1).await;
    let typed: OrderNo = OrderNo::format().example().parse().unwrap();
    let (number, id) = ((*typed).clone(), typed.snowflake().unwrap());
    database::run(&pool, "CREATE TABLE orders (id bigint, number varchar(30))").await;
    sqlx::query("INSERT INTO orders VALUES ($1, $2), (-1, 'x')")
        .bind(id)
        .bind(&number)
        .execute(&pool)
        .await
        .unwrap();

    let found: (Snowflake, OrderNumber, Vec<OrderNo>) = sqlx::query_as(
        "SELECT id, number, ARRAY[number] FROM orders
         WHERE number = ANY($1) AND number = ANY($2) AND id = ANY($3)",
    )
    .bind(vec![typed.clone()])
    .bind([number.clone()])
    .bind(&[id][..])
    .fetch_one(&pool)
    .await
    .unwrap();
    assert_eq!(found, (id, number, vec![typed]));
    let negative = sqlx::query_scalar::<_, Snowflake>("SELECT min(id) FROM orders");
    assert!(negative.fetch_one(&pool).await.is_err());
}
