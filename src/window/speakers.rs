//! Making what is heard match the world's sound cues.

use std::collections::{BTreeMap, HashMap};
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::time::Duration;

use ggez::audio::{AudioContext, SoundData, SoundSource, Source};
use ggez::filesystem::Filesystem;

use crate::content::{File, Folder};
use crate::playtest::Playtest;
use crate::world::{Cue, CueId, Show};

/// Seconds by which a sound may be late, since cues are only looked at once a frame.
const SLACK: f64 = 0.15;
/// A cue that gets this many seconds further between two frames has been sought, not played.
const LEAP: f64 = 0.5;
const MOST_VOICES: usize = 64;

struct Voice {
    source: Source,
    file: Rc<str>,
    speed: f64,
    /// Its cue's, when last seen.
    elapsed: f64,
    left: f64,
}

pub struct Speakers {
    /// Never dropped, because the sound library would then print a remark of its own.
    device: Option<ManuallyDrop<AudioContext>>,
    told_of_silence: bool,
    /// Each with its length in seconds. `None` if it cannot be played.
    sounds: HashMap<Rc<str>, Option<(SoundData, f64)>>,
    voices: BTreeMap<CueId, Voice>,
    /// Sounds whose cues have run out, playing their last moments.
    tails: Vec<Source>,
}

fn read(file: &str, folder: &Folder) -> Option<(SoundData, f64)> {
    let bytes = folder.bytes(file).ok()?;
    let File::Sound { seconds } = File::of(file, bytes.clone()) else { return None };
    Some((SoundData::from_bytes(&bytes).ok()?, seconds))
}

impl Speakers {
    pub fn open(files: &Filesystem) -> Speakers {
        // Otherwise ALSA prints a page about each device that it fails to find.
        #[cfg(target_os = "linux")]
        let _ = alsa::Output::local_error_handler();
        let device = AudioContext::new(files).ok().map(ManuallyDrop::new);
        Speakers {
            device,
            told_of_silence: false,
            sounds: HashMap::new(),
            voices: BTreeMap::new(),
            tails: Vec::new(),
        }
    }

    /// Reads a changed sound again. If it is playing, the new one goes on from the same moment.
    pub fn reload(&mut self, file: &str, folder: &Folder) {
        if let Some(known) = self.sounds.get_mut(file)
            && let Some(sound) = read(file, folder)
        {
            *known = Some(sound);
            self.voices.retain(|_, voice| *voice.file != *file);
        }
    }

    pub fn follow(&mut self, playtest: &Playtest) {
        let (world, speed) = (playtest.game().world(), playtest.speed());
        let audible = playtest.is_audible();
        let mut earlier = std::mem::take(&mut self.voices);
        for (id, cue) in world.cues.iter().rev() {
            let Show::Sound { file, volume, looping } = &cue.show else { continue };
            let heard = audible && !cue.held && (cue.unpausable || !world.still);
            let goes_on = |voice: &Voice| {
                (&voice.file, voice.speed, voice.source.repeat()) == (file, speed, *looping)
                    && (0.0..LEAP * speed.max(1.0)).contains(&(cue.elapsed - voice.elapsed))
            };
            let mut voice = earlier.remove(&id).filter(goes_on);
            if voice.is_none() && heard && self.voices.len() < MOST_VOICES {
                voice = self.start(cue, playtest.folder(), speed);
            }
            let Some(mut voice) = voice else { continue };
            voice.source.set_volume(*volume as f32);
            (voice.elapsed, voice.left) = (cue.elapsed, cue.seconds - cue.elapsed);
            if heard {
                voice.source.resume()
            } else {
                voice.source.pause()
            }
            self.voices.insert(id, voice);
        }
        let ran_out = earlier.into_values().filter(|voice| voice.left < SLACK && !voice.source.repeat());
        self.tails.extend(ran_out.map(|voice| voice.source));
        self.tails.retain(|source| source.playing());
    }

    fn start(&mut self, cue: &Cue, folder: &Folder, speed: f64) -> Option<Voice> {
        let Show::Sound { file, looping, .. } = &cue.show else { return None };
        let Some(device) = self.device.as_deref() else {
            if !std::mem::replace(&mut self.told_of_silence, true) {
                eprintln!("note: there is no sound device; the game runs in silence");
            }
            return None;
        };
        let (data, seconds) =
            self.sounds.entry(file.clone()).or_insert_with(|| read(file, folder)).as_ref()?;
        let mut source = Source::from_data(device, data.clone()).ok()?;
        source.set_repeat(*looping);
        source.set_pitch(speed as f32);
        if cue.elapsed > SLACK {
            source.set_start(Duration::from_secs_f64(cue.elapsed % seconds));
        }
        source.pause();
        source.play_later();
        Some(Voice { source, file: file.clone(), speed, elapsed: cue.elapsed, left: *seconds })
    }
}
