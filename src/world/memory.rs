//! An entity's recent past, a sample for each tick.

use std::collections::VecDeque;

use glam::DVec2;

use super::entities::Entities;
use super::{EntityId, Time, moves};

pub const LONGEST_MEMORY: f64 = 3600.0;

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

/// What remembering so many seconds will come to take up.
pub fn memory_bytes(time: &Time, seconds: f64) -> usize {
    (seconds * time.rate) as usize * size_of::<Sample>()
}

pub fn remembers(entities: &Entities, id: EntityId) -> Option<f64> {
    entities[id].extras.memory.as_ref().map(|memory| memory.seconds)
}

pub fn set_remember(entities: &mut Entities, id: EntityId, seconds: f64) {
    let entity = &mut entities[id];
    if seconds > 0.0 && entity.alive {
        let empty = || Box::new(Memory { seconds, samples: VecDeque::new() });
        entity.extras.edit().memory.get_or_insert_with(empty).seconds = seconds;
        entities.rosters.remembering.insert(id);
    } else {
        entity.extras.edit().memory = None;
        entities.rosters.remembering.remove(&id);
    }
}

pub fn sample(entities: &Entities, id: EntityId) -> Sample {
    let (place, body) = (entities.place(id), entities[id].body.as_ref());
    Sample { pos: place.pos, facing: place.facing, velocity: body.map_or(DVec2::ZERO, |body| body.velocity) }
}

pub fn record_samples(entities: &mut Entities, time: &Time) {
    for id in &entities.rosters.remembering.clone() {
        let (moment, rewinding) = (sample(entities, *id), moves::is_rewinding(entities, *id));
        if let Some(memory) = entities[*id].extras.edit().memory.as_mut().filter(|_| !rewinding) {
            memory.samples.push_back(moment);
            let excess = memory.samples.len().saturating_sub((memory.seconds * time.rate).ceil() as usize);
            memory.samples.drain(..excess);
        }
    }
}

/// Its `pos` some seconds ago, if it remembers.
pub fn past(entities: &Entities, time: &Time, id: EntityId, seconds: f64) -> Option<DVec2> {
    Some(entities[id].extras.memory.as_ref()?.before(sample(entities, id), seconds * time.rate).pos)
}
