//! Proves a finding again, on the same rules with other types.

use std::sync::Arc;

use super::judge::{Judge, Verdict};
use super::outline::Base;
use crate::network::Network;
use crate::verify::{Kind, Options};

/// Runs `verify` with a test of whether a finding holds of this network's rules too. It tests what conditions imply,
/// and takes any other kind of finding to hold.
pub(crate) fn with_second_reading<T>(
    network: &Arc<Network>,
    options: &Options,
    verify: impl FnOnce(&dyn Fn(Kind, &[usize]) -> bool) -> T,
) -> T {
    let base = Base::new(network);
    let judge = std::cell::RefCell::new(Judge::new(&base, network, &options.clone().emit_smt(false)));
    verify(&|kind, rules| judge.borrow_mut().proves(kind, rules))
}

impl Judge<'_> {
    fn proves(&mut self, kind: Kind, rules: &[usize]) -> bool {
        let base = self.base;
        // A rule that this reading has had to leave out proves nothing.
        if !rules.iter().all(|&rule| base.attributes(rule).enabled) {
            return false;
        }
        match (kind, rules) {
            (Kind::Unsatisfiable, &[rule]) => {
                base.ways(rule).all(|way| matches!(self.can_match(rule, way), Verdict::No))
            }
            (Kind::Duplicate, &[a, b]) => self.repeats(a, b) && self.repeats(b, a),
            (Kind::Redundant, &[general, specific]) => self.repeats(general, specific),
            (Kind::Subsumption | Kind::Shadowed, [generals @ .., specific]) => {
                self.covers(generals, *specific).is_yes()
            }
            _ => true,
        }
    }

    fn repeats(&mut self, general: usize, specific: usize) -> bool {
        self.covers(&[general], specific).is_yes() && self.does_the_same(general, specific).is_yes()
    }
}
