//! Running ticks: at the pace of real time, or as fast as they go on the way to a moment.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::edits;
use super::edits::Edit;
use super::mode::StopReason;
use super::report;
use super::{Mark, Mode, Options, Playtest, Purpose};
use crate::content::Problem;
use crate::game::{Exit, Output};
use crate::system::terminal;

/// The time that a frame spends on ticks that are not paced: skips and catching up.
const SLICE: Duration = Duration::from_millis(25);
/// The same for a replay, in which only a progress bar moves, and each frame that is drawn adds to the wait.
const REPLAY_SLICE: Duration = Duration::from_millis(150);
/// Where drawing is slow, a replay's slice is so many times as long as the drawing, up to a limit.
const SLICES_PER_DRAWING: u32 = 12;
const LONGEST_SLICE: Duration = Duration::from_secs(5);

pub struct Pace {
    pub paused: bool,
    pub speed: f64,
    /// The ticks that are played again and again.
    pub looped: Option<Range<u64>>,
    pub fast_forward: Option<FastForward>,
    /// Whether the console has said to quit.
    pub quits: bool,
    /// Whether the author has chosen to go on to where an edit has made the game quit.
    pub may_quit: bool,
    /// The tick of the last fault, until play goes on.
    pub faulted: Option<u64>,
    /// Seconds that have passed and not been ticked yet.
    pub owed: f64,
    /// Whether a cutscene is being skipped.
    pub skipping: bool,
    pub frame_ended: Instant,
    /// The time between the last frames, which the window has spent on drawing.
    gaps: [Duration; 2],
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

impl Pace {
    pub fn new(options: &Options) -> Pace {
        let fast_forward = FastForward::new(options.from, true);
        Pace {
            paused: options.paused,
            speed: 1.0,
            looped: None,
            fast_forward,
            quits: false,
            may_quit: false,
            faulted: None,
            owed: 0.0,
            skipping: false,
            frame_ended: Instant::now(),
            gaps: Default::default(),
        }
    }

    pub fn begin_frame(&mut self, now: Instant) {
        self.gaps = [self.gaps[1], now - self.frame_ended];
    }

    fn replay_slice(&self) -> Duration {
        (self.gaps[0].min(self.gaps[1]) * SLICES_PER_DRAWING).clamp(REPLAY_SLICE, LONGEST_SLICE)
    }

    fn spend(&mut self, seconds: f64) {
        if self.is_paced() {
            self.owed = (self.owed - seconds).max(0.0);
        }
        self.fast_forward =
            self.fast_forward.take().and_then(|it| FastForward::new(it.seconds - seconds, it.is_silent));
    }

    fn is_paced(&self) -> bool {
        self.fast_forward.is_none() && !self.skipping
    }
}

impl Playtest {
    pub(super) fn is_playing(&self) -> bool {
        let is_wanted = !self.pace.paused || self.pace.fast_forward.is_some();
        is_wanted && matches!(self.mode, Mode::Playing) && !self.has_ended() && !self.has_played_back()
    }

    /// Whether the world's ticks are being played, and not replayed.
    fn is_played(&self) -> bool {
        !self.is_replaying() || self.mode.edit().is_some_and(Edit::is_live)
    }

    /// Whether it is on its way to a moment, as fast as it can go.
    pub(super) fn is_busy(&self) -> bool {
        self.is_replaying() || (self.pace.fast_forward.is_some() && self.is_playing())
    }

    /// Whether it has nothing to do until more time has passed.
    pub fn is_idle(&self) -> bool {
        !self.is_replaying() && (self.is_audible() || (!self.is_playing() && self.comparison.is_none()))
    }

    pub fn is_audible(&self) -> bool {
        self.is_playing() && self.pace.is_paced()
    }

    pub(super) fn run_for_a_frame(&mut self, elapsed: f64, began: Instant) {
        let owed = (self.pace.owed + elapsed.min(0.25) * self.pace.speed).min(1.0);
        self.pace.owed = if self.is_playing() { owed } else { 0.0 };
        loop {
            let deadline = began + self.pace.replay_slice();
            self.finish_replays(
                self.mode.edit().and_then(Edit::preview_deadline).map_or(deadline, |it| it.min(deadline)),
            );
            let dt = self.history.game().world().time.dt;
            if !self.is_playing() || (self.pace.is_paced() && self.pace.owed < dt) {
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
        if let Some(looped) = self.pace.looped.as_ref().filter(|looped| self.history.now() >= looped.end) {
            self.history.snapshots.wanted = Some(self.history.run().take.locate(looped.start));
            return self.replay_to(looped.start, Purpose::Seek);
        }
        // The input that led to a fault is tried again after the fix, whatever else has been pressed since.
        let is_retried = self.pace.faulted.take() == Some(self.history.now() + 1);
        if self.history.has_future() && self.input.has_input() && !is_retried {
            self.branch();
        }
        if !self.history.has_future() && self.land_what_is_missing() {
            return;
        }
        self.run_to(self.history.now() + 1, None);
    }

    /// Makes this moment the timeline's end.
    pub(super) fn branch(&mut self) {
        let kept = self.history.branch();
        self.keeper.forget_after(self.history.position());
        self.thumbnails.forget_from(self.history.now() + 1);
        self.pace.looped = None;
        let seconds = self.history.run().take.seconds();
        let fate = kept.map_or("could not be recorded whole".to_owned(), |file| {
            format!("is in {}", file.file_name().unwrap_or_default().display())
        });
        self.notices.notify(format!("branched at {seconds:.1} s; the future that was left {fate}"));
    }

    /// Sets out for a tick, from the nearest place to start.
    pub(super) fn replay_to(&mut self, tick: u64, purpose: Purpose) {
        self.history.save();
        self.history.approach(tick);
        self.set_out(tick, purpose);
    }

    /// Sets out for a tick from where the world stands.
    pub(super) fn set_out(&mut self, tick: u64, purpose: Purpose) {
        self.pace.may_quit = false;
        self.mode = Mode::Replaying { ticks: self.history.now()..tick, purpose };
        self.after_tick();
    }

    /// Goes on with the replay, and with any that follows from it, up to a deadline.
    pub(super) fn finish_replays(&mut self, deadline: Instant) {
        while let Mode::Replaying { ticks, .. } = &self.mode {
            let tick = ticks.end;
            if self.history.now() < tick && self.history.game().host.exit.is_none() {
                self.run_to(tick, Some(deadline));
                if Instant::now() > deadline {
                    return;
                }
            } else if let Mode::Replaying { purpose, .. } = std::mem::replace(&mut self.mode, Mode::Playing) {
                self.arrive(purpose);
            }
        }
    }

    /// Runs up to a tick, unless the deadline passes or something happens that sets out for another.
    fn run_to(&mut self, tick: u64, deadline: Option<Instant>) {
        while self.history.now() < tick && self.tick() && deadline.is_none_or(|it| Instant::now() <= it) {}
    }

    /// Returns whether the run can go on as it was going.
    fn tick(&mut self) -> bool {
        let (is_played, dt) = (self.is_played(), self.history.game().world().time.dt);
        if is_played {
            self.pace.spend(dt);
            self.thumbnails.before_tick(self.history.run(), self.pace.owed < dt && self.pace.is_paced());
        }
        let is_live = is_played && !self.history.has_future();
        if is_live && self.mode.edit().is_none() {
            self.history.recent_edits.clear();
        }
        self.keeper.has_new_input |= is_live && self.input.has_clips();
        let (user_inputs, commands) =
            if is_live { self.input.take_input(self.history.run()) } else { Default::default() };
        if self.history.has_future() {
            self.input.fall_out_of_step();
        }
        let is_new = !self.history.run().feed.is_exact_at(self.history.run().tick() + 1);
        let report = self.history.step(is_live, &user_inputs, &commands);
        self.keeper.note(self.history.run(), report.pose.filter(|_| is_new));
        if let Mode::Replaying { ticks, .. } = &self.mode {
            self.thumbnails.while_replaying(self.history.run(), ticks.end - ticks.start);
        }
        self.hear_of_reload(report.reloaded) && self.after_tick()
    }

    /// Sees to the moment that the world has come to. Returns whether the run can go on as it was going.
    pub(super) fn after_tick(&mut self) -> bool {
        let has_left = matches!(self.history.game().host.exit, Some(Exit::Go { .. } | Exit::Quit));
        let quits_early =
            self.history.game().has_quit() && self.history.is_in_unplayed_future() && !self.pace.may_quit;
        if quits_early || (has_left && self.mode.edit().is_some_and(|edit| edit.must_stay_in_its_scene())) {
            self.stop(None);
            return false;
        }
        if let Some(problem) = self.history.run_mut().take_unfit_answer() {
            self.stop_at_choice(&problem);
            return false;
        }
        if let Some(news) = self.history.check_scene_end() {
            let seconds = self.history.run().take.seconds();
            self.notices.notify(format!("{news} ({seconds:.1} s): an edit before there brings it back"));
        }
        self.history.settle();
        self.show_output();
        self.pace.skipping = self.history.game().is_fast_forwarding();
        self.tell_of_silence();
        let Some(problem) = self.history.game().fault().cloned() else {
            return self.history.game().host.exit.is_none()
                && !edits::has_found_the_change(&mut self.history, &mut self.mode);
        };
        if !self.try_todays_files() {
            self.stop(Some(problem));
        }
        false
    }

    /// A replay prints nothing, and warns only of what may be new.
    fn show_output(&mut self) {
        let mut output = self.history.run_mut().game.take_output();
        let may_warn = !self.is_replaying() || self.mode.edit().is_some() || self.history.is_playback();
        let may_print = self.is_played()
            && self.pace.fast_forward.as_ref().is_none_or(|fast_forward| !fast_forward.is_silent);
        output.retain(|item| if matches!(item, Output::Print(_)) { may_print } else { may_warn });
        if self.console.is_some() {
            output.iter_mut().for_each(super::console::set_apart_from_answers);
        }
        terminal::show(output, true);
    }

    fn tell_of_silence(&mut self) {
        if !cfg!(feature = "audio")
            && !self.has_told_of_silence
            && self.history.game().world().cues.has_played_sound
        {
            self.has_told_of_silence = true;
            terminal::note(
                "note: this Retake was built without sound; install it with --features audio to hear the game",
            );
        }
    }

    /// Takes the edit that is being replayed or that has stopped the game, and leaves the game playing.
    pub(super) fn take_edit(&mut self) -> Option<Box<Edit>> {
        match std::mem::replace(&mut self.mode, Mode::Playing) {
            Mode::Replaying { purpose: Purpose::Edit(edit), .. } => Some(edit),
            Mode::Replaying { purpose: Purpose::Stop(stop_reason), .. } | Mode::Stopped(stop_reason) => {
                self.pace.paused &= stop_reason.problem.is_some() || stop_reason.was_paused;
                stop_reason.edit
            }
            _ => None,
        }
    }

    /// Stops a tick before this one, which has a fault or, with no `problem`, has left the scene too soon.
    fn stop(&mut self, problem: Option<Problem>) {
        let (edit, position, now) = (self.take_edit(), self.history.position(), self.history.now());
        let (seconds, was_paused) = (self.history.run().take.seconds(), self.pace.paused);
        if let Some(edit) = &edit {
            report::tell_of_reload(&mut self.history, &mut self.notices, edit, "", None);
        }
        match &problem {
            Some(problem) => {
                terminal::error(problem);
                self.history.mark(position, Mark::Error);
                self.pace.faulted = Some(now);
            }
            None => {
                self.pace.paused = true;
                self.notices.notify(format!(
                    "the scene now ends early, at {seconds:.1} s: paused just before. Save again, or press F10 to go on"
                ));
            }
        }
        // The next save goes on to `--from`. An `advance` has had its answer by then.
        self.pace.fast_forward.take_if(|fast_forward| !fast_forward.is_silent);
        let stop_reason = StopReason { problem, edit, was_paused, since: Instant::now() };
        if position.tick > 0 {
            self.replay_to(now - 1, Purpose::Stop(stop_reason));
        } else {
            self.history.save();
            self.arrive(Purpose::Stop(stop_reason));
        }
    }

    /// Stops at a choice that its recorded answer no longer fits.
    fn stop_at_choice(&mut self, problem: &Problem) {
        let edit = self.take_edit();
        edit.iter()
            .for_each(|edit| report::tell_of_reload(&mut self.history, &mut self.notices, edit, "", None));
        self.notices.notify(format!(
            "{}: paused there. Save again, or press F10 and pick an option",
            problem.message
        ));
        let was_paused = std::mem::replace(&mut self.pace.paused, true);
        self.pace.fast_forward = None;
        self.arrive(Purpose::Stop(StopReason { problem: None, edit, was_paused, since: Instant::now() }));
    }

    fn arrive(&mut self, purpose: Purpose) {
        self.thumbnails.cut();
        match purpose {
            Purpose::Seek => self.tell_of_old_code(),
            Purpose::Edit(edit) => self.finish_edit(*edit),
            Purpose::Stop(stop_reason) => self.mode = Mode::Stopped(stop_reason),
        }
    }
}
