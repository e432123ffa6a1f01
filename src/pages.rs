//! Storage by slot that grows a page at a time. A vector that doubles holds its contents twice as it does.

use std::ops::{Index, IndexMut};

/// A slot that has not been set holds the default. The allocator wastes least on short pages.
#[derive(Clone)]
pub struct Pages<T, const PAGE: usize = 128>(Vec<Box<[T; PAGE]>>);

/// For what each tick reads from end to end: long enough for the processor to read ahead in.
pub type LongPages<T> = Pages<T, 512>;

impl<T, const PAGE: usize> Default for Pages<T, PAGE> {
    fn default() -> Self {
        Pages(Vec::new())
    }
}

impl<T: Default, const PAGE: usize> Pages<T, PAGE> {
    pub fn set(&mut self, slot: usize, value: T) {
        while self.0.len() <= slot / PAGE {
            let page: Box<[T]> = std::iter::repeat_with(T::default).take(PAGE).collect();
            self.0.extend(page.try_into());
        }
        self[slot] = value;
    }

    /// The first `count` slots, a page at a time.
    pub fn pages_mut(&mut self, count: usize) -> impl Iterator<Item = &mut [T]> {
        self.0
            .iter_mut()
            .zip((0..count).step_by(PAGE))
            .map(move |(page, first)| &mut page[..PAGE.min(count - first)])
    }

    /// Every slot of every page, set or not.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flat_map(|page| page.iter())
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.len() * size_of::<[T; PAGE]>()
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Option<&T> {
        self.0.get(slot / PAGE).map(|page| &page[slot % PAGE])
    }

    #[inline]
    pub fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.0.get_mut(slot / PAGE).map(|page| &mut page[slot % PAGE])
    }
}

impl<T, const PAGE: usize> Index<usize> for Pages<T, PAGE> {
    type Output = T;

    #[inline]
    fn index(&self, slot: usize) -> &T {
        &self.0[slot / PAGE][slot % PAGE]
    }
}

impl<T, const PAGE: usize> IndexMut<usize> for Pages<T, PAGE> {
    #[inline]
    fn index_mut(&mut self, slot: usize) -> &mut T {
        &mut self.0[slot / PAGE][slot % PAGE]
    }
}
