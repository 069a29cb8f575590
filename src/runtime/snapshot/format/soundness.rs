//! What restoring relies on, and what a right checksum does not prove: every place is in its list, every object has the
//! parts of its kind, and time runs forward.

use super::objects::{Item, Kind, Node, Objects, parts_of};
use super::wire::Flaw;
use super::{SavedFact, Snapshot};
use crate::value::Class;
use crate::value::decimals::MOST_DIGITS;

fn ensure(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

impl Snapshot {
    pub(super) fn check_soundness(&self) -> Result<(), Flaw> {
        let objects = &self.objects;
        let roots = self.facts.iter().map(|fact| fact.value).chain(self.globals.iter().map(|&(_, item)| item));
        let mut items = roots.chain(objects.nodes.iter().flat_map(|node| &node.items).copied());
        ensure(items.all(|item| objects.has(item)), "a value names something that is not there")?;
        ensure(objects.nodes.iter().all(|node| objects.is_whole(node)), "an object lacks a part")?;
        ensure(self.facts.iter().all(|fact| objects.has_fields(fact)), "a fact does not fit its type")?;

        let changes = self.facts.iter().flat_map(|fact| fact.changes.iter().map(move |change| (fact, change)));
        let mut times: Vec<_> = self.facts.iter().map(|fact| fact.number).collect();
        for (fact, change) in changes {
            ensure(change.time > fact.number, "a fact is changed before it is inserted")?;
            times.push(change.time);
        }
        times.sort_unstable();
        let times = [&[0], &times[..], &[self.clock.saturating_add(1), u64::MAX / 2]].concat();
        ensure(times.is_sorted_by(|earlier, later| earlier < later), "its times are out of order")
    }
}

impl Objects {
    fn has(&self, item: Item) -> bool {
        const DAYS: std::ops::RangeInclusive<i64> = -4_371_587..=2_932_896;
        match item {
            Item::Text(place) => place < self.texts.len(),
            Item::Node(place) => place < self.nodes.len(),
            Item::Constant(ty, member) => self.types.get(ty).is_some_and(|ty| member < ty.members.len()),
            Item::Date(days) => DAYS.contains(&days.into()),
            Item::DateTime(seconds, nanos) => {
                DAYS.contains(&seconds.div_euclid(crate::value::calendar::DAY)) && nanos < 1_000_000_000
            }
            _ => true,
        }
    }

    fn kind(&self, item: Item) -> Option<&Kind> {
        if let Item::Node(place) = item { Some(&self.nodes[place].kind) } else { None }
    }

    fn is_whole(&self, Node { kind, items }: &Node) -> bool {
        let is_table = |class: Class| class.extends(Class::Set) || class.extends(Class::Map);
        let starts_with_table =
            || matches!(items.first().and_then(|&map| self.kind(map)), Some(Kind::Hashed(..) | Kind::Sorted(..)));
        match *kind {
            Kind::Record(ty) => self.types.get(ty).is_some_and(|ty| ty.members.len() == items.len()),
            Kind::Decimal(ref bytes, scale) => {
                scale.unsigned_abs().max(bytes.len() as u64) <= 4 * MOST_DIGITS && items.is_empty()
            }
            Kind::Builder(_) => items.is_empty(),
            Kind::Array => true,
            Kind::Sequence(class, _) => class.extends(Class::Collection),
            Kind::Hashed(class, _, buckets) => {
                let is_size = |buckets: usize| buckets == 0 || (buckets.is_power_of_two() && buckets.ilog2() <= 31);
                is_table(class) && items.len().is_multiple_of(2) && buckets.is_none_or(is_size)
            }
            Kind::Sorted(class, _) => is_table(class) && !items.len().is_multiple_of(2),
            Kind::Keys | Kind::Values => items.len() == 1 && starts_with_table(),
            Kind::Entries => starts_with_table(),
            Kind::Entry => items.len() == 3,
            Kind::Composite(class) => parts_of(class).is_some_and(|parts| parts.contains(&items.len())),
            Kind::Transient(_) => false,
        }
    }

    fn has_fields(&self, fact: &SavedFact) -> bool {
        let fields = if let Some(&Kind::Record(ty)) = self.kind(fact.value) { self.types[ty].members.len() } else { 0 };
        let mut changed = fact.changes.iter().flat_map(|change| &change.fields).flatten();
        !matches!(fact.value, Item::Null) && changed.all(|&field| field < fields)
    }
}
