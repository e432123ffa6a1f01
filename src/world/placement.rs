//! Where an entity really is, and how fast it goes, with its motion, rail, parent and depth.

use std::rc::Rc;

use glam::DVec2;

use super::{DEEPEST_PARENT, Entity, EntityId, Spot, World, unscaled};
use crate::motion::{Frame, Motion, Path, angle_of};

fn on_rail(rail: &Path, place: DVec2) -> (DVec2, f64) {
    let direction = rail.bearing(place.x).0;
    (rail.beyond(place.x) + direction.perp() * place.y, angle_of(direction))
}

/// The reverse of `on_rail`. On a closed rail, it is on the lap nearest to `near`.
fn off_rail(rail: &Path, point: DVec2, near: f64) -> DVec2 {
    let (foot, distance) = rail.nearest(point);
    let direction = rail.bearing(distance).0;
    let at_end = distance <= 0.0 || distance >= rail.length() - 1e-9;
    let x = match rail.is_closed() {
        true => distance + ((near - distance) / rail.length()).round() * rail.length(),
        false if at_end => distance + (point - foot).dot(direction),
        false => distance,
    };
    DVec2::new(x, (point - foot).dot(direction.perp()))
}

impl World {
    pub fn set_motion(&mut self, id: EntityId, motion: Option<Rc<Motion>>) {
        let roster = &mut self.rosters.in_motion;
        _ = if motion.is_some() && self.entities.is_alive(id) {
            roster.insert(id)
        } else {
            roster.remove(&id)
        };
        self.entities[id].motion = motion;
        self.note_plainness(id);
    }

    pub fn set_rail(&mut self, id: EntityId, rail: Option<Rc<Path>>) {
        self.entities[id].extras.edit().rail = rail;
        self.note_plainness(id);
    }

    fn note_plainness(&mut self, id: EntityId) {
        let entity = &self.entities[id];
        self.entities.place_mut(id).plain =
            entity.parent.is_none() && entity.motion.is_none() && entity.rail().is_none();
    }

    /// Fails if that would make a loop of parents, or too long a line of them.
    pub fn set_parent(&mut self, id: EntityId, parent: Option<EntityId>) -> Result<(), String> {
        if let Some(parent) = parent {
            if self.entities.lineage(parent).any(|above| above.id == id) {
                return Err("would make the entity its own ancestor".to_owned());
            }
            if self.entities.lineage(parent).count() + self.generations(id) > DEEPEST_PARENT {
                return Err(format!("would nest entities more than {DEEPEST_PARENT} deep"));
            }
        }
        let before = std::mem::replace(&mut self.entities[id].parent, parent);
        if before == parent {
            return Ok(());
        }
        if let Some(before) = before {
            self.entities[before].extras.edit().children.take_if(|children| !children.remove(id));
        }
        self.note_plainness(id);
        if let Some(parent) = parent {
            let is_first = !self.entities[parent].has_children();
            self.entities[parent].extras.edit().children.get_or_insert_default().add(id);
            // Its children's places in the index depend on it from now on.
            if is_first {
                self.reindex(parent);
            }
        }
        Ok(())
    }

    fn generations(&self, id: EntityId) -> usize {
        1 + self.entities[id].children().map(|child| self.generations(child)).max().unwrap_or(0)
    }

    /// Leaves an entity where it is in the world, with nothing left that could move it.
    pub fn pin(&mut self, id: EntityId) {
        if self.entities[id].parent.is_some() || self.entities[id].motion.is_some() {
            let frame = self.frame(id);
            let _ = self.set_parent(id, None);
            self.entities.place_mut(id).deep = false;
            self.entities.jump(id, frame.origin);
            let entity = &mut self.entities[id];
            (entity.angle, entity.scale, entity.motion) = (frame.angle, frame.scale, None);
            if let Some(extras) = entity.extras.edited() {
                extras.rail = None;
            }
            self.note_plainness(id);
        }
    }

    pub fn set_depth(&mut self, stops: Vec<(f64, f64)>) {
        self.depth = stops;
        let deep: Vec<EntityId> =
            self.entities.living().map(|it| it.id).filter(|id| self.entities.place(*id).deep).collect();
        for id in deep {
            self.entities.touch(id);
        }
    }

    fn depth_scale(&self, y: f64) -> f64 {
        let after = self.depth.partition_point(|stop| stop.0 <= y);
        match (after.checked_sub(1).map(|before| self.depth[before]), self.depth.get(after)) {
            (Some(a), Some(b)) => a.1 + (b.1 - a.1) * (y - a.0) / (b.0 - a.0),
            (Some((_, scale)), None) | (None, Some(&(_, scale))) => scale,
            (None, None) => 1.0,
        }
    }

    /// Pixels a second for a move with this `speed` of its own.
    #[inline]
    pub fn pace(&self, id: EntityId, speed: Option<f64>) -> f64 {
        let place = self.entities.place(id);
        let speed = speed.unwrap_or(place.speed);
        if place.deep { speed * self.depth_factor(id) } else { speed }
    }

    #[inline(never)]
    pub(super) fn depth_factor(&self, id: EntityId) -> f64 {
        if self.entities.place(id).deep { self.depth_scale(self.world_pos(id).y) } else { 1.0 }
    }

    fn nested(&self, entity: &Entity, outer: Option<Frame>, mut pos: DVec2, mut angle: f64) -> Frame {
        if let Some(rail) = entity.rail() {
            let (placed, turn) = on_rail(rail, pos);
            (pos, angle) = (placed, angle + turn);
        }
        let own = Frame { origin: pos, angle, scale: entity.scale };
        let mut frame = outer.map_or(own, |outer| outer.nest(own));
        if self.entities.place(entity.id).deep {
            frame.scale *= self.depth_scale(frame.origin.y);
        }
        frame
    }

    /// Its frame in the world if its `pos` were this.
    fn frame_at(&self, id: EntityId, pos: DVec2) -> Frame {
        let (entity, time) = (&self.entities[id], self.clock.time());
        let (offset, spin) =
            entity.motion.as_ref().map_or((DVec2::ZERO, 0.0), |it| (it.at(time), it.angle_at(time)));
        self.nested(
            entity,
            entity.parent.map(|parent| self.inside(parent)),
            pos + offset,
            entity.angle + spin,
        )
    }

    #[inline(always)]
    pub fn frame(&self, id: EntityId) -> Frame {
        let (entity, place) = (&self.entities[id], self.entities.place(id));
        if self.is_plain(id) && !place.deep {
            return Frame { origin: place.pos, angle: entity.angle, scale: entity.scale };
        }
        self.frame_at(id, place.pos)
    }

    /// The space of its children's `pos`.
    pub fn inside(&self, id: EntityId) -> Frame {
        self.less_rest(id, self.frame(id))
    }

    fn less_rest(&self, id: EntityId, frame: Frame) -> Frame {
        self.entities[id]
            .extras
            .rest
            .as_ref()
            .map_or(frame, |rest| Frame { origin: frame.point_out(-rest.pos), ..frame })
    }

    /// Its frame a tick ago, had it made no jump since.
    fn frame_before(&self, id: EntityId) -> Frame {
        let (entity, place, tick) = (&self.entities[id], self.entities.place(id), self.entities.tick);
        let (now, before) = (self.clock.time(), self.clock.time() - self.clock.step);
        let mut pos = place.pos - if place.stepped == tick { place.step } else { DVec2::ZERO };
        let mut angle =
            entity.angle - if entity.extras.turned.0 == tick { entity.extras.turned.1 } else { 0.0 };
        if let Some(body) = entity.body.as_ref().filter(|body| body.stepped + 1 >= self.tick) {
            pos -= body.step;
        }
        if let Some(motion) = &entity.motion {
            pos += motion.at(now) - motion.travelled(before, now);
            angle += motion.angle_at(before);
        }
        self.nested(
            entity,
            entity.parent.map(|parent| self.less_rest(parent, self.frame_before(parent))),
            pos,
            angle,
        )
    }

    #[inline(always)]
    pub(super) fn is_plain(&self, id: EntityId) -> bool {
        self.entities.place(id).plain
    }

    #[inline(always)]
    pub fn world_pos(&self, id: EntityId) -> DVec2 {
        self.to_world(id, self.entities.place(id).pos)
    }

    #[inline(always)]
    pub fn spot(&self, spot: Spot) -> DVec2 {
        match spot {
            Spot::Point(point) => point,
            Spot::Entity(id) => self.world_pos(id),
        }
    }

    /// A spot in the space of `mover`'s `pos`. A point is in that space already.
    #[inline(always)]
    pub fn spot_for(&self, mover: EntityId, spot: Spot) -> DVec2 {
        match spot {
            Spot::Point(point) => point,
            Spot::Entity(id) => self.to_local(mover, self.world_pos(id)),
        }
    }

    /// Where it would be in the world with this `pos`.
    #[inline(always)]
    pub fn to_world(&self, id: EntityId, pos: DVec2) -> DVec2 {
        if self.is_plain(id) { pos } else { self.frame_at(id, pos).origin }
    }

    /// The `pos` that would put it at this point of the world.
    #[inline(always)]
    pub fn to_local(&self, id: EntityId, point: DVec2) -> DVec2 {
        if self.is_plain(id) { point } else { self.unnested(id, point) }
    }

    fn unnested(&self, id: EntityId, point: DVec2) -> DVec2 {
        let entity = &self.entities[id];
        let inside = entity.parent.map_or(point, |parent| self.inside(parent).point_in(point));
        let along =
            entity.rail().map_or(inside, |rail| off_rail(rail, inside, self.entities.place(id).pos.x));
        entity.motion.as_ref().map_or(along, |motion| along - motion.at(self.clock.time()))
    }

    pub fn velocity(&self, id: EntityId) -> DVec2 {
        (self.world_pos(id) - self.frame_before(id).origin) * unscaled(self.rate, self.time_scale_for(id))
    }

    /// The velocity of whatever part of it is at this point of the world.
    pub fn velocity_at(&self, id: EntityId, point: DVec2) -> DVec2 {
        let (now, before) = (self.frame(id), self.frame_before(id));
        (now.origin - before.origin + (point - now.origin).perp() * (now.angle - before.angle))
            * unscaled(self.rate, self.time_scale_for(id))
    }

    /// Whether it stood still in the last tick, and has no motion that would start it again.
    pub(super) fn is_at_rest(&self, id: EntityId) -> bool {
        let (entity, tick) = (&self.entities[id], self.entities.tick);
        let was_moved = self.entities.place(id).stepped == tick || entity.extras.turned.0 == tick;
        (self.is_plain(id) && !was_moved && entity.body.is_none())
            || (self.entities.lineage(id).all(|entity| entity.motion.is_none())
                && self.frame(id) == self.frame_before(id))
    }
}
