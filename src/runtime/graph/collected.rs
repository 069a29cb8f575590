//! The values that `collect` has gathered, in the order of their tickets.
//!
//! Each result is a new list, so they lie in one run that can be copied whole. Removals wait for that copy.

use crate::value::Value;

#[derive(Default)]
pub(super) struct Collected {
    tickets: Vec<u64>,
    values: Vec<Value>,
    /// The tickets of the values that are still to be removed. Nothing keeps those alive.
    withdrawn: Vec<u64>,
}

impl Collected {
    /// The ticket must be greater than all before it.
    pub(super) fn add(&mut self, ticket: u64, value: Value) {
        self.tickets.push(ticket);
        self.values.push(value);
    }

    pub(super) fn withdraw(&mut self, ticket: u64) {
        self.withdrawn.push(ticket);
        if self.withdrawn.len() > self.tickets.len() / 2 {
            self.close_gaps();
        }
    }

    pub(super) fn values(&mut self) -> &[Value] {
        self.close_gaps();
        &self.values
    }

    fn close_gaps(&mut self) {
        self.withdrawn.sort_unstable();
        // From here on each is the place of its ticket.
        self.withdrawn.iter_mut().for_each(|gone| *gone = self.tickets.partition_point(|ticket| ticket < gone) as u64);
        let ends = self.withdrawn.iter().skip(1).map(|&next| next as usize).chain([self.tickets.len()]);
        for (earlier_gaps, (&gap, end)) in self.withdrawn.iter().zip(ends).enumerate() {
            let (run, to) = (gap as usize + 1..end, gap as usize - earlier_gaps);
            self.tickets.copy_within(run.clone(), to);
            self.values.copy_within(run, to);
        }
        let kept = self.tickets.len() - self.withdrawn.len();
        self.tickets.truncate(kept);
        self.values.truncate(kept);
        self.withdrawn.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_plain_list_would() {
        let (mut rng, mut collected, mut plain) = (fastrand::Rng::with_seed(1), Collected::default(), Vec::new());
        for ticket in 0..5_000 {
            match rng.u8(..9) {
                0 => assert!(collected.values().iter().copied().eq(plain.iter().copied().map(Value::Long))),
                1..=4 if !plain.is_empty() => collected.withdraw(plain.remove(rng.usize(..plain.len())) as u64),
                _ => {
                    collected.add(ticket as u64, Value::Long(ticket));
                    plain.push(ticket);
                }
            }
        }
    }
}
