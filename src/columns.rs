//! Numbers and snowflakes as sqlx's parameters and columns.

use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Database, Decode, Encode, Type};

use crate::format::OrderNumber;
use crate::snowflake::Snowflake;

macro_rules! stored_as {
    ($ours:ty, $stored:ty) => {
        impl<DB: Database> Type<DB> for $ours
        where
            $stored: Type<DB>,
        {
            fn type_info() -> DB::TypeInfo {
                <$stored>::type_info()
            }

            fn compatible(column: &DB::TypeInfo) -> bool {
                <$stored>::compatible(column)
            }
        }

        impl<'q, DB: Database> Encode<'q, DB> for $ours
        where
            $stored: Encode<'q, DB>,
        {
            fn encode_by_ref(
                &self,
                buffer: &mut DB::ArgumentBuffer,
            ) -> Result<IsNull, BoxDynError> {
                <$stored>::from(self.to_owned()).encode(buffer)
            }
        }

        impl<'r, DB: Database> Decode<'r, DB> for $ours
        where
            $stored: Decode<'r, DB>,
        {
            fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(<$stored>::decode(value)?.try_into()?)
            }
        }

        #[cfg(feature = "sqlx-postgres")]
        impl sqlx::postgres::PgHasArrayType for $ours {
            fn array_type_info() -> sqlx::postgres::PgTypeInfo {
                <$stored>::array_type_info()
            }

            fn array_compatible(column: &sqlx::postgres::PgTypeInfo) -> bool {
                <$stored>::array_compatible(column)
            }
        }
    };
}

stored_as!(OrderNumber, String);
stored_as!(Snowflake, i64);
