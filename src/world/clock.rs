//! The clock that motions and parallax layers follow.

#[derive(Clone)]
pub struct Clock {
    /// The time is counted in ticks since it was last set or scaled, so that no error adds up.
    base: f64,
    ticks: u64,
    time: f64,
    scale: f64,
    /// How far it ran in this tick. Setting the time is no part of this.
    pub step: f64,
}

impl Default for Clock {
    fn default() -> Clock {
        Clock { base: 0.0, ticks: 0, time: 0.0, scale: 1.0, step: 0.0 }
    }
}

impl Clock {
    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub(super) fn set_time(&mut self, time: f64) {
        (self.base, self.ticks, self.time) = (time, 0, time);
    }

    pub fn set_scale(&mut self, scale: f64) {
        if scale != self.scale {
            self.set_time(self.time);
            self.scale = scale;
        }
    }

    pub(super) fn advance(&mut self, rate: f64, still: bool) {
        self.ticks += u64::from(!still);
        let time = self.base + self.ticks as f64 / rate * self.scale;
        (self.step, self.time) = (time - self.time, time);
    }
}
