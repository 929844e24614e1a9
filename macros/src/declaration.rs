//! Reads the declarations, and has the library compile each template.

use orderflake::{ErrorKind, Format, Layout};
use serde_json::{Map, Value};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, Lit, LitStr, Result, Token, Visibility};

pub struct Declarations(pub Vec<Declaration>);

pub struct Declaration {
    /// Docs and other attributes, which go on the type.
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub format: Format,
    pub layout: Layout,
    pub fields: Vec<Field>,
    /// The type whose format this one replaces.
    pub replaces: Option<Ident>,
}

pub struct Field {
    pub in_template: String,
    pub in_rust: Ident,
    /// The type whose numbers it holds, if it refers to one.
    pub parent: Option<Ident>,
}

impl Parse for Declarations {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut declarations = Vec::new();
        while !input.is_empty() {
            declarations.push(Declaration::parse(input, &declarations)?);
        }
        Ok(Self(declarations))
    }
}

impl Declaration {
    fn parse(input: ParseStream<'_>, earlier: &[Self]) -> Result<Self> {
        let mut attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![struct]>()?;
        let name: Ident = input.parse()?;
        input.parse::<Token![;]>()?;

        let layout = match take(&mut attributes, "layout")? {
            Some(attribute) => parse_layout(&attribute)?,
            None => Layout::classic(),
        };
        let attribute = take(&mut attributes, "format")?.ok_or_else(|| {
            Error::new(name.span(), r#"no template; add one, as in `#[format("SO{counter:6}")]`"#)
        })?;
        let (template, format, replaces) = parse_format(&attribute, layout, earlier)?;

        let fields = format.fields().map(|field| {
            let parent = field.parent().and_then(|(parent, _)| {
                earlier.iter().map(|one| &one.name).find(|name| *name == parent).cloned()
            });
            let in_rust = rust_name(field.name(), &template)?;
            Ok(Field { in_template: field.name().into(), in_rust, parent })
        });
        let fields = fields.collect::<Result<_>>()?;
        Ok(Self { attributes, visibility, name, format, layout, fields, replaces })
    }

    /// The name of another item of this declaration, such as `OrderNoFields`.
    pub fn name_with(&self, suffix: &str) -> Ident {
        quote::format_ident!("{}{suffix}", self.name.unraw())
    }
}

fn take(attributes: &mut Vec<Attribute>, name: &str) -> Result<Option<Attribute>> {
    let mut taken = attributes.extract_if(.., |attribute| attribute.path().is_ident(name));
    match (taken.next(), taken.next()) {
        (_, Some(second)) => {
            Err(Error::new_spanned(second, format!("`{name}` is given twice; keep one")))
        }
        (first, None) => Ok(first),
    }
}

/// The keys are those of a settings file, so the library checks them as it does there.
fn parse_layout(attribute: &Attribute) -> Result<Layout> {
    let mut settings = Map::new();
    attribute.parse_nested_meta(|setting| {
        let key = setting.path.require_ident()?.to_string();
        let value = match setting.value().ok().map(|value| value.parse()).transpose()? {
            None => Value::from(true),
            Some(Lit::Bool(flag)) => flag.value.into(),
            Some(Lit::Int(number)) => number.base10_parse::<i64>()?.into(),
            Some(Lit::Str(text)) => text.value().into(),
            Some(other) => return Err(Error::new(other.span(), "give a whole number or a string")),
        };
        match settings.insert(key.clone(), value) {
            Some(_) => Err(setting.error(format!("`{key}` is given twice; keep one"))),
            None => Ok(()),
        }
    })?;
    serde_json::from_value(settings.into()).map_err(|error| Error::new_spanned(attribute, error))
}

fn parse_format(
    attribute: &Attribute,
    layout: Layout,
    earlier: &[Declaration],
) -> Result<(LitStr, Format, Option<Ident>)> {
    let mut replaces = None;
    let (template, mut builder) = attribute.parse_args_with(|input: ParseStream<'_>| {
        let template: LitStr = input.parse()?;
        let mut builder = Format::builder(template.value()).layout(layout);
        let mut given = Vec::new();
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let key: Ident = input.parse()?;
            let text = || input.parse::<Token![=]>().and_then(|_| input.parse::<LitStr>());
            let refuse = |problem| Err(Error::new(key.span(), format!("`{key}` {problem}")));
            builder = match key.to_string().as_str() {
                _ if given.contains(&key) => return refuse("is given twice; keep one"),
                "zone" => builder.zone(text()?.value()),
                "mask" => builder.mask(text()?.value()),
                "read_only" => builder.read_only(),
                "replaces" => {
                    let name = input.parse::<Token![=]>().and_then(|_| input.parse::<Ident>()).ok();
                    let Some(replaced) =
                        earlier.iter().find(|one| Some(&one.name) == name.as_ref())
                    else {
                        return refuse("takes a type that is declared above, in the same call");
                    };
                    replaces = name;
                    builder.replaces(replaced.format.clone())
                }
                _ => {
                    return refuse(
                        "is not a setting; use `zone`, `mask`, `read_only` or `replaces`",
                    );
                }
            };
            given.push(key);
        }
        Ok((template, builder))
    })?;
    for parent in earlier {
        builder = builder.parent(parent.name.to_string(), parent.format.clone());
    }

    match builder.build() {
        Ok(format) => Ok((template, format, replaces)),
        Err(error) if error.kind() == ErrorKind::Template => {
            let text = template.value();
            let is_in_parent = error.span().is_some_and(|at| text[at].contains('@'));
            let hint = "\nin this macro, `@` names a type that is declared above, in the same call";
            Err(Error::new(
                template.span(),
                format!("{error}{}", if is_in_parent { hint } else { "" }),
            ))
        }
        Err(error) => Err(Error::new_spanned(attribute, error)),
    }
}

/// `sales-channel` becomes `sales_channel`, and `type` becomes `r#type`.
fn rust_name(field: &str, template: &LitStr) -> Result<Ident> {
    let name = field.replace(['-', '.'], "_");
    let parsed = syn::parse_str::<Ident>(&format!("r#{name}")).map_err(|_| {
        Error::new(template.span(), format!("`{field}` cannot name a field in Rust; rename it"))
    })?;
    // Raw only where it must be, since messages and docs show the name.
    Ok(syn::parse_str(&name).ok().filter(|_| name != "gen").unwrap_or(parsed))
}
