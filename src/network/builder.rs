//! From sources to a network: rules, their shared prefixes, and queries.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::conduct::{Circumstances, Conduct};
use super::direct::{self, DirectPlan, GateId, Warehouse};
use super::nodes::{Layout, Required, TooLarge, Workshop};
use super::plan::{Segment, memories_of};
use super::prefixes::{Fork, Prefixes};
use super::{
    Action, Alpha, BranchId, BranchPlan, GroupId, Network, NodeKind, Roster, RulePlan, SegmentId, Tuning, Variables,
};
use crate::diag::{Diagnostic, Sources, Span};
use crate::eval::{Block, Compiler, Operand};
use crate::model::{Effect, Expr, ExprKind, Program, Query, Rule, Salience, VarId};
use crate::pattern::{self, Branch, Element, Form, PatternId, QueryFormId};
use crate::sets::{self, ValueSet};
use crate::value::{Type, TypeId};

impl Network {
    /// Compiles a checked program. Fails only on what is too large, and on query parameters read before they are bound.
    pub(crate) fn new(sources: Sources, program: Program, tuning: Tuning) -> Result<Self, Vec<Diagnostic>> {
        let form = pattern::lower(&program)?;
        let mut builder = Builder::new(&program, &form, tuning);
        let mut rules = Vec::with_capacity(program.rules.len());
        for rule in 0..program.rules.len() {
            rules.push(builder.rule(rule)?);
        }
        let queries = form.queries().zip(&program.queries).map(|(id, query)| builder.query(id, query));
        let queries: Vec<_> = queries.collect::<Result<_, _>>()?;
        builder.put_in_reserve(&queries);
        builder.judge_conduct(&rules);
        let turns = builder.deal_turns(&rules);
        let Builder { workshop, warehouse, segments, branches, groups, unconditional, logical_types, .. } = builder;
        let Workshop { mut compiler, memories, outlets, .. } = workshop;
        let alpha = Alpha::new(&mut compiler, &program.schema, &form, outlets, &memories, tuning);
        let roster = Roster::new(&mut compiler, (&program.schema, &form), &alpha, &branches, tuning);
        let stores = warehouse.finish(form.patterns.len());
        let executable = Arc::new(compiler.finish());
        Ok(Self {
            sources,
            program,
            form,
            tuning,
            executable,
            alpha,
            memories,
            stores,
            roster,
            segments,
            branches,
            rules,
            queries,
            groups,
            turns,
            unconditional,
            logical_types,
        })
    }
}

/// The state of a branch at the end of one of its segments.
#[derive(Clone, Default)]
struct Stem {
    segment: Option<SegmentId>,
    elements: usize,
    width: u32,
    required: Required,
}

struct Builder<'a> {
    program: &'a Program,
    workshop: Workshop<'a>,
    warehouse: Warehouse<'a>,
    prefixes: Prefixes<'a>,
    /// By the trie's node at which they end.
    shared: HashMap<usize, Stem>,
    gates: HashMap<usize, Option<GateId>>,
    segments: Vec<Segment>,
    branches: Vec<BranchPlan>,
    groups: IndexSet<String>,
    activation_groups: IndexSet<&'a str>,
    unconditional: Vec<BranchId>,
    logical_types: Vec<bool>,
}

impl<'a> Builder<'a> {
    fn new(program: &'a Program, form: &'a Form, tuning: Tuning) -> Self {
        let enabled = || program.rules.iter().zip(&form.rules).filter(|(rule, _)| rule.attributes.enabled);
        let branches = enabled().map(|(_, form)| form.branches.len()).sum();
        let sharing = enabled().flat_map(|(rule, form)| {
            // A logical fact lasts as long as its match keeps its identity, and that must not depend on another rule.
            let shares = tuning.shared_prefixes && !rule.gist.inserts_logically;
            form.branches.iter().map(move |branch| shares.then_some(branch))
        });
        Self {
            program,
            workshop: Workshop::new(Compiler::new(program), form, tuning),
            warehouse: Warehouse::new(program, form.patterns.len(), tuning),
            prefixes: Prefixes::new(sharing, branches),
            shared: HashMap::new(),
            gates: HashMap::new(),
            segments: Vec::with_capacity(branches),
            branches: Vec::with_capacity(branches),
            groups: IndexSet::from(["MAIN".to_owned()]),
            activation_groups: IndexSet::new(),
            unconditional: Vec::new(),
            logical_types: vec![program.equal_facts_merge; program.schema.iter().count()],
        }
    }

    fn rule(&mut self, index: usize) -> Result<RulePlan, Vec<Diagnostic>> {
        let rule = &self.program.rules[index];
        let attributes = &rule.attributes;
        let (logical, mut salience_reads, mut needs_code) = (rule.gist.inserts_logically, BTreeSet::new(), false);
        for statement in rule.action.iter().filter(|_| logical) {
            statement.walk_exprs(&mut |expr| self.note_logical(expr));
        }
        let (salience, computed_salience) = match &attributes.salience {
            Salience::Fixed(salience) => (*salience, None),
            Salience::Computed(salience) => {
                salience.walk(&mut |expr| salience_reads.extend(variable(expr)));
                (0, Some(self.workshop.compiler.operand(salience)))
            }
        };
        let group = attributes.agenda_group.as_ref().map(|name| self.groups.insert_full(name.clone()).0);
        let (group, first) = (group.map_or(GroupId::MAIN, |place| GroupId(place as u32)), self.branches.len() as u32);
        for branch in self.workshop.form.rules[index].branches.iter().filter(|_| attributes.enabled) {
            let (action, salience_variables) =
                (self.action(rule, branch), self.variables(rule, branch, &salience_reads));
            needs_code |= matches!(action, Action::Code(_));
            self.branch((index, logical), group, branch, (action, salience_variables))
                .map_err(|TooLarge| too_large(rule.name_span))?;
        }
        Ok(RulePlan {
            branches: first..self.branches.len() as u32,
            action: if needs_code { self.workshop.compiler.block(&rule.action) } else { Block::default() },
            cost: Block::cost(&rule.action),
            salience,
            computed_salience,
            group,
            activation_group: attributes
                .activation_group
                .as_deref()
                .map(|name| self.activation_groups.insert_full(name).0 as u32),
            period: attributes.period.is_bounded().then(|| Box::new(attributes.period)),
            no_loop: attributes.no_loop,
            lock_on_active: attributes.lock_on_active,
            auto_focus: attributes.auto_focus,
            logical,
        })
    }

    /// If the expression is an `insertLogical`, notes the types that it may insert.
    fn note_logical(&mut self, expr: &Expr) {
        let ExprKind::Effect(Effect::InsertLogical, operands) = &expr.kind else { return };
        let schema = &self.program.schema;
        for (id, ..) in schema.iter() {
            self.logical_types[id.index()] |= operands.iter().any(|fact| match fact.ty {
                Type::Record(declared) => schema.extends(id, declared),
                _ => id == TypeId::WRAPPER || fact.ty == Type::OBJECT,
            });
        }
    }

    fn action(&mut self, rule: &Rule, branch: &'a Branch) -> Action {
        let deeds = self.workshop.tuning.deeds.then(|| self.workshop.compiler.deeds(&rule.action, &branch.bindings));
        deeds.flatten().map(Action::Deeds).unwrap_or_else(|| {
            let mut reads = BTreeSet::new();
            rule.action.iter().for_each(|statement| statement.walk_exprs(&mut |expr| reads.extend(variable(expr))));
            Action::Code(self.variables(rule, branch, &reads))
        })
    }

    fn variables(&mut self, rule: &Rule, branch: &Branch, reads: &BTreeSet<VarId>) -> Variables {
        let compile = |&variable: &VarId| match &branch.bindings[variable.index()] {
            Some(value) => (variable, self.workshop.compiler.operand(value)),
            // A local, or a binding of another branch. It must not show what an earlier firing left in the frame.
            None => (variable, Operand::Constant(rule.variables[variable.index()].ty.zero())),
        };
        reads.iter().map(compile).collect()
    }

    fn branch(
        &mut self,
        (rule, logical): (usize, bool),
        group: GroupId,
        branch: &'a Branch,
        (action, salience_variables): (Action, Variables),
    ) -> Result<(), TooLarge> {
        let id = BranchId(self.branches.len() as u32);
        let mut stem = Stem::default();
        let attributes = &self.program.rules[rule].attributes;
        let forks = self.prefixes.forks(id);
        for &Fork { node, elements: end, .. } in &forks {
            if !self.shared.contains_key(&node) {
                self.extend(&mut stem, &branch.elements[..end], None)?;
                self.shared.insert(node, stem.clone());
            }
            stem.clone_from(&self.shared[&node]);
        }
        let leaf = self.extend(&mut stem, &branch.elements, Some(id))?;
        let form = self.workshop.form;
        if stem.required.len() > 1 {
            stem.required.sort_by_cached_key(|&(_, pattern)| std::cmp::Reverse(rarity(form, pattern)));
        }
        let needs_every_change = attributes.lock_on_active
            || attributes.auto_focus
            || attributes.activation_group.is_some()
            || matches!(attributes.salience, Salience::Computed(_));
        let direct = if needs_every_change { None } else { self.direct(branch, &forks, logical || attributes.no_loop) };
        match (&direct, stem.required.first()) {
            (Some(plan), _) => self.warehouse.watch(plan.places[usize::from(plan.by_rarity[0].0)].store, id),
            (None, Some(&(memory, _))) => self.workshop.memories[memory.0 as usize].watchers.push(id),
            (None, None) => self.unconditional.push(id),
        }
        let fact_slot =
            |element: &Element| if let Element::Fact(matcher) = element { Some(matcher.slot) } else { None };
        let eager = needs_every_change || (logical && matches!(branch.elements[..], [Element::Fact(_)]));
        let mut fact_slots = Vec::with_capacity(branch.elements.len());
        fact_slots.extend(branch.elements.iter().filter_map(fact_slot));
        self.branches.push(BranchPlan {
            rule,
            group,
            turn: 0,
            leaf,
            direct,
            required: stem.required.iter().map(|&(memory, _)| memory).collect(),
            eager,
            action,
            conduct: Conduct::default(),
            salience_variables,
            fact_slots: fact_slots.into(),
        });
        Ok(())
    }

    /// A branch that `follows_matches` must know which old match a new one replaces. Directly it knows that only of a
    /// match that rests on nothing but its own facts.
    fn direct(&mut self, branch: &'a Branch, forks: &[Fork], follows_matches: bool) -> Option<DirectPlan> {
        let is_flat = branch.elements.iter().all(|element| matches!(element, Element::Fact(_) | Element::Test(_)));
        let is_possible = self.workshop.tuning.direct && (is_flat || !follows_matches);
        is_possible.then(|| self.gated_plan(&branch.elements, forks))?
    }

    /// A plan for some elements, behind the gate at the last of the forks that is worth one.
    fn gated_plan(&mut self, elements: &'a [Element], forks: &[Fork]) -> Option<DirectPlan> {
        let Workshop { compiler, form, tuning, .. } = &mut self.workshop;
        let mut plan = direct::plan(&mut self.warehouse, compiler, form, elements, |id| rarity(form, id))?;
        let facts = |fork: &Fork| elements[..fork.elements].iter().filter(|e| matches!(e, Element::Fact(_))).count();
        if let Some(last) = forks.iter().rposition(|fork| fork.users >= tuning.gate_from as usize && facts(fork) > 1) {
            let Fork { node, elements: end, .. } = forks[last];
            if !self.gates.contains_key(&node) {
                let gate = self.gated_plan(&elements[..end], &forks[..last]).map(|plan| self.warehouse.add_gate(plan));
                self.gates.insert(node, gate);
            }
            self.gates[&node].into_iter().for_each(|gate| self.warehouse.put_behind(&mut plan, gate));
        }
        Some(plan)
    }

    /// Puts the memories that only direct branches read in reserve.
    fn put_in_reserve(&mut self, queries: &[SegmentId]) {
        let Workshop { memories, outlets, form, .. } = &mut self.workshop;
        for ((pattern, _), outlet) in form.patterns().zip(outlets) {
            for memory in &outlet.memories {
                let memory = &mut memories[memory.0 as usize];
                memory.reserve = self.warehouse.find(pattern, &memory.listens);
            }
        }
        let others = self.branches.iter().filter(|branch| branch.direct.is_none()).map(|branch| branch.leaf);
        for memory in others.chain(queries.iter().copied()).flat_map(|last| memories_of(&self.segments, last)) {
            memories[memory.0 as usize].reserve = None;
        }
    }

    fn judge_conduct(&mut self, rules: &[RulePlan]) {
        let (schema, form, logical_types) = (&self.program.schema, self.workshop.form, &self.logical_types[..]);
        for (rule, branches) in rules.iter().zip(&form.rules).filter(|_| self.workshop.tuning.lagging) {
            for (id, branch) in rule.branches.clone().zip(&branches.branches) {
                let BranchPlan { direct: Some(plan), action, conduct, .. } = &mut self.branches[id as usize] else {
                    continue;
                };
                *conduct = Circumstances { schema, form, logical_types, rule, branch, plan }.conduct(action);
            }
        }
    }

    /// Orders each group by salience, and then as the rules were loaded.
    fn deal_turns(&mut self, rules: &[RulePlan]) -> Vec<Vec<BranchId>> {
        let mut order: Vec<_> = (0..self.branches.len()).collect();
        order.sort_by_key(|&branch| std::cmp::Reverse(rules[self.branches[branch].rule].salience));
        let mut turns = vec![Vec::new(); self.groups.len()];
        for branch in order {
            let group = &mut turns[self.branches[branch].group.0 as usize];
            self.branches[branch].turn = group.len() as u32;
            group.push(BranchId(branch as u32));
        }
        turns
    }

    /// Adds a segment for the elements that the stem has not had yet. It ends the branch, or else forks.
    fn extend(
        &mut self,
        stem: &mut Stem,
        elements: &[Element],
        branch: Option<BranchId>,
    ) -> Result<SegmentId, TooLarge> {
        let mut layout = Layout::new(&mut self.workshop, stem.segment.is_none(), elements.len() - stem.elements);
        stem.width = layout.chain(&elements[stem.elements..], stem.width)?;
        stem.elements = elements.len();
        stem.required.append(&mut layout.required);
        let nodes = layout.finish(if branch.is_some() { NodeKind::Match } else { NodeKind::Fork }, stem.width);
        let id = SegmentId(self.segments.len() as u32);
        self.segments.push(Segment { parent: stem.segment.replace(id), nodes, branch });
        Ok(id)
    }

    fn query(&mut self, id: QueryFormId, query: &Query) -> Result<SegmentId, Vec<Diagnostic>> {
        let parameters = query.parameters as u32;
        let mut layout = Layout::new(&mut self.workshop, true, 1);
        let arguments = (0..parameters).map(|slot| Operand::Slot(VarId(slot))).collect();
        layout.call(id, arguments, &query.columns, parameters, false).map_err(|TooLarge| too_large(query.span))?;
        let nodes = layout.finish(NodeKind::Rows, parameters + query.columns.len() as u32);
        self.segments.push(Segment { parent: None, nodes, branch: None });
        Ok(SegmentId(self.segments.len() as u32 - 1))
    }
}

/// A guess at how seldom a pattern has a fact. A sleeping branch watches the one that is likeliest to stay empty.
fn rarity(form: &Form, pattern: PatternId) -> usize {
    let is_point = |set: &ValueSet| set.ranks().all(|ranks| ranks.start() == ranks.end()) && !set.has_null();
    let of_block = |block: &sets::Block| block.sets().iter().map(|(_, set)| if is_point(set) { 3 } else { 1 }).sum();
    form[pattern].region.blocks().iter().map(of_block).min().unwrap_or(usize::MAX / 2) + form[pattern].residue.len()
}

fn variable(expr: &Expr) -> Option<VarId> {
    if let ExprKind::Var(variable) = expr.kind { Some(variable) } else { None }
}

fn too_large(span: Span) -> Vec<Diagnostic> {
    let error = Diagnostic::error("too-large", span, "the conditions are too large, with the queries that they call");
    vec![error.with_help("call fewer queries from within queries")]
}
