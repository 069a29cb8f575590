//! How the tables of members are written: a signature in Java's terms beside a body in Rust's.
//!
//! A signature reads `List.get(int) E` for a method, `Math::abs(int) int` for a static one, `HashSet::new() HashSet<E>`
//! for a constructor and `Math::PI double` for a constant. A lone capital is a type variable, and `S` is the
//! receiver's own type.

use std::ops::{Deref, Range};

use super::{Builtin, Code, Context};
use crate::value::{Exact, Fault, Heap, Object, Value, as_decimal, class_name, decimal};

/// A table of members. A `read` body sees the heap and may borrow from it, and its long arguments are paid for;
/// `pure` and `impure` ones get the context.
/// A signature may come in pieces, so that a macro can stamp out a family.
macro_rules! members {
    ($($kind:ident $($signature:literal)+ |$cx:tt $(, $name:ident: $ty:ty)*| $body:expr;)*) => {
        &[$(member!($kind $($signature)+ |$cx $(, $name: $ty)*| $body)),*]
    };
}

macro_rules! member {
    (read $($signature:literal)+ |$heap:tt $(, $name:ident: $ty:ty)*| $body:expr) => {
        $crate::library::member::builtin(concat!($($signature),+), true, |context, arguments| {
            // The arguments borrow the heap, so after paying for long ones it reads them again.
            let mut is_paid = false;
            loop {
                let (heap, mut _rest) = (context.heap(), arguments);
                $(let $name: $ty = $crate::library::member::Parameter::take(heap, &mut _rest)?;)*
                let steps = 0 $(+ $crate::library::member::Parameter::steps(&$name, heap))*;
                if steps == 0 || std::mem::replace(&mut is_paid, true) {
                    let $heap = &*heap;
                    return $crate::library::member::Outcome::into_value($body, heap);
                }
                context.burn(steps)?;
            }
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

/// Burns fuel for the long texts and decimals among the arguments.
pub(super) fn toll<'a>(cx: &'a mut dyn Context, arguments: &[Value]) -> Result<&'a mut Heap, Fault> {
    match arguments.steps(cx.heap()) {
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

    /// The fuel that its size is worth.
    #[inline(always)]
    fn steps(&self, _: &Heap) -> u64 {
        0
    }
}

/// All remaining arguments.
impl<'a> Parameter<'_, 'a> for &'a [Value] {
    fn take(_: &Heap, arguments: &mut &'a [Value]) -> Result<Self, Fault> {
        Ok(std::mem::take(arguments))
    }

    fn steps(&self, heap: &Heap) -> u64 {
        self.iter().map(|argument| argument.steps(heap)).sum()
    }
}

impl Parameter<'_, '_> for Value {
    #[inline]
    fn take(_: &Heap, arguments: &mut &[Value]) -> Result<Self, Fault> {
        Ok(*arguments.split_off_first().expect("the checker has counted the arguments"))
    }

    #[inline(always)]
    fn steps(&self, heap: &Heap) -> u64 {
        match self {
            Self::Str(_) | Self::Object(_) => steps_of_held(heap, *self),
            _ => 0,
        }
    }
}

fn steps_of_held(heap: &Heap, value: Value) -> u64 {
    as_text(heap, value).map_or_else(|| as_decimal(heap, value).map_or(0, Exact::steps), |text| text.steps(heap))
}

/// Reads one value, such as a lambda's result, as a Rust type.
pub(super) fn read<'h, T: for<'a> Parameter<'h, 'a>>(heap: &'h Heap, value: Value) -> Result<T, Fault> {
    T::take(heap, &mut &[value][..])
}

/// Implements [`Parameter`] for types that are read from one value, and that may be worth fuel.
macro_rules! parameters {
    ($($ty:ty, $expected:literal, |$heap:ident, $value:ident| $read:expr $(, steps |$this:ident| $steps:expr)?;)*) => {$(
        impl<'h> $crate::library::member::Parameter<'h, '_> for $ty {
            #[inline(always)]
            fn take($heap: &'h $crate::value::Heap, arguments: &mut &[Value]) -> Result<Self, Fault> {
                let $value: Value = $crate::library::member::Parameter::take($heap, arguments)?;
                $read.ok_or_else(|| $crate::library::member::unexpected($heap, $value, $expected))
            }

            $(#[inline(always)]
            fn steps(&self, _: &$crate::value::Heap) -> u64 {
                let $this = self;
                $steps
            })?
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
    &'h Exact, "a BigDecimal", |heap, value| as_decimal(heap, value), steps |number| Exact::steps(number);
    &'h str, "a String", |heap, value| as_text(heap, value), steps |text| (text.len() / BYTES_A_STEP) as u64;
    Text<'h>, "a String", |heap, value| as_text(heap, value).map(|text| Text { value, text }),
        steps |text| (text.len() / BYTES_A_STEP) as u64;
}

/// A text of which a member yields a part.
#[derive(Clone, Copy)]
pub(super) struct Text<'h> {
    pub(super) value: Value,
    text: &'h str,
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.text
    }
}

impl Text<'_> {
    /// Names a slice of the text without borrowing it.
    #[inline]
    pub(super) fn excerpt(self, slice: &str) -> Excerpt {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        Excerpt(self.value, start..start + slice.len())
    }
}

/// Some bytes of a `String` or a `StringBuilder`.
pub(super) struct Excerpt(pub(super) Value, pub(super) Range<usize>);

/// The text of a `String` or a `StringBuilder`.
#[inline(always)]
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
            #[inline(always)]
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
    Exact, |heap, number| decimal(heap, number);
    String, |heap, text| heap.string_of(text)?;
    Excerpt, |heap, excerpt| match excerpt {
        Excerpt(Value::Str(id), part) => heap.ensure_room(part.len()).map(|()| heap.substring(id, part))?,
        Excerpt(whole, part) => heap.string_of(read::<&str>(heap, whole)?[part].to_owned())?,
    };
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
