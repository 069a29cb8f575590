//! What an action can do to the branches that are matched directly, as far as that is known beforehand.

use super::direct::DirectPlan;
use super::{Action, RulePlan};
use crate::eval::Deed;
use crate::pattern::{Branch, Element, Form};
use crate::value::{Schema, Type, TypeId};

#[derive(Clone, Copy, Default)]
pub(crate) struct Conduct {
    /// Whether it neither changes nor deletes a fact.
    pub(crate) only_inserts: bool,
    /// Whether it is sure to modify a fact of the match, and whether it is sure to modify none.
    pub(crate) modifies: bool,
    pub(crate) never_modifies: bool,
    /// Whether its own branch need not be reached between two of its firings. Inside the branch's `not`, `exists` and
    /// `accumulate` it can then only add blockers.
    pub(crate) may_lag: bool,
    /// Whether facts leave those places only when some action says so, and never for want of support.
    pub(crate) is_steady: bool,
}

/// What the conduct of one branch is judged by.
pub(super) struct Circumstances<'a> {
    pub(super) schema: &'a Schema,
    pub(super) form: &'a Form,
    pub(super) logical_types: &'a [bool],
    pub(super) rule: &'a RulePlan,
    pub(super) branch: &'a Branch,
    pub(super) plan: &'a DirectPlan,
}

impl Circumstances<'_> {
    pub(super) fn conduct(&self, action: &Action) -> Conduct {
        let inner = || self.plan.facts..self.plan.places.len();
        let is_logical = |(ty, ..): (TypeId, _, _)| self.logical_types[ty.index()].then_some(ty);
        let is_steady =
            inner().all(|place| !self.schema.iter().filter_map(is_logical).any(|ty| self.is_related(ty, place)));
        let Action::Deeds(deeds) = action else {
            return Conduct { may_lag: inner().is_empty() && self.is_forgetful(), is_steady, ..Conduct::default() };
        };
        // Where equal facts merge, an insertion may replace one. A match that fires again may let go of some.
        let only_inserts = deeds.iter().all(|deed| match deed {
            Deed::Insert(novelty) => !self.logical_types[novelty.ty.index()],
            Deed::InsertLogical(_) | Deed::Delete(_) | Deed::Modify(..) => false,
        });
        let only_supports = deeds.iter().all(|deed| matches!(deed, Deed::InsertLogical(_)));
        let may_lag = (self.is_forgetful() || (only_supports && !self.rule.no_loop))
            && is_steady
            && inner().all(|place| self.spares(deeds, place));
        let modifies = deeds.iter().any(|deed| matches!(deed, Deed::Modify(..)));
        Conduct { only_inserts: only_inserts && may_lag, modifies, never_modifies: !modifies, may_lag, is_steady }
    }

    fn is_related(&self, ty: TypeId, place: usize) -> bool {
        self.schema.ancestry(ty).last() == self.schema.ancestry(self.plan.places[place].ty).last()
    }

    /// Whether the branch need not know which old match a new one replaces.
    fn is_forgetful(&self) -> bool {
        !self.rule.logical && !self.rule.no_loop
    }

    /// Whether the deeds can do nothing to an inner place but add a blocker.
    fn spares(&self, deeds: &[Deed], place: usize) -> bool {
        let is_related = |ty| self.is_related(ty, place);
        let is_helped = self.plan.helped_by_arrival >> place & 1 == 1;
        let is_spared = |deed: &Deed| match deed {
            Deed::Insert(novelty) | Deed::InsertLogical(novelty) => !(is_helped && is_related(novelty.ty)),
            Deed::Delete(slot) | Deed::Modify(slot, ..) => self.branch.elements.iter().any(|element| {
                matches!(element, Element::Fact(matcher) if matcher.slot == *slot
                    && matches!(self.form[matcher.pattern].ty, Type::Record(ty) if !is_related(ty)))
            }),
        };
        deeds.iter().all(is_spared)
    }
}
