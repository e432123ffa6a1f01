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
pub use follow::Itinerary;
pub use jump::Jump;
pub use push::Push;
pub use rewind::Rewind;
pub use straight::Straight;
pub use trail::Trail;
pub use travel::Travel;
pub use walk::Walk;
pub use wander::Wander;

use super::entities::Entities;
use super::{EntityId, World, unscaled};
use crate::action::{ActionId, Ending, Reason};
use crate::pages::LongPages;

/// How a move ended and the seconds that it did not need, or `None` while it goes on.
pub type Progress = Option<(Reason, f64)>;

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
    pub(super) name: &'static str,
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
}

impl World {
    pub fn can_be_copied(&self) -> bool {
        self.moves.steers().all(Steer::can_be_copied)
    }

    pub fn move_of(&self, id: EntityId) -> Option<(ActionId, &'static str)> {
        self.entities[id].moving.map(|moving| (moving.action, moving.name))
    }

    pub(super) fn is_rewinding(&self, id: EntityId) -> bool {
        self.entities[id].moving.is_some_and(|moving| moving.name == Rewind::NAME)
    }

    /// Whether it has a walk that is not being held.
    pub(super) fn is_on_a_walk(&mut self, id: EntityId) -> bool {
        self.move_of(id).is_some_and(|(_, name)| name == Walk::NAME)
            && self.running(id).is_some_and(|it| !it.held)
    }

    /// The seconds of this tick that no move of the entity has used.
    pub(super) fn time_for(&self, id: EntityId) -> f64 {
        let (tick, left) = self.entities[id].spent;
        if tick == self.tick { left } else { self.step_for(id) }
    }

    /// Starts a move on an entity that has none. One that needs no time ends at once, with the reason.
    pub fn start_move(
        &mut self,
        id: EntityId,
        action: ActionId,
        name: &'static str,
        mut how: Move,
    ) -> Option<Reason> {
        if id == self.camera.id {
            self.camera.track = None;
        }
        if let Some((reason, _)) = how.advance(self, id, 0.0) {
            return Some(reason);
        }
        let slot = (!matches!(how, Move::Steered(_))).then_some(self.moves.dense_count);
        let running = Running { entity: id, held: false, how };
        match slot {
            Some(slot) => {
                self.moves.dense.set(slot as usize, running);
                self.moves.dense_count += 1;
            }
            None => drop(self.moves.steered.insert(id, running)),
        }
        self.entities[id].moving = Some(Moving { action, name, slot, fresh: self.tick });
        None
    }

    fn running(&mut self, id: EntityId) -> Option<&mut Running> {
        match self.entities[id].moving?.slot {
            Some(slot) => self.moves.dense.get_mut(slot as usize),
            None => self.moves.steered.get_mut(&id),
        }
    }

    pub fn hold_move(&mut self, id: EntityId, held: bool) {
        if let Some(running) = self.running(id) {
            running.held = held;
        }
    }

    pub fn stop_move(&mut self, id: EntityId) {
        let held = self.running(id).is_some_and(|running| running.held);
        let Some(moving) = self.entities[id].moving.take() else { return };
        if moving.fresh != self.tick && !held {
            self.entities[id].spent = (self.tick, 0.0);
        }
        let Some(slot) = moving.slot else { return drop(self.moves.steered.remove(&id)) };
        self.moves.dense_count -= 1;
        let last = std::mem::take(&mut self.moves.dense[self.moves.dense_count as usize]);
        if let Some(moved) = &mut self.entities[last.entity].moving {
            moved.slot = Some(slot);
            self.moves.dense[slot as usize] = last;
        }
    }

    fn finish_move(&mut self, id: EntityId, reason: Reason, left: f64) -> Option<Ending> {
        let action = self.entities[id].moving?.action;
        self.stop_move(id);
        self.entities[id].spent = (self.tick, left);
        Some(Ending { action, reason, left: unscaled(left, self.time_scale_for(id)) })
    }

    /// Gives a move that has just started the time left in this tick, as far as its entity has not moved in it already.
    pub fn catch_up(&mut self, id: EntityId, action: ActionId, left: f64) -> Option<Ending> {
        let seconds = (left * self.time_scale_for(id)).min(self.time_for(id));
        let waits = seconds <= 0.0 || (self.still && !self.entities.is_hud(id));
        if waits || self.move_of(id)?.0 != action || self.running(id)?.held {
            return None;
        }
        self.entities[id].moving.as_mut()?.fresh = u64::MAX;
        let mut how = std::mem::replace(&mut self.running(id)?.how, Straight::to(DVec2::ZERO, None));
        let progress = how.advance(self, id, seconds);
        self.running(id)?.how = how;
        progress.and_then(|(reason, left)| self.finish_move(id, reason, left))
    }

    pub(super) fn advance_moves(&mut self, endings: &mut Vec<Ending>) {
        let (mut moves, mut ended, dt, still) =
            (std::mem::take(&mut self.moves), Vec::new(), self.dt, self.is_frozen());
        let may_cruise = !still && self.step() == dt;
        let mut advance = |world: &mut World, Running { entity, held, how }: &mut Running| {
            if !*held && (!still || world.entities.is_hud(*entity)) {
                ended.extend(how.advance(world, *entity, world.step_for(*entity)).map(|end| (*entity, end)));
            }
        };
        for mut rest in moves.dense.pages_mut(moves.dense_count as usize) {
            while let Some(first) = rest.first() {
                let Entities { places, stale, tick, .. } = &mut self.entities;
                let cruised =
                    if may_cruise { cruise::alike(&first.how)(rest, places, stale, *tick, dt) } else { 0 };
                if cruised == 0 {
                    advance(self, &mut rest[0]);
                }
                rest = &mut rest[cruised.max(1)..];
            }
        }
        moves.steered.values_mut().for_each(|running| advance(self, running));
        self.moves = moves;
        endings
            .extend(ended.into_iter().filter_map(|(id, (reason, left))| self.finish_move(id, reason, left)));
    }

    /// The way ahead of an entity's move, in the world, if that finds its own.
    pub fn way_ahead(&self, id: EntityId) -> Vec<DVec2> {
        match self.moves.steered.get(&id) {
            Some(Running { how: Move::Steered(steer), .. }) => steer.way(self, id),
            _ => Vec::new(),
        }
    }

    /// The way ahead of each move, in the world.
    pub fn ways(&self) -> impl Iterator<Item = Vec<DVec2>> + '_ {
        let dense = (0..self.moves.dense_count).map(|slot| &self.moves.dense[slot as usize]);
        dense.chain(self.moves.steered.values()).map(|Running { entity, how, .. }| {
            let own = |ahead: Vec<DVec2>| ahead.into_iter().map(|pos| self.to_world(*entity, pos)).collect();
            let pos = self.entities.place(*entity).pos;
            match how {
                Move::Straight(straight) => own(straight.way(pos)),
                Move::Eased(eased) => own(vec![pos, eased.to]),
                Move::Steered(steer) => steer.way(self, *entity),
            }
        })
    }
}
