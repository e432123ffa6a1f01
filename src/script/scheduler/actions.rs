//! Starting, holding and ending actions, and their handles in Lua.

use smallvec::SmallVec;

use super::schedule::Sleep;
use super::tasks::Task;
use super::waiting::{Condition, Join};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Kind, Lua, Plain, Ref, Value, WeakRef};
use crate::script::Host;
use crate::script::made::Listener;
use crate::script::values::errors::Stop;
use crate::world::{CueId, EntityId};

pub const MOST_ACTIONS: usize = 2_000_000;

/// The large kinds are boxed, since every move pays for the largest.
#[derive(Clone)]
pub enum Work {
    /// Only owns others.
    Scope,
    Task(Box<Task>),
    Sleep(Sleep),
    Condition(Box<Condition>),
    Join(Join),
    /// With the task that started it, and when.
    Move {
        entity: EntityId,
        by: Option<ActionId>,
        tick: u64,
        left: f64,
    },
    Tween,
    Cue(CueId),
    Listener(Box<Listener>),
}

#[derive(Clone)]
pub struct Entry {
    pub work: Work,
    /// Most handles are ignored, and are then collected while the action goes on.
    handle: Option<WeakRef>,
}

/// Lua values in a list, with their number.
#[derive(Clone, Default)]
pub struct Values(Option<Box<(Ref, i32)>>);

impl Values {
    /// Those on the stack from `first` up.
    pub fn from(lua: &Lua, first: i32) -> Values {
        let last = lua.top();
        let list = || lua.scope(|| lua.push_list(first..=last, |index| lua.arg(index)).keep());
        Values((first <= last).then(|| Box::new((list(), last - first + 1))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn push(&self, lua: &Lua) -> i32 {
        self.0.as_deref().map_or(0, |(list, count)| unpack(lua.push_ref(list), *count))
    }
}

/// Puts the items of the list on top of the stack in its place.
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
    /// Done, with the values on the stack from `first` up. A lone nil is no result.
    pub fn done(lua: &Lua, first: i32) -> Outcome {
        let none = first == lua.top() && lua.last().is_nil();
        Outcome {
            reason: Reason::Done,
            values: if none { Values::default() } else { Values::from(lua, first) },
        }
    }

    /// Done, with one value, which may be nil.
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

/// Once its action has ended, it holds the outcome. A sound's holds its volume.
#[derive(Clone, Copy)]
pub struct Handle {
    pub id: ActionId,
    pub reason: Option<Reason>,
    count: i32,
}

impl Plain for Handle {
    const KIND: Kind = Kind::ACTION;
    const HOLDS: bool = true;
}

impl Handle {
    pub fn outcome(value: Value) -> Option<Outcome> {
        let Handle { reason, count, .. } = value.plain()?;
        let values = (count > 0).then(|| Box::new((value.lua.scope(|| value.held().keep()), count)));
        Some(Outcome { reason: reason?, values: Values(values) })
    }

    /// Pushes the handle of an action that ended as it began.
    pub fn push_ended(lua: &Lua, reason: Reason) {
        lua.push_plain(Handle { id: ActionId::NONE, reason: Some(reason), count: 0 });
    }
}

impl Host {
    /// Who owns what the running code starts. `None` is the scene.
    pub(in crate::script) fn owner(&mut self) -> Option<ActionId> {
        let frame = self.scheduler.frames.last_mut()?;
        if self.scheduler.actions.is_running(frame.action?) {
            return frame.action;
        }
        Some(*frame.remains.get_or_insert_with(|| {
            self.scheduler.actions.start(None, Entry { work: Work::Scope, handle: None })
        }))
    }

    /// Who owns what the running code starts on an entity.
    pub(in crate::script) fn owner_on(&mut self, id: EntityId) -> Option<ActionId> {
        let spawner = self.spawner_of(id);
        if spawner.is_some() && spawner == self.scheduler.frames.last()?.action { None } else { self.owner() }
    }

    #[inline]
    pub(in crate::script) fn start(&mut self, owner: Option<ActionId>, work: Work) -> Result<ActionId, Stop> {
        if self.scheduler.actions.len() >= MOST_ACTIONS {
            let problem =
                Problem::new(format!("more than {MOST_ACTIONS} tasks and actions would be running"));
            return Err(problem.advise("is something started again and again, and never ended?").into());
        }
        self.note_effect();
        Ok(self.scheduler.actions.start(owner, Entry { work, handle: None }))
    }

    pub(in crate::script) fn work(&mut self, id: ActionId) -> Option<&mut Work> {
        self.scheduler.actions.get_mut(id).map(|action| &mut action.work.work)
    }

    pub(in crate::script) fn serial(&self, id: ActionId) -> u64 {
        self.scheduler.actions.get(id).map_or(0, |action| action.serial)
    }

    pub(in crate::script) fn is_held(&self, id: ActionId) -> bool {
        self.scheduler.actions.get(id).is_some_and(|action| action.is_held())
    }

    /// Pushes the handle of a running action.
    pub(in crate::script) fn push_handle(&mut self, lua: &Lua, id: ActionId) {
        let handle = lua.push_plain(Handle { id, reason: None, count: 0 });
        if let Some(action) = self.scheduler.actions.get_mut(id) {
            action.work.handle = Some(handle.keep_weakly());
        }
    }

    pub(in crate::script) fn give(&mut self, id: ActionId, owner: Option<ActionId>) {
        let changed = self.scheduler.actions.give(id, owner);
        for id in changed {
            self.apply_hold(id);
        }
    }

    pub(in crate::script) fn set_paused(&mut self, id: ActionId, paused: bool) {
        let changed = self.scheduler.actions.set_paused(id, paused);
        for id in changed {
            self.apply_hold(id);
        }
    }

    /// Makes an action's work stop or go on, as it is now held or not.
    pub(in crate::script) fn apply_hold(&mut self, id: ActionId) {
        let held = self.is_held(id);
        match self.scheduler.actions.get(id).map(|action| &action.work.work) {
            Some(&Work::Move { entity, .. })
                if self.world.move_of(entity).is_some_and(|(own, _)| own == id) =>
            {
                self.world.hold_move(entity, held);
            }
            Some(&Work::Cue(cue)) => {
                if let Some(cue) = self.world.cues.get_mut(cue) {
                    cue.held = held;
                }
            }
            Some(Work::Sleep(_)) => self.hold_sleep(id, held),
            Some(Work::Tween) => self.hold_tween(self.serial(id), held),
            _ => {}
        }
    }

    /// Ends an action. If it is done, its owner takes over all that it owns; otherwise that is cancelled.
    pub(in crate::script) fn end(&mut self, lua: &Lua, id: ActionId, outcome: impl Into<Outcome>) {
        let mut doomed = SmallVec::<[(ActionId, Outcome); 2]>::new();
        doomed.push((id, outcome.into()));
        let (mut aftermath, mut cues) = (Vec::new(), SmallVec::<[CueId; 1]>::new());
        while let Some((id, outcome)) = doomed.pop() {
            let mut orphans = SmallVec::new();
            let Some(action) = self.scheduler.actions.remove(id, &mut orphans) else { continue };
            let (owner, Entry { work, handle }) = (action.owner(), action.work);
            let outcome = if let Work::Cue(cue) = work { self.outcome_of_cue(cue, outcome) } else { outcome };
            self.note_end(
                lua,
                id,
                if let Work::Move { entity, .. } = work { Some(entity) } else { None },
                &outcome,
            );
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
                        handle.hold(lua.push_ref(list));
                    }
                });
            }
            for orphan in orphans.into_iter().rev() {
                if outcome.reason == Reason::Done {
                    self.give(orphan, owner);
                } else {
                    // An entity's removal is the reason for what needed that entity.
                    let gone = matches!(self.scheduler.actions.get(orphan).map(|it| &it.work.work), Some(&Work::Move { entity, .. }) if !self.world.entities.is_alive(entity));
                    doomed.push((orphan, if gone { Reason::Removed } else { Reason::Cancelled }.into()));
                }
            }
            match work {
                Work::Move { entity, .. } if self.world.entities.is_alive(entity) => {
                    if self.world.move_of(entity).is_some_and(|(own, _)| own == id) {
                        self.world.stop_move(entity);
                    }
                }
                Work::Sleep(sleep) => {
                    self.scheduler.alarms[usize::from(sleep.unpausable)].clear(sleep.until, action.serial)
                }
                Work::Tween => self.forget_tween(action.serial),
                Work::Cue(cue) => {
                    self.world.stop_cue(cue);
                    cues.push(cue);
                }
                Work::Listener(listener) => self.forget_listener(&listener, action.serial),
                Work::Task(task) => aftermath.push((id, *task)),
                Work::Scope | Work::Condition(_) | Work::Join(_) | Work::Move { .. } => {}
            }
            for waiter in action.waiters {
                self.tell(lua, waiter, id, action.serial, &outcome, &mut doomed);
            }
        }
        // Scripts run only once the tree is whole again, innermost first.
        while let Some((id, task)) = aftermath.pop() {
            self.after_task(lua, id, task);
        }
        for cue in cues {
            self.end_drawing(lua, cue);
        }
    }
}
