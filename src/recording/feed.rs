//! The recorded events and scenes that a run has yet to play.

use std::collections::VecDeque;

use crate::take::{Answer, Event, Position, Scene, Take};

#[derive(Clone, Default)]
pub struct Feed {
    /// Up to this position everything is exactly as it was played, and answers are given at their recorded
    /// ticks. After this position, answers are matched to prompts by their text.
    pub played: Position,
    /// The index in the take of the first of `later_scenes`.
    next_scene_index: usize,
    /// The remaining events of the current scene.
    events: VecDeque<(u64, Event)>,
    /// Once answers are matched by text: the current scene's answers that have not been matched to a prompt
    /// yet.
    pub(super) answers: Vec<Answer>,
    matches_answers_by_text: bool,
    pub later_scenes: VecDeque<Scene>,
    /// The recorded length of the current scene.
    pub ticks: u64,
}

impl Feed {
    /// A take's scenes, from the index `first` on.
    pub fn of(take: &Take, first: usize) -> Feed {
        let later_scenes = take.scenes[first..].iter().cloned().collect();
        Feed { played: take.played, next_scene_index: first, later_scenes, ..Feed::default() }
    }

    /// Only the player's input, to be played with other files than the take was recorded with.
    pub fn inputs_of(take: &Take) -> Feed {
        let mut feed = Feed { played: Position::default(), ..Feed::of(take, 0) };
        for scene in &mut feed.later_scenes {
            scene.events.retain(|(_, event)| !matches!(event, Event::Edit(_) | Event::Hash(_)));
        }
        feed
    }

    /// Whether a tick of the current scene is exactly as it was played.
    pub fn is_exact_at(&self, tick: u64) -> bool {
        Position { scene: self.next_scene_index.saturating_sub(1), tick } <= self.played
    }

    /// The next scene, if its recorded start is exactly as it was played.
    pub fn next_exact_scene(&self) -> Option<&Scene> {
        self.later_scenes.front().filter(|_| self.next_scene_index <= self.played.scene)
    }

    /// Moves on to the next scene.
    /// If the current scene ended before some of its edits, they land at the next scene's start.
    pub(super) fn next_scene(&mut self) {
        self.events.retain(|(_, event)| matches!(event, Event::Edit(_)));
        self.events.iter_mut().for_each(|(tick, _)| *tick = 0);
        let scene = self.later_scenes.pop_front();
        self.ticks = scene.as_ref().map_or(0, |scene| scene.ticks);
        self.events.extend(scene.into_iter().flat_map(|scene| scene.events));
        self.next_scene_index += 1;
        self.answers = Vec::new();
        self.matches_answers_by_text = false;
    }

    /// Starts to match answers by text, if `tick` is the first tick that is not exactly as it was played.
    /// Returns whether this call started the matching.
    pub(super) fn start_matching_answers(&mut self, tick: u64) -> bool {
        if self.matches_answers_by_text || self.is_exact_at(tick) {
            return false;
        }
        self.matches_answers_by_text = true;
        self.events.retain(|(_, event)| {
            let Event::Answer(answer) = event else { return true };
            self.answers.push((**answer).clone());
            false
        });
        true
    }

    pub(super) fn pop_due(&mut self, tick: u64) -> Option<(u64, Event)> {
        self.events.pop_front_if(|(at, _)| *at <= tick)
    }

    /// Discards everything that was to come after `now`.
    pub(super) fn discard_after(&mut self, now: Position) {
        *self = Feed { played: now, next_scene_index: self.next_scene_index, ..Feed::default() };
    }

    /// The remaining events of the current scene, which is at `tick`.
    pub(super) fn remaining_events(&self, tick: u64) -> impl Iterator<Item = (u64, Event)> {
        let answers =
            self.answers.iter().map(move |answer| (tick + 1, Event::Answer(Box::new(answer.clone()))));
        answers.chain(self.events.iter().cloned())
    }
}
