//! Carrying a body on the ground that it stands on.

use glam::DVec2;
use smallvec::SmallVec;

use super::TALLEST_STACK;
use crate::world::{EntityId, World};

impl World {
    /// Moves each standing body as its ground has moved. That `counts` as speed unless the clock was set.
    pub fn carry_riders(&mut self, counts: bool) {
        if self.rosters.bodies.is_empty() {
            return;
        }
        let version = self.version_if_all_walls_are_still();
        if version.is_some() && version == self.sweeps.still_grounds {
            return;
        }
        let bodies = std::mem::take(&mut self.rosters.bodies);
        bodies.iter().for_each(|id| self.carry(*id, counts));
        let is_still = |id: &EntityId| self.ground(*id).is_none_or(|ground| self.is_still_layer(ground));
        self.sweeps.still_grounds = version.filter(|_| bodies.iter().all(is_still));
        self.rosters.bodies = bodies;
    }

    /// Its ground, then that one's ground, and so on down. Bodies of opposite gravity can stand on each other.
    pub(super) fn grounds(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(self.ground(id), |under| self.ground(*under)).take(TALLEST_STACK)
    }

    pub(super) fn rides_on(&self, rider: Option<EntityId>, id: EntityId) -> bool {
        rider.is_some_and(|rider| self.grounds(rider).any(|under| under == id))
    }

    #[inline]
    pub(super) fn carry(&mut self, id: EntityId, counts: bool) {
        let Some(under) = self.ground(id) else { return };
        if self.ground(under).is_some() {
            let below: SmallVec<[EntityId; 4]> = self.grounds(id).collect();
            below.into_iter().rev().for_each(|rider| self.move_with_ground(rider, counts));
        }
        self.move_with_ground(id, counts);
    }

    /// Carries a body that is in another's way only because it has not been carried yet. Returns whether it was.
    pub(super) fn carry_if_behind(&mut self, id: EntityId) -> bool {
        let before = self.entities.place(id).pos;
        self.carry(id, true);
        self.entities.place(id).pos != before
    }

    /// Whether a motion of it, or of anything above it, has gone back to the start of an open path in this tick.
    fn has_started_again(&self, id: EntityId) -> bool {
        let (now, before) = (self.clock.time(), self.clock.time() - self.clock.step);
        let mut motions = self.entities.lineage(id).filter_map(|entity| entity.motion());
        motions
            .any(|motion| (motion.at(now) - motion.at(before)).distance(motion.travelled(before, now)) > 1.0)
    }

    fn move_with_ground(&mut self, id: EntityId, counts: bool) {
        let Some(under) = self.ground(id) else { return };
        let now = self.frame(under);
        let Some(ground) = self.body(id).ground.as_mut().filter(|ground| ground.frame != now) else { return };
        let before = std::mem::replace(&mut ground.frame, now);
        ground.normal = crate::motion::heading(now.angle - before.angle).rotate(ground.normal);
        if self.entities.lineage(id).any(|above| above.id == under) {
            return;
        }
        let hitbox = self.hitbox(id);
        let feet =
            hitbox.centre().with_y(if self.body(id).gravity < 0.0 { hitbox.min.y } else { hitbox.max.y });
        let shift = now.point_out(before.point_in(feet)) - feet;
        let travel =
            if counts { self.velocity_at(under, feet + shift) * self.step_for(under) } else { DVec2::ZERO };
        if counts && shift.distance(travel) > 1.0 && self.has_started_again(under) {
            self.body(id).ground = None;
            return;
        }
        // A ground that is put somewhere else takes its rider along, past any wall between.
        let jumped = !counts || (shift - travel).length() > travel.length() + 1.0;
        let (from, pos) = (self.world_pos(id), self.entities.place(id).pos);
        let made = if jumped { shift } else { self.ride(id, under, shift) };
        let to = self.to_local(id, from + made);
        self.entities.jump(id, if jumped { to - travel } else { pos });
        self.entities.step(id, to);
    }

    /// How far walls let it be carried.
    fn ride(&mut self, id: EntityId, under: EntityId, shift: DVec2) -> DVec2 {
        let stride = &mut self.begin_stride(id);
        stride.carrier = Some(under);
        self.slide(stride, shift);
        stride.made
    }
}
