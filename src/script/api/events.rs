//! `on`, `emit` and `event`, for the scene and for an entity.

use super::{NOTHING, one};
use crate::action::Reason;
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::objects::events;
use crate::script::scheduler::Handle;
use crate::script::values::errors::Answer;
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

fn listen(host: &mut Host, lua: &Lua, on: Option<EntityId>, handles: bool) -> Answer {
    let first = 1 + i32::from(on.is_some());
    let name = lua.given(first, "the event's name").text()?;
    let handler = handles.then(|| lua.given(first + 1, "the handler").function()).transpose()?;
    let owner = match on {
        Some(id) if !host.world.entities.is_alive(id) => {
            Handle::push_ended(lua, Reason::Removed);
            return one(lua.last());
        }
        Some(id) => host.objects.entities.owner_on(&mut host.scheduler, id),
        None => host.scheduler.owner(),
    };
    let id = events::listen(host, owner, on, &name, handler)?;
    host.scheduler.push_handle(lua, id);
    one(lua.last())
}

fn emit(host: &mut Host, lua: &Lua, on: Option<EntityId>) -> Answer {
    let first = 1 + i32::from(on.is_some());
    events::emit(host, lua, on, &lua.given(first, "the event's name").text()?, first + 1)?;
    NOTHING
}
