//! Seeded numbers for the property tests of the folders that lie below the world's own streams.

use glam::DVec2;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};

pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// One for each seed below `count`.
    pub fn seeds(count: u64) -> impl Iterator<Item = Rng> {
        (0..count).map(|seed| Rng(Xoshiro256PlusPlus::seed_from_u64(seed)))
    }

    pub fn number(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * self.0.next_u64() as f64 / u64::MAX as f64
    }

    pub fn point(&mut self, least: f64, most: f64) -> DVec2 {
        DVec2::new(self.number(least, most), self.number(least, most))
    }

    pub fn points(&mut self, count: usize, least: f64, most: f64) -> Vec<DVec2> {
        (0..count).map(|_| self.point(least, most)).collect()
    }
}
