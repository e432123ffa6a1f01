//! Playing a cutscene through on a copy of the world, a slice at a time.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use super::CutsceneTracks;
use crate::action::Reason;
use crate::playtest::history::{History, SeekableTake};
use crate::recording::{Bookmark, Feed, Run};
use crate::script::Journal;
use crate::take::Position;
use crate::world::picture::Picture;

/// Seconds of the game after which it is given up: with nothing begun or ended, and in any case.
const PATIENCE: (f64, f64) = (60.0, 1800.0);
/// Seconds for which what outlasts the cutscene is followed.
const AFTERMATH: f64 = 10.0;
const PICTURES_A_SECOND: f64 = 15.0;
const MOST_BYTES: usize = 32 << 20;

pub struct TrackRecorder {
    began: Position,
    before: (u64, f64),
    /// The world's tick at the start of its scene, which is not 0 after a loaded moment.
    first_tick: u64,
    /// The copy, as far as it has come.
    lookahead: Option<(Bookmark, Feed)>,
    journal: Option<Box<Journal>>,
    /// The counts of clips and of those still open, and when either last changed.
    stirred: ((usize, usize), f64),
    /// When the cutscene ended.
    ended: Option<f64>,
    /// The tick of the take after which pictures are made, if any are, and their size so far.
    unplayed: Option<u64>,
    pictures: BTreeMap<u64, Rc<Picture>>,
    bytes: usize,
}

impl TrackRecorder {
    pub fn new(history: &History, began: Position, makes_pictures: bool) -> TrackRecorder {
        let ticks = history.scenes().take(began.scene).map(|(ticks, _)| ticks).sum();
        let Run { take, feed, .. } = history.run();
        let first_tick =
            take.scenes.iter().chain(&feed.later).nth(began.scene).map_or(0, |it| it.start.first_tick());
        TrackRecorder {
            began,
            first_tick,
            before: (ticks, history.seconds_at(ticks)),
            lookahead: None,
            journal: Some(Box::new(Journal::new(first_tick + began.tick))),
            stirred: ((0, 0), 0.0),
            ended: None,
            unplayed: makes_pictures.then(|| history.length()),
            pictures: BTreeMap::new(),
            bytes: 0,
        }
    }

    /// Returns the score once it is whole.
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
        let usual = run.picks.replace(picks.clone());
        while !self.is_over(run) && self.lookahead.is_none() {
            run.step();
            run.game.take_output();
            self.make_picture(run);
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                self.lookahead = run.bookmark().map(|bookmark| (bookmark, run.feed.clone()));
            }
        }
        (run.picks, self.journal) = (usual, run.game.host.services.journal.take());
        self.lookahead.is_none().then(|| self.score(run))
    }

    fn is_over(&mut self, run: &Run) -> bool {
        let (host, now) = (&run.game.host, run.game.world().time.elapsed());
        let Some(journal) = host.services.journal.as_ref().filter(|_| host.exit.is_none()) else {
            return true;
        };
        let Some(number) = journal.playback else { return run.tick() >= self.began.tick };
        if host.objects.cutscenes.playbacks()[number as usize - 1].is_over {
            return now >= *self.ended.get_or_insert(now) + AFTERMATH || journal.open.is_empty();
        }
        let counts = (journal.clips.len(), journal.open.len());
        let is_waiting = || journal.open.values().any(|place| journal.clips[*place].kind == "wait");
        if counts != self.stirred.0 || run.tick() < run.feed.ticks || is_waiting() {
            self.stirred = (counts, now);
        }
        now - self.stirred.1 >= PATIENCE.0 || now - self.began_at(run) >= PATIENCE.1
    }

    /// In seconds of the world.
    fn began_at(&self, run: &Run) -> f64 {
        (self.first_tick + self.began.tick) as f64 / run.game.rate()
    }

    fn make_picture(&mut self, run: &Run) {
        let (tick, gap) = (self.before.0 + run.tick(), (run.game.rate() / PICTURES_A_SECOND).ceil() as u64);
        let is_due =
            self.unplayed.is_some_and(|first| tick > first && (tick - first - 1).is_multiple_of(gap));
        if is_due && self.bytes < MOST_BYTES && self.ended.is_none() && run.game.fault().is_none() {
            let picture = run.game.picture();
            self.bytes += picture.bytes();
            self.pictures.insert(tick, Rc::new(picture));
        }
    }

    fn score(&mut self, run: &Run) -> CutsceneTracks {
        let (host, rate) = (&run.game.host, run.game.rate());
        let (showing, mut clips) = self.journal.take().map(|it| (it.playback, it.clips)).unwrap_or_default();
        let end = self.ended.unwrap_or(host.world.time.elapsed());
        clips.retain(|clip| clip.from <= end);
        for clip in &mut clips {
            clip.end.get_or_insert((end, Reason::Cancelled));
        }
        let start = clips.iter().map(|clip| clip.from).fold(self.began_at(run), f64::min);
        CutsceneTracks {
            began: self.began,
            file: showing
                .and_then(|number| host.objects.cutscenes.playbacks()[number as usize - 1].file.clone()),
            span: start..end,
            clips,
            problem: run.game.fault().filter(|_| self.ended.is_none()).cloned(),
            files: run.game.files().clone(),
            before: (
                self.before.0 as i64 - self.first_tick as i64,
                self.before.1 - self.first_tick as f64 / rate,
            ),
            rate,
            pictures: std::mem::take(&mut self.pictures),
        }
    }
}
