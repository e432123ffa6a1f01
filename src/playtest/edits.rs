//! Landing saved files in the timeline, and replaying from there.

use std::rc::Rc;
use std::time::Instant;

use super::comparison::Baseline;
use super::disk::{DiskFiles, SavedFiles};
use super::history::History;
use super::running::Pacing;
use super::{Mode, Playtest, Purpose, cosmetic, preview};
use crate::content::{Changes, Files, SETTINGS, Settings};
use crate::reload::{Landing, Reloaded, other_files_of_its_module};
use crate::system::terminal;
use crate::take::{Position, Take};
use crate::world::World;
use crate::world::picture::Picture;

const SCENE_START: &str = "at the scene's start";

/// What an edit puts into the timeline.
pub enum EditedFiles {
    Changed(Changes),
    /// All the current files.
    AllCurrent,
    /// All the current files, as an attempt to get past an error.
    /// Holds the take from before the attempt, in which each file's edits still had their own ticks.
    AllCurrentAfterError(Take),
}

/// Where the game goes once an edit has landed.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    SameMoment,
    /// The tick before the first one that the edit changes.
    FirstChange,
}

/// Changed files that are being landed in the timeline.
pub struct Edit {
    pub saved: SavedFiles,
    pub files: EditedFiles,
    /// Where the edit lands. `landing_text` says the same in words.
    pub at: Position,
    pub landing_text: String,
    /// The first position that the edit can change. This is after `at` if the changed code first runs later.
    pub from: Position,
    /// The position that the replay returns to.
    pub return_to: Position,
    pub goal: Goal,
    /// `None` if there is no world to compare with.
    pub baseline: Option<Baseline>,
    /// The world that was on screen when the files were saved, and the files that its scene began with.
    last_shown: Option<(Rc<World>, Files)>,
    pub preview: Option<Rc<Picture>>,
    pub reloaded: Reloaded,
}

impl Edit {
    pub fn new(
        saved: SavedFiles,
        files: EditedFiles,
        at: Position,
        landing_text: &str,
        return_to: Position,
    ) -> Edit {
        Edit {
            saved,
            files,
            at,
            landing_text: landing_text.to_owned(),
            from: at,
            return_to,
            goal: Goal::SameMoment,
            baseline: None,
            last_shown: None,
            preview: None,
            reloaded: Reloaded::default(),
        }
    }

    /// An edit that comes from a command, not from a saved file. The replay returns to the current moment.
    pub fn by_command(
        history: &History,
        what: String,
        files: EditedFiles,
        at: Position,
        landing_text: &str,
    ) -> Edit {
        let saved = SavedFiles { names: vec![what], at: Instant::now() };
        Edit::new(saved, files, at, landing_text, history.position().max(at))
    }

    pub fn must_stay_in_its_scene(&self) -> bool {
        self.at.scene == self.return_to.scene
            && self.at.tick < self.return_to.tick
            && self.goal == Goal::SameMoment
    }

    /// Whether the edit lands in the tick that was to come next anyway, so that nothing is replayed.
    pub fn is_live(&self) -> bool {
        self.at == self.return_to && self.at.tick > 0
    }

    /// When the edit's preview is due, if it has yet to get one.
    pub fn preview_deadline(&self) -> Option<Instant> {
        (self.last_shown.is_some() && self.preview.is_none()).then(|| self.saved.at + preview::DELAY)
    }

    /// Takes over from an earlier edit whose replay did not finish.
    fn inherit_from(&mut self, earlier: Edit) {
        self.return_to = self.return_to.max(earlier.return_to);
        self.baseline = earlier.baseline;
        self.last_shown = earlier.last_shown;
    }
}

/// Applies changed settings to a take: the rate, the seed, full screen and the first scene. A value from the
/// command line stays until the setting itself changes. Returns the number of new ticks per old tick.
fn apply_settings(take: &mut Take, scene: usize, old: &Files, new: &Files) -> f64 {
    let (Ok(old), Ok(new)) = (Settings::read(old), Settings::read(new)) else { return 1.0 };
    let start = &mut take.scenes[scene].start;
    if let Some(seed) = new.seed.filter(|_| scene == 0 && old.seed != new.seed) {
        start.seed = seed;
    }
    if old.fullscreen != new.fullscreen {
        start.fullscreen = new.fullscreen;
    }
    if scene == 0 && old.scene != new.scene {
        start.scene = new.scene;
    }
    let rate = start.rate;
    if old.rate != new.rate {
        take.scenes[scene..].iter_mut().for_each(|scene| scene.set_rate(new.rate));
    }
    take.scenes[scene].start.rate / rate
}

impl Playtest {
    /// A file that is saved during a replay waits for the replay's end, unless it would restart the same
    /// scene anyway.
    pub(super) fn land_saved_files(&mut self) {
        self.disk.poll();
        let starts_over = |saved: &SavedFiles| {
            let is_same_scene = |edit: &Edit| {
                edit.must_stay_in_its_scene() && !matches!(edit.files, EditedFiles::AllCurrentAfterError(_))
            };
            self.mode.edit().is_some_and(is_same_scene)
                && self.history.game().likely_landing(&changes_in(&self.history, &self.disk, saved))
                    == Landing::SceneStart
        };
        if self.disk.pending.as_ref().is_some_and(|saved| !self.is_replaying() || starts_over(saved)) {
            let mut saved = self.disk.pending.take().expect("files are pending");
            saved.add(self.mode.edit().map_or(&[][..], |edit| &edit.saved.names));
            self.land(saved, true);
        }
    }

    /// Lands the current files that the timeline never had, or lost with a discarded future.
    /// Returns whether there were any.
    pub(super) fn land_missing_files(&mut self) -> bool {
        if self.history.is_playback()
            || self.disk.checked_at.replace(self.history.rewrite_count())
                == Some(self.history.rewrite_count())
        {
            return false;
        }
        let saved = SavedFiles {
            names: self.disk.files.since(self.history.game().current_files()).into_keys().collect(),
            at: Instant::now(),
        };
        let has_changes = !changes_in(&self.history, &self.disk, &saved).is_empty();
        if has_changes {
            self.land(saved, false);
        }
        has_changes
    }

    fn land(&mut self, saved: SavedFiles, may_go_back: bool) {
        let mut changes = changes_in(&self.history, &self.disk, &saved);
        let was_cosmetic = land_cosmetic_changes(&mut self.history, &mut changes);
        if changes.is_empty() && self.mode.stop_reason().is_none() && !self.is_replaying() {
            let (landing_text, details) = if was_cosmetic {
                ("only comments, layout or names, with no replay", "; nothing differs")
            } else {
                ("now", "")
            };
            return self.notices.notify_of_reload(&saved, landing_text, details, None);
        }
        let landing = match self.history.run_mut().game.landing(&changes) {
            Ok(landing) => landing,
            Err(problem) => {
                let last = self.history.full_take().files_before(Position::END);
                return self.disk.reject(&changes, &last, problem);
            }
        };
        if changes.contains_key(SETTINGS) {
            self.apply_keep_setting();
        }
        let here = self.history.position();
        // At a stop, the edit lands in the stop's own tick, so that the debugger shows that tick with the change in it.
        let is_stopped_here = here.tick > 0 && self.debugger.stopped_in() == Some(here);
        let next = Position { tick: here.tick + u64::from(!is_stopped_here), ..here };
        let cutscene = |tick: u64| Position {
            tick: tick.saturating_sub(self.history.game().start.first_tick()),
            ..here
        };
        let (at, landing_text) = match (landing, loop_start(&self.history, &self.pacing)) {
            (Landing::SceneStart, _) => (here.scene_start(), SCENE_START),
            (Landing::Cutscene(tick), _) => (cutscene(tick), "at the cutscene's start"),
            (Landing::FinishedCutscene(tick), _) if may_go_back => {
                (cutscene(tick), "at the cutscene's start")
            }
            (Landing::Now, Some(start)) if start <= here => {
                (Position { tick: start.tick + 1, ..start }, "at the loop's start")
            }
            (Landing::Now, _) => (next, "now"),
            (Landing::NextPlay | Landing::FinishedCutscene(_), _) => {
                (next, "for the next time that it plays")
            }
        };
        let undone = position_undone_by(&self.history, &changes).filter(|undone| *undone < at);
        let return_to = if undone.is_some() { here } else { here.max(at) };
        let (at, landing_text) =
            undone.map_or((at, landing_text), |undone| (undone, "where the edit that it undoes had landed"));
        add_moved_modules(&self.history, &self.disk, &mut changes, at);
        for name in changes.keys() {
            self.history
                .recent_edits
                .entry(name.clone())
                .and_modify(|first| *first = at.min(*first))
                .or_insert(at);
        }
        let from = if landing == Landing::SceneStart && undone.is_none() {
            first_affected_position(&self.history, &changes)
        } else {
            at
        };
        let goes_back = may_go_back && matches!(landing, Landing::FinishedCutscene(_));
        let goal = if goes_back { Goal::FirstChange } else { Goal::SameMoment };
        self.start_edit(Edit {
            from,
            goal,
            ..Edit::new(saved, EditedFiles::Changed(changes), at, landing_text, return_to)
        });
    }

    /// Lands an edit in the current timeline.
    pub(super) fn start_edit(&mut self, mut edit: Edit) {
        self.notices.clear_offers();
        let mut take = self.history.take_for_edit(edit.from);
        let mut from = edit.from;
        if let Some(mut earlier) = self.take_edit() {
            if let EditedFiles::AllCurrentAfterError(before) =
                std::mem::replace(&mut earlier.files, EditedFiles::AllCurrent)
            {
                take = before;
                from = earlier.at.min(from);
            }
            edit.inherit_from(*earlier);
        }
        match take.scenes.get_mut(edit.return_to.scene) {
            Some(scene) if edit.at < edit.return_to => scene.ticks = scene.ticks.max(edit.return_to.tick),
            Some(_) => {}
            None => edit.return_to = take.locate(self.history.now()),
        }
        let is_edited_later = || {
            let then = take.files_before(edit.at);
            let last = take.files_before(Position::END);
            matches!(&edit.files, EditedFiles::Changed(changes) if changes.keys().any(|name| then.get(name) != last.get(name)))
        };
        if edit.is_live() && self.history.length() > self.history.now() + 1 && is_edited_later() {
            edit.landing_text += ", in place of its later edits";
        }
        capture_baseline(&self.history, &mut edit, &take);
        if edit.from <= self.history.position() || self.history.has_future() {
            self.keep.remember_original_take(&take, edit.from);
        }
        self.replay_edit(edit, take, from);
    }

    /// `take` must match the timeline before `from`.
    pub(super) fn replay_edit(&mut self, mut edit: Edit, mut take: Take, from: Position) {
        let at = edit.at;
        let first_tick = Position { tick: 1, ..edit.at };
        let old_files = take.files_before(first_tick);
        take.mark_unplayed(from);
        match &edit.files {
            EditedFiles::Changed(changes) => take.land(at, changes.clone()),
            EditedFiles::AllCurrent | EditedFiles::AllCurrentAfterError(_) => {
                take.land_all(at, &self.disk.files)
            }
        }
        let new_files = take.files_before(first_tick);
        let scale =
            if at.tick == 0 { apply_settings(&mut take, at.scene, &old_files, &new_files) } else { 1.0 };
        if scale != 1.0 {
            edit.landing_text += " with the new rate, which changes every tick";
            edit.return_to.tick = (edit.return_to.tick as f64 * scale).round() as u64;
            edit.baseline = None;
            self.pacing.loop_range = None;
        }
        let keep_until =
            self.pacing.loop_range.as_ref().map_or(Position::END, |loop_range| take.locate(loop_range.start));
        self.keep.apply_to(&mut take, edit.from, keep_until);
        self.thumbnails.discard_from(take.tick_of(from));
        self.history.edit(&take, from);
        self.begin_replay(take.tick_of(edit.return_to), Purpose::Edit(Box::new(edit)));
    }

    /// Handles the result of reloading in place. Returns whether the run can continue uninterrupted.
    pub(super) fn handle_reload(&mut self, reloaded: Reloaded) -> bool {
        let here = self.history.position();
        let Mode::Replaying { purpose: Purpose::Edit(edit), .. } = &mut self.mode else { return true };
        if edit.at != here {
            return true;
        }
        if !reloaded.needs_replay {
            edit.reloaded = reloaded;
            return true;
        }
        let mut edit = *self.take_edit().expect("an edit is being replayed");
        // The run had advanced by a tick only to land the edit.
        edit.return_to.tick -= u64::from(edit.return_to == here);
        edit.landing_text = SCENE_START.to_owned();
        if let Some(baseline) = &edit.baseline {
            self.keep.remember_original_take(&baseline.timeline.take, here.scene_start());
        }
        self.replay_from_scene_start(edit);
        false
    }

    /// If a fault may come from mixing old and new files, replays the scene with the current files.
    /// Returns whether it does so.
    pub(super) fn retry_with_current_files(&mut self) -> bool {
        let take = self.history.full_take();
        let here = self.history.position();
        let has_had_old_code = take.scenes[here.scene].edits().any(|(tick, _)| tick > 0);
        let is_suspect = !self.old_code().is_empty()
            || (has_had_old_code && self.mode.edit().is_some_and(|it| it.at.tick == 0));
        if !is_suspect || self.mode.edit().is_some_and(|edit| !matches!(edit.files, EditedFiles::Changed(_)))
        {
            return false;
        }
        let saved = SavedFiles { names: self.old_code(), at: Instant::now() };
        let return_to = take.locate(self.timeline().now).max(here);
        let mut edit = self
            .take_edit()
            .map_or_else(|| Edit::new(saved, EditedFiles::AllCurrent, here, "", return_to), |edit| *edit);
        edit.files = EditedFiles::AllCurrentAfterError(take);
        edit.landing_text = SCENE_START.to_owned();
        self.replay_from_scene_start(edit);
        true
    }

    /// Lands an edit again, at the start of the scene that its replay has reached.
    fn replay_from_scene_start(&mut self, mut edit: Edit) {
        let take = self.history.full_take();
        let start = self.history.position().scene_start();
        edit.at = start;
        edit.from = start;
        if let Some(baseline) = &mut edit.baseline {
            baseline.from = baseline.from.min(take.tick_of(start));
        }
        self.replay_edit(edit, take, start);
    }
}

/// The saved files that differ from their last versions in the timeline.
fn changes_in(history: &History, disk: &DiskFiles, saved: &SavedFiles) -> Changes {
    let mut changes = disk.files.since(&history.full_take().files_before(Position::END));
    changes.retain(|name, _| saved.names.contains(name));
    changes
}

/// Writes the cosmetic changes into the take's past, and removes them from `changes`.
/// Returns whether any of them was to a script that the game already had.
fn land_cosmetic_changes(history: &mut History, changes: &mut Changes) -> bool {
    if history.has_seen_lines {
        return false;
    }
    let take = history.full_take();
    let cosmetic_changes = cosmetic::extract_cosmetic(&take, changes);
    let last = take.files_before(Position::END);
    let is_any_known = cosmetic_changes.keys().any(|name| last.text(name).is_ok());
    if !cosmetic_changes.is_empty() {
        history.replace_last_versions(&cosmetic_changes);
    }
    is_any_known
}

/// If the changes undo edits after which nothing new has been played, returns where the first of those edits
/// landed.
fn position_undone_by(history: &History, changes: &Changes) -> Option<Position> {
    let take = history.full_take();
    let undone = changes.iter().filter_map(|(name, file)| {
        history.recent_edits.get(name).copied().filter(|at| take.files_before(*at).get(name) == *file)
    });
    undone.min()
}

/// If a changed module was in another file at `at`, adds that other file to `changes`, so that the move lands
/// too.
fn add_moved_modules(history: &History, disk: &DiskFiles, changes: &mut Changes, at: Position) {
    let then = history.run().take.files_before(at);
    let others = changes.keys().flat_map(|name| other_files_of_its_module(&then, name)).collect::<Vec<_>>();
    let current = disk.files.since(&then);
    changes
        .extend(others.into_iter().filter_map(|name| current.get(&name).cloned().map(|file| (name, file))));
}

/// The first position at which the current scene could have differed, had it started with the changes.
fn first_affected_position(history: &History, changes: &Changes) -> Position {
    let here = history.position();
    let mut edits = history.run().take.scenes[here.scene].edits();
    // The world knows when a function first ran only for the last version of each file.
    let has_had_versions =
        edits.any(|(tick, edit)| tick > 0 && edit.keys().any(|name| changes.contains_key(name)));
    Position { tick: if has_had_versions { 0 } else { history.game().first_affected_tick(changes) }, ..here }
}

fn loop_start(history: &History, pacing: &Pacing) -> Option<Position> {
    Some(history.full_take().locate(pacing.loop_range.as_ref()?.start))
}

/// Stores the parts of the current timeline that the edit's comparison and preview need.
fn capture_baseline(history: &History, edit: &mut Edit, take: &Take) {
    let game = history.game();
    let here = history.position();
    let from = take.tick_of(edit.from).saturating_sub(edit.from.tick.min(1));
    match &mut edit.baseline {
        Some(baseline) => baseline.from = baseline.from.min(from),
        None if game.host.exit.is_none() => {
            let positions =
                game.entities().filter_map(|it| Some((it.name()?.to_owned(), it.pos()))).collect();
            let timeline = history.seekable_copy();
            let end = history.now();
            edit.baseline = Some(Baseline { timeline, from, end, hash: game.hash(), positions });
            if edit.at == here.scene_start() && edit.from <= here && game.world().moves.can_be_copied() {
                let files = take.files_before(Position { tick: 1, ..here });
                edit.last_shown = Some((Rc::new(game.world().clone()), files));
            }
        }
        None => {}
    }
}

/// Builds the preview of the edit that is being replayed, once the replay has taken long enough.
pub fn update_preview(history: &History, mode: &mut Mode) {
    let Mode::Replaying { purpose: Purpose::Edit(edit), .. } = mode else { return };
    let is_due = edit.preview_deadline().is_some_and(|deadline| Instant::now() >= deadline);
    let Some((present, old_files)) = edit.last_shown.as_ref().filter(|_| is_due) else { return };
    let run = history.run();
    let new_files = run.take.files_before(Position { tick: 1, ..edit.at });
    let [old, new] = [old_files.clone(), new_files].map(|files| run.game.at_time_zero(files));
    edit.preview = Some(Rc::new(preview::preview(present, old.world(), new.world())));
    let milliseconds = edit.saved.at.elapsed().as_millis();
    terminal::note(&format!(
        "previewing {} after {milliseconds} ms, while the scene replays",
        edit.saved.summary()
    ));
}

/// Ends a replay that only looks for the first change, once it has passed a change. Returns whether it has.
pub fn stop_replay_at_first_change(history: &History, mode: &mut Mode) -> bool {
    let run = history.run();
    let now = history.now();
    let Mode::Replaying { ticks, purpose: Purpose::Edit(edit) } = mode else { return false };
    let Some(baseline) = edit.baseline.as_ref().filter(|_| edit.goal == Goal::FirstChange) else {
        return false;
    };
    let hashes = run.take.hash_at(run.position()).zip(baseline.timeline.take.hash_at(run.position()));
    let has_passed = hashes.is_some_and(|(new, old)| new != old);
    if has_passed {
        ticks.end = now;
    }
    has_passed
}
