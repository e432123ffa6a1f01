//! Bindings for saved games: `game.save`, `game.load`, `game.saves` and `game.erase`.

use std::rc::Rc;

use super::return_one;
use crate::lua::{Lua, Native, Reply};
use crate::script::Host;
use crate::script::objects::saved_games;
use crate::script::values::data;
use crate::script::values::errors::{NativeError, NativeResult};
use crate::script::values::read::Arg;

pub const GLOBALS: &[Native<Host>] = &[
    Native("game.save", save),
    Native("game.load", |host, lua| return_outcome(lua, saved_games::load_game(host, lua, &slot(lua)?))),
    Native("game.saves", saves),
    Native("game.erase", erase),
];

/// Reads a slot's name. A whole number is converted to a string.
fn slot(lua: &Lua) -> Result<String, NativeError> {
    let slot = lua.named_arg(1, "the slot");
    if lua.arg(1).number().is_some() { slot.integer().map(|number| number.to_string()) } else { slot.text() }
}

/// Returns `true` to Lua, or `false` and a message.
fn return_outcome(lua: &Lua, outcome: Result<(), Rc<str>>) -> NativeResult {
    lua.push_bool(outcome.is_ok());
    let Err(message) = outcome else { return Ok(Reply::Values(1)) };
    lua.push_text(&*message);
    Ok(Reply::Values(2))
}

fn save(host: &mut Host, lua: &Lua) -> NativeResult {
    let slot = slot(lua)?;
    let [moment, scene, state] = lua.named_arg(2, "").options(["moment", "scene", "state"])?;
    let is_moment = moment.flag()?;
    let scene = scene.optional(Arg::text)?;
    if let Some(scene) = &scene {
        host.assets.files.scene_file(scene)?;
    }
    let state = state.optional(Arg::table)?.map_or_else(|| lua.push_ref(&host.state), |table| table.0);
    return_outcome(lua, saved_games::save_game(host, &slot, scene, state, is_moment)?)
}

fn saves(host: &mut Host, lua: &Lua) -> NativeResult {
    host.services.has_read_state = true;
    return_one(lua.push_list(host.saving.list().iter(), |(slot, progress)| {
        let table = lua.push_table();
        table.set("slot", lua.push_text(slot));
        table.set("scene", lua.push_text(&progress.scene));
        table.set("state", data::push_state(lua, &progress.state));
        table.0
    }))
}

fn erase(host: &mut Host, lua: &Lua) -> NativeResult {
    let slot = slot(lua)?;
    return_outcome(lua, lua.without_timeout(|| host.saving.erase(&slot, &host.services.store)))
}
