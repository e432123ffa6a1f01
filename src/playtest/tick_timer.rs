//! Measures how long ticks take. Reading the clock is a large part of a short tick, so most short ticks are not measured.

use std::time::{Duration, Instant};

const SHORT_TICK: Duration = Duration::from_micros(20);
/// After a short tick, this many more are taken to be as long. Every seventh tick is then measured, which falls in
/// step with nothing that happens once a second.
const UNMEASURED_TICKS: u32 = 6;

#[derive(Default)]
pub struct TickTimer {
    last: Duration,
    unmeasured: u32,
}

impl TickTimer {
    /// Returns what `tick` returns, and about how long it took.
    #[inline]
    pub fn time<T>(&mut self, tick: impl FnOnce() -> T) -> (T, Duration) {
        let began = (self.unmeasured == 0).then(Instant::now);
        let outcome = tick();
        match began {
            Some(began) => {
                self.last = began.elapsed();
                self.unmeasured = if self.last < SHORT_TICK { UNMEASURED_TICKS } else { 0 };
            }
            None => self.unmeasured -= 1,
        }
        (outcome, self.last)
    }
}
