//! Facts that fall between the rules which set one field.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Verifier;
use super::hierarchy::{declarer, is_subtype};
use super::judge::{Judge, Matcher, NO_WITNESS, Verdict};
use super::outline::{Base, Use};
use super::world::{Memory, State, Symbol, World};
use crate::diag::Severity;
use crate::model::{Condition, Constraint, Expr, ExprKind};
use crate::sets::{Block, Cover, Domain, Path, Region, ValueSet, cover};
use crate::solve::{Formula, Model};
use crate::value::{Comparison, FieldId, Type, TypeId};
use crate::verify::{Finding, Kind};

/// The most members of a family that the decision procedure is asked about.
const LARGEST_FOR_SOLVER: usize = 200;

/// The rules that write one field of one type.
struct Family<'a> {
    ty: TypeId,
    field: FieldId,
    rules: Vec<usize>,
    members: Vec<Use<'a>>,
}

/// A fact that no member matches, and if the sets found it, others like it.
type Gap = (Memory, Option<Block>);

impl Verifier<'_> {
    pub(super) fn find_gaps(&mut self, group: &[usize]) {
        let (base, mut asked) = (self.base, HashSet::default());
        let families = if self.recorder.wants(Kind::Gap) { base.families(group) } else { Vec::new() };
        for family in families {
            if asked.contains(&family.rules) {
                continue;
            }
            let (memory, hole) = match self.judge.gap(&family) {
                Verdict::Yes(gap) => gap,
                Verdict::No
                    if !family.rules.is_sorted_by(|&a, &b| base.attributes(a).period == base.attributes(b).period) =>
                {
                    self.recorder.undecided(
                        Kind::Gap,
                        &family.rules,
                        "together they leave no gap, but their dates differ",
                    );
                    asked.insert(family.rules);
                    continue;
                }
                Verdict::No => {
                    self.recorder.decided(1);
                    continue;
                }
                Verdict::Unknown(reason) => {
                    self.recorder.undecided(Kind::Gap, &family.rules, reason);
                    asked.insert(family.rules);
                    continue;
                }
            };
            self.recorder.decided(1);
            self.recorder.found(Kind::Gap, Severity::Note, &family.rules, |finding| {
                let (declaration, ty) = (&base.schema[family.ty], Type::Record(family.ty));
                let message = format!(
                    "some {} facts get no `{}` from {}",
                    declaration.name,
                    declaration[family.field].name,
                    base.names(&family.rules)
                );
                let picture = hole
                    .as_ref()
                    .and_then(|hole| base.picture_with(&family.rules, &ty, ("missing", std::slice::from_ref(hole))));
                let region = hole.map(|hole| Region::from_iter([hole]).spell(base.schema, &ty));
                let finding =
                    Finding { message, region, picture, ..finding }.with_note("this is one gap; there may be others");
                base.witnessed(finding.with_help("widen a rule, or add one for these facts"), Some(memory))
            });
            asked.insert(family.rules);
        }
    }
}

impl<'a> Base<'a> {
    fn families(&self, group: &[usize]) -> Vec<Family<'a>> {
        let mut writers = BTreeMap::<(TypeId, FieldId), Vec<(usize, TypeId, &Expr)>>::new();
        for &rule in group {
            for (step, field, value) in self.ways(rule).flat_map(|way| way.action.writes()) {
                let is_on_fact = self.ways(rule).flat_map(|way| way.own()).any(|usage| step.is_on(usage.matcher.slot));
                if let (Type::Record(ty), true) = (&step.target.ty, is_on_fact) {
                    writers.entry((declarer(self.schema, *ty, field), field)).or_default().push((rule, *ty, value));
                }
            }
        }
        let mut families = Vec::new();
        for ((_, field), writers) in writers {
            let mut types: Vec<_> = writers.iter().map(|writer| writer.1).collect();
            types.sort_unstable();
            types.dedup();
            for ty in types {
                // A rule on a supertype writes the field of this type's facts too.
                let writers = writers.iter().filter(|writer| self.schema.extends(ty, writer.1));
                let mut rules: Vec<_> = writers.clone().map(|writer| writer.0).collect();
                rules.dedup();
                let has_two_values = writers.clone().zip(writers.skip(1)).any(|(a, b)| a.2.kind != b.2.kind);
                let member = |&rule: &usize| {
                    self.sole_pattern(rule)
                        .map(|(_, usage)| usage)
                        .filter(|usage| is_subtype(self.schema, &Type::Record(ty), &usage.pattern.ty))
                };
                let members =
                    rules.iter().map(member).collect::<Option<_>>().filter(|_| has_two_values && rules.len() > 1);
                families.extend(
                    members.map(|members| Family { ty, field, rules, members }).filter(|family| self.is_table(family)),
                );
            }
        }
        families
    }

    /// Whether the members test the written field alike, and all test some other one.
    fn is_table(&self, Family { ty, field, members, .. }: &Family<'_>) -> bool {
        let path = Path::of(*field);
        let guard = |member: &Use<'_>| member.matcher.tested.contains(*field).then(|| accepted(member, &path));
        let first = guard(&members[0]);
        let is_common = |other| other != *field && members.iter().all(|member| member.matcher.tested.contains(other));
        members.iter().all(|member| guard(member) == first) && self.schema[*ty].field_ids().any(is_common)
    }

    /// Whether a member compares the value at a path with `<`, `<=`, `>` or `>=`.
    fn orders(&self, family: &Family<'_>, path: &Path) -> bool {
        fn is_at(expr: &Expr, fields: &[FieldId]) -> bool {
            match (&expr.kind, fields) {
                (ExprKind::Field(of, field), [rest @ .., last]) => field == last && is_at(of, rest),
                (ExprKind::Var(_), []) => true,
                _ => false,
            }
        }
        fn any_test(condition: &Condition, passes: &dyn Fn(&Constraint) -> bool) -> bool {
            match condition {
                Condition::And(parts) | Condition::Or(parts) => parts.iter().any(|part| any_test(part, passes)),
                Condition::Pattern(pattern) => pattern.constraints.iter().any(passes),
                _ => false,
            }
        }
        let is_order = |expr: &Expr| {
            matches!(expr.kind, ExprKind::Compare(comparison, ..) if comparison > Comparison::Ne)
                && expr.contains(|expr| is_at(expr, &path.0))
        };
        let has_order = |constraint: &Constraint| match constraint {
            Constraint::Field(test) => test.comparison > Comparison::Ne && path.0[..] == [test.field],
            Constraint::Test(test) => test.contains(is_order),
            _ => false,
        };
        family.rules.iter().any(|&rule| any_test(&self.program.rules[rule].condition, &has_order))
    }

    /// The paths that some member tests.
    fn tested_paths(&self, family: &Family<'_>) -> Vec<Path> {
        let is_tested = |&field: &FieldId| family.members.iter().any(|member| member.matcher.tested.contains(field));
        let mut paths: Vec<_> = self.schema[family.ty].field_ids().filter(is_tested).map(Path::of).collect();
        let blocks = family.members.iter().flat_map(|member| member.pattern.region.blocks());
        paths.extend(blocks.flat_map(Block::sets).filter(|(path, _)| path.0.len() > 1).map(|(path, _)| path.clone()));
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// The values at a path that lie inside a family, as far as its sets tell.
    fn inside(&self, family: &Family<'_>, path: &Path) -> Option<ValueSet> {
        let ty = Type::Record(family.ty);
        let field = &path.fields(self.schema, &ty).last()?.ty;
        let whole = ValueSet::all(Domain::of(field, self.schema), field.is_nullable());
        let testers = family.members.iter().filter(|member| tests(member, path));
        let blocks = testers.flat_map(|member| member.pattern.region.blocks());
        let accepted = ValueSet::union_of(blocks.map(|block| block.get(path).unwrap_or(&whole)))?;
        let ordinary = accepted.ordinary();
        Some(match accepted.domain() {
            // A guard such as `category == null` says which facts the family is for.
            _ if path.0[..] == [family.field] => {
                if ordinary.is_empty() {
                    accepted
                } else {
                    ordinary
                }
            }
            Domain::Enum(_) if ordinary.ranks().flatten().nth(1).is_some() && !self.orders(family, path) => {
                whole.ordinary()
            }
            _ if self.orders(family, path) => ordinary.hull(),
            _ => ordinary,
        })
    }
}

fn tests(member: &Use<'_>, path: &Path) -> bool {
    match path.0[..] {
        [field] => member.matcher.tested.contains(field),
        _ => member.pattern.region.blocks().iter().any(|block| block.get(path).is_some()),
    }
}

/// The values at a path that a member's sets accept, unless they accept all.
fn accepted(member: &Use<'_>, path: &Path) -> Option<ValueSet> {
    let mut sets = member.pattern.region.blocks().iter().map(|block| block.get(path));
    let first = sets.next()??.clone();
    sets.try_fold(first, |union, set| Some(union.union(set?)))
}

impl<'a> Judge<'a> {
    fn gap(&mut self, family: &Family<'a>) -> Verdict<Gap> {
        let base = self.base;
        let paths = base.tested_paths(family);
        let inside =
            paths.iter().try_fold(Block::default(), |block, path| block.restricted(path, &base.inside(family, path)?));
        let Some(inside) = inside else { return Verdict::No };
        let is_small = family.rules.len() <= LARGEST_FOR_SOLVER;
        if !family.members.iter().all(Use::is_all_sets) || (!self.by_sets && is_small) {
            let too_large =
                || Verdict::Unknown(format!("more than {LARGEST_FOR_SOLVER} rules, some with tests that are no sets"));
            return if is_small { self.solve_gap(family, &paths, inside) } else { too_large() };
        }
        let blocks: Vec<_> = family.members.iter().flat_map(|member| member.pattern.region.blocks()).collect();
        match cover(&inside, &blocks, self.steps_for(blocks.len())) {
            Cover::Whole(_) => Verdict::No,
            Cover::OutOfSteps => {
                Verdict::Unknown("the rules cut their fields into more pieces than the budget allows".into())
            }
            Cover::Hole(hole) => {
                let hole = paths.iter().fold(hole, |hole, path| {
                    let wider = hole.keeping(|own| own != path).intersection(&inside);
                    wider.filter(|wider| !blocks.iter().any(|block| block.intersects(wider))).unwrap_or(hole)
                });
                match hole.sample(base.schema, family.ty).map(Memory::of) {
                    Some(memory) if self.matcher.confirms(&memory, &family.rules, false) => {
                        Verdict::Yes((memory, Some(hole)))
                    }
                    _ => Verdict::Unknown(NO_WITNESS.into()),
                }
            }
        }
    }

    fn solve_gap(&mut self, family: &Family<'a>, paths: &[Path], inside: Block) -> Verdict<Gap> {
        let (base, ty) = (self.base, Type::Record(family.ty));
        let mut world = self.world();
        let fact = world.given_fact(&ty);
        let within = world.in_region(fact, &ty, &Region::from_iter([inside]), State::START);
        world.require("the fact is inside the family", within);
        for (member, &rule) in family.members.iter().zip(&family.rules) {
            let matches = world.accepts(member.matcher, &ty, &[fact], State::START);
            world.require(format!("{} does not match", base.program.rules[rule].name), !matches);
        }
        // Where more than sets is tested, that a value is accepted takes a fact to show.
        let is_beyond_sets = |path: &&Path| {
            path.0[..] != [family.field]
                && family.members.iter().any(|member| tests(member, path) && !member.is_all_sets())
        };
        let mut samples = Vec::new();
        for path in paths.iter().filter(is_beyond_sets) {
            samples.extend(self.bracket(&mut world, family, path, fact));
        }
        let title = format_args!("gap {}", base.schema[family.ty][family.field].name);
        self.find(world, title, |world: &World<'a>, model: &Model, matcher: &mut Matcher<'a>| {
            for (sample, testers) in &samples {
                let memory = world.memory_of(model, *sample)?;
                testers.iter().any(|&rule| matcher.confirms(&memory, &[rule], true)).then_some(())?;
            }
            let memory = world.memory(model, State::START)?;
            matcher.confirms(&memory, &family.rules, false).then_some((memory, None))
        })
    }

    /// Requires that a fact's value at a path is, or lies between, those of facts that members accept. Gives those
    /// facts, each with the rules of which one must match it.
    fn bracket(
        &self,
        world: &mut World<'a>,
        family: &Family<'a>,
        path: &Path,
        fact: Symbol,
    ) -> Vec<(Symbol, Vec<usize>)> {
        let ty = Type::Record(family.ty);
        let Some(field) = path.fields(self.base.schema, &ty).last().map(|field| field.ty.clone()) else {
            return Vec::new();
        };
        let comparisons: &[_] = match field {
            _ if self.base.orders(family, path) => &[Comparison::Le, Comparison::Ge],
            Type::Enum(_) | Type::Record(_) | Type::Library(..) | Type::Array(_) => &[],
            _ => &[Comparison::Eq],
        };
        let testers = || family.members.iter().zip(&family.rules).filter(|(member, _)| tests(member, path));
        let sample = |&comparison| {
            let sample = world.fact(&ty);
            let ways: Vec<_> =
                testers().map(|(member, _)| world.accepts(member.matcher, &ty, &[sample], State::START)).collect();
            let values = [sample, fact].map(|of| world.at_path(of, &ty, path, State::START));
            let parts = [world.problem.or(ways), world.compare(comparison, values, &field).unwrap_or(Formula::TRUE)];
            let holds = world.problem.and(parts);
            world.require("a member accepts such a value", holds);
            (sample, testers().map(|(_, &rule)| rule).collect())
        };
        comparisons.iter().map(sample).collect()
    }
}
