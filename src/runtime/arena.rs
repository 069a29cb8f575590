//! Storage by 32-bit id: arenas, lists threaded through them, and a sparse table.

use std::ops::{Index, IndexMut};

/// An index that is never zero, so that an optional one takes 32 bits too.
pub(super) trait Id: Copy + Eq {
    fn at(place: usize) -> Self;
    fn place(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(in crate::runtime) struct $id(std::num::NonZeroU32);

        impl $crate::runtime::arena::Id for $id {
            #[inline(always)]
            fn at(place: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(place as u32))
            }

            #[inline(always)]
            fn place(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}
pub(super) use ids;

/// Items whose places are used again once they are freed. A freed item stays readable until then.
pub(super) struct Arena<I, T> {
    items: Vec<T>,
    free: Vec<I>,
}

impl<I, T> Default for Arena<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Vec::new() }
    }
}

impl<I: Id, T> Arena<I, T> {
    #[inline(always)]
    pub(super) fn add(&mut self, item: T) -> I {
        match self.free.pop() {
            Some(id) => {
                self.items[id.place()] = item;
                id
            }
            None => {
                self.items.push(item);
                I::at(self.items.len() - 1)
            }
        }
    }

    #[inline(always)]
    pub(super) fn free(&mut self, id: I) {
        self.free.push(id);
    }

    /// How many items are in use.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.items.len() - self.free.len()
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    /// The id that the next item will get.
    #[inline(always)]
    pub(super) fn vacancy(&self) -> I {
        self.free.last().copied().unwrap_or_else(|| I::at(self.items.len()))
    }

    /// Every item, freed ones too.
    pub(super) fn slots(&self) -> impl Iterator<Item = (I, &T)> {
        self.items.iter().enumerate().map(|(place, item)| (I::at(place), item))
    }

    pub(super) fn items_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut()
    }

    /// How many items there are, with the freed ones.
    pub(super) fn capacity(&self) -> usize {
        self.items.len()
    }

    /// Puts an item at the head of a list. `link` picks the list's links out of an item.
    #[inline(always)]
    pub(super) fn push_front(&mut self, head: Option<I>, id: I, link: impl Fn(&mut T) -> &mut Link<I>) -> Option<I> {
        *link(&mut self[id]) = self.precede(head, id, &link);
        Some(id)
    }

    /// Tells the head of a list that an item comes before it, and returns the links for that item.
    #[inline(always)]
    pub(super) fn precede(&mut self, head: Option<I>, id: I, link: impl Fn(&mut T) -> &mut Link<I>) -> Link<I> {
        if let Some(head) = head {
            link(&mut self[head]).previous = Some(id);
        }
        Link { previous: None, next: head }
    }

    /// Takes an item out of a list, and returns its links. If it had no previous item, its next is the new head.
    #[inline(always)]
    pub(super) fn unlink(&mut self, id: I, link: impl Fn(&mut T) -> &mut Link<I>) -> Link<I> {
        let own = *link(&mut self[id]);
        if let Some(previous) = own.previous {
            link(&mut self[previous]).next = own.next;
        }
        if let Some(next) = own.next {
            link(&mut self[next]).previous = own.previous;
        }
        own
    }
}

impl<I: Id, T> Index<I> for Arena<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.items[id.place()]
    }
}

impl<I: Id, T> IndexMut<I> for Arena<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.place()]
    }
}

/// An item's neighbours in a doubly linked list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link<I> {
    pub(super) previous: Option<I>,
    pub(super) next: Option<I>,
}

impl<I> Link<I> {
    pub(super) const NONE: Self = Self { previous: None, next: None };

    /// Mends the head of the list that these links have been taken out of.
    #[inline(always)]
    pub(super) fn mend(self, head: &mut Option<I>) {
        if self.previous.is_none() {
            *head = self.next;
        }
    }
}

/// Finds the state that a session has made for a part of the plan. An empty table allocates nothing, and a page is
/// made only where it is used, so that a session's cost does not grow with the number of rules.
pub(super) struct Sparse<I> {
    /// Where each page starts among the slots, plus one.
    pages: Vec<u32>,
    slots: Vec<Option<I>>,
}

impl<I> Default for Sparse<I> {
    fn default() -> Self {
        Self { pages: Vec::new(), slots: Vec::new() }
    }
}

impl<I: Id> Sparse<I> {
    const PAGE: usize = 128;

    #[inline(always)]
    pub(super) fn get(&self, key: u32) -> Option<I> {
        let start = self.pages.get(key as usize / Self::PAGE)?.checked_sub(1)?;
        self.slots[start as usize + key as usize % Self::PAGE]
    }

    pub(super) fn set(&mut self, key: u32, id: I) {
        let page = key as usize / Self::PAGE;
        if self.pages.len() <= page {
            self.pages.resize(page + 1, 0);
        }
        if self.pages[page] == 0 {
            self.pages[page] = self.slots.len() as u32 + 1;
            self.slots.resize(self.slots.len() + Self::PAGE, None);
        }
        self.slots[self.pages[page] as usize - 1 + key as usize % Self::PAGE] = Some(id);
    }
}
