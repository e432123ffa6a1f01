//! Leaving a scene, and not leaving it again when a moment is loaded that was saved on the way out.
//!
//! "Save and quit" saves first. So the code that quits is still to come in the saved moment, and runs after each load.
//! The tasks that saved are marked, and for a short time their `game.quit` and their return to the title just return.

use crate::action::{ActionId, Reason};
use crate::content::Color;
use crate::lua::Lua;
use crate::script::scheduler::{TaskContext, Work};
use crate::script::{Exit, Host};
use crate::world::{Music, Show};

/// For so long after a load, not counting the time in which a line waits for the player.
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
    /// How many exits have just returned. It is part of a moment's hash.
    pub ignored: u64,
    /// As it was when a moment was last saved.
    music: Music,
}

impl Host {
    /// Says that this scene is loading the moment in a slot.
    pub fn expect_leftover_exit(&mut self, slot: Option<String>, titles: Vec<String>) {
        let guard = Guard { ticks_left: (GUARD_SECONDS * self.world.rate) as u64, has_had_input: false };
        self.made.leaving = Leaving { titles, slot, guard: Some(guard), ..Leaving::default() };
    }

    /// Says that the running code saves a moment in this slot.
    pub(in crate::script) fn note_moment_saved(&mut self, slot: &str) {
        self.made.leaving.music = self.world.lasting.music.clone();
        if self.saving.replay.is_none() && self.made.leaving.slot.as_deref() == Some(slot) {
            self.made.leaving.guard = None;
        }
    }

    /// Marks the running tasks and those that wait for them. The tasks that these start get the mark too.
    pub(in crate::script) fn mark_saving_tasks(&mut self) {
        let running = self.scheduler.frames().iter().filter_map(|frame| frame.action);
        for id in self.scheduler.actions().with_their_waiters(running) {
            if let Some(task) = self.task(id) {
                task.context.has_saved = true;
            }
        }
        self.scheduler.frames_mut().iter_mut().for_each(|frame| frame.context.has_saved = true);
    }

    /// Marks the tasks that are carrying out a command of the player who saved. An autosave may have come between
    /// that player's "quit" and the end of its fade.
    pub fn mark_commands_in_progress(&mut self) {
        let is_fading = self.world.cues.veil().0[3] > 0.0;
        for id in self.scheduler.actions().iter().map(|(id, _)| id).collect::<Vec<_>>() {
            if let Some(context) = self.context_of_action(id) {
                context.has_saved |= context.input && (context.cutscene.is_none() || is_fading);
            }
        }
    }

    /// That of a task, or of the call that a timer will make.
    fn context_of_action(&mut self, id: ActionId) -> Option<&mut TaskContext> {
        match self.work(id)? {
            Work::Task(task) => Some(&mut task.context),
            Work::Sleep(sleep) => Some(&mut sleep.call.as_mut()?.context),
            _ => None,
        }
    }

    /// Counts the guard's time down. Once the player has acted, a task that may be acting on that loses its mark.
    #[inline]
    pub fn review_saving_tasks(&mut self, has_input: impl FnOnce() -> bool) {
        let Some(guard) = self.made.leaving.guard.as_mut().filter(|_| self.saving.replay.is_none()) else {
            return;
        };
        guard.has_had_input |= has_input();
        guard.ticks_left -= u64::from(self.world.answers_to_waiting_lines().is_empty());
        if guard.ticks_left == 0 {
            self.made.leaving.guard = None;
        } else if guard.has_had_input {
            self.unmark_tasks_that_hear_input();
        }
    }

    /// What keeps its mark only waits for something to play out, such as a fade, a line or a timer.
    fn unmark_tasks_that_hear_input(&mut self) {
        let is_choosing = self.world.choice().is_some();
        let hears_input = |id: ActionId, work: &Work| match work {
            Work::Task(task) if task.context.has_saved => {
                is_choosing || task.awaiting.is_none() || self.open_ended_wait(id).1.is_some()
            }
            Work::Sleep(sleep) => sleep.call.as_ref().is_some_and(|call| call.period.is_some()),
            _ => false,
        };
        let actions =
            self.scheduler.actions().iter().filter(|(id, action)| hears_input(*id, &action.work.work));
        for id in actions.map(|(id, _)| id).collect::<Vec<_>>() {
            if let Some(context) = self.context_of_action(id) {
                context.has_saved = false;
            }
        }
    }

    /// Whether a paused game is fading out just after a load. Nothing else happens then, so it need not take real time.
    pub fn is_repeating_a_fade(&self) -> bool {
        let fades_out = |show: &Show| matches!(show, Show::Fade { to, .. } if to.0[3] > 0.0);
        self.world.paused
            && self.made.leaving.guard.as_ref().is_some_and(|guard| !guard.has_had_input)
            && self.world.cues.iter().any(|(_, cue)| cue.unpausable && !cue.held && fades_out(&cue.show))
    }

    /// Whether an exit is only what is left of the "save and quit" that made the loaded moment.
    fn is_leftover(&self, exit: &Exit) -> bool {
        let TaskContext { has_saved, input, cutscene, .. } = self.task_context();
        let (Leaving { titles, guard, .. }, is_paused) = (&self.made.leaving, self.world.paused);
        match (&self.saving.replay, exit) {
            (_, Exit::Fault(_)) => false,
            // The scene went on from here, or the moment could not have been saved later.
            (Some(replay), _)
                if !replay.is_last_tick(self.world.tick) || self.saving.next_call() <= replay.last_call() =>
            {
                true
            }
            (Some(_), Exit::Quit) => true,
            (Some(_), Exit::Go { scene, .. }) => {
                let is_the_players_command = is_paused || (input && cutscene.is_none());
                has_saved && (titles.contains(scene) || is_the_players_command)
            }
            (None, _) if !has_saved || guard.is_none() => false,
            (None, Exit::Quit) => true,
            (None, Exit::Go { scene, load, .. }) => {
                load.is_none() && titles.contains(scene) && (*scene != self.scene || is_paused)
            }
        }
    }

    /// Undoes what scripts do on their way out of a game.
    fn undo_leaving(&mut self, lua: &Lua) {
        if let Some(fade) = self.world.cue_like(&Show::Fade { from: Color::CLEAR, to: Color::CLEAR }) {
            self.end(lua, fade, Reason::Cancelled);
        }
        self.world.cues.clear_fade();
        self.world.set_paused(false);
        if self.world.pacing.speed == 0.0 {
            self.world.pacing.speed = 1.0;
        }
        if self.world.lasting.music.playing().is_none() {
            self.world.lasting.music.tunes.clone_from(&self.made.leaving.music.tunes);
        }
    }

    /// Ends the scene because a script says so.
    pub(in crate::script) fn leave(&mut self, lua: &Lua, exit: Exit) {
        if self.is_leftover(&exit) {
            self.made.leaving.ignored += 1;
            self.undo_leaving(lua);
        } else {
            self.stop(lua, exit);
            self.leave_in_test(lua);
        }
    }
}
