//! Landing what has been saved in the timeline, and saying what came of it.

use std::time::{Duration, Instant};

use super::difference::{Baseline, Difference, tracked};
use super::landing::{Landing, choose};
use super::notices::Offer;
use super::saves::Saved;
use super::{Command, Mark, Mode, Playtest, Purpose};
use crate::content::{Changes, Files, SETTINGS, Settings};
use crate::script::Reloaded;
use crate::script::objects::reload;
use crate::take::{Position, Take};

/// The time for comparing the ticks right after an edit one by one: when the author waits to see this moment again,
/// and when the game is to go to the first change.
const GLANCE: Duration = Duration::from_millis(6);
const SEARCH: Duration = Duration::from_millis(400);
const SCENE_START: &str = "at the scene's start";

/// Files on their way into the timeline.
pub struct Edit {
    pub saved: Saved,
    /// With none, it is all of today's files.
    pub changes: Option<Changes>,
    /// Where it lands, as a position and in words.
    pub at: Position,
    pub place: String,
    /// The moment to come back to.
    pub aim: Position,
    /// Whether the game goes to just before the first change instead.
    pub goes_to_the_change: bool,
    /// None if there is no world to compare with.
    before: Option<Baseline>,
    /// While today's files are being tried throughout, the take in which each file's edits had their own ticks.
    unflattened: Option<Take>,
    reloaded: Reloaded,
}

impl Edit {
    pub fn new(saved: Saved, changes: Option<Changes>, at: Position, place: &str, aim: Position) -> Edit {
        let (place, before, unflattened, reloaded) = (place.to_owned(), None, None, Reloaded::default());
        Edit { saved, changes, at, place, aim, goes_to_the_change: false, before, unflattened, reloaded }
    }

    pub fn must_stay_in_its_scene(&self) -> bool {
        self.at.scene == self.aim.scene && self.at.tick < self.aim.tick && !self.goes_to_the_change
    }

    /// Whether it lands in the tick that was to come next anyway, so that nothing is played again.
    pub fn is_live(&self) -> bool {
        self.at == self.aim && self.at.tick > 0
    }

    /// Goes on from one that has not got through.
    fn carry_on(&mut self, earlier: Edit) {
        (self.aim, self.before) = (self.aim.max(earlier.aim), earlier.before);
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
        self.saves.poll();
        let starts_over = |saved: &Saved| {
            let is_same_scene = |edit: &Edit| edit.must_stay_in_its_scene() && edit.unflattened.is_none();
            self.edit().is_some_and(is_same_scene)
                && self.landing_of(&self.changes_in(saved)) == Landing::SceneStart
        };
        if self.saves.waiting.as_ref().is_some_and(|saved| !self.is_replaying() || starts_over(saved)) {
            let mut saved = self.saves.waiting.take().expect("there is one");
            saved.add(self.edit().map_or(&[][..], |edit| &edit.saved.names));
            self.land(saved, true);
        }
    }

    /// The saved files that the timeline does not end with.
    fn changes_in(&self, saved: &Saved) -> Changes {
        let mut changes = self.saves.disk.since(&self.history.run().whole_take().files_before(Position::END));
        changes.retain(|name, _| saved.names.contains(name));
        changes
    }

    fn landing_of(&self, changes: &Changes) -> Landing {
        let host = &self.game().host;
        // A scene that ended as it started has not shown all that it needs.
        if host.exit.is_some() {
            Landing::SceneStart
        } else {
            choose(
                changes,
                &reload::reach(&host.assets, &host.objects.modules, changes),
                host.objects.cutscenes.playbacks(),
            )
        }
    }

    /// Lands those of today's files that the timeline has lost with a future, or never had. Returns whether there were any.
    pub(super) fn land_what_is_missing(&mut self) -> bool {
        if self.is_playback()
            || self.saves.checked_at.replace(self.history.rewrites()) == Some(self.history.rewrites())
        {
            return false;
        }
        let saved = Saved {
            names: self.saves.disk.since(self.game().todays_files()).into_keys().collect(),
            at: Instant::now(),
        };
        let is_any = !self.changes_in(&saved).is_empty();
        if is_any {
            self.land(saved, false);
        }
        is_any
    }

    fn land(&mut self, saved: Saved, may_go_back: bool) {
        let (changes, here) = (self.changes_in(&saved), self.history.run().position());
        if changes.is_empty() && self.stop_reason().is_none() {
            return self.notify_of_reload(&saved, "now", "", None);
        }
        if changes.contains_key(SETTINGS) {
            self.follow_keep_setting();
        }
        let (next, first) = (Position { tick: here.tick + 1, ..here }, self.game().start.first_tick());
        let cutscene = |tick: u64| Position { tick: tick.saturating_sub(first), ..here };
        let landing = self.landing_of(&changes);
        let (at, place) = match (landing, self.loop_start()) {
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
        let mut edit = Edit::new(saved, Some(changes), at, place, here.max(at));
        edit.goes_to_the_change = may_go_back && matches!(landing, Landing::FinishedCutscene(_));
        self.start_edit(edit);
    }

    pub(super) fn loop_start(&self) -> Option<Position> {
        Some(self.history.run().whole_take().locate(self.pace.looped.as_ref()?.start))
    }

    /// Lands an edit in the timeline as it is now.
    pub(super) fn start_edit(&mut self, mut edit: Edit) {
        self.withdraw_offers();
        let (mut take, mut from) = (self.history.take_for_edit(edit.at), edit.at);
        if let Some(mut earlier) = self.take_edit() {
            if let Some(unflattened) = earlier.unflattened.take() {
                (take, from) = (unflattened, earlier.at.min(from));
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
            edit.changes.iter().flat_map(Changes::keys).any(|name| then.get(name) != last.get(name))
        };
        if edit.is_live() && self.history.length() > self.history.now() + 1 && is_edited_later() {
            edit.place += ", in place of its later edits";
        }
        let (here, first) =
            (self.history.run().position(), take.tick_of(edit.at).saturating_sub(edit.at.tick.min(1)));
        match &mut edit.before {
            Some(before) => before.from = before.from.min(first),
            None if self.game().host.exit.is_none() => {
                let (end, tracked) = ((self.history.now(), self.game().hash()), tracked(self.game()));
                edit.before = Some(Baseline { reel: self.history.reel(), from: first, end, tracked });
            }
            None => {}
        }
        if edit.at <= here || self.history.has_future() {
            self.note_really_played(&take, edit.at);
        }
        self.replay_edit(edit, take, from);
    }

    /// `take` is the same as the timeline before `from`.
    pub(super) fn replay_edit(&mut self, mut edit: Edit, mut take: Take, from: Position) {
        let (at, first_tick) = (edit.at, Position { tick: 1, ..edit.at });
        let old_files = take.files_before(first_tick);
        take.unplay(from);
        match &edit.changes {
            Some(changes) => take.land(at, changes.clone()),
            None => take.land_all(at, &self.saves.disk),
        }
        let new_files = take.files_before(first_tick);
        let scale =
            if at.tick == 0 { apply_settings(&mut take, at.scene, &old_files, &new_files) } else { 1.0 };
        if scale != 1.0 {
            edit.place += " with the new rate, which changes every tick";
            (edit.aim.tick, edit.before, self.pace.looped) =
                ((edit.aim.tick as f64 * scale).round() as u64, None, None);
        }
        let lets_go_at = self.pace.looped.as_ref().map_or(Position::END, |looped| take.locate(looped.start));
        self.keeper.hold(&mut take, at, lets_go_at);
        self.thumbnails.forget_from(take.tick_of(from));
        self.history.edit(&take, from);
        self.set_out(take.tick_of(edit.aim), Purpose::Edit(Box::new(edit)));
    }

    /// Takes in what reloading in place came to. Returns whether the run can go on as it was going.
    pub(super) fn hear_of_reload(&mut self, reloaded: Reloaded) -> bool {
        let here = self.history.run().position();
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
            self.note_really_played(&before.reel.take, here.scene_start());
        }
        self.replay_from_scene_start(edit);
        false
    }

    /// At a fault that may come from old files beside new ones, replays the scene with today's. Returns whether it does.
    pub(super) fn try_todays_files(&mut self) -> bool {
        let (take, here) = (self.history.run().whole_take(), self.history.run().position());
        let has_had_old_code = take.scenes[here.scene].edits().any(|(tick, _)| tick > 0);
        let is_suspect = !self.old_code().is_empty()
            || (has_had_old_code && self.edit().is_some_and(|it| it.at.tick == 0));
        if !is_suspect || self.edit().is_some_and(|edit| edit.changes.is_none()) {
            return false;
        }
        let saved = Saved { names: self.old_code(), at: Instant::now() };
        let aim = take.locate(self.timeline().now).max(here);
        let mut edit = self.take_edit().map_or_else(|| Edit::new(saved, None, here, "", aim), |edit| *edit);
        (edit.changes, edit.unflattened) = (None, Some(take));
        edit.place = SCENE_START.to_owned();
        self.replay_from_scene_start(edit);
        true
    }

    /// Lands an edit again, at the start of the scene that its replay has come to.
    fn replay_from_scene_start(&mut self, mut edit: Edit) {
        let (take, start) = (self.history.run().whole_take(), self.history.run().position().scene_start());
        edit.at = start;
        if let Some(before) = &mut edit.before {
            before.from = before.from.min(take.tick_of(start));
        }
        self.replay_edit(edit, take, start);
    }

    /// Cuts short a replay that is only looking for the first change, once it has passed one.
    pub(super) fn has_found_the_change(&mut self) -> bool {
        let (run, now) = (self.history.run(), self.history.now());
        let Mode::Replaying { ticks, purpose: Purpose::Edit(edit) } = &mut self.mode else { return false };
        let Some(before) = edit.before.as_ref().filter(|_| edit.goes_to_the_change) else { return false };
        let hashes = run.take.hash_at(run.position()).zip(before.reel.take.hash_at(run.position()));
        let has_passed = hashes.is_some_and(|(new, old)| new != old);
        if has_passed {
            ticks.end = now;
        }
        has_passed
    }

    pub(super) fn tell_of_reload(&mut self, edit: &Edit, news: &str, offer: Option<Offer>) {
        self.notify_of_reload(&edit.saved, &self.place_of(edit), news, offer);
    }

    fn place_of(&self, edit: &Edit) -> String {
        let seconds = |tick: u64| self.history.seconds_at(tick);
        let mut place = edit.place.clone();
        if edit.at.tick > 0 && edit.at < edit.aim {
            place += &format!(" ({:.1} s)", seconds(self.history.run().take.tick_of(edit.at)));
        }
        if edit.at < edit.aim && !edit.goes_to_the_change {
            place += &format!(", replayed to {:.1} s", seconds(self.history.now()));
        }
        place
    }

    /// Says what an edit has changed, now that its replay is over.
    pub(super) fn finish_edit(&mut self, mut edit: Edit) {
        if let Some(Baseline { reel, from, .. }) = &mut edit.before {
            // At a scene's start there is no tick before the edit.
            let same = reel.take.locate(*from);
            if same.tick > 0 {
                reel.snapshots.share(&self.history.snapshots, same);
            }
        }
        let time = if edit.goes_to_the_change { SEARCH } else { GLANCE };
        let compare =
            |before: &Baseline| self.history.aside(|run, reel| before.first_difference(run, reel, time));
        let found =
            edit.before.as_ref().filter(|it| edit.at.tick == 0 || it.from < it.end.0).and_then(compare);
        let mut line = String::new();
        if edit.unflattened.is_some() {
            line += "; it has today's files throughout, since the earlier ones no longer fit";
        }
        match &found {
            Some(Some(Difference { tick, subject })) => {
                let seconds = self.history.seconds_at(*tick);
                line += &format!("; first change at {seconds:.2} s: {} {}", subject.label, subject.how);
                self.history.mark(self.history.run().take.locate(*tick), Mark::Change);
            }
            Some(None) if self.has_unplayed_clips() => line += "; nothing differs so far",
            Some(None) => line += "; nothing differs",
            None => {}
        }
        let offer = self.offer_after(&edit, &mut line);
        self.tell_of_reload(&edit, &line, offer);
        self.tell_of_what_is_left(&edit.reloaded);
        self.history.save();
        match found {
            Some(Some(Difference { tick, .. })) if edit.goes_to_the_change => {
                self.player.forget_input();
                self.replay_to(tick.saturating_sub(1), Purpose::Seek);
            }
            Some(None) if !self.history.has_future() => self.forget_really_played_if_unchanged(),
            _ => {}
        }
    }

    fn offer_after(&mut self, edit: &Edit, line: &mut String) -> Option<Offer> {
        let has_moved =
            |(name, pos): &&(String, [f64; 2])| self.game().find(name).is_some_and(|it| it.pos() != *pos);
        let is_same_moment =
            |before: &&Baseline| before.end.0 == self.history.now() && self.keeper.name.is_none();
        if let Some((name, _)) =
            edit.before.as_ref().filter(is_same_moment).and_then(|it| it.tracked.as_ref()).filter(has_moved)
        {
            let command = Command::Keep(Some(name.as_str().into()));
            return Some(Offer { label: format!("Keep {name} where it went"), command });
        }
        let is_saved = |file: &str| edit.at == edit.aim && edit.saved.names.iter().any(|name| name == file);
        let began = self.history.earlier_showing(is_saved)?;
        let take = &self.history.run().take;
        let (scene, seconds) =
            (&take.scenes[began.scene].start.scene, self.history.seconds_at(take.tick_of(began)));
        *line += &format!("; it played in the scene \"{scene}\" at {seconds:.1} s");
        self.saves.revisit = Some((began, edit.saved.names.clone()));
        Some(Offer { label: "Go there".to_owned(), command: Command::Revisit })
    }

    /// Tells of old code that reloading in place could not reach.
    fn tell_of_what_is_left(&mut self, Reloaded { start_changed, still_held, .. }: &Reloaded) {
        let what = match still_held {
            Some(file) => format!("something still holds what the old {file} made"),
            None if *start_changed => "its start has changed, and has already run".to_owned(),
            None => return,
        };
        let offer = Offer { label: "Replay".to_owned(), command: Command::Replay };
        self.notify_and_offer(format!("{what}: F5 replays the scene"), Some(offer));
    }

    /// The files that this moment has used, and has in another form than today's.
    pub fn old_code(&self) -> Vec<String> {
        // An edit that has landed at a loop's start is in the loop's first tick.
        if self.pace.looped.as_ref().is_some_and(|looped| looped.start == self.history.now()) {
            return Vec::new();
        }
        let names = self.saves.disk.since(self.game().files()).into_keys();
        names
            .filter(|name| {
                !self.is_playback()
                    && (name == SETTINGS
                        || reload::has_used(
                            &self.game().host.assets,
                            &self.game().host.objects.modules,
                            name,
                        ))
            })
            .collect()
    }

    pub(super) fn tell_of_old_code(&mut self) {
        let names = self.old_code();
        if !names.is_empty() && names != self.saves.told_as_old {
            let names = names.join(", ");
            crate::system::terminal::note(&format!(
                "this moment is shown with old code of {names}: F5 replays it with today's"
            ));
        }
        self.saves.told_as_old = names;
    }
}
