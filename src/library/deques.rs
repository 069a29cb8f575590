//! `Queue`, `Deque` and their implementations.

use super::collection::walk;
use super::{Builtin, lists};
use crate::value::End::{Back, Front};
use crate::value::{Access, Class, End, Fault, Heap, Object, Value};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "ArrayDeque::new() ArrayDeque<E>" |_| new(Class::ArrayDeque, Vec::new());
    read "ArrayDeque::new(int) ArrayDeque<E>" |_| new(Class::ArrayDeque, Vec::new());
    pure "ArrayDeque::new(Collection<E>) ArrayDeque<E>" |cx, from: Value| new(Class::ArrayDeque, walk(cx, from)?);
    read "LinkedList::new() LinkedList<E>" |_| new(Class::LinkedList, Vec::new());
    pure "LinkedList::new(Collection<E>) LinkedList<E>" |cx, from: Value| new(Class::LinkedList, walk(cx, from)?);

    impure "Queue.offer(E) boolean" |cx, queue: Value, item: Value| push(cx.heap(), queue, item, Back).map(|()| true)?;
    impure "Queue.poll() E" |cx, queue: Value| pop(cx.heap(), queue, Front)?;
    impure "Queue.remove() E" |cx, queue: Value| present(pop(cx.heap(), queue, Front)?)?;
    read "Queue.peek() E" |heap, queue: Value| peek(heap, queue, Front)?;
    read "Queue.element() E" |heap, queue: Value| present(peek(heap, queue, Front)?)?;

    impure "Deque.push(E) void" |cx, deque: Value, item: Value| push(cx.heap(), deque, item, Front)?;
    impure "Deque.addFirst(E) void" |cx, deque: Value, item: Value| push(cx.heap(), deque, item, Front)?;
    impure "Deque.addLast(E) void" |cx, deque: Value, item: Value| push(cx.heap(), deque, item, Back)?;
    impure "Deque.offerFirst(E) boolean" |cx, deque: Value, item: Value| {
        push(cx.heap(), deque, item, Front).map(|()| true)?
    };
    impure "Deque.offerLast(E) boolean" |cx, deque: Value, item: Value| {
        push(cx.heap(), deque, item, Back).map(|()| true)?
    };
    impure "Deque.pop() E" |cx, deque: Value| present(pop(cx.heap(), deque, Front)?)?;
    impure "Deque.removeFirst() E" |cx, deque: Value| present(pop(cx.heap(), deque, Front)?)?;
    impure "Deque.removeLast() E" |cx, deque: Value| present(pop(cx.heap(), deque, Back)?)?;
    impure "Deque.pollFirst() E" |cx, deque: Value| pop(cx.heap(), deque, Front)?;
    impure "Deque.pollLast() E" |cx, deque: Value| pop(cx.heap(), deque, Back)?;
    read "Deque.getFirst() E" |heap, deque: Value| present(peek(heap, deque, Front)?)?;
    read "Deque.getLast() E" |heap, deque: Value| present(peek(heap, deque, Back)?)?;
    read "Deque.peekFirst() E" |heap, deque: Value| peek(heap, deque, Front)?;
    read "Deque.peekLast() E" |heap, deque: Value| peek(heap, deque, Back)?;
};

fn new(class: Class, items: Vec<Value>) -> Object {
    Object::sequence(class, Access::Full, items)
}

pub(super) fn present<T>(item: Option<T>) -> Result<T, Fault> {
    item.ok_or_else(|| Fault::of(Class::NoSuchElementException, "the collection is empty"))
}

#[inline]
pub(super) fn push(heap: &mut Heap, deque: Value, item: Value, end: End) -> Result<(), Fault> {
    if item == Value::Null
        && matches!(heap.as_object(deque), Some(Object::Sequence(held)) if held.class == Class::ArrayDeque)
    {
        return Err(Fault::null("an ArrayDeque takes no null"));
    }
    heap.reserve(size_of::<Value>())?;
    lists::items_mut(heap, deque, Access::Full).map(|items| match end {
        Front => items.push_front(item),
        Back => items.push_back(item),
    })
}

fn pop(heap: &mut Heap, deque: Value, end: End) -> Result<Option<Value>, Fault> {
    lists::items_mut(heap, deque, Access::Full)
        .map(|items| if end == Front { items.pop_front() } else { items.pop_back() })
}

fn peek(heap: &Heap, deque: Value, end: End) -> Result<Option<Value>, Fault> {
    lists::items(heap, deque).map(|items| if end == Front { items.front() } else { items.back() }.copied())
}
