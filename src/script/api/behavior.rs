//! Bindings for `behavior`, `cutscene` and `play`.

use super::{Class, input, return_one};
use crate::content::did_you_mean;
use crate::lua::{Kind, Lua, Native, Table, Value};
use crate::script::Host;
use crate::script::objects::{Behavior, Cutscene, Functions, cutscenes, state_names};
use crate::script::values::errors::{NativeError, NativeResult, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::world::CutsceneOptions;

pub const GLOBALS: &[Native<Host>] =
    &[Native("behavior", define), Native("cutscene", cutscene), Native("play", play)];

pub static BEHAVIOR: Class =
    Class { kind: Kind::BEHAVIOR, name: "behavior", methods: &[], fields: &[], metamethods: &[] };
pub static CUTSCENE: Class =
    Class { kind: Kind::CUTSCENE, name: "cutscene", methods: &[], fields: &[], metamethods: &[] };

/// Pushes a copy of a table, so that the script cannot change it afterwards.
fn push_checked_copy<'a>(
    arg: Arg<'a>,
    mut check: impl FnMut(Value, Value) -> Result<(), NativeError>,
) -> Result<Table<'a>, NativeError> {
    let original = arg.table()?;
    let copy = arg.value.lua.push_table();
    original.try_for_each(|key, value| check(key, value).map(|()| copy.set_at(key, value)))?;
    Ok(copy)
}

fn define(host: &mut Host, lua: &Lua) -> NativeResult {
    if lua.arg(1).is_function() {
        let options = lua.push_table();
        let states = lua.push_table();
        states.set("main", lua.arg(1));
        options.set("states", states.0);
        lua.arg(1).replace_with(options.0);
    }
    lua.named_arg(1, "").table().map_err(|_| lua.named_arg(1, "").expected("a table or a function"))?;
    let [defaults, start, initial, states, on, update] =
        lua.named_arg(1, "").options(["defaults", "start", "initial", "states", "on", "update"])?;
    let definition = lua.push_table();
    let mut all_functions = Functions::default();
    for (name, function) in [("start", start), ("update", update)] {
        if let Some(function) = function.optional(Arg::function)? {
            all_functions.add(function);
            definition.set(name, function)
        }
    }
    for (name, functions) in [("states", states), ("on", on)] {
        let check = |key: Value, value: Value| {
            all_functions.add(value.named(&format!("{name}.{}", key.named(name).text()?)).function()?);
            Ok(())
        };
        if let Some(copy) = functions.optional(|it| push_checked_copy(it, check))? {
            definition.set(name, copy.0);
        }
    }
    if let Some(copy) = defaults.optional(|it| push_checked_copy(it, |_, _| Ok(())))? {
        definition.set("defaults", copy.0);
    }

    let names = state_names(definition.get("states").table());
    match (initial.optional(Arg::text)?, &names[..]) {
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
    lua.push_plain(Behavior { identity: host.objects.identities.identity(&host.assets, all_functions) })
        .set_user_value(definition.0);
    return_one(lua.last())
}

const DEFAULT_OPTIONS: CutsceneOptions = CutsceneOptions { has_bars: true, is_skippable: true };

fn cutscene(host: &mut Host, lua: &Lua) -> NativeResult {
    let function = lua.named_arg(1, "").function()?;
    let [bars, skippable, keys] = lua.named_arg(2, "").options(["bars", "skippable", "keys"])?;
    let has_bars = bars.optional(Arg::flag)?.unwrap_or(true);
    let is_skippable = skippable.optional(Arg::flag)?.unwrap_or(true);
    let key_list =
        keys.if_truthy(|it| input::key_names(host, it))?.map(|it| host.objects.cutscenes.key_list(it));
    lua.push_plain(Cutscene { options: CutsceneOptions { has_bars, is_skippable }, key_list })
        .set_user_value(function);
    return_one(lua.last())
}

fn play(host: &mut Host, lua: &Lua) -> NativeResult {
    if lua.arg(1).is_function() {
        lua.scope(|| {
            lua.push_plain(Cutscene { options: DEFAULT_OPTIONS, key_list: None }).set_user_value(lua.arg(1));
            lua.arg(1).replace_with(lua.last());
        });
    }
    let cutscene =
        lua.arg(1).plain().ok_or_else(|| lua.named_arg(1, "").expected("what cutscene(function) returns"))?;
    cutscenes::play(host, lua, cutscene)?;
    return_one(lua.last())
}
