//! The file of the player's settings.
//! Settings that have never been set are left out, and follow the game's defaults.

use toml::{Table, Value};

use crate::content::{Bindings, File, Key, Player, portable_name};
use crate::world::Setting;

pub const FILE: &str = "settings.toml";

/// Returns `None` for a damaged file.
pub fn parse(bytes: Vec<u8>) -> Option<Table> {
    let File::Text(text) = File::of(FILE, bytes) else { return None };
    text.parse().ok()
}

/// The name of a player's table under `[keys]`.
fn table_name(player: Player) -> String {
    if player == Player::ANY { "input".to_owned() } else { format!("player_{}", player.number()) }
}

fn bindings_in(players: &Table) -> Bindings {
    let mut bindings = Bindings::default();
    for player in Player::all() {
        for (name, keys) in players.get(&table_name(player)).and_then(Value::as_table).into_iter().flatten() {
            let keys =
                keys.as_array().and_then(|keys| keys.iter().map(|key| Key::named(key.as_str()?)).collect());
            keys.into_iter().for_each(|keys| bindings.set(player, name, keys));
        }
    }
    bindings
}

fn table_of(bindings: &Bindings) -> Table {
    let players = Player::all().filter_map(|player| {
        let own = bindings.iter().filter(|(owner, ..)| *owner == player);
        let names: Table = own
            .map(|(_, name, keys)| {
                (name.to_owned(), Vec::from_iter(keys.iter().map(|key| key.name())).into())
            })
            .collect();
        (!names.is_empty()).then(|| (table_name(player), names.into()))
    });
    players.collect()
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
        "keys" => value.as_table().map(|players| Setting::Bindings(bindings_in(players))),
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
        Setting::Bindings(bindings) => ("keys", (!bindings.0.is_empty()).then(|| table_of(&bindings).into())),
    };
    match value {
        Some(value) => table.insert(name.to_owned(), value),
        None => table.remove(name),
    };
}
