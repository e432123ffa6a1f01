//! The selected entity's past and future, from a copy of the world that is played a little way ahead.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use glam::DVec2;

use super::history::History;
use super::seekable::SeekableTake;
use super::state_changes::StateChanges;
use crate::recording::{Bookmark, Feed, Run};
use crate::take::Position;
use crate::world::EntityId;

/// How far the forecast extends into the past and into the future.
const RANGE_SECONDS: f64 = 3.0;
const SLICE: Duration = Duration::from_millis(6);

/// The entity that the author has selected, if any, with its forecast.
#[derive(Default)]
pub struct Selection {
    forecast: Option<Forecast>,
}

struct Forecast {
    /// The entity's number in the spawn order, which stays the same in a replay.
    serial: u64,
    scene: usize,
    lookahead: Option<Lookahead>,
    in_progress: VecDeque<(u64, DVec2)>,
    shown: Vec<(u64, DVec2)>,
    state_changes: StateChanges,
    /// Copying a large world is slow, so the forecast is not updated in every frame.
    next_update: Instant,
}

/// The copy of the world, as far as it has been played.
struct Lookahead {
    bookmark: Bookmark,
    feed: Feed,
    has_ended: bool,
    /// The history's counters when the copy was made.
    rewrite_count: u64,
    input_count: u64,
}

impl Forecast {
    /// Plays the copy for one time slice, and records the entity's position in the ticks from `first` to
    /// `last`.
    fn play(&mut self, run: &mut Run, timeline: &SeekableTake, (first, last): (u64, u64)) {
        let began = Instant::now();
        match &self.lookahead {
            Some(lookahead) => {
                run.restore(&lookahead.bookmark);
                run.feed = lookahead.feed.clone();
            }
            None => {
                timeline.snapshots.rewind(run, &timeline.take, Position { scene: self.scene, tick: first })
            }
        }
        let deadline = Instant::now() + SLICE.max(2 * began.elapsed());
        while run.tick() < last && run.game.host.exit.is_none() && Instant::now() < deadline {
            run.step();
            let id = (run.tick() >= first)
                .then(|| run.game.world().entities.find_by_serial(self.serial))
                .flatten();
            self.in_progress.extend(id.map(|id| (run.tick(), run.game.world().entities.world_pos(id))));
        }
    }
}

impl Selection {
    pub fn select(&mut self, history: &History, id: Option<EntityId>) {
        self.forecast = id.map(|id| Forecast {
            serial: id.serial(),
            scene: history.position().scene,
            lookahead: None,
            in_progress: VecDeque::new(),
            shown: Vec::new(),
            state_changes: StateChanges::new(id.serial(), history),
            next_update: Instant::now(),
        });
    }

    pub fn entity(&self, history: &History) -> Option<EntityId> {
        history.game().world().entities.find_by_serial(self.forecast.as_ref()?.serial)
    }

    /// Where the selected entity has been, and where it will be if the input stays the same.
    pub fn past_and_future(&self, history: &History) -> (Vec<DVec2>, Vec<DVec2>) {
        let now = history.run().tick();
        let range = (RANGE_SECONDS * history.game().rate()) as u64;
        let part = |first: u64, last: u64| {
            let positions = self.forecast.iter().flat_map(|forecast| &forecast.shown);
            positions.filter(|(tick, _)| (first..=last).contains(tick)).map(|(_, pos)| *pos).collect()
        };
        (part(now.saturating_sub(range), now), part(now, now + range))
    }

    /// The ticks at which the selected entity enters a state, counted through the take, each with that state.
    pub fn state_changes(&self) -> &[(u64, Rc<str>)] {
        self.forecast.as_ref().map_or(&[], |forecast| &forecast.state_changes.found)
    }

    pub(super) fn note_tick(&mut self, history: &History) {
        if let Some(forecast) = &mut self.forecast {
            forecast.state_changes.note_tick(history);
        }
    }

    pub(super) fn update_state_changes(&mut self, history: &mut History) {
        if let Some(forecast) = &mut self.forecast {
            forecast.state_changes.update(history);
        }
    }

    pub fn update(&mut self, history: &mut History) {
        let began = Instant::now();
        let now = history.position();
        let range = (RANGE_SECONDS * history.game().rate()) as u64;
        self.forecast.take_if(|forecast| forecast.scene != now.scene);
        let Some(forecast) = self.forecast.as_mut().filter(|it| it.next_update <= began) else { return };
        let is_done = |lookahead: &Lookahead| {
            lookahead.has_ended || lookahead.bookmark.position.tick >= now.tick + range
        };
        // A lookahead that lacks only the latest input is finished first.
        // Otherwise none would finish while the mouse moves.
        let is_stale = |lookahead: &mut Lookahead| {
            lookahead.rewrite_count != history.rewrite_count()
                || (lookahead.input_count != history.input_count() && is_done(lookahead))
        };
        if forecast.lookahead.take_if(is_stale).is_some() {
            forecast.in_progress.clear();
        } else if forecast.lookahead.as_ref().is_some_and(is_done) {
            return;
        }
        let rewrite_count = history.rewrite_count();
        let input_count = forecast.lookahead.as_ref().map_or(history.input_count(), |it| it.input_count);
        // The copy is played further than needed, so that it does not have to advance in every frame.
        let ticks = (now.tick.saturating_sub(range), now.tick + range + range / 6);
        let lookahead = history.borrow_run(|run, timeline| {
            forecast.play(run, timeline, ticks);
            let feed = run.feed.clone();
            let has_ended = run.game.host.exit.is_some();
            Some(Lookahead { bookmark: run.bookmark()?, feed, has_ended, rewrite_count, input_count })
        });
        forecast.lookahead = lookahead.flatten();
        forecast.in_progress.retain(|(tick, _)| *tick >= ticks.0);
        if forecast.lookahead.as_ref().is_some_and(is_done) {
            forecast.shown = forecast.in_progress.iter().copied().collect();
        }
        forecast.next_update = Instant::now() + 2 * began.elapsed().saturating_sub(2 * SLICE);
    }
}
