//! Bindings for `vec`.

use glam::DVec2;

use super::{Class, return_one};
use crate::lua::{Kind, Lua, Native, Reply};
use crate::motion::{angle_of, heading};
use crate::script::Host;
use crate::script::values::errors::{NativeError, NativeResult, misuse, misuse_with};

pub const GLOBALS: &[Native<Host>] = &[Native("vec", vec)];

pub static CLASS: Class = Class {
    kind: Kind::POINT,
    name: "vec",
    methods: &[&[
        Native("length", |_, lua| return_one(lua.push_number(this(lua)?.length()))),
        Native("normalized", |_, lua| {
            point(lua, this(lua)? / Some(this(lua)?.length()).filter(|it| *it > 0.0).unwrap_or(1.0))
        }),
        Native("distance", |host, lua| {
            return_one(lua.push_number(this(lua)?.distance(other(host, lua, 2)?)))
        }),
        Native("dot", |host, lua| return_one(lua.push_number(this(lua)?.dot(other(host, lua, 2)?)))),
        Native("angle", |_, lua| return_one(lua.push_number(angle_of(this(lua)?)))),
        Native("rotated", |_, lua| point(lua, heading(lua.named_arg(2, "").number()?).rotate(this(lua)?))),
        Native("lerp", |host, lua| {
            point(lua, this(lua)?.lerp(other(host, lua, 2)?, lua.named_arg(3, "t").number()?))
        }),
        Native("unpack", |_, lua| {
            lua.push_number(this(lua)?.x);
            lua.push_number(this(lua)?.y);
            Ok(Reply::Values(2))
        }),
    ]],
    fields: &["x", "y"],
    metamethods: &[
        ("__index", Native("a point", index)),
        ("__newindex", Native("a point", reject_assignment)),
        ("__add", Native("+", |host, lua| point(lua, other(host, lua, 1)? + other(host, lua, 2)?))),
        ("__sub", Native("-", |host, lua| point(lua, other(host, lua, 1)? - other(host, lua, 2)?))),
        ("__mul", Native("*", |host, lua| point(lua, factor(host, lua, 1)? * factor(host, lua, 2)?))),
        ("__div", Native("/", |host, lua| point(lua, factor(host, lua, 1)? / factor(host, lua, 2)?))),
        ("__unm", Native("-", |_, lua| point(lua, -this(lua)?))),
        (
            "__eq",
            Native("==", |_, lua| {
                return_one(lua.push_bool(lua.arg(1).plain::<DVec2>() == lua.arg(2).plain()))
            }),
        ),
        ("__tostring", Native("a point", |_, lua| return_one(lua.push_text(text(lua, this(lua)?))))),
    ],
};

#[inline(always)]
fn this(lua: &Lua) -> Result<DVec2, NativeError> {
    lua.arg(1).plain().ok_or_else(|| lua.not_a_method("a point"))
}

#[inline(always)]
fn other(host: &Host, lua: &Lua, index: i32) -> Result<DVec2, NativeError> {
    match lua.arg(index).plain() {
        Some(point) => Ok(point),
        None => any_point(host, lua, index),
    }
}

#[inline(never)]
fn any_point(host: &Host, lua: &Lua, index: i32) -> Result<DVec2, NativeError> {
    lua.named_arg(index, "").point(&host.world)
}

#[inline(always)]
fn factor(host: &Host, lua: &Lua, index: i32) -> Result<DVec2, NativeError> {
    match lua.arg(index).number() {
        Some(number) => Ok(DVec2::splat(number)),
        None => other(host, lua, index),
    }
}

/// Returns a point to Lua. Adding zero turns -0 into 0, which would otherwise show when printed.
#[inline]
pub fn point(lua: &Lua, point: DVec2) -> NativeResult {
    if point.is_finite() { return_one(lua.push_plain(point + 0.0)) } else { Err(not_finite(point)) }
}

#[cold]
fn not_finite(point: DVec2) -> NativeError {
    misuse_with(
        format!("would make the point {{{}, {}}}", point.x, point.y),
        "is something divided by zero?".to_owned(),
    )
}

fn text(lua: &Lua, point: DVec2) -> String {
    let [x, y] = point.to_array().map(|part| lua.push_number(part).numeral().unwrap_or_default());
    format!("vec({}, {})", x.trim_end_matches(".0"), y.trim_end_matches(".0"))
}

fn vec(host: &mut Host, lua: &Lua) -> NativeResult {
    match lua.top() {
        0 => point(lua, DVec2::ZERO),
        1 if lua.arg(1).number().is_none() => point(lua, other(host, lua, 1)?),
        _ => point(lua, DVec2::new(lua.named_arg(1, "x").number()?, lua.named_arg(2, "y").number()?)),
    }
}

/// 0 for "x" and 1 for "y".
#[inline(always)]
pub fn axis(key: &[u8]) -> Option<usize> {
    if let [letter @ (b'x' | b'y')] = key { Some(usize::from(letter - b'x')) } else { None }
}

fn index(_: &mut Host, lua: &Lua) -> NativeResult {
    let numbered = lua
        .arg(2)
        .integer()
        .filter(|position| matches!(position, 1 | 2))
        .map(|position| position as usize - 1);
    match lua.arg(2).with_bytes(axis).flatten().or(numbered) {
        Some(axis) => return_one(lua.push_number(this(lua)?[axis])),
        None => Class::method(lua),
    }
}

fn reject_assignment(_: &mut Host, _: &Lua) -> NativeResult {
    Err(misuse("cannot be changed; make a new one with vec(x, y), or set the entity's own x or y"))
}
