//! Running the action of the match that is in the slots, and making the changes that it asks for.

use super::engine::State;
use crate::eval::{Deed, Request};
use crate::network::{Action, BranchPlan, Conduct, GroupId, Network, RulePlan};
use crate::value::{Fault, Value};

impl State {
    /// A failed action keeps its effects so far. The facts that it supports are left in `self.supported`.
    #[inline(always)]
    pub(super) fn act(&mut self, network: &Network, branch: &BranchPlan, rule: &RulePlan) -> Result<(), Fault> {
        self.machine.burn(rule.cost)?;
        match &branch.action {
            Action::Deeds(deeds) => {
                for deed in deeds {
                    self.do_deed(network, deed, branch.conduct)?;
                }
                Ok(())
            }
            Action::Code(variables) => {
                let result = self.propagation(network).bind(variables);
                let result = result.and_then(|()| self.machine.in_action(|machine| rule.action.run(machine)));
                self.carry_out_requests(network);
                result
            }
        }
    }

    #[inline(always)]
    fn do_deed(&mut self, network: &Network, deed: &Deed, conduct: Conduct) -> Result<(), Fault> {
        match deed {
            Deed::Insert(novelty) => {
                let record = novelty.make(&mut self.machine)?;
                match conduct.never_modifies {
                    true => self.insert_promptly(network, record, novelty.ty)?,
                    false => self.insert_later(network, record, novelty.ty),
                }
            }
            Deed::InsertLogical(novelty) => {
                let record = novelty.make(&mut self.machine)?;
                self.insert_logical(Value::Record(record));
            }
            Deed::Delete(slot) => self.delete_meant(network, self.machine.slot(*slot))?,
            Deed::Modify(slot, writes, fields) => {
                let fact = self.machine.slot(*slot);
                let Value::Record(record) = fact else { return Err(no_fact()) };
                let result = writes.apply(&mut self.machine, record);
                if let Some(key) = self.fact_meant(network, fact) {
                    self.modify(key, fields.clone());
                }
                result?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn delete_meant(&mut self, network: &Network, fact: Value) -> Result<(), Fault> {
        match self.fact_meant(network, fact) {
            Some(key) => self.delete(key),
            None if fact == Value::Null => return Err(no_fact()),
            None => {}
        }
        Ok(())
    }

    #[inline(never)]
    fn insert_logical(&mut self, fact: Value) {
        if let Some((key, is_new)) = self.facts.insert_logical(&mut self.machine.heap, fact) {
            self.supported.push(key);
            if is_new {
                self.tell_inserted(key);
            }
        }
    }

    #[inline(never)]
    fn carry_out_requests(&mut self, network: &Network) {
        let mut requests = std::mem::take(&mut self.machine.requests);
        for request in requests.drain(..) {
            match request {
                Request::Insert(fact) => _ = self.state_fact(network, fact),
                Request::InsertLogical(fact) => self.insert_logical(fact),
                Request::Modify(fact, fields) => {
                    if let Some(key) = self.fact_meant(network, fact) {
                        self.modify(key, fields);
                    }
                }
                Request::Delete(fact) => _ = self.delete_meant(network, fact),
                Request::Focus(name) => self.focus_by_name(network, name),
                Request::Halt => self.halted = true,
            }
        }
        self.machine.requests = requests;
    }

    /// A group without rules would lose the focus again at once.
    fn focus_by_name(&mut self, network: &Network, name: Value) {
        if let Value::Str(name) = name
            && let Some(group) = network.groups.get_index_of(self.machine.heap.str(name))
        {
            self.focus(GroupId(group as u32));
        }
    }
}

#[cold]
fn no_fact() -> Fault {
    Fault::new("null cannot be a fact")
}
