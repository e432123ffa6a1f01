//! Seeded random numbers for property tests in the layers that cannot use the world's random streams.

use glam::DVec2;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};

pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// Returns one generator for each seed below `count`.
    pub fn seeds(count: u64) -> impl Iterator<Item = Rng> {
        (0..count).map(Rng::new)
    }

    pub fn new(seed: u64) -> Rng {
        Rng(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.next_u64() % count as u64) as usize
    }

    pub fn number(&mut self, min: f64, max: f64) -> f64 {
        min + (max - min) * self.0.next_u64() as f64 / u64::MAX as f64
    }

    pub fn point(&mut self, min: f64, max: f64) -> DVec2 {
        DVec2::new(self.number(min, max), self.number(min, max))
    }

    pub fn points(&mut self, count: usize, min: f64, max: f64) -> Vec<DVec2> {
        (0..count).map(|_| self.point(min, max)).collect()
    }
}
