//! From a fact to the memories and stores that may hold it.

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::tree::Tree;
use super::{MemoryId, MemoryPlan, Tuning};
use crate::eval::{Compiler, Test};
use crate::pattern::{Form, PatternId};
use crate::value::{self, Heap, Schema, Type, TypeId, Value};

/// What follows once a fact is in a pattern's region.
#[derive(Default)]
pub(crate) struct Outlet {
    /// Over slot 0.
    pub(crate) residue: Box<[Test]>,
    pub(crate) memories: SmallVec<[MemoryId; 2]>,
}

/// What there is to do for a fact of one type.
pub(crate) struct Intake {
    /// The dispatches that take it for certain.
    dispatches: SmallVec<[u32; 4]>,
    /// Its patterns, if they test nothing.
    pub(crate) certain: Option<Box<[PatternId]>>,
    pub(crate) has_residues: bool,
    /// Whether it may get into a memory that is not in reserve.
    pub(crate) feeds_nodes: bool,
}

impl Intake {
    /// Whether nothing but stores needs to hear of it, and finding those cannot fail.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        !(self.has_residues | self.feeds_nodes)
    }
}

/// The patterns that are written on one type.
enum Dispatch {
    Tree {
        tree: Tree,
        has_unions: bool,
    },
    /// The plain twin of the tree.
    List(Vec<PatternId>),
}

impl Dispatch {
    #[inline(always)]
    fn search(&self, form: &Form, heap: &Heap, fact: &Value, found: &mut Vec<PatternId>) {
        match self {
            Self::Tree { tree, has_unions } => {
                tree.search(heap, fact, found);
                if *has_unions {
                    found.sort_unstable();
                    found.dedup();
                }
            }
            Self::List(patterns) => found.extend(patterns.iter().filter(|&&id| form[id].region.contains(heap, *fact))),
        }
    }
}

pub(crate) struct Alpha {
    /// By pattern.
    outlets: Vec<Outlet>,
    dispatches: Vec<(Type, Dispatch)>,
    /// By record type.
    intakes: Vec<Intake>,
    /// The dispatches on other types, such as `String` or `Object`.
    others: Vec<u32>,
}

impl Alpha {
    /// `outlets` has the memories of each pattern.
    pub(super) fn new(
        compiler: &mut Compiler<'_>,
        schema: &Schema,
        form: &Form,
        mut outlets: Vec<Outlet>,
        memories: &[MemoryPlan],
        tuning: Tuning,
    ) -> Self {
        let mut by_type = IndexMap::<&Type, Vec<PatternId>>::new();
        for ((id, pattern), outlet) in
            form.patterns().zip(&mut outlets).filter(|(_, outlet)| !outlet.memories.is_empty())
        {
            outlet.residue = compiler.tests(&pattern.residue);
            by_type.entry(&pattern.ty).or_default().push(id);
        }
        let others = (0..).zip(by_type.keys()).filter(|(_, ty)| !matches!(ty, Type::Record(_)));
        let others: Vec<u32> = others.map(|(place, _)| place).collect();
        let summary = |patterns: &Vec<PatternId>| {
            let outlets = || patterns.iter().map(|id| &outlets[id.index()]);
            let is_fed = |memory: &MemoryId| memories[memory.0 as usize].reserve.is_none();
            (
                outlets().any(|outlet| !outlet.residue.is_empty()),
                outlets().any(|outlet| outlet.memories.iter().any(is_fed)),
            )
        };
        let summaries: Vec<_> = by_type.values().map(summary).collect();
        let intake = |(id, ..): (TypeId, _, _)| {
            let certain = schema.ancestry(id).filter_map(|id| by_type.get_index_of(&Type::Record(id)));
            let dispatches: SmallVec<_> = certain.map(|place| place as u32).collect();
            let possible: Vec<_> = dispatches.iter().chain(&others).map(|&place| summaries[place as usize]).collect();
            let patterns = || dispatches.iter().flat_map(|&place| &by_type[place as usize]).copied();
            let tests_nothing = |id: PatternId| {
                form[id].residue.is_empty() && matches!(form[id].region.blocks(), [block] if block.sets().is_empty())
            };
            let is_certain = tuning.alpha_trees && others.is_empty() && patterns().all(tests_nothing);
            Intake {
                certain: is_certain.then(|| patterns().collect()),
                dispatches,
                has_residues: possible.iter().any(|summary| summary.0),
                feeds_nodes: possible.iter().any(|summary| summary.1),
            }
        };
        let intakes = schema.iter().map(intake).collect();
        let mut dispatch = |patterns: Vec<PatternId>| {
            if !tuning.alpha_trees {
                return Dispatch::List(patterns);
            }
            let blocks = patterns.iter().flat_map(|&id| form[id].region.blocks().iter().map(move |block| (id, block)));
            let has_unions = patterns.iter().any(|&id| form[id].region.blocks().len() > 1);
            Dispatch::Tree { tree: Tree::new(compiler, blocks), has_unions }
        };
        let dispatches = by_type.into_iter().map(|(ty, patterns)| (ty.clone(), dispatch(patterns))).collect();
        Self { outlets, dispatches, intakes, others }
    }

    #[inline]
    pub(crate) fn intake(&self, ty: TypeId) -> &Intake {
        &self.intakes[ty.index()]
    }

    /// Lists, once each, the patterns of the fact's type whose regions hold it.
    #[inline(always)]
    pub(crate) fn search(&self, form: &Form, heap: &Heap, intake: &Intake, fact: &Value, found: &mut Vec<PatternId>) {
        for &place in &intake.dispatches {
            self.dispatches[place as usize].1.search(form, heap, fact, found);
        }
        for (ty, dispatch) in self.others.iter().map(|&place| &self.dispatches[place as usize]) {
            if value::is_instance(heap, *fact, ty) {
                dispatch.search(form, heap, fact, found);
            }
        }
    }

    #[inline]
    pub(crate) fn outlet(&self, pattern: PatternId) -> &Outlet {
        &self.outlets[pattern.index()]
    }
}
