//! Timers: progress that repeats, as a pure function of the clock.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timer {
    /// Seconds, above zero.
    pub period: f64,
    /// A share of the period.
    pub phase: f64,
}

impl Timer {
    /// The periods gone by at `time`.
    pub fn laps_at(&self, time: f64) -> f64 {
        time / self.period + self.phase
    }

    /// From 0 up to, but never at, 1.
    pub fn progress_at(&self, time: f64) -> f64 {
        let laps = self.laps_at(time);
        (laps - laps.floor()).min(1.0 - f64::EPSILON / 2.0)
    }
}

/// What happens at the end of a path or an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Looping {
    Once,
    Repeat,
    PingPong,
}

impl Looping {
    pub const NAMES: [(&str, Looping); 3] =
        [("once", Looping::Once), ("repeat", Looping::Repeat), ("pingpong", Looping::PingPong)];
}
