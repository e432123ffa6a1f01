//! Bouncing, which goes by the body's speed relative to the wall.

use glam::DVec2;

use super::mover::BodyMover;
use super::{Body, airborne, mover, rails};
use crate::world::walls::Hit;
use crate::world::{EntityId, World, body, placement};

/// In pixels. A bounce off a floor that would go no higher than this becomes a landing.
const MIN_BOUNCE_HEIGHT: f64 = 0.25;

/// Returns how fast a wall comes toward a body that bounces, in the space of the body's velocity.
///
/// A wall that bounces itself counts as still. Bodies have no mass, so two that struck each other would both
/// gain speed.
#[inline]
pub fn wall_speed(world: &World, mover: &BodyMover, hit: &Hit) -> f64 {
    let entities = &world.entities;
    let bounces = |id: EntityId| entities[id].body.as_ref().is_some_and(|body| body.physics.bounce > 0.0);
    let Some(wall) = hit.entity.filter(|wall| mover.physics.bounce > 0.0 && !bounces(*wall)) else {
        return 0.0;
    };
    let velocity = |id| placement::velocity_at(entities, &world.time, id, mover.hitbox().centre());
    let carrier = entities.ground(mover.id).or(entities[mover.id].parent);
    (velocity(wall) - carrier.map_or(DVec2::ZERO, velocity)).dot(hit.normal)
}

/// Returns the normal that a body bounces along. A round wall is hit as a polygon, but turns the body as a
/// circle would.
fn bounce_normal(world: &World, mover: &BodyMover, hit: &Hit) -> DVec2 {
    let circle = hit.entity.and_then(|wall| world.entities.circle(wall));
    let outward = circle.and_then(|it| (mover.hitbox().nearest(it.centre) - it.centre).try_normalize());
    rails::local_normal(&world.entities, mover, outward.unwrap_or(hit.normal))
}

/// Returns the velocity with which a body leaves the wall that it touches, or `None` if it is too slow to
/// bounce.
pub fn rebound(world: &World, mover: &BodyMover, hit: &Hit, velocity: DVec2) -> Option<DVec2> {
    let normal = bounce_normal(world, mover, hit);
    let closing_speed = wall_speed(world, mover, hit) - velocity.dot(normal);
    let parting_speed = closing_speed * mover.physics.bounce;
    let min_speed = (2.0 * mover.gravity.abs() * MIN_BOUNCE_HEIGHT).sqrt();
    (parting_speed > if mover.is_floor(hit.normal) { min_speed } else { 0.0 })
        .then(|| velocity + normal * (closing_speed + parting_speed))
}

/// Returns the wall that has just pushed a body, or else the wall that its own step would hit, with the gap
/// between the two. The gap is negative after a push.
fn nearest_wall(world: &mut World, mover: &mut BodyMover, seconds: f64) -> Option<(Hit, f64)> {
    if let Some(hit) = mover.hits.first() {
        return Some((*hit, -mover.moved.dot(hit.normal)));
    }
    if world.entities.body_mut(mover.id).is_standing() {
        return None;
    }
    let (step, _) = airborne::unobstructed_step(&mut world.entities, mover, seconds);
    mover::probe(world, mover, step).map(|hit| (hit, -step.dot(hit.normal) * hit.fraction))
}

/// Bounces a body off a moving wall, before the body's own step of `seconds`.
///
/// The wall has made its whole step already. So this works out how the two would have moved together, along
/// the wall's normal. It sets the velocity that the body's step must start with, and the correction that must
/// follow that step.
pub fn bounce_off_moving_wall(world: &mut World, mover: &mut BodyMover, seconds: f64) -> Option<()> {
    let (hit, gap) = nearest_wall(world, mover, seconds)?;
    let speed = Some(wall_speed(world, mover, &hit)).filter(|speed| *speed != 0.0)?;
    let Body { velocity: before, ground, .. } = *world.entities.body_mut(mover.id);
    let normal = rails::local_normal(&world.entities, mover, hit.normal);
    let gravity = if ground.is_some() { DVec2::ZERO } else { DVec2::Y * mover.gravity };
    let distance = |velocity: DVec2, seconds: f64| (velocity + gravity * seconds / 2.0).dot(normal) * seconds;

    let first_gap = (gap + speed * seconds).max(0.0);
    let mut last_gap = first_gap + distance(before, seconds) - speed * seconds;
    let mut velocity = before;
    if last_gap < 0.0 {
        let closing = speed - before.dot(normal);
        let pull = -gravity.dot(normal);
        let impact = (closing * closing + 2.0 * pull * first_gap).max(0.0).sqrt();
        let until =
            if pull == 0.0 { first_gap / closing } else { (impact - closing) / pull }.clamp(0.0, seconds);
        let Some(after) = rebound(world, mover, &hit, before + gravity * until) else {
            return mover.is_floor(hit.normal).then(|| land(world, mover, hit, gap));
        };
        last_gap = distance(after, seconds - until) - speed * (seconds - until);
        velocity = if ground.is_some() && !mover.is_floor(hit.normal) {
            after.with_y(before.y)
        } else {
            after - gravity * until
        };
        mover.hits.push(hit);
    }
    mover.correction = hit.normal * (last_gap - gap.max(0.0) - distance(velocity, seconds));
    world.entities.body_mut(mover.id).velocity = velocity;
    Some(())
}

fn land(world: &mut World, mover: &mut BodyMover, floor: Hit, gap: f64) {
    mover::move_until_hit(world, mover, -floor.normal * gap.max(0.0));
    world.entities.body_mut(mover.id).velocity.y = 0.0;
    body::stand_on(&mut world.entities, &world.index, &mut world.sweeps, mover.id, Some(floor));
}

/// Ends the step of a body that has bounced off a moving wall.
#[inline]
pub fn apply_correction(world: &mut World, mover: &mut BodyMover) {
    if mover.correction != DVec2::ZERO {
        let is_standing = world.entities.body_mut(mover.id).is_standing();
        mover::move_until_hit(
            world,
            mover,
            if is_standing { mover.correction.with_y(0.0) } else { mover.correction },
        );
    }
}
