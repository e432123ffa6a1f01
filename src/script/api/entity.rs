//! Bindings for an entity: a table of the script's own fields, whose metatable supplies the built-in fields and
//! methods.

use super::points::point;
use super::{Class, Field, RETURN_NOTHING, return_one};
use crate::action::Reason;
use crate::lua::{Kind, Lua, Native};
use crate::script::Host;
use crate::script::objects::fields::fill;
use crate::script::objects::{moves, spawning};
use crate::script::values::errors::{NativeError, NativeResult, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::world::{EntityId, placement, position_history};

pub static CLASS: Class = Class {
    kind: Kind::ENTITY,
    name: "entity",
    methods: &[
        METHODS,
        super::moves::METHODS,
        super::bodies::METHODS,
        super::space::METHODS,
        super::events::METHODS,
        super::show::METHODS,
        super::time::METHODS,
        super::dialogue::METHODS,
    ],
    fields: &[],
    metamethods: &[
        ("__index", Native("an entity", index)),
        ("__newindex", Native("an entity", assign)),
        ("__close", Native("<close>", remove)),
    ],
};

const METHODS: &[Native<Host>] = &[
    Native("has", |host, lua| {
        return_one(
            lua.push_bool(host.world.entities[lua.this_entity()?].has_tag(&lua.named_arg(2, "").text()?)),
        )
    }),
    Native("stop", stop),
    Native("remove", remove),
    Native("set_lifetime", set_lifetime),
    Native("distance", distance),
    Native("face", face),
    Native("to_local", |host, lua| {
        point(lua, host.world.entities.to_local(lua.this_entity()?, lua.named_arg(2, "").point(&host.world)?))
    }),
    Native("velocity_at", |host, lua| {
        point(
            lua,
            placement::velocity_at(
                &host.world.entities,
                &host.world.time,
                lua.this_entity()?,
                lua.named_arg(2, "").point(&host.world)?,
            ),
        )
    }),
    Native("past", past),
];

fn index(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    match Field::of(lua.arg(2), host, id) {
        Some(field) => return_one(field.push(host, lua, id)),
        None => match Class::method(lua) {
            _ if lua.last().is_nil() => super::camera::method(lua, id)
                .or_else(|| super::tiles::method(host, lua, id))
                .map_or(RETURN_NOTHING, return_one),
            method => method,
        },
    }
}

fn assign(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let key = lua.arg(2);
    if key.is_nil() || key.number().is_some_and(f64::is_nan) {
        return Err(key.named("").expected("a field's name"));
    }
    fill::set_field(host, lua, id, lua.arg(1).table().expect("an entity is a table"), key, lua.arg(3))?;
    RETURN_NOTHING
}

fn stop(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    host.world.camera.tracking.take_if(|_| id == EntityId::CAMERA);
    moves::end_move(host, lua, id, Reason::Cancelled);
    RETURN_NOTHING
}

fn remove(host: &mut Host, lua: &Lua) -> NativeResult {
    match lua.this_entity()? {
        id if id == EntityId::CAMERA => Err(misuse("cannot take the camera away")),
        id => {
            spawning::remove(host, lua, id);
            RETURN_NOTHING
        }
    }
}

fn set_lifetime(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let seconds = lua.named_arg(2, "the seconds").if_truthy(Arg::non_negative_or_huge)?;
    if id == EntityId::CAMERA {
        return Err(misuse("cannot take the camera away"));
    }
    spawning::set_lifetime(host, lua, id, seconds)?;
    return_one(lua.arg(1).push())
}

fn distance(host: &mut Host, lua: &Lua) -> NativeResult {
    return_one(lua.push_number(
        host.world.entities.world_pos(lua.this_entity()?).distance(lua.named_arg(2, "").point(&host.world)?),
    ))
}

fn face(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let world = &mut host.world;
    world.entities.turn(
        id,
        world.entities.local_spot_pos(id, lua.named_arg(2, "").spot()?) - world.entities.place(id).pos,
    );
    RETURN_NOTHING
}

pub fn no_history() -> NativeError {
    misuse_with("expects an entity that remembers its past", "give it remember = seconds.".to_owned())
}

fn past(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let seconds = lua.named_arg(2, "the seconds ago").non_negative_or_huge()?;
    point(
        lua,
        position_history::past_pos(&host.world.entities, &host.world.time, id, seconds)
            .ok_or_else(no_history)?,
    )
}
