//! Implements `wait`, `race` and `action:wait()`.

use smallvec::SmallVec;

use super::actions::{Handle, Outcome, Values, Work};
use super::conditions::Condition;
use super::schedule::{INSTANT_WAKE_COST, Job};
use super::{Runtime, Scheduler, actions};
use crate::action::{ActionId, Phase, Reason};
use crate::content::Problem;
use crate::lua::{Lua, Reply, Value};
use crate::motion::INSTANT;
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::world::World;

/// A wait for several things.
#[derive(Clone)]
pub struct Join {
    is_race: bool,
    /// The members that are still running, each with its position in the argument list.
    members: Vec<(ActionId, i32)>,
    failure: Option<Reason>,
}

impl Join {
    pub fn members(&self) -> impl Iterator<Item = ActionId> {
        self.members.iter().map(|(member, _)| *member)
    }
}

enum Awaited {
    Over(Outcome),
    Running(ActionId),
}

fn winner(lua: &Lua, position: i32, outcome: &Outcome) -> Outcome {
    lua.scope(|| {
        let first = lua.push_integer(position.into()).index();
        outcome.push(lua);
        Outcome { reason: Reason::Done, values: Values::from(lua, first) }
    })
}

impl Scheduler {
    /// The task that is running, if it may wait here.
    fn waiter(&self, lua: &Lua) -> Result<Option<ActionId>, NativeError> {
        let error = |location: &str, help: &str| {
            Err(Problem::new(format!("cannot wait inside {location}")).advise(help).into())
        };
        match self.frames.last() {
            Some(frame) if frame.coroutines > 0 => {
                error("a script's own coroutine", "use task(function() … end) for code that waits.")
            }
            Some(frame) if frame.cannot_wait.is_some() || !lua.can_yield() => error(
                frame.cannot_wait.unwrap_or("a function that a library function calls"),
                "wait in a state or a handler, or start a task(function() … end) from here.",
            ),
            frame => Ok(frame.and_then(|frame| frame.action).filter(|task| self.actions.is_running(*task))),
        }
    }

    fn defer_to_next_tick(&mut self, world: &World, id: ActionId, outcome: Outcome) -> NativeResult {
        let phase = if self.context().is_test { Phase::Observe } else { Phase::Run };
        let unpausable = self.waits_through_pause(world);
        if let Some(task) = self.task(id) {
            task.wake = Some(outcome);
            task.unpausable = unpausable;
        }
        self.agenda.postpone(phase, self.actions.next_serial(), Job::Resume(id));
        Ok(Reply::Yield(0))
    }

    /// Returns the actions that a wait for `id` consists of: a join's members, or else the action itself.
    pub fn members_of(&self, id: ActionId) -> SmallVec<[ActionId; 2]> {
        match self.actions.get(id).map(|action| &action.work.work) {
            Some(Work::Join(join)) => join.members().collect(),
            _ => SmallVec::from_slice(&[id]),
        }
    }

    /// Returns the tasks that wait for an action, directly or in a join, each with what it awaits.
    pub fn tasks_waiting_for(&self, id: ActionId) -> SmallVec<[(ActionId, ActionId); 1]> {
        let waiters = |id| self.actions.get(id).into_iter().flat_map(|action| action.waiters.iter().copied());
        let awaited = [id].into_iter().chain(waiters(id));
        let pairs = awaited.flat_map(|awaited| waiters(awaited).map(move |task| (task, awaited)));
        let work = |id| self.actions.get(id).map(|action| &action.work.work);
        pairs
            .filter(|(task, awaited)| {
                matches!(work(*task), Some(Work::Task(_))) && !matches!(work(*awaited), Some(Work::Task(_)))
            })
            .collect()
    }

    /// Follows the chain of waits from `first`. Returns the last task in the chain, and the condition or event that it
    /// waits for if no timer limits that wait.
    pub fn open_ended_wait(&self, first: ActionId) -> (ActionId, Option<ActionId>) {
        let work = |id| self.actions.get(id).map(|action| &action.work.work);
        let mut pending = vec![(first, first)];
        let mut last = first;
        // The loop is bounded, because tasks can wait for each other in a cycle through joins.
        for _ in 0..1000 {
            let Some((id, task)) = pending.pop() else { break };
            match work(id) {
                Some(Work::Task(waiting_task)) => {
                    last = id;
                    pending.extend(waiting_task.awaiting.map(|awaited| (awaited, id)));
                }
                Some(Work::Join(Join { is_race, members, .. }))
                    if !is_race
                        || !members
                            .iter()
                            .any(|(member, _)| matches!(work(*member), Some(Work::Sleep(_)))) =>
                {
                    pending.extend(members.iter().rev().map(|(member, _)| (*member, task)));
                }
                Some(Work::Condition(_)) => return (task, Some(id)),
                Some(Work::Activity(activity)) if activity.is_open_ended() => return (task, Some(id)),
                _ => {}
            }
        }
        (last, None)
    }

    /// Tells a waiter that an action has ended. Actions that must end as a result are added to `to_end`.
    pub fn notify_waiter(
        &mut self,
        world: &World,
        lua: &Lua,
        waiter: ActionId,
        (ended, serial): (ActionId, u64),
        outcome: &Outcome,
        to_end: &mut SmallVec<[(ActionId, Outcome); 2]>,
    ) {
        let tick = world.time.tick;
        let left = self.left;
        let delivering_input = self.delivering_input;
        let polling = self.polling;
        let press = self.press;
        match self.work(waiter) {
            Some(Work::Task(task)) if task.awaiting == Some(ended) => {
                task.awaiting = None;
                task.wake = Some(outcome.clone());
                task.context.press = press.or(task.context.press);
                if delivering_input {
                    task.unpausable = true;
                    task.context.from_input = true;
                }
                if polling {
                    task.context.last_poll = tick + 1;
                }
                let phase = if task.context.is_test { Phase::Observe } else { Phase::Run };
                match task.context.add_wake_cost(tick, 1) {
                    true => self.agenda.postpone(phase, serial, Job::Resume(waiter)),
                    false => self.agenda.add(left, phase, serial, Job::Resume(waiter)),
                }
            }
            Some(Work::Join(join)) => {
                let Some(index) = join.members.iter().position(|(member, _)| *member == ended) else {
                    return;
                };
                let (_, position) = join.members.remove(index);
                join.failure = join.failure.or(Some(outcome.reason).filter(|reason| *reason != Reason::Done));
                if join.is_race {
                    to_end.push((waiter, winner(lua, position, outcome)));
                    to_end
                        .extend(join.members.drain(..).map(|(member, _)| (member, Reason::Cancelled.into())));
                } else if join.members.is_empty() {
                    to_end.push((waiter, join.failure.unwrap_or(Reason::Done).into()));
                }
            }
            _ => {}
        }
    }
}

/// Converts an argument of `wait` to an action or an outcome. A new timer or condition belongs to `owner`.
fn awaited<H: Runtime>(
    host: &mut H,
    value: Value,
    task: ActionId,
    owner: ActionId,
    may_poll: bool,
) -> Result<Awaited, NativeError> {
    let (scheduler, world) = host.parts();
    if let Some(handle) = value.plain::<Handle>() {
        let mut chain =
            std::iter::successors(Some(handle.id), |id| match &scheduler.actions.get(*id)?.work.work {
                Work::Task(other) => other.awaiting,
                _ => None,
            });
        if chain.any(|id| id == task) {
            return Err(misuse("would never end, since that action is waiting for this task"));
        }
        return Ok(Handle::outcome(value).map_or(Awaited::Running(handle.id), Awaited::Over));
    }
    if value.is_function() {
        let context = scheduler.context();
        let unpausable = scheduler.waits_through_pause(world);
        let condition = Condition { function: value.to_ref(), context, unpausable };
        let id = scheduler.start(Some(owner), Work::Condition(Box::new(condition)))?;
        let phase = if context.is_test { Phase::Observe } else { Phase::Run };
        let serial = scheduler.serial(id);
        match may_poll {
            true => scheduler.agenda.add(0.0, phase, serial, Job::Poll(id)),
            false => scheduler.agenda.postpone(phase, serial, Job::Poll(id)),
        }
        return Ok(Awaited::Running(id));
    }
    let arg = value.named("");
    match value
        .number()
        .map(|_| arg.non_negative_or_huge())
        .ok_or_else(|| arg.expected("an action, seconds or a function"))??
    {
        seconds if seconds <= INSTANT => Ok(Awaited::Over(Reason::Done.into())),
        seconds => {
            let sleep = scheduler.sleep(world, Some(owner), seconds, None)?;
            host.note_sleep(value.lua, sleep);
            Ok(Awaited::Running(sleep))
        }
    }
}

/// Runs `work`, which ends what the running task has just begun to wait for. The task's context is in its frame
/// until it yields, and waking changes that context.
pub fn wake_before_yield<H: Runtime>(host: &mut H, task: ActionId, work: impl FnOnce(&mut H)) {
    let swap_contexts = |scheduler: &mut Scheduler| {
        if let (Some(frame), Some(action)) = (scheduler.frames.last_mut(), scheduler.actions.get_mut(task))
            && let Work::Task(task) = &mut action.work.work
        {
            std::mem::swap(&mut frame.context, &mut task.context);
        }
    };
    swap_contexts(host.scheduler());
    work(host);
    swap_contexts(host.scheduler());
}

/// Runs `wait`, or `race` if `is_race` is set, on the running native's arguments.
pub fn wait<H: Runtime>(host: &mut H, lua: &Lua, is_race: bool) -> NativeResult {
    // Code that has cancelled itself stops here.
    let Some(task) = host.scheduler().waiter(lua)? else { return Ok(Reply::Yield(0)) };
    let reply = begin_wait(host, lua, task, is_race)?;
    let awaited = host.scheduler().task(task).and_then(|task| task.awaiting);
    host.note_wait(lua, task, awaited);
    Ok(reply)
}

#[inline(always)]
fn begin_wait<H: Runtime>(host: &mut H, lua: &Lua, task: ActionId, is_race: bool) -> NativeResult {
    let (scheduler, world) = host.parts();
    let may_poll = scheduler.context().last_poll != world.time.tick + 1;
    let awaited = match lua.top() {
        0 if is_race => return Err(misuse("expects at least one action, seconds or function, got none")),
        0 => return scheduler.defer_to_next_tick(world, task, Reason::Done.into()),
        1 if !is_race => awaited(host, lua.arg(1), task, task, may_poll)?,
        _ => join(host, lua, task, is_race, may_poll)?,
    };
    let (scheduler, world) = host.parts();
    let unpausable = scheduler.waits_through_pause(world);
    let Some(frame) = scheduler.frames.last_mut().filter(|_| scheduler.actions.is_running(task)) else {
        return Ok(Reply::Yield(0));
    };
    match awaited {
        Awaited::Over(outcome) if frame.context.add_wake_cost(world.time.tick, INSTANT_WAKE_COST) => {
            scheduler.defer_to_next_tick(world, task, outcome)
        }
        Awaited::Over(outcome) => Ok(Reply::Values(outcome.push(lua))),
        Awaited::Running(id) => {
            if let Some(action) = scheduler.actions.get_mut(id) {
                action.waiters.push(task);
            }
            if let Some(task) = scheduler.task(task) {
                task.awaiting = Some(id);
                task.unpausable = unpausable;
            }
            Ok(Reply::Yield(0))
        }
    }
}

fn join<H: Runtime>(
    host: &mut H,
    lua: &Lua,
    task: ActionId,
    is_race: bool,
    may_poll: bool,
) -> Result<Awaited, NativeError> {
    let id = host.scheduler().start(Some(task), Work::Scope)?;
    let mut join = Join { is_race, members: Vec::new(), failure: None };
    let mut won = None;
    for position in 1..=lua.top() {
        match awaited(host, lua.arg(position), task, id, may_poll)
            .inspect_err(|_| actions::end(host, lua, id, Reason::Cancelled))?
        {
            Awaited::Running(member) => join.members.push((member, position)),
            Awaited::Over(outcome) if is_race => won = won.or_else(|| Some(winner(lua, position, &outcome))),
            Awaited::Over(outcome) => {
                join.failure = join.failure.or(Some(outcome.reason).filter(|it| *it != Reason::Done))
            }
        }
    }
    if won.is_some() || join.members.is_empty() {
        for (member, _) in &join.members {
            actions::end(host, lua, *member, Reason::Cancelled);
        }
        actions::end(host, lua, id, Reason::Done);
        return Ok(Awaited::Over(won.unwrap_or(join.failure.unwrap_or(Reason::Done).into())));
    }
    for (member, _) in &join.members {
        if let Some(action) = host.scheduler().actions.get_mut(*member) {
            action.waiters.push(id);
        }
    }
    if let Some(work) = host.scheduler().work(id) {
        *work = Work::Join(join);
    }
    Ok(Awaited::Running(id))
}
