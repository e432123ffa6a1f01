//! Bindings for `simulate`.

use super::{RETURN_NOTHING, input};
use crate::content::{Key, MAX_PLAYERS, Player};
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::script::values::read::Arg;
use crate::world::UserInput;
use crate::world::input::Side;

pub const GLOBALS: &[Native<Host>] = &[
    Native("simulate.press", |host, lua| simulate(host, UserInput::Press(key(host, lua)?))),
    Native("simulate.release", |host, lua| simulate(host, UserInput::Release(key(host, lua)?))),
    Native("simulate.click", click),
    Native("simulate.stick", stick),
];

const MAX_INPUTS_PER_TICK: usize = 10_000;

fn simulate(host: &mut Host, user_input: UserInput) -> NativeResult {
    if host.world.controls.simulated.len() >= MAX_INPUTS_PER_TICK {
        return Err(misuse(format!(
            "would be more than {MAX_INPUTS_PER_TICK} things for the player to do in one tick"
        )));
    }
    host.world.controls.simulated.push(user_input);
    RETURN_NOTHING
}

/// Reads the option `pad`, as the player who has that pad.
fn pad_option(options: Arg) -> Result<Option<Player>, NativeError> {
    let [pad] = options.options(["pad"])?;
    pad.optional(|pad| {
        let player = pad.integer().ok().and_then(Player::numbered);
        player.ok_or_else(|| pad.expected(&format!("a number from 1 to {MAX_PLAYERS}")))
    })
}

/// Returns one of the keys that the first argument names. With the option `pad`, that is the pad's button if the
/// name has one.
fn key(host: &Host, lua: &Lua) -> Result<Key, NativeError> {
    let name = lua.named_arg(1, "key");
    let player = pad_option(lua.named_arg(2, ""))?.unwrap_or(Player::ANY);
    let own = input::keys(host, player, name)?;
    let anyones = input::keys(host, Player::ANY, name)?;
    let on_pad = own.iter().find(|key| player.pad().is_some() && key.pad() == player.pad());
    let first = on_pad.or_else(|| own.iter().chain(anyones.iter()).next());
    first.ok_or_else(|| misuse("expects a name that is bound to a key, got one that has none"))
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

fn stick(host: &mut Host, lua: &Lua) -> NativeResult {
    let options = lua.named_arg(3, "");
    let tilt = lua.named_arg(2, "the tilt").point(&host.world)?;
    let side = lua.named_arg(1, "side").one_of(&Side::NAMES)?;
    let pad = pad_option(options)?.and_then(Player::pad).unwrap_or(0);
    simulate(host, UserInput::Stick(pad, side, tilt))
}
