//! Bindings for `on`, `emit` and `event`, on the scene and on an entity.

use super::{RETURN_NOTHING, return_one};
use crate::action::Reason;
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::objects::events;
use crate::script::scheduler::Handle;
use crate::script::values::errors::NativeResult;
use crate::world::EntityId;

pub const GLOBALS: &[Native<Host>] = &[
    Native("on", |host, lua| listen(host, lua, None, true)),
    Native("event", |host, lua| listen(host, lua, None, false)),
    Native("emit", |host, lua| emit(host, lua, None)),
];

pub const METHODS: &[Native<Host>] = &[
    Native("on", |host, lua| listen(host, lua, Some(lua.this_entity()?), true)),
    Native("event", |host, lua| listen(host, lua, Some(lua.this_entity()?), false)),
    Native("emit", |host, lua| emit(host, lua, Some(lua.this_entity()?))),
];

fn listen(host: &mut Host, lua: &Lua, on: Option<EntityId>, handles: bool) -> NativeResult {
    let first = 1 + i32::from(on.is_some());
    let name = lua.named_arg(first, "the event's name").text()?;
    let handler = handles.then(|| lua.named_arg(first + 1, "the handler").function()).transpose()?;
    let owner = match on {
        Some(id) if !host.world.entities.is_alive(id) => {
            Handle::push_ended(lua, Reason::Removed);
            return return_one(lua.last());
        }
        Some(id) => host.objects.entities.owner_on(&mut host.scheduler, id),
        None => host.scheduler.owner(),
    };
    let id = events::listen(host, owner, on, &name, handler)?;
    host.scheduler.push_handle(lua, id);
    return_one(lua.last())
}

fn emit(host: &mut Host, lua: &Lua, on: Option<EntityId>) -> NativeResult {
    let first = 1 + i32::from(on.is_some());
    events::emit(host, lua, on, &lua.named_arg(first, "the event's name").text()?, first + 1)?;
    RETURN_NOTHING
}
