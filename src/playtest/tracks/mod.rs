//! The latest cutscene as clips, from a copy of the world that is played to its end.

mod looping;
mod recorder;
#[cfg(feature = "window")]
mod rewriting;
#[cfg(feature = "window")]
mod source;

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

#[cfg(feature = "window")]
pub use rewriting::ScriptRewriter;
#[cfg(feature = "window")]
pub use source::{Length, Literals, Number};

use super::history::History;
use super::running::FastForward;
use super::{Command, Playtest};
use crate::content::{Files, Problem};
use crate::script::{Clip, Lane};
use crate::take::Position;
use crate::world::UserInput;
use crate::world::picture::Picture;
use recorder::TrackRecorder;

/// The time that a frame spends on recording the tracks.
const SLICE: Duration = Duration::from_millis(12);
/// The minimum time between two recordings that differ only in what the player has done since.
const MIN_REFRESH_INTERVAL: Duration = Duration::from_millis(400);

/// One cutscene's clips. Times are seconds since the cutscene's scene began.
pub struct CutsceneTracks {
    pub began: Position,
    /// The file that returns the cutscene, if there is one.
    pub file: Option<String>,
    pub span: Range<f64>,
    /// In the order in which they begin. Each clip's `end` is set.
    pub clips: Vec<Clip>,
    /// The error that the cutscene stops at.
    pub problem: Option<Problem>,
    /// The files that the cutscene was played with.
    pub files: Files,
    /// The take's ticks and seconds at the world's time 0. After a loaded moment, they may be negative.
    tick_offset: i64,
    seconds_offset: f64,
    rate: f64,
    /// Pictures of the part that has not been played, by ticks of the take.
    pictures: BTreeMap<u64, Rc<Picture>>,
}

impl Clip {
    pub fn to(&self) -> f64 {
        self.end.map_or(self.from, |(to, _)| to)
    }
}

impl CutsceneTracks {
    /// The first tick of the take at or after a time.
    pub fn tick_at(&self, seconds: f64) -> u64 {
        (self.tick_offset + ((seconds - 1e-9) * self.rate).ceil() as i64).max(0) as u64
    }

    pub fn seconds_at(&self, tick: u64) -> f64 {
        (tick as f64 - self.tick_offset as f64) / self.rate
    }

    /// Converts a time in the scene to a time on the timeline.
    pub fn to_take_seconds(&self, seconds: f64) -> f64 {
        self.seconds_offset + seconds
    }

    pub(super) fn picture_at(&self, tick: u64) -> Option<Rc<Picture>> {
        self.pictures.range(..=tick).next_back().map(|(_, picture)| picture.clone())
    }

    fn beats(&self) -> Json {
        let beats = self.clips.iter().filter(|clip| clip.kind != "wait").map(|clip| {
            let actor = match &clip.lane {
                Lane::Actor(_, name) => name.as_deref(),
                lane => (*lane == Lane::Camera).then_some("camera"),
            };
            let [from, to] =
                [clip.from, clip.to()].map(|time| (self.to_take_seconds(time) * 1e9).round() / 1e9);
            let (file, line) = clip.site.as_ref().map(|site| (&site.file, site.line)).unzip();
            json!({ "actor": actor, "kind": clip.kind, "from": from, "to": to, "file": file, "line": line })
        });
        beats.collect()
    }
}

/// What the tracks depend on. If any of this changes, they are recorded again at once.
#[derive(Clone, Copy, PartialEq)]
struct CacheKey {
    /// Where the cutscene begins.
    began: Position,
    /// The history's changes, including the cosmetic ones.
    change_count: u64,
    pick_count: u64,
}

/// The state of the playtest when a recorder was started.
#[derive(Clone, Copy)]
struct RecorderStart {
    key: CacheKey,
    input_count: u64,
    /// The timeline's length in ticks.
    length: u64,
    at: Instant,
}

#[derive(Default)]
pub struct TrackState {
    /// Whether a panel shows the tracks.
    pub is_shown: bool,
    pub latest: Option<Rc<CutsceneTracks>>,
    recorder: Option<TrackRecorder>,
    last_start: Option<RecorderStart>,
    /// The option to pick for each choice that has not been played, by the prompt's number.
    picks: BTreeMap<u32, u32>,
    pick_count: u64,
    looped: Option<looping::LoopedClip>,
}

impl Playtest {
    /// Like a seek, but plays on past the timeline's end, and answers dialogue as the tracks show it.
    pub(super) fn seek_or_play(&mut self, tick: u64) -> Result<(), Problem> {
        let length = self.history.length();
        if tick > length && !self.history.is_playback() {
            self.execute(Command::Seek(length))?;
            while self.is_replaying() {
                self.finish_replays(Instant::now());
            }
            self.check_no_fault()?;
            self.history.run_mut().auto_answers = Some(self.tracks.picks.clone());
            self.pacing.fast_forward =
                FastForward::new((tick - length) as f64 / self.history.game().rate(), true);
            while self.is_busy() {
                self.run_frame(0.0, Instant::now());
            }
            self.history.run_mut().auto_answers = None;
            self.pacing.fast_forward = None;
            self.thumbnails.end_replay();
            return Ok(());
        }
        self.execute(Command::Seek(tick)).map(drop)
    }

    /// Picks another option for a choice in the tracks.
    /// If the choice has been answered already, the timeline branches.
    pub(super) fn pick(&mut self, prompt: u32, option: u32) -> Result<(), Problem> {
        self.history.check_is_live()?;
        let Some(tracks) = self.tracks.latest() else { return Ok(()) };
        let choice =
            tracks.clips.iter().find(|clip| clip.question.as_ref().is_some_and(|it| it.prompt == prompt));
        self.tracks.picks.insert(prompt, option);
        self.tracks.pick_count += 1;
        if let Some(answered) =
            choice.map(|clip| tracks.tick_at(clip.to())).filter(|it| *it <= self.history.length())
        {
            for command in [Command::Seek(answered - 1), Command::Input(UserInput::Pick { prompt, option })] {
                self.execute(command)?;
            }
            self.execute(Command::Advance(self.history.game().world().time.dt))?;
        }
        Ok(())
    }
}

impl TrackState {
    pub fn latest(&self) -> Option<Rc<CutsceneTracks>> {
        self.latest.clone()
    }

    pub fn has_unplayed_clips(&self, history: &History) -> bool {
        self.latest.as_ref().is_some_and(|tracks| tracks.tick_at(tracks.span.end) > history.length())
    }

    /// Records the tracks for one time slice or, with `at_once`, until they are up to date.
    pub fn update(&mut self, history: &mut History, at_once: bool) {
        let Some(began) = history.latest_cutscene_start().filter(|_| at_once || self.is_shown) else {
            self.latest = None;
            self.recorder = None;
            self.last_start = None;
            return;
        };
        if self.last_start.is_some_and(|last| last.key.began.scene != began.scene) {
            self.picks.clear();
        }
        // Once the cutscene has been played to its end, more play cannot change the tracks.
        let end = self.latest.as_ref().map_or(u64::MAX, |tracks| tracks.tick_at(tracks.span.end));
        let change_count = history.change_count + history.text_change_count;
        let key = CacheKey { began, change_count, pick_count: self.pick_count };
        let input_count = history.input_count();
        let length = history.length();
        let is_stale = self.last_start.is_none_or(|last| {
            let has_played_since = last.input_count != input_count || last.length != length;
            let is_due = at_once || (self.recorder.is_none() && last.at.elapsed() > MIN_REFRESH_INTERVAL);
            last.key != key || (has_played_since && last.length <= end && is_due)
        });
        if is_stale {
            self.last_start = Some(RecorderStart { key, input_count, length, at: Instant::now() });
            self.recorder = Some(TrackRecorder::new(history, began, self.is_shown));
        }
        let Some(mut recorder) = self.recorder.take() else { return };
        let deadline = (!at_once).then(|| Instant::now() + SLICE);
        match history.borrow_run(|run, timeline| recorder.play(run, timeline, &self.picks, deadline)) {
            Some(Some(tracks)) => self.latest = Some(Rc::new(tracks)),
            Some(None) => self.recorder = Some(recorder),
            None => self.latest = None,
        }
    }

    pub fn beats(&mut self, history: &mut History) -> Json {
        self.update(history, true);
        self.latest.as_ref().map_or(json!([]), |tracks| tracks.beats())
    }
}
