//! Places in the timeline, down to a single line, and what the debugger knows of the place that it stands at.

use super::location::Location;
use crate::action::ActionId;
use crate::content::RunningEntity;
use crate::lua::Lua;
use crate::script::Host;
use crate::script::scheduler::Work;
use crate::script::work::Role;
use crate::take::Position;

/// A tick, and a point inside that tick. A scene's time 0 counts as a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub position: Position,
    /// The number of the line that is about to run, counted from 1 in the tick, or one of the constants.
    pub index: u64,
}

impl Place {
    pub const START: u64 = 0;
    /// The error that stops the tick.
    pub const ERROR: u64 = u64::MAX - 1;
    pub const END: u64 = u64::MAX;

    pub fn end_of(position: Position) -> Place {
        Place { position, index: Place::END }
    }
}

/// A task, or the calls of one entity's `update`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Task {
    pub action: ActionId,
    pub serial: u64,
    pub is_state: bool,
    /// How deep the task's calls nest.
    pub depth: usize,
}

impl Task {
    pub fn of(host: &Host, action: ActionId, depth: usize) -> Task {
        let work = host.scheduler.actions().get(action).map(|it| &it.work.work);
        let is_state = matches!(work, Some(Work::Task(task)) if matches!(task.role, Role::State(..)));
        Task { action, serial: host.scheduler.serial(action), is_state, depth }
    }

    /// The task that is running the innermost line.
    pub fn running(host: &Host, lua: &Lua) -> Option<Task> {
        let action = running_action(host)?;
        let frames = host.scheduler.frames().iter().rev().take_while(|frame| frame.action == Some(action));
        let threads = frames.map(|frame| 1 + frame.coroutines as usize).sum();
        Some(Task::of(host, action, lua.call_depth(threads)))
    }
}

pub fn running_action(host: &Host) -> Option<ActionId> {
    host.scheduler.frames().last()?.action
}

/// Whether the action runs the innermost line, or has called the task that runs it.
pub fn is_on_the_stack(host: &Host, action: ActionId) -> bool {
    host.scheduler.frames().iter().any(|frame| frame.action == Some(action))
}

#[derive(Clone, Default)]
pub struct Stop {
    pub place: Place,
    /// The seconds since the game's start, at the end of the stop's tick.
    pub seconds: f64,
    /// Where the playhead stands for this stop: at the end of its tick, or before that tick if it ends the scene.
    pub playhead: u64,
    /// `None` between lines, where Retake itself is at work.
    pub location: Option<Location>,
    pub entity: Option<RunningEntity>,
    pub task: Option<Task>,
    /// How often this line has run for this entity in the tick, including this time.
    pub occurrence: u32,
}
