//! Verifying DRL, on the very patterns that the network runs.
//!
//! Each kind of finding has a module that picks its questions, mostly from an `index`. The `judge` answers them: from
//! the sets where rules are simple enough, and otherwise by building a `world` for the decision procedure. Every witness
//! goes through the real matcher first.

mod action;
mod chains;
mod covering;
mod cycles;
mod description;
mod flattening;
mod gaps;
mod hierarchy;
mod index;
mod judge;
mod meeting;
mod outline;
mod pairing;
mod pairs;
mod plain;
mod regions;
mod satisfiable;
mod second_reading;
mod shadowed;
mod shape;
mod spelling;
mod triggers;
mod unreachable;
mod world;

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Kind, Options, Recorder, Report, Review, RuleRef};
use crate::diag::Diagnostic;
use crate::network::Network;
use crate::solve::Solver;
pub(crate) use description::describe;
use judge::Judge;
use outline::Base;
pub(crate) use second_reading::with_second_reading;

/// Finds what is wrong with the rules of a network.
pub(crate) fn verify(network: &Arc<Network>, options: &Options) -> Report {
    verify_reviewed(network, options, None)
}

/// Lists the rules and what is not known of them, and verifies nothing.
pub(crate) fn inventory(network: &Network, review: &Review<'_>) -> Report {
    recorder(network, &Options::default(), Some(review)).finish(&mut Solver::default())
}

fn recorder<'a>(network: &Network, options: &'a Options, review: Option<&'a Review<'a>>) -> Recorder<'a> {
    let rules = network.program.rules.iter().enumerate().map(|(index, rule)| {
        let focus = if rule.condition_span.bytes().is_empty() { rule.name_span } else { rule.condition_span };
        RuleRef { index, name: rule.name.as_str().into(), span: rule.span, focus }
    });
    let mut recorder = Recorder::new(options, network.sources.clone(), rules.collect());
    review.into_iter().for_each(|review| recorder.submit_to(review));
    recorder
}

/// Finds what is wrong with rules that may have been read without their classes.
pub(crate) fn verify_reviewed(network: &Arc<Network>, options: &Options, review: Option<&Review<'_>>) -> Report {
    let (base, recorder) = (Base::new(network), recorder(network, options, review));
    let mut verifier = Verifier { base: &base, judge: Judge::new(&base, network, options), recorder };
    verifier.read_allowances();
    verifier.find_unsatisfiable();
    for group in verifier.agenda_groups() {
        let comparable = verifier.comparable(&group);
        verifier.compare_pairs(&comparable);
        verifier.find_shadowed(&comparable);
        verifier.find_gaps(&group);
        verifier.find_shortcuts(&comparable);
    }
    verifier.find_cycles();
    verifier.find_unreachable();
    verifier.recorder.finish(&mut verifier.judge.solver)
}

struct Verifier<'a> {
    base: &'a Base<'a>,
    judge: Judge<'a>,
    recorder: Recorder<'a>,
}

impl Verifier<'_> {
    fn read_allowances(&mut self) {
        for (index, rule) in self.base.program.rules.iter().enumerate() {
            for annotation in rule.annotations.iter().filter(|annotation| annotation.name == "allow") {
                for name in annotation.text.split(',').map(|name| name.trim().trim_matches('"')) {
                    match name.parse::<Kind>() {
                        Ok(kind) => self.recorder.allow(index, kind),
                        Err(error) => {
                            self.recorder.warn(Diagnostic::warning("unknown-kind", annotation.span, error.to_string()))
                        }
                    }
                }
            }
        }
    }

    /// The rules of a group that have few enough ways to be compared with others. The rest are listed as undecided.
    fn comparable(&mut self, group: &[usize]) -> Vec<usize> {
        const MOST_WAYS: usize = 256;
        let (few, many): (Vec<_>, Vec<_>) = group.iter().partition(|&&rule| self.base.ways(rule).count() <= MOST_WAYS);
        for rule in many.into_iter().filter(|_| group.len() > 1) {
            let reason = format!("its `or`s make more than {MOST_WAYS} branches, so it is compared with no other rule");
            self.recorder.undecided(Kind::Overlap, &[rule], reason);
        }
        few
    }

    /// The rules that can fire and ask something of memory, by agenda group.
    fn agenda_groups(&self) -> Vec<Vec<usize>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for rule in self.base.live_rules().filter(|&rule| self.base.ways(rule).any(|way| !way.uses.is_empty())) {
            groups.entry(&self.base.attributes(rule).agenda_group).or_default().push(rule);
        }
        groups.into_values().collect()
    }
}
