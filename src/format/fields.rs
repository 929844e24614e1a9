//! What a format takes: its fields, and its counts.

use std::any::Any;

use super::Format;
use crate::time::Unit;
use crate::token::{Field, FieldKind};

/// One field of a template. Made by [`Format::fields`].
#[derive(Clone, Copy, Debug)]
pub struct FieldInfo<'f>(&'f Field);

impl Format {
    /// The fields that each number needs a value for, left to right.
    ///
    /// ```
    /// use orderflake::{FieldKind, Format};
    ///
    /// let format = Format::new("{shop:3}{buyer:last4}{counter:5}")?;
    /// let fields: Vec<_> = format.fields().map(|field| (field.name(), field.kind())).collect();
    /// assert_eq!(fields, [("shop", FieldKind::Number), ("buyer", FieldKind::Suffix)]);
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldInfo<'_>> + Clone {
        self.plan().fields.iter().map(FieldInfo)
    }

    /// The greatest count that a `{counter}` can print. `None` if the template has no counter.
    pub fn max_count(&self) -> Option<u64> {
        self.plan().id.counter().map(|counter| counter.largest)
    }

    /// How many numbers a `{counter}` has room for, in words. `None` if the template has no counter.
    ///
    /// ```
    /// let format = orderflake::Format::new("{shop:2}-{date}-{counter:4,per=shop}")?;
    /// assert_eq!(format.describe_capacity().unwrap(), "9,999 a day for each shop");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn describe_capacity(&self) -> Option<String> {
        let counter = self.plan().id.counter()?;
        let digits = counter.allowed.total().to_string();
        let thousands = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        let period = match counter.reset {
            Unit::Forever => "in all".into(),
            Unit::Year(_) | Unit::WeekYear => "a year".into(),
            Unit::Hour => "an hour".into(),
            unit => format!("a {unit}"),
        };
        let per: Vec<_> =
            counter.per.iter().map(|&index| &*self.plan().fields[index].name).collect();
        let for_each = if per.is_empty() { "" } else { " for each " };
        Some(format!(
            "{} {period}{for_each}{}",
            thousands.collect::<Vec<_>>().join(","),
            per.join(" and ")
        ))
    }
}

impl<'f> FieldInfo<'f> {
    /// The field's name in the template.
    pub fn name(&self) -> &'f str {
        &self.0.name
    }

    /// How the printed text relates to the value.
    pub fn kind(&self) -> FieldKind {
        self.0.spec.kind()
    }

    /// The name and format that a [`Parent`](FieldKind::Parent) field refers to.
    pub fn parent(&self) -> Option<(&'f str, &'f Format)> {
        let (name, parent) = self.0.spec.parent()?;
        Some((name, (parent as &dyn Any).downcast_ref()?))
    }
}
