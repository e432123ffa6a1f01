//! Timers and motions.

use std::rc::Rc;

use super::points::point;
use super::{Class, one};
use crate::lua::{Kind, Lua, Native, Number, Plain, PlainNumber};
use crate::motion::{Looping, Motion, MotionError, Timer};
use crate::script::Host;
use crate::script::values::errors::{Answer, Stop, misuse};
use crate::script::values::read::{Arg, LARGEST};

impl PlainNumber for Number<6> {
    type Data = Timer;
}

impl Plain for Timer {
    type Number = Number<6>;
}

impl From<MotionError> for Stop {
    fn from(error: MotionError) -> Stop {
        misuse(error.to_string())
    }
}

pub const GLOBALS: &[Native<Host>] = &[Native("timer", new_timer), Native("spin", spin)];

pub static TIMER: Class = Class {
    kind: Kind::TIMER,
    name: "timer",
    methods: &[&[Native("progress_at", |_, lua| {
        one(lua.push_number(this_timer(lua)?.progress_at(time(lua)?)))
    })]],
    fields: &["progress", "period", "phase"],
    metamethods: &[("__index", Native("a timer", timer_index))],
};

pub static MOTION: Class = Class {
    kind: Kind::MOTION,
    name: "motion",
    methods: &[&[
        Native("at", |_, lua| point(lua, this(lua)?.at(time(lua)?))),
        Native("angle_at", |_, lua| one(lua.push_number(this(lua)?.angle_at(time(lua)?)))),
        Native("velocity_at", |_, lua| point(lua, this(lua)?.velocity_at(time(lua)?))),
        Native("acceleration_at", |_, lua| point(lua, this(lua)?.acceleration_at(time(lua)?))),
    ]],
    fields: &[],
    metamethods: &[
        ("__index", Native("a motion", |_, lua| Class::method(lua))),
        ("__add", Native("+", |_, lua| made(lua, motion(lua, 1)?.plus(&*motion(lua, 2)?)?))),
        ("__sub", Native("-", |_, lua| made(lua, motion(lua, 1)?.plus(&motion(lua, 2)?.times(-1.0))?))),
        ("__unm", Native("-", |_, lua| made(lua, this(lua)?.times(-1.0)))),
        ("__mul", Native("*", times)),
    ],
};

fn this(lua: &Lua) -> Result<Rc<Motion>, Stop> {
    lua.arg(1).shared().ok_or_else(|| lua.not_a_method("a motion"))
}

fn motion(lua: &Lua, index: i32) -> Result<Rc<Motion>, Stop> {
    lua.arg(index)
        .shared()
        .ok_or_else(|| lua.given(index, "").expected("a motion, such as path:over(seconds)"))
}

fn this_timer(lua: &Lua) -> Result<Timer, Stop> {
    lua.arg(1).plain().ok_or_else(|| lua.not_a_method("a timer"))
}

fn time(lua: &Lua) -> Result<f64, Stop> {
    lua.given(2, "the time").number()
}

fn made(lua: &Lua, motion: Motion) -> Answer {
    if motion.weight() > LARGEST {
        return Err(misuse("would scale a motion by more than 1e15"));
    }
    let bytes = 100 * motion.terms();
    one(lua.push_shared(Kind::MOTION, Rc::new(motion), bytes))
}

/// A timer, or the seconds of one, with more phase.
fn timer(arg: Arg, phase: Arg) -> Result<Timer, Stop> {
    let timer =
        arg.value.plain().map_or_else(|| arg.positive().map(|period| Timer { period, phase: 0.0 }), Ok)?;
    Ok(Timer { phase: timer.phase + phase.maybe(Arg::number)?.unwrap_or(0.0), ..timer })
}

fn new_timer(_: &mut Host, lua: &Lua) -> Answer {
    let [phase] = lua.given(2, "").options(["phase"])?;
    one(lua.push_plain(timer(lua.given(1, "the period"), phase)?))
}

fn timer_index(host: &mut Host, lua: &Lua) -> Answer {
    let timer = this_timer(lua)?;
    match lua.arg(2).text().as_deref() {
        Some("progress") => one(lua.push_number(timer.progress_at(host.world.entities.clock.time()))),
        Some("period") => one(lua.push_number(timer.period)),
        Some("phase") => one(lua.push_number(timer.phase)),
        _ => Class::method(lua),
    }
}

fn spin(_: &mut Host, lua: &Lua) -> Answer {
    let [turns, phase] = lua.given(2, "").options(["turns", "phase"])?;
    made(
        lua,
        Motion::spin(timer(lua.given(1, "the period"), phase)?, turns.maybe(Arg::number)?.unwrap_or(1.0)),
    )
}

pub fn over(host: &mut Host, lua: &Lua) -> Answer {
    let path = super::paths::this(lua)?;
    let [looping, ease, phase] = lua.given(3, "").options(["loop", "ease", "phase"])?;
    let looping = looping.maybe(|it| it.one_of(&Looping::NAMES))?.unwrap_or(Looping::Repeat);
    let motion = Motion::along(
        path,
        timer(lua.given(2, "the period"), phase)?,
        looping,
        super::tween::ease(host, ease)?,
    );
    made(lua, motion)
}

fn times(_: &mut Host, lua: &Lua) -> Answer {
    let (whole, factor) = if lua.arg(1).is(Kind::MOTION) { (1, 2) } else { (2, 1) };
    made(lua, motion(lua, whole)?.times(lua.given(factor, "").number()?))
}
