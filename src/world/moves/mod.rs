//! Moves, one a file. An entity has one at a time.

mod chase;
mod cruise;
mod directions;
mod eased;
mod follow;
mod jump;
mod push;
mod rewind;
mod straight;
mod trail;
mod travel;
mod walk;
mod wander;

use std::collections::BTreeMap;

use glam::DVec2;

pub use chase::{Aim, Chase};
pub use directions::Directions;
pub use eased::{Eased, Pace};
pub use follow::FollowOptions;
pub use jump::Jump;
pub use push::Push;
pub use rewind::Rewind;
pub use straight::Straight;
pub use trail::Trail;
pub use travel::Travel;
pub use walk::Walk;
pub use wander::Wander;

use super::entities::Entities;
use super::{EntityId, Time, World, unscaled};
use crate::action::{ActionId, Ending, Reason};
use crate::pages::LongPages;

/// How a move ended and the seconds that it did not need, or `None` while it goes on.
pub type Progress = Option<(Reason, f64)>;

/// What the rest of the world needs to know of a kind of move. Each is defined in its move's file.
pub struct MoveKind {
    /// The method that starts it.
    pub name: &'static str,
    /// Whether walls stop it. They push a body only while its move is one of these.
    pub stops_at_walls: bool,
    /// Whether it follows a route, and so takes part in crowds.
    pub is_walk: bool,
    /// Whether it uses up the entity's past, which is then not added to.
    pub is_rewind: bool,
    pub destination: Destination,
}

/// What the first argument of a move's method is, for the tools that draw it.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Point,
    Offset,
    Waypoints,
}

impl MoveKind {
    /// A move to a point that passes through walls.
    pub const fn named(name: &'static str) -> MoveKind {
        MoveKind {
            name,
            stops_at_walls: false,
            is_walk: false,
            is_rewind: false,
            destination: Destination::Point,
        }
    }
}

/// A move that may look at the world as it goes. These advance in their entities' spawn order.
pub trait Steer: CloneSteer {
    /// Advances by `seconds`. With none, it only finds out whether it needs any time at all.
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress;

    /// The way ahead in the world, for the overlay.
    fn way(&self, _world: &World, _id: EntityId) -> Vec<DVec2> {
        Vec::new()
    }

    /// If it cannot, neither can its world.
    fn can_be_copied(&self) -> bool {
        true
    }

    /// About the bytes that a copy takes.
    fn copy_size(&self) -> usize {
        size_of_val(self)
    }
}

pub trait CloneSteer {
    fn clone_boxed(&self) -> Box<dyn Steer>;
}

impl<S: Steer + Clone + 'static> CloneSteer for S {
    fn clone_boxed(&self) -> Box<dyn Steer> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Steer> {
    fn clone(&self) -> Box<dyn Steer> {
        (**self).clone_boxed()
    }
}

/// The two commonest moves look at nothing but their own entity, and are stored densely.
#[derive(Clone)]
pub enum Move {
    Straight(Straight),
    Eased(Eased),
    Steered(Box<dyn Steer>),
}

impl<S: Steer + 'static> From<S> for Move {
    fn from(steer: S) -> Move {
        Move::Steered(Box::new(steer))
    }
}

impl Move {
    #[inline]
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        match self {
            Move::Straight(straight) => straight.advance(world, id, seconds),
            Move::Eased(eased) => eased.advance(world, id, seconds),
            Move::Steered(steer) => steer.advance(world, id, seconds),
        }
    }
}

#[derive(Clone)]
struct Running {
    entity: EntityId,
    held: bool,
    how: Move,
}

impl Default for Running {
    fn default() -> Running {
        Running { entity: EntityId::BLANK, held: true, how: Straight::to(DVec2::ZERO, None) }
    }
}

/// An entity's note of its move.
#[derive(Clone, Copy)]
pub struct Moving {
    action: ActionId,
    pub(super) kind: &'static MoveKind,
    /// Its place among the dense moves, if it is one.
    slot: Option<u32>,
    /// The tick in which it started, until it has had that tick's leftover time, and then no tick.
    fresh: u64,
}

#[derive(Clone, Default)]
pub struct Moves {
    /// The first `dense_count` are running.
    dense: LongPages<Running>,
    dense_count: u32,
    steered: BTreeMap<EntityId, Running>,
}

impl Entities {
    pub fn move_of(&self, id: EntityId) -> Option<(ActionId, &'static MoveKind)> {
        self[id].moving.map(|moving| (moving.action, moving.kind))
    }
}

impl Moves {
    pub(super) fn dense_movers(&self) -> impl Iterator<Item = EntityId> {
        (0..self.dense_count as usize).map(|slot| self.dense[slot].entity)
    }

    fn steers(&self) -> impl Iterator<Item = &dyn Steer> {
        self.steered.values().filter_map(|running| match &running.how {
            Move::Steered(steer) => Some(&**steer),
            _ => None,
        })
    }

    pub fn copy_size(&self) -> usize {
        self.dense.size()
            + self.steers().map(|steer| 2 * size_of::<Running>() + steer.copy_size()).sum::<usize>()
    }

    pub fn can_be_copied(&self) -> bool {
        self.steers().all(Steer::can_be_copied)
    }

    /// Whether it has a walk that is not being held.
    pub fn is_on_a_walk(&mut self, entities: &mut Entities, id: EntityId) -> bool {
        entities.move_of(id).is_some_and(|(_, kind)| kind.is_walk)
            && self.running_mut(entities, id).is_some_and(|it| !it.held)
    }

    fn running_mut(&mut self, entities: &mut Entities, id: EntityId) -> Option<&mut Running> {
        match entities[id].moving?.slot {
            Some(slot) => self.dense.get_mut(slot as usize),
            None => self.steered.get_mut(&id),
        }
    }

    pub fn hold_move(&mut self, entities: &mut Entities, id: EntityId, held: bool) {
        if let Some(running) = self.running_mut(entities, id) {
            running.held = held;
        }
    }

    pub fn stop_move(&mut self, entities: &mut Entities, time: &Time, id: EntityId) {
        let held = self.running_mut(entities, id).is_some_and(|running| running.held);
        let Some(moving) = entities[id].moving.take() else { return };
        if moving.fresh != time.tick && !held {
            entities[id].spent = (time.tick, 0.0);
        }
        let Some(slot) = moving.slot else { return drop(self.steered.remove(&id)) };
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
        let action = entities[id].moving?.action;
        self.stop_move(entities, time, id);
        entities[id].spent = (time.tick, left);
        Some(Ending { action, reason, left: unscaled(left, time.time_scale_for(entities, id)) })
    }
}

pub fn is_rewinding(entities: &Entities, id: EntityId) -> bool {
    entities[id].moving.is_some_and(|moving| moving.kind.is_rewind)
}

/// The seconds of this tick that no move of the entity has used.
pub fn time_left_for(entities: &Entities, time: &Time, id: EntityId) -> f64 {
    let (tick, left) = entities[id].spent;
    if tick == time.tick { left } else { time.step_for(entities, id) }
}

/// Starts a move on an entity that has none. One that needs no time ends at once, with the reason.
pub fn start_move(
    world: &mut World,
    id: EntityId,
    action: ActionId,
    kind: &'static MoveKind,
    mut how: Move,
) -> Option<Reason> {
    if id == EntityId::CAMERA {
        world.camera.track = None;
    }
    if let Some((reason, _)) = how.advance(world, id, 0.0) {
        return Some(reason);
    }
    let slot = (!matches!(how, Move::Steered(_))).then_some(world.moves.dense_count);
    let running = Running { entity: id, held: false, how };
    match slot {
        Some(slot) => {
            world.moves.dense.set(slot as usize, running);
            world.moves.dense_count += 1;
        }
        None => drop(world.moves.steered.insert(id, running)),
    }
    world.entities[id].moving = Some(Moving { action, kind, slot, fresh: world.time.tick });
    None
}

/// Gives a move that has just started the time left in this tick, as far as its entity has not moved in it already.
pub fn advance_new_move(world: &mut World, id: EntityId, action: ActionId, left: f64) -> Option<Ending> {
    let seconds = (left * world.time.time_scale_for(&world.entities, id)).min(time_left_for(
        &world.entities,
        &world.time,
        id,
    ));
    let waits = seconds <= 0.0 || (world.time.still && !world.entities.is_hud(id));
    if waits
        || world.entities.move_of(id)?.0 != action
        || world.moves.running_mut(&mut world.entities, id)?.held
    {
        return None;
    }
    world.entities[id].moving.as_mut()?.fresh = u64::MAX;
    let mut how = std::mem::replace(
        &mut world.moves.running_mut(&mut world.entities, id)?.how,
        Straight::to(DVec2::ZERO, None),
    );
    let progress = how.advance(world, id, seconds);
    world.moves.running_mut(&mut world.entities, id)?.how = how;
    progress.and_then(|(reason, left)| {
        world.moves.finish_move(&mut world.entities, &world.time, id, reason, left)
    })
}

pub fn advance_moves(world: &mut World, endings: &mut Vec<Ending>) {
    let (mut moves, mut ended, dt, still) =
        (std::mem::take(&mut world.moves), Vec::new(), world.time.dt, world.time.is_frozen());
    let may_cruise = !still && world.time.step() == dt;
    let mut advance = |world: &mut World, Running { entity, held, how }: &mut Running| {
        if !*held && (!still || world.entities.is_hud(*entity)) {
            ended.extend(
                how.advance(world, *entity, world.time.step_for(&world.entities, *entity))
                    .map(|end| (*entity, end)),
            );
        }
    };
    for mut rest in moves.dense.pages_mut(moves.dense_count as usize) {
        while let Some(first) = rest.first() {
            let Entities { places, stale, tick, .. } = &mut world.entities;
            let cruised =
                if may_cruise { cruise::alike(&first.how)(rest, places, stale, *tick, dt) } else { 0 };
            if cruised == 0 {
                advance(world, &mut rest[0]);
            }
            rest = &mut rest[cruised.max(1)..];
        }
    }
    moves.steered.values_mut().for_each(|running| advance(world, running));
    world.moves = moves;
    endings.extend(ended.into_iter().filter_map(|(id, (reason, left))| {
        world.moves.finish_move(&mut world.entities, &world.time, id, reason, left)
    }));
}

/// The way ahead of an entity's move, in the world, if that finds its own.
pub fn way_ahead(world: &World, id: EntityId) -> Vec<DVec2> {
    match world.moves.steered.get(&id) {
        Some(Running { how: Move::Steered(steer), .. }) => steer.way(world, id),
        _ => Vec::new(),
    }
}

/// The way ahead of each move, in the world.
pub fn all_ways_ahead(world: &World) -> impl Iterator<Item = Vec<DVec2>> + '_ {
    let dense = (0..world.moves.dense_count).map(|slot| &world.moves.dense[slot as usize]);
    dense.chain(world.moves.steered.values()).map(|Running { entity, how, .. }| {
        let own =
            |ahead: Vec<DVec2>| ahead.into_iter().map(|pos| world.entities.to_world(*entity, pos)).collect();
        let pos = world.entities.place(*entity).pos;
        match how {
            Move::Straight(straight) => own(straight.way(pos)),
            Move::Eased(eased) => own(vec![pos, eased.to]),
            Move::Steered(steer) => steer.way(world, *entity),
        }
    })
}
