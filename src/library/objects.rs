//! `Object`, `Objects`, enums and `System.out`.

use super::member::{read, toll};
use super::{Builtin, Context, catalogue, format, strings};
use crate::value::{
    Class, Fault, Heap, Object, Schema, Type, TypeId, Value, equals, hash_code, hint, runtime_type, size, to_text,
};

pub(super) const MEMBERS: &[Builtin] = members! {
    pure "Object.equals(Object) boolean" |cx, a: Value, b: Value| equals(weigh(cx, a)?, a, b);
    pure "Object.hashCode() int" |cx, this: Value| hash_code(weigh(cx, this)?, this)?;
    read "Object.toString() String" |heap, this: Value| to_text(heap, this)?;
    read "Object.getClass() Class" |heap, this: Value| class_text(heap.schema(), &runtime_type(heap, this));
    read "Class.getName() String" |_, class: &str| class.trim_start_matches("class ").to_owned();
    read "Class.getSimpleName() String" |_, class: &str| class.rsplit([' ', '.']).next().map(String::from);

    pure "Objects::equals(Object, Object) boolean" |cx, a: Value, b: Value| equals(weigh(cx, a)?, a, b);
    pure "Objects::hashCode(Object) int" |cx, this: Value| hash_code(weigh(cx, this)?, this)?;
    pure "Objects::hash(Object...) int" |cx, all: &[Value]| all.iter().try_fold(1_i32, |sum, &one| {
        Ok::<_, Fault>(sum.wrapping_mul(31).wrapping_add(hash_code(weigh(cx, one)?, one)?))
    })?;
    read "Objects::toString(Object) String" |heap, this: Value| to_text(heap, this)?;
    read "Objects::toString(Object, String) String" |heap, this: Value, other: Value| to_text(heap, or(this, other))?;
    read "Objects::isNull(Object) boolean" |_, this: Value| this == Value::Null;
    read "Objects::nonNull(Object) boolean" |_, this: Value| this != Value::Null;
    read "Objects::requireNonNull(T) T" |_, this: Value| required(this, "a required value is null")?;
    read "Objects::requireNonNull(T, String) T" |_, this: Value, message: &str| required(this, message)?;
    read "Objects::requireNonNullElse(T, T) T" |_, this: Value, other: Value| {
        required(or(this, other), "the default is null")?
    };

    read "Enum.name() String" |heap, this: Constant| heap.schema()[this.0].constants()[this.1 as usize].clone();
    read "Enum.ordinal() int" |_, this: Constant| this.1 as usize;
    read "Enum::values() S[]" |heap, any: Constant| {
        Object::Array((0..).zip(heap.schema()[any.0].constants()).map(|(place, _)| Value::Enum(any.0, place)).collect())
    };
    read "Enum::valueOf(String) S" |heap, any: Constant, name: &str| constant_named(heap, any.0, name)?;

    read "Thread::sleep(long) void" |_| ();
    read "System::out PrintStream" |_| OUT;
    read "System::err PrintStream" |_| ERR;
    read "System::lineSeparator() String" |_| String::from("\n");
    impure "PrintStream.println() void" |cx, to: Value| print(cx, to, "\n");
    impure "PrintStream.println(Object) void" |cx, to: Value, value: Value| print_value(cx, to, value, "\n")?;
    impure "PrintStream.print(Object) void" |cx, to: Value, value: Value| print_value(cx, to, value, "")?;
    impure "PrintStream.println(char[]) void" |cx, to: Value, units: Value| {
        strings::from_chars(cx.heap(), units).and_then(|text| print_paid(cx, to, text + "\n"))?
    };
    impure "PrintStream.printf(String, Object...) S" |cx, to: Value, all: &[Value]| print_formatted(cx, to, all)?;
    impure "PrintStream.format(String, Object...) S" |cx, to: Value, all: &[Value]| print_formatted(cx, to, all)?;
    impure "PrintStream.flush() void" |_| ();
};

/// An enum constant: its enum, and its place there.
#[derive(Clone, Copy)]
pub(super) struct Constant(pub(super) TypeId, pub(super) u32);

parameters! {
    Constant, "an enum constant", |heap, value| match value {
        Value::Enum(ty, place) => Some(Constant(ty, place)),
        _ => None,
    };
}

/// The constants of the enum that a `Class` stands for.
pub(super) fn constants_of(heap: &Heap, class: Value) -> Result<Vec<Value>, Fault> {
    let name = read::<&str>(heap, class)?.trim_start_matches("class ");
    let ty = heap.schema().qualified(name).filter(|&ty| !heap.schema()[ty].constants().is_empty());
    let ty = ty.ok_or_else(|| Fault::misfit(class, format!("{name} is not an enum")))?;
    Ok((0..).zip(heap.schema()[ty].constants()).map(|(place, _)| Value::Enum(ty, place)).collect())
}

fn constant_named(heap: &Heap, ty: TypeId, name: &str) -> Result<Value, Fault> {
    let declaration = &heap.schema()[ty];
    let names = declaration.constants().iter().map(String::as_str);
    let place = names.clone().position(|constant| constant == name);
    let unknown = || {
        Fault::of(
            Class::IllegalArgumentException,
            format!("{} has no constant {}{}", declaration.name, strings::quoted(name), hint(name, names)),
        )
    };
    place.map(|place| Value::Enum(ty, place as u32)).ok_or_else(unknown)
}

fn or(value: Value, other: Value) -> Value {
    if value == Value::Null { other } else { value }
}

pub(super) fn required(value: Value, message: &str) -> Result<Value, Fault> {
    if value == Value::Null { Err(Fault::null(message)) } else { Ok(value) }
}

/// Pays for looking at all of a collection.
#[inline]
fn weigh(cx: &mut dyn Context, value: Value) -> Result<&Heap, Fault> {
    if let Some(items) = size(cx.heap(), value) {
        cx.burn(items as u64)?;
    }
    Ok(cx.heap())
}

/// The two streams are told apart by a flag, which spares each `println` an object.
const OUT: Value = Value::Bool(true);
const ERR: Value = Value::Bool(false);

fn print(cx: &mut dyn Context, to: Value, text: &str) {
    if to == OUT {
        cx.print(text);
    }
}

/// A `Class` is held as its string form, so that `==` holds between those of two like values.
pub(crate) fn class_text(schema: &Schema, ty: &Type) -> String {
    if let Type::Record(id) | Type::Enum(id) = ty
        && let Some((_, qualified, _)) = schema.iter().nth(id.index())
    {
        return format!("class {qualified}");
    }
    let name = ty.display(schema);
    format!("class {}.{name}", catalogue::package(&name).unwrap_or("java.lang"))
}

fn print_value(cx: &mut dyn Context, to: Value, value: Value, end: &str) -> Result<(), Fault> {
    let text = to_text(cx.heap(), value)? + end;
    print_paid(cx, to, text)
}

fn print_paid(cx: &mut dyn Context, to: Value, text: String) -> Result<(), Fault> {
    // A step a byte, so that fuel also bounds what a listener has to hold.
    cx.burn(text.len() as u64)?;
    print(cx, to, &text);
    cx.heap().give_back(text);
    Ok(())
}

fn print_formatted(cx: &mut dyn Context, to: Value, arguments: &[Value]) -> Result<Value, Fault> {
    let heap = &*toll(cx, arguments)?;
    let text = format::format(heap, read(heap, arguments[0])?, &arguments[1..])?;
    print_paid(cx, to, text).map(|()| to)
}
