//! Chooses the searches for a check, and claims no more than they show.

use super::confirm::{Claim, confirmed};
use super::{Check, PropertyResult, Report, Verdict};
use crate::net::property::{Formula, Question};
use crate::net::search::{self, Answer, Budget, Effort, Extent, Lassos, Reduction, Run, Survey, Table, Target};
use crate::net::{Rules, Stop, Trail};

/// A full search settles liveness unasked up to this many markings.
const SMALL_NET: u64 = 100_000;
/// A reduced search can miss a pump, so this many markings are searched for one without reduction.
const PUMP_PROBE: usize = 10_000;

struct Checker<'a> {
    check: &'a Check<'a>,
    rules: &'a Rules<'a>,
    table: &'a Table,
    budget: Budget<'a>,
    proper_end: Formula,
    effort: Effort,
    report: Report,
}

pub(super) fn run(check: &Check<'_>) -> Report {
    let rules = Rules::new(check.net);
    let mut checker = Checker {
        check,
        rules: &rules,
        table: &rules.table(),
        budget: Budget { states: check.max_states, bytes: check.max_memory, progress: &check.progress },
        proper_end: Formula::Or(check.proper_ends.clone()),
        effort: Effort::default(),
        report: Report::default(),
    };
    if check.full || check.properties.is_empty() {
        checker.check_net();
    }
    if check.liveness || (check.full && checker.report.complete && checker.effort.states <= SMALL_NET) {
        checker.check_liveness();
    }
    checker.check_properties();
    if check.cover {
        checker.find_cover();
    }
    Report { states: checker.effort.states, edges: checker.effort.edges, ..checker.report }
}

impl Checker<'_> {
    fn survey(&self, extent: Extent, budget: Budget<'_>) -> Survey {
        search::survey(self.table, &self.proper_end, extent, budget)
    }

    fn add_trail(&mut self, property: &str, run: &Run, claim: Claim<'_>) {
        self.report.trails.push(confirmed(self.rules, property, run, claim));
    }

    fn note_stop(&mut self, stop: Option<Stop>) {
        self.report.stopped =
            self.report.stopped.filter(|&earlier| earlier != Stop::Unbounded || stop.is_none()).or(stop);
    }

    fn check_net(&mut self) {
        let mut survey = self.survey(if self.check.full { Extent::Everything } else { Extent::Deadlock }, self.budget);
        self.effort = survey.effort;
        self.note_stop(survey.stop);
        self.record_figures(&survey);
        let mut is_finite = survey.complete || !self.table.rows.iter().any(search::Row::grows);
        if !is_finite && survey.pump.is_none() && !self.check.full {
            let probe = self.survey(Extent::Pump, self.budget.at_most(PUMP_PROBE));
            (is_finite, survey.pump) = (probe.complete, probe.pump);
        }
        self.report.bounded = if survey.pump.is_some() { Some(false) } else { is_finite.then_some(true) };
        self.report.deadlock =
            if survey.deadlock.is_some() { Some(true) } else { survey.stop.is_none().then_some(false) };
        if !self.check.properties.is_empty() {
            return;
        }
        if let Some(run) = &survey.deadlock {
            let stuck = Formula::stuck(self.table.rows.len(), &self.proper_end);
            self.add_trail(Trail::DEADLOCK, run, Claim::EndsIn(&stuck, true));
        }
        if let Some(run) = &survey.pump {
            self.add_trail(Trail::UNBOUNDED, run, Claim::Pumps);
        }
        self.report.violated = !self.report.trails.is_empty();
    }

    fn record_figures(&mut self, survey: &Survey) {
        let (net, report) = (self.check.net, &mut self.report);
        if survey.complete || survey.never_enabled.is_empty() {
            report.dead_transitions = Some(net.transition_ids(survey.never_enabled.iter().copied()));
        }
        if (survey.deadlock.is_some() && !net.transitions.is_empty())
            || (survey.complete && !survey.never_enabled.is_empty())
        {
            report.live = Some(false);
        }
        if survey.complete {
            report.complete = true;
            report.dead_markings = Some(survey.dead_markings);
            report.max_tokens_in_place = Some(survey.bounds.iter().copied().max().unwrap_or(0));
            report.max_tokens_in_marking = Some(survey.largest_total);
            report.bounds = Some(net.places.iter().map(|place| place.id.clone()).zip(survey.bounds.clone()).collect());
        }
    }

    fn check_liveness(&mut self) {
        if self.report.complete {
            match search::liveness(self.table, self.budget) {
                Ok(liveness) => {
                    self.report.live = Some(liveness.not_live.is_empty());
                    self.report.not_live = Some(self.check.net.transition_ids(liveness.not_live));
                    if let Some((run, lost)) = liveness.witness.filter(|_| self.check.liveness) {
                        self.add_trail(Trail::LIVENESS, &run, Claim::EndsIn(&Formula::Fireable(lost), false));
                    }
                }
                Err(stop) => self.note_stop(self.check.liveness.then_some(stop)),
            }
        }
        self.report.violated |= self.check.liveness && self.report.live == Some(false);
    }

    fn check_properties(&mut self) {
        let check = self.check;
        let reduction = if check.full { Reduction::Off } else { Reduction::Stubborn };
        let targets = check.properties.iter().filter_map(|property| match &property.question {
            Question::Markings(quantifier, formula) => Some(Target::Marking(formula, quantifier.decisive())),
            Question::Bound(sum) => Some(Target::Maximum(sum)),
            Question::Runs(..) => None,
        });
        let targets: Vec<Target<'_>> = targets.collect();
        let mut answers = search::reach(self.table, &targets, reduction, self.budget, &mut self.effort).into_iter();
        let mut lassos = Lassos::new(self.table, reduction, self.budget);
        for property in &check.properties {
            let answer = match &property.question {
                Question::Runs(quantifier, formula) => lassos
                    .find(formula, quantifier.decisive())
                    .map(|run| run.map_or(Answer::Unreachable, Answer::Reached)),
                _ => answers.next().expect("each target has an answer"),
            };
            let verdict = answer.map_or_else(Verdict::Undecided, |it| self.judge(&property.id, &property.question, it));
            match verdict {
                Verdict::Undecided(stop) => self.note_stop(Some(stop)),
                Verdict::Holds(false) | Verdict::Unbounded => self.report.violated = true,
                Verdict::Holds(true) | Verdict::Bound(_) => {}
            }
            self.report.properties.push(PropertyResult { id: property.id.clone(), verdict });
        }
        if !self.report.complete {
            self.effort = self.effort.max(lassos.effort());
        }
    }

    fn judge(&mut self, id: &str, question: &Question, answer: Answer) -> Verdict {
        match (question, answer) {
            (_, Answer::Maximum(bound)) => Verdict::Bound(bound),
            (_, Answer::Unbounded(run)) => {
                self.add_trail(id, &run, Claim::Pumps);
                self.report.bounded = Some(false);
                Verdict::Unbounded
            }
            (Question::Markings(quantifier, formula), Answer::Reached(run)) => {
                self.add_trail(id, &run, Claim::EndsIn(formula, quantifier.decisive()));
                Verdict::Holds(quantifier.decisive())
            }
            (Question::Runs(quantifier, formula), Answer::Reached(run)) => {
                self.add_trail(id, &run, Claim::Satisfies(formula, quantifier.decisive()));
                Verdict::Holds(quantifier.decisive())
            }
            (Question::Markings(quantifier, _) | Question::Runs(quantifier, _), Answer::Unreachable) => {
                Verdict::Holds(!quantifier.decisive())
            }
            (Question::Bound(_), _) => unreachable!("a bound is a maximum, or there is none"),
        }
    }

    fn find_cover(&mut self) {
        let survey = self.survey(Extent::Cover, self.budget);
        self.note_stop(survey.stop);
        if survey.stop.is_none() {
            self.report.dead_transitions = Some(self.check.net.transition_ids(survey.never_enabled));
        }
        let anything = Formula::constant(true);
        let trail =
            |(number, run)| confirmed(self.rules, &format!("cover {number}"), run, Claim::EndsIn(&anything, true));
        self.report.cover = (1..).zip(&survey.cover).map(trail).collect();
    }
}
