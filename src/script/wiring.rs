//! Routes the scheduler's calls to the feature that handles each kind of action, task or callback.

use super::Host;
use super::objects::tracing::{self, Event};
use super::objects::{
    backlog, backtraces, behaviors, console, cutscenes, drawings, events, input, inspect, moves, spawning,
    testing, tool_notes,
};
use super::scheduler::{self, Outcome, Runtime, Scheduler, TaskContext, Work};
use super::values::errors::{self, NativeError};
use super::work::{Activity, Callback, Role};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Halt, Lua, Site, TIME_LIMIT, Thread, Value};
use crate::script::Exit;
use crate::world::{EntityId, World};

impl Runtime for Host {
    #[inline(always)]
    fn parts(&mut self) -> (&mut Scheduler, &World) {
        (&mut self.scheduler, &self.world)
    }

    #[inline(always)]
    fn has_stopped(&self) -> bool {
        self.exit.is_some()
    }

    fn problem(&self, text: &str, site: Option<Site>) -> Problem {
        Host::problem(self, text, site)
    }

    fn fail(&mut self, lua: &Lua, site: Option<Site>) {
        Host::fail(self, lua, site);
    }

    fn note_failure(&mut self, lua: &Lua, thread: &Thread) {
        backtraces::note_failure(self, lua, thread);
    }

    #[inline(always)]
    fn after_last_frame(&mut self, lua: &Lua) {
        tracing::emit(self, lua, Event::Idle);
    }

    #[cold]
    fn after_halt(&mut self, lua: &Lua) {
        if lua.halted() == Some(Halt::Timeout) && !matches!(self.exit, Some(Exit::Fault(_))) {
            let site = lua.end_halt().or_else(|| lua.site());
            let problem = Problem::new(format!(
                "this script ran for {TIME_LIMIT} seconds without waiting, and was stopped"
            ));
            let help = "is this an endless loop? One that should go on needs a wait() inside it. \
                A string pattern with many repeats can also take for ever.";
            let problem = errors::problem_at(problem.advise(help), site, &self.assets.files);
            self.stop(lua, Exit::Fault(backtraces::with_backtrace(self, backtraces::TIMED_OUT, problem)));
        }
        if !self.scheduler.frames().is_empty() {
            testing::leave_in_test(self, lua);
        }
    }

    #[inline(always)]
    fn before_job(&mut self, lua: &Lua) {
        moves::advance_new_moves(self, lua);
        testing::leave_in_test(self, lua);
    }

    fn run_callback(
        &mut self,
        lua: &Lua,
        callback: Callback,
        context: TaskContext,
    ) -> Result<(), NativeError> {
        match callback {
            Callback::EnterState(entity, visit) => {
                return behaviors::run_state(self, lua, entity, visit, context);
            }
            Callback::Remove(entity) => spawning::remove(self, lua, entity),
            Callback::Frame(action, place) => events::send_frame_event(self, lua, action, place),
        }
        Ok(())
    }

    #[inline(always)]
    fn is_profiling(&self) -> bool {
        self.services.is_profiling()
    }

    #[inline(always)]
    fn is_traced(&self) -> bool {
        self.tracer.is_some()
    }

    #[inline(always)]
    fn prefetch_entity(&self, id: EntityId, is_second: bool) {
        self.objects.entities.prefetch(&self.world, id, is_second);
    }

    #[inline(always)]
    fn start_timing(&self) -> Option<f64> {
        self.services.start_timing()
    }

    fn end_timing(&mut self, lua: &Lua, entity: Option<EntityId>, began: f64) {
        inspect::profile_behavior(
            &mut self.services,
            &self.objects.entities,
            &self.objects.modules,
            lua,
            entity,
            began,
        );
    }

    #[inline]
    fn note_sleep(&mut self, lua: &Lua, sleep: ActionId) {
        tool_notes::note_wait(&self.scheduler, &self.world, &mut self.services, lua, sleep);
    }

    #[inline(always)]
    fn note_wait(&mut self, lua: &Lua, task: ActionId, awaited: Option<ActionId>) {
        backlog::catch_up(self, lua, task, awaited);
    }

    fn set_activity_suspended(&mut self, id: ActionId, is_suspended: bool) {
        match self.scheduler.activity(id) {
            Some(&Activity::Move { entity, .. })
                if self.world.entities.move_of(entity).is_some_and(|(action, _)| action == id) =>
            {
                self.world.moves.set_suspended(&mut self.world.entities, entity, is_suspended)
            }
            Some(&Activity::Cue(cue)) => {
                self.world.cues.get_mut(cue).into_iter().for_each(|cue| cue.suspended = is_suspended)
            }
            Some(Activity::Tween) => {
                self.objects.tweens.set_suspended(self.scheduler.serial(id), is_suspended)
            }
            Some(Activity::Capture) if is_suspended => {
                _ = self.world.controls.captures.remove(&self.scheduler.serial(id))
            }
            Some(Activity::Capture) => _ = self.world.controls.captures.insert(self.scheduler.serial(id), id),
            Some(Activity::Effect) => {
                self.world.effects.set_suspended(self.scheduler.serial(id), is_suspended)
            }
            _ => {}
        }
    }

    #[inline]
    fn final_outcome(&mut self, lua: &Lua, id: ActionId, work: &Work, outcome: Outcome) -> Outcome {
        let (outcome, mover) = match *work {
            Work::Activity(Activity::Cue(cue)) => (self.objects.dialogue.final_outcome(cue, outcome), None),
            Work::Activity(Activity::Move { entity, .. }) => (outcome, Some(entity)),
            _ => (outcome, None),
        };
        tool_notes::note_end(self, lua, id, mover, &outcome);
        outcome
    }

    fn reason_for_orphan(&self, id: ActionId) -> Reason {
        match self.scheduler.activity(id) {
            Some(&Activity::Move { entity, .. }) if !self.world.entities.is_alive(entity) => Reason::Removed,
            _ => Reason::Cancelled,
        }
    }

    #[inline]
    fn release_activity(&mut self, id: ActionId, serial: u64, activity: &Activity) {
        match activity {
            &Activity::Move { entity, .. } => {
                if self.world.entities.is_alive(entity)
                    && self.world.entities.move_of(entity).is_some_and(|(action, _)| action == id)
                {
                    self.world.moves.stop_move(&mut self.world.entities, &self.world.time, entity);
                }
            }
            Activity::Tween => self.objects.tweens.remove(serial),
            Activity::Capture => _ = self.world.controls.captures.remove(&serial),
            Activity::Effect => self.world.effects.stop(serial),
            Activity::Cue(cue) => self.world.cues.stop(&mut self.world.entities, &self.world.time, *cue),
            Activity::Listener(listener) => self.objects.listeners.remove(&mut self.world, listener, serial),
        }
    }

    #[inline]
    fn after_activity(&mut self, lua: &Lua, activity: Activity) {
        if let Activity::Cue(cue) = activity {
            drawings::end_drawing(self, lua, cue);
        }
    }

    #[inline]
    fn task_returned(
        &mut self,
        lua: &Lua,
        id: ActionId,
        role: Role,
        context: TaskContext,
        result: Value,
    ) -> bool {
        if role == Role::Pause {
            input::forget_press(&mut self.world, context.press);
        }
        let Role::State(entity, began) = role else { return false };
        behaviors::state_returned(self, lua, id, entity, began, context, result);
        true
    }

    fn task_failed(&mut self, lua: &Lua, id: ActionId, role: Role, site: Option<Site>) {
        if role == Role::Command && lua.halted().is_none() {
            console::command_failed(self, lua, site);
            scheduler::end(self, lua, id, Reason::Cancelled);
        } else {
            self.fail(lua, site);
        }
    }

    #[inline]
    fn task_ended(&mut self, id: ActionId, role: Role) {
        match role {
            Role::Cutscene => cutscenes::cutscene_ended(self, id),
            Role::Pause => {
                self.world.time.add_pauses(-1);
                input::use_press_for_pause(&mut self.scheduler, &mut self.world);
            }
            Role::Test => self.objects.tests.mark_ended(),
            Role::Plain | Role::State(..) | Role::Command => {}
        }
    }
}
