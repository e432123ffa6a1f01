//! Fast paths for a body's most common updates, in which it meets only tiles and hits none of them.
//!
//! Each gives the result of the full update. In any other case, it leaves the body alone and returns `None`.

use glam::DVec2;

use super::GROUND_SNAP;
use super::airborne::{MIN_STEP_SQUARED, free_offset};
use super::walking::{MAX_FLOOR_SLOPE, apply_friction};
use crate::world::walls::Hit;
use crate::world::{EntityId, World, moves, tile_cache};

/// Returns whether only a body's velocity moves it, and in world space.
#[inline(always)]
fn moves_by_itself(world: &World, id: EntityId) -> bool {
    let place = world.entities.place(id);
    world.entities[id].moving.is_none() && place.plain && !place.uses_depth && !world.sweeps.has_fast_walls()
}

/// The body has no ground: it jumps or falls, or it is seen from above.
#[inline(always)]
pub fn fly_among_tiles(world: &mut World, id: EntityId) -> Option<()> {
    let body = world.entities[id].body.as_deref()?;
    if !body.contact_normals.is_empty() || !moves_by_itself(world, id) {
        return None;
    }
    let seconds = moves::time_left_for(&world.entities, &world.time, id);
    let toward = if body.gravity == 0.0 { body.velocity } else { body.velocity.with_y(0.0) };
    let (step, velocity) = free_offset(body.velocity, body.gravity, body.physics.friction, seconds);
    let hitbox = world.entities.hitbox(id);
    let area = hitbox.union(hitbox.shifted(step));
    let tiles = tile_cache::cached_tiles(world, id, &area)?;
    if !tiles.is_far_from(&area) && (!tiles.is_clear_of(&hitbox) || tiles.first_hit(&hitbox, step).is_some())
    {
        return None;
    }
    world.entities.face_unless_turned(id, toward);
    let from = world.entities.place(id).pos;
    let to = if step.length_squared() > MIN_STEP_SQUARED { from + step } else { from };
    if to != from {
        world.entities.set_pos(id, to);
    }
    let body = world.entities.body_mut(id);
    body.velocity = velocity;
    body.crushed = false;
    body.left_ground = None;
    body.add_step(to - from, world.time.tick);
    Some(())
}

/// The body stands or walks on a level floor.
#[inline(always)]
pub fn walk_on_level_tiles(world: &mut World, id: EntityId) -> Option<()> {
    let entity = &world.entities[id];
    let place = *world.entities.place(id);
    let tick = world.time.tick;
    let body = entity.body.as_deref()?;
    let ground = body.ground?;
    let down = DVec2::Y * body.gravity.signum();
    let is_settled = body.gravity != 0.0 && body.velocity.y == 0.0 && body.contact_normals[..] == [-down];
    if !is_settled
        || !moves_by_itself(world, id)
        || ground.normal != -down
        || (body.physics.pushable && body.velocity.x != 0.0)
    {
        return None;
    }
    let before = body.velocity;
    let physics = body.physics;
    let seconds = moves::time_left_for(&world.entities, &world.time, id);
    let (offset, velocity) = apply_friction(before.with_y(0.0), physics.friction, seconds);
    let step = DVec2::new(if offset.x.abs() > 1e-12 { offset.x } else { 0.0 }, 0.0);
    let hitbox = world.entities.hitbox(id);
    let probe = down * (GROUND_SNAP + physics.step + MAX_FLOOR_SLOPE * step.x.abs());
    let tiles = tile_cache::cached_tiles(world, id, &hitbox.union(hitbox.shifted(step + probe)))?;
    let is_same_ground = |hit: Hit| (hit.fraction, hit.normal, hit.entity) == (0.0, -down, ground.entity);
    if !tiles.is_clear_of(&hitbox)
        || (step != DVec2::ZERO && tiles.first_hit(&hitbox, step).is_some())
        || !tiles.first_hit(&hitbox.shifted(step), probe).is_some_and(is_same_ground)
    {
        return None;
    }
    world.entities.face_unless_turned(id, before.with_y(0.0));
    if step != DVec2::ZERO {
        world.entities.set_pos(id, place.pos + step);
    }
    let body = world.entities.body_mut(id);
    body.velocity = velocity.with_y(0.0);
    body.crushed = false;
    body.add_step((place.pos + step) - place.pos, tick);
    Some(())
}
