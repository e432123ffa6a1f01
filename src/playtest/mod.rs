//! A playtest: a game at the pace of real time, which watches its files, lands edits, and can go back.

mod archive;
pub mod console;
mod forecast;
mod frames;
mod landing;
mod replay;
mod saves;
#[cfg(test)]
mod tests;
mod timeline;
mod understudy;
mod watcher;

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub use timeline::{Mark, Timeline};

use crate::content::{Changes, Folder, Key, Problem, Settings};
use crate::game::{Exit, Game};
use crate::take::{Run, Scene, Take};
use crate::world::{Gesture, Held};

/// The time that a frame spends on ticks that are not paced: skips and catching up.
const SLICE: Duration = Duration::from_millis(25);
/// The same for a replay, in which only a progress bar moves, and each frame that is drawn adds to the wait.
const REPLAY_SLICE: Duration = Duration::from_millis(150);
/// The understudy gets what a frame's other work leaves of this.
const SPARE: Duration = Duration::from_millis(6);
/// A skip that has not ended after so many seconds of the game is given up.
const LONGEST_SKIP: f64 = 1800.0;

/// A line for the screen.
pub struct Notice {
    pub text: String,
    pub at: Instant,
}

#[derive(Default)]
pub struct Options {
    /// Seconds to get through at once and in silence.
    pub from: f64,
    pub until: Option<f64>,
    pub record: Option<PathBuf>,
}

/// Why the game stands still, a tick before something that the next save may mend.
struct Setback {
    /// None if a replay left the scene early.
    problem: Option<Problem>,
    /// The scene with its later input. Its length is the tick that the next save aims at.
    scene: Scene,
    since: Instant,
}

pub struct Playtest {
    pub paused: bool,
    pub speed: f64,
    run: Run,
    options: Options,
    /// Seconds that have passed and not been ticked yet.
    owed: f64,
    gestures: Vec<Gesture>,
    /// What the player is really holding.
    hands: Held,
    replay: Option<replay::Replay>,
    understudy: Option<Run>,
    setback: Option<Setback>,
    /// The whole take, while the game stands at a moment in its past.
    future: Option<Take>,
    /// When the skip that is going on began, in the take's seconds.
    skipping: Option<f64>,
    saves: saves::Saves,
    archive: archive::Archive,
    frames: frames::Frames,
    marks: Vec<(u64, Mark)>,
    forecast: Option<forecast::Forecast>,
    profiling: bool,
    notices: Vec<Notice>,
    has_failed: Rc<Cell<bool>>,
}

impl Playtest {
    pub fn new(mut run: Run, options: Options) -> Playtest {
        run.hashes = true;
        let mut playtest = Playtest {
            paused: false,
            speed: 1.0,
            owed: 0.0,
            gestures: Vec::new(),
            hands: Held::default(),
            replay: None,
            understudy: None,
            setback: None,
            future: None,
            skipping: None,
            saves: saves::Saves::new(&run),
            archive: archive::Archive::new(run.game.folder(), options.record.clone()),
            frames: Default::default(),
            marks: Vec::new(),
            forecast: None,
            profiling: false,
            notices: Vec::new(),
            has_failed: Rc::default(),
            options,
            run,
        };
        playtest.after_tick();
        playtest.save_take(false);
        playtest
    }

    pub fn game(&self) -> &Game {
        &self.run.game
    }

    pub fn folder(&self) -> &Folder {
        self.game().folder()
    }

    pub fn settings(&self) -> &Settings {
        &self.game().host.settings
    }

    /// The error that the game has stopped at, or else that of a save that changed nothing.
    pub fn problem(&self) -> Option<&Problem> {
        self.saves.problem().or(self.fault())
    }

    pub fn fault(&self) -> Option<&Problem> {
        self.setback.as_ref()?.problem.as_ref()
    }

    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    fn notify(&mut self, text: String) {
        console::note(&text);
        self.notices.drain(..self.notices.len().saturating_sub(7));
        self.notices.push(Notice { text, at: Instant::now() });
    }

    pub fn set_profiling(&mut self, on: bool) {
        self.profiling = on;
        self.run.game.set_profiling(on);
    }

    fn is_hurrying(&self) -> bool {
        self.run.take.seconds() < self.options.from - 1e-9
    }

    fn is_playing(&self) -> bool {
        !self.paused
            && self.setback.is_none()
            && self.replay.is_none()
            && !self.is_over()
            && !self.has_played_back()
    }

    /// Whether it has nothing to do until more time has passed.
    pub fn is_at_leisure(&self) -> bool {
        self.replay.is_none() && (self.is_audible() || !self.is_playing())
    }

    pub fn is_audible(&self) -> bool {
        self.is_playing() && self.skipping.is_none() && !self.is_hurrying()
    }

    /// Whether it is a take that is being played back, and that has come to its end.
    pub fn has_played_back(&self) -> bool {
        let feed = &self.run.feed;
        let has_stopped = self.setback.is_some() || (feed.later.is_empty() && self.run.tick() >= feed.ticks);
        feed.is_exact && has_stopped && self.future.is_none()
    }

    /// Time spent waiting for a fix counts toward `until`, so that a run with an end has one.
    pub fn is_over(&self) -> bool {
        let waited = self.setback.as_ref().map_or(0.0, |setback| setback.since.elapsed().as_secs_f64());
        let is_due = |until: f64| self.run.take.seconds() + waited >= until - 1e-9 || self.has_played_back();
        self.replay.is_none()
            && ((self.game().has_quit() && self.setback.is_none()) || self.options.until.is_some_and(is_due))
    }

    pub fn gesture(&mut self, gesture: Gesture) {
        self.run.game.world().interpret(gesture, &mut self.hands);
        if self.is_playing() && !self.run.feed.is_exact {
            // Only the last place of the mouse before each press matters.
            self.gestures.pop_if(|last| matches!((last, gesture), (Gesture::Point(_), Gesture::Point(_))));
            self.gestures.push(gesture);
        }
    }

    /// Lets go of the keys that the take has down and the player does not.
    fn match_hands(&mut self) {
        let stuck = self.run.hands.keys & !self.hands.keys;
        self.gestures = (0..128)
            .filter(|bit| stuck >> bit & 1 == 1)
            .filter_map(|bit| Key::try_from(bit).ok())
            .map(Gesture::Release)
            .collect();
        self.gestures.push(Gesture::Stick(self.hands.stick.as_dvec2() / 100.0));
    }

    /// Does a frame's work: lands what has been saved, replays a slice, and plays the time that has passed.
    pub fn frame(&mut self, elapsed: f64) {
        let began = Instant::now();
        if let Some(saved) = self.saves.poll() {
            self.land(saved);
        }
        self.replay_until(began + REPLAY_SLICE);
        if !self.paused && self.replay.is_none() {
            self.go_on();
        }
        self.owed =
            if self.is_playing() { (self.owed + elapsed.min(0.25) * self.speed).min(1.0) } else { 0.0 };
        while self.is_playing() {
            let dt = self.game().world().dt;
            if !self.is_hurrying() && self.skipping.is_none() {
                if self.owed < dt {
                    break;
                }
                self.owed -= dt;
            }
            self.tick();
            if began.elapsed() > SLICE {
                break;
            }
        }
        self.foresee();
        self.rehearse_until(began + SPARE);
        if self.archive.is_due() {
            self.save_take(false);
        }
    }

    fn tick(&mut self) {
        self.step_with(None);
        self.after_tick();
    }

    /// The world's part of a tick. Returns what an edit in it came to.
    fn step_with(&mut self, edit: Option<Changes>) -> crate::script::Reloaded {
        let is_last = self.owed < self.game().world().dt && !self.is_hurrying() && self.skipping.is_none();
        self.frames.before_tick(&self.run, is_last);
        self.run.step(edit.map(Rc::new), &std::mem::take(&mut self.gestures))
    }

    fn after_tick(&mut self) {
        self.note_marks();
        self.run.follow_scenes();
        let is_silent = self.is_hurrying();
        console::show(self.run.game.take_output(), !is_silent);
        let (host, now) = (&mut self.run.game.host, self.run.take.seconds());
        if host.world.choice().is_some() || self.skipping.is_some_and(|began| now - began > LONGEST_SKIP) {
            host.stop_skipping();
        }
        self.skipping = host.is_skipping().then(|| self.skipping.unwrap_or(now));
        if let Some(Exit::Fault(problem)) = host.exit.clone() {
            self.save_take(false);
            let scene = Scene { ticks: self.run.tick().saturating_sub(1), ..self.run.whole_scene() };
            self.set_back(Some(problem), scene, self.run.take.clone());
        }
    }

    fn save_take(&mut self, is_over: bool) {
        // The file keeps a take that is longer than the world, since it holds the fault or the future.
        let is_behind = self.future.is_some() || self.setback.is_some() || self.replay.is_some();
        for problem in self.archive.save((!is_behind).then_some(&self.run.take), is_over) {
            self.notify(format!("warning: {}", problem.headline()));
        }
    }

    /// Says, once the playtest has been dropped, whether it ended at a fault.
    pub fn failure_flag(&self) -> Rc<Cell<bool>> {
        self.has_failed.clone()
    }
}

impl Drop for Playtest {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            if self.future.is_none() && self.setback.is_none() {
                self.run.record_hash();
            }
            self.save_take(true);
            self.has_failed.set(self.fault().is_some());
        }
    }
}
