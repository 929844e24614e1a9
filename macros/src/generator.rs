//! The struct of fields, and the generators that take it.

use orderflake::Format;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::declaration::Declaration;

/// How a function takes a number's fields. All three are empty if the template has none.
#[derive(Default)]
struct Argument {
    generics: TokenStream,
    parameter: TokenStream,
    /// Calls to chain onto `Fields::new()`.
    additions: TokenStream,
}

pub fn items(declaration: &Declaration) -> TokenStream {
    if declaration.format.is_read_only() {
        return TokenStream::new();
    }
    let (fields, argument) =
        if declaration.fields.is_empty() { Default::default() } else { fields(declaration) };
    let (generator, gapless) = (generator(declaration, &argument), gapless(declaration, &argument));
    quote! {
        #fields
        ::orderflake::__macro_support::if_generators! { #generator }
        ::orderflake::__macro_support::if_gapless! { #gapless }
    }
}

/// Each field has a type parameter, so it takes an integer or a string with no conversion.
fn fields(declaration: &Declaration) -> (TokenStream, Argument) {
    let Declaration { visibility, name, fields, .. } = declaration;
    let struct_name = declaration.name_with("Fields");
    let about = format!("The values that each [`{name}`] is made from.");
    let parameters: Vec<_> = (0..fields.len()).map(|index| format_ident!("Value{index}")).collect();
    let in_rust: Vec<_> = fields.iter().map(|field| &field.in_rust).collect();
    let in_template: Vec<_> = fields.iter().map(|field| &field.in_template).collect();

    let (mut types, mut free) = (Vec::new(), Vec::new());
    for (field, parameter) in fields.iter().zip(&parameters) {
        types.push(field.parent.as_ref().map_or(quote!(#parameter), |parent| quote!(&'a #parent)));
        free.extend(field.parent.is_none().then_some(parameter));
    }
    let generics = quote!(<'a, #(#free: ::std::convert::Into<::orderflake::FieldValue<'a>>),*>);
    let struct_type = quote!(#struct_name<#(#types),*>);
    let additions = quote!(#(.with(#in_template, fields.#in_rust))*);

    let items = quote! {
        #[doc = #about]
        #[derive(Clone, Copy, Debug)]
        #[allow(dead_code, non_snake_case)]
        #visibility struct #struct_name<#(#parameters),*> {
            #(#[doc = ::std::concat!("The field `", #in_template, "`.")] pub #in_rust: #parameters,)*
        }

        impl #generics ::std::convert::From<#struct_type> for ::orderflake::Fields<'a> {
            fn from(fields: #struct_type) -> Self {
                Self::new() #additions
            }
        }
    };
    (items, Argument { generics, parameter: quote!(fields: #struct_type), additions })
}

/// The parts of a function that builds a generator.
struct Constructor {
    parameters: TokenStream,
    /// The builder, as the caller has configured it.
    configured: TokenStream,
    /// Wraps the untyped generator `built`.
    checked: TokenStream,
}

fn constructor(format: &Format, generator: &Ident) -> Constructor {
    let (key, with_key) = if format.history().any(Format::is_scrambled) {
        (quote!(key: &::orderflake::ScrambleKey,), quote!(.with_key(key)))
    } else {
        (TokenStream::new(), TokenStream::new())
    };
    let builder = quote!(::orderflake::GeneratorBuilder<::orderflake::Format>);
    Constructor {
        parameters: quote!(#key configure: impl ::std::ops::FnOnce(#builder) -> #builder),
        configured: quote! {
            configure(::orderflake::OrderGenerator::builder(Self::format().clone() #with_key))
        },
        checked: quote! {
            ::orderflake::__macro_support::check_format(built.format(), Self::format())
                .map(|()| #generator(built))
        },
    }
}

fn generator(declaration: &Declaration, argument: &Argument) -> TokenStream {
    let Declaration { visibility, name, format, .. } = declaration;
    let Argument { generics, parameter, additions } = argument;
    let generator = declaration.name_with("Generator");
    let about = format!("Issues each [`{name}`] once. Build one at start-up, and clone it freely.");
    let Constructor { parameters, configured, checked } = constructor(format, &generator);

    quote! {
        #[doc = #about]
        #[derive(Clone, Debug)]
        #[allow(dead_code)]
        #visibility struct #generator(::orderflake::OrderGenerator);

        #[allow(dead_code)]
        impl #name {
            /// Builds a generator, with the store and other settings that `configure` adds.
            pub fn generator(#parameters) -> ::orderflake::Result<#generator> {
                let built = #configured.build()?;
                #checked
            }

            ::orderflake::__macro_support::if_tokio! {
                /// Like `generator`, without blocking the Tokio runtime.
                pub async fn generator_async(#parameters) -> ::orderflake::Result<#generator> {
                    let built = #configured.build_async().await?;
                    #checked
                }
            }
        }

        #[allow(dead_code)]
        impl #generator {
            /// The next number.
            pub fn generate #generics(&self, #parameter) -> ::orderflake::Result<#name> {
                self.0.generate(&::orderflake::Fields::new() #additions).map(#name)
            }

            /// The generator behind this one, for its health, its ids and its other methods.
            pub fn untyped(&self) -> &::orderflake::OrderGenerator {
                &self.0
            }

            /// Drops this handle, and reports a failure that dropping would only log.
            pub fn close(self) -> ::orderflake::Result<()> {
                self.0.close()
            }

            ::orderflake::__macro_support::if_tokio! {
                /// Like `generate`, without blocking the Tokio runtime.
                pub async fn generate_async #generics(&self, #parameter) -> ::orderflake::Result<#name> {
                    self.0.generate_async(&::orderflake::Fields::new() #additions).await.map(#name)
                }

                /// Like `close`, without blocking the Tokio runtime.
                pub async fn close_async(self) -> ::orderflake::Result<()> {
                    self.0.close_async().await
                }
            }
        }
    }
}

fn gapless(declaration: &Declaration, argument: &Argument) -> TokenStream {
    let Declaration { visibility, name, format, .. } = declaration;
    if !::orderflake::__macro_support::has_counter(format) {
        return TokenStream::new();
    }
    let Argument { generics, parameter, additions } = argument;
    let generator = declaration.name_with("GaplessGenerator");
    let about = format!("Draws each [`{name}`] in your own transaction, with no gaps.");
    let Constructor { parameters, configured, checked } = constructor(format, &generator);
    let store = quote!(Store: ::orderflake::store::GaplessStore);
    let built = quote!(::orderflake::Result<#generator<Store::Database>>);

    quote! {
        #[doc = #about]
        #[derive(Debug)]
        #[allow(dead_code)]
        #visibility struct #generator<DB = ()>(::orderflake::GaplessGenerator<DB>);

        impl<DB> ::std::clone::Clone for #generator<DB> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        #[allow(dead_code)]
        impl #name {
            /// Builds a gapless generator on `store`, with the settings that `configure` adds.
            pub async fn gapless<#store>(store: Store, #parameters) -> #built {
                let built = #configured.build_gapless(store).await?;
                #checked
            }

            /// Like `gapless`, for a program with no runtime.
            pub fn gapless_blocking<#store>(store: Store, #parameters) -> #built {
                let built = #configured.build_gapless_blocking(store)?;
                #checked
            }
        }

        #[allow(dead_code)]
        impl<DB> #generator<DB> {
            /// Refuses a document that is dated before the last one of its count.
            #[must_use]
            pub fn in_date_order(self) -> Self {
                Self(self.0.in_date_order())
            }

            /// The job that draws the next number, for a document dated `when`.
            pub fn draw #generics(
                &self,
                when: impl ::std::convert::Into<::orderflake::When>,
                #parameter
            ) -> ::orderflake::Job<::orderflake::Issued<#name>> {
                self.0.draw(when, &::orderflake::Fields::new() #additions).map(|one| one.map(#name))
            }

            /// The job that fails if the transaction can no longer commit.
            pub fn confirm(&self) -> ::orderflake::Job<()> {
                self.0.confirm()
            }

            /// Its state as of its last jobs.
            pub fn health(&self) -> ::orderflake::Health {
                self.0.health()
            }

            /// The generator behind this one, for its batches and its other methods.
            pub fn untyped(&self) -> &::orderflake::GaplessGenerator<DB> {
                &self.0
            }
        }

        ::orderflake::__macro_support::if_sqlx! {
            #[allow(dead_code)]
            impl<DB: ::orderflake::store::SqlDatabase> #generator<DB> {
                /// Confirms and commits.
                pub async fn commit(
                    &self,
                    transaction: ::orderflake::__macro_support::sqlx::Transaction<'_, DB>,
                ) -> ::orderflake::Result<()> {
                    self.0.commit(transaction).await
                }
            }
        }
    }
}
