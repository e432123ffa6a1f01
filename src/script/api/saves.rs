//! Saved games: `game.save`, `game.load`, `game.saves` and `game.erase`.

use std::rc::Rc;

use super::one;
use crate::content::{File, Kind, Problem, SETTINGS};
use crate::lua::{Lua, Native, Reply};
use crate::saves::{Moment, Progress, Save};
use crate::script::values::data;
use crate::script::values::errors::{Answer, Stop};
use crate::script::values::read::Arg;
use crate::script::{Exit, Host};

pub const GLOBALS: &[Native<Host>] = &[
    Native("game.save", save),
    Native("game.load", load),
    Native("game.saves", saves),
    Native("game.erase", erase),
];

/// A whole number is the slot of that name.
fn slot(lua: &Lua) -> Result<String, Stop> {
    let slot = lua.given(1, "the slot");
    if lua.arg(1).number().is_some() { slot.whole().map(|number| number.to_string()) } else { slot.text() }
}

/// `true`, or `false` and a message.
fn tell(lua: &Lua, outcome: Result<(), Rc<str>>) -> Answer {
    lua.push_bool(outcome.is_ok());
    let Err(why) = outcome else { return Ok(Reply::Values(1)) };
    lua.push_text(&*why);
    Ok(Reply::Values(2))
}

/// It depends on the settings, on every script, and on the other files that this scene has asked for.
fn this_moment(host: &Host) -> Rc<Moment> {
    let files = &host.assets.files;
    let is_script = |name: &str| {
        name.starts_with("scripts/")
            && Kind::of(name) == Some(Kind::Script)
            && files.get(name) != File::Missing
    };
    let mut names: Vec<String> = files.origin.known().keys().cloned().collect();
    names.retain(|name| {
        name == SETTINGS || is_script(name) || host.has_used(name) || host.assets.has_asked_for(name)
    });
    Rc::new(host.saving.moment(host.world.tick, files, names))
}

fn save(host: &mut Host, lua: &Lua) -> Answer {
    let (slot, [moment, state]) = (slot(lua)?, lua.given(2, "").options(["moment", "state"])?);
    let moment = (moment.maybe(Arg::flag)? == Some(true)).then(|| this_moment(host));
    let state = state.maybe(Arg::table)?.map_or_else(|| lua.push_ref(&host.state), |table| table.0);
    let progress = Rc::new(Progress { scene: host.scene.clone(), state: data::state_of(state)? });
    let save = Save { progress, moment };
    if host.saving.resumes_to() == Some(host.world.tick) {
        let tasks = host.scheduler.frames().iter().map(|frame| frame.action);
        let above = host.scheduler.actions().with_those_above(tasks.clone().flatten());
        host.saving.note_savers(tasks.chain(above.into_iter().map(Some)));
    }
    tell(lua, lua.excuse(|| host.saving.save(&slot, save, &host.services.clerk)))
}

fn load(host: &mut Host, lua: &Lua) -> Answer {
    let save = match host.saving.load(&slot(lua)?, &host.assets.files) {
        Ok(Some(save)) if host.saving.resumes_to().is_none() => save,
        other => return tell(lua, other.map(drop)),
    };
    let (Progress { scene, state }, moment) =
        (&*save.progress, save.moment.clone().filter(|it| holds(host, it)));
    host.leave(lua, Exit::Go { scene: scene.clone(), state: state.clone(), moment, site: lua.site() });
    tell(lua, Ok(()))
}

/// Whether a moment can be played again today. If not, the author hears why.
fn holds(host: &mut Host, moment: &Moment) -> bool {
    let rate = (moment.opening.rate != host.world.rate).then_some("the rate");
    let Some(changed) = moment.changed_file(&host.assets.files).or(rate) else { return true };
    host.services.warn(Problem::new(format!(
        "{changed} has changed since this moment was saved, so its scene starts afresh"
    )));
    false
}

fn saves(host: &mut Host, lua: &Lua) -> Answer {
    one(lua.push_list(host.saving.list().iter(), |(slot, progress)| {
        let table = lua.push_table();
        table.set("slot", lua.push_text(slot));
        table.set("scene", lua.push_text(&progress.scene));
        table.set("state", data::push_state(lua, &progress.state));
        table.0
    }))
}

fn erase(host: &mut Host, lua: &Lua) -> Answer {
    let slot = slot(lua)?;
    tell(lua, lua.excuse(|| host.saving.erase(&slot, &host.services.clerk)))
}
