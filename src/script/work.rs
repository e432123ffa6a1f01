//! The data that the scheduler stores for the features above it. The scheduler passes this data back without
//! interpreting it.

use std::num::NonZeroU32;
use std::rc::Rc;

use crate::action::ActionId;
use crate::lua::{Ref, SourceLine};
use crate::world::{CueId, EntityId};

/// An action that is not one of the scheduler's own kinds. Large variants are boxed, because every move takes the size
/// of the largest variant.
#[derive(Clone)]
pub enum Activity {
    /// `by` is the task that started the move. `tick` and `left` say when the move started.
    Move {
        entity: EntityId,
        by: Option<ActionId>,
        tick: u64,
        left: f64,
    },
    Tween,
    Cue(CueId),
    Listener(Box<Listener>),
    /// Waits for the next press.
    Capture,
    /// A stream of particles or afterimages. The effect is keyed by the action's serial.
    Effect,
}

impl Activity {
    /// Whether the activity never ends by the passage of time alone.
    pub fn is_open_ended(&self) -> bool {
        matches!(self, Activity::Listener(_) | Activity::Capture | Activity::Effect)
    }
}

/// An event's name, on an entity or on the scene.
pub type Topic = (Option<EntityId>, Rc<str>);

#[derive(Clone)]
pub struct Listener {
    pub topic: Topic,
    /// A listener without a handler ends at the next event.
    pub handler: Option<Ref>,
    /// The line that added the handler.
    pub added_at: Option<SourceLine>,
}

/// What a task is for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Plain,
    /// Runs an entity's state. The number is the time at which the task began.
    State(EntityId, f64),
    Cutscene,
    /// The game is paused while the task runs.
    Pause,
    Test,
    /// A console command. An error ends only the task, not the scene.
    Command,
}

/// What a task is part of. The tasks that it starts inherit this.
#[derive(Clone, Copy, Default)]
pub struct PartOf {
    /// The playback number, counting from 1 in each scene, of the outermost cutscene that the task is in.
    pub cutscene: Option<NonZeroU32>,
    /// The number of the line or choice that the task draws.
    pub drawing: Option<NonZeroU32>,
    /// Whether the task took part in saving the moment that was loaded.
    pub save: bool,
}

/// Work that the host has asked the scheduler to trigger at a certain time.
#[derive(Clone, Copy)]
pub enum Callback {
    /// Starts an entity's state, if the action is still the entity's state scope.
    EnterState(EntityId, ActionId),
    /// An entity's lifetime is over.
    Remove(EntityId),
    /// A frame of an animation has begun. The number is its place in the tag.
    Frame(ActionId, u32),
}
