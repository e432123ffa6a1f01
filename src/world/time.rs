//! Pausing the game and changing its speed. Ticks keep their pace, and so does all that a pause would not hold.

use super::EntityId;
use super::clock::Clock;
use super::entities::Entities;

#[derive(Clone)]
pub struct Time {
    /// Ticks a second, and the seconds of one.
    pub rate: f64,
    pub dt: f64,
    pub tick: u64,
    /// It is set through `set_paused`.
    pub paused: bool,
    /// Whether this tick began paused, so that time stands still in it.
    pub still: bool,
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

impl Time {
    pub fn new(rate: f64) -> Time {
        Time {
            rate,
            dt: 1.0 / rate,
            tick: 0,
            paused: false,
            still: false,
            played: 0,
            clock: Clock::default(),
            speed: 1.0,
            scale: 1.0,
            is_paused: false,
            pauses: 0,
        }
    }

    pub const TOP_SPEED: f64 = 100.0;

    /// The seconds that what can be paused has had, at the end of this tick.
    pub fn now(&self) -> f64 {
        self.clock.time()
    }

    /// Seconds played in this scene, at whatever speed.
    pub fn played(&self) -> f64 {
        self.played as f64 / self.rate
    }

    /// Seconds since the scene began, paused or not.
    pub fn elapsed(&self) -> f64 {
        self.tick as f64 / self.rate
    }

    /// The seconds that something gets for each of this tick's own.
    #[inline]
    pub fn time_scale(&self, unpausable: bool) -> f64 {
        if unpausable { 1.0 } else { self.scale }
    }

    #[inline]
    pub fn time_scale_for(&self, entities: &Entities, id: EntityId) -> f64 {
        if self.scale == 1.0 { 1.0 } else { self.time_scale(entities.is_hud(id)) }
    }

    /// The seconds of a tick, for what can be paused.
    #[inline]
    pub fn step(&self) -> f64 {
        self.dt * self.scale
    }

    #[inline]
    pub fn step_for(&self, entities: &Entities, id: EntityId) -> f64 {
        self.dt * self.time_scale_for(entities, id)
    }

    /// Whether no time passes in this tick for what can be paused.
    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.still || self.scale == 0.0
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.is_paused = paused;
        self.paused = paused || self.pauses > 0;
    }

    /// Says that one more pause of an action's own has begun, or that one has ended.
    pub fn count_pauses(&mut self, more: i32) {
        self.pauses = self.pauses.saturating_add_signed(more);
        self.set_paused(self.is_paused);
    }

    /// Starts the next tick. Returns how many ticks of the game's own time have passed, at its speed.
    pub(super) fn advance(&mut self) -> u64 {
        let rate = self.rate;
        let ticks = |clock: &Clock| (clock.time() * rate + 1e-3) as u64;
        self.tick += 1;
        self.scale = if self.speed < 1e-6 { 0.0 } else { self.speed };
        self.still = self.paused;
        self.played += u64::from(!self.still);
        let before = ticks(&self.clock);
        self.clock.advance(rate, self.scale, self.still);
        ticks(&self.clock) - before
    }
}

/// Scaled seconds as those of the tick.
#[inline]
pub fn unscaled(seconds: f64, scale: f64) -> f64 {
    if scale > 0.0 { seconds / scale } else { 0.0 }
}
