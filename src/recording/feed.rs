//! Recorded scenes on their way into a game.

use std::collections::VecDeque;

use crate::take::{Answer, Event, Position, Scene, Take};

#[derive(Clone, Default)]
pub struct Feed {
    /// Up to here all is just as it was played, and answers come at their ticks. After it they come by their meaning.
    pub played: Position,
    /// The place in the take of the first of `later`.
    next_scene_index: usize,
    /// What is left of the present scene.
    events: VecDeque<(u64, Event)>,
    /// Its answers that go by their meaning and have not found their prompts, once that has begun.
    pub(super) answers: Vec<Answer>,
    matches_answers_by_text: bool,
    pub later_scenes: VecDeque<Scene>,
    /// The ticks that the present scene had.
    pub ticks: u64,
}

impl Feed {
    /// A take's scenes from one of them on.
    pub fn of(take: &Take, first: usize) -> Feed {
        let later_scenes = take.scenes[first..].iter().cloned().collect();
        Feed { played: take.played, next_scene_index: first, later_scenes, ..Feed::default() }
    }

    /// Only what the player did, for other files than those that it was played with.
    pub fn inputs_of(take: &Take) -> Feed {
        let mut feed = Feed { played: Position::default(), ..Feed::of(take, 0) };
        for scene in &mut feed.later_scenes {
            scene.events.retain(|(_, event)| !matches!(event, Event::Edit(_) | Event::Hash(_)));
        }
        feed
    }

    /// Whether a tick of the present scene is just as it was played.
    pub fn is_exact_at(&self, tick: u64) -> bool {
        Position { scene: self.next_scene_index.saturating_sub(1), tick } <= self.played
    }

    /// The next scene, if it started just as it is recorded.
    pub fn next_exact_scene(&self) -> Option<&Scene> {
        self.later_scenes.front().filter(|_| self.next_scene_index <= self.played.scene)
    }

    /// Goes on to the next scene. Edits that this one has ended too soon for land at its start.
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

    /// Sets the answers free of their ticks, if `tick` is the first that is not as it was played.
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

    /// Drops all that was to come after a position.
    pub(super) fn discard_after(&mut self, now: Position) {
        *self = Feed { played: now, next_scene_index: self.next_scene_index, ..Feed::default() };
    }

    /// All that is still to come in this scene, which is at `tick`.
    pub(super) fn remaining_events(&self, tick: u64) -> impl Iterator<Item = (u64, Event)> {
        let answers =
            self.answers.iter().map(move |answer| (tick + 1, Event::Answer(Box::new(answer.clone()))));
        answers.chain(self.events.iter().cloned())
    }
}
