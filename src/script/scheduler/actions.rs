//! Starts, suspends and ends actions, and manages their Lua handles.

use smallvec::SmallVec;

use super::conditions::Condition;
use super::schedule::Sleep;
use super::tasks::Task;
use super::waiting::Join;
use super::{Runtime, Scheduler, tasks};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Lua, Number, Plain, PlainNumber, Ref, ResultUse, Value, WeakRef};
use crate::script::values::errors::NativeError;
use crate::script::work::Activity;

pub const MAX_ACTIONS: usize = 2_000_000;

#[derive(Clone)]
pub enum Work {
    /// An action that only owns other actions.
    Scope,
    Task(Box<Task>),
    Sleep(Sleep),
    Condition(Box<Condition>),
    Join(Join),
    Activity(Activity),
}

#[derive(Clone)]
pub struct Entry {
    pub work: Work,
    /// The reference is weak, because scripts ignore most handles. Such a handle is collected while its action
    /// continues.
    handle: Option<WeakRef>,
}

/// A list of Lua values, with its length.
#[derive(Clone, Default)]
pub struct Values(Option<Box<(Ref, i32)>>);

impl Values {
    /// Collects the values on the stack from `first` up.
    pub fn from(lua: &Lua, first: i32) -> Values {
        let last = lua.top();
        let list = || lua.scope(|| lua.push_list(first..=last, |index| lua.arg(index)).to_ref());
        Values((first <= last).then(|| Box::new((list(), last - first + 1))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn push(&self, lua: &Lua) -> i32 {
        self.0.as_deref().map_or(0, |(list, count)| unpack(lua.push_ref(list), *count))
    }
}

/// Replaces the list on top of the stack with its items.
fn unpack(list: Value, count: i32) -> i32 {
    let Some(table) = list.table() else { return 0 };
    (2..=count).for_each(|position| _ = table.item(position.into()));
    list.lua.scope(|| list.replace_with(table.item(1)));
    count
}

#[derive(Clone)]
pub struct Outcome {
    pub reason: Reason,
    pub values: Values,
}

impl From<Reason> for Outcome {
    fn from(reason: Reason) -> Outcome {
        Outcome { reason, values: Values::default() }
    }
}

impl Outcome {
    /// Returns a done outcome with the values on the stack from `first` up. A single nil counts as no result.
    pub fn done(lua: &Lua, first: i32) -> Outcome {
        let none = first == lua.top() && lua.last().is_nil();
        Outcome {
            reason: Reason::Done,
            values: if none { Values::default() } else { Values::from(lua, first) },
        }
    }

    /// Returns a done outcome with one value, which may be nil.
    pub fn just(value: Value) -> Outcome {
        value
            .lua
            .scope(|| Outcome { reason: Reason::Done, values: Values::from(value.lua, value.push().index()) })
    }

    /// Pushes what `:wait()` returns.
    pub fn push(&self, lua: &Lua) -> i32 {
        if self.values.0.is_some() {
            return self.values.push(lua);
        }
        lua.push_bool(self.reason == Reason::Done);
        if self.reason == Reason::Done {
            1
        } else {
            lua.push_text(self.reason.name());
            2
        }
    }
}

/// The Lua value for an action. After the action ends, the handle holds its outcome. A sound's handle holds its volume.
#[derive(Clone, Copy)]
pub struct Handle {
    pub id: ActionId,
    pub reason: Option<Reason>,
    count: i32,
}

impl PlainNumber for Number<3> {
    type Data = Handle;
}

impl Plain for Handle {
    type Number = Number<3>;
    const HAS_USER_VALUE: bool = true;
}

impl Handle {
    pub fn outcome(value: Value) -> Option<Outcome> {
        let Handle { reason, count, .. } = value.plain()?;
        let values = (count > 0).then(|| Box::new((value.lua.scope(|| value.user_value().to_ref()), count)));
        Some(Outcome { reason: reason?, values: Values(values) })
    }

    /// Pushes the handle of an action that ended as it began.
    pub fn push_ended(lua: &Lua, reason: Reason) {
        lua.push_plain(Handle { id: ActionId::NONE, reason: Some(reason), count: 0 });
    }
}

impl Scheduler {
    /// Returns the owner for actions that the running code starts. `None` means the scene.
    pub fn owner(&mut self) -> Option<ActionId> {
        let frame = self.frames.last_mut()?;
        if self.actions.is_running(frame.action?) {
            return frame.action;
        }
        Some(
            *frame
                .fallback_owner
                .get_or_insert_with(|| self.actions.start(None, Entry { work: Work::Scope, handle: None })),
        )
    }

    #[inline]
    pub fn start(&mut self, owner: Option<ActionId>, work: Work) -> Result<ActionId, NativeError> {
        if self.actions.len() >= MAX_ACTIONS {
            let problem = Problem::new(format!("more than {MAX_ACTIONS} tasks and actions would be running"));
            return Err(problem.advise("is something started again and again, and never ended?").into());
        }
        self.started += 1;
        Ok(self.actions.start(owner, Entry { work, handle: None }))
    }

    pub fn work(&mut self, id: ActionId) -> Option<&mut Work> {
        self.actions.get_mut(id).map(|action| &mut action.work.work)
    }

    pub fn activity(&self, id: ActionId) -> Option<&Activity> {
        if let Work::Activity(activity) = &self.actions.get(id)?.work.work { Some(activity) } else { None }
    }

    pub fn serial(&self, id: ActionId) -> u64 {
        self.actions.get(id).map_or(0, |action| action.serial)
    }

    pub fn is_suspended(&self, id: ActionId) -> bool {
        self.actions.get(id).is_some_and(|action| action.is_suspended())
    }

    /// Pushes the handle of a running action.
    pub fn push_handle(&mut self, lua: &Lua, id: ActionId) {
        let handle = lua.push_plain(Handle { id, reason: None, count: 0 });
        if let Some(action) = self.actions.get_mut(id) {
            action.work.handle = Some(handle.to_weak_ref());
        }
    }

    /// Like `push_handle`, for the result of the running native, which must run no script after this. A script that
    /// ignores the result or only waits for it needs no handle of its own.
    pub fn push_handle_as_result(&mut self, lua: &Lua, id: ActionId) {
        let handle = Handle { id, reason: None, count: 0 };
        match (lua.result_use(b"wait"), &self.shared_handle) {
            (ResultUse::Ignores, _) => _ = lua.push_nil(),
            (ResultUse::OnlyCallsMethod, Some(shared)) => lua.push_ref(shared).set_plain(handle),
            (ResultUse::OnlyCallsMethod, None) => self.shared_handle = Some(lua.push_plain(handle).to_ref()),
            (ResultUse::MayKeep, _) => self.push_handle(lua, id),
        }
    }
}

pub fn set_owner<H: Runtime>(host: &mut H, id: ActionId, owner: Option<ActionId>) {
    let changed = host.scheduler().actions.set_owner(id, owner);
    for id in changed {
        apply_suspension(host, id);
    }
}

pub fn set_paused<H: Runtime>(host: &mut H, id: ActionId, paused: bool) {
    let changed = host.scheduler().actions.set_paused(id, paused);
    for id in changed {
        apply_suspension(host, id);
    }
}

/// Stops or resumes an action's work, to match whether the action is suspended.
fn apply_suspension<H: Runtime>(host: &mut H, id: ActionId) {
    let (scheduler, world) = host.parts();
    let suspended = scheduler.is_suspended(id);
    match scheduler.work(id) {
        Some(Work::Sleep(_)) => scheduler.set_sleep_suspended(world, id, suspended),
        Some(Work::Activity(_)) => host.set_activity_suspended(id, suspended),
        _ => {}
    }
}

/// Ends an action. If the action is done, its owner takes over the actions that it owned. Otherwise those actions are
/// cancelled.
pub fn end<H: Runtime>(host: &mut H, lua: &Lua, id: ActionId, outcome: impl Into<Outcome>) {
    let mut to_end = SmallVec::<[(ActionId, Outcome); 2]>::new();
    to_end.push((id, outcome.into()));
    let mut tasks = Vec::new();
    let mut activities = SmallVec::<[Activity; 1]>::new();
    while let Some((id, outcome)) = to_end.pop() {
        let mut orphans = SmallVec::new();
        let Some(action) = host.scheduler().actions.remove(id, &mut orphans) else { continue };
        let owner = action.owner();
        let Entry { work, handle } = action.work;
        let outcome = host.final_outcome(lua, id, &work, outcome);
        if let Some(handle) = handle {
            lua.scope(|| {
                let Some(handle) = lua.take_weak(handle) else { return };
                let values = outcome.values.0.as_deref();
                handle.set_plain(Handle {
                    id,
                    reason: Some(outcome.reason),
                    count: values.map_or(0, |it| it.1),
                });
                if let Some((list, _)) = values {
                    handle.set_user_value(lua.push_ref(list));
                }
            });
        }
        for orphan in orphans.into_iter().rev() {
            if outcome.reason == Reason::Done {
                set_owner(host, orphan, owner);
            } else {
                to_end.push((orphan, host.reason_for_orphan(orphan).into()));
            }
        }
        match work {
            Work::Activity(activity) => {
                host.release_activity(id, action.serial, &activity);
                activities.push(activity);
            }
            Work::Sleep(sleep) => {
                host.scheduler().alarms[usize::from(sleep.unpausable)].clear(sleep.until, action.serial)
            }
            Work::Task(task) => tasks.push((id, *task)),
            Work::Scope | Work::Condition(_) | Work::Join(_) => {}
        }
        let (scheduler, world) = host.parts();
        for waiter in action.waiters {
            scheduler.notify_waiter(world, lua, waiter, (id, action.serial), &outcome, &mut to_end);
        }
    }
    // Scripts run only after the action tree is consistent again, innermost task first.
    while let Some((id, task)) = tasks.pop() {
        tasks::after_task(host, lua, id, task);
    }
    for activity in activities {
        host.after_activity(lua, activity);
    }
}
