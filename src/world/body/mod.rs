//! Bodies: entities that the host moves by their velocity, stops at walls and carries on their ground.

mod flying;
mod pushed;
pub mod riding;
mod stride;
mod walking;

use glam::DVec2;
use smallvec::SmallVec;

use super::entities::Entities;
use super::index::Index;
use super::sweeps::Sweeps;
use super::walls::{FLOOR, Hit, Nearby};
use super::{EntityId, Time, World, moves, sweeps, walls};
use crate::motion::Transform;
use crate::space::Flight;
use stride::Stride;

/// Pixels that a standing body is drawn down to keep to its ground, beyond what its walking needs.
const CLING: f64 = 0.5;
/// Pixels round a body within which walls are gathered before its step is known.
const WIDEST_LOOK: f64 = 16.0;
/// So many bodies, one on another, are carried as one.
const TALLEST_STACK: usize = 32;

/// What `set_physics` sets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Physics {
    /// The share of its speed into a wall that it gets back.
    pub bounce: f64,
    /// Pixels a second that it loses each second.
    pub friction: f64,
    /// Pixels of a ledge that it walks onto, or of a corner that it slips round.
    pub step: f64,
    pub pushable: bool,
}

#[derive(Clone, Default)]
pub struct Body {
    pub velocity: DVec2,
    pub gravity: f64,
    pub physics: Physics,
    ground: Option<Ground>,
    /// How far it went by itself in the tick `stepped`.
    pub(super) step: DVec2,
    pub(super) stepped: u64,
    /// The last tick in which it has had its turn.
    turn: u64,
    /// The planned jump or drop that it is in, and the world's time at its start. A new `travel_to` carries it on.
    pub(super) flight: Option<Box<(Flight, f64)>>,
    /// The normals of the walls that it pressed on in its last step.
    pressing: SmallVec<[DVec2; 2]>,
    crushed: bool,
}

#[derive(Clone, Copy)]
struct Ground {
    /// None for the edge of the walk area.
    entity: Option<EntityId>,
    normal: DVec2,
    /// Where the ground was when the body last moved with it.
    frame: Transform,
}

impl Body {
    pub(super) fn is_standing(&self) -> bool {
        self.ground.is_some()
    }

    fn add_step(&mut self, step: DVec2, tick: u64) {
        (self.step, self.stepped) = (if self.stepped == tick { self.step + step } else { step }, tick);
    }
}

impl Entities {
    /// An entity's body, which asking for makes.
    #[inline]
    pub fn body_mut(&mut self, id: EntityId) -> &mut Body {
        if self[id].body.is_none() && self[id].alive {
            self.rosters.bodies.insert(id);
        }
        self[id].body.get_or_insert_default()
    }

    pub fn ground(&self, id: EntityId) -> Option<EntityId> {
        self[id].body.as_ref()?.ground?.entity.filter(|ground| self.is_alive(*ground))
    }
}

/// Takes away the speed that a body has of its own accord. It may still fall.
pub fn stop_body(entities: &mut Entities, id: EntityId) {
    if let Some(body) = &mut entities[id].body {
        body.velocity = if body.gravity == 0.0 { DVec2::ZERO } else { body.velocity.with_x(0.0) };
    }
}

/// Grounds the bodies that a scene has placed on a floor, before that floor first moves from under them.
pub fn find_first_grounds(world: &mut World) {
    for id in world.entities.rosters.bodies.clone() {
        let Body { velocity, gravity, .. } = *world.entities.body_mut(id);
        if gravity != 0.0 && velocity.y * gravity >= 0.0 {
            let floor = floor_within(world, id, DVec2::Y * gravity.signum() * 1e-3, &mut Nearby::new(0.0));
            stand_on(&mut world.entities, &world.index, &mut world.sweeps, id, floor);
        }
    }
}

/// Solid bodies go first, so that the others find every wall where it ends the tick.
pub fn move_bodies(world: &mut World) {
    if world.entities.rosters.bodies.is_empty() {
        return;
    }
    let bodies = std::mem::take(&mut world.entities.rosters.bodies);
    for are_walls in [true, false] {
        sweeps::find_fast_walls(world, &bodies);
        for id in &bodies {
            if world.entities[*id].is_wall() == are_walls {
                move_body(world, *id, 0);
            }
        }
    }
    // What has been pushed or lifted is somewhere else than its riders and neighbours found it.
    if std::mem::take(&mut world.sweeps.has_displaced) {
        for id in &bodies {
            if is_stopped_by_walls(&world.entities, *id) {
                resolve_overlaps(world, *id);
            }
        }
    }
    world.entities.rosters.bodies = bodies;
}

/// Whether walls push it: it has no move, or one that stops at them.
fn is_stopped_by_walls(entities: &Entities, id: EntityId) -> bool {
    entities.move_of(id).is_none_or(|(_, kind)| kind.stops_at_walls)
}

/// A body has its turn after the one that it stands on, whichever was spawned first.
fn move_body(world: &mut World, id: EntityId, height: usize) {
    let tick = world.time.tick;
    if std::mem::replace(&mut world.entities.body_mut(id).turn, tick) == tick
        || ((world.time.paused || world.time.step() == 0.0) && !world.entities.is_hud(id))
    {
        return;
    }
    if let Some(under) =
        world.entities.ground(id).filter(|it| world.entities[*it].body.is_some() && height < TALLEST_STACK)
    {
        move_body(world, under, height + 1);
    }
    riding::carry(world, id, true);
    if walking::walk_on_level_tiles(world, id).is_none() {
        move_by_velocity(world, id);
    }
}

#[inline(never)]
fn move_by_velocity(world: &mut World, id: EntityId) {
    let (stride, tick) = (&mut begin_step(&mut world.entities, &world.time, id), world.time.tick);
    if is_stopped_by_walls(&world.entities, id) {
        pushed::push_ahead_of_fast_walls(world, stride);
        pushed::push_out(world, stride);
    }
    if world.entities[id].moving.is_none() {
        return finish_step(world, stride, moves::time_left_for(&world.entities, &world.time, id));
    }
    let body = world.entities.body_mut(id);
    if body.stepped != tick {
        body.step = DVec2::ZERO;
    }
    shift_body(&mut world.entities, id, stride.made);
    check_ground(world, id, &mut stride.near);
}

/// Finds what a body that was standing stands on, now that something else has moved it.
pub fn check_ground(world: &mut World, id: EntityId, near: &mut Nearby) {
    let body = world.entities.body_mut(id);
    let reach = body.ground.map(|_| DVec2::Y * body.gravity.signum() * CLING);
    let floor = reach.and_then(|reach| floor_within(world, id, reach, near));
    stand_on(&mut world.entities, &world.index, &mut world.sweeps, id, floor);
}

/// Brings a body up to date with its ground, and out of any wall, without any time passing.
pub fn resolve_overlaps(world: &mut World, id: EntityId) {
    riding::carry(world, id, true);
    let stride = &mut begin_step(&mut world.entities, &world.time, id);
    pushed::push_out(world, stride);
    shift_body(&mut world.entities, id, stride.made);
}

/// Moves a body for a move that drives it, by its own rules but for bounce and friction.
pub fn drive_body(world: &mut World, id: EntityId, vx: f64, seconds: f64) {
    world.entities.body_mut(id).velocity.x = vx;
    let stride = &mut begin_step(&mut world.entities, &world.time, id);
    (stride.physics.bounce, stride.physics.friction) = (0.0, 0.0);
    finish_step(world, stride, seconds);
    world.entities.body_mut(id).velocity.x = 0.0;
}

#[inline(always)]
pub fn begin_step(entities: &mut Entities, time: &Time, id: EntityId) -> Stride {
    let Body { velocity, gravity, physics, .. } = *entities.body_mut(id);
    let margin = 2.0 * CLING + 2.0 * velocity.abs().max_element() * time.step_for(entities, id);
    Stride::new(id, entities.hitbox(id), gravity, physics, margin.min(WIDEST_LOOK))
}

/// Moves a body by its own velocity, from wherever its stride has been pushed to.
fn finish_step(world: &mut World, stride: &mut Stride, seconds: f64) {
    let (id, tick) = (stride.id, world.time.tick);
    let Body { velocity, gravity, ground, .. } = *world.entities.body_mut(id);
    world.entities.face(id, if gravity == 0.0 { velocity } else { velocity.with_y(0.0) });
    let floor = match ground.filter(|_| gravity != 0.0 && velocity.y * gravity >= 0.0) {
        Some(ground) => walking::run_on_ground(world, stride, ground.normal, seconds),
        None => flying::fly(world, stride, seconds),
    };
    stride.hits.extend(floor);
    clip_velocity(&mut world.entities, stride, floor.is_some());

    let pos = world.entities.place(id).pos;
    match stride.aim {
        // A point of the world can be at several places of a rail, so it is not worked back from there.
        (offset, step) if step == stride.made && offset != DVec2::ZERO => {
            world.entities.jump(id, pos + offset)
        }
        _ => shift_body(&mut world.entities, id, stride.made),
    }
    let step = world.entities.place(id).pos - pos;
    world.entities.body_mut(id).add_step(step, tick);
    stand_on(&mut world.entities, &world.index, &mut world.sweeps, id, floor);
    report_new_contacts(world, id, &stride.hits);
}

/// Takes away the part of its velocity that points into the walls that it has met.
fn clip_velocity(entities: &mut Entities, stride: &Stride, has_floor: bool) {
    for hit in &stride.hits {
        let normal = entities.direction_for(stride.id, hit.normal);
        let velocity = &mut entities.body_mut(stride.id).velocity;
        if stride.is_floor(hit.normal) {
            velocity.y = if has_floor { 0.0 } else { velocity.y };
        } else if stride.is_steep(hit.normal) || (has_floor && normal.x != 0.0) {
            velocity.x = if velocity.x * normal.x < 0.0 { 0.0 } else { velocity.x };
        } else if velocity.dot(normal) < 0.0 {
            *velocity = velocity.reject_from_normalized(normal);
        }
    }
}

/// Sets out to make an offset of its `pos`, scaled by its depth. Returns that as a step in the world.
#[inline]
pub fn aim_step(entities: &Entities, stride: &mut Stride, offset: DVec2) -> DVec2 {
    let (id, offset) = (stride.id, offset * entities.depth_factor(stride.id));
    let step = match entities.is_plain(id) {
        true => offset,
        false => entities.to_world(id, entities.place(id).pos + offset) - entities.world_pos(id),
    };
    stride.aim = (offset, step);
    step
}

/// Moves a body by an offset in the world.
#[inline]
pub fn shift_body(entities: &mut Entities, id: EntityId, by: DVec2) {
    if by != DVec2::ZERO {
        entities.jump(id, entities.to_local(id, entities.world_pos(id) + by));
    }
}

fn is_floor(entities: &Entities, id: EntityId, hit: &Hit) -> bool {
    let gravity = entities[id].body.as_ref().map_or(0.0, |body| body.gravity);
    gravity != 0.0 && hit.normal.y * gravity.signum() <= -FLOOR
}

fn floor_within(world: &mut World, id: EntityId, reach: DVec2, near: &mut Nearby) -> Option<Hit> {
    let hitbox = world.entities.hitbox(id);
    near.first_hit(world, id, &hitbox, reach).filter(|hit| is_floor(&world.entities, id, hit))
}

#[inline]
pub fn stand_on(
    entities: &mut Entities,
    index: &Index,
    sweeps: &mut Sweeps,
    id: EntityId,
    floor: Option<Hit>,
) {
    if floor.and_then(|hit| hit.entity).is_some_and(|ground| !index.is_still_layer(ground)) {
        sweeps.still_grounds = None;
    }
    let frame =
        |entity: Option<EntityId>| entity.map_or(Transform::IDENTITY, |entity| entities.frame(entity));
    entities.body_mut(id).ground =
        floor.map(|hit| Ground { entity: hit.entity, normal: hit.normal, frame: frame(hit.entity) });
}

/// Tells of each wall that the body has begun to press on.
fn report_new_contacts(world: &mut World, id: EntityId, hits: &[Hit]) {
    if hits.iter().map(|hit| &hit.normal).eq(&world.entities.body_mut(id).pressing) {
        return;
    }
    let before = std::mem::take(&mut world.entities.body_mut(id).pressing);
    let mut now = SmallVec::<[DVec2; 2]>::new();
    for hit in hits {
        let same = |normal: &DVec2| normal.dot(hit.normal) > 0.95;
        if !now.iter().any(same) {
            now.push(hit.normal);
            if !before.iter().any(same) {
                walls::report_wall(world, id, hit);
            }
        }
    }
    world.entities.body_mut(id).pressing = now;
}
