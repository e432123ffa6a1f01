//! Carries a body along with the ground that it stands on.

use glam::DVec2;
use smallvec::SmallVec;

use super::{MAX_STACK_HEIGHT, mover};
use crate::world::{Entities, EntityId, World, body, placement};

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
    let is_on_static_ground =
        |id: &EntityId| world.entities.ground(*id).is_none_or(|ground| world.index.is_static_layer(ground));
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

#[inline]
pub fn carry(world: &mut World, id: EntityId, counts_as_velocity: bool) {
    let Some(ground_id) = world.entities.ground(id) else { return };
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
    let Some(ground_id) = world.entities.ground(id) else { return };
    let now = world.entities.transform(ground_id);
    let Some(ground) = world.entities.body_mut(id).ground.as_mut().filter(|ground| ground.transform != now)
    else {
        return;
    };
    let before = std::mem::replace(&mut ground.transform, now);
    ground.normal = crate::motion::heading(now.angle - before.angle).rotate(ground.normal);
    if world.entities.self_and_ancestors(id).any(|ancestor| ancestor.id == ground_id) {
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
            * world.time.step_for(&world.entities, ground_id)
    } else {
        DVec2::ZERO
    };
    if counts_as_velocity && shift.distance(expected) > 1.0 && has_wrapped(&world.entities, ground_id) {
        world.entities.body_mut(id).ground = None;
        return;
    }
    // A ground that teleports takes its rider along, through any walls in between.
    let jumped = !counts_as_velocity || (shift - expected).length() > expected.length() + 1.0;
    let from = world.entities.world_pos(id);
    let pos = world.entities.place(id).pos;
    let moved = if jumped { shift } else { carry_among_walls(world, id, ground_id, shift) };
    let to = world.entities.to_local(id, from + moved);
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
