//! All that is to be heard at one moment, as plain data.

use std::f64::consts::FRAC_PI_2;
use std::rc::Rc;

use super::{Cue, CueId, CueKind, World};

/// The same sound has the same one at the next moment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum VoiceId {
    MusicTrack(u64),
    Sound(CueId),
    /// The sound of a line's letters, and how often it has been played for that line.
    Letter(CueId, usize),
}

pub struct Voice {
    pub id: VoiceId,
    pub file: Rc<str>,
    /// Seconds into the file. In one that loops, they may go past its end.
    pub time: f64,
    /// Seconds of the file for each that is played.
    pub pace: f64,
    pub volume: f64,
    pub looping: bool,
}

/// The music first, and then the newest.
pub fn all_voices(world: &World) -> impl Iterator<Item = Voice> {
    let tunes = world.persistent.music.tunes.iter().map(|tune| Voice {
        id: VoiceId::MusicTrack(tune.number),
        file: tune.file.clone(),
        time: tune.time,
        pace: 1.0,
        // Two that cross are as loud together as either is alone.
        volume: tune.volume * libm::sin(tune.share * FRAC_PI_2) * world.persistent.music_volume,
        looping: tune.looping,
    });
    let running =
        world.cues.iter().rev().filter(|(_, cue)| !cue.held && (cue.unpausable || !world.time.is_frozen()));
    tunes.chain(running.filter_map(|(id, cue)| voice_of(world, id, cue)))
}

fn voice_of(world: &World, id: CueId, cue: &Cue) -> Option<Voice> {
    let (pace, volume) = (world.time.time_scale(cue.unpausable), world.persistent.sound_volume);
    match &cue.show {
        CueKind::Sound(sound) => Some(Voice {
            id: VoiceId::Sound(id),
            file: sound.file.clone(),
            time: sound.from + cue.elapsed * sound.pitch,
            pace: pace * sound.pitch,
            volume: volume * sound.volume,
            looping: sound.looping,
        }),
        CueKind::Speech(line) => {
            let (file, (count, time)) = (line.style.sound.clone()?, line.last_sounded(cue.elapsed)?);
            Some(Voice { id: VoiceId::Letter(id, count), file, time, pace, volume, looping: false })
        }
        _ => None,
    }
}
