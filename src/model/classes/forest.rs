//! Fits interfaces into single inheritance, which is all that the engine has.
//!
//! An interface has no state, so it can stand anywhere in the tree of classes. It needs only a place at which its
//! descendants are exactly the classes that implement it. Where two interfaces compete, the preferred one gets it.

use std::iter::successors;

use indexmap::IndexSet;

use super::{ClassId, ClassKind, Classes};

/// The one parent of each class, and of each interface that has found a place.
#[derive(Default)]
pub(crate) struct Forest {
    parents: Vec<Option<ClassId>>,
    is_placed: Vec<bool>,
}

impl Forest {
    pub(crate) fn new(classes: &Classes, is_preferred: impl Fn(ClassId) -> bool) -> Self {
        let is_placed: Vec<_> = classes.ids().map(|id| classes[id].kind != ClassKind::Interface).collect();
        let mut interfaces: Vec<_> = classes.ids().filter(|id| !is_placed[id.0]).collect();
        interfaces.sort_by_cached_key(|&id| (!is_preferred(id), classes.lineage(id).len()));
        let mut forest = Self { parents: classes.ids().map(|id| classes[id].superclass).collect(), is_placed };
        interfaces.into_iter().for_each(|interface| forest.place(classes, interface));
        forest
    }

    pub(crate) fn parent(&self, id: ClassId) -> Option<ClassId> {
        self.parents[id.0]
    }

    /// All that have a place, each after its parent.
    pub(crate) fn placed(&self) -> Vec<ClassId> {
        let mut placed: Vec<_> = (0..self.parents.len()).filter(|&place| self.is_placed[place]).map(ClassId).collect();
        placed.sort_by_cached_key(|&id| self.ancestors(id).count());
        placed
    }

    fn ancestors(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        successors(self.parent(id), |&id| self.parent(id))
    }

    fn place(&mut self, classes: &Classes, interface: ClassId) {
        let (members, supertypes) = (classes.progeny(interface), classes.lineage(interface));
        if members.iter().any(|&id| classes[id].kind == ClassKind::Enum) {
            return;
        }
        let is_top = |id: &ClassId| self.is_placed[id.0] && !self.ancestors(*id).any(|above| members.contains(&above));
        let mut tops: IndexSet<_> = members.iter().copied().filter(is_top).collect();
        // Another interface that only members implement may go below this one.
        while tops.iter().any(|&id| self.parent(id) != self.parent(tops[0])) {
            let is_covered = |&above: &ClassId| {
                let mut children = classes.ids().filter(|&id| self.parent(id) == Some(above));
                classes[above].kind == ClassKind::Interface
                    && !supertypes.contains(&above)
                    && children.all(|child| tops.contains(&child))
            };
            let parents: IndexSet<_> = tops.iter().filter_map(|&id| self.parent(id)).collect();
            let Some(covered) = parents.into_iter().find(is_covered) else { return };
            tops.retain(|&id| self.parent(id) != Some(covered));
            tops.insert(covered);
        }
        let placed = supertypes.into_iter().filter(|id| self.is_placed[id.0]);
        self.parents[interface.0] = match tops.first() {
            Some(&top) => self.parent(top),
            None => placed.max_by_key(|&id| self.ancestors(id).count()),
        };
        tops.into_iter().for_each(|top| self.parents[top.0] = Some(interface));
        self.is_placed[interface.0] = true;
    }
}
