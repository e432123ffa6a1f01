//! Bindings for `path.*` and the methods of a path.

use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2};

use super::points::point;
use super::{Class, return_one};
use crate::lua::{Kind, Lua, Native, Reply};
use crate::motion::{Path, PathError, heading};
use crate::script::Host;
use crate::script::values::errors::{NativeError, NativeResult};

pub const GLOBALS: &[Native<Host>] = &[
    Native("path.line", |host, lua| return_path(lua, Path::line(&lua.named_arg(1, "").points(&host.world)?))),
    Native("path.curve", |host, lua| {
        return_path(lua, Path::curve(&lua.named_arg(1, "").points(&host.world)?, false))
    }),
    Native("path.bezier", |host, lua| {
        return_path(lua, Path::bezier(&lua.named_arg(1, "").points(&host.world)?))
    }),
    Native("path.circle", |_, lua| {
        return_path(lua, Path::ellipse(DVec2::splat(lua.named_arg(1, "the radius").non_negative()?)))
    }),
    Native("path.ellipse", |_, lua| {
        return_path(
            lua,
            Path::ellipse(DVec2::new(
                lua.named_arg(1, "rx").non_negative()?,
                lua.named_arg(2, "ry").non_negative()?,
            )),
        )
    }),
    Native("path.arc", |_, lua| {
        return_path(
            lua,
            Path::arc(
                lua.named_arg(1, "the radius").non_negative()?,
                lua.named_arg(2, "from").number()?,
                lua.named_arg(3, "to").number()?,
            ),
        )
    }),
    Native("path.pendulum", |_, lua| {
        return_path(
            lua,
            Path::pendulum(
                lua.named_arg(1, "the length").non_negative()?,
                lua.named_arg(2, "the swing").number()?,
            ),
        )
    }),
    Native("path.svg", |_, lua| return_path(lua, Path::svg(&lua.named_arg(1, "").text()?))),
    Native("path.load", load),
];

pub static CLASS: Class = Class {
    kind: Kind::PATH,
    name: "path",
    methods: &[&[
        Native("at", |_, lua| point(lua, this(lua)?.at_distance(distance(lua)?))),
        Native("at_distance", |_, lua| point(lua, this(lua)?.at_distance(lua.named_arg(2, "").number()?))),
        Native("direction_at", |_, lua| point(lua, this(lua)?.direction_and_curvature(distance(lua)?).0)),
        Native("nearest", nearest),
        Native("closed", |_, lua| return_path(lua, this(lua)?.closed())),
        Native("reversed", |_, lua| return_path(lua, this(lua)?.reversed())),
        Native("shifted", |host, lua| {
            return_path(
                lua,
                this(lua)?.transformed(DAffine2::from_translation(lua.named_arg(2, "").point(&host.world)?)),
            )
        }),
        Native("scaled", scaled),
        Native("rotated", rotated),
        Native("over", super::motions::over),
    ]],
    fields: &["length"],
    metamethods: &[
        ("__index", Native("a path", index)),
        ("__eq", Native("==", equals)),
        (
            "__concat",
            Native("..", |host, lua| {
                return_path(
                    lua,
                    lua.named_arg(1, "").path(&host.world)?.joined(&*lua.named_arg(2, "").path(&host.world)?),
                )
            }),
        ),
    ],
};

pub fn this(lua: &Lua) -> Result<Rc<Path>, NativeError> {
    lua.arg(1).shared().ok_or_else(|| lua.not_a_method("a path"))
}

fn return_path(lua: &Lua, path: Result<Path, PathError>) -> NativeResult {
    return_one(lua.push_path(Rc::new(path?)))
}

/// Loading the same name twice returns the same Lua value.
fn load(host: &mut Host, lua: &Lua) -> NativeResult {
    let name = lua.named_arg(1, "").text()?;
    let loaded = host.push_bundled(lua, "paths");
    let loaded = loaded.table().expect("the sandbox made this table");
    if loaded.get(&name).is_nil() {
        loaded.set(&name, lua.push_path(host.assets.path(&name)?));
    }
    return_one(loaded.get(&name))
}

/// Compares the underlying paths, because reading the rail of a removed entity creates a new Lua value each time.
fn equals(_: &mut Host, lua: &Lua) -> NativeResult {
    let both = lua.arg(1).shared::<Path>().zip(lua.arg(2).shared());
    return_one(lua.push_bool(both.is_some_and(|(a, b)| Rc::ptr_eq(&a, &b))))
}

fn distance(lua: &Lua) -> Result<f64, NativeError> {
    Ok(lua.named_arg(2, "the progress").number()? * this(lua)?.length())
}

fn index(_: &mut Host, lua: &Lua) -> NativeResult {
    if lua.arg(2).with_bytes(|key| key == b"length") == Some(true) {
        return_one(lua.push_number(this(lua)?.length()))
    } else {
        Class::method(lua)
    }
}

fn nearest(host: &mut Host, lua: &Lua) -> NativeResult {
    let path = this(lua)?;
    let (nearest, along) = path.nearest(lua.named_arg(2, "").point(&host.world)?);
    point(lua, nearest)?;
    lua.push_number(if along > 0.0 { (along / path.length()).min(1.0) } else { 0.0 });
    Ok(Reply::Values(2))
}

fn scaled(host: &mut Host, lua: &Lua) -> NativeResult {
    let by = lua.named_arg(2, "");
    let scale = if by.value.pair().is_some() { by.point(&host.world)? } else { DVec2::splat(by.number()?) };
    return_path(lua, this(lua)?.transformed(DAffine2::from_scale(scale)))
}

fn rotated(_: &mut Host, lua: &Lua) -> NativeResult {
    let direction = heading(lua.named_arg(2, "").number()?);
    return_path(
        lua,
        this(lua)?.transformed(DAffine2::from_mat2(DMat2::from_cols(direction, direction.perp()))),
    )
}
