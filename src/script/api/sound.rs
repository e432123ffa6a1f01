//! `sound` and `game.music`.

use super::{NOTHING, add_properties, one, unknown_field};
use crate::action::ActionId;
use crate::lua::{Lua, Native, Table, Value};
use crate::script::Host;
use crate::script::objects::{moves, tool_notes, tweens};
use crate::script::scheduler::Work;
use crate::script::values::errors::{Answer, Stop, misuse};
use crate::script::values::read::Arg;
use crate::script::work::Activity;
use crate::world::{Cue, CueKind, MusicTrack, Sound};

pub const GLOBALS: &[Native<Host>] = &[Native("sound", sound), Native("game.music", music)];
pub const MUSIC_FIELDS: [&str; 3] = ["name", "time", "volume"];

/// Seconds that one tune takes to give way to the next, unless a script says.
const CROSS_FADE: f64 = 1.0;

fn loops(arg: Arg) -> Result<bool, Stop> {
    arg.flag().or_else(|_| arg.one_of(&[("once", false), ("repeat", true)]))
}

fn sound(host: &mut Host, lua: &Lua) -> Answer {
    let [volume, looping, pitch, from] = lua.given(2, "").options(["volume", "loop", "pitch", "from"])?;
    let volume = volume.maybe(Arg::amount)?.unwrap_or(1.0);
    let looping = loops(looping)?;
    let within = |it: Arg| {
        it.number()
            .ok()
            .filter(|it| (0.01..=100.0).contains(it))
            .ok_or_else(|| it.expected("a number from 0.01 to 100"))
    };
    let pitch = pitch.maybe(within)?.unwrap_or(1.0);
    let from = from.maybe(Arg::amount)?.unwrap_or(0.0);
    let (file, length) = host.assets.sound(&lua.given(1, "").text()?)?;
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
    handle.hold(lua.push_number(volume));
    one(handle.push())
}

/// For the handle of a sound, which may have ended.
pub fn set_volume(host: &mut Host, handle: Value, action: ActionId, volume: f64) {
    handle.hold(handle.lua.push_number(volume));
    if let Some(&mut Work::Activity(Activity::Cue(cue))) = host.scheduler.work(action)
        && let Some(Cue { kind: CueKind::Sound(sound), .. }) = host.world.cues.get_mut(cue)
    {
        sound.volume = volume;
    }
}

fn music(host: &mut Host, lua: &Lua) -> Answer {
    let name = lua.given(1, "the name").unless_off(Arg::text)?;
    let options = lua.given(2, "");
    let [volume, fade, looping] = options.options(["volume", "fade", "loop"])?;
    let volume = volume.maybe(Arg::amount)?.unwrap_or(1.0);
    let looping = looping.maybe(loops)?.unwrap_or(true);
    let is_silent = host.world.persistent.music.tracks.is_empty();
    let fade = fade.maybe(Arg::amount)?.unwrap_or(if is_silent { 0.0 } else { CROSS_FADE });
    host.objects.modules.note_effect();
    let Some(name) = name else {
        host.world.persistent.music.fade_out(fade);
        tool_notes::note_music(&host.scheduler, &host.world, &mut host.services, lua, None, fade);
        return one(lua.push_nil());
    };
    let (file, seconds) = host.assets.sound(&name)?;
    if host.world.persistent.music.playing().is_none_or(|tune| *tune.file != *file) {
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
                volume,
                time: 0.0,
                fade_level: 0.0,
                fade_rate: 0.0,
            },
            fade,
        );
    }
    host.world.cues.has_played_sound = true;
    one(push_handle(host, lua))
}

/// That of the tune that plays. It is bound to a table of what is last known of that tune.
fn push_handle<'a>(host: &Host, lua: &'a Lua) -> Value<'a> {
    static FIELD: [Native<Host>; 2] = [Native("music", get), Native("music", set)];
    let Some(tune) = host.world.persistent.music.playing() else { return lua.push_nil() };
    let bundled = lua.push_ref(&host.bundled).table().expect("it is made a table");
    if bundled.get("tune").integer() != Some(tune.number as i64) {
        let handle = lua.push_table();
        let known = lua.push_table();
        known.set("number", lua.push_integer(tune.number as i64));
        note(tune, known);
        add_properties(handle, &FIELD[0], &FIELD[1], Some(known.0));
        bundled.set("tune", known.get("number"));
        bundled.set("music", handle.0);
    }
    bundled.get("music")
}

fn note(tune: &MusicTrack, known: Table) {
    let lua = known.0.lua;
    known.set("name", lua.push_text(&*tune.name));
    known.set("time", lua.push_number(tune.time));
    known.set("volume", lua.push_number(tune.volume));
}

/// The field that is asked for, what is known of the tune, and the tune itself while it is heard.
fn asked<'a, 'b>(
    host: &'b mut Host,
    lua: &'a Lua,
) -> Result<(String, Table<'a>, Option<&'b mut MusicTrack>), Stop> {
    let name = lua.arg(2).text().filter(|name| MUSIC_FIELDS.contains(&&name[..]));
    let name = name.ok_or_else(|| unknown_field("music", lua.arg(2), MUSIC_FIELDS))?;
    let known = lua.push_bound().table().expect("it is bound to a table");
    Ok((name, known, host.world.persistent.music.get_mut(known.get("number").integer().unwrap_or(0) as u64)))
}

fn get(host: &mut Host, lua: &Lua) -> Answer {
    let (name, known, tune) = asked(host, lua)?;
    if let Some(tune) = tune {
        note(tune, known);
    }
    one(known.get(&name))
}

fn set(host: &mut Host, lua: &Lua) -> Answer {
    let given = lua.arg(3);
    let as_volume = volume(host, lua.arg(3));
    let (name, known, tune) = asked(host, lua)?;
    let number = match &name[..] {
        "name" => {
            return Err(misuse("is read only; call game.music to play another").about("the music's name"));
        }
        "volume" => as_volume?,
        _ => given.called("time").amount()?,
    };
    known.set(&name, lua.push_number(number));
    match tune {
        Some(tune) if name == "volume" => tune.volume = number,
        Some(tune) => tune.time = if tune.looping { number % tune.seconds } else { number.min(tune.seconds) },
        None => {}
    }
    NOTHING
}

pub fn volume(host: &Host, given: Value) -> Result<f64, Stop> {
    tweens::tweenable_amount(&host.scheduler, given.called("")).map_err(|stop| stop.about("volume"))
}
