//! Bindings for `sound` and `game.music`.

use super::{RETURN_NOTHING, add_properties, return_one, unknown_field};
use crate::action::ActionId;
use crate::lua::{Lua, Native, Table, Value};
use crate::script::Host;
use crate::script::objects::{moves, tool_notes, tweens};
use crate::script::scheduler::Work;
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::script::values::read::Arg;
use crate::script::work::Activity;
use crate::world::{Cue, CueKind, MusicTrack, Sound};

pub const GLOBALS: &[Native<Host>] = &[Native("sound", sound), Native("game.music", music)];
pub const MUSIC_FIELDS: [&str; 3] = ["name", "time", "volume"];

/// The default duration of the crossfade from one track to the next.
const CROSSFADE_SECONDS: f64 = 1.0;

fn loops(arg: Arg) -> Result<bool, NativeError> {
    arg.flag().or_else(|_| arg.one_of(&[("once", false), ("repeat", true)]))
}

fn sound(host: &mut Host, lua: &Lua) -> NativeResult {
    let [volume, looping, pitch, from] = lua.named_arg(2, "").options(["volume", "loop", "pitch", "from"])?;
    let volume = volume.optional(Arg::non_negative)?.unwrap_or(1.0);
    let looping = loops(looping)?;
    let within = |it: Arg| {
        it.number()
            .ok()
            .filter(|it| (0.01..=100.0).contains(it))
            .ok_or_else(|| it.expected("a number from 0.01 to 100"))
    };
    let pitch = pitch.optional(within)?.unwrap_or(1.0);
    let from = from.optional(Arg::non_negative)?.unwrap_or(0.0);
    let (file, length) = host.assets.sound(&lua.named_arg(1, "").text()?)?;
    let seconds = if looping { f64::INFINITY } else { (length - from).max(0.0) / pitch };
    moves::start_cue(
        host,
        lua,
        None,
        CueKind::Sound(Sound { file: file.into(), volume, pitch, from, looping }),
        seconds,
        false,
    )?;
    let handle = lua.last();
    handle.set_user_value(lua.push_number(volume));
    return_one(handle.push())
}

/// Sets the volume on a sound's handle, and on the sound itself if it is still playing.
pub fn set_volume(host: &mut Host, handle: Value, action: ActionId, volume: f64) {
    handle.set_user_value(handle.lua.push_number(volume));
    if let Some(&mut Work::Activity(Activity::Cue(cue))) = host.scheduler.work(action)
        && let Some(Cue { kind: CueKind::Sound(sound), .. }) = host.world.cues.get_mut(cue)
    {
        sound.volume = volume;
    }
}

fn music(host: &mut Host, lua: &Lua) -> NativeResult {
    let name = lua.named_arg(1, "the name").if_truthy(Arg::text)?;
    let options = lua.named_arg(2, "");
    let [volume, fade, looping] = options.options(["volume", "fade", "loop"])?;
    let volume = volume.optional(Arg::non_negative)?;
    let looping = looping.optional(loops)?.unwrap_or(true);
    let is_silent = host.world.persistent.music.tracks.is_empty();
    let fade = fade.optional(Arg::non_negative)?.unwrap_or(if is_silent { 0.0 } else { CROSSFADE_SECONDS });
    host.objects.modules.note_effect();
    let Some(name) = name else {
        host.world.persistent.music.fade_out(fade);
        tool_notes::note_music(&host.scheduler, &host.world, &mut host.services, lua, None, fade);
        return return_one(lua.push_nil());
    };
    let (file, seconds) = host.assets.sound(&name)?;
    if host.world.persistent.music.playing().is_none_or(|track| *track.file != *file) {
        tool_notes::note_music(&host.scheduler, &host.world, &mut host.services, lua, Some(&name), fade);
        let music = &mut host.world.persistent.music;
        let name = name.into();
        let file = file.into();
        music.crossfade_to(
            MusicTrack {
                number: 0,
                name,
                file,
                seconds,
                looping,
                volume: volume.unwrap_or(1.0),
                time: 0.0,
                fade_level: 0.0,
                fade_rate: 0.0,
            },
            fade,
        );
    } else if let Some((track, volume)) = host.world.persistent.music.playing().zip(volume) {
        host.world.persistent.music.set_volume(track.number, volume);
    }
    host.world.cues.has_played_sound = true;
    return_one(push_handle(host, lua))
}

/// Pushes the handle of the playing track. The handle is bound to a table that caches the track's last known fields.
fn push_handle<'a>(host: &Host, lua: &'a Lua) -> Value<'a> {
    static FIELD: [Native<Host>; 2] = [Native("music", get), Native("music", set)];
    let Some(track) = host.world.persistent.music.playing() else { return lua.push_nil() };
    let bundled = lua.push_ref(&host.bundled).table().expect("`bundled` is a table");
    if bundled.get("tune").integer() != Some(track.number as i64) {
        let handle = lua.push_table();
        let cache = lua.push_table();
        cache.set("number", lua.push_integer(track.number as i64));
        update_cache(track, cache);
        add_properties(handle, &FIELD[0], &FIELD[1], Some(cache.0));
        bundled.set("tune", cache.get("number"));
        bundled.set("music", handle.0);
    }
    bundled.get("music")
}

/// Returns the number of the latest track, if `value` is that track's handle.
pub fn track_of_handle(host: &Host, value: Value) -> Option<u64> {
    value.lua.scope(|| {
        let is_handle = host.push_bundled(value.lua, "music").same_as(value);
        host.push_bundled(value.lua, "tune").integer().filter(|_| is_handle).map(|number| number as u64)
    })
}

fn update_cache(track: &MusicTrack, cache: Table) {
    let lua = cache.0.lua;
    cache.set("name", lua.push_text(&*track.name));
    cache.set("time", lua.push_number(track.time));
    cache.set("volume", lua.push_number(track.volume));
}

/// Returns the requested field's name, the track's cache table, and the track itself if it is still audible.
fn requested_field<'a, 'b>(
    host: &'b mut Host,
    lua: &'a Lua,
) -> Result<(String, Table<'a>, Option<&'b mut MusicTrack>), NativeError> {
    let name = lua.arg(2).text().filter(|name| MUSIC_FIELDS.contains(&&name[..]));
    let name = name.ok_or_else(|| unknown_field("music", lua.arg(2), MUSIC_FIELDS))?;
    let cache = lua.push_bound().table().expect("the native is bound to a table");
    Ok((name, cache, host.world.persistent.music.get_mut(cache.get("number").integer().unwrap_or(0) as u64)))
}

fn get(host: &mut Host, lua: &Lua) -> NativeResult {
    let (name, cache, track) = requested_field(host, lua)?;
    if let Some(track) = track {
        update_cache(track, cache);
    }
    return_one(cache.get(&name))
}

fn set(host: &mut Host, lua: &Lua) -> NativeResult {
    let given = lua.arg(3);
    let as_volume = volume(host, lua.arg(3));
    let (name, cache, track) = requested_field(host, lua)?;
    let number = match &name[..] {
        "name" => {
            return Err(
                misuse("is read only; call game.music to play another").with_subject("the music's name")
            );
        }
        "volume" => as_volume?,
        _ => given.named("time").non_negative()?,
    };
    cache.set(&name, lua.push_number(number));
    match track {
        Some(&mut MusicTrack { number: track, .. }) if name == "volume" => {
            host.world.persistent.music.set_volume(track, number)
        }
        Some(track) => {
            track.time = if track.looping { number % track.seconds } else { number.min(track.seconds) }
        }
        None => {}
    }
    RETURN_NOTHING
}

pub fn volume(host: &Host, given: Value) -> Result<f64, NativeError> {
    tweens::tweenable_non_negative(&host.scheduler, given.named(""))
        .map_err(|error| error.with_subject("volume"))
}
