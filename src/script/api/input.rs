//! Bindings for `input` and for the tables of `input.player`.

use std::rc::Rc;

use super::points::point;
use super::{RETURN_NOTHING, add_properties, return_one, unknown_field};
use crate::content::{Key, KeySet, MAX_PLAYERS, Player};
use crate::lua::{Lua, Native, Table};
use crate::script::Host;
use crate::script::objects::{input, saved_games};
use crate::script::values::errors::{NativeError, NativeResult, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::world::input::{Rumble, Side, queries};
use crate::world::{KeyMap, Setting};

pub const GLOBALS: &[Native<Host>] =
    &[Native("input.player", player_table), Native("input.capture", capture)];

/// What both `input` and a player's table have. For a player, each is bound to the player's number.
pub const PER_PLAYER: &[Native<Host>] = &[
    Native("input.down", |host, lua| {
        return_one(lua.push_bool(queries::keys_down(&host.world).intersects(only_key(host, lua)?)))
    }),
    Native("input.pressed", |host, lua| {
        let keys = only_key(host, lua)?;
        return_one(lua.push_bool(input::was_pressed(&mut host.scheduler, &host.world, keys)))
    }),
    Native("input.released", |host, lua| {
        let edges = input::visible_edges(&host.scheduler, &host.world);
        return_one(lua.push_bool(queries::was_released(&host.world, edges, only_key(host, lua)?)))
    }),
    Native("input.direction", |host, lua| point(lua, queries::direction(&host.world, player(lua, 0)?))),
    Native("input.aim", |host, lua| point(lua, queries::aim(&host.world, player(lua, 0)?))),
    Native("input.trigger", |host, lua| {
        let player = player(lua, 1)?;
        return_one(lua.push_number(queries::trigger(
            &host.world,
            player,
            lua.named_arg(1, "side").one_of(&Side::NAMES)?,
        )))
    }),
    Native("input.rumble", rumble),
    Native("input.bind", bind),
    Native("input.keys", list_keys),
];

pub const FIELDS: [&str; 2] = ["mouse", "connected"];

const MAX_BOUND_NAMES: usize = 1000;

pub fn install(lua: &Lua, globals: Table) {
    add_fields(
        lua,
        globals.get("input").table().expect("registering its functions made the table"),
        Player::ANY,
    );
}

fn add_fields(lua: &Lua, table: Table, player: Player) {
    static GET: Native<Host> = Native("input", get);
    static SET: Native<Host> = Native("input", |_, _| Err(misuse("is read only; simulate acts as a player")));
    lua.scope(|| {
        let number = lua.push_integer(player.number() as i64);
        for native in PER_PLAYER {
            lua.scope(|| {
                table.set(native.0.trim_start_matches("input."), lua.push_native(native, Some(number)))
            });
        }
        add_properties(table, &GET, &SET, Some(number));
    });
}

fn get(host: &mut Host, lua: &Lua) -> NativeResult {
    match lua.arg(2).text().as_deref() {
        Some("mouse") => point(lua, host.world.view().inverse_transform_point(host.world.controls.mouse())),
        Some("connected") => return_one(lua.push_bool(queries::is_connected(&host.world, player(lua, 2)?))),
        _ => {
            let globals = if player(lua, 2)?.number() == Player::ANY.number() { GLOBALS } else { &[] };
            let functions =
                PER_PLAYER.iter().chain(globals).map(|native| native.0.trim_start_matches("input."));
            Err(unknown_field("input", lua.arg(2), functions.chain(FIELDS)))
        }
    }
}

/// Fails if the running native was given more than `count` arguments.
#[inline]
fn at_most(lua: &Lua, count: i32) -> Result<(), NativeError> {
    if (count + 1..=lua.top()).all(|index| lua.arg(index).is_nil()) {
        return Ok(());
    }
    let help = match lua.arg(1).table() {
        Some(_) => "call it with a dot, not a colon.",
        None => {
            "for one player's keys, use input.player(n). For several keys, give them a name under [input]."
        }
    };
    let plural = if count == 1 { "" } else { "s" };
    Err(misuse_with(format!("expects {count} argument{plural}, got {}", lua.top()), help.to_owned()))
}

/// Returns the player that the running native is bound to, and checks that it has at most `count` arguments.
#[inline]
fn player(lua: &Lua, count: i32) -> Result<Player, NativeError> {
    at_most(lua, count)?;
    Ok(lua.scope(|| lua.push_bound().integer()).and_then(Player::numbered).unwrap_or(Player::ANY))
}

fn unknown_key(key_map: &KeyMap, arg: Arg) -> NativeError {
    arg.unknown(&arg.value.text().unwrap_or_default(), key_map.names())
}

/// The keys that a key's name, or a bound name, stands for.
#[inline]
pub fn keys(host: &Host, player: Player, arg: Arg) -> Result<KeySet, NativeError> {
    let key_map = &*host.world.controls.key_map;
    arg.with_text(|name| key_map.set(player, name))?.ok_or_else(|| unknown_key(key_map, arg))
}

#[inline]
fn only_key(host: &Host, lua: &Lua) -> Result<KeySet, NativeError> {
    keys(host, player(lua, 1)?, lua.named_arg(1, "key"))
}

/// Calls `read` for one name, or for each name in a list.
fn one_or_list<T>(arg: Arg, read: impl Fn(Arg) -> Result<T, NativeError>) -> Result<Vec<T>, NativeError> {
    let each = |name: Arg| read(name.value.named("key"));
    if arg.value.plain_table().is_none() { Ok(vec![each(arg)?]) } else { arg.list(each) }
}

/// Reads a name or a list of names, and checks that each stands for keys.
pub fn key_names(host: &Host, arg: Arg) -> Result<Vec<Rc<str>>, NativeError> {
    one_or_list(arg, |name| keys(host, Player::ANY, name).and_then(|_| Ok(name.text()?.into())))
}

fn player_table(host: &mut Host, lua: &Lua) -> NativeResult {
    at_most(lua, 1)?;
    let number = lua.named_arg(1, "");
    let player = number.integer().ok().and_then(Player::numbered);
    let player = player.ok_or_else(|| number.expected(&format!("a number from 1 to {MAX_PLAYERS}")))?;
    let bundled = lua.push_ref(&host.bundled).table().expect("`bundled` is a table");
    let key = format!("player {}", player.number());
    if bundled.get(&key).is_nil() {
        let table = lua.push_table();
        add_fields(lua, table, player);
        bundled.set(&key, table.0);
    }
    return_one(bundled.get(&key))
}

fn capture(host: &mut Host, lua: &Lua) -> NativeResult {
    at_most(lua, 0)?;
    let id = input::start_capture(&mut host.scheduler, &mut host.world)?;
    host.scheduler.push_handle(lua, id);
    return_one(lua.last())
}

fn rumble(host: &mut Host, lua: &Lua) -> NativeResult {
    let player = player(lua, 2)?;
    let strength = lua.named_arg(1, "the strength").non_negative()?.min(1.0);
    let until = host.world.time.elapsed() + lua.named_arg(2, "the seconds").non_negative_or_huge()?;
    host.world.controls.rumbles[queries::pads_of(player)].fill(Rumble { strength, until });
    RETURN_NOTHING
}

fn bind(host: &mut Host, lua: &Lua) -> NativeResult {
    let player = player(lua, 2)?;
    let name = lua.named_arg(1, "the name").display_text()?;
    let physical = |key: Arg| {
        let name = key.text()?;
        Key::named(&name).ok_or_else(|| key.unknown(&name, Key::names()))
    };
    let mut bindings = host.world.persistent.bindings.clone();
    match lua.named_arg(2, "").optional(|keys| one_or_list(keys, physical))? {
        Some(listed) => {
            let mut unseen = !KeySet::EMPTY;
            bindings.set(player, &name, listed.into_iter().filter(|key| unseen.remove(*key)).collect());
        }
        None if KeyMap::has_default(&host.settings.input, &name) => {
            drop(bindings.0.remove(&(player, name.to_string())))
        }
        None => bindings.set(player, &name, Vec::new()),
    }
    if bindings.0.len() > MAX_BOUND_NAMES {
        return Err(misuse(format!("would bind more than {MAX_BOUND_NAMES} names")));
    }
    host.objects.modules.note_effect();
    if bindings != host.world.persistent.bindings {
        saved_games::choose_setting(host, lua, Setting::Bindings(bindings))?;
    }
    RETURN_NOTHING
}

fn list_keys(host: &mut Host, lua: &Lua) -> NativeResult {
    let player = player(lua, 1)?;
    let name = lua.named_arg(1, "key");
    let key_map = &host.world.controls.key_map;
    let keys = key_map.list(player, &name.text()?).ok_or_else(|| unknown_key(key_map, name))?;
    return_one(lua.push_list(keys, |key| lua.push_text(key.name())))
}
