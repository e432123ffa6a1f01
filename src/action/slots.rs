//! A generational arena for running actions. An id finds nothing once its action has been removed.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use crate::pages::Pages;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId {
    slot: u32,
    /// How many actions have used this slot.
    generation: NonZeroU32,
}

impl ActionId {
    /// An id that never belongs to an action.
    pub const NONE: ActionId = ActionId { slot: u32::MAX, generation: NonZeroU32::MIN };
}

#[derive(Clone)]
pub struct Slots<T> {
    all: Pages<Option<(NonZeroU32, T)>>,
    /// The next id for each slot that has been freed.
    free: Vec<ActionId>,
    used: u32,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Slots { all: Pages::default(), free: Vec::new(), used: 0 }
    }
}

impl<T> Slots<T> {
    #[inline]
    pub fn insert(&mut self, value: T) -> ActionId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.used += 1;
            ActionId { slot: self.used - 1, generation: NonZeroU32::MIN }
        });
        self.all.set(id.slot as usize, Some((id.generation, value)));
        id
    }

    #[inline]
    pub fn remove(&mut self, id: ActionId) -> Option<T> {
        let (_, value) =
            self.all.get_mut(id.slot as usize)?.take_if(|(generation, _)| *generation == id.generation)?;
        self.free
            .push(ActionId { generation: id.generation.checked_add(1).unwrap_or(NonZeroU32::MIN), ..id });
        Some(value)
    }

    pub fn capacity(&self) -> usize {
        self.used as usize
    }

    pub fn len(&self) -> usize {
        self.used as usize - self.free.len()
    }

    #[inline]
    pub fn get(&self, id: ActionId) -> Option<&T> {
        let (generation, value) = self.all.get(id.slot as usize)?.as_ref()?;
        (*generation == id.generation).then_some(value)
    }

    #[inline]
    pub fn get_mut(&mut self, id: ActionId) -> Option<&mut T> {
        let (generation, value) = self.all.get_mut(id.slot as usize)?.as_mut()?;
        (*generation == id.generation).then_some(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (ActionId, &T)> {
        (0..self.used).filter_map(|slot| {
            self.all[slot as usize]
                .as_ref()
                .map(|(generation, value)| (ActionId { slot, generation: *generation }, value))
        })
    }
}

impl<T> Index<ActionId> for Slots<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: ActionId) -> &T {
        self.get(id).expect("the tree links only running actions")
    }
}

impl<T> IndexMut<ActionId> for Slots<T> {
    #[inline]
    fn index_mut(&mut self, id: ActionId) -> &mut T {
        self.get_mut(id).expect("the tree links only running actions")
    }
}

#[cfg(test)]
#[test]
fn an_old_id_does_not_find_the_action_that_took_its_slot() {
    let mut slots = Slots::default();
    let old = slots.insert("old");
    assert_eq!(slots.remove(old), Some("old"));
    let new = slots.insert("new");
    assert_eq!((old.slot, slots.get(old), slots.get(new)), (new.slot, None, Some(&"new")));
    assert_eq!((slots.remove(old), slots.remove(ActionId::NONE), slots.len()), (None, None, 1));
}
