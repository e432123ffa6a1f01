//! Replaces the basic functions that would reveal an address, run a finalizer, load a binary chunk or write to a file.

use crate::lua::{Lua, Native, Reply, Type, Value};
use crate::script::objects::{garbage, modules};
use crate::script::values::errors::NativeResult;
use crate::script::values::read::Arg;
use crate::script::{Host, scheduler};

pub static NATIVES: &[Native<Host>] = &[
    Native("print", print),
    Native("tostring", tostring),
    Native("setmetatable", setmetatable),
    Native("load", load),
    Native("collectgarbage", collectgarbage),
    Native("require", require),
    Native("string.format", format),
    Native("string.rep", rep),
    Native("debug.traceback", reveal_lines),
    Native("debug.getinfo", reveal_lines),
];

/// Returns a stand-in for an object's address. Objects are numbered in the order in which they are first shown, so an
/// unrelated edit changes no number.
fn address(host: &Host, value: Value) -> String {
    let lua = value.lua;
    lua.scope(|| {
        let shown = host.push_bundled(lua, "shown").table().expect("the sandbox made this table");
        let number = shown.get_at(value).integer().unwrap_or_else(|| {
            let number = shown.item(0).integer().unwrap_or(0) + 1;
            shown.set_item(0, lua.push_integer(number));
            shown.set_at(value, lua.last());
            number
        });
        format!("0x{number:08x}")
    })
}

/// The text of an object that has no `__tostring`.
fn plain_text(host: &Host, value: Value) -> Option<String> {
    let kind = match value.type_of() {
        Type::Table => "table",
        Type::Function => "function",
        Type::Userdata => "userdata",
        Type::Thread => "thread",
        _ => return None,
    };
    value.lua.scope(|| {
        let meta = value.metatable();
        if meta.is_some_and(|meta| !meta.get("__tostring").is_nil()) {
            return None;
        }
        let name = value.entity().and_then(|id| host.world.entities[id].name()).map(str::to_owned);
        let kind = meta.and_then(|meta| meta.get("__name").text()).unwrap_or(kind.to_owned());
        Some(format!("{kind}: {}", name.unwrap_or_else(|| address(host, value))))
    })
}

fn tostring(host: &mut Host, lua: &Lua) -> NativeResult {
    Ok(plain_text(host, lua.arg(1)).map_or(Reply::Original, |text| {
        lua.push_text(text);
        Reply::Values(1)
    }))
}

fn print(host: &mut Host, lua: &Lua) -> NativeResult {
    let mut words = Vec::new();
    for value in (1..=lua.top()).map(|index| lua.arg(index)) {
        if value.text().is_none() && value.number().is_none() {
            host.push_bundled(lua, "tostring");
            value.push();
            scheduler::call(host, lua, "__tostring", 1)?;
            value.replace_with(lua.last());
            lua.truncate(lua.top() - 1);
        }
        words.extend(value.numeral().or_else(|| value.text()));
    }
    host.services.print(words.join("\t"));
    Ok(Reply::Values(0))
}

fn format(host: &mut Host, lua: &Lua) -> NativeResult {
    let Some(mut pattern) = lua.arg(1).with_bytes(<[u8]>::to_vec) else { return Ok(Reply::Original) };
    let mut at = 0;
    let mut index = 1;
    let mut changed = false;
    while let Some(sign) = pattern[at..].iter().position(|byte| *byte == b'%') {
        let Some(length) =
            pattern[at + sign + 1..].iter().position(|byte| !b"-+ #.0123456789".contains(byte))
        else {
            break;
        };
        at += sign + length + 2;
        index += i32::from(pattern[at - 1] != b'%');
        let value = lua.arg(index);
        let text = match pattern[at - 1] {
            b's' => plain_text(host, value),
            b'p' if value.type_of() > Type::Number => Some(address(host, value)),
            _ => None,
        };
        if let Some(text) = text {
            changed |= std::mem::replace(&mut pattern[at - 1], b's') != b's';
            lua.scope(|| value.replace_with(lua.push_text(text)));
        }
    }
    if changed {
        lua.scope(|| lua.arg(1).replace_with(lua.push_text(pattern)));
    }
    Ok(Reply::Original)
}

/// Repeating an empty string a huge number of times would hang in C code, where the timeout cannot stop it.
fn rep(_: &mut Host, lua: &Lua) -> NativeResult {
    let is_empty = |value: Value| value.with_bytes(<[u8]>::is_empty).unwrap_or(value.is_nil());
    if is_empty(lua.arg(1)) && is_empty(lua.arg(3)) && lua.arg(2).number() > Some(1.0) {
        lua.scope(|| lua.arg(2).replace_with(lua.push_integer(1)));
    }
    Ok(Reply::Original)
}

/// A metatable's `__gc` is never called.
fn setmetatable(host: &mut Host, lua: &Lua) -> NativeResult {
    let (Some(table), Some(meta)) = (lua.arg(1).plain_table(), lua.arg(2).table()) else {
        return Ok(Reply::Original);
    };
    if lua.scope(|| !meta.get("__mode").is_nil()) {
        host.objects.garbage.note_weak_table(&host.world);
    }
    let is_protected = || table.0.metatable().is_some_and(|old| !old.get("__metatable").is_nil());
    if lua.scope(|| meta.get("__gc").is_nil() || is_protected()) {
        return Ok(Reply::Original);
    }
    table.set_metatable(Some(meta));
    table.0.push();
    Ok(Reply::Values(1))
}

fn load(_: &mut Host, lua: &Lua) -> NativeResult {
    lua.truncate(lua.top().max(3));
    let is_binary = lua.arg(1).with_bytes(|chunk| chunk.starts_with(b"\x1b")) == Some(true);
    let mode = lua.named_arg(3, "the mode").optional(Arg::text)?;
    if let Some(mode) = mode.filter(|mode| !mode.contains('t') && !is_binary) {
        lua.push_nil();
        lua.push_text(format!("attempt to load a text chunk (mode is '{mode}')"));
        return Ok(Reply::Values(2));
    }
    lua.scope(|| {
        lua.arg(3).replace_with(lua.push_text("t"));
        // Chunk names that begin with `@` are reserved for the game's own files.
        if let Some(name) = lua.arg(2).text().and_then(|name| Some(format!("={}", name.strip_prefix('@')?))) {
            lua.arg(2).replace_with(lua.push_text(name));
        }
    });
    Ok(Reply::Original)
}

/// Scripts cannot reach the real collector. The tuning options go to `sandbox.lua`, which only remembers them.
fn collectgarbage(host: &mut Host, lua: &Lua) -> NativeResult {
    match &lua.named_arg(1, "").optional(Arg::text)?.unwrap_or("collect".to_owned())[..] {
        "collect" => {
            garbage::collect_garbage(host, lua);
            lua.push_integer(0)
        }
        "step" => {
            garbage::step_garbage(host, lua);
            lua.push_bool(true)
        }
        "count" => lua.push_number(host.objects.garbage.count_memory(lua) as f64 / 1024.0),
        "isrunning" => lua.push_bool(host.objects.garbage.run_collector(None)),
        option @ ("stop" | "restart") => {
            host.objects.garbage.run_collector(Some(option == "restart"));
            lua.push_integer(0)
        }
        "incremental" | "generational" | "setpause" | "setstepmul" => {
            let number = lua.named_arg(2, "").optional(Arg::integer)?.unwrap_or(0);
            host.push_bundled(lua, "tune_collector");
            lua.arg(1).push();
            lua.push_integer(number);
            return scheduler::call(host, lua, "collectgarbage", 2).map(Reply::Values);
        }
        other => {
            return Err(lua
                .named_arg(1, "option")
                .unknown(other, ["collect", "count", "step", "stop", "restart"]));
        }
    };
    Ok(Reply::Values(1))
}

fn require(host: &mut Host, lua: &Lua) -> NativeResult {
    modules::require(host, lua, &lua.named_arg(1, "").text()?)?;
    Ok(Reply::Values(1))
}

/// These functions show a script its own line numbers, so from now on an edit that moves a line may change the world.
fn reveal_lines(_: &mut Host, lua: &Lua) -> NativeResult {
    lua.note_lines_seen();
    Ok(Reply::Original)
}
