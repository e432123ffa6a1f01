//! Input, edits and hashes on a timeline; playing and recording one; and its file format.

mod feed;
mod format;
mod recorder;
mod rules;
mod run;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use feed::Feed;
pub use recorder::Recorder;
pub use rules::RULES;
pub use run::Run;

use crate::content::{Changes, Files, Origin};
use crate::game::Start;
use crate::world::Input;

/// Takes store these, so new kinds go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Input(Input),
    Answer(Box<Answer>),
    /// From this tick on, these files are so. At tick 0, from before the scene starts.
    Edit(Rc<Changes>),
    /// The world's hash at the end of this tick.
    Hash(u64),
}

/// An answer to dialogue, by its meaning, so that it stays with its line when an edit moves that line.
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
    pub origin: Rc<Origin>,
    /// The number of the rules that it was played under.
    pub rules: u32,
    pub scenes: Vec<Scene>,
}

impl Scene {
    pub fn edits(&self) -> impl Iterator<Item = (u64, &Changes)> {
        self.events.iter().filter_map(|(tick, event)| {
            if let Event::Edit(changes) = event { Some((*tick, &**changes)) } else { None }
        })
    }

    /// Lands an edit at `tick`. It takes the place of every later edit, and no later hash holds any more.
    pub fn land(&mut self, tick: u64, changes: Changes) {
        self.events.retain(|(at, event)| *at < tick || matches!(event, Event::Input(_) | Event::Answer(_)));
        let place = self.events.partition_point(|(at, _)| *at < tick);
        self.events
            .splice(place..place, (!changes.is_empty()).then(|| (tick, Event::Edit(Rc::new(changes)))));
    }

    /// Keeps everything at its time under another rate.
    pub fn set_rate(&mut self, rate: f64) {
        let scale = rate / std::mem::replace(&mut self.start.rate, rate);
        let scaled = |tick: u64| ((tick as f64 * scale).round() as u64).max(tick.min(1));
        for (tick, event) in &mut self.events {
            *tick = scaled(*tick);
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

    /// The files as they are before any edit at this tick of a scene.
    pub fn files_before(&self, scene: usize, tick: u64) -> Files {
        let mut files = Files::new(self.origin.clone());
        for (index, earlier) in self.scenes.iter().enumerate().take(scene + 1) {
            earlier
                .edits()
                .filter(|(at, _)| index < scene || *at < tick)
                .for_each(|(_, changes)| files.edit(changes));
        }
        files
    }

    /// The scene, and the tick in it, of a tick counted through the whole take.
    pub fn locate(&self, mut tick: u64) -> (usize, u64) {
        for (index, scene) in self.scenes.iter().enumerate() {
            if tick < scene.ticks || index + 1 == self.scenes.len() {
                return (index, tick.min(scene.ticks));
            }
            tick -= scene.ticks;
        }
        (0, 0)
    }
}
