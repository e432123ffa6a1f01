//! Moves a body along its ground: slopes, ledges and friction.

use glam::DVec2;

use super::mover::BodyMover;
use super::{Body, GROUND_SNAP, bouncing, crates, mover, riding};
use crate::space::SKIN;
use crate::world::walls::Hit;
use crate::world::{World, body};

/// The steepest slope that is a floor, as rise over run.
pub(super) const MAX_FLOOR_SLOPE: f64 = 1.75;
/// The most changes of slope, ledges and pushes that are handled in one tick.
const MAX_HITS: u32 = 32;

/// Returns how far a body moves in `seconds` while friction slows it, and its velocity afterwards.
pub(super) fn apply_friction(velocity: DVec2, friction: f64, seconds: f64) -> (DVec2, DVec2) {
    if friction == 0.0 || velocity == DVec2::ZERO {
        return (velocity * seconds, velocity);
    }
    let speed = velocity.length();
    let end_velocity = velocity * (1.0 - friction * seconds / speed).max(0.0);
    ((velocity + end_velocity) / 2.0 * seconds.min(speed / friction), end_velocity)
}

/// Returns the step along a floor that covers the distance `x` horizontally. `floor` is the floor's normal.
pub(super) fn step_along_floor(floor: DVec2, x: f64) -> DVec2 {
    DVec2::new(x, -x * floor.x / floor.y)
}

/// Moves a standing body by its velocity, and returns the floor that it then stands on.
pub fn run_on_ground(world: &mut World, mover: &mut BodyMover, floor: DVec2, seconds: f64) -> Option<Hit> {
    let id = mover.id;
    let (offset, velocity) =
        apply_friction(world.entities.body_mut(id).velocity.with_y(0.0), mover.physics.friction, seconds);
    let x = body::plan_step(&world.entities, mover, offset).x;
    let first = mover.hits.len();
    let floor = walk(world, mover, floor, x);
    let wall = mover.hits[first..].iter().find(|hit| !mover.is_floor(hit.normal));
    let wall_vx = wall.map(|wall| bouncing::wall_speed(world, mover, wall) * wall.normal.x);
    let Body { velocity: own, gravity, .. } = world.entities.body_mut(id);
    own.x = match wall_vx
        .filter(|wall_vx| mover.physics.bounce > 0.0 && (velocity.x - wall_vx) * velocity.x > 0.0)
    {
        Some(wall_vx) => wall_vx + (wall_vx - velocity.x) * mover.physics.bounce,
        None => velocity.x,
    };
    // The body left its ground at some time during the step, so on average it has fallen for half of the
    // step.
    own.y += *gravity * seconds * if floor.is_some() { 1.0 } else { 0.5 };
    floor
}

/// Moves the distance `x` horizontally along the floors that it meets. Returns the floor that the body ends
/// on.
pub fn walk(world: &mut World, mover: &mut BodyMover, mut floor: DVec2, x: f64) -> Option<Hit> {
    let mut remaining = x;
    let start = mover.moved;
    let mut has_sloped = floor.x != 0.0;
    for _ in 0..MAX_HITS {
        let Some(hit) = (remaining.abs() > 1e-12)
            .then(|| mover::move_until_hit(world, mover, step_along_floor(floor, remaining)))
            .flatten()
        else {
            break;
        };
        remaining *= 1.0 - hit.fraction;
        if mover.is_floor(hit.normal) {
            floor = hit.normal;
            has_sloped = true;
            mover.hits.push(hit);
        } else if !mover.lifts_riders && riding::rides_on(&world.entities, hit.entity, mover.id) {
            mover.lifts_riders = true;
            world.sweeps.has_displaced = true;
        } else if hit.normal.x * x < 0.0
            && (step_up(world, mover, &mut remaining)
                || crates::push_body(world, mover, &hit, DVec2::X * remaining))
        {
            continue;
        } else if floor.x != 0.0
            && hit.normal.x == 0.0
            && mover::probe(world, mover, DVec2::X * remaining).is_none()
        {
            // The slope has ended under a ceiling.
            floor = -mover.down();
        } else {
            mover.hits.push(hit);
            break;
        }
    }
    if mover.physics.pushable && !has_sloped && crates::drop_into_hole(world, mover, start) {
        return None;
    }
    // The body snaps down to a floor that slopes away, or down a ledge that it could step up. Otherwise it
    // falls.
    let moved = mover.moved - start;
    let snap_distance = GROUND_SNAP + mover.physics.step;
    let probe = mover.down()
        * (snap_distance + MAX_FLOOR_SLOPE * moved.x.abs() + (-moved.dot(mover.down())).max(0.0));
    let hit = mover::probe(world, mover, probe)?;
    if !mover.is_floor(hit.normal) {
        return is_wedged(world, mover, &hit).then(|| Hit { normal: -mover.down(), ..hit });
    }
    let drop = probe * hit.fraction;
    (has_sloped || hit.normal.x != 0.0 || drop.y.abs() <= snap_distance).then(|| {
        mover.moved += drop;
        hit
    })
}

/// Returns whether the body touches a steep slope, and another wall keeps it from sliding down that slope.
fn is_wedged(world: &mut World, mover: &mut BodyMover, slope: &Hit) -> bool {
    let downhill = mover.down().reject_from_normalized(slope.normal) * 1e3 * SKIN;
    slope.fraction < 1e-3
        && mover::probe(world, mover, downhill).is_some_and(|other| other.normal.x * slope.normal.x < 0.0)
}

/// Steps up onto the ledge in front of the body, if the ledge is low enough, and moves a little along it.
fn step_up(world: &mut World, mover: &mut BodyMover, remaining: &mut f64) -> bool {
    if mover.physics.step == 0.0 {
        return false;
    }
    let before = mover.moved;
    let ahead = remaining.clamp(-1e3 * SKIN, 1e3 * SKIN);
    mover::move_until_hit(world, mover, -mover.down() * mover.physics.step);
    let back = before - mover.moved;
    let is_on_ledge = mover::move_until_hit(world, mover, DVec2::X * ahead).is_none()
        && mover::move_until_hit(world, mover, back).is_some_and(|hit| mover.is_floor(hit.normal));
    if is_on_ledge {
        *remaining -= ahead;
    } else {
        mover.moved = before;
    }
    is_on_ledge
}
