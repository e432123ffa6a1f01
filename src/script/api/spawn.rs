//! `spawn`, and finding entities.

use super::one;
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::objects::fields::fill;
use crate::script::values::errors::Answer;
use crate::script::values::read::Arg;

pub const GLOBALS: &[Native<Host>] = &[Native("spawn", spawn), Native("find", find), Native("all", all)];

fn spawn(host: &mut Host, lua: &Lua) -> Answer {
    let fields = lua.given(1, "").maybe(Arg::table)?.unwrap_or_else(|| lua.push_table());
    one(fill::spawn(host, fields, &[], |_, _, _| {})?)
}

fn find(host: &mut Host, lua: &Lua) -> Answer {
    let names = host.world.entities.names();
    let found = lua.given(1, "").with_text(|name| names.first(name))?;
    one(lua.push_maybe(found, |id| host.objects.entities.push(lua, id)))
}

fn all(host: &mut Host, lua: &Lua) -> Answer {
    let entities = &host.world.entities;
    one(match lua.given(1, "").maybe(Arg::text)? {
        Some(tag) => lua.push_list(entities.tagged(&tag), |id| host.objects.entities.push(lua, id)),
        None => lua.push_list(entities.living(), |entity| host.objects.entities.push(lua, entity.id)),
    })
}
