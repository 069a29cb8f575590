//! Whole values for the columns that need them: branch and bound, with a test of divisibility at each branch.
//!
//! Branching need not end where ranges are wide, so its depth is limited, and it may give up.

use super::Rational;
use super::simplex::{Bound, Failure, Row, Side, Simplex};

/// Trying shallow searches first keeps one endless branch from hiding a solution beside it.
const DEPTHS: [usize; 3] = [6, 24, 200];

impl<R: Copy + Ord> Simplex<R> {
    /// Like [`Self::check`], and leaves a whole value in each column that must have one.
    pub(super) fn check_integers(&mut self) -> Result<(), Failure<R>> {
        let mut outcomes = DEPTHS.into_iter().map(|depth| self.branch(depth));
        outcomes.find(|outcome| !matches!(outcome, Err(Failure::GaveUp))).unwrap_or(Err(Failure::GaveUp))
    }

    fn branch(&mut self, depth: usize) -> Result<(), Failure<R>> {
        self.check()?;
        let Some(column) = self.narrowest_fraction() else { return Ok(()) };
        self.rows.iter().try_for_each(|row| self.divisible(row))?;
        self.fuel.burn(self.columns.len());
        if depth == 0 || self.fuel.is_empty() {
            return Err(Failure::GaveUp);
        }

        let [near, far] = self.columns[column].value.neighbours(&Rational::ONE);
        let sides = if near < far { [Side::Upper, Side::Lower] } else { [Side::Lower, Side::Upper] };
        let (mut reasons, mut refuted) = (Vec::new(), true);
        for (side, limit) in sides.into_iter().zip([near, far]) {
            let mark = self.mark();
            let bound = Bound { at: limit.into(), reason: None };
            let outcome = self.restrict(column, side, bound).and_then(|()| self.branch(depth - 1));
            self.undo(mark);
            match outcome {
                Ok(()) => return Ok(()),
                Err(Failure::Conflict(more)) => reasons.extend(more),
                Err(Failure::GaveUp) => refuted = false,
            }
        }
        reasons.sort_unstable();
        reasons.dedup();
        Err(if refuted { Failure::Conflict(reasons) } else { Failure::GaveUp })
    }

    /// Of the whole columns with a fractional value, that with the fewest values to try.
    fn narrowest_fraction(&self) -> Option<usize> {
        let fractions =
            self.columns.iter().enumerate().filter(|(_, column)| column.whole && !column.value.is_integer());
        fractions.map(|(index, column)| (column.width().is_none(), column.width(), index)).min().map(|best| best.2)
    }

    /// Refutes a row such as `2x - 2y + z = 0` with `z` in `1..=1`, along which branching would never end.
    ///
    /// The widest columns add up to a multiple of their coefficients' common divisor, so the rest must reach one too.
    fn divisible(&self, row: &Row) -> Result<(), Failure<R>> {
        if self.columns[row.basic].value.is_integer() {
            return Ok(());
        }
        let minus_one = Rational::from(-1);
        let entries = row.entries.iter().map(|(column, factor)| (*column, factor)).chain([(row.basic, &minus_one)]);
        let mut entries: Vec<_> = entries.map(|(column, factor)| (&self.columns[column], factor)).collect();
        entries.sort_by_cached_key(|(column, factor)| {
            let reach = column.width().map(|width| &width * &factor.abs());
            std::cmp::Reverse((reach.is_none(), reach))
        });
        let mut divisor = Rational::ZERO;
        for (wide, (_, factor)) in entries.iter().enumerate().take_while(|(_, (column, _))| column.whole) {
            divisor = divisor.gcd(factor);
            let rest = &entries[wide + 1..];
            let reach = rest.iter().try_fold([Rational::ZERO; 2], |[least, greatest], (column, factor)| {
                let [Some(lower), Some(upper)] = &column.bounds else { return None };
                let (a, b) = (*factor * &lower.at.real, *factor * &upper.at.real);
                Some([&least + (&a).min(&b), &greatest + (&a).max(&b)])
            });
            if reach.is_some_and(|[least, greatest]| (&least / &divisor).ceil() > (&greatest / &divisor).floor()) {
                let bounds = rest.iter().flat_map(|(column, _)| column.bounds.iter().flatten());
                return Err(Failure::Conflict(bounds.filter_map(|bound| bound.reason).collect()));
            }
        }
        Ok(())
    }
}
