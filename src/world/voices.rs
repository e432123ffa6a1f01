//! Every sound that is audible in one tick, as plain data.

use std::f64::consts::FRAC_PI_2;
use std::rc::Rc;

use super::{Cue, CueId, CueKind, World};

/// The factor on the music's volume while a line is voiced.
const DUCKED_VOLUME: f64 = 0.35;

/// A sound keeps its id from tick to tick.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum VoiceId {
    MusicTrack(u64),
    Sound(CueId),
    /// The sound of a line's letters, with the index of the letter that it plays for.
    Letter(CueId, usize),
}

pub struct Voice {
    pub id: VoiceId,
    pub file: Rc<str>,
    /// The position in the file, in seconds. For a looping voice, this may be past the file's end.
    pub time: f64,
    /// The playback speed, in seconds of the file per second.
    pub speed: f64,
    pub volume: f64,
    pub looping: bool,
}

/// Returns the music first, and then the other sounds from newest to oldest.
pub fn all_voices(world: &World) -> impl Iterator<Item = Voice> {
    let music_volume = world.persistent.music_volume * (1.0 - (1.0 - DUCKED_VOLUME) * world.cues.ducking);
    let tracks = world.persistent.music.tracks.iter().map(move |track| Voice {
        id: VoiceId::MusicTrack(track.number),
        file: track.file.clone(),
        time: track.time,
        speed: 1.0,
        // This is an equal-power crossfade, so two tracks together are as loud as one alone.
        volume: track.volume * libm::sin(track.fade_level * FRAC_PI_2) * music_volume,
        looping: track.looping,
    });
    let running = world.cues.iter().rev().filter(|(_, cue)| cue.pace(&world.entities, &world.time) > 0.0);
    tracks.chain(running.filter_map(|(id, cue)| voice_of(world, id, cue)))
}

fn voice_of(world: &World, id: CueId, cue: &Cue) -> Option<Voice> {
    let speed = world.time.time_scale(cue.unpausable);
    let volume = world.persistent.sound_volume;
    match &cue.kind {
        CueKind::Sound(sound) => Some(Voice {
            id: VoiceId::Sound(id),
            file: sound.file.clone(),
            time: sound.from + cue.elapsed * sound.pitch,
            speed: speed * sound.pitch,
            volume: volume * sound.volume,
            looping: sound.looping,
        }),
        CueKind::Speech(line) if let Some((file, _)) = &line.voice => {
            line.is_speaking(cue.elapsed).then(|| Voice {
                id: VoiceId::Sound(id),
                file: file.clone(),
                time: cue.elapsed,
                speed,
                volume,
                looping: false,
            })
        }
        CueKind::Speech(line) => {
            let file = line.style.sound.clone()?;
            let (count, time) = line.last_letter_sound(cue.elapsed)?;
            Some(Voice { id: VoiceId::Letter(id, count), file, time, speed, volume, looping: false })
        }
        _ => None,
    }
}
