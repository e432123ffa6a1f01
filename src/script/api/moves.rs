//! Bindings for an entity's moves.

use std::rc::Rc;

use super::tween::ease;
use crate::lua::{Kind, Lua, Native};
use crate::motion::{Ease, Looping, Path};
use crate::script::Host;
use crate::script::objects::moves;
use crate::script::values::errors::{NativeError, NativeResult, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::world::moves::{
    Chase, ChaseOptions, Directions, Eased, FollowOptions, Jump, Push, Rewind, Timing, Trail, Travel, Walk,
    Wander, counted_from_ground,
};
use crate::world::{NumberField, Spot, number_field, position_history};

pub const METHODS: &[Native<Host>] = &[
    Native("move_to", |host, lua| eased_move(host, lua, false)),
    Native("move_by", |host, lua| eased_move(host, lua, true)),
    Native("follow", follow),
    Native("trail", trail),
    Native("rewind", rewind),
    Native("walk_to", walk_to),
    Native("travel_to", travel_to),
    Native("jump_to", jump_to),
    Native("push", push),
    Native("wander", wander),
    Native("chase", chase),
    Native("flee", flee),
];

fn read_timing(host: &mut Host, [speed, duration, curve]: [Arg; 3]) -> Result<(Timing, Ease), NativeError> {
    let timing = match (speed.optional(Arg::non_negative)?, duration.optional(Arg::non_negative)?) {
        (Some(_), Some(_)) => return Err(misuse("expects either speed or duration, got both")),
        (speed, duration) => {
            duration.map(Timing::Duration).or(speed.map(Timing::Speed)).unwrap_or(Timing::EntitySpeed)
        }
    };
    Ok((timing, ease(host, curve)?))
}

fn eased_move(host: &mut Host, lua: &Lua, by_offset: bool) -> NativeResult {
    let id = lua.this_entity()?;
    let spot = lua.named_arg(2, "").spot()?;
    let (timing, ease) = read_timing(host, lua.named_arg(3, "").options(["speed", "duration", "ease"])?)?;
    let to = if by_offset {
        host.world.entities.place(id).pos + host.world.entities.spot_pos(spot)
    } else {
        host.world.entities.local_spot_pos(id, spot)
    };
    moves::begin_move(host, lua, id, if by_offset { Eased::MOVE_BY } else { Eased::MOVE_TO }, None, |world| {
        let new_move = Eased::to(world, id, to, timing, ease);
        if by_offset { counted_from_ground(world, id, new_move) } else { new_move }
    })
}

fn follow(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let [speed, duration, curve, looping, reverse, from] =
        lua.named_arg(3, "").options(["speed", "duration", "ease", "loop", "reverse", "from"])?;
    let (timing, ease) = read_timing(host, [speed, duration, curve])?;
    let looping = looping.optional(|it| it.one_of(&Looping::NAMES))?.unwrap_or(Looping::Once);
    let from_nearest =
        from.optional(|from| from.one_of(&[("start", false), ("nearest", true)]))?.unwrap_or(false);
    let route = lua.named_arg(2, "");
    let pos = host.world.entities.place(id).pos;
    let mut path = match route.value.shared() {
        Some(path) => path,
        None if route.value.plain_table().is_none() => {
            return Err(route.expected("a path or a list of waypoints"));
        }
        None => {
            let points = route.list(|point| Ok(host.world.entities.local_spot_pos(id, point.spot()?)))?;
            Rc::new(Path::line(if points.is_empty() { std::slice::from_ref(&pos) } else { &points })?)
        }
    };
    if reverse.flag()? {
        path = Rc::new(path.reversed()?);
    }
    // A path that a script holds is already counted toward memory, and the move copies only its corners.
    let is_shared = route.value.is(Kind::PATH) && !reverse.flag()?;
    host.objects.entities.charge(
        lua,
        id,
        "waypoints",
        if is_shared { path.bytes() / 8 } else { path.bytes() },
    )?;
    moves::begin_move(host, lua, id, FollowOptions::KIND, None, |_| {
        FollowOptions { path, looping, from_nearest, timing, ease }.begin(pos)
    })
}

fn trail(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let leader = lua.named_arg(2, "the leader").entity()?;
    let [within, speed] = lua.named_arg(3, "").options(["within", "speed"])?;
    let trail = Trail::new(
        leader,
        within.optional(Arg::non_negative)?.unwrap_or(32.0),
        speed.optional(Arg::non_negative)?,
    );
    moves::begin_move(host, lua, id, Trail::KIND, Some(Spot::Entity(leader)), |_| trail.into())
}

fn rewind(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let seconds = lua.named_arg(2, "the seconds").optional(Arg::non_negative_or_huge)?;
    let [rate] = lua.named_arg(3, "").options(["rate"])?;
    let rate = rate.optional(Arg::positive)?.unwrap_or(1.0);
    let history = position_history::history_seconds(&host.world.entities, id)
        .or((!host.world.entities.is_alive(id)).then_some(0.0))
        .ok_or_else(super::entity::no_history)?;
    moves::begin_move(host, lua, id, Rewind::KIND, None, |world| {
        Rewind::new(world, id, seconds.unwrap_or(history), rate).into()
    })
}

fn walk_to(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let target = lua.named_arg(2, "").spot()?;
    let [within, speed, avoid] = lua.named_arg(3, "").options(["within", "speed", "avoid"])?;
    let walk = Walk::new(
        target,
        within.optional(Arg::non_negative)?,
        speed.optional(Arg::non_negative)?,
        avoid.flag()?,
    );
    let kind = if target.entity().is_some() { Walk::TO_ENTITY } else { Walk::TO_POINT };
    moves::begin_move(host, lua, id, kind, Some(target), |_| walk.into())
}

fn travel_to(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let target = lua.named_arg(2, "").spot()?;
    let [jump, within] = lua.named_arg(3, "").options(["jump", "within"])?;
    let travel = Travel::new(
        target,
        jump.optional(Arg::non_negative)?.unwrap_or(0.0),
        within.optional(Arg::non_negative)?,
    );
    if host.world.entities.is_alive(id)
        && number_field::get(&host.world.entities, &host.world.camera, id, NumberField::Gravity) == 0.0
    {
        let help = "give it gravity. Seen from above, use walk_to.";
        return Err(misuse_with("expects a body with gravity", help.to_owned()));
    }
    moves::begin_move(host, lua, id, Travel::KIND, Some(target), |_| travel.into())
}

fn jump_to(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let to = host.world.entities.local_spot_pos(id, lua.named_arg(2, "").spot()?);
    let [height, duration] = lua.named_arg(3, "").options(["height", "duration"])?;
    let height = height.optional(Arg::non_negative)?.unwrap_or(40.0);
    let duration = duration.optional(Arg::non_negative)?;
    moves::begin_move(host, lua, id, Jump::KIND, None, |world| {
        Jump::new(world, id, to, height, duration).into()
    })
}

fn push(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let offset = lua.named_arg(2, "").point(&host.world)?;
    let [speed, duration, curve, face] =
        lua.named_arg(3, "").options(["speed", "duration", "ease", "face"])?;
    let (timing, ease) = read_timing(host, [speed, duration, curve])?;
    let faces = face.optional(Arg::flag)?.unwrap_or(true);
    moves::begin_move(host, lua, id, Push::KIND, None, |_| Push::new(offset, timing, ease, faces).into())
}

fn directions(arg: Arg) -> Result<Directions, NativeError> {
    let error =
        || arg.expected("\"any\", \"horizontal\", \"vertical\", \"diagonal\", a list of those, 4 or 8");
    match (arg.value.number(), arg.value.plain_table()) {
        (Some(4.0), _) => Ok(Directions::FOUR),
        (Some(8.0), _) => Ok(Directions::EIGHT),
        (_, Some(_)) => arg
            .list(|name| name.one_of(&Directions::NAMES))?
            .into_iter()
            .reduce(Directions::with)
            .ok_or_else(error),
        _ => arg.value.text().ok_or_else(error).and_then(|_| arg.one_of(&Directions::NAMES)),
    }
}

fn wander(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let [allowed, every, speed] = lua.named_arg(2, "").options(["directions", "every", "speed"])?;
    let allowed = allowed.optional(directions)?.unwrap_or(Directions::FOUR);
    let wander = Wander::new(
        allowed,
        every.optional(Arg::range)?.unwrap_or((1.0, 1.0)),
        speed.optional(Arg::non_negative)?,
    );
    moves::begin_move(host, lua, id, Wander::KIND, None, |_| wander.into())
}

fn pursue(host: &mut Host, lua: &Lua, flees: bool, names: [&'static str; 5]) -> NativeResult {
    let id = lua.this_entity()?;
    let target = lua.named_arg(2, "the target").spot()?;
    let [allowed, every, spread, limit, speed] = lua.named_arg(3, "").options(names)?;
    let options = ChaseOptions {
        target,
        flees,
        directions: allowed.optional(directions)?.unwrap_or(Directions::ANY),
        every: every.optional(Arg::range)?.unwrap_or_default(),
        spread: spread.optional(Arg::range)?.unwrap_or_default(),
        limit: limit.optional(Arg::non_negative_or_huge)?,
        speed: speed.optional(Arg::non_negative)?,
    };
    moves::begin_move(host, lua, id, if flees { Chase::FLEE } else { Chase::CHASE }, Some(target), |_| {
        Chase::new(options).into()
    })
}

fn chase(host: &mut Host, lua: &Lua) -> NativeResult {
    pursue(host, lua, false, ["directions", "every", "spread", "within", "speed"])
}

fn flee(host: &mut Host, lua: &Lua) -> NativeResult {
    pursue(host, lua, true, ["directions", "every", "spread", "beyond", "speed"])
}
