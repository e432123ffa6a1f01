//! Making what is heard match the world's voices, wherever in time the world has got to.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use rodio::mixer::Mixer;

use super::channel::{Channel, Controls, Recording};
use crate::content::{File, Source};
use crate::world::{Voice, VoiceId, World, voices};

/// Seconds by which what is heard may be off, since voices are looked at once a frame and devices take samples in batches.
const MOST_DRIFT: f64 = 0.25;
/// One that is no further in than this starts from its beginning, so that its attack is not lost.
const JUST_STARTED: f64 = 0.06;
const MOST_VOICES: usize = 64;

/// A voice as it was last seen, and the controls of its channel.
struct Playing {
    voice: Voice,
    seconds: f64,
    controls: Arc<Controls>,
}

impl Playing {
    fn matches(&self, voice: &Voice) -> bool {
        let off = self.controls.time() - voice.time;
        let off = if voice.looping {
            (off + self.seconds / 2.0).rem_euclid(self.seconds) - self.seconds / 2.0
        } else {
            off
        };
        (&self.voice.file, self.voice.looping) == (&voice.file, voice.looping)
            && off.abs() <= MOST_DRIFT * voice.speed.max(1.0)
    }

    /// Whether it should sound to its end though the world is done with it.
    fn is_ending(&self) -> bool {
        matches!(self.voice.id, VoiceId::Letter(..))
            || (!self.voice.looping && self.seconds - self.voice.time < JUST_STARTED * self.voice.speed)
    }
}

pub struct Mix {
    mixer: Mixer,
    /// `None` if it cannot be played.
    recordings: HashMap<Rc<str>, Option<Recording>>,
    playing: BTreeMap<VoiceId, Playing>,
    /// Those that are playing their last moments.
    tails: Vec<Arc<Controls>>,
}

fn read(file: &str, source: &dyn Source) -> Option<Recording> {
    let bytes = source.bytes(file).ok()?;
    let File::Sound { seconds } = File::of(file, bytes.clone()) else { return None };
    Some(Recording { bytes: bytes.into(), seconds })
}

impl Mix {
    pub fn new(mixer: Mixer) -> Mix {
        Mix { mixer, recordings: HashMap::new(), playing: BTreeMap::new(), tails: Vec::new() }
    }

    /// Reads a changed sound again. If it is playing, the new one goes on from the same moment.
    #[cfg(feature = "audio")]
    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        if let Some(known) = self.recordings.get_mut(file)
            && let Some(recording) = read(file, source)
        {
            *known = Some(recording);
            self.playing.retain(|_, playing| *playing.voice.file != *file);
        }
    }

    #[cfg(feature = "audio")]
    pub fn stop_all(&mut self) {
        self.playing.clear();
        self.tails.clear();
    }

    /// `speed` is that at which the world is being played.
    pub fn follow(&mut self, world: &World, speed: f64, source: &dyn Source) {
        let mut earlier = std::mem::take(&mut self.playing);
        for voice in voices::all_voices(world)
            .take(MOST_VOICES)
            .map(|voice| Voice { speed: voice.speed * speed, ..voice })
        {
            let playing = match earlier.remove(&voice.id).filter(|playing| playing.matches(&voice)) {
                Some(playing) => Some(Playing { voice, ..playing }),
                None => self.start(voice, source),
            };
            if let Some(playing) = playing {
                playing.controls.set(playing.voice.volume, playing.voice.speed);
                self.playing.insert(playing.voice.id, playing);
            }
        }
        self.tails.retain(|controls| Arc::strong_count(controls) > 1);
        self.tails.extend(earlier.into_values().filter(Playing::is_ending).map(|playing| playing.controls));
        self.tails.drain(..self.tails.len().saturating_sub(MOST_VOICES));
    }

    fn start(&mut self, voice: Voice, source: &dyn Source) -> Option<Playing> {
        let recording =
            self.recordings.entry(voice.file.clone()).or_insert_with(|| read(&voice.file, source)).clone()?;
        let (seconds, from) =
            (recording.seconds, if voice.time > JUST_STARTED * voice.speed { voice.time } else { 0.0 });
        let (channel, controls) = Channel::new(recording, from, voice.looping)?;
        controls.set(voice.volume, voice.speed);
        self.mixer.add(channel);
        Some(Playing { voice, seconds, controls })
    }
}
