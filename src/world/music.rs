//! Music: one track that plays, and earlier tracks that fade out. Pauses and `game.speed` do not affect it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::action::leftover;

/// The most tracks that can be heard at once.
const MAX_TRACKS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MusicTrack {
    /// A game's tracks are numbered from 1.
    pub number: u64,
    /// The name that the script gave.
    pub name: Rc<str>,
    pub file: Rc<str>,
    pub seconds: f64,
    pub looping: bool,
    pub volume: f64,
    /// The playback position in the file, in seconds.
    pub time: f64,
    /// How far the track has faded in, from 0 to 1.
    pub fade_level: f64,
    /// The change in `fade_level` per second.
    pub fade_rate: f64,
}

/// The rest of a tween of a track's volume, whose scene has ended. Takes store this struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VolumeRamp {
    /// The track's number.
    pub track: u64,
    pub elapsed: f64,
    pub seconds: f64,
    /// The volume at even steps from the tween's start to its end.
    pub volumes: Vec<f64>,
}

impl VolumeRamp {
    fn has_ended(&self) -> bool {
        leftover(self.elapsed, self.seconds).is_some()
    }

    fn volume(&self) -> Option<f64> {
        let steps = self.volumes.len().checked_sub(1)? as f64;
        let at = if self.has_ended() { steps } else { steps * self.elapsed / self.seconds };
        let [before, after] = [at.floor(), at.ceil()].map(|index| self.volumes.get(index as usize));
        Some((before? + (after? - before?) * at.fract()).max(0.0))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Music {
    started: u64,
    /// Oldest first.
    pub tracks: Vec<MusicTrack>,
    /// Takes store this in a record of its own.
    #[serde(skip)]
    pub ramp: Option<VolumeRamp>,
}

impl Music {
    pub fn playing(&self) -> Option<&MusicTrack> {
        self.tracks.last().filter(|track| track.fade_rate >= 0.0)
    }

    pub fn get_mut(&mut self, number: u64) -> Option<&mut MusicTrack> {
        self.tracks.iter_mut().find(|track| track.number == number)
    }

    /// Sets a track's volume, and ends any ramp of it.
    pub fn set_volume(&mut self, number: u64, volume: f64) {
        self.ramp.take_if(|ramp| ramp.track == number);
        self.get_mut(number).into_iter().for_each(|track| track.volume = volume);
    }

    pub fn fade_out(&mut self, seconds: f64) {
        self.tracks.retain(|_| seconds > 0.0);
        for track in &mut self.tracks {
            track.fade_rate = track.fade_rate.min(-1.0 / seconds.max(1e-9));
        }
    }

    /// Starts a track and fades out the others. This sets the new track's number and fade.
    pub fn crossfade_to(&mut self, track: MusicTrack, seconds: f64) {
        self.fade_out(seconds);
        self.tracks.drain(..self.tracks.len().saturating_sub(MAX_TRACKS - 1));
        self.started += 1;
        let (fade_level, fade_rate) = if seconds > 1e-9 { (0.0, 1.0 / seconds) } else { (1.0, 0.0) };
        self.tracks.push(MusicTrack { number: self.started, fade_level, fade_rate, ..track });
    }

    pub(super) fn advance(&mut self, seconds: f64) {
        if let Some(mut ramp) = self.ramp.take() {
            ramp.elapsed += seconds;
            ramp.volume().into_iter().for_each(|volume| self.set_volume(ramp.track, volume));
            self.ramp = Some(ramp).filter(|ramp| !ramp.has_ended());
        }
        self.tracks.retain_mut(|track| {
            let beyond = leftover(seconds, track.seconds - track.time);
            track.time = beyond.map_or(track.time + seconds, |beyond| beyond % track.seconds);
            track.fade_level = (track.fade_level + track.fade_rate * seconds).min(1.0);
            (track.looping || beyond.is_none()) && (track.fade_rate >= 0.0 || track.fade_level > 1e-9)
        });
    }
}
