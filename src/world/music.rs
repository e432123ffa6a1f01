//! Music: one tune that plays, and those that fade out beneath it. No pause holds it, and no speed scales it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::action::leftover;

/// So many tunes may be heard at once.
const MOST: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MusicTrack {
    /// Counts the game's tunes from 1.
    pub number: u64,
    /// As the script named it, and the file.
    pub name: Rc<str>,
    pub file: Rc<str>,
    pub seconds: f64,
    pub looping: bool,
    pub volume: f64,
    /// The place in the file.
    pub time: f64,
    /// How far it has faded in, from 0 to 1, and what a second adds to that.
    pub share: f64,
    pub fading: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Music {
    started: u64,
    /// Oldest first.
    pub tunes: Vec<MusicTrack>,
}

impl Music {
    pub fn playing(&self) -> Option<&MusicTrack> {
        self.tunes.last().filter(|tune| tune.fading >= 0.0)
    }

    pub fn get_mut(&mut self, number: u64) -> Option<&mut MusicTrack> {
        self.tunes.iter_mut().find(|tune| tune.number == number)
    }

    pub fn fade_out(&mut self, seconds: f64) {
        self.tunes.retain(|_| seconds > 0.0);
        for tune in &mut self.tunes {
            tune.fading = tune.fading.min(-1.0 / seconds.max(1e-9));
        }
    }

    /// Gives the tune its number and its fade.
    pub fn cross_to(&mut self, tune: MusicTrack, seconds: f64) {
        self.fade_out(seconds);
        self.tunes.drain(..self.tunes.len().saturating_sub(MOST - 1));
        self.started += 1;
        let (share, fading) = if seconds > 1e-9 { (0.0, 1.0 / seconds) } else { (1.0, 0.0) };
        self.tunes.push(MusicTrack { number: self.started, share, fading, ..tune });
    }

    pub(super) fn advance(&mut self, seconds: f64) {
        self.tunes.retain_mut(|tune| {
            let beyond = leftover(seconds, tune.seconds - tune.time);
            tune.time = beyond.map_or(tune.time + seconds, |beyond| beyond % tune.seconds);
            tune.share = (tune.share + tune.fading * seconds).min(1.0);
            (tune.looping || beyond.is_none()) && (tune.fading >= 0.0 || tune.share > 1e-9)
        });
    }
}
