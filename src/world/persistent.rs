//! What carries over from scene to scene besides `game.state`: the music and the player's settings.

use serde::{Deserialize, Serialize};

use super::Music;

/// Takes store this struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Persistent {
    pub language: Option<String>,
    pub music_volume: f64,
    pub sound_volume: f64,
    pub music: Music,
}

impl Default for Persistent {
    fn default() -> Persistent {
        Persistent { language: None, music_volume: 1.0, sound_volume: 1.0, music: Music::default() }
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
}
