//! A take with its snapshots, for moving a copy of the world through a timeline.

use super::snapshots::Snapshots;
use crate::game::Report;
use crate::recording::{Bookmark, Run};
use crate::take::Take;

/// A take with its snapshots, so that a run can seek to any tick of the take.
#[derive(Clone)]
pub struct SeekableTake {
    pub take: Take,
    pub snapshots: Snapshots,
}

impl SeekableTake {
    /// Silently brings a run to `tick`, or to where the game ends if that is earlier.
    pub fn play_to(&self, run: &mut Run, tick: u64) {
        self.snapshots.rewind(run, &self.take, self.take.locate(tick));
        run.follow_scene_changes();
        while run.take.ticks() < tick && step_silently(run).is_some() {}
    }

    /// Like `play_to`, but restores `bookmark` if there is one. The bookmark must be of `tick`.
    pub fn resume(&self, run: &mut Run, bookmark: Option<Bookmark>, tick: u64) {
        let Some(bookmark) = bookmark else { return self.play_to(run, tick) };
        run.restore(&bookmark);
        run.adopt_take(&self.take, bookmark.position.scene);
    }
}

/// Runs a tick and any change of scene, unless the game has ended.
pub fn step_silently(run: &mut Run) -> Option<Report> {
    let report = run.game.host.exit.is_none().then(|| run.step())?;
    run.follow_scene_changes();
    run.game.take_output();
    Some(report)
}
