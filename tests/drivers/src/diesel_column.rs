use diesel::{Insertable, Queryable};
use orderflake::OrderNumber;

diesel::table! { invoices (number) { number -> Text } }

#[derive(Insertable, Queryable)]
pub struct Invoice {
    #[diesel(serialize_as = String, deserialize_as = String)]
    pub number: OrderNumber,
}
