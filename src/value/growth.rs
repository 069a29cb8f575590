//! How a session's large arrays grow.

/// How many more items to make room for in a full array of this length.
///
/// Doubling copies as much again as the array ends up holding, into pages that must all be faulted in. Room that is
/// never written costs nothing, so an array that has got past a few pages takes a long stride.
#[cold]
pub(crate) fn stride<T>(length: usize) -> usize {
    const SMALL: usize = 64 << 10;
    const LONGEST_STRIDE: usize = 256 << 20;
    if length * size_of::<T>() < SMALL {
        length.max(4)
    } else {
        (15 * length).min(LONGEST_STRIDE / size_of::<T>()).max(length)
    }
}

/// Makes room for `more` items.
#[inline(always)]
pub(crate) fn make_room<T>(items: &mut Vec<T>, more: usize) {
    if items.capacity() - items.len() < more {
        items.reserve(stride::<T>(items.len()).max(more));
    }
}
