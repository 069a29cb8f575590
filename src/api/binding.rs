//! Telling a builder of the application's types and code.

use std::any::Any;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Builder;
use crate::host::{HostFunction, Spelling, result_name};
use crate::model::Role;

/// # The application's types and code
///
/// A name may have a package before it, as in `com.acme.Order`. One without answers to any import that ends in it.
/// A binding that cannot work is reported by [`Builder::build`].
impl Builder {
    /// Makes a struct or an enum a type of the rules, which then need no `declare` for it.
    ///
    /// Its fields have the names that serde gives them. The types within it are bound too, under their own names
    /// unless they are given here as well. A `declare` of the same name must agree with it.
    pub fn fact<T: Serialize + DeserializeOwned + 'static>(mut self, name: impl Into<String>) -> Self {
        self.registry.fact::<T>(name.into());
        self
    }

    /// Makes Java classes types of the rules, in place of any given before.
    ///
    /// Their methods run if they lie within the action language. One that does not, and that a rule needs, is an error
    /// with the code `unbound` until it is bound here. Bound code always takes the place of Java's. A type given to
    /// [`Builder::fact`] stands for the class of its name, and may leave out some of its fields.
    #[cfg(feature = "java")]
    pub fn java(mut self, classes: &crate::java::Classes) -> Self {
        self.registry.classes = std::sync::Arc::clone(&classes.0);
        self
    }

    /// Says what a field of `T` is, if serde only says that it is text: a decimal or a date of another crate, say.
    ///
    /// It holds through `Option`, and for the items of a list or the values of a map.
    pub fn field<T>(mut self, name: impl Into<String>, spelling: Spelling) -> Self {
        self.registry.field::<T>(name.into(), spelling);
        self
    }

    /// Binds a function that only actions may call. With a class, as in `Audit.note`, it is a static method, and is
    /// what `import function com.acme.Audit.note` means. Functions of one name are overloads.
    pub fn function<S>(self, name: impl Into<String>, function: impl HostFunction<S>) -> Self {
        self.code(Role::Function, name.into(), false, function)
    }

    /// Binds a function that conditions may call too. It must have no effects and give equal results for equal
    /// arguments, since the engine calls it as often or as seldom as it likes.
    pub fn pure_function<S>(self, name: impl Into<String>, function: impl HostFunction<S>) -> Self {
        self.code(Role::Function, name.into(), true, function)
    }

    /// Binds a method of the type of the first parameter, which only actions may call.
    pub fn method<S>(self, name: impl Into<String>, method: impl HostFunction<S>) -> Self {
        self.code(Role::Method, name.into(), false, method)
    }

    /// Binds a method that is pure, as for [`Builder::pure_function`]. `getMargin` can also be read as `margin`.
    pub fn pure_method<S>(self, name: impl Into<String>, method: impl HostFunction<S>) -> Self {
        self.code(Role::Method, name.into(), true, method)
    }

    /// Binds what `new` does with that many arguments, for the struct that the function returns. It must be pure.
    pub fn constructor<S>(self, constructor: impl HostFunction<S>) -> Self {
        self.code(Role::Constructor, format!("new {}", result_name(&constructor)), true, constructor)
    }

    /// Binds a constant, such as `LIMIT` or `Limits.DAILY`. The verifier sees the value, unless it is an object.
    pub fn constant<T>(self, name: impl Into<String>, value: T) -> Self
    where
        T: Serialize + Deserialize<'static> + Clone + Send + Sync + 'static,
    {
        self.code(Role::Constant, name.into(), true, move || value.clone())
    }

    /// Names a type that rules cannot look into, such as a logger or a client of a database.
    ///
    /// Bind its methods with a first parameter of `Arc<T>`, declare a `global` of the type in the rules, and give each
    /// session one with [`Session::set_service`](crate::Session::set_service).
    pub fn service<T: Any + Send + Sync>(mut self, name: impl Into<String>) -> Self {
        self.registry.service::<T>(name.into());
        self
    }

    fn code<S>(mut self, role: Role, name: String, pure: bool, function: impl HostFunction<S>) -> Self {
        self.registry.code(role, name, pure, function);
        self
    }
}
