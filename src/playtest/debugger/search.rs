//! Finds the next or the previous point that matches a query.
//!
//! A fast search first finds the tick, watching as few lines as it can. An exact search then numbers that tick's lines.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::location::Location;
use super::query::{Point, Query};
use super::replayer::{Replayer, TickTracer};
use super::stop::{Place, Stop, Task};
use crate::content::Problem;
use crate::lua::{Lua, Site, SourceLine, Watch};
use crate::recording::Run;
use crate::script::Host;
use crate::script::objects::backtraces::describe_entity;
use crate::script::objects::tracing::{Event, Tracer};
use crate::take::Position;
use crate::world::EntityId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Notes whether anything in a tick matches.
pub struct TickFinder {
    query: Rc<Query>,
    direction: Direction,
    scene: usize,
    sites: Vec<Option<Site>>,
    watch: Option<Watch>,
    pub has_match: bool,
}

impl TickFinder {
    pub fn new(query: Rc<Query>, direction: Direction) -> TickFinder {
        TickFinder { query, direction, scene: 0, sites: Vec::new(), watch: None, has_match: false }
    }
}

impl Tracer for TickFinder {
    fn watch(&mut self, host: &Host, has_new_files: bool) -> Watch {
        self.watch.take_if(|_| has_new_files);
        let watch = self.watch.get_or_insert_with(|| {
            let Some(sites) = self.query.sites(&host.assets.files) else { return Watch::AllLines };
            self.sites = sites;
            Watch::of_lines(self.sites.iter().flatten().cloned())
        });
        watch.clone()
    }

    fn on_event(&mut self, host: &mut Host, lua: &Lua, event: Event) {
        // A value is read once between two ticks: on the side that the search comes to last.
        let is_tested = match (event, self.direction) {
            (Event::Line, _) | (Event::Begin, Direction::Backward) | (Event::End, Direction::Forward) => true,
            (Event::End, Direction::Backward) => host.exit.is_some(),
            _ => false,
        };
        if is_tested && !self.has_match {
            let point = Point { event, scene: self.scene, sites: &self.sites, occurrence: 0 };
            self.has_match = self.query.matches(host, lua, point);
        }
    }
}

impl TickTracer for TickFinder {
    fn before_tick(&mut self, position: Position) {
        self.watch.take_if(|_| position.scene != self.scene);
        self.scene = position.scene;
        self.has_match = false;
    }
}

/// Finds the first or the last match among some points of one tick.
struct LineFinder {
    query: Rc<Query>,
    direction: Direction,
    indices: RangeInclusive<u64>,
    position: Position,
    sites: Vec<Option<Site>>,
    lines_run: u64,
    occurrences: FxHashMap<(Option<SourceLine>, Option<EntityId>), u32>,
    found: Option<Stop>,
}

impl Tracer for LineFinder {
    fn watch(&mut self, host: &Host, _: bool) -> Watch {
        self.sites = self.query.sites(&host.assets.files).unwrap_or_default();
        Watch::AllLines
    }

    fn on_event(&mut self, host: &mut Host, lua: &Lua, event: Event) {
        let line = lua.running_line();
        let entity = host.scheduler.context().entity;
        let (index, occurrence) = match event {
            Event::Begin => (Place::START, 0),
            Event::End => (Place::END, 0),
            Event::Line => {
                self.lines_run += 1;
                let occurrence = self.occurrences.entry((line, entity)).or_default();
                *occurrence += 1;
                (self.lines_run, *occurrence)
            }
            _ => return,
        };
        let is_wanted =
            self.indices.contains(&index) && (self.found.is_none() || self.direction == Direction::Backward);
        let point = Point { event, scene: self.position.scene, sites: &self.sites, occurrence };
        if is_wanted && self.query.matches(host, lua, point) {
            self.found = Some(Stop {
                place: Place { position: self.position, index },
                location: line.map(|line| Location::of(lua.site_of(line), &host.assets.files)),
                entity: entity.map(|id| describe_entity(host, lua, id)),
                task: Task::running(host, lua),
                occurrence,
                ..Stop::default()
            });
        }
    }
}

impl TickTracer for LineFinder {
    fn before_tick(&mut self, position: Position) {
        self.position = position;
    }
}

/// Where a fast search forward has ended.
pub struct Reached {
    pub position: Position,
    /// The same tick, counted through the take.
    pub tick: u64,
    pub has_match: bool,
    pub has_failed: bool,
}

/// Fills in a stop's time, from a run that has just played the stop's tick.
pub fn with_time(stop: Stop, run: &Run) -> Stop {
    let ends_scene = run.game.host.exit.is_some() && stop.place.position.tick > 0;
    Stop { seconds: run.take.seconds(), playhead: run.take.ticks() - u64::from(ends_scene), ..stop }
}

impl Replayer<'_> {
    /// Finds the first or the last match among these points of a tick.
    pub fn find_in_tick(
        &mut self,
        query: &Rc<Query>,
        direction: Direction,
        position: Position,
        indices: RangeInclusive<u64>,
    ) -> Result<Option<Stop>, Problem> {
        if indices.is_empty() {
            return Ok(None);
        }
        let finder = LineFinder {
            query: query.clone(),
            direction,
            indices,
            position,
            sites: Vec::new(),
            lines_run: 0,
            occurrences: FxHashMap::default(),
            found: None,
        };
        let finish = |finder: &mut LineFinder, run: &Run| {
            finder.found = finder.found.take().map(|stop| with_time(stop, run));
            false
        };
        Ok(self.trace(position, finder, finish)?.found)
    }

    /// Finds the first match after `place` in that place's own tick.
    pub fn find_later_in_tick(&mut self, query: &Rc<Query>, place: Place) -> Result<Option<Stop>, Problem> {
        let Some(first) = place.index.checked_add(1) else { return Ok(None) };
        self.find_in_tick(query, Direction::Forward, place.position, first..=Place::END)
    }

    /// Plays the ticks after `position`, until one has a match or `go_on` returns false.
    pub fn find_later_tick(
        &mut self,
        query: &Rc<Query>,
        position: Position,
        go_on: impl Fn(&Run) -> bool,
    ) -> Result<Reached, Problem> {
        let mut reached = Reached { position, tick: 0, has_match: false, has_failed: false };
        self.trace(position, TickFinder::new(query.clone(), Direction::Forward), |finder, run| {
            let has_match = finder.has_match && run.position() > position;
            let has_failed = run.game.fault().is_some();
            reached = Reached { position: run.position(), tick: run.take.ticks(), has_match, has_failed };
            !has_match && go_on(run)
        })?;
        Ok(reached)
    }

    /// Finds the last tick before `position` that has a match. It searches the spans between snapshots, latest first.
    pub fn find_earlier_tick(
        &mut self,
        query: &Rc<Query>,
        mut position: Position,
    ) -> Result<Option<Position>, Problem> {
        while let Some(last) = self.position_before(position) {
            position = self.start_of_span(last);
            let mut found = None;
            self.trace(position, TickFinder::new(query.clone(), Direction::Backward), |finder, run| {
                found = finder.has_match.then(|| run.position()).or(found);
                run.position() < last && run.game.host.exit.is_none()
            })?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Finds the last match before a place.
    pub fn find_earlier(
        &mut self,
        query: Query,
        Place { mut position, index }: Place,
    ) -> Result<Option<Stop>, Problem> {
        let query = Rc::new(query);
        let mut found = match index.checked_sub(1) {
            Some(last) => self.find_in_tick(&query, Direction::Backward, position, Place::START..=last)?,
            None => None,
        };
        // Only an expression with side effects can make the two searches disagree.
        while found.is_none()
            && let Some(earlier) = self.find_earlier_tick(&query, position)?
        {
            position = earlier;
            found = self.find_in_tick(&query, Direction::Backward, position, Place::START..=Place::END)?;
        }
        Ok(found)
    }
}
