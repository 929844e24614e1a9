use orderflake::{Job, Result};
use sea_orm::{ConnectionTrait, DatabaseTransaction, Statement};

pub async fn run<T>(job: Job<T>, transaction: &DatabaseTransaction) -> Result<T> {
    job.run_async(|sql, values| async move {
        let (backend, values) = (transaction.get_database_backend(), values.into_iter().map(Into::into));
        let row = transaction.query_one_raw(Statement::from_sql_and_values(backend, sql, values)).await?;
        row.map(|row| row.try_get("", "answer")).transpose()
    })
    .await
}
