use diesel::{PgConnection, QueryResult, QueryableByName, RunQueryDsl, sql_query, sql_types::Text};

#[derive(QueryableByName)]
struct Row { #[diesel(sql_type = Text)] answer: String }

pub fn run<T>(job: orderflake::Job<T>, connection: &mut PgConnection) -> orderflake::Result<T> {
    job.run(|sql, values| -> QueryResult<_> {
        let query = values.into_iter().fold(sql_query(sql).into_boxed(), |q, v| q.bind::<Text, _>(v));
        Ok(query.load::<Row>(connection)?.pop().map(|row| row.answer))
    })
}
