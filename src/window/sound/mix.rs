//! Making what is heard match the world's voices, wherever in time the world has got to.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use rodio::mixer::Mixer;

use super::player::{Knobs, Player, Recording};
use crate::content::{File, Folder};
use crate::world::{Voice, VoiceId, World};

/// Seconds by which what is heard may be off, since voices are looked at once a frame and devices take samples in batches.
const SLACK: f64 = 0.25;
/// One that is no further in than this starts from its beginning, so that its attack is not lost.
const FRESH: f64 = 0.06;
const MOST_VOICES: usize = 64;

/// A voice as it was last seen, and the knobs of its player.
struct Playing {
    voice: Voice,
    seconds: f64,
    knobs: Arc<Knobs>,
}

impl Playing {
    fn goes_on_as(&self, voice: &Voice) -> bool {
        let off = self.knobs.time() - voice.time;
        let off = if voice.looping {
            (off + self.seconds / 2.0).rem_euclid(self.seconds) - self.seconds / 2.0
        } else {
            off
        };
        (&self.voice.file, self.voice.looping) == (&voice.file, voice.looping)
            && off.abs() <= SLACK * voice.pace.max(1.0)
    }

    /// Whether it should sound to its end though the world is done with it.
    fn is_ending(&self) -> bool {
        matches!(self.voice.id, VoiceId::Letter(..))
            || (!self.voice.looping && self.seconds - self.voice.time < FRESH * self.voice.pace)
    }
}

pub struct Mix {
    mixer: Mixer,
    /// `None` if it cannot be played.
    recordings: HashMap<Rc<str>, Option<Recording>>,
    playing: BTreeMap<VoiceId, Playing>,
    /// Those that are playing their last moments.
    tails: Vec<Arc<Knobs>>,
}

fn read(file: &str, folder: &Folder) -> Option<Recording> {
    let bytes = folder.bytes(file).ok()?;
    let File::Sound { seconds } = File::of(file, bytes.clone()) else { return None };
    Some(Recording { bytes: bytes.into(), seconds })
}

impl Mix {
    pub fn new(mixer: Mixer) -> Mix {
        Mix { mixer, recordings: HashMap::new(), playing: BTreeMap::new(), tails: Vec::new() }
    }

    /// Reads a changed sound again. If it is playing, the new one goes on from the same moment.
    #[cfg(feature = "audio")]
    pub fn reload(&mut self, file: &str, folder: &Folder) {
        if let Some(known) = self.recordings.get_mut(file)
            && let Some(recording) = read(file, folder)
        {
            *known = Some(recording);
            self.playing.retain(|_, playing| *playing.voice.file != *file);
        }
    }

    #[cfg(feature = "audio")]
    pub fn hush(&mut self) {
        self.playing.clear();
        self.tails.clear();
    }

    /// `speed` is that at which the world is being played.
    pub fn follow(&mut self, world: &World, speed: f64, folder: &Folder) {
        let mut earlier = std::mem::take(&mut self.playing);
        for voice in world.voices().take(MOST_VOICES).map(|voice| Voice { pace: voice.pace * speed, ..voice })
        {
            let playing = match earlier.remove(&voice.id).filter(|playing| playing.goes_on_as(&voice)) {
                Some(playing) => Some(Playing { voice, ..playing }),
                None => self.start(voice, folder),
            };
            if let Some(playing) = playing {
                playing.knobs.set(playing.voice.volume, playing.voice.pace);
                self.playing.insert(playing.voice.id, playing);
            }
        }
        self.tails.retain(|knobs| Arc::strong_count(knobs) > 1);
        self.tails.extend(earlier.into_values().filter(Playing::is_ending).map(|playing| playing.knobs));
        self.tails.drain(..self.tails.len().saturating_sub(MOST_VOICES));
    }

    fn start(&mut self, voice: Voice, folder: &Folder) -> Option<Playing> {
        let recording =
            self.recordings.entry(voice.file.clone()).or_insert_with(|| read(&voice.file, folder)).clone()?;
        let (seconds, from) =
            (recording.seconds, if voice.time > FRESH * voice.pace { voice.time } else { 0.0 });
        let (player, knobs) = Player::new(recording, from, voice.looping)?;
        knobs.set(voice.volume, voice.pace);
        self.mixer.add(player);
        Some(Playing { voice, seconds, knobs })
    }
}
