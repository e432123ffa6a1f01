//! Particles. None is stored: each is worked out from its effect's seed, its number and its age.

use std::rc::Rc;

use glam::{DVec2, Vec2};

use crate::content::{Color, Sheet};
use crate::world::Blend;

/// Each pair is the range that a particle's value is picked from.
#[derive(Clone)]
pub struct ParticleOptions {
    pub speed: (f64, f64),
    /// The middle of the directions, and their full width.
    pub angle: f64,
    pub spread: f64,
    pub gravity: DVec2,
    /// The rate per second at which the velocity decays.
    pub drag: f64,
    pub life: (f64, f64),
    /// The width in pixels.
    pub size: (f64, f64),
    /// At least one.
    pub colors: Vec<Color>,
    pub sprite: Option<Rc<Sheet>>,
    pub blend: Blend,
    pub z: f64,
}

/// Particles that were born evenly between two places and times. For a burst, the two are the same.
#[derive(Clone, Copy)]
pub struct Emission {
    /// The number of the first particle, within its effect.
    pub first: u64,
    pub count: u32,
    pub from: (f64, DVec2),
    pub to: (f64, DVec2),
}

#[derive(Clone)]
pub struct Particles {
    pub options: Rc<ParticleOptions>,
    pub seed: u64,
    /// Oldest first.
    pub emissions: Vec<Emission>,
}

pub struct Particle {
    pub pos: DVec2,
    pub size: f32,
    /// From 0 at its birth to 1 at its end.
    pub progress: f32,
}

/// Returns four numbers from 0 to 1, by the finalizer of SplitMix64.
#[inline(always)]
fn noise(seed: u64, number: u64) -> [f32; 4] {
    let mut bits = seed.wrapping_add(number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^= bits >> 31;
    [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / f32::from(u16::MAX))
}

impl ParticleOptions {
    /// Returns the factors by which the first velocity and gravity have moved a particle of this age.
    #[inline(always)]
    fn travel(&self, age: f64) -> (f64, f64) {
        if self.drag < 1e-3 {
            return (age, age * age / 2.0);
        }
        let by_velocity = -(-self.drag * age).exp_m1() / self.drag;
        (by_velocity, (age - by_velocity) / self.drag)
    }

    /// A particle goes through the colours in its life, and fades out in the second half.
    pub fn color_at(&self, progress: f64) -> Color {
        let at = progress * (self.colors.len() - 1) as f64;
        let [from, to] = [at.floor(), at.ceil()].map(|index| self.colors[index as usize]);
        let mixed =
            Color(std::array::from_fn(|part| from.0[part] + (to.0[part] - from.0[part]) * at.fract()));
        mixed.faded(2.0 * (1.0 - progress))
    }
}

impl Particles {
    /// Returns how many particles there are, including those that have ended before the rest of their emission.
    pub fn count(&self) -> u64 {
        self.emissions.iter().map(|emission| u64::from(emission.count)).sum()
    }

    /// Visits each particle that lives at this time. Only pictures use this, so its digits may differ between
    /// machines.
    #[inline]
    pub fn for_each(&self, time: f64, mut visit: impl FnMut(Particle)) {
        let options = &*self.options;
        let within = |(low, high): (f64, f64), fraction: f32| low + (high - low) * f64::from(fraction);
        for Emission { first, count, from, to } in &self.emissions {
            let shared_travel = (from.0 == to.0).then(|| options.travel(time - to.0));
            for index in 0..*count {
                let along = f64::from(index + 1) / f64::from(*count);
                let age = time - (from.0 + (to.0 - from.0) * along);
                let [life, speed, turn, size] = noise(self.seed, first + u64::from(index));
                let life = within(options.life, life);
                if age < 0.0 || age >= life {
                    continue;
                }
                let angle = options.angle + options.spread * (f64::from(turn) - 0.5);
                let (sin, cos) = (angle as f32).sin_cos();
                let velocity = Vec2::new(cos, sin).as_dvec2() * within(options.speed, speed);
                let (by_velocity, by_gravity) = shared_travel.unwrap_or_else(|| options.travel(age));
                let pos = from.1.lerp(to.1, along) + velocity * by_velocity + options.gravity * by_gravity;
                visit(Particle {
                    pos,
                    size: within(options.size, size) as f32,
                    progress: (age / life) as f32,
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn burst(drag: f64, life: (f64, f64)) -> Particles {
        let options = ParticleOptions {
            speed: (100.0, 100.0),
            angle: 0.0,
            spread: 0.0,
            gravity: DVec2::new(0.0, 300.0),
            drag,
            life,
            size: (2.0, 2.0),
            colors: vec![Color::WHITE],
            sprite: None,
            blend: Blend::Normal,
            z: 0.0,
        };
        let at = (1.0, DVec2::ZERO);
        Particles {
            options: Rc::new(options),
            seed: 7,
            emissions: vec![Emission { first: 0, count: 1000, from: at, to: at }],
        }
    }

    #[test]
    fn a_particle_is_where_small_steps_would_take_it() {
        for drag in [0.0, 0.5, 8.0] {
            let mut pos = DVec2::ZERO;
            let mut velocity = DVec2::new(100.0, 0.0);
            for _ in 0..100_000 {
                velocity += (DVec2::new(0.0, 300.0) - drag * velocity) * 1e-5;
                pos += velocity * 1e-5;
            }
            let mut positions = Vec::new();
            burst(drag, (2.0, 2.0)).for_each(2.0, |particle| positions.push(particle.pos));
            assert_eq!(positions.len(), 1000);
            assert!(positions.iter().all(|it| it.distance(pos) < 0.01), "{drag}: {} and {pos}", positions[0]);
        }
    }

    #[test]
    fn lives_are_spread_over_their_range() {
        let living = |time| {
            let mut count = 0;
            burst(0.0, (1.0, 3.0)).for_each(time, |_| count += 1);
            count
        };
        assert_eq!([0.9, 1.9, 4.0].map(living), [0, 1000, 0]);
        assert!((450..550).contains(&living(3.0)));
    }
}
