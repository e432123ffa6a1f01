//! `retake sim`: playing a game with no window, as fast as possible.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::rc::Rc;

use serde_json::json;

use super::outputs::{self, OutputKind};
use super::start::{self, StartOptions};
use super::{Failure, file_problem, interrupt};
use crate::builder::Builder;
use crate::content::Problem;
use crate::game::{Game, Profile};
use crate::system::terminal;

#[derive(clap::Args)]
pub struct Sim {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    /// Write a JSON line a tick, with every named entity
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the world's hash last
    #[arg(long)]
    hash: bool,
    /// Show where the ticks' time went, by phase and by behavior
    #[arg(long)]
    profile: bool,
    /// Run each tick twice, from a snapshot, and fail if the two differ
    #[arg(long)]
    sync_test: bool,
    /// Keep saved games in this folder, and not only in memory
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
    #[command(flatten)]
    start_options: StartOptions,
}

/// One line of `--trace`. The second entity with the same name is called `name#2`.
fn trace_line(game: &Game) -> serde_json::Value {
    let mut named = serde_json::Map::new();
    let mut counts = std::collections::BTreeMap::new();
    for (name, entity) in game.entities().filter_map(|entity| Some((entity.name()?, entity))) {
        let [x, y] = entity.pos();
        let count = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
        let fields = json!({ "x": x, "y": y, "angle": entity.angle(), "velocity": entity.velocity(), "state": entity.state() });
        named.insert(if count == 1 { name.to_owned() } else { format!("{name}#{count}") }, fields);
    }
    json!({ "tick": game.world().time.tick, "time": game.time(), "scene": game.scene(), "entities": named })
}

fn show_profile(Profile { ticks, phases, behaviors }: Profile, lua_bytes: usize) {
    let total = phases.iter().map(|(_, seconds)| seconds).sum::<f64>();
    let micros_per_tick = 1e6 / ticks.max(1) as f64;
    terminal::note(&format!(
        "{ticks} ticks, {:.1} µs each; scripts hold {:.1} MB",
        total * micros_per_tick,
        lua_bytes as f64 / 1e6
    ));
    for (title, rows) in [("by phase", phases), ("by behavior", behaviors)] {
        terminal::note(&format!("\n{title:<44} µs a tick   share"));
        for (name, seconds) in rows.into_iter().take(20) {
            terminal::note(&format!(
                "  {name:<42} {:>9.1} {:>6.1}%",
                seconds * micros_per_tick,
                100.0 * seconds / total.max(1e-12)
            ));
        }
    }
}

impl Sim {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        if let Some(path) = &self.trace {
            outputs::check("--trace", path, OutputKind::Trace)?;
            if self.start_options.record.as_ref() == Some(path) {
                return Err(Failure::Usage(Problem::new("--trace and --record name the same file")));
            }
        }
        let (mut run, length) =
            self.start_options.begin(host.setup(Rc::new(start::open(&self.game)?), self.saves), host)?;
        let cannot_write = |path: &PathBuf, error| file_problem(path, "write the trace", error);
        let create = |path| {
            std::fs::File::create(path)
                .map(|file| (BufWriter::new(file), path))
                .map_err(|error| cannot_write(path, error))
        };
        let mut trace = self.trace.as_ref().map(create).transpose()?;
        run.game.set_profiling(self.profile);
        run.game.setup.sync_test = self.sync_test;
        let until = self.start_options.seconds.or(length).unwrap_or(60.0_f64.max(self.start_options.from));
        self.start_options.play(&mut run, until, |run| match &mut trace {
            Some((file, path)) if run.take.ticks() > 0 => {
                writeln!(file, "{}", trace_line(&run.game)).map_err(|error| cannot_write(path, error))
            }
            _ => Ok(()),
        })?;
        trace.map_or(Ok(()), |(mut file, path)| file.flush().map_err(|error| cannot_write(path, error)))?;
        interrupt::exit_if_signalled();
        if let Some(profile) = run.game.profile() {
            show_profile(profile, run.game.lua_memory());
        }
        if self.hash {
            terminal::print_line(&format!("{:016x}", run.game.hash()));
        }
        // The process is about to end, which frees a large world faster than dropping it does.
        std::mem::forget(run);
        Ok(())
    }
}
