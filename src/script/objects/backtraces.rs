//! Describes where scripts are, and keeps the backtrace of the latest error until that error stops the scene.

use super::tracing::{self, Event};
use crate::content::{Backtrace, Files, Problem, RunningEntity, StackFrame};
use crate::lua::{Call, Halt, Lua, Thread};
use crate::script::Host;
use crate::script::values::errors;
use crate::world::EntityId;

/// Stands for the message of a script that has run out of time.
pub const TIMED_OUT: &str = "\0timed out";

/// The latest error that has ended a coroutine. A script may still catch it further out.
#[derive(Clone)]
pub struct Failure {
    tick: u64,
    /// The message without its position, which may change as the error is passed on.
    message: String,
    backtrace: Backtrace,
}

/// Reads a function's name from its first line, as in `function M.heal(` or `heal = function(`.
fn defined_name(files: &Files, file: &str, first_line: u32) -> Option<String> {
    let text = files.text(file).ok()?;
    let (before, after) = text.lines().nth(first_line.checked_sub(1)? as usize)?.split_once("function")?;
    let own = Some(after.split('(').next()?.trim()).filter(|name| !name.is_empty());
    let path = own.or_else(|| Some(before.trim_end().strip_suffix('=')?.trim_end()))?;
    let name = path.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
    (!name.is_empty()).then(|| name.to_owned())
}

pub fn frame_of(files: &Files, call: &Call) -> Option<StackFrame> {
    let site = call.site()?;
    let name = defined_name(files, &site.file, call.first_line()).or_else(|| call.name());
    Some(StackFrame { site, name, is_top_level: call.first_line() == 0 })
}

/// The calls of a coroutine that has just failed, if there is one, and then those of the running coroutines.
pub fn call_stack(lua: &Lua, failed: Option<&Thread>) -> Vec<Call> {
    failed.into_iter().flat_map(Thread::calls).chain(lua.running_calls()).collect()
}

pub fn describe_entity(host: &Host, lua: &Lua, id: EntityId) -> RunningEntity {
    let tables = &host.objects.entities;
    let record = tables.get(id);
    RunningEntity {
        serial: id.serial(),
        name: record.and_then(|_| host.world.entities[id].name()).map(str::to_owned),
        state: record.and_then(|_| tables.state_of(id)).map(str::to_owned),
        spawned_at: record.and_then(|record| record.spawned_at).map(|line| lua.site_of(line)),
    }
}

fn is_passed_on(host: &Host, text: &str) -> bool {
    let failure = host.objects.failure.as_ref();
    failure.is_some_and(|it| it.tick == host.world.time.tick && text.contains(&it.message))
}

/// Records the error on top of the stack, with which `thread` has just failed.
#[cold]
pub fn note_failure(host: &mut Host, lua: &Lua, thread: &Thread) {
    let text = match lua.halted() {
        Some(Halt::Timeout) => TIMED_OUT.to_owned(),
        Some(Halt::Asked) => return,
        None => lua.scope(|| errors::text_of(lua.last())),
    };
    let calls = call_stack(lua, Some(thread));
    let frames: Vec<StackFrame> =
        calls.iter().filter_map(|call| frame_of(&host.assets.files, call)).collect();
    // The error has come out of a coroutine that this one resumed, and the recorded stack already has all these calls.
    let is_inner =
        |it: &Failure| it.backtrace.frames.len() > frames.len() && it.backtrace.frames.ends_with(&frames);
    if is_passed_on(host, &text) && host.objects.failure.as_deref().is_some_and(is_inner) {
        return;
    }
    let context = host.scheduler.context();
    let backtrace = Backtrace {
        frames,
        entity: context.entity.map(|id| describe_entity(host, lua, id)),
        started_at: context.started_at.map(|line| lua.site_of(line)),
    };
    let message = errors::bare_message(&text).to_owned();
    host.objects.failure = Some(Box::new(Failure { tick: host.world.time.tick, message, backtrace }));
    tracing::emit(host, lua, Event::Error(thread));
}

/// Adds the recorded backtrace to a problem, if it is that of the error `text`.
pub fn with_backtrace(host: &Host, text: &str, problem: Problem) -> Problem {
    let failure = host.objects.failure.as_ref().filter(|_| is_passed_on(host, text));
    Problem { backtrace: failure.map(|it| Box::new(it.backtrace.clone())), ..problem }
}
