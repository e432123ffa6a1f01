//! Functions and moves that a Rust program adds to the Lua that its game gets.

use std::rc::Rc;

use glam::DVec2;

use super::Host;
use super::errors::misuse;
use super::raw::{Answer, Lua, Native, Reply, Stop, Table};
use crate::action::Reason;
use crate::world::moves::{Progress, Steer};
use crate::world::{EntityId, World};

/// A value that passes between Lua and a Rust function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Flag(bool),
    /// Any number.
    Number(f64),
    /// A string.
    Text(String),
    /// A point, or an entity's place in the world.
    Point([f64; 2]),
}

impl Value {
    pub(super) fn of(value: super::raw::Value, world: &World) -> Result<Value, Stop> {
        match value.flag().map(Value::Flag).or_else(|| value.text().map(Value::Text)) {
            Some(plain) => Ok(plain),
            None if value.is_nil() => Ok(Value::Nil),
            None if value.number().is_some() => value.called("").number().map(Value::Number),
            None => value.called("").point(world).map(|point| Value::Point(point.into())),
        }
    }
}

/// The entity that a [`Move`] moves.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mover {
    /// Its `pos`, which the move sets.
    pub pos: [f64; 2],
    /// Its pace in pixels a second.
    pub speed: f64,
}

/// A move written in Rust. It must depend on nothing but its arguments and its mover, or replays will differ.
pub trait Move {
    /// Advances by `seconds`, which may be zero. When it is over, returns the seconds that it did not need.
    fn advance(&mut self, mover: &mut Mover, seconds: f64) -> Option<f64>;
}

type Maker<T> = Rc<dyn Fn(&[Value]) -> Result<T, String>>;

#[derive(Clone, Default)]
pub struct Extensions {
    pub functions: Vec<(String, Maker<Value>)>,
    pub moves: Vec<(String, Maker<Box<dyn Move>>)>,
}

impl Steer for Box<dyn Move> {
    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let mut mover = Mover { pos: world.entities.place(id).pos.into(), speed: world.pace(id, None) };
        let left = Move::advance(&mut **self, &mut mover, seconds);
        if let Some(pos) = Some(DVec2::from(mover.pos)).filter(|pos| pos.is_finite()) {
            world.entities.stride(id, pos);
        }
        left.map(|left| (Reason::Done, left.max(0.0).min(seconds)))
    }
}

/// Calls the maker that the running native is bound to, with the arguments from `first` on.
fn make<T>(host: &Host, lua: &Lua, makers: &[(String, Maker<T>)], first: i32) -> Result<T, Stop> {
    let (name, maker) = &makers[lua.scope(|| lua.push_bound().integer().unwrap_or(0)) as usize];
    let values = (first..=lua.top()).map(|index| Value::of(lua.arg(index), &host.world));
    values
        .collect::<Result<Vec<_>, _>>()
        .and_then(|values| maker(&values).map_err(misuse))
        .map_err(|stop| stop.about(name))
}

fn call_function(host: &mut Host, lua: &Lua) -> Answer {
    match make(host, lua, &host.extensions.functions, 1)? {
        Value::Nil => lua.push_nil(),
        Value::Flag(flag) => lua.push_bool(flag),
        Value::Number(number) => lua.push_number(number),
        Value::Text(text) => lua.push_text(text),
        Value::Point(point) => lua.push_plain(DVec2::from(point)),
    };
    Ok(Reply::Values(1))
}

fn call_move(host: &mut Host, lua: &Lua) -> Answer {
    let (id, steer) = (lua.this_entity()?, make(host, lua, &host.extensions.moves, 2)?);
    host.begin_move(lua, id, "a move from Rust", None, |_| steer.into())
}

impl Extensions {
    pub(super) fn install(&self, lua: &Lua, globals: Table, methods: Table) {
        static FUNCTION: Native = Native("a function from Rust", call_function);
        static MOVE: Native = Native("a move from Rust", call_move);
        let functions =
            (0..).zip(&self.functions).map(|(index, (name, _))| (globals, name, &FUNCTION, index));
        let moves = (0..).zip(&self.moves).map(|(index, (name, _))| (methods, name, &MOVE, index));
        for (table, name, native, index) in functions.chain(moves) {
            lua.scope(|| table.set(name, lua.push_native(native, Some(lua.push_integer(index)))));
        }
    }
}
