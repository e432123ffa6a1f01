//! An append-only list whose clones share every page but the last. Each snapshot holds such a clone.

use std::rc::Rc;

const PAGE_SIZE: usize = 256;

#[derive(Clone)]
pub struct SharedList<T> {
    full: Rc<Vec<Rc<[T]>>>,
    last: Vec<T>,
}

impl<T> Default for SharedList<T> {
    fn default() -> SharedList<T> {
        SharedList { full: Rc::default(), last: Vec::new() }
    }
}

impl<T: Clone> SharedList<T> {
    pub fn push(&mut self, item: T) {
        if self.last.len() == PAGE_SIZE {
            Rc::make_mut(&mut self.full).push(std::mem::take(&mut self.last).into());
        }
        self.last.push(item);
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.full.iter().flat_map(|page| page.iter()).chain(&self.last).cloned().collect()
    }
}
