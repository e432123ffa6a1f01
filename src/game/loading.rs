//! Loads a saved moment by replaying its scene silently. Play then continues from the end of the replay.
//!
//! The game may have been patched since the save. So trial replays first choose which files to continue with:
//!
//! 1. The current files, if they give the saved hash at the call that saved the moment.
//! 2. Otherwise the moment's own files, if they give the saved hash.
//! 3. Under newer rules, neither may give the saved hash. Then reaching the saved `game.state` at that call is enough.
//! 4. If no replay reaches the saved state, the scene starts over with that state.

use std::rc::Rc;

use super::{Exit, Game};
use crate::content::{Files, Problem};
use crate::saves::{CheckpointState, Replay};
use crate::script::objects::{leaving, saved_games};
use crate::take::{Event, Load, Loaded, Moment, Plan, Start};
use crate::world::RULES;

/// When a moment was saved under other rules, its save call may come up to this many seconds late in the replay.
const MAX_LATE_SECONDS: f64 = 10.0;

/// Which files the running trial replay uses.
#[derive(Clone, Copy, Default)]
pub(super) enum Trial {
    #[default]
    CurrentFiles,
    /// Holds the result of the first trial, and the tick in which that trial arrived.
    OwnFiles(Option<(CheckpointState, u64)>),
}

/// The start, the files and the replay from which a scene's world is built.
pub(super) struct SceneSource {
    pub start: Start,
    pub files: Files,
    pub replay: Option<Replay>,
    /// Whether the scene runs any code that came from a saved moment.
    pub has_foreign_code: bool,
}

fn set_plan(start: &mut Start, plan: Plan, moment: Option<&Moment>) {
    let Some(load) = &mut start.load else { return };
    let is_moment = matches!(plan, Plan::Resume { .. });
    let lost = moment.filter(|moment| !is_moment && moment.checkpoint.is_some());
    load.plan = plan;
    if let Some(event) = load.event.as_mut().map(Rc::make_mut) {
        event.is_moment |= is_moment;
        event.entered = lost.map(|moment| moment.scene.start.state.clone()).or(event.entered.take());
    }
}

/// Plans a load without a replay. If the current game no longer has the scene, the moment's files are used.
fn plain_plan(start: &Start, current: &Files) -> Plan {
    Plan::Plain { own_files: current.scene_file(&start.scene).is_err() }
}

impl SceneSource {
    /// If `start` has no moment to replay, this also sets its final plan.
    pub fn of(start: &mut Start, current: &Files, trial: Trial) -> SceneSource {
        let moment = start.load.as_ref().and_then(|load| Moment::decode(load.moment.as_ref()?));
        let can_replay = moment.as_ref().is_some_and(|moment| moment.checkpoint.is_some());
        if !can_replay || matches!(start.plan(), Plan::Plain { .. }) {
            set_plan(start, plain_plan(start, current), moment.as_ref());
        }
        let (moment, own_files, last_tick) = match (moment, start.plan()) {
            (Some(moment), Plan::Undecided { .. }) => (moment, matches!(trial, Trial::OwnFiles(_)), None),
            (Some(moment), Plan::Resume { tick, own_files, .. }) => (moment, own_files, Some(tick)),
            (moment, plan) => {
                let own =
                    moment.filter(|_| plan.has_own_files()).map(|moment| current.with(&moment.final_files()));
                let has_foreign_code = own.is_some();
                let files = own.unwrap_or_else(|| current.clone());
                return SceneSource { start: start.clone(), files, replay: None, has_foreign_code };
            }
        };
        let has_commands = moment.scene.events.iter().any(|(_, event)| matches!(event, Event::Command(_)));
        SceneSource {
            start: moment.scene.start.clone(),
            files: if own_files { current.with(&moment.files) } else { current.clone() },
            replay: Some(Replay::new(Rc::new(moment), start.state.clone(), own_files, last_tick)),
            has_foreign_code: own_files || has_commands,
        }
    }
}

impl Game {
    /// Returns the ticks played in this scene, not counting the replayed ticks of a loaded moment.
    pub(crate) fn own_tick(&self) -> u64 {
        if self.host.saving.replay.is_some() {
            0
        } else {
            self.world().time.tick.saturating_sub(self.start.first_tick())
        }
    }

    /// Returns the progress from 0 to 1 while a saved moment is loading.
    pub(crate) fn load_progress(&self) -> Option<f64> {
        let ticks = self.host.saving.replay.as_ref()?.moment.scene.ticks;
        Some((self.world().time.tick as f64 / ticks.max(1) as f64).min(1.0))
    }

    /// Replaying a saved moment does not change the window's mode.
    pub(crate) fn is_fullscreen(&self) -> bool {
        if self.host.saving.replay.is_some() { self.start.fullscreen } else { self.world().fullscreen }
    }

    fn has_replay_ended(&self, replay: &Replay) -> bool {
        let lateness = if replay.moment.rules == RULES { 0 } else { (MAX_LATE_SECONDS * self.rate()) as u64 };
        let last = replay.last_tick.unwrap_or(replay.moment.scene.ticks + lateness);
        self.host.exit.is_some()
            || self.world().time.tick >= last
            || replay.is_last_tick(self.world().time.tick)
    }

    /// Continues loading a saved moment, if there is one, until `must_pause` returns true. Returns whether the scene is
    /// ready.
    pub(crate) fn continue_loading(&mut self, mut must_pause: impl FnMut() -> bool) -> bool {
        while let Some(replay) = &self.host.saving.replay {
            if self.has_replay_ended(replay) {
                self.end_replay();
            } else if must_pause() {
                return false;
            } else {
                let tick = self.world().time.tick + 1;
                let output = self.take_output();
                let events = self.host.saving.replay.as_mut().map(|replay| replay.events_at(tick));
                self.run_tick(&events.unwrap_or_default(), None);
                self.host.services.set_output(output);
            }
        }
        true
    }

    fn end_replay(&mut self) {
        let Some(replay) = self.host.saving.replay.take() else { return };
        let Plan::Undecided { may_use_own_files } = self.start.plan() else { return self.finish_load() };
        let moment = &*replay.moment;
        let tick = self.world().time.tick;
        let arrival =
            replay.at_checkpoint.filter(|arrival| arrival.has_saved_state && self.fault().is_none());
        let is_exact =
            arrival.is_some_and(|it| Some(it.hash) == moment.checkpoint.and_then(|saved| saved.hash));
        let has_other_files = || {
            moment.scene.edits().next().is_some()
                || !self.files.with(&moment.files).since(&self.files).is_empty()
        };
        match (self.trial, arrival) {
            (Trial::CurrentFiles, _) if !is_exact && may_use_own_files && has_other_files() => {
                self.begin_trial(self.start.clone(), Trial::OwnFiles(arrival.map(|arrival| (arrival, tick))))
            }
            (Trial::OwnFiles(Some((current, tick))), own)
                if !is_exact && own.is_none_or(|it| it.hash == current.hash) =>
            {
                self.accept_replay(moment, tick, false);
                self.begin_trial(self.start.clone(), Trial::CurrentFiles);
            }
            (trial, Some(_)) => {
                self.accept_replay(moment, tick, matches!(trial, Trial::OwnFiles(_)));
                self.finish_load();
            }
            (_, None) => self.start_afresh(moment),
        }
    }

    fn accept_replay(&mut self, moment: &Moment, tick: u64, own_files: bool) {
        let Start { scene, seed, rate, .. } = &moment.scene.start;
        let plan = Plan::Resume { tick, own_files, game_rate: self.start.rate };
        self.start = Start { scene: scene.clone(), seed: *seed, rate: *rate, ..self.start.clone() };
        set_plan(&mut self.start, plan, Some(moment));
        if let Some(file) = self.old_file().filter(|_| own_files && self.setup.has_tools) {
            let problem =
                format!("this moment was saved with another {file}, so its scene finishes on the old files");
            self.host.services.warn(Problem::new(problem).advise("F5 replays it with today's."));
        }
    }

    fn start_afresh(&mut self, moment: &Moment) {
        let why =
            self.fault().map_or("its replay does not come to the saved state".to_owned(), Problem::headline);
        self.host
            .services
            .warn(Problem::new(format!("a saved moment cannot go on, so its scene starts afresh: {why}")));
        let mut start = self.start.clone();
        let plan = plain_plan(&self.start, &self.files);
        set_plan(&mut start, plan, Some(moment));
        self.begin_trial(start, Trial::CurrentFiles);
    }

    /// Applies the settings of the player who loaded the moment to the replayed world.
    fn finish_load(&mut self) {
        leaving::mark_commands_in_progress(&mut self.host.scheduler, &self.host.world);
        let then = self.world().persistent.settings(self.world().fullscreen);
        let next_tick = self.world().time.tick + 1;
        let now = self.start.persistent.settings(self.start.fullscreen);
        for setting in now.into_iter().filter(|setting| !then.contains(setting)) {
            self.host.saving.note(next_tick, &[Event::Setting(setting.clone())]);
            self.lua
                .scope(|| saved_games::apply_setting(&mut self.host, &self.lua, setting))
                .unwrap_or_else(|it| self.host.services.warn(it));
        }
    }

    /// Returns the events for the first tick after a load: the keys that the player holds now, and the event
    /// `"loaded"`.
    pub(super) fn events_after_load(&self) -> Option<Vec<Event>> {
        let load = self.start.load.as_ref().filter(|_| self.own_tick() == 0)?;
        let inputs = self.host.saving.input_changes_after_load(self.start.held).into_iter().map(Event::Input);
        Some(inputs.chain(load.event.clone().map(Event::Loaded)).collect())
    }

    /// Returns the first file that this scene uses from a saved moment and that differs from the current version.
    fn old_file(&self) -> Option<String> {
        self.files().since(&self.files).into_keys().find(|name| self.has_used(name))
    }

    /// After an error in a moment's own files, loads the slot again with the current files. Otherwise the slot would
    /// fail on every load: the patch may be the fix for that error, or may have removed an asset that the old files
    /// need.
    #[cold]
    pub(super) fn reload_without_old_files(&mut self) -> Option<()> {
        let Load { event, titles, .. } = self.start.load.as_ref().filter(|load| load.plan.has_own_files())?;
        let Loaded { slot, .. } = event.as_deref()?;
        let fault = self.fault()?.headline();
        let save = self.host.saving.slots().get(slot)?.as_ref().ok()?;
        self.files
            .scene_file(&save.progress.scene)
            .ok()
            .filter(|_| !self.files().since(&self.files).is_empty())?;
        self.host.exit = Some(Exit::loading(slot.clone(), save, titles.clone(), false));
        let problem =
            format!("the old files of a saved moment stop, so it is loaded again with today's: {fault}");
        self.host.services.warn(Problem::new(problem));
        Some(())
    }

    /// Returns the data from a saved game that the next scene needs.
    pub(super) fn load_for(&self, scene: &str, loaded: Option<&Load>) -> Option<Load> {
        let own = self.start.load.as_ref();
        let is_gone = self.files.scene_file(scene).is_err();
        let old_files =
            own.filter(|load| is_gone && load.plan.has_own_files()).and_then(|load| load.moment.clone());
        if let Some(load) = loaded {
            let plan = if load.moment.is_some() { load.plan } else { Plan::Plain { own_files: is_gone } };
            return Some(Load { plan, moment: load.moment.clone().or(old_files), ..load.clone() });
        }
        // A scene that leaves before its first tick passes the `"loaded"` event on to the next scene.
        let event = own.filter(|_| self.own_tick() == 0).and_then(|load| load.event.clone());
        let plan = Plan::Plain { own_files: is_gone };
        (event.is_some() || old_files.is_some()).then(|| Load {
            event,
            titles: Vec::new(),
            plan,
            moment: old_files,
        })
    }
}
