//! Laying out the nodes of one segment, and the memories that they read.

use indexmap::IndexSet;
use smallvec::SmallVec;

use super::alpha::Outlet;
use super::index::{Axis, Indexing, Packing};
use super::{Bounds, Filter, Input, Key, MemoryId, MemoryPlan, Node, NodeKind, Tuning, Verdict};
use crate::eval::{Compiler, Operand, Test};
use crate::model::{Expr, VarId};
use crate::pattern::{Element, FieldMask, Form, Join, Matcher, PatternId, QueryFormId, move_slots};
use crate::value::{Type, Value};

/// Each call of a query gets its own copy of the query's nodes, so nested calls multiply.
const MOST_NODES: usize = 200_000;
/// The most nodes in all the copies of queries in a network.
const MOST_COPIED_NODES: usize = 2_000_000;
/// Laying out subnetworks and calls recurses this far.
const DEEPEST: usize = 200;

/// A segment has more nodes than it may, or nests too deep.
pub(super) struct TooLarge;

/// What two inputs must agree on to share a memory.
#[derive(PartialEq, Eq, Hash)]
struct MemoryIdentity {
    pattern: PatternId,
    listens: FieldMask,
    key: Vec<(Expr, Packing)>,
    bounds: Vec<(Expr, Axis)>,
    blocks: bool,
}

/// What all segments of a network are built with.
pub(super) struct Workshop<'a> {
    pub(super) compiler: Compiler<'a>,
    pub(super) form: &'a Form,
    pub(super) tuning: Tuning,
    pub(super) memories: Vec<MemoryPlan>,
    /// By pattern.
    pub(super) outlets: Vec<Outlet>,
    identities: IndexSet<MemoryIdentity, foldhash::fast::RandomState>,
    copied_nodes: usize,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(compiler: Compiler<'a>, form: &'a Form, tuning: Tuning) -> Self {
        let outlets = form.patterns().map(|_| Outlet::default()).collect();
        let memories = Vec::with_capacity(form.patterns.len());
        let identities = IndexSet::with_capacity_and_hasher(form.patterns.len(), Default::default());
        Self { compiler, form, tuning, memories, outlets, identities, copied_nodes: 0 }
    }

    fn input(&mut self, matcher: &Matcher, quantified: bool) -> Input {
        let indexing = match self.tuning.join_indexes {
            true => Indexing::of(&matcher.joins),
            false => Indexing { tested: matcher.joins.iter().collect(), ..Indexing::default() },
        };
        let tests = self.tests(indexing.tested.iter().copied(), matcher);
        let own = |join: &Join| {
            let mut own = join.own.clone();
            move_slots(&mut own, matcher.slot, VarId(0));
            own
        };
        let identity = MemoryIdentity {
            pattern: matcher.pattern,
            listens: matcher.listens.clone(),
            key: indexing.keyed.iter().map(|&(join, packing)| (own(join), packing)).collect(),
            bounds: indexing.bounded.iter().map(|&(join, axis)| (own(join), axis)).collect(),
            blocks: quantified && !tests.is_empty(),
        };
        let memory = self.memory(identity, matcher);
        Input {
            memory,
            may_wrap: self.memories[memory.0 as usize].may_wrap,
            key: Key::new(&mut self.compiler, indexing.keyed.iter().map(|&(join, packing)| (&join.other, packing))),
            bounds: Bounds::new(
                &mut self.compiler,
                indexing.bounded.iter().map(|&(join, axis)| (&join.other, axis)),
                false,
            ),
            tests,
        }
    }

    fn memory(&mut self, identity: MemoryIdentity, matcher: &Matcher) -> MemoryId {
        let (place, is_new) = self.identities.insert_full(identity);
        let (id, identity) = (MemoryId(place as u32), &self.identities[place]);
        if is_new {
            self.outlets[identity.pattern.index()].memories.push(id);
            self.memories.push(MemoryPlan {
                listens: identity.listens.clone(),
                may_wrap: !matches!(self.form[identity.pattern].ty, Type::Record(_)),
                key: Key::new(&mut self.compiler, identity.key.iter().map(|(expr, packing)| (expr, *packing))),
                bounds: Bounds::new(&mut self.compiler, identity.bounds.iter().map(|(expr, axis)| (expr, *axis)), true),
                blocks: identity.blocks,
                watchers: Vec::new(),
                reserve: None,
                owner: matcher.span,
            });
        }
        id
    }

    fn tests<'j>(&mut self, joins: impl Iterator<Item = &'j Join>, matcher: &Matcher) -> Box<[Test]> {
        self.compiler.reserve(matcher.slot);
        let mut tests: Vec<_> =
            joins.map(|join| self.compiler.comparison(join.comparison, &join.own, &join.other)).collect();
        tests.extend(self.compiler.tests(&matcher.residue));
        tests.into()
    }

    fn filter(&mut self, matcher: &Matcher) -> Filter {
        let mut own = self.form[matcher.pattern].residue.clone();
        own.iter_mut().for_each(|test| move_slots(test, VarId(0), matcher.slot));
        let own = self.compiler.tests(&own);
        Filter {
            pattern: matcher.pattern,
            tests: own.into_iter().chain(self.tests(matcher.joins.iter(), matcher)).collect(),
        }
    }
}

/// The nodes of one segment, as they are laid out.
pub(super) struct Layout<'a, 'w> {
    workshop: &'w mut Workshop<'a>,
    nodes: Vec<Node>,
    /// The calls whose queries are being laid out, with their places. A recursive call leads back into the same copy.
    calls: Vec<(QueryFormId, u32)>,
    /// Each recursive call, and the call that it leads back to.
    recursions: Vec<(u32, u32)>,
    depth: usize,
    /// Whether the segment has no parent.
    is_root: bool,
    /// The memories that must have a fact for a tuple to get through.
    pub(super) required: Required,
}

pub(super) type Required = SmallVec<[(MemoryId, PatternId); 4]>;

impl<'a, 'w> Layout<'a, 'w> {
    /// `elements` is how many will be laid out in a row. Most take one node each.
    pub(super) fn new(workshop: &'w mut Workshop<'a>, is_root: bool, elements: usize) -> Self {
        Self {
            workshop,
            nodes: Vec::with_capacity(elements + 1),
            calls: Vec::new(),
            recursions: Vec::new(),
            depth: 0,
            is_root,
            required: Required::new(),
        }
    }

    /// Ends the segment with one more node.
    pub(super) fn finish(mut self, last: NodeKind, width: u32) -> Box<[Node]> {
        self.push(last, width);
        for (call, outer) in std::mem::take(&mut self.recursions) {
            if let Ok(
                [
                    Node { kind: NodeKind::Call { starts, .. }, .. },
                    Node { kind: NodeKind::Call { starts: outer, .. }, .. },
                ],
            ) = self.nodes.get_disjoint_mut([call as usize, outer as usize])
            {
                starts.clone_from(outer);
            }
        }
        self.nodes.into()
    }

    fn here(&self) -> u32 {
        self.nodes.len() as u32
    }

    fn push(&mut self, kind: NodeKind, width: u32) -> u32 {
        self.workshop.compiler.reserve(VarId(width));
        self.nodes.push(Node { kind, next: self.here() + 1, width });
        self.here() - 1
    }

    /// Lays out elements in a row, after `width` slots, and returns the slots filled at the end.
    pub(super) fn chain(&mut self, elements: &[Element], width: u32) -> Result<u32, TooLarge> {
        self.workshop.copied_nodes += if self.calls.is_empty() { 0 } else { elements.len() };
        if self.nodes.len() > MOST_NODES || self.depth > DEEPEST || self.workshop.copied_nodes > MOST_COPIED_NODES {
            return Err(TooLarge);
        }
        self.depth += 1;
        let width = elements.iter().try_fold(width, |width, element| Ok(width + self.element(element, width)?));
        self.depth -= 1;
        width
    }

    /// Returns how many slots the element fills.
    fn element(&mut self, element: &Element, width: u32) -> Result<u32, TooLarge> {
        let (kind, filled) = match element {
            Element::Fact(matcher) => {
                let input = self.input(matcher, None);
                let is_first =
                    self.is_root && self.nodes.is_empty() && input.tests.is_empty() && matcher.joins.is_empty();
                (if is_first { NodeKind::Scan(input) } else { NodeKind::Join(input) }, 1)
            }
            Element::Test(test) => (NodeKind::Test(self.workshop.compiler.test(test)), 0),
            Element::From { source, each, matcher } => {
                let source = self.workshop.compiler.operand(source);
                (NodeKind::From { source, each: *each, filter: self.workshop.filter(matcher) }, 1)
            }
            Element::Not(branches) => (self.quantifier(branches, false, width)?, 0),
            Element::Exists(branches) => (self.quantifier(branches, true, width)?, 0),
            Element::Accumulate { contributors, kinds, .. } => {
                self.subnetwork(
                    contributors.iter().map(|c| (c.elements.as_slice(), Some(c.inputs.as_slice()))),
                    width,
                )?;
                (NodeKind::Close(Verdict::Accumulate(kinds.as_slice().into())), kinds.len() as u32)
            }
            Element::Call { query, arguments, .. } => {
                let given = &self.workshop.form[*query].given;
                let outputs: Vec<_> =
                    (0..).zip(given).filter(|(_, given)| !**given).map(|(index, _)| VarId(index)).collect();
                let arguments = self.workshop.compiler.operands(arguments);
                self.call(*query, arguments, &outputs, width, true)?;
                return Ok(outputs.len() as u32);
            }
        };
        self.push(kind, width);
        Ok(filled)
    }

    /// `wanted` is a quantifier's.
    fn input(&mut self, matcher: &Matcher, wanted: Option<bool>) -> Input {
        let input = self.workshop.input(matcher, wanted.is_some());
        if self.depth == 1 && wanted != Some(false) {
            self.required.push((input.memory, matcher.pattern));
        }
        input
    }

    fn quantifier(&mut self, branches: &[Vec<Element>], wanted: bool, width: u32) -> Result<NodeKind, TooLarge> {
        if let [branch] = branches
            && let [Element::Fact(matcher)] = branch.as_slice()
        {
            return Ok(NodeKind::Quantifier { input: self.input(matcher, Some(wanted)), wanted });
        }
        self.subnetwork(branches.iter().map(|branch| (branch.as_slice(), None)), width)?;
        Ok(NodeKind::Close(Verdict::Exists { wanted }))
    }

    /// Lays out all of a subnetwork but the `Close`, which must come next.
    fn subnetwork<'e>(
        &mut self,
        branches: impl Iterator<Item = (&'e [Element], Option<&'e [Expr]>)>,
        width: u32,
    ) -> Result<(), TooLarge> {
        let open = self.push(NodeKind::Open { starts: Box::default(), close: 0 }, width);
        let mut starts = Vec::new();
        for (elements, inputs) in branches {
            starts.push(self.here());
            let width = self.chain(elements, width)?;
            let inputs = inputs.map(|inputs| self.workshop.compiler.operands(inputs));
            self.push(NodeKind::Sink { open, inputs }, width);
        }
        self.nodes[open as usize].kind = NodeKind::Open { starts: starts.into(), close: self.here() };
        Ok(())
    }

    /// Lays out a call whose answers are the query's variables `outputs`. If `reentrant`, recursive calls may lead
    /// back into this copy, because they want the same outputs.
    pub(super) fn call(
        &mut self,
        query: QueryFormId,
        arguments: Box<[Operand]>,
        outputs: &[VarId],
        width: u32,
        reentrant: bool,
    ) -> Result<(), TooLarge> {
        let given = arguments.len() as u32;
        let call = self.push(NodeKind::Call { arguments, starts: Box::default() }, width);
        if let Some(&(_, outer)) = self.calls.iter().find(|(enclosing, _)| *enclosing == query) {
            self.recursions.push((call, outer));
            return Ok(());
        }
        let enclosing = self.calls.len();
        self.calls.extend(reentrant.then_some((query, call)));
        let mut branch_starts = Vec::new();
        for branch in &self.workshop.form[query].branches {
            branch_starts.push(self.here());
            let width = self.chain(&branch.elements, given)?;
            let output = |variable: &VarId| match &branch.bindings[variable.index()] {
                Some(value) => self.workshop.compiler.operand(value),
                None => Operand::Constant(Value::Null),
            };
            let outputs = outputs.iter().map(output).collect();
            self.push(NodeKind::Answer { outputs }, width);
        }
        self.calls.truncate(enclosing);
        let next = self.here();
        let node = &mut self.nodes[call as usize];
        node.next = next;
        if let NodeKind::Call { starts, .. } = &mut node.kind {
            *starts = branch_starts.into();
        }
        Ok(())
    }
}
