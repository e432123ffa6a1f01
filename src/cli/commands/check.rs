//! `retake check`: finding a game's problems without playing it.

use std::path::PathBuf;
use std::rc::Rc;

use super::literals::{self, NameKind};
use super::{Failure, lints, pluralize, start, translations};
use crate::builder::Builder;
use crate::content::{Assets, File, FileKind, Files, Layout, Problem, Settings, Source};
use crate::game::{Game, Output, Setup};
use crate::script::{check_module, check_syntax};
use crate::system::{Folder, terminal};
use crate::take::Start;

const SECONDS_PER_SCENE: f64 = 3.0;

#[derive(clap::Args)]
pub struct Check {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
}

pub(super) fn check_names(file: &str, files: &Files) -> Vec<Problem> {
    let text = files.text(file).unwrap_or_default();
    let mut assets = Assets::new(files.clone());
    let problems = literals::find(&text).into_iter().filter_map(|(offset, kind, literal)| {
        let literal = &literal;
        let problem = match kind {
            NameKind::Asset => assets.find(literal).and_then(|asset| assets.check(&asset)).err(),
            NameKind::Path => assets.path(literal).err(),
            NameKind::Module => check_module(literal, files).err(),
            NameKind::Scene => files.scene_file(literal).err(),
        }?;
        Some(Problem::in_file(file, problem.headline()).help(problem.help).at_byte(offset, &text))
    });
    problems.collect()
}

impl Check {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        check(&start::open(&self.game)?, host).map(drop)
    }
}

/// Runs each scene briefly.
/// If a scene goes to another scene in that time, the other scene starts with the state that it is passed.
fn run_scenes(
    first: Start,
    files: &Files,
    setup: &Setup,
    problems: &mut Vec<Problem>,
    warnings: &mut Vec<Problem>,
) {
    let mut remaining = files.scenes();
    let mut next = Some(first.clone());
    loop {
        let is_reached = next.is_some();
        let unreached = || remaining.first().map(|scene| Start { scene: scene.clone(), ..first.clone() });
        let Some(start) = next.take().or_else(unreached) else { return };
        remaining.retain(|scene| *scene != start.scene);
        let mut game = Game::begin(setup.clone(), files.clone(), start);
        game.continue_loading(|| false);
        while game.host.exit.is_none() && game.world().time.elapsed() < SECONDS_PER_SCENE {
            game.step(&[], None);
        }
        match game.fault().cloned() {
            Some(problem) if !is_reached && game.host.services.has_read_state => warnings.push(problem.advise(
                "the scene was run with an empty game.state. If it needs what an earlier scene puts there, all is well.",
            )),
            fault => problems.extend(fault),
        }
        let output = game.take_output().into_iter();
        warnings.extend(
            output.filter_map(|it| if let Output::Warning(problem) = it { Some(problem) } else { None }),
        );
        next = game.next_start().filter(|start| remaining.contains(&start.scene));
    }
}

/// Reports all of a game's problems.
/// If there are none, returns the game's files, in which every file found to be in use has been read.
pub(super) fn check(folder: &Folder, host: &Builder) -> Result<Files, Failure> {
    let files = folder.files();
    let settings = Settings::read(&files);
    let mut warnings = Vec::new();
    let mut problems: Vec<Problem> = settings.clone().err().into_iter().collect();

    let mut scripts = match &folder.layout {
        Layout::Folder => [folder.list("scripts"), folder.list("tests")].concat(),
        Layout::Script(name) => vec![name.clone()],
    };
    scripts.retain(|name| FileKind::of(name) == Some(FileKind::Script));
    let mut all_compile = true;
    for script in &scripts {
        match check_syntax(script, &files).inspect_err(|_| all_compile = false) {
            Ok(()) if !script.starts_with("tests/") => problems.extend(check_names(script, &files)),
            outcome => problems.extend(outcome.err()),
        }
    }

    if all_compile {
        warnings.extend(lints::find(&scripts, &files, &host.extensions));
        let of_game: Vec<String> =
            scripts.iter().filter(|name| !name.starts_with("tests/")).cloned().collect();
        warnings.extend(translations::check(&of_game, &files));
    }
    for file in folder.list(&format!("{}languages", folder.layout.assets())) {
        problems.extend(FileKind::of(&file).and_then(|_| Assets::new(files.clone()).check(&file).err()));
    }

    let first = host.apply_overrides(Start::of(&settings.unwrap_or_default()));
    let scenes = files.scenes();
    let scene_count = scenes.len() + usize::from(!scenes.contains(&first.scene));
    run_scenes(first, &files, &host.setup(Rc::new(folder.clone()), None), &mut problems, &mut warnings);

    // A file system that ignores letter case finds such a file, but another player's file system might not.
    for (name, _) in files.base.known().iter().filter(|(_, file)| **file != File::Missing) {
        let differs = Problem::in_file(
            name,
            "its name on disk is not spelt as the game spells it, which fails on Linux",
        );
        warnings.extend(folder.near_miss(name).map(|help| differs.help(help)));
    }

    for list in [&mut problems, &mut warnings] {
        list.sort_by_key(|problem| (problem.file.clone(), problem.line, problem.message.clone()));
        list.dedup_by_key(|problem| problem.headline());
    }
    // A file that does not compile is reported once, and not again for each line that requires it.
    let headlines: Vec<String> = problems.iter().map(Problem::headline).collect();
    problems.retain(|problem| !headlines.contains(&problem.message));
    warnings.iter().for_each(terminal::warn);
    problems.iter().for_each(terminal::error);
    let summary =
        if problems.is_empty() { "no problems".to_owned() } else { pluralize(problems.len(), "problem") };
    terminal::note(&format!(
        "checked {} and {}: {summary}",
        pluralize(scripts.len(), "script"),
        pluralize(scene_count, "scene")
    ));
    if problems.is_empty() { Ok(files) } else { Err(Failure::Reported) }
}
