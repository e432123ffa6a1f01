//! A game that is played and recorded at once, from a feed, from a player, or from both.
//!
//! It records just what it hands to the game, so its take always gives its world again.

use std::rc::Rc;

use super::feed::Dialogue;
use super::{Event, Feed, RULES, Scene, Take};
use crate::content::{Changes, Files, Origin};
use crate::game::{Game, Orders, Setup, Start};
use crate::script::Reloaded;
use crate::world::{Gesture, Held, Input};

pub struct Run {
    pub game: Game,
    pub take: Take,
    pub feed: Feed,
    /// Whether a hash is recorded each second.
    pub hashes: bool,
    /// What the recorded player is holding. The world's own account has what scripts simulate, too.
    pub hands: Held,
    dialogue: Dialogue,
    /// Whether a take from other rules has been found to play differently.
    pub(super) has_diverged: bool,
}

impl Run {
    /// A new take.
    pub fn new(setup: Setup, origin: Rc<Origin>, start: Start, feed: Feed) -> Run {
        Run::after(setup, Take { origin, rules: RULES, scenes: Vec::new() }, start, feed)
    }

    /// Plays a take back just as it was.
    pub fn play_back(setup: Setup, mut take: Take) -> Run {
        let (start, scenes) = (take.scenes[0].start.clone(), std::mem::take(&mut take.scenes));
        Run::after(setup, take, start, Feed::new(scenes, true))
    }

    /// Goes on from the end of the scenes that `take` has.
    pub fn after(setup: Setup, mut take: Take, start: Start, mut feed: Feed) -> Run {
        feed.next_scene();
        let files = open_scene(&mut take, &mut feed, take_files, &start);
        let (hands, game) = (start.held, Game::begin(setup, files, start));
        let mut run = Run {
            game,
            take,
            feed,
            hashes: false,
            hands,
            dialogue: Dialogue::default(),
            has_diverged: false,
        };
        run.dialogue.watch(&run.game, &mut run.feed);
        run
    }

    /// Goes on with another feed: the rest of the first of these scenes, which is the present one, and then the others.
    pub fn take_up(&mut self, scenes: &[Scene], is_exact: bool) {
        let tick = self.tick();
        self.feed = Feed::new(scenes.iter().cloned(), is_exact);
        self.feed.later.iter_mut().take(1).for_each(|scene| scene.events.retain(|(at, _)| *at > tick));
        self.feed.next_scene();
        self.dialogue.match_open(&self.game, &mut self.feed);
    }

    /// The tick of the present scene.
    pub fn tick(&self) -> u64 {
        self.game.world().tick
    }

    fn record(&mut self, tick: u64, event: Event) {
        self.take.scenes.last_mut().expect("a run has a scene").events.push((tick, event));
    }

    pub fn record_hash(&mut self) {
        let tick = self.tick();
        if self.game.fault().is_none()
            && tick > 0
            && !matches!(self.take.scenes.last().and_then(|it| it.events.last()), Some((at, Event::Hash(_))) if *at == tick)
        {
            self.record(tick, Event::Hash(self.game.hash()));
        }
    }

    /// Runs one tick of this scene, with what the feed has for it, and with an edit and gestures from now.
    pub fn step(&mut self, mut edit: Option<Rc<Changes>>, gestures: &[Gesture]) -> Reloaded {
        let (tick, mut inputs, mut expected) = (self.tick() + 1, Vec::new(), None);
        while let Some(event) = self.feed.due(tick) {
            match event {
                Event::Input(input) => inputs.push(input),
                Event::Answer(answer) => {
                    inputs.push(Input::Answer { prompt: answer.prompt, option: answer.option })
                }
                Event::Edit(changes) => edit = edit.or(Some(changes)),
                Event::Hash(hash) => expected = Some(hash),
            }
        }
        inputs.iter().for_each(|input| self.hands.apply(input));
        inputs.extend(self.dialogue.due(tick));
        inputs.extend(
            gestures.iter().flat_map(|gesture| self.game.world().interpret(*gesture, &mut self.hands)),
        );
        // Answers go last, as they do when they come by their meaning.
        inputs.sort_by_key(|input| matches!(input, Input::Answer { .. }));

        edit.iter().for_each(|changes| self.record(tick, Event::Edit(changes.clone())));
        inputs.retain(|input| {
            let event = match *input {
                Input::Answer { prompt, option } => {
                    self.dialogue.meaning(prompt, option, tick).map(|it| Event::Answer(Box::new(it)))
                }
                input => Some(Event::Input(input)),
            };
            event.map(|event| self.record(tick, event)).is_some()
        });
        self.take.scenes.last_mut().expect("a run has a scene").ticks = tick;
        let reloaded = self.game.step(Orders { edit: edit.as_deref(), inputs: &inputs, commands: &[] });
        self.dialogue.watch(&self.game, &mut self.feed);

        match expected {
            Some(hash) => self.record(tick, Event::Hash(hash)),
            None if self.hashes && tick % self.game.rate().round() as u64 == 0 => self.record_hash(),
            None => {}
        }
        if self.feed.is_exact {
            self.compare_with_take(expected);
        }
        reloaded
    }

    /// Starts the scene that this one has left for, and so on, until one stays.
    pub fn follow_scenes(&mut self) {
        while let Some(own) = self.game.next_start() {
            let start = match self.feed.next_scene() {
                Some(recorded) if self.feed.is_exact => recorded.start,
                Some(recorded) => Start { held: recorded.start.held, ..own },
                None => own,
            };
            let before = self.game.files().clone();
            let files = open_scene(&mut self.take, &mut self.feed, |_| before, &start);
            (self.hands, self.dialogue) = (start.held, Dialogue::default());
            self.game.change_scene(files, start);
            self.dialogue.watch(&self.game, &mut self.feed);
        }
    }

    /// The present scene as it has been so far, and as the feed has it from here.
    pub fn whole_scene(&self) -> Scene {
        let (mut scene, tick) = (self.take.scenes.last().expect("a run has a scene").clone(), self.tick());
        scene
            .events
            .extend(self.dialogue.waiting().map(|answer| (tick + 1, Event::Answer(Box::new(answer)))));
        scene.events.extend(self.feed.rest(tick));
        scene
    }

    /// Drops all that was to come.
    pub fn abandon_feed(&mut self) {
        self.feed.abandon(false);
        self.dialogue.forget_answers();
    }
}

fn take_files(take: &Take) -> Files {
    take.files_before(take.scenes.len(), 0)
}

/// Adds a scene to the take, with the edit that the feed has for its start. Returns the files that it starts with.
fn open_scene(take: &mut Take, feed: &mut Feed, before: impl FnOnce(&Take) -> Files, start: &Start) -> Files {
    let mut files = before(take);
    let scene = Scene {
        start: start.clone(),
        events: std::iter::from_fn(|| feed.due(0)).map(|event| (0, event)).collect(),
        ticks: 0,
    };
    scene.edits().for_each(|(_, changes)| files.edit(changes));
    take.scenes.push(scene);
    files
}
