//! Functions and moves that a Rust program adds to the Lua that its game gets.

use std::rc::Rc;

use glam::DVec2;

use crate::action::Reason;
use crate::script::values::errors::NativeError;
use crate::world::moves::{self, DynamicMove, Progress};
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
    /// A point, or an entity's position in the world.
    Point([f64; 2]),
}

impl Value {
    pub(crate) fn of(value: crate::lua::Value, world: &World) -> Result<Value, NativeError> {
        match value.flag().map(Value::Flag).or_else(|| value.text().map(Value::Text)) {
            Some(plain) => Ok(plain),
            None if value.is_nil() => Ok(Value::Nil),
            None if value.number().is_some() => value.named("").number().map(Value::Number),
            None => value.named("").point(world).map(|point| Value::Point(point.into())),
        }
    }
}

/// The entity that a [`Move`] moves.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mover {
    /// The entity's `pos`, which the move sets.
    pub pos: [f64; 2],
    /// The entity's speed in pixels per second.
    pub speed: f64,
}

/// A move written in Rust. It must depend on nothing but its arguments and its mover, or replays will differ.
pub trait Move {
    /// Advances by `seconds`, which may be zero. When the move ends, returns the seconds that it did not use.
    fn advance(&mut self, mover: &mut Mover, seconds: f64) -> Option<f64>;
}

pub type Factory<T> = Rc<dyn Fn(&[Value]) -> Result<T, String>>;

#[derive(Clone, Default)]
pub struct Extensions {
    pub functions: Vec<(String, Factory<Value>)>,
    pub moves: Vec<(String, Factory<moves::Move>)>,
}

impl Extensions {
    pub fn has(&self, name: &str) -> bool {
        self.functions.iter().any(|(known, _)| known == name)
            || self.moves.iter().any(|(known, _)| known == name)
    }

    /// If `copy` is `None`, no snapshot can be taken while such a move runs.
    pub fn add_move<M: Move + 'static>(
        &mut self,
        name: &str,
        start: impl Fn(&[Value]) -> Result<M, String> + 'static,
        copy: Option<fn(&M) -> M>,
    ) {
        let factory = move |values: &[Value]| start(values).map(|inner| ExtensionMove { inner, copy }.into());
        self.moves.push((name.to_owned(), Rc::new(factory)));
    }
}

struct ExtensionMove<M> {
    inner: M,
    copy: Option<fn(&M) -> M>,
}

impl<M> Clone for ExtensionMove<M> {
    fn clone(&self) -> ExtensionMove<M> {
        let copy = self.copy.expect("a world is copied only when its moves can be");
        ExtensionMove { inner: copy(&self.inner), copy: self.copy }
    }
}

impl<M: Move + 'static> DynamicMove for ExtensionMove<M> {
    fn can_be_copied(&self) -> bool {
        self.copy.is_some()
    }

    fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Progress {
        let mut mover = Mover {
            pos: world.entities.place(id).pos.into(),
            speed: world.entities.effective_speed(id, None),
        };
        let left = self.inner.advance(&mut mover, seconds);
        if let Some(pos) = Some(DVec2::from(mover.pos)).filter(|pos| pos.is_finite()) {
            world.entities.step_and_face(id, pos);
        }
        left.map(|left| (Reason::Done, left.max(0.0).min(seconds)))
    }
}
