//! Loops one clip, and keeps the loop on that clip when an edit stretches or moves it.

use std::ops::Range;
use std::rc::Rc;

use super::CutsceneTracks;
use crate::content::Problem;
use crate::playtest::{Command, Playtest};
use crate::script::Clip;

pub struct LoopedClip {
    tracks: Rc<CutsceneTracks>,
    index: usize,
    ticks: Range<u64>,
}

/// Returns the index in `new` of a clip of `old`. Clips are counted among those with the same label, or if the
/// label has been edited, among those of the same kind in the lane.
fn find_again(old: &[Clip], index: usize, new: &[Clip]) -> Option<usize> {
    let clip = &old[index];
    let counted_among = |is_alike: &dyn Fn(&Clip) -> bool| {
        let earlier = old[..index].iter().filter(|it| is_alike(it)).count();
        (0..new.len()).filter(|index| is_alike(&new[*index])).nth(earlier)
    };
    let is_same_kind = |other: &Clip| other.kind == clip.kind && other.lane == clip.lane;
    counted_among(&|other| is_same_kind(other) && other.label == clip.label)
        .or_else(|| counted_among(&is_same_kind))
}

impl Playtest {
    pub(in crate::playtest) fn loop_clip(&mut self, index: usize) -> Result<(), Problem> {
        let Some(tracks) = self.tracks.latest().filter(|tracks| index < tracks.clips.len()) else {
            return Ok(());
        };
        let ticks = tracks.tick_at(tracks.clips[index].from)..tracks.tick_at(tracks.clips[index].to());
        if self.pacing.loop_range.as_ref() != Some(&ticks) {
            if ticks.end > self.history.length() {
                self.pacing.loop_range = None;
                self.execute(Command::SeekOrPlay(ticks.end))?;
            }
            self.execute(Command::Loop(Some((ticks.start, ticks.end))))?;
        }
        self.tracks.looped = Some(LoopedClip { tracks, index, ticks });
        Ok(())
    }

    /// Must be called after the tracks have been updated.
    pub(in crate::playtest) fn follow_looped_clip(&mut self) {
        // The author may have ended the loop, or marked another.
        self.tracks.looped.take_if(|looped| self.pacing.loop_range.as_ref() != Some(&looped.ticks));
        let Some(latest) = self.tracks.latest().filter(|_| !self.is_replaying()) else { return };
        let Some(looped) = self.tracks.looped.take_if(|looped| !Rc::ptr_eq(&looped.tracks, &latest)) else {
            return;
        };
        if let Some(index) = find_again(&looped.tracks.clips, looped.index, &latest.clips) {
            let was_paused = self.pacing.paused;
            self.execute_or_notify(Command::LoopClip(index));
            self.pacing.paused = was_paused;
        }
    }
}
