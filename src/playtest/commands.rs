//! The commands that a playtest executes. The console, the keys and the panels all go through here.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::debugger::DebugCommand;
use super::edits::{Edit, EditedFiles, Goal};
use super::history::History;
use super::live_input::LiveInput;
use super::running::FastForward;
use super::{Mode, Playtest, Purpose};
use crate::action::Reason;
use crate::content::{Problem, did_you_mean};
use crate::game::Inspection;
use crate::system::read_take;
use crate::take::Position;
use crate::world::{EntityId, UserInput};

/// Ticks are counted through the whole take.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Status,
    /// Reports what the snapshots cost.
    Snapshots,
    Play,
    Pause,
    Quit,
    Seek(u64),
    /// Like `Seek`, but can also play on into the unplayed part of the latest cutscene.
    SeekOrPlay(u64),
    /// Answers a choice of the latest cutscene with this option.
    Pick {
        prompt: u32,
        option: u32,
    },
    Beats,
    Why(String),
    /// Moves this many ticks forward, or back if negative.
    Step(i64),
    Advance(f64),
    Input(UserInput),
    Evaluate(String),
    Run(Rc<str>),
    Loop(Option<(u64, u64)>),
    /// Loops the clip that has this index in the latest tracks.
    LoopClip(usize),
    Keep(Option<Rc<str>>),
    /// Replays the scene up to the current moment, with the current files from its start.
    Replay,
    Restart,
    /// Goes to the cutscene whose file was last saved, if that cutscene played in an earlier scene.
    Revisit,
    Open(PathBuf),
    Debug(DebugCommand),
}

impl Command {
    /// Whether the command takes the playhead away from the debugger's stop.
    fn moves_playhead(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Seek(_)
                | SeekOrPlay(_)
                | Pick { .. }
                | Step(_)
                | Advance(_)
                | Loop(Some(_))
                | Restart
                | Revisit
                | Open(_)
        )
    }
}

impl Playtest {
    /// For keys and buttons: an error becomes a notice.
    pub fn execute_or_notify(&mut self, command: Command) {
        if let Err(problem) = self.execute(command) {
            self.notices.notify(problem.headline());
        }
    }

    /// A command that fails changes nothing.
    /// A command that takes time has only been started when this returns.
    pub fn execute(&mut self, command: Command) -> Result<Option<Json>, Problem> {
        // A seek can replace another seek. Most other commands need the world that the replay is heading for.
        let is_seeking = matches!(self.mode, Mode::Replaying { purpose: Purpose::Seek, .. });
        let can_interrupt = matches!(command, Command::Play | Command::Pause | Command::Quit)
            || (is_seeking && matches!(command, Command::Seek(_) | Command::Step(_)));
        if !can_interrupt {
            self.finish_all_replays();
            self.follow_edits_with_stop();
        }
        let moves_playhead = command.moves_playhead();
        match command {
            Command::Status => return Ok(Some(self.status())),
            Command::Snapshots => return Ok(Some(snapshot_stats(&self.history))),
            Command::Evaluate(expression) => return self.evaluate(&expression).map(Some),
            Command::Debug(command) => return self.execute_debug(command),
            Command::Beats => {
                let beats = self.tracks.beats(&mut self.history);
                self.follow_looped_clip();
                return Ok(Some(beats));
            }
            Command::Why(name) => return explain_entity(&self.history, &name).map(Some),
            Command::SeekOrPlay(tick) => self.seek_or_play(tick)?,
            Command::Pick { prompt, option } => self.pick(prompt, option)?,
            Command::Play if !self.is_replaying() && !self.leave_stop_to_play()? => {}
            Command::Play => self.play(),
            Command::Pause => self.pacing.paused = true,
            Command::Quit => self.pacing.quit_requested = true,
            Command::Seek(tick) => self.seek(tick),
            Command::Step(ticks) => self.step(ticks),
            Command::Advance(seconds) => self.advance(seconds)?,
            Command::Input(user_input) => send_input(&self.history, &mut self.input, user_input)?,
            Command::Run(code) => self.run_code(code)?,
            Command::Loop(range) => self.set_loop(range)?,
            Command::LoopClip(index) => self.loop_clip(index)?,
            Command::Keep(name) => self.set_keep(name)?,
            Command::Replay => self.replay_scene()?,
            Command::Restart => self.restart_scene()?,
            Command::Revisit => self.revisit()?,
            Command::Open(path) => self.open(&path)?,
        }
        if moves_playhead {
            self.debugger.leave_stop();
        }
        Ok(None)
    }

    fn status(&mut self) -> Json {
        self.history.save();
        let history = &self.history;
        json!({
            "time": history.seconds_at(history.now()),
            "length": history.seconds_at(history.length()),
            "scene": self.history.game().scene(),
            "paused": self.pacing.paused || self.mode.stop_reason().is_some() || self.has_played_back(),
            "hash": format!("{:016x}", self.history.game().hash()),
            "take": history.is_recorded().then(|| history.path().display().to_string()),
        })
    }

    pub(super) fn check_no_fault(&self) -> Result<(), Problem> {
        let stopped =
            |fault: &Problem| Problem::new(format!("the game has stopped at an error: {}", fault.headline()));
        self.fault().map(stopped).map_or(Ok(()), Err)
    }

    fn play(&mut self) {
        self.pacing.paused = false;
        if matches!(&self.mode, Mode::Stopped(stop_reason) if stop_reason.problem.is_none()) {
            self.mode = Mode::Playing;
            self.pacing.may_quit = true;
            self.after_tick();
        }
    }

    pub(super) fn seek(&mut self, tick: u64) {
        let tick = tick.min(self.history.length());
        self.scrub(tick);
        if tick != self.history.now() {
            self.input.clear_pending();
        }
        self.pacing.fast_forward = None;
        // This lets the next step back find a snapshot close by.
        let near = self.history.run().take.locate(tick.saturating_sub(20));
        self.history.snapshots.likely_target = Some(near);
        self.replay_to(tick, Purpose::Seek);
    }

    fn step(&mut self, ticks: i64) {
        let now = self.timeline().now;
        if ticks < 0
            || now < self.history.length()
            || self.advance(ticks as f64 / self.history.game().rate()).is_err()
        {
            self.seek(now.saturating_add_signed(ticks));
        }
    }

    fn advance(&mut self, seconds: f64) -> Result<(), Problem> {
        self.check_no_fault()?;
        self.play();
        self.pacing.paused = true;
        self.pacing.fast_forward = FastForward::new(seconds, false);
        Ok(())
    }

    fn run_code(&mut self, code: Rc<str>) -> Result<(), Problem> {
        self.history.check_is_live()?;
        self.check_no_fault()?;
        let commands = [&self.input.commands[..], &[code]].concat();
        self.history.run_mut().game.try_commands(&commands)?;
        self.input.commands = commands;
        Ok(())
    }

    fn set_loop(&mut self, range: Option<(u64, u64)>) -> Result<(), Problem> {
        let Some((start, end)) = range else {
            self.pacing.loop_range = None;
            return Ok(());
        };
        if start >= end {
            let length = self.history.seconds_at(self.history.length());
            return Err(Problem::new(format!(
                "a loop must start before its end, within the timeline's {length:.2} s"
            )));
        }
        self.seek(start);
        self.pacing.loop_range = Some(start..end);
        self.pacing.paused = false;
        Ok(())
    }

    fn replay_scene(&mut self) -> Result<(), Problem> {
        self.history.check_is_live()?;
        let scene = format!("the scene \"{}\"", self.history.game().scene());
        let start = self.history.position().scene_start();
        self.start_edit(Edit::by_command(
            &self.history,
            scene,
            EditedFiles::AllCurrent,
            start,
            "at its start",
        ));
        Ok(())
    }

    fn restart_scene(&mut self) -> Result<(), Problem> {
        self.history.check_is_live()?;
        let mut take = self.history.full_take();
        let start = self.history.position().scene_start();
        take.scenes.truncate(start.scene + 1);
        take.scenes[start.scene].events.retain(|(tick, _)| *tick == 0);
        take.scenes[start.scene].ticks = 0;
        if let Some(slots) = self.history.game().setup.store.read_slots() {
            take.scenes[start.scene].start.slots = slots;
        }
        self.discard_timeline_from(start);
        self.history.unfinished = Some(start);
        let mut edit = Edit::by_command(
            &self.history,
            format!("the scene \"{}\"", self.history.game().scene()),
            EditedFiles::AllCurrent,
            start,
            "afresh",
        );
        edit.return_to = start;
        self.pacing.paused = false;
        self.pacing.fast_forward = FastForward::new(self.options.from - take.seconds(), true);
        self.replay_edit(edit, take, start);
        Ok(())
    }

    fn revisit(&mut self) -> Result<(), Problem> {
        let here = self.history.position();
        let offered = self.disk.revisit.take().filter(|(began, _)| *began < here);
        let (began, names) =
            offered.ok_or_else(|| Problem::new("no cutscene of an earlier scene has been saved"))?;
        let changes = names.iter().map(|name| (name.clone(), self.disk.files.get(name))).collect();
        let mut edit = Edit::by_command(
            &self.history,
            names.join(", "),
            EditedFiles::Changed(changes),
            began,
            "at the cutscene's start",
        );
        edit.goal = Goal::FirstChange;
        self.start_edit(edit);
        Ok(())
    }

    /// Replaces the timeline with a take, including the files that the take was played with.
    fn open(&mut self, path: &Path) -> Result<(), Problem> {
        self.history.check_is_live()?;
        self.history.save();
        let take = read_take(path)?.0.rebased_onto(&self.history.run().take);
        let start = Position::default();
        self.discard_timeline_from(start);
        self.thumbnails.discard_from(0);
        self.history.edit(&take, start);
        self.begin_replay(0, Purpose::Seek);
        self.notices.notify(format!("opened {}", path.file_name().unwrap_or_default().display()));
        Ok(())
    }

    /// Discards all state that belongs to the timeline after `from`. The take so far stays on disk.
    fn discard_timeline_from(&mut self, from: Position) {
        self.history.fork();
        self.take_edit();
        self.input.clear_pending();
        self.keep.discard_after(from);
        self.notices.clear_offers();
        self.pacing.loop_range = None;
        self.pacing.fast_forward = None;
    }
}

fn explain_entity(history: &History, name: &str) -> Result<Json, Problem> {
    let world = history.game().world();
    let id = world.entities.names().first(name).or((name == "camera").then_some(EntityId::CAMERA));
    let id = id.ok_or_else(|| {
        let names = world.entities.living().filter_map(|it| it.name()).take(1000).chain(["camera"]);
        Problem::new(format!("no entity has the name \"{name}\"")).help(did_you_mean(name, "names", names))
    })?;
    let Inspection { state, last_move, last_move_site, tasks, .. } = history.game().inspect(id);
    let last_move = last_move.map(|it| {
            let (file, line) = last_move_site.map(|site| (site.file, site.line)).unzip();
            json!({ "kind": it.kind, "target": it.target, "reason": it.reason.map(Reason::name), "file": file, "line": line })
        });
    let tasks = tasks
        .iter()
        .map(|it| json!({ "waits_for": it.waits_for, "file": it.site.file, "line": it.site.line }));
    Ok(json!({ "state": state, "move": last_move, "tasks": tasks.collect::<Json>() }))
}

fn snapshot_stats(history: &History) -> Json {
    let snapshots = &history.snapshots;
    let scene = history.position().scene;
    json!({ "count": snapshots.count(), "bytes": snapshots.bytes(scene), "share": snapshots.time_fraction() })
}

fn send_input(history: &History, input: &mut LiveInput, user_input: UserInput) -> Result<(), Problem> {
    history.check_is_live()?;
    let run = history.run();
    // Releasing a key that is not down in the recording is not new input.
    let is_new = !matches!(user_input, UserInput::Release(key) if !run.held_input.keys.contains(key));
    input.user_input(user_input, run.game.world(), is_new || input.has_input());
    Ok(())
}
