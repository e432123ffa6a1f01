//! The Lua side of each entity: its table, its behavior, and the actions that end when the entity is removed.

use std::rc::Rc;

use crate::action::ActionId;
use crate::content::Problem;
use crate::lua::{Charge, Lua, Ref, SourceLine, Table, Value, prefetch};
use crate::pages::Pages;
use crate::script::scheduler::{Scheduler, Work};
use crate::script::services::LastMove;
use crate::script::values::errors::NativeError;
use crate::world::{EntityId, World};

#[derive(Clone)]
pub struct EntityRecord {
    id: EntityId,
    /// After the entity is removed, its table is kept only until the "leave" events that name it have been sent.
    pub table: Ref,
    /// The task that spawned the entity.
    spawner: Option<ActionId>,
    pub spawned_at: Option<SourceLine>,
    pub runner: Option<Box<BehaviorRunner>>,
    /// How many playing cutscenes have the entity as an actor. Its state and `update` do not run unless this is 0.
    pub cutscene_count: u32,
    pub last_move: Option<Box<LastMove>>,
    pub(super) extras: Option<Box<Extras>>,
}

/// An entity's running behavior.
#[derive(Clone)]
pub struct BehaviorRunner {
    pub behavior: Ref,
    /// Owns everything that the behavior starts.
    pub scope: ActionId,
    /// Owns the behavior's handlers.
    pub handlers: Option<ActionId>,
    pub state: Option<Rc<str>>,
    /// Owns everything that the current state starts. Each entry into a state creates a new scope.
    pub state_scope: Option<ActionId>,
    pub update: Option<Ref>,
}

#[derive(Clone, Default)]
pub(super) struct Extras {
    /// Owns the entity's behavior and the calls of its handlers.
    pub scope: Option<ActionId>,
    /// The sleep that removes the entity when it ends.
    pub lifetime: Option<ActionId>,
    /// The actions that end when the entity is removed. Some may have ended already.
    pub dependent_actions: Vec<ActionId>,
    /// The memory that the entity's tiles, position history and waypoints take up.
    charges: Vec<(&'static str, Charge)>,
    /// The exact Lua values that the fields `rail` and `motion` were set to.
    field_values: Vec<(&'static str, Ref)>,
}

impl EntityRecord {
    pub fn boxed_size(&self) -> usize {
        self.runner.as_ref().map_or(0, |_| size_of::<BehaviorRunner>())
            + self.last_move.as_ref().map_or(0, |_| 2 * size_of::<LastMove>())
            + self.extras.as_ref().map_or(0, |_| 2 * size_of::<Extras>())
    }
}

#[derive(Clone, Default)]
pub struct EntityTables {
    /// By entity slot.
    pub(super) records: Pages<Option<EntityRecord>>,
    pub(super) removed: Vec<EntityId>,
}

impl EntityTables {
    pub fn copy_size(&self) -> usize {
        self.records.size() + self.records.iter().flatten().map(EntityRecord::boxed_size).sum::<usize>()
    }

    /// Returns the owner for an action that the running code starts on an entity.
    pub fn owner_on(&mut self, scheduler: &mut Scheduler, id: EntityId) -> Option<ActionId> {
        let spawner = self.spawner_of(id);
        if spawner.is_some() && spawner == scheduler.frames().last()?.action {
            None
        } else {
            scheduler.owner()
        }
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&EntityRecord> {
        self.records.get(id.slot())?.as_ref().filter(|record| record.id == id)
    }

    #[inline]
    pub fn record(&mut self, id: EntityId) -> Option<&mut EntityRecord> {
        self.records.get_mut(id.slot())?.as_mut().filter(|record| record.id == id)
    }

    /// See `Runtime::prefetch_entity`.
    #[inline(always)]
    pub fn prefetch(&self, world: &World, id: EntityId, is_second: bool) {
        let Some(record) = self.records.get(id.slot()) else { return };
        if !is_second {
            prefetch(record);
            prefetch(&world.entities[id]);
        } else if let Some(EntityRecord { table, runner: Some(runner), .. }) = record {
            table.prefetch();
            prefetch::<BehaviorRunner>(&**runner);
            world.entities[id].stream().inspect(|stream| prefetch(*stream));
        }
    }

    fn spawner_of(&mut self, id: EntityId) -> Option<ActionId> {
        self.record(id)?.spawner
    }

    pub fn state_of(&self, id: EntityId) -> Option<&str> {
        self.runner_of(id)?.state.as_deref()
    }

    pub fn behavior_of(&self, id: EntityId) -> Option<&Ref> {
        Some(&self.runner_of(id)?.behavior)
    }

    pub fn runner_of(&self, id: EntityId) -> Option<&BehaviorRunner> {
        self.records.get(id.slot())?.as_ref()?.runner.as_deref()
    }

    /// Returns an entity's table, unless the entity has been released.
    #[inline]
    pub fn table_of(&mut self, id: EntityId) -> Option<&Ref> {
        Some(&self.record(id)?.table)
    }

    /// Stores the value that a field was set to, so that reading the field returns the same Lua value.
    pub fn store_field_value(&mut self, id: EntityId, field: &'static str, value: Option<Value>) {
        if let Some(record) = self.record(id).filter(|record| value.is_some() || record.extras.is_some()) {
            let field_values = &mut record.extras.get_or_insert_default().field_values;
            field_values.retain(|(other, _)| *other != field);
            field_values.extend(value.map(|value| (field, value.to_ref())));
        }
    }

    pub fn push_field_value<'a>(&self, lua: &'a Lua, id: EntityId, field: &'static str) -> Option<Value<'a>> {
        let (_, value) =
            self.get(id)?.extras.as_ref()?.field_values.iter().find(|(other, _)| *other == field)?;
        Some(lua.push_ref(value))
    }

    /// Makes and pushes an entity's table.
    pub fn create_table<'a>(&mut self, scheduler: &Scheduler, lua: &'a Lua, id: EntityId) -> Table<'a> {
        let table = lua.push_table_with_id(id.bits());
        let spawner = scheduler.frames().last().and_then(|frame| frame.action);
        let record = EntityRecord {
            id,
            table: table.0.to_ref(),
            spawner,
            spawned_at: lua.running_line(),
            runner: None,
            cutscene_count: 0,
            last_move: None,
            extras: None,
        };
        self.records.set(id.slot(), Some(record));
        table
    }

    /// Pushes an entity's table, or nil if the entity has been released.
    #[inline]
    pub fn push<'a>(&self, lua: &'a Lua, id: EntityId) -> Value<'a> {
        lua.push_optional(self.get(id), |record| lua.push_ref(&record.table))
    }

    pub fn scope_of(&mut self, scheduler: &mut Scheduler, id: EntityId) -> Result<ActionId, NativeError> {
        if let Some(scope) = self.record(id).and_then(|record| record.extras.as_ref()?.scope) {
            return Ok(scope);
        }
        let scope = scheduler.start(None, Work::Scope)?;
        if let Some(record) = self.record(id) {
            record.extras.get_or_insert_default().scope = Some(scope);
        }
        Ok(scope)
    }

    /// Counts one part of an entity toward the scripts' memory limit, replacing that part's earlier charge.
    pub fn charge(
        &mut self,
        lua: &Lua,
        id: EntityId,
        part: &'static str,
        bytes: usize,
    ) -> Result<(), NativeError> {
        let Some(EntityRecord { extras, .. }) = self.record(id) else { return Ok(()) };
        if let Some(extras) = extras {
            extras.charges.retain(|(other, _)| *other != part);
        }
        if bytes > 1024 {
            let charge = lua.charge(bytes).ok_or_else(|| Problem::new("not enough memory"))?;
            extras.get_or_insert_default().charges.push((part, charge));
        }
        Ok(())
    }

    /// Makes an action end with the reason "removed" when this entity is removed.
    pub fn end_on_removal(&mut self, scheduler: &Scheduler, action: ActionId, id: EntityId) {
        if let Some(EntityRecord { extras, .. }) = self.records.get_mut(id.slot()).and_then(Option::as_mut) {
            let dependent_actions = &mut extras.get_or_insert_default().dependent_actions;
            if dependent_actions.len() == dependent_actions.capacity() {
                dependent_actions.retain(|action| scheduler.actions().is_running(*action));
                dependent_actions.reserve(dependent_actions.len());
            }
            dependent_actions.push(action);
        }
    }

    /// Takes the entities that have been removed since the last call.
    pub fn take_removed(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.removed)
    }

    /// Releases removed entities. Their fields stay for as long as a script holds them.
    pub fn release(&mut self, removed: Vec<EntityId>) {
        for id in removed {
            self.records[id.slot()] = None;
        }
    }
}
