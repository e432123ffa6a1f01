//! Reads the world at a place inside a tick: the tick runs again on a copy, up to that place.

use super::replayer::{Replayer, TickTracer};
use super::stop::Place;
use crate::content::Problem;
use crate::lua::{Call, Lua, Watch};
use crate::script::objects::backtraces::call_stack;
use crate::script::objects::tracing::{Event, Tracer};
use crate::script::{Exit, Host};
use crate::take::Position;

struct Probe<F, T> {
    index: u64,
    lines_run: u64,
    read: F,
    result: Option<T>,
}

impl<T, F: FnMut(&mut Host, &Lua, &[Call]) -> T> Tracer for Probe<F, T> {
    fn watch(&mut self, _: &Host, _: bool) -> Watch {
        if (1..Place::ERROR).contains(&self.index) { Watch::AllLines } else { Watch::Nothing }
    }

    fn on_event(&mut self, host: &mut Host, lua: &Lua, event: Event) {
        self.lines_run += u64::from(matches!(event, Event::Line));
        let failed = match event {
            Event::Begin if self.index == Place::START => None,
            Event::Line if self.index == self.lines_run => None,
            // Scripts may catch an error, so the last one counts.
            Event::Error(thread) if self.index == Place::ERROR => Some(thread),
            Event::End if self.result.is_none() => None,
            _ => return,
        };
        lua.start_timeout(host.services.clock);
        self.result = Some((self.read)(host, lua, &call_stack(lua, failed)));
        if matches!(event, Event::Line) {
            host.stop(lua, Exit::Quit);
        }
    }
}

impl<T: 'static, F: FnMut(&mut Host, &Lua, &[Call]) -> T + 'static> TickTracer for Probe<F, T> {
    fn before_tick(&mut self, _: Position) {}
}

impl Replayer<'_> {
    /// Calls `read` with the world at a place, and with the calls that are running there, innermost first.
    pub fn probe<T: 'static>(
        &mut self,
        place: Place,
        read: impl FnMut(&mut Host, &Lua, &[Call]) -> T + 'static,
    ) -> Result<T, Problem> {
        let probe = Probe { index: place.index, lines_run: 0, read, result: None };
        let result = self.trace_one_tick(place.position, probe)?.result;
        result.ok_or_else(|| Problem::new("no script has run at this moment").advise("play a tick first."))
    }
}
