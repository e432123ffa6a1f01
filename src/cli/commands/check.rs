//! `retake check`.

use std::path::PathBuf;
use std::rc::Rc;

use super::literals::{self, Names};
use super::{Failure, counted, lints, start};
use crate::builder::Builder;
use crate::content::{Assets, File, FileKind, Files, Layout, Problem, Settings, Source};
use crate::game::{Game, Output, Setup};
use crate::script::{check_module, check_syntax};
use crate::system::{Folder, terminal};
use crate::take::Start;

/// Seconds that each scene is run for.
const BRIEFLY: f64 = 3.0;

#[derive(clap::Args)]
pub struct Check {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
}

pub(super) fn check_names(file: &str, files: &Files) -> Vec<Problem> {
    let (text, mut assets) = (files.text(file).unwrap_or_default(), Assets::new(files.clone()));
    let problems = literals::find(&text).into_iter().filter_map(|(place, names, literal)| {
        let literal = &literal;
        let problem = match names {
            Names::Asset => assets.find(literal).and_then(|asset| assets.check(&asset)).err(),
            Names::Path => assets.path(literal).err(),
            Names::Module => check_module(literal, files).err(),
            Names::Scene => files.scene_file(literal).err(),
        }?;
        Some(Problem::in_file(file, problem.headline()).help(problem.help).at_byte(place, &text))
    });
    problems.collect()
}

impl Check {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        check(&start::open(&self.game)?, host).map(drop)
    }
}

/// Runs each scene briefly. One that an earlier scene goes to meanwhile starts as it would there.
fn run_scenes(
    first: Start,
    files: &Files,
    setup: &Setup,
    (problems, warnings): (&mut Vec<Problem>, &mut Vec<Problem>),
) {
    let (mut left, mut next) = (files.scenes(), Some(first.clone()));
    loop {
        let is_reached = next.is_some();
        let unreached = || left.first().map(|scene| Start { scene: scene.clone(), ..first.clone() });
        let Some(start) = next.take().or_else(unreached) else { return };
        left.retain(|scene| *scene != start.scene);
        let mut game = Game::begin(setup.clone(), files.clone(), start);
        game.continue_loading(|| false);
        while game.host.exit.is_none() && game.world().time.elapsed() < BRIEFLY {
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
        next = game.next_start().filter(|start| left.contains(&start.scene));
    }
}

/// Tells of all that is wrong with a game. If nothing is, it returns its files, of which it has read those that it found a use for.
pub(super) fn check(folder: &Folder, host: &Builder) -> Result<Files, Failure> {
    let files = folder.files();
    let (settings, mut warnings) = (Settings::read(&files), Vec::new());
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
    }
    for file in folder.list(&format!("{}languages", folder.layout.assets())) {
        problems.extend(FileKind::of(&file).and_then(|_| Assets::new(files.clone()).check(&file).err()));
    }

    let (first, scenes) = (host.apply_overrides(Start::of(&settings.unwrap_or_default())), files.scenes());
    let scene_count = scenes.len() + usize::from(!scenes.contains(&first.scene));
    run_scenes(first, &files, &host.setup(Rc::new(folder.clone()), None), (&mut problems, &mut warnings));

    // Where the file system ignores letter case, such a file has been found. On a friend's it would not be.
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
    // A file that does not compile is told of once, not again by each line that requires it.
    let headlines: Vec<String> = problems.iter().map(Problem::headline).collect();
    problems.retain(|problem| !headlines.contains(&problem.message));
    warnings.iter().for_each(terminal::warn);
    problems.iter().for_each(terminal::error);
    let verdict =
        if problems.is_empty() { "no problems".to_owned() } else { counted(problems.len(), "problem") };
    terminal::note(&format!(
        "checked {} and {}: {verdict}",
        counted(scripts.len(), "script"),
        counted(scene_count, "scene")
    ));
    if problems.is_empty() { Ok(files) } else { Err(Failure::Told) }
}
