//! A discrimination tree: finds the patterns whose sets hold a value, in about the logarithm of their number.
//!
//! A level of the tree picks the path that best splits its blocks, and dispatches by hash if they name single codes, or
//! else around a pivot. Blocks that are silent on the path, or lie on both sides of the pivot, go down one extra branch
//! rather than being copied. The leaves are [`Sieve`]s.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::rows::{Restriction, Row, code};
use super::sieve::Sieve;
use crate::eval::Compiler;
use crate::pattern::PatternId;
use crate::sets::{Block, Path};
use crate::value::{Heap, Value};

const DEEPEST: usize = 64;

pub(super) struct Tree(Level);

enum Level {
    Leaf(Box<[Sieve]>),
    Hash { path: Path, branches: HashMap<i64, Level>, rest: Box<Level> },
    Pivot { path: Path, pivot: i64, sides: Box<[Level; 2]>, rest: Box<Level> },
}

/// A way to split, by how many blocks it spares a typical value.
struct Split<'a> {
    spared: usize,
    path: &'a Path,
    pivot: Option<i64>,
}

impl Tree {
    pub(super) fn new<'a>(compiler: &mut Compiler<'_>, blocks: impl Iterator<Item = (PatternId, &'a Block)>) -> Self {
        let mut restrictions =
            |block: &'a Block| block.sets().iter().map(|(p, set)| Restriction::new(compiler, p, set)).collect();
        let rows: Vec<_> = blocks.map(|(pattern, block)| Row { pattern, restrictions: restrictions(block) }).collect();
        Self(Level::new(rows.iter().collect(), &mut Vec::new(), 0))
    }

    /// Adds each pattern once for each of its blocks that holds the subject.
    #[inline(always)]
    pub(super) fn search(&self, heap: &Heap, subject: &Value, found: &mut Vec<PatternId>) {
        match &self.0 {
            Level::Leaf(sieves) if sieves.len() == 1 => sieves[0].sift(heap, subject, found),
            root => root.search(heap, subject, found),
        }
    }
}

impl Level {
    /// `hashed` are the paths whose codes the levels above have matched.
    fn new<'a>(rows: Vec<&Row<'a>>, hashed: &mut Vec<&'a Path>, depth: usize) -> Self {
        let split = (rows.len() > Sieve::WIDTH && depth < DEEPEST).then(|| best_split(&rows, hashed)).flatten();
        let Some(Split { path, pivot, .. }) = split else {
            return Self::Leaf(rows.chunks(Sieve::WIDTH).map(|rows| Sieve::new(rows, hashed)).collect());
        };
        let mut rest = Vec::new();
        if let Some(pivot) = pivot {
            let mut sides = [Vec::new(), Vec::new()];
            for row in rows {
                match row.at(path).and_then(Restriction::hull) {
                    Some((_, high)) if high < pivot => sides[0].push(row),
                    Some((low, _)) if low >= pivot => sides[1].push(row),
                    _ => rest.push(row),
                }
            }
            let sides = Box::new(sides.map(|side| Self::new(side, hashed, depth + 1)));
            return Self::Pivot { path: path.clone(), pivot, sides, rest: Self::new(rest, hashed, depth + 1).into() };
        }
        let mut by_code = BTreeMap::<_, Vec<_>>::new();
        for row in rows {
            match row.at(path).and_then(Restriction::points) {
                Some(codes) => codes.for_each(|code| by_code.entry(code).or_default().push(row)),
                None => rest.push(row),
            }
        }
        hashed.push(path);
        let branches = by_code.into_iter().map(|(code, rows)| (code, Self::new(rows, hashed, depth + 1))).collect();
        hashed.pop();
        Self::Hash { path: path.clone(), branches, rest: Self::new(rest, hashed, depth + 1).into() }
    }

    fn search(&self, heap: &Heap, subject: &Value, found: &mut Vec<PatternId>) {
        let code_at = |path: &Path| match (path.0.as_slice(), subject) {
            (&[field], &Value::Record(record)) => code(heap, heap.field_ref(record, field)),
            _ => code(heap, &path.read(heap, *subject)?),
        };
        let mut level = self;
        loop {
            let (branch, rest) = match level {
                Self::Leaf(sieves) => return sieves.iter().for_each(|sieve| sieve.sift(heap, subject, found)),
                Self::Hash { path, branches, rest } => (code_at(path).and_then(|code| branches.get(&code)), rest),
                Self::Pivot { path, pivot, sides, rest } => {
                    (code_at(path).map(|code| &sides[usize::from(code >= *pivot)]), rest)
                }
            };
            if let Some(branch) = branch {
                branch.search(heap, subject, found);
            }
            level = rest;
        }
    }
}

/// Judges by a sample, so that building costs n log n with a small factor.
fn best_split<'a>(rows: &[&Row<'a>], hashed: &[&'a Path]) -> Option<Split<'a>> {
    const SAMPLE: usize = 128;
    let mut by_path = BTreeMap::<&Path, Vec<&Restriction<'_>>>::new();
    for restriction in rows.iter().step_by(rows.len().div_ceil(SAMPLE)).flat_map(|row| &row.restrictions) {
        if restriction.codes.is_some() && !hashed.contains(&restriction.path) {
            by_path.entry(restriction.path).or_default().push(restriction);
        }
    }
    // Copies multiply from level to level, so only the first hash may make them.
    let may_copy = hashed.is_empty();
    let splits = by_path.iter().flat_map(|(path, sets)| [pivot_split(path, sets), hash_split(path, sets, may_copy)]);
    splits.flatten().filter(|split| split.spared >= 2).max_by_key(|split| split.spared)
}

fn hash_split<'a>(path: &'a Path, sets: &[&Restriction<'_>], may_copy: bool) -> Option<Split<'a>> {
    let blocks = sets.iter().filter(|set| set.points().is_some()).count();
    let mut codes: Vec<_> = sets.iter().filter_map(|set| set.points()).flatten().collect();
    let copies = codes.len();
    codes.sort_unstable();
    codes.dedup();
    // One more code stands for the values that no block names.
    (may_copy || copies == blocks).then(|| Split { spared: blocks - copies / (codes.len() + 1), path, pivot: None })
}

fn pivot_split<'a>(path: &'a Path, sets: &[&Restriction<'_>]) -> Option<Split<'a>> {
    let hulls = || sets.iter().filter_map(|set| set.hull());
    // The ends of the domain say nothing of where the values are.
    let bounded = |set: &Restriction<'_>, end: i64| {
        set.set.domain().ranks().is_none_or(|(least, greatest)| least < end.into() && i128::from(end) < greatest)
    };
    let mut ends = Vec::new();
    for (set, (low, high)) in sets.iter().zip(hulls()) {
        ends.extend(bounded(set, low).then_some(low).filter(|&low| low > i64::MIN));
        ends.extend(bounded(set, high).then(|| high.checked_add(1)).flatten());
    }
    let middle = ends.len().checked_sub(1)? / 2;
    let pivot = *ends.select_nth_unstable(middle).1;
    let (below, above) =
        (hulls().filter(|hull| hull.1 < pivot).count(), hulls().filter(|hull| hull.0 >= pivot).count());
    (below.max(above) < sets.len()).then_some(Split { spared: (below + above) / 2, path, pivot: Some(pivot) })
}
