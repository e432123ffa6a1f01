//! Choosing where an edit lands.

use crate::content::{Changes, SETTINGS};
use crate::script::{Playback, Reach};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Landing {
    Now,
    /// A cutscene that is not playing has it the next time.
    NextPlay,
    SceneStart,
    /// At the tick in which a cutscene began that is playing.
    Cutscene(u64),
    /// At the tick in which one began that has ended.
    FinishedCutscene(u64),
}

/// `reach` is where the changes stop in the scene, and `playbacks` are its cutscenes so far.
pub fn choose(changes: &Changes, reach: &Reach, playbacks: &[Playback]) -> Landing {
    if reach.scene || changes.contains_key(SETTINGS) {
        return Landing::SceneStart;
    }
    let of = |is_wanted: &dyn Fn(&String) -> bool, showing: &Playback| {
        showing.file.as_ref().is_some_and(is_wanted)
    };
    let reached = || playbacks.iter().filter(|showing| of(&|file| reach.cutscenes.contains(file), showing));
    let playing = reached().find(|showing| !showing.is_over).map(|showing| showing.began);
    let saved = reached().rfind(|showing| of(&|file| changes.contains_key(file), showing));
    match (playing, saved.filter(|showing| showing.is_over).map(|showing| showing.began)) {
        (Some(playing), Some(ended)) if ended < playing => Landing::Cutscene(ended),
        (Some(playing), _) => Landing::Cutscene(playing),
        (None, Some(ended)) => Landing::FinishedCutscene(ended),
        (None, None) if reach.behaviors.is_empty() && !reach.cutscenes.is_empty() => Landing::NextPlay,
        (None, None) => Landing::Now,
    }
}
