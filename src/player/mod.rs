//! Running an exported game: in real time, with no tools, no watcher and no snapshots.
//!
//! The latest part of the take is kept in memory, and is written if a script fails.
//! The whole take is recorded only on request.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use crate::content::Problem;
use crate::game::Game;
use crate::recording::Run;
use crate::system::{Recorder, terminal};
use crate::take::{FileEncoder, Position};
use crate::world::UserInput;
use crate::world::picture::Picture;

/// The most time that a frame spends on ticks.
const SLICE: Duration = Duration::from_millis(25);
/// The time that a frame spends on loading a moment.
/// Only a progress bar moves then, and each drawn frame adds to the wait.
const LOADING_SLICE: Duration = Duration::from_millis(100);
/// Seconds of play that a slow frame may make up for.
const MAX_CATCH_UP_SECONDS: f64 = 0.25;
/// A moment that loads faster than this shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);
/// When the take exceeds either limit, the older half of its scenes is dropped.
const MAX_SCENES: usize = 256;
const MAX_EVENTS: usize = 200_000;
/// How long the player is shown that a save has failed.
const FAILURE_DISPLAY_TIME: Duration = Duration::from_secs(8);
const RECORD_INTERVAL: Duration = Duration::from_millis(500);

pub struct Options {
    pub until: Option<f64>,
    pub record: Option<PathBuf>,
    /// Where the take of a crash goes.
    pub data: Option<PathBuf>,
    /// Whether the take keeps its first scenes, however long it grows.
    pub keeps_whole_take: bool,
    /// Returns whether the process has been asked to end.
    pub is_interrupted: fn() -> bool,
}

/// A script's error, and the take that leads to it.
pub struct Crash {
    pub problem: Problem,
    pub take: Option<Result<PathBuf, Problem>>,
}

pub struct Player {
    run: Run,
    options: Options,
    pub is_paused: bool,
    /// The second that the game is running to at full speed, whether or not it is paused.
    pub destination: Option<f64>,
    /// The recorder, and when it last wrote.
    recorder: Option<(Recorder, Instant)>,
    user_inputs: Vec<UserInput>,
    /// Seconds that have passed and have not been simulated yet.
    accumulator: f64,
    /// When the scene that is being entered began to load.
    loading_since: Option<Instant>,
    /// A position, and the pictures of the tick before it and of its own tick.
    /// No picture is made until a window has asked.
    pictures: Option<(Position, [Rc<Picture>; 2])>,
    crash: Option<Crash>,
    /// Why a save has last failed, and when.
    failure: Option<(Rc<str>, Instant)>,
    /// The total length of the scenes that have been dropped from the take.
    dropped_seconds: f64,
}

impl Player {
    pub fn new(mut run: Run, options: Options) -> Player {
        run.records_hashes = true;
        let recorder = options.record.clone().map(|path| (Recorder::new(path), Instant::now()));
        Player {
            run,
            options,
            is_paused: false,
            destination: None,
            recorder,
            user_inputs: Vec::new(),
            accumulator: 0.0,
            loading_since: None,
            pictures: None,
            crash: None,
            failure: None,
            dropped_seconds: 0.0,
        }
    }

    pub fn game(&self) -> &Game {
        &self.run.game
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The seconds that have been played.
    pub fn seconds(&self) -> f64 {
        self.dropped_seconds + self.run.take.seconds()
    }

    /// Lets `jump` move the run to another moment.
    pub fn jump(&mut self, jump: impl FnOnce(&mut Run)) {
        jump(&mut self.run);
        self.loading_since = None;
        self.pictures = None;
        self.crash = None;
    }

    pub fn crash(&self) -> Option<&Crash> {
        self.crash.as_ref()
    }

    /// Why saving has failed, if that happened recently.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_ref().filter(|(_, when)| when.elapsed() < FAILURE_DISPLAY_TIME).map(|(why, _)| &**why)
    }

    /// The progress of loading a saved moment, from 0 to 1, once loading has taken long enough to be noticed.
    pub fn loading(&self) -> Option<f64> {
        self.game()
            .load_progress()
            .filter(|_| self.loading_since.is_some_and(|since| since.elapsed() > PROGRESS_DELAY))
    }

    /// Whether the game runs in real time, and so has nothing to do until more time has passed.
    pub fn is_real_time(&self) -> bool {
        self.loading_since.is_none() && self.destination.is_none() && !self.game().is_fast_forwarding()
    }

    /// Whether the game is moving at its usual speed, and so is heard.
    pub fn is_playing(&self) -> bool {
        self.is_real_time()
            && !self.is_paused
            && self.game().host.exit.is_none()
            && !self.has_reached_time_limit()
    }

    pub fn has_reached_time_limit(&self) -> bool {
        self.options.until.is_some_and(|until| self.seconds() >= until - 1e-9)
    }

    /// Unless the game has a time limit, a window stays open to show a crash, or a save that failed as the
    /// game quit.
    pub fn is_over(&self, has_window: bool) -> bool {
        let has_crashed = self.crash.is_some() && (!has_window || self.options.until.is_some());
        let is_showing_failure = has_window && self.options.until.is_none() && self.failure().is_some();
        let has_ended = self.loading_since.is_none()
            && ((self.game().has_quit() && !is_showing_failure) || self.has_reached_time_limit());
        has_ended || has_crashed || (self.options.is_interrupted)()
    }

    /// A press is dropped while a scene is loading, or the game is paused or running to a destination.
    pub fn user_input(&mut self, user_input: UserInput) {
        let takes_presses = self.loading_since.is_none() && self.destination.is_none() && !self.is_paused;
        if self.crash.is_none() && (takes_presses || !matches!(user_input, UserInput::Press(_))) {
            self.user_inputs
                .pop_if(|last| matches!((last, user_input), (UserInput::Point(_), UserInput::Point(_))));
            self.user_inputs.push(user_input);
        }
    }

    /// Plays the time that has passed.
    pub fn frame(&mut self, elapsed: f64) {
        self.frame_with(elapsed, |_, _| ());
    }

    /// Like `frame`. Calls `after_tick` with the time that each tick took.
    pub fn frame_with(&mut self, elapsed: f64, mut after_tick: impl FnMut(&Run, Duration)) {
        let is_waiting = self.loading_since.is_some() || self.destination.is_some();
        let deadline = Instant::now() + if is_waiting { LOADING_SLICE } else { SLICE };
        self.accumulator =
            (self.accumulator + elapsed).min(MAX_CATCH_UP_SECONDS + self.game().world().time.dt);
        while self.follow_scene_changes(deadline) {
            let has_ended = self.game().host.exit.is_some() || self.has_reached_time_limit();
            if self.destination.is_some_and(|destination| has_ended || self.seconds() >= destination - 1e-9) {
                self.destination = None;
                self.accumulator = 0.0;
            }
            if has_ended || (self.is_paused && self.destination.is_none()) {
                self.accumulator = 0.0;
                break;
            }
            let began = Instant::now();
            let dt = self.game().world().time.dt;
            if (self.is_real_time() && self.accumulator < dt) || began > deadline {
                break;
            }
            self.accumulator = (self.accumulator - dt).max(0.0);
            if self.pictures.is_some() && self.is_real_time() && self.accumulator < dt {
                self.update_pictures();
            }
            self.run.play(&std::mem::take(&mut self.user_inputs), &[]);
            after_tick(&self.run, began.elapsed());
        }
        terminal::show(self.run.game.take_output(), true);
        for why in self.game().setup.store.take_failures() {
            terminal::note(&format!("warning: {why}"));
            self.failure = Some((why, Instant::now()));
        }
        if let Some(problem) = self.game().fault().filter(|_| self.crash.is_none()).cloned() {
            self.report_crash(problem);
        }
        // How a moment is loaded is part of its scene's record, and is known only once loading has finished.
        if self.loading_since.is_none()
            && self.recorder.as_ref().is_some_and(|(_, written)| written.elapsed() > RECORD_INTERVAL)
        {
            self.record();
        }
    }

    /// Returns whether a scene is ready for its next tick.
    fn follow_scene_changes(&mut self, deadline: Instant) -> bool {
        while self.loading_since.is_some() || self.run.change_scene() {
            self.loading_since.get_or_insert_with(Instant::now);
            if !self.run.enter_scene(|| Instant::now() >= deadline) {
                return false;
            }
            self.loading_since = None;
            self.accumulator = 0.0;
            self.pictures = None;
            self.drop_old_scenes();
        }
        true
    }

    fn drop_old_scenes(&mut self) {
        let scenes = &self.run.take.scenes;
        let events: usize = scenes.iter().map(|scene| scene.events.len()).sum();
        if !self.options.keeps_whole_take && (scenes.len() > MAX_SCENES || events > MAX_EVENTS) {
            let before = self.run.take.seconds();
            self.run.drop_first_scenes(scenes.len() / 2);
            self.dropped_seconds += before - self.run.take.seconds();
        }
    }

    /// Updates the pictures to the current tick. A scene that is still loading is not shown.
    fn update_pictures(&mut self) -> [Rc<Picture>; 2] {
        let here = self.run.position();
        let pictures = match self.pictures.take() {
            Some(old) if old.0 == here || self.loading_since.is_some() => old,
            old => {
                let now = Rc::new(self.game().picture());
                let last = old.filter(|(at, _)| Position { tick: at.tick + 1, ..*at } == here);
                (here, [last.map_or_else(|| now.clone(), |(_, [_, last])| last), now])
            }
        };
        self.pictures.insert(pictures).1.clone()
    }

    /// The pictures of the last two ticks, and the fraction by which to interpolate between them.
    pub fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64) {
        let [before, now] = self.update_pictures();
        (before, now, if self.is_playing() { (self.accumulator * self.game().rate()).min(1.0) } else { 1.0 })
    }

    fn report_crash(&mut self, problem: Problem) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let take = self.options.data.as_ref().map(|data| {
            let mut recorder = Recorder::new(data.join(format!("crash-{now}.take")));
            recorder.save(&self.run.take).and_then(|()| recorder.end()).map(|()| recorder.path().to_owned())
        });
        terminal::note(&format!("error: {}", problem.headline()));
        problem.backtrace_lines().iter().for_each(|line| terminal::note(&format!("  {line}")));
        match &take {
            Some(Ok(path)) => {
                terminal::note(&format!("The game's author can replay this from {}", path.display()))
            }
            Some(Err(problem)) => terminal::warn(problem),
            None => {}
        }
        self.crash = Some(Crash { problem, take });
    }

    fn record(&mut self) {
        if let Some((recorder, written)) = &mut self.recorder {
            *written = Instant::now();
            // A failure is reported by the last attempt, in `end`.
            let _ = recorder.save(&self.run.take);
        }
    }

    /// Returns the take so far, as a complete file.
    pub fn take_file(&mut self) -> Vec<u8> {
        if self.loading_since.is_none() {
            self.run.record_hash();
        }
        let mut encoder = FileEncoder::default();
        [encoder.new_bytes(&self.run.take), encoder.end()].concat()
    }

    /// Completes the recording.
    pub fn end(mut self) -> Result<(), Problem> {
        let Some((mut recorder, _)) = self.recorder.take() else { return Ok(()) };
        self.run.record_hash();
        recorder.save(&self.run.take).and_then(|()| recorder.end())
    }
}
