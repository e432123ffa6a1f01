//! Carries a body along with the ground that it stands on.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Body, MAX_STACK_HEIGHT, mover};
use crate::world::{Entities, EntityId, World, body, placement};

/// Tells a move how far its body has been carried since the move last asked.
#[derive(Clone, Default)]
pub struct CarryMeter(Option<DVec2>);

impl CarryMeter {
    /// Returns the shift in the space of the body's `pos`.
    pub fn take_pos_shift(&mut self, entities: &Entities, id: EntityId) -> DVec2 {
        let carried = entities[id].body.as_ref().map_or(DVec2::ZERO, |body| body.carried);
        carried - self.0.replace(carried).unwrap_or(carried)
    }

    /// Returns the shift in world space.
    pub fn take_shift(&mut self, entities: &Entities, id: EntityId) -> DVec2 {
        match self.take_pos_shift(entities, id) {
            shift if shift == DVec2::ZERO || entities.is_plain(id) => shift,
            shift => entities.world_pos(id) - entities.to_world(id, entities.place(id).pos - shift),
        }
    }
}

/// Returns the entity that carries a body: its ground, or the ground that a move has lifted it off.
#[inline]
fn carrier(entities: &Entities, id: EntityId) -> Option<EntityId> {
    let body = entities[id].body.as_ref()?;
    body.ground.or(body.left_ground)?.entity.filter(|ground| entities.is_alive(*ground))
}

/// Stops a ground that a move has lifted the body off from carrying the body.
pub fn leave_carrier(entities: &mut Entities, id: EntityId) {
    entities.body_mut(id).left_ground = None;
}

/// Returns whether `other` moves with the ground of a body: it stands on that ground, or is a part of it.
pub fn shares_ground(entities: &Entities, id: EntityId, other: EntityId) -> bool {
    carrier(entities, id).is_some_and(|ground| {
        let moves_along = |it: EntityId| it == ground || carrier(entities, it) == Some(ground);
        entities.self_and_ancestors(other).any(|it| moves_along(it.id))
            || rides_on(entities, Some(other), ground)
    })
}

/// Moves each standing body as its ground has moved. `counts_as_velocity` is false when a script has set the
/// clock.
pub fn carry_riders(world: &mut World, counts_as_velocity: bool) {
    if world.entities.active.bodies.is_empty() {
        return;
    }
    let version = world.index.version_if_all_walls_are_static(&mut world.entities);
    if version.is_some() && version == world.sweeps.static_grounds_version {
        return;
    }
    let bodies = std::mem::take(&mut world.entities.active.bodies);
    bodies.iter().for_each(|id| carry(world, *id, counts_as_velocity));
    let is_on_static_ground = |id: &EntityId| {
        carrier(&world.entities, *id).is_none_or(|ground| world.index.is_static_layer(ground))
    };
    world.sweeps.static_grounds_version = version.filter(|_| bodies.iter().all(is_on_static_ground));
    world.entities.active.bodies = bodies;
}

pub fn rides_on(entities: &Entities, rider: Option<EntityId>, id: EntityId) -> bool {
    rider.is_some_and(|rider| grounds_below(entities, rider).any(|ground_id| ground_id == id))
}

/// Returns the body's ground, that ground's ground, and so on. The length is limited, because bodies with
/// opposite gravity can stand on each other.
fn grounds_below(entities: &Entities, id: EntityId) -> impl Iterator<Item = EntityId> {
    std::iter::successors(entities.ground(id), |ground_id| entities.ground(*ground_id)).take(MAX_STACK_HEIGHT)
}

#[inline(always)]
pub fn carry(world: &mut World, id: EntityId, counts_as_velocity: bool) {
    if let Some(ground_id) =
        carrier(&world.entities, id).filter(|it| !is_where_it_was(&world.entities, id, *it))
    {
        carry_stack(world, id, ground_id, counts_as_velocity);
    }
}

/// Returns whether a body's ground surely is where the body last saw it, and stands on nothing itself.
#[inline(always)]
fn is_where_it_was(entities: &Entities, id: EntityId, ground_id: EntityId) -> bool {
    let ground = entities[id].body.as_ref().and_then(|body| body.ground.as_ref());
    entities.is_plain(ground_id)
        && entities[ground_id].body.is_none()
        && ground.is_some_and(|ground| ground.transform == entities.transform(ground_id))
}

/// Carries the bodies below a body, lowest first, and then the body itself.
fn carry_stack(world: &mut World, id: EntityId, ground_id: EntityId, counts_as_velocity: bool) {
    if world.entities.ground(ground_id).is_some() {
        let below: SmallVec<[EntityId; 4]> = grounds_below(&world.entities, id).collect();
        below.into_iter().rev().for_each(|rider| move_with_ground(world, rider, counts_as_velocity));
    }
    move_with_ground(world, id, counts_as_velocity);
}

/// Carries a body that may block another body only because it has not been carried yet. Returns whether it
/// moved.
pub fn carry_if_behind(world: &mut World, id: EntityId) -> bool {
    let before = world.entities.place(id).pos;
    carry(world, id, true);
    world.entities.place(id).pos != before
}

fn move_with_ground(world: &mut World, id: EntityId, counts_as_velocity: bool) {
    let Some(ground_id) = carrier(&world.entities, id) else { return };
    let now = world.entities.transform(ground_id);
    let Body { ground, left_ground, arrival_tick, .. } = world.entities.body_mut(id);
    let Some(ground) = ground.as_mut().or(left_ground.as_mut()).filter(|ground| ground.transform != now)
    else {
        return;
    };
    let has_just_arrived = *arrival_tick == world.time.tick && counts_as_velocity && !world.time.moves_bodies;
    let before = std::mem::replace(&mut ground.transform, now);
    ground.normal = crate::motion::heading(now.angle - before.angle).rotate(ground.normal);
    if has_just_arrived || world.entities.self_and_ancestors(id).any(|ancestor| ancestor.id == ground_id) {
        return;
    }
    let hitbox = world.entities.hitbox(id);
    let feet = hitbox.centre().with_y(if world.entities.body_mut(id).gravity < 0.0 {
        hitbox.min.y
    } else {
        hitbox.max.y
    });
    let shift = now.transform_point(before.inverse_transform_point(feet)) - feet;
    let expected = if counts_as_velocity {
        placement::velocity_at(&world.entities, &world.time, ground_id, feet + shift)
            * world.time.step_around(&world.entities, ground_id)
    } else {
        DVec2::ZERO
    };
    if counts_as_velocity && shift.distance(expected) > 1.0 && has_wrapped(&world.entities, ground_id) {
        world.entities.body_mut(id).ground = None;
        leave_carrier(&mut world.entities, id);
        return;
    }
    // A ground that teleports takes its rider along, through any walls in between.
    let jumped = !counts_as_velocity || (shift - expected).length() > expected.length() + 1.0;
    let pos = world.entities.place(id).pos;
    let moved = if jumped { shift } else { carry_among_walls(world, id, ground_id, shift) };
    let to = world.entities.shifted_pos(id, moved);
    world.entities.body_mut(id).carried += to - pos;
    world.entities.set_pos(id, if jumped { to - expected } else { pos });
    world.entities.step(id, to);
}

/// Returns whether a motion of the entity, or of an ancestor, jumped back to the start of an open path in
/// this tick.
fn has_wrapped(entities: &Entities, id: EntityId) -> bool {
    let (now, before) = (entities.clock.time(), entities.clock.time() - entities.clock.step);
    let mut motions = entities.self_and_ancestors(id).filter_map(|entity| entity.motion());
    motions.any(|motion| (motion.at(now) - motion.at(before)).distance(motion.travelled(before, now)) > 1.0)
}

/// Carries a body by `shift` and stops it at walls. Returns how far the body moved.
fn carry_among_walls(world: &mut World, id: EntityId, ground_id: EntityId, shift: DVec2) -> DVec2 {
    let mover = &mut body::begin_step(&mut world.entities, &world.time, id);
    mover.carrier = Some(ground_id);
    mover::slide(world, mover, shift);
    mover.moved
}
