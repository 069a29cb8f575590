//! Whether two rules can match one fact, and what their actions then do to each other.

use super::action::{Deed, Step};
use super::hierarchy::{narrower, related};
use super::index::may_share;
use super::judge::{Judge, Matcher, Verdict};
use super::outline::{Role, Use, Way};
use super::world::{Aim, Done, Doubt, Memory, Scope, Slots, State, Symbol, World};
use crate::solve::{Formula, Model};
use crate::value::{FieldId, Schema, Type};

/// How many pairs of patterns of two rules are tried.
const MOST_PLACES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sought {
    /// The actions disagree, and neither's `modify` ends the other's match.
    Conflict,
    /// The actions disagree, and each ends the other's match.
    Race,
    /// Both rules test, or both write, a field of the fact.
    Overlap,
}

/// A way of a rule, and its pattern that matches the shared fact.
pub(super) type Side<'a> = (&'a Way<'a>, &'a Use<'a>);

pub(super) struct Meeting<'a> {
    pub(super) sides: [Side<'a>; 2],
    pub(super) memory: Memory,
    pub(super) dispute: Option<Dispute>,
    /// Whether in that memory each rule's action ends the other's match, if that is known.
    pub(super) cancels: [Option<bool>; 2],
}

/// How two actions disagree about a fact.
#[derive(Clone, Copy, Debug)]
pub(super) enum Dispute {
    Field(FieldId),
    Deletion { by_first: bool },
}

/// What two rules both do with a fact.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ground {
    Test(FieldId),
    Write(FieldId),
    Deletion,
}

pub(super) fn common_ground(schema: &Schema, sides: [Side<'_>; 2]) -> Option<Ground> {
    let written = sides.map(|(way, usage)| {
        way.action.writes().filter(|(step, ..)| step.is_on(usage.matcher.slot)).map(|write| write.1)
    });
    let [ours, theirs] = written.map(Vec::from_iter);
    if let Some(&field) = ours.iter().find(|field| theirs.contains(field)) {
        return Some(Ground::Write(field));
    }
    let deletes = sides.map(|(way, usage)| way.action.deletes(usage.matcher.slot).next().is_some());
    if (deletes[0] && (deletes[1] || !theirs.is_empty())) || (deletes[1] && !ours.is_empty()) {
        return Some(Ground::Deletion);
    }
    let Type::Record(ty) = sides[0].1.pattern.ty else { return None };
    schema[ty]
        .field_ids()
        .find(|&field| sides.iter().all(|(_, usage)| usage.matcher.tested.contains(field)))
        .map(Ground::Test)
}

/// The pairs of patterns of two rules that one fact may pass, and that have ground in common.
pub(super) fn places<'a>(
    schema: &'a Schema,
    ways: [impl Iterator<Item = &'a Way<'a>> + Clone; 2],
) -> impl Iterator<Item = ([Side<'a>; 2], Ground)> {
    let [ours, theirs] = ways.map(|ways| ways.flat_map(|way| way.own().map(move |usage| (way, usage))));
    let pairs = ours.flat_map(move |a| theirs.clone().map(move |b| [a, b]));
    pairs.filter_map(|sides| {
        Some((sides, common_ground(schema, sides).filter(|_| may_share(schema, sides[0].1, sides[1].1))?))
    })
}

/// A rule's match in a world, with what its action does.
struct Party<'a> {
    rule: usize,
    way: &'a Way<'a>,
    usage: &'a Use<'a>,
    slots: Slots,
    done: Vec<Done<'a>>,
}

/// What becomes of one match when the other's action has run.
struct Fate {
    state: State,
    /// Whether the network looks at the match again.
    heard: Formula,
    /// Whether all that the match depends on is known afterwards.
    is_known: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn meeting(&mut self, rules: [usize; 2], sought: Sought, shown: bool) -> Verdict<Meeting<'a>> {
        if let Some(verdict) = self.rows_meeting(rules, sought, shown) {
            return verdict;
        }
        let base = self.base;
        let places = places(base.schema, rules.map(|rule| base.ways(rule)));
        let places = places.filter(|(_, ground)| sought == Sought::Overlap || !matches!(ground, Ground::Test(_)));
        Verdict::any(places.take(MOST_PLACES + 1).enumerate().map(|(tried, (sides, _))| match tried {
            MOST_PLACES => Verdict::Unknown(format!("they have more than {MOST_PLACES} pairs of patterns to try")),
            _ => self.meeting_at(rules, sides, sought),
        }))
    }

    fn meeting_at(&mut self, rules: [usize; 2], sides: [Side<'a>; 2], sought: Sought) -> Verdict<Meeting<'a>> {
        let base = self.base;
        let Some(ty) = narrower(base.schema, &sides[0].1.pattern.ty, &sides[1].1.pattern.ty) else {
            return Verdict::No;
        };
        let mut world = self.world();
        let shared = world.given_fact(ty);
        let parties = [0, 1].map(|side| {
            let (rule, (way, usage)) = (rules[side], sides[side]);
            let slots = self.suppose(&mut world, rule, way, &[(usage.matcher.slot, shared)]);
            Party { rule, way, usage, done: world.run(&way.action, &slots, State::START), slots }
        });
        let orders = [[&parties[0], &parties[1]], [&parties[1], &parties[0]]];
        let fates = orders.map(|[first, second]| fate(&mut world, base.schema, first, second, sought));
        let disputes = if sought == Sought::Overlap {
            Vec::new()
        } else {
            disputes(&mut world, base.schema, &parties, shared, &fates)
        };
        if sought != Sought::Overlap && disputes.is_empty() {
            return Verdict::No;
        }

        let title =
            format_args!("{sought:?} {} {}", base.program.rules[rules[0]].name, base.program.rules[rules[1]].name);
        self.find(world, title, |world: &World<'a>, model: &Model, matcher: &mut Matcher<'a>| {
            let memory = world.memory(model, State::START)?;
            let mut has_match =
                |party: &Party<'a>, memory: &Memory| matcher.has_match(memory, party.rule, party.way, &party.slots);
            parties.iter().all(|party| has_match(party, &memory) == Some(true)).then_some(())?;
            let cancels = [0, 1].map(|side| match &fates[side] {
                fate if !model.holds(&world.problem, fate.heard) => Some(false),
                fate => {
                    Some(!has_match(&parties[1 - side], &world.memory(model, fate.state).filter(|_| fate.is_known)?)?)
                }
            });
            let dispute =
                disputes.iter().find(|(_, sure)| model.holds(&world.problem, *sure)).map(|(dispute, _)| *dispute);
            let fits = sought == Sought::Overlap || (dispute.is_some() && cancels == [Some(sought == Sought::Race); 2]);
            fits.then_some(Meeting { sides, memory, dispute, cancels })
        })
    }
}

/// Runs the first party's action, and requires of the second's match what is sought.
fn fate<'a>(world: &mut World<'a>, schema: &Schema, first: &Party<'a>, second: &Party<'a>, sought: Sought) -> Fate {
    let counts =
        |done: &&Done<'a>| sought != Sought::Conflict || !matches!(done.step.deed, Deed::Delete | Deed::Insert);
    let state = world.after(State::START, Formula::TRUE, first.done.iter().filter(counts));
    let (mut ways_to_hear, mut is_known) = (Vec::new(), true);
    for done in first.done.iter().filter(counts) {
        for usage in &second.way.uses {
            let concerns = related(schema, &done.step.target.ty, &usage.pattern.ty);
            let hears = match &done.step.deed {
                Deed::Write(field, _) => {
                    is_known &= done.known
                        || (concerns && !usage.matcher.listens.contains(*field))
                        || (!concerns && is_on_fact(done.step, first));
                    false
                }
                Deed::Announce(mask) => concerns && mask.meets(&usage.matcher.listens),
                Deed::Delete => concerns,
                Deed::Insert => concerns && usage.role != Role::Own,
            };
            if hears {
                let is_it = if usage.role == Role::Own {
                    world.identical(done.target, second.slots[usage.matcher.slot.index()])
                } else {
                    Formula::TRUE
                };
                ways_to_hear.push(world.problem.and([done.runs, is_it]));
                is_known &= done.known;
            }
        }
    }
    is_known &= !first.way.action.mutates || second.way.uses.iter().all(Use::is_all_sets);
    let heard = world.problem.or(ways_to_hear);
    if let Some(unknown) = first.done.iter().find(|done| !done.known).filter(|_| !is_known && sought != Sought::Overlap)
    {
        world.suspect(Doubt::Guess(unknown.step.span()));
    }
    match sought {
        Sought::Conflict if heard != Formula::FALSE => {
            let facts: Vec<_> =
                second.way.own().map(|usage| (usage.matcher.slot, second.slots[usage.matcher.slot.index()])).collect();
            let holds = world.assume(second.way.elements(), &mut Vec::new(), &facts, state);
            let survives = world.problem.implies(heard, holds);
            world.require("one match outlasts the other's action", survives);
        }
        Sought::Race => {
            let holds =
                world.has_match(second.way.elements(), (Vec::new(), Scope::Like(&second.slots)), (state, Aim::Fail));
            let ends = world.problem.and([heard, !holds]);
            world.require("one action ends the other's match", ends);
        }
        _ => {}
    }
    Fate { state, heard, is_known }
}

fn is_on_fact(step: &Step, party: &Party<'_>) -> bool {
    party.way.own().any(|usage| step.is_on(usage.matcher.slot))
}

/// Requires that the actions disagree. Gives each way in which they may, with when they surely do.
fn disputes(
    world: &mut World<'_>,
    schema: &Schema,
    parties: &[Party<'_>; 2],
    shared: Symbol,
    fates: &[Fate; 2],
) -> Vec<(Dispute, Formula)> {
    let on_fact =
        parties.each_ref().map(|party| party.done.iter().filter(|done| done.step.is_on(party.usage.matcher.slot)));
    let deletions =
        on_fact.clone().map(|steps| Vec::from_iter(steps.filter(|done| matches!(done.step.deed, Deed::Delete))));
    let deleted = deletions.each_ref().map(|steps| world.problem.or(steps.iter().map(|done| done.runs)));
    let settings = on_fact.map(|steps| {
        let writes = steps
            .filter_map(|done| if let Deed::Write(field, _) = done.step.deed { Some((field, done)) } else { None });
        let relative: Vec<_> =
            writes.clone().filter(|(_, done)| done.step.reads_own_field()).map(|(field, _)| field).collect();
        Vec::from_iter(writes.filter(|(field, _)| !relative.contains(field)))
    });

    let mut cases = Vec::new();
    for side in [0, 1] {
        for (deletion, (_, setting)) in deletions[side]
            .iter()
            .flat_map(|deletion| settings[1 - side].iter().map(move |setting| (deletion, setting)))
        {
            let happens = world.problem.and([deletion.runs, setting.runs, !deleted[1 - side]]);
            let doubt = [*deletion, *setting].into_iter().find(|done| !done.known && !done.step.guard.is_empty());
            cases.push((Dispute::Deletion { by_first: side == 0 }, happens, doubt));
        }
    }
    for (&(field, ours), &(_, theirs)) in
        settings[0].iter().flat_map(|a| settings[1].iter().filter(|b| a.0 == b.0).map(move |b| (a, b)))
    {
        let Type::Record(ty) = ours.step.target.ty else { continue };
        let [a, b] = fates.each_ref().map(|fate| world.field(shared, ty, field, fate.state));
        let differ = !world.identical(a, b);
        let happens = world.problem.and([ours.runs, theirs.runs, !deleted[0], !deleted[1], differ]);
        let is_opaque = matches!(schema[ty][field].ty, Type::Library(..) | Type::Array(_));
        let writes = settings.iter().flatten().filter(|(other, _)| *other == field).map(|(_, done)| *done);
        cases.push((Dispute::Field(field), happens, writes.into_iter().find(|done| !done.known || is_opaque)));
    }
    cases.retain(|(_, happens, _)| *happens != Formula::FALSE);

    let possible = world.problem.or(cases.iter().map(|case| case.1));
    world.require("the actions disagree", possible);
    let sure = cases.into_iter().map(|(dispute, happens, doubt)| {
        doubt.inspect(|done| world.suspect(Doubt::Guess(done.step.span())));
        (dispute, if doubt.is_some() { Formula::FALSE } else { happens })
    });
    let sure: Vec<_> = sure.collect();
    let any = world.problem.or(sure.iter().map(|case| case.1));
    world.wish(any);
    sure
}
