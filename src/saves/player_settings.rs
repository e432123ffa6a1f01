//! The file of the player's settings.
//! Settings that have never been set are left out, and follow the game's defaults.

use toml::{Table, Value};

use crate::content::{File, portable_name};
use crate::world::Setting;

pub const FILE: &str = "settings.toml";

/// Returns `None` for a damaged file.
pub fn parse(bytes: Vec<u8>) -> Option<Table> {
    let File::Text(text) = File::of(FILE, bytes) else { return None };
    text.parse().ok()
}

/// Skips entries that are unknown or out of range.
pub fn settings_in(table: &Table) -> Vec<Setting> {
    let volume = |value: &Value| {
        let number = value.as_float().or(value.as_integer().map(|integer| integer as f64));
        number.filter(|volume| (0.0..=1e15).contains(volume))
    };
    let settings = table.iter().filter_map(|(name, value)| match &name[..] {
        "language" => Some(Setting::Language(Some(portable_name(value.as_str()?).ok()?))),
        "music_volume" => volume(value).map(Setting::MusicVolume),
        "sound_volume" => volume(value).map(Setting::SoundVolume),
        "fullscreen" => value.as_bool().map(Setting::Fullscreen),
        _ => None,
    });
    settings.collect()
}

pub fn set(table: &mut Table, setting: Setting) {
    let (name, value): (&str, Option<Value>) = match setting {
        Setting::Language(language) => ("language", language.map(Value::from)),
        Setting::MusicVolume(volume) => ("music_volume", Some(volume.into())),
        Setting::SoundVolume(volume) => ("sound_volume", Some(volume.into())),
        Setting::Fullscreen(is_on) => ("fullscreen", Some(is_on.into())),
    };
    match value {
        Some(value) => table.insert(name.to_owned(), value),
        None => table.remove(name),
    };
}
