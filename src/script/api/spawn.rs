//! Bindings for `spawn`, `find` and `all`.

use super::return_one;
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::objects::fields::fill;
use crate::script::values::errors::NativeResult;
use crate::script::values::read::Arg;

pub const GLOBALS: &[Native<Host>] = &[Native("spawn", spawn), Native("find", find), Native("all", all)];

fn spawn(host: &mut Host, lua: &Lua) -> NativeResult {
    let fields = lua.named_arg(1, "").optional(Arg::table)?.unwrap_or_else(|| lua.push_table());
    return_one(fill::spawn(host, fields, &[], |_, _, _| {})?)
}

fn find(host: &mut Host, lua: &Lua) -> NativeResult {
    let names = host.world.entities.names();
    let found = lua.named_arg(1, "").with_text(|name| names.first(name))?;
    return_one(lua.push_optional(found, |id| host.objects.entities.push(lua, id)))
}

fn all(host: &mut Host, lua: &Lua) -> NativeResult {
    let entities = &host.world.entities;
    return_one(match lua.named_arg(1, "").optional(Arg::text)? {
        Some(tag) => lua.push_list(entities.tagged(&tag), |id| host.objects.entities.push(lua, id)),
        None => lua.push_list(entities.living(), |entity| host.objects.entities.push(lua, entity.id)),
    })
}
