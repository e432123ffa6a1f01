//! An entity's recent positions, with one sample per tick. Scripts turn this on with `remember`.

use std::collections::VecDeque;

use glam::DVec2;

use super::{Entities, EntityId, Time, moves};

pub const MAX_HISTORY_SECONDS: f64 = 3600.0;

#[derive(Clone, Copy)]
pub struct Sample {
    pub pos: DVec2,
    pub velocity: DVec2,
    pub facing: DVec2,
}

#[derive(Clone)]
pub struct PositionHistory {
    seconds: f64,
    /// Oldest first. The newest sample is one tick old.
    pub(super) samples: VecDeque<Sample>,
}

impl PositionHistory {
    pub(super) fn bytes(&self) -> usize {
        self.samples.len() * size_of::<Sample>()
    }

    /// Returns the interpolated sample from `ticks` before `now`, or the oldest sample if the history is
    /// shorter.
    pub(super) fn sample_before(&self, now: Sample, ticks: f64) -> Sample {
        let ticks = ticks.min(self.samples.len() as f64);
        let at = |back: usize| if back == 0 { now } else { self.samples[self.samples.len() - back] };
        let newer = at(ticks as usize);
        let older = at(ticks.ceil() as usize);
        let fraction = ticks.fract();
        Sample {
            pos: newer.pos.lerp(older.pos, fraction),
            velocity: newer.velocity.lerp(older.velocity, fraction),
            ..newer
        }
    }
}

/// Returns the memory that a full history of this many seconds takes.
pub fn bytes_for(time: &Time, seconds: f64) -> usize {
    (seconds * time.rate) as usize * size_of::<Sample>()
}

pub fn history_seconds(entities: &Entities, id: EntityId) -> Option<f64> {
    entities[id].extras.history.as_ref().map(|history| history.seconds)
}

pub fn set_history_seconds(entities: &mut Entities, id: EntityId, seconds: f64) {
    let entity = &mut entities[id];
    if seconds > 0.0 && entity.alive {
        let empty = || Box::new(PositionHistory { seconds, samples: VecDeque::new() });
        entity.extras.edit().history.get_or_insert_with(empty).seconds = seconds;
        entities.active.with_history.insert(id);
    } else {
        entity.extras.edit().history = None;
        entities.active.with_history.remove(&id);
    }
}

pub(super) fn sample(entities: &Entities, id: EntityId) -> Sample {
    let place = entities.place(id);
    let body = entities[id].body.as_ref();
    Sample { pos: place.pos, facing: place.facing, velocity: body.map_or(DVec2::ZERO, |body| body.velocity) }
}

pub(super) fn record_samples(entities: &mut Entities, time: &Time) {
    let with_history = std::mem::take(&mut entities.active.with_history);
    for id in &with_history {
        let current = sample(entities, *id);
        let rewinding = moves::is_rewinding(entities, *id);
        if let Some(history) = entities[*id].extras.edit().history.as_mut().filter(|_| !rewinding) {
            history.samples.push_back(current);
            let excess = history.samples.len().saturating_sub((history.seconds * time.rate).ceil() as usize);
            history.samples.drain(..excess);
        }
    }
    entities.active.with_history = with_history;
}

/// Returns the entity's `pos` some seconds ago, if it has a history.
pub fn past_pos(entities: &Entities, time: &Time, id: EntityId, seconds: f64) -> Option<DVec2> {
    Some(entities[id].extras.history.as_ref()?.sample_before(sample(entities, id), seconds * time.rate).pos)
}
