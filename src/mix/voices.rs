//! Keeps the audio channels in step with the world's voices, even after a seek.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use rodio::mixer::Mixer;

use super::channel::{Channel, ChannelControls, SoundData};
use crate::content::{File, Source};
use crate::world::{Voice, VoiceId, World, voices};

/// The seconds by which a channel may differ from its voice. Some drift is normal, because voices are polled
/// once per frame and devices take samples in batches.
const MAX_DRIFT: f64 = 0.25;
/// A voice that has played for no more than this many seconds starts from its beginning, so that its attack
/// is not lost.
const JUST_STARTED: f64 = 0.06;
const MAX_VOICES: usize = 64;

/// A voice as it was last polled, and the controls of its channel.
struct Playing {
    voice: Voice,
    seconds: f64,
    controls: Arc<ChannelControls>,
}

impl Playing {
    fn matches(&self, voice: &Voice) -> bool {
        let drift = self.controls.time() - voice.time;
        let drift = if voice.looping {
            (drift + self.seconds / 2.0).rem_euclid(self.seconds) - self.seconds / 2.0
        } else {
            drift
        };
        (&self.voice.file, self.voice.looping) == (&voice.file, voice.looping)
            && drift.abs() <= MAX_DRIFT * voice.speed.max(1.0)
    }

    /// Returns whether the channel should play to its end, although its voice is no longer in the world.
    fn is_ending(&self) -> bool {
        matches!(self.voice.id, VoiceId::Letter(..))
            || (!self.voice.looping && self.seconds - self.voice.time < JUST_STARTED * self.voice.speed)
    }
}

pub struct Mix {
    mixer: Mixer,
    /// A sound is `None` if it cannot be played.
    sounds: HashMap<Rc<str>, Option<SoundData>>,
    playing: BTreeMap<VoiceId, Playing>,
    /// The channels that are playing to their end without a voice.
    tails: Vec<Arc<ChannelControls>>,
}

fn read(file: &str, source: &dyn Source) -> Option<SoundData> {
    let bytes = source.bytes(file).ok()?;
    let File::Sound { seconds } = File::of(file, bytes.clone()) else { return None };
    Some(SoundData { bytes: bytes.into(), seconds })
}

impl Mix {
    pub fn new(mixer: Mixer) -> Mix {
        Mix { mixer, sounds: HashMap::new(), playing: BTreeMap::new(), tails: Vec::new() }
    }

    /// Reloads a changed sound. If the sound is playing, the new version continues from the same position.
    #[cfg(feature = "audio")]
    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        if let Some(known) = self.sounds.get_mut(file)
            && let Some(sound) = read(file, source)
        {
            *known = Some(sound);
            self.playing.retain(|_, playing| *playing.voice.file != *file);
        }
    }

    pub fn stop_all(&mut self) {
        self.playing.clear();
        self.tails.clear();
    }

    /// `speed` is the speed at which the world is being played.
    pub fn sync_to(&mut self, world: &World, speed: f64, source: &dyn Source) {
        let mut earlier = std::mem::take(&mut self.playing);
        for voice in voices::all_voices(world)
            .take(MAX_VOICES)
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
        self.tails.drain(..self.tails.len().saturating_sub(MAX_VOICES));
    }

    fn start(&mut self, voice: Voice, source: &dyn Source) -> Option<Playing> {
        let sound =
            self.sounds.entry(voice.file.clone()).or_insert_with(|| read(&voice.file, source)).clone()?;
        let seconds = sound.seconds;
        let from = if voice.time > JUST_STARTED * voice.speed { voice.time } else { 0.0 };
        let (channel, controls) = Channel::new(sound, from, voice.looping)?;
        controls.set(voice.volume, voice.speed);
        self.mixer.add(channel);
        Some(Playing { voice, seconds, controls })
    }
}
