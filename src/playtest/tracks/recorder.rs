//! Recording a cutscene's tracks by playing it on a copy of the world, one time slice per frame.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use super::CutsceneTracks;
use crate::action::Reason;
use crate::playtest::history::History;
use crate::playtest::seekable::SeekableTake;
use crate::recording::{Bookmark, Feed, Run};
use crate::script::Journal;
use crate::take::Position;
use crate::world::picture::Picture;

/// Recording stops after this many game seconds in which no clip has begun or ended.
const MAX_IDLE_SECONDS: f64 = 60.0;
/// Recording stops after this many game seconds in any case.
const MAX_SECONDS: f64 = 1800.0;
/// How long clips that outlast the cutscene are followed.
const MAX_SECONDS_AFTER_END: f64 = 10.0;
/// How long the choice is shown at which a conversation repeats. This is less than it takes to answer.
const REPEATED_CHOICE_SECONDS: f64 = 1.0;
const PICTURES_PER_SECOND: f64 = 15.0;
const MAX_BYTES: usize = 32 << 20;

pub struct TrackRecorder {
    began: Position,
    /// The take's ticks and seconds before the cutscene's scene.
    ticks_before: u64,
    seconds_before: f64,
    /// The world's tick at the start of the cutscene's scene. After a loaded moment, this is not 0.
    first_tick: u64,
    /// The copy of the world, as far as it has been played.
    lookahead: Option<(Bookmark, Feed)>,
    journal: Option<Box<Journal>>,
    /// The number of clips, and the number of clips that are still open.
    clip_counts: (usize, usize),
    /// When the cutscene was last active, in the world's seconds.
    last_active: f64,
    /// When a choice came up that the look-ahead had answered before.
    repeats_at: Option<f64>,
    /// When the cutscene ended.
    ended: Option<f64>,
    /// The tick of the take after which pictures are made. `None` if no pictures are wanted.
    pictures_after: Option<u64>,
    pictures: BTreeMap<u64, Rc<Picture>>,
    bytes: usize,
}

/// Returns whether the latest choice has come up before, in the part that has not been played, and has no pick that
/// could lead elsewhere.
fn is_repeating(journal: &Journal, played_until: f64, picks: &BTreeMap<u32, u32>) -> bool {
    let mut choices = journal.clips.iter().rev().filter_map(|clip| Some((clip, clip.question.as_ref()?)));
    let Some((latest, asked)) = choices.next().filter(|(_, it)| !picks.contains_key(&it.prompt)) else {
        return false;
    };
    choices.any(|(clip, earlier)| {
        clip.to() > played_until
            && clip.site == latest.site
            && earlier.options == asked.options
            && earlier.picked == asked.options.first().map(|it| it.0)
    })
}

impl TrackRecorder {
    pub fn new(history: &History, began: Position, makes_pictures: bool) -> TrackRecorder {
        let ticks = history.scenes().take(began.scene).map(|(ticks, _)| ticks).sum();
        let Run { take, feed, .. } = history.run();
        let first_tick = take
            .scenes
            .iter()
            .chain(&feed.later_scenes)
            .nth(began.scene)
            .map_or(0, |it| it.start.first_tick());
        TrackRecorder {
            began,
            first_tick,
            ticks_before: ticks,
            seconds_before: history.seconds_at(ticks),
            lookahead: None,
            journal: Some(Box::new(Journal::new(first_tick + began.tick))),
            clip_counts: (0, 0),
            last_active: 0.0,
            repeats_at: None,
            ended: None,
            pictures_after: makes_pictures.then(|| history.length()),
            pictures: BTreeMap::new(),
            bytes: 0,
        }
    }

    /// Returns the tracks once they are complete.
    pub fn play(
        &mut self,
        run: &mut Run,
        timeline: &SeekableTake,
        picks: &BTreeMap<u32, u32>,
        deadline: Option<Instant>,
    ) -> Option<CutsceneTracks> {
        run.game.host.services.journal = self.journal.take();
        match (self.lookahead.take(), self.began.tick.checked_sub(1)) {
            (Some((bookmark, feed)), _) => {
                run.restore(&bookmark);
                run.feed = feed;
            }
            (None, Some(tick)) => {
                timeline.snapshots.rewind(run, &timeline.take, Position { tick, ..self.began })
            }
            (None, None) => run.start_scene(&timeline.take, self.began.scene, false),
        }
        let previous_answers = run.auto_answers.replace(picks.clone());
        while !self.is_over(run, picks) && self.lookahead.is_none() {
            run.step();
            run.game.take_output();
            self.make_picture(run);
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                self.lookahead = run.bookmark().map(|bookmark| (bookmark, run.feed.clone()));
            }
        }
        run.auto_answers = previous_answers;
        self.journal = run.game.host.services.journal.take();
        self.lookahead.is_none().then(|| self.finish(run))
    }

    fn is_over(&mut self, run: &Run, picks: &BTreeMap<u32, u32>) -> bool {
        let host = &run.game.host;
        let now = run.game.world().time.elapsed();
        let Some(journal) = host.services.journal.as_ref().filter(|_| host.exit.is_none()) else {
            return true;
        };
        let Some(number) = journal.playback else { return run.tick() >= self.began.tick };
        if host.objects.cutscenes.playbacks()[number as usize - 1].is_over {
            return now >= *self.ended.get_or_insert(now) + MAX_SECONDS_AFTER_END || journal.open.is_empty();
        }
        let counts = (journal.clips.len(), journal.open.len());
        let played_until = (self.first_tick + run.feed.ticks) as f64 / run.game.rate();
        if counts != self.clip_counts && is_repeating(journal, played_until, picks) {
            let asked =
                journal.clips.iter().rfind(|clip| clip.question.is_some()).map_or(now, |clip| clip.from);
            self.repeats_at = Some(asked);
        }
        if self.repeats_at.is_some_and(|asked| now >= asked + REPEATED_CHOICE_SECONDS) {
            return true;
        }
        let is_waiting = || journal.open.values().any(|index| journal.clips[*index].kind == "wait");
        if counts != self.clip_counts || run.tick() < run.feed.ticks || is_waiting() {
            self.clip_counts = counts;
            self.last_active = now;
        }
        now - self.last_active >= MAX_IDLE_SECONDS || now - self.began_at(run) >= MAX_SECONDS
    }

    /// When the cutscene began, in the world's seconds.
    fn began_at(&self, run: &Run) -> f64 {
        (self.first_tick + self.began.tick) as f64 / run.game.rate()
    }

    fn make_picture(&mut self, run: &Run) {
        let tick = self.ticks_before + run.tick();
        let gap = (run.game.rate() / PICTURES_PER_SECOND).ceil() as u64;
        let is_due =
            self.pictures_after.is_some_and(|first| tick > first && (tick - first - 1).is_multiple_of(gap));
        if is_due && self.bytes < MAX_BYTES && self.ended.is_none() && run.game.fault().is_none() {
            let picture = run.game.picture();
            self.bytes += picture.bytes();
            self.pictures.insert(tick, Rc::new(picture));
        }
    }

    fn finish(&mut self, run: &Run) -> CutsceneTracks {
        let host = &run.game.host;
        let rate = run.game.rate();
        let (playback, mut clips) = self.journal.take().map(|it| (it.playback, it.clips)).unwrap_or_default();
        let end = self.ended.unwrap_or(host.world.time.elapsed());
        clips.retain(|clip| clip.from <= end);
        for clip in &mut clips {
            clip.end.get_or_insert((end, Reason::Cancelled));
        }
        let start = clips.iter().map(|clip| clip.from).fold(self.began_at(run), f64::min);
        CutsceneTracks {
            began: self.began,
            file: playback
                .and_then(|number| host.objects.cutscenes.playbacks()[number as usize - 1].file.clone()),
            span: start..end,
            clips,
            problem: run.game.fault().filter(|_| self.ended.is_none()).cloned(),
            files: run.game.files().clone(),
            tick_offset: self.ticks_before as i64 - self.first_tick as i64,
            seconds_offset: self.seconds_before - self.first_tick as f64 / rate,
            rate,
            pictures: std::mem::take(&mut self.pictures),
        }
    }
}
