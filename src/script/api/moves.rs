//! The moves.

use std::rc::Rc;

use super::tween::ease;
use crate::lua::{Kind, Lua, Native};
use crate::motion::{Ease, Looping, Path};
use crate::script::Host;
use crate::script::objects::moves;
use crate::script::values::errors::{Answer, Stop, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::world::moves::{
    Chase, ChaseOptions, Directions, Eased, FollowOptions, Jump, Push, Rewind, Timing, Trail, Travel, Walk,
    Wander,
};
use crate::world::{NumberField, Spot, number_field, position_history};

pub const METHODS: &[Native<Host>] = &[
    Native("move_to", |host, lua| go(host, lua, false)),
    Native("move_by", |host, lua| go(host, lua, true)),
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

fn pace(host: &mut Host, [speed, duration, curve]: [Arg; 3]) -> Result<(Timing, Ease), Stop> {
    let pace = match (speed.maybe(Arg::amount)?, duration.maybe(Arg::amount)?) {
        (Some(_), Some(_)) => return Err(misuse("expects either speed or duration, got both")),
        (speed, duration) => {
            duration.map(Timing::Duration).or(speed.map(Timing::Speed)).unwrap_or(Timing::EntitySpeed)
        }
    };
    Ok((pace, ease(host, curve)?))
}

fn go(host: &mut Host, lua: &Lua, by_offset: bool) -> Answer {
    let id = lua.this_entity()?;
    let spot = lua.given(2, "").spot()?;
    let (pace, ease) = pace(host, lua.given(3, "").options(["speed", "duration", "ease"])?)?;
    let to = if by_offset {
        host.world.entities.place(id).pos + host.world.entities.spot_pos(spot)
    } else {
        host.world.entities.local_spot_pos(id, spot)
    };
    moves::begin_move(host, lua, id, if by_offset { Eased::MOVE_BY } else { Eased::MOVE_TO }, None, |world| {
        Eased::to(world, id, to, pace, ease)
    })
}

fn follow(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let [speed, duration, curve, looping, reverse, from] =
        lua.given(3, "").options(["speed", "duration", "ease", "loop", "reverse", "from"])?;
    let (pace, ease) = pace(host, [speed, duration, curve])?;
    let looping = looping.maybe(|it| it.one_of(&Looping::NAMES))?.unwrap_or(Looping::Once);
    let from_nearest =
        from.maybe(|from| from.one_of(&[("start", false), ("nearest", true)]))?.unwrap_or(false);
    let route = lua.given(2, "");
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
    // A path that scripts hold has been counted, and only its corners are copied.
    let is_held = route.value.is(Kind::PATH) && !reverse.flag()?;
    host.objects.entities.charge(
        lua,
        id,
        "waypoints",
        if is_held { path.bytes() / 8 } else { path.bytes() },
    )?;
    moves::begin_move(host, lua, id, FollowOptions::KIND, None, |_| {
        FollowOptions { path, looping, from_nearest, timing: pace, ease }.begin(pos)
    })
}

fn trail(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let leader = lua.given(2, "the leader").entity()?;
    let [within, speed] = lua.given(3, "").options(["within", "speed"])?;
    let trail = Trail::new(leader, within.maybe(Arg::amount)?.unwrap_or(32.0), speed.maybe(Arg::amount)?);
    moves::begin_move(host, lua, id, Trail::KIND, Some(Spot::Entity(leader)), |_| trail.into())
}

fn rewind(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let seconds = lua.given(2, "the seconds").maybe(Arg::extent)?;
    let [rate, speed] = lua.given(3, "").options(["rate", "speed"])?;
    let rate = rate.maybe(Arg::positive)?.unwrap_or(1.0);
    speed.maybe(Arg::amount)?;
    let kept = position_history::history_seconds(&host.world.entities, id)
        .or((!host.world.entities.is_alive(id)).then_some(0.0))
        .ok_or_else(super::entity::no_memory)?;
    moves::begin_move(host, lua, id, Rewind::KIND, None, |world| {
        Rewind::new(world, id, seconds.unwrap_or(kept), rate).into()
    })
}

fn walk_to(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let target = lua.given(2, "").spot()?;
    let [within, speed, avoid] = lua.given(3, "").options(["within", "speed", "avoid"])?;
    let walk = Walk::new(target, within.maybe(Arg::amount)?, speed.maybe(Arg::amount)?, avoid.flag()?);
    moves::begin_move(host, lua, id, Walk::KIND, Some(target), |_| walk.into())
}

fn travel_to(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let target = lua.given(2, "").spot()?;
    let [jump, within] = lua.given(3, "").options(["jump", "within"])?;
    let travel = Travel::new(target, jump.maybe(Arg::amount)?.unwrap_or(0.0), within.maybe(Arg::amount)?);
    if host.world.entities.is_alive(id)
        && number_field::get(&host.world.entities, &host.world.camera, id, NumberField::Gravity) == 0.0
    {
        let help = "give it gravity. Seen from above, use walk_to.";
        return Err(misuse_with("expects a body with gravity", help.to_owned()));
    }
    moves::begin_move(host, lua, id, Travel::KIND, Some(target), |_| travel.into())
}

fn jump_to(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let to = host.world.entities.local_spot_pos(id, lua.given(2, "").spot()?);
    let [height, duration] = lua.given(3, "").options(["height", "duration"])?;
    let height = height.maybe(Arg::amount)?.unwrap_or(40.0);
    let duration = duration.maybe(Arg::amount)?;
    moves::begin_move(host, lua, id, Jump::KIND, None, |world| {
        Jump::new(world, id, to, height, duration).into()
    })
}

fn push(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let offset = lua.given(2, "").point(&host.world)?;
    let [speed, duration, curve, face] = lua.given(3, "").options(["speed", "duration", "ease", "face"])?;
    let (pace, ease) = pace(host, [speed, duration, curve])?;
    let faces = face.maybe(Arg::flag)?.unwrap_or(true);
    moves::begin_move(host, lua, id, Push::KIND, None, |_| Push::new(offset, pace, ease, faces).into())
}

fn directions(arg: Arg) -> Result<Directions, Stop> {
    let refuse =
        || arg.expected("\"any\", \"horizontal\", \"vertical\", \"diagonal\", a list of those, 4 or 8");
    match (arg.value.number(), arg.value.plain_table()) {
        (Some(4.0), _) => Ok(Directions::FOUR),
        (Some(8.0), _) => Ok(Directions::EIGHT),
        (_, Some(_)) => arg
            .list(|name| name.one_of(&Directions::NAMES))?
            .into_iter()
            .reduce(Directions::with)
            .ok_or_else(refuse),
        _ => arg.value.text().ok_or_else(refuse).and_then(|_| arg.one_of(&Directions::NAMES)),
    }
}

fn wander(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let [ways, every, speed] = lua.given(2, "").options(["directions", "every", "speed"])?;
    let ways = ways.maybe(directions)?.unwrap_or(Directions::FOUR);
    let wander = Wander::new(ways, every.maybe(Arg::range)?.unwrap_or((1.0, 1.0)), speed.maybe(Arg::amount)?);
    moves::begin_move(host, lua, id, Wander::KIND, None, |_| wander.into())
}

fn pursue(host: &mut Host, lua: &Lua, flees: bool, names: [&'static str; 5]) -> Answer {
    let id = lua.this_entity()?;
    let target = lua.given(2, "the target").spot()?;
    let [ways, every, spread, limit, speed] = lua.given(3, "").options(names)?;
    let aim = ChaseOptions {
        target,
        flees,
        directions: ways.maybe(directions)?.unwrap_or(Directions::ANY),
        every: every.maybe(Arg::range)?.unwrap_or_default(),
        spread: spread.maybe(Arg::range)?.unwrap_or_default(),
        limit: limit.maybe(Arg::extent)?,
        speed: speed.maybe(Arg::amount)?,
    };
    moves::begin_move(host, lua, id, if flees { Chase::FLEE } else { Chase::CHASE }, Some(target), |_| {
        Chase::new(aim).into()
    })
}

fn chase(host: &mut Host, lua: &Lua) -> Answer {
    pursue(host, lua, false, ["directions", "every", "spread", "within", "speed"])
}

fn flee(host: &mut Host, lua: &Lua) -> Answer {
    pursue(host, lua, true, ["directions", "every", "spread", "beyond", "speed"])
}
