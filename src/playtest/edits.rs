//! Landing what has been saved in the timeline, and replaying from there.

use std::rc::Rc;
use std::time::Instant;

use super::comparison::Baseline;
use super::disk::DiskFiles;
use super::disk::SavedFiles;
use super::history::History;
use super::running::Pace;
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
    These(Changes),
    /// All of today's files.
    Todays,
    /// The same, on trial after an error. With the take in which each file's edits still had their own ticks.
    TodaysAfterError(Take),
}

/// Where the game goes once an edit has landed.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    SameMoment,
    /// The tick before the first one that the edit changes.
    FirstChange,
}

/// Files on their way into the timeline.
pub struct Edit {
    pub saved: SavedFiles,
    pub files: EditedFiles,
    /// Where it lands, as a position and in words.
    pub at: Position,
    pub place: String,
    /// The first position that it can change. It is after `at` if the changed code first runs later.
    pub from: Position,
    /// The moment to come back to.
    pub aim: Position,
    pub goal: Goal,
    /// None if there is no world to compare with.
    pub before: Option<Baseline>,
    /// The world that was on screen when the files were saved, and the files that its scene began with.
    last_shown: Option<(Rc<World>, Files)>,
    pub preview: Option<Rc<Picture>>,
    pub reloaded: Reloaded,
}

impl Edit {
    pub fn new(saved: SavedFiles, files: EditedFiles, at: Position, place: &str, aim: Position) -> Edit {
        Edit {
            saved,
            files,
            at,
            place: place.to_owned(),
            from: at,
            aim,
            goal: Goal::SameMoment,
            before: None,
            last_shown: None,
            preview: None,
            reloaded: Reloaded::default(),
        }
    }

    /// An edit that a command has made, and no save. It comes back to the present moment.
    pub fn by_command(
        history: &History,
        what: String,
        files: EditedFiles,
        at: Position,
        place: &str,
    ) -> Edit {
        let saved = SavedFiles { names: vec![what], at: Instant::now() };
        Edit::new(saved, files, at, place, history.position().max(at))
    }

    pub fn must_stay_in_its_scene(&self) -> bool {
        self.at.scene == self.aim.scene && self.at.tick < self.aim.tick && self.goal == Goal::SameMoment
    }

    /// Whether it lands in the tick that was to come next anyway, so that nothing is played again.
    pub fn is_live(&self) -> bool {
        self.at == self.aim && self.at.tick > 0
    }

    /// When its preview is due, if it is still to get one.
    pub fn preview_deadline(&self) -> Option<Instant> {
        (self.last_shown.is_some() && self.preview.is_none()).then(|| self.saved.at + preview::DELAY)
    }

    /// Goes on from one that has not got through.
    fn carry_on(&mut self, earlier: Edit) {
        self.aim = self.aim.max(earlier.aim);
        self.before = earlier.before;
        self.last_shown = earlier.last_shown;
    }
}

/// Gives a take the rate, the seed and the first scene of changed settings. What the command line said stays until
/// the setting itself is changed. Returns how many new ticks there are for each old one.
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
    /// A save in the middle of a replay waits for its end, unless it would start the same scene over anyway.
    pub(super) fn land_saves(&mut self) {
        self.disk.poll();
        let starts_over = |saved: &SavedFiles| {
            let is_same_scene = |edit: &Edit| {
                edit.must_stay_in_its_scene() && !matches!(edit.files, EditedFiles::TodaysAfterError(_))
            };
            self.mode.edit().is_some_and(is_same_scene)
                && self.history.game().likely_landing(&changes_in(&self.history, &self.disk, saved))
                    == Landing::SceneStart
        };
        if self.disk.waiting.as_ref().is_some_and(|saved| !self.is_replaying() || starts_over(saved)) {
            let mut saved = self.disk.waiting.take().expect("there is one");
            saved.add(self.mode.edit().map_or(&[][..], |edit| &edit.saved.names));
            self.land(saved, true);
        }
    }

    /// Lands those of today's files that the timeline has lost with a future, or never had. Returns whether there were any.
    pub(super) fn land_what_is_missing(&mut self) -> bool {
        if self.history.is_playback()
            || self.disk.checked_at.replace(self.history.rewrites()) == Some(self.history.rewrites())
        {
            return false;
        }
        let saved = SavedFiles {
            names: self.disk.files.since(self.history.game().current_files()).into_keys().collect(),
            at: Instant::now(),
        };
        let is_any = !changes_in(&self.history, &self.disk, &saved).is_empty();
        if is_any {
            self.land(saved, false);
        }
        is_any
    }

    fn land(&mut self, saved: SavedFiles, may_go_back: bool) {
        let mut changes = changes_in(&self.history, &self.disk, &saved);
        let was_cosmetic = land_in_the_past(&mut self.history, &mut changes);
        if changes.is_empty() && self.mode.stop_reason().is_none() && !self.is_replaying() {
            let (place, news) = if was_cosmetic {
                ("only comments, layout or names, with no replay", "; nothing differs")
            } else {
                ("now", "")
            };
            return self.notices.notify_of_reload(&saved, place, news, None);
        }
        let landing = match self.history.run_mut().game.landing(&changes) {
            Ok(landing) => landing,
            Err(problem) => {
                let last = self.history.whole_take().files_before(Position::END);
                return self.disk.refuse(&changes, &last, problem);
            }
        };
        if changes.contains_key(SETTINGS) {
            self.follow_keep_setting();
        }
        let here = self.history.position();
        let next = Position { tick: here.tick + 1, ..here };
        let cutscene = |tick: u64| Position {
            tick: tick.saturating_sub(self.history.game().start.first_tick()),
            ..here
        };
        let (at, place) = match (landing, loop_start(&self.history, &self.pace)) {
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
        let aim = if undone.is_some() { here } else { here.max(at) };
        let (at, place) =
            undone.map_or((at, place), |undone| (undone, "where the edit that it undoes had landed"));
        add_files_that_were_moved(&self.history, &self.disk, &mut changes, at);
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
        self.start_edit(Edit { from, goal, ..Edit::new(saved, EditedFiles::These(changes), at, place, aim) });
    }

    /// Lands an edit in the timeline as it is now.
    pub(super) fn start_edit(&mut self, mut edit: Edit) {
        self.notices.withdraw_offers();
        let mut take = self.history.take_for_edit(edit.from);
        let mut from = edit.from;
        if let Some(mut earlier) = self.take_edit() {
            if let EditedFiles::TodaysAfterError(before) =
                std::mem::replace(&mut earlier.files, EditedFiles::Todays)
            {
                take = before;
                from = earlier.at.min(from);
            }
            edit.carry_on(*earlier);
        }
        match take.scenes.get_mut(edit.aim.scene) {
            Some(scene) if edit.at < edit.aim => scene.ticks = scene.ticks.max(edit.aim.tick),
            Some(_) => {}
            None => edit.aim = take.locate(self.history.now()),
        }
        let is_edited_later = || {
            let (then, last) = (take.files_before(edit.at), take.files_before(Position::END));
            matches!(&edit.files, EditedFiles::These(changes) if changes.keys().any(|name| then.get(name) != last.get(name)))
        };
        if edit.is_live() && self.history.length() > self.history.now() + 1 && is_edited_later() {
            edit.place += ", in place of its later edits";
        }
        note_world_before(&self.history, &mut edit, &take);
        if edit.from <= self.history.position() || self.history.has_future() {
            self.keeper.note_really_played(&take, edit.from);
        }
        self.replay_edit(edit, take, from);
    }

    /// `take` is the same as the timeline before `from`.
    pub(super) fn replay_edit(&mut self, mut edit: Edit, mut take: Take, from: Position) {
        let (at, first_tick) = (edit.at, Position { tick: 1, ..edit.at });
        let old_files = take.files_before(first_tick);
        take.unplay(from);
        match &edit.files {
            EditedFiles::These(changes) => take.land(at, changes.clone()),
            EditedFiles::Todays | EditedFiles::TodaysAfterError(_) => take.land_all(at, &self.disk.files),
        }
        let new_files = take.files_before(first_tick);
        let scale =
            if at.tick == 0 { apply_settings(&mut take, at.scene, &old_files, &new_files) } else { 1.0 };
        if scale != 1.0 {
            edit.place += " with the new rate, which changes every tick";
            edit.aim.tick = (edit.aim.tick as f64 * scale).round() as u64;
            edit.before = None;
            self.pace.looped = None;
        }
        let lets_go_at = self.pace.looped.as_ref().map_or(Position::END, |looped| take.locate(looped.start));
        self.keeper.hold(&mut take, edit.from, lets_go_at);
        self.thumbnails.forget_from(take.tick_of(from));
        self.history.edit(&take, from);
        self.set_out(take.tick_of(edit.aim), Purpose::Edit(Box::new(edit)));
    }

    /// Takes in what reloading in place came to. Returns whether the run can go on as it was going.
    pub(super) fn hear_of_reload(&mut self, reloaded: Reloaded) -> bool {
        let here = self.history.position();
        let Mode::Replaying { purpose: Purpose::Edit(edit), .. } = &mut self.mode else { return true };
        if edit.at != here {
            return true;
        }
        if !reloaded.needs_replay {
            edit.reloaded = reloaded;
            return true;
        }
        let mut edit = *self.take_edit().expect("there is one");
        // It had gone a tick on only to land.
        edit.aim.tick -= u64::from(edit.aim == here);
        edit.place = SCENE_START.to_owned();
        if let Some(before) = &edit.before {
            self.keeper.note_really_played(&before.timeline.take, here.scene_start());
        }
        self.replay_from_scene_start(edit);
        false
    }

    /// At a fault that may come from old files beside new ones, replays the scene with today's. Returns whether it does.
    pub(super) fn try_todays_files(&mut self) -> bool {
        let (take, here) = (self.history.whole_take(), self.history.position());
        let has_had_old_code = take.scenes[here.scene].edits().any(|(tick, _)| tick > 0);
        let is_suspect = !self.old_code().is_empty()
            || (has_had_old_code && self.mode.edit().is_some_and(|it| it.at.tick == 0));
        if !is_suspect || self.mode.edit().is_some_and(|edit| !matches!(edit.files, EditedFiles::These(_))) {
            return false;
        }
        let saved = SavedFiles { names: self.old_code(), at: Instant::now() };
        let aim = take.locate(self.timeline().now).max(here);
        let mut edit = self
            .take_edit()
            .map_or_else(|| Edit::new(saved, EditedFiles::Todays, here, "", aim), |edit| *edit);
        edit.files = EditedFiles::TodaysAfterError(take);
        edit.place = SCENE_START.to_owned();
        self.replay_from_scene_start(edit);
        true
    }

    /// Lands an edit again, at the start of the scene that its replay has come to.
    fn replay_from_scene_start(&mut self, mut edit: Edit) {
        let (take, start) = (self.history.whole_take(), self.history.position().scene_start());
        edit.at = start;
        edit.from = start;
        if let Some(before) = &mut edit.before {
            before.from = before.from.min(take.tick_of(start));
        }
        self.replay_edit(edit, take, start);
    }
}

/// The saved files that the timeline does not end with.
fn changes_in(history: &History, disk: &DiskFiles, saved: &SavedFiles) -> Changes {
    let mut changes = disk.files.since(&history.whole_take().files_before(Position::END));
    changes.retain(|name, _| saved.names.contains(name));
    changes
}

/// Writes the changes that no world can have noticed into the take's past, and takes them out of `changes`.
/// Returns whether any of them was to a script that the game already had.
fn land_in_the_past(history: &mut History, changes: &mut Changes) -> bool {
    if history.has_seen_lines {
        return false;
    }
    let take = history.whole_take();
    let unnoticed = cosmetic::take_unnoticed(&take, changes);
    let last = take.files_before(Position::END);
    let is_any_known = unnoticed.keys().any(|name| last.text(name).is_ok());
    if !unnoticed.is_empty() {
        history.replace_last_versions(&unnoticed);
    }
    is_any_known
}

/// If the changes undo edits since which nothing new has been played, where the first of those landed.
fn position_undone_by(history: &History, changes: &Changes) -> Option<Position> {
    let take = history.whole_take();
    let undone = changes.iter().filter_map(|(name, file)| {
        history.recent_edits.get(name).copied().filter(|at| take.files_before(*at).get(name) == *file)
    });
    undone.min()
}

/// If a changed module was in another file at the position where it lands, it is moved from there on.
fn add_files_that_were_moved(history: &History, disk: &DiskFiles, changes: &mut Changes, at: Position) {
    let then = history.run().take.files_before(at);
    let others = changes.keys().flat_map(|name| other_files_of_its_module(&then, name)).collect::<Vec<_>>();
    let todays = disk.files.since(&then);
    changes.extend(others.into_iter().filter_map(|name| todays.get(&name).cloned().map(|file| (name, file))));
}

/// Up to where the present scene would have gone the same way, had it started with the changes.
fn first_affected_position(history: &History, changes: &Changes) -> Position {
    let here = history.position();
    let mut edits = history.run().take.scenes[here.scene].edits();
    // The world knows only when the functions of the last version have run.
    let has_had_versions =
        edits.any(|(tick, edit)| tick > 0 && edit.keys().any(|name| changes.contains_key(name)));
    Position { tick: if has_had_versions { 0 } else { history.game().first_affected_tick(changes) }, ..here }
}

fn loop_start(history: &History, pace: &Pace) -> Option<Position> {
    Some(history.whole_take().locate(pace.looped.as_ref()?.start))
}

/// Keeps what an edit's comparison and its preview need of the timeline as it is.
fn note_world_before(history: &History, edit: &mut Edit, take: &Take) {
    let (game, here) = (history.game(), history.position());
    let from = take.tick_of(edit.from).saturating_sub(edit.from.tick.min(1));
    match &mut edit.before {
        Some(before) => before.from = before.from.min(from),
        None if game.host.exit.is_none() => {
            let places = game.entities().filter_map(|it| Some((it.name()?.to_owned(), it.pos()))).collect();
            let (timeline, end) = (history.seekable_copy(), history.now());
            edit.before = Some(Baseline { timeline, from, end, hash: game.hash(), places });
            if edit.at == here.scene_start() && edit.from <= here && game.world().moves.can_be_copied() {
                let files = take.files_before(Position { tick: 1, ..here });
                edit.last_shown = Some((Rc::new(game.world().clone()), files));
            }
        }
        None => {}
    }
}

/// Makes the preview of the edit that is being replayed, once that has taken long enough.
pub fn update_preview(history: &mut History, mode: &mut Mode) {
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
        edit.saved.in_words()
    ));
}

/// Cuts short a replay that is only looking for the first change, once it has passed one.
pub fn has_found_the_change(history: &mut History, mode: &mut Mode) -> bool {
    let (run, now) = (history.run(), history.now());
    let Mode::Replaying { ticks, purpose: Purpose::Edit(edit) } = mode else { return false };
    let Some(before) = edit.before.as_ref().filter(|_| edit.goal == Goal::FirstChange) else {
        return false;
    };
    let hashes = run.take.hash_at(run.position()).zip(before.timeline.take.hash_at(run.position()));
    let has_passed = hashes.is_some_and(|(new, old)| new != old);
    if has_passed {
        ticks.end = now;
    }
    has_passed
}
