//! Pausing the game and changing its speed. Ticks keep their pace, and so does all that a pause would not hold.

use super::clock::Clock;
use super::{EntityId, World};

#[derive(Clone)]
pub struct Pacing {
    /// The ticks that were not paused, and the time that they came to.
    played: u64,
    clock: Clock,
    /// `game.speed`, and what it was as this tick began.
    pub speed: f64,
    scale: f64,
    /// `game.paused` as it was set, and how many of `game.pause` are running.
    is_paused: bool,
    pauses: u32,
}

impl Default for Pacing {
    fn default() -> Pacing {
        Pacing { played: 0, clock: Clock::default(), speed: 1.0, scale: 1.0, is_paused: false, pauses: 0 }
    }
}

impl World {
    pub const TOP_SPEED: f64 = 100.0;

    /// The seconds that what can be paused has had, at the end of this tick.
    pub fn time(&self) -> f64 {
        self.pacing.clock.time()
    }

    /// Seconds played in this scene, at whatever speed.
    pub fn played(&self) -> f64 {
        self.pacing.played as f64 / self.rate
    }

    /// Seconds since the scene began, paused or not.
    pub fn elapsed(&self) -> f64 {
        self.tick as f64 / self.rate
    }

    /// The seconds that something gets for each of this tick's own.
    #[inline]
    pub fn time_scale(&self, unpausable: bool) -> f64 {
        if unpausable { 1.0 } else { self.pacing.scale }
    }

    #[inline]
    pub(super) fn time_scale_for(&self, id: EntityId) -> f64 {
        if self.pacing.scale == 1.0 { 1.0 } else { self.time_scale(self.entities.is_hud(id)) }
    }

    /// The seconds of a tick, for what can be paused.
    #[inline]
    pub fn step(&self) -> f64 {
        self.dt * self.pacing.scale
    }

    #[inline]
    pub fn step_for(&self, id: EntityId) -> f64 {
        self.dt * self.time_scale_for(id)
    }

    /// Whether no time passes in this tick for what can be paused.
    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.still || self.pacing.scale == 0.0
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.pacing.is_paused = paused;
        self.paused = paused || self.pacing.pauses > 0;
    }

    /// Says that one more pause of an action's own has begun, or that one has ended.
    pub fn count_pauses(&mut self, more: i32) {
        self.pacing.pauses = self.pacing.pauses.saturating_add_signed(more);
        self.set_paused(self.pacing.is_paused);
    }

    pub(super) fn pass_time(&mut self) {
        let (pacing, ticks) = (&mut self.pacing, |time: f64| (time * self.rate + 1e-3) as u64);
        pacing.scale = if pacing.speed < 1e-6 { 0.0 } else { pacing.speed };
        self.still = self.paused;
        pacing.played += u64::from(!self.still);
        let before = ticks(pacing.clock.time());
        pacing.clock.advance(self.rate, pacing.scale, self.still);
        // A past is kept in the game's own time.
        for _ in before..ticks(pacing.clock.time()) {
            self.remember();
        }
    }
}

/// Scaled seconds as those of the tick.
#[inline]
pub fn unscaled(seconds: f64, scale: f64) -> f64 {
    if scale > 0.0 { seconds / scale } else { 0.0 }
}
