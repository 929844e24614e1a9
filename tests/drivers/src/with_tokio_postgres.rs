use orderflake::{Job, Result};
use tokio_postgres::{Transaction, types::Type};

pub async fn run<T>(job: Job<T>, transaction: &Transaction<'_>) -> Result<T> {
    job.run_async(|sql, values| async move {
        let values: Vec<_> = values.iter().map(|text| (text as _, Type::TEXT)).collect();
        transaction.query_typed(&sql, &values).await?.pop().map(|row| row.try_get(0)).transpose()
    })
    .await
}
