//! What a builder has been told of the application, and its description for the checker.

use std::any::{self, Any, type_name};
use std::sync::Arc;

use foldhash::HashMap;
use serde::Deserialize;

use super::function::{Callable, Forms, guarded};
use super::trace::{Traced, Tracer};
use super::{Mismatch, Spelling};
use crate::diag::Sources;
use crate::model::classes::Classes;
use crate::model::{Bindings, BoundCode, BoundType, Form, Native, Role};

type Describe<T> = fn(&mut Describer) -> Result<T, Mismatch>;

/// Nothing is traced until the end, so the order in which things are bound does not matter.
#[derive(Default)]
pub(crate) struct Registry {
    describer: Describer,
    facts: Vec<(String, any::TypeId, Describe<Form>)>,
    code: Vec<(Role, String, Native, Describe<Forms>)>,
    pub(crate) classes: Arc<Classes>,
}

/// A binding that is wrong whatever the rules say: its name, and the reason.
pub(crate) type Refusal = (String, String);

impl Registry {
    pub(crate) fn fact<T: Deserialize<'static> + Any>(&mut self, name: String) {
        self.facts.push((name, any::TypeId::of::<T>(), Describer::form::<T>));
    }

    pub(crate) fn service<T: Any>(&mut self, name: String) {
        self.describer.services.insert(any::TypeId::of::<T>(), self.describer.tracer.types.len());
        self.describer.tracer.types.push(Traced::opaque(type_name::<T>()));
        self.facts.push((name, any::TypeId::of::<Arc<T>>(), Describer::service_form::<T>));
    }

    pub(crate) fn field<T>(&mut self, name: String, spelling: Spelling) {
        self.describer.tracer.spellings.push((type_name::<T>(), name, spelling, false));
    }

    pub(crate) fn code<S, F: Callable<S>>(&mut self, role: Role, name: String, pure: bool, function: F) {
        let called = name.clone();
        let code = Arc::new(move |call: crate::model::Call<'_>| guarded(&called, || function.call(call)));
        self.code.push((role, name, Native { pure, writes: Vec::new(), code }, F::forms));
    }

    /// The files of any Java classes join the sources.
    pub(crate) fn describe(self, sources: &mut Sources) -> Result<Bindings, Vec<Refusal>> {
        let Self { mut describer, facts, code, classes } = self;
        let (mut refusals, mut names, mut bindings) =
            (Vec::new(), HashMap::default(), Bindings::of_classes(classes, sources));
        for (name, rust_type, form) in facts {
            match form(&mut describer).and_then(|form| name_type(&form, &name, &mut names)) {
                Ok(place) => drop(bindings.by_rust_type.insert(rust_type, place)),
                Err(reason) => refusals.push((name, reason.to_string())),
            }
        }
        for (role, name, native, forms) in code {
            match forms(&mut describer).and_then(|forms| bound_code(role, &name, native, forms, &bindings.code)) {
                Ok(code) => bindings.code.push(code),
                Err(reason) => refusals.push((name, reason.to_string())),
            }
        }
        let Tracer { types, spellings, .. } = describer.tracer;
        bindings.types = bound_types(&types, &names);
        refusals.extend(namesakes(&bindings.types[..types.len()], &types));
        if refusals.is_empty() {
            let unused = spellings.into_iter().filter(|(.., met)| !met);
            refusals.extend(unused.map(|(ty, field, ..)| (field, format!("no bound `{ty}` has such a field"))));
        }
        if refusals.is_empty() { Ok(bindings) } else { Err(refusals) }
    }
}

fn name_type(form: &Form, name: &str, names: &mut HashMap<usize, String>) -> Result<usize, Mismatch> {
    let &Form::Named(place) = form else { return Err(Mismatch::new("a fact must be a struct or an enum")) };
    match names.entry(place).or_insert_with(|| name.into()) {
        first if first == name => Ok(place),
        first => Err(Mismatch::new(format!("its type is bound as `{first}` already"))),
    }
}

fn bound_code(
    role: Role,
    name: &str,
    mut native: Native,
    forms: Forms,
    others: &[BoundCode],
) -> Result<BoundCode, Mismatch> {
    let (parameters, written): (Vec<_>, Vec<_>) = forms.0.into_iter().unzip();
    native.writes = (0..written.len()).filter(|&place| written[place]).collect();
    let code = BoundCode { role, name: name.into(), parameters, returns: forms.1, native };
    let is_twin =
        |other: &BoundCode| (other.role, &other.name, &other.parameters) == (role, &code.name, &code.parameters);
    let reason = match role {
        _ if code.native.pure && !code.native.writes.is_empty() => "pure code cannot take `&mut`",
        _ if others.iter().any(is_twin) => "it is bound twice with the same parameters",
        Role::Method if code.parameters.is_empty() => "a method needs a first parameter to be called on",
        Role::Method if name.contains('.') => "give only the method's own name, since its first parameter has the type",
        Role::Constructor if !matches!(code.returns, Form::Named(_)) => "a constructor must return a struct",
        _ => return Ok(code),
    };
    Err(Mismatch::new(reason))
}

/// The traced types in their places, and then the variants of those enums that are more than constants.
fn bound_types(types: &[Traced], names: &HashMap<usize, String>) -> Vec<BoundType> {
    let bound = |ty: &Traced, name, parent| BoundType {
        name,
        tag: ty.tag,
        parent,
        fields: ty.fields.clone().unwrap_or_default(),
        constants: None,
    };
    let (mut named, mut variants) = (Vec::new(), Vec::new());
    for (place, ty) in types.iter().enumerate() {
        let mut parent = bound(ty, names.get(&place).cloned().unwrap_or_else(|| ty.tag.into()), None);
        if ty.variants.iter().any(|variant| variant.fields.iter().flatten().next().is_some()) {
            let variant = |variant: &Traced| bound(variant, format!("{}.{}", parent.name, variant.tag), Some(place));
            variants.extend(ty.variants.iter().map(variant));
        } else if !ty.variants.is_empty() {
            parent.constants = Some(ty.variants.iter().map(|variant| variant.tag).collect());
        }
        named.push(parent);
    }
    named.into_iter().chain(variants).collect()
}

fn namesakes(bound: &[BoundType], types: &[Traced]) -> Vec<Refusal> {
    let mut seen = HashMap::default();
    let clash = |(bound, ty): (&BoundType, &Traced)| {
        let other = seen.insert(bound.name.clone(), ty.rust_name)?;
        let reason =
            format!("both `{other}` and `{}` have that name; give one another with `Builder::fact`", ty.rust_name);
        Some((bound.name.clone(), reason))
    };
    bound.iter().zip(types).filter_map(clash).collect()
}

/// Gives Rust's types their forms.
#[derive(Default)]
pub(crate) struct Describer {
    tracer: Tracer,
    /// Their places among the traced types.
    services: HashMap<any::TypeId, usize>,
}

impl Describer {
    pub(super) fn form<T: Deserialize<'static>>(&mut self) -> Result<Form, Mismatch> {
        self.tracer.form::<T>()
    }

    pub(super) fn record_form<T: Deserialize<'static>>(&mut self) -> Result<Form, Mismatch> {
        match self.form::<T>()? {
            Form::Named(place) if self.tracer.types[place].variants.is_empty() => Ok(Form::Named(place)),
            _ => {
                Err(Mismatch::new(format!("only a struct can be taken by `&mut`, and `{}` is none", type_name::<T>())))
            }
        }
    }

    pub(super) fn service_form<T: Any>(&mut self) -> Result<Form, Mismatch> {
        let place = self.services.get(&any::TypeId::of::<T>());
        let unknown = || Mismatch::new(format!("`{}` has not been given to `Builder::service`", type_name::<T>()));
        place.map(|&place| Form::Named(place)).ok_or_else(unknown)
    }
}
