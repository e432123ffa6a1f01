//! An entity's children, in the order in which they were added. Removal takes constant time on average.

use rustc_hash::FxHashMap;

use super::EntityId;

#[derive(Clone, Default)]
pub struct Children {
    /// Removed children leave gaps. The list is compacted once more than half of it is gaps.
    list: Vec<Option<EntityId>>,
    indices: FxHashMap<EntityId, usize>,
}

impl Children {
    pub fn add(&mut self, id: EntityId) {
        self.indices.insert(id, self.list.len());
        self.list.push(Some(id));
    }

    /// Returns whether any children remain.
    pub fn remove(&mut self, id: EntityId) -> bool {
        if let Some(index) = self.indices.remove(&id) {
            self.list[index] = None;
        }
        if self.list.len() > 2 * self.indices.len() {
            std::mem::take(&mut self.list).into_iter().flatten().for_each(|child| self.add(child));
        }
        !self.indices.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = EntityId> {
        self.list.iter().flatten().copied()
    }
}
