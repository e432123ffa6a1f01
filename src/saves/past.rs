//! A list that only grows, whose copies share all but its end. Each snapshot holds one.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

const PAGE: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<T>", into = "Vec<T>")]
pub struct Past<T: Clone> {
    full: Rc<Vec<Rc<[T]>>>,
    last: Vec<T>,
}

impl<T: Clone> Default for Past<T> {
    fn default() -> Past<T> {
        Past { full: Rc::default(), last: Vec::new() }
    }
}

impl<T: Clone> Past<T> {
    pub fn push(&mut self, item: T) {
        if self.last.len() == PAGE {
            Rc::make_mut(&mut self.full).push(std::mem::take(&mut self.last).into());
        }
        self.last.push(item);
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        match self.full.get(index / PAGE) {
            Some(page) => Some(&page[index % PAGE]),
            None => self.last.get(index - self.full.len() * PAGE),
        }
    }

    /// The last item that `is_early`. All such items must come before the others.
    pub fn last_that(&self, is_early: impl Fn(&T) -> bool) -> Option<&T> {
        let page = match self.last.first() {
            Some(first) if is_early(first) => &self.last[..],
            _ => &self.full[..self.full.partition_point(|page| is_early(&page[0]))].last()?[..],
        };
        page[..page.partition_point(is_early)].last()
    }
}

impl<T: Clone> From<Vec<T>> for Past<T> {
    fn from(items: Vec<T>) -> Past<T> {
        let mut past = Past::default();
        items.into_iter().for_each(|item| past.push(item));
        past
    }
}

impl<T: Clone> From<Past<T>> for Vec<T> {
    fn from(past: Past<T>) -> Vec<T> {
        past.full.iter().flat_map(|page| page.iter().cloned()).chain(past.last).collect()
    }
}
