//! An entity's transform and velocity in world space, including its motion, rail, parent and depth.

use std::rc::Rc;

use glam::{DMat2, DVec2};

use super::{Entities, Entity, EntityId, MAX_PARENT_DEPTH, SpatialIndex, Spot, Time, unscaled};
use crate::motion::{Motion, Path, Transform, angle_of};

impl Entities {
    fn depth_scale(&self, y: f64) -> f64 {
        let after = self.depth_stops.partition_point(|stop| stop.0 <= y);
        match (after.checked_sub(1).map(|before| self.depth_stops[before]), self.depth_stops.get(after)) {
            (Some(a), Some(b)) => a.1 + (b.1 - a.1) * (y - a.0) / (b.0 - a.0),
            (Some((_, scale)), None) | (None, Some(&(_, scale))) => scale,
            (None, None) => 1.0,
        }
    }

    /// Returns the pixels per second of a move, including depth scaling. `speed` overrides the entity's own
    /// speed.
    #[inline]
    pub fn effective_speed(&self, id: EntityId, speed: Option<f64>) -> f64 {
        let place = self.place(id);
        let speed = speed.unwrap_or(place.speed);
        if place.uses_depth { speed * self.depth_factor(id) } else { speed }
    }

    #[inline(never)]
    pub fn depth_factor(&self, id: EntityId) -> f64 {
        if self.place(id).uses_depth { self.depth_scale(self.world_pos(id).y) } else { 1.0 }
    }

    #[inline(always)]
    fn compose_transform(
        &self,
        entity: &Entity,
        outer: Option<Transform>,
        mut pos: DVec2,
        mut angle: f64,
    ) -> Transform {
        if let Some(rail) = entity.rail() {
            let (placed, rail_angle) = rail_to_parent(rail, pos);
            pos = placed;
            angle += rail_angle;
        }
        let own = Transform { origin: pos, angle, scale: entity.scale };
        let mut transform = outer.map_or(own, |outer| outer.compose(own));
        if self.place(entity.id).uses_depth {
            transform.scale *= self.depth_scale(transform.origin.y);
        }
        transform
    }

    /// Returns the world transform that the entity would have with this `pos`, when the clock shows `time`.
    fn transform_at(&self, id: EntityId, pos: DVec2, time: f64) -> Transform {
        let entity = &self[id];
        let (offset, spin) =
            entity.motion.as_ref().map_or((DVec2::ZERO, 0.0), |it| (it.at(time), it.angle_at(time)));
        let outer = entity.parent.map(|it| self.without_layer_origin(it, self.transform_when(it, time)));
        self.compose_transform(entity, outer, pos + offset, entity.angle + spin)
    }

    #[inline(always)]
    pub fn transform(&self, id: EntityId) -> Transform {
        self.transform_when(id, self.clock.time())
    }

    /// Returns the world transform that the entity's motions give it when the clock shows `time`.
    #[inline(always)]
    pub fn transform_when(&self, id: EntityId, time: f64) -> Transform {
        let entity = &self[id];
        let place = self.place(id);
        if self.is_plain(id) && !place.uses_depth {
            return Transform { origin: place.pos, angle: entity.angle, scale: entity.scale };
        }
        self.transform_at(id, place.pos, time)
    }

    /// Returns the space that the `pos` of the entity's children is in.
    pub fn child_space(&self, id: EntityId) -> Transform {
        self.without_layer_origin(id, self.transform(id))
    }

    fn without_layer_origin(&self, id: EntityId, transform: Transform) -> Transform {
        self[id].extras.layer_origin.as_ref().map_or(transform, |origin| Transform {
            origin: transform.transform_point(-origin.pos),
            ..transform
        })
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
    pub fn spot_pos(&self, spot: Spot) -> DVec2 {
        match spot {
            Spot::Point(point) => point,
            Spot::Entity(id) => self.world_pos(id),
        }
    }

    /// Returns a spot's position in the same space as `mover`'s `pos`. A point is already in that space.
    #[inline(always)]
    pub fn local_spot_pos(&self, mover: EntityId, spot: Spot) -> DVec2 {
        match spot {
            Spot::Point(point) => point,
            Spot::Entity(id) => self.to_local(mover, self.world_pos(id)),
        }
    }

    /// Returns the world position that the entity would have with this `pos`.
    #[inline(always)]
    pub fn to_world(&self, id: EntityId, pos: DVec2) -> DVec2 {
        if self.is_plain(id) { pos } else { self.transform_at(id, pos, self.clock.time()).origin }
    }

    /// Returns the `pos` that would put the entity at this point in world space.
    #[inline(always)]
    pub fn to_local(&self, id: EntityId, point: DVec2) -> DVec2 {
        if self.is_plain(id) { point } else { self.world_to_local(id, point) }
    }

    /// Returns the `pos` that would move the entity by an offset in world space.
    #[inline(always)]
    pub fn shifted_pos(&self, id: EntityId, by: DVec2) -> DVec2 {
        let to = self.world_pos(id) + by;
        if self.is_plain(id) || self[id].rail().is_none() {
            self.to_local(id, to)
        } else {
            self.nearby_rail_pos(id, to)
        }
    }

    /// Like `to_local` on a rail, but stays on the entity's own part of the rail where another part is nearer.
    /// This is Newton's method, from the entity's `pos`.
    fn nearby_rail_pos(&self, id: EntityId, point: DVec2) -> DVec2 {
        const DELTA: f64 = 1e-4;
        let mut pos = self.place(id).pos;
        for _ in 0..8 {
            let here = self.to_world(id, pos);
            let [along, across] =
                DVec2::AXES.map(|axis| (self.to_world(id, pos + axis * DELTA) - here) / DELTA);
            let step = DMat2::from_cols(along, across).inverse() * (point - here);
            if !step.is_finite() || self.to_world(id, pos + step).distance(point) >= here.distance(point) {
                break;
            }
            pos += step;
        }
        pos
    }

    fn world_to_local(&self, id: EntityId, point: DVec2) -> DVec2 {
        let entity = &self[id];
        let in_parent =
            entity.parent.map_or(point, |parent| self.child_space(parent).inverse_transform_point(point));
        let along =
            entity.rail().map_or(in_parent, |rail| parent_to_rail(rail, in_parent, self.place(id).pos.x));
        entity.motion.as_ref().map_or(along, |motion| along - motion.at(self.clock.time()))
    }
}

fn rail_to_parent(rail: &Path, pos: DVec2) -> (DVec2, f64) {
    let (point, direction) = rail.point_and_direction(pos.x);
    (point + direction.perp() * pos.y, angle_of(direction))
}

/// The inverse of `rail_to_parent`. On a closed rail, the result is on the lap that is nearest to `near`.
fn parent_to_rail(rail: &Path, point: DVec2, near: f64) -> DVec2 {
    let (nearest, distance) = rail.nearest(point);
    let direction = rail.direction_and_curvature(distance).0;
    let at_end = distance <= 0.0 || distance >= rail.length() - 1e-9;
    let x = match rail.is_closed() {
        true => distance + ((near - distance) / rail.length()).round() * rail.length(),
        false if at_end => distance + (point - nearest).dot(direction),
        false => distance,
    };
    DVec2::new(x, (point - nearest).dot(direction.perp()))
}

pub fn set_motion(entities: &mut Entities, id: EntityId, motion: Option<Rc<Motion>>) {
    if motion.is_some() && entities.is_alive(id) {
        entities.active.with_motion.insert(id);
    } else {
        entities.active.with_motion.remove(&id);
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

/// Fails if the new parent would create a cycle, or nest entities too deeply.
pub fn set_parent(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    id: EntityId,
    parent: Option<EntityId>,
) -> Result<(), String> {
    if let Some(parent) = parent {
        if entities.self_and_ancestors(parent).any(|ancestor| ancestor.id == id) {
            return Err("would make the entity its own ancestor".to_owned());
        }
        if entities.self_and_ancestors(parent).count() + subtree_height(entities, id) > MAX_PARENT_DEPTH {
            return Err(format!("would nest entities more than {MAX_PARENT_DEPTH} deep"));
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
        // From now on, the children's entries in the spatial index depend on the parent.
        if is_first {
            index.invalidate(entities, parent);
        }
    }
    Ok(())
}

fn subtree_height(entities: &Entities, id: EntityId) -> usize {
    1 + entities[id].children().map(|child| subtree_height(entities, child)).max().unwrap_or(0)
}

/// Removes an entity's parent, motion, rail and depth scaling, and leaves it where it is in the world.
pub fn detach_in_place(entities: &mut Entities, index: &mut SpatialIndex, id: EntityId) {
    if entities[id].parent.is_some() || entities[id].motion.is_some() {
        let transform = entities.transform(id);
        let _ = set_parent(entities, index, id, None);
        entities.place_mut(id).uses_depth = false;
        entities.set_pos(id, transform.origin);
        let entity = &mut entities[id];
        entity.angle = transform.angle;
        entity.scale = transform.scale;
        entity.motion = None;
        if let Some(extras) = entity.extras.get_mut() {
            extras.rail = None;
        }
        update_is_plain(entities, id);
    }
}

pub fn set_depth(entities: &mut Entities, stops: Vec<(f64, f64)>) {
    entities.depth_stops = stops;
    let scaled: Vec<EntityId> =
        entities.living().map(|it| it.id).filter(|id| entities.place(*id).uses_depth).collect();
    for id in scaled {
        entities.invalidate_bounds(id);
    }
}

pub fn velocity_of(entities: &Entities, time: &Time, id: EntityId) -> DVec2 {
    (entities.world_pos(id) - previous_transform(entities, time, id).origin)
        * unscaled(time.rate, time.time_scale_around(entities, id))
}

/// Returns the entity's transform one tick ago, as if it had not been teleported since.
fn previous_transform(entities: &Entities, time: &Time, id: EntityId) -> Transform {
    let entity = &entities[id];
    let place = entities.place(id);
    let tick = entities.tick;
    let (now, before) = (entities.clock.time(), entities.clock.time() - entities.clock.step);
    let mut pos = place.pos - if place.step_tick == tick { place.step } else { DVec2::ZERO };
    let mut angle = entity.angle
        - if entity.extras.rotation_step.0 == tick { entity.extras.rotation_step.1 } else { 0.0 };
    if let Some(body) = entity.body.as_ref().filter(|body| body.step_tick + 1 >= time.tick) {
        pos -= body.step;
    }
    if let Some(motion) = &entity.motion {
        pos += motion.at(now) - motion.travelled(before, now);
        angle += motion.angle_at(before);
    }
    let outer = entity
        .parent
        .map(|parent| entities.without_layer_origin(parent, previous_transform(entities, time, parent)));
    entities.compose_transform(entity, outer, pos, angle)
}

/// Returns the velocity of the part of the entity that is at this point in world space.
pub fn velocity_at(entities: &Entities, time: &Time, id: EntityId, point: DVec2) -> DVec2 {
    let (now, before) = (entities.transform(id), previous_transform(entities, time, id));
    (now.origin - before.origin + (point - now.origin).perp() * (now.angle - before.angle))
        * unscaled(time.rate, time.time_scale_around(entities, id))
}

/// Returns whether the entity stood still in the last tick, and has no motion that would move it again.
pub(super) fn is_at_rest(entities: &Entities, time: &Time, id: EntityId) -> bool {
    let entity = &entities[id];
    let tick = entities.tick;
    let was_moved = entities.place(id).step_tick == tick || entity.extras.rotation_step.0 == tick;
    (entities.is_plain(id) && !was_moved && entity.body.is_none())
        || (entities.self_and_ancestors(id).all(|entity| entity.motion.is_none())
            && entities.transform(id) == previous_transform(entities, time, id))
}
