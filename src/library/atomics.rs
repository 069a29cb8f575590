//! `AtomicInteger` and its kin, which rules use as counters that a lambda or a global can hold.

use super::member::unexpected;
use super::{Builtin, Context};
use crate::value::{Class, Fault, Object, Operator, Value, arithmetic};

macro_rules! cell {
    ($name:literal, $class:ident, $held:literal, $made:literal, $zero:expr) => {
        members! {
            read $name "::new() " $made |_| Object::Composite(Class::$class, vec![$zero]);
            read $name "::new(" $held ") " $made |_, held: Value| Object::Composite(Class::$class, vec![held]);
            pure $name ".get() " $held |cx, this: Value| *held(cx, this)?;
            impure $name ".set(" $held ") void" |cx, this: Value, new: Value| *held(cx, this)? = new;
            impure $name ".getAndSet(" $held ") " $held |cx, this: Value, new: Value| {
                std::mem::replace(held(cx, this)?, new)
            };
            impure $name ".compareAndSet(" $held ", " $held ") boolean" |cx, this: Value, old: Value, new: Value| {
                held(cx, this).map(|held| (*held == old).then(|| *held = new).is_some())?
            };
        }
    };
}

macro_rules! counter {
    ($name:literal, $held:literal) => {
        members! {
            impure $name ".incrementAndGet() " $held |cx, this: Value| add(cx, this, Value::Int(1))?[1];
            impure $name ".decrementAndGet() " $held |cx, this: Value| add(cx, this, Value::Int(-1))?[1];
            impure $name ".addAndGet(" $held ") " $held |cx, this: Value, n: Value| add(cx, this, n)?[1];
            impure $name ".getAndIncrement() " $held |cx, this: Value| add(cx, this, Value::Int(1))?[0];
            impure $name ".getAndDecrement() " $held |cx, this: Value| add(cx, this, Value::Int(-1))?[0];
            impure $name ".getAndAdd(" $held ") " $held |cx, this: Value, n: Value| add(cx, this, n)?[0];
            pure $name ".intValue() int" |cx, this: Value| held(cx, this)?.whole().map(|n| n as i32);
            pure $name ".longValue() long" |cx, this: Value| held(cx, this)?.whole();
        }
    };
}

pub(super) const SHARED: &[&[Builtin]] = &[
    cell!("AtomicBoolean", AtomicBoolean, "boolean", "S", Value::Bool(false)),
    cell!("AtomicInteger", AtomicInteger, "int", "S", Value::Int(0)),
    cell!("AtomicLong", AtomicLong, "long", "S", Value::Long(0)),
    cell!("AtomicReference", AtomicReference, "V", "AtomicReference<V>", Value::Null),
    counter!("AtomicInteger", "int"),
    counter!("AtomicLong", "long"),
];

fn held(cx: &mut dyn Context, cell: Value) -> Result<&mut Value, Fault> {
    let heap = cx.heap();
    if !matches!(heap.as_object(cell), Some(Object::Composite(class, _)) if class.is_atomic()) {
        return Err(unexpected(heap, cell, "an atomic value"));
    }
    match heap.as_object_mut(cell) {
        Some(Object::Composite(_, parts)) => Ok(&mut parts[0]),
        _ => unreachable!("it was an atomic value a moment ago"),
    }
}

/// The number before and after.
fn add(cx: &mut dyn Context, counter: Value, n: Value) -> Result<[Value; 2], Fault> {
    let before = *held(cx, counter)?;
    let after = arithmetic(cx.heap(), Operator::Add, before, n)?;
    *held(cx, counter)? = after;
    Ok([before, after])
}
