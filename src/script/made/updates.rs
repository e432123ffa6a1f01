//! Calling each entity's `update`.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::behaviors::Runner;
use crate::lua::{Lua, prefetch};
use crate::script::Host;
use crate::script::scheduler::{CallFrame, TaskContext};
use crate::world::EntityId;

/// The entities that have an `update`, in spawn order.
#[derive(Clone, Default)]
pub struct Updaters {
    all: BTreeSet<EntityId>,
    listed: Option<Rc<[EntityId]>>,
}

impl Updaters {
    pub fn add(&mut self, id: EntityId) {
        self.all.insert(id);
        self.listed = None;
    }

    pub fn remove(&mut self, id: EntityId) {
        if self.all.remove(&id) {
            self.listed = None;
        }
    }
}

impl Host {
    pub fn run_updates(&mut self, lua: &Lua) {
        let Updaters { all, listed } = &mut self.made.updaters;
        let listed = listed.get_or_insert_with(|| all.iter().copied().collect()).clone();
        for (place, id) in listed.iter().copied().enumerate() {
            let ahead = |steps: usize| self.made.actors[listed.get(place + steps)?.slot()].as_ref();
            if let (Some(soon), Some(later)) = (ahead(2), ahead(4)) {
                soon.table.prefetch_fields();
                later.table.prefetch();
                if let Some(runner) = &later.runner {
                    prefetch(&raw const runner.update);
                }
            }
            if self.exit.is_some() || (self.world.paused && !self.is_on_hud(id)) {
                continue;
            }
            let Some(actor) = self.made.actors[id.slot()].as_ref().filter(|actor| actor.resting == 0) else {
                continue;
            };
            let Some(Runner { update: Some(update), scope, .. }) = actor.runner.as_deref() else { continue };
            let frame = CallFrame::new(
                Some(*scope),
                TaskContext { entity: Some(id), ..TaskContext::default() },
                Some("update"),
            );
            lua.push_ref(update);
            lua.push_ref(&actor.table);
            lua.push_number(self.world.step_for(id));
            match self.call_in(lua, frame, 2) {
                Ok(0) => {}
                Ok(_) => lua.truncate(0),
                Err(_) => lua.scope(|| self.fail_call(lua)),
            }
        }
        lua.truncate(0);
    }
}
