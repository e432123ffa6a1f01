//! Bodies: entities that move by their velocity, stop at walls and ride on their ground.

mod airborne;
mod bouncing;
mod contacts;
mod crates;
mod fast_paths;
mod mover;
mod pushed;
mod rails;
pub mod riding;
mod walking;

use glam::DVec2;
use smallvec::SmallVec;

use super::walls::{Hit, MIN_FLOOR_NORMAL, NearbyWalls};
use super::{Entities, EntityId, SpatialIndex, Sweeps, Time, World, moves, sweeps};
use crate::motion::Transform;
use crate::space::Flight;
use mover::BodyMover;

/// The pixels by which a standing body snaps down to stay on its ground, beyond what the slope requires.
const GROUND_SNAP: f64 = 0.5;
/// A body touches a floor that is within this many pixels.
const TOUCH: f64 = 1e-3;
/// The most pixels around a body in which walls are gathered before its step is known.
const MAX_WALL_MARGIN: f64 = 16.0;
/// The most bodies in a stack that are carried together.
const MAX_STACK_HEIGHT: usize = 32;

/// The options that a script sets with `set_physics`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Physics {
    /// The fraction of its speed into a wall that the body keeps when it bounces.
    pub bounce: f64,
    /// The deceleration in px/s².
    pub friction: f64,
    /// The height in pixels of a ledge that the body walks onto, or the width of a corner that it slips
    /// around.
    pub step: f64,
    pub pushable: bool,
}

#[derive(Clone, Default)]
pub struct Body {
    pub velocity: DVec2,
    pub gravity: f64,
    pub physics: Physics,
    ground: Option<Ground>,
    /// The ground that a move has lifted the body off, and that the move still counts from.
    left_ground: Option<Ground>,
    /// How far grounds have moved the body's `pos` in all.
    carried: DVec2,
    /// The last tick in which a move brought the body to a point of the world.
    pub(super) arrival_tick: u64,
    /// How far the body moved by itself in the tick `step_tick`.
    pub(super) step: DVec2,
    pub(super) step_tick: u64,
    /// The last tick in which the body was updated.
    updated_tick: u64,
    /// The planned jump or drop that the body is in, and the entity's own time at its start. A new `travel_to`
    /// continues this flight.
    pub(super) flight: Option<Box<(Flight, f64)>>,
    /// The normals of the walls that the body has pressed against, and still touches.
    contact_normals: SmallVec<[DVec2; 2]>,
    crushed: bool,
}

#[derive(Clone, Copy)]
struct Ground {
    /// `None` for the edge of the walk area.
    entity: Option<EntityId>,
    normal: DVec2,
    /// The ground's transform when the body last moved with the ground.
    transform: Transform,
}

impl Body {
    pub(super) fn is_standing(&self) -> bool {
        self.ground.is_some()
    }

    pub(super) fn add_step(&mut self, step: DVec2, tick: u64) {
        self.step = if self.step_tick == tick { self.step + step } else { step };
        self.step_tick = tick;
    }
}

impl Entities {
    /// Returns an entity's body, and creates the body if the entity has none.
    #[inline(always)]
    pub fn body_mut(&mut self, id: EntityId) -> &mut Body {
        if self[id].body.is_none() {
            self.add_body(id);
        }
        self[id].body.as_mut().expect("the entity has a body by now")
    }

    #[cold]
    fn add_body(&mut self, id: EntityId) {
        if self[id].alive {
            self.active.bodies.insert(id);
        }
        self[id].body = Some(Box::default());
    }

    #[inline]
    pub fn ground(&self, id: EntityId) -> Option<EntityId> {
        self[id].body.as_ref()?.ground?.entity.filter(|ground| self.is_alive(*ground))
    }
}

/// Removes a body's own speed. The body may still fall.
pub fn stop_body(entities: &mut Entities, id: EntityId) {
    if let Some(body) = &mut entities[id].body {
        body.velocity = if body.gravity == 0.0 { DVec2::ZERO } else { body.velocity.with_x(0.0) };
    }
}

/// Finds the ground of each body that a scene has placed on a floor, before that floor first moves.
pub(super) fn find_first_grounds(world: &mut World) {
    for id in world.entities.active.bodies.clone() {
        let Body { velocity, gravity, .. } = *world.entities.body_mut(id);
        if gravity != 0.0 && velocity.y * gravity >= 0.0 {
            let floor =
                floor_within(world, id, DVec2::Y * gravity.signum() * TOUCH, &mut NearbyWalls::new(0.0));
            stand_on(&mut world.entities, &world.index, &mut world.sweeps, id, floor);
        }
    }
}

pub fn move_bodies(world: &mut World) {
    if !world.entities.active.bodies.is_empty() {
        move_all(world);
    }
    if !world.entities.turned_by_script.is_empty() {
        let mut turned = std::mem::take(&mut world.entities.turned_by_script);
        turned.retain(|id| {
            !world.time.moves_bodies && world.entities.is_alive(*id) && !world.entities.is_hud(*id)
        });
        world.entities.turned_by_script = turned;
    }
}

/// Solid bodies move first, so that the other bodies find every wall at its final position for the tick.
fn move_all(world: &mut World) {
    let bodies = std::mem::take(&mut world.entities.active.bodies);
    let mut others = SmallVec::<[EntityId; 16]>::with_capacity(bodies.len());
    sweeps::find_fast_walls(world, &bodies);
    for id in bodies.iter().copied() {
        if world.entities[id].is_wall() { move_body(world, id, 0) } else { others.push(id) }
    }
    if others.len() < bodies.len() {
        sweeps::find_fast_walls(world, &bodies);
    }
    others.iter().for_each(|id| move_body(world, *id, 0));
    // A body that was pushed or lifted is no longer where its riders and neighbours found it.
    if std::mem::take(&mut world.sweeps.has_displaced) {
        for id in &bodies {
            if is_stopped_by_walls(&world.entities, *id) {
                resolve_overlaps(world, *id);
            }
        }
    }
    world.entities.active.bodies = bodies;
}

/// Returns whether walls push the body. They do if it has no move, or a move that stops at walls.
fn is_stopped_by_walls(entities: &Entities, id: EntityId) -> bool {
    entities.move_of(id).is_none_or(|(_, kind)| kind.stops_at_walls)
}

fn counts_from_ground(entities: &Entities, id: EntityId) -> bool {
    entities.move_of(id).is_some_and(|(_, kind)| kind.reference == moves::Reference::Ground)
}

/// A body is updated after the body that it stands on, regardless of spawn order.
fn move_body(world: &mut World, id: EntityId, height: usize) {
    let tick = world.time.tick;
    if std::mem::replace(&mut world.entities.body_mut(id).updated_tick, tick) == tick
        || (!world.time.moves_bodies && !world.entities.is_hud(id))
    {
        return;
    }
    if let Some(ground) =
        world.entities.ground(id).filter(|it| world.entities[*it].body.is_some() && height < MAX_STACK_HEIGHT)
    {
        move_body(world, ground, height + 1);
    }
    riding::carry(world, id, true);
    if world.entities.local_scale(id) == 0.0 {
        return hold_still(world, id);
    }
    if world.entities.body_mut(id).left_ground.is_some() && !counts_from_ground(&world.entities, id) {
        riding::leave_carrier(&mut world.entities, id);
    }
    let fast_step = match world.entities.body_mut(id).ground {
        Some(_) => fast_paths::walk_on_level_tiles(world, id),
        None => fast_paths::fly_among_tiles(world, id),
    };
    if fast_step.is_none() {
        move_by_velocity(world, id);
    }
}

/// A body whose own time stands still keeps its velocity, and is still pushed by walls.
#[cold]
fn hold_still(world: &mut World, id: EntityId) {
    if is_stopped_by_walls(&world.entities, id) {
        resolve_overlaps(world, id);
    }
    world.entities.body_mut(id).add_step(DVec2::ZERO, world.time.tick);
}

#[inline(never)]
fn move_by_velocity(world: &mut World, id: EntityId) {
    let mover = &mut begin_step(&mut world.entities, &world.time, id);
    let tick = world.time.tick;
    if is_stopped_by_walls(&world.entities, id) {
        pushed::push_ahead_of_fast_walls(world, mover);
        pushed::push_out(world, mover);
    }
    if world.entities[id].moving.is_none() {
        let seconds = moves::time_left_for(&world.entities, &world.time, id);
        if mover.physics.bounce > 0.0 {
            bouncing::bounce_off_moving_wall(world, mover, seconds);
        }
        return finish_step(world, mover, seconds);
    }
    let body = world.entities.body_mut(id);
    if body.step_tick != tick {
        body.step = DVec2::ZERO;
    }
    place_body(world, mover);
    check_ground(world, id, &mut mover.nearby);
}

/// Finds the ground of a body that something else has moved.
pub(super) fn check_ground(world: &mut World, id: EntityId, nearby: &mut NearbyWalls) {
    let body = world.entities.body_mut(id);
    let before = body.ground.or(body.left_ground);
    let may_land = body.gravity != 0.0 && body.velocity.y * body.gravity >= 0.0 && body.flight.is_none();
    let reach = if body.ground.is_some() { Some(GROUND_SNAP) } else { may_land.then_some(TOUCH) };
    let down = DVec2::Y * body.gravity.signum();
    let floor = reach.and_then(|reach| floor_within(world, id, down * reach, nearby));
    stand_on(&mut world.entities, &world.index, &mut world.sweeps, id, floor);
    if floor.is_none() && counts_from_ground(&world.entities, id) {
        world.entities.body_mut(id).left_ground = before;
    }
}

/// Returns the offset to the floor below a body, if there is one within `reach` pixels. For a body that has
/// sunk into a floor, the offset points up.
pub(super) fn drop_to_floor(world: &mut World, id: EntityId, reach: f64) -> Option<DVec2> {
    let down = DVec2::Y * world.entities.body_mut(id).gravity.signum();
    let hitbox = world.entities.hitbox(id);
    let lift = -down * hitbox.size().y / 2.0;
    let probe = down * reach - lift;
    let hit = NearbyWalls::new(0.0).first_hit(world, id, &hitbox.shifted(lift), probe)?;
    is_floor(&world.entities, id, &hit).then(|| lift + probe * hit.fraction)
}

/// Takes a body off its ground, and moves it by an offset in world space that no wall stops.
pub(super) fn leave_ground(entities: &mut Entities, id: EntityId, by: DVec2) {
    entities.body_mut(id).ground = None;
    shift_body(entities, id, by);
}

/// Moves a body with its ground and out of any wall, without advancing time.
pub(super) fn resolve_overlaps(world: &mut World, id: EntityId) {
    riding::carry(world, id, true);
    let mover = &mut begin_step(&mut world.entities, &world.time, id);
    pushed::push_out(world, mover);
    place_body(world, mover);
}

/// Moves a body on behalf of a move. The usual physics apply, except for bounce and friction.
pub(super) fn drive_body(world: &mut World, id: EntityId, vx: f64, seconds: f64) {
    world.entities.body_mut(id).velocity.x = vx;
    let mover = &mut begin_step(&mut world.entities, &world.time, id);
    mover.physics.bounce = 0.0;
    mover.physics.friction = 0.0;
    finish_step(world, mover, seconds);
    world.entities.body_mut(id).velocity.x = 0.0;
}

#[inline(always)]
fn begin_step(entities: &mut Entities, time: &Time, id: EntityId) -> BodyMover {
    let Body { velocity, gravity, physics, .. } = *entities.body_mut(id);
    let margin = 2.0 * GROUND_SNAP + 2.0 * velocity.abs().max_element() * time.step_for(entities, id);
    BodyMover::new(id, entities.hitbox(id), gravity, physics, margin.min(MAX_WALL_MARGIN))
}

/// Moves a body by its own velocity, starting from wherever `mover` has been pushed to.
fn finish_step(world: &mut World, mover: &mut BodyMover, seconds: f64) {
    let id = mover.id;
    let tick = world.time.tick;
    let Body { velocity, gravity, ground, .. } = *world.entities.body_mut(id);
    world.entities.face_unless_turned(id, if gravity == 0.0 { velocity } else { velocity.with_y(0.0) });
    let floor = match ground.filter(|_| gravity != 0.0 && velocity.y * gravity >= 0.0) {
        Some(ground) => walking::run_on_ground(world, mover, ground.normal, seconds),
        None => airborne::move_freely(world, mover, seconds),
    };
    bouncing::apply_correction(world, mover);
    mover.hits.extend(floor);
    clip_velocity(world, mover, floor.is_some());

    let pos = world.entities.place(id).pos;
    match mover.intended {
        // Several positions on a rail can map to one world point, so the offset is used instead of converting
        // back.
        (offset, step) if step == mover.moved && offset != DVec2::ZERO => {
            world.entities.set_pos(id, pos + offset)
        }
        _ => place_body(world, mover),
    }
    let step = world.entities.place(id).pos - pos;
    world.entities.body_mut(id).add_step(step, tick);
    stand_on(&mut world.entities, &world.index, &mut world.sweeps, id, floor);
    contacts::report_new_contacts(world, mover);
}

/// Removes the part of the body's velocity that points into the walls that it has hit.
fn clip_velocity(world: &mut World, mover: &BodyMover, has_floor: bool) {
    for hit in &mover.hits {
        let normal = rails::local_normal(&world.entities, mover, hit.normal);
        // A body that bounces may follow a wall that moves away.
        let allowed = -bouncing::wall_speed(world, mover, hit).min(0.0);
        let velocity = &mut world.entities.body_mut(mover.id).velocity;
        if mover.is_floor(hit.normal) {
            velocity.y = if has_floor { 0.0 } else { velocity.y };
        } else if mover.is_steep(hit.normal) || (has_floor && normal.x != 0.0) {
            velocity.x = if velocity.x * normal.x < -allowed { 0.0 } else { velocity.x };
        } else if velocity.dot(normal) < -allowed {
            *velocity = velocity.reject_from_normalized(normal);
        }
    }
}

/// Records that the body intends to move its `pos` by `offset`, scaled by its depth. Returns that offset as a
/// step in world space.
#[inline]
fn plan_step(entities: &Entities, mover: &mut BodyMover, offset: DVec2) -> DVec2 {
    let id = mover.id;
    let offset = offset * entities.depth_factor(mover.id);
    let step = match entities.is_plain(id) {
        true => offset,
        false => entities.to_world(id, entities.place(id).pos + offset) - entities.world_pos(id),
    };
    mover.intended = (offset, step);
    step
}

/// Moves a body to where its mover has got to.
#[inline]
fn place_body(world: &mut World, mover: &mut BodyMover) {
    if mover.moved != DVec2::ZERO {
        let pos = rails::final_pos(world, mover);
        world.entities.set_pos(mover.id, pos);
    }
}

/// Moves a body by an offset in world space.
#[inline]
fn shift_body(entities: &mut Entities, id: EntityId, by: DVec2) {
    if by != DVec2::ZERO {
        entities.set_pos(id, entities.shifted_pos(id, by));
    }
}

fn floor_within(world: &mut World, id: EntityId, probe: DVec2, nearby: &mut NearbyWalls) -> Option<Hit> {
    let hitbox = world.entities.hitbox(id);
    nearby.first_hit(world, id, &hitbox, probe).filter(|hit| is_floor(&world.entities, id, hit))
}

fn is_floor(entities: &Entities, id: EntityId, hit: &Hit) -> bool {
    let gravity = entities[id].body.as_ref().map_or(0.0, |body| body.gravity);
    gravity != 0.0 && hit.normal.y * gravity.signum() <= -MIN_FLOOR_NORMAL
}

#[inline]
fn stand_on(
    entities: &mut Entities,
    index: &SpatialIndex,
    sweeps: &mut Sweeps,
    id: EntityId,
    floor: Option<Hit>,
) {
    if floor.and_then(|hit| hit.entity).is_some_and(|ground| !index.is_static_layer(ground)) {
        sweeps.static_grounds_version = None;
    }
    let transform =
        |entity: Option<EntityId>| entity.map_or(Transform::IDENTITY, |entity| entities.transform(entity));
    let ground =
        floor.map(|hit| Ground { entity: hit.entity, normal: hit.normal, transform: transform(hit.entity) });
    let body = entities.body_mut(id);
    body.ground = ground;
    body.left_ground = None;
}
