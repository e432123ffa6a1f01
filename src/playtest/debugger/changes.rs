//! Finds what last changed a value: a line, a move, a tween, or Retake itself.
//!
//! A fast search compares the value between ticks. In the tick that changed it, the value is read after each line, each
//! return and each tween.

use std::rc::Rc;

use glam::DVec2;
use serde_json::Value as Json;

use super::expression::Expression;
use super::location::Location;
use super::query::{Query, Subject};
use super::replayer::{Replayer, TickTracer};
use super::search::with_time;
use super::stop::{Place, Stop};
use crate::action::ActionId;
use crate::content::Problem;
use crate::lua::{Lua, SourceLine, Watch};
use crate::recording::Run;
use crate::script::Host;
use crate::script::objects::tracing::{Event, Tracer};
use crate::take::Position;
use crate::world::EntityId;

/// A longer expression is not searched for the entities that it reads.
const MAX_SEARCHED_LENGTH: usize = 300;

#[derive(Clone)]
enum Cause {
    /// A line, with the outermost task that was running.
    Line(Location, Option<ActionId>),
    /// A move or a tween, by its name and its action's serial.
    Action(&'static str, u64),
    Retake,
}

pub struct Change {
    /// The line that made the change, or that started the move or the tween. If there is none, the tick's start.
    pub stop: Stop,
    pub from: Json,
    pub to: Json,
    /// The name of the move or the tween that made the change, and the time of the change.
    pub by: Option<(&'static str, f64)>,
}

/// A move that was running when the value was last read, and its entity's position and facing then.
struct SeenMove {
    entity: EntityId,
    cause: Cause,
    pose: [DVec2; 2],
}

struct ChangeFinder {
    subject: Subject,
    /// The value after the change.
    value: Json,
    /// Nothing after this point of the tick is read.
    last_index: u64,
    scene: usize,
    lines_run: u64,
    /// The line that is running, and the line that ran last. Each comes with the outermost task.
    running: Option<(SourceLine, Option<ActionId>)>,
    last_run: Option<(SourceLine, Option<ActionId>)>,
    /// The parts of the expression that may be entities.
    parts: Vec<Expression>,
    moves: Vec<SeenMove>,
    /// The value when it was last read, if that differed from `value`.
    other_value: Option<Json>,
    /// The old value, the cause, and how many lines had begun by then.
    found: Option<(Json, Cause, u64)>,
}

/// Returns every part of an expression that something is read from, as `a.b` is in `1 + a.b.x`. Many are not valid Lua.
fn indexed_parts(text: &str) -> Vec<Expression> {
    let text = if text.len() <= MAX_SEARCHED_LENGTH { text } else { "" };
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let starts_name = |at: usize| {
        text[at..].starts_with(is_in_name) && !text[..at].ends_with(|it| is_in_name(it) || it == '.')
    };
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).filter(|at| starts_name(*at)).collect();
    let ends = text.match_indices(['.', ':', '[', ')', ',']).map(|(at, _)| at);
    let parts = ends.flat_map(|end| {
        starts.iter().filter(move |start| **start < end).map(move |start| &text[*start..end])
    });
    let lua = Lua::new::<()>();
    let is_valid = |part: &&str| lua.scope(|| lua.load("=part", &format!("return {part}")).is_ok());
    parts.filter(is_valid).map(Expression::unchecked).collect()
}

fn pose_of(host: &Host, id: EntityId) -> [DVec2; 2] {
    [host.world.entities.world_pos(id), host.world.entities.place(id).facing]
}

impl ChangeFinder {
    /// Notes the moves of the entities that the expression reads, and of what carries those entities.
    fn note_moves(&mut self, host: &mut Host, lua: &Lua) {
        let Subject::Expression(watchpoint) = &self.subject else { return };
        self.moves.clear();
        for part in &self.parts {
            let id = lua.scope(|| watchpoint.evaluate(host, lua, part, self.scene)?.entity());
            let entities = &host.world.entities;
            let Some(id) = id.filter(|id| entities.is_alive(*id)) else { continue };
            for entity in entities.self_and_ancestors(id).map(|it| it.id).chain(entities.ground(id)) {
                let Some((action, kind)) = entities.move_of(entity) else { continue };
                let cause = Cause::Action(kind.name, host.scheduler.serial(action));
                self.moves.push(SeenMove { entity, cause, pose: pose_of(host, entity) });
            }
        }
    }

    /// What has been at work between the last reading and this event.
    fn cause(&self, host: &Host, lua: &Lua, event: Event) -> Cause {
        let line = if matches!(event, Event::StateChosen) { self.last_run } else { self.running };
        let has_moved =
            |it: &&SeenMove| host.world.entities.is_alive(it.entity) && pose_of(host, it.entity) != it.pose;
        match (line, event) {
            (_, Event::Tweened(serial)) => Cause::Action("tween", serial),
            (Some(line), _) => line_cause(host, lua, line),
            (None, _) => self.moves.iter().find(has_moved).map_or(Cause::Retake, |it| it.cause.clone()),
        }
    }
}

fn line_cause(host: &Host, lua: &Lua, (line, task): (SourceLine, Option<ActionId>)) -> Cause {
    Cause::Line(Location::of(lua.site_of(line), &host.assets.files), task)
}

impl Tracer for ChangeFinder {
    fn watch(&mut self, _: &Host, _: bool) -> Watch {
        Watch::AllLinesAndReturns
    }

    fn needs_each_tween(&self) -> bool {
        true
    }

    fn on_event(&mut self, host: &mut Host, lua: &Lua, event: Event) {
        if self.lines_run >= self.last_index && !matches!(event, Event::Begin) {
            return;
        }
        let value = self.subject.read(host, lua, self.scene);
        if let Some(old) = self.other_value.take().filter(|_| value == self.value) {
            self.found = Some((old, self.cause(host, lua, event), self.lines_run));
        }
        self.other_value = Some(value).filter(|value| *value != self.value);
        let task = host.scheduler.frames().first().and_then(|frame| frame.action);
        match event {
            Event::Line => {
                self.lines_run += 1;
                self.running = lua.running_line().map(|line| (line, task));
                self.last_run = self.running;
            }
            Event::Return => self.running = lua.line_after_return().map(|line| (line, task)),
            Event::Begin | Event::Idle | Event::Moved => {
                self.running = None;
                self.note_moves(host, lua);
            }
            // The value gets its final form only as the next scene begins, so the line that left this scene changed it.
            Event::End if self.other_value.is_some() => {
                let cause = self.last_run.map_or(Cause::Retake, |line| line_cause(host, lua, line));
                self.found = self.other_value.take().map(|old| (old, cause, self.lines_run));
            }
            _ => {}
        }
    }
}

impl TickTracer for ChangeFinder {
    fn before_tick(&mut self, position: Position) {
        self.scene = position.scene;
    }
}

impl Replayer<'_> {
    /// Finds the last change to `value` up to a point of one tick.
    fn change_in_tick(
        &mut self,
        subject: &Subject,
        value: &Json,
        place: Place,
    ) -> Result<Option<Change>, Problem> {
        let parts = match subject {
            // A sprite's frame changes with time, whatever the entity's move does.
            Subject::Expression(it) if !it.expression.text.contains(".frame") => {
                indexed_parts(&it.expression.text)
            }
            _ => Vec::new(),
        };
        let finder = ChangeFinder {
            subject: subject.clone(),
            value: value.clone(),
            last_index: place.index,
            scene: 0,
            lines_run: 0,
            running: None,
            last_run: None,
            parts,
            moves: Vec::new(),
            other_value: None,
            found: None,
        };
        // With no line, the stop is the tick's start, so that asking again finds the change before this one.
        let mut tick_start = Stop { place: Place { index: Place::START, ..place }, ..Stop::default() };
        let note_time = |_: &mut ChangeFinder, run: &Run| {
            tick_start = with_time(std::mem::take(&mut tick_start), run);
            false
        };
        let Some((from, cause, lines_run)) = self.trace(place.position, finder, note_time)?.found else {
            return Ok(None);
        };
        let after = Place { index: lines_run + 1, ..place };
        let (stop, by) = match cause {
            Cause::Line(location, task) => {
                (self.find_earlier(Query::LineOfTask(location, task), after)?, None)
            }
            Cause::Action(name, serial) => {
                let start = self.last_change(&Subject::ActionStarted(serial), &Json::Bool(true), after)?;
                (start.map(|it| it.stop), Some((name, tick_start.seconds)))
            }
            Cause::Retake => (None, None),
        };
        Ok(Some(Change { stop: stop.unwrap_or(tick_start), from, to: value.clone(), by }))
    }

    /// Finds the last change before `place`, where the subject has `value`.
    pub fn last_change(
        &mut self,
        subject: &Subject,
        value: &Json,
        mut place: Place,
    ) -> Result<Option<Change>, Problem> {
        let query = Rc::new(Query::Hits {
            breakpoints: Vec::new(),
            subjects: vec![(subject.clone(), value.clone())],
        });
        loop {
            if let Some(change) = self.change_in_tick(subject, value, place)? {
                return Ok(Some(change));
            }
            let Some(position) = self.find_earlier_tick(&query, place.position)? else { return Ok(None) };
            place = Place::end_of(position);
        }
    }
}
