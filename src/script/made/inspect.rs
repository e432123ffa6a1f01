//! Looking into a running scene: an entity's fields and tasks, and the hash of all that Lua holds.

use super::Field;
use crate::lua::{Lua, Ref, Table, Value};
use crate::script::scheduler::Work;
use crate::script::values::data;
use crate::script::{Host, services};
use crate::world::{EntityId, Fingerprint};

/// How many values of an entity's own fields, or of `game.state`, go into the hash.
const HASHED_VALUES: u32 = 20_000;

#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub fields: Vec<(String, String)>,
    pub state: Option<String>,
    pub moving: Option<String>,
    /// The file and line at which each of its tasks waits.
    pub tasks: Vec<String>,
}

impl Host {
    pub fn state_of(&self, id: EntityId) -> Option<&str> {
        self.runner_of(id)?.state.as_deref()
    }

    pub(in crate::script) fn behavior_of(&self, id: EntityId) -> Option<&Ref> {
        Some(&self.runner_of(id)?.behavior)
    }

    fn runner_of(&self, id: EntityId) -> Option<&super::behaviors::Runner> {
        self.made.actors.get(id.slot())?.as_ref()?.runner.as_deref()
    }

    /// The fields that the script gave an entity, in order.
    fn own_fields<T>(&self, lua: &Lua, id: EntityId, read: impl Fn(Value) -> Option<T>) -> Vec<(String, T)> {
        let mut fields = Vec::new();
        lua.scope(|| {
            if let Some(own) = self.push_entity(lua, id).table() {
                own.for_each(|key, value| fields.extend(key.text().zip(read(value))));
            }
        });
        fields
    }

    pub fn own_value(&self, lua: &Lua, id: EntityId, name: &str) -> services::Value {
        let read = |own: Table| services::Value::of(own.get(name), &self.world).ok();
        lua.scope(|| self.push_entity(lua, id).table().and_then(read)).unwrap_or(services::Value::Nil)
    }

    /// An entity's chief built-in fields and all its own, in words.
    pub fn shown_fields(&self, lua: &Lua, id: EntityId) -> Vec<(String, String)> {
        let shown = |value: Value| match (value.number(), value.plain::<glam::DVec2>()) {
            (Some(number), _) => Some(format!("{}", (number * 1000.0).round() / 1000.0 + 0.0)),
            (_, Some(point)) => Some(format!("{:.1}, {:.1}", point.x, point.y)),
            _ => value.given().map(|value| data::brief(value, 1)),
        };
        let built_in = Field::INSPECTED.iter().filter_map(|field| {
            Some((field.name().to_owned(), lua.scope(|| shown(field.push(self, lua, id)))?))
        });
        built_in.chain(self.own_fields(lua, id, shown)).collect()
    }

    pub fn inspect(&self, lua: &Lua, id: EntityId) -> Inspection {
        if !self.world.entities.is_alive(id) {
            return Inspection::default();
        }
        let fields = self.shown_fields(lua, id);
        let moving = self.world.move_of(id);
        let mut tasks: Vec<(u64, String)> = Vec::new();
        for (_, action) in self.scheduler.actions().iter() {
            let Work::Task(task) = &action.work.work else { continue };
            let waits_for_it = moving.is_some_and(|(action, _)| task.awaiting == Some(action));
            if let Some(site) = task
                .thread
                .as_ref()
                .filter(|_| task.context.entity == Some(id) || waits_for_it)
                .and_then(|it| it.site())
            {
                tasks.push((action.serial, format!("{}:{}", site.file, site.line)));
            }
        }
        tasks.sort();
        let tasks = tasks.into_iter().map(|(_, site)| site).collect();
        Inspection {
            fields,
            state: self.state_of(id).map(str::to_owned),
            moving: moving.map(|(_, name)| name.to_owned()),
            tasks,
        }
    }

    pub fn hash_entity(&self, lua: &Lua, id: EntityId, hash: &mut Fingerprint) {
        self.world.hash_entity(&self.world.entities[id], hash);
        hash.bytes(self.state_of(id).unwrap_or("").as_bytes());
        lua.scope(|| data::hash(self.push_entity(lua, id), 0, &mut { HASHED_VALUES }, hash));
    }

    pub fn state_hash(&self, lua: &Lua) -> u64 {
        let mut hash = Fingerprint::default();
        lua.scope(|| data::hash(lua.push_ref(&self.state), 0, &mut { HASHED_VALUES }, &mut hash));
        hash.finish()
    }

    pub fn hash(&self, lua: &Lua) -> u64 {
        let mut hash = Fingerprint::default();
        self.world.hash_rest(&mut hash);
        hash.bytes(self.scene.as_bytes());
        hash.whole(self.state_hash(lua));
        self.world.entities.living().for_each(|entity| self.hash_entity(lua, entity.id, &mut hash));
        hash.finish()
    }
}
