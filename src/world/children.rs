//! An entity's children, in the order in which it got them. Losing one costs the same however many there are.

use rustc_hash::FxHashMap;

use super::EntityId;

#[derive(Clone, Default)]
pub struct Children {
    /// The gaps are closed once they are the greater part.
    row: Vec<Option<EntityId>>,
    places: FxHashMap<EntityId, usize>,
}

impl Children {
    pub fn add(&mut self, id: EntityId) {
        self.places.insert(id, self.row.len());
        self.row.push(Some(id));
    }

    /// Returns whether any are left.
    pub fn remove(&mut self, id: EntityId) -> bool {
        if let Some(place) = self.places.remove(&id) {
            self.row[place] = None;
        }
        if self.row.len() > 2 * self.places.len() {
            std::mem::take(&mut self.row).into_iter().flatten().for_each(|child| self.add(child));
        }
        !self.places.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = EntityId> {
        self.row.iter().flatten().copied()
    }
}
