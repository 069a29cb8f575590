//! From a branch to its places, and what must hold among them.

use std::cmp::Reverse;

use super::route::{Nested, Planner, Scope, Shelf};
use super::term::{Check, Column, MOST_SLOTS, Slots, Term};
use super::words::{Binding, Translator, has_facts};
use super::{Classes, DirectPlan, Fold, Function, MOST_RESULTS, Place, RESULT_WORDS, Total, Warehouse};
use crate::eval::Compiler;
use crate::model::{AggregateKind, ExprKind, VarId};
use crate::pattern::{Contributor, Element, Form, Matcher, PatternId};
use crate::value::{Comparison, Primitive, Type, TypeId};

/// A pattern, before its route is known.
struct Site<'a> {
    matcher: &'a Matcher,
    ty: TypeId,
    class: Classes,
    /// What it asks of its fact, and of those before it.
    checks: Vec<Check>,
    /// The earlier places that it may refer to, other than those that fill the match.
    enclosing: Vec<u8>,
    standing: Standing,
}

/// Where a pattern stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// Under an even or an odd number of `not`s.
    Affirmed,
    Denied,
    /// Alone under one `not`, so that every fact that fits rules the match out.
    Forbidden,
    Accumulated,
}

struct Outliner<'a, 'b> {
    form: &'a Form,
    translator: Translator<'a, 'b>,
    /// Those that fill the match, and the others.
    sites: [Vec<Site<'a>>; 2],
    facts: usize,
    enclosing: Vec<u8>,
    totals: Vec<Total>,
}

/// A direct plan for these elements, if they can have one. `rarity` guesses how seldom a pattern has a fact.
pub(in crate::network) fn plan<'a>(
    warehouse: &mut Warehouse<'a>,
    compiler: &mut Compiler<'a>,
    form: &'a Form,
    elements: &'a [Element],
    rarity: impl Fn(PatternId) -> usize,
) -> Option<DirectPlan> {
    let facts = elements.iter().filter(|element| matches!(element, Element::Fact(_))).count();
    let translator = Translator { warehouse, compiler, bindings: Vec::new() };
    let mut outliner =
        Outliner { form, translator, sites: Default::default(), facts, enclosing: Vec::new(), totals: Vec::new() };
    let top = outliner.scope(elements, None)?;
    let Outliner { sites: [mut sites, inner], totals, .. } = outliner;
    sites.extend(inner);
    let spare_slots = sites[facts..].iter().map(|site| site.enclosing.len() + 1).max().unwrap_or(0);
    if facts == 0 || sites.len() + spare_slots.max(1) > MOST_SLOTS {
        return None;
    }
    let mut by_rarity: Box<[_]> = (0..).zip(&sites[..facts]).map(|(place, site)| (place, site.class)).collect();
    by_rarity.sort_by_cached_key(|&(place, _)| Reverse(rarity(sites[usize::from(place)].matcher.pattern)));
    let shelves: Vec<Shelf> =
        sites.iter().map(|site| (warehouse.store(site.matcher, site.class), site.class)).collect();
    let places = (0..sites.len()).map(|number| place(warehouse, &shelves, &top, &sites, number)).collect();
    let those =
        |is_among: &dyn Fn(usize) -> bool| (0..sites.len()).fold(0, |all, n| all | Slots::from(is_among(n)) << n);
    let fact_places = those(&|number| number < facts);
    let mut rest = Scope { facts: Vec::new(), ..top };
    rest.checks.retain_mut(|check| check.sides.iter_mut().any(|side| side.reads() & !fact_places != 0));
    Some(DirectPlan {
        places,
        facts,
        fact_places,
        inner_places: those(&|number| number >= facts),
        helped_by_arrival: those(&|n| matches!(sites[n].standing, Standing::Affirmed | Standing::Accumulated)),
        gate: None,
        gated_places: 0,
        ungated_places: those(&|_| true),
        own_places: sites[..facts].iter().map(|site| (site.matcher.slot, site.class)).collect(),
        by_rarity,
        patience: warehouse.tuning.patience as usize,
        screen: Planner::steps(warehouse, &shelves, rest, fact_places),
        totals: totals.into(),
    })
}

fn place(warehouse: &mut Warehouse<'_>, shelves: &[Shelf], top: &Scope, sites: &[Site<'_>], number: usize) -> Place {
    let (site, mut scope, mut seed) = (&sites[number], top.clone(), number as u8);
    let (fills_match, mut read) = (number < top.facts.len(), Vec::new());
    if !fills_match {
        // The way out leads through the enclosing patterns. Judging the match needs their slots, so they get spare ones.
        let way: Vec<_> = site.enclosing.iter().copied().chain([seed]).collect();
        let spare = |slot| way.iter().position(|&place| place == slot).map_or(slot, |step| (sites.len() + step) as u8);
        for &place in &way {
            scope.facts.push((spare(place), place));
            for mut check in sites[usize::from(place)].checks.iter().cloned() {
                check.each_column(&mut |column| {
                    read.extend((column.slot == seed).then_some(column.index));
                    column.slot = spare(column.slot);
                });
                scope.checks.push(check);
            }
        }
        seed = spare(seed);
    }
    scope.facts.retain(|&(slot, _)| slot != seed);
    Place {
        ty: site.ty,
        pattern: site.matcher.pattern,
        store: shelves[number].0,
        class: site.class,
        seed,
        route: Planner::steps(warehouse, shelves, scope, 1 << seed),
        helped_by_departure: site.standing != Standing::Affirmed,
        finds_only_new: fills_match || matches!(site.standing, Standing::Forbidden | Standing::Accumulated),
        telling: read.first().copied().filter(|first| read.iter().all(|index| index == first)),
    }
}

impl<'a> Outliner<'a, '_> {
    /// `standing` is absent for the branch itself.
    fn scope(&mut self, elements: &'a [Element], standing: Option<Standing>) -> Option<Scope> {
        let (mut scope, bound, enclosing) = (Scope::default(), self.translator.bindings.len(), self.enclosing.len());
        for element in elements {
            match element {
                Element::Fact(matcher) => self.fact(matcher, standing, &mut scope)?,
                Element::Test(test) => scope.checks.extend(self.translator.test(test)?),
                Element::Not(branches) => scope.nested.push(self.quantifier(branches, false, standing)?),
                Element::Exists(branches) => scope.nested.push(self.quantifier(branches, true, standing)?),
                Element::Accumulate { contributors, kinds, .. } if standing.is_none() => {
                    self.accumulate(contributors, kinds, &mut scope)?;
                }
                _ => return None,
            }
        }
        self.translator.bindings.truncate(bound);
        self.enclosing.truncate(enclosing);
        Some(scope)
    }

    fn fact(&mut self, matcher: &'a Matcher, standing: Option<Standing>, scope: &mut Scope) -> Option<()> {
        let Type::Record(ty) = self.form[matcher.pattern].ty else { return None };
        let number = if standing.is_some() { self.facts + self.sites[1].len() } else { self.sites[0].len() };
        let slot = u8::try_from(number).ok().filter(|_| number < MOST_SLOTS)?;
        self.translator.bindings.push(Binding::Fact { slot, ty, matcher });
        let mut checks = Vec::new();
        for join in &matcher.joins {
            // Nodes have an index for an equality on a computed value, and stores have none.
            let is_computed = join.own.contains(|expr| matches!(expr.kind, ExprKind::Arithmetic(..)));
            let is_real = join.own.ty.primitive() >= Some(Primitive::Float);
            if join.comparison == Comparison::Eq && (is_computed || is_real) {
                return None;
            }
            checks.extend(self.translator.comparison(join.comparison, &join.own, &join.other)?);
        }
        for test in &matcher.residue {
            checks.extend(self.translator.test(test)?);
        }
        scope.facts.push((slot, slot));
        scope.checks.extend_from_slice(&checks);
        let class = self.translator.warehouse.class(ty, matcher)?;
        let (enclosing, is_inner) = (self.enclosing.clone(), standing.is_some());
        let site = Site { matcher, ty, class, checks, enclosing, standing: standing.unwrap_or(Standing::Affirmed) };
        self.sites[usize::from(is_inner)].push(site);
        self.enclosing.extend(is_inner.then_some(slot));
        Some(())
    }

    /// The slots of the inner places from this one on.
    fn inner_slots_since(&self, first: usize) -> Slots {
        (first..self.sites[1].len()).fold(0, |slots, place| slots | 1 << (self.facts + place))
    }

    fn quantifier(&mut self, branches: &'a [Vec<Element>], wanted: bool, outer: Option<Standing>) -> Option<Nested> {
        let first = self.sites[1].len();
        let mut alternative = |elements: &'a Vec<Element>| {
            let standing = match (outer, wanted) {
                (None, false) if matches!(elements[..], [Element::Fact(_)]) => Standing::Forbidden,
                (None | Some(Standing::Affirmed), true) | (Some(Standing::Denied), false) => Standing::Affirmed,
                _ => Standing::Denied,
            };
            self.scope(elements, Some(standing))
        };
        let alternatives = branches.iter().map(&mut alternative).collect::<Option<_>>()?;
        Some(Nested { own: self.inner_slots_since(first), alternatives, wanted, functions: None })
    }

    /// Takes counts, sums and extremes of whole numbers, over one pattern.
    fn accumulate(
        &mut self,
        source: &'a [Contributor],
        kinds: &[(AggregateKind, Type)],
        top: &mut Scope,
    ) -> Option<()> {
        let [Contributor { elements, inputs }] = source else { return None };
        let [Element::Fact(matcher)] = &elements[..] else { return None };
        let results = MOST_RESULTS * top.nested.iter().filter(|nested| nested.functions.is_some()).count();
        (kinds.len() < MOST_RESULTS && results < RESULT_WORDS).then_some(())?;
        let mut scope = Scope::default();
        self.fact(matcher, Some(Standing::Accumulated), &mut scope)?;
        let slot = self.enclosing.pop()?;
        let mut functions = Vec::new();
        for (&(kind, ref ty), input) in kinds.iter().zip(inputs) {
            let mut input = match kind {
                AggregateKind::Count if matches!(input.kind, ExprKind::Literal(_) | ExprKind::Var(_)) => {
                    Term::Constant(1)
                }
                AggregateKind::Sum | AggregateKind::Min | AggregateKind::Max => {
                    matches!(ty.primitive()?, Primitive::Int | Primitive::Long)
                        .then(|| self.translator.whole(input))??
                }
                _ => return None,
            };
            (input.reads() & !(1 << slot) == 0).then_some(())?;
            input.each_column(&mut |column| column.slot = 0);
            let is_long = kind == AggregateKind::Count || ty.primitive() == Some(Primitive::Long);
            let fold = match kind {
                AggregateKind::Min => Fold::Least,
                AggregateKind::Max => Fold::Greatest,
                _ if is_long => Fold::LongSum,
                _ => Fold::IntSum,
            };
            functions.push((Function { fold, input }, is_long));
        }
        self.translator.bindings.pop();
        for (&(ref function, is_long), index) in functions.iter().zip(1..) {
            let is_extreme = matches!(function.fold, Fold::Least | Fold::Greatest);
            let variable = VarId(self.translator.bindings.len() as u32);
            self.totals.push(Total { variable, slot, column: index, is_long, is_extreme });
            self.translator.bindings.push(Binding::Total { column: Column { slot, index }, is_extreme });
            // A lone extreme of nothing is no match.
            top.checks.extend((is_extreme && functions.len() == 1).then(|| has_facts(slot)));
        }
        let functions = Some((functions.into_iter().map(|(function, _)| function).collect(), results as u32));
        top.nested.push(Nested { own: 1 << slot, alternatives: vec![scope], wanted: true, functions });
        Some(())
    }
}
