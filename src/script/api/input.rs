//! Bindings for `input` and `simulate`.

use super::points::point;
use super::{RETURN_NOTHING, add_properties, return_one, unknown_field};
use crate::content::Key;
use crate::lua::{Lua, Native, Table};
use crate::script::Host;
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::script::values::read::Arg;
use crate::world::{UserInput, input};

pub const GLOBALS: &[Native<Host>] = &[
    Native("input.down", |host, lua| key_state(host, lua, 0)),
    Native("input.pressed", |host, lua| key_state(host, lua, 1)),
    Native("input.released", |host, lua| key_state(host, lua, 2)),
    Native("input.direction", |host, lua| point(lua, input::input_direction(&host.world))),
    Native("simulate.press", |host, lua| simulate(host, UserInput::Press(first_key(host, lua)?))),
    Native("simulate.release", |host, lua| simulate(host, UserInput::Release(first_key(host, lua)?))),
    Native("simulate.click", click),
];

pub fn install(_: &Lua, globals: Table) {
    static GET: Native<Host> = Native("input", |host, lua| match lua.arg(2).text().as_deref() {
        Some("mouse") => point(lua, host.world.view().inverse_transform_point(host.world.controls.mouse())),
        _ => Err(unknown_field("input", lua.arg(2), ["down", "pressed", "released", "direction", "mouse"])),
    });
    static SET: Native<Host> = Native("input", |_, _| Err(misuse("is read only; simulate acts as a player")));
    add_properties(
        globals.get("input").table().expect("registering its functions made the table"),
        &GET,
        &SET,
        None,
    );
}

/// The set of keys that a key's name, or a name bound in `retake.toml`, stands for.
fn keys(host: &Host, arg: Arg) -> Result<u128, NativeError> {
    let bound = &host.settings.input;
    let known = || bound.keys().map(String::as_str).chain(Key::names().iter().copied());
    let found = arg.with_text(|name| bound.get(name).copied().or_else(|| Key::named(name).map(Key::bit)))?;
    found.ok_or_else(|| arg.unknown(&arg.value.text().unwrap_or_default(), known()))
}

/// Like `keys`, but also accepts a list of names.
pub fn key_set(host: &Host, arg: Arg) -> Result<u128, NativeError> {
    let each = |name: Arg| keys(host, name.value.named("key"));
    if arg.value.plain_table().is_none() {
        each(arg)
    } else {
        Ok(arg.list(each)?.into_iter().fold(0, |all, more| all | more))
    }
}

fn first_key(host: &Host, lua: &Lua) -> Result<Key, NativeError> {
    Key::try_from(keys(host, lua.named_arg(1, "key"))?.trailing_zeros() as u8)
        .map_err(|_| misuse("expects a name that is bound to a key, got one that has none"))
}

fn key_state(host: &Host, lua: &Lua, set_index: usize) -> NativeResult {
    return_one(
        lua.push_bool(input::key_sets(&host.world)[set_index] & keys(host, lua.named_arg(1, "key"))? != 0),
    )
}

fn simulate(host: &mut Host, user_input: UserInput) -> NativeResult {
    if host.world.controls.simulated.len() >= 10_000 {
        return Err(misuse("would be more than 10000 things for the player to do in one tick"));
    }
    host.world.controls.simulated.push(user_input);
    RETURN_NOTHING
}

fn click(host: &mut Host, lua: &Lua) -> NativeResult {
    let button = lua
        .named_arg(2, "button")
        .optional(|it| it.one_of(&[("left", Key::MOUSE_LEFT), ("right", Key::MOUSE_RIGHT)]))?;
    let point = lua.named_arg(1, "").point(&host.world)?;
    let on_screen = lua.arg(1).entity().is_some_and(|id| host.world.entities.is_on_hud(id));
    let point = if on_screen { host.world.view().inverse_transform_point(point) } else { point };
    simulate(host, UserInput::Click(button.unwrap_or(Key::MOUSE_LEFT), point))
}
