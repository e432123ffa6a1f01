//! A body on its ground: slopes, ledges and friction.

use glam::DVec2;

use super::stride::Stride;
use super::{Body, CLING, riding, stride};
use crate::space::SKIN;
use crate::world::walls::Hit;
use crate::world::{EntityId, World, body, moves, surroundings};

/// Pixels down for each along, on the steepest slope that is a floor.
const STEEPEST: f64 = 1.75;
/// So many changes of slope, ledges and pushes are dealt with in a tick.
const MOST_TURNS: u32 = 32;

/// How far something goes in `seconds` as friction slows it, and its velocity then.
pub(super) fn slowed(velocity: DVec2, friction: f64, seconds: f64) -> (DVec2, DVec2) {
    if friction == 0.0 || velocity == DVec2::ZERO {
        return (velocity * seconds, velocity);
    }
    let speed = velocity.length();
    let then = velocity * (1.0 - friction * seconds / speed).max(0.0);
    ((velocity + then) / 2.0 * seconds.min(speed / friction), then)
}

/// The step along a floor that goes so far in x.
pub(super) fn along(floor: DVec2, x: f64) -> DVec2 {
    DVec2::new(x, -x * floor.x / floor.y)
}

/// The commonest turn, in short: a body goes on along level tiles, and meets nothing.
/// It gives what the whole turn would. Any other is left alone, with None.
#[inline(always)]
pub fn walk_on_level_tiles(world: &mut World, id: EntityId) -> Option<()> {
    let (entity, place, tick) = (&world.entities[id], *world.entities.place(id), world.time.tick);
    let body = entity.body.as_deref()?;
    let (ground, down) = (body.ground?, DVec2::Y * body.gravity.signum());
    let is_settled = body.gravity != 0.0 && body.velocity.y == 0.0 && body.pressing[..] == [-down];
    let is_free = entity.moving.is_none() && place.plain && !place.deep && !world.sweeps.has_fast_walls();
    if !is_settled || !is_free || ground.normal != -down {
        return None;
    }
    let (before, physics) = (body.velocity, body.physics);
    let (offset, velocity) =
        slowed(before.with_y(0.0), physics.friction, moves::time_left_for(&world.entities, &world.time, id));
    let step = DVec2::new(if offset.x.abs() > 1e-12 { offset.x } else { 0.0 }, 0.0);
    let (hitbox, reach) =
        (world.entities.hitbox(id), down * (CLING + physics.step + STEEPEST * step.x.abs()));
    let blocks = surroundings::cached_tiles(world, id, &hitbox.union(hitbox.shifted(step + reach)))?;
    let is_the_same = |hit: Hit| (hit.share, hit.normal, hit.entity) == (0.0, -down, ground.entity);
    if !blocks.are_clear_of(&hitbox)
        || blocks.first_hit(&hitbox, step).is_some()
        || !blocks.first_hit(&hitbox.shifted(step), reach).is_some_and(is_the_same)
    {
        return None;
    }
    world.entities.face(id, before.with_y(0.0));
    body::shift_body(&mut world.entities, id, step);
    let body = world.entities.body_mut(id);
    (body.velocity, body.crushed) = (velocity.with_y(0.0), false);
    body.add_step((place.pos + step) - place.pos, tick);
    Some(())
}

/// Moves a standing body by its velocity, and returns the floor that it then stands on.
pub fn run_on_ground(world: &mut World, stride: &mut Stride, floor: DVec2, seconds: f64) -> Option<Hit> {
    let id = stride.id;
    let (offset, velocity) =
        slowed(world.entities.body_mut(id).velocity.with_y(0.0), stride.physics.friction, seconds);
    let (x, first) = (body::aim_step(&world.entities, stride, offset).x, stride.hits.len());
    let floor = walk(world, stride, floor, x);
    let is_stopped = stride.hits[first..].iter().any(|hit| !stride.is_floor(hit.normal));
    let Body { velocity: own, gravity, .. } = world.entities.body_mut(id);
    own.x = if is_stopped && stride.physics.bounce > 0.0 {
        -velocity.x * stride.physics.bounce
    } else {
        velocity.x
    };
    // It has left its ground at some time in the step, and has fallen for half of it on average.
    own.y += *gravity * seconds * if floor.is_some() { 1.0 } else { 0.5 };
    floor
}

/// Goes so far in x along the floors that it meets, and returns the one that it ends on.
pub fn walk(world: &mut World, stride: &mut Stride, mut floor: DVec2, x: f64) -> Option<Hit> {
    let (mut rest, start, mut has_sloped) = (x, stride.made, floor.x != 0.0);
    for _ in 0..MOST_TURNS {
        let Some(hit) =
            (rest.abs() > 1e-12).then(|| stride::move_until_hit(world, stride, along(floor, rest))).flatten()
        else {
            break;
        };
        rest *= 1.0 - hit.share;
        if stride.is_floor(hit.normal) {
            (floor, has_sloped) = (hit.normal, true);
            stride.hits.push(hit);
        } else if !stride.lifts_riders && riding::rides_on(&world.entities, hit.entity, stride.id) {
            (stride.lifts_riders, world.sweeps.has_displaced) = (true, true);
        } else if hit.normal.x * x < 0.0
            && (step_up(world, stride, &mut rest) || stride::push_body(world, stride, &hit, DVec2::X * rest))
        {
            continue;
        } else if floor.x != 0.0
            && hit.normal.x == 0.0
            && stride::probe(world, stride, DVec2::X * rest).is_none()
        {
            // The slope has ended under a ceiling.
            floor = -stride.down();
        } else {
            stride.hits.push(hit);
            break;
        }
    }
    // It keeps to a floor that slopes away, and goes down a ledge that it could step up. Off any other, it falls.
    let (made, least) = (stride.made - start, CLING + stride.physics.step);
    let reach = stride.down() * (least + STEEPEST * made.x.abs() + (-made.dot(stride.down())).max(0.0));
    let hit = stride::probe(world, stride, reach)?;
    if !stride.is_floor(hit.normal) {
        return is_wedged(world, stride, &hit).then(|| Hit { normal: -stride.down(), ..hit });
    }
    let drop = reach * hit.share;
    (has_sloped || hit.normal.x != 0.0 || drop.y.abs() <= least).then(|| {
        stride.made += drop;
        hit
    })
}

/// Whether it touches a steep slope, and another wall keeps it from sliding down that.
fn is_wedged(world: &mut World, stride: &mut Stride, slope: &Hit) -> bool {
    let downhill = stride.down().reject_from_normalized(slope.normal) * 1e3 * SKIN;
    slope.share < 1e-3
        && stride::probe(world, stride, downhill).is_some_and(|other| other.normal.x * slope.normal.x < 0.0)
}

/// Goes up onto the ledge in front of it, if that is low enough, and a little way along it.
fn step_up(world: &mut World, stride: &mut Stride, rest: &mut f64) -> bool {
    if stride.physics.step == 0.0 {
        return false;
    }
    let (before, ahead) = (stride.made, rest.clamp(-1e3 * SKIN, 1e3 * SKIN));
    stride::move_until_hit(world, stride, -stride.down() * stride.physics.step);
    let back = before - stride.made;
    let is_on_it = stride::move_until_hit(world, stride, DVec2::X * ahead).is_none()
        && stride::move_until_hit(world, stride, back).is_some_and(|hit| stride.is_floor(hit.normal));
    if is_on_it {
        *rest -= ahead;
    } else {
        stride.made = before;
    }
    is_on_it
}
