//! An array that grows one page at a time. Unlike a `Vec`, it never holds two copies of its contents.

use std::ops::{Index, IndexMut};

/// A slot that has not been set holds the default value. Short pages waste the least memory in the allocator.
#[derive(Clone)]
pub struct Pages<T, const PAGE: usize = 128>(Vec<Box<[T; PAGE]>>);

/// Longer pages, for data that every tick reads from end to end. They let the processor prefetch.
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

    /// Returns the first `count` slots, one page at a time.
    pub fn pages_mut(&mut self, count: usize) -> impl Iterator<Item = &mut [T]> {
        self.0
            .iter_mut()
            .zip((0..count).step_by(PAGE))
            .map(move |(page, first)| &mut page[..PAGE.min(count - first)])
    }

    /// Returns every slot of every page, including the slots that were never set.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flat_map(|page| page.iter())
    }

    /// Returns the allocated size in bytes.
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
