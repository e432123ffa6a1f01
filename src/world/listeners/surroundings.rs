//! Finds what overlaps a listener by testing only the pairs in which something has changed since the last tick.

use smallvec::SmallVec;

use crate::space::Bounds;
use crate::world::{Entities, EntityId, SpatialIndex, overlaps};

/// The pixels that a listener can move before its surroundings are gathered again.
const MARGIN: f64 = 11.0;

/// The entities around a listener.
#[derive(Clone, Default)]
pub struct Surroundings {
    area: Bounds,
    /// In spawn order, each with whether it overlaps the listener.
    nearby: Vec<(EntityId, bool)>,
}

impl Surroundings {
    /// Returns whether a listener can have surroundings in this tick. The index must be prepared for overlaps.
    pub fn are_possible(entities: &Entities, index: &SpatialIndex, id: EntityId) -> bool {
        entities.is_plain(id) && !index.changes.are_too_many() && index.bounds_of(entities, id).is_some()
    }

    /// Adds what `all_overlapping` would return to `found`. Unless the surroundings are new, they must have been
    /// updated in the last tick too.
    #[inline]
    pub fn update(
        &mut self,
        entities: &Entities,
        index: &SpatialIndex,
        (id, is_new): (EntityId, bool),
        found: &mut SmallVec<[EntityId; 8]>,
    ) {
        let mut has_changed = is_new || index.has_changed(entities, id);
        if is_new
            || index.changes.reach(&self.area)
            || (has_changed && !self.area.encloses(&entities.hit_bounds(id)))
        {
            self.area = entities.hit_bounds(id).grown(MARGIN);
            self.nearby.clear();
            self.nearby.extend(
                index.entities_around(&self.area).into_iter().filter(|it| *it != id).map(|it| (it, false)),
            );
            has_changed = true;
        }
        let mut own_shape = None;
        for (other, overlaps) in &mut self.nearby {
            if !entities.is_alive(*other) {
                continue;
            }
            if has_changed || index.has_changed(entities, *other) {
                let (bounds, own_box) =
                    *own_shape.get_or_insert_with(|| (entities.hit_bounds(id), entities.as_box(id)));
                *overlaps = index.bounds_of(entities, *other).is_some_and(|it| it.intersects(&bounds))
                    && overlaps::overlaps_other(entities, id, own_box.as_ref(), *other);
            }
            if *overlaps {
                found.push(*other);
            }
        }
    }
}
