//! Just enough Java to call the library without the rest of the engine: literals, `var`, calls and lambdas.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::library::{Argument, Callee, Context, Overload, class, constant, lambda_signature, resolve};
use crate::value::{Fault, Heap, Limit, Object, Primitive, Schema, Type, Value, convert, to_text};

/// Runs statements that are parted by `;`, and gives what they printed followed by the last one's value.
pub(super) fn run(source: &str) -> Result<String, Fault> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(\\.|[^"\\])*"|'.'|->|-?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?[Lf]?|\w+|<>|\S"#).unwrap()
    });
    let mut tokens = Tokens(TOKEN.find_iter(source).map(|token| token.as_str()).collect());
    let mut heap = Heap::new(Arc::default(), Arc::default());
    heap.set_limit(1 << 22);
    let mut runner = Runner { heap, fuel: 1 << 20, variables: Vec::new(), lambdas: Vec::new(), printed: String::new() };
    loop {
        let name = tokens.eat("var").then(|| (tokens.next(), tokens.next()).0);
        let (code, ty) = runner.check(&tokens.expression(), None);
        let value = code(&mut runner)?;
        runner.variables.extend(name.map(|name| (name.to_owned(), ty, value)));
        if !tokens.eat(";") {
            return Ok(runner.printed + &to_text(&runner.heap, value)?);
        }
    }
}

enum Syntax<'a> {
    Atom(&'a str),
    /// A constant has no arguments, and a constructor is named `new`.
    Member(Box<Self>, &'a str, Option<Vec<Self>>),
    Lambda(Vec<&'a str>, Box<Self>),
}

struct Tokens<'a>(VecDeque<&'a str>);

impl<'a> Tokens<'a> {
    fn next(&mut self) -> &'a str {
        self.0.pop_front().expect("more tokens")
    }

    fn eat(&mut self, token: &str) -> bool {
        self.0.pop_front_if(|next| *next == token).is_some()
    }

    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> T) -> Vec<T> {
        std::iter::from_fn(|| (!self.eat(close)).then(|| (item(self), self.eat(",")).0)).collect()
    }

    fn expression(&mut self) -> Syntax<'a> {
        let mut syntax = match self.next() {
            "(" => return Syntax::Lambda((self.list(")", Self::next), self.next()).0, Box::new(self.expression())),
            name if self.eat("->") => return Syntax::Lambda(vec![name], Box::new(self.expression())),
            "new" => {
                let class = Syntax::Atom(self.next());
                _ = (self.eat("<>"), self.next());
                Syntax::Member(Box::new(class), "new", Some(self.list(")", Self::expression)))
            }
            atom => Syntax::Atom(atom),
        };
        while self.eat(".") {
            let name = self.next();
            syntax = Syntax::Member(Box::new(syntax), name, self.eat("(").then(|| self.list(")", Self::expression)));
        }
        syntax
    }
}

type Code = Rc<dyn Fn(&mut Runner) -> Result<Value, Fault>>;

struct Runner {
    heap: Heap,
    fuel: u64,
    variables: Vec<(String, Type, Value)>,
    /// Each with the place of its first parameter among the variables.
    lambdas: Vec<(usize, Code)>,
    printed: String,
}

impl Context for Runner {
    fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn print(&mut self, text: &str) {
        self.printed.push_str(text);
    }

    fn apply(&mut self, lambda: Value, arguments: &[Value]) -> Result<Value, Fault> {
        let Some(&Object::Lambda(index, _)) = self.heap.as_object(lambda) else { panic!("not a lambda") };
        let (first, body) = self.lambdas[index as usize].clone();
        self.variables[first..].iter_mut().zip(arguments).for_each(|(variable, &argument)| variable.2 = argument);
        body(self)
    }

    fn burn(&mut self, fuel: u64) -> Result<(), Fault> {
        self.fuel.checked_sub(fuel).map(|left| self.fuel = left).ok_or_else(|| Fault::limit(Limit::Fuel, "out of fuel"))
    }
}

fn just(value: Value, ty: Type) -> (Code, Type) {
    (Rc::new(move |_| Ok(value)), ty)
}

fn converted(code: Code, to: Type) -> Code {
    Rc::new(move |runner| code(runner).and_then(|value| convert(&mut runner.heap, value, &to)))
}

impl Runner {
    fn check(&mut self, syntax: &Syntax<'_>, expected: Option<&Type>) -> (Code, Type) {
        match syntax {
            Syntax::Atom(atom) => self.atom(atom),
            Syntax::Member(owner, name, arguments) => self.member(owner, name, arguments.as_deref(), expected),
            Syntax::Lambda(names, body) => {
                let (signature, first) = (expected.and_then(lambda_signature).unwrap(), self.variables.len());
                let parameters = names.iter().zip(signature.parameters);
                self.variables.extend(parameters.map(|(name, ty)| (name.to_string(), ty, Value::Null)));
                let (body, returns) = self.check(body, Some(&signature.returns));
                self.lambdas.push((first, converted(body, signature.returns)));
                just(self.heap.allocate(Object::Lambda(self.lambdas.len() as u32 - 1, Vec::new())), returns)
            }
        }
    }

    fn atom(&mut self, atom: &str) -> (Code, Type) {
        if let Some(place) = self.variables.iter().rposition(|variable| variable.0 == atom) {
            return (Rc::new(move |runner| Ok(runner.variables[place].2)), self.variables[place].1.clone());
        }
        let stem = &atom[..atom.len() - 1];
        match (atom, atom.chars().last().unwrap()) {
            ("null", _) => just(Value::Null, Type::Null),
            ("true" | "false", _) => just(Value::Bool(atom == "true"), Type::BOOLEAN),
            (_, '"') => just(self.heap.string(&stem[1..].replace(r"\\", r"\")), Type::String),
            (_, '\'') => just(Value::Char(stem.encode_utf16().last().unwrap()), Type::Primitive(Primitive::Char)),
            (_, 'L') => just(Value::Long(stem.parse().unwrap()), Type::LONG),
            (_, 'f') => just(Value::Float(stem.parse().unwrap()), Type::Primitive(Primitive::Float)),
            _ if atom.contains(['.', 'e']) => just(Value::Double(atom.parse().expect(atom)), Type::DOUBLE),
            _ => just(Value::Int(atom.parse().expect(atom)), Type::INT),
        }
    }

    fn member(
        &mut self,
        owner: &Syntax<'_>,
        name: &str,
        arguments: Option<&[Syntax<'_>]>,
        expected: Option<&Type>,
    ) -> (Code, Type) {
        let schema: Arc<Schema> = self.heap.schema().clone();
        let (receiver, ty) = match if let Syntax::Atom(name) = owner { class(name) } else { None } {
            Some(ty) => (None, ty),
            None => Some(self.check(owner, None)).map(|(code, ty)| (Some(code), ty)).unwrap(),
        };
        let Some(arguments) = arguments else {
            if let Type::Enum(id) = ty {
                let place = schema[id].constants().iter().position(|constant| constant == name).unwrap();
                return just(Value::Enum(id, place as u32), ty);
            }
            return call(constant(&schema, &ty, name).expect(name), receiver, Vec::new());
        };
        let callee = match receiver {
            Some(_) => Callee::Method(&ty, name),
            None if name == "new" => Callee::New(&ty),
            None => Callee::Static(&ty, name),
        };
        let mut known: Vec<_> = arguments.iter().map(|argument| self.first_look(argument)).collect();
        let choose = |known: &[Argument]| {
            resolve(&schema, callee, known, expected).unwrap_or_else(|why| panic!("{name}: {why:?}"))
        };
        let mut codes = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let parameters = choose(&known).parameters;
            let (code, ty) = self.check(argument, parameters.get(index).or(parameters.last()));
            codes.push(code);
            match &mut known[index] {
                Argument::Lambda { returns, .. } => *returns = Some(ty),
                other => *other = Argument::Typed(ty),
            }
        }
        call(choose(&known), receiver, codes)
    }

    fn first_look(&mut self, argument: &Syntax<'_>) -> Argument {
        match argument {
            Syntax::Lambda(names, _) => Argument::Lambda { arity: Some(names.len()), returns: None },
            Syntax::Member(owner, _, Some(_)) if matches!(**owner, Syntax::Atom("Collectors" | "Comparator")) => {
                Argument::Pending
            }
            _ => Argument::Typed(self.check(argument, None).1),
        }
    }
}

fn call(overload: Overload, receiver: Option<Code>, arguments: Vec<Code>) -> (Code, Type) {
    let witness = overload.enum_type.map(|id| just(Value::Enum(id, 0), Type::Enum(id)).0);
    let parameters = overload.parameters.iter().chain(overload.parameters.last().into_iter().cycle()).cloned();
    let arguments = arguments.into_iter().zip(parameters).map(|(code, ty)| converted(code, ty));
    let codes: Vec<_> = receiver.into_iter().chain(witness).chain(arguments).collect();
    let run = move |runner: &mut Runner| {
        let values = codes.iter().map(|code| code(runner)).collect::<Result<Vec<_>, _>>()?;
        (overload.builtin.code)(runner, &values)
    };
    (Rc::new(run), overload.returns)
}
