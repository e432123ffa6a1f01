//! Leaves a scene, but avoids leaving again after loading a moment that was saved on the way out.
//!
//! "Save and quit" saves first. So in the saved moment the code that quits has yet to run, and it would run after every
//! load. The tasks that saved are therefore marked. For a short time, their `game.quit` and their return to the title
//! are ignored.

use super::testing;
use crate::action::{ActionId, Reason};
use crate::content::Color;
use crate::lua::Lua;
use crate::saves::Saving;
use crate::script::scheduler::{Scheduler, TaskContext, Work};
use crate::script::work::PartOf;
use crate::script::{Exit, Host, scheduler};
use crate::world::{CueKind, Music, World};

/// How long exits are ignored after a load. Time in which a line waits for the player does not count.
const GUARD_SECONDS: f64 = 10.0;

#[derive(Clone)]
struct Guard {
    ticks_left: u64,
    has_had_input: bool,
}

#[derive(Clone, Default)]
pub struct Leaving {
    /// The scenes that count as the title.
    titles: Vec<String>,
    /// The slot that was loaded.
    slot: Option<String>,
    guard: Option<Guard>,
    /// How many exits have been ignored. This count is part of a moment's hash.
    pub ignored: u64,
    /// The music when a moment was last saved.
    music: Music,
}

impl Leaving {
    /// Records that this scene is loading the moment in `slot`, and starts the guard.
    pub fn expect_leftover_exit(&mut self, world: &World, slot: Option<String>, titles: Vec<String>) {
        let guard = Guard { ticks_left: (GUARD_SECONDS * world.time.rate) as u64, has_had_input: false };
        *self = Leaving { titles, slot, guard: Some(guard), ..Leaving::default() };
    }

    /// Records that the running code saves a moment in this slot.
    pub fn note_moment_saved(&mut self, world: &World, saving: &Saving, slot: &str) {
        self.music = world.persistent.music.clone();
        if saving.replay.is_none() && self.slot.as_deref() == Some(slot) {
            self.guard = None;
        }
    }

    /// Whether a paused game is fading out just after a load. Nothing else happens then, so the fade can be
    /// fast-forwarded.
    pub fn is_repeating_a_fade(&self, world: &World) -> bool {
        let fades_out = |kind: &CueKind| matches!(kind, CueKind::Fade { to, .. } if to.0[3] > 0.0);
        world.time.paused
            && self.guard.as_ref().is_some_and(|guard| !guard.has_had_input)
            && world.cues.iter().any(|(_, cue)| cue.unpausable && !cue.suspended && fades_out(&cue.kind))
    }
}

/// Marks the running tasks and the tasks that wait for them. Tasks started by a marked task inherit the mark.
pub fn mark_saving_tasks(scheduler: &mut Scheduler) {
    let running = scheduler.frames().iter().filter_map(|frame| frame.action);
    for id in scheduler.actions().with_transitive_waiters(running) {
        if let Some(task) = scheduler.task(id) {
            task.context.part_of.save = true;
        }
    }
    scheduler.frames_mut().iter_mut().for_each(|frame| frame.context.part_of.save = true);
}

/// Marks the tasks that are carrying out a command of the player who saved. An autosave may have come between
/// that player's "quit" and the end of its fade.
pub fn mark_commands_in_progress(scheduler: &mut Scheduler, world: &World) {
    let is_fading = world.cues.fade_color().0[3] > 0.0;
    for id in scheduler.actions().iter().map(|(id, _)| id).collect::<Vec<_>>() {
        if let Some(context) = context_of_action(scheduler, id) {
            context.part_of.save |= context.from_input && (context.part_of.cutscene.is_none() || is_fading);
        }
    }
}

/// Returns the context of a task, or of the call that a timer will make.
fn context_of_action(scheduler: &mut Scheduler, id: ActionId) -> Option<&mut TaskContext> {
    match scheduler.work(id)? {
        Work::Task(task) => Some(&mut task.context),
        Work::Sleep(sleep) => Some(&mut sleep.call.as_mut()?.context),
        _ => None,
    }
}

/// Counts the guard's time down. Once the player has given input, each task that may be reacting to that input loses
/// its mark.
#[inline]
pub fn update_exit_guard(host: &mut Host, has_input: impl FnOnce() -> bool) {
    let Some(guard) = host.objects.leaving.guard.as_mut().filter(|_| host.saving.replay.is_none()) else {
        return;
    };
    guard.has_had_input |= has_input();
    guard.ticks_left -= u64::from(host.world.cues.answers_to_waiting_lines(&host.world.time).is_empty());
    if guard.ticks_left == 0 {
        host.objects.leaving.guard = None;
    } else if guard.has_had_input {
        unmark_input_driven_tasks(&mut host.scheduler, &host.world);
    }
}

/// A task keeps its mark only if it is waiting for something to finish, such as a fade, a line or a timer.
fn unmark_input_driven_tasks(scheduler: &mut Scheduler, world: &World) {
    let is_choosing = world.cues.choice_on_screen(&world.time).is_some();
    let is_input_driven = |id: ActionId, work: &Work| match work {
        Work::Task(task) if task.context.part_of.save => {
            is_choosing || task.awaiting.is_none() || scheduler.open_ended_wait(id).1.is_some()
        }
        Work::Sleep(sleep) => sleep.call.as_ref().is_some_and(|call| call.period.is_some()),
        _ => false,
    };
    let actions = scheduler.actions().iter().filter(|(id, action)| is_input_driven(*id, &action.work.work));
    for id in actions.map(|(id, _)| id).collect::<Vec<_>>() {
        if let Some(context) = context_of_action(scheduler, id) {
            context.part_of.save = false;
        }
    }
}

/// Whether an exit is only the remainder of the "save and quit" that created the loaded moment.
fn is_leftover(host: &Host, exit: &Exit) -> bool {
    let TaskContext { from_input, part_of: PartOf { save: has_saved, cutscene, .. }, .. } =
        host.scheduler.context();
    let Leaving { titles, guard, .. } = &host.objects.leaving;
    let is_paused = host.world.time.paused;
    match (&host.saving.replay, exit) {
        (_, Exit::Fault(_)) => false,
        // The scene must have continued past this exit, or the moment could not have been saved later.
        (Some(replay), _)
            if !replay.is_last_tick(host.world.time.tick)
                || host.saving.next_call() <= replay.last_call() =>
        {
            true
        }
        (Some(_), Exit::Quit) => true,
        (Some(_), Exit::Go { scene, .. }) => {
            let is_player_command = is_paused || (from_input && cutscene.is_none());
            has_saved && (titles.contains(scene) || is_player_command)
        }
        (None, _) if !has_saved || guard.is_none() => false,
        (None, Exit::Quit) => true,
        (None, Exit::Go { scene, load, .. }) => {
            load.is_none() && titles.contains(scene) && (*scene != host.scene || is_paused)
        }
    }
}

/// Undoes what scripts do on their way out of a game.
fn undo_leaving(host: &mut Host, lua: &Lua) {
    if let Some(fade) = host
        .world
        .cues
        .replaced_by(&host.world.entities, &CueKind::Fade { from: Color::CLEAR, to: Color::CLEAR })
    {
        scheduler::end(host, lua, fade, Reason::Cancelled);
    }
    host.world.cues.clear_fade();
    host.world.time.set_paused(false);
    if host.world.time.speed == 0.0 {
        host.world.time.speed = 1.0;
    }
    if host.world.persistent.music.playing().is_none() {
        host.world.persistent.music.tracks.clone_from(&host.objects.leaving.music.tracks);
    }
}

/// Ends the scene at a script's request, unless the exit is left over from a "save and quit".
pub fn leave(host: &mut Host, lua: &Lua, exit: Exit) {
    if is_leftover(host, &exit) {
        host.objects.leaving.ignored += 1;
        undo_leaving(host, lua);
    } else {
        host.stop(lua, exit);
        testing::leave_in_test(host, lua);
    }
}
