//! The normal form, written as DRL again.

use super::outline::{Base, each_slot_read};
use crate::model::{AggregateKind, Expr, ExprKind, Literal, VarId};
use crate::pattern::{Element, Matcher};
use crate::sets::{Path, Region, quoted};
use crate::value::{Operator, Type};

/// Conditions that must all hold, as one.
pub(super) fn grouped(conditions: &[String]) -> String {
    if let [only] = conditions { only.clone() } else { format!("( {} )", conditions.join(" and ")) }
}

pub(super) struct Speller<'a> {
    base: &'a Base<'a>,
    prefix: &'static str,
    /// The slots that need a name.
    pub(super) read: Vec<VarId>,
    /// A slot that goes by the name of another rule's.
    pub(super) shared: Option<(VarId, String)>,
}

impl<'a> Speller<'a> {
    pub(super) fn new(base: &'a Base<'a>, prefix: &'static str, elements: &[Element]) -> Self {
        let mut read = Vec::new();
        elements.iter().for_each(|element| each_slot_read(element, &mut |slot| read.push(slot)));
        Self { base, prefix, read, shared: None }
    }

    pub(super) fn slot(&self, slot: VarId) -> String {
        let shared = self.shared.as_ref().filter(|(own, _)| *own == slot);
        shared.map_or_else(|| format!("${}{}", self.prefix, slot.0 + 1), |(_, name)| name.clone())
    }

    pub(super) fn elements(&self, elements: &[Element]) -> Vec<String> {
        elements.iter().map(|element| self.element(element)).collect()
    }

    fn either<'e>(&self, branches: impl Iterator<Item = &'e Vec<Element>>) -> String {
        let branches: Vec<_> = branches.map(|branch| grouped(&self.elements(branch))).collect();
        branches.join(" or ")
    }

    pub(super) fn element(&self, element: &Element) -> String {
        let value = |expr| self.expr(expr, None, 0);
        match element {
            Element::Fact(matcher) => self.matcher(matcher),
            Element::From { source, matcher, .. } => format!("{} from {}", self.matcher(matcher), value(source)),
            Element::Test(test) => format!("eval( {} )", value(test)),
            Element::Not(branches) => format!("not ( {} )", self.either(branches.iter())),
            Element::Exists(branches) => format!("exists ( {} )", self.either(branches.iter())),
            Element::Accumulate { contributors, kinds, slot } => {
                let inputs = contributors.iter().take(1).flat_map(|way| &way.inputs);
                let results = (slot.0..).zip(kinds).zip(inputs);
                let results = results.map(|((slot, (kind, _)), input)| {
                    format!("{} : {}( {} )", self.slot(VarId(slot)), function(*kind), value(input))
                });
                let source = self.either(contributors.iter().map(|way| &way.elements));
                format!("accumulate( {source}; {} )", results.collect::<Vec<_>>().join(", "))
            }
            Element::Call { query, arguments, slot } => {
                let form = &self.base.form[*query];
                let (mut given, mut answers) =
                    (arguments.iter().map(value), (slot.0..).map(|slot| self.slot(VarId(slot))));
                let arguments =
                    form.given.iter().filter_map(|&is_given| if is_given { given.next() } else { answers.next() });
                format!(
                    "{}( {}; )",
                    self.base.program.queries[form.query.0 as usize].name,
                    arguments.collect::<Vec<_>>().join(", ")
                )
            }
        }
    }

    fn matcher(&self, matcher: &Matcher) -> String {
        let pattern = &self.base.form[matcher.pattern];
        let mut tests = pattern.region.constraints(self.base.schema, &pattern.ty);
        tests.extend(pattern.residue.iter().map(|test| self.expr(test, Some(VarId(0)), 0)));
        tests.extend(self.joins(matcher));
        self.bound(matcher.slot, &pattern.ty, &tests)
    }

    pub(super) fn bound(&self, slot: VarId, ty: &Type, tests: &[String]) -> String {
        let pattern = Region::pattern(&ty.display(self.base.schema), tests);
        if self.read.contains(&slot) { format!("{} : {pattern}", self.slot(slot)) } else { pattern }
    }

    pub(super) fn joins(&self, matcher: &Matcher) -> Vec<String> {
        let spell = |expr, depth| self.expr(expr, Some(matcher.slot), depth);
        let joins = matcher
            .joins
            .iter()
            .map(|join| format!("{} {} {}", spell(&join.own, 1), join.comparison.symbol(), spell(&join.other, 1)));
        joins.chain(matcher.residue.iter().map(|test| spell(test, 0))).collect()
    }

    /// What cannot be written from the tree is quoted from the source.
    pub(super) fn expr(&self, expr: &Expr, this: Option<VarId>, depth: usize) -> String {
        const DEEPEST: usize = 24;
        let spell = |operand: &Expr| self.expr(operand, this, depth + 1);
        let list = |operands: &[Expr], separator: &str| operands.iter().map(spell).collect::<Vec<_>>().join(separator);
        let compound = |text: String| if depth == 0 { text } else { format!("({text})") };
        let schema = self.base.schema;
        match &expr.kind {
            _ if depth > DEEPEST => self.base.excerpt(expr.span),
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Var(slot) if Some(*slot) == this => "this".into(),
            ExprKind::Var(slot) => self.slot(*slot),
            ExprKind::Global(id) => self.base.program.globals[id.0 as usize].name.clone(),
            ExprKind::Field(of, field) => match (spell(of), Path::of(*field).spell(schema, &of.ty)) {
                (of, field) if of == "this" => field,
                (of, field) => format!("{of}.{field}"),
            },
            ExprKind::Convert(operand)
                if expr.ty.primitive().is_none() || operand.ty.primitive() <= expr.ty.primitive() =>
            {
                self.expr(operand, this, depth)
            }
            ExprKind::Convert(operand) | ExprKind::Cast(operand) => {
                compound(format!("({}) {}", expr.ty.display(schema), spell(operand)))
            }
            ExprKind::InstanceOf(operand, ty) => {
                compound(format!("{} instanceof {}", spell(operand), ty.display(schema)))
            }
            ExprKind::Negate(operand) => format!("-{}", spell(operand)),
            ExprKind::Not(operand) => format!("!{}", spell(operand)),
            ExprKind::Arithmetic(operator, a, b) => {
                compound(format!("{} {} {}", spell(a), symbol(*operator), spell(b)))
            }
            ExprKind::Compare(comparison, a, b) => {
                compound(format!("{} {} {}", spell(a), comparison.symbol(), spell(b)))
            }
            ExprKind::Same(a, b) => compound(format!("{} == {}", spell(a), spell(b))),
            ExprKind::All(operands) => compound(list(operands, " && ")),
            ExprKind::Any(operands) => compound(list(operands, " || ")),
            ExprKind::Concat(operands) => compound(list(operands, " + ")),
            ExprKind::Conditional(test, yes, no) => {
                compound(format!("{} ? {} : {}", spell(test), spell(yes), spell(no)))
            }
            ExprKind::Call(id, operands) => {
                format!("{}({})", self.base.program.functions[id.0 as usize].name, list(operands, ", "))
            }
            ExprKind::Library(builtin, operands) => match (builtin.signature.split_once("::"), &operands[..]) {
                (Some(("DRL", _)), _) => compound(list(operands, &format!(" {} ", builtin.name))),
                (_, [of, index]) if builtin.name == "[]" => format!("{}[{}]", spell(of), spell(index)),
                (_, [of, rest @ ..]) if builtin.has_receiver => {
                    format!("{}.{}({})", spell(of), builtin.name, list(rest, ", "))
                }
                (Some((class, _)), _) if builtin.name == "new" => format!("new {class}({})", list(operands, ", ")),
                (Some((class, _)), _) => format!("{class}.{}({})", builtin.name, list(operands, ", ")),
                _ => self.base.excerpt(expr.span),
            },
            _ => self.base.excerpt(expr.span),
        }
    }

    fn literal(&self, literal: &Literal) -> String {
        match literal {
            Literal::Null => "null".into(),
            Literal::Bool(value) => value.to_string(),
            Literal::Char(code) => format!("(char) {code}"),
            Literal::Int(value) => value.to_string(),
            Literal::Long(value) => format!("{value}L"),
            Literal::Float(bits) => format!("{:?}f", f32::from_bits(*bits)),
            Literal::Double(bits) => format!("{:?}", f64::from_bits(*bits)),
            Literal::Decimal(value, _) => format!("{value}B"),
            Literal::String(text) => quoted(text),
            Literal::Date(date) => format!("LocalDate.parse(\"{date}\")"),
            Literal::DateTime(time) => format!("LocalDateTime.parse(\"{time}\")"),
            Literal::Enum(ty, place) => {
                format!("{}.{}", self.base.schema[*ty].name, self.base.schema[*ty].constants()[*place as usize])
            }
        }
    }
}

fn symbol(operator: Operator) -> &'static str {
    ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"][operator as usize]
}

fn function(kind: AggregateKind) -> &'static str {
    ["count", "sum", "average", "min", "max", "collectList", "collectSet", "accumulate", "answers"][kind as usize]
}
