//! Rust closures as functions of the rules: their parameters and results, their errors and their panics.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::registry::Describer;
use super::{Mismatch, Writer, read};
use crate::model::{Call, Form};
use crate::value::{self, Data, Date, DateTime, Decimal, Fault, Value};

/// A closure or a function that rules can call. It may be called from any thread that has a session.
///
/// It has up to eight parameters, whose types must be written out:
///
/// | Parameter | Takes |
/// |---|---|
/// | `bool`, `char`, a number, `String`, [`Decimal`], [`Date`], [`DateTime`] | that value, never null |
/// | `Option<T>`, `Vec<T>`, `HashMap<K, V>`, `BTreeMap<K, V>` | a copy, where `T`, `K` and `V` are any serde types |
/// | `&str`, `&[T]`, `&T` | a copy, lent; this is how to take your own structs and enums |
/// | `&mut T`, for a struct | a copy, whose changed fields are written back |
/// | `Arc<T>` | a [service](crate::Builder::service) |
/// | [`Data`] | anything |
///
/// It returns nothing, or any type that implements `Serialize` and `Deserialize`. If it returns a `Result`, wrap it in
/// [`fallible`].
#[expect(private_bounds, reason = "seals the trait, and keeps the engine's values out of the API")]
#[diagnostic::on_unimplemented(
    message = "rules cannot call `{Self}`",
    note = "write out the types of its parameters, and take your own types by reference",
    note = "its result must implement `Serialize` and `Deserialize`; wrap it in `verete::fallible` if that is a `Result`"
)]
pub trait HostFunction<Signature>: Callable<Signature> {}

impl<Signature, F: Callable<Signature>> HostFunction<Signature> for F {}

/// Marks a function that returns a `Result`. An `Err` fails the rule that called it, with the error's text.
///
/// ```
/// let builder = verete::RuleBase::builder().pure_function("parse", verete::fallible(|text: &str| text.parse::<i64>()));
/// # drop(builder);
/// ```
pub fn fallible<F>(function: F) -> Fallible<F> {
    Fallible(function)
}

/// What [`fallible`] returns.
#[derive(Debug)]
pub struct Fallible<F>(F);

/// The forms of a function's parameters, each with whether it is written, and that of its result.
pub(crate) type Forms = (Vec<(Form, bool)>, Form);

pub(crate) trait Callable<Signature>: Send + Sync + 'static {
    type Returns;

    fn forms(describer: &mut Describer) -> Result<Forms, Mismatch>;

    fn call(&self, call: Call<'_>) -> Result<Value, Fault>;
}

/// Rust's name for what a function returns.
pub(crate) fn result_name<S, F: Callable<S>>(_: &F) -> &'static str {
    std::any::type_name::<F::Returns>()
}

/// A type that a parameter can have. `Held` is the copy that the closure is given, or lent.
pub(crate) trait Parameter {
    type Held;
    type Given<'a>;
    const IS_WRITTEN: bool = false;

    fn form(describer: &mut Describer) -> Result<Form, Mismatch>;

    fn fetch(call: &mut Call<'_>, value: Value) -> Result<Self::Held, Mismatch>;

    fn give(held: &mut Option<Self::Held>) -> Self::Given<'_>;

    fn write_back(_: &mut Call<'_>, _: Value, _: Option<Self::Held>) -> Result<(), Mismatch> {
        Ok(())
    }
}

const HELD: &str = "an argument is given once";

macro_rules! by_value {
    ($($ty:ty $(where $($generic:ident),+)?;)*) => {$(
        impl$(<$($generic),+>)? Parameter for $ty where Self: DeserializeOwned {
            type Held = Self;
            type Given<'a> = Self;

            fn form(describer: &mut Describer) -> Result<Form, Mismatch> {
                describer.form::<Self>()
            }

            fn fetch(call: &mut Call<'_>, value: Value) -> Result<Self, Mismatch> {
                read(call.host.heap(), value)
            }

            fn give(held: &mut Option<Self>) -> Self {
                held.take().expect(HELD)
            }
        }
    )*};
}

by_value! {
    bool; char; i8; i16; i32; i64; isize; u8; u16; u32; u64; usize; f32; f64; String; Decimal; Date; DateTime;
    Option<T> where T; Vec<T> where T; HashMap<K, V> where K, V; BTreeMap<K, V> where K, V;
}

/// What a reference can be lent from. Unlike `ToOwned`, it does not ask for `Clone`.
pub(crate) trait Lent: 'static {
    type Owner: DeserializeOwned + std::borrow::Borrow<Self>;
}

impl<T: DeserializeOwned + 'static> Lent for T {
    type Owner = T;
}

impl<T: DeserializeOwned + 'static> Lent for [T] {
    type Owner = Vec<T>;
}

impl Lent for str {
    type Owner = String;
}

impl<T: Lent + ?Sized> Parameter for &T {
    type Held = T::Owner;
    type Given<'a> = &'a T;

    fn form(describer: &mut Describer) -> Result<Form, Mismatch> {
        describer.form::<T::Owner>()
    }

    fn fetch(call: &mut Call<'_>, value: Value) -> Result<T::Owner, Mismatch> {
        read(call.host.heap(), value)
    }

    fn give(held: &mut Option<T::Owner>) -> &T {
        std::borrow::Borrow::borrow(held.as_ref().expect(HELD))
    }
}

impl<T: Serialize + DeserializeOwned + 'static> Parameter for &mut T {
    type Held = T;
    type Given<'a> = &'a mut T;
    const IS_WRITTEN: bool = true;

    fn form(describer: &mut Describer) -> Result<Form, Mismatch> {
        describer.record_form::<T>()
    }

    fn fetch(call: &mut Call<'_>, value: Value) -> Result<T, Mismatch> {
        read(call.host.heap(), value)
    }

    fn give(held: &mut Option<T>) -> &mut T {
        held.as_mut().expect(HELD)
    }

    fn write_back(call: &mut Call<'_>, value: Value, held: Option<T>) -> Result<(), Mismatch> {
        let Value::Record(record) = value else { return Err(Mismatch::new("only a record can be written to")) };
        Writer::new(call.host, call.schema, call.layouts).overwrite(record, &held).map(drop)
    }
}

impl<T: Any + Send + Sync> Parameter for Arc<T> {
    type Held = Self;
    type Given<'a> = Self;

    fn form(describer: &mut Describer) -> Result<Form, Mismatch> {
        describer.service_form::<T>()
    }

    fn fetch(call: &mut Call<'_>, value: Value) -> Result<Self, Mismatch> {
        let service = if let Value::Record(record) = value { call.host.service(record) } else { None };
        let service = service.and_then(|service| Arc::clone(service).downcast().ok());
        service.ok_or_else(|| Mismatch::new("the service has not been given to `Session::set_service`"))
    }

    fn give(held: &mut Option<Self>) -> Self {
        held.take().expect(HELD)
    }
}

impl Parameter for Data {
    type Held = Self;
    type Given<'a> = Self;

    fn form(_: &mut Describer) -> Result<Form, Mismatch> {
        Ok(Form::Any)
    }

    fn fetch(call: &mut Call<'_>, value: Value) -> Result<Self, Mismatch> {
        Ok(value::export(call.host.heap(), value)?)
    }

    fn give(held: &mut Option<Self>) -> Self {
        held.take().expect(HELD)
    }
}

/// Implements [`Callable`] for one number of parameters. The second bound on `F` is the one that is used; the first
/// lets Rust infer the parameters' types.
macro_rules! callable {
    ($($P:ident $held:ident $place:literal)*) => {
        callable!(@impl [] F, R, |function: &F| function, Ok::<R, Mismatch>; $($P $held $place)*);
        callable!(@impl [E] Fallible<F>, Result<R, E>, |function: &Fallible<F>| &function.0, told; $($P $held $place)*);
    };
    (@impl [$($E:ident)?] $Self:ty, $Returns:ty, |$this:ident: &$This:ty| $function:expr, $settle:expr;
        $($P:ident $held:ident $place:literal)*) => {
        impl<F, R, $($E: Display,)? $($P: Parameter),*> Callable<(fn($($P),*) -> R, $($E,)?)> for $Self
        where
            F: Fn($($P),*) -> $Returns + for<'a> Fn($($P::Given<'a>),*) -> $Returns + Send + Sync + 'static,
            R: Serialize + Deserialize<'static>,
        {
            type Returns = R;

            fn forms(describer: &mut Describer) -> Result<Forms, Mismatch> {
                Ok((vec![$(($P::form(describer)?, $P::IS_WRITTEN)),*], describer.form::<R>()?))
            }

            fn call(&self, call: Call<'_>) -> Result<Value, Fault> {
                fn apply<T, $($P),*>(function: impl Fn($($P),*) -> T, ($($held,)*): ($($P,)*)) -> T {
                    function($($held),*)
                }
                let (call, $this) = (&mut { call }, self);
                $(let mut $held = Some($P::fetch(call, call.arguments[$place]).map_err(of_argument($place))?);)*
                let result = $settle(apply($function, ($($P::give(&mut $held),)*))).map_err(Mismatch::into_fault)?;
                $($P::write_back(call, call.arguments[$place], $held).map_err(of_argument($place))?;)*
                Writer::new(call.host, call.schema, call.layouts).write(&result, call.returns).map_err(Mismatch::into_fault)
            }
        }
    };
}

callable!();
callable!(A a 0);
callable!(A a 0 B b 1);
callable!(A a 0 B b 1 C c 2);
callable!(A a 0 B b 1 C c 2 D d 3);
callable!(A a 0 B b 1 C c 2 D d 3 G g 4);
callable!(A a 0 B b 1 C c 2 D d 3 G g 4 H h 5);
callable!(A a 0 B b 1 C c 2 D d 3 G g 4 H h 5 I i 6);
callable!(A a 0 B b 1 C c 2 D d 3 G g 4 H h 5 I i 6 J j 7);

/// Gives the error's text. The alternate form has its causes too, for some kinds of error.
fn told<R>(result: Result<R, impl Display>) -> Result<R, Mismatch> {
    result.map_err(|error| Mismatch::new(format!("{error:#}")))
}

fn of_argument(place: usize) -> impl Fn(Mismatch) -> Fault {
    move |mismatch| prefixed(format_args!("argument {}", place + 1), mismatch.into_fault())
}

#[cold]
fn prefixed(prefix: impl Display, fault: Fault) -> Fault {
    if fault.reached().is_some() { fault } else { Fault::new(format!("{prefix}: {}", fault.message())) }
}

/// Turns a panic into a fault. The closure only ever has copies, so the session is as sound as after any other.
pub(super) fn guarded(name: &str, call: impl FnOnce() -> Result<Value, Fault>) -> Result<Value, Fault> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(|fault| prefixed(format_args!("`{name}` failed"), fault)),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
            Err(Fault::new(format!("`{name}` panicked: {}", text.unwrap_or("no reason was given"))))
        }
    }
}
