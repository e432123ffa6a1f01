//! `behavior`, `cutscene` and `play`.

use super::{Class, one};
use crate::content::did_you_mean;
use crate::script::Host;
use crate::script::behaviors::{Behavior, state_names};
use crate::script::cutscenes::Cutscene;
use crate::script::errors::{misuse, misuse_with};
use crate::script::modules::text_hash;
use crate::script::raw::{Answer, Kind, Lua, Native, Stop, Table, Value};
use crate::script::read::Arg;

pub const GLOBALS: &[Native] =
    &[Native("behavior", define), Native("cutscene", cutscene), Native("play", play)];

pub static BEHAVIOR: Class =
    Class { kind: Kind::Behavior, name: "behavior", methods: &[], fields: &[], metamethods: &[] };
pub static CUTSCENE: Class =
    Class { kind: Kind::Cutscene, name: "cutscene", methods: &[], fields: &[], metamethods: &[] };

pub fn behavior(arg: Arg) -> Result<Value, Stop> {
    if arg.value.is(Kind::Behavior) {
        Ok(arg.value)
    } else {
        Err(arg.expected("what behavior { … } returns"))
    }
}

/// Pushes a copy of a table, so that the script cannot change it afterwards.
fn copied<'a>(
    arg: Arg<'a>,
    mut check: impl FnMut(Value, Value) -> Result<(), Stop>,
) -> Result<Table<'a>, Stop> {
    let (original, copy) = (arg.table()?, arg.value.lua.push_table());
    original.each(|key, value| check(key, value).map(|()| copy.set_at(key, value)))?;
    Ok(copy)
}

fn define(host: &mut Host, lua: &Lua) -> Answer {
    if lua.arg(1).is_function() {
        let (options, states) = (lua.push_table(), lua.push_table());
        states.set("main", lua.arg(1));
        options.set("states", states.0);
        lua.arg(1).replace_with(options.0);
    }
    lua.given(1, "").table().map_err(|_| lua.given(1, "").expected("a table or a function"))?;
    let [defaults, start, initial, states, on, update] =
        lua.given(1, "").options(["defaults", "start", "initial", "states", "on", "update"])?;
    // An inline behavior has no name, so its functions' text stands for it.
    let (definition, mut identity) = (lua.push_table(), 0u64);
    let mut note = |function: Value| {
        if let Some(place) = function.definition() {
            let text = *host
                .behaviors
                .texts
                .entry(place)
                .or_insert_with_key(|place| text_hash(place, &host.assets.files));
            identity = identity.rotate_left(7) ^ text;
        }
    };
    for (name, function) in [("start", start), ("update", update)] {
        if let Some(function) = function.maybe(Arg::function)? {
            note(function);
            definition.set(name, function)
        }
    }
    for (name, functions) in [("states", states), ("on", on)] {
        let each = |key: Value, value: Value| {
            let _: () = note(value.called(&format!("{name}.{}", key.called(name).text()?)).function()?);
            Ok(())
        };
        if let Some(copy) = functions.maybe(|it| copied(it, each))? {
            definition.set(name, copy.0);
        }
    }
    if let Some(copy) = defaults.maybe(|it| copied(it, |_, _| Ok(())))? {
        definition.set("defaults", copy.0);
    }

    let names = state_names(definition.get("states").table());
    match (initial.maybe(Arg::text)?, &names[..]) {
        (Some(name), _) if !names.contains(&name) => {
            return Err(misuse_with(
                format!("has no state \"{name}\" to be its initial one"),
                did_you_mean(&name, "states", &names),
            ));
        }
        (Some(ref name), _) | (None, &[ref name]) => definition.set("initial", lua.push_text(name)),
        (None, []) => {}
        (None, _) => {
            return Err(misuse(format!("expects initial to name one of its states: {}", names.join(", "))));
        }
    }
    if let Some(site) = lua.site() {
        definition.set("site", lua.push_text(format!("{}:{}", site.file, site.line)));
    }
    lua.push_plain(Behavior { identity }).hold(definition.0);
    one(lua.last())
}

fn cutscene(_: &mut Host, lua: &Lua) -> Answer {
    let function = lua.given(1, "").function()?;
    lua.push_plain(Cutscene).hold(function);
    one(lua.last())
}

fn play(host: &mut Host, lua: &Lua) -> Answer {
    if lua.arg(1).is_function() {
        lua.scope(|| cutscene(host, lua).map(|_| lua.arg(1).replace_with(lua.last())))?;
    }
    if !lua.arg(1).is(Kind::Cutscene) {
        return Err(lua.given(1, "").expected("what cutscene(function) returns"));
    }
    host.play(lua)?;
    one(lua.last())
}
