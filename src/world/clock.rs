//! A clock with a time scale. The world has one clock, and motions and parallax layers follow another.

#[derive(Clone)]
pub struct Clock {
    /// The time when the clock was last set or scaled. Whole ticks are counted from there, so that rounding
    /// errors do not add up.
    base: f64,
    ticks: u64,
    time: f64,
    scale: f64,
    /// The game's speed, which also scales the clock.
    speed: f64,
    /// How far the clock advanced in this tick. Setting the time does not count.
    pub step: f64,
}

impl Default for Clock {
    fn default() -> Clock {
        Clock { base: 0.0, ticks: 0, time: 0.0, scale: 1.0, speed: 1.0, step: 0.0 }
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
        self.base = time;
        self.ticks = 0;
        self.time = time;
    }

    pub fn set_scale(&mut self, scale: f64) {
        if scale != self.scale {
            self.set_time(self.time);
            self.scale = scale;
        }
    }

    pub(super) fn advance(&mut self, rate: f64, speed: f64, is_paused: bool) {
        if std::mem::replace(&mut self.speed, speed) != speed {
            self.set_time(self.time);
        }
        self.ticks += u64::from(!is_paused);
        let time = self.base + self.ticks as f64 / rate * self.scale * speed;
        self.step = time - self.time;
        self.time = time;
    }
}
