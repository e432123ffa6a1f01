//! Calling the functions and moves that a Rust program has added.

use glam::DVec2;

use crate::lua::{Lua, Native, Reply, Table};
use crate::script::Host;
use crate::script::objects::moves;
use crate::script::services::{Extensions, Factory, Value};
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::world::moves::MoveKind;

/// Calls the factory that the running native is bound to, with the arguments from `first` on.
fn call_factory<T>(
    host: &Host,
    lua: &Lua,
    factories: &[(String, Factory<T>)],
    first: i32,
) -> Result<T, NativeError> {
    let (name, factory) = &factories[lua.scope(|| lua.push_bound().integer().unwrap_or(0)) as usize];
    let values = (first..=lua.top()).map(|index| Value::of(lua.arg(index), &host.world));
    values
        .collect::<Result<Vec<_>, _>>()
        .and_then(|values| factory(&values).map_err(misuse))
        .map_err(|error| error.with_subject(name))
}

fn call_function(host: &mut Host, lua: &Lua) -> NativeResult {
    match call_factory(host, lua, &host.services.extensions().functions, 1)? {
        Value::Nil => lua.push_nil(),
        Value::Flag(flag) => lua.push_bool(flag),
        Value::Number(number) => lua.push_number(number),
        Value::Text(text) => lua.push_text(text),
        Value::Point(point) => lua.push_plain(DVec2::from(point)),
    };
    Ok(Reply::Values(1))
}

fn call_move(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let new_move = call_factory(host, lua, &host.services.extensions().moves, 2)?;
    moves::begin_move(host, lua, id, const { &MoveKind::named("a move from Rust") }, None, |_| new_move)
}

pub fn install(added: &Extensions, lua: &Lua, globals: Table, methods: Table) {
    static FUNCTION: Native<Host> = Native("a function from Rust", call_function);
    static MOVE: Native<Host> = Native("a move from Rust", call_move);
    let functions = (0..).zip(&added.functions).map(|(index, (name, _))| (globals, name, &FUNCTION, index));
    let moves = (0..).zip(&added.moves).map(|(index, (name, _))| (methods, name, &MOVE, index));
    for (table, name, native, index) in functions.chain(moves) {
        lua.scope(|| table.set(name, lua.push_native(native, Some(lua.push_integer(index)))));
    }
}
