//! Starting, holding and ending actions, and their handles in Lua.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Host;
use super::events::Listener;
use super::raw::{Kind, Lua, Plain, Ref, Stop, Value, WeakRef};
use super::schedule::Sleep;
use super::tasks::Task;
use super::waiting::{Condition, Join};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::world::{CueId, EntityId};

pub const MOST_ACTIONS: usize = 2_000_000;

/// The large kinds are boxed, since every move pays for the largest.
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

pub struct Entry {
    pub work: Work,
    /// Most handles are ignored, and are then collected while the action goes on.
    handle: Option<WeakRef>,
}

/// Lua values in a list, with their number.
#[derive(Clone, Default)]
pub struct Values(Option<Rc<(Ref, i32)>>);

impl Values {
    /// Those on the stack from `first` up.
    pub fn from(lua: &Lua, first: i32) -> Values {
        let last = lua.top();
        let list = || lua.scope(|| lua.push_list(first..=last, |index| lua.arg(index)).keep());
        Values((first <= last).then(|| Rc::new((list(), last - first + 1))))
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

/// Once its action has ended, it holds the outcome.
#[derive(Clone, Copy)]
pub struct Handle {
    pub id: ActionId,
    pub reason: Option<Reason>,
    count: i32,
}

impl Plain for Handle {
    const KIND: Kind = Kind::Action;
    const HOLDS: bool = true;
}

impl Handle {
    pub fn outcome(value: Value) -> Option<Outcome> {
        let Handle { reason, count, .. } = value.plain()?;
        let values = (count > 0).then(|| Rc::new((value.lua.scope(|| value.held().keep()), count)));
        Some(Outcome { reason: reason?, values: Values(values) })
    }

    /// Pushes the handle of an action that ended as it began.
    pub fn push_ended(lua: &Lua, reason: Reason) {
        lua.push_plain(Handle { id: ActionId::NONE, reason: Some(reason), count: 0 });
    }
}

impl Host {
    /// Who owns what the running code starts. `None` is the scene.
    pub(super) fn owner(&mut self) -> Option<ActionId> {
        let frame = self.frames.last_mut()?;
        if self.actions.is_running(frame.action?) {
            return frame.action;
        }
        Some(
            *frame
                .remains
                .get_or_insert_with(|| self.actions.start(None, Entry { work: Work::Scope, handle: None })),
        )
    }

    /// Who owns what the running code starts on an entity.
    pub(super) fn owner_on(&mut self, id: EntityId) -> Option<ActionId> {
        let spawner = self.actor(id).and_then(|actor| actor.spawner);
        if spawner.is_some() && spawner == self.frames.last()?.action { None } else { self.owner() }
    }

    #[inline]
    pub(super) fn start(&mut self, owner: Option<ActionId>, work: Work) -> Result<ActionId, Stop> {
        if self.actions.len() >= MOST_ACTIONS {
            let problem =
                Problem::new(format!("more than {MOST_ACTIONS} tasks and actions would be running"));
            return Err(problem.advise("is something started again and again, and never ended?").into());
        }
        self.modules.note_effect();
        Ok(self.actions.start(owner, Entry { work, handle: None }))
    }

    pub(super) fn work(&mut self, id: ActionId) -> Option<&mut Work> {
        self.actions.get_mut(id).map(|action| &mut action.work.work)
    }

    pub(super) fn serial(&self, id: ActionId) -> u64 {
        self.actions.get(id).map_or(0, |action| action.serial)
    }

    pub(super) fn is_held(&self, id: ActionId) -> bool {
        self.actions.get(id).is_some_and(|action| action.is_held())
    }

    /// Pushes the handle of a running action.
    pub(super) fn push_handle(&mut self, lua: &Lua, id: ActionId) {
        let handle = lua.push_plain(Handle { id, reason: None, count: 0 });
        if let Some(action) = self.actions.get_mut(id) {
            action.work.handle = Some(handle.keep_weakly());
        }
    }

    pub(super) fn give(&mut self, id: ActionId, owner: Option<ActionId>) {
        let changed = self.actions.give(id, owner);
        for id in changed {
            self.apply_hold(id);
        }
    }

    pub(super) fn set_paused(&mut self, id: ActionId, paused: bool) {
        let changed = self.actions.set_paused(id, paused);
        for id in changed {
            self.apply_hold(id);
        }
    }

    /// Makes an action's work stop or go on, as it is now held or not.
    pub(super) fn apply_hold(&mut self, id: ActionId) {
        let held = self.is_held(id);
        match self.actions.get(id).map(|action| &action.work.work) {
            Some(&Work::Move { entity, .. })
                if self.world.move_of(entity).is_some_and(|(own, _)| own == id) =>
            {
                self.world.hold_move(entity, held);
            }
            Some(&Work::Cue(cue)) => self.world.cues.get_mut(cue).into_iter().for_each(|cue| cue.held = held),
            Some(Work::Sleep(_)) => self.hold_sleep(id, held),
            Some(Work::Tween) => self.tweens.hold(self.serial(id), held),
            _ => {}
        }
    }

    /// Ends an action. If it is done, its owner takes over all that it owns; otherwise that is cancelled.
    pub(super) fn end(&mut self, lua: &Lua, id: ActionId, outcome: impl Into<Outcome>) {
        let mut doomed = SmallVec::<[(ActionId, Outcome); 2]>::new();
        doomed.push((id, outcome.into()));
        let mut aftermath = Vec::new();
        while let Some((id, outcome)) = doomed.pop() {
            let mut orphans = SmallVec::new();
            let Some(action) = self.actions.remove(id, &mut orphans) else { continue };
            let (owner, Entry { work, handle }) = (action.owner(), action.work);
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
                    let gone = matches!(self.actions.get(orphan).map(|it| &it.work.work), Some(&Work::Move { entity, .. }) if !self.world.entities.is_alive(entity));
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
                    self.alarms[usize::from(sleep.unpausable)].clear(sleep.until, action.serial)
                }
                Work::Tween => self.tweens.forget(action.serial),
                Work::Cue(cue) => self.world.stop_cue(cue),
                Work::Listener(listener) => self.forget_listener(&listener, action.serial),
                Work::Task(task) => aftermath.push((id, *task, outcome.reason)),
                Work::Scope | Work::Condition(_) | Work::Join(_) | Work::Move { .. } => {}
            }
            for waiter in action.waiters {
                self.tell(lua, waiter, id, action.serial, &outcome, &mut doomed);
            }
        }
        // Scripts run only once the tree is whole again, innermost first.
        while let Some((id, task, reason)) = aftermath.pop() {
            self.after_task(lua, id, task, reason);
        }
    }
}
