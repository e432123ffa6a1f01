//! What the scheduler holds for the features above it. It stores these and hands them back, and never looks inside.

use std::num::NonZeroU32;
use std::rc::Rc;

use crate::action::ActionId;
use crate::lua::Ref;
use crate::world::{CueId, EntityId};

/// An action that is not one of the scheduler's own kinds. The large ones are boxed, since every move pays for the largest.
#[derive(Clone)]
pub enum Activity {
    /// With the task that started it, and when.
    Move {
        entity: EntityId,
        by: Option<ActionId>,
        tick: u64,
        left: f64,
    },
    Tween,
    Cue(CueId),
    Listener(Box<Listener>),
}

impl Activity {
    /// Whether only something else can end it, and not time.
    pub fn is_open_ended(&self) -> bool {
        matches!(self, Activity::Listener(_))
    }
}

/// An event's name, on an entity or on the scene.
pub type Topic = (Option<EntityId>, Rc<str>);

#[derive(Clone)]
pub struct Listener {
    pub topic: Topic,
    /// With none, it ends at the next event.
    pub handler: Option<Ref>,
}

/// What a task is for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Plain,
    /// With the time at which it began.
    State(EntityId, f64),
    Cutscene,
    /// The game is paused while it runs.
    Pause,
    Test,
    /// Code from the console. Its error ends no more than the task.
    Command,
}

/// What a task is part of. It passes this on to the tasks that it starts.
#[derive(Clone, Copy, Default)]
pub struct PartOf {
    /// The number, among the scene's, of the outermost cutscene that it is in.
    pub cutscene: Option<NonZeroU32>,
    /// The number of the line or choice that it draws.
    pub drawing: Option<NonZeroU32>,
    /// The saving of the moment that was loaded.
    pub save: bool,
}

/// Something that the host has asked to be called back for at a moment.
#[derive(Clone, Copy)]
pub enum Callback {
    /// Starts an entity's state, if it is still on this visit to one.
    EnterState(EntityId, ActionId),
    /// An entity's lifetime is over.
    Remove(EntityId),
}
