//! An entity's recent past, a sample for each tick.

use std::collections::VecDeque;

use glam::DVec2;

use super::{EntityId, World};

#[derive(Clone, Copy)]
pub struct Sample {
    pub pos: DVec2,
    pub velocity: DVec2,
    pub facing: DVec2,
}

#[derive(Clone)]
pub struct Memory {
    seconds: f64,
    /// Oldest first. The newest is a tick ago.
    pub(super) samples: VecDeque<Sample>,
}

impl Memory {
    pub(super) fn bytes(&self) -> usize {
        self.samples.len() * size_of::<Sample>()
    }

    /// The sample `ticks` before `now`, or the oldest that there is.
    pub(super) fn before(&self, now: Sample, ticks: f64) -> Sample {
        let ticks = ticks.min(self.samples.len() as f64);
        let at = |back: usize| if back == 0 { now } else { self.samples[self.samples.len() - back] };
        let (newer, older, share) = (at(ticks as usize), at(ticks.ceil() as usize), ticks.fract());
        Sample {
            pos: newer.pos.lerp(older.pos, share),
            velocity: newer.velocity.lerp(older.velocity, share),
            ..newer
        }
    }
}

impl World {
    pub const LONGEST_MEMORY: f64 = 3600.0;

    /// What remembering so many seconds will come to take up.
    pub fn memory_bytes(&self, seconds: f64) -> usize {
        (seconds * self.rate) as usize * size_of::<Sample>()
    }

    pub fn remembers(&self, id: EntityId) -> Option<f64> {
        self.entities[id].extras.memory.as_ref().map(|memory| memory.seconds)
    }

    pub fn set_remember(&mut self, id: EntityId, seconds: f64) {
        let entity = &mut self.entities[id];
        if seconds > 0.0 && entity.alive {
            let empty = || Box::new(Memory { seconds, samples: VecDeque::new() });
            entity.extras.edit().memory.get_or_insert_with(empty).seconds = seconds;
            self.rosters.remembering.insert(id);
        } else {
            entity.extras.edit().memory = None;
            self.rosters.remembering.remove(&id);
        }
    }

    pub(super) fn moment(&self, id: EntityId) -> Sample {
        let (place, body) = (self.entities.place(id), self.entities[id].body.as_ref());
        Sample {
            pos: place.pos,
            facing: place.facing,
            velocity: body.map_or(DVec2::ZERO, |body| body.velocity),
        }
    }

    pub(super) fn remember(&mut self) {
        for id in &self.rosters.remembering {
            let (moment, rewinding) = (self.moment(*id), self.is_rewinding(*id));
            if let Some(memory) = self.entities[*id].extras.edit().memory.as_mut().filter(|_| !rewinding) {
                memory.samples.push_back(moment);
                let excess =
                    memory.samples.len().saturating_sub((memory.seconds * self.rate).ceil() as usize);
                memory.samples.drain(..excess);
            }
        }
    }

    /// Its `pos` some seconds ago, if it remembers.
    pub fn past(&self, id: EntityId, seconds: f64) -> Option<DVec2> {
        Some(self.entities[id].extras.memory.as_ref()?.before(self.moment(id), seconds * self.rate).pos)
    }
}
