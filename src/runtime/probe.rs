//! The real matcher without an agenda or actions, on which the verifier replays its witnesses.

use std::sync::Arc;

use super::graph::Source;
use super::propagate::Culprit;
use super::{Engine, Limits, RunError};
use crate::model::GlobalId;
use crate::network::{BranchId, Network};
use crate::value::{self, Data, Record, Value};

/// Tells which facts of a small memory a rule matches. Its cost does not grow with the number of rules.
pub(crate) struct Probe {
    engine: Engine,
    facts: Vec<Value>,
}

impl Probe {
    /// Conditions may call functions that never end, and loading must not hang on them.
    const FUEL: u64 = 200_000;
    const MEMORY: usize = 64 << 20;

    pub(crate) fn new(network: &Arc<Network>) -> Self {
        let mut engine = Engine::new(network);
        engine.set_limits(Limits::default().fuel(Self::FUEL).memory(Self::MEMORY));
        engine.state.machine.surroundings.withheld = true;
        Self { engine, facts: Vec::new() }
    }

    /// Replaces the memory.
    pub(crate) fn load(&mut self, facts: &[Record], globals: &[(GlobalId, Data)]) -> Result<(), RunError> {
        self.engine.reset();
        self.engine.state.retire_direct();
        self.facts.clear();
        self.engine.begin()?;
        let Engine { network, state } = &mut self.engine;
        for (global, data) in globals {
            let place = global.0 as usize;
            state.machine.globals[place] = value::import(&mut state.machine, data, &network.program.globals[place].ty)?;
        }
        for record in facts {
            let fact = value::import_record(&mut state.machine, record)?;
            state.insert(network, fact);
            self.facts.push(fact);
        }
        state.guarded(network, |state| state.apply_changes(network, false))?;
        // The pattern that failed may be some other rule's. If not, the rule has no match, which proves nothing.
        state.workspace.mishap = None;
        Ok(())
    }

    /// For each match of the rule, the places of its facts in the memory.
    pub(crate) fn matches(&mut self, rule: usize) -> Result<Vec<Vec<usize>>, RunError> {
        self.engine.begin()?;
        let Engine { network, state } = &mut self.engine;
        let mut matches = Vec::new();
        for branch in network.rules[rule].branches.clone().map(BranchId) {
            let plan = &network[branch];
            state.workspace.culprit = Culprit::Branch(branch);
            let rows = state
                .guarded(network, |state| state.run_once(network, plan.leaf, Source::Nothing, &plan.fact_slots))?;
            let place = |fact: &Value| self.facts.iter().position(|own| own == fact);
            matches.extend(rows.iter().map(|row| row.iter().filter_map(place).collect()));
        }
        state.report_mishap(network)?;
        Ok(matches)
    }
}
