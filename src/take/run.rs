//! A game that is played and recorded at once, from a feed, from a player, or from both.
//!
//! It records just what it hands to the game, so its take always gives its world again.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::dialogue::Dialogue;
use super::{Event, Feed, Position, RULES, Scene, Take, Way};
use crate::content::{Changes, Files, Origin};
use crate::game::{Game, Orders, Report, Setup, Snapshot, Start};
use crate::world::{Gesture, Held, Input};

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
    /// The name of an entity whose footprints are reported.
    pub watched: Option<Rc<str>>,
    /// While there are any, dialogue past the feed's end is answered for the player, with these options by their prompts.
    pub picks: Option<BTreeMap<u32, u32>>,
    /// The way that an entity is being held to, and the tick of its first footprint.
    way: Option<(u64, Rc<Way>)>,
    dialogue: Dialogue,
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
    pub fn new(setup: Setup, origin: Rc<Origin>, start: Start, mut feed: Feed) -> Run {
        let mut take =
            Take { origin: origin.clone(), rules: RULES, scenes: Vec::new(), played: Position::END };
        let files = open_scene(&mut take, &mut feed, Files::new(origin), &start);
        let mut run = Run {
            game: Game::begin(setup, files, start),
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
        };
        run.enter_scene();
        run
    }

    /// Plays a take back just as it was.
    pub fn play_back(setup: Setup, take: &Take) -> Run {
        let mut run = Run::new(setup, take.origin.clone(), take.scenes[0].start.clone(), Feed::of(take, 0));
        (run.take.rules, run.is_playback) = (take.rules, true);
        run
    }

    fn enter_scene(&mut self) {
        (self.hands, self.way, self.dialogue) = (self.game.start.held, None, Dialogue::default());
        self.dialogue.watch(&self.game, &mut self.feed);
    }

    /// The tick of the present scene.
    pub fn tick(&self) -> u64 {
        self.game.world().tick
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

    /// Runs one tick of this scene, with what the feed has for it, and with gestures and commands from now.
    pub fn step(&mut self, gestures: &[Gesture], commands: &[Rc<str>]) -> Report {
        let tick = self.tick() + 1;
        if self.feed.free_answers_at(tick) {
            self.dialogue.match_open(&self.game, &mut self.feed);
        }
        let (mut edit, mut inputs, mut code, mut expected) = (None::<Changes>, Vec::new(), Vec::new(), None);
        while let Some((_, event)) = self.feed.due(tick) {
            match &event {
                Event::Input(input) => inputs.push(*input),
                Event::Answer(it) => inputs.push(Input::Answer { prompt: it.prompt, option: it.option }),
                Event::Command(command) => code.push(command.clone()),
                Event::Hash(hash) => expected = Some(*hash),
                Event::Edit(changes) => edit.get_or_insert_default().extend((**changes).clone()),
                Event::Keep(way) => self.way = Some((tick, way.clone())),
            }
            if matches!(event, Event::Edit(_) | Event::Keep(_)) {
                self.scene().events.push((tick, event));
            }
        }
        inputs.iter().for_each(|input| self.hands.apply(input));
        inputs.extend(self.dialogue.due(tick));
        inputs.extend(
            gestures.iter().flat_map(|gesture| self.game.world().interpret(*gesture, &mut self.hands)),
        );
        if let Some(picks) =
            self.picks.as_ref().filter(|_| tick > self.feed.ticks && self.feed.later.is_empty())
        {
            inputs.extend(self.game.world().likely_answer(picks));
        }
        code.extend_from_slice(commands);
        self.record(tick, &mut inputs, &code);

        let kept = self
            .way
            .as_ref()
            .and_then(|(first, way)| Some((&*way.name, (*way.footprints.get((tick - first) as usize)?)?)));
        let watched = self.watched.as_deref();
        let report =
            self.game.step(Orders { edit: edit.as_ref(), inputs: &inputs, commands: &code, kept, watched });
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
        while let Some(own) = self.game.next_start() {
            let start = match (self.feed.next_exact_scene(), self.feed.later.front()) {
                (Some(recorded), _) => recorded.start.clone(),
                (None, Some(recorded)) => Start { held: recorded.start.held, ..own },
                (None, None) => own,
            };
            let files = open_scene(&mut self.take, &mut self.feed, self.game.files().clone(), &start);
            self.game.change_scene(files, start);
            self.enter_scene();
        }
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
    }

    /// Starts one of a take's scenes afresh, with the rest of the take to come.
    pub fn start_scene(&mut self, take: &Take, scene: usize) {
        self.cut_before(take, scene);
        let (start, before) =
            (take.scenes[scene].start.clone(), take.files_before(Position { scene, tick: 0 }));
        let files = open_scene(&mut self.take, &mut self.feed, before, &start);
        self.game.begin_again(files, start);
        self.enter_scene();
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
