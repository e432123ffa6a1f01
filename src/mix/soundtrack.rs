//! Renders a game's sound to samples, for a video or a browser.

use std::num::NonZero;

use rodio::mixer::{MixerSource, mixer};

use super::voices::Mix;
use crate::game::Game;

pub struct Soundtrack {
    mix: Mix,
    output: MixerSource,
    rate: u32,
    /// The fraction of a frame that earlier ticks have left over.
    remainder: f64,
}

impl Soundtrack {
    pub fn new(rate: NonZero<u32>) -> Soundtrack {
        let (input, output) = mixer(const { NonZero::new(2).expect("two is not zero") }, rate);
        Soundtrack { mix: Mix::new(input), output, rate: rate.get(), remainder: 0.0 }
    }

    /// Returns the samples from this tick up to the next, with left and right interleaved.
    pub fn tick(&mut self, game: &Game) -> impl Iterator<Item = f32> {
        self.remainder += f64::from(self.rate) / game.rate();
        let frames = self.remainder.round();
        self.remainder -= frames;
        self.samples(game, true, frames as usize)
    }

    /// Returns the next frames, with left and right interleaved. Unless the game `is_playing`, all sound stops.
    pub fn samples(&mut self, game: &Game, is_playing: bool, frames: usize) -> impl Iterator<Item = f32> {
        if is_playing {
            self.mix.sync_to(game.world(), 1.0, game.source());
        } else {
            self.mix.stop_all();
        }
        (0..2 * frames).map(|_| self.output.next().unwrap_or(0.0))
    }
}
