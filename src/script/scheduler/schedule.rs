//! Runs the jobs that are due in a tick, each at its own time within the tick.

use std::collections::BTreeMap;

use super::actions::Work;
use super::calls::TaskContext;
use super::{Runtime, Scheduler, actions, conditions, tasks};
use crate::action::{ActionId, Ending, Phase, Reason, leftover};
use crate::lua::{Lua, Ref};
use crate::motion::INSTANT;
use crate::script::values::errors::{self, NativeError};
use crate::script::work::{Callback, Role};
use crate::world::{EntityId, World, unscaled};

/// The total cost of the wake-ups that a task may have in one tick. It keeps a loop of instant waits from hanging the
/// game.
const MAX_WAKE_COST: u32 = 10_000;
/// The wake cost of a wait that takes no time.
pub const INSTANT_WAKE_COST: u32 = 10;

#[derive(Clone)]
pub enum Job {
    End(ActionId, Reason),
    /// A sleep's alarm, with the time that it was set for.
    Alarm(ActionId, f64),
    Resume(ActionId),
    Poll(ActionId),
    Callback(Box<(Callback, TaskContext)>),
}

#[derive(Clone)]
pub struct Sleep {
    /// The time at which the sleep is due. While the sleep is suspended, or its entity's time stands still, this holds
    /// the remaining seconds.
    pub until: f64,
    pub unpausable: bool,
    /// The entity whose slow motion and freezes the sleep follows.
    timed_by: Option<EntityId>,
    pub call: Option<Box<TimerCall>>,
    /// If set, this callback runs when the sleep is due, instead of the sleep ending.
    callback: Option<Box<Callback>>,
}

/// What `after` and `every` do when they are due.
#[derive(Clone)]
pub struct TimerCall {
    pub function: Ref,
    pub context: TaskContext,
    pub period: Option<f64>,
}

impl TaskContext {
    /// Adds the cost of a wake-up, and returns whether the task must now wait until the next tick.
    pub fn add_wake_cost(&mut self, tick: u64, amount: u32) -> bool {
        self.wake_cost = (tick, amount + if self.wake_cost.0 == tick { self.wake_cost.1 } else { 0 });
        self.wake_cost.1 > MAX_WAKE_COST
    }
}

impl Scheduler {
    /// Returns the seconds of this tick that remain for an action that starts now.
    pub fn time_left(&self, world: &World, unpausable: bool) -> f64 {
        if world.time.began_paused && !unpausable {
            0.0
        } else {
            self.left * world.time.time_scale(unpausable)
        }
    }

    fn current_time(&self, world: &World, unpausable: bool) -> f64 {
        (if unpausable { world.time.elapsed() } else { world.time.now() }) - self.time_left(world, unpausable)
    }

    pub fn sleep(
        &mut self,
        world: &World,
        owner: Option<ActionId>,
        seconds: f64,
        call: Option<Box<TimerCall>>,
    ) -> Result<ActionId, NativeError> {
        let unpausable =
            if call.is_some() { self.is_unpausable(world) } else { self.waits_through_pause(world) };
        let timed_by = world.entities.timed_by(self.context().entity, unpausable);
        self.start_sleep(world, owner, Sleep { until: seconds, unpausable, timed_by, call, callback: None })
    }

    /// `seconds` are in the entity's own time.
    pub fn schedule_callback_after(
        &mut self,
        world: &World,
        owner: ActionId,
        seconds: f64,
        entity: EntityId,
        callback: Callback,
    ) -> Result<ActionId, NativeError> {
        let unpausable = world.entities.is_on_hud(entity);
        self.start_sleep(
            world,
            Some(owner),
            Sleep {
                until: seconds,
                unpausable,
                timed_by: Some(entity),
                call: None,
                callback: Some(callback.into()),
            },
        )
    }

    fn start_sleep(
        &mut self,
        world: &World,
        owner: Option<ActionId>,
        sleep: Sleep,
    ) -> Result<ActionId, NativeError> {
        let id = self.start(owner, Work::Sleep(sleep))?;
        if !self.is_suspended(id) {
            self.set_sleep_suspended(world, id, false);
        }
        Ok(id)
    }

    pub fn set_sleep_suspended(&mut self, world: &World, id: ActionId, suspended: bool) {
        if let Some(&mut Work::Sleep(Sleep { timed_by, .. })) = self.work(id) {
            self.set_alarm(
                world,
                id,
                suspended,
                timed_by.map_or(1.0, |entity| world.entities.local_scale(entity)),
            );
        }
    }

    /// Moves the alarms of the entities whose time scale has changed. `before` has their earlier scales.
    pub fn rescale_sleeps(&mut self, world: &World, before: &BTreeMap<EntityId, f64>) {
        let sleeps = self.actions.iter().filter_map(|(id, action)| match &action.work.work {
            Work::Sleep(sleep) if !action.is_suspended() => Some((id, *before.get(&sleep.timed_by?)?)),
            _ => None,
        });
        for (id, scale) in Vec::from_iter(sleeps) {
            self.set_alarm(world, id, true, scale);
            self.set_sleep_suspended(world, id, false);
        }
    }

    /// Sets a sleep's alarm, or clears it if `suspended`. The sleep's own time runs at `scale`.
    #[inline]
    fn set_alarm(&mut self, world: &World, id: ActionId, suspended: bool, scale: f64) {
        let Some(&mut Work::Sleep(Sleep { until, unpausable, ref call, .. })) =
            self.work(id).filter(|_| scale > 0.0)
        else {
            return;
        };
        let phase = if call.is_some() { Phase::Run } else { Phase::End };
        let serial = self.serial(id);
        let now = self.current_time(world, unpausable);
        let next = if suspended { (until - now).max(0.0) * scale } else { now.max(0.0) + until / scale };
        match leftover(self.time_left(world, unpausable), until / scale) {
            _ if suspended => self.alarms[usize::from(unpausable)].clear(until, serial),
            Some(left) => {
                let left = unscaled(left, world.time.time_scale(unpausable));
                self.agenda.add(left, phase, serial, Job::Alarm(id, next))
            }
            None => self.alarms[usize::from(unpausable)].set(next, serial, id),
        }
        if let Some(Work::Sleep(sleep)) = self.work(id) {
            sleep.until = next;
        }
    }

    pub fn schedule_end(&mut self, Ending { action, reason, left }: Ending) {
        self.agenda.add(left, Phase::End, self.serial(action), Job::End(action, reason));
    }

    /// Adds the sleeps that are due in this tick, and the jobs that were postponed to this tick, to the agenda.
    pub fn begin_tick(&mut self, world: &World) {
        for (alarms, now) in self.alarms.iter_mut().zip([world.time.now(), world.time.elapsed()]) {
            while let Some((id, left)) = alarms.next_due(now) {
                if let Some(action) = self.actions.get(id)
                    && let Work::Sleep(sleep) = &action.work.work
                {
                    let phase = if sleep.call.is_some() { Phase::Run } else { Phase::End };
                    self.agenda.add(
                        unscaled(left, world.time.time_scale(sleep.unpausable)).min(world.time.dt),
                        phase,
                        action.serial,
                        Job::Alarm(id, sleep.until),
                    );
                }
            }
        }
        self.agenda.begin_tick();
    }
}

fn handle_alarm<H: Runtime>(host: &mut H, lua: &Lua, id: ActionId, set_for: f64) -> Result<(), NativeError> {
    let suspended = host.scheduler().is_suspended(id);
    let serial = host.scheduler().serial(id);
    let tick = host.world().time.tick;
    let dt = host.world().time.dt;
    let Some(Work::Sleep(sleep)) = host.scheduler().actions.get_mut(id).map(|action| &mut action.work.work)
    else {
        return Ok(());
    };
    let Some(call) = sleep.call.as_mut().filter(|_| !suspended && sleep.until == set_for) else {
        match sleep.callback.as_deref().copied() {
            _ if suspended || sleep.until != set_for => {}
            Some(callback) => host.run_callback(lua, callback, TaskContext::default())?,
            None => actions::end(host, lua, id, Reason::Done),
        }
        return Ok(());
    };
    if call.context.add_wake_cost(tick, if call.period.is_some() { 1 } else { INSTANT_WAKE_COST }) {
        host.scheduler().agenda.postpone(Phase::Run, serial, Job::Alarm(id, set_for));
        return Ok(());
    }
    let context = call.context;
    let period = call.period;
    lua.push_ref(&call.function);
    let Some(period) = period else {
        // The action from `after` becomes the task, so that the action's result is the function's result.
        sleep.call = None;
        host.scheduler().become_task(id, context, Role::default());
        tasks::resume(host, lua, id, 1);
        return Ok(());
    };
    sleep.until = if period <= INSTANT { dt } else { period };
    let (scheduler, world) = host.parts();
    scheduler.set_sleep_suspended(world, id, false);
    let owner = scheduler.actions.get(id).and_then(|action| action.owner());
    tasks::run_task(host, lua, owner, context, Role::default(), 0)
}

/// Runs every job that is due, including the jobs that become due as a result.
#[inline(always)]
pub fn run_due_jobs<H: Runtime>(host: &mut H, lua: &Lua, tick_is_over: bool) {
    host.before_job(lua);
    if !host.scheduler().agenda.is_empty() {
        run_jobs(host, lua, tick_is_over);
    }
    host.scheduler().left = 0.0;
}

#[inline(never)]
fn run_jobs<H: Runtime>(host: &mut H, lua: &Lua, tick_is_over: bool) {
    loop {
        let has_stopped = host.has_stopped();
        let Some((left, job)) =
            host.scheduler().agenda.next_if(tick_is_over, |_| true).filter(|_| !has_stopped)
        else {
            break;
        };
        host.scheduler().left = left;
        let outcome = lua.scope(|| {
            match job {
                Job::End(id, reason) => actions::end(host, lua, id, reason),
                Job::Alarm(id, set_for) => return handle_alarm(host, lua, id, set_for),
                Job::Resume(id) => tasks::wake(host, lua, id),
                Job::Poll(id) => conditions::poll(host, lua, id),
                Job::Callback(call) => return host.run_callback(lua, call.0, call.1),
            }
            Ok(())
        });
        if let Err(error) = outcome {
            lua.scope(|| {
                errors::push(lua, "it", error);
                Runtime::fail(host, lua, None);
            });
        }
        host.before_job(lua);
    }
}
