//! From a fact to the memories that may hold it.

use indexmap::IndexMap;

use super::tree::Tree;
use super::{MemoryId, Tuning};
use crate::eval::{Compiler, Test};
use crate::pattern::{Form, PatternId};
use crate::value::{self, Heap, Schema, Type, TypeId, Value};

/// What follows once a fact is in a pattern's region.
#[derive(Default)]
pub(crate) struct Outlet {
    /// Over slot 0.
    pub(crate) residue: Box<[Test]>,
    pub(crate) memories: Vec<MemoryId>,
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

pub(crate) struct Alpha {
    /// By pattern.
    outlets: Vec<Outlet>,
    dispatches: Vec<(Type, Dispatch)>,
    /// By record type, the dispatches that take it for certain.
    by_record: Vec<Vec<usize>>,
    /// The dispatches on other types, such as `String` or `Object`.
    others: Vec<usize>,
}

impl Alpha {
    /// `outlets` has the memories of each pattern.
    pub(super) fn new(
        compiler: &mut Compiler<'_>,
        schema: &Schema,
        form: &Form,
        mut outlets: Vec<Outlet>,
        tuning: Tuning,
    ) -> Self {
        let mut by_type = IndexMap::<&Type, Vec<PatternId>>::new();
        for ((id, pattern), outlet) in
            form.patterns().zip(&mut outlets).filter(|(_, outlet)| !outlet.memories.is_empty())
        {
            outlet.residue = compiler.tests(&pattern.residue);
            by_type.entry(&pattern.ty).or_default().push(id);
        }
        let of_record =
            |id: TypeId| schema.ancestry(id).filter_map(|id| by_type.get_index_of(&Type::Record(id))).collect();
        let by_record = schema.iter().map(|(id, ..)| of_record(id)).collect();
        let others = (0..by_type.len()).filter(|&place| !matches!(by_type.keys()[place], Type::Record(_))).collect();
        let mut dispatch = |patterns: Vec<PatternId>| {
            if !tuning.alpha_trees {
                return Dispatch::List(patterns);
            }
            let blocks = patterns.iter().flat_map(|&id| form[id].region.blocks().iter().map(move |block| (id, block)));
            let has_unions = patterns.iter().any(|&id| form[id].region.blocks().len() > 1);
            Dispatch::Tree { tree: Tree::new(compiler, blocks), has_unions }
        };
        let dispatches = by_type.into_iter().map(|(ty, patterns)| (ty.clone(), dispatch(patterns))).collect();
        Self { outlets, dispatches, by_record, others }
    }

    /// Lists, once each, the patterns of the fact's type whose regions hold it.
    #[inline]
    pub(crate) fn search(&self, form: &Form, heap: &Heap, fact: Value, found: &mut Vec<PatternId>) {
        let certain = match fact {
            Value::Record(record) => self.by_record[heap.type_of(record).index()].as_slice(),
            _ => &[],
        };
        let possible = self.others.iter().filter(|&&place| value::is_instance(heap, fact, &self.dispatches[place].0));
        for &place in certain.iter().chain(possible) {
            match &self.dispatches[place].1 {
                Dispatch::List(patterns) => {
                    found.extend(patterns.iter().filter(|&&id| form[id].region.contains(heap, fact)))
                }
                Dispatch::Tree { tree, has_unions } => {
                    tree.search(heap, fact, found);
                    if *has_unions {
                        found.sort_unstable();
                        found.dedup();
                    }
                }
            }
        }
    }

    #[inline]
    pub(crate) fn outlet(&self, pattern: PatternId) -> &Outlet {
        &self.outlets[pattern.index()]
    }
}
