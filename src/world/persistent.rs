//! What carries over from scene to scene besides `game.state`: the music and the player's settings.

use serde::{Deserialize, Serialize};

use super::Music;
use crate::content::Bindings;

/// Takes store this struct. The fields that serde skips have their own records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Persistent {
    pub language: Option<String>,
    pub music_volume: f64,
    pub sound_volume: f64,
    pub music: Music,
    /// What scripts have set with `input.bind`.
    #[serde(skip)]
    pub bindings: Bindings,
}

impl Default for Persistent {
    fn default() -> Persistent {
        Persistent {
            language: None,
            music_volume: 1.0,
            sound_volume: 1.0,
            music: Music::default(),
            bindings: Bindings::default(),
        }
    }
}

/// One of the player's settings, which are also saved between launches. Takes store this enum, so new
/// variants go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Setting {
    Language(Option<String>),
    MusicVolume(f64),
    SoundVolume(f64),
    Fullscreen(bool),
    Bindings(Bindings),
}

impl Persistent {
    /// Returns all of the player's settings.
    pub fn settings(&self, fullscreen: bool) -> [Setting; 5] {
        [
            Setting::Language(self.language.clone()),
            Setting::MusicVolume(self.music_volume),
            Setting::SoundVolume(self.sound_volume),
            Setting::Fullscreen(fullscreen),
            Setting::Bindings(self.bindings.clone()),
        ]
    }
}
