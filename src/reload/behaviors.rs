//! Brings entities up to date after an edit has changed their behaviors in place.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::action::ActionId;
use crate::lua::{Lua, Ref, Table, Value};
use crate::script::Host;
use crate::script::objects::behaviors::{self, definition_field};
use crate::script::objects::fields::fill;
use crate::script::scheduler::Work;
use crate::script::values::data;
use crate::script::values::errors::NativeError;
use crate::world::EntityId;

/// Copies of the definitions of the behaviors that entities have, by the behaviors' stamps.
pub struct Definitions(FxHashMap<Option<u64>, Ref>);

fn entities_with_behaviors(host: &Host) -> Vec<(EntityId, Ref)> {
    let living = host.world.entities.living();
    living.filter_map(|it| Some((it.id, host.objects.entities.behavior_of(it.id)?.clone()))).collect()
}

/// Pushes a copy of a behavior's definition, which a merge will not change.
fn push_copy(behavior: Value) -> Table {
    let lua = behavior.lua;
    let copy = lua.push_table();
    lua.scope(|| {
        copy.set("update", definition_field(behavior, "update"));
        for name in ["defaults", "on", "states"] {
            let inner = lua.push_table();
            if let Some(table) = definition_field(behavior, name).table() {
                table.for_each(|key, value| inner.set_at(key, data::push_copy(value)));
            }
            copy.set(name, inner.0);
        }
    });
    copy
}

fn have_same_entries(one: Value, other: Value) -> bool {
    let has_all = |one: Value, other: Value| {
        let (Some(one), Some(other)) = (one.table(), other.table()) else { return false };
        one.try_for_each(|key, value| data::equal(value, other.get_at(key)).then_some(()).ok_or(())).is_ok()
    };
    has_all(one, other) && has_all(other, one)
}

impl Definitions {
    pub fn copy(host: &Host, lua: &Lua) -> Definitions {
        let mut copies = FxHashMap::default();
        for (_, behavior) in entities_with_behaviors(host) {
            lua.scope(|| {
                let behavior = lua.push_ref(&behavior);
                copies.entry(behavior.stamp()).or_insert_with(|| push_copy(behavior).0.to_ref());
            });
        }
        Definitions(copies)
    }
}

/// Returns the entities whose state, or a task started by that state, is suspended in one of these coroutines.
pub fn waiting_in(host: &Host, threads: &BTreeSet<u64>) -> BTreeSet<EntityId> {
    let actions = host.scheduler.actions();
    let entity_of = |id: ActionId, work: &Work| {
        let Work::Task(task) = work else { return None };
        let entity = task
            .context
            .entity
            .filter(|_| task.thread.as_ref().is_some_and(|it| threads.contains(&it.stamp())))?;
        let state_scope = host.objects.entities.runner_of(entity)?.state_scope?;
        std::iter::successors(Some(id), |id| actions.get(*id)?.owner())
            .any(|owner| owner == state_scope)
            .then_some(entity)
    };
    actions.iter().filter_map(|(id, action)| entity_of(id, &action.work.work)).collect()
}

/// Gives entities the defaults, handlers and `update` that differ from `before`. An entity's state restarts if the
/// entity is in `outdated`, or if the state's function has been replaced or removed.
pub fn update_entities(
    host: &mut Host,
    lua: &Lua,
    before: &Definitions,
    outdated: &BTreeSet<EntityId>,
) -> Result<(), NativeError> {
    let now = Definitions::copy(host, lua);
    for (id, behavior) in entities_with_behaviors(host) {
        let top = lua.top();
        let behavior = lua.push_ref(&behavior);
        let copy_in = |copies: &Definitions| lua.push_ref(copies.0.get(&behavior.stamp())?).table();
        if let (Some(old), Some(new)) = (copy_in(before), copy_in(&now)) {
            update_entity(host, id, behavior, [old, new], outdated.contains(&id))?;
        }
        lua.truncate(top);
    }
    Ok(())
}

fn update_entity(
    host: &mut Host,
    id: EntityId,
    behavior: Value,
    [old, new]: [Table; 2],
    is_outdated: bool,
) -> Result<(), NativeError> {
    let lua = behavior.lua;
    if !have_same_entries(old.get("defaults"), new.get("defaults")) {
        fill::change_defaults(host, lua, id, old.get("defaults").table(), new.get("defaults").table())?;
    }
    if !old.get("update").same_as(new.get("update")) || !have_same_entries(old.get("on"), new.get("on")) {
        behaviors::bind_handlers(host, lua, id)?;
    }
    let Some(runner) = behaviors::live_runner(&host.world, &mut host.objects.entities, id) else {
        return Ok(());
    };
    let kept = runner.state.as_ref().and_then(|name| behaviors::check_state(behavior, name).ok());
    let state = kept.or_else(|| definition_field(behavior, "initial").text().map(Rc::from));
    let is_same_function = state.as_ref().is_none_or(|name| {
        let function =
            |definition: Table| definition.get("states").table().and_then(|it| it.get(name).stamp());
        function(old) == function(new)
    });
    if std::mem::replace(&mut runner.state, state.clone()) != state || is_outdated || !is_same_function {
        behaviors::restart_state(host, lua, id, true)?;
    }
    Ok(())
}
