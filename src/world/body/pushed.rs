//! Walls that move into a body, or right across it.

use glam::DVec2;
use smallvec::SmallVec;

use super::stride::Stride;
use super::{CLING, riding, stride};
use crate::space::{Bounds, Convex, SKIN, separations};
use crate::world::entities::Entities;
use crate::world::walls::{FLOOR, Hit, Wall, first_hit};
use crate::world::{EntityEvent, EntityId, Time, World, placement, surroundings};

/// Pushes a body ahead of each wall that has come so fast that it may be through it already.
pub fn push_ahead_of_fast_walls(world: &mut World, stride: &mut Stride) {
    for (wall, way) in world.sweeps.walls_across(&stride.hitbox()) {
        let hitbox = stride.hitbox();
        if riding::rides_on(&world.entities, Some(stride.id), wall) {
            continue;
        }
        // As the wall sees it, the body has come toward it from here.
        let before = hitbox.shifted(way);
        let shapes = stride.near.walls(world, stride.id, hitbox.union(before));
        let Some(hit) = first_hit(&before, -way, shapes.iter().filter(|it| it.entity == Some(wall))) else {
            continue;
        };
        let (distance, start) = (way.dot(hit.normal) * (1.0 - hit.share), stride.made);
        stride.hits.push(hit);
        // It is not in its own way.
        stride.carrier = Some(wall);
        stride::slide(world, stride, hit.normal * distance);
        let short = distance - (stride.made - start).dot(hit.normal);
        if short > 1e-3 {
            // What has slid along a slope may yet have got clear.
            let aside = stride.made - start;
            stride::slide(
                world,
                stride,
                aside.normalize_or_zero() * short / aside.normalize_or_zero().dot(hit.normal).max(FLOOR),
            );
        }
        stride.carrier = None;
        if distance - (stride.made - start).dot(hit.normal) > 1e-3 {
            crush(world, stride.id);
        }
    }
}

fn crush(world: &mut World, id: EntityId) {
    if !std::mem::replace(&mut world.entities.body_mut(id).crushed, true) {
        world.entity_events.push((id, EntityEvent::Crushed));
    }
}

/// Moves a body out of the walls that have come into it.
#[inline]
pub fn push_out(world: &mut World, stride: &mut Stride) {
    let hitbox = stride.hitbox();
    match surroundings::cached_tiles(world, stride.id, &hitbox)
        .is_some_and(|blocks| blocks.are_clear_of(&hitbox))
    {
        true => world.entities.body_mut(stride.id).crushed = false,
        false => push_out_of_any(world, stride),
    }
}

fn push_out_of_any(world: &mut World, stride: &mut Stride) {
    let (id, mut pushed_by) = (stride.id, SmallVec::<[DVec2; 4]>::new());
    for _ in 0..4 {
        let hitbox = stride.hitbox();
        let (own, walls) = (Convex::from(hitbox), stride.near.walls(world, id, hitbox));
        // Its riders have yet to follow it.
        let is_in_it =
            |wall: &&Wall| wall.shape.overlaps(&own) && !riding::rides_on(&world.entities, wall.entity, id);
        let inside: SmallVec<[&Wall; 4]> = walls.iter().filter(is_in_it).collect();
        let way_out = find_exit(&world.entities, &world.time, id, &hitbox, &inside);
        drop(inside);
        let Some((hit, distance)) = way_out else {
            world.entities.body_mut(id).crushed = false;
            return;
        };
        if pushed_by.iter().any(|earlier| earlier.dot(hit.normal) < -FLOOR) {
            break;
        }
        pushed_by.push(hit.normal);
        stride.hits.push(hit);
        let (start, first) = (stride.made, stride.hits.len());
        stride::slide(world, stride, hit.normal * distance);
        let is_squeezed = stride.hits.drain(first..).any(|other| other.normal.dot(hit.normal) < -0.9);
        if is_squeezed && (stride.made - start).dot(hit.normal) < distance - 1e-3 {
            break;
        }
    }
    crush(world, id);
}

/// The direction and distance that clear the oldest of these walls' entities. A wall pushes the way that it goes.
fn find_exit(
    entities: &Entities,
    time: &Time,
    id: EntityId,
    hitbox: &Bounds,
    walls: &[&Wall],
) -> Option<(Hit, f64)> {
    let advance = |wall: &Wall| {
        wall.entity.map_or(DVec2::ZERO, |it| {
            placement::velocity_at(entities, time, it, hitbox.centre()) * time.step_for(entities, it)
        })
    };
    let body = entities[id].body.as_deref()?;
    // A one-way platform lifts only what was above it before it moved, or stands on it.
    let lifts = |wall: &Wall| {
        let stood = body.ground.is_some_and(|ground| ground.entity == wall.entity);
        let rise =
            |axis: DVec2| advance(wall).dot(axis).max(0.0) + if stood { 4.0 * CLING } else { 10.0 * SKIN };
        separations(hitbox, &wall.shape).any(|(axis, depth)| axis.y <= -FLOOR && depth <= rise(axis))
    };
    let mut pushing = walls.iter().copied().filter(|wall| !wall.one_way || lifts(wall)).peekable();
    let entity = pushing.peek()?.entity;
    let group: SmallVec<[&Wall; 8]> = pushing.filter(|wall| wall.entity == entity).collect();
    let (centre, half, came) = (hitbox.centre(), hitbox.size() / 2.0, advance(group[0]));
    let axes =
        group.iter().flat_map(|wall| separations(hitbox, &wall.shape).filter(|(axis, _)| wall.faces(*axis)));
    let ways = axes.map(|(axis, _)| {
        let clear = |wall: &&Wall| wall.shape.support(axis) - centre.dot(axis) + half.dot(axis.abs());
        (axis, group.iter().map(clear).fold(0.0, f64::max))
    });
    let cost = |(axis, distance): &(DVec2, f64)| distance - axis.dot(came).clamp(0.0, *distance) * 0.999;
    let (normal, distance) = ways.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    // In a corner between two tiles, each is left by its own face.
    let own = separations(hitbox, &group[0].shape)
        .filter(|(axis, _)| group[0].faces(*axis))
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    let cornered = distance > 2.0 * came.length() + 4.0 * CLING && own.1 <= came.length() + 4.0 * CLING;
    let (normal, distance) = if cornered { own } else { (normal, distance) };
    Some((Hit { share: 0.0, normal, entity }, distance))
}
