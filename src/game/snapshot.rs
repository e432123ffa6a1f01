//! Takes and restores snapshots between ticks, and runs work whose effects are then undone.

use std::rc::Rc;

use super::tick::Report;
use super::{Exit, Game};
use crate::content::{Files, Problem};
use crate::lua;
use crate::script::Host;
use crate::script::objects::console;
use crate::take::{Event, Start};

/// A copy of a game between two ticks. It can be restored any number of times, even after its scene has ended.
pub struct Snapshot {
    host: lua::Snapshot<Host>,
    start: Start,
    files: Files,
    instant_changes: u32,
    size: usize,
}

impl Snapshot {
    /// The snapshot's approximate size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Returns the bytes of the Lua state that this snapshot keeps alive, or 0 if `other` keeps the same state alive.
    pub fn reserved_beside(&self, other: Option<&Snapshot>) -> usize {
        if other.is_some_and(|other| self.host.is_of_same_state(&other.host)) {
            0
        } else {
            self.host.reserved()
        }
    }
}

/// The error for work that needs a snapshot when none can be taken.
pub fn cannot_be_copied() -> Problem {
    Problem::new("the game cannot be copied while this move from Rust runs")
        .advise("add it with add_clonable_move.")
}

impl Game {
    /// Returns `None` while a move from Rust is running that cannot be cloned.
    pub(crate) fn snapshot(&self) -> Option<Snapshot> {
        self.world().moves.can_be_copied().then(|| {
            let size = self.host.copy_size();
            let host = self.lua.snapshot(&self.host);
            Snapshot {
                size: size + host.size(),
                host,
                start: self.start.clone(),
                files: self.files.clone(),
                instant_changes: self.instant_changes,
            }
        })
    }

    /// Estimates the bytes that a snapshot would take.
    pub(crate) fn snapshot_size(&self) -> usize {
        self.host.copy_size() + self.lua.memory_used()
    }

    pub(crate) fn restore(&mut self, snapshot: &Snapshot) {
        let (lua, mut host) = snapshot.host.restore();
        host.services = std::mem::take(&mut self.host.services);
        host.tracer = self.host.tracer.take();
        self.lua = lua;
        self.host = host;
        self.start = snapshot.start.clone();
        self.files = snapshot.files.clone();
        self.instant_changes = snapshot.instant_changes;
    }

    /// Runs `work`, and then undoes all its effects and discards its output.
    pub(super) fn on_a_copy<T>(
        &mut self,
        work: impl FnOnce(&mut Game) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let snapshot = self.snapshot().ok_or_else(cannot_be_copied)?;
        let output = self.take_output();
        let tracer = self.host.tracer.take();
        let outcome = work(self);
        self.restore(&snapshot);
        self.host.tracer = tracer;
        self.host.services.set_output(output);
        outcome
    }

    /// Evaluates a Lua expression without changing the game.
    pub(crate) fn evaluate(&mut self, expression: &str) -> Result<serde_json::Value, Problem> {
        self.on_a_copy(|game| console::evaluate(&mut game.host, &game.lua, expression))
    }

    /// Checks that the last of these commands would reach its first wait without an error in the next tick.
    pub(crate) fn try_commands(&mut self, commands: &[Rc<str>]) -> Result<(), Problem> {
        self.on_a_copy(|game| {
            console::take_failed_command(&mut game.host);
            game.run_tick(&Vec::from_iter(commands.iter().cloned().map(Event::Command)), None);
            console::take_failed_command(&mut game.host).or(game.fault().cloned()).map_or(Ok(()), Err)
        })
    }

    /// Runs a tick, undoes it and runs it again. The scene faults if the two results differ.
    #[cold]
    pub(super) fn run_tick_twice(&mut self, events: &[Event], watched: Option<&str>) -> Report {
        let outcome = |game: &mut Game| {
            let exit = game.host.exit.as_ref().map(std::mem::discriminant);
            (game.hash(), exit, game.take_output())
        };
        let mut output = self.take_output();
        let first = self.on_a_copy(|game| {
            game.run_tick(events, watched);
            Ok(outcome(game))
        });
        let report = self.run_tick(events, watched);
        let second = outcome(self);
        if first.is_ok_and(|first| first != second) {
            let tick = self.world().time.tick;
            let scene = self.scene();
            let problem =
                format!("tick {tick} of the scene \"{scene}\" came out differently when it was run again");
            self.host.exit = Some(Exit::Fault(Problem::new(problem)));
        }
        output.extend(second.2);
        self.host.services.set_output(output);
        report
    }
}
