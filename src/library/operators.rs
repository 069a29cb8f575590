//! DRL's word operators, indexing, and the making of arrays.

use std::sync::Arc;

use super::member::{as_text, read, unexpected};
use super::typing::type_arguments;
use super::{Builtin, Context, Overload, collection, element_type, lists, occurrences, patterns, tables, utf16};
use crate::value::{Class, Comparison, Fault, Object, Type, Value, compare, elements};

/// An operator of constraints that is spelt as a word. Its `not` form is the plain negation, for null too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordOperator {
    Matches,
    Contains,
    MemberOf,
    SoundsLike,
    /// `str[startsWith]`
    StartsWith,
    /// `str[endsWith]`
    EndsWith,
    /// `str[length]`
    Length,
}

impl WordOperator {
    /// The builtin, whose two parameters are the operands as written. None has a receiver: each deals with null.
    ///
    /// `contains` and `memberOf` take any objects, and fail at run time unless the container is a collection, an
    /// array, a string or null.
    pub(crate) fn overload(self) -> Overload {
        let texts = [Type::String, Type::String];
        let (builtin, parameters) = match self {
            Self::Matches => (MATCHES, texts),
            Self::Contains => (CONTAINS, [Type::OBJECT, Type::OBJECT]),
            Self::MemberOf => (MEMBER_OF, [Type::OBJECT, Type::OBJECT]),
            Self::SoundsLike => (SOUNDS_LIKE, texts),
            Self::StartsWith => (STARTS_WITH, texts),
            Self::EndsWith => (ENDS_WITH, texts),
            Self::Length => (LENGTH, [Type::String, Type::LONG]),
        };
        overload(builtin, parameters.into(), Type::BOOLEAN)
    }
}

const MATCHES: Builtin = member!(read "DRL::matches(String, String) boolean" |heap, text: Value, pattern: Value| {
    match (as_text(heap, text), as_text(heap, pattern)) {
        (Some(text), Some(pattern)) => patterns::matches(pattern, text)?,
        _ => false,
    }
});
const CONTAINS: Builtin =
    member!(pure "DRL::contains(Object, Object) boolean" |cx, all: Value, one: Value| contains(cx, all, one)?);
const MEMBER_OF: Builtin =
    member!(pure "DRL::memberOf(Object, Object) boolean" |cx, one: Value, all: Value| contains(cx, all, one)?);
const SOUNDS_LIKE: Builtin = member!(read "DRL::soundslike(String, String) boolean" |heap, a: Value, b: Value| {
    let code = |value| as_text(heap, value).and_then(soundex);
    code(a).is_some_and(|a| Some(a) == code(b))
});
const STARTS_WITH: Builtin =
    member!(read "DRL::str[startsWith](String, String) boolean" |_, text: &str, start: &str| text.starts_with(start));
const ENDS_WITH: Builtin =
    member!(read "DRL::str[endsWith](String, String) boolean" |_, text: &str, end: &str| text.ends_with(end));
const LENGTH: Builtin =
    member!(read "DRL::str[length](String, long) boolean" |_, text: &str, n: i64| utf16::length(text) as i64 == n);

fn contains(cx: &mut dyn Context, container: Value, item: Value) -> Result<bool, Fault> {
    let heap = &*cx.heap();
    match (container, heap.as_object(container)) {
        (Value::Null, _) => Ok(false),
        (Value::Str(id), _) => Ok(match item {
            Value::Char(unit) => heap.str(id).contains(utf16::character(unit)),
            _ => as_text(heap, item).is_some_and(|part| occurrences::first(heap.str(id), part).is_some()),
        }),
        (_, Some(Object::Array(_))) => {
            let items = elements(heap, container).unwrap_or_default();
            Ok(items.iter().any(|&held| compare(heap, Comparison::Eq, held, item)))
        }
        _ => collection::contains(cx, container, item),
    }
}

/// The code that Drools takes for Soundex: the first letter is a digit too, only a doubled letter counts once, and a
/// comma ends the name. A text that gives no digit sounds like nothing.
fn soundex(text: &str) -> Option<Vec<u8>> {
    const DIGITS: &[u8; 26] = b"01230120022455012623010202";
    let name = text.split(',').next()?.to_uppercase();
    let mut letters: Vec<_> = name.bytes().filter(u8::is_ascii_uppercase).collect();
    letters.dedup();
    let digits = letters.into_iter().map(|letter| DIGITS[usize::from(letter - b'A')]);
    let code: Vec<_> = digits.filter(|&digit| digit != b'0').take(4).collect();
    (!code.is_empty()).then_some(code)
}

pub(super) fn overload(builtin: Builtin, parameters: Vec<Type>, returns: Type) -> Overload {
    Overload { builtin, parameters, variadic: false, returns, needs_cast: false, enum_type: None }
}

const ITEM: Builtin = member!(read "Array.[](int) E" |heap, array: Value, index: i32| {
    let items = heap.as_object(array).and_then(Object::as_array).ok_or_else(|| unexpected(heap, array, "an array"))?;
    items[array_place(index, items.len())?]
});
const STORE_ITEM: Builtin = member!(impure "Array.[]=(int, E) E" |cx, array: Value, index: i32, item: Value| {
    match cx.heap().as_object_mut(array) {
        Some(Object::Array(items)) => array_place(index, items.len()).map(|place| items[place] = item)?,
        _ => return Err(unexpected(cx.heap(), array, "an array")),
    }
    item
});
const ELEMENT: Builtin = member!(read "List.[](int) E" |heap, list: Value, index: i32| lists::get(heap, list, index)?);
const STORE_ELEMENT: Builtin = member!(impure "List.[]=(int, E) E" |cx, list: Value, index: i32, item: Value| {
    lists::set(cx.heap(), list, index, item).map(|_| item)?
});
const VALUE: Builtin = member!(pure "Map.[](Object) V" |cx, map: Value, key: Value| tables::get(cx, map, key)?);
const STORE_VALUE: Builtin = member!(impure "Map.[]=(K, V) V" |cx, map: Value, key: Value, value: Value| {
    tables::put(cx, map, key, value).map(|_| value)?
});

fn array_place(index: i32, length: usize) -> Result<usize, Fault> {
    lists::place(index, length).map_err(|fault| fault.narrowed(Class::ArrayIndexOutOfBoundsException))
}

/// `receiver[key]` on an array, a list or a map. The one parameter is the key.
pub(crate) fn index(receiver: &Type) -> Option<Overload> {
    let (builtin, key, item) = match receiver {
        Type::Array(element) => (ITEM, Type::INT, Type::clone(element)),
        _ if receiver.extends(Class::List) => (ELEMENT, Type::INT, element_type(receiver)?),
        _ => (VALUE, Type::OBJECT, type_arguments(receiver, Class::Map)?.pop()?),
    };
    Some(Overload { needs_cast: item.is_nullable() && item != Type::OBJECT, ..overload(builtin, vec![key], item) })
}

/// `receiver[key] = value`, which yields the value. The parameters are the key and the value.
pub(crate) fn store(receiver: &Type) -> Option<Overload> {
    let Overload { builtin, mut parameters, returns, .. } = index(receiver)?;
    let builtin =
        [(ITEM, STORE_ITEM), (ELEMENT, STORE_ELEMENT), (VALUE, STORE_VALUE)].iter().find(|pair| pair.0 == builtin)?.1;
    parameters.push(returns.clone());
    Some(overload(builtin, parameters, returns))
}

/// `new T[] {a, b}`: variadic, over the items.
pub(crate) fn array_of(element: &Type) -> Overload {
    let builtin = member!(read "Array::of(E...) E[]" |_, items: &[Value]| Object::Array(items.to_vec()));
    Overload { variadic: true, ..overload(builtin, vec![element.clone()], Type::Array(Arc::new(element.clone()))) }
}

/// `new T[a][b]` with this many lengths. The arguments are the lengths and then the zero of `element`.
pub(crate) fn array_filled(element: &Type, dimensions: usize) -> Overload {
    let builtin = member!(pure "Array::filled(int..., E) E[]" |cx, arguments: &[Value]| filled(cx, arguments)?);
    let parameters = std::iter::repeat_n(Type::INT, dimensions).chain([element.clone()]).collect();
    overload(builtin, parameters, (0..dimensions).fold(element.clone(), |ty, _| Type::Array(Arc::new(ty))))
}

fn filled(cx: &mut dyn Context, arguments: &[Value]) -> Result<Value, Fault> {
    let [length, rest @ ..] = arguments else { return Ok(Value::Null) };
    if rest.is_empty() {
        return Ok(*length);
    }
    let length: i32 = read(cx.heap(), *length)?;
    let length = usize::try_from(length).map_err(|_| Fault::new(format!("an array cannot have {length} items")))?;
    cx.heap().ensure_room(length * size_of::<Value>())?;
    cx.burn(length as u64)?;
    let items = (0..length).map(|_| filled(cx, rest)).collect::<Result<_, _>>()?;
    Ok(cx.heap().allocate(Object::Array(items)))
}
