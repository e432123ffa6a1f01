//! Calling each entity's `update`.

use std::collections::BTreeSet;

use super::actors::Actor;
use super::behaviors::Runner;
use crate::lua::{Calls, Lua, prefetch};
use crate::script::Host;
use crate::script::scheduler::{CallFrame, TaskContext};
use crate::world::EntityId;

/// The entities that have an `update`, in spawn order.
#[derive(Clone, Default)]
pub struct Updaters {
    all: BTreeSet<EntityId>,
    /// Those that there were as this tick's updates began, and how many have had their turn.
    due: Vec<EntityId>,
    place: usize,
    has_changed: bool,
}

impl Updaters {
    pub fn add(&mut self, id: EntityId) {
        self.has_changed |= self.all.insert(id);
    }

    pub fn remove(&mut self, id: EntityId) {
        self.has_changed |= self.all.remove(&id);
    }
}

/// The updates that are still to come in this tick.
struct Rest;

impl Calls<Host> for Rest {
    #[inline(always)]
    fn next(host: &mut Host, lua: &Lua) -> Option<i32> {
        if !host.can_reuse_frame(lua) {
            return None;
        }
        let (id, actor) = host.next_updater()?;
        let Runner { update, scope, .. } = actor.runner.as_deref()?;
        lua.push_ref(update.as_ref()?);
        lua.push_ref(&actor.table);
        let context = TaskContext { entity: Some(id), ..TaskContext::default() };
        let frame = CallFrame::new(Some(*scope), context, Some("update"));
        lua.push_number(host.world.step_for(id));
        host.reuse_frame(frame);
        Some(2)
    }
}

impl Host {
    /// The next whose `update` is to be called.
    #[inline(always)]
    fn next_updater(&mut self) -> Option<(EntityId, &Actor)> {
        loop {
            let Updaters { due, place, .. } = &mut self.made.updaters;
            *place += 1;
            let actor = |steps: usize| self.made.actors[due.get(*place - 1 + steps)?.slot()].as_ref();
            if let (Some(soon), Some(later)) = (actor(2), actor(4)) {
                soon.table.prefetch_fields();
                later.table.prefetch();
                if let Some(runner) = &later.runner {
                    prefetch(&raw const runner.update);
                }
            }
            let id = *due.get(*place - 1)?;
            let has_update = |actor: &&Actor| actor.runner.as_ref().is_some_and(|it| it.update.is_some());
            if let Some(actor) = self.made.actors[id.slot()].as_ref().filter(has_update)
                && actor.resting == 0
                && (!self.world.paused || self.is_on_hud(id))
            {
                return Some((id, actor));
            }
        }
    }

    pub fn run_updates(&mut self, lua: &Lua) {
        let Updaters { all, due, has_changed, place } = &mut self.made.updaters;
        if std::mem::take(has_changed) {
            *due = all.iter().copied().collect();
        }
        *place = 0;
        while self.made.updaters.place < self.made.updaters.due.len() && self.exit.is_none() {
            lua.push_calls::<Host, Rest>();
            if self.call_in(lua, CallFrame::new(None, TaskContext::default(), None), 0).is_err() {
                self.fail_call(lua);
            }
            lua.truncate(0);
        }
    }
}
