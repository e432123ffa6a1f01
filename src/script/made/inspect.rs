//! Looking into a running scene: an entity's fields and tasks, and the hash of all that Lua holds.

use super::{Field, LastMove, Waiter};
use crate::lua::{Lua, Ref, Table, Value};
use crate::script::values::data;
use crate::script::{Host, services};
use crate::world::{EntityId, Fingerprint};

/// How many values of an entity's own fields, or of `game.state`, go into the hash.
const HASHED_VALUES: u32 = 20_000;

#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub fields: Vec<(String, String)>,
    pub state: Option<String>,
    /// The one that runs, or else the last.
    pub last_move: Option<LastMove>,
    /// Those that are its own or wait on it.
    pub tasks: Vec<Waiter>,
    /// Those for which it rests.
    pub cutscenes: Vec<Waiter>,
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
        let actor = self.made.actors.get(id.slot()).and_then(Option::as_ref);
        let cutscenes = self.world.cutscenes.iter().filter(|cutscene| cutscene.actors.contains(&id));
        Inspection {
            fields: self.shown_fields(lua, id),
            state: self.state_of(id).map(str::to_owned),
            last_move: actor.and_then(|actor| actor.last_move.as_deref().cloned()),
            tasks: self.waiters_on(id),
            cutscenes: cutscenes
                .filter_map(|cutscene| Some(self.waiter_on(cutscene.action, id)?.0))
                .collect(),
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
