//! Moves, with one file for each kind. An entity has one move at a time.

mod chase;
mod directions;
mod eased;
mod fast_path;
mod follow;
mod jump;
mod on_ground;
mod push;
mod rewind;
mod straight;
mod trail;
mod travel;
mod walk;
mod wander;

use std::collections::BTreeMap;

use glam::DVec2;

pub use chase::{Chase, ChaseOptions};
pub use directions::Directions;
pub use eased::{Eased, Timing};
pub use follow::FollowOptions;
pub use jump::Jump;
pub use on_ground::counted_from_ground;
pub use push::Push;
pub use rewind::Rewind;
pub use straight::Straight;
pub use trail::Trail;
pub use travel::Travel;
pub use walk::Walk;
pub use wander::Wander;

use super::body::riding;
use super::{Entities, EntityId, Time, World, unscaled};
use crate::action::{ActionId, Ending, Reason};
use crate::pages::LongPages;

/// Why a move ended and the seconds that it did not need, or `None` while the move continues.
pub type Progress = Option<(Reason, f64)>;

/// What the rest of the world needs to know about a kind of move. Each kind is defined in its move's file.
pub struct MoveKind {
    /// The name of the Lua method that starts the move.
    pub name: &'static str,
    /// Whether walls stop the move. Walls push a body during a move only if this is set.
    pub stops_at_walls: bool,
    /// Whether the move follows a route, and so takes part in crowds.
    pub is_walk: bool,
    /// Whether the move consumes the entity's position history. No samples are recorded meanwhile.
    is_rewind: bool,
    pub destination: Destination,
    pub reference: Reference,
}

/// What a move's positions count from, for a body whose ground moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Reference {
    /// The move ends at a point of the world, so the ground does not carry the body past that point.
    World,
    /// The move counts from the body's ground, which goes on carrying the body if the move lifts it off.
    Ground,
    /// The move steers from wherever the body has been carried to.
    Body,
}

/// What the first argument of a move's method means, for the tools that draw the move.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Point,
    Offset,
    Waypoints,
}

impl MoveKind {
    /// Returns the default kind: a move to a point that passes through walls.
    pub const fn named(name: &'static str) -> MoveKind {
        MoveKind {
            name,
            stops_at_walls: false,
            is_walk: false,
            is_rewind: false,
            destination: Destination::Point,
            reference: Reference::Body,
        }
    }

    /// Returns the kind of a move that ends at a point of the world.
    pub const fn to_point(name: &'static str) -> MoveKind {
        MoveKind { reference: Reference::World, ..MoveKind::named(name) }
    }
}

/// A boxed move, which may read the whole world. These moves advance in their entities' spawn order.
pub trait DynamicMove: CloneDynamicMove {
    /// Advances by `seconds`. With zero seconds, this only checks whether the move needs any time at all.
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress;

    /// Returns the path ahead in world space, for the overlay.
    fn path_ahead(&self, _world: &World, _id: EntityId) -> Vec<DVec2> {
        Vec::new()
    }

    /// A world cannot be snapshotted while it has a move that cannot be copied.
    fn can_be_copied(&self) -> bool {
        true
    }

    /// Estimates the bytes that a clone takes.
    fn copy_size(&self) -> usize {
        size_of_val(self)
    }
}

pub trait CloneDynamicMove {
    fn clone_boxed(&self) -> Box<dyn DynamicMove>;
}

impl<S: DynamicMove + Clone + 'static> CloneDynamicMove for S {
    fn clone_boxed(&self) -> Box<dyn DynamicMove> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn DynamicMove> {
    fn clone(&self) -> Box<dyn DynamicMove> {
        (**self).clone_boxed()
    }
}

/// The two most common moves read only their own entity, and are stored in a dense array.
#[derive(Clone)]
pub enum Move {
    Straight(Straight),
    Eased(Eased),
    Dynamic(Box<dyn DynamicMove>),
}

impl<S: DynamicMove + 'static> From<S> for Move {
    fn from(dynamic: S) -> Move {
        Move::Dynamic(Box::new(dynamic))
    }
}

impl Move {
    #[inline]
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        match self {
            Move::Straight(straight) => straight.advance(world, id, seconds),
            Move::Eased(eased) => eased.advance(world, id, seconds),
            Move::Dynamic(dynamic) => advance_dynamic(&mut **dynamic, world, id, seconds),
        }
    }

    /// Returns the path ahead in world space.
    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        let to_world =
            |ahead: Vec<DVec2>| ahead.into_iter().map(|pos| world.entities.to_world(id, pos)).collect();
        let pos = world.entities.place(id).pos;
        match self {
            Move::Straight(straight) => to_world(straight.path_ahead(pos)),
            Move::Eased(eased) => to_world(vec![pos, eased.to]),
            Move::Dynamic(dynamic) => dynamic.path_ahead(world, id),
        }
    }
}

#[inline(always)]
fn advance_dynamic(dynamic: &mut dyn DynamicMove, world: &mut World, id: EntityId, seconds: f64) -> Progress {
    // The ground has moved already, and the move must not find the body inside or behind it.
    if seconds > 0.0 && !world.entities.active.bodies.is_empty() {
        riding::carry(world, id, true);
    }
    dynamic.advance(world, id, seconds)
}

#[derive(Clone)]
struct RunningMove {
    entity: EntityId,
    suspended: bool,
    state: Move,
}

impl Default for RunningMove {
    fn default() -> RunningMove {
        RunningMove { entity: EntityId::PLACEHOLDER, suspended: true, state: Straight::to(DVec2::ZERO, None) }
    }
}

/// An entity's reference to its running move.
#[derive(Clone, Copy)]
pub struct MoveRef {
    action: ActionId,
    kind: &'static MoveKind,
    /// The move's index in the dense array, if it is stored there.
    slot: Option<u32>,
    /// The tick in which the move started. This becomes `u64::MAX` once the move has used that tick's
    /// leftover time.
    start_tick: u64,
}

#[derive(Clone, Default)]
pub struct Moves {
    /// The first `dense_count` entries are running.
    dense: LongPages<RunningMove>,
    dense_count: u32,
    dynamic: BTreeMap<EntityId, RunningMove>,
}

impl Entities {
    pub fn move_of(&self, id: EntityId) -> Option<(ActionId, &'static MoveKind)> {
        self[id].moving.map(|moving| (moving.action, moving.kind))
    }
}

impl Moves {
    pub(super) fn dense_movers(&self) -> impl ExactSizeIterator<Item = EntityId> {
        (0..self.dense_count as usize).map(|slot| self.dense[slot].entity)
    }

    fn dynamic_moves(&self) -> impl Iterator<Item = &dyn DynamicMove> {
        self.dynamic.values().filter_map(|running| match &running.state {
            Move::Dynamic(dynamic) => Some(&**dynamic),
            _ => None,
        })
    }

    pub fn copy_size(&self) -> usize {
        let dynamic = self.dynamic_moves().map(|dynamic| 2 * size_of::<RunningMove>() + dynamic.copy_size());
        self.dense.size() + dynamic.sum::<usize>()
    }

    pub fn can_be_copied(&self) -> bool {
        self.dynamic_moves().all(DynamicMove::can_be_copied)
    }

    /// Returns whether the entity has a walk that is neither suspended nor frozen.
    pub fn is_walking(&mut self, entities: &mut Entities, id: EntityId) -> bool {
        entities.move_of(id).is_some_and(|(_, kind)| kind.is_walk)
            && entities.local_scale(id) > 0.0
            && self.running_mut(entities, id).is_some_and(|it| !it.suspended)
    }

    fn running_mut(&mut self, entities: &mut Entities, id: EntityId) -> Option<&mut RunningMove> {
        match entities[id].moving?.slot {
            Some(slot) => self.dense.get_mut(slot as usize),
            None => self.dynamic.get_mut(&id),
        }
    }

    pub fn set_suspended(&mut self, entities: &mut Entities, id: EntityId, suspended: bool) {
        if let Some(running) = self.running_mut(entities, id) {
            running.suspended = suspended;
        }
    }

    pub fn stop_move(&mut self, entities: &mut Entities, time: &Time, id: EntityId) {
        let suspended = self.running_mut(entities, id).is_some_and(|running| running.suspended);
        let Some(moving) = entities[id].moving.take() else { return };
        if moving.start_tick != time.tick && !suspended {
            entities[id].unused_time = (time.tick, 0.0);
        }
        let Some(slot) = moving.slot else { return drop(self.dynamic.remove(&id)) };
        self.dense_count -= 1;
        let last = std::mem::take(&mut self.dense[self.dense_count as usize]);
        if let Some(moved) = &mut entities[last.entity].moving {
            moved.slot = Some(slot);
            self.dense[slot as usize] = last;
        }
    }

    fn finish_move(
        &mut self,
        entities: &mut Entities,
        time: &Time,
        id: EntityId,
        reason: Reason,
        left: f64,
    ) -> Option<Ending> {
        let MoveRef { action, kind, .. } = entities[id].moving?;
        self.stop_move(entities, time, id);
        if let Some(body) = entities[id].body.as_mut().filter(|_| kind.reference == Reference::World) {
            body.arrival_tick = time.tick;
        }
        entities[id].unused_time = (time.tick, left);
        Some(Ending { action, reason, left: unscaled(left, time.time_scale_for(entities, id)) })
    }
}

pub(super) fn is_rewinding(entities: &Entities, id: EntityId) -> bool {
    entities[id].moving.is_some_and(|moving| moving.kind.is_rewind)
}

/// Makes what an entity's moves did in the tick `from` count as done in the tick `to`.
pub(super) fn restamp(entities: &mut Entities, id: EntityId, from: u64, to: u64) {
    let entity = &mut entities[id];
    let start_tick = entity.moving.as_mut().map(|moving| &mut moving.start_tick);
    for tick in start_tick.into_iter().chain([&mut entity.unused_time.0]).filter(|tick| **tick == from) {
        *tick = to;
    }
}

/// Returns the seconds of this tick that no move of the entity has used.
#[inline(always)]
pub(super) fn time_left_for(entities: &Entities, time: &Time, id: EntityId) -> f64 {
    let (tick, left) = entities[id].unused_time;
    if tick == time.tick { left } else { time.step_for(entities, id) }
}

/// Starts a move on an entity that has no move. A move that needs no time ends at once, and its reason is
/// returned.
pub fn start_move(
    world: &mut World,
    id: EntityId,
    action: ActionId,
    kind: &'static MoveKind,
    mut state: Move,
) -> Option<Reason> {
    if id == EntityId::CAMERA {
        world.camera.tracking = None;
    }
    if let Some((reason, _)) = state.advance(world, id, 0.0) {
        return Some(reason);
    }
    let slot = (!matches!(state, Move::Dynamic(_))).then_some(world.moves.dense_count);
    let running = RunningMove { entity: id, suspended: false, state };
    match slot {
        Some(slot) => {
            world.moves.dense.set(slot as usize, running);
            world.moves.dense_count += 1;
        }
        None => drop(world.moves.dynamic.insert(id, running)),
    }
    world.entities[id].moving = Some(MoveRef { action, kind, slot, start_tick: world.time.tick });
    None
}

/// Advances a move that has just started by the time left in this tick, limited to the time that its entity
/// has not used yet.
pub fn advance_new_move(world: &mut World, id: EntityId, action: ActionId, left: f64) -> Option<Ending> {
    let scaled = left * world.time.time_scale_for(&world.entities, id);
    let seconds = scaled.min(time_left_for(&world.entities, &world.time, id));
    let waits = seconds <= 0.0 || (world.time.began_paused && !world.entities.is_hud(id));
    if waits
        || world.entities.move_of(id)?.0 != action
        || world.moves.running_mut(&mut world.entities, id)?.suspended
    {
        return None;
    }
    world.entities[id].moving.as_mut()?.start_tick = u64::MAX;
    let running = world.moves.running_mut(&mut world.entities, id)?;
    let mut state = std::mem::replace(&mut running.state, Straight::to(DVec2::ZERO, None));
    let progress = state.advance(world, id, seconds);
    world.moves.running_mut(&mut world.entities, id)?.state = state;
    progress.and_then(|(reason, left)| {
        world.moves.finish_move(&mut world.entities, &world.time, id, reason, left)
    })
}

pub(super) fn advance_moves(world: &mut World, endings: &mut Vec<Ending>) {
    let mut moves = std::mem::take(&mut world.moves);
    let mut ended = Vec::new();
    let dt = world.time.dt;
    let is_frozen = world.time.is_frozen();
    let may_use_fast_path =
        !is_frozen && world.time.step() == dt && world.entities.active.with_local_time.is_empty();
    let advance = |world: &mut World, RunningMove { entity, suspended, state }: &mut RunningMove| {
        let is_held = is_frozen && !world.entities.is_hud(*entity);
        let runs = !*suspended && !is_held && world.entities.local_scale(*entity) > 0.0;
        runs.then(|| state.advance(world, *entity, world.time.step_for(&world.entities, *entity)))?
    };
    for mut remaining in moves.dense.pages_mut(moves.dense_count as usize) {
        while let Some(first) = remaining.first() {
            let Entities { places, stale, tick, .. } = &mut world.entities;
            let advanced = if may_use_fast_path {
                fast_path::batch_loop_for(&first.state)(remaining, places, stale, *tick, dt)
            } else {
                0
            };
            if advanced == 0 {
                ended.extend(advance(world, &mut remaining[0]).map(|end| (remaining[0].entity, end)));
            }
            remaining = &mut remaining[advanced.max(1)..];
        }
    }
    for running in moves.dynamic.values_mut() {
        let progress = match &mut running.state {
            Move::Dynamic(dynamic) if may_use_fast_path && !running.suspended => {
                advance_dynamic(&mut **dynamic, world, running.entity, dt)
            }
            _ => advance(world, running),
        };
        if let Some(end) = progress {
            ended.push((running.entity, end));
        }
    }
    world.moves = moves;
    for (id, (reason, left)) in ended {
        endings.extend(world.moves.finish_move(&mut world.entities, &world.time, id, reason, left));
    }
}

/// Returns the path ahead of an entity's move in world space. Only a dynamic move has such a path.
pub fn path_ahead(world: &World, id: EntityId) -> Vec<DVec2> {
    match world.moves.dynamic.get(&id) {
        Some(RunningMove { state: Move::Dynamic(dynamic), .. }) => dynamic.path_ahead(world, id),
        _ => Vec::new(),
    }
}

/// Returns the path ahead of every move, in world space.
pub fn all_paths_ahead(
    world: &World,
    is_wanted: impl Fn(EntityId) -> bool,
) -> impl Iterator<Item = Vec<DVec2>> {
    let dense = (0..world.moves.dense_count).map(|slot| &world.moves.dense[slot as usize]);
    dense
        .chain(world.moves.dynamic.values())
        .filter(move |it| is_wanted(it.entity))
        .map(|it| it.state.path_ahead(world, it.entity))
}
