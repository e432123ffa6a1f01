//! Polls the functions that tasks wait for, once a tick.

use super::actions::{Outcome, Values, Work};
use super::calls::{CallFrame, TaskContext};
use super::schedule::Job;
use super::{Runtime, Scheduler, actions, calls, with_press};
use crate::action::{ActionId, Phase, Reason};
use crate::lua::{Calls, Lua, Ref};
use crate::world::World;

#[derive(Clone)]
pub struct Condition {
    pub function: Ref,
    pub context: TaskContext,
    pub unpausable: bool,
}

impl Scheduler {
    /// Schedules a condition's next poll. Unless the condition is held, pushes its function and returns the frame for it.
    #[inline(always)]
    fn prepare_poll(&mut self, world: &World, lua: &Lua, id: ActionId) -> Option<CallFrame> {
        let action = self.actions.get(id)?;
        let Work::Condition(condition) = &action.work.work else { return None };
        let Condition { function, context, unpausable } = &**condition;
        let phase = if context.is_test { Phase::Observe } else { Phase::Run };
        self.agenda.postpone(phase, action.serial, Job::Poll(id));
        if action.is_suspended() || context.is_held(world, *unpausable) {
            return None;
        }
        self.last_polled = Some(id);
        lua.push_ref(function);
        Some(CallFrame::new(Some(id), TaskContext { press: None, ..*context }, Some("a condition")))
    }
}

/// The polls that come next on the agenda, up to the first whose condition holds.
struct FollowingPolls;

impl<H: Runtime> Calls<H> for FollowingPolls {
    #[inline(always)]
    fn next(host: &mut H, lua: &Lua) -> bool {
        if lua.arg(1).is_truthy() || host.is_traced() || !calls::can_reuse_frame(host, lua) {
            return false;
        }
        lua.truncate(0);
        let (scheduler, world) = host.parts();
        while let Some((_, Job::Poll(id))) =
            scheduler.agenda.next_if(false, |job| matches!(job, Job::Poll(_)))
        {
            if let Some(frame) = scheduler.prepare_poll(world, lua, id) {
                scheduler.reuse_frame(frame);
                return true;
            }
        }
        false
    }
}

/// Polls a condition and those that follow it, and ends the first that holds.
pub fn poll<H: Runtime>(host: &mut H, lua: &Lua, id: ActionId) {
    let first = lua.push_calls::<H, FollowingPolls>().index();
    let (scheduler, world) = host.parts();
    let Some(frame) = scheduler.prepare_poll(world, lua, id) else { return };
    if calls::call_in(host, lua, frame, 1).is_err() {
        return calls::fail_call(host, lua);
    }
    let Some(id) = host.scheduler().last_polled.filter(|_| lua.arg(first).is_truthy()) else { return };
    lua.truncate(first);
    host.scheduler().polling = true;
    let outcome = Outcome { reason: Reason::Done, values: Values::from(lua, first) };
    let press = host.scheduler().press_of_last_call;
    with_press(host, press, |host| actions::end(host, lua, id, outcome));
    host.scheduler().polling = false;
}
