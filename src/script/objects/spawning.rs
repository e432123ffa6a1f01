//! Making and removing entities.

use super::garbage;
use crate::action::Reason;
use crate::content::Problem;
use crate::lua::{Lua, Table};
use crate::script::values::errors::NativeError;
use crate::script::work::Callback;
use crate::script::{Host, scheduler};
use crate::world::{EntityId, MAX_ENTITIES, placement};

pub fn new_entity<'a>(host: &mut Host, lua: &'a Lua) -> Result<(EntityId, Table<'a>), NativeError> {
    for id in lua.collected_ids() {
        host.world.entities.release(EntityId::from_bits(id));
    }
    let id = host.world.spawn().ok_or_else(|| {
        Problem::new(format!("more than {MAX_ENTITIES} entities would exist"))
            .advise("remove those that are no longer needed.")
    })?;
    host.objects.modules.note_effect();
    host.objects.drawings.note_spawn(&host.scheduler, &mut host.world, id);
    garbage::pace_collector(&host.world, lua);
    Ok((id, host.objects.entities.create_table(&host.scheduler, lua, id)))
}

/// Schedules the entity's removal after `seconds`, or never. This replaces any earlier lifetime.
pub fn set_lifetime(
    host: &mut Host,
    lua: &Lua,
    id: EntityId,
    seconds: Option<f64>,
) -> Result<(), NativeError> {
    if let Some(old) =
        host.objects.entities.record(id).and_then(|record| record.extras.as_mut()?.lifetime.take())
    {
        scheduler::end(host, lua, old, Reason::Cancelled);
    }
    let Some(seconds) = seconds.filter(|_| host.world.entities.is_alive(id)) else { return Ok(()) };
    let scope = host.objects.entities.scope_of(&mut host.scheduler, id)?;
    let sleep =
        host.scheduler.schedule_callback_after(&host.world, scope, seconds, id, Callback::Remove(id))?;
    if let Some(record) = host.objects.entities.record(id) {
        record.extras.get_or_insert_default().lifetime = Some(sleep);
    }
    Ok(())
}

/// Removes an entity and all its descendants.
pub fn remove(host: &mut Host, lua: &Lua, root: EntityId) {
    if !host.world.entities.is_alive(root) {
        return;
    }
    let mut subtree = vec![root];
    let mut next = 0;
    while let Some(id) = subtree.get(next) {
        subtree.extend(host.world.entities[*id].children());
        next += 1;
    }
    let mut ends = Vec::new();
    for id in subtree.into_iter().rev() {
        ends.extend(host.world.entities.move_of(id).map(|(action, _)| action));
        placement::detach_in_place(&mut host.world.entities, &mut host.world.index, id);
        host.world.remove(id);
        host.objects.updaters.remove(id);
        host.objects.entities.removed.push(id);
        if let Some(record) = host.objects.entities.record(id) {
            if let Some(runner) = &mut record.runner {
                runner.update = None;
            }
            ends.extend(
                record
                    .extras
                    .iter_mut()
                    .flat_map(|extras| extras.dependent_actions.drain(..).chain(extras.scope.take())),
            );
        }
    }
    for action in ends {
        scheduler::end(host, lua, action, Reason::Removed);
    }
}
