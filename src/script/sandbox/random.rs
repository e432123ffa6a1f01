//! Random numbers from the running code's stream.

use xxhash_rust::xxh3::xxh3_64;

use crate::lua::{Lua, Native, Reply};
use crate::script::Host;
use crate::script::values::errors::{NativeResult, misuse};
use crate::world::{MAX_NAMED_STREAMS, Stream};

pub static NATIVES: &[Native<Host>] =
    &[Native("math.random", |host, lua| random(stream(host), lua)), Native("math.randomseed", randomseed)];

/// What `game.random` returns. It is bound to the name of its stream.
pub static NAMED_RANDOM: Native<Host> = Native("random", |host, lua| {
    let name = lua.scope(|| lua.push_bound().with_bytes(xxh3_64)).unwrap_or_default();
    let stream = host.world.random.named(name);
    random(
        stream.ok_or_else(|| misuse(format!("would use more than {MAX_NAMED_STREAMS} named streams")))?,
        lua,
    )
});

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

fn random(stream: &mut Stream, lua: &Lua) -> NativeResult {
    lua.convert_numerals();
    let whole = |index| lua.named_arg(index, "").integer();
    let (low, high) = match lua.top() {
        0 => {
            lua.push_number(stream.next_f64());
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
    lua.push_integer(low.wrapping_add_unsigned(stream.up_to(high.abs_diff(low))));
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
