//! How the tables of members are written: a signature in Java's terms beside a body in Rust's.
//!
//! A signature reads `List.get(int) E` for a method, `Math::abs(int) int` for a static one, `HashSet::new() HashSet<E>`
//! for a constructor and `Math::PI double` for a constant. A lone capital is a type variable, and `S` is the
//! receiver's own type.

use bigdecimal::BigDecimal;

use super::{Builtin, Code, Context};
use crate::value::{Fault, Heap, Object, Value, as_decimal, class_name, decimal};

/// A table of members. A `read` body sees the heap and may borrow from it; `pure` and `impure` ones get the context.
/// A signature may come in pieces, so that a macro can stamp out a family.
macro_rules! members {
    ($($kind:ident $($signature:literal)+ |$cx:tt $(, $name:ident: $ty:ty)*| $body:expr;)*) => {
        &[$(member!($kind $($signature)+ |$cx $(, $name: $ty)*| $body)),*]
    };
}

macro_rules! member {
    (read $($signature:literal)+ |$heap:tt $(, $name:ident: $ty:ty)*| $body:expr) => {
        $crate::library::member::builtin(concat!($($signature),+), true, |context, arguments| {
            let (heap, mut _rest) = ($crate::library::member::toll(context, arguments)?, arguments);
            $(let $name: $ty = $crate::library::member::Parameter::take(heap, &mut _rest)?;)*
            let $heap = &*heap;
            $crate::library::member::Outcome::into_value($body, heap)
        })
    };
    (pure $($rest:tt)*) => { member!(@context true, $($rest)*) };
    (impure $($rest:tt)*) => { member!(@context false, $($rest)*) };
    (@context $pure:literal, $($signature:literal)+ |$cx:tt $(, $name:ident: $ty:ty)*| $body:expr) => {
        $crate::library::member::builtin(concat!($($signature),+), $pure, |context, _arguments| {
            let mut _rest = _arguments;
            $(let $name: $ty = $crate::library::member::Parameter::take(context.heap(), &mut _rest)?;)*
            let $cx = &mut *context;
            $crate::library::member::Outcome::into_value($body, context.heap())
        })
    };
}

/// How many bytes of text one step of fuel pays for.
pub(super) const BYTES_A_STEP: usize = 256;

/// Burns fuel for the long texts and decimals among the arguments, which a `read` body cannot do itself.
pub(super) fn toll<'a>(cx: &'a mut dyn Context, arguments: &[Value]) -> Result<&'a mut Heap, Fault> {
    let heap = &*cx.heap();
    let steps = |&argument: &Value| match as_decimal(heap, argument).map(BigDecimal::as_bigint_and_scale) {
        Some((unscaled, scale)) => (unscaled.bits() / 1024 + scale.unsigned_abs() / 256).pow(2),
        None => as_text(heap, argument).map_or(0, |text| (text.len() / BYTES_A_STEP) as u64),
    };
    match arguments.iter().map(steps).sum() {
        0 => {}
        fuel => cx.burn(fuel)?,
    }
    Ok(cx.heap())
}

/// Reads the name, and whether there is a receiver, from the signature.
pub(super) const fn builtin(signature: &'static str, pure: bool, code: Code) -> Builtin {
    let bytes = signature.as_bytes();
    let mut start = 0;
    while bytes[start] != b'.' && bytes[start] != b':' {
        start += 1;
    }
    let has_receiver = bytes[start] == b'.';
    start += if has_receiver { 1 } else { 2 };
    let mut end = start;
    while bytes[end] != b'(' && bytes[end] != b' ' {
        end += 1;
    }
    Builtin { signature, name: signature.split_at(end).0.split_at(start).1, has_receiver, pure, code }
}

/// What Java reports as a `NullPointerException` or a `ClassCastException`.
#[cold]
pub(super) fn unexpected(heap: &Heap, value: Value, expected: &str) -> Fault {
    Fault::misfit(value, format!("expected {expected}, found {}", class_name(heap, value)))
}

/// A Rust type that arguments can be read as.
pub(super) trait Parameter<'h, 'a>: Sized {
    fn take(heap: &'h Heap, arguments: &mut &'a [Value]) -> Result<Self, Fault>;
}

/// All remaining arguments.
impl<'a> Parameter<'_, 'a> for &'a [Value] {
    fn take(_: &Heap, arguments: &mut &'a [Value]) -> Result<Self, Fault> {
        Ok(std::mem::take(arguments))
    }
}

impl Parameter<'_, '_> for Value {
    #[inline]
    fn take(_: &Heap, arguments: &mut &[Value]) -> Result<Self, Fault> {
        Ok(*arguments.split_off_first().expect("the checker has counted the arguments"))
    }
}

/// Reads one value, such as a lambda's result, as a Rust type.
pub(super) fn read<'h, T: for<'a> Parameter<'h, 'a>>(heap: &'h Heap, value: Value) -> Result<T, Fault> {
    T::take(heap, &mut &[value][..])
}

/// Implements [`Parameter`] for types that are read from one value.
macro_rules! parameters {
    ($($ty:ty, $expected:literal, |$heap:ident, $value:ident| $read:expr;)*) => {$(
        impl<'h> $crate::library::member::Parameter<'h, '_> for $ty {
            #[inline]
            fn take($heap: &'h $crate::value::Heap, arguments: &mut &[Value]) -> Result<Self, Fault> {
                let $value: Value = $crate::library::member::Parameter::take($heap, arguments)?;
                $read.ok_or_else(|| $crate::library::member::unexpected($heap, $value, $expected))
            }
        }
    )*};
}

parameters! {
    bool, "a boolean", |heap, value| if let Value::Bool(flag) = value { Some(flag) } else { None };
    u16, "a char", |heap, value| if let Value::Char(unit) = value { Some(unit) } else { None };
    i32, "an int", |heap, value| value.whole().and_then(|n| n.try_into().ok());
    i64, "a long", |heap, value| value.whole();
    f32, "a float", |heap, value| value.real().map(|x| x as f32);
    f64, "a double", |heap, value| value.real();
    &'h BigDecimal, "a BigDecimal", |heap, value| as_decimal(heap, value);
    &'h str, "a String", |heap, value| as_text(heap, value);
}

/// The text of a `String` or a `StringBuilder`.
#[inline]
pub(super) fn as_text(heap: &Heap, value: Value) -> Option<&str> {
    match value {
        Value::Str(id) => Some(heap.str(id)),
        _ => match heap.as_object(value)? {
            Object::Builder(text) => Some(text),
            _ => None,
        },
    }
}

/// A Rust type that a member's body can yield.
pub(super) trait Outcome {
    fn into_value(self, heap: &mut Heap) -> Result<Value, Fault>;
}

/// Implements [`Outcome`].
macro_rules! outcomes {
    ($($ty:ty, |$heap:tt, $this:tt| $value:expr;)*) => {$(
        impl $crate::library::member::Outcome for $ty {
            #[inline]
            fn into_value(self, $heap: &mut $crate::value::Heap) -> Result<Value, Fault> {
                let $this = self;
                Ok($value)
            }
        }
    )*};
}

outcomes! {
    Value, |_, value| value;
    bool, |_, flag| Value::Bool(flag);
    u16, |_, unit| Value::Char(unit);
    i32, |_, n| Value::Int(n);
    usize, |_, n| Value::Int(n.try_into().unwrap_or(i32::MAX));
    i64, |_, n| Value::Long(n);
    f32, |_, x| Value::Float(x);
    f64, |_, x| Value::Double(x);
    std::cmp::Ordering, |_, order| Value::Int(order as i32);
    BigDecimal, |heap, number| decimal(heap, number);
    String, |heap, text| heap.ensure_room(text.len()).map(|()| heap.string(&text))?;
    Object, |heap, object| heap.ensure_room(object.bytes()).map(|()| heap.allocate(object))?;
}

/// `void`
impl Outcome for () {
    fn into_value(self, _: &mut Heap) -> Result<Value, Fault> {
        Ok(Value::Null)
    }
}

/// `None` is null.
impl<T: Outcome> Outcome for Option<T> {
    fn into_value(self, heap: &mut Heap) -> Result<Value, Fault> {
        self.map_or(Ok(Value::Null), |outcome| outcome.into_value(heap))
    }
}
