//! What has changed in the spatial index since overlaps were last looked for.

use smallvec::SmallVec;

use crate::space::Bounds;

/// With more insertions than this, querying anew is cheaper than looking through them.
const MAX_INSERTIONS: usize = 32;

#[derive(Clone, Default)]
pub struct Changes {
    /// Counts the searches for overlaps. An entry that changes is stamped with this.
    pub(super) round: u64,
    /// The padded boxes that have been inserted in this round, up to one more than the limit.
    inserted: SmallVec<[Bounds; 4]>,
}

impl Changes {
    #[inline]
    pub(super) fn note_insertion(&mut self, bounds: Bounds) {
        if !self.are_too_many() {
            self.inserted.push(bounds);
        }
    }

    pub fn are_too_many(&self) -> bool {
        self.inserted.len() > MAX_INSERTIONS
    }

    /// Returns whether an entity may have come into an area. There must not be too many changes.
    #[inline]
    pub fn reach(&self, area: &Bounds) -> bool {
        self.inserted.iter().any(|bounds| bounds.intersects(area))
    }

    #[inline]
    pub fn start_round(&mut self) {
        self.round += 1;
        self.inserted.clear();
    }
}
