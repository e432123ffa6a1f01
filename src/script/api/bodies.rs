//! Bindings for a body's physics, and for queries about walls.

use glam::DVec2;

use super::return_one;
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::values::errors::NativeResult;
use crate::script::values::read::Arg;
use crate::world::{Physics, Ray, rays, walls};

pub const GLOBALS: &[Native<Host>] = &[Native("raycast", raycast)];
pub const METHODS: &[Native<Host>] = &[Native("set_physics", set_physics), Native("wall_at", wall_at)];

const SIDES: [(&str, DVec2); 4] =
    [("left", DVec2::NEG_X), ("right", DVec2::X), ("up", DVec2::NEG_Y), ("down", DVec2::Y)];

fn set_physics(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let [bounce, friction, step, pushable] =
        lua.named_arg(2, "").options(["bounce", "friction", "step", "pushable"])?;
    let fraction = |arg: Arg| {
        arg.non_negative().ok().filter(|it| *it <= 1.0).ok_or_else(|| arg.expected("a number from 0 to 1"))
    };
    let old = host.world.entities[id].physics();
    host.world.entities.body_mut(id).physics = Physics {
        bounce: bounce.optional(fraction)?.unwrap_or(old.bounce),
        friction: friction.optional(Arg::non_negative_or_huge)?.unwrap_or(old.friction),
        step: step.optional(Arg::non_negative)?.unwrap_or(old.step),
        pushable: pushable.optional(Arg::flag)?.unwrap_or(old.pushable),
    };
    return_one(lua.arg(1).push())
}

fn wall_at(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let side = lua.named_arg(2, "side").one_of(&SIDES)?;
    let hit = host
        .world
        .entities
        .is_alive(id)
        .then(|| {
            walls::wall_at(&mut host.world.entities, &mut host.world.index, &host.world.navigation, id, side)
        })
        .flatten();
    return_one(lua.push_optional(hit, |hit| {
        hit.entity.map_or_else(|| lua.push_bool(true), |it| host.objects.entities.push(lua, it))
    }))
}

fn raycast(host: &mut Host, lua: &Lua) -> NativeResult {
    let (from, to) = (lua.named_arg(1, "from").spot()?, lua.named_arg(2, "to").point(&host.world)?);
    let [tag, ignores, platforms] = lua.named_arg(3, "").options(["tag", "ignores", "platforms"])?;
    let ray = Ray {
        from: host.world.entities.spot_pos(from),
        to,
        source: from.entity(),
        tag: tag.optional(Arg::text)?.map(Into::into),
        ignores: ignores.names()?,
        platforms: platforms.flag()?,
    };
    return_one(lua.push_optional(
        rays::raycast(&mut host.world.entities, &mut host.world.index, &host.world.navigation, &ray),
        |hit| {
            let table = lua.push_table_for(4);
            lua.scope(|| {
                table.set("point", lua.push_plain(hit.point));
                table.set("normal", lua.push_plain(hit.normal));
                table.set("distance", lua.push_number(hit.distance));
                table.set("entity", lua.push_optional(hit.entity, |id| host.objects.entities.push(lua, id)));
            });
            table.0
        },
    ))
}
