//! Order-number types for [`orderflake`], checked at compile time. See [`number_types!`].

mod declaration;
mod generator;
mod number;

use proc_macro::TokenStream;

use crate::declaration::Declarations;

/// Declares a type for the numbers of each template. A bad template, or a missing or misspelt
/// field, is a compile error.
///
/// ```
/// orderflake_macros::number_types! {
///     /// The number of an order.
///     #[format("{date:%y%m%d}{buyer:last2}{serial}{check}", zone = "Asia/Shanghai")]
///     #[layout(workers = 100, per_second = 10_000)]
///     pub struct OrderNo;
/// }
///
/// let orders = OrderNo::generator(|builder| builder.store(orderflake::MemoryStore::new()))?;
/// let number: OrderNo = orders.generate(OrderNoFields { buyer: 90_417_321 })?;
/// assert_eq!(number.grouped().parse::<OrderNo>()?, number);
/// # Ok::<(), orderflake::Error>(())
/// ```
///
/// [The guide](orderflake::guide::typed_numbers) lists the settings and all that is declared. The
/// features of your `orderflake` dependency decide on the async methods and on sqlx and schemars.
#[proc_macro]
pub fn number_types(input: TokenStream) -> TokenStream {
    let Declarations(declarations) = syn::parse_macro_input!(input);
    let items = declarations.iter().flat_map(|one| [number::items(one), generator::items(one)]);
    items.collect::<proc_macro2::TokenStream>().into()
}
