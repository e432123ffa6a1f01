//! What a search looks for.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value as Json;

use super::expression::Expression;
use super::location::Location;
use super::stop::{Stop, Task, is_on_the_stack, running_action};
use super::watchpoint::Watchpoint;
use crate::action::ActionId;
use crate::content::{Files, Problem};
use crate::lua::{Lua, Site};
use crate::script::Host;
use crate::script::objects::tracing::Event;

pub struct Breakpoint {
    pub location: Location,
    pub condition: Option<Expression>,
    /// The first error of the condition that has not been reported. A condition that fails counts as false.
    pub error: RefCell<Option<Problem>>,
}

impl Breakpoint {
    pub fn new(location: Location, condition: Option<&str>) -> Result<Rc<Breakpoint>, Problem> {
        let condition = condition.map(Expression::parse).transpose()?;
        Ok(Rc::new(Breakpoint { location, condition, error: RefCell::default() }))
    }

    /// Whether the condition holds at the line that is about to run.
    pub fn holds(&self, host: &mut Host, lua: &Lua) -> bool {
        let Some(condition) = &self.condition else { return true };
        let value = lua.scope(|| {
            condition.evaluate_in(host, lua, lua.innermost_call().as_ref()).map(|it| it.is_truthy())
        });
        value.unwrap_or_else(|problem| {
            self.error.borrow_mut().get_or_insert(problem);
            false
        })
    }
}

/// Something whose value changes over the timeline.
#[derive(Clone)]
pub enum Subject {
    Expression(Watchpoint),
    /// Whether the action with this serial has been started.
    ActionStarted(u64),
}

impl Subject {
    pub fn read(&self, host: &mut Host, lua: &Lua, scene: usize) -> Json {
        match self {
            Subject::Expression(watchpoint) => watchpoint.read(host, lua, scene),
            Subject::ActionStarted(serial) => (host.scheduler.actions().last_serial() >= *serial).into(),
        }
    }
}

/// How far a step goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stride {
    Into,
    Over,
    Out,
}

pub enum Query {
    /// A line at which a breakpoint's condition holds, or any point at which a subject differs from its given value.
    Hits { breakpoints: Vec<Rc<Breakpoint>>, subjects: Vec<(Subject, Json)> },
    /// A line that a step from this stop may end at.
    Step(Stop, Stride),
    /// A line that a step back from this stop may end at.
    Back(Stop),
    /// This line, as a task runs it or as part of the task's call.
    LineOfTask(Location, Option<ActionId>),
    /// The line of this stop, after an edit has changed its tick.
    SameLine(Stop),
}

/// The point in a tick at which a query is tested.
pub struct Point<'a> {
    pub event: Event<'a>,
    pub scene: usize,
    /// The result of `Query::sites` for the scripts that are running.
    pub sites: &'a [Option<Site>],
    /// How often the line has run for its entity in this tick. A fast search does not count that.
    pub occurrence: u32,
}

fn entity_serial(host: &Host) -> Option<u64> {
    Some(host.scheduler.context().entity?.serial())
}

fn ends_step(host: &Host, lua: &Lua, from: &Stop, stride: Stride, scene: usize) -> bool {
    let Some(task) = from.task.filter(|_| scene == from.place.position.scene) else { return true };
    if !is_on_the_stack(host, task.action) {
        // Once the task has ended, the step goes to the entity's next state, or else to whatever runs next.
        let entity = from.entity.as_ref().map(|it| it.serial).filter(|_| task.is_state);
        let has_next_state = |serial: &u64| {
            host.world
                .entities
                .find_by_serial(*serial)
                .is_some_and(|id| host.objects.entities.state_of(id).is_some())
        };
        let is_next_state =
            || Task::running(host, lua).is_some_and(|it| it.is_state) && entity_serial(host) == entity;
        return !host.scheduler.actions().is_running(task.action)
            && (is_next_state() || entity.filter(has_next_state).is_none());
    }
    let depth = || Task::running(host, lua).filter(|it| it.action == task.action).map(|it| it.depth);
    match stride {
        Stride::Into => true,
        Stride::Over => depth().is_some_and(|depth| depth <= task.depth),
        Stride::Out => depth().is_some_and(|depth| depth < task.depth),
    }
}

fn ends_step_back(host: &Host, lua: &Lua, from: &Stop, scene: usize) -> bool {
    let Some(task) = from.task.filter(|_| scene == from.place.position.scene) else { return true };
    if running_action(host) == Some(task.action) {
        return Task::running(host, lua).is_some_and(|it| it.depth <= task.depth);
    }
    // Before the task's first line comes the line that started the task, or the end of the entity's last state.
    let is_own_entity = || entity_serial(host) == from.entity.as_ref().map(|it| it.serial);
    let has_begun = host.scheduler.actions().last_serial() >= task.serial;
    let has_entity =
        || from.entity.as_ref().and_then(|it| host.world.entities.find_by_serial(it.serial)).is_some();
    !has_begun && (!task.is_state || is_own_entity() || !has_entity())
}

impl Query {
    /// The only lines that can match, or `None` if any line can. A line that `files` lack is `None` too.
    pub fn sites(&self, files: &Files) -> Option<Vec<Option<Site>>> {
        match self {
            Query::Hits { breakpoints, .. } => {
                Some(breakpoints.iter().map(|it| it.location.find_in(files)).collect())
            }
            Query::LineOfTask(location, _) => Some(vec![location.find_in(files)]),
            Query::SameLine(stop) => Some(vec![stop.location.as_ref().and_then(|it| it.find_in(files))]),
            Query::Step(..) | Query::Back(_) => None,
        }
    }

    pub fn matches(&self, host: &mut Host, lua: &Lua, point: Point) -> bool {
        let is_line = matches!(point.event, Event::Line);
        let site = (is_line && !point.sites.is_empty())
            .then(|| lua.running_line().map(|it| lua.site_of(it)))
            .flatten();
        let is_at = |index: usize| site.is_some() && point.sites[index] == site;
        match self {
            Query::Hits { breakpoints, subjects } => {
                breakpoints.iter().enumerate().any(|(index, it)| is_at(index) && it.holds(host, lua))
                    || subjects.iter().any(|(subject, value)| subject.read(host, lua, point.scene) != *value)
            }
            Query::Step(from, stride) => is_line && ends_step(host, lua, from, *stride, point.scene),
            Query::Back(from) => is_line && ends_step_back(host, lua, from, point.scene),
            Query::LineOfTask(_, task) => is_at(0) && task.is_none_or(|task| is_on_the_stack(host, task)),
            Query::SameLine(stop) => {
                let entity = stop.entity.as_ref().map(|it| it.serial);
                is_at(0) && entity_serial(host) == entity && point.occurrence <= stop.occurrence
            }
        }
    }
}
