//! Bindings for `game` and `clock`.

use super::{RETURN_NOTHING, add_properties, return_one, unknown_field};
use crate::lua::{Lua, Native, Table};
use crate::script::objects::{input, leaving, saved_games, tweens};
use crate::script::scheduler::TaskContext;
use crate::script::values::data;
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::script::values::read::Arg;
use crate::script::work::Role;
use crate::script::{Exit, Host, sandbox};
use crate::world::{Setting, Time};

pub const GLOBALS: &[Native<Host>] = &[
    Native("game.go", go),
    Native("game.pause", pause),
    Native("game.random", random),
    Native("game.quit", |host, lua| {
        leaving::leave(host, lua, Exit::Quit);
        RETURN_NOTHING
    }),
];

pub const FIELDS: [&str; 13] = [
    "time",
    "tick",
    "dt",
    "size",
    "scene",
    "paused",
    "state",
    "background",
    "speed",
    "language",
    "music_volume",
    "sound_volume",
    "fullscreen",
];

pub fn install(lua: &Lua, globals: Table) {
    static GAME: [Native<Host>; 2] = [Native("game", get), Native("game", set)];
    static CLOCK: [Native<Host>; 2] = [Native("clock", get_clock), Native("clock", set_clock)];
    add_properties(
        globals.get("game").table().expect("registering its functions made the table"),
        &GAME[0],
        &GAME[1],
        None,
    );
    let clock = lua.push_table();
    add_properties(clock, &CLOCK[0], &CLOCK[1], None);
    globals.set("clock", clock.0);
}

fn go(host: &mut Host, lua: &Lua) -> NativeResult {
    let scene = lua.named_arg(1, "the scene's name").text()?;
    let state = data::state_of(lua.push_ref(&host.state), &host.saving.start().state)?;
    host.assets.files.scene_file(&scene)?;
    leaving::leave(host, lua, Exit::Go { scene, state, load: None, site: lua.site() });
    RETURN_NOTHING
}

fn pause(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.named_arg(1, "").function()?;
    input::use_press_for_pause(&mut host.scheduler, &mut host.world);
    super::actions::start_task(
        host,
        lua,
        TaskContext { from_input: true, ..host.scheduler.context() },
        Role::Pause,
    )
}

fn random(_: &mut Host, lua: &Lua) -> NativeResult {
    lua.named_arg(1, "the stream's name").text()?;
    return_one(lua.push_native(&sandbox::NAMED_RANDOM, Some(lua.arg(1))))
}

pub fn speed(host: &Host, arg: Arg) -> Result<f64, NativeError> {
    tweens::tweenable_non_negative(&host.scheduler, arg)
        .and_then(|speed| if speed <= Time::MAX_SPEED { Ok(speed) } else { Err(arg.expected("at most 100")) })
}

fn get(host: &mut Host, lua: &Lua) -> NativeResult {
    return_one(match lua.arg(2).text().as_deref() {
        Some("time") => lua.push_number(host.world.time.played()),
        Some("tick") => lua.push_integer(host.world.time.tick as i64),
        Some("dt") => lua.push_number(host.world.time.dt),
        Some("size") => lua.push_plain(host.world.size),
        Some("scene") => lua.push_text(&host.scene),
        Some("paused") => lua.push_bool(host.world.time.paused),
        Some("fullscreen") => lua.push_bool(host.world.fullscreen),
        Some("state") => {
            host.services.has_read_state = true;
            lua.push_ref(&host.state)
        }
        Some("background") => lua.push_text(host.world.background.hex()),
        Some("speed") => lua.push_number(host.world.time.speed),
        Some("language") => {
            lua.push_optional(host.world.persistent.language.as_ref(), |name| lua.push_text(name))
        }
        Some("music_volume") => lua.push_number(host.world.persistent.music_volume),
        Some("sound_volume") => lua.push_number(host.world.persistent.sound_volume),
        _ => {
            return Err(unknown_field(
                "game",
                lua.arg(2),
                FIELDS.into_iter().chain([
                    "go", "quit", "pause", "freeze", "random", "music", "save", "load", "saves", "erase",
                ]),
            ));
        }
    })
}

fn set(host: &mut Host, lua: &Lua) -> NativeResult {
    match lua.arg(2).text().as_deref() {
        Some("paused") => {
            let was_paused = host.world.time.paused;
            host.world.time.set_paused(lua.named_arg(3, "paused").flag()?);
            if host.world.time.paused != was_paused {
                input::use_press_for_pause(&mut host.scheduler, &mut host.world);
            }
        }
        Some("speed") => host.world.time.speed = speed(host, lua.named_arg(3, "speed"))?,
        Some("language") => saved_games::choose_setting(
            host,
            lua,
            Setting::Language(lua.named_arg(3, "language").if_truthy(Arg::text)?),
        )?,
        Some("music_volume") => saved_games::choose_setting(
            host,
            lua,
            Setting::MusicVolume(tweens::tweenable_non_negative(
                &host.scheduler,
                lua.named_arg(3, "music_volume"),
            )?),
        )?,
        Some("sound_volume") => saved_games::choose_setting(
            host,
            lua,
            Setting::SoundVolume(tweens::tweenable_non_negative(
                &host.scheduler,
                lua.named_arg(3, "sound_volume"),
            )?),
        )?,
        Some("fullscreen") => saved_games::choose_setting(
            host,
            lua,
            Setting::Fullscreen(lua.named_arg(3, "fullscreen").flag()?),
        )?,
        Some("state") => host.state = lua.named_arg(3, "state").table()?.0.to_ref(),
        Some("background") => host.world.background = lua.named_arg(3, "background").color()?,
        Some(name) if FIELDS.contains(&name) => {
            return Err(misuse("is read only").with_subject(&format!("game.{name}")));
        }
        _ => return Err(unknown_field("game", lua.arg(2), FIELDS)),
    }
    RETURN_NOTHING
}

fn get_clock(host: &mut Host, lua: &Lua) -> NativeResult {
    match lua.arg(2).text().as_deref() {
        Some("time") => return_one(lua.push_number(host.world.entities.clock.time())),
        Some("scale") => return_one(lua.push_number(host.world.entities.clock.scale())),
        _ => Err(unknown_field("clock", lua.arg(2), ["time", "scale"])),
    }
}

fn set_clock(host: &mut Host, lua: &Lua) -> NativeResult {
    match lua.arg(2).text().as_deref() {
        Some("time") => host.world.set_clock(lua.named_arg(3, "time").number()?),
        Some("scale") => host.world.entities.clock.set_scale(lua.named_arg(3, "scale").number()?),
        _ => return Err(unknown_field("clock", lua.arg(2), ["time", "scale"])),
    }
    RETURN_NOTHING
}
