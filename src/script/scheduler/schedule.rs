//! Running what is due in a tick, each at its own moment.

use super::actions::{Outcome, Values, Work};
use super::calls::{CallFrame, TaskContext};
use super::tasks::Role;
use super::waiting::Condition;
use crate::action::{ActionId, Ending, Reason, Turn, leftover};
use crate::lua::{Lua, Ref};
use crate::motion::INSTANT;
use crate::script::Host;
use crate::script::values::errors::Stop;
use crate::world::{Cue, EntityId, Show, unscaled};

/// The waking that a task may do in one tick, and what a wait that takes no time counts for.
const MOST_SPIN: u32 = 10_000;
pub const INSTANT_SPIN: u32 = 10;

#[derive(Clone)]
pub enum Job {
    End(ActionId, Reason),
    /// A sleep's alarm, with the time that it was set for.
    Ring(ActionId, f64),
    Resume(ActionId),
    Ask(ActionId),
    /// Starts an entity's state, if it is still on this visit to one.
    Enter(Box<(EntityId, ActionId, TaskContext)>),
}

#[derive(Clone)]
pub struct Sleep {
    /// When it is due. While it is held, the seconds still to go.
    pub until: f64,
    pub unpausable: bool,
    pub call: Option<Box<Call>>,
    /// The entity whose lifetime it is.
    removes: Option<EntityId>,
}

/// What `after` and `every` do when they are due.
#[derive(Clone)]
pub struct Call {
    pub function: Ref,
    pub context: TaskContext,
    pub period: Option<f64>,
}

impl TaskContext {
    /// Counts some waking, and says whether the task must now be held until the next tick.
    pub fn spins_out(&mut self, tick: u64, amount: u32) -> bool {
        self.spin = (tick, amount + if self.spin.0 == tick { self.spin.1 } else { 0 });
        self.spin.1 > MOST_SPIN
    }
}

impl Host {
    /// The seconds of this tick that something starting now still gets.
    pub(in crate::script) fn time_left(&self, unpausable: bool) -> f64 {
        if self.world.still && !unpausable {
            0.0
        } else {
            self.scheduler.left * self.world.time_scale(unpausable)
        }
    }

    fn moment(&self, unpausable: bool) -> f64 {
        (if unpausable { self.world.elapsed() } else { self.world.time() }) - self.time_left(unpausable)
    }

    pub(in crate::script) fn sleep(
        &mut self,
        owner: Option<ActionId>,
        seconds: f64,
        call: Option<Box<Call>>,
    ) -> Result<ActionId, Stop> {
        let unpausable = if call.is_some() { self.is_unpausable() } else { self.waits_through_pause() };
        self.start_sleep(owner, Sleep { until: seconds, unpausable, call, removes: None })
    }

    pub(in crate::script) fn sleep_until_removal(
        &mut self,
        owner: ActionId,
        id: EntityId,
        seconds: f64,
    ) -> Result<ActionId, Stop> {
        self.start_sleep(
            Some(owner),
            Sleep { until: seconds, unpausable: self.is_on_hud(id), call: None, removes: Some(id) },
        )
    }

    fn start_sleep(&mut self, owner: Option<ActionId>, sleep: Sleep) -> Result<ActionId, Stop> {
        let id = self.start(owner, Work::Sleep(sleep))?;
        if !self.is_held(id) {
            self.hold_sleep(id, false);
        }
        Ok(id)
    }

    pub(in crate::script) fn hold_sleep(&mut self, id: ActionId, held: bool) {
        let Some(&mut Work::Sleep(Sleep { until, unpausable, ref call, .. })) = self.work(id) else { return };
        let turn = if call.is_some() { Turn::Run } else { Turn::End };
        let (serial, now) = (self.serial(id), self.moment(unpausable));
        let next = if held { (until - now).max(0.0) } else { now.max(0.0) + until };
        match leftover(self.time_left(unpausable), until) {
            _ if held => self.scheduler.alarms[usize::from(unpausable)].clear(until, serial),
            Some(left) => {
                let left = unscaled(left, self.world.time_scale(unpausable));
                self.scheduler.agenda.add(left, turn, serial, Job::Ring(id, next))
            }
            None => self.scheduler.alarms[usize::from(unpausable)].set(next, serial, id),
        }
        if let Some(Work::Sleep(sleep)) = self.work(id) {
            sleep.until = next;
        }
    }

    fn ring(&mut self, lua: &Lua, id: ActionId, set_for: f64) -> Result<(), Stop> {
        let (held, serial, tick, dt) = (self.is_held(id), self.serial(id), self.world.tick, self.world.dt);
        let Some(Work::Sleep(sleep)) = self.scheduler.actions.get_mut(id).map(|action| &mut action.work.work)
        else {
            return Ok(());
        };
        let Some(call) = sleep.call.as_mut().filter(|_| !held && sleep.until == set_for) else {
            match sleep.removes {
                _ if held || sleep.until != set_for => {}
                Some(entity) => self.remove(lua, entity),
                None => self.end(lua, id, Reason::Done),
            }
            return Ok(());
        };
        if call.context.spins_out(tick, if call.period.is_some() { 1 } else { INSTANT_SPIN }) {
            self.scheduler.agenda.postpone(Turn::Run, serial, Job::Ring(id, set_for));
            return Ok(());
        }
        let (context, period) = (call.context, call.period);
        lua.push_ref(&call.function);
        let Some(period) = period else {
            // The action of `after` becomes the task, so that its result is the function's.
            sleep.call = None;
            self.become_task(id, context, Role::Plain);
            self.resume(lua, id, 1);
            return Ok(());
        };
        sleep.until = if period <= INSTANT { dt } else { period };
        self.hold_sleep(id, false);
        let owner = self.scheduler.actions.get(id).and_then(|action| action.owner());
        self.run_task(lua, owner, context, Role::Plain, 0)
    }

    pub(in crate::script) fn expect_end(&mut self, Ending { action, reason, left }: Ending) {
        self.scheduler.agenda.add(left, Turn::End, self.serial(action), Job::End(action, reason));
    }

    /// Starts a cue and pushes its handle.
    pub(in crate::script) fn start_cue(
        &mut self,
        lua: &Lua,
        owner: Option<ActionId>,
        show: Show,
        seconds: f64,
        unpausable: bool,
    ) -> Result<ActionId, Stop> {
        let action = self.start(owner, Work::Scope)?;
        self.note_cue(lua, action, &show);
        let (held, unpausable) =
            (self.is_held(action), unpausable || (self.world.paused && self.is_unpausable()));
        let mut cue = Cue { action, show, elapsed: 0.0, seconds, held, unpausable };
        let ending = cue
            .advance(if held { 0.0 } else { self.time_left(unpausable) }, self.world.time_scale(unpausable));
        let cue = self.world.start_cue(cue);
        if let Some(work) = self.work(action) {
            *work = Work::Cue(cue);
        }
        self.push_handle(lua, action);
        match ending {
            Some(_) if seconds <= INSTANT => self.end(lua, action, Reason::Done),
            Some(ending) => self.expect_end(ending),
            None => {}
        }
        Ok(action)
    }

    /// Advances everything that is running by a tick, and notes what that ends or makes due.
    pub fn advance(&mut self, lua: &Lua) {
        let mut endings = Vec::new();
        lua.excuse(|| self.world.advance(&mut endings));
        for ending in endings {
            self.expect_end(ending);
        }
        self.advance_tweens(lua);
        for (alarms, now) in self.scheduler.alarms.iter_mut().zip([self.world.time(), self.world.elapsed()]) {
            while let Some((id, left)) = alarms.next_due(now) {
                if let Some(action) = self.scheduler.actions.get(id)
                    && let Work::Sleep(sleep) = &action.work.work
                {
                    let turn = if sleep.call.is_some() { Turn::Run } else { Turn::End };
                    self.scheduler.agenda.add(
                        unscaled(left, self.world.time_scale(sleep.unpausable)).min(self.world.dt),
                        turn,
                        action.serial,
                        Job::Ring(id, sleep.until),
                    );
                }
            }
        }
        self.scheduler.agenda.begin_tick();
    }

    fn ask(&mut self, lua: &Lua, id: ActionId) {
        let Some(action) = self.scheduler.actions.get(id) else { return };
        let (serial, held, still) = (action.serial, action.is_held(), self.world.still);
        let Work::Condition(condition) = &action.work.work else { return };
        let Condition { function, context, unpausable } = &**condition;
        let turn = if context.test { Turn::Observe } else { Turn::Run };
        if !held && (*unpausable || !still) {
            let first = lua.push_ref(function).index();
            match self.call_in(lua, CallFrame::new(Some(id), *context, Some("a condition")), 0) {
                Ok(_) if lua.arg(first).is_truthy() => {
                    lua.truncate(first);
                    self.scheduler.asking = true;
                    self.end(lua, id, Outcome { reason: Reason::Done, values: Values::from(lua, first) });
                    self.scheduler.asking = false;
                    return;
                }
                Ok(_) => {}
                Err(_) => return self.fail_call(lua),
            }
        }
        self.scheduler.agenda.postpone(turn, serial, Job::Ask(id));
    }

    /// Runs all that is due, and all that this makes due.
    pub fn settle(&mut self, lua: &Lua, tick_is_over: bool) {
        loop {
            while let Some((entity, action, left)) = self.scheduler.fresh_moves.pop() {
                if self.world.entities.is_alive(entity)
                    && let Some(ending) = lua.excuse(|| self.world.catch_up(entity, action, left))
                {
                    self.expect_end(ending);
                }
            }
            self.leave_in_test(lua);
            let Some((left, job)) = self.scheduler.agenda.next(tick_is_over).filter(|_| self.exit.is_none())
            else {
                break;
            };
            self.scheduler.left = left;
            let outcome = lua.scope(|| {
                match job {
                    Job::End(id, reason) => self.end(lua, id, reason),
                    Job::Ring(id, set_for) => return self.ring(lua, id, set_for),
                    Job::Resume(id) => self.wake(lua, id),
                    Job::Ask(id) => self.ask(lua, id),
                    Job::Enter(entry) => {
                        let (entity, visit, context) = *entry;
                        return self.run_state(lua, entity, visit, context);
                    }
                }
                Ok(())
            });
            outcome.unwrap_or_else(|stop| self.fail_with(lua, stop));
        }
        self.scheduler.left = 0.0;
    }
}
