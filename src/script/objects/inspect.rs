//! Inspects a running scene: an entity's fields and tasks, and the hash of everything that Lua holds.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::behaviors::definition_field;
use super::entity_tables::EntityTables;
use super::modules::Modules;
use super::{Behavior, Field, Waiter, waiters};
use crate::lua::{Lua, Site, Table, Value};
use crate::script::services::{LastMove, Services};
use crate::script::values::data;
use crate::script::{Host, services};
use crate::world::{EntityId, World, WorldHasher, animation, hash};

/// How many values of an entity's own fields, or of `game.state`, go into the hash.
const MAX_HASHED_VALUES: u32 = 20_000;
/// The higher limit for `game.state`, used when the worlds before and after an edit are compared.
pub const MAX_COMPARED_VALUES: u32 = 2_000_000;

#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// Every field that is not nil.
    pub fields: Vec<(String, String)>,
    /// The tag that the sprite is playing.
    pub animation: Option<String>,
    pub spawned_at: Option<Site>,
    pub state: Option<String>,
    /// The running move, or else the most recent move.
    pub last_move: Option<LastMove>,
    pub last_move_site: Option<Site>,
    /// The tasks that belong to the entity or wait on it.
    pub tasks: Vec<Waiter>,
    /// The playing cutscenes in which the entity is an actor.
    pub cutscenes: Vec<Waiter>,
}

/// The fields that the script gave an entity, in order.
fn own_fields<T>(
    tables: &EntityTables,
    lua: &Lua,
    id: EntityId,
    read: impl Fn(Value) -> Option<T>,
) -> Vec<(String, T)> {
    let mut fields = Vec::new();
    lua.scope(|| {
        if let Some(own) = tables.push(lua, id).table() {
            own.for_each(|key, value| fields.extend(key.text().zip(read(value))));
        }
    });
    fields
}

pub fn own_value(
    world: &World,
    tables: &EntityTables,
    lua: &Lua,
    id: EntityId,
    name: &str,
) -> services::Value {
    let read = |own: Table| services::Value::of(own.get(name), world).ok();
    lua.scope(|| tables.push(lua, id).table().and_then(read)).unwrap_or(services::Value::Nil)
}

/// Returns the given built-in fields of an entity and all its own fields, as text.
pub fn field_texts(host: &Host, lua: &Lua, id: EntityId, built_in: &[Field]) -> Vec<(String, String)> {
    let to_text = |value: Value| match (value.number(), value.plain::<DVec2>()) {
        (Some(number), _) => Some(format!("{}", (number * 1000.0).round() / 1000.0 + 0.0)),
        (_, Some(point)) => Some(format!("{:.1}, {:.1}", point.x, point.y)),
        _ => value.non_nil().map(|value| data::brief(value, 1)),
    };
    let built_in = built_in.iter().filter_map(|field| {
        Some((field.name().to_owned(), lua.scope(|| to_text(field.push(host, lua, id)))?))
    });
    built_in.chain(own_fields(&host.objects.entities, lua, id, to_text)).collect()
}

pub fn inspect(host: &Host, lua: &Lua, id: EntityId) -> Inspection {
    if !host.world.entities.is_alive(id) {
        return Inspection::default();
    }
    let record = host.objects.entities.records.get(id.slot()).and_then(Option::as_ref);
    let cutscenes = host.world.cutscenes.iter().filter(|cutscene| cutscene.actors.contains(&id));
    Inspection {
        fields: field_texts(host, lua, id, &Field::all_of(host, id)),
        animation: animation::current_tag(&host.world.entities, &host.world.cues, &host.world.entities[id])
            .map(|tag| tag.name.clone()),
        spawned_at: record.and_then(|record| record.spawned_at).map(|line| lua.site_of(line)),
        last_move_site: record
            .and_then(|record| record.last_move.as_ref()?.started_at)
            .map(|line| lua.site_of(line)),
        state: host.objects.entities.state_of(id).map(str::to_owned),
        last_move: record.and_then(|record| record.last_move.as_deref().cloned()),
        tasks: waiters::waiters_on(&host.scheduler, &host.world, &host.objects.tweens, id),
        cutscenes: cutscenes
            .filter_map(|cutscene| {
                Some(
                    waiters::waiter_on(
                        &host.scheduler,
                        &host.world,
                        &host.objects.tweens,
                        cutscene.action,
                        id,
                    )?
                    .0,
                )
            })
            .collect(),
    }
}

/// Counts the living entities by the line that spawned them, most first.
pub fn count_by_spawn_line(host: &Host, lua: &Lua) -> Vec<(Option<Site>, usize)> {
    let mut by_version = FxHashMap::default();
    for entity in host.world.entities.living().filter(|entity| entity.id != EntityId::CAMERA) {
        *by_version.entry(host.objects.entities.get(entity.id).and_then(|it| it.spawned_at)).or_insert(0) +=
            1;
    }
    // Entities from before and after an edit may come from the same line.
    let mut by_site = std::collections::BTreeMap::new();
    for (line, count) in by_version {
        *by_site.entry(line.map(|line| lua.site_of(line))).or_insert(0) += count;
    }
    let mut counts = Vec::from_iter(by_site);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}

pub fn hash_entity(world: &World, tables: &EntityTables, lua: &Lua, id: EntityId, hash: &mut WorldHasher) {
    hash::hash_entity(&world.entities, &world.time, &world.cues, &world.entities[id], hash);
    hash.bytes(tables.state_of(id).unwrap_or("").as_bytes());
    lua.scope(|| data::hash(tables.push(lua, id), 0, &mut { MAX_HASHED_VALUES }, hash));
}

pub fn state_hash(host: &Host, lua: &Lua) -> u64 {
    let mut hash = WorldHasher::default();
    lua.scope(|| data::hash(lua.push_ref(&host.state), 0, &mut { MAX_HASHED_VALUES }, &mut hash));
    hash.finish()
}

/// Hashes the world together with as much of `game.state` as a game can save.
pub fn full_hash(host: &Host, lua: &Lua) -> u64 {
    let mut hasher = WorldHasher::default();
    hasher.integer(hash(host, lua));
    lua.scope(|| data::hash(lua.push_ref(&host.state), 0, &mut { MAX_COMPARED_VALUES }, &mut hasher));
    hasher.finish()
}

/// Returns each value in `game.state` as text, with its key path, such as `.inventory[2]`. Once there are `limit`
/// values, the rest are left out.
pub fn state_values(host: &Host, lua: &Lua, limit: usize) -> Vec<(String, String)> {
    fn add(value: Value, path: &str, depth: u32, limit: usize, found: &mut Vec<(String, String)>) {
        let Some(table) = value.plain_table().filter(|_| depth < 8) else {
            return found.push((path.to_owned(), data::brief(value, 0)));
        };
        let before = found.len();
        let _ = table.try_for_each(|key, value| {
            add(value, &format!("{path}{}", data::accessor(key)), depth + 1, limit, found);
            if found.len() < limit { Ok(()) } else { Err(()) }
        });
        if found.len() == before && depth > 0 {
            found.push((path.to_owned(), "{}".to_owned()));
        }
    }
    let mut found = Vec::new();
    lua.scope(|| add(lua.push_ref(&host.state), "", 0, limit, &mut found));
    found
}

pub fn hash(host: &Host, lua: &Lua) -> u64 {
    let mut hash = WorldHasher::default();
    hash::hash_globals(&host.world, &mut hash);
    hash.bytes(host.scene.as_bytes());
    hash.integer(state_hash(host, lua));
    host.world
        .entities
        .living()
        .for_each(|entity| hash_entity(&host.world, &host.objects.entities, lua, entity.id, &mut hash));
    hash.finish()
}

#[cold]
pub fn profile_behavior(
    services: &mut Services,
    tables: &EntityTables,
    modules: &Modules,
    lua: &Lua,
    entity: Option<EntityId>,
    began: f64,
) {
    lua.scope(|| {
        let behavior = lua.push_optional(entity.and_then(|id| tables.behavior_of(id)), |it| lua.push_ref(it));
        let name = || {
            let named = modules.file_returning(behavior).or_else(|| first_function(behavior));
            named.unwrap_or("the scene and its cutscenes".to_owned())
        };
        services.time_behavior(behavior.plain::<Behavior>().map(|it| it.identity), name, began);
    });
}

/// The file and line of the first function of a behavior that has no file of its own.
fn first_function(behavior: Value) -> Option<String> {
    let mut definitions =
        Vec::from_iter(["start", "update"].map(|name| definition_field(behavior, name).definition()));
    for functions in ["states", "on"].into_iter().filter_map(|name| definition_field(behavior, name).table())
    {
        functions.for_each(|_, function| definitions.push(function.definition()));
    }
    definitions.into_iter().flatten().min().map(|(file, line, _)| format!("{file}:{line}"))
}
