//! Turning a matcher's joins into index keys.
//!
//! All equalities together make one 64-bit key, and up to two inequalities a position in a plane. Whatever these do
//! not settle exactly is tested again, so an index may offer too many candidates, but never too few.

use std::hash::BuildHasher;

use smallvec::SmallVec;

use crate::eval::{Compiler, Machine, Operand};
use crate::model::{Expr, VarId};
use crate::pattern::Join;
use crate::sets::{Scalar, double_rank};
use crate::value::{self, Comparison, Fault, FieldId, Heap, Primitive, RecordId, Type, Value};

/// How the values of one equality go into a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Packing {
    /// Side by side with the others, so that equal keys mean equal values.
    Bits(u32),
    Hashed,
}

/// How an inequality maps values to coordinates, so that it holds only if the fact's is at most the tuple's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Axis {
    reversed: bool,
    /// 1 if it is strict and no two values share a coordinate, and otherwise 0.
    margin: i64,
}

/// A matcher's joins, by how they are answered.
#[derive(Default)]
pub(super) struct Indexing<'a> {
    pub(super) keyed: Vec<(&'a Join, Packing)>,
    pub(super) bounded: Vec<(&'a Join, Axis)>,
    pub(super) tested: Vec<&'a Join>,
}

impl<'a> Indexing<'a> {
    pub(super) fn of(joins: &'a [Join]) -> Self {
        let equalities = || joins.iter().filter(|join| join.comparison == Comparison::Eq);
        let exact = equalities().map(bits).sum::<Option<u32>>().is_some_and(|total| total <= u64::BITS);
        let packing = |join| bits(join).filter(|_| exact).map_or(Packing::Hashed, Packing::Bits);
        let mut bounded: Vec<_> = joins.iter().filter_map(|join| Some((join, axis(join)?))).collect();
        // A lower and an upper bound together cut out a window, where two of a kind leave a whole side.
        if let Some(opposite) = bounded.iter().position(|(_, axis)| axis.reversed != bounded[0].1.reversed) {
            bounded.swap(1, opposite);
        }
        bounded.truncate(2);
        Self {
            keyed: equalities().map(|join| (join, packing(join))).collect(),
            bounded,
            tested: joins.iter().filter(|join| !exact || join.comparison != Comparison::Eq).collect(),
        }
    }
}

/// The type of both sides, boxing aside, if they have one.
fn common_type(join: &Join) -> Option<Type> {
    Some(join.own.ty.boxed()).filter(|ty| *ty == join.other.ty.boxed())
}

/// How many bits tell the values apart. Null is all ones.
fn bits(join: &Join) -> Option<u32> {
    let null = u32::from(join.own.ty.is_nullable() || join.other.ty.is_nullable());
    match common_type(join)? {
        Type::Boxed(Primitive::Boolean) => Some(2),
        Type::Boxed(Primitive::Byte | Primitive::Short | Primitive::Char | Primitive::Int) | Type::Date => {
            Some(32 + null)
        }
        Type::Boxed(Primitive::Long) => Some(64 + null),
        Type::String | Type::Enum(_) => Some(32),
        _ => None,
    }
}

fn axis(join: &Join) -> Option<Axis> {
    let (reversed, strict) = match join.comparison {
        Comparison::Lt => (false, true),
        Comparison::Le => (false, false),
        Comparison::Gt => (true, true),
        Comparison::Ge => (true, false),
        Comparison::Eq | Comparison::Ne => return None,
    };
    match common_type(join)? {
        Type::Boxed(_) | Type::Date | Type::Enum(_) => Some(Axis { reversed, margin: strict.into() }),
        Type::String | Type::Decimal | Type::DateTime => Some(Axis { reversed, margin: 0 }),
        _ => None,
    }
}

/// One side of the equalities of a join.
pub(crate) struct Key {
    parts: Box<[(Operand, Packing)]>,
    /// The same parts, if each is a field that is packed as bits.
    fields: Option<SmallVec<[(VarId, FieldId, u32); 2]>>,
}

impl Key {
    pub(super) fn new<'a>(compiler: &mut Compiler<'_>, parts: impl Iterator<Item = (&'a Expr, Packing)>) -> Self {
        let parts: Box<[_]> = parts.map(|(expr, packing)| (compiler.operand(expr), packing)).collect();
        let field = |part: &(Operand, Packing)| match *part {
            (Operand::Field(slot, field, _), Packing::Bits(bits)) => Some((slot, field, bits)),
            _ => None,
        };
        Self { fields: parts.iter().map(field).collect(), parts }
    }

    /// The key of what is in the slots.
    #[inline(always)]
    pub(crate) fn get(&self, machine: &mut Machine) -> Result<u64, Fault> {
        let record = |slot| if let Value::Record(record) = *machine.slot_ref(slot) { Some(record) } else { None };
        match self.of_fields(&machine.heap, record) {
            Some(key) => Ok(key),
            None => self.parts.iter().try_fold(0, |key, (operand, packing)| extend(key, operand, *packing, machine)),
        }
    }

    /// The key, if it takes no more than reading fields. `record` tells what is in a slot.
    #[inline(always)]
    pub(crate) fn of_fields(&self, heap: &Heap, record: impl Fn(VarId) -> Option<RecordId>) -> Option<u64> {
        let mut key = 0;
        for &(slot, field, bits) in self.fields.as_deref()? {
            key = pack(key, bits, heap.field_ref(record(slot)?, field));
        }
        Some(key)
    }
}

#[inline(never)]
fn extend(key: u64, operand: &Operand, packing: Packing, machine: &mut Machine) -> Result<u64, Fault> {
    let value = operand.get(machine)?;
    Ok(match packing {
        Packing::Bits(bits) => pack(key, bits, &value),
        Packing::Hashed => {
            foldhash::fast::FixedState::default().hash_one((key, value::loose_hash(&machine.heap, value)))
        }
    })
}

#[inline(always)]
fn pack(key: u64, bits: u32, value: &Value) -> u64 {
    key.wrapping_shl(bits) | word(value) & u64::MAX.wrapping_shr(u64::BITS - bits)
}

#[inline(always)]
fn word(value: &Value) -> u64 {
    if let Value::Int(value) = value {
        return value.cast_unsigned().into();
    }
    match *value {
        Value::Date(value) => value.cast_unsigned().into(),
        Value::Str(id) => id.bits().into(),
        Value::Long(value) => value.cast_unsigned(),
        Value::Bool(value) => value.into(),
        Value::Char(value) => value.into(),
        Value::Enum(_, place) => place.into(),
        _ => u64::MAX,
    }
}

/// A fact can pass a join's inequalities only if its position is at most the tuple's on both axes.
pub(crate) type Position = [i64; 2];

/// One side of the indexed inequalities of a join.
pub(crate) struct Bounds {
    axes: Box<[(Operand, Axis)]>,
    of_fact: bool,
}

impl Bounds {
    pub(super) fn new<'a>(
        compiler: &mut Compiler<'_>,
        axes: impl Iterator<Item = (&'a Expr, Axis)>,
        of_fact: bool,
    ) -> Option<Self> {
        let axes: Box<[_]> = axes.map(|(expr, axis)| (compiler.operand(expr), axis)).collect();
        (!axes.is_empty()).then_some(Self { axes, of_fact })
    }

    pub(crate) fn get(&self, machine: &mut Machine) -> Result<Position, Fault> {
        let mut position = [0; 2];
        for (place, (operand, axis)) in position.iter_mut().zip(&self.axes) {
            let value = operand.get(machine)?;
            *place = match coordinate(&machine.heap, value).map(|along| if axis.reversed { !along } else { along }) {
                Some(along) if self.of_fact => along,
                Some(along) => along.saturating_sub(axis.margin),
                // Null and NaN pass no inequality, so they go where they are least often found.
                None if self.of_fact => i64::MAX,
                None => i64::MIN,
            };
        }
        Ok(position)
    }
}

/// A number that never falls as the value grows. Null and NaN have none.
#[inline(never)]
pub(super) fn coordinate(heap: &Heap, value: Value) -> Option<i64> {
    match value {
        Value::Int(value) => Some(value.into()),
        Value::Double(value) if !value.is_nan() => Some(double_rank(value)),
        Value::DateTime(_, seconds) => Some(seconds),
        Value::Str(text) => Some(text_coordinate(heap.str(text))),
        Value::Object(_) => value::as_decimal(heap, value).map(decimal_coordinate),
        _ => Scalar::rank_of(value).map(|rank| rank as i64),
    }
}

fn text_coordinate(text: &str) -> i64 {
    /// From U+E000 on, UTF-8 and Java's UTF-16 order characters differently.
    const DISPUTED: u8 = 0xEE;
    let mut prefix = [0; 8];
    for (place, byte) in text.bytes().take(prefix.len()).enumerate() {
        if byte >= DISPUTED {
            prefix[place..].fill(u8::MAX);
            break;
        }
        prefix[place] = byte;
    }
    u64::from_be_bytes(prefix).cast_signed() ^ i64::MIN
}

/// The decimal in millionths.
pub(super) fn decimal_coordinate(decimal: &value::Exact) -> i64 {
    decimal.in_units(6)
}
