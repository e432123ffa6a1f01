//! A playtest: a game at the pace of real time, which watches its files, lands edits, and can go to any moment.

mod archive;
mod commands;
mod comparison;
mod console;
mod controlled;
mod cosmetic;
mod edits;
mod forecast;
mod history;
mod keeper;
mod notices;
mod player;
mod preview;
mod report;
mod running;
mod saves;
pub mod score;
mod snapshots;
#[cfg(test)]
mod tests;
mod thumbnails;
mod timeline;
mod watcher;

use std::cell::Cell;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

pub use commands::Command;
pub use history::Mark;
pub use notices::Notice;
pub use timeline::Timeline;

use crate::content::{Problem, Settings};
use crate::game::Game;
use crate::recording::Run;
use crate::system::Folder;
use crate::world::UserInput;
use edits::Edit;

#[derive(Default)]
pub struct Options {
    /// Seconds to get through at once and in silence.
    pub from: f64,
    pub until: Option<f64>,
    pub record: Option<PathBuf>,
    pub paused: bool,
    /// Whether commands are read from stdin.
    pub console: bool,
    /// Says whether the process has been asked to end.
    pub is_interrupted: Option<fn() -> bool>,
}

enum Mode {
    /// Ticks come as the `Pace` says: with the recorded input while there is any, and then with the player's.
    Playing,
    /// On its way to a tick, in silence and at full speed.
    Replaying {
        ticks: Range<u64>,
        purpose: Purpose,
    },
    Stopped(StopReason),
}

enum Purpose {
    Seek,
    Edit(Box<Edit>),
    /// To stop a tick before something went wrong.
    Stop(StopReason),
}

/// Why the game stands still, a tick before something that the next save may mend.
struct StopReason {
    /// None if a replay left the scene early, or came to a choice that its recorded answer does not fit.
    problem: Option<Problem>,
    /// The edit that was being replayed. The next save carries it on.
    edit: Option<Box<Edit>>,
    was_paused: bool,
    since: Instant,
}

pub struct Playtest {
    folder: Folder,
    history: history::History,
    mode: Mode,
    pace: running::Pace,
    player: player::Player,
    saves: saves::Saves,
    keeper: keeper::Keeper,
    thumbnails: thumbnails::Thumbnails,
    forecast: Option<forecast::Forecast>,
    scoring: score::Scoring,
    comparison: Option<report::LateComparison>,
    console: Option<console::Console>,
    notices: Vec<Notice>,
    options: Options,
    has_failed: Rc<Cell<bool>>,
    has_told_of_silence: bool,
}

impl Playtest {
    pub fn new(run: Run, folder: Folder, options: Options) -> Playtest {
        let mut playtest = Playtest {
            saves: saves::Saves::new(&run, folder.clone()),
            history: history::History::new(run, &folder, options.record.clone()),
            folder,
            mode: Mode::Playing,
            pace: running::Pace::new(&options),
            player: Default::default(),
            keeper: Default::default(),
            thumbnails: Default::default(),
            forecast: None,
            scoring: Default::default(),
            comparison: None,
            console: options.console.then(console::Console::on_stdin),
            notices: Vec::new(),
            options,
            has_failed: Rc::default(),
            has_told_of_silence: false,
        };
        playtest.start_keeping(playtest.settings().keep.as_deref().map(Rc::from));
        playtest.history.save();
        playtest.after_tick();
        playtest
    }

    pub fn game(&self) -> &Game {
        &self.history.run().game
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn settings(&self) -> &Settings {
        &self.game().host.settings
    }

    /// The error that the game has stopped at, or else that of a save that changed nothing.
    pub fn problem(&self) -> Option<&Problem> {
        self.saves.problem().or(self.fault())
    }

    pub fn fault(&self) -> Option<&Problem> {
        self.stop_reason()?.problem.as_ref()
    }

    fn stop_reason(&self) -> Option<&StopReason> {
        match &self.mode {
            Mode::Stopped(stop_reason) | Mode::Replaying { purpose: Purpose::Stop(stop_reason), .. } => {
                Some(stop_reason)
            }
            _ => None,
        }
    }

    pub fn set_profiling(&mut self, on: bool) {
        self.history.run_mut().game.set_profiling(on);
    }

    /// Whether it is a take that is being played back, which nothing can change.
    pub fn is_playback(&self) -> bool {
        self.history.run().is_playback
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self.mode, Mode::Replaying { .. })
    }

    /// Whether it is a take that is being played back, and that has come to its end.
    pub fn has_played_back(&self) -> bool {
        let has_stopped = matches!(self.mode, Mode::Stopped(_)) || !self.history.has_future();
        self.is_playback() && has_stopped && self.pace.looped.is_none()
    }

    /// Whether the game has quit or reached `until`. Time spent waiting for a fix counts, so that a run with an end has one.
    fn has_ended(&self) -> bool {
        let waited = self.stop_reason().map_or(0.0, |stop_reason| stop_reason.since.elapsed().as_secs_f64());
        let is_due = |until: f64| self.history.run().take.seconds() + waited >= until - 1e-9;
        let has_quit = self.game().has_quit() && self.stop_reason().is_none();
        !self.is_replaying() && (has_quit || self.options.until.is_some_and(is_due))
    }

    /// Whether the process should end. Without a window, so it should once nothing can make the game go on.
    pub fn is_over(&self, has_window: bool) -> bool {
        let (is_open, is_closed) =
            self.console.as_ref().map_or((false, false), |it| (!it.is_closed(), it.is_closed()));
        let has_an_end = self.options.until.is_some() || self.is_playback();
        let has_played_back =
            self.has_played_back() && !is_open && (!has_window || self.options.until.is_some());
        let is_left = is_closed && !has_window && (self.pace.paused || !has_an_end);
        let is_asked =
            self.pace.quits || self.options.is_interrupted.is_some_and(|is_interrupted| is_interrupted());
        self.has_ended() || has_played_back || is_left || is_asked
    }

    /// Something that the player does in the window. In the past only a new key or click is heard, and it branches.
    pub fn user_input(&mut self, user_input: UserInput) {
        let is_live = !self.history.has_future() || self.player.has_input() || player::branches(user_input);
        let heard = self.is_playing() && is_live && !self.is_playback();
        self.player.user_input(user_input, self.history.run().game.world(), heard);
    }

    /// Does a frame's work: lands what has been saved, obeys the console, and plays the time that has passed.
    pub fn frame(&mut self, elapsed: f64) {
        let began = Instant::now();
        self.pace.begin_frame(began);
        self.land_saves();
        self.serve_console();
        self.run_for_a_frame(elapsed, began);
        self.serve_console();
        self.update_preview();
        if !self.is_replaying() {
            self.continue_comparison();
            self.update_forecast();
            if self.scoring.is_wanted {
                self.update_score(false);
            }
            self.history.save_if_due();
        }
        self.tell_of_failures();
        self.pace.frame_ended = Instant::now();
    }

    fn tell_of_failures(&mut self) {
        for problem in self.history.take_failures() {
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
            self.history.end();
            self.tell_of_failures();
            self.has_failed.set(self.fault().is_some());
            // Only now is the take whole for whoever has asked to quit.
            if let Some(console) = &mut self.console {
                console.close();
            }
        }
    }
}
