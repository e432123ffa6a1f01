//! Running ticks: in real time, or at full speed on the way to a moment.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::console;
use super::edits::{self, Edit};
use super::mode::StopReason;
use super::report;
use super::{Mark, Mode, Options, Playtest, Purpose};
use crate::content::Problem;
use crate::game::{Exit, Output};
use crate::system::terminal;

/// The time that a frame spends on ticks that do not run in real time: skips and catching up.
const SLICE: Duration = Duration::from_millis(25);
/// The time that a frame spends on a replay.
/// Only a progress bar moves then, and each drawn frame adds to the wait.
const REPLAY_SLICE: Duration = Duration::from_millis(150);
/// Where drawing is slow, a replay's time slice is this many times the drawing time, up to
/// `MAX_REPLAY_SLICE`.
const SLICE_PER_DRAW_TIME: u32 = 12;
const MAX_REPLAY_SLICE: Duration = Duration::from_secs(5);
/// A replay records a hash in each second only this near to its end.
const SECONDS_NEAR_PLAYHEAD: u64 = 60;

pub struct Pacing {
    pub paused: bool,
    pub speed: f64,
    /// The ticks that play in a loop.
    pub loop_range: Option<Range<u64>>,
    pub fast_forward: Option<FastForward>,
    pub quit_requested: bool,
    /// Whether the author has chosen to continue to where an edit has made the game quit.
    pub may_quit: bool,
    /// The tick of the last fault, until play continues.
    pub fault_tick: Option<u64>,
    /// Seconds that have passed and have not been simulated yet.
    pub accumulator: f64,
    /// Whether a cutscene is being skipped.
    pub skipping: bool,
    pub frame_ended: Instant,
    /// The last two intervals between frames, which the window has spent on drawing.
    draw_times: [Duration; 2],
}

/// Seconds that are to be played at full speed, paused or not.
pub struct FastForward {
    pub seconds: f64,
    pub is_silent: bool,
}

impl FastForward {
    pub fn new(seconds: f64, is_silent: bool) -> Option<FastForward> {
        (seconds > 1e-9).then_some(FastForward { seconds, is_silent })
    }
}

impl Pacing {
    pub fn new(options: &Options) -> Pacing {
        let fast_forward = FastForward::new(options.from, true);
        Pacing {
            paused: options.paused,
            speed: 1.0,
            loop_range: None,
            fast_forward,
            quit_requested: false,
            may_quit: false,
            fault_tick: None,
            accumulator: 0.0,
            skipping: false,
            frame_ended: Instant::now(),
            draw_times: Default::default(),
        }
    }

    pub fn begin_frame(&mut self, now: Instant) {
        self.draw_times = [self.draw_times[1], now - self.frame_ended];
    }

    fn replay_slice(&self) -> Duration {
        (self.draw_times[0].min(self.draw_times[1]) * SLICE_PER_DRAW_TIME)
            .clamp(REPLAY_SLICE, MAX_REPLAY_SLICE)
    }

    fn consume(&mut self, seconds: f64) {
        if self.is_real_time() {
            self.accumulator = (self.accumulator - seconds).max(0.0);
        }
        self.fast_forward =
            self.fast_forward.take().and_then(|it| FastForward::new(it.seconds - seconds, it.is_silent));
    }

    fn is_real_time(&self) -> bool {
        self.fast_forward.is_none() && !self.skipping
    }
}

impl Playtest {
    pub(super) fn is_playing(&self) -> bool {
        let is_wanted = !self.pacing.paused || self.pacing.fast_forward.is_some();
        is_wanted && matches!(self.mode, Mode::Playing) && !self.has_ended() && !self.has_played_back()
    }

    /// Whether ticks are being played, and not replayed.
    fn is_first_play(&self) -> bool {
        !self.is_replaying() || self.mode.edit().is_some_and(Edit::is_live)
    }

    fn is_far_from_replay_end(&self) -> bool {
        let near = SECONDS_NEAR_PLAYHEAD * self.history.game().ticks_per_second();
        matches!(&self.mode, Mode::Replaying { ticks, .. } if ticks.end > self.history.now() + near)
    }

    /// Whether the playtest is running at full speed toward a moment.
    pub(super) fn is_busy(&self) -> bool {
        self.is_replaying() || (self.pacing.fast_forward.is_some() && self.is_playing())
    }

    /// Whether the playtest has nothing to do until more time has passed.
    pub fn is_idle(&self) -> bool {
        !self.is_replaying() && (self.is_audible() || (!self.is_playing() && self.comparison.is_none()))
    }

    pub fn is_audible(&self) -> bool {
        self.is_playing() && self.pacing.is_real_time()
    }

    pub(super) fn run_frame(&mut self, elapsed: f64, began: Instant) {
        let accumulator = (self.pacing.accumulator + elapsed.min(0.25) * self.pacing.speed).min(1.0);
        self.pacing.accumulator = if self.is_playing() { accumulator } else { 0.0 };
        loop {
            let deadline = began + self.pacing.replay_slice();
            self.finish_replays(
                self.mode.edit().and_then(Edit::preview_deadline).map_or(deadline, |it| it.min(deadline)),
            );
            let dt = self.history.game().world().time.dt;
            if !self.is_playing() || (self.pacing.is_real_time() && self.pacing.accumulator < dt) {
                return;
            }
            self.play_tick();
            if !self.is_replaying() && began.elapsed() > SLICE {
                return;
            }
        }
    }

    /// Plays the next tick, unless a replay has to come first.
    pub(super) fn play_tick(&mut self) {
        if let Some(loop_range) =
            self.pacing.loop_range.as_ref().filter(|loop_range| self.history.now() >= loop_range.end)
        {
            self.history.snapshots.likely_target = Some(self.history.run().take.locate(loop_range.start));
            return self.replay_to(loop_range.start, Purpose::Seek);
        }
        // The input that led to a fault is retried after the fix, even if other keys have been pressed since.
        let is_retried = self.pacing.fault_tick.take() == Some(self.history.now() + 1);
        if self.history.has_future() && self.input.has_input() && !is_retried {
            self.branch();
        }
        if !self.history.has_future() && self.land_missing_files() {
            return;
        }
        self.play_tick_to_hit();
    }

    /// Makes this moment the timeline's end.
    pub(super) fn branch(&mut self) {
        let kept = self.history.branch();
        self.keep.discard_after(self.history.position());
        self.thumbnails.discard_from(self.history.now() + 1);
        self.pacing.loop_range = None;
        let seconds = self.history.run().take.seconds();
        let location = kept.map_or("could not be recorded whole".to_owned(), |file| {
            format!("is in {}", file.file_name().unwrap_or_default().display())
        });
        self.notices.notify(format!("branched at {seconds:.1} s; the future that was left {location}"));
    }

    /// Starts a replay to `tick`, from the closest position that can be restored.
    pub(super) fn replay_to(&mut self, tick: u64, purpose: Purpose) {
        self.history.save();
        self.history.jump_near(tick);
        self.begin_replay(tick, purpose);
    }

    /// Starts a replay to `tick`, from the world's current position.
    pub(super) fn begin_replay(&mut self, tick: u64, purpose: Purpose) {
        self.pacing.may_quit = false;
        self.mode = Mode::Replaying { ticks: self.history.now()..tick, purpose };
        self.after_tick();
    }

    /// Continues the replay, and any replay that it leads to, until `deadline`.
    pub(super) fn finish_replays(&mut self, deadline: Instant) {
        while let Mode::Replaying { ticks, .. } = &self.mode {
            let tick = ticks.end;
            if self.history.now() < tick && self.history.game().host.exit.is_none() {
                self.run_to(tick, Some(deadline));
                if Instant::now() > deadline {
                    return;
                }
            } else if let Mode::Replaying { purpose, .. } = std::mem::replace(&mut self.mode, Mode::Playing) {
                self.end_replay(purpose);
            }
        }
    }

    pub fn finish_all_replays(&mut self) {
        while self.is_replaying() {
            self.finish_replays(Instant::now() + REPLAY_SLICE);
        }
    }

    /// Runs up to `tick`, unless the deadline passes or a tick interrupts the run.
    pub(super) fn run_to(&mut self, tick: u64, deadline: Option<Instant>) {
        while self.history.now() < tick && self.tick() && deadline.is_none_or(|it| Instant::now() <= it) {}
    }

    /// Runs one tick. Returns whether the run can continue uninterrupted.
    fn tick(&mut self) -> bool {
        let is_first_play = self.is_first_play();
        let dt = self.history.game().world().time.dt;
        if is_first_play {
            self.pacing.consume(dt);
            self.thumbnails
                .before_tick(self.history.run(), self.pacing.accumulator < dt && self.pacing.is_real_time());
        }
        let is_live = is_first_play && !self.history.has_future();
        if is_live && self.mode.edit().is_none() {
            self.history.recent_edits.clear();
        }
        self.keep.has_new_input |= is_live && self.input.has_deliberate_input();
        let (user_inputs, commands) =
            if is_live { self.input.take_input(self.history.run()) } else { Default::default() };
        if self.history.has_future() {
            self.input.mark_out_of_sync();
        }
        let is_new = !self.history.run().feed.is_exact_at(self.history.run().tick() + 1);
        self.history.run_mut().hashes_rarely = self.is_far_from_replay_end();
        let report = self.history.step(is_live, &user_inputs, &commands);
        self.history.run_mut().hashes_rarely = false;
        self.selection.note_tick(&self.history);
        self.keep.record_pose(self.history.run(), report.pose.filter(|_| is_new));
        if let Mode::Replaying { ticks, .. } = &self.mode {
            self.thumbnails.while_replaying(self.history.run(), ticks.end - ticks.start);
        }
        self.handle_reload(report.reloaded) && self.after_tick()
    }

    /// Handles the results of the last tick. Returns whether the run can continue uninterrupted.
    pub(super) fn after_tick(&mut self) -> bool {
        let has_left = matches!(self.history.game().host.exit, Some(Exit::Go { .. } | Exit::Quit));
        let quits_early =
            self.history.game().has_quit() && self.history.is_in_unplayed_future() && !self.pacing.may_quit;
        if quits_early || (has_left && self.mode.edit().is_some_and(|edit| edit.must_stay_in_its_scene())) {
            self.stop(None);
            return false;
        }
        if let Some(problem) = self.history.run_mut().take_unmatched_answer() {
            self.stop_at_choice(&problem);
            return false;
        }
        if let Some(message) = self.history.check_scene_end() {
            let seconds = self.history.run().take.seconds();
            self.notices.notify(format!("{message} ({seconds:.1} s): an edit before there brings it back"));
        }
        self.history.after_tick();
        self.show_output();
        self.pacing.skipping = self.history.game().is_fast_forwarding();
        self.warn_if_built_without_sound();
        let Some(problem) = self.history.game().fault().cloned() else {
            return self.history.game().host.exit.is_none()
                && !edits::stop_replay_at_first_change(&self.history, &mut self.mode);
        };
        if !self.retry_with_current_files() {
            self.stop(Some(problem));
        }
        false
    }

    /// A replay prints nothing, and shows only the warnings that may be new.
    fn show_output(&mut self) {
        let mut output = self.history.run_mut().game.take_output();
        let may_warn = !self.is_replaying() || self.mode.edit().is_some() || self.history.is_playback();
        let may_print = self.is_first_play()
            && self.pacing.fast_forward.as_ref().is_none_or(|fast_forward| !fast_forward.is_silent);
        output.retain(|item| if matches!(item, Output::Print(_)) { may_print } else { may_warn });
        if self.console.is_some() {
            output.iter_mut().for_each(console::escape_answer_lookalikes);
        }
        terminal::show(output, true);
    }

    fn warn_if_built_without_sound(&mut self) {
        if !cfg!(feature = "audio")
            && !self.has_warned_of_no_sound
            && self.history.game().world().cues.has_played_sound
        {
            self.has_warned_of_no_sound = true;
            terminal::note(
                "note: this Retake was built without sound; install it with --features audio to hear the game",
            );
        }
    }

    /// Takes the edit that is being replayed or that has stopped the game, and sets the mode to `Playing`.
    pub(super) fn take_edit(&mut self) -> Option<Box<Edit>> {
        match std::mem::replace(&mut self.mode, Mode::Playing) {
            Mode::Replaying { purpose: Purpose::Edit(edit), .. } => Some(edit),
            Mode::Replaying { purpose: Purpose::Stop(stop_reason), .. } | Mode::Stopped(stop_reason) => {
                self.pacing.paused &= stop_reason.problem.is_some() || stop_reason.was_paused;
                stop_reason.edit
            }
            _ => None,
        }
    }

    /// Stops a tick before the current tick, which has a fault or, if `problem` is `None`, has left the scene
    /// too soon.
    fn stop(&mut self, problem: Option<Problem>) {
        let edit = self.take_edit();
        let position = self.history.position();
        let now = self.history.now();
        let seconds = self.history.run().take.seconds();
        let was_paused = self.pacing.paused;
        if let Some(edit) = &edit {
            report::report_reload(&self.history, &mut self.notices, edit, "", None);
        }
        match &problem {
            Some(problem) => {
                terminal::error(problem);
                self.history.mark(position, Mark::Error);
                self.pacing.fault_tick = Some(now);
            }
            None => {
                self.pacing.paused = true;
                self.notices.notify(format!(
                    "the scene now ends early, at {seconds:.1} s: paused just before. Save again, or press F10 to go on"
                ));
            }
        }
        // The fast-forward of `--from` continues after the next edit. An `advance` has been answered by then.
        self.pacing.fast_forward.take_if(|fast_forward| !fast_forward.is_silent);
        let stop_reason = StopReason { problem, edit, was_paused, since: Instant::now() };
        if position.tick > 0 {
            self.replay_to(now - 1, Purpose::Stop(stop_reason));
        } else {
            self.history.save();
            self.end_replay(Purpose::Stop(stop_reason));
        }
    }

    /// Stops at a choice that its recorded answer no longer matches.
    fn stop_at_choice(&mut self, problem: &Problem) {
        let edit = self.take_edit();
        if let Some(edit) = &edit {
            report::report_reload(&self.history, &mut self.notices, edit, "", None);
        }
        self.notices.notify(format!(
            "{}: paused there. Save again, or press F10 and pick an option",
            problem.message
        ));
        let was_paused = std::mem::replace(&mut self.pacing.paused, true);
        self.pacing.fast_forward = None;
        self.end_replay(Purpose::Stop(StopReason { problem: None, edit, was_paused, since: Instant::now() }));
    }

    fn end_replay(&mut self, purpose: Purpose) {
        self.thumbnails.end_replay();
        match purpose {
            Purpose::Seek => self.report_old_code(),
            Purpose::Edit(edit) => self.finish_edit(*edit),
            Purpose::Stop(stop_reason) => self.mode = Mode::Stopped(stop_reason),
        }
    }
}
