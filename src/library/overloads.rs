//! Chooses among the overloads of a name as Java does, and infers their type variables.

use std::sync::Arc;

use super::typing::{common_supertype, is_subtype, type_arguments};
use super::{Builtin, Overload, assignable, catalogue, class, lambda_signature};
use crate::value::{Class, Primitive, Schema, Type};

/// What is called.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Callee<'a> {
    /// A method of a value of this type. A primitive has the methods of its box, and a record those of `Object`.
    Method(&'a Type, &'a str),
    /// A static method of this class.
    Static(&'a Type, &'a str),
    /// A constructor. Type arguments are inferred if the type has none.
    New(&'a Type),
}

/// What the checker knows of an argument.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Typed(Type),
    /// A lambda, or a method reference if it has no arity. `returns` is its body's own type, once that is known.
    Lambda {
        arity: Option<usize>,
        returns: Option<Type>,
    },
    /// A reference that is best checked once its parameter's type is known.
    Pending,
}

/// Why there is no overload.
#[derive(Clone, Debug)]
pub(crate) enum Unresolved {
    /// There is nothing of that name; see [`member_names`](super::member_names).
    Unknown,
    /// The arguments fit none of these, each spelt like `substring(int, int)`.
    Mismatch(Vec<String>),
}

/// The overload that Java would choose. `expected` is the type that the context wants, if it wants one: it settles
/// the type variables that the arguments leave open, which are `Object` otherwise.
pub(crate) fn resolve(
    schema: &Schema,
    callee: Callee<'_>,
    arguments: &[Argument],
    expected: Option<&Type>,
) -> Result<Overload, Unresolved> {
    let (ty, name, has_receiver) = match callee {
        Callee::Method(ty, name) => (ty, name, true),
        Callee::Static(ty, name) => (ty, name, false),
        Callee::New(ty) => (ty, "new", false),
    };
    let candidates: Vec<_> = catalogue::members(ty, name)
        .into_iter()
        .filter(|member| member.has_receiver == has_receiver && member.signature.contains('('))
        .map(|member| Candidate::new(schema, member, ty).infer(arguments, expected))
        .collect();
    if candidates.is_empty() {
        return Err(Unresolved::Unknown);
    }
    let best = [Phase::Strict, Phase::Boxing, Phase::Variadic].into_iter().find_map(|phase| {
        let fitting = candidates.iter().filter(|candidate| phase.admits(schema, candidate, arguments));
        fitting.reduce(|best, other| if is_narrower(schema, other, best) { other } else { best })
    });
    best.cloned().ok_or_else(|| {
        let name = if name == "new" { ty.display(schema) } else { name.into() };
        let mut spellings: Vec<_> = candidates.iter().map(|candidate| spell(schema, &name, candidate)).collect();
        spellings.sort();
        spellings.dedup();
        Unresolved::Mismatch(spellings)
    })
}

/// A static field such as `Integer.MAX_VALUE` or `System.out`, or else an array's `length`, which has a receiver.
pub(crate) fn constant(schema: &Schema, ty: &Type, name: &str) -> Option<Overload> {
    let member = catalogue::members(ty, name).into_iter().find(|member| !member.signature.contains('('))?;
    Some(Candidate::new(schema, member, ty).infer(&[], None))
}

fn spell(schema: &Schema, name: &str, overload: &Overload) -> String {
    let parameters: Vec<_> = overload.parameters.iter().map(|parameter| parameter.display(schema)).collect();
    format!("{name}({}{})", parameters.join(", "), if overload.variadic { "..." } else { "" })
}

/// Java tries each of these only if the earlier ones admit no overload.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Strict,
    Boxing,
    Variadic,
}

impl Phase {
    fn admits(self, schema: &Schema, overload: &Overload, arguments: &[Argument]) -> bool {
        let count = overload.parameters.len();
        let counted = if overload.variadic { arguments.len() + 1 >= count } else { arguments.len() == count };
        let fits = |(index, argument): (usize, &Argument)| {
            let parameter = &overload.parameters[index.min(count - 1)];
            match argument {
                Argument::Typed(ty) if self == Self::Strict => is_subtype(schema, ty, parameter),
                Argument::Typed(ty) => assignable(schema, ty, parameter),
                Argument::Lambda { arity, .. } => lambda_signature(parameter)
                    .is_some_and(|signature| arity.is_none_or(|arity| arity == signature.parameters.len())),
                Argument::Pending => parameter.is_nullable(),
            }
        };
        overload.variadic == (self == Self::Variadic) && counted && arguments.iter().enumerate().all(fits)
    }
}

/// Whether an overload is strictly more specific. Of two alike, the nearer class's comes first and stays.
fn is_narrower(schema: &Schema, one: &Overload, other: &Overload) -> bool {
    let within =
        |a: &Overload, b: &Overload| a.parameters.iter().zip(&b.parameters).all(|(a, b)| is_subtype(schema, a, b));
    within(one, other) && !within(other, one)
}

/// A type in a signature.
enum Template {
    Variable(u8),
    Fixed(Type),
    Array(Box<Template>),
    Generic(Class, Vec<Template>),
}

impl Template {
    fn parse(text: &str) -> Self {
        let named = |name| class(name).unwrap_or_else(|| panic!("a signature names the unknown class {name}"));
        if let Some(element) = text.strip_suffix("[]") {
            return Self::Array(Box::new(Self::parse(element)));
        }
        if let Some((name, arguments)) = text.strip_suffix('>').and_then(|text| text.split_once('<')) {
            return Self::Generic(named(name).classes()[0], Self::parse_list(arguments));
        }
        match (text.as_bytes(), Primitive::ALL.into_iter().find(|primitive| primitive.name() == text)) {
            (_, Some(primitive)) => Self::Fixed(Type::Primitive(primitive)),
            (&[letter], _) => Self::Variable(letter),
            (b"void", _) => Self::Fixed(Type::Void),
            _ => Self::Fixed(named(text)),
        }
    }

    fn parse_list(text: &str) -> Vec<Self> {
        let mut depth = 0;
        let parts = text.split(|c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            c == ',' && depth == 0
        });
        parts.filter(|part| !part.is_empty()).map(|part| Self::parse(part.trim())).collect()
    }
}

/// A member whose type variables are being inferred.
struct Candidate<'a> {
    schema: &'a Schema,
    member: &'static Builtin,
    owner: &'a Type,
    /// Those that the receiver fixes come first.
    bindings: Vec<(u8, Type)>,
    fixed: usize,
}

impl<'a> Candidate<'a> {
    fn new(schema: &'a Schema, member: &'static Builtin, owner: &'a Type) -> Self {
        let mut bindings = vec![(b'S', owner.boxed())];
        let gives_arguments = member.has_receiver || matches!(owner, Type::Library(_, Some(_)));
        if let Some(Type::Library(class, _)) = class(catalogue::owner(member)).filter(|_| gives_arguments) {
            bindings.extend(class.parameters().bytes().zip(type_arguments(owner, class).unwrap_or_default()));
        }
        Self { schema, member, owner, fixed: bindings.len(), bindings }
    }

    fn infer(mut self, arguments: &[Argument], expected: Option<&Type>) -> Overload {
        let signature = self.member.signature;
        let (list, returns) = match signature.split_once('(') {
            Some((_, rest)) => rest.split_once(") "),
            None => signature.split_once(' ').map(|(_, returns)| ("", returns)),
        }
        .expect("a signature ends with its result");
        let parameters = Template::parse_list(list.trim_end_matches("..."));
        let returns = Template::parse(returns);
        for (parameter, argument) in parameters.iter().chain(parameters.last().into_iter().cycle()).zip(arguments) {
            self.learn_from(parameter, argument);
        }
        if let Some(expected) = expected {
            self.fixed = self.bindings.len();
            self.learn_from_context(&returns, expected);
        }
        let is_enum_static = !self.member.has_receiver && catalogue::owner(self.member) == "Enum";
        Overload {
            builtin: *self.member,
            parameters: parameters.iter().map(|parameter| self.fill(parameter)).collect(),
            variadic: list.ends_with("..."),
            needs_cast: matches!(returns, Template::Variable(letter) if letter != b'S')
                && self.fill(&returns) != Type::OBJECT,
            returns: self.fill(&returns),
            enum_type: if let (Type::Enum(id), true) = (self.owner, is_enum_static) { Some(*id) } else { None },
        }
    }

    fn learn_from(&mut self, parameter: &Template, argument: &Argument) {
        match (parameter, argument) {
            (_, Argument::Typed(ty)) => self.learn(parameter, ty),
            (Template::Generic(class, templates), Argument::Lambda { returns: Some(ty), .. }) => {
                let gives_last =
                    [Class::Function, Class::BiFunction, Class::Supplier].iter().any(|&f| class.extends(f));
                if let Some(result) = templates.last().filter(|_| gives_last) {
                    self.learn(result, ty);
                }
            }
            _ => {}
        }
    }

    /// Widens the variables of the template so that it takes in the type.
    fn learn(&mut self, template: &Template, ty: &Type) {
        match (template, ty) {
            (_, Type::Null | Type::Void) | (Template::Fixed(_), _) => {}
            (Template::Variable(letter), _) => match self.bindings.iter().position(|(bound, _)| bound == letter) {
                None => self.bindings.push((*letter, ty.boxed())),
                Some(place) if place >= self.fixed => {
                    self.bindings[place].1 = common_supertype(self.schema, &self.bindings[place].1, &ty.boxed());
                }
                Some(_) => {}
            },
            (Template::Array(template), Type::Array(element)) => self.learn(template, element),
            (Template::Array(_), _) => {}
            (Template::Generic(class, templates), _) => self.learn_arguments(templates, type_arguments(ty, *class)),
        }
    }

    /// `Object` as a type argument may only mean that nothing is known, so it teaches nothing.
    fn learn_arguments(&mut self, templates: &[Template], arguments: Option<Vec<Type>>) {
        for (template, argument) in templates.iter().zip(arguments.unwrap_or_default()) {
            if argument != Type::OBJECT {
                self.learn(template, &argument);
            }
        }
    }

    fn learn_from_context(&mut self, returns: &Template, expected: &Type) {
        if let (Template::Generic(class, templates), Type::Library(wanted, Some(arguments))) = (returns, expected)
            && class.extends(*wanted)
        {
            self.learn_arguments(templates, Some(arguments.to_vec()));
        }
    }

    fn fill(&self, template: &Template) -> Type {
        match template {
            Template::Variable(letter) => {
                self.bindings.iter().find(|(bound, _)| bound == letter).map_or(Type::OBJECT, |(_, ty)| ty.clone())
            }
            Template::Fixed(ty) => ty.clone(),
            Template::Array(element) => Type::Array(Arc::new(self.fill(element))),
            Template::Generic(class, templates) => {
                let arguments: Vec<_> = templates.iter().map(|template| self.fill(template)).collect();
                let raw = arguments.iter().all(|argument| *argument == Type::OBJECT);
                Type::generic(*class, if raw { Vec::new() } else { arguments })
            }
        }
    }
}
