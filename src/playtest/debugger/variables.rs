//! What an editor shows at a stop: the tasks, their calls, and the variables of each call.

use std::rc::Rc;

use super::expression::{Expression, push_visible};
use super::location::Location;
use super::replayer::Replayer;
use super::stop::{Place, Task};
use super::watchpoint::Watchpoint;
use crate::action::ActionId;
use crate::content::{Problem, RunningEntity, StackFrame};
use crate::lua::{Call, Lua, Value, VariableKind};
use crate::script::Host;
use crate::script::objects::{Field, backtraces};
use crate::script::scheduler::Work;
use crate::script::values::data;

/// The limit on the tasks in a list, and on the fields of a table.
const MAX_LISTED: usize = 2000;

#[derive(Clone, Copy, Default)]
pub struct FrameId {
    /// A task that is waiting, or `None` for the calls that are running.
    pub task: Option<ActionId>,
    /// Counted from the innermost call.
    pub level: usize,
}

#[derive(Clone)]
pub enum Scope {
    Variables(VariableKind),
    /// The fields of the table or the entity that an expression gives.
    Fields(String),
}

pub struct Variable {
    pub name: String,
    pub text: String,
    /// `None` for a field whose key cannot be written in Lua.
    pub expression: Option<String>,
    pub has_fields: bool,
}

pub struct WaitingTask {
    pub task: Task,
    pub entity: Option<RunningEntity>,
    /// Innermost first.
    pub stack: Vec<(StackFrame, Location)>,
}

fn calls_of(host: &Host, running: &[Call], task: Option<ActionId>) -> Vec<Call> {
    match task.map(|task| host.scheduler.actions().get(task).map(|it| &it.work.work)) {
        None => running.to_vec(),
        Some(Some(Work::Task(task))) => task.thread.iter().flat_map(|thread| thread.calls()).collect(),
        Some(_) => Vec::new(),
    }
}

fn stack_of(host: &Host, calls: &[Call]) -> Vec<(StackFrame, Location)> {
    let files = &host.assets.files;
    let frames = calls.iter().filter_map(|call| backtraces::frame_of(files, call));
    frames.map(|frame| (frame.clone(), Location::of(frame.site, files))).collect()
}

fn call_of(host: &Host, running: &[Call], frame: FrameId) -> Option<Call> {
    calls_of(host, running, frame.task).into_iter().nth(frame.level)
}

fn describe(host: &Host, name: String, expression: Option<String>, value: Value) -> Variable {
    let entity = value.entity().map(|id| backtraces::describe_entity(host, value.lua, id));
    let text = entity.map_or_else(|| data::brief(value, 1), |entity| format!("entity {}", entity.title()));
    Variable { name, text, has_fields: value.table().is_some() && expression.is_some(), expression }
}

fn fields_of(host: &Host, parent: &str, value: Value) -> Vec<Variable> {
    let is_path = parent.chars().all(|letter| letter.is_alphanumeric() || "_.[]".contains(letter));
    let parent = if is_path { parent.to_owned() } else { format!("({parent})") };
    let mut fields = Vec::new();
    if let Some(table) = value.table() {
        let _ = table.try_for_each(|key, value| {
            let accessor = data::accessor(key);
            let expression = key.stamp().is_none().then(|| format!("{parent}{accessor}"));
            fields.push(describe(host, accessor.trim_start_matches('.').to_owned(), expression, value));
            if fields.len() < MAX_LISTED { Ok(()) } else { Err(()) }
        });
    }
    for (id, field) in
        value.entity().into_iter().flat_map(|id| Field::all_of(host, id).into_iter().map(move |it| (id, it)))
    {
        let describe = |value| {
            describe(host, field.name().to_owned(), Some(format!("{parent}.{}", field.name())), value)
        };
        fields.extend(value.lua.scope(|| field.push(host, value.lua, id).non_nil().map(describe)));
    }
    fields
}

fn list(host: &mut Host, lua: &Lua, call: Option<&Call>, scope: &Scope) -> Result<Vec<Variable>, Problem> {
    match scope {
        Scope::Variables(kind) => {
            let names = call.map(|call| call.variable_names(*kind)).unwrap_or_default();
            let read = |name: String| {
                lua.scope(|| {
                    push_visible(host, lua, call, &name)
                        .map(|it| describe(host, name.clone(), Some(name), it))
                })
            };
            Ok(names.into_iter().filter_map(read).collect())
        }
        Scope::Fields(parent) => {
            let value = Expression::unchecked(parent).evaluate_in(host, lua, call)?;
            Ok(fields_of(host, parent, value))
        }
    }
}

impl Replayer<'_> {
    /// The running calls, innermost first, each with its line.
    pub fn stack(&mut self, place: Place) -> Result<Vec<(StackFrame, Location)>, Problem> {
        self.probe(place, |host, _, running| stack_of(host, running))
    }

    /// The tasks that are waiting, oldest first.
    pub fn waiting_tasks(&mut self, place: Place) -> Result<Vec<WaitingTask>, Problem> {
        self.probe(place, |host, lua, _| {
            let mut actions: Vec<_> = host.scheduler.actions().iter().collect();
            actions.sort_by_key(|(_, action)| action.serial);
            let tasks = actions.into_iter().filter_map(|(id, action)| {
                let Work::Task(task) = &action.work.work else { return None };
                let calls = Some(task.thread.as_ref()?.calls()).filter(|calls| !calls.is_empty())?;
                Some(WaitingTask {
                    task: Task::of(host, id, calls.len()),
                    entity: task.context.entity.map(|id| backtraces::describe_entity(host, lua, id)),
                    stack: stack_of(host, &calls),
                })
            });
            tasks.take(MAX_LISTED).collect()
        })
    }

    pub fn variables(
        &mut self,
        place: Place,
        frame: FrameId,
        scope: Scope,
    ) -> Result<Vec<Variable>, Problem> {
        self.probe(place, move |host, lua, running| {
            list(host, lua, call_of(host, running, frame).as_ref(), &scope)
        })?
    }

    /// Evaluates an expression inside a call, and describes its value as that of a variable.
    pub fn evaluate(&mut self, place: Place, frame: FrameId, text: &str) -> Result<Variable, Problem> {
        let expression = Expression::unchecked(text);
        self.probe(place, move |host, lua, running| {
            let value = expression.evaluate_in(host, lua, call_of(host, running, frame).as_ref())?;
            Ok(describe(host, String::new(), Some(expression.text.clone()), value))
        })?
    }

    /// Binds an expression's variables inside a call. Fails if the expression fails there.
    pub fn watchpoint(&mut self, place: Place, frame: FrameId, text: &str) -> Result<Watchpoint, Problem> {
        let expression = Rc::new(Expression::unchecked(text));
        self.probe(place, move |host, lua, running| {
            let call = call_of(host, running, frame);
            let watchpoint = Watchpoint::new(
                host,
                lua,
                expression.clone(),
                (call.as_ref(), frame.task),
                place.position.scene,
            );
            expression.json_in(host, lua, call.as_ref()).map(|_| watchpoint)
        })?
    }
}
