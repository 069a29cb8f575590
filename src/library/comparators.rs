//! Ordering by `compareTo` or by a `Comparator`.

use std::cmp::Ordering;

use super::Context;
use super::member::read;
use crate::value::{Fault, Value, order};

/// Orders by a comparator, or naturally if it is null.
pub(super) fn order_by(cx: &mut dyn Context, comparator: Value, a: Value, b: Value) -> Result<Ordering, Fault> {
    if comparator == Value::Null {
        return order(cx.heap(), a, b).ok_or_else(|| Fault::new("the values have no order"));
    }
    let sign = cx.apply(comparator, &[a, b])?;
    Ok(read::<i32>(cx.heap(), sign)?.cmp(&0))
}
