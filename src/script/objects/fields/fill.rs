//! Sets an entity's fields from a table, for `spawn` and for a behavior's defaults.

use smallvec::SmallVec;

use super::Field;
use crate::content::Problem;
use crate::lua::{Lua, Table, Value};
use crate::script::Host;
use crate::script::objects::behaviors::definition_field;
use crate::script::objects::{behaviors, spawning, warnings};
use crate::script::values::data;
use crate::script::values::errors::NativeError;
use crate::script::values::read::Arg;
use crate::world::EntityId;

/// Field names from other engines, each with Retake's name for that field.
const OTHER_ENGINES_NAMES: [(&str, &str); 7] = [
    ("position", "pos"),
    ("rotation", "angle"),
    ("opacity", "alpha"),
    ("image", "sprite"),
    ("fontsize", "text_size"),
    ("font_size", "text_size"),
    ("tag", "tags"),
];
/// Ordinary words that only look like a typo of a built-in field.
const ORDINARY_WORDS: &str = "seed next test stage side round game same fame sold gold flame flap slip stated stats start shade shake share \
    scare sale live lives angel ankle sail tail rain raid mail fail trail front fort fond notion lotion potion spite strand \
    slate skate spend steed pacing racing placing bags tabs tips rags came tame lame dame names room doom boom slid";

fn set_custom_field(host: &mut Host, lua: &Lua, table: Table, key: Value, value: Value) {
    table.set_at(key, value);
    let Some(name) = key
        .text()
        .filter(|name| name.len() > 2 && name.len() < 16 && host.objects.warnings.checked_names.len() < 4096)
    else {
        return;
    };
    if !host.objects.warnings.checked_names.insert(name.clone())
        || Field::named(key).is_some()
        || ORDINARY_WORDS.split(' ').any(|word| word == name)
        || name.ends_with(|it: char| it.is_ascii_digit())
    {
        return;
    }
    let is_near = |known: &&str| {
        name.to_lowercase() == *known
            || (name.len() > 3 && known.len() > 3 && strsim::damerau_levenshtein(&name, known) == 1)
    };
    let typo = Field::ALL
        .iter()
        .filter(|field| !matches!(field, Field::Zoom | Field::Direction))
        .map(|it| it.name())
        .find(is_near);
    if let Some(meant) =
        OTHER_ENGINES_NAMES.iter().find(|(other, _)| *other == name).map(|(_, ours)| *ours).or(typo)
    {
        let problem =
            Problem::new(format!("\"{name}\" is not a built-in field, so it is kept as the script's own"));
        warnings::warn(host, lua, format!("field {name}"), || {
            problem.help(format!("did you mean \"{meant}\"?"))
        });
    }
}

pub fn set_field(
    host: &mut Host,
    lua: &Lua,
    id: EntityId,
    table: Table,
    key: Value,
    value: Value,
) -> Result<(), NativeError> {
    match Field::of(key, host, id) {
        Some(field) => field.set(host, lua, id, value),
        None => {
            set_custom_field(host, lua, table, key, value);
            Ok(())
        }
    }
}

/// Sets the behavior's defaults on a new entity, and then the fields of `given`. The field `behavior` itself is not
/// set.
fn fill(
    host: &mut Host,
    lua: &Lua,
    id: EntityId,
    entity: Table,
    given: Table,
    skipped: &[&str],
) -> Result<(), NativeError> {
    fill_with_fallback(host, lua, id, entity, given, skipped, |_, _, error| Err(error))
}

/// Like `fill`, but calls `on_rejected` when a built-in field rejects a given value.
pub fn fill_with_fallback(
    host: &mut Host,
    lua: &Lua,
    id: EntityId,
    entity: Table,
    given: Table,
    skipped: &[&str],
    on_rejected: impl Fn(&mut Host, Field, NativeError) -> Result<(), NativeError>,
) -> Result<(), NativeError> {
    let behavior = given.get("behavior").named("behavior").if_truthy(Arg::behavior)?;
    let defaults = behavior.and_then(|behavior| definition_field(behavior, "defaults").table());
    for (fields, is_default) in defaults.map(|it| (it, true)).into_iter().chain([(given, false)]) {
        let mut built_in = SmallVec::<[Field; 8]>::new();
        fields.try_for_each_unordered(|key, value| {
            match Field::of(key, host, id) {
                _ if key.with_bytes(|key| skipped.iter().any(|name| name.as_bytes() == key))
                    == Some(true) => {}
                Some(field) => built_in.push(field),
                None => set_custom_field(
                    host,
                    lua,
                    entity,
                    key,
                    if is_default { data::push_copy(value) } else { value },
                ),
            }
            Ok::<(), NativeError>(())
        })?;
        built_in.sort_unstable();
        for field in built_in.into_iter().filter(|field| *field != Field::Behavior) {
            lua.scope(|| match field.set(host, lua, id, fields.get(field.name())) {
                Err(error) if !is_default => on_rejected(host, field, error),
                outcome => outcome,
            })?;
        }
    }
    Ok(())
}

/// Spawns an entity from a table of fields, and pushes it. `prepare` runs before the fields are set. On failure, the
/// entity is removed.
pub fn spawn<'a>(
    host: &mut Host,
    given: Table<'a>,
    skipped: &[&str],
    prepare: impl FnOnce(&mut Host, EntityId, Table),
) -> Result<Value<'a>, NativeError> {
    let lua = given.0.lua;
    let (id, entity) = spawning::new_entity(host, lua)?;
    prepare(host, id, entity);
    let tiles = host.world.entities[id].extras.tiles.as_ref().map_or(0, |tiles| tiles.bytes());
    let filled = host
        .objects
        .entities
        .charge(lua, id, "tiles", tiles)
        .and_then(|()| fill(host, lua, id, entity, given, skipped));
    let started = filled.and_then(|()| {
        behaviors::attach(host, lua, id, Some(given.get("behavior")).filter(|it| it.is_truthy()))
    });
    started.inspect_err(|_| spawning::remove(host, lua, id)).map(|()| entity.0.push())
}

/// Sets each new default on an entity, if the field still has the old default or was never set.
pub fn change_defaults(
    host: &mut Host,
    lua: &Lua,
    id: EntityId,
    old: Option<Table>,
    new: Option<Table>,
) -> Result<(), NativeError> {
    let (Some(new), Some(entity)) = (new, host.objects.entities.push(lua, id).table()) else { return Ok(()) };
    new.try_for_each(|key, value| {
        let field = Field::of(key, host, id).filter(|field| *field != Field::State);
        let now = field.map_or_else(|| entity.get_at(key), |field| field.push(host, lua, id));
        let before = old.and_then(|old| old.get_at(key).non_nil());
        let unset = || field.map_or(now.is_nil(), |field| data::equal(now, push_unset(host, lua, field)));
        let same = |a: Value, b: Value| match field {
            Some(Field::Color) => a.named("").color().ok() == b.named("").color().ok(),
            Some(Field::Tags | Field::Ignores) => a.named("").names().ok() == b.named("").names().ok(),
            Some(Field::Size | Field::Hitbox) if a.flag() == b.flag() => {
                a.named("").size().ok() == b.named("").size().ok()
            }
            Some(_) if a.pair().is_some() => a.pair() == b.pair(),
            _ => data::equal(a, b),
        };
        if Field::named(key) != Some(Field::State)
            && before.map_or_else(unset, |before| same(now, before) && !same(before, value))
        {
            set_field(host, lua, id, entity, key, data::push_copy(value))?;
        }
        Ok(())
    })
}

/// Pushes the value that a field has when it has never been set.
fn push_unset<'a>(host: &Host, lua: &'a Lua, field: Field) -> Value<'a> {
    field.push(host, lua, EntityId::PLACEHOLDER)
}
