//! What Lua adds to an entity: its table, and the actions that end when it is removed.

use super::Field;
use super::behaviors::Runner;
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Charge, Kind, Lua, Ref, Table, Value};
use crate::script::Host;
use crate::script::scheduler::Work;
use crate::script::values::errors::Stop;
use crate::world::{EntityId, MOST_ENTITIES};

#[derive(Clone)]
pub struct Actor {
    id: EntityId,
    /// Once it is removed, this is kept only until the "leave" events that name it have been sent.
    pub table: Ref,
    /// The task that spawned it.
    spawner: Option<ActionId>,
    pub runner: Option<Box<Runner>>,
    /// How many cutscenes it rests for.
    pub resting: u32,
    pub last_move: Option<Box<super::LastMove>>,
    ties: Option<Box<Ties>>,
}

#[derive(Clone, Default)]
struct Ties {
    /// Owns its behavior and its handlers' calls.
    scope: Option<ActionId>,
    /// The sleep at whose end it is removed.
    lifetime: Option<ActionId>,
    /// Actions that cannot go on without it. Some may have ended.
    needed_by: Vec<ActionId>,
    /// What its tiles, its past and its waypoints take up.
    charges: Vec<(&'static str, Charge)>,
    /// The very values that its rail and its motion were set to.
    held: Vec<(Field, Ref)>,
}

impl Actor {
    pub fn boxed_size(&self) -> usize {
        self.runner.as_ref().map_or(0, |_| size_of::<Runner>())
            + self.last_move.as_ref().map_or(0, |_| 2 * size_of::<super::LastMove>())
            + self.ties.as_ref().map_or(0, |_| 2 * size_of::<Ties>())
    }
}

impl Host {
    #[inline]
    pub(in crate::script) fn actor(&mut self, id: EntityId) -> Option<&mut Actor> {
        self.made.actors.get_mut(id.slot())?.as_mut().filter(|actor| actor.id == id)
    }

    pub(in crate::script) fn spawner_of(&mut self, id: EntityId) -> Option<ActionId> {
        self.actor(id)?.spawner
    }

    /// An entity's table, unless it is long gone.
    #[inline]
    pub(in crate::script) fn table_of(&mut self, id: EntityId) -> Option<&Ref> {
        Some(&self.actor(id)?.table)
    }

    /// Keeps the value that a field was set to, so that reading the field gives the same one back.
    pub(in crate::script) fn hold(&mut self, id: EntityId, field: Field, value: Option<Value>) {
        if let Some(actor) = self.actor(id).filter(|actor| value.is_some() || actor.ties.is_some()) {
            let held = &mut actor.ties.get_or_insert_default().held;
            held.retain(|(other, _)| *other != field);
            held.extend(value.map(|value| (field, value.keep())));
        }
    }

    pub(in crate::script) fn push_held<'a>(
        &self,
        lua: &'a Lua,
        id: EntityId,
        field: Field,
    ) -> Option<Value<'a>> {
        let actor = self.made.actors.get(id.slot())?.as_ref().filter(|actor| actor.id == id)?;
        let (_, value) = actor.ties.as_ref()?.held.iter().find(|(other, _)| *other == field)?;
        Some(lua.push_ref(value))
    }

    pub(in crate::script) fn new_entity<'a>(&mut self, lua: &'a Lua) -> Result<(EntityId, Table<'a>), Stop> {
        for id in lua.collected_ids() {
            self.world.entities.release(EntityId::from_bits(id));
        }
        let id = self.world.spawn().ok_or_else(|| {
            Problem::new(format!("more than {MOST_ENTITIES} entities would exist"))
                .advise("remove those that are no longer needed.")
        })?;
        self.note_effect();
        self.note_spawn(id);
        self.pace_collector(lua);
        Ok((id, self.adopt(lua, id)))
    }

    /// Makes and pushes an entity's table.
    pub(in crate::script) fn adopt<'a>(&mut self, lua: &'a Lua, id: EntityId) -> Table<'a> {
        let (table, spawner) = (
            lua.push_table_with_id(Kind::ENTITY, id.bits()),
            self.scheduler.frames().last().and_then(|frame| frame.action),
        );
        let actor = Actor {
            id,
            table: table.0.keep(),
            spawner,
            runner: None,
            resting: 0,
            last_move: None,
            ties: None,
        };
        self.made.actors.set(id.slot(), Some(actor));
        table
    }

    /// Pushes an entity, or nil if it is long gone.
    #[inline]
    pub(in crate::script) fn push_entity<'a>(&self, lua: &'a Lua, id: EntityId) -> Value<'a> {
        let actor = self.made.actors.get(id.slot()).and_then(Option::as_ref).filter(|actor| actor.id == id);
        lua.push_maybe(actor, |actor| lua.push_ref(&actor.table))
    }

    pub(in crate::script) fn scope_of(&mut self, id: EntityId) -> Result<ActionId, Stop> {
        if let Some(scope) = self.actor(id).and_then(|actor| actor.ties.as_ref()?.scope) {
            return Ok(scope);
        }
        let scope = self.start(None, Work::Scope)?;
        if let Some(actor) = self.actor(id) {
            actor.ties.get_or_insert_default().scope = Some(scope);
        }
        Ok(scope)
    }

    /// Counts what one part of an entity holds toward the scripts' memory, in place of what that part held before.
    pub(in crate::script) fn charge(
        &mut self,
        lua: &Lua,
        id: EntityId,
        part: &'static str,
        bytes: usize,
    ) -> Result<(), Stop> {
        let Some(Actor { ties, .. }) = self.actor(id) else { return Ok(()) };
        if let Some(ties) = ties {
            ties.charges.retain(|(other, _)| *other != part);
        }
        if bytes > 1024 {
            let charge = lua.charge(bytes).ok_or_else(|| Problem::new("not enough memory"))?;
            ties.get_or_insert_default().charges.push((part, charge));
        }
        Ok(())
    }

    /// Makes an action end, as "removed", when this entity is.
    pub(in crate::script) fn needs(&mut self, action: ActionId, id: EntityId) {
        if let Some(Actor { ties, .. }) = self.made.actors.get_mut(id.slot()).and_then(Option::as_mut) {
            let needed_by = &mut ties.get_or_insert_default().needed_by;
            if needed_by.len() == needed_by.capacity() {
                needed_by.retain(|action| self.scheduler.actions().is_running(*action));
                needed_by.reserve(needed_by.len());
            }
            needed_by.push(action);
        }
    }

    pub(in crate::script) fn stop_move(&mut self, lua: &Lua, id: EntityId, reason: Reason) {
        if let Some((action, _)) = self.world.move_of(id) {
            self.world.stop_move(id);
            self.end(lua, action, reason);
        }
    }

    /// Has it removed after so many seconds, or never, in place of what was said before.
    pub(in crate::script) fn set_lifetime(
        &mut self,
        lua: &Lua,
        id: EntityId,
        seconds: Option<f64>,
    ) -> Result<(), Stop> {
        if let Some(old) = self.actor(id).and_then(|actor| actor.ties.as_mut()?.lifetime.take()) {
            self.end(lua, old, Reason::Cancelled);
        }
        let Some(seconds) = seconds.filter(|_| self.world.entities.is_alive(id)) else { return Ok(()) };
        let scope = self.scope_of(id)?;
        let sleep = self.sleep_until_removal(scope, id, seconds)?;
        if let Some(actor) = self.actor(id) {
            actor.ties.get_or_insert_default().lifetime = Some(sleep);
        }
        Ok(())
    }

    /// Removes an entity and all below it.
    pub(in crate::script) fn remove(&mut self, lua: &Lua, top: EntityId) {
        if !self.world.entities.is_alive(top) {
            return;
        }
        let (mut family, mut next) = (vec![top], 0);
        while let Some(id) = family.get(next) {
            family.extend(self.world.entities[*id].children());
            next += 1;
        }
        let mut ends = Vec::new();
        for id in family.into_iter().rev() {
            ends.extend(self.world.move_of(id).map(|(action, _)| action));
            self.world.pin(id);
            self.world.remove(id);
            self.made.updaters.remove(id);
            self.made.removed.push(id);
            if let Some(actor) = self.actor(id) {
                if let Some(runner) = &mut actor.runner {
                    runner.update = None;
                }
                ends.extend(
                    actor.ties.iter_mut().flat_map(|ties| ties.needed_by.drain(..).chain(ties.scope.take())),
                );
            }
        }
        for action in ends {
            self.end(lua, action, Reason::Removed);
        }
    }

    /// Takes the entities that have been removed since the last call.
    pub fn take_removed(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.made.removed)
    }

    /// Lets go of removed entities. Their fields stay for as long as a script holds them.
    pub fn let_go(&mut self, removed: Vec<EntityId>) {
        for id in removed {
            self.made.actors[id.slot()] = None;
        }
    }
}
