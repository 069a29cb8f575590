//! From a snapshot to an engine.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::HashMap;

use super::outline;
use crate::network::{BranchId, GroupId, Network};
use crate::pattern::FieldMask;
use crate::runtime::engine::State;
use crate::runtime::graph::{SegmentRef, Supported, TupleId};
use crate::runtime::snapshot::format::{Rebuilt, SavedMatch, SavedRule, Snapshot, SnapshotError, address};
use crate::runtime::{Engine, RunError};
use crate::value::{FactKey, Value};

/// A logical fact, and how many restored matches support it.
type Beliefs = HashMap<u64, (FactKey, u32)>;

fn add_support(beliefs: &mut Beliefs, number: u64) -> Option<FactKey> {
    let (key, supports) = beliefs.get_mut(&number)?;
    *supports += 1;
    Some(*key)
}

impl Engine {
    /// Fills an engine that is new.
    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.begin()?;
        let (network, state) = (&*self.network, &mut self.state);
        let mut rebuilt = Rebuilt::new(&snapshot.objects, &mut state.machine);
        state.restore_globals(network, snapshot, &mut rebuilt);
        let facts: Vec<_> = snapshot.facts.iter().map(|fact| rebuilt.value(fact.value)).collect();
        let known = known_rules(network, snapshot, &mut rebuilt);
        state.machine.heap.ensure_room(0).map_err(RunError::from)?;
        rebuilt.check()?;

        let mut beliefs = state.replay(network, snapshot, &facts, &rebuilt);
        state.catch_up(network)?;
        let all_found = state.restore_matches(network, &known, &rebuilt, &mut beliefs)?;
        let no_new_rule =
            known.iter().zip(&network.rules).all(|(saved, rule)| saved.is_some() || rule.branches.is_empty());
        if all_found && no_new_rule {
            // A condition that fails has cost no match, and the session that was saved has reported it.
            state.workspace.mishap = None;
        }
        state.report_mishap(network)?;
        state.restore_focus(network, snapshot, &known);
        state.restore_lingering(network, &known, &mut beliefs);
        state.restore_beliefs(beliefs);
        Ok(state.settle(network, None)?)
    }
}

/// By rule, what the snapshot has under its name. Notes the saved matches that a changed rule has no place for.
fn known_rules<'a>(network: &Network, snapshot: &'a Snapshot, rebuilt: &mut Rebuilt<'_>) -> Vec<Option<&'a SavedRule>> {
    // Rules of different packages may share a name.
    let mut by_name = HashMap::<&str, VecDeque<_>>::new();
    snapshot.rules.iter().for_each(|saved| by_name.entry(&saved.name).or_default().push_back(saved));
    let mut known = Vec::new();
    for (rule, plan) in network.program.rules.iter().zip(&network.rules) {
        let saved =
            by_name.get_mut(rule.name.as_str()).filter(|_| rule.attributes.enabled).and_then(VecDeque::pop_front);
        for branch in saved.iter().flat_map(|saved| &saved.branches).filter(|branch| !branch.matches.is_empty()) {
            let now = plan.branches.clone().nth(branch.place).map(|id| outline(network, BranchId(id)).1);
            if now.as_ref() != Some(&branch.outline) {
                rebuilt.misfit(format!(
                    "the rule {:?} has saved matches of ({}), and {}; give it a new name to have it start afresh",
                    rule.name,
                    branch.outline.join(", "),
                    now.map_or("that branch is gone".to_owned(), |now| format!("now matches ({})", now.join(", "))),
                ));
            }
        }
        known.push(saved);
    }
    known
}

impl State {
    fn restore_globals(&mut self, network: &Network, snapshot: &Snapshot, rebuilt: &mut Rebuilt<'_>) {
        let globals = &network.program.globals;
        for (name, item) in &snapshot.globals {
            let holder = || format!("the global `{name}`");
            match globals.iter().position(|global| global.name == *name) {
                Some(place) => {
                    self.machine.globals[place] =
                        rebuilt.fit(&mut self.machine.heap, *item, &globals[place].ty, holder);
                }
                None => rebuilt.misfit(format!("{} is no longer declared", holder())),
            }
        }
    }

    /// Inserts and modifies the facts, each at its own time. Returns the logical ones, which are stated for now.
    fn replay(&mut self, network: &Network, snapshot: &Snapshot, values: &[Value], rebuilt: &Rebuilt<'_>) -> Beliefs {
        let mut events = Vec::new();
        for (fact, &value) in snapshot.facts.iter().zip(values) {
            events.push((fact.number, fact, value, None));
            events.extend(fact.changes.iter().map(|change| (change.time, fact, value, Some(change))));
        }
        events.sort_unstable_by_key(|&(time, ..)| time);
        let mut beliefs = Beliefs::new();
        for (time, fact, value, change) in events {
            self.facts.clock = time - 1;
            match change.zip(self.facts.find(&self.machine.heap, value)) {
                Some((change, key)) => {
                    let mask = |members: &Vec<usize>| {
                        members.iter().filter_map(|&member| rebuilt.field(fact.value, member)).collect()
                    };
                    self.modify(key, change.fields.as_ref().map_or_else(FieldMask::everything, mask));
                }
                None => {
                    let key = self.insert(network, value);
                    beliefs.extend(fact.logical.then_some((fact.number, (key, 0))));
                }
            }
        }
        self.facts.clock = snapshot.clock;
        beliefs
    }

    /// Leaves the known rules only the matches that were saved, and says whether all of those still hold.
    fn restore_matches(
        &mut self,
        network: &Network,
        known: &[Option<&SavedRule>],
        rebuilt: &Rebuilt<'_>,
        beliefs: &mut Beliefs,
    ) -> Result<bool, RunError> {
        let places: HashMap<_, _> =
            rebuilt.nodes.iter().zip(0..).map(|(&node, place)| (address(node), place)).collect();
        let mut missing: usize =
            known.iter().flatten().flat_map(|rule| &rule.branches).map(|saved| saved.matches.len()).sum();
        for (branch, leaf) in self.graph.leaves().collect::<BTreeMap<_, _>>() {
            let (Some(saved), rule) = (known[network[branch].rule], &network.rules[network[branch].rule]) else {
                continue;
            };
            let place = (branch.0 - rule.branches.start) as usize;
            let saved =
                saved.branches.iter().find(|saved| saved.place == place).map_or(&[][..], |saved| &saved.matches);
            let found = self.find_matches(leaf, saved, |value| places.get(&address(value)).copied());
            missing -= found.len();
            self.reinstate(network, branch, found, rule.logical.then_some(&mut *beliefs))?;
        }
        Ok(missing == 0)
    }

    /// Matching has let every `auto-focus` rule take the focus. Only the new ones may keep it.
    fn restore_focus(&mut self, network: &Network, snapshot: &Snapshot, known: &[Option<&SavedRule>]) {
        let agenda = &mut self.graph.agenda;
        agenda.focus.clear();
        for group in snapshot.focus.iter().filter_map(|name| network.groups.get_index_of(name)) {
            agenda.push_focus(GroupId(group as u32));
        }
        let is_on_top = snapshot.focus.last().is_none_or(|name| network.groups.contains(name));
        agenda.active_since = snapshot.active_since.filter(|_| is_on_top);
        for (branch, leaf) in self.graph.leaves().collect::<BTreeMap<_, _>>() {
            let (is_new, rule) = (known[network[branch].rule].is_none(), &network.rules[network[branch].rule]);
            if is_new && rule.auto_focus && self.graph.resting(self.graph.segments[leaf].last).next().is_some() {
                self.focus(rule.group);
            }
        }
    }

    /// Pairs saved matches with those that the branch has now, and takes the others off the agenda.
    fn find_matches<'a>(
        &mut self,
        leaf: SegmentRef,
        saved: &'a [SavedMatch],
        place: impl Fn(Value) -> Option<usize>,
    ) -> Vec<(TupleId, &'a SavedMatch)> {
        // A list may hold one record twice, which gives two matches of the same parts.
        let mut wanted = HashMap::<_, Vec<_>>::new();
        saved.iter().enumerate().for_each(|(turn, saved)| wanted.entry(&saved.parts[..]).or_default().push(turn));
        let present: Vec<_> = self.graph.resting(self.graph.segments[leaf].last).collect();
        let mut found = vec![None; saved.len()];
        for &tuple in present.iter().rev() {
            let turns = if wanted.is_empty() { None } else { wanted.get_mut(&self.parts(tuple, &place)[..]) };
            match turns.and_then(Vec::pop) {
                Some(turn) => found[turn] = Some(tuple),
                None => self.graph.dismiss(tuple),
            }
        }
        found.into_iter().zip(saved).filter_map(|(tuple, saved)| Some((tuple?, saved))).collect()
    }

    /// Gives matches their logical facts, and queues those that wait in their old order.
    fn reinstate(
        &mut self,
        network: &Network,
        branch: BranchId,
        matches: Vec<(TupleId, &SavedMatch)>,
        mut beliefs: Option<&mut Beliefs>,
    ) -> Result<(), RunError> {
        for (tuple, saved) in matches {
            let support = |&number| add_support(beliefs.as_mut()?, number);
            self.replace_support(tuple, saved.supports.iter().filter_map(support).collect::<Supported>());
            if saved.waiting {
                // One at a time, since matches that are queued together go by recency.
                self.graph.stage(tuple);
                self.catch_up_with(network, branch)?;
            } else {
                self.graph.dismiss(tuple);
            }
        }
        Ok(())
    }

    /// Gives each branch the support that its dead matches left behind.
    fn restore_lingering(&mut self, network: &Network, known: &[Option<&SavedRule>], beliefs: &mut Beliefs) {
        for (saved, rule) in known.iter().zip(&network.rules).filter(|(_, rule)| rule.logical) {
            for saved in saved.iter().flat_map(|saved| &saved.branches) {
                let Some(branch) = rule.branches.clone().nth(saved.place) else { continue };
                let leaf = self.graph.segment(network, network[BranchId(branch)].leaf);
                for key in saved.lingering.iter().filter_map(|&number| add_support(beliefs, number)) {
                    self.graph.park_support(leaf, key);
                }
            }
        }
    }

    /// Makes facts logical again, and deletes those that no match supports any more.
    fn restore_beliefs(&mut self, beliefs: Beliefs) {
        let mut beliefs: Vec<_> = beliefs.into_iter().collect();
        beliefs.sort_unstable();
        for (_, (key, supports)) in beliefs {
            if !self.facts.set_support(key, supports) {
                self.delete(key);
            }
        }
    }
}
