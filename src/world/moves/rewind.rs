//! Playing an entity's own past backwards, using it up.

use glam::DVec2;

use super::{MoveKind, Progress, Steer};
use crate::action::{Reason, leftover};
use crate::world::memory::Sample;
use crate::world::{EntityId, World, memory};

#[derive(Clone)]
pub struct Rewind {
    /// Ticks of the past still to go back.
    remaining: f64,
    rate: f64,
    /// The newest moment not yet left behind, and how far past it toward the one before it is, in ticks.
    from: Sample,
    beyond: f64,
}

impl Rewind {
    pub const KIND: &MoveKind = &MoveKind { is_rewind: true, ..MoveKind::named("rewind") };

    pub fn new(world: &World, id: EntityId, seconds: f64, rate: f64) -> Rewind {
        Rewind {
            remaining: seconds * world.time.rate,
            rate,
            from: memory::sample(&world.entities, id),
            beyond: 0.0,
        }
    }
}

impl Steer for Rewind {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let pace = self.rate * world.time.rate;
        let entity = &mut world.entities[id];
        let Some(memory) = entity.extras.edit().memory.as_mut() else { return Some((Reason::Done, seconds)) };
        let possible = self.remaining.min(memory.samples.len() as f64 - self.beyond).max(0.0);
        let left = leftover(seconds, possible / pace);
        let back = if left.is_some() { possible } else { seconds * pace };
        (self.remaining, self.beyond) = (self.remaining - back, self.beyond + back);
        while self.beyond >= 1.0 - 1e-6 {
            self.from = memory.samples.pop_back().unwrap_or(self.from);
            self.beyond = (self.beyond - 1.0).max(0.0);
        }
        let moment = memory.before(self.from, if self.beyond < 1e-6 { 0.0 } else { self.beyond });
        if let Some(body) = &mut entity.body {
            body.velocity = moment.velocity;
        }
        world.entities.place_mut(id).facing = moment.facing;
        world.entities.step(id, moment.pos);
        left.map(|left| (Reason::Done, left))
    }

    fn way(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        let samples = world.entities[id].extras.memory.iter().flat_map(|memory| &memory.samples);
        samples.map(|moment| world.entities.to_world(id, moment.pos)).collect()
    }
}
