//! A body with no ground under it, or with no gravity: falling, landing, bouncing and slipping round corners.

use glam::DVec2;

use super::stride::Stride;
use super::walking::{along, slowed};
use super::{CLING, stride, walking};
use crate::space::{Convex, SKIN, separations};
use crate::world::entities::Entities;
use crate::world::walls::Hit;
use crate::world::{World, body};

/// Pixels. A bounce off a floor that would go no higher is a landing.
const LEAST_BOUNCE: f64 = 0.25;
const MOST_HITS: u32 = 8;

/// Moves a body by its velocity, and returns the floor that it lands on.
pub fn fly(world: &mut World, stride: &mut Stride, mut seconds: f64) -> Option<Hit> {
    for _ in 0..if stride.physics.bounce > 0.0 { MOST_HITS } else { 0 } {
        let Some(share) = bounce_off_wall(world, stride, seconds) else { break };
        seconds *= 1.0 - share;
    }
    let (step, velocity) = free_flight(&mut world.entities, stride, seconds);
    world.entities.body_mut(stride.id).velocity = velocity;
    move_and_slide(world, stride, step).filter(|_| velocity.y * stride.gravity >= 0.0)
}

/// Its step in the world if nothing were in its way, and its velocity then.
fn free_flight(entities: &mut Entities, stride: &mut Stride, seconds: f64) -> (DVec2, DVec2) {
    let (velocity, gain) = (entities.body_mut(stride.id).velocity, DVec2::Y * stride.gravity * seconds);
    let (offset, then) = match stride.gravity {
        0.0 => slowed(velocity, stride.physics.friction, seconds),
        _ => ((velocity + gain / 2.0) * seconds, velocity + gain),
    };
    (body::aim_step(entities, stride, offset), then)
}

/// Goes up to a wall and bounces off it, if it meets one fast enough. Returns the share of the time that this took.
fn bounce_off_wall(world: &mut World, stride: &mut Stride, seconds: f64) -> Option<f64> {
    let (step, then) = free_flight(&mut world.entities, stride, seconds);
    let (hit, now) = (stride::probe(world, stride, step)?, world.entities.body_mut(stride.id).velocity);
    let (normal, mut velocity) =
        (world.entities.direction_for(stride.id, hit.normal), now.lerp(then, hit.share));
    if stride.gravity != 0.0 {
        // The speed comes from the height, so that no tick rate adds energy or takes any.
        let squared = now.y * now.y + 2.0 * stride.gravity * step.y * hit.share;
        velocity.y = squared.max(0.0).sqrt().copysign(velocity.y);
    }
    let (into, least) = (-velocity.dot(normal), (2.0 * stride.gravity.abs() * LEAST_BOUNCE).sqrt());
    let back = into * stride.physics.bounce;
    if back <= if stride.is_floor(hit.normal) { least } else { 0.0 } {
        return None;
    }
    stride.made += step * hit.share;
    stride.hits.push(hit);
    world.entities.body_mut(stride.id).velocity = velocity + normal * (into + back);
    Some(hit.share)
}

/// Goes by a step, on along the walls that it meets, and returns the floor that it has come down on.
pub fn move_and_slide(world: &mut World, stride: &mut Stride, step: DVec2) -> Option<Hit> {
    let (mut rest, mut steep) = (step, None::<Hit>);
    for _ in 0..MOST_HITS {
        let hit = (rest.length_squared() > 1e-24).then(|| stride::move_until_hit(world, stride, rest))??;
        rest *= 1.0 - hit.share;
        if stride::push_body(world, stride, &hit, rest) || slip_round_corner(world, stride, &hit, &mut rest) {
            continue;
        }
        stride.hits.push(hit);
        if stride.is_floor(hit.normal) {
            return land(world, stride, &hit, rest);
        }
        if !stride.is_steep(hit.normal) {
            // Wedged between a steep slope and a wall, it can go no lower, and so it stands.
            if steep.is_some_and(|steep| steep.normal.x * hit.normal.x < 0.0) {
                return steep.map(|steep| Hit { normal: -stride.down(), ..steep });
            }
            rest = rest.reject_from_normalized(hit.normal);
            if rest.dot(step) <= 0.0 {
                return None;
            }
        } else if steep.replace(hit).is_some_and(|other| other.normal.x * hit.normal.x < 0.0) {
            return Some(Hit { normal: -stride.down(), ..hit });
        } else {
            // Pressing on it neither lifts the body nor holds it up.
            let falls = rest.dot(stride.down()) > 0.0;
            rest.x = if falls { -rest.y * hit.normal.y / hit.normal.x } else { 0.0 };
        }
    }
    None
}

/// Goes on along the floor that it has met. It does not slide down it.
fn land(world: &mut World, stride: &mut Stride, floor: &Hit, rest: DVec2) -> Option<Hit> {
    if rest.dot(stride.down()) >= 0.0 {
        return walking::walk(world, stride, floor.normal, rest.x);
    }
    // It is on its way up, and the slope rises faster.
    stride::slide(world, stride, along(floor.normal, rest.x));
    stride::probe(world, stride, stride.down() * CLING).filter(|hit| stride.is_floor(hit.normal))
}

/// With no gravity, spends `rest` on going sideways round a corner that is within its `step`.
fn slip_round_corner(world: &mut World, stride: &mut Stride, hit: &Hit, rest: &mut DVec2) -> bool {
    if stride.gravity != 0.0 || stride.physics.step == 0.0 || hit.normal.x * hit.normal.y != 0.0 {
        return false;
    }
    let (most, pressed) = (stride.physics.step, stride.hitbox().shifted(-hit.normal * 1e3 * SKIN));
    let walls = stride.near.walls(world, stride.id, pressed.grown(most));
    let inside = |hitbox| {
        walls.iter().filter(move |wall| wall.faces(hit.normal) && wall.shape.overlaps(&Convex::from(hitbox)))
    };
    let ways = [hit.normal.perp(), -hit.normal.perp()].into_iter().filter(|side| side.dot(*rest) >= -1e-12);
    let ways = ways.map(|side| {
        let exits = inside(pressed).flat_map(|wall| separations(&pressed, &wall.shape));
        side * exits.filter(|(axis, _)| *axis == side).map(|(_, depth)| depth).fold(0.0, f64::max)
    });
    let is_open = |way: &DVec2| {
        way.length() <= most && *way != DVec2::ZERO && inside(pressed.shifted(*way)).next().is_none()
    };
    let Some(way) = ways.filter(is_open).min_by(|a, b| a.length().total_cmp(&b.length())) else {
        return false;
    };
    let aside = way.clamp_length_max(rest.length());
    if stride::probe(world, stride, way).is_some_and(|hit| hit.share < 1.0 - 1e-9) {
        return false;
    }
    stride.made += aside;
    *rest = rest.clamp_length_max(rest.length() - aside.length());
    true
}
