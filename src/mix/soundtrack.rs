//! A game's sound as samples, a tick at a time.

use std::num::NonZero;

use rodio::mixer::{MixerSource, mixer};

use super::voices::Mix;
use crate::game::Game;

pub struct Soundtrack {
    mix: Mix,
    output: MixerSource,
    rate: u32,
    /// The part of a sample that earlier ticks have left over.
    owed: f64,
}

impl Soundtrack {
    pub fn new(rate: NonZero<u32>) -> Soundtrack {
        let (input, output) = mixer(const { NonZero::new(2).expect("two is not zero") }, rate);
        Soundtrack { mix: Mix::new(input), output, rate: rate.get(), owed: 0.0 }
    }

    /// What is heard from this tick up to the next, left and right in turn.
    pub fn tick(&mut self, game: &Game) -> impl Iterator<Item = f32> {
        self.mix.follow(game.world(), 1.0, game.source());
        self.owed += f64::from(self.rate) / game.rate();
        let frames = self.owed.round();
        self.owed -= frames;
        (0..2 * frames as usize).map(|_| self.output.next().unwrap_or(0.0))
    }
}
