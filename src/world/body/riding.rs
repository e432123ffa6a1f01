//! Carrying a body on the ground that it stands on.

use glam::DVec2;
use smallvec::SmallVec;

use super::{TALLEST_STACK, stride};
use crate::world::entities::Entities;
use crate::world::{EntityId, World, body, placement};

/// Moves each standing body as its ground has moved. That `counts` as speed unless the clock was set.
pub fn carry_riders(world: &mut World, counts: bool) {
    if world.entities.rosters.bodies.is_empty() {
        return;
    }
    let version = world.index.version_if_all_walls_are_still(&mut world.entities);
    if version.is_some() && version == world.sweeps.still_grounds {
        return;
    }
    let bodies = std::mem::take(&mut world.entities.rosters.bodies);
    bodies.iter().for_each(|id| carry(world, *id, counts));
    let is_still =
        |id: &EntityId| world.entities.ground(*id).is_none_or(|ground| world.index.is_still_layer(ground));
    world.sweeps.still_grounds = version.filter(|_| bodies.iter().all(is_still));
    world.entities.rosters.bodies = bodies;
}

/// Its ground, then that one's ground, and so on down. Bodies of opposite gravity can stand on each other.
fn grounds_below(entities: &Entities, id: EntityId) -> impl Iterator<Item = EntityId> {
    std::iter::successors(entities.ground(id), |under| entities.ground(*under)).take(TALLEST_STACK)
}

pub fn rides_on(entities: &Entities, rider: Option<EntityId>, id: EntityId) -> bool {
    rider.is_some_and(|rider| grounds_below(entities, rider).any(|under| under == id))
}

#[inline]
pub fn carry(world: &mut World, id: EntityId, counts: bool) {
    let Some(under) = world.entities.ground(id) else { return };
    if world.entities.ground(under).is_some() {
        let below: SmallVec<[EntityId; 4]> = grounds_below(&world.entities, id).collect();
        below.into_iter().rev().for_each(|rider| move_with_ground(world, rider, counts));
    }
    move_with_ground(world, id, counts);
}

/// Carries a body that is in another's way only because it has not been carried yet. Returns whether it was.
pub fn carry_if_behind(world: &mut World, id: EntityId) -> bool {
    let before = world.entities.place(id).pos;
    carry(world, id, true);
    world.entities.place(id).pos != before
}

/// Whether a motion of it, or of anything above it, has gone back to the start of an open path in this tick.
fn has_started_again(entities: &Entities, id: EntityId) -> bool {
    let (now, before) = (entities.clock.time(), entities.clock.time() - entities.clock.step);
    let mut motions = entities.lineage(id).filter_map(|entity| entity.motion());
    motions.any(|motion| (motion.at(now) - motion.at(before)).distance(motion.travelled(before, now)) > 1.0)
}

fn move_with_ground(world: &mut World, id: EntityId, counts: bool) {
    let Some(under) = world.entities.ground(id) else { return };
    let now = world.entities.frame(under);
    let Some(ground) = world.entities.body_mut(id).ground.as_mut().filter(|ground| ground.frame != now)
    else {
        return;
    };
    let before = std::mem::replace(&mut ground.frame, now);
    ground.normal = crate::motion::heading(now.angle - before.angle).rotate(ground.normal);
    if world.entities.lineage(id).any(|above| above.id == under) {
        return;
    }
    let hitbox = world.entities.hitbox(id);
    let feet = hitbox.centre().with_y(if world.entities.body_mut(id).gravity < 0.0 {
        hitbox.min.y
    } else {
        hitbox.max.y
    });
    let shift = now.transform_point(before.inverse_transform_point(feet)) - feet;
    let travel = if counts {
        placement::velocity_at(&world.entities, &world.time, under, feet + shift)
            * world.time.step_for(&world.entities, under)
    } else {
        DVec2::ZERO
    };
    if counts && shift.distance(travel) > 1.0 && has_started_again(&world.entities, under) {
        world.entities.body_mut(id).ground = None;
        return;
    }
    // A ground that is put somewhere else takes its rider along, past any wall between.
    let jumped = !counts || (shift - travel).length() > travel.length() + 1.0;
    let (from, pos) = (world.entities.world_pos(id), world.entities.place(id).pos);
    let made = if jumped { shift } else { carry_among_walls(world, id, under, shift) };
    let to = world.entities.to_local(id, from + made);
    world.entities.jump(id, if jumped { to - travel } else { pos });
    world.entities.step(id, to);
}

/// How far walls let it be carried.
fn carry_among_walls(world: &mut World, id: EntityId, under: EntityId, shift: DVec2) -> DVec2 {
    let stride = &mut body::begin_step(&mut world.entities, &world.time, id);
    stride.carrier = Some(under);
    stride::slide(world, stride, shift);
    stride.made
}
