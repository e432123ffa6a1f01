//! The sandbox: Lua's standard library, without anything that reaches outside the game or differs between runs.

mod base;
mod coroutines;
mod random;
mod time;
mod traversal;

pub use random::NAMED_RANDOM;

use super::objects::LIBRARIES;
use super::{Host, scheduler};
use crate::lua::{Lua, Native, Weak};

/// Installs each native under its dotted name, bound to the value that it replaces.
pub(super) fn register(lua: &Lua, natives: &'static [Native<Host>]) {
    for native in natives {
        lua.scope(|| {
            let globals = lua.push_globals();
            let (library, name) = native.0.split_once('.').unwrap_or(("_G", native.0));
            let table = globals.get(library).table().unwrap_or_else(|| lua.push_table());
            globals.set(library, table.0);
            table.set(name, lua.push_native(native, Some(table.get(name))));
        });
    }
}

pub fn install(host: &mut Host, lua: &Lua) {
    for natives in [base::NATIVES, coroutines::NATIVES, random::NATIVES, time::NATIVES] {
        register(lua, natives);
    }
    let bundled = lua.push_ref(&host.bundled).table().expect("`bundled` is a table");
    for name in ["shown", "traversals"] {
        bundled.set(name, lua.push_weak_table(Weak::Keys).0);
    }
    lua.load("=retake", include_str!("../lua/sandbox.lua")).expect("the sandbox compiles");
    bundled.0.push();
    lua.push_list(LIBRARIES, |name| lua.push_text(name));
    assert!(scheduler::call(host, lua, "the sandbox", 2).is_ok(), "the sandbox runs");
    traversal::install(host, lua);
}
