//! `path.*`, and the methods of a path.

use std::any::Any;
use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2};

use super::points::point;
use super::{Class, one};
use crate::motion::{Path, PathError, heading};
use crate::script::Host;
use crate::script::errors::misuse;
use crate::script::raw::{Answer, Kind, Lua, Native, Reply, Stop, Value};
use crate::script::read::Arg;
use crate::world::World;

pub const GLOBALS: &[Native] = &[
    Native("path.line", |host, lua| made(host, lua, Path::line(&lua.given(1, "").points(&host.world)?))),
    Native("path.curve", |host, lua| {
        made(host, lua, Path::curve(&lua.given(1, "").points(&host.world)?, false))
    }),
    Native("path.bezier", |host, lua| made(host, lua, Path::bezier(&lua.given(1, "").points(&host.world)?))),
    Native("path.circle", |host, lua| {
        made(host, lua, Path::ellipse(DVec2::splat(lua.given(1, "the radius").amount()?)))
    }),
    Native("path.ellipse", |host, lua| {
        made(host, lua, Path::ellipse(DVec2::new(lua.given(1, "rx").amount()?, lua.given(2, "ry").amount()?)))
    }),
    Native("path.arc", |host, lua| {
        made(
            host,
            lua,
            Path::arc(
                lua.given(1, "the radius").amount()?,
                lua.given(2, "from").number()?,
                lua.given(3, "to").number()?,
            ),
        )
    }),
    Native("path.pendulum", |host, lua| {
        made(
            host,
            lua,
            Path::pendulum(lua.given(1, "the length").amount()?, lua.given(2, "the swing").number()?),
        )
    }),
    Native("path.svg", |host, lua| made(host, lua, Path::svg(&lua.given(1, "").text()?))),
    Native("path.load", |host, lua| {
        host.assets
            .path(&lua.given(1, "").text()?)
            .map_err(Stop::from)
            .and_then(|path| one(host.push_path(lua, path)))
    }),
];

pub static CLASS: Class = Class {
    kind: Kind::Path,
    name: "path",
    methods: &[&[
        Native("at", |_, lua| point(lua, this(lua)?.at_distance(distance(lua)?))),
        Native("at_distance", |_, lua| point(lua, this(lua)?.at_distance(lua.given(2, "").number()?))),
        Native("direction_at", |_, lua| point(lua, this(lua)?.bearing(distance(lua)?).0)),
        Native("nearest", nearest),
        Native("closed", |host, lua| made(host, lua, this(lua)?.closed())),
        Native("reversed", |host, lua| made(host, lua, this(lua)?.reversed())),
        Native("shifted", |host, lua| {
            made(
                host,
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
        (
            "__concat",
            Native("..", |host, lua| {
                made(
                    host,
                    lua,
                    path(lua.given(1, ""), &host.world)?.joined(&*path(lua.given(2, ""), &host.world)?),
                )
            }),
        ),
    ],
};

impl From<PathError> for Stop {
    fn from(error: PathError) -> Stop {
        misuse(error.to_string())
    }
}

impl Host {
    /// Pushes a path or a motion: the very value that scripts already have for it, if they have one.
    pub(super) fn push_known<'a>(
        &self,
        lua: &'a Lua,
        kind: Kind,
        shared: Rc<dyn Any>,
        bytes: usize,
    ) -> Value<'a> {
        let known = self.push_bundled(lua, "known").table().expect("the sandbox made it");
        // The address is only a key that no script can see.
        let key = Rc::as_ptr(&shared).addr() as i64;
        let value = known.item(key).given().unwrap_or_else(|| lua.push_shared(kind, shared, bytes));
        known.set_item(key, value);
        known.0.replace_with(value);
        lua.truncate(known.0.index());
        known.0
    }

    pub(super) fn push_path<'a>(&self, lua: &'a Lua, path: Rc<Path>) -> Value<'a> {
        let bytes = path.bytes();
        self.push_known(lua, Kind::Path, path, bytes)
    }
}

/// A path, or a list of points for a line through them.
pub fn path(arg: Arg, world: &World) -> Result<Rc<Path>, Stop> {
    match arg.value.plain_table() {
        Some(_) => Ok(Rc::new(Path::line(&arg.points(world)?)?)),
        None => arg.value.shared().ok_or_else(|| arg.expected("a path")),
    }
}

pub fn this(lua: &Lua) -> Result<Rc<Path>, Stop> {
    lua.arg(1).shared().ok_or_else(|| lua.not_a_method("a path"))
}

fn made(host: &Host, lua: &Lua, path: Result<Path, PathError>) -> Answer {
    one(host.push_path(lua, Rc::new(path?)))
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
    made(host, lua, this(lua)?.transformed(DAffine2::from_scale(scale)))
}

fn rotated(host: &mut Host, lua: &Lua) -> Answer {
    let turn = heading(lua.given(2, "").number()?);
    made(host, lua, this(lua)?.transformed(DAffine2::from_mat2(DMat2::from_cols(turn, turn.perp()))))
}
