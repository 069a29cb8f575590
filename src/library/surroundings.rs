//! What rules can learn from outside their facts: the time, random numbers, and globals by name.

use std::hash::{BuildHasher, RandomState};

use jiff::{Timestamp, tz};

use super::moment::Moment;
use super::operators::overload;
use super::times::local;
use super::{Builtin, Context, Overload, member};
use crate::value::{Class, Data, Date, DateTime, Fault, Object, Type, Value, Zone, import_scalar};

/// A session's clock and its source of chance. Until they are set, they are the system's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surroundings {
    pub(crate) time: Option<DateTime>,
    pub(crate) chance: Option<Generator>,
    /// Rules that ask for either fail, so that an answer cannot depend on when it was sought, or on luck.
    pub(crate) withheld: bool,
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

    fn object(self) -> Object {
        Object::Composite(Class::Random, vec![Value::Long(self.0)])
    }

    fn below(&mut self, bound: i32) -> Option<i32> {
        if u32::try_from(bound).ok().filter(|&bound| bound > 0)?.is_power_of_two() {
            return Some(((i64::from(bound) * i64::from(self.bits(31))) >> 31) as i32);
        }
        // A draw from the last, incomplete run of `bound` numbers would favour the low ones.
        let is_fair = |drawn: &i32| (drawn - drawn % bound).checked_add(bound - 1).is_some();
        std::iter::repeat_with(|| self.bits(31)).find(is_fair).map(|drawn| drawn % bound)
    }

    fn long(&mut self) -> i64 {
        (i64::from(self.bits(32)) << 32).wrapping_add(self.bits(32).into())
    }

    fn double(&mut self) -> f64 {
        ((i64::from(self.bits(26)) << 27) + i64::from(self.bits(27))) as f64 / (1_u64 << 53) as f64
    }
}

pub(super) const MEMBERS: &[Builtin] = members! {
    impure "LocalDate::now() S" |cx| Date(now(cx)?.date());
    impure "LocalDate::now(ZoneId) S" |cx, zone: Zone| Date(local(now(cx)?, zone).date());
    impure "LocalDateTime::now() S" |cx| now(cx)?;
    impure "LocalDateTime::now(ZoneId) S" |cx, zone: Zone| local(now(cx)?, zone);
    impure "LocalTime::now() S" |cx| now(cx)?.recast(Class::LocalTime);
    impure "Instant::now() S" |cx| now(cx)?.recast(Class::Instant);
    impure "ZonedDateTime::now() S" |cx| now(cx)?.seen_from(Class::ZonedDateTime, Zone::UTC);
    impure "ZonedDateTime::now(ZoneId) S" |cx, zone: Zone| now(cx)?.seen_from(Class::ZonedDateTime, zone);
    impure "OffsetDateTime::now() S" |cx| now(cx)?.recast(Class::OffsetDateTime);
    impure "Date::new() S" |cx| now(cx)?.recast(Class::Date);
    impure "Calendar::getInstance() S" |cx| now(cx)?.recast(Class::Calendar);
    impure "System::currentTimeMillis() long" |cx| now(cx)?.millis();
    impure "System::nanoTime() long" |cx| now(cx)?.nanos as i64;

    impure "Math::random() double" |cx| cx.surroundings()?.generator().double();
    impure "UUID::randomUUID() S" |cx| {
        let generator = cx.surroundings()?.generator();
        let text = uuid(generator.long(), generator.long());
        Object::Composite(Class::UUID, vec![cx.heap().string(&text)])
    };
    pure "UUID::fromString(String) S" |cx, text: Value| {
        let text = Data::Text(member::read::<&str>(cx.heap(), text)?.into());
        import_scalar(cx.heap(), &text, &Type::Library(Class::UUID, None))
            .map_err(|fault| fault.narrowed(Class::IllegalArgumentException))?
    };
    impure "Random::new() S" |cx| Generator::new(cx.surroundings()?.generator().long()).object();
    read "Random::new(long) S" |_, seed: i64| Generator::new(seed).object();
    impure "Random.nextInt() int" |cx, this: Value| draw(cx, this, |generator| generator.bits(32))?;
    impure "Random.nextInt(int) int" |cx, this: Value, bound: i32| {
        draw(cx, this, |generator| generator.below(bound))?
            .ok_or_else(|| Fault::of(Class::IllegalArgumentException, "bound must be positive"))?
    };
    impure "Random.nextLong() long" |cx, this: Value| draw(cx, this, Generator::long)?;
    impure "Random.nextDouble() double" |cx, this: Value| draw(cx, this, Generator::double)?;
    impure "Random.nextBoolean() boolean" |cx, this: Value| draw(cx, this, |generator| generator.bits(1) != 0)?;
};

/// `getGlobal`, of a global's place, or `setGlobal`, of that and a value.
pub(crate) fn global_access(sets: bool) -> Overload {
    let builtin = match sets {
        true => member!(impure "Session::setGlobal(int, Object) void" |cx, place: i32, value: Value| {
            cx.global(place as usize, Some(value)).map(drop)?
        }),
        false => member!(impure "Session::getGlobal(int) Object" |cx, place: i32| cx.global(place as usize, None)?),
    };
    overload(builtin, vec![Type::INT, Type::OBJECT], if sets { Type::Void } else { Type::OBJECT })
}

fn now(cx: &mut dyn Context) -> Result<Moment, Fault> {
    let now = cx.surroundings()?.now().into();
    member::read(cx.heap(), now)
}

fn draw<T>(cx: &mut dyn Context, random: Value, next: impl FnOnce(&mut Generator) -> T) -> Result<T, Fault> {
    let Some(Object::Composite(Class::Random, parts)) = cx.heap().as_object_mut(random) else {
        return Err(member::unexpected(cx.heap(), random, "a Random"));
    };
    let mut generator = Generator(parts[0].whole().unwrap_or(0));
    let drawn = next(&mut generator);
    parts[0] = Value::Long(generator.0);
    Ok(drawn)
}

/// Of version 4.
fn uuid(high: i64, low: i64) -> String {
    let digits = format!("{:016x}{:016x}", high & !0xF000 | 0x4000, low & (i64::MAX >> 1) | i64::MIN);
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|range| &digits[range]).join("-")
}
