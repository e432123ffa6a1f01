//! The debugger, which goes backwards as easily as forwards.
//!
//! No script is ever suspended in the middle of a tick. A stop is only a `Place`: a tick, and the number of a line in
//! that tick. To answer a question, a `Replayer` runs ticks again on a copy of the world, and then throws the copy away.

mod changes;
mod commands;
mod expression;
mod location;
mod log;
mod moving;
mod probe;
mod query;
mod replayer;
mod search;
mod stop;
mod variables;
mod watchpoint;

use std::rc::Rc;

pub use commands::DebugCommand;
pub use expression::{Expression, RUNNING_ENTITY};
pub use location::Location;
pub use log::Logpoint;
pub use query::{Breakpoint, Stride};
pub use replayer::Replayer;
pub use stop::{Place, Stop};
pub use variables::{FrameId, Scope, Variable, WaitingTask};
pub use watchpoint::Watchpoint;

use super::Playtest;
use crate::content::Files;
use crate::lua::Site;
use crate::take::Position;
use query::Query;
use replayer::Pinned;

#[derive(Default)]
pub struct Debugger {
    pub breakpoints: Vec<Rc<Breakpoint>>,
    /// The data breakpoints.
    pub watchpoints: Vec<Watchpoint>,
    /// Increases each time that the debugger goes somewhere.
    pub move_count: u64,
    stop: Option<Stop>,
    /// The history's `change_count` and `text_change_count` when the stop was found.
    version: (u64, u64),
    /// The stops that the latest steps came from, which `back` returns to.
    earlier_stops: Vec<Stop>,
    /// With no stop, the place that a search has already come to.
    passed: Option<Place>,
    /// A step whose task had not gone on by the timeline's end. Play pauses when it does.
    unfinished_step: Option<Rc<Query>>,
    /// Whether the debugger has put the playhead where it is. The playtest then outlasts a game that has quit.
    pub(super) holds_playhead: bool,
    pinned: Option<Pinned>,
}

impl Debugger {
    /// Call this when something else moves the playhead.
    pub(super) fn leave_stop(&mut self) {
        self.stop = None;
        self.earlier_stops.clear();
        self.passed = None;
        self.unfinished_step = None;
        self.holds_playhead = false;
    }

    pub fn has_unfinished_step(&self) -> bool {
        self.unfinished_step.is_some()
    }

    /// The tick that the debugger is stopped in.
    pub(super) fn stopped_in(&self) -> Option<Position> {
        Some(self.stop.as_ref()?.place.position)
    }
}

impl Playtest {
    pub fn replayer(&mut self) -> Replayer<'_> {
        Replayer { history: &mut self.history, pinned: &mut self.debugger.pinned }
    }

    /// The files whose line numbers the author sees.
    pub fn latest_files(&self) -> Files {
        if self.history.is_playback() {
            self.history.full_take().files_before(Position::END)
        } else {
            self.disk.files.clone()
        }
    }

    /// Where the debugger stands: at the line that it has gone to, or else at the error that has stopped the game.
    pub fn debug_stop(&self) -> Option<Stop> {
        self.debugger.stop.clone().or_else(|| self.error_stop())
    }

    fn error_stop(&self) -> Option<Stop> {
        let problem = self.fault().filter(|_| !self.is_replaying())?;
        // The game stands a tick before an error, unless the error is at a scene's time 0.
        let ticks_ahead = u64::from(self.game().fault().is_none());
        let here = self.history.position();
        let site = problem.line.map(|line| Site { file: problem.file.clone(), line });
        let files =
            self.history.full_take().files_before(Position { tick: here.tick + ticks_ahead + 1, ..here });
        Some(Stop {
            place: Place {
                position: Position { tick: here.tick + ticks_ahead, ..here },
                index: Place::ERROR,
            },
            seconds: self.history.seconds_at(self.history.now() + ticks_ahead),
            playhead: self.history.now(),
            location: site.map(|site| Location::of(site, &files)),
            entity: problem.backtrace.as_ref().and_then(|it| it.entity.clone()),
            ..Stop::default()
        })
    }

    pub fn is_at_breakpoint(&self, stop: &Stop) -> bool {
        let is_here = |location: &Location| {
            self.debugger.breakpoints.iter().any(|it| it.location.is_same_line(location))
        };
        stop.location.as_ref().is_some_and(is_here)
    }

    /// The place whose values are shown: the stop, or else the end of the playhead's tick.
    pub fn debug_place(&self) -> Place {
        self.debug_stop().map_or(Place::end_of(self.history.position()), |stop| stop.place)
    }

    /// The place that searches for lines begin at. The timeline's start lies before the lines of time 0.
    fn search_origin(&self) -> Place {
        let passed = self.debugger.passed.filter(|place| place.position >= self.history.position());
        let start = (self.history.now() == 0).then(Place::default);
        self.debug_stop().map(|stop| stop.place).or(passed).or(start).unwrap_or_else(|| self.debug_place())
    }
}
