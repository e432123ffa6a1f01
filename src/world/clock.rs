//! A time that runs at a pace. The world has one, and motions and parallax layers follow another.

#[derive(Clone)]
pub struct Clock {
    /// The time is counted in ticks since it was last set or scaled, so that no error adds up.
    base: f64,
    ticks: u64,
    time: f64,
    scale: f64,
    /// That of the game, which scales it too.
    speed: f64,
    /// How far it ran in this tick. Setting the time is no part of this.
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
        (self.base, self.ticks, self.time) = (time, 0, time);
    }

    pub fn set_scale(&mut self, scale: f64) {
        if scale != self.scale {
            self.set_time(self.time);
            self.scale = scale;
        }
    }

    pub(super) fn advance(&mut self, rate: f64, speed: f64, still: bool) {
        if std::mem::replace(&mut self.speed, speed) != speed {
            self.set_time(self.time);
        }
        self.ticks += u64::from(!still);
        let time = self.base + self.ticks as f64 / rate * self.scale * speed;
        (self.step, self.time) = (time - self.time, time);
    }
}
