//! The number type and its traits.

use orderflake::Format;
use proc_macro2::TokenStream;
use quote::quote;

use crate::declaration::Declaration;

pub fn items(declaration: &Declaration) -> TokenStream {
    let Declaration { attributes, visibility, name, format, .. } = declaration;
    let about = format!("\n\nA valid number of the template `` {} ``.", format.template());
    let (builder, features) = (format_builder(declaration), required_features(declaration));
    let (integrations, replaced) = (integrations(declaration), declaration.replaces.iter());
    quote! {
        #(#attributes)*
        #[doc = #about]
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #visibility struct #name(::orderflake::OrderNumber);

        #[allow(dead_code)]
        impl #name {
            /// The format of these numbers.
            pub fn format() -> &'static ::orderflake::Format {
                static FORMAT: ::std::sync::LazyLock<::orderflake::Format> =
                    ::std::sync::LazyLock::new(|| #builder.build().expect("it compiled in the macro"));
                &FORMAT
            }

            /// What the number says.
            pub fn parts(&self) -> ::orderflake::Parts<'static> {
                ::orderflake::__macro_support::parts(Self::format(), &self.0).expect("only valid numbers have this type")
            }
        }

        const _: () = {
            use ::orderflake::__macro_support as support;
            use ::std::prelude::rust_2021::*;

            #features

            impl ::std::str::FromStr for #name {
                type Err = ::orderflake::Error;

                fn from_str(typed: &str) -> ::orderflake::Result<Self> {
                    Self::format().parse(typed).map(|parts| Self(parts.into_number()))
                }
            }

            impl ::std::fmt::Display for #name {
                fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    ::std::fmt::Display::fmt(&self.0, f)
                }
            }

            impl ::std::ops::Deref for #name {
                type Target = ::orderflake::OrderNumber;

                fn deref(&self) -> &Self::Target {
                    &self.0
                }
            }

            impl AsRef<str> for #name {
                fn as_ref(&self) -> &str {
                    &self.0
                }
            }

            impl From<#name> for String {
                fn from(number: #name) -> Self {
                    number.0.into()
                }
            }

            impl<'a> From<&'a #name> for ::orderflake::FieldValue<'a> {
                fn from(number: &'a #name) -> Self {
                    Self::from(&number.0)
                }
            }

            #(impl From<#replaced> for #name {
                fn from(earlier: #replaced) -> Self {
                    Self(earlier.0)
                }
            })*

            #integrations
        };
    }
}

/// An expression that rebuilds the format that the macro compiled.
fn format_builder(
    Declaration { format, layout, fields, replaces, .. }: &Declaration,
) -> TokenStream {
    let (template, zone, mask) = (format.template(), format.zone(), format.mask().into_iter());
    let read_only = format.is_read_only().then(|| quote!(.read_only()));
    let parents = fields.iter().filter_map(|field| field.parent.as_ref());
    let replaces = replaces.iter();
    let parent_names = parents.clone().map(ToString::to_string);

    let (tick_ms, epoch_ms) = (layout.tick().as_millis() as u64, layout.epoch().timestamp_millis());
    let counts = [layout.datacenters(), layout.machines(), layout.sequences()];
    let sequence_first = layout.is_sequence_first().then(|| quote!(.with_sequence_first()));
    quote! {
        ::orderflake::Format::builder(#template)
            .zone(#zone)
            .layout(
                ::orderflake::Layout::custom(::std::time::Duration::from_millis(#tick_ms), #(#counts),*)
                    .and_then(|layout| layout.with_epoch(
                        ::orderflake::chrono::DateTime::UNIX_EPOCH
                            + ::orderflake::chrono::TimeDelta::milliseconds(#epoch_ms),
                    ))
                    .expect("it was valid in the macro")
                    #sequence_first
            )
            #(.mask(#mask))*
            #read_only
            #(.replaces(#replaces::format().clone()))*
            #(.parent(#parent_names, #parents::format().clone()))*
    }
}

/// The macro's copy of the library has every token. The caller's copy may not.
fn required_features(Declaration { format, .. }: &Declaration) -> TokenStream {
    let example = format.parse_exact(&format.example());
    let has_uuid = example.is_ok_and(|parts| parts.uuid().is_some());
    let needs = [
        (format.is_scrambled(), quote!(HAS_SCRAMBLE), "scramble"),
        (has_uuid, quote!(HAS_UUID), "uuid"),
    ];
    let checks =
        needs.into_iter().filter(|(is_needed, ..)| *is_needed).map(|(_, flag, feature)| {
            let message =
                format!("this template needs the `{feature}` feature of orderflake; enable it");
            quote!(::std::assert!(support::#flag, #message);)
        });
    checks.collect()
}

fn integrations(Declaration { name, format, .. }: &Declaration) -> TokenStream {
    let (regex, example) = (format.regex(), String::from(format.example()));
    let (min_length, max_length) = (
        format.history().map(Format::min_length).min(),
        format.history().map(Format::length).max(),
    );
    quote! {
        use support::serde;

        impl serde::Serialize for #name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.0)
            }
        }

        impl<'de> serde::Deserialize<'de> for #name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let typed = <String as serde::Deserialize>::deserialize(deserializer)?;
                typed.parse().map_err(serde::de::Error::custom)
            }
        }

        ::orderflake::__macro_support::if_sqlx! {
            use support::sqlx;

            impl<DB: sqlx::Database> sqlx::Type<DB> for #name where String: sqlx::Type<DB> {
                fn type_info() -> DB::TypeInfo {
                    <String as sqlx::Type<DB>>::type_info()
                }

                fn compatible(column: &DB::TypeInfo) -> bool {
                    <String as sqlx::Type<DB>>::compatible(column)
                }
            }

            impl<'q, DB: sqlx::Database> sqlx::Encode<'q, DB> for #name
            where
                String: sqlx::Encode<'q, DB>,
            {
                fn encode_by_ref(
                    &self,
                    buffer: &mut DB::ArgumentBuffer,
                ) -> Result<sqlx::encode::IsNull, sqlx::error::BoxDynError> {
                    <String as sqlx::Encode<'q, DB>>::encode(self.to_string(), buffer)
                }
            }

            impl<'r, DB: sqlx::Database> sqlx::Decode<'r, DB> for #name
            where
                String: sqlx::Decode<'r, DB>,
            {
                fn decode(value: DB::ValueRef<'r>) -> Result<Self, sqlx::error::BoxDynError> {
                    let stored = <String as sqlx::Decode<'r, DB>>::decode(value)?;
                    Ok(Self(Self::format().parse_exact(&stored)?.into_number()))
                }
            }
        }

        ::orderflake::__macro_support::if_sqlx_postgres! {
            impl sqlx::postgres::PgHasArrayType for #name {
                fn array_type_info() -> sqlx::postgres::PgTypeInfo {
                    <String as sqlx::postgres::PgHasArrayType>::array_type_info()
                }

                fn array_compatible(column: &sqlx::postgres::PgTypeInfo) -> bool {
                    <String as sqlx::postgres::PgHasArrayType>::array_compatible(column)
                }
            }
        }

        ::orderflake::__macro_support::if_schemars! {
            use support::schemars;

            impl schemars::JsonSchema for #name {
                fn schema_name() -> ::std::borrow::Cow<'static, str> {
                    ::std::stringify!(#name).into()
                }

                fn schema_id() -> ::std::borrow::Cow<'static, str> {
                    ::std::any::type_name::<Self>().into()
                }

                fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                    schemars::json_schema!({
                        "type": "string",
                        "pattern": #regex,
                        "minLength": #min_length,
                        "maxLength": #max_length,
                        "examples": [#example],
                    })
                }
            }
        }
    }
}
