//! Running a game's Lua tests, each in a fresh world.

use super::{Exit, Game, Output, Setup};
use crate::content::{Files, Problem, Settings};
use crate::script::objects::{modules, testing};
use crate::script::{TestCase, api, problem_at};
use crate::take::Start;

/// A test fails if it is still waiting after this many seconds of game time.
const MAX_GAME_SECONDS: f64 = 4.0 * 3600.0;
/// A test also fails after this many seconds of real time.
const MAX_REAL_SECONDS: f64 = 60.0;

fn declare(setup: &Setup, files: &Files, file: &str, start: Start) -> Result<(Game, Vec<TestCase>), Problem> {
    let mut game = Game::empty(setup.clone(), files.clone(), start, Default::default(), None);
    let mut cases = Ok(Vec::new());
    api::install_testing(&game.lua);
    game.time_zero(|host, lua| cases = testing::declare_tests(host, lua, file));
    game.fault().cloned().map_or(cases, Err).map(|cases| (game, cases))
}

pub fn list_tests(setup: &Setup, files: &Files, file: &str) -> Result<Vec<TestCase>, Problem> {
    Ok(declare(setup, files, file, Start::of(&Settings::read(files)?))?.1)
}

/// Runs the test at `index` in the file's list, and appends what the test prints to `output`.
pub fn run_test(
    setup: &Setup,
    files: &Files,
    file: &str,
    (index, case): (usize, &TestCase),
    output: &mut Vec<Output>,
) -> Result<(), Problem> {
    let defaults = Start::of(&Settings::read(files)?);
    let seed = case.seed.unwrap_or(defaults.seed);
    let rate = case.rate.unwrap_or(defaults.rate);
    let start = Start {
        scene: case.scene.clone().unwrap_or(defaults.scene),
        seed,
        rate,
        state: case.state.clone(),
        ..defaults
    };
    let (mut game, _) = declare(setup, files, file, start)?;
    game.take_output();
    if case.scene.is_some() {
        game.time_zero(modules::start_scene);
    }
    game.host.objects.tests.prepare(&mut game.host.scheduler, index);
    game.time_zero(testing::run_test);
    let now = setup.clock.unwrap_or(|| 0.0);
    let began = now();
    while game.host.exit.is_none() && !game.host.objects.tests.has_ended() {
        if game.world().time.elapsed() > MAX_GAME_SECONDS
            || (game.world().time.tick % 64 == 0 && now() - began >= MAX_REAL_SECONDS && !setup.sync_test)
        {
            let problem = Problem::new(format!(
                "the test is still waiting here after {:.0} seconds of the game",
                game.world().time.elapsed()
            ));
            game.host.exit = Some(Exit::Fault(problem_at(
                problem,
                game.host.objects.tests.wait_site(&mut game.host.scheduler),
                files,
            )));
        } else {
            game.step(&[], None);
        }
    }
    output.extend(game.take_output());
    match game.host.exit.take() {
        Some(Exit::Fault(problem)) if problem.file.is_empty() => {
            Err(problem_at(problem, case.site.clone(), files))
        }
        Some(Exit::Fault(problem)) => Err(problem),
        Some(Exit::Quit) if !game.host.objects.tests.has_ended() => {
            Err(problem_at(Problem::new("the game quit before the test had ended"), case.site.clone(), files))
        }
        _ => game.host.objects.tests.check_expectations(files),
    }
}
