//! Speech, choices, sounds, fades and animations.

use super::one;
use crate::action::Reason;
use crate::content::Color;
use crate::lua::{Lua, Native};
use crate::motion::Looping;
use crate::script::Host;
use crate::script::values::errors::{Answer, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::world::{Animation, Show, World};

pub const GLOBALS: &[Native<Host>] =
    &[Native("choose", choose), Native("sound", sound), Native("fade", fade)];
pub const METHODS: &[Native<Host>] = &[Native("say", say), Native("animate", animate)];

const MOST_OPTIONS: i64 = 100;

fn say(host: &mut Host, lua: &Lua) -> Answer {
    let (speaker, text, [duration]) =
        (lua.this_entity()?, lua.given(2, "").words()?, lua.given(3, "").options(["duration"])?);
    let seconds = duration.maybe(Arg::extent)?.unwrap_or_else(|| World::reading_time(&text));
    let prompt = host.task_context().cutscene.then(|| host.world.cues.next_prompt());
    host.cue_on(lua, speaker, Show::Speech { speaker, text, prompt }, seconds)
}

fn animate(host: &mut Host, lua: &Lua) -> Answer {
    let (entity, name, [looping]) =
        (lua.this_entity()?, lua.given(2, "the tag").text()?, lua.given(3, "").options(["loop"])?);
    let looping = looping.maybe(|it| it.one_of(&Looping::NAMES))?.unwrap_or(Looping::Once);
    let no_sprite = || {
        misuse_with(
            "expects an entity with a sprite",
            "set sprite to an Aseprite file or its JSON export.".to_owned(),
        )
    };
    let sheet = host.world.entities[entity].sheet().ok_or_else(no_sprite)?;
    let tag = sheet
        .tag(&name)
        .ok_or_else(|| lua.given(2, "tag").unknown(&name, sheet.tags.iter().map(|tag| &tag.name)))?;
    let frames = Animation::frames(sheet, tag, looping);
    let seconds =
        if looping == Looping::Once { sheet.seconds(frames.iter().copied()) } else { f64::INFINITY };
    host.cue_on(lua, entity, Show::Animation { entity, frames }, seconds)
}

fn choose(host: &mut Host, lua: &Lua) -> Answer {
    let (list, mut count) = (lua.given(1, "").table()?, 0);
    // An option that is nil, as `has_key and "Open"` may be, leaves a hole.
    list.each(|key, _| {
        key.called("an option's position").whole().map(|position| count = count.max(position))
    })?;
    if count > MOST_OPTIONS {
        return Err(misuse(format!("expects at most {MOST_OPTIONS} options, got {count}")));
    }
    let options: Vec<_> = (1..=count)
        .map(|position| list.item(position).called("an option").unless_off(Arg::words))
        .collect::<Result<_, _>>()?;
    if options.iter().all(Option::is_none) {
        return Err(misuse("expects at least one option to offer, got none"));
    }
    let (owner, prompt) = (host.owner(), host.world.cues.next_prompt());
    host.start_cue(lua, owner, Show::Choice { options, prompt }, f64::INFINITY, host.world.paused)?;
    one(lua.last())
}

fn sound(host: &mut Host, lua: &Lua) -> Answer {
    let [volume, looping] = lua.given(2, "").options(["volume", "loop"])?;
    let volume = volume.maybe(Arg::amount)?.unwrap_or(1.0);
    let looping = looping.flag().or_else(|_| looping.one_of(&[("once", false), ("repeat", true)]))?;
    let (file, seconds) = host.assets.sound(&lua.given(1, "").text()?)?;
    host.start_cue(
        lua,
        None,
        Show::Sound { file: file.into(), volume, looping },
        if looping { f64::INFINITY } else { seconds },
        false,
    )?;
    one(lua.last())
}

fn fade(host: &mut Host, lua: &Lua) -> Answer {
    let (to, seconds) =
        (lua.given(1, "").unless_off(Arg::color)?, lua.given(2, "the seconds").maybe(Arg::amount)?);
    let running = host
        .world
        .cues
        .iter()
        .find(|(_, cue)| matches!(cue.show, Show::Fade { .. }))
        .map(|(_, cue)| cue.action);
    if let Some(old) = running {
        host.end(lua, old, Reason::Interrupted);
    }
    // Fading from or to nothing changes only how much shows through.
    let now = host.world.cues.veil();
    let to: Color = to.unwrap_or(now.faded(0.0));
    let from = if now.0[3] == 0.0 { to.faded(0.0) } else { now };
    host.start_cue(lua, None, Show::Fade { from, to }, seconds.unwrap_or(0.5), false)?;
    one(lua.last())
}
