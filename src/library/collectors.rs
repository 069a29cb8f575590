//! `Collectors`.

use std::cmp::Ordering;

use super::collection::add_all;
use super::comparators::extreme;
use super::functions::{Recipe, call, steps, test};
use super::lists::{self, array_list, read_only};
use super::member::{Outcome, as_text, unexpected};
use super::objects::required;
use super::optionals::optional;
use super::streams::{average, map, sum};
use super::{Builtin, Context, maps, strings, tables};
use crate::value::{Class, Fault, Heap, Table, Value, new_list, to_text};

steps!(Collector: List, ReadOnly, Set, Into, Joining, Counting, Sum, Average, Min, Max, Mapping, Map, Groups, Halves);

pub(super) const MEMBERS: &[Builtin] = members! {
    pure "Collectors::toList() Collector<T, List<T>>" |cx| Step::List.make(cx.heap(), &[])?;
    pure "Collectors::toUnmodifiableList() Collector<T, List<T>>" |cx| Step::ReadOnly.make(cx.heap(), &[])?;
    pure "Collectors::toSet() Collector<T, Set<T>>" |cx| Step::Set.make(cx.heap(), &[])?;
    pure "Collectors::toCollection(Supplier<C>) Collector<T, C>" |cx, all: &[Value]| Step::Into.make(cx.heap(), all)?;
    pure "Collectors::joining() Collector<T, String>" |cx| Step::Joining.make(cx.heap(), &[])?;
    pure "Collectors::joining(CharSequence) Collector<T, String>" |cx, all: &[Value]| {
        Step::Joining.make(cx.heap(), all)?
    };
    pure "Collectors::joining(CharSequence, CharSequence, CharSequence) Collector<T, String>" |cx, all: &[Value]| {
        Step::Joining.make(cx.heap(), all)?
    };
    pure "Collectors::counting() Collector<T, Long>" |cx| Step::Counting.make(cx.heap(), &[])?;
    pure "Collectors::summingInt(ToIntFunction<T>) Collector<T, Integer>" |cx, of: Value| {
        Step::Sum.make(cx.heap(), &[of, Value::Int(0)])?
    };
    pure "Collectors::summingLong(ToLongFunction<T>) Collector<T, Long>" |cx, of: Value| {
        Step::Sum.make(cx.heap(), &[of, Value::Long(0)])?
    };
    pure "Collectors::summingDouble(ToDoubleFunction<T>) Collector<T, Double>" |cx, of: Value| {
        Step::Sum.make(cx.heap(), &[of, Value::Double(0.0)])?
    };
    pure "Collectors::averagingInt(ToIntFunction<T>) Collector<T, Double>" |cx, of: Value| {
        Step::Average.make(cx.heap(), &[of])?
    };
    pure "Collectors::averagingLong(ToLongFunction<T>) Collector<T, Double>" |cx, of: Value| {
        Step::Average.make(cx.heap(), &[of])?
    };
    pure "Collectors::averagingDouble(ToDoubleFunction<T>) Collector<T, Double>" |cx, of: Value| {
        Step::Average.make(cx.heap(), &[of])?
    };
    pure "Collectors::minBy(Comparator<T>) Collector<T, Optional<T>>" |cx, by: Value| Step::Min.make(cx.heap(), &[by])?;
    pure "Collectors::maxBy(Comparator<T>) Collector<T, Optional<T>>" |cx, by: Value| Step::Max.make(cx.heap(), &[by])?;
    pure "Collectors::mapping(Function<T, U>, Collector<U, R>) Collector<T, R>" |cx, all: &[Value]| {
        Step::Mapping.make(cx.heap(), all)?
    };
    pure "Collectors::toMap(Function<T, K>, Function<T, V>) Collector<T, Map<K, V>>" |cx, all: &[Value]| {
        Step::Map.make(cx.heap(), all)?
    };
    pure "Collectors::toMap(Function<T, K>, Function<T, V>, BinaryOperator<V>) Collector<T, Map<K, V>>"
        |cx, all: &[Value]| Step::Map.make(cx.heap(), all)?;
    pure "Collectors::toMap(Function<T, K>, Function<T, V>, BinaryOperator<V>, Supplier<Map>) Collector<T, Map<K, V>>"
        |cx, all: &[Value]| Step::Map.make(cx.heap(), all)?;
    pure "Collectors::groupingBy(Function<T, K>) Collector<T, Map<K, List<T>>>" |cx, key: Value| {
        Step::Groups.make(cx.heap(), &[key])?
    };
    pure "Collectors::groupingBy(Function<T, K>, Collector<T, V>) Collector<T, Map<K, V>>" |cx, all: &[Value]| {
        Step::Groups.make(cx.heap(), all)?
    };
    pure "Collectors::groupingBy(Function<T, K>, Supplier<Map>, Collector<T, V>) Collector<T, Map<K, V>>"
        |cx, key: Value, new: Value, then: Value| Step::Groups.make(cx.heap(), &[key, then, new])?;
    pure "Collectors::partitioningBy(Predicate<T>) Collector<T, Map<Boolean, List<T>>>" |cx, by: Value| {
        Step::Halves.make(cx.heap(), &[by])?
    };
    pure "Collectors::partitioningBy(Predicate<T>, Collector<T, V>) Collector<T, Map<Boolean, V>>" |cx, all: &[Value]| {
        Step::Halves.make(cx.heap(), all)?
    };
};

/// Runs a collector. Null stands for `toList()`.
pub(super) fn collect(cx: &mut dyn Context, items: Vec<Value>, collector: Value) -> Result<Value, Fault> {
    let heap = cx.heap();
    let (step, [first, second, third, fourth]) = match collector {
        Value::Null => (Step::List, Default::default()),
        _ => Step::of(heap, collector).ok_or_else(|| unexpected(heap, collector, "a Collector"))?,
    };
    match step {
        Step::List => array_list(items).into_value(heap),
        Step::ReadOnly => read_only(items).into_value(heap),
        Step::Set => tables::set_of(cx, Table::new(Class::HashSet), items),
        Step::Into => call(cx, first, &[]).and_then(|target| add_all(cx, target, &items).map(|_| target)),
        Step::Joining => {
            let text = |part| as_text(heap, part).unwrap_or_default();
            let joined = [text(second), &strings::join(heap, text(first), &items)?, text(third)].concat();
            joined.into_value(heap)
        }
        Step::Counting => Ok(Value::Long(items.len() as i64)),
        Step::Sum => map(cx, items, first).and_then(|terms| sum(cx.heap(), &terms, second)),
        Step::Average => map(cx, items, first)
            .and_then(|terms| average(cx.heap(), &terms))
            .map(|mean| Value::Double(mean.unwrap_or(0.0))),
        Step::Min => optional(extreme(cx, &items, first, Ordering::Less)?).into_value(cx.heap()),
        Step::Max => optional(extreme(cx, &items, first, Ordering::Greater)?).into_value(cx.heap()),
        Step::Mapping => map(cx, items, first).and_then(|items| collect(cx, items, second)),
        Step::Map => new_map(cx, fourth).and_then(|map| to_map(cx, items, map, [first, second, third])),
        Step::Groups => new_map(cx, third).and_then(|map| group(cx, items, map, first, second)),
        Step::Halves => partition(cx, items, first, second),
    }
}

fn new_map(cx: &mut dyn Context, supplier: Value) -> Result<Value, Fault> {
    match supplier {
        Value::Null => tables::allocate(cx.heap(), Table::new(Class::HashMap)),
        _ => call(cx, supplier, &[]),
    }
}

fn to_map(
    cx: &mut dyn Context,
    items: Vec<Value>,
    map: Value,
    [key, value, combine]: [Value; 3],
) -> Result<Value, Fault> {
    for item in items {
        let (key, value) = (call(cx, key, &[item])?, call(cx, value, &[item])?);
        if combine != Value::Null {
            maps::merge(cx, map, key, value, combine)?;
        } else if tables::put(cx, map, key, value)?.is_some() {
            return Err(Fault::of(
                Class::IllegalStateException,
                format!("toMap met the key {} twice", to_text(cx.heap(), key)?),
            ));
        }
    }
    Ok(map)
}

fn group(cx: &mut dyn Context, items: Vec<Value>, map: Value, key: Value, then: Value) -> Result<Value, Fault> {
    for item in items {
        let key = required(call(cx, key, &[item])?, "groupingBy met a null key")?;
        let group = maps::compute(cx, map, key, |cx, old| Ok(old.is_none().then(|| new_list(cx.heap(), Vec::new()))))?;
        add_all(cx, group, &[item])?;
    }
    for (key, group) in maps::pairs(cx, map)? {
        let items = lists::items(cx.heap(), group)?.clone().into();
        collect(cx, items, then).and_then(|result| tables::put(cx, map, key, result))?;
    }
    Ok(map)
}

fn partition(cx: &mut dyn Context, items: Vec<Value>, predicate: Value, then: Value) -> Result<Value, Fault> {
    let (mut no, mut yes) = (Vec::new(), Vec::new());
    for item in items {
        if test(cx, predicate, item)? { &mut yes } else { &mut no }.push(item);
    }
    let halves = [(Value::Bool(false), collect(cx, no, then)?), (Value::Bool(true), collect(cx, yes, then)?)];
    tables::filled(cx, Table::new(Class::LinkedHashMap), halves)
}
