//! Moves a body that has no ground or no gravity: falling, landing, bouncing and slipping around corners.

use glam::DVec2;

use super::mover::BodyMover;
use super::walking::{apply_friction, step_along_floor};
use super::{GROUND_SNAP, bouncing, crates, mover, walking};
use crate::space::{Convex, SKIN, separations};
use crate::world::walls::Hit;
use crate::world::{Entities, World, body};

const MAX_HITS: u32 = 8;
/// A shorter step is not made.
pub(super) const MIN_STEP_SQUARED: f64 = 1e-24;

/// Moves a body by its velocity, and returns the floor that it lands on.
pub fn move_freely(world: &mut World, mover: &mut BodyMover, mut seconds: f64) -> Option<Hit> {
    for _ in 0..if mover.physics.bounce > 0.0 { MAX_HITS } else { 0 } {
        let Some(hit) = bounce_off_wall(world, mover, seconds) else { break };
        seconds *= 1.0 - hit.fraction;
    }
    let (step, velocity) = unobstructed_step(&mut world.entities, mover, seconds);
    world.entities.body_mut(mover.id).velocity = velocity;
    move_and_slide(world, mover, step).filter(|_| velocity.y * mover.gravity >= 0.0)
}

/// Returns how far a body's `pos` moves if nothing blocks it, and its velocity afterwards.
#[inline(always)]
pub(super) fn free_offset(velocity: DVec2, gravity: f64, friction: f64, seconds: f64) -> (DVec2, DVec2) {
    let velocity_change = DVec2::Y * gravity * seconds;
    match gravity {
        0.0 => apply_friction(velocity, friction, seconds),
        _ => ((velocity + velocity_change / 2.0) * seconds, velocity + velocity_change),
    }
}

/// Returns the body's step in world space if nothing blocks it, and its velocity after that step.
pub fn unobstructed_step(entities: &mut Entities, mover: &mut BodyMover, seconds: f64) -> (DVec2, DVec2) {
    let velocity = entities.body_mut(mover.id).velocity;
    let (offset, end_velocity) = free_offset(velocity, mover.gravity, mover.physics.friction, seconds);
    (body::plan_step(entities, mover, offset), end_velocity)
}

/// Moves the body up to a wall and bounces it, if it hits the wall fast enough.
fn bounce_off_wall(world: &mut World, mover: &mut BodyMover, seconds: f64) -> Option<Hit> {
    let (step, end_velocity) = unobstructed_step(&mut world.entities, mover, seconds);
    let hit = mover::probe(world, mover, step)?;
    let start_velocity = world.entities.body_mut(mover.id).velocity;
    let mut velocity = start_velocity.lerp(end_velocity, hit.fraction);
    if mover.gravity != 0.0 {
        // The speed is computed from the height, so that energy is conserved at any tick rate.
        let squared = start_velocity.y * start_velocity.y + 2.0 * mover.gravity * step.y * hit.fraction;
        velocity.y = squared.max(0.0).sqrt().copysign(velocity.y);
    }
    let before = mover.moved;
    mover.moved += step * hit.fraction;
    let Some(velocity) = bouncing::rebound(world, mover, &hit, velocity) else {
        mover.moved = before;
        return None;
    };
    mover.hits.push(hit);
    world.entities.body_mut(mover.id).velocity = velocity;
    Some(hit)
}

/// Moves by a step and slides along the walls that it hits. Returns the floor that the body lands on.
pub fn move_and_slide(world: &mut World, mover: &mut BodyMover, step: DVec2) -> Option<Hit> {
    let mut remaining = step;
    let mut steep = None::<Hit>;
    for _ in 0..MAX_HITS {
        let hit = (remaining.length_squared() > MIN_STEP_SQUARED)
            .then(|| mover::move_until_hit(world, mover, remaining))??;
        remaining *= 1.0 - hit.fraction;
        if crates::push_body(world, mover, &hit, remaining)
            || slip_around_corner(world, mover, &hit, &mut remaining)
        {
            continue;
        }
        mover.hits.push(hit);
        if mover.is_floor(hit.normal) {
            return land(world, mover, &hit, remaining);
        }
        if !mover.is_steep(hit.normal) {
            // A body that is wedged between a steep slope and a wall can go no lower, so it counts as
            // standing.
            if steep.is_some_and(|steep| steep.normal.x * hit.normal.x < 0.0) {
                return steep.map(|steep| Hit { normal: -mover.down(), ..steep });
            }
            remaining = remaining.reject_from_normalized(hit.normal);
            if remaining.dot(step) <= 0.0 {
                return None;
            }
        } else if steep.replace(hit).is_some_and(|other| other.normal.x * hit.normal.x < 0.0) {
            return Some(Hit { normal: -mover.down(), ..hit });
        } else {
            // Pressing against a steep slope neither lifts the body nor holds it up.
            let falls = remaining.dot(mover.down()) > 0.0;
            remaining.x = if falls { -remaining.y * hit.normal.y / hit.normal.x } else { 0.0 };
        }
    }
    None
}

/// Continues along the floor that the body has hit, without sliding downhill.
fn land(world: &mut World, mover: &mut BodyMover, floor: &Hit, remaining: DVec2) -> Option<Hit> {
    if remaining.dot(mover.down()) >= 0.0 {
        return walking::walk(world, mover, floor.normal, remaining.x);
    }
    // The body is moving up, but the slope rises faster.
    mover::slide(world, mover, step_along_floor(floor.normal, remaining.x));
    mover::probe(world, mover, mover.down() * GROUND_SNAP).filter(|hit| mover.is_floor(hit.normal))
}

/// For a body without gravity, spends `remaining` on moving sideways around a corner that is within
/// `Physics::step`. Returns whether the body slipped.
fn slip_around_corner(world: &mut World, mover: &mut BodyMover, hit: &Hit, remaining: &mut DVec2) -> bool {
    if mover.gravity != 0.0 || mover.physics.step == 0.0 || hit.normal.x * hit.normal.y != 0.0 {
        return false;
    }
    let max_slip = mover.physics.step;
    let pressed = mover.hitbox().shifted(-hit.normal * 1e3 * SKIN);
    let walls = mover.nearby.walls(world, mover.id, pressed.grown(max_slip));
    let inside = |hitbox| {
        walls.iter().filter(move |wall| wall.faces(hit.normal) && wall.shape.overlaps(&Convex::from(hitbox)))
    };
    let slips =
        [hit.normal.perp(), -hit.normal.perp()].into_iter().filter(|side| side.dot(*remaining) >= -1e-12);
    let slips = slips.map(|side| {
        let depths = inside(pressed).flat_map(|wall| separations(&pressed, &wall.shape));
        side * depths.filter(|(axis, _)| *axis == side).map(|(_, depth)| depth).fold(0.0, f64::max)
    });
    let is_clear = |slip: &DVec2| {
        slip.length() <= max_slip && *slip != DVec2::ZERO && inside(pressed.shifted(*slip)).next().is_none()
    };
    let Some(slip) = slips.filter(is_clear).min_by(|a, b| a.length().total_cmp(&b.length())) else {
        return false;
    };
    let aside = slip.clamp_length_max(remaining.length());
    if mover::probe(world, mover, slip).is_some_and(|hit| hit.fraction < 1.0 - 1e-9) {
        return false;
    }
    mover.moved += aside;
    *remaining = remaining.clamp_length_max(remaining.length() - aside.length());
    true
}
