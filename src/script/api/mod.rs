//! The Lua bindings, one file per topic. They translate arguments and results, and contain no game rules.

mod actions;
mod behavior;
mod bodies;
mod camera;
mod dialogue;
mod effects;
mod entity;
mod events;
mod extensions;
mod fast_paths;
mod game;
mod input;
mod map;
mod motions;
mod moves;
mod parallax;
mod paths;
mod points;
mod saves;
mod show;
mod simulate;
mod sound;
mod space;
mod spawn;
#[cfg(test)]
mod stubs_test;
mod test;
mod tiles;
mod time;
mod tween;

pub use test::install_testing;

use super::Host;
use super::objects::{EFFECTS, Field};
use super::sandbox::register;
use crate::content::did_you_mean;
use crate::lua::{Kind, Lua, Native, Reply, Table, Value};
use crate::script::values::errors::{NativeError, NativeResult, misuse_with};

static GLOBALS: &[&[Native<Host>]] = &[
    actions::GLOBALS,
    behavior::GLOBALS,
    bodies::GLOBALS,
    dialogue::GLOBALS,
    events::GLOBALS,
    game::GLOBALS,
    input::GLOBALS,
    map::GLOBALS,
    motions::GLOBALS,
    parallax::GLOBALS,
    paths::GLOBALS,
    points::GLOBALS,
    saves::GLOBALS,
    show::GLOBALS,
    simulate::GLOBALS,
    sound::GLOBALS,
    space::GLOBALS,
    spawn::GLOBALS,
    tiles::GLOBALS,
    time::GLOBALS,
    tween::GLOBALS,
];

/// One of Retake's types as Lua sees it.
struct Class {
    kind: Kind,
    name: &'static str,
    methods: &'static [&'static [Native<Host>]],
    /// The fields that the class's `__index` computes itself.
    #[cfg_attr(not(test), expect(dead_code, reason = "the stubs are checked against it"))]
    fields: &'static [&'static str],
    /// Each metamethod is bound to the table of methods.
    metamethods: &'static [(&'static str, Native<Host>)],
}

static CLASSES: [&Class; 8] = [
    &entity::CLASS,
    &points::CLASS,
    &actions::CLASS,
    &paths::CLASS,
    &motions::TIMER,
    &motions::MOTION,
    &behavior::BEHAVIOR,
    &behavior::CUTSCENE,
];

/// Returns the value on top of the stack to Lua. The caller pushes that value in the argument expression.
#[inline]
fn return_one(_pushed: Value) -> NativeResult {
    Ok(Reply::Values(1))
}

const RETURN_NOTHING: NativeResult = Ok(Reply::Values(0));

fn unknown_field<S: AsRef<str>>(owner: &str, key: Value, known: impl IntoIterator<Item = S>) -> NativeError {
    let name = key.text().unwrap_or_else(|| super::values::read::describe(key));
    misuse_with(format!("has no field \"{name}\""), did_you_mean(&name, "fields", known)).with_subject(owner)
}

impl Class {
    /// The fallback of an `__index`. Returns the method that the key names, or nil, so that scripts may probe any
    /// value.
    #[inline(always)]
    fn method(lua: &Lua) -> NativeResult {
        return_one(lua.push_bound().table().expect("an __index is bound to its methods").get_at(lua.arg(2)))
    }
}

/// Gives a table computed fields, which the natives `get` and `set` handle. Both natives are bound to `bound`.
fn add_properties(
    table: Table,
    get: &'static Native<Host>,
    set: &'static Native<Host>,
    bound: Option<Value>,
) {
    let lua = table.0.lua;
    lua.scope(|| {
        let meta = lua.push_table();
        meta.set("__index", lua.push_native(get, bound));
        meta.set("__newindex", lua.push_native(set, bound));
        meta.set("__metatable", lua.push_bool(false));
        table.set_metatable(Some(meta));
    });
}

/// Makes a module that `require` finds by `name`. Each native is named like `dialogue.style`.
fn add_module(host: &Host, lua: &Lua, name: &str, natives: &'static [Native<Host>]) {
    lua.scope(|| {
        let module = lua.push_table();
        for native in natives {
            module.set(
                native.0.split_once('.').map_or(native.0, |(_, field)| field),
                lua.push_native(native, None),
            );
        }
        lua.push_ref(&host.bundled).table().expect("`bundled` is a table").set(name, module.0);
    });
}

/// Installs the whole script API.
pub fn install(host: &mut Host, lua: &Lua) {
    lua.scope(|| super::sandbox::install(host, lua));
    GLOBALS.iter().for_each(|natives| register(lua, natives));
    let globals = lua.push_globals();
    for class in CLASSES {
        lua.scope(|| {
            let meta = lua.define(class.kind, class.name);
            let methods = lua.push_table();
            class.methods.iter().copied().flatten().for_each(|native| {
                lua.scope(|| methods.set(native.0, fast_paths::push_method(lua, class.kind, native)))
            });
            lua.set_methods(class.kind, methods);
            for (event, native) in class.metamethods {
                meta.set(event, lua.push_native(native, Some(methods.0)));
            }
            if class.kind == Kind::ENTITY {
                extensions::install(host.services.extensions(), lua, globals, methods);
            }
        });
    }
    fast_paths::install(lua, globals);
    camera::install(host, lua, globals);
    dialogue::install(host, lua);
    add_module(host, lua, EFFECTS, effects::MODULE);
    game::install(lua, globals);
    input::install(lua, globals);
    tween::install(lua, globals);
}

/// Retake's names for what Lua's errors call a "global", a "method" or a "field".
pub fn names(role: &str) -> Vec<&'static str> {
    let globals = GLOBALS.iter().copied().flatten().map(|native| native.0);
    let methods =
        CLASSES.iter().flat_map(|class| class.methods).copied().chain([camera::METHODS, tiles::METHODS]);
    match role {
        "global" => {
            globals.filter_map(|name| name.split('.').next()).chain(["camera", "clock", "ease"]).collect()
        }
        "method" => methods.flatten().map(|native| native.0).collect(),
        "field" => globals
            .chain(
                [dialogue::MODULE, effects::MODULE, input::PER_PLAYER]
                    .into_iter()
                    .flatten()
                    .map(|native| native.0),
            )
            .filter_map(|name| Some(name.split_once('.')?.1))
            .chain(Field::ALL.iter().map(|it| it.name()))
            .collect(),
        _ => Vec::new(),
    }
}
