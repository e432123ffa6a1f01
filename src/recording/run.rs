//! A game that is played and recorded at once, with input from a feed, from a player, or from both.
//!
//! A run records exactly what it passes to the game, so replaying its take always gives the same world.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Feed;
use super::dialogue::PromptTracker;
use crate::content::{BaseFiles, Changes, Files, Problem};
use crate::game::{Game, Report, Setup, Snapshot};
use crate::saves::SaveStore;
use crate::take::{Event, Position, RecordedPath, Scene, Start, Take};
use crate::world::{Held, Input, RULES, UserInput, input};

/// A hash costs as much as tens of ticks.
const SECONDS_PER_RARE_HASH: u64 = 15;

pub struct Run {
    pub game: Game,
    /// What has been played so far.
    pub take: Take,
    /// What has been recorded earlier and is still to be played.
    pub feed: Feed,
    /// Whether a hash is recorded each second.
    pub records_hashes: bool,
    /// Whether such hashes are `SECONDS_PER_RARE_HASH` apart instead.
    pub hashes_rarely: bool,
    /// Whether the run plays a take back, and so checks the world against that take.
    pub is_playback: bool,
    /// Whether that check has found a difference.
    pub has_diverged: bool,
    /// The keys, mouse and stick of the recorded player.
    /// The world's own input state also includes what scripts simulate.
    pub held_input: Held,
    /// The name of an entity whose poses are reported.
    pub watched_entity: Option<Rc<str>>,
    /// If set, dialogue past the feed's end is answered automatically.
    /// The map has the option to pick for a prompt's number.
    pub auto_answers: Option<BTreeMap<u32, u32>>,
    /// The tick of the first pose of the path that an entity is being kept on, and that path.
    kept_path: Option<(u64, Rc<RecordedPath>)>,
    prompts: PromptTracker,
    /// Whether the last tick was played for the first time.
    /// If so, the start of any scene that the tick leads to is live too.
    is_live: bool,
}

/// The state of a run between two ticks, except for its take and its feed.
pub struct Bookmark {
    pub snapshot: Snapshot,
    pub position: Position,
    held_input: Held,
    kept_path: Option<(u64, Rc<RecordedPath>)>,
    prompts: PromptTracker,
}

impl Run {
    /// Starts a game, and a new take of it.
    pub fn new(setup: Setup, base_files: Rc<BaseFiles>, start: Start, mut feed: Feed) -> Run {
        let mut take =
            Take { base_files: base_files.clone(), rules: RULES, scenes: Vec::new(), played: Position::END };
        let is_live = feed.later_scenes.is_empty();
        let files = open_scene(&mut take, &mut feed, Files::new(base_files), &start);
        let game =
            with_start_writes(&mut take, &setup.store.clone(), is_live, || Game::begin(setup, files, start));
        let mut run = Run {
            game,
            take,
            feed,
            records_hashes: false,
            hashes_rarely: false,
            is_playback: false,
            has_diverged: false,
            held_input: Held::default(),
            watched_entity: None,
            auto_answers: None,
            kept_path: None,
            prompts: PromptTracker::default(),
            is_live,
        };
        run.finish_entering();
        run
    }

    /// Plays a take back exactly as it was recorded.
    pub fn play_back(setup: Setup, take: &Take) -> Run {
        let mut run =
            Run::new(setup, take.base_files.clone(), take.scenes[0].start.clone(), Feed::of(take, 0));
        run.take.rules = take.rules;
        run.is_playback = true;
        run
    }

    /// Prepares a scene that has just been started for its first tick.
    /// Returns false if time runs out first, which can happen while a saved moment is being loaded.
    pub fn enter_scene(&mut self, is_out_of_time: impl Fn() -> bool) -> bool {
        let store = self.game.setup.store.clone();
        let is_ready = with_start_writes(&mut self.take, &store, self.is_live, || {
            self.game.continue_loading(is_out_of_time)
        });
        if is_ready {
            self.scene().start = self.game.start.clone();
            self.held_input = self.game.start.held;
            self.kept_path = None;
            self.prompts = PromptTracker::default();
            self.prompts.update(&self.game, &mut self.feed);
        }
        is_ready
    }

    fn finish_entering(&mut self) {
        let now = self.game.setup.clock.unwrap_or(|| 0.0);
        let mut reported = now();
        while !self.enter_scene(|| now() >= reported + 1.0) {
            (self.game.setup.on_loading)(self.game.load_progress().unwrap_or(1.0));
            reported = now();
        }
    }

    /// Whether the last tick, or the scene's start, was played for the first time.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// The tick of the current scene.
    pub fn tick(&self) -> u64 {
        self.game.own_tick()
    }

    pub fn position(&self) -> Position {
        Position { scene: self.take.scenes.len() - 1, tick: self.tick() }
    }

    fn scene(&mut self) -> &mut Scene {
        self.take.scenes.last_mut().expect("a run has a scene")
    }

    pub fn record_hash(&mut self) {
        let tick = self.tick();
        if self.game.fault().is_none() && tick > 0 && self.take.hash_at(self.position()).is_none() {
            let hash = self.game.hash();
            self.scene().events.push((tick, Event::Hash(hash)));
        }
    }

    fn ticks_per_hash(&self) -> u64 {
        self.game.ticks_per_second() * if self.hashes_rarely { SECONDS_PER_RARE_HASH } else { 1 }
    }

    /// Runs one tick of this scene, with the feed's events and with new user inputs and commands.
    /// Past the feed's end the tick is live, so it may write saved games.
    pub fn play(&mut self, user_inputs: &[UserInput], commands: &[Rc<str>]) -> Report {
        self.is_live =
            !self.is_playback && self.tick() >= self.feed.ticks && self.feed.later_scenes.is_empty();
        self.run_tick(user_inputs, commands)
    }

    /// Runs a recorded tick that has never been played to its end.
    /// Such a tick is live too, so it may write saved games.
    pub fn retry(&mut self) -> Report {
        self.is_live = !self.is_playback;
        self.run_tick(&[], &[])
    }

    /// Runs one tick of this scene for a replay or a forecast. The tick has no side effects outside the run.
    pub fn step(&mut self) -> Report {
        self.is_live = false;
        self.run_tick(&[], &[])
    }

    fn run_tick(&mut self, user_inputs: &[UserInput], commands: &[Rc<str>]) -> Report {
        let tick = self.tick() + 1;
        if self.feed.start_matching_answers(tick) {
            self.prompts.match_open(&self.game, &mut self.feed);
        }
        let mut edit = None::<Changes>;
        let mut inputs = Vec::new();
        let mut code = Vec::new();
        let mut expected_hash = None;
        let mut refusals = Vec::new();
        while let Some((_, event)) = self.feed.pop_due(tick) {
            match &event {
                Event::Input(input) => inputs.push(*input),
                Event::Answer(it) => inputs.push(Input::Answer { prompt: it.prompt, option: it.option }),
                Event::Command(command) => code.push(command.clone()),
                Event::Hash(hash) => expected_hash = Some(*hash),
                Event::Edit(changes) => edit.get_or_insert_default().extend((**changes).clone()),
                Event::Refusal(refusal) => refusals.push(refusal.clone()),
                Event::Keep(path) => self.kept_path = Some((tick, path.clone())),
                Event::Setting(_) | Event::Loaded(_) => {}
            }
            if matches!(event, Event::Edit(_) | Event::Keep(_)) {
                self.scene().events.push((tick, event));
            }
        }
        inputs.iter().for_each(|input| self.held_input.apply(input));
        inputs.extend(self.prompts.due(tick));
        inputs.extend(
            user_inputs.iter().flat_map(|user_input| {
                input::interpret(self.game.world(), *user_input, &mut self.held_input)
            }),
        );
        if let Some(picks) =
            self.auto_answers.as_ref().filter(|_| tick > self.feed.ticks && self.feed.later_scenes.is_empty())
        {
            inputs.extend(self.game.world().cues.likely_answer(&self.game.world().time, picks));
        }
        code.extend_from_slice(commands);
        self.record(tick, &mut inputs, &code);

        let kept = self.kept_path.as_ref().and_then(|(first, path)| {
            let pose = (*path.poses.get((tick - first) as usize)?)?;
            Some(Event::Keep(Rc::new(RecordedPath { name: path.name.clone(), poses: vec![Some(pose)] })))
        });
        let mut events = Vec::new();
        if !inputs.is_empty() || !code.is_empty() || edit.is_some() || kept.is_some() {
            events.extend(inputs.into_iter().map(Event::Input).chain(code.into_iter().map(Event::Command)));
            events.extend(edit.map(|changes| Event::Edit(changes.into())).into_iter().chain(kept));
        }
        let store = self.game.setup.store.clone();
        let watched_entity = self.watched_entity.as_deref();
        let (report, refusals) =
            store.with_writes(self.is_live, refusals, || self.game.step(&events, watched_entity));
        for refusal in refusals {
            self.scene().events.push((tick, Event::Refusal(refusal)));
        }
        self.prompts.update(&self.game, &mut self.feed);

        match expected_hash {
            Some(hash) => self.scene().events.push((tick, Event::Hash(hash))),
            None if self.feed.is_exact_at(tick) && tick <= self.feed.ticks => {}
            None if self.records_hashes && tick.is_multiple_of(self.ticks_per_hash()) => self.record_hash(),
            None => {}
        }
        if self.is_playback && self.feed.is_exact_at(tick) {
            self.compare_with_take(expected_hash);
        }
        report
    }

    /// Adds a tick to the take. An answer to a prompt that is not open is removed from `inputs`.
    fn record(&mut self, tick: u64, inputs: &mut Vec<Input>, commands: &[Rc<str>]) {
        // Answers go last, as they do when they are matched by text.
        inputs.sort_by_key(|input| matches!(input, Input::Answer { .. }));
        inputs.retain(|input| {
            let event = match *input {
                Input::Answer { prompt, option } => {
                    self.prompts.describe_answer(prompt, option, tick).map(|it| Event::Answer(Box::new(it)))
                }
                input => Some(Event::Input(input)),
            };
            event.map(|event| self.scene().events.push((tick, event))).is_some()
        });
        self.scene().events.extend(commands.iter().map(|code| (tick, Event::Command(code.clone()))));
        self.scene().ticks = tick;
    }

    /// Follows scene changes until a scene is ready for its next tick.
    pub fn follow_scene_changes(&mut self) {
        while self.change_scene() {
            self.finish_entering();
        }
    }

    /// Starts the next scene if the current scene has asked for a change, and returns whether it has.
    /// The caller must then call `enter_scene`.
    pub fn change_scene(&mut self) -> bool {
        let Some(requested) = self.game.next_start() else { return false };
        let start = match (self.feed.next_exact_scene(), self.feed.later_scenes.front()) {
            (Some(recorded), _) => recorded.start.clone(),
            (None, Some(recorded)) => Start { held: recorded.start.held, ..requested },
            (None, None) => requested,
        };
        let files = open_scene(&mut self.take, &mut self.feed, self.game.current_files().clone(), &start);
        let store = self.game.setup.store.clone();
        with_start_writes(&mut self.take, &store, self.is_live, || self.game.change_scene(files, start));
        true
    }

    /// Drops the take's first scenes. Each scene has its own recorded start, so the rest still plays. The
    /// take must have no edits, and the feed must be empty.
    pub fn drop_first_scenes(&mut self, count: usize) {
        self.take.scenes.drain(..count);
    }

    /// Reports, once, that a choice has just begun whose recorded answer matches none of its options.
    pub fn take_unmatched_answer(&mut self) -> Option<Problem> {
        let text = self.prompts.unmatched.take()?;
        let seconds = self.take.seconds();
        Some(Problem::new(format!(
            "the recorded answer {text:?} fits no option of the choice at {seconds:.1} s"
        )))
    }

    /// The number of ticks that are left in the feed.
    pub fn remaining_ticks(&self) -> u64 {
        self.feed.ticks.saturating_sub(self.tick())
            + self.feed.later_scenes.iter().map(|it| it.ticks).sum::<u64>()
    }

    /// What has been played, followed by what is left in the feed.
    pub fn full_take(&self) -> Take {
        let mut take = self.take.clone();
        let now = self.position();
        let waiting = self.prompts.waiting().map(|answer| (now.tick + 1, Event::Answer(Box::new(answer))));
        take.scenes[now.scene].events.extend(waiting.chain(self.feed.remaining_events(now.tick)));
        take.scenes[now.scene].ticks = now.tick.max(self.feed.ticks);
        take.scenes.extend(self.feed.later_scenes.iter().cloned());
        Take { played: now.max(self.feed.played), ..take }
    }

    /// Discards everything that is left in the feed.
    pub fn discard_feed(&mut self) {
        let now = self.position();
        self.feed.discard_after(now);
        self.prompts.clear_answers();
        self.take.end_keep(Position { tick: now.tick + 1, ..now });
        self.kept_path = None;
    }

    /// Returns `None` while a move runs that cannot be copied.
    pub fn bookmark(&self) -> Option<Bookmark> {
        let position = self.position();
        let held_input = self.held_input;
        let kept_path = self.kept_path.clone();
        Some(Bookmark {
            snapshot: self.game.snapshot()?,
            position,
            held_input,
            kept_path,
            prompts: self.prompts.clone(),
        })
    }

    /// Restores the world. The caller must update the take and the feed.
    pub fn restore(&mut self, bookmark: &Bookmark) {
        self.game.restore(&bookmark.snapshot);
        self.held_input = bookmark.held_input;
        self.kept_path = bookmark.kept_path.clone();
        self.prompts = bookmark.prompts.clone();
    }

    /// Continues with `take`, which must match the world's past up to the current tick of `scene`.
    /// The take's files may differ from the world's, but only in code that has not run yet.
    pub fn adopt_take(&mut self, take: &Take, scene: usize) {
        let tick = self.tick();
        self.truncate_before(take, scene);
        self.feed.next_scene();
        let events: Vec<_> = std::iter::from_fn(|| self.feed.pop_due(tick)).collect();
        self.kept_path = events.iter().rev().find_map(|(tick, event)| match event {
            Event::Keep(path) => Some((*tick, path.clone())),
            _ => None,
        });
        self.take.scenes.push(Scene { start: take.scenes[scene].start.clone(), events, ticks: tick });
        self.prompts.clear_answers();
        self.game.swap_files(take.files_before(Position { scene, tick: tick + 1 }));
    }

    /// Restarts one of a take's scenes, with the rest of the take as the feed.
    /// If `is_live`, the start may write saved games.
    pub fn start_scene(&mut self, take: &Take, scene: usize, is_live: bool) {
        self.truncate_before(take, scene);
        let start = take.scenes[scene].start.clone();
        let before = take.files_before(Position { scene, tick: 0 });
        let files = open_scene(&mut self.take, &mut self.feed, before, &start);
        self.is_live = is_live;
        with_start_writes(&mut self.take, &self.game.setup.store.clone(), is_live, || {
            self.game.begin_again(files, start)
        });
        self.finish_entering();
    }

    fn truncate_before(&mut self, take: &Take, scene: usize) {
        self.take.scenes = take.scenes[..scene].to_vec();
        self.feed = Feed::of(take, scene);
    }
}

/// Adds the feed's next scene to the take, with the edits at its start.
/// Returns the files that the scene starts with.
fn open_scene(take: &mut Take, feed: &mut Feed, mut files: Files, start: &Start) -> Files {
    feed.next_scene();
    let scene =
        Scene { start: start.clone(), events: std::iter::from_fn(|| feed.pop_due(0)).collect(), ticks: 0 };
    scene.edits().for_each(|(_, changes)| files.edit(changes));
    take.scenes.push(scene);
    files
}

/// Runs time 0 of the take's last scene.
/// Recorded refusals by the disk are repeated, and new refusals are recorded.
fn with_start_writes<T>(take: &mut Take, store: &SaveStore, is_live: bool, start: impl FnOnce() -> T) -> T {
    let events = &mut take.scenes.last_mut().expect("a scene has been opened").events;
    let recorded = events.extract_if(.., |(_, event)| matches!(event, Event::Refusal(_)));
    let recorded =
        recorded.filter_map(|(_, event)| if let Event::Refusal(it) = event { Some(it) } else { None });
    let (outcome, refusals) = store.with_writes(is_live, recorded.collect(), start);
    events.extend(refusals.into_iter().map(|refusal| (0, Event::Refusal(refusal))));
    outcome
}
