//! Finds out which fields an `equals` compares, by running it on two imagined objects.
//!
//! People and tools spell the method in many ways, so no spelling is looked for. It is run with all fields equal, and
//! then with each field that it read made different in turn. Whatever the run cannot follow is logic of its own.

use foldhash::HashMap;
use indexmap::IndexSet;
use tree_sitter::Tree;

use super::nodes::{DEEPEST, Node};
use crate::model::classes::{ClassId, ClassKind, Classes, MemberId};

pub(super) struct Keys {
    pub(super) fields: Vec<MemberId>,
    /// False if it denies that two objects whose fields are all null are equal.
    pub(super) is_exact: bool,
}

/// The class's own `equals(Object)`.
pub(super) fn method(classes: &Classes, id: ClassId) -> Option<MemberId> {
    let place = classes[id].methods.iter().position(|method| {
        let takes_any = matches!(&method.parameters[..], [only] if only.ty.name.rsplit('.').next() == Some("Object"));
        method.name == "equals" && takes_any && method.body.is_some()
    });
    Some((id, place?)).filter(|_| classes[id].kind != ClassKind::Enum)
}

/// The fields that decide, if objects are equal just when those are. With none, an object equals only itself.
pub(super) fn keys(classes: &Classes, id: ClassId, parse: &mut dyn FnMut(&str) -> Option<Tree>) -> Option<Keys> {
    let methods: Vec<_> = classes.superclasses(id).filter_map(|class| method(classes, class)).collect();
    let texts: Vec<_> = methods
        .iter()
        .map(|&method| Some(classes.text(classes.method(method).body.as_ref()?)))
        .collect::<Option<_>>()?;
    let trees: Vec<_> = texts.iter().map(|text| parse(text)).collect::<Option<_>>()?;
    let bodies =
        methods.iter().zip(trees.iter().zip(texts)).map(|(&method, (tree, text))| (method, Node::root(tree, text, 0)));
    let bodies: Vec<_> = bodies.collect();
    let mut read = IndexSet::new();
    let mut run = |scene| {
        let mut run = Run { classes, id, bodies: &bodies, scene, locals: HashMap::default(), read: &mut read };
        (run.equals(0), read.clone())
    };
    let (verdict, fields) = run(Scene::Equal);
    if !verdict? {
        return fields.is_empty().then_some(Keys { fields: Vec::new(), is_exact: true });
    }
    let is_conjunction = fields.iter().all(|&field| run(Scene::Differing(field)) == (Some(false), fields.clone()));
    let is_exact = run(Scene::Null).0 != Some(false);
    (is_conjunction && !fields.is_empty()).then(|| Keys { fields: fields.into_iter().collect(), is_exact })
}

/// What holds of the fields of two distinct objects of one class.
#[derive(Clone, Copy, PartialEq)]
enum Scene {
    Equal,
    Differing(MemberId),
    /// Equal, and null unless they are primitive.
    Null,
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Null,
    Bool(bool),
    /// The result of a comparison, or the literal `0`: whether it is zero.
    Zero(bool),
    Class,
    /// One of the two objects: `this`, or else the argument.
    Object {
        is_this: bool,
    },
    Field {
        field: MemberId,
        of_this: bool,
    },
    /// Apache's `EqualsBuilder`, with its verdict so far.
    Builder(bool),
}

const THIS: Value = Value::Object { is_this: true };

/// Every step gives `None` for what it cannot follow.
struct Run<'r, 't> {
    classes: &'r Classes,
    id: ClassId,
    /// The method, then those that it overrides.
    bodies: &'r [(MemberId, Node<'t>)],
    scene: Scene,
    locals: HashMap<&'r str, Value>,
    read: &'r mut IndexSet<MemberId>,
}

impl<'r, 't: 'r> Run<'r, 't> {
    fn equals(&mut self, depth: usize) -> Option<bool> {
        let Some((&(method, body), inherited)) = self.bodies.split_first() else {
            return self.classes.missing_superclass(self.id).is_none().then_some(false);
        };
        let argument = self.classes.text(&self.classes.method(method).parameters[0].at);
        let locals = HashMap::from_iter([(argument, Value::Object { is_this: false })]);
        let mut run = Run { bodies: inherited, locals, read: self.read, id: method.0, ..*self };
        run.statement(body, depth)?
    }

    /// What the statement returns, if it does.
    fn statement(&mut self, node: Node<'t>, depth: usize) -> Option<Option<bool>> {
        let depth = Some(depth + 1).filter(|&depth| depth < DEEPEST)?;
        match node.kind() {
            "program" | "block" => {
                let mut outcomes = node.children().into_iter().map(|inner| self.statement(inner, depth));
                outcomes.find(|outcome| *outcome != Some(None)).unwrap_or(Some(None))
            }
            "return_statement" => self.test(node.children().pop()?, depth).map(Some),
            "if_statement" => {
                let branch = if self.test(node.part("condition")?, depth)? { "consequence" } else { "alternative" };
                node.part(branch).map_or(Some(None), |branch| self.statement(branch, depth))
            }
            "local_variable_declaration" => {
                for declarator in node.children().into_iter().filter(|child| child.kind() == "variable_declarator") {
                    let value = self.value(declarator.part("value")?, depth)?;
                    self.locals.insert(declarator.word("name"), value);
                }
                Some(None)
            }
            _ => None,
        }
    }

    fn test(&mut self, node: Node<'t>, depth: usize) -> Option<bool> {
        if let Value::Bool(truth) = self.value(node, depth)? { Some(truth) } else { None }
    }

    fn value(&mut self, node: Node<'t>, depth: usize) -> Option<Value> {
        let (node, depth) = (node.bare(), Some(depth + 1).filter(|&depth| depth < DEEPEST)?);
        match node.kind() {
            "this" => Some(THIS),
            "null_literal" => Some(Value::Null),
            "true" | "false" => Some(Value::Bool(node.kind() == "true")),
            "decimal_integer_literal" => (node.text() == "0").then_some(Value::Zero(true)),
            "class_literal" => Some(Value::Class),
            "identifier" => self.locals.get(node.text()).copied().or_else(|| self.field(THIS, node.text())),
            "field_access" => self.value(node.part("object")?, depth).and_then(|of| self.field(of, node.word("field"))),
            "cast_expression" => {
                self.value(node.part("value")?, depth).filter(|cast| matches!(cast, Value::Object { .. }))
            }
            "unary_expression" if node.word("operator") == "!" => {
                Some(Value::Bool(!self.test(node.part("operand")?, depth)?))
            }
            "ternary_expression" => {
                let branch = if self.test(node.part("condition")?, depth)? { "consequence" } else { "alternative" };
                self.value(node.part(branch)?, depth)
            }
            "instanceof_expression" => self.instance_test(node, depth),
            "binary_expression" => self.binary(node, depth).map(Value::Bool),
            "object_creation_expression" => (node.word("type") == "EqualsBuilder").then_some(Value::Builder(true)),
            "method_invocation" => self.call(node, depth),
            _ => None,
        }
    }

    fn instance_test(&mut self, node: Node<'t>, depth: usize) -> Option<Value> {
        let object = self.value(node.part("left")?, depth).filter(|left| matches!(left, Value::Object { .. }))?;
        let tested = node.word("right").split('<').next()?.rsplit('.').next()?;
        self.locals.insert(node.word("name"), object);
        self.classes.lineage(self.id).iter().any(|&own| self.classes[own].name == tested).then_some(Value::Bool(true))
    }

    fn binary(&mut self, node: Node<'t>, depth: usize) -> Option<bool> {
        let operator = node.word("operator");
        if let "==" | "!=" = operator {
            let (left, right) = (self.value(node.part("left")?, depth)?, self.value(node.part("right")?, depth)?);
            return Some(self.same(left, right)? == (operator == "=="));
        }
        // A chain with one operand for each field leans left, and is as deep as it is long.
        let deciding = match operator {
            "&&" => false,
            "||" => true,
            _ => return None,
        };
        let (mut first, mut rest) = (node, Vec::new());
        while first.kind() == "binary_expression" && first.word("operator") == operator {
            rest.push(first.part("right")?);
            first = first.part("left")?;
        }
        let mut verdicts = [first].into_iter().chain(rest.into_iter().rev()).map(|operand| self.test(operand, depth));
        verdicts.find(|&verdict| verdict != Some(!deciding)).unwrap_or(Some(!deciding))
    }

    fn field(&mut self, of: Value, name: &str) -> Option<Value> {
        self.read(of, self.classes.instance_field(self.id, name)?)
    }

    fn read(&mut self, of: Value, field: MemberId) -> Option<Value> {
        let Value::Object { is_this } = of else { return None };
        self.read.insert(field);
        let is_primitive = self.classes.field(field).ty.name.chars().all(char::is_lowercase);
        Some(if self.scene == Scene::Null && !is_primitive {
            Value::Null
        } else {
            Value::Field { field, of_this: is_this }
        })
    }

    fn same(&self, left: Value, right: Value) -> Option<bool> {
        match (left, right) {
            (Value::Field { field, of_this }, Value::Field { field: other, of_this: also }) => {
                (field == other && of_this != also).then_some(self.scene != Scene::Differing(field))
            }
            (Value::Null, _) | (_, Value::Null) => Some(left == right),
            (Value::Zero(false), Value::Zero(false)) => None,
            _ => (std::mem::discriminant(&left) == std::mem::discriminant(&right)).then_some(left == right),
        }
    }

    fn call(&mut self, node: Node<'t>, depth: usize) -> Option<Value> {
        let name = node.word("name");
        let arguments: Vec<_> =
            node.list("arguments").into_iter().map(|given| self.value(given, depth)).collect::<Option<_>>()?;
        let owner = node.word("object").rsplit('.').next().unwrap_or_default();
        match (owner, name, &arguments[..]) {
            ("super", "equals", [_]) => return self.equals(depth).map(Value::Bool),
            ("Objects" | "ObjectUtils" | "StringUtils", "equals" | "equal" | "nullSafeEquals", &[left, right]) => {
                return self.same(left, right).map(Value::Bool);
            }
            ("Double" | "Float" | "Integer" | "Long" | "Boolean", "compare", &[left, right]) => {
                return self.same(left, right).map(Value::Zero);
            }
            ("Double" | "Float", "doubleToLongBits" | "floatToIntBits", &[number]) => return Some(number),
            _ => {}
        }
        let receiver = node.part("object").map_or(Some(THIS), |object| self.value(object, depth))?;
        match (receiver, name, &arguments[..]) {
            (Value::Object { .. }, "getClass", []) => Some(Value::Class),
            (Value::Object { .. }, "canEqual", [_]) => Some(Value::Bool(true)),
            (Value::Object { .. }, _, []) => {
                let getter = self.classes.methods_named(self.id, name).into_iter().next()?;
                self.read(receiver, self.classes.returned_field(getter)?)
            }
            (Value::Field { .. } | Value::Class, "equals", &[other]) => self.same(receiver, other).map(Value::Bool),
            (Value::Builder(so_far), "append", &[left, right]) => {
                Some(Value::Builder(self.same(left, right)? && so_far))
            }
            (Value::Builder(so_far), "appendSuper", &[Value::Bool(more)]) => Some(Value::Builder(so_far && more)),
            (Value::Builder(verdict), "isEquals", []) => Some(Value::Bool(verdict)),
            _ => None,
        }
    }
}
