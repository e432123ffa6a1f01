//! Answers an editor's questions at a stop: threads, stacks, scopes, variables and expressions.
//!
//! Thread 1 is whatever is running. Each task that waits is another thread.

use serde_json::{Value as Json, json};

use super::sources::Sources;
use crate::content::Problem;
use crate::lua::VariableKind;
use crate::playtest::Playtest;
use crate::playtest::debugger::{FrameId, RUNNING_ENTITY, Scope, Stop, Variable, WaitingTask, Watchpoint};

pub const RUNNING_THREAD: u64 = 1;

/// What the numbers that the editor has been given stand for. They count from 1, and last until the next stop.
#[derive(Default)]
pub struct Inspection {
    frames: Vec<FrameId>,
    scopes: Vec<(FrameId, Scope)>,
    tasks: Option<Vec<WaitingTask>>,
}

fn thread_id(task: &WaitingTask) -> u64 {
    RUNNING_THREAD + task.task.serial
}

fn numbered<'a, T>(all: &'a [T], number: &Json) -> Option<&'a T> {
    all.get(number.as_u64()?.checked_sub(1)? as usize)
}

fn stale() -> Problem {
    Problem::new("that belongs to an earlier stop")
}

impl Inspection {
    fn tasks(&mut self, playtest: &mut Playtest) -> &[WaitingTask] {
        let place = playtest.debug_place();
        self.tasks.get_or_insert_with(|| playtest.replayer().waiting_tasks(place).unwrap_or_default())
    }

    fn task(&mut self, playtest: &mut Playtest, arguments: &Json) -> Option<&WaitingTask> {
        let id = arguments["threadId"].as_u64().filter(|id| *id != RUNNING_THREAD)?;
        self.tasks(playtest).iter().find(|task| thread_id(task) == id)
    }

    /// The stop that a step of the request's thread begins at.
    pub fn step_origin(&mut self, playtest: &mut Playtest, arguments: &Json) -> Option<Stop> {
        let place = playtest.debug_place();
        let waiting = self.task(playtest, arguments);
        let waiting = waiting.map(|it| Stop {
            place,
            task: Some(it.task),
            entity: it.entity.clone(),
            ..Stop::default()
        });
        waiting.or_else(|| playtest.debug_stop())
    }

    pub fn threads(&mut self, playtest: &mut Playtest, is_stopped: bool) -> Json {
        let entity = playtest.debug_stop().and_then(|stop| stop.entity);
        let name = entity.map_or("running".to_owned(), |entity| format!("running: {}", entity.title()));
        let waiting = if is_stopped { self.tasks(playtest) } else { &[] }.iter().map(|task| {
            let function =
                task.stack.last().map_or("", |(frame, _)| frame.name.as_ref().unwrap_or(&frame.site.file));
            let entity = task.entity.as_ref().map_or(String::new(), |entity| format!("{}: ", entity.title()));
            json!({ "id": thread_id(task), "name": format!("{entity}{function}") })
        });
        json!({ "threads": std::iter::once(json!({ "id": RUNNING_THREAD, "name": name })).chain(waiting).collect::<Json>() })
    }

    pub fn stack_trace(
        &mut self,
        playtest: &mut Playtest,
        sources: &Sources,
        arguments: &Json,
    ) -> Result<Json, Problem> {
        let place = playtest.debug_place();
        let (task, calls) = match self.task(playtest, arguments) {
            Some(waiting) => (Some(waiting.task.action), waiting.stack.clone().into_iter()),
            None => (None, playtest.replayer().stack(place)?.into_iter()),
        };
        let mut frames: Vec<_> =
            calls.map(|(frame, location)| (frame.title().to_owned(), Some(location))).collect();
        if frames.is_empty() {
            // An editor needs a frame before it shows any variables.
            frames.push(("between lines".to_owned(), playtest.debug_stop().and_then(|stop| stop.location)));
        }
        let total = frames.len();
        let first = arguments["startFrame"].as_u64().unwrap_or(0) as usize;
        let count =
            arguments["levels"].as_u64().filter(|levels| *levels > 0).map_or(total, |levels| levels as usize);
        let frames =
            frames.into_iter().enumerate().skip(first).take(count).map(|(level, (name, location))| {
                self.frames.push(FrameId { task, level });
                let mut frame =
                    location.map_or(json!({ "line": 0 }), |location| sources.describe(playtest, &location));
                frame["id"] = self.frames.len().into();
                frame["name"] = name.into();
                frame["column"] = sources.first_line.into();
                frame
            });
        Ok(json!({ "stackFrames": frames.collect::<Json>(), "totalFrames": total }))
    }

    fn frame(&self, arguments: &Json) -> FrameId {
        numbered(&self.frames, &arguments["frameId"]).copied().unwrap_or_default()
    }

    fn reference(&mut self, frame: FrameId, scope: Scope) -> usize {
        self.scopes.push((frame, scope));
        self.scopes.len()
    }

    pub fn scopes(&mut self, playtest: &mut Playtest, arguments: &Json) -> Json {
        let frame = self.frame(arguments);
        let has_entity =
            frame.task.is_none() && playtest.debug_stop().is_some_and(|stop| stop.entity.is_some());
        let scopes = [
            Some(("Locals", Scope::Variables(VariableKind::Local))),
            Some(("Upvalues", Scope::Variables(VariableKind::Upvalue))),
            has_entity.then(|| ("Entity", Scope::Fields(RUNNING_ENTITY.to_owned()))),
            Some(("game.state", Scope::Fields("_G.game.state".to_owned()))),
        ];
        let scopes = scopes.into_iter().flatten().map(
            |(name, scope)| json!({ "name": name, "variablesReference": self.reference(frame, scope), "expensive": false }),
        );
        json!({ "scopes": scopes.collect::<Json>() })
    }

    /// The number by which the editor asks for a variable's fields, or 0 if it has none.
    fn reference_to_fields(&mut self, frame: FrameId, variable: &Variable) -> usize {
        let expression = variable.expression.clone().filter(|_| variable.has_fields);
        expression.map_or(0, |expression| self.reference(frame, Scope::Fields(expression)))
    }

    fn list(&self, playtest: &mut Playtest, arguments: &Json) -> Result<(FrameId, Vec<Variable>), Problem> {
        let (frame, scope) =
            numbered(&self.scopes, &arguments["variablesReference"]).ok_or_else(stale)?.clone();
        let place = playtest.debug_place();
        Ok((frame, playtest.replayer().variables(place, frame, scope)?))
    }

    pub fn variables(&mut self, playtest: &mut Playtest, arguments: &Json) -> Result<Json, Problem> {
        let (frame, variables) = self.list(playtest, arguments)?;
        let variables = variables.iter().map(|it| {
            let reference = self.reference_to_fields(frame, it);
            let mut variable = json!({ "name": it.name, "value": it.text, "variablesReference": reference });
            if let Some(expression) = &it.expression {
                variable["evaluateName"] = expression[..].into();
            }
            variable
        });
        Ok(json!({ "variables": variables.collect::<Json>() }))
    }

    pub fn evaluate(
        &mut self,
        playtest: &mut Playtest,
        text: &str,
        arguments: &Json,
    ) -> Result<Json, Problem> {
        let frame = self.frame(arguments);
        let place = playtest.debug_place();
        let value = playtest.replayer().evaluate(place, frame, text)?;
        Ok(json!({ "result": value.text, "variablesReference": self.reference_to_fields(frame, &value) }))
    }

    /// Binds the variable or the expression that `dataBreakpointInfo` names.
    pub fn watchpoint(&self, playtest: &mut Playtest, arguments: &Json) -> Result<Watchpoint, Problem> {
        let name = arguments["name"].as_str().unwrap_or_default();
        let (frame, expression) = if arguments["variablesReference"].as_u64().unwrap_or(0) == 0 {
            (self.frame(arguments), Some(name.to_owned()))
        } else {
            let (frame, variables) = self.list(playtest, arguments)?;
            (frame, variables.into_iter().find(|it| it.name == name).and_then(|it| it.expression))
        };
        let expression = expression.ok_or_else(|| Problem::new(format!("{name} cannot be watched")))?;
        let place = playtest.debug_place();
        playtest.replayer().watchpoint(place, frame, &expression)
    }
}
