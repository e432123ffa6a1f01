//! Pausing and freezing the game, and changing its speed. None of these affects the tick rate, or anything unpausable.

use super::clock::Clock;
use super::{Entities, EntityId};

#[derive(Clone)]
pub struct Time {
    /// Ticks per second.
    pub rate: f64,
    /// The seconds of one tick.
    pub dt: f64,
    pub tick: u64,
    /// Change this only through `set_paused`.
    pub paused: bool,
    /// Whether no time passes in this tick, because it began paused or frozen, or finishes a tick that a pause cut short.
    pub began_paused: bool,
    /// Whether `game.freeze` is what holds this tick.
    pub is_hit_stop: bool,
    /// Whether the bodies of the last tick in which game time passed have yet to move. See `resuming.rs`.
    pub(super) is_unfinished: bool,
    /// Whether the bodies outside the HUD move in this tick. This is decided after the updates.
    pub moves_bodies: bool,
    /// The number of ticks that were not paused.
    played_ticks: u64,
    /// The game time that those ticks added up to.
    clock: Clock,
    /// The value of `game.speed`.
    pub speed: f64,
    /// The value of `game.speed` when this tick began.
    scale: f64,
    /// The value that a script assigned to `game.paused`.
    is_paused_by_script: bool,
    /// How many `game.pause` actions are running.
    pause_count: u32,
}

impl Time {
    pub fn new(rate: f64) -> Time {
        Time {
            rate,
            dt: 1.0 / rate,
            tick: 0,
            paused: false,
            began_paused: false,
            is_hit_stop: false,
            is_unfinished: false,
            moves_bodies: false,
            played_ticks: 0,
            clock: Clock::default(),
            speed: 1.0,
            scale: 1.0,
            is_paused_by_script: false,
            pause_count: 0,
        }
    }

    pub const MAX_SPEED: f64 = 100.0;
    /// Any lower speed counts as 0.
    pub(super) const MIN_SPEED: f64 = 1e-6;

    /// Returns the game time at the end of this tick. Game time stops during a pause, and follows
    /// `game.speed`.
    pub fn now(&self) -> f64 {
        self.clock.time()
    }

    /// Returns the unpaused seconds of this scene, regardless of `game.speed`.
    pub fn played(&self) -> f64 {
        self.played_ticks as f64 / self.rate
    }

    /// Returns the seconds since the scene began, including pauses.
    pub fn elapsed(&self) -> f64 {
        self.tick as f64 / self.rate
    }

    /// Returns the factor by which this tick's seconds are scaled.
    #[inline]
    pub fn time_scale(&self, unpausable: bool) -> f64 {
        if unpausable { 1.0 } else { self.scale }
    }

    /// Returns that factor for the entity's surroundings, which are the world or the HUD.
    #[inline]
    pub fn time_scale_around(&self, entities: &Entities, id: EntityId) -> f64 {
        if self.scale == 1.0 { 1.0 } else { self.time_scale(entities.is_hud(id)) }
    }

    /// Returns that factor for the entity itself, including its own slow motion.
    #[inline]
    pub fn time_scale_for(&self, entities: &Entities, id: EntityId) -> f64 {
        self.time_scale_around(entities, id) * entities.local_scale(id)
    }

    /// Returns the seconds that an entity's `velocity` must be multiplied by to give its step.
    #[inline]
    pub fn step_around(&self, entities: &Entities, id: EntityId) -> f64 {
        self.dt * self.time_scale_around(entities, id)
    }

    /// Returns the game time of one tick.
    #[inline]
    pub fn step(&self) -> f64 {
        self.dt * self.scale
    }

    #[inline]
    pub fn step_for(&self, entities: &Entities, id: EntityId) -> f64 {
        self.dt * self.time_scale_for(entities, id)
    }

    /// Like `step_for`, but 0 while a pause or a freeze holds the entity.
    pub fn passing_for(&self, entities: &Entities, id: EntityId) -> f64 {
        let is_held = self.began_paused && (self.paused || !self.is_unfinished) && !entities.is_hud(id);
        if is_held { 0.0 } else { self.step_for(entities, id) }
    }

    /// Returns whether no game time passes in this tick.
    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.began_paused || self.scale == 0.0
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.is_paused_by_script = paused;
        self.paused = paused || self.pause_count > 0;
    }

    /// Records that a `game.pause` action has begun (1) or ended (-1).
    pub fn add_pauses(&mut self, change: i32) {
        self.pause_count = self.pause_count.saturating_add_signed(change);
        self.set_paused(self.is_paused_by_script);
    }

    /// Decides whether bodies move in this tick. They wait for any update that a pause has put off.
    pub fn decide_on_bodies(&mut self, have_updates_run: bool) {
        self.moves_bodies = self.is_unfinished && !self.paused && have_updates_run;
        self.is_unfinished &= !self.moves_bodies;
    }

    /// Starts the next tick. Returns how many whole ticks of game time have passed, which depends on
    /// `game.speed`.
    pub(super) fn advance(&mut self, has_freeze: bool) -> u64 {
        let rate = self.rate;
        let ticks = |clock: &Clock| (clock.time() * rate + 1e-3) as u64;
        self.tick += 1;
        self.moves_bodies = false;
        self.is_hit_stop = has_freeze && !self.paused && !self.is_unfinished;
        self.began_paused = self.paused || self.is_unfinished || self.is_hit_stop;
        if !self.is_unfinished {
            self.scale = if self.speed < Time::MIN_SPEED { 0.0 } else { self.speed };
            self.is_unfinished = !self.is_frozen();
        }
        self.played_ticks += u64::from(!self.began_paused);
        let before = ticks(&self.clock);
        self.clock.advance(rate, self.scale, self.began_paused);
        ticks(&self.clock) - before
    }
}

/// Converts scaled seconds back to the tick's own seconds.
#[inline]
pub fn unscaled(seconds: f64, scale: f64) -> f64 {
    if scale > 0.0 { seconds / scale } else { 0.0 }
}
