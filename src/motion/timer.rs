//! Timers: progress that repeats, as a pure function of the clock.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timer {
    /// The period in seconds, which is above zero.
    pub period: f64,
    /// The phase, as a fraction of the period.
    pub phase: f64,
}

impl Timer {
    /// Returns how many periods have passed at `time`.
    pub fn laps_at(&self, time: f64) -> f64 {
        time / self.period + self.phase
    }

    /// Returns the progress through the current period, in the range `0.0..1.0`.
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
