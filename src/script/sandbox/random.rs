//! Random numbers from the running code's stream.

use crate::lua::{Lua, Native, Reply};
use crate::script::Host;
use crate::script::values::errors::{NativeResult, misuse};
use crate::world::Stream;

pub static NATIVES: &[Native<Host>] = &[Native("math.random", random), Native("math.randomseed", randomseed)];

fn stream(host: &mut Host) -> &mut Stream {
    match host
        .scheduler
        .context()
        .entity
        .filter(|id| host.world.entities.is_alive(*id) || host.objects.entities.table_of(*id).is_some())
    {
        Some(id) => host.world.random.stream_of(&mut host.world.entities, id),
        None => &mut host.world.random.scene,
    }
}

fn random(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.convert_numerals();
    let whole = |index| lua.named_arg(index, "").integer();
    let (low, high) = match lua.top() {
        0 => {
            lua.push_number(stream(host).next_f64());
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

/// Without a seed this does nothing, because a random seed would not be recorded in the take.
fn randomseed(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.convert_numerals();
    let part = |index| {
        lua.named_arg(index, "")
            .optional(|seed| seed.integer().map(|it| it as u64).or_else(|_| seed.number().map(f64::to_bits)))
    };
    let (first, second) = (part(1)?, part(2)?.unwrap_or(0));
    if let Some(first) = first {
        *stream(host) = Stream::new(first ^ second.rotate_left(32));
    }
    lua.push_integer(first.unwrap_or(0) as i64);
    lua.push_integer(second as i64);
    Ok(Reply::Values(2))
}
