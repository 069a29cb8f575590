//! Whether bounds on variables, and on sums of them, can all be met by real numbers.
//!
//! This is the general simplex of Dutertre and de Moura. Each row gives a *basic* column as a sum of the others. The
//! values always satisfy the rows, and only a basic column may lie outside its bounds. Bounds are undone in stack order,
//! and values need no undoing. Each bound carries a reason of the caller's, and a failure lists the reasons to blame.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;

use super::problem::{Node, NodeId};
use super::{Problem, Rational};

/// The steps that are left. Clones share them.
#[derive(Clone, Default)]
pub(super) struct Fuel(Arc<AtomicU64>);

impl Fuel {
    pub(super) fn fill(&self, steps: u64) {
        self.0.store(steps, Relaxed);
    }

    pub(super) fn burn(&self, steps: usize) {
        self.fill(self.0.load(Relaxed).saturating_sub(steps as u64));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.load(Relaxed) == 0
    }
}

/// `real + nudge * ε` for an arbitrarily small positive ε, which turns `x < 5` into `x <= 5 - ε`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point {
    pub(super) real: Rational,
    nudge: Rational,
}

impl Point {
    fn plus(&self, factor: &Rational, other: &Self) -> Self {
        Self { real: &self.real + &(factor * &other.real), nudge: &self.nudge + &(factor * &other.nudge) }
    }

    pub(super) fn is_integer(&self) -> bool {
        self.real.is_integer() && self.nudge.is_zero()
    }

    /// The multiples of `step` just below and just above, that nearer to zero first. They are equal if it is one.
    pub(super) fn neighbours(&self, step: &Rational) -> [Rational; 2] {
        let (mut below, mut above) = (&(&self.real / step).floor() * step, &(&self.real / step).ceil() * step);
        if below == above && self.nudge.is_negative() {
            below = &below - step;
        } else if below == above && !self.nudge.is_zero() {
            above = &above + step;
        }
        if below.is_negative() { [above, below] } else { [below, above] }
    }
}

impl From<Rational> for Point {
    fn from(real: Rational) -> Self {
        Self { real, nudge: Rational::ZERO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

impl Side {
    fn opposite(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    /// Whether a bound on this side rules the value out.
    fn excludes(self, bound: &Point, value: &Point) -> bool {
        if self == Self::Lower { value < bound } else { value > bound }
    }
}

#[derive(Clone)]
pub(super) struct Bound<R> {
    pub(super) at: Point,
    /// None for a bound that needs no excuse, such as a variable's range.
    pub(super) reason: Option<R>,
}

pub(super) enum Failure<R> {
    /// The bounds with these reasons cannot all be met.
    Conflict(Vec<R>),
    GaveUp,
}

pub(super) struct Column<R> {
    pub(super) node: NodeId,
    pub(super) whole: bool,
    pub(super) value: Point,
    /// Indexed by [`Side`].
    pub(super) bounds: [Option<Bound<R>>; 2],
    /// Its row, if it is basic.
    row: Option<usize>,
    /// The rows that mention it, if it is not.
    users: Vec<usize>,
}

pub(super) struct Row {
    pub(super) basic: usize,
    /// Columns and their coefficients, in the order of the columns.
    pub(super) entries: Vec<(usize, Rational)>,
}

impl Row {
    fn position(&self, column: usize) -> usize {
        self.entries.binary_search_by_key(&column, |entry| entry.0).expect("a column's users mention it")
    }
}

pub(super) struct Simplex<R> {
    pub(super) columns: Vec<Column<R>>,
    pub(super) rows: Vec<Row>,
    pub(super) fuel: Fuel,
    column_of: HashMap<NodeId, usize>,
    /// Every basic column that lies outside its bounds is among these.
    suspects: BTreeSet<usize>,
    replaced: Vec<(usize, Side, Option<Bound<R>>)>,
}

impl<R: Copy> Simplex<R> {
    pub(super) fn new(fuel: Fuel) -> Self {
        let (column_of, suspects) = Default::default();
        Self { columns: Vec::new(), rows: Vec::new(), fuel, column_of, suspects, replaced: Vec::new() }
    }

    /// The column of a variable or a sum, which is made on first use.
    pub(super) fn column(&mut self, problem: &Problem, node: NodeId) -> usize {
        if let Some(&column) = self.column_of.get(&node) {
            return column;
        }
        let domain = problem.domain(node);
        let mut column = Column {
            node,
            whole: domain.whole,
            value: Point::default(),
            bounds: [None, None],
            row: None,
            users: vec![],
        };
        if let Node::Sum(parts) = problem.node(node) {
            let parts: Vec<_> = parts.iter().map(|(part, factor)| (self.column(problem, *part), factor)).collect();
            let row = self.rows.len();
            self.rows.push(Row { basic: self.columns.len(), entries: Vec::new() });
            column.row = Some(row);
            for (part, factor) in parts {
                column.value = column.value.plus(factor, &self.columns[part].value);
                let own_row = self.columns[part].row.map(|own| self.rows[own].entries.clone());
                self.add_to_row(row, factor, &own_row.unwrap_or_else(|| vec![(part, Rational::ONE)]));
            }
        } else {
            let bound = |end: &Option<Rational>| end.clone().map(|at| Bound { at: at.into(), reason: None });
            column.bounds = [bound(&domain.least), bound(&domain.greatest)];
            column.value = column.violation().map(|(_, bound)| bound.at.clone()).unwrap_or_default();
        }
        self.column_of.insert(node, self.columns.len());
        self.columns.push(column);
        self.columns.len() - 1
    }

    /// The bound that says `column <= limit`, or `column < limit`, or if it does not hold, the opposite.
    pub(super) fn bound_for(&self, column: usize, limit: &Rational, strict: bool, holds: bool) -> (Side, Point) {
        let nudged = |nudge: i64| Point { real: limit.clone(), nudge: nudge.into() };
        match holds {
            true => (Side::Upper, nudged(-i64::from(strict))),
            false if self.columns[column].whole => (Side::Lower, (limit + &Rational::ONE).into()),
            false => (Side::Lower, nudged(i64::from(!strict))),
        }
    }

    /// Adds a bound. Only [`Self::check`] finds the conflicts that involve other columns.
    pub(super) fn restrict(&mut self, index: usize, side: Side, bound: Bound<R>) -> Result<(), Failure<R>> {
        let column = &mut self.columns[index];
        if column.bound(side).is_some_and(|old| !side.excludes(&bound.at, &old.at)) {
            return Ok(());
        }
        if let Some(other) = column.bound(side.opposite()).filter(|other| side.excludes(&bound.at, &other.at)) {
            return Err(Failure::Conflict(bound.reason.into_iter().chain(other.reason).collect()));
        }
        let target = side.excludes(&bound.at, &column.value).then(|| bound.at.clone());
        self.replaced.push((index, side, column.bounds[side as usize].replace(bound)));
        match target {
            Some(_) if column.row.is_some() => _ = self.suspects.insert(index),
            Some(target) => {
                let change = target.plus(&(-1).into(), &column.value);
                self.shift(index, &change);
            }
            None => {}
        }
        Ok(())
    }

    /// A state of the bounds, to which [`Self::undo`] can return.
    pub(super) fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub(super) fn undo(&mut self, mark: usize) {
        for (column, side, bound) in self.replaced.drain(mark..).rev() {
            self.columns[column].bounds[side as usize] = bound;
        }
    }

    /// Brings every column within its bounds. Always taking the first column that will do is what makes this end.
    pub(super) fn check(&mut self) -> Result<(), Failure<R>> {
        while let Some(&suspect) = self.suspects.first() {
            let column = &self.columns[suspect];
            if let (Some(row), Some((side, bound))) = (column.row, column.violation()) {
                if self.fuel.is_empty() {
                    return Err(Failure::GaveUp);
                }
                let (entering, coefficient) = self.entering(row, side, bound)?;
                let shortfall = bound.at.plus(&(-1).into(), &column.value);
                let change = Point::default().plus(&(&Rational::ONE / coefficient), &shortfall);
                self.shift(entering, &change);
                self.pivot(row, entering);
            }
            self.suspects.remove(&suspect);
        }
        Ok(())
    }

    /// A column of the row that is free to move its basic column towards the bound that it breaks.
    fn entering(&self, row: usize, side: Side, broken: &Bound<R>) -> Result<(usize, &Rational), Failure<R>> {
        let mut reasons: Vec<R> = broken.reason.into_iter().collect();
        for (index, coefficient) in &self.rows[row].entries {
            let column = &self.columns[*index];
            match column.bound(if coefficient.is_negative() { side } else { side.opposite() }) {
                Some(obstacle) if obstacle.at == column.value => reasons.extend(obstacle.reason),
                _ => return Ok((*index, coefficient)),
            }
        }
        Err(Failure::Conflict(reasons))
    }

    /// Moves a column that is not basic, and those that depend on it.
    fn shift(&mut self, column: usize, change: &Point) {
        self.columns[column].value = self.columns[column].value.plus(&Rational::ONE, change);
        for user in 0..self.columns[column].users.len() {
            let row = &self.rows[self.columns[column].users[user]];
            let value = &mut self.columns[row.basic].value;
            *value = value.plus(&row.entries[row.position(column)].1, change);
            self.suspects.insert(row.basic);
        }
    }

    /// Solves a row for `entering`, and substitutes the result in all other rows.
    fn pivot(&mut self, row: usize, entering: usize) {
        let leaving = std::mem::replace(&mut self.rows[row].basic, entering);
        let position = self.rows[row].position(entering);
        let factor = &Rational::from(-1) / &self.rows[row].entries.remove(position).1;
        for (_, coefficient) in &mut self.rows[row].entries {
            *coefficient = &*coefficient * &factor;
        }
        self.add_to_row(row, &factor, &[(leaving, (-1).into())]);
        self.columns[leaving].row = None;
        self.columns[entering].row = Some(row);
        self.suspects.insert(entering);

        let solution = self.rows[row].entries.clone();
        for user in std::mem::take(&mut self.columns[entering].users).into_iter().filter(|&user| user != row) {
            let position = self.rows[user].position(entering);
            let (_, factor) = self.rows[user].entries.remove(position);
            self.add_to_row(user, &factor, &solution);
        }
    }

    fn add_to_row(&mut self, row: usize, factor: &Rational, addend: &[(usize, Rational)]) {
        self.fuel.burn(addend.iter().map(|(_, coefficient)| coefficient.weight().max(factor.weight())).sum());
        let entries = &mut self.rows[row].entries;
        for (column, coefficient) in addend {
            let users = &mut self.columns[*column].users;
            match entries.binary_search_by_key(column, |entry| entry.0) {
                Ok(at) => {
                    entries[at].1 = &entries[at].1 + &(factor * coefficient);
                    if entries[at].1.is_zero() {
                        entries.remove(at);
                        users.retain(|&user| user != row);
                    }
                }
                Err(at) => {
                    entries.insert(at, (*column, factor * coefficient));
                    users.push(row);
                }
            }
        }
    }

    /// The value of each column, with ε made a power of ten that is small enough for every bound.
    pub(super) fn values(&self) -> impl Iterator<Item = (NodeId, Rational)> {
        let at = |point: &Point, epsilon: &Rational| &point.real + &(&point.nudge * epsilon);
        let mut epsilon = Rational::ONE;
        for Column { value, bounds: [lower, upper], .. } in &self.columns {
            let ordered =
                lower.iter().map(|lower| (&lower.at, value)).chain(upper.iter().map(|upper| (value, &upper.at)));
            for (less, more) in ordered.filter(|(less, more)| less.nudge > more.nudge) {
                while at(less, &epsilon) > at(more, &epsilon) {
                    epsilon = &epsilon / &10.into();
                }
            }
        }
        self.columns.iter().map(move |column| (column.node, at(&column.value, &epsilon)))
    }
}

impl<R> Column<R> {
    fn bound(&self, side: Side) -> Option<&Bound<R>> {
        self.bounds[side as usize].as_ref()
    }

    fn violation(&self) -> Option<(Side, &Bound<R>)> {
        [Side::Lower, Side::Upper].into_iter().find_map(|side| {
            self.bound(side).filter(|bound| side.excludes(&bound.at, &self.value)).map(|bound| (side, bound))
        })
    }

    /// The distance between its bounds, if it has both.
    pub(super) fn width(&self) -> Option<Rational> {
        Some(&self.bound(Side::Upper)?.at.real - &self.bound(Side::Lower)?.at.real)
    }
}
