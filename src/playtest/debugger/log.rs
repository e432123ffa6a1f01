//! Logpoints: the values that expressions had each time that a line ran.

use std::collections::VecDeque;
use std::rc::Rc;

use serde_json::Value as Json;

use super::expression::Expression;
use super::query::Breakpoint;
use super::replayer::{Replayer, TickTracer};
use crate::content::Problem;
use crate::lua::{Lua, Watch};
use crate::recording::Run;
use crate::script::Host;
use crate::script::objects::tracing::{Event, Tracer};
use crate::take::Position;

pub struct Logpoint {
    pub at: Rc<Breakpoint>,
    pub expressions: Vec<Expression>,
}

pub struct LogEntry {
    pub seconds: f64,
    /// A value for each expression.
    pub values: Vec<Result<Json, Box<Problem>>>,
}

pub struct Log {
    logpoint: Rc<Logpoint>,
    limit: usize,
    scene: usize,
    watch: Option<Watch>,
    is_recording: bool,
    /// Only later ticks are recorded.
    after: Option<Position>,
    /// The latest entries, oldest first.
    pub entries: VecDeque<LogEntry>,
    /// How many older entries were dropped to keep to the limit.
    pub dropped: usize,
}

impl Tracer for Log {
    fn watch(&mut self, host: &Host, has_new_files: bool) -> Watch {
        self.watch.take_if(|_| has_new_files);
        let location = &self.logpoint.at.location;
        self.watch.get_or_insert_with(|| Watch::of_lines(location.find_in(&host.assets.files))).clone()
    }

    fn on_event(&mut self, host: &mut Host, lua: &Lua, event: Event) {
        if !matches!(event, Event::Line) || !self.is_recording || !self.logpoint.at.holds(host, lua) {
            return;
        }
        let call = lua.innermost_call();
        let values =
            self.logpoint.expressions.iter().map(|it| it.json_in(host, lua, call.as_ref()).map_err(Box::new));
        // The time is filled in when the tick has ended.
        self.entries.push_back(LogEntry { seconds: f64::NAN, values: values.collect() });
        if self.entries.len() > self.limit {
            self.entries.pop_front();
            self.dropped += 1;
        }
    }
}

impl TickTracer for Log {
    fn before_tick(&mut self, position: Position) {
        self.watch.take_if(|_| position.scene != self.scene);
        self.scene = position.scene;
        self.is_recording = Some(position) > self.after;
    }
}

impl Replayer<'_> {
    /// Logs the ticks after `after`, or from the timeline's start, for as long as `go_on` returns true.
    pub fn log(
        &mut self,
        logpoint: Rc<Logpoint>,
        after: Option<Position>,
        limit: usize,
        go_on: impl Fn(&Log, &Run) -> bool,
    ) -> Result<Log, Problem> {
        let entries = VecDeque::new();
        let log =
            Log { logpoint, limit, scene: 0, watch: None, is_recording: false, after, entries, dropped: 0 };
        self.trace(after.unwrap_or_default(), log, |log, run| {
            for entry in log.entries.iter_mut().rev().take_while(|entry| entry.seconds.is_nan()) {
                entry.seconds = run.take.seconds();
            }
            go_on(log, run)
        })
    }
}
