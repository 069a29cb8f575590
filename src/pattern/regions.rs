//! Reading a test as a set of values.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use foldhash::HashMap;

use crate::model::{Expr, ExprKind, FieldTest, Literal, VarId};
use crate::sets::{Block, Domain, Path, Region, Scalar, ValueSet};
use crate::value::{Comparison, Decimal, Primitive, Schema, Type, TypeId, Value};

/// The most blocks in a pattern. A test that would make more stays residue.
const MOST_BLOCKS: usize = 64;

/// The domains of a schema's types. Those of enums list their constants, and so are made only once.
pub(super) struct Domains<'a> {
    schema: &'a Schema,
    enums: RefCell<HashMap<TypeId, Domain>>,
}

impl<'a> Domains<'a> {
    pub(super) fn new(schema: &'a Schema) -> Self {
        Self { schema, enums: RefCell::default() }
    }

    /// The values of its field that pass a test, if they are a set.
    pub(super) fn passing(&self, test: &FieldTest) -> Option<ValueSet> {
        passing(self.of(&test.ty), test.ty.is_nullable(), test.comparison, &test.literal)
    }

    fn of(&self, ty: &Type) -> Domain {
        let Type::Enum(id) = ty else { return Domain::of(ty, self.schema) };
        self.enums.borrow_mut().entry(*id).or_insert_with(|| Domain::of(ty, self.schema)).clone()
    }
}

/// Reads tests of the value in one slot.
pub(super) struct RegionReader<'a> {
    pub(super) domains: &'a Domains<'a>,
    pub(super) slot: VarId,
}

impl RegionReader<'_> {
    /// Narrows the region to the values that pass the test, if they are a set that is small enough.
    pub(super) fn narrow(&self, region: &mut Region, test: &Expr) -> bool {
        match self.read(test, true).filter(|own| own.blocks().len() * region.blocks().len() <= MOST_BLOCKS) {
            Some(own) => {
                *region = std::mem::replace(region, Region::empty()).intersection(&own);
                true
            }
            None => false,
        }
    }

    /// The values for which the test comes out as `wanted`.
    fn read(&self, test: &Expr, wanted: bool) -> Option<Region> {
        match &test.kind {
            ExprKind::Literal(Literal::Bool(value)) => {
                Some(if *value == wanted { Region::full() } else { Region::empty() })
            }
            ExprKind::Not(operand) => self.read(operand, !wanted),
            ExprKind::All(operands) => self.combine(operands, wanted, wanted),
            ExprKind::Any(operands) => self.combine(operands, wanted, !wanted),
            ExprKind::Compare(comparison, left, right) => match (&left.kind, &right.kind) {
                (_, ExprKind::Literal(literal)) => self.comparison(left, *comparison, literal, wanted),
                (ExprKind::Literal(literal), _) => self.comparison(right, comparison.mirrored(), literal, wanted),
                _ => None,
            },
            _ => self.comparison(test, Comparison::Eq, &Literal::Bool(true), wanted),
        }
    }

    /// Works by halves, so that a long `in` list costs n log n.
    fn combine(&self, operands: &[Expr], wanted: bool, intersect: bool) -> Option<Region> {
        let (first, second) = match operands {
            [] => return Some(if intersect { Region::full() } else { Region::empty() }),
            [only] => return self.read(only, wanted),
            _ => operands.split_at(operands.len() / 2),
        };
        let (first, second) = (self.combine(first, wanted, intersect)?, self.combine(second, wanted, intersect)?);
        if intersect {
            (first.blocks().len() * second.blocks().len() <= MOST_BLOCKS).then(|| first.intersection(&second))
        } else {
            Some(first.union(second)).filter(|union| union.blocks().len() <= MOST_BLOCKS)
        }
    }

    fn comparison(&self, operand: &Expr, comparison: Comparison, literal: &Literal, wanted: bool) -> Option<Region> {
        let field = unconverted(operand);
        let path = self.path(field)?;
        let nullable = field.ty.is_nullable() && !path.0.is_empty();
        let passing = passing(self.domains.of(&field.ty), nullable, comparison, literal)?;
        let mut block = Block::default().restricted(&path, &if wanted { passing } else { passing.complement() });
        for length in 1..path.0.len() {
            let present = ValueSet::all(Domain::Reference, true).compared_with_null(Comparison::Ne);
            block = block.and_then(|block| block.restricted(&Path(path.0[..length].into()), &present));
        }
        Some(block.into_iter().collect())
    }

    fn path(&self, expr: &Expr) -> Option<Path> {
        match &expr.kind {
            ExprKind::Var(slot) if *slot == self.slot => Some(Path::default()),
            ExprKind::Field(record, field) => self.path(record).map(|mut path| {
                path.0.push(*field);
                path
            }),
            _ => None,
        }
    }
}

/// The operand without a conversion that keeps its order.
fn unconverted(operand: &Expr) -> &Expr {
    match &operand.kind {
        ExprKind::Convert(field) if keeps_order(&field.ty, &operand.ty) => field,
        _ => operand,
    }
}

/// Whether a conversion is one that [`order`] takes into account by looking at the literal's type.
fn keeps_order(from: &Type, to: &Type) -> bool {
    match (from.primitive(), to.primitive()) {
        (Some(from), Some(to)) => from == to || (Primitive::Boolean < from && from < to && Primitive::Int <= to),
        (Some(from), None) => *to == Type::Decimal && Primitive::Boolean < from && from <= Primitive::Long,
        _ => false,
    }
}

/// The values of a field that pass the comparison.
fn passing(domain: Domain, nullable: bool, comparison: Comparison, literal: &Literal) -> Option<ValueSet> {
    let point = match (&domain, literal) {
        (_, Literal::Null) => return Some(ValueSet::all(domain, nullable).compared_with_null(comparison)),
        // From U+E000 on, the order of Java's UTF-16 is not that of the sets.
        (Domain::Text, Literal::String(text))
            if comparison > Comparison::Ne && text.chars().any(|c| c >= '\u{e000}') =>
        {
            return None;
        }
        (Domain::Text, Literal::String(text)) => Scalar::Text(Arc::clone(text)),
        (Domain::Decimal, Literal::Decimal(decimal, _)) => Scalar::Decimal(Arc::new(Decimal(decimal.0.normalized()))),
        (Domain::Enum(_), Literal::Enum(_, place)) => Scalar::Rank((*place).into()),
        (Domain::Date, Literal::Date(date)) => Scalar::Rank(Scalar::rank_of((*date).into())?),
        (Domain::DateTime, Literal::DateTime(time)) => Scalar::Rank(Scalar::rank_of((*time).into())?),
        (Domain::Primitive(Primitive::Boolean), Literal::Bool(value)) => Scalar::Rank((*value).into()),
        (Domain::Primitive(Primitive::Int | Primitive::Long), Literal::Int(value)) => Scalar::Rank((*value).into()),
        (Domain::Primitive(Primitive::Int | Primitive::Long), Literal::Long(value)) => Scalar::Rank((*value).into()),
        (Domain::Primitive(Primitive::Double), Literal::Double(bits)) => {
            Scalar::Rank(Scalar::rank_of(Value::Double(f64::from_bits(*bits)))?)
        }
        (Domain::Primitive(_), _) => {
            let first = first_rank(&domain, |value| order(value, literal).map(Ordering::is_ge))?;
            let after = first_rank(&domain, |value| order(value, literal).map(Ordering::is_gt))?;
            return Some(ValueSet::all(domain, nullable).compared(
                comparison,
                Scalar::Rank(first),
                Scalar::Rank(after - 1),
            ));
        }
        _ => return None,
    };
    Some(ValueSet::passing(domain, nullable, comparison, point))
}

/// The first rank whose value passes a test that stays true from there on. Searching the very comparison that Java
/// would make gets every case of rounding right.
fn first_rank(domain: &Domain, passes: impl Fn(Value) -> Option<bool>) -> Option<i128> {
    let (mut low, mut end) = domain.ranks().map(|(low, high)| (low, high + 1))?;
    while low < end {
        let middle = low + (end - low) / 2;
        if passes(domain.value_at(middle)?)? { end = middle } else { low = middle + 1 }
    }
    Some(low)
}

/// How a number compares with a literal once it has been widened to the literal's type.
fn order(value: Value, literal: &Literal) -> Option<Ordering> {
    let whole = match value {
        Value::Char(value) => Some(i64::from(value)),
        Value::Int(value) => Some(value.into()),
        Value::Long(value) => Some(value),
        _ => None,
    };
    match (value, literal) {
        (Value::Double(value), Literal::Double(bits)) => value.partial_cmp(&f64::from_bits(*bits)),
        (Value::Float(value), Literal::Double(bits)) => f64::from(value).partial_cmp(&f64::from_bits(*bits)),
        (Value::Float(value), Literal::Float(bits)) => value.partial_cmp(&f32::from_bits(*bits)),
        (_, Literal::Char(other)) => Some(whole?.cmp(&(*other).into())),
        (_, Literal::Int(other)) => Some(whole?.cmp(&(*other).into())),
        (_, Literal::Long(other)) => Some(whole?.cmp(other)),
        (_, Literal::Float(bits)) => (whole? as f32).partial_cmp(&f32::from_bits(*bits)),
        (_, Literal::Double(bits)) => (whole? as f64).partial_cmp(&f64::from_bits(*bits)),
        (_, Literal::Decimal(other, _)) => Some(BigDecimal::from(whole?).cmp(&other.0)),
        _ => None,
    }
}
