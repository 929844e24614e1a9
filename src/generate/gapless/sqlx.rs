//! sqlx as a driver of jobs.

use chrono::{DateTime, NaiveDate, Utc};
use sqlx::Transaction;

use super::job::Step;
use super::rows::{Request, TransactionIs};
use super::trust::other_database;
use super::{GaplessGenerator, Job};
use crate::error::Result;
use crate::format::OrderNumber;
use crate::store::SqlDatabase;
use crate::time::When;
use crate::token::Fields;

impl<T> Job<T> {
    /// Runs it in a transaction of sqlx.
    ///
    /// # Errors
    ///
    /// See [above](Self#errors).
    pub async fn run_in<DB: SqlDatabase>(self, transaction: &mut Transaction<'_, DB>) -> Result<T> {
        let mut running = self.start(TransactionIs::Begun);
        loop {
            match running.step().await {
                Step::Run(Request { sql, parameters, reply }) => {
                    let answer = DB::answer(transaction, sql, parameters).await;
                    _ = reply.send(answer.map_err(|cause| match cause.as_database_error() {
                        Some(cause) if DB::is_missing_table(cause) => {
                            other_database().context("it has no `orderflake_records`")
                        }
                        _ => DB::error(cause),
                    }));
                }
                Step::Done(outcome) => return outcome,
            }
        }
    }
}

impl<DB: SqlDatabase> GaplessGenerator<DB> {
    /// [Draws](Self::draw) the next number, dated now.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw).
    pub async fn generate(
        &self,
        transaction: &mut Transaction<'_, DB>,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        Ok(self.draw(When::Now, fields).run_in(transaction).await?.into_number())
    }

    /// Like [`generate`](Self::generate), for a document dated `time`. It takes the next count of
    /// that time's period.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw).
    pub async fn generate_at(
        &self,
        transaction: &mut Transaction<'_, DB>,
        time: DateTime<Utc>,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        Ok(self.draw(time, fields).run_in(transaction).await?.into_number())
    }

    /// Like [`generate_at`](Self::generate_at), for a day in the format's zone.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw).
    pub async fn generate_on(
        &self,
        transaction: &mut Transaction<'_, DB>,
        day: NaiveDate,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        Ok(self.draw(day, fields).run_in(transaction).await?.into_number())
    }

    /// [Confirms](Self::confirm) and commits. sqlx's own `commit` reports success for a transaction
    /// that the server has aborted, whose numbers are then issued again.
    ///
    /// # Errors
    ///
    /// As for [`confirm`](Self::confirm), or the commit's own error.
    pub async fn commit(&self, mut transaction: Transaction<'_, DB>) -> Result<()> {
        self.confirm().run_in(&mut transaction).await?;
        transaction.commit().await.map_err(DB::error)
    }
}
