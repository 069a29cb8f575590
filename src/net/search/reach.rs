//! Reachability and upper bounds, for many questions at once.
//!
//! No one method suits every net. One unreduced search answers all questions together; a stubborn search for each
//! question may be exponentially smaller; random walks reach depths that neither does. They take turns under a budget
//! that grows eightfold, so the best of them is held up by a constant factor only.

use std::ops::ControlFlow;

use super::bits::Bits;
use super::explore::{End, Search, Visitor};
use super::goal::{Goal, moving};
use super::pump::PumpFinder;
use super::store::State;
use super::stubborn::Stubborn;
use super::walk::{head_start, walk};
use super::{Budget, Effort, Reduction, Run, Stop, Table};
use crate::net::property::{Formula, Sum};

const FIRST_ROUND: usize = 1 << 16;

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub(in crate::net) enum Target<'a> {
    /// A marking in which a formula without temporal operators has this truth value.
    Marking(&'a Formula, bool),
    /// The largest value of a sum.
    Maximum(&'a Sum),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::net) enum Answer {
    Reached(Run),
    Unreachable,
    Maximum(i128),
    /// The run's cycle raises the sum.
    Unbounded(Run),
}

struct Question<'a> {
    aim: Aim<'a>,
    answer: Option<Answer>,
}

enum Aim<'a> {
    Goal(Goal),
    Maximum { sum: &'a Sum, raising: Vec<usize>, best: i128, pumps: PumpFinder },
}

/// An answer for each target, or the limit that prevented it.
pub(in crate::net) fn reach(
    table: &Table,
    targets: &[Target<'_>],
    reduction: Reduction,
    budget: Budget<'_>,
    effort: &mut Effort,
) -> Vec<Result<Answer, Stop>> {
    let mut questions: Vec<Question<'_>> = targets.iter().map(|&target| Question::new(table, target)).collect();
    let mut round = if reduction == Reduction::Off { usize::MAX } else { FIRST_ROUND.min(head_start(table)) };
    let mut stop = Stop::States;
    while !open(&mut questions).is_empty() {
        if reduction == Reduction::Stubborn {
            search_each(table, &mut questions, budget.at_most(round / 32), effort);
        }
        let Some(reached) = search(table, open(&mut questions), None, budget.at_most(round), effort) else { break };
        let is_last = reached != Stop::States || round >= budget.states;
        if reduction == Reduction::Stubborn && round.min(budget.states) >= head_start(table) {
            walk_for(table, &mut questions, round.min(budget.states));
        }
        if is_last {
            if reduction == Reduction::Stubborn && round / 32 < budget.states {
                search_each(table, &mut questions, budget, effort);
            }
            stop = reached;
            break;
        }
        round = round.saturating_mul(8);
    }
    questions.into_iter().map(|question| question.answer.ok_or(stop)).collect()
}

fn open<'q, 'a>(questions: &'q mut [Question<'a>]) -> Vec<&'q mut Question<'a>> {
    questions.iter_mut().filter(|question| question.answer.is_none()).collect()
}

fn search_each(table: &Table, questions: &mut [Question<'_>], budget: Budget<'_>, effort: &mut Effort) {
    for question in open(questions) {
        search(table, vec![question], Some(Stubborn::new(table)), budget, effort);
    }
}

fn walk_for(table: &Table, questions: &mut [Question<'_>], steps: usize) {
    for Question { aim, answer } in open(questions) {
        if let Aim::Goal(goal) = aim {
            *answer = walk(table, goal, steps / 4).map(Answer::Reached);
        }
    }
}

/// Answers what one search can, and tells which limit ended it, if any did.
fn search<'a>(
    table: &'a Table,
    open: Vec<&mut Question<'_>>,
    stubborn: Option<Stubborn<'a>>,
    budget: Budget<'a>,
    effort: &mut Effort,
) -> Option<Stop> {
    if open.is_empty() {
        return None;
    }
    let mut seeker = Seeker { open, stubborn };
    let (end, spent) = Search::new(table, budget).run(&mut seeker);
    *effort = spent.max(*effort);
    if let End::Stopped(stop) = end {
        return Some(stop);
    }
    for question in seeker.open {
        question.answer = Some(match question.aim {
            Aim::Goal(_) => Answer::Unreachable,
            Aim::Maximum { best, .. } => Answer::Maximum(best),
        });
    }
    None
}

impl<'a> Question<'a> {
    fn new(table: &Table, target: Target<'a>) -> Self {
        let aim = match target {
            Target::Marking(formula, truth) => Aim::Goal(Goal::new(table, formula, truth)),
            Target::Maximum(sum) => {
                let raising = moving(table, sum, |effect| effect > 0);
                Aim::Maximum { sum, raising, best: i128::MIN, pumps: PumpFinder::default() }
            }
        };
        Self { aim, answer: None }
    }

    fn consider(&mut self, search: &Search<'_>, state: State, enabled: &Bits) {
        let marking = search.space.marking(state);
        let tokens = |place| marking.tokens(place);
        match &mut self.aim {
            Aim::Goal(goal) if goal.holds(&tokens, enabled) => {
                self.answer = Some(Answer::Reached(Run::shortest(search.path_to(state))));
            }
            Aim::Maximum { sum, best, pumps, .. } if sum.value(&tokens) > *best => {
                *best = sum.value(&tokens);
                pumps.consider(search, state, true);
                self.answer =
                    pumps.found.take().filter(|pump| raises(search.space.table, pump, sum)).map(Answer::Unbounded);
            }
            Aim::Goal(_) | Aim::Maximum { .. } => {}
        }
    }
}

fn raises(table: &Table, pump: &Run, sum: &Sum) -> bool {
    let changes = pump.cycle.iter().flatten().flat_map(|&transition| &table.rows[transition].changes);
    let mut gains = vec![0; table.initial.len()];
    changes.for_each(|change| gains[change.place] += i128::from(change.by));
    sum.terms.iter().map(|&(place, factor)| gains[place] * i128::from(factor)).sum::<i128>() > 0
}

struct Seeker<'q, 'a, 't> {
    open: Vec<&'q mut Question<'a>>,
    /// Only with a single question.
    stubborn: Option<Stubborn<'t>>,
}

impl Visitor for Seeker<'_, '_, '_> {
    fn visit(&mut self, search: &Search<'_>, state: State, enabled: &mut Bits) -> ControlFlow<()> {
        self.open.retain_mut(|question| {
            question.consider(search, state, enabled);
            question.answer.is_none()
        });
        let Some(question) = self.open.first() else { return ControlFlow::Break(()) };
        if let Some(stubborn) = &mut self.stubborn {
            match &question.aim {
                Aim::Goal(goal) => stubborn.keep_towards(goal, search.space.marking(state), enabled),
                Aim::Maximum { raising, .. } => stubborn.keep_enabling(raising, search.space.marking(state), enabled),
            }
        }
        ControlFlow::Continue(())
    }
}
