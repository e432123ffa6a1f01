//! Random numbers from the running code's stream, and functions that give the same on every machine.

use crate::script::Host;
use crate::script::errors::misuse;
use crate::script::raw::{Answer, Lua, Native, Reply};
use crate::world::Stream;

pub static NATIVES: &[Native] = &[
    Native("math.random", random),
    Native("math.randomseed", randomseed),
    Native("math.sin", |_, lua| apply(lua, libm::sin)),
    Native("math.cos", |_, lua| apply(lua, libm::cos)),
    Native("math.tan", |_, lua| apply(lua, libm::tan)),
    Native("math.asin", |_, lua| apply(lua, libm::asin)),
    Native("math.acos", |_, lua| apply(lua, libm::acos)),
    Native("math.exp", |_, lua| apply(lua, libm::exp)),
    Native("math.atan", |_, lua| with_second(lua, |y, x| libm::atan2(y, x.unwrap_or(1.0)))),
    Native("math.log", |_, lua| with_second(lua, log)),
];

/// What is not a number is left to the library's own function, to convert or refuse.
fn apply(lua: &Lua, function: impl FnOnce(f64) -> f64) -> Answer {
    Ok(lua.arg(1).number().map_or(Reply::Original, |number| {
        lua.push_number(function(number));
        Reply::Values(1)
    }))
}

fn with_second(lua: &Lua, function: fn(f64, Option<f64>) -> f64) -> Answer {
    let second = lua.arg(2);
    if second.is_nil() || second.number().is_some() {
        apply(lua, |first| function(first, second.number()))
    } else {
        Ok(Reply::Original)
    }
}

fn log(number: f64, base: Option<f64>) -> f64 {
    match base {
        None => libm::log(number),
        Some(2.0) => libm::log2(number),
        Some(10.0) => libm::log10(number),
        Some(base) => libm::log(number) / libm::log(base),
    }
}

fn stream(host: &mut Host) -> &mut Stream {
    match host.traits().entity.filter(|id| host.world.entities.is_alive(*id) || host.actor(*id).is_some()) {
        Some(id) => host.world.stream(id),
        None => &mut host.world.random.scene,
    }
}

fn random(host: &mut Host, lua: &Lua) -> Answer {
    let whole = |index| lua.given(index, "").whole();
    let (low, high) = match lua.top() {
        0 => {
            lua.push_number(stream(host).share());
            return Ok(Reply::Values(1));
        }
        1 if whole(1)? == 0 => (i64::MIN, i64::MAX),
        1 => (1, whole(1)?),
        2 => (whole(1)?, whole(2)?),
        count => return Err(misuse(format!("expects at most 2 arguments, got {count}"))),
    };
    if low > high {
        return Err(misuse(format!("has nothing to pick from {low} to {high}: the interval is empty")));
    }
    lua.push_integer(low.wrapping_add_unsigned(stream(host).up_to(high.abs_diff(low))));
    Ok(Reply::Values(1))
}

/// With no seed it does nothing, since a seed from nowhere would be no part of the take.
fn randomseed(host: &mut Host, lua: &Lua) -> Answer {
    let seed = lua
        .given(1, "")
        .maybe(|seed| seed.whole().map(|whole| whole as u64).or_else(|_| seed.number().map(f64::to_bits)))?;
    if let Some(seed) = seed {
        *stream(host) = Stream::new(seed);
    }
    Ok(Reply::Values(0))
}
