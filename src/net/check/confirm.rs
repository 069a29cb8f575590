//! Replays what a search found on the rule network, and judges it there by the plain meaning of the claim.

use crate::net::property::Formula;
use crate::net::search::Run;
use crate::net::{Rules, RunError, Simulation, Trail};

/// What a run is said to show.
#[derive(Clone, Copy, Debug)]
pub(super) enum Claim<'a> {
    /// A formula has this truth value in the last marking.
    EndsIn(&'a Formula, bool),
    /// A formula has this truth value on the run that repeats the cycle for ever.
    Satisfies(&'a Formula, bool),
    /// The cycle adds tokens, takes none, and can be fired again.
    Pumps,
}

/// The run as a trail.
pub(super) fn confirmed(rules: &Rules<'_>, property: &str, run: &Run, claim: Claim<'_>) -> Trail {
    let net = rules.net();
    match replay(rules, run, claim) {
        Ok(Some(tokens)) => Trail {
            property: property.to_owned(),
            transitions: net.transition_ids(run.prefix.iter().copied()),
            cycle: run.cycle.as_ref().map(|cycle| net.transition_ids(cycle.iter().copied())),
            marking: Some(net.marking(&tokens)),
            shortest: run.shortest,
        },
        refusal => panic!("the rule network does not confirm the trail of `{property}`: {refusal:?}"),
    }
}

/// The tokens after the prefix, if the claim is true.
fn replay(rules: &Rules<'_>, run: &Run, claim: Claim<'_>) -> Result<Option<Vec<u32>>, RunError> {
    let mut simulation = rules.simulate()?;
    let cycle = run.cycle.as_deref().unwrap_or_default();
    let mut history = History::new(if let Claim::Satisfies(formula, _) = claim { formula.atoms() } else { Vec::new() });
    history.play(&mut simulation, &run.prefix)?;
    let before = simulation.tokens();
    history.play(&mut simulation, cycle)?;
    let after = simulation.tokens();
    let is_true = match claim {
        Claim::EndsIn(formula, truth) => {
            let mut last = History::new(formula.atoms());
            last.record(&mut simulation)?;
            last.judge(formula, 0) == truth
        }
        Claim::Satisfies(formula, truth) => {
            if cycle.is_empty() {
                history.record(&mut simulation)?;
            }
            let repeats = before == after && cycle.is_empty() == simulation.enabled()?.is_empty();
            repeats && history.judge(formula, run.prefix.len()) == truth
        }
        Claim::Pumps => {
            history.play(&mut simulation, cycle)?;
            before != after && before.iter().zip(&after).all(|(before, after)| before <= after)
        }
    };
    Ok(is_true.then_some(before))
}

/// The truth of some atoms in each marking of a run.
struct History<'a> {
    atoms: Vec<(&'a Formula, Vec<bool>)>,
    length: usize,
}

impl<'a> History<'a> {
    fn new(atoms: Vec<&'a Formula>) -> Self {
        Self { atoms: atoms.into_iter().map(|atom| (atom, Vec::new())).collect(), length: 0 }
    }

    /// Records the marking before each firing.
    fn play(&mut self, simulation: &mut Simulation<'_>, transitions: &[usize]) -> Result<(), RunError> {
        transitions.iter().try_for_each(|&transition| {
            self.record(simulation)?;
            simulation.fire_index(transition)
        })
    }

    fn record(&mut self, simulation: &mut Simulation<'_>) -> Result<(), RunError> {
        for (atom, truths) in &mut self.atoms {
            truths.push(match atom {
                Formula::NotPositive(sum) => sum.value(&|place| simulation.tokens_in(place)) <= 0,
                Formula::Fireable(transitions) => transitions
                    .iter()
                    .try_fold(false, |any, &it| Ok::<_, RunError>(any || simulation.is_enabled(it)?))?,
                _ => unreachable!("only sums and fireability are atoms"),
            });
        }
        self.length += 1;
        Ok(())
    }

    fn judge(self, formula: &Formula, again: usize) -> bool {
        let mut truths = self.atoms.into_iter().map(|(_, truths)| truths);
        formula.truths(self.length, again, &mut |_| truths.next().unwrap_or_default())[0]
    }
}
