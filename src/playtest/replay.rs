//! Going back: replaying a scene into a new world, a slice each frame, which replaces the old once it has caught up.

use std::time::Instant;

use super::saves::Saved;
use super::{Mark, Playtest, Setback, console};
use crate::content::Problem;
use crate::game::Exit;
use crate::take::{Feed, Run, Scene, Take};

/// A save on its way into the past.
pub struct Edit {
    pub saved: Saved,
    /// Where it lands, as a tick and in words.
    pub tick: u64,
    pub place: String,
    /// Whether the game goes on from there, and not from the tick that it was at.
    pub plays_again: bool,
}

impl Edit {
    pub fn new(saved: Saved, tick: u64, place: impl Into<String>) -> Edit {
        Edit { saved, tick, place: place.into(), plays_again: false }
    }
}

pub enum Purpose {
    Edit(Edit),
    Seek,
    /// To the tick before something went wrong.
    SetBack,
}

pub struct Replay {
    run: Run,
    /// The take up to and with the scene that is replayed.
    source: Take,
    /// The ticks that it goes between.
    pub(super) from: u64,
    target: u64,
    pub purpose: Purpose,
}

impl Replay {
    pub fn progress(&self) -> f64 {
        (self.run.tick() - self.from) as f64 / (self.target - self.from).max(1) as f64
    }

    fn is_done(&self) -> bool {
        self.run.tick() >= self.target || self.run.game.host.exit.is_some()
    }
}

/// A run at the start of one of a take's scenes, with that scene and all later ones to come.
pub fn run_from(playtest: &Playtest, take: &Take, scene: usize, is_exact: bool) -> Run {
    let before =
        Take { origin: take.origin.clone(), rules: take.rules, scenes: take.scenes[..scene].to_vec() };
    let feed = Feed::new(take.scenes[scene..].iter().cloned(), is_exact);
    Run::after(playtest.game().setup.clone(), before, take.scenes[scene].start.clone(), feed)
}

impl Playtest {
    pub(super) fn start_replay(&mut self, source: Take, scene: usize, target: u64, purpose: Purpose) {
        let understudy = self.stand_in(&source, scene, target, &purpose);
        let run = understudy.unwrap_or_else(|| run_from(self, &source, scene, self.run.feed.is_exact));
        if let Purpose::Edit(Edit { tick, .. }) = purpose {
            let landed = run.take.ticks() - run.tick() + tick;
            self.frames.forget_from(landed);
            self.frames.scrubbed = None;
            self.marks.retain(|(at, mark)| *at < landed || (*at == landed && *mark == Mark::Scene));
            self.marks.push((landed, Mark::Edit));
        }
        self.replay = Some(Replay { from: run.tick(), run, source, target, purpose });
    }

    pub(super) fn replay_until(&mut self, deadline: Instant) {
        while let Some(replay) = &mut self.replay {
            while !replay.is_done() {
                self.frames.while_replaying(&replay.run, replay.target);
                replay.run.step(None, &[]);
                let mut output = replay.run.game.take_output();
                output.retain(|output| !matches!(output, crate::game::Output::Print(_)));
                replay.run.game.host.services.set_output(output);
                if replay.run.tick().is_multiple_of(16) && Instant::now() > deadline {
                    return;
                }
            }
            if let Some(replay) = self.replay.take() {
                self.finish_replay(replay);
            }
        }
    }

    pub(super) fn finish_replay(&mut self, mut replay: Replay) {
        while !replay.is_done() {
            replay.run.step(None, &[]);
        }
        let Replay { mut run, source, target, purpose, .. } = replay;
        let (exit, output) = (run.game.host.exit.clone(), run.game.take_output());
        if let Purpose::Edit(Edit { saved, place, plays_again, .. }) = &purpose {
            let replayed = match (plays_again, target) {
                (true, _) => ", which plays again".to_owned(),
                (false, 0) => String::new(),
                (false, _) => format!(", replayed to {:.1} s", run.game.world().elapsed()),
            };
            self.notify(saved.line(&format!("{place}{replayed}")));
            console::show(output, false);
            self.archive.start_over();
            self.paused &= self.setback.take().is_none_or(|setback| setback.problem.is_some());
        }
        let stops = match &exit {
            Some(Exit::Fault(_)) => run.tick() > 0 || !matches!(purpose, Purpose::SetBack),
            Some(_) => matches!(purpose, Purpose::Edit(_)) && target > 0,
            None => false,
        };
        if stops {
            let problem = run.game.fault().cloned();
            let scene = Scene { ticks: target, ..source.scenes[run.take.scenes.len() - 1].clone() };
            if run.tick() > 0 {
                return self.set_back(problem, scene, run.take.clone());
            }
            self.replace_run(run);
            return self.set_back(problem, scene, self.run.take.clone());
        }
        self.replace_run(run);
        if matches!(purpose, Purpose::Edit(_)) {
            self.match_hands();
            self.after_tick();
            self.save_take(false);
        }
    }

    fn replace_run(&mut self, mut run: Run) {
        run.hashes = true;
        run.game.set_profiling(self.profiling);
        self.run = run;
        (self.skipping, self.owed) = (None, 0.0);
        self.frames.cut();
        self.forecast.iter_mut().for_each(|forecast| forecast.start_over());
    }

    /// Stops a tick before the end of `reached`, and keeps `scene` for the next save to replay.
    pub(super) fn set_back(&mut self, problem: Option<Problem>, scene: Scene, mut reached: Take) {
        let (index, at) = (reached.scenes.len() - 1, reached.ticks());
        match &problem {
            Some(problem) => {
                console::error(problem);
                self.marks.push((at, Mark::Error));
            }
            None => {
                self.paused = true;
                self.notify(format!("the scene now ends early, at {:.1} s: paused just before. Save again, or press F10 to go on", reached.seconds()));
            }
        }
        let last = reached.scenes[index].ticks;
        reached.scenes[index] = scene.clone();
        self.setback = Some(Setback { problem, scene, since: Instant::now() });
        if last > 0 {
            self.start_replay(reached, index, last - 1, Purpose::SetBack);
        }
    }

    /// Takes up playing from wherever the game stands, unless that is a fault.
    pub(super) fn go_on(&mut self) {
        if self.setback.take_if(|setback| setback.problem.is_none()).is_some() {
            self.run.abandon_feed();
            self.match_hands();
            self.after_tick();
        }
        if self.future.is_some() && !self.saves.is_watching() {
            self.future = None;
        } else if self.future.is_some() {
            self.leave_future();
            let names: Vec<String> = self.saves.disk.since(self.game().files()).into_keys().collect();
            if !names.is_empty() {
                self.land(Saved { names, at: Instant::now() });
            }
        }
    }

    /// Makes the moment in the past that the game stands at the present. What came after stays as a take of its own.
    pub(super) fn leave_future(&mut self) {
        let Some(future) = self.future.take() else { return };
        let now = self.run.take.ticks();
        if now < future.ticks() {
            self.archive.fork();
        }
        self.archive.start_over();
        self.run.abandon_feed();
        self.frames.forget_from(now + 1);
        self.marks.retain(|(at, _)| *at <= now);
        self.match_hands();
    }
}
