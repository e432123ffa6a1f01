//! Saved games: `game.save`, `game.load`, `game.saves` and `game.erase`.

use std::rc::Rc;

use super::one;
use crate::content::{File, Kind, SETTINGS};
use crate::lua::{Lua, Native, Reply};
use crate::saves::{Moment, Save};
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
    let save = Save { scene: host.scene.clone(), state: data::state_of(state)?, moment };
    tell(lua, lua.excuse(|| host.saving.save(&slot, save, &host.services.clerk)))
}

fn load(host: &mut Host, lua: &Lua) -> Answer {
    let files = &host.assets.files;
    let save = match host.saving.load(&slot(lua)?, files) {
        Ok(Some(save)) => save,
        other => return tell(lua, other.map(drop)),
    };
    let moment = save.moment.clone().filter(|it| it.opening.rate == host.world.rate && it.fits(files));
    host.leave(
        lua,
        Exit::Go { scene: save.scene.clone(), state: save.state.clone(), moment, site: lua.site() },
    );
    tell(lua, Ok(()))
}

fn saves(host: &mut Host, lua: &Lua) -> Answer {
    one(lua.push_list(host.saving.list().iter(), |entry| {
        let table = lua.push_table();
        table.set("slot", lua.push_text(&entry.slot));
        table.set("scene", lua.push_text(&entry.scene));
        table.set("state", data::push_state(lua, &entry.state));
        table.0
    }))
}

fn erase(host: &mut Host, lua: &Lua) -> Answer {
    let slot = slot(lua)?;
    tell(lua, lua.excuse(|| host.saving.erase(&slot, &host.services.clerk)))
}
