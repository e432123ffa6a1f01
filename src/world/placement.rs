//! Where an entity really is, and how fast it goes, with its motion, rail, parent and depth.

use std::rc::Rc;

use glam::DVec2;

use super::entities::Entities;
use super::index::Index;
use super::{DEEPEST_PARENT, Entity, EntityId, Spot, Time, unscaled};
use crate::motion::{Motion, Path, Transform, angle_of};

fn on_rail(rail: &Path, place: DVec2) -> (DVec2, f64) {
    let direction = rail.direction_and_curvature(place.x).0;
    (rail.at_distance_extended(place.x) + direction.perp() * place.y, angle_of(direction))
}

/// The reverse of `on_rail`. On a closed rail, it is on the lap nearest to `near`.
fn off_rail(rail: &Path, point: DVec2, near: f64) -> DVec2 {
    let (foot, distance) = rail.nearest(point);
    let direction = rail.direction_and_curvature(distance).0;
    let at_end = distance <= 0.0 || distance >= rail.length() - 1e-9;
    let x = match rail.is_closed() {
        true => distance + ((near - distance) / rail.length()).round() * rail.length(),
        false if at_end => distance + (point - foot).dot(direction),
        false => distance,
    };
    DVec2::new(x, (point - foot).dot(direction.perp()))
}

impl Entities {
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
        let place = self.place(id);
        let speed = speed.unwrap_or(place.speed);
        if place.deep { speed * self.depth_factor(id) } else { speed }
    }

    #[inline(never)]
    pub fn depth_factor(&self, id: EntityId) -> f64 {
        if self.place(id).deep { self.depth_scale(self.world_pos(id).y) } else { 1.0 }
    }

    fn nested(&self, entity: &Entity, outer: Option<Transform>, mut pos: DVec2, mut angle: f64) -> Transform {
        if let Some(rail) = entity.rail() {
            let (placed, turn) = on_rail(rail, pos);
            (pos, angle) = (placed, angle + turn);
        }
        let own = Transform { origin: pos, angle, scale: entity.scale };
        let mut frame = outer.map_or(own, |outer| outer.compose(own));
        if self.place(entity.id).deep {
            frame.scale *= self.depth_scale(frame.origin.y);
        }
        frame
    }

    /// Its frame in the world if its `pos` were this.
    fn frame_at(&self, id: EntityId, pos: DVec2) -> Transform {
        let (entity, time) = (&self[id], self.clock.time());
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
    pub fn frame(&self, id: EntityId) -> Transform {
        let (entity, place) = (&self[id], self.place(id));
        if self.is_plain(id) && !place.deep {
            return Transform { origin: place.pos, angle: entity.angle, scale: entity.scale };
        }
        self.frame_at(id, place.pos)
    }

    /// The space of its children's `pos`.
    pub fn inside(&self, id: EntityId) -> Transform {
        self.less_rest(id, self.frame(id))
    }

    fn less_rest(&self, id: EntityId, frame: Transform) -> Transform {
        self[id]
            .extras
            .rest
            .as_ref()
            .map_or(frame, |rest| Transform { origin: frame.transform_point(-rest.pos), ..frame })
    }

    #[inline(always)]
    pub fn is_plain(&self, id: EntityId) -> bool {
        self.place(id).plain
    }

    #[inline(always)]
    pub fn world_pos(&self, id: EntityId) -> DVec2 {
        self.to_world(id, self.place(id).pos)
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
        let entity = &self[id];
        let inside = entity.parent.map_or(point, |parent| self.inside(parent).inverse_transform_point(point));
        let along = entity.rail().map_or(inside, |rail| off_rail(rail, inside, self.place(id).pos.x));
        entity.motion.as_ref().map_or(along, |motion| along - motion.at(self.clock.time()))
    }
}

pub fn set_motion(entities: &mut Entities, id: EntityId, motion: Option<Rc<Motion>>) {
    if motion.is_some() && entities.is_alive(id) {
        entities.rosters.in_motion.insert(id);
    } else {
        entities.rosters.in_motion.remove(&id);
    }
    entities[id].motion = motion;
    update_is_plain(entities, id);
}

pub fn set_rail(entities: &mut Entities, id: EntityId, rail: Option<Rc<Path>>) {
    entities[id].extras.edit().rail = rail;
    update_is_plain(entities, id);
}

fn update_is_plain(entities: &mut Entities, id: EntityId) {
    let entity = &entities[id];
    entities.place_mut(id).plain =
        entity.parent.is_none() && entity.motion.is_none() && entity.rail().is_none();
}

/// Fails if that would make a loop of parents, or too long a line of them.
pub fn set_parent(
    entities: &mut Entities,
    index: &mut Index,
    id: EntityId,
    parent: Option<EntityId>,
) -> Result<(), String> {
    if let Some(parent) = parent {
        if entities.lineage(parent).any(|above| above.id == id) {
            return Err("would make the entity its own ancestor".to_owned());
        }
        if entities.lineage(parent).count() + subtree_height(entities, id) > DEEPEST_PARENT {
            return Err(format!("would nest entities more than {DEEPEST_PARENT} deep"));
        }
    }
    let before = std::mem::replace(&mut entities[id].parent, parent);
    if before == parent {
        return Ok(());
    }
    if let Some(before) = before {
        entities[before].extras.edit().children.take_if(|children| !children.remove(id));
    }
    update_is_plain(entities, id);
    if let Some(parent) = parent {
        let is_first = !entities[parent].has_children();
        entities[parent].extras.edit().children.get_or_insert_default().add(id);
        // Its children's places in the index depend on it from now on.
        if is_first {
            index.invalidate(entities, parent);
        }
    }
    Ok(())
}

fn subtree_height(entities: &Entities, id: EntityId) -> usize {
    1 + entities[id].children().map(|child| subtree_height(entities, child)).max().unwrap_or(0)
}

/// Leaves an entity where it is in the world, with nothing left that could move it.
pub fn pin(entities: &mut Entities, index: &mut Index, id: EntityId) {
    if entities[id].parent.is_some() || entities[id].motion.is_some() {
        let frame = entities.frame(id);
        let _ = set_parent(entities, index, id, None);
        entities.place_mut(id).deep = false;
        entities.jump(id, frame.origin);
        let entity = &mut entities[id];
        (entity.angle, entity.scale, entity.motion) = (frame.angle, frame.scale, None);
        if let Some(extras) = entity.extras.edited() {
            extras.rail = None;
        }
        update_is_plain(entities, id);
    }
}

pub fn set_depth(entities: &mut Entities, stops: Vec<(f64, f64)>) {
    entities.depth = stops;
    let deep: Vec<EntityId> =
        entities.living().map(|it| it.id).filter(|id| entities.place(*id).deep).collect();
    for id in deep {
        entities.touch(id);
    }
}

/// Its frame a tick ago, had it made no jump since.
fn frame_before(entities: &Entities, time: &Time, id: EntityId) -> Transform {
    let (entity, place, tick) = (&entities[id], entities.place(id), entities.tick);
    let (now, before) = (entities.clock.time(), entities.clock.time() - entities.clock.step);
    let mut pos = place.pos - if place.stepped == tick { place.step } else { DVec2::ZERO };
    let mut angle = entity.angle - if entity.extras.turned.0 == tick { entity.extras.turned.1 } else { 0.0 };
    if let Some(body) = entity.body.as_ref().filter(|body| body.stepped + 1 >= time.tick) {
        pos -= body.step;
    }
    if let Some(motion) = &entity.motion {
        pos += motion.at(now) - motion.travelled(before, now);
        angle += motion.angle_at(before);
    }
    entities.nested(
        entity,
        entity.parent.map(|parent| entities.less_rest(parent, frame_before(entities, time, parent))),
        pos,
        angle,
    )
}

pub fn velocity_of(entities: &Entities, time: &Time, id: EntityId) -> DVec2 {
    (entities.world_pos(id) - frame_before(entities, time, id).origin)
        * unscaled(time.rate, time.time_scale_for(entities, id))
}

/// The velocity of whatever part of it is at this point of the world.
pub fn velocity_at(entities: &Entities, time: &Time, id: EntityId, point: DVec2) -> DVec2 {
    let (now, before) = (entities.frame(id), frame_before(entities, time, id));
    (now.origin - before.origin + (point - now.origin).perp() * (now.angle - before.angle))
        * unscaled(time.rate, time.time_scale_for(entities, id))
}

/// Whether it stood still in the last tick, and has no motion that would start it again.
pub fn is_at_rest(entities: &Entities, time: &Time, id: EntityId) -> bool {
    let (entity, tick) = (&entities[id], entities.tick);
    let was_moved = entities.place(id).stepped == tick || entity.extras.turned.0 == tick;
    (entities.is_plain(id) && !was_moved && entity.body.is_none())
        || (entities.lineage(id).all(|entity| entity.motion.is_none())
            && entities.frame(id) == frame_before(entities, time, id))
}
