//! A game that is played and recorded at once, from a feed, from a player, or from both.
//!
//! It records just what it hands to the game, so its take always gives its world again.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Feed;
use super::dialogue::Dialogue;
use crate::content::{BaseFiles, Changes, Files, Problem};
use crate::game::{Game, Report, Setup, Snapshot};
use crate::saves::SaveStore;
use crate::take::{Event, Position, Scene, Start, Take, Way};
use crate::world::{Held, Input, RULES, UserInput, input};

pub struct Run {
    pub game: Game,
    /// What has been played so far.
    pub take: Take,
    /// What is to come.
    pub feed: Feed,
    /// Whether a hash is recorded each second.
    pub hashes: bool,
    /// Whether it plays a take back, and so checks that the world is what the take says.
    pub is_playback: bool,
    /// Whether that has been found not to be so.
    pub has_diverged: bool,
    /// What the recorded player is holding. The world's own account has what scripts simulate, too.
    pub hands: Held,
    /// The name of an entity whose poses are reported.
    pub watched: Option<Rc<str>>,
    /// While there are any, dialogue past the feed's end is answered for the player, with these options by their prompts.
    pub picks: Option<BTreeMap<u32, u32>>,
    /// The way that an entity is being held to, and the tick of its first pose.
    way: Option<(u64, Rc<Way>)>,
    dialogue: Dialogue,
    /// Whether the last tick was played for the first time, so that the scene that it leads to is too.
    is_live: bool,
}

/// A run between two ticks, but for what its take holds.
pub struct Bookmark {
    pub snapshot: Snapshot,
    pub position: Position,
    hands: Held,
    way: Option<(u64, Rc<Way>)>,
    dialogue: Dialogue,
}

impl Run {
    /// A new take.
    pub fn new(setup: Setup, origin: Rc<BaseFiles>, start: Start, mut feed: Feed) -> Run {
        let mut take =
            Take { origin: origin.clone(), rules: RULES, scenes: Vec::new(), played: Position::END };
        let is_live = feed.later.is_empty();
        let files = open_scene(&mut take, &mut feed, Files::new(origin), &start);
        let game =
            with_start_writes(&mut take, &setup.store.clone(), is_live, || Game::begin(setup, files, start));
        let mut run = Run {
            game,
            take,
            feed,
            hashes: false,
            is_playback: false,
            has_diverged: false,
            hands: Held::default(),
            watched: None,
            picks: None,
            way: None,
            dialogue: Dialogue::default(),
            is_live,
        };
        run.finish_entering();
        run
    }

    /// Plays a take back just as it was.
    pub fn play_back(setup: Setup, take: &Take) -> Run {
        let mut run = Run::new(setup, take.origin.clone(), take.scenes[0].start.clone(), Feed::of(take, 0));
        (run.take.rules, run.is_playback) = (take.rules, true);
        run
    }

    /// Gets a scene that has just been started ready for its first tick. Returns false if time runs out first,
    /// which it can while a saved moment is being loaded.
    pub fn enter_scene(&mut self, is_out_of_time: impl Fn() -> bool) -> bool {
        let store = self.game.setup.store.clone();
        let is_ready = with_start_writes(&mut self.take, &store, self.is_live, || {
            self.game.continue_loading(is_out_of_time)
        });
        if is_ready {
            self.scene().start = self.game.start.clone();
            (self.hands, self.way, self.dialogue) = (self.game.start.held, None, Dialogue::default());
            self.dialogue.watch(&self.game, &mut self.feed);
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

    /// The tick of the present scene.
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

    /// Runs one tick of this scene, with what the feed has for it, and with user inputs and commands from now.
    /// Past the feed's end it is a tick that really happens, so it may write saved games.
    pub fn play(&mut self, user_inputs: &[UserInput], commands: &[Rc<str>]) -> Report {
        self.is_live = !self.is_playback && self.tick() >= self.feed.ticks && self.feed.later.is_empty();
        self.run_tick(user_inputs, commands)
    }

    /// Runs a recorded tick that has never been played to its end, so it too may write saved games.
    pub fn retry(&mut self) -> Report {
        self.is_live = !self.is_playback;
        self.run_tick(&[], &[])
    }

    /// Runs one tick of this scene for a replay or a forecast, which leaves no trace outside the run.
    pub fn step(&mut self) -> Report {
        self.is_live = false;
        self.run_tick(&[], &[])
    }

    fn run_tick(&mut self, user_inputs: &[UserInput], commands: &[Rc<str>]) -> Report {
        let tick = self.tick() + 1;
        if self.feed.free_answers_at(tick) {
            self.dialogue.match_open(&self.game, &mut self.feed);
        }
        let (mut edit, mut inputs, mut code, mut expected) = (None::<Changes>, Vec::new(), Vec::new(), None);
        let mut refusals = Vec::new();
        while let Some((_, event)) = self.feed.due(tick) {
            match &event {
                Event::Input(input) => inputs.push(*input),
                Event::Answer(it) => inputs.push(Input::Answer { prompt: it.prompt, option: it.option }),
                Event::Command(command) => code.push(command.clone()),
                Event::Hash(hash) => expected = Some(*hash),
                Event::Edit(changes) => edit.get_or_insert_default().extend((**changes).clone()),
                Event::Refusal(refusal) => refusals.push(refusal.clone()),
                Event::Keep(way) => self.way = Some((tick, way.clone())),
                Event::Setting(_) | Event::Loaded(_) => {}
            }
            if matches!(event, Event::Edit(_) | Event::Keep(_)) {
                self.scene().events.push((tick, event));
            }
        }
        inputs.iter().for_each(|input| self.hands.apply(input));
        inputs.extend(self.dialogue.due(tick));
        inputs.extend(
            user_inputs
                .iter()
                .flat_map(|user_input| input::interpret(self.game.world(), *user_input, &mut self.hands)),
        );
        if let Some(picks) =
            self.picks.as_ref().filter(|_| tick > self.feed.ticks && self.feed.later.is_empty())
        {
            inputs.extend(self.game.world().cues.likely_answer(&self.game.world().time, picks));
        }
        code.extend_from_slice(commands);
        self.record(tick, &mut inputs, &code);

        let kept = self.way.as_ref().and_then(|(first, way)| {
            let pose = (*way.poses.get((tick - first) as usize)?)?;
            Some(Event::Keep(Rc::new(Way { name: way.name.clone(), poses: vec![Some(pose)] })))
        });
        let events = inputs.into_iter().map(Event::Input).chain(code.into_iter().map(Event::Command));
        let events: Vec<Event> =
            events.chain(edit.map(|changes| Event::Edit(changes.into()))).chain(kept).collect();
        let (store, watched) = (self.game.setup.store.clone(), self.watched.as_deref());
        let (report, refusals) =
            store.with_writes(self.is_live, refusals, || self.game.step(&events, watched));
        self.scene().events.extend(refusals.into_iter().map(|refusal| (tick, Event::Refusal(refusal))));
        self.dialogue.watch(&self.game, &mut self.feed);

        match expected {
            Some(hash) => self.scene().events.push((tick, Event::Hash(hash))),
            None if self.feed.is_exact_at(tick) && tick <= self.feed.ticks => {}
            None if self.hashes && tick.is_multiple_of(self.game.rate().round() as u64) => self.record_hash(),
            None => {}
        }
        if self.is_playback && self.feed.is_exact_at(tick) {
            self.compare_with_take(expected);
        }
        report
    }

    /// Adds a tick to the take. An answer to no prompt is left out of `inputs`.
    fn record(&mut self, tick: u64, inputs: &mut Vec<Input>, commands: &[Rc<str>]) {
        // Answers go last, as they do when they come by their meaning.
        inputs.sort_by_key(|input| matches!(input, Input::Answer { .. }));
        inputs.retain(|input| {
            let event = match *input {
                Input::Answer { prompt, option } => {
                    self.dialogue.meaning(prompt, option, tick).map(|it| Event::Answer(Box::new(it)))
                }
                input => Some(Event::Input(input)),
            };
            event.map(|event| self.scene().events.push((tick, event))).is_some()
        });
        self.scene().events.extend(commands.iter().map(|code| (tick, Event::Command(code.clone()))));
        self.scene().ticks = tick;
    }

    /// Starts the scene that this one has left for, and so on, until one stays.
    pub fn follow_scenes(&mut self) {
        while self.change_scene() {
            self.finish_entering();
        }
    }

    /// Starts the scene that this one has left for, if it has. That is then to be entered.
    pub fn change_scene(&mut self) -> bool {
        let Some(own) = self.game.next_start() else { return false };
        let start = match (self.feed.next_exact_scene(), self.feed.later.front()) {
            (Some(recorded), _) => recorded.start.clone(),
            (None, Some(recorded)) => Start { held: recorded.start.held, ..own },
            (None, None) => own,
        };
        let files = open_scene(&mut self.take, &mut self.feed, self.game.current_files().clone(), &start);
        let store = self.game.setup.store.clone();
        with_start_writes(&mut self.take, &store, self.is_live, || self.game.change_scene(files, start));
        true
    }

    /// Drops the take's first scenes. Each scene starts from its own record, so the rest still plays.
    /// The take must have no edits, and the feed nothing to come.
    pub fn forget_first_scenes(&mut self, count: usize) {
        self.take.scenes.drain(..count);
    }

    /// If a choice has just begun whose recorded answer fits none of its options, says so once.
    pub fn take_unfit_answer(&mut self) -> Option<Problem> {
        let (text, seconds) = (self.dialogue.unfit.take()?, self.take.seconds());
        Some(Problem::new(format!(
            "the recorded answer {text:?} fits no option of the choice at {seconds:.1} s"
        )))
    }

    /// The ticks that the feed still has.
    pub fn ticks_to_come(&self) -> u64 {
        self.feed.ticks.saturating_sub(self.tick()) + self.feed.later.iter().map(|it| it.ticks).sum::<u64>()
    }

    /// What has been played, and then what is to come.
    pub fn whole_take(&self) -> Take {
        let (mut take, now) = (self.take.clone(), self.position());
        let waiting = self.dialogue.waiting().map(|answer| (now.tick + 1, Event::Answer(Box::new(answer))));
        take.scenes[now.scene].events.extend(waiting.chain(self.feed.rest(now.tick)));
        take.scenes[now.scene].ticks = now.tick.max(self.feed.ticks);
        take.scenes.extend(self.feed.later.iter().cloned());
        Take { played: now.max(self.feed.played), ..take }
    }

    /// Drops all that was to come.
    pub fn abandon_feed(&mut self) {
        let now = self.position();
        self.feed.abandon(now);
        self.dialogue.forget_answers();
        self.take.let_go(Position { tick: now.tick + 1, ..now });
        self.way = None;
    }

    /// There is none while a move runs that cannot be copied.
    pub fn bookmark(&self) -> Option<Bookmark> {
        let (position, hands, way) = (self.position(), self.hands, self.way.clone());
        Some(Bookmark {
            snapshot: self.game.snapshot()?,
            position,
            hands,
            way,
            dialogue: self.dialogue.clone(),
        })
    }

    /// Puts the world back as it was. The take and the feed are the caller's to see to.
    pub fn restore(&mut self, bookmark: &Bookmark) {
        self.game.restore(&bookmark.snapshot);
        (self.hands, self.way, self.dialogue) =
            (bookmark.hands, bookmark.way.clone(), bookmark.dialogue.clone());
    }

    /// Goes on with a take whose past, up to the present tick of this scene, is that of the world.
    /// Its files may differ from the world's, in code that has not run yet.
    pub fn follow(&mut self, take: &Take, scene: usize) {
        let tick = self.tick();
        self.cut_before(take, scene);
        self.feed.next_scene();
        let events: Vec<_> = std::iter::from_fn(|| self.feed.due(tick)).collect();
        self.way = events.iter().rev().find_map(|(tick, event)| match event {
            Event::Keep(way) => Some((*tick, way.clone())),
            _ => None,
        });
        self.take.scenes.push(Scene { start: take.scenes[scene].start.clone(), events, ticks: tick });
        self.dialogue.forget_answers();
        self.game.swap_files(take.files_before(Position { scene, tick: tick + 1 }));
    }

    /// Starts one of a take's scenes afresh, with the rest of the take to come. If it `is_live`, it may write saved games.
    pub fn start_scene(&mut self, take: &Take, scene: usize, is_live: bool) {
        self.cut_before(take, scene);
        let (start, before) =
            (take.scenes[scene].start.clone(), take.files_before(Position { scene, tick: 0 }));
        let files = open_scene(&mut self.take, &mut self.feed, before, &start);
        self.is_live = is_live;
        with_start_writes(&mut self.take, &self.game.setup.store.clone(), is_live, || {
            self.game.begin_again(files, start)
        });
        self.finish_entering();
    }

    fn cut_before(&mut self, take: &Take, scene: usize) {
        (self.take.scenes, self.feed) = (take.scenes[..scene].to_vec(), Feed::of(take, scene));
    }
}

/// Adds the feed's next scene to the take, with the edits for its start. Returns the files that it starts with.
fn open_scene(take: &mut Take, feed: &mut Feed, mut files: Files, start: &Start) -> Files {
    feed.next_scene();
    let scene =
        Scene { start: start.clone(), events: std::iter::from_fn(|| feed.due(0)).collect(), ticks: 0 };
    scene.edits().for_each(|(_, changes)| files.edit(changes));
    take.scenes.push(scene);
    files
}

/// Runs time 0 of the take's last scene, with what the disk refused in it, or refuses now.
fn with_start_writes<T>(take: &mut Take, store: &SaveStore, is_live: bool, start: impl FnOnce() -> T) -> T {
    let events = &mut take.scenes.last_mut().expect("a scene has been opened").events;
    let recorded = events.extract_if(.., |(_, event)| matches!(event, Event::Refusal(_)));
    let recorded =
        recorded.filter_map(|(_, event)| if let Event::Refusal(it) = event { Some(it) } else { None });
    let (outcome, refusals) = store.with_writes(is_live, recorded.collect(), start);
    events.extend(refusals.into_iter().map(|refusal| (0, Event::Refusal(refusal))));
    outcome
}
