//! `path.*`, and the methods of a path.

use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2};

use super::points::point;
use super::{Class, one};
use crate::lua::{Kind, Lua, Native, Reply};
use crate::motion::{Path, PathError, heading};
use crate::script::Host;
use crate::script::values::errors::{Answer, Stop};

pub const GLOBALS: &[Native<Host>] = &[
    Native("path.line", |host, lua| made(lua, Path::line(&lua.given(1, "").points(&host.world)?))),
    Native("path.curve", |host, lua| made(lua, Path::curve(&lua.given(1, "").points(&host.world)?, false))),
    Native("path.bezier", |host, lua| made(lua, Path::bezier(&lua.given(1, "").points(&host.world)?))),
    Native("path.circle", |_, lua| {
        made(lua, Path::ellipse(DVec2::splat(lua.given(1, "the radius").amount()?)))
    }),
    Native("path.ellipse", |_, lua| {
        made(lua, Path::ellipse(DVec2::new(lua.given(1, "rx").amount()?, lua.given(2, "ry").amount()?)))
    }),
    Native("path.arc", |_, lua| {
        made(
            lua,
            Path::arc(
                lua.given(1, "the radius").amount()?,
                lua.given(2, "from").number()?,
                lua.given(3, "to").number()?,
            ),
        )
    }),
    Native("path.pendulum", |_, lua| {
        made(lua, Path::pendulum(lua.given(1, "the length").amount()?, lua.given(2, "the swing").number()?))
    }),
    Native("path.svg", |_, lua| made(lua, Path::svg(&lua.given(1, "").text()?))),
    Native("path.load", load),
];

pub static CLASS: Class = Class {
    kind: Kind::PATH,
    name: "path",
    methods: &[&[
        Native("at", |_, lua| point(lua, this(lua)?.at_distance(distance(lua)?))),
        Native("at_distance", |_, lua| point(lua, this(lua)?.at_distance(lua.given(2, "").number()?))),
        Native("direction_at", |_, lua| point(lua, this(lua)?.direction_and_curvature(distance(lua)?).0)),
        Native("nearest", nearest),
        Native("closed", |_, lua| made(lua, this(lua)?.closed())),
        Native("reversed", |_, lua| made(lua, this(lua)?.reversed())),
        Native("shifted", |host, lua| {
            made(
                lua,
                this(lua)?.transformed(DAffine2::from_translation(lua.given(2, "").point(&host.world)?)),
            )
        }),
        Native("scaled", scaled),
        Native("rotated", rotated),
        Native("over", super::motions::over),
    ]],
    fields: &["length"],
    metamethods: &[
        ("__index", Native("a path", index)),
        ("__eq", Native("==", same)),
        (
            "__concat",
            Native("..", |host, lua| {
                made(lua, lua.given(1, "").path(&host.world)?.joined(&*lua.given(2, "").path(&host.world)?))
            }),
        ),
    ],
};

pub fn this(lua: &Lua) -> Result<Rc<Path>, Stop> {
    lua.arg(1).shared().ok_or_else(|| lua.not_a_method("a path"))
}

fn made(lua: &Lua, path: Result<Path, PathError>) -> Answer {
    one(lua.push_path(Rc::new(path?)))
}

/// One name gives one value.
fn load(host: &mut Host, lua: &Lua) -> Answer {
    let name = lua.given(1, "").text()?;
    let loaded = host.push_bundled(lua, "paths");
    let loaded = loaded.table().expect("the sandbox made it");
    if loaded.get(&name).is_nil() {
        loaded.set(&name, lua.push_path(host.assets.path(&name)?));
    }
    one(loaded.get(&name))
}

/// The rail of a removed entity is a new value each time that it is read.
fn same(_: &mut Host, lua: &Lua) -> Answer {
    let both = lua.arg(1).shared::<Path>().zip(lua.arg(2).shared());
    one(lua.push_bool(both.is_some_and(|(a, b)| Rc::ptr_eq(&a, &b))))
}

fn distance(lua: &Lua) -> Result<f64, Stop> {
    Ok(lua.given(2, "the progress").number()? * this(lua)?.length())
}

fn index(_: &mut Host, lua: &Lua) -> Answer {
    if lua.arg(2).with_bytes(|key| key == b"length") == Some(true) {
        one(lua.push_number(this(lua)?.length()))
    } else {
        Class::method(lua)
    }
}

fn nearest(host: &mut Host, lua: &Lua) -> Answer {
    let path = this(lua)?;
    let (place, along) = path.nearest(lua.given(2, "").point(&host.world)?);
    point(lua, place)?;
    lua.push_number(if along > 0.0 { (along / path.length()).min(1.0) } else { 0.0 });
    Ok(Reply::Values(2))
}

fn scaled(host: &mut Host, lua: &Lua) -> Answer {
    let by = lua.given(2, "");
    let scale = if by.value.pair().is_some() { by.point(&host.world)? } else { DVec2::splat(by.number()?) };
    made(lua, this(lua)?.transformed(DAffine2::from_scale(scale)))
}

fn rotated(_: &mut Host, lua: &Lua) -> Answer {
    let turn = heading(lua.given(2, "").number()?);
    made(lua, this(lua)?.transformed(DAffine2::from_mat2(DMat2::from_cols(turn, turn.perp()))))
}
