//! Pushes a body when a wall moves into it or right across it.

use glam::DVec2;
use smallvec::SmallVec;

use super::mover::BodyMover;
use super::{GROUND_SNAP, mover, riding};
use crate::space::{Bounds, Convex, SKIN, separations};
use crate::world::walls::{Hit, MIN_FLOOR_NORMAL, Wall, first_hit};
use crate::world::{Entities, EntityEvent, EntityId, Time, World, placement, tile_cache};

/// Pushes a body ahead of each wall that moved so fast that it may already have passed through the body.
pub fn push_ahead_of_fast_walls(world: &mut World, mover: &mut BodyMover) {
    for (wall, displacement) in world.sweeps.fast_walls_in(&mover.hitbox()) {
        let hitbox = mover.hitbox();
        if riding::rides_on(&world.entities, Some(mover.id), wall) {
            continue;
        }
        // In the wall's frame of reference, the body started here and moved toward the wall.
        let before = hitbox.shifted(displacement);
        let shapes = mover.nearby.walls(world, mover.id, hitbox.union(before));
        let Some(hit) = first_hit(&before, -displacement, shapes.iter().filter(|it| it.entity == Some(wall)))
        else {
            continue;
        };
        let distance = displacement.dot(hit.normal) * (1.0 - hit.fraction);
        let start = mover.moved;
        mover.hits.push(hit);
        // The wall that pushes must not block the push.
        mover.carrier = Some(wall);
        mover::slide(world, mover, hit.normal * distance);
        let shortfall = distance - (mover.moved - start).dot(hit.normal);
        if shortfall > 1e-3 {
            // A body that slid along a slope may still get clear by sliding further.
            let aside = mover.moved - start;
            let direction = aside.normalize_or_zero();
            mover::slide(
                world,
                mover,
                direction * shortfall / direction.dot(hit.normal).max(MIN_FLOOR_NORMAL),
            );
        }
        mover.carrier = None;
        if distance - (mover.moved - start).dot(hit.normal) > 1e-3 {
            crush(world, mover.id);
        }
    }
}

fn crush(world: &mut World, id: EntityId) {
    if !std::mem::replace(&mut world.entities.body_mut(id).crushed, true) {
        world.entity_events.push((id, EntityEvent::Crushed));
    }
}

/// Moves a body out of the walls that have moved into it.
#[inline]
pub fn push_out(world: &mut World, mover: &mut BodyMover) {
    let hitbox = mover.hitbox();
    match tile_cache::cached_tiles(world, mover.id, &hitbox).is_some_and(|tiles| tiles.is_clear_of(&hitbox)) {
        true => world.entities.body_mut(mover.id).crushed = false,
        false => push_out_of_walls(world, mover),
    }
}

/// Returns whether a wall is a body that has stopped at this solid body's circle, inside a corner of its box.
fn is_beside_circle(entities: &Entities, id: EntityId, wall: &Wall) -> bool {
    let is_body = wall.entity.is_some_and(|it| entities[it].body.is_some());
    is_body
        && entities[id].is_wall()
        && entities.circle(id).is_some_and(|circle| !circle.overlaps(&wall.shape))
}

fn push_out_of_walls(world: &mut World, mover: &mut BodyMover) {
    let id = mover.id;
    let mut pushed_by = SmallVec::<[DVec2; 4]>::new();
    for _ in 0..4 {
        let hitbox = mover.hitbox();
        let shape = Convex::from(hitbox);
        let walls = mover.nearby.walls(world, id, hitbox);
        // The body's riders have not followed it yet, so they are ignored.
        let overlaps = |wall: &&Wall| {
            wall.shape.overlaps(&shape)
                && !riding::rides_on(&world.entities, wall.entity, id)
                && !is_beside_circle(&world.entities, id, wall)
        };
        let inside: SmallVec<[&Wall; 4]> = walls.iter().filter(overlaps).collect();
        let exit = find_exit(&world.entities, &world.time, id, &hitbox, &inside);
        drop(inside);
        let Some((hit, distance)) = exit else {
            world.entities.body_mut(id).crushed = false;
            return;
        };
        if pushed_by.iter().any(|earlier| earlier.dot(hit.normal) < -MIN_FLOOR_NORMAL) {
            break;
        }
        pushed_by.push(hit.normal);
        mover.hits.push(hit);
        let start = mover.moved;
        let first = mover.hits.len();
        mover::slide(world, mover, hit.normal * distance);
        let is_squeezed = mover.hits.drain(first..).any(|other| other.normal.dot(hit.normal) < -0.9);
        if is_squeezed && (mover.moved - start).dot(hit.normal) < distance - 1e-3 {
            break;
        }
    }
    crush(world, id);
}

/// Returns the direction and distance that move the body out of the oldest entity among these walls. A moving
/// wall prefers to push in its direction of travel.
fn find_exit(
    entities: &Entities,
    time: &Time,
    id: EntityId,
    hitbox: &Bounds,
    walls: &[&Wall],
) -> Option<(Hit, f64)> {
    let wall_displacement = |wall: &Wall| {
        wall.entity.map_or(DVec2::ZERO, |it| {
            placement::velocity_at(entities, time, it, hitbox.centre()) * time.step_around(entities, it)
        })
    };
    let body = entities[id].body.as_deref()?;
    // A one-way platform lifts only a body that stands on it, or that was above it before it moved.
    let lifts = |wall: &Wall| {
        let stood = body.ground.is_some_and(|ground| ground.entity == wall.entity);
        let rise = |axis: DVec2| {
            wall_displacement(wall).dot(axis).max(0.0) + if stood { 4.0 * GROUND_SNAP } else { 10.0 * SKIN }
        };
        separations(hitbox, &wall.shape)
            .any(|(axis, depth)| axis.y <= -MIN_FLOOR_NORMAL && depth <= rise(axis))
    };
    let mut pushing = walls.iter().copied().filter(|wall| !wall.one_way || lifts(wall)).peekable();
    let entity = pushing.peek()?.entity;
    let group: SmallVec<[&Wall; 8]> = pushing.filter(|wall| wall.entity == entity).collect();
    let centre = hitbox.centre();
    let half = hitbox.size() / 2.0;
    let displacement = wall_displacement(group[0]);
    let axes =
        group.iter().flat_map(|wall| separations(hitbox, &wall.shape).filter(|(axis, _)| wall.faces(*axis)));
    let candidates = axes.map(|(axis, _)| {
        let clearance = |wall: &&Wall| wall.shape.support(axis) - centre.dot(axis) + half.dot(axis.abs());
        (axis, group.iter().map(clearance).fold(0.0, f64::max))
    });
    let cost =
        |(axis, distance): &(DVec2, f64)| distance - axis.dot(displacement).clamp(0.0, *distance) * 0.999;
    let (normal, distance) = candidates.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    // In a corner between two tiles, the body leaves each tile through that tile's own face.
    let nearest_face = separations(hitbox, &group[0].shape)
        .filter(|(axis, _)| group[0].faces(*axis))
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    let cornered = distance > 2.0 * displacement.length() + 4.0 * GROUND_SNAP
        && nearest_face.1 <= displacement.length() + 4.0 * GROUND_SNAP;
    let (normal, distance) = if cornered { nearest_face } else { (normal, distance) };
    Some((Hit { fraction: 0.0, normal, entity }, distance))
}
