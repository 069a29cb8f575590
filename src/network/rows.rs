//! Blocks of value sets as the discrimination trees see them, with values reduced to 64-bit *codes*.

use std::ops::Bound;

use smallvec::SmallVec;

use super::index::{coordinate, decimal_coordinate};
use crate::eval::Compiler;
use crate::pattern::PatternId;
use crate::sets::{Domain, Path, Scalar, ValueSet};
use crate::value::{FieldId, Heap, Value};

/// A block that names more codes than this is not copied into that many hash branches.
const MOST_COPIES: usize = 16;

/// Ranges of codes, with both ends included.
type Codes = SmallVec<[(i64, i64); 1]>;

/// Strings go by their ids, since sets of them are mostly finite. Null and NaN have no code.
#[inline(always)]
pub(super) fn code(heap: &Heap, value: &Value) -> Option<i64> {
    match *value {
        Value::Int(value) => Some(value.into()),
        Value::Str(id) => Some(id.bits().into()),
        _ => coordinate(heap, *value),
    }
}

/// A block's set at one path.
pub(super) struct Restriction<'a> {
    pub(super) path: &'a Path,
    pub(super) set: &'a ValueSet,
    /// If every member has a code, these hold them all.
    pub(super) codes: Option<Codes>,
    /// Whether every value with one of those codes is a member.
    pub(super) exact: bool,
}

impl<'a> Restriction<'a> {
    pub(super) fn new(compiler: &mut Compiler<'_>, path: &'a Path, set: &'a ValueSet) -> Self {
        let decimal = |bound: Bound<&Scalar>, unbounded| match bound {
            Bound::Included(Scalar::Decimal(end)) | Bound::Excluded(Scalar::Decimal(end)) => {
                decimal_coordinate(&end.0.clone().into())
            }
            _ => unbounded,
        };
        let text = |interval: (Bound<&Scalar>, Bound<&Scalar>)| match interval {
            (Bound::Included(Scalar::Text(low)), Bound::Included(Scalar::Text(high))) if low == high => {
                let Value::Str(id) = compiler.string(low) else { return None };
                Some((id.bits().into(), id.bits().into()))
            }
            _ => None,
        };
        let mut codes = match set.domain() {
            _ if set.has_null() || set.has_nan() => None,
            Domain::Reference | Domain::DateTime => None,
            Domain::Text => set.points().intervals().map(text).collect(),
            Domain::Decimal => Some(
                set.points().intervals().map(|(low, high)| (decimal(low, i64::MIN), decimal(high, i64::MAX))).collect(),
            ),
            _ => Some(set.ranks().map(|ranks| (*ranks.start() as i64, *ranks.end() as i64)).collect::<Codes>()),
        };
        if let Some(codes) = &mut codes {
            codes.sort_unstable();
            codes.dedup();
        }
        Self { path, set, exact: codes.is_some() && *set.domain() != Domain::Decimal, codes }
    }

    /// If it is settled by some ranges of the codes of one field, those.
    pub(super) fn as_ranges(&self) -> Option<(FieldId, &[(i64, i64)])> {
        match (self.path.0.as_slice(), self.codes.as_deref()) {
            (&[field], Some(codes @ [_, ..])) if self.exact => Some((field, codes)),
            _ => None,
        }
    }

    pub(super) fn points(&self) -> Option<impl ExactSizeIterator<Item = i64>> {
        let codes = self.codes.as_ref()?;
        (codes.len() <= MOST_COPIES && codes.iter().all(|(low, high)| low == high))
            .then(|| codes.iter().map(|code| code.0))
    }

    pub(super) fn hull(&self) -> Option<(i64, i64)> {
        let codes = self.codes.as_ref()?;
        Some((codes.first()?.0, codes.last()?.1))
    }
}

/// A block on its way into the tree.
pub(super) struct Row<'a> {
    pub(super) pattern: PatternId,
    pub(super) restrictions: Vec<Restriction<'a>>,
}

impl<'a> Row<'a> {
    pub(super) fn at(&self, path: &Path) -> Option<&Restriction<'a>> {
        self.restrictions.iter().find(|restriction| restriction.path == path)
    }
}
