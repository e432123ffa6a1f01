//! A playtest: a game that runs in real time, watches its files, lands edits, and can seek to any moment.

mod archive;
pub mod commands;
mod comparison;
mod console;
mod controlled;
mod cosmetic;
pub mod debugger;
mod disk;
mod edits;
mod forecast;
mod history;
mod keep;
mod live_input;
mod mode;
mod notices;
mod poller;
mod preview;
mod report;
mod running;
mod seekable;
mod snapshots;
mod state_changes;
#[cfg(test)]
mod tests;
mod thumbnails;
mod tick_timer;
mod timeline;
pub mod tracks;
mod watcher;

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

pub use commands::Command;
pub use controlled::controlled_in;
pub use history::Mark;
pub use notices::Notice;
pub use snapshots::Snapshots;
pub use timeline::Timeline;

use crate::content::{Problem, Settings};
use crate::game::Game;
use crate::recording::Run;
use crate::system::Folder;
use crate::world::UserInput;
use console::Console;
use debugger::Debugger;
use disk::DiskFiles;
use forecast::Selection;
use history::History;
use keep::KeepState;
use live_input::LiveInput;
use mode::{Mode, Purpose};
use notices::Notices;
use report::LateComparison;
use running::Pacing;
use thumbnails::Thumbnails;
use tracks::TrackState;

#[derive(Default)]
pub struct Options {
    /// Seconds to fast-forward at the start, with no sound or output.
    pub from: f64,
    pub until: Option<f64>,
    pub record: Option<PathBuf>,
    pub paused: bool,
    /// Whether commands are read from stdin.
    pub console: bool,
    /// Whether an editor's debugger drives the playtest, which then outlasts the end of a take.
    pub is_driven: bool,
    /// Returns whether the process has been asked to end.
    pub is_interrupted: Option<fn() -> bool>,
}

pub struct Playtest {
    folder: Folder,
    pub history: History,
    pub mode: Mode,
    pub pacing: Pacing,
    input: LiveInput,
    pub disk: DiskFiles,
    pub keep: KeepState,
    thumbnails: Thumbnails,
    pub selection: Selection,
    pub tracks: TrackState,
    pub debugger: Debugger,
    comparison: Option<LateComparison>,
    console: Option<Console>,
    pub notices: Notices,
    options: Options,
    has_failed: Rc<Cell<bool>>,
    has_warned_of_no_sound: bool,
}

impl Playtest {
    pub fn new(run: Run, folder: Folder, options: Options) -> Playtest {
        let mut playtest = Playtest {
            disk: DiskFiles::new(&run, folder.clone()),
            history: History::new(run, &folder, options.record.clone()),
            folder,
            mode: Mode::Playing,
            pacing: Pacing::new(&options),
            input: Default::default(),
            keep: Default::default(),
            thumbnails: Default::default(),
            selection: Default::default(),
            tracks: Default::default(),
            debugger: Default::default(),
            comparison: None,
            console: options.console.then(Console::on_stdin),
            notices: Default::default(),
            options,
            has_failed: Rc::default(),
            has_warned_of_no_sound: false,
        };
        playtest.start_keeping(playtest.settings().keep.as_deref().map(Rc::from));
        playtest.history.save();
        playtest.after_tick();
        playtest
    }

    pub fn game(&self) -> &Game {
        self.history.game()
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn settings(&self) -> &Settings {
        &self.history.game().host.settings
    }

    /// The error in a saved file that was rejected, or else the error that the game has stopped at.
    pub fn problem(&self) -> Option<&Problem> {
        self.disk.problem().or(self.fault())
    }

    pub fn fault(&self) -> Option<&Problem> {
        self.mode.stop_reason()?.problem.as_ref()
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self.mode, Mode::Replaying { .. })
    }

    /// Whether a take is being played back, and has reached its end.
    pub fn has_played_back(&self) -> bool {
        let has_stopped = matches!(self.mode, Mode::Stopped(_)) || !self.history.has_future();
        self.history.is_playback() && has_stopped && self.pacing.loop_range.is_none()
    }

    /// Whether the game has quit or reached `until`.
    /// Time spent waiting for a fix counts, so that a run with a time limit always ends.
    fn has_ended(&self) -> bool {
        let waited =
            self.mode.stop_reason().map_or(0.0, |stop_reason| stop_reason.since.elapsed().as_secs_f64());
        let is_due = |until: f64| self.history.run().take.seconds() + waited >= until - 1e-9;
        let has_quit = self.history.game().has_quit()
            && self.mode.stop_reason().is_none()
            && !self.debugger.holds_playhead;
        !self.is_replaying() && (has_quit || self.options.until.is_some_and(is_due))
    }

    /// Whether the process should end.
    /// Without a window, it also ends once nothing can make the game continue.
    pub fn is_over(&self, has_window: bool) -> bool {
        let (is_open, is_closed) = self
            .console
            .as_ref()
            .map_or((self.options.is_driven, false), |it| (!it.is_closed(), it.is_closed()));
        let has_an_end = self.options.until.is_some() || self.history.is_playback();
        let has_played_back =
            self.has_played_back() && !is_open && (!has_window || self.options.until.is_some());
        let is_abandoned = is_closed && !has_window && (self.pacing.paused || !has_an_end);
        let is_quitting = self.pacing.quit_requested
            || self.options.is_interrupted.is_some_and(|is_interrupted| is_interrupted());
        self.has_ended() || has_played_back || is_abandoned || is_quitting
    }

    /// Handles the player's input from the window.
    /// In the timeline's past, only a new key press or click is accepted, and it branches the timeline.
    pub fn user_input(&mut self, user_input: UserInput) {
        let is_live =
            !self.history.has_future() || self.input.has_input() || live_input::branches(user_input);
        let is_accepted = self.is_playing() && is_live && !self.history.is_playback();
        self.input.user_input(user_input, self.history.game().world(), is_accepted);
    }

    /// Does a frame's work: lands saved files, executes console commands, and plays the time that has passed.
    pub fn frame(&mut self, elapsed: f64) {
        let began = Instant::now();
        self.pacing.begin_frame(began);
        self.land_saved_files();
        self.poll_console();
        self.run_frame(elapsed, began);
        self.poll_console();
        edits::update_preview(&self.history, &mut self.mode);
        if !self.is_replaying() {
            self.follow_edits_with_stop();
            self.continue_comparison();
            self.selection.update(&mut self.history);
            if self.tracks.is_shown {
                self.tracks.update(&mut self.history, false);
                self.follow_looped_clip();
                self.selection.update_state_changes(&mut self.history);
            }
            self.history.save_if_due();
        }
        self.report_failures();
        self.pacing.frame_ended = Instant::now();
    }

    fn report_failures(&mut self) {
        for problem in self.history.take_failures() {
            self.notices.notify(format!("warning: {}", problem.headline()));
        }
    }

    /// A flag that tells, once the playtest has been dropped, whether it ended at a fault.
    pub fn failure_flag(&self) -> Rc<Cell<bool>> {
        self.has_failed.clone()
    }
}

impl Drop for Playtest {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.history.end();
            self.report_failures();
            self.has_failed.set(self.fault().is_some());
            // `quit` is answered only now, so that its sender finds the take complete.
            if let Some(console) = &mut self.console {
                console.close();
            }
        }
    }
}
