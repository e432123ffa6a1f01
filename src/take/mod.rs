//! Takes: input, edits and hashes on a timeline, and their file format.
//! A saved moment is a take of one scene.

mod edits;
mod format;
mod moment;
mod records;
mod slot;
mod start;
mod version_2;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use format::{Ending, FileEncoder, MAX_TAKE_BYTES, is_take};
pub use moment::{Checkpoint, Listed, Moment};
pub use slot::{Progress, Save, Slot, Slots, differences};
pub use start::{Load, Plan, Seeding, Start};
pub use version_2::migrate_moment;

use crate::content::{BaseFiles, Changes, Files, State};
use crate::world::{Input, Pose, Setting};

/// Takes store events by the index of their variant, so new variants go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Input(Input),
    Answer(Box<Answer>),
    /// From this tick on, these files have new contents. At tick 0, the edit applies before the scene starts.
    Edit(Rc<Changes>),
    /// The world's hash at the end of this tick.
    Hash(u64),
    /// Code from the console, which starts as a task in this tick.
    Command(Rc<str>),
    /// From this tick on, an entity is kept on a recorded path.
    Keep(Rc<RecordedPath>),
    /// A saved-game call, such as `game.save`, failed in this tick.
    Refusal(Refusal),
    /// Only in a moment: when an earlier moment was loaded, the player's setting replaced the one stored in
    /// that moment.
    Setting(Setting),
    /// Only in a moment: the scene was sent `"loaded"`.
    Loaded(Rc<Loaded>),
}

impl Event {
    pub fn input(&self) -> Option<Input> {
        if let Event::Input(input) = self { Some(*input) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// The number of the failed call. A scene's saved-game calls are counted from 1.
    pub call: u64,
    pub why: Rc<str>,
}

/// The data that the event `"loaded"` passes to scripts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    pub slot: String,
    /// Whether the scene resumes from where it was saved.
    pub is_moment: bool,
    /// If a moment could not be resumed, the state that its scene began with.
    pub entered: Option<State>,
}

/// The pose of the named entity in consecutive ticks. `None` is a tick in which the entity did not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedPath {
    pub name: Rc<str>,
    pub poses: Vec<Option<Pose>>,
}

/// A scene's index in a take, and a tick of that scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub scene: usize,
    pub tick: u64,
}

impl Position {
    /// Later than every other position.
    pub const END: Position = Position { scene: usize::MAX, tick: u64::MAX };

    pub fn scene_start(self) -> Position {
        Position { tick: 0, ..self }
    }
}

/// An answer to dialogue.
/// It is identified by its text, so that it stays with its line when an edit moves that line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The line, or the option that was picked.
    pub text: Rc<str>,
    /// How many of the scene's earlier prompts had that text.
    pub repeats: u32,
    pub prompt: u32,
    /// Ticks since the prompt began.
    pub after: u64,
    pub option: u32,
    /// Every option of the choice, each with its position.
    /// Format version 2 lacks these, so they have a separate record.
    #[serde(skip)]
    pub options: Vec<(u32, Rc<str>)>,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub start: Start,
    /// In order, each with its tick.
    pub events: Vec<(u64, Event)>,
    pub ticks: u64,
}

#[derive(Clone)]
pub struct Take {
    pub base_files: Rc<BaseFiles>,
    /// The version of the rules that the take was played under.
    pub rules: u32,
    pub scenes: Vec<Scene>,
    /// Up to this position, the take is exactly what a world went through.
    /// The rest is input that has not been played since an edit.
    pub played: Position,
}

impl Scene {
    pub fn edits(&self) -> impl Iterator<Item = (u64, &Changes)> {
        self.events.iter().filter_map(|(tick, event)| {
            if let Event::Edit(changes) = event { Some((*tick, &**changes)) } else { None }
        })
    }

    /// Changes the tick rate, and keeps each event at its time.
    /// A scene that resumes a saved moment keeps the moment's rate.
    pub fn set_rate(&mut self, rate: f64) {
        if let Some(Load { plan: Plan::Resume { game_rate, .. }, .. }) = &mut self.start.load {
            *game_rate = rate;
            return;
        }
        let scale = rate / std::mem::replace(&mut self.start.rate, rate);
        let scaled = |tick: u64| ((tick as f64 * scale).round() as u64).max(tick.min(1));
        for (tick, event) in &mut self.events {
            *tick = scaled(*tick);
            if let Event::Keep(path) = event {
                let RecordedPath { poses, .. } = Rc::make_mut(path);
                let count = (poses.len() as f64 * scale) as usize;
                let source = |tick: usize| poses.get(((tick as f64 / scale).round() as usize).max(1) - 1);
                *poses = (1..=count).map(|tick| *source(tick)?).collect();
            }
            if let Event::Answer(answer) = event {
                answer.after = scaled(answer.after);
            }
        }
        self.ticks = scaled(self.ticks);
    }
}

impl Take {
    pub fn ticks(&self) -> u64 {
        self.scenes.iter().map(|scene| scene.ticks).sum()
    }

    pub fn seconds(&self) -> f64 {
        self.scenes.iter().map(|scene| scene.ticks as f64 / scene.start.rate).sum()
    }

    /// The last tick at or before a second, counted through the take.
    pub fn last_tick_by(&self, mut seconds: f64) -> u64 {
        let ticks = self.scenes.iter().map(|scene| {
            let ticks = (seconds * scene.start.rate) as u64;
            seconds -= scene.ticks as f64 / scene.start.rate;
            ticks.min(scene.ticks)
        });
        ticks.sum()
    }

    /// The files as they are before any edit at this position.
    pub fn files_before(&self, position: Position) -> Files {
        let mut files = Files::new(self.base_files.clone());
        for (scene, earlier) in self.scenes.iter().enumerate() {
            for (_, changes) in earlier.edits().filter(|(tick, _)| Position { scene, tick: *tick } < position)
            {
                files.edit(changes);
            }
        }
        files
    }

    /// The position of a tick that is counted through the whole take.
    /// A scene's end is the next scene's start.
    pub fn locate(&self, mut tick: u64) -> Position {
        for (index, scene) in self.scenes.iter().enumerate() {
            if tick < scene.ticks || index + 1 == self.scenes.len() {
                return Position { scene: index, tick: tick.min(scene.ticks) };
            }
            tick -= scene.ticks;
        }
        Position::default()
    }

    /// The inverse of `locate`.
    pub fn tick_of(&self, position: Position) -> u64 {
        self.scenes.iter().take(position.scene).map(|scene| scene.ticks).sum::<u64>() + position.tick
    }

    /// Whether some of the input has not been played since an edit.
    pub fn has_unplayed(&self) -> bool {
        // An answer that matched no prompt is stored after its scene's last tick.
        let has_leftovers = |scene: &Scene| scene.events.last().is_some_and(|(tick, _)| *tick > scene.ticks);
        self.played < self.locate(u64::MAX) || self.scenes.last().is_some_and(has_leftovers)
    }

    pub fn hash_at(&self, Position { scene, tick }: Position) -> Option<u64> {
        let events = &self.scenes.get(scene)?.events;
        match events[..events.partition_point(|(at, _)| *at <= tick)].last()? {
            (at, Event::Hash(hash)) if *at == tick => Some(*hash),
            _ => None,
        }
    }
}
