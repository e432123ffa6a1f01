//! The ticks at which one entity changes its state, for the timeline's marks.
//!
//! The past is read from a copy of the world, a little in each frame. Once that has caught up, new ticks are read as
//! they are played.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::history::History;
use crate::recording::{Bookmark, Run};
use crate::take::Position;

const SLICE: Duration = Duration::from_millis(6);

pub struct StateChanges {
    serial: u64,
    /// The last tick that has been read.
    read_to: Option<Position>,
    /// The copy of the world at `read_to`.
    bookmark: Option<Bookmark>,
    /// Each tick, counted through the take, with the state that begins in it.
    pub found: Vec<(u64, Rc<str>)>,
    /// The history's `change_count` when reading began.
    change_count: u64,
}

impl StateChanges {
    pub fn new(serial: u64, history: &History) -> StateChanges {
        StateChanges {
            serial,
            read_to: None,
            bookmark: None,
            found: Vec::new(),
            change_count: history.change_count,
        }
    }

    fn read(&mut self, run: &Run) {
        let id = run.game.world().entities.find_by_serial(self.serial);
        let state = id.and_then(|id| run.game.host.objects.entities.state_of(id));
        let is_new = |state: &&str| self.found.last().is_none_or(|(_, last)| **last != **state);
        if let Some(state) = state.filter(is_new) {
            self.found.push((run.take.ticks(), state.into()));
        }
        self.read_to = Some(run.position());
    }

    /// Call this after each tick of the real world.
    pub fn note_tick(&mut self, history: &History) {
        let next = self.read_to.map(|it| Position { tick: it.tick + 1, ..it });
        if next == Some(history.position()) && self.change_count == history.change_count {
            self.read(history.run());
            self.bookmark = None;
        }
    }

    /// Reads on toward the end of the current scene.
    pub fn update(&mut self, history: &mut History) {
        if self.change_count != history.change_count {
            *self = StateChanges::new(self.serial, history);
        }
        let here = history.position();
        let last = Position { tick: here.tick.max(history.run().feed.ticks), ..here }
            .min(history.run().feed.played.max(here));
        if self.read_to >= Some(last) {
            return;
        }
        history.borrow_run(|run, timeline| {
            let start = self.read_to.unwrap_or(here.scene_start());
            match self.bookmark.take() {
                Some(bookmark) => timeline.resume(run, Some(bookmark), 0),
                None => timeline.snapshots.rewind(run, &timeline.take, start),
            }
            let deadline = Instant::now() + SLICE;
            loop {
                if Some(run.position()) > self.read_to {
                    self.read(run);
                }
                if run.game.host.exit.is_some() {
                    self.read_to = Some(last);
                    return;
                }
                if run.position() >= last || Instant::now() > deadline {
                    self.bookmark = run.bookmark();
                    return;
                }
                run.step();
            }
        });
    }
}
