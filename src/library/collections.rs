//! The static methods of `Collections`.

use std::cmp::Ordering::{self, Greater, Less};

use super::collection::{add_all, contains, find, frozen_set, keys, walk};
use super::comparators::{extreme, sort};
use super::deques::present;
use super::lists::{self, count, read_only, rearrange};
use super::maps::frozen_map;
use super::tables::frozen;
use super::{Builtin, Context};
use crate::value::{Class, Fault, Value, equals};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Collections::emptyList() List<T>" |_| read_only(Vec::new());
    read "Collections::emptySet() Set<T>" |heap| frozen(heap, Class::Set, []);
    read "Collections::emptyMap() Map<K, V>" |heap| frozen(heap, Class::Map, []);
    read "Collections::singletonList(T) List<T>" |_, item: Value| read_only(vec![item]);
    read "Collections::singleton(T) Set<T>" |heap, item: Value| frozen(heap, Class::Set, keys(&[item]));
    read "Collections::singletonMap(K, V) Map<K, V>" |heap, key: Value, value: Value| {
        frozen(heap, Class::Map, [(key, value)])
    };
    read "Collections::nCopies(int, T) List<T>" |heap, copies: i32, item: Value| {
        heap.ensure_room(count(copies)?.saturating_mul(size_of::<Value>()))?;
        read_only(vec![item; count(copies)?])
    };
    pure "Collections::unmodifiableCollection(Collection<T>) Collection<T>" |cx, from: Value| {
        read_only(walk(cx, from)?)
    };
    pure "Collections::unmodifiableList(List<T>) List<T>" |cx, from: Value| read_only(walk(cx, from)?);
    pure "Collections::unmodifiableSet(Set<T>) Set<T>" |cx, from: Value| frozen_set(cx, from)?;
    pure "Collections::unmodifiableMap(Map<K, V>) Map<K, V>" |cx, from: Value| frozen_map(cx, from)?;

    pure "Collections::min(Collection<T>) T" |cx, all: Value| best(cx, all, Value::Null, Less)?;
    pure "Collections::max(Collection<T>) T" |cx, all: Value| best(cx, all, Value::Null, Greater)?;
    pure "Collections::min(Collection<T>, Comparator<T>) T" |cx, all: Value, by: Value| best(cx, all, by, Less)?;
    pure "Collections::max(Collection<T>, Comparator<T>) T" |cx, all: Value, by: Value| best(cx, all, by, Greater)?;
    pure "Collections::frequency(Collection, Object) int" |cx, all: Value, item: Value| {
        walk(cx, all)?.iter().filter(|&&held| equals(cx.heap(), held, item)).count()
    };
    pure "Collections::disjoint(Collection, Collection) boolean" |cx, one: Value, other: Value| {
        let items = walk(cx, one)?;
        find(items, |item| contains(cx, other, item))?.is_none()
    };

    impure "Collections::addAll(Collection<T>, T...) boolean" |cx, all: Value, items: &[Value]| {
        add_all(cx, all, items)?
    };
    impure "Collections::addAll(Collection<T>, T[]) boolean" |cx, all: Value, array: Value| {
        walk(cx, array).and_then(|items| add_all(cx, all, &items))?
    };
    impure "Collections::sort(List<T>) void" |cx, list: Value| {
        rearrange(cx, list, |cx, items| sort(cx, items, Value::Null))?
    };
    impure "Collections::sort(List<T>, Comparator<T>) void" |cx, list: Value, by: Value| {
        rearrange(cx, list, |cx, items| sort(cx, items, by))?
    };
    impure "Collections::reverse(List) void" |cx, list: Value| {
        rearrange(cx, list, |_, items| Ok(items.into_iter().rev().collect()))?
    };
    impure "Collections::swap(List, int, int) void" |cx, list: Value, i: i32, j: i32| {
        let heap = cx.heap();
        let first = lists::get(heap, list, i)?;
        lists::set(heap, list, j, first).and_then(|second| lists::set(heap, list, i, second)).map(drop)?
    };
};

fn best(cx: &mut dyn Context, collection: Value, by: Value, side: Ordering) -> Result<Value, Fault> {
    let items = walk(cx, collection)?;
    present(extreme(cx, &items, by, side)?)
}
