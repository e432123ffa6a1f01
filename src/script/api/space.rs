//! Bindings for spatial queries and for navigation.

use std::rc::Rc;

use super::{RETURN_NOTHING, return_one};
use crate::lua::{Lua, Native, Reply};
use crate::motion::Path;
use crate::script::Host;
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::script::values::read::Arg;
use crate::space::RouteStatus;
use crate::world::{EntityId, navigation, overlaps, placement, sight};

pub const GLOBALS: &[Native<Host>] = &[
    Native("near", near),
    Native("at", at),
    Native("walk_area", walk_area),
    Native("route", route),
    Native("depth", depth),
];

pub const METHODS: &[Native<Host>] = &[
    Native("overlaps", |host, lua| {
        return_one(lua.push_bool(overlaps::are_overlapping(
            &host.world.entities,
            lua.this_entity()?,
            lua.named_arg(2, "").entity()?,
        )))
    }),
    Native("touching", touching),
    Native("sees", sees),
];

/// Returns a list of the entities in `ids`, filtered by `tag` if a tag is given.
fn tagged(host: &Host, ids: impl IntoIterator<Item = EntityId>, tag: Arg) -> NativeResult {
    let lua = tag.value.lua;
    let tag = tag.optional(Arg::text)?;
    let wanted =
        ids.into_iter().filter(|id| tag.as_ref().is_none_or(|tag| host.world.entities[*id].has_tag(tag)));
    return_one(lua.push_list(wanted, |id| host.objects.entities.push(lua, id)))
}

fn near(host: &mut Host, lua: &Lua) -> NativeResult {
    let point = lua.named_arg(1, "").point(&host.world)?;
    let found = overlaps::entities_near(
        &mut host.world.entities,
        &mut host.world.index,
        point,
        lua.named_arg(2, "the radius").non_negative_or_huge()?,
    );
    tagged(host, found, lua.named_arg(3, "the tag"))
}

fn at(host: &mut Host, lua: &Lua) -> NativeResult {
    let point = lua.named_arg(1, "").point(&host.world)?;
    let found = overlaps::entities_at(&mut host.world.entities, &mut host.world.index, point);
    tagged(host, found, lua.named_arg(2, "the tag"))
}

fn touching(host: &mut Host, lua: &Lua) -> NativeResult {
    let found =
        overlaps::all_overlapping(&mut host.world.entities, &mut host.world.index, lua.this_entity()?);
    tagged(host, found, lua.named_arg(2, "the tag"))
}

fn sees(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let spot = lua.named_arg(2, "").spot()?;
    let world = &mut host.world;
    let [range, angle] = match lua.arg(3).plain_table() {
        Some(_) => lua.named_arg(3, "").options(["range", "angle"])?,
        None => [lua.named_arg(3, "the range"), lua.named_arg(0, "")],
    };
    let point = world.entities.spot_pos(spot);
    let range = range.optional(Arg::non_negative_or_huge)?;
    let angle = angle.optional(Arg::non_negative_or_huge)?;
    let target = spot.entity();
    return_one(lua.push_bool(
        range.is_none_or(|range| world.entities.world_pos(id).distance(point) <= range)
            && angle.is_none_or(|angle| sight::is_in_cone(&world.entities, id, point, angle))
            && target.is_none_or(|target| world.entities.is_alive(target))
            && sight::sees(&mut world.entities, &mut world.index, &world.navigation, id, point, target),
    ))
}

fn walk_area(host: &mut Host, lua: &Lua) -> NativeResult {
    let rings: Vec<_> = (1..=lua.top().max(1))
        .map(|index| lua.named_arg(index, "").outline(&host.world))
        .collect::<Result<_, _>>()?;
    host.objects.modules.note_effect();
    if lua.without_timeout(|| host.world.navigation.add_area(&rings[0], &rings[1..])) {
        RETURN_NOTHING
    } else {
        Err(misuse("expects a polygon with room inside, got one that encloses nothing"))
    }
}

fn route(host: &mut Host, lua: &Lua) -> NativeResult {
    let [radius] = lua.named_arg(3, "").options(["radius"])?;
    let (from, to) = (lua.named_arg(1, "from").spot()?, lua.named_arg(2, "to").spot()?);
    let radius = radius.optional(Arg::non_negative)?.unwrap_or(0.0);
    let route = lua.without_timeout(|| navigation::shortest_route(&mut host.world, from, to, radius));
    lua.push_path(Rc::new(Path::line(&route.points)?));
    lua.push_bool(route.status == RouteStatus::Arrives);
    Ok(Reply::Values(2))
}

fn depth(host: &mut Host, lua: &Lua) -> NativeResult {
    let stop = |stop: Arg| -> Result<(f64, f64), NativeError> {
        let [y, scale] = stop.options(["y", "scale"])?;
        Ok((y.number()?, scale.non_negative()?))
    };
    let mut stops = lua.named_arg(1, "").list(stop)?;
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    host.objects.modules.note_effect();
    placement::set_depth(&mut host.world.entities, stops);
    RETURN_NOTHING
}
