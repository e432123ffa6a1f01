//! A playtest's timeline: the take, the world at some position in it, the snapshots, the marks and the take's
//! file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::archive::{self, Archive, StoredTake};
use super::live_input::branches;
use super::seekable::SeekableTake;
use super::snapshots::{BUDGET_BYTES, Snapshots};
use super::tick_timer::TickTimer;
use crate::content::{Changes, Problem};
use crate::game::{Game, Report};
use crate::recording::Run;
use crate::system::Folder;
use crate::take::{Position, Take};
use crate::world::UserInput;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Scene,
    Edit,
    Cutscene,
    /// The first moment that the last edit changed.
    Change,
    Error,
}

/// Ordered by position first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CutsceneStart {
    position: Position,
    /// The file that returns the cutscene, if there is one.
    file: Option<String>,
    /// Whether another cutscene played this one.
    is_nested: bool,
}

pub struct History {
    run: Run,
    pub snapshots: Snapshots,
    /// The marks, except those for cutscenes.
    marks: BTreeSet<(Position, Mark)>,
    cutscene_starts: BTreeSet<CutsceneStart>,
    archive: Archive,
    /// The take as it was when one of its scenes ended earlier or later than recorded.
    /// Another edit may undo that.
    untrimmed_take: Option<Take>,
    /// Whether the file holds ticks that were played for the first time, and that no other file has.
    is_original: bool,
    /// A tick or a scene's start that has not been played to its end yet, because it failed or the scene was
    /// restarted. Playing it writes its saved games.
    pub unfinished: Option<Position>,
    /// The number of ticks that have had input from the player.
    input_count: u64,
    /// Increases whenever the world is rewound or the timeline is changed.
    rewrite_count: u64,
    /// Increases whenever the timeline is changed.
    pub change_count: u64,
    /// Increases whenever files change in a way that leaves the timeline as it was.
    pub text_change_count: u64,
    /// For each file that has been edited since the last live tick, where its earliest edit landed.
    pub recent_edits: BTreeMap<String, Position>,
    /// Whether a script may have read its own line numbers, so that moving its lines could change the past.
    pub has_seen_lines: bool,
    last_tick_time: Duration,
    tick_timer: TickTimer,
}

impl History {
    pub fn new(mut run: Run, folder: &Folder, record: Option<PathBuf>) -> History {
        run.records_hashes = true;
        let archive = Archive::new(folder, record, run.remaining_ticks() == 0);
        let mut history = History {
            run,
            snapshots: Snapshots::default(),
            marks: BTreeSet::new(),
            cutscene_starts: BTreeSet::new(),
            archive,
            untrimmed_take: None,
            is_original: false,
            unfinished: None,
            input_count: 0,
            rewrite_count: 0,
            change_count: 0,
            text_change_count: 0,
            recent_edits: BTreeMap::new(),
            has_seen_lines: false,
            last_tick_time: Duration::ZERO,
            tick_timer: TickTimer::default(),
        };
        history.mark_take(&history.run.full_take());
        history
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    /// Only for operations that leave the world and the take unchanged.
    pub fn run_mut(&mut self) -> &mut Run {
        &mut self.run
    }

    pub fn game(&self) -> &Game {
        &self.run.game
    }

    /// Whether a take is being played back. Nothing can change such a take.
    pub fn is_playback(&self) -> bool {
        self.run.is_playback
    }

    /// Fails if a take is being played back, since that take cannot be changed.
    pub fn check_is_live(&self) -> Result<(), Problem> {
        let error = || {
            Problem::new("a take that is being played back cannot be changed")
                .advise("start it with --inputs instead.")
        };
        if self.is_playback() { Err(error()) } else { Ok(()) }
    }

    /// The takes in the game's folder, oldest first.
    pub fn stored_takes(&self) -> Vec<StoredTake> {
        self.path().parent().map(archive::list).unwrap_or_default()
    }

    pub fn position(&self) -> Position {
        self.run.position()
    }

    /// The past and the recorded future together.
    pub fn full_take(&self) -> Take {
        self.run.full_take()
    }

    /// The current tick, counted through the whole take.
    pub fn now(&self) -> u64 {
        self.run.take.ticks()
    }

    pub fn length(&self) -> u64 {
        let furthest = self.run.position().max(self.run.feed.played);
        // A scene that runs past its recorded end does not extend the timeline beyond the playhead.
        let overrun = self
            .untrimmed_take
            .as_ref()
            .filter(|untrimmed_take| untrimmed_take.played.scene == furthest.scene);
        let limit = overrun.map_or(u64::MAX, |untrimmed_take| untrimmed_take.ticks().max(self.now()));
        (self.now() + self.run.remaining_ticks()).min(limit)
    }

    /// Whether there is recorded input still to come.
    pub fn has_future(&self) -> bool {
        self.run.remaining_ticks() > 0
    }

    pub fn rewrite_count(&self) -> u64 {
        self.rewrite_count
    }

    pub fn input_count(&self) -> u64 {
        self.input_count
    }

    /// Each scene's ticks and rate.
    pub fn scenes(&self) -> impl Iterator<Item = (u64, f64)> {
        let Run { take, feed, .. } = &self.run;
        let current = self.run.position().scene;
        let scenes = take.scenes.iter().chain(&feed.later_scenes).enumerate();
        scenes.map(move |(index, it)| {
            (if index == current { it.ticks.max(feed.ticks) } else { it.ticks }, it.start.rate)
        })
    }

    pub fn seconds_at(&self, mut tick: u64) -> f64 {
        let within = |(ticks, rate): (u64, f64)| {
            let part = tick.min(ticks);
            tick -= part;
            part as f64 / rate
        };
        self.scenes().map(within).sum()
    }

    /// The first tick at or after a time, or else the last tick.
    pub fn tick_at(&self, mut seconds: f64) -> u64 {
        let within = |(ticks, rate): (u64, f64)| {
            let part = (((seconds - 1e-9) * rate).ceil() as u64).min(ticks);
            seconds -= part as f64 / rate;
            part
        };
        self.scenes().map(within).sum()
    }

    pub fn marks(&self) -> Vec<(u64, Mark)> {
        let starts =
            self.scenes().scan(0, |start, (ticks, _)| Some(std::mem::replace(start, *start + ticks)));
        let starts: Vec<u64> = starts.collect();
        let cutscenes = self.cutscene_starts.iter().map(|start| (start.position, Mark::Cutscene));
        let marks = cutscenes.chain(self.marks.iter().copied());
        let marks =
            marks.filter_map(|(position, mark)| Some((starts.get(position.scene)? + position.tick, mark)));
        starts.iter().skip(1).map(|start| (*start, Mark::Scene)).chain(marks).collect()
    }

    pub fn mark(&mut self, position: Position, mark: Mark) {
        self.marks.insert((position, mark));
    }

    fn mark_take(&mut self, take: &Take) {
        self.marks.retain(|(_, mark)| *mark == Mark::Error);
        for (index, scene) in take.scenes.iter().enumerate() {
            self.marks.extend(scene.edits().map(|(tick, _)| (Position { scene: index, tick }, Mark::Edit)));
        }
    }

    /// Where a cutscene from a wanted file last began, in a scene before the current scene.
    pub fn earlier_cutscene_start(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Position> {
        let scene_start =
            CutsceneStart { position: self.run.position().scene_start(), file: None, is_nested: false };
        let mut earlier = self.cutscene_starts.range(..scene_start);
        earlier.rfind(|start| start.file.as_deref().is_some_and(&is_wanted)).map(|start| start.position)
    }

    /// Where the last cutscene so far began, or else where the first future cutscene begins.
    pub fn latest_cutscene_start(&self) -> Option<Position> {
        let all = || self.cutscene_starts.iter().filter(|start| !start.is_nested).map(|start| start.position);
        all().rfind(|began| *began <= self.run.position()).or_else(|| all().next())
    }

    /// Runs one tick of this scene.
    /// New input is used only if `is_live`, which means no replay and no recorded future.
    pub fn step(&mut self, is_live: bool, user_inputs: &[UserInput], commands: &[Rc<str>]) -> Report {
        self.is_original |= !self.has_future();
        self.input_count += u64::from(!user_inputs.is_empty() || !commands.is_empty());
        self.untrimmed_take.take_if(|_| !commands.is_empty() || user_inputs.iter().copied().any(branches));
        let next = Position { tick: self.run.tick() + 1, ..self.run.position() };
        let (report, time) =
            self.tick_timer.time(|| match self.unfinished.take_if(|unfinished| *unfinished == next) {
                _ if is_live => self.run.play(user_inputs, commands),
                Some(_) => self.run.retry(),
                None => self.run.step(),
            });
        self.last_tick_time = time;
        report
    }

    /// Whether the world is following input that has not been played since an edit.
    pub fn is_in_unplayed_future(&self) -> bool {
        self.rewrite_count > 0
            && !self.run.is_playback
            && self.has_future()
            && self.run.position() >= self.run.feed.played
    }

    /// Checks whether the scene ends at its recorded tick. If not, returns a message for the author.
    pub fn check_scene_end(&mut self) -> Option<&'static str> {
        let tick = self.run.tick();
        let recorded = self.run.feed.ticks;
        let has_left = self.run.game.has_left();
        let is_early = has_left && tick < recorded;
        if !self.is_in_unplayed_future() || !(is_early || (!has_left && tick >= recorded)) {
            return None;
        }
        if self.untrimmed_take.is_none() {
            self.untrimmed_take = Some(self.run.full_take());
        }
        if is_early {
            return Some("the scene now ends early, without the rest of its input");
        }
        (self.now() >= self.length()).then(|| {
            self.run.discard_feed();
            self.archive.start_over();
            "the scene no longer ends, so the later ones are left out"
        })
    }

    /// The take in which to land an edit at `at`.
    /// Any input that was dropped because a scene's end moved is restored.
    pub fn take_for_edit(&mut self, at: Position) -> Take {
        let mut take = self.run.full_take();
        if let Some(untrimmed_take) =
            self.untrimmed_take.take_if(|untrimmed_take| at <= untrimmed_take.played)
        {
            let first = untrimmed_take.played.scene;
            take.scenes.splice(first.., untrimmed_take.scenes.into_iter().skip(first));
        }
        take
    }

    /// Follows any scene change, records the cutscenes that have begun, and takes a snapshot if one is due.
    pub fn after_tick(&mut self) {
        self.record_cutscene_starts();
        self.has_seen_lines |= self.run.game.has_seen_its_lines();
        if self.run.game.has_left() {
            let began = Instant::now();
            self.run.follow_scene_changes();
            self.snapshots.reset_work();
            self.last_tick_time = began.elapsed();
            self.record_cutscene_starts();
            self.has_seen_lines |= self.run.game.has_seen_its_lines();
        }
        if self.run.is_live() && self.run.game.fault().is_some() {
            self.unfinished = Some(self.run.position());
        }
        self.snapshots.after_tick(&self.run, std::mem::take(&mut self.last_tick_time));
    }

    fn record_cutscene_starts(&mut self) {
        let now = self.run.position();
        let tick = self.run.game.world().time.tick;
        let playbacks = self.run.game.host.objects.cutscenes.playbacks();
        let new = playbacks.iter().rev().take_while(|playback| playback.began == tick);
        self.cutscene_starts.extend(new.map(|playback| CutsceneStart {
            position: now,
            file: playback.file.clone(),
            is_nested: playback.is_inside_another,
        }));
    }

    /// Moves the world to the closest position at or before `tick` that can be reached without simulating.
    pub fn jump_near(&mut self, tick: u64) {
        let take = self.run.full_take();
        let here = self.run.position();
        let target = take.locate(tick);
        let known = target.min(take.played);
        let best = self.snapshots.before(known).map_or(known.scene_start(), |bookmark| bookmark.position);
        if !(best..=target).contains(&here) || self.run.game.host.exit.is_some() {
            self.rewind(&take, target);
        }
    }

    fn rewind(&mut self, take: &Take, position: Position) {
        let began = Instant::now();
        match self.unfinished.take_if(|unfinished| unfinished.tick == 0 && *unfinished == position) {
            Some(start) => self.run.start_scene(take, start.scene, true),
            None => self.snapshots.rewind(&mut self.run, take, position),
        }
        self.snapshots.reset_work();
        self.last_tick_time = if self.run.tick() == 0 { began.elapsed() } else { Duration::ZERO };
        self.rewrite_count += 1;
    }

    /// A copy of the timeline, with few enough snapshots to fit beside those of the timeline after an edit.
    pub fn seekable_copy(&self) -> SeekableTake {
        let mut snapshots = self.snapshots.clone();
        snapshots.evict_to(BUDGET_BYTES / 4, self.run.position(), self.now());
        SeekableTake { take: self.run.full_take(), snapshots }
    }

    /// Lets `work` move the run through this timeline or another, and then restores the run.
    /// Returns `None` if the world cannot be copied.
    pub fn borrow_run<T>(&mut self, work: impl FnOnce(&mut Run, &SeekableTake) -> T) -> Option<T> {
        let here = self.run.bookmark()?;
        let output = self.run.game.take_output();
        let timeline =
            SeekableTake { take: self.run.full_take(), snapshots: std::mem::take(&mut self.snapshots) };
        let has_diverged = self.run.has_diverged;
        let outcome = work(&mut self.run, &timeline);
        self.run.has_diverged = has_diverged;
        self.run.restore(&here);
        self.run.adopt_take(&timeline.take, here.position.scene);
        self.run.game.host.services.set_output(output);
        self.snapshots = timeline.snapshots;
        Some(outcome)
    }

    fn discard_from(&mut self, position: Position) {
        self.change_count += 1;
        self.snapshots.discard_from(position);
        self.cutscene_starts.retain(|start| start.position < position);
        self.marks.retain(|(at, _)| *at < position);
    }

    /// Replaces the timeline with `take`, which must match it before `from`, and moves the world to before
    /// `from`. If that changes what was originally played, the take's file is backed up first.
    pub fn edit(&mut self, take: &Take, from: Position) {
        let here = self.run.position();
        let is_running = self.run.game.host.exit.is_none();
        let is_next = here.scene == from.scene && here.tick + 1 == from.tick;
        // A fix for a fault changes only the tick of that fault, which needs no backup.
        if self.is_original && !(is_next && self.run.remaining_ticks() <= 1) {
            self.save();
            self.archive.back_up();
            self.is_original = false;
        }
        self.archive.start_over();
        self.discard_from(from);
        self.mark_take(take);
        self.snapshots.likely_target = from.tick.checked_sub(1).map(|tick| Position { tick, ..from });
        match self.snapshots.likely_target {
            Some(_) if is_next && is_running => {
                self.run.adopt_take(take, from.scene);
                self.rewrite_count += 1;
            }
            before => self.rewind(take, before.unwrap_or(from)),
        }
    }

    /// Replaces the last version of each file with a text that behaves the same.
    /// All hashes and snapshots stay valid.
    pub fn replace_last_versions(&mut self, changes: &Changes) {
        let mut take = self.run.full_take();
        for take in self.untrimmed_take.iter_mut().chain([&mut take]) {
            take.replace_last_versions(changes);
        }
        self.run.adopt_take(&take, self.run.position().scene);
        self.archive.start_over();
        self.rewrite_count += 1;
        self.text_change_count += 1;
    }

    /// Makes this moment the timeline's end.
    /// Returns the file that holds the discarded future, if that file is complete.
    pub fn branch(&mut self) -> Option<PathBuf> {
        let kept = self.fork();
        self.run.discard_feed();
        self.rewrite_count += 1;
        self.discard_from(Position { tick: self.run.tick() + 1, ..self.run.position() });
        self.is_original = true;
        kept
    }

    /// Ends the take's file, and continues recording in a new file.
    /// Returns the old file's path, if that file is complete.
    pub fn fork(&mut self) -> Option<PathBuf> {
        self.save();
        let kept = self.archive.fork();
        self.is_original = false;
        self.recent_edits.clear();
        self.untrimmed_take = None;
        self.unfinished = None;
        kept
    }

    /// Writes what is new in the take.
    /// Nothing is new while the world replays ticks that the file already holds.
    pub fn save(&mut self) {
        match (self.has_future(), self.archive.ticks()) {
            (true, None) if self.rewrite_count > 0 => self.archive.save(&self.run.full_take()),
            (true, Some(ticks)) if ticks > self.now() => self.archive.postpone_save(),
            _ => self.archive.save(&self.run.take),
        }
    }

    pub fn save_if_due(&mut self) {
        if self.archive.is_due() {
            self.save();
        }
    }

    /// Marks the file as complete.
    pub fn end(&mut self) {
        if self.archive.ticks().is_none_or(|ticks| ticks <= self.now()) {
            self.run.record_hash();
        }
        self.save();
        self.archive.end();
    }

    /// The file that is being recorded.
    pub fn path(&self) -> &Path {
        self.archive.path()
    }

    /// Whether the last write left that file complete.
    pub fn is_recorded(&self) -> bool {
        self.archive.is_complete()
    }

    /// The recording failures that have not been reported yet.
    pub fn take_failures(&mut self) -> Vec<Problem> {
        self.archive.take_failures()
    }
}
