//! Takes the debugger and the playhead from stop to stop, and pauses play at breakpoints.

use std::cell::RefCell;
use std::rc::Rc;

use super::changes::Change;
use super::query::{Breakpoint, Query, Stride, Subject};
use super::replayer::{TickTracer, has_more};
use super::search::{Direction, Reached, TickFinder};
use super::stop::{Place, Stop};
use super::watchpoint::Watchpoint;
use crate::content::Problem;
use crate::playtest::{Mode, Playtest};
use crate::recording::Run;
use crate::take::Position;

/// How far past the timeline's end a step follows its task, with no new input.
const MAX_SECONDS_AHEAD: f64 = 60.0;
/// How many steps `back` can undo exactly.
const MAX_EARLIER_STOPS: usize = 1000;

/// What a search forward has come to.
enum Found {
    Stop(Box<Stop>),
    Nothing(Reached),
}

impl Playtest {
    /// Brings the playhead to a tick. Ticks past the timeline's end are played for the first time.
    fn move_playhead(&mut self, tick: u64) {
        self.pacing.paused = true;
        self.pacing.fast_forward = None;
        if self.history.now() != tick {
            self.seek(tick);
            self.finish_all_replays();
        }
        for next in self.history.now() + 1..=tick {
            if matches!(self.mode, Mode::Playing) && self.game().host.exit.is_none() {
                self.run_to(next, None);
                self.finish_all_replays();
            }
        }
    }

    /// Stands at a stop, or with no stop at the end of a tick.
    fn stand_at(&mut self, stop: Option<Stop>, playhead: u64) {
        self.debugger.leave_stop();
        self.move_playhead(playhead);
        let debugger = &mut self.debugger;
        debugger.stop = stop.filter(|stop| stop.place.index != Place::ERROR);
        debugger.version = (self.history.change_count, self.history.text_change_count);
        debugger.holds_playhead = true;
        debugger.move_count += 1;
    }

    fn stand_at_stop(&mut self, stop: Stop) {
        // An error shows only when its tick is played.
        let playhead =
            stop.playhead + u64::from(stop.place.index == Place::ERROR && stop.place.position.tick > 0);
        self.stand_at(Some(stop), playhead);
    }

    fn stand_at_end(&mut self, tick: u64) {
        self.stand_at(None, tick);
        self.debugger.passed = Some(Place::end_of(self.history.position()));
    }

    fn find_later(
        &mut self,
        query: &Rc<Query>,
        mut from: Place,
        go_on: impl Fn(&Run) -> bool,
    ) -> Result<Found, Problem> {
        let mut found = self.replayer().find_later_in_tick(query, from)?;
        while found.is_none() {
            let reached = self.replayer().find_later_tick(query, from.position, &go_on)?;
            if !reached.has_match {
                return Ok(Found::Nothing(reached));
            }
            // The playhead goes first. That leaves snapshots on the way, so that the exact search is short.
            if reached.position > self.history.position() {
                self.move_playhead(reached.tick - u64::from(reached.position.tick > 0));
            }
            from.position = reached.position;
            found = self.replayer().find_in_tick(
                query,
                Direction::Forward,
                from.position,
                Place::START..=Place::END,
            )?;
        }
        Ok(Found::Stop(Box::new(found.expect("the loop ends with a stop"))))
    }

    /// The breakpoints, and the data breakpoints with the values that they have at `place`.
    fn hits(&mut self, place: Place) -> Result<Query, Problem> {
        let mut subjects = Vec::new();
        for subject in self.debugger.watchpoints.clone().into_iter().map(Subject::Expression) {
            subjects.push((subject.clone(), self.read_subject(subject, place)?));
        }
        Ok(Query::Hits { breakpoints: self.debugger.breakpoints.clone(), subjects })
    }

    fn read_subject(&mut self, subject: Subject, place: Place) -> Result<serde_json::Value, Problem> {
        self.replayer().probe(place, move |host, lua, _| subject.read(host, lua, place.position.scene))
    }

    fn has_breakpoints(&self) -> bool {
        !self.debugger.breakpoints.is_empty() || !self.debugger.watchpoints.is_empty()
    }

    fn report_failed_conditions(&mut self) {
        for breakpoint in self.debugger.breakpoints.clone() {
            if let Some(problem) = breakpoint.error.take() {
                let site = breakpoint.location.shown_in(&self.latest_files());
                self.notices.notify(format!(
                    "warning: the condition at {site} counts as false where it fails: {}",
                    problem.message
                ));
            }
        }
    }

    /// Goes to the next hit, or else to the timeline's end. Returns whether there was a hit.
    pub fn continue_to_hit(&mut self) -> Result<bool, Problem> {
        let from = self.search_origin();
        let query = Rc::new(self.hits(from)?);
        let found = self.has_breakpoints().then(|| self.find_later(&query, from, has_more)).transpose()?;
        self.report_failed_conditions();
        match found {
            Some(Found::Stop(stop)) => self.stand_at_stop(*stop),
            Some(Found::Nothing(reached)) => self.stand_at_end(reached.tick),
            None => self.stand_at_end(self.history.length()),
        }
        Ok(self.debugger.stop.is_some())
    }

    /// Goes to the previous hit, or else to the timeline's start. Returns whether there was a hit.
    pub fn reverse_to_hit(&mut self) -> Result<bool, Problem> {
        let from = self.search_origin();
        let query = self.hits(from)?;
        let found = if self.has_breakpoints() { self.replayer().find_earlier(query, from)? } else { None };
        self.report_failed_conditions();
        match found {
            Some(stop) => self.stand_at_stop(stop),
            None => self.stand_at(None, 0),
        }
        Ok(self.debugger.stop.is_some())
    }

    /// Steps on from `from`, which is the debugger's stop unless another task is to be followed.
    pub fn step_line(&mut self, from: Option<Stop>, stride: Stride) -> Result<(), Problem> {
        let origin = self.search_origin();
        if origin.index == Place::ERROR {
            return self.check_no_fault();
        }
        let query = Rc::new(Query::Step(from.unwrap_or_default(), stride));
        let ticks_ahead =
            if self.history.is_playback() { 0.0 } else { MAX_SECONDS_AHEAD * self.game().rate() };
        let last_tick = self.history.length() + ticks_ahead as u64;
        let mut earlier_stops = std::mem::take(&mut self.debugger.earlier_stops);
        earlier_stops.extend(self.debugger.stop.clone());
        earlier_stops.drain(..earlier_stops.len().saturating_sub(MAX_EARLIER_STOPS));
        match self.find_later(&query, origin, |run| has_more(run) || run.take.ticks() < last_tick)? {
            Found::Stop(stop) => self.stand_at_stop(*stop),
            Found::Nothing(reached) if reached.has_failed => self.stand_at_end(reached.tick),
            Found::Nothing(reached) => {
                self.stand_at_end(reached.tick.min(self.history.length()));
                self.debugger.unfinished_step = Some(query);
            }
        }
        self.debugger.earlier_stops = earlier_stops;
        Ok(())
    }

    /// Undoes the last step, or else goes to the previous line of `from`'s task that is not inside a call.
    pub fn step_line_back(&mut self, from: Option<Stop>) -> Result<(), Problem> {
        let mut earlier_stops = std::mem::take(&mut self.debugger.earlier_stops);
        let is_own_task = from.as_ref().map(|it| it.task) == self.debug_stop().map(|it| it.task);
        let origin = self.search_origin();
        let found = match earlier_stops.pop().filter(|_| is_own_task) {
            Some(stop) => Some(stop),
            None => self.replayer().find_earlier(Query::Back(from.unwrap_or_default()), origin)?,
        };
        match found {
            Some(stop) => self.stand_at_stop(stop),
            None => self.stand_at(None, 0),
        }
        self.debugger.earlier_stops = if is_own_task { earlier_stops } else { Vec::new() };
        Ok(())
    }

    /// Goes to what last changed a value. If nothing has changed it, the debugger stays where it is.
    pub(super) fn go_to_last_change(
        &mut self,
        watchpoint: Watchpoint,
        from: Place,
    ) -> Result<Option<Change>, Problem> {
        let subject = Subject::Expression(watchpoint);
        let value = self.read_subject(subject.clone(), from)?;
        let change = self.replayer().last_change(&subject, &value, from)?;
        if let Some(change) = &change {
            self.stand_at_stop(change.stop.clone());
        }
        Ok(change)
    }

    /// After an edit, finds the stop's line again in the changed tick.
    pub(in crate::playtest) fn follow_edits_with_stop(&mut self) {
        if self.debugger.version == (self.history.change_count, self.history.text_change_count)
            || self.is_replaying()
        {
            return;
        }
        let Some(stop) = self.debugger.stop.take() else { return };
        let position = stop.place.position;
        let here = self.history.position();
        let exists =
            self.mode.stop_reason().is_none() && position <= Position { tick: here.tick + 1, ..here };
        let query = Rc::new(Query::SameLine(stop));
        let all = Place::START..=Place::END;
        let found =
            exists.then(|| self.replayer().find_in_tick(&query, Direction::Backward, position, all).ok()?);
        match found.flatten() {
            Some(stop) => self.stand_at_stop(stop),
            None => self.debugger.leave_stop(),
        }
    }

    /// Prepares to play on from the stop. Returns false if there is another hit in the same tick, and stands there.
    pub(in crate::playtest) fn leave_stop_to_play(&mut self) -> Result<bool, Problem> {
        let from = self.search_origin();
        if self.has_breakpoints() && self.pacing.paused {
            let query = Rc::new(self.hits(from)?);
            if let Some(stop) = self.replayer().find_later_in_tick(&query, from)? {
                self.stand_at_stop(stop);
                return Ok(false);
            }
        }
        let unfinished_step = self.debugger.unfinished_step.take();
        self.debugger.leave_stop();
        self.debugger.unfinished_step = unfinished_step;
        self.debugger.passed = Some(Place::end_of(from.position));
        Ok(true)
    }

    /// Plays one tick, and pauses if the tick has a hit.
    pub(in crate::playtest) fn play_tick_to_hit(&mut self) {
        let next = self.history.now() + 1;
        let is_advancing = self.pacing.fast_forward.is_some();
        if is_advancing || (!self.has_breakpoints() && self.debugger.unfinished_step.is_none()) {
            return self.run_to(next, None);
        }
        // The real world only notes that a breakpoint's line has run. Conditions are tested afterwards, on a copy.
        let before = self.history.position();
        let from =
            self.debugger.passed.take().filter(|it| it.position > before).unwrap_or(Place::end_of(before));
        let lines =
            self.debugger.breakpoints.iter().filter_map(|it| Breakpoint::new(it.location.clone(), None).ok());
        let query = Query::Hits { breakpoints: lines.collect(), subjects: Vec::new() };
        let finder = Rc::new(RefCell::new(TickFinder::new(Rc::new(query), Direction::Forward)));
        finder.borrow_mut().before_tick(before);
        self.history.run_mut().game.host.tracer = Some(finder.clone());
        self.run_to(next, None);
        self.history.run_mut().game.host.tracer = None;
        let is_new_scene = self.history.position().scene != before.scene;
        let needs_a_copy = !self.debugger.watchpoints.is_empty() || self.debugger.unfinished_step.is_some();
        if (finder.borrow().has_match || is_new_scene || needs_a_copy) && self.mode.edit().is_none() {
            self.finish_all_replays();
            let last = self.history.position().max(Position { tick: before.tick + 1, ..before });
            if let Err(problem) = self.pause_at_hit(from, last) {
                self.pacing.paused = true;
                self.notices.notify(format!("paused near a breakpoint: {}", problem.headline()));
            }
        }
    }

    fn pause_at_hit(&mut self, from: Place, last: Position) -> Result<(), Problem> {
        let hits = self.has_breakpoints().then(|| self.hits(from)).transpose()?.map(Rc::new);
        let mut stops = Vec::new();
        for query in hits.into_iter().chain(self.debugger.unfinished_step.clone()) {
            if let Found::Stop(stop) = self.find_later(&query, from, |run| run.position() < last)? {
                stops.push(*stop);
            }
        }
        self.report_failed_conditions();
        if let Some(stop) = stops.into_iter().min_by_key(|stop| stop.place) {
            let site = stop.location.as_ref().map(|it| format!("{} ", it.shown_in(&self.latest_files())));
            self.notices.notify(format!("stopped at {}({:.2} s)", site.unwrap_or_default(), stop.seconds));
            self.stand_at_stop(stop);
        }
        Ok(())
    }
}
