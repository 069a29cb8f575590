//! Drools' equality mode, in which an object stands for the fact that it equals.

use super::engine::State;
use super::facts::as_record;
use crate::network::Network;
use crate::value::{self, FactKey, Value};

impl State {
    /// Inserts a value as the application or an action does. An equal fact stays in its place, unless it is logical.
    #[inline]
    pub(super) fn state_fact(&mut self, network: &Network, value: Value) -> FactKey {
        if network.program.equal_facts_merge
            && self.facts.find(&self.machine.heap, value).is_none()
            && let Some(key) = self.equal_fact(network, value)
        {
            if !self.facts.is_logical(key) {
                return key;
            }
            self.delete(key);
        }
        self.insert(network, value)
    }

    /// The fact that an action means by a value.
    #[inline]
    pub(super) fn fact_meant(&mut self, network: &Network, value: Value) -> Option<FactKey> {
        self.facts.find(&self.machine.heap, value).or_else(|| self.equal_fact(network, value))
    }

    #[cold]
    fn equal_fact(&mut self, network: &Network, value: Value) -> Option<FactKey> {
        let heap = &mut self.machine.heap;
        let record = network.program.equal_facts_merge.then(|| as_record(heap, value))?;
        self.facts.find_equal(heap, record, value::hash(heap, Value::Record(record)))
    }
}
