//! An exported game as its player has it: at the pace of real time, with no tools, no watcher and no snapshots.
//!
//! The latest part of its take is kept in memory, and is written if a script fails. All of it is recorded only on request.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use crate::content::Problem;
use crate::game::Game;
use crate::recording::Run;
use crate::system::{Recorder, terminal};
use crate::take::Position;
use crate::world::UserInput;
use crate::world::picture::Picture;

/// The most time that a frame spends on ticks.
const SLICE: Duration = Duration::from_millis(25);
/// The same while a moment loads, when only a bar moves and each frame that is drawn adds to the wait.
const LOADING_SLICE: Duration = Duration::from_millis(100);
/// Seconds of play that a slow frame may make up for.
const MOST_OWED: f64 = 0.25;
/// A moment that loads faster than this shows no progress.
const NOTICEABLE: Duration = Duration::from_millis(200);
/// When a take has more scenes or events than these, the older half of its scenes is dropped.
const MOST_SCENES: usize = 256;
const MOST_EVENTS: usize = 200_000;
/// How long the player is shown that a save has failed.
const FAILURE_SHOWN: Duration = Duration::from_secs(8);
const BETWEEN_RECORDINGS: Duration = Duration::from_millis(500);

pub struct Options {
    pub until: Option<f64>,
    pub record: Option<PathBuf>,
    /// Where the take of a crash goes.
    pub data: PathBuf,
    /// Says whether the process has been asked to end.
    pub is_interrupted: fn() -> bool,
}

/// A script's error, and the take that leads to it.
pub struct Crash {
    pub problem: Problem,
    pub take: Result<PathBuf, Problem>,
}

pub struct Player {
    run: Run,
    options: Options,
    /// With when it last wrote.
    recorder: Option<(Recorder, Instant)>,
    user_inputs: Vec<UserInput>,
    /// Seconds that have passed and not been ticked yet.
    owed: f64,
    /// Since when a scene has been on its way in.
    entering: Option<Instant>,
    /// Those of a tick and of the one before it. None is made until a window has asked.
    pictures: Option<(Position, [Rc<Picture>; 2])>,
    crash: Option<Crash>,
    /// Why a save has last failed, and when.
    failure: Option<(Rc<str>, Instant)>,
    /// The seconds of the scenes that the take no longer has.
    forgotten_seconds: f64,
}

impl Player {
    pub fn new(mut run: Run, options: Options) -> Player {
        run.hashes = true;
        let recorder = options.record.clone().map(|path| (Recorder::new(path), Instant::now()));
        Player {
            run,
            options,
            recorder,
            user_inputs: Vec::new(),
            owed: 0.0,
            entering: None,
            pictures: None,
            crash: None,
            failure: None,
            forgotten_seconds: 0.0,
        }
    }

    pub fn game(&self) -> &Game {
        &self.run.game
    }

    pub fn crash(&self) -> Option<&Crash> {
        self.crash.as_ref()
    }

    /// Why a save has failed, if one has just now.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_ref().filter(|(_, when)| when.elapsed() < FAILURE_SHOWN).map(|(why, _)| &**why)
    }

    /// How far a saved moment has been loaded, from 0 to 1, once that takes long enough to be seen.
    pub fn loading(&self) -> Option<f64> {
        self.game()
            .load_progress()
            .filter(|_| self.entering.is_some_and(|since| since.elapsed() > NOTICEABLE))
    }

    /// Whether it keeps to real time, and so has nothing to do until more of that has passed.
    pub fn is_paced(&self) -> bool {
        self.entering.is_none() && !self.game().is_fast_forwarding()
    }

    fn is_due_to_end(&self) -> bool {
        self.options
            .until
            .is_some_and(|until| self.forgotten_seconds + self.run.take.seconds() >= until - 1e-9)
    }

    /// A window stays open to tell of a crash, or of a save that failed as the game quit, unless the game was given an end.
    pub fn is_over(&self, has_window: bool) -> bool {
        let has_crashed = self.crash.is_some() && (!has_window || self.options.until.is_some());
        let is_telling = has_window && self.options.until.is_none() && self.failure().is_some();
        let has_ended =
            self.entering.is_none() && ((self.game().has_quit() && !is_telling) || self.is_due_to_end());
        has_ended || has_crashed || (self.options.is_interrupted)()
    }

    /// While there is no scene to hear it, a press is dropped.
    pub fn user_input(&mut self, user_input: UserInput) {
        if self.crash.is_none() && (self.entering.is_none() || !matches!(user_input, UserInput::Press(_))) {
            self.user_inputs
                .pop_if(|last| matches!((last, user_input), (UserInput::Point(_), UserInput::Point(_))));
            self.user_inputs.push(user_input);
        }
    }

    /// Plays the time that has passed.
    pub fn frame(&mut self, elapsed: f64) {
        let deadline = Instant::now() + if self.entering.is_some() { LOADING_SLICE } else { SLICE };
        self.owed = (self.owed + elapsed).min(MOST_OWED + self.game().world().time.dt);
        while self.follow_scenes(deadline) && self.game().host.exit.is_none() && !self.is_due_to_end() {
            let dt = self.game().world().time.dt;
            if (self.is_paced() && self.owed < dt) || Instant::now() > deadline {
                break;
            }
            self.owed = (self.owed - dt).max(0.0);
            if self.pictures.is_some() && self.is_paced() && self.owed < dt {
                self.look();
            }
            self.run.play(&std::mem::take(&mut self.user_inputs), &[]);
        }
        terminal::show(self.run.game.take_output(), true);
        for why in self.game().setup.store.take_failures() {
            terminal::note(&format!("warning: {why}"));
            self.failure = Some((why, Instant::now()));
        }
        if let Some(problem) = self.game().fault().filter(|_| self.crash.is_none()).cloned() {
            self.report(problem);
        }
        // How a moment is loaded is part of its scene's record, and is settled only once it has loaded.
        if self.entering.is_none()
            && self.recorder.as_ref().is_some_and(|(_, written)| written.elapsed() > BETWEEN_RECORDINGS)
        {
            self.record();
        }
    }

    /// Returns whether a scene is ready for its next tick.
    fn follow_scenes(&mut self, deadline: Instant) -> bool {
        while self.entering.is_some() || self.run.change_scene() {
            self.entering.get_or_insert_with(Instant::now);
            if !self.run.enter_scene(|| Instant::now() >= deadline) {
                return false;
            }
            self.entering = None;
            self.owed = 0.0;
            self.pictures = None;
            self.forget_old_scenes();
        }
        true
    }

    fn forget_old_scenes(&mut self) {
        let scenes = &self.run.take.scenes;
        let events: usize = scenes.iter().map(|scene| scene.events.len()).sum();
        if self.recorder.is_none() && (scenes.len() > MOST_SCENES || events > MOST_EVENTS) {
            let before = self.run.take.seconds();
            self.run.forget_first_scenes(scenes.len() / 2);
            self.forgotten_seconds += before - self.run.take.seconds();
        }
    }

    /// Brings the pictures up to this tick. A scene that is on its way in is not shown.
    fn look(&mut self) -> [Rc<Picture>; 2] {
        let here = self.run.position();
        let pictures = match self.pictures.take() {
            Some(old) if old.0 == here || self.entering.is_some() => old,
            old => {
                let now = Rc::new(self.game().picture());
                let last = old.filter(|(at, _)| Position { tick: at.tick + 1, ..*at } == here);
                (here, [last.map_or_else(|| now.clone(), |(_, [_, last])| last), now])
            }
        };
        self.pictures.insert(pictures).1.clone()
    }

    /// The pictures of the last two ticks, and how far between them this moment is.
    pub fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64) {
        let [before, now] = self.look();
        let is_moving = self.is_paced() && self.crash.is_none();
        (before, now, if is_moving { (self.owed * self.game().rate()).min(1.0) } else { 1.0 })
    }

    fn report(&mut self, problem: Problem) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let mut recorder = Recorder::new(self.options.data.join(format!("crash-{now}.take")));
        let take =
            recorder.save(&self.run.take).and_then(|()| recorder.end()).map(|()| recorder.path().to_owned());
        terminal::note(&format!("error: {}", problem.headline()));
        match &take {
            Ok(path) => terminal::note(&format!("The game's author can replay this from {}", path.display())),
            Err(problem) => terminal::warn(problem),
        }
        self.crash = Some(Crash { problem, take });
    }

    fn record(&mut self) {
        if let Some((recorder, written)) = &mut self.recorder {
            *written = Instant::now();
            // The last try, at the end, tells of a failure.
            let _ = recorder.save(&self.run.take);
        }
    }

    /// Makes the recording whole.
    pub fn end(mut self) -> Result<(), Problem> {
        let Some((mut recorder, _)) = self.recorder.take() else { return Ok(()) };
        self.run.record_hash();
        recorder.save(&self.run.take).and_then(|()| recorder.end())
    }
}
