//! What rules can learn from outside their facts: the time, and random numbers.

use std::hash::{BuildHasher, RandomState};

use jiff::{Timestamp, tz};

use super::moment::{Moment, NANOS};
use super::{Builtin, Context, member};
use crate::value::{Date, DateTime, Fault};

/// A session's clock and its source of chance. Until they are set, they are the system's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surroundings {
    pub(crate) time: Option<DateTime>,
    pub(crate) chance: Option<Generator>,
}

impl Surroundings {
    pub(crate) fn now(&self) -> DateTime {
        self.time.unwrap_or_else(|| DateTime(tz::Offset::UTC.to_datetime(Timestamp::now())))
    }

    fn generator(&mut self) -> &mut Generator {
        self.chance.get_or_insert_with(|| Generator::new(RandomState::new().hash_one(0) as i64))
    }
}

/// The linear congruential generator that the documentation of `java.util.Random` prescribes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Generator(i64);

impl Generator {
    const MULTIPLIER: i64 = 0x5_DEEC_E66D;
    const MASK: i64 = (1 << 48) - 1;

    pub(crate) fn new(seed: i64) -> Self {
        Self((seed ^ Self::MULTIPLIER) & Self::MASK)
    }

    fn bits(&mut self, count: u32) -> i32 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(0xB) & Self::MASK;
        (self.0 >> (48 - count)) as i32
    }

    fn double(&mut self) -> f64 {
        ((i64::from(self.bits(26)) << 27) + i64::from(self.bits(27))) as f64 / (1_u64 << 53) as f64
    }
}

pub(super) const MEMBERS: &[Builtin] = members! {
    impure "LocalDate::now() S" |cx| Date(cx.surroundings()?.now().0.date());
    impure "LocalDateTime::now() S" |cx| cx.surroundings()?.now();
    impure "System::currentTimeMillis() long" |cx| (nanos(cx)? / (NANOS / 1000)) as i64;
    impure "System::nanoTime() long" |cx| nanos(cx)? as i64;
    impure "Math::random() double" |cx| cx.surroundings()?.generator().double();
};

/// Since the start of 1970.
fn nanos(cx: &mut dyn Context) -> Result<i128, Fault> {
    let now = cx.surroundings()?.now().into();
    Ok(member::read::<Moment>(cx.heap(), now)?.nanos)
}
