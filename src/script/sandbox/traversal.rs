//! `next` and `pairs` with a deterministic order of keys.
//!
//! A list is traversed directly. A table's other keys are sorted once per traversal, and the sorted list is cached in a
//! weak table until the traversal ends. In that list, index -1 holds the key that the sorted keys follow, and index 0
//! holds the position of the last key returned.
//!
//! The keys of a large table are also cached if its first key is requested repeatedly. Index -2 then holds the position
//! of the first key.

use crate::lua::{Lua, Native, Reply, Table, Value};
use crate::script::values::errors::NativeResult;
use crate::script::{Host, scheduler};

/// Sorting a table's keys costs about as much as this many scans of all its keys.
const SCANS_PER_SORT: i64 = 16;

static NEXT: Native<Host> = Native("next", next);
static PAIRS: Native<Host> = Native("pairs", pairs);

pub fn install(host: &Host, lua: &Lua) {
    let globals = lua.push_globals();
    let next = lua.push_native(&NEXT, Some(host.push_bundled(lua, "traversals")));
    globals.set("next", next);
    globals.set("pairs", lua.push_native(&PAIRS, Some(next)));
}

fn pairs(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.truncate(1);
    if let Some(custom) = lua.arg(1).metatable().and_then(|meta| meta.get("__pairs").non_nil()) {
        lua.arg(1).push();
        scheduler::call(host, lua, "__pairs", 1)?;
        lua.truncate(custom.index() + 2);
    } else {
        let table = lua.arg(1).table().ok_or_else(|| lua.named_arg(1, "").expected("a table"))?;
        lua.push_bound();
        table.0.push();
        lua.push_nil();
    }
    Ok(Reply::Values(3))
}

/// Returns a sorted list that has every key after `key`, and the position of the last key in that list that is not
/// after `key`.
fn find_position<'a>(traversals: Table<'a>, table: Table<'a>, key: Value<'a>) -> (Table<'a>, i64) {
    let cached = traversals.get_at(table.0).table().filter(|keys| !key.comes_before(keys.item(-1)));
    let Some(keys) = cached else {
        let keys = table.keys_after(key);
        keys.set_item(-1, key);
        traversals.set_at(table.0, keys.0);
        return (keys, 0);
    };
    let last = keys.item(0).integer().unwrap_or(0);
    if last > 0 && keys.item(last).same_as(key) {
        return (keys, last);
    }
    let (mut low, mut high) = (0, keys.len());
    while low < high {
        let middle = (low + high + 1) / 2;
        if key.lua.scope(|| key.comes_before(keys.item(middle))) { high = middle - 1 } else { low = middle }
    }
    (keys, low)
}

/// Pushes the first key of a table that has no item at position 1, or nil.
fn first_key<'a>(traversals: Table<'a>, table: Table<'a>) -> Value<'a> {
    let lua = table.0.lua;
    let is_unchanged = table.is_large_and_unchanged();
    let cached = if is_unchanged { traversals.get_at(table.0) } else { lua.push_nil() };
    let keys = match cached.table().filter(|keys| keys.item(-1).is_nil()) {
        Some(keys) => keys,
        None if cached.integer() >= Some(SCANS_PER_SORT) => table.keys_after(lua.push_nil()),
        None => {
            let scans = is_unchanged.then(|| cached.integer().unwrap_or(0) + 1);
            traversals.set_at(table.0, lua.push_optional(scans, |scans| lua.push_integer(scans)));
            return table.first_key();
        }
    };
    let is_there = |position: &i64| lua.scope(|| !table.get_at(keys.item(*position)).is_nil());
    let first = (keys.item(-2).integer().unwrap_or(1)..=keys.len()).find(is_there).unwrap_or(keys.len() + 1);
    keys.set_item(-2, lua.push_integer(first));
    traversals.set_at(table.0, keys.0);
    keys.item(first)
}

fn next(_: &mut Host, lua: &Lua) -> NativeResult {
    let table = lua.arg(1).table().ok_or_else(|| lua.named_arg(1, "").expected("a table"))?;
    lua.truncate(2);
    let key = lua.arg(2);
    let traversals = lua.push_bound().table().expect("`next` is bound to the weak table");
    let position = if key.is_nil() {
        Some(1)
    } else {
        key.integer().filter(|key| *key > 0).and_then(|key| key.checked_add(1))
    };
    if position.is_some_and(|position| {
        lua.push_integer(position);
        !table.item(position).is_nil()
    }) {
        if key.is_nil() {
            traversals.set_at(table.0, key);
        }
        return Ok(Reply::Values(2));
    }
    if key.is_nil() {
        return Ok(Reply::Values(first_key(traversals, table).non_nil().map_or(1, |first| {
            table.get_at(first);
            2
        })));
    }
    let (keys, last) = find_position(traversals, table, key);
    for position in last + 1..=keys.len() {
        lua.scope(|| keys.set_item(0, lua.push_integer(position)));
        if !table.get_at(keys.item(position)).is_nil() {
            return Ok(Reply::Values(2));
        }
        lua.truncate(lua.top() - 2);
    }
    traversals.set_at(table.0, lua.push_nil());
    Ok(Reply::Values(1))
}
