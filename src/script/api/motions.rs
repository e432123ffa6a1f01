//! Bindings for timers and motions.

use std::rc::Rc;

use super::points::point;
use super::{Class, return_one};
use crate::lua::{Kind, Lua, Native, Number, Plain, PlainNumber};
use crate::motion::{Looping, Motion, MotionError, Timer};
use crate::script::Host;
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::script::values::read::{Arg, MAX_MAGNITUDE};

impl PlainNumber for Number<6> {
    type Data = Timer;
}

impl Plain for Timer {
    type Number = Number<6>;
}

impl From<MotionError> for NativeError {
    fn from(error: MotionError) -> NativeError {
        misuse(error.to_string())
    }
}

pub const GLOBALS: &[Native<Host>] = &[Native("timer", new_timer), Native("spin", spin)];

pub static TIMER: Class = Class {
    kind: Kind::TIMER,
    name: "timer",
    methods: &[&[Native("progress_at", |_, lua| {
        return_one(lua.push_number(this_timer(lua)?.progress_at(time(lua)?)))
    })]],
    fields: &["progress", "period", "phase"],
    metamethods: &[("__index", Native("a timer", timer_index))],
};

pub static MOTION: Class = Class {
    kind: Kind::MOTION,
    name: "motion",
    methods: &[&[
        Native("at", |_, lua| point(lua, this(lua)?.at(time(lua)?))),
        Native("angle_at", |_, lua| return_one(lua.push_number(this(lua)?.angle_at(time(lua)?)))),
        Native("velocity_at", |_, lua| point(lua, this(lua)?.velocity_at(time(lua)?))),
        Native("acceleration_at", |_, lua| point(lua, this(lua)?.acceleration_at(time(lua)?))),
    ]],
    fields: &[],
    metamethods: &[
        ("__index", Native("a motion", |_, lua| Class::method(lua))),
        ("__add", Native("+", |_, lua| return_motion(lua, motion(lua, 1)?.plus(&*motion(lua, 2)?)?))),
        (
            "__sub",
            Native("-", |_, lua| return_motion(lua, motion(lua, 1)?.plus(&motion(lua, 2)?.times(-1.0))?)),
        ),
        ("__unm", Native("-", |_, lua| return_motion(lua, this(lua)?.times(-1.0)))),
        ("__mul", Native("*", times)),
    ],
};

fn this(lua: &Lua) -> Result<Rc<Motion>, NativeError> {
    lua.arg(1).shared().ok_or_else(|| lua.not_a_method("a motion"))
}

fn motion(lua: &Lua, index: i32) -> Result<Rc<Motion>, NativeError> {
    lua.arg(index)
        .shared()
        .ok_or_else(|| lua.named_arg(index, "").expected("a motion, such as path:over(seconds)"))
}

fn this_timer(lua: &Lua) -> Result<Timer, NativeError> {
    lua.arg(1).plain().ok_or_else(|| lua.not_a_method("a timer"))
}

fn time(lua: &Lua) -> Result<f64, NativeError> {
    lua.named_arg(2, "the time").number()
}

fn return_motion(lua: &Lua, motion: Motion) -> NativeResult {
    if motion.weight() > MAX_MAGNITUDE {
        return Err(misuse("would scale a motion by more than 1e15"));
    }
    let bytes = 100 * motion.terms();
    return_one(lua.push_shared(Kind::MOTION, Rc::new(motion), bytes))
}

/// Reads a timer or a period in seconds, and adds `phase` to its phase.
fn timer(arg: Arg, phase: Arg) -> Result<Timer, NativeError> {
    let timer =
        arg.value.plain().map_or_else(|| arg.positive().map(|period| Timer { period, phase: 0.0 }), Ok)?;
    Ok(Timer { phase: timer.phase + phase.optional(Arg::number)?.unwrap_or(0.0), ..timer })
}

fn new_timer(_: &mut Host, lua: &Lua) -> NativeResult {
    let [phase] = lua.named_arg(2, "").options(["phase"])?;
    return_one(lua.push_plain(timer(lua.named_arg(1, "the period"), phase)?))
}

fn timer_index(host: &mut Host, lua: &Lua) -> NativeResult {
    let timer = this_timer(lua)?;
    match lua.arg(2).text().as_deref() {
        Some("progress") => return_one(lua.push_number(timer.progress_at(host.world.entities.clock.time()))),
        Some("period") => return_one(lua.push_number(timer.period)),
        Some("phase") => return_one(lua.push_number(timer.phase)),
        _ => Class::method(lua),
    }
}

fn spin(_: &mut Host, lua: &Lua) -> NativeResult {
    let [turns, phase] = lua.named_arg(2, "").options(["turns", "phase"])?;
    return_motion(
        lua,
        Motion::spin(
            timer(lua.named_arg(1, "the period"), phase)?,
            turns.optional(Arg::number)?.unwrap_or(1.0),
        ),
    )
}

pub fn over(host: &mut Host, lua: &Lua) -> NativeResult {
    let path = super::paths::this(lua)?;
    let [looping, ease, phase] = lua.named_arg(3, "").options(["loop", "ease", "phase"])?;
    let looping = looping.optional(|it| it.one_of(&Looping::NAMES))?.unwrap_or(Looping::Repeat);
    let motion = Motion::along(
        path,
        timer(lua.named_arg(2, "the period"), phase)?,
        looping,
        super::tween::ease(host, ease)?,
    );
    return_motion(lua, motion)
}

fn times(_: &mut Host, lua: &Lua) -> NativeResult {
    let (motion_index, factor) = if lua.arg(1).is(Kind::MOTION) { (1, 2) } else { (2, 1) };
    return_motion(lua, motion(lua, motion_index)?.times(lua.named_arg(factor, "").number()?))
}
