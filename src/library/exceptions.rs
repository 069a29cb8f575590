//! `Throwable` and its kin. An exception holds its message and its cause.

use super::Builtin;
use crate::value::{Class, Fault, Object, Value, to_text};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Throwable.getMessage() String" |_, this: Exception| this.message;
    read "Throwable.getLocalizedMessage() String" |_, this: Exception| this.message;
    read "Throwable.getCause() Throwable" |_, this: Exception| this.cause;
    // It writes to `System.err`, which is dropped.
    impure "Throwable.printStackTrace() void" |_| ();
};

macro_rules! constructors {
    ($($name:literal $class:ident),*) => {
        members! {$(
            read $name "::new() S" |_| exception(Class::$class, Value::Null, Value::Null);
            read $name "::new(String) S" |_, message: Value| exception(Class::$class, message, Value::Null);
            read $name "::new(String, Throwable) S" |_, message: Value, cause: Value| {
                exception(Class::$class, message, cause)
            };
            pure $name "::new(Throwable) S" |cx, cause: Value| {
                let message = to_text(cx.heap(), cause)?;
                exception(Class::$class, cx.heap().string(&message), cause)
            };
        )*}
    };
}

pub(super) const CONSTRUCTORS: &[Builtin] = constructors!(
    "Throwable" Throwable,
    "Exception" Exception,
    "InterruptedException" InterruptedException,
    "IOException" IOException,
    "RuntimeException" RuntimeException,
    "ArithmeticException" ArithmeticException,
    "ClassCastException" ClassCastException,
    "IllegalArgumentException" IllegalArgumentException,
    "NumberFormatException" NumberFormatException,
    "IllegalStateException" IllegalStateException,
    "IndexOutOfBoundsException" IndexOutOfBoundsException,
    "ArrayIndexOutOfBoundsException" ArrayIndexOutOfBoundsException,
    "NullPointerException" NullPointerException,
    "UnsupportedOperationException" UnsupportedOperationException,
    "ConcurrentModificationException" ConcurrentModificationException,
    "NoSuchElementException" NoSuchElementException,
    "DateTimeException" DateTimeException
);

struct Exception {
    message: Value,
    cause: Value,
}

parameters! {
    Exception, "an exception", |heap, value| match heap.parts(value, Class::Throwable) {
        Some(&[message, cause]) => Some(Exception { message, cause }),
        _ => None,
    };
}

fn exception(class: Class, message: Value, cause: Value) -> Object {
    Object::Composite(class, vec![message, cause])
}
