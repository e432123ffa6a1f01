//! Playing an entity's position history backwards, which consumes the history.

use glam::DVec2;

use super::{DynamicMove, MoveKind, Progress};
use crate::action::{Reason, leftover};
use crate::world::position_history::Sample;
use crate::world::{EntityId, World, position_history};

#[derive(Clone)]
pub struct Rewind {
    /// How many ticks of history are still to be rewound.
    remaining: f64,
    rate: f64,
    /// The newest sample that has not been passed yet.
    from: Sample,
    /// How far the rewind is from `from` toward the sample before it, in ticks.
    beyond: f64,
}

impl Rewind {
    pub const KIND: &MoveKind = &MoveKind { is_rewind: true, ..MoveKind::named("rewind") };

    pub fn new(world: &World, id: EntityId, seconds: f64, rate: f64) -> Rewind {
        Rewind {
            remaining: seconds * world.time.rate,
            rate,
            from: position_history::sample(&world.entities, id),
            beyond: 0.0,
        }
    }
}

impl DynamicMove for Rewind {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let ticks_per_second = self.rate * world.time.rate;
        let entity = &mut world.entities[id];
        let Some(history) = entity.extras.edit().history.as_mut() else {
            return Some((Reason::Done, seconds));
        };
        let possible = self.remaining.min(history.samples.len() as f64 - self.beyond).max(0.0);
        let left = leftover(seconds, possible / ticks_per_second);
        let back = if left.is_some() { possible } else { seconds * ticks_per_second };
        self.remaining -= back;
        self.beyond += back;
        while self.beyond >= 1.0 - 1e-6 {
            self.from = history.samples.pop_back().unwrap_or(self.from);
            self.beyond = (self.beyond - 1.0).max(0.0);
        }
        let sample = history.sample_before(self.from, if self.beyond < 1e-6 { 0.0 } else { self.beyond });
        if let Some(body) = &mut entity.body {
            body.velocity = sample.velocity;
        }
        world.entities.place_mut(id).facing = sample.facing;
        world.entities.step(id, sample.pos);
        left.map(|left| (Reason::Done, left))
    }

    fn path_ahead(&self, world: &World, id: EntityId) -> Vec<DVec2> {
        let samples = world.entities[id].extras.history.iter().flat_map(|history| &history.samples);
        samples.map(|sample| world.entities.to_world(id, sample.pos)).collect()
    }
}
