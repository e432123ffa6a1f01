//! Recorded scenes on their way into a game.

use std::collections::VecDeque;

use crate::take::{Answer, Event, Position, Scene, Take};

#[derive(Clone, Default)]
pub struct Feed {
    /// Up to here all is just as it was played, and answers come at their ticks. After it they come by their meaning.
    pub played: Position,
    /// The place in the take of the first of `later`.
    next: usize,
    /// What is left of the present scene.
    events: VecDeque<(u64, Event)>,
    /// Its answers that go by their meaning and have not found their prompts, once that has begun.
    pub(super) answers: Vec<Answer>,
    goes_by_meaning: bool,
    pub later: VecDeque<Scene>,
    /// The ticks that the present scene had.
    pub ticks: u64,
}

impl Feed {
    /// A take's scenes from one of them on.
    pub fn of(take: &Take, first: usize) -> Feed {
        let later = take.scenes[first..].iter().cloned().collect();
        Feed { played: take.played, next: first, later, ..Feed::default() }
    }

    /// Only what the player did, for other files than those that it was played with.
    pub fn inputs_of(take: &Take) -> Feed {
        let mut feed = Feed { played: Position::default(), ..Feed::of(take, 0) };
        for scene in &mut feed.later {
            scene.events.retain(|(_, event)| !matches!(event, Event::Edit(_) | Event::Hash(_)));
        }
        feed
    }

    /// Whether a tick of the present scene is just as it was played.
    pub fn is_exact_at(&self, tick: u64) -> bool {
        Position { scene: self.next.saturating_sub(1), tick } <= self.played
    }

    /// The next scene, if it started just as it is recorded.
    pub fn next_exact_scene(&self) -> Option<&Scene> {
        self.later.front().filter(|_| self.next <= self.played.scene)
    }

    /// Goes on to the next scene. Edits that this one has ended too soon for land at its start.
    pub(super) fn next_scene(&mut self) {
        self.events.retain(|(_, event)| matches!(event, Event::Edit(_)));
        self.events.iter_mut().for_each(|(tick, _)| *tick = 0);
        let scene = self.later.pop_front();
        self.ticks = scene.as_ref().map_or(0, |scene| scene.ticks);
        self.events.extend(scene.into_iter().flat_map(|scene| scene.events));
        (self.next, self.answers, self.goes_by_meaning) = (self.next + 1, Vec::new(), false);
    }

    /// Sets the answers free of their ticks, if `tick` is the first that is not as it was played.
    pub(super) fn free_answers_at(&mut self, tick: u64) -> bool {
        if self.goes_by_meaning || self.is_exact_at(tick) {
            return false;
        }
        self.goes_by_meaning = true;
        self.events.retain(|(_, event)| {
            let Event::Answer(answer) = event else { return true };
            self.answers.push((**answer).clone());
            false
        });
        true
    }

    pub(super) fn due(&mut self, tick: u64) -> Option<(u64, Event)> {
        self.events.pop_front_if(|(at, _)| *at <= tick)
    }

    /// Drops all that was to come after a position.
    pub(super) fn abandon(&mut self, now: Position) {
        *self = Feed { played: now, next: self.next, ..Feed::default() };
    }

    /// All that is still to come in this scene, which is at `tick`.
    pub(super) fn rest(&self, tick: u64) -> impl Iterator<Item = (u64, Event)> {
        let answers =
            self.answers.iter().map(move |answer| (tick + 1, Event::Answer(Box::new(answer.clone()))));
        answers.chain(self.events.iter().cloned())
    }
}
