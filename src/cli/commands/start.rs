//! The options that `run`, `sim` and `render` share, and playing a game with those options at full speed.

use std::path::{Path, PathBuf};

use super::outputs::{self, OutputKind};
use super::{Failure, file_problem, interrupt, parse_in_range, parse_seconds};
use crate::builder::Builder;
use crate::content::{BaseFiles, File, Files, Problem, SETTINGS, Settings, Source, State};
use crate::game::Setup;
use crate::recording::{Feed, Run};
use crate::system::{self, Folder, Recorder, terminal};
use crate::take::{Ending, Position, Start, Take};

#[derive(clap::Args, Default)]
pub struct StartOptions {
    /// Start in this scene
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// A JSON object for game.state
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Seed the random numbers
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<i64>,
    /// Ticks a second
    #[arg(long, value_name = "HZ", value_parser = |text: &str| parse_in_range(text, Settings::RATES))]
    rate: Option<f64>,
    /// Get to this second at once and in silence
    #[arg(long, value_name = "S", value_parser = parse_seconds, default_value_t = 0.0)]
    pub from: f64,
    /// Stop at this second
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    pub seconds: Option<f64>,
    /// Record the take into this file
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Play a take back, with the scripts inside it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["inputs", "scene", "state", "seed", "rate"])]
    take: Option<PathBuf>,
    /// Feed a take's input to today's scripts
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
}

pub fn open(game: &Path) -> Result<Folder, Failure> {
    let folder = Folder::open(game).map_err(Failure::Usage)?;
    if let Some(help) = folder.near_miss(SETTINGS).filter(|_| !folder.locate(SETTINGS).exists()) {
        terminal::warn(
            &Problem::new(format!("there is no {SETTINGS}, so the game has the usual settings")).help(help),
        );
    }
    Ok(folder)
}

fn read_take(path: &Path) -> Result<Take, Problem> {
    let (take, ending) = system::read_take(path)?;
    if ending != Ending::Complete {
        warn_of_truncation(path, &take);
    }
    Ok(take)
}

pub fn warn_of_truncation(path: &Path, take: &Take) {
    let message =
        format!("this take is truncated; the {:.1} s of it that are whole will play", take.seconds());
    terminal::warn(&Problem::in_file(&path.display().to_string(), message));
}

/// Warns of each image or sound whose size or length differs from what the take was played with.
fn compare_assets(take: &Take, source: &dyn Source) {
    let files = take.files_before(Position::END);
    let names: Vec<String> = take.base_files.known().keys().cloned().collect();
    for name in names
        .iter()
        .filter(|name| !matches!(files.get(name), File::Text(_) | File::Missing | File::Broken(_)))
    {
        let how = match source.read(name) {
            now if now == files.get(name) => continue,
            File::Missing => "is missing here",
            _ => "differs from the one that the take was recorded with",
        };
        terminal::warn(&Problem::in_file(
            name,
            format!("this asset {how}; the world plays on with the size and length that it had"),
        ));
    }
}

impl StartOptions {
    pub fn new(scene: Option<String>, take: Option<PathBuf>) -> StartOptions {
        StartOptions { scene, take, ..StartOptions::default() }
    }

    /// Returns the run at time 0, and the length in seconds of the take that feeds the run, if there is one.
    pub fn begin(&self, setup: Setup, host: &Builder) -> Result<(Run, Option<f64>), Failure> {
        let on_loading =
            |fraction: f64| terminal::note(&format!("loading a saved moment: {:.0}%", 100.0 * fraction));
        let source = setup.source.clone();
        let setup = Setup { on_loading, ..setup };
        if self.seconds.is_some_and(|seconds| seconds < self.from) {
            return Err(Failure::Usage(
                Problem::new("--from is after --seconds").advise("both count from the start of the game."),
            ));
        }
        if let Some(path) = &self.record {
            outputs::check("--record", path, OutputKind::Take)?;
            self.take
                .iter()
                .chain(&self.inputs)
                .try_for_each(|played| outputs::check_is_not_input_take(path, played))?;
        }
        if let Some(path) = &self.take {
            let take = read_take(path)?;
            compare_assets(&take, &*source);
            let seconds = take.seconds();
            return Ok((Run::play_back(setup, &take), Some(seconds)));
        }
        let base_files = BaseFiles::of(source);
        let mut input_take = self.inputs.as_deref().map(read_take).transpose()?;
        let defaults = input_take.as_ref().map_or_else(
            || Settings::read(&Files::new(base_files.clone())).map(|it| host.launch(&it, &setup.store)),
            |take| Ok(take.scenes[0].start.clone()),
        )?;
        let start = Start {
            scene: self.scene.clone().unwrap_or(defaults.scene),
            seed: self.seed.unwrap_or(defaults.seed),
            rate: self.rate.unwrap_or(defaults.rate),
            state: self.state.as_deref().map_or(Ok(defaults.state), read_state)?,
            ..defaults
        };
        Files::new(base_files.clone()).scene_file(&start.scene)?;
        input_take
            .iter_mut()
            .flat_map(|take| &mut take.scenes)
            .for_each(|scene| scene.set_rate(start.game_rate()));
        let feed = input_take.as_ref().map(Feed::inputs_of).unwrap_or_default();
        Ok((Run::new(setup, base_files, start, feed), input_take.map(|take| take.seconds())))
    }

    /// Plays up to `until`, or to the game's end.
    /// From `--from` on, calls `on_tick` at time 0 and after each tick.
    pub fn play(
        &self,
        run: &mut Run,
        until: f64,
        mut on_tick: impl FnMut(&Run) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        run.records_hashes = self.record.is_some();
        interrupt::install_handlers();
        let played = play(run, until, |run| {
            let is_shown = run.take.seconds() >= self.from - 1e-9;
            terminal::show(run.game.take_output(), is_shown);
            if is_shown && run.game.fault().is_none() { on_tick(run) } else { Ok(()) }
        });
        let recorded = self.record.as_ref().map_or(Ok(()), |path| record(run, path));
        played.and(recorded)
    }
}

/// Plays up to `until`, or to the game's end. Calls `on_tick` at time 0 and after each tick.
pub fn play(
    run: &mut Run,
    until: f64,
    mut on_tick: impl FnMut(&mut Run) -> Result<(), Problem>,
) -> Result<(), Problem> {
    loop {
        run.follow_scene_changes();
        on_tick(run)?;
        if let Some(problem) = run.take_unmatched_answer() {
            return Err(problem.advise("`retake run --inputs` stops there, so that you can pick another."));
        }
        if run.game.host.exit.is_some() || run.take.seconds() >= until - 1e-9 || interrupt::was_signalled() {
            return run.game.fault().cloned().map_or(Ok(()), Err);
        }
        run.play(&[], &[]);
    }
}

pub fn record(run: &mut Run, path: &Path) -> Result<(), Problem> {
    run.record_hash();
    let mut recorder = Recorder::new(path.to_owned());
    recorder.save(&run.take).and_then(|()| recorder.end())
}

fn read_state(path: &Path) -> Result<State, Failure> {
    let name = path.display().to_string();
    let bytes = std::fs::read(path).map_err(|error| Failure::Usage(file_problem(path, "read it", error)))?;
    match File::of("state.json", bytes) {
        File::Text(text) => Ok(State::from_json(&name, &text)?),
        _ => Err(Problem::in_file(&name, "this is not UTF-8 text").into()),
    }
}
