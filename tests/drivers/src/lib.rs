//! The glue that the manual shows for each driver. A test checks that it is the same, so it keeps the
//! manual's layout.

#[rustfmt::skip]
pub mod diesel_column;
#[rustfmt::skip]
pub mod with_diesel;
#[rustfmt::skip]
pub mod with_sea_orm;
#[rustfmt::skip]
pub mod with_tokio_postgres;
