//! `wait`, `race` and `a:wait()`.

use smallvec::SmallVec;

use super::actions::{Handle, Outcome, Values, Work};
use super::calls::TaskContext;
use super::schedule::{INSTANT_SPIN, Job};
use crate::action::{ActionId, Reason, Turn};
use crate::content::Problem;
use crate::lua::{Lua, Ref, Reply, Value};
use crate::motion::INSTANT;
use crate::script::Host;
use crate::script::values::errors::{Answer, Stop, misuse};

/// A wait for several things.
#[derive(Clone)]
pub struct Join {
    races: bool,
    /// Those still running, with their positions.
    members: Vec<(ActionId, i32)>,
    failure: Option<Reason>,
}

impl Join {
    pub fn members(&self) -> impl Iterator<Item = ActionId> {
        self.members.iter().map(|(member, _)| *member)
    }
}

/// A function that is asked once a tick.
#[derive(Clone)]
pub struct Condition {
    pub function: Ref,
    pub context: TaskContext,
    pub unpausable: bool,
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

impl Host {
    /// The task that is running, if it may wait here.
    fn waiter(&self, lua: &Lua) -> Result<Option<ActionId>, Stop> {
        let refuse = |place: &str, help: &str| {
            Err(Problem::new(format!("cannot wait inside {place}")).advise(help).into())
        };
        match self.scheduler.frames.last() {
            Some(frame) if frame.coroutines > 0 => {
                refuse("a script's own coroutine", "use task(function() … end) for code that waits.")
            }
            Some(frame) if frame.cannot_wait.is_some() || !lua.can_yield() => refuse(
                frame.cannot_wait.unwrap_or("a function that a library function calls"),
                "wait in a state or a handler, or start a task(function() … end) from here.",
            ),
            frame => Ok(frame
                .and_then(|frame| frame.action)
                .filter(|task| self.scheduler.actions.is_running(*task))),
        }
    }

    /// What an argument of `wait` stands for. A timer or condition is made under `owner`.
    fn awaited(
        &mut self,
        value: Value,
        task: ActionId,
        owner: ActionId,
        may_ask: bool,
    ) -> Result<Awaited, Stop> {
        if let Some(handle) = value.plain::<Handle>() {
            let mut chain = std::iter::successors(Some(handle.id), |id| {
                match &self.scheduler.actions.get(*id)?.work.work {
                    Work::Task(other) => other.awaiting,
                    _ => None,
                }
            });
            if chain.any(|id| id == task) {
                return Err(misuse("would never end, since that action is waiting for this task"));
            }
            return Ok(Handle::outcome(value).map_or(Awaited::Running(handle.id), Awaited::Over));
        }
        if value.is_function() {
            let (context, unpausable) = (self.task_context(), self.waits_through_pause());
            let id = self.start(
                Some(owner),
                Work::Condition(Box::new(Condition { function: value.keep(), context, unpausable })),
            )?;
            let turn = if context.test { Turn::Observe } else { Turn::Run };
            match may_ask {
                true => self.scheduler.agenda.add(0.0, turn, self.serial(id), Job::Ask(id)),
                false => self.scheduler.agenda.postpone(turn, self.serial(id), Job::Ask(id)),
            }
            return Ok(Awaited::Running(id));
        }
        let arg = value.called("");
        match value
            .number()
            .map(|_| arg.extent())
            .ok_or_else(|| arg.expected("an action, seconds or a function"))??
        {
            seconds if seconds <= INSTANT => Ok(Awaited::Over(Reason::Done.into())),
            seconds => {
                let sleep = self.sleep(Some(owner), seconds, None)?;
                self.note_wait(value.lua, sleep);
                Ok(Awaited::Running(sleep))
            }
        }
    }

    /// `wait` or `race` on the arguments.
    pub(in crate::script) fn wait(&mut self, lua: &Lua, races: bool) -> Answer {
        // Code that has cancelled itself stops here.
        let Some(task) = self.waiter(lua)? else { return Ok(Reply::Yield(0)) };
        let may_ask = self.task_context().asked != self.world.tick + 1;
        let awaited = match lua.top() {
            0 if races => return Err(misuse("expects at least one action, seconds or function, got none")),
            0 => return self.hold_for_a_tick(task, Reason::Done.into()),
            1 if !races => self.awaited(lua.arg(1), task, task, may_ask)?,
            _ => self.join(lua, task, races, may_ask)?,
        };
        let (tick, unpausable) = (self.world.tick, self.waits_through_pause());
        let Some(frame) =
            self.scheduler.frames.last_mut().filter(|_| self.scheduler.actions.is_running(task))
        else {
            return Ok(Reply::Yield(0));
        };
        match awaited {
            Awaited::Over(outcome) if frame.context.spins_out(tick, INSTANT_SPIN) => {
                self.hold_for_a_tick(task, outcome)
            }
            Awaited::Over(outcome) => Ok(Reply::Values(outcome.push(lua))),
            Awaited::Running(id) => {
                if let Some(action) = self.scheduler.actions.get_mut(id) {
                    action.waiters.push(task);
                }
                if let Some(task) = self.task(task) {
                    (task.awaiting, task.unpausable) = (Some(id), unpausable);
                }
                Ok(Reply::Yield(0))
            }
        }
    }

    fn hold_for_a_tick(&mut self, id: ActionId, outcome: Outcome) -> Answer {
        let (turn, unpausable) =
            (if self.task_context().test { Turn::Observe } else { Turn::Run }, self.waits_through_pause());
        if let Some(task) = self.task(id) {
            (task.wake, task.unpausable) = (Some(outcome), unpausable);
        }
        self.scheduler.agenda.postpone(turn, self.scheduler.actions.next_serial(), Job::Resume(id));
        Ok(Reply::Yield(0))
    }

    fn join(&mut self, lua: &Lua, task: ActionId, races: bool, may_ask: bool) -> Result<Awaited, Stop> {
        let id = self.start(Some(task), Work::Scope)?;
        let (mut join, mut won) = (Join { races, members: Vec::new(), failure: None }, None);
        for position in 1..=lua.top() {
            match self
                .awaited(lua.arg(position), task, id, may_ask)
                .inspect_err(|_| self.end(lua, id, Reason::Cancelled))?
            {
                Awaited::Running(member) => join.members.push((member, position)),
                Awaited::Over(outcome) if races => {
                    won = won.or_else(|| Some(winner(lua, position, &outcome)))
                }
                Awaited::Over(outcome) => {
                    join.failure = join.failure.or(Some(outcome.reason).filter(|it| *it != Reason::Done))
                }
            }
        }
        if won.is_some() || join.members.is_empty() {
            for (member, _) in &join.members {
                self.end(lua, *member, Reason::Cancelled);
            }
            self.end(lua, id, Reason::Done);
            return Ok(Awaited::Over(won.unwrap_or(join.failure.unwrap_or(Reason::Done).into())));
        }
        for (member, _) in &join.members {
            if let Some(action) = self.scheduler.actions.get_mut(*member) {
                action.waiters.push(id);
            }
        }
        if let Some(work) = self.work(id) {
            *work = Work::Join(join);
        }
        Ok(Awaited::Running(id))
    }

    /// Follows what a task waits for to the last task on that way, and to a condition or an event that no timer bounds.
    pub(in crate::script) fn open_ended_wait(&self, first: ActionId) -> (ActionId, Option<ActionId>) {
        let work = |id| self.scheduler.actions.get(id).map(|action| &action.work.work);
        let (mut open, mut last) = (vec![(first, first)], first);
        // Tasks can wait for each other in a ring, by way of joins.
        for _ in 0..1000 {
            let Some((id, task)) = open.pop() else { break };
            match work(id) {
                Some(Work::Task(own)) => {
                    last = id;
                    open.extend(own.awaiting.map(|awaited| (awaited, id)));
                }
                Some(Work::Join(Join { races, members, .. }))
                    if !races
                        || !members
                            .iter()
                            .any(|(member, _)| matches!(work(*member), Some(Work::Sleep(_)))) =>
                {
                    open.extend(members.iter().rev().map(|(member, _)| (*member, task)));
                }
                Some(Work::Condition(_) | Work::Listener(_)) => return (task, Some(id)),
                _ => {}
            }
        }
        (last, None)
    }

    /// Tells a waiter that an action has ended. What must end in turn is added to `doomed`.
    pub(in crate::script) fn tell(
        &mut self,
        lua: &Lua,
        waiter: ActionId,
        ended: ActionId,
        serial: u64,
        outcome: &Outcome,
        doomed: &mut SmallVec<[(ActionId, Outcome); 2]>,
    ) {
        let (tick, left, answering, asking) =
            (self.world.tick, self.scheduler.left, self.scheduler.answering, self.scheduler.asking);
        match self.work(waiter) {
            Some(Work::Task(task)) if task.awaiting == Some(ended) => {
                (task.awaiting, task.wake) = (None, Some(outcome.clone()));
                if answering {
                    (task.unpausable, task.context.input) = (true, true);
                }
                if asking {
                    task.context.asked = tick + 1;
                }
                let turn = if task.context.test { Turn::Observe } else { Turn::Run };
                match task.context.spins_out(tick, 1) {
                    true => self.scheduler.agenda.postpone(turn, serial, Job::Resume(waiter)),
                    false => self.scheduler.agenda.add(left, turn, serial, Job::Resume(waiter)),
                }
            }
            Some(Work::Join(join)) => {
                let Some(place) = join.members.iter().position(|(member, _)| *member == ended) else {
                    return;
                };
                let (_, position) = join.members.remove(place);
                join.failure = join.failure.or(Some(outcome.reason).filter(|reason| *reason != Reason::Done));
                if join.races {
                    doomed.push((waiter, winner(lua, position, outcome)));
                    doomed
                        .extend(join.members.drain(..).map(|(member, _)| (member, Reason::Cancelled.into())));
                } else if join.members.is_empty() {
                    doomed.push((waiter, join.failure.unwrap_or(Reason::Done).into()));
                }
            }
            _ => {}
        }
    }
}
