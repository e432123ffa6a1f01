//! Runs ticks of the timeline again on a copy of the world, with a tracer.

use std::cell::RefCell;
use std::rc::Rc;

use crate::content::Problem;
use crate::game::cannot_be_copied;
use crate::playtest::history::History;
use crate::playtest::seekable::SeekableTake;
use crate::recording::{Bookmark, Run};
use crate::script::objects::tracing::{SharedTracer, Tracer};
use crate::take::Position;

pub trait TickTracer: Tracer + 'static {
    /// Called before each traced tick.
    fn before_tick(&mut self, position: Position);
}

/// A snapshot of the tick before the one that was last traced, since the next question is often about the same tick.
pub struct Pinned {
    bookmark: Bookmark,
    /// The history's `change_count` when the snapshot was taken.
    change_count: u64,
}

pub struct Replayer<'a> {
    pub history: &'a mut History,
    pub pinned: &'a mut Option<Pinned>,
}

/// Brings a run to a position that has been played. Returns whether that took any ticks.
fn go_to(run: &mut Run, timeline: &SeekableTake, pinned: Option<&Bookmark>, position: Position) -> bool {
    let nearest = timeline.snapshots.before(position).map_or(position.scene_start(), |it| it.position);
    match pinned.filter(|it| (nearest..=position).contains(&it.position)) {
        Some(bookmark) => {
            run.restore(bookmark);
            run.adopt_take(&timeline.take, position.scene);
        }
        None => timeline.snapshots.rewind(run, &timeline.take, position),
    }
    let start = run.position();
    while run.position() < position && run.game.host.exit.is_none() {
        run.step();
    }
    run.position() != start || start.tick == 0
}

/// The position of the tick that would run next, unless the game has ended.
fn next_position(run: &Run) -> Option<Position> {
    let Position { scene, tick } = run.position();
    match run.game.host.exit {
        None => Some(Position { scene, tick: tick + 1 }),
        Some(_) => run.game.has_left().then_some(Position { scene: scene + 1, tick: 0 }),
    }
}

impl Replayer<'_> {
    /// Traces ticks from `first` on, for as long as `go_on` returns true after a tick and the game has not ended. The
    /// tick before `first` must have been played.
    pub fn trace<T: TickTracer>(
        &mut self,
        first: Position,
        tracer: T,
        mut go_on: impl FnMut(&mut T, &Run) -> bool,
    ) -> Result<T, Problem> {
        let change_count = self.history.change_count;
        let pinned = &mut *self.pinned;
        pinned.take_if(|pinned| pinned.change_count != change_count);
        let tracer = Rc::new(RefCell::new(tracer));
        let traced = self.history.borrow_run(|run, timeline| {
            let sync_test = std::mem::take(&mut run.game.setup.sync_test);
            if let Some(tick) = first.tick.checked_sub(1)
                && go_to(run, timeline, pinned.as_ref().map(|it| &it.bookmark), Position { tick, ..first })
            {
                *pinned = run.bookmark().map(|bookmark| Pinned { bookmark, change_count });
            }
            run.game.host.tracer = Some(tracer.clone() as SharedTracer);
            let mut next = Some(first).filter(|first| first.tick == 0 || run.game.host.exit.is_none());
            while let Some(position) = next {
                tracer.borrow_mut().before_tick(position);
                if position.tick > 0 {
                    run.step();
                } else if position == first {
                    run.start_scene(&timeline.take, position.scene, false);
                } else if run.change_scene() {
                    run.enter_scene(|| false);
                }
                run.game.take_output();
                next = go_on(&mut tracer.borrow_mut(), run).then(|| next_position(run)).flatten();
            }
            run.game.host.tracer = None;
            run.game.setup.sync_test = sync_test;
        });
        traced.ok_or_else(cannot_be_copied)?;
        Ok(Rc::into_inner(tracer).expect("the game has let go of the tracer").into_inner())
    }

    pub fn trace_one_tick<T: TickTracer>(&mut self, position: Position, tracer: T) -> Result<T, Problem> {
        self.trace(position, tracer, |_, _| false)
    }

    /// The tick before a position that has been played.
    pub fn position_before(&self, Position { scene, tick }: Position) -> Option<Position> {
        match tick.checked_sub(1) {
            Some(tick) => Some(Position { scene, tick }),
            None => {
                Some(Position { scene: scene.checked_sub(1)?, tick: self.history.scenes().nth(scene - 1)?.0 })
            }
        }
    }

    /// The earliest tick from which the ticks up to `last` can be traced without passing a snapshot.
    pub fn start_of_span(&self, last: Position) -> Position {
        let snapshot = last
            .tick
            .checked_sub(1)
            .and_then(|tick| self.history.snapshots.before(Position { tick, ..last }));
        Position { tick: snapshot.map_or(0, |it| it.position.tick + 1), ..last }
    }
}

/// Whether the timeline has more to trace after the tick that a run has just played.
pub fn has_more(run: &Run) -> bool {
    run.remaining_ticks() > 0 || run.game.has_left()
}
