//! What the lowered forms of `accumulate` call. No rule can name these.

use super::operators::overload;
use super::{Context, Overload, collection, lists};
use crate::value::{Access, Class, Fault, Heap, Object, Type, Value};

/// `variance` or `standardDeviation`, of a list of `Double`s.
pub(crate) fn statistic(name: &str) -> Option<Overload> {
    let builtin = match name {
        "variance" => member!(pure "Statistics::variance(List) double" |cx, list: Value| variance(cx, list)?),
        "standardDeviation" => {
            member!(pure "Statistics::standardDeviation(List) double" |cx, list: Value| variance(cx, list)?.sqrt())
        }
        _ => return None,
    };
    Some(overload(builtin, vec![Type::Library(Class::List, None)], Type::DOUBLE))
}

/// Of a population, by Welford's method. It is NaN for no numbers, as in Drools.
fn variance(cx: &mut dyn Context, list: Value) -> Result<f64, Fault> {
    let (mut count, mut mean, mut squares) = (0.0, 0.0, 0.0);
    for number in collection::walk(cx, list)?.into_iter().filter_map(Value::real) {
        count += 1.0;
        let distance = number - mean;
        mean += distance / count;
        squares += distance * (number - mean);
    }
    Ok(squares / count)
}

/// A use of the journal of an inline `accumulate`, which is the first argument.
#[derive(Clone, Copy)]
pub(crate) enum Journal {
    /// What was last saved, or null.
    Saved,
    Save,
    /// Hands over the inputs that have left.
    TakeLeft,
    TakeCome,
}

impl Journal {
    pub(crate) fn overload(self) -> Overload {
        let builtin = match self {
            Self::Saved => member!(impure "Journal::saved(Object) Object" |cx, of: Value| parts(cx.heap(), of)?[0]),
            Self::Save => member!(impure "Journal::save(Object, Object) Object" |cx, of: Value, state: Value| {
                parts(cx.heap(), of).map(|parts| parts[0] = state)?
            }),
            Self::TakeLeft => member!(impure "Journal::left(Object) Object" |cx, of: Value| take(cx.heap(), of, 1)?),
            Self::TakeCome => member!(impure "Journal::come(Object) Object" |cx, of: Value| take(cx.heap(), of, 2)?),
        };
        overload(builtin, vec![Type::OBJECT], Type::OBJECT)
    }

    /// Adds the inputs that have left and come to a journal, or to a new one if that is null.
    pub(crate) fn extend(heap: &mut Heap, journal: &mut Value, news: [Vec<Value>; 2]) -> Result<(), Fault> {
        if *journal == Value::Null {
            let [left, come] = [(); 2].map(|()| heap.allocate(lists::array_list(Vec::new())));
            *journal = heap.allocate(Object::Array(vec![Value::Null, left, come]));
        }
        for (place, inputs) in (1..).zip(news) {
            let list = parts(heap, *journal)?[place];
            lists::items_mut(heap, list, Access::Full)?.extend(inputs);
        }
        Ok(())
    }
}

fn parts(heap: &mut Heap, journal: Value) -> Result<&mut [Value], Fault> {
    match heap.as_object_mut(journal) {
        Some(Object::Array(parts)) if parts.len() == 3 => Ok(parts),
        _ => Err(Fault::unsupported("the state of this `accumulate` is not known here")),
    }
}

fn take(heap: &mut Heap, journal: Value, place: usize) -> Result<Object, Fault> {
    let list = parts(heap, journal)?[place];
    Ok(Object::Array(std::mem::take(lists::items_mut(heap, list, Access::Full)?).into()))
}
