//! This commit against the released commit, which is built from the repository's history.
//! The two run alternately.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::reloads::{Playtest, RETAKE, copy, scenes, with_a_new_top};
use crate::{in_project, median};

const COMMIT: &str = "2473fb6";
const ROUNDS: usize = 7;

/// The paths of the `retake` of a released commit, and of this build.
pub fn programs(commit: &str) -> Option<[PathBuf; 2]> {
    let folder = in_project("target/released").join(commit);
    let program = folder.join("retake");
    std::fs::create_dir_all(folder.join("source")).unwrap();
    let run = |command: &mut Command| command.status().is_ok_and(|status| status.success());
    let archive = ["archive", "-o", &format!("target/released/{commit}/source.tar"), commit];
    // The releases share one build folder, since they have most of their dependencies in common.
    let build = ["build", "--release", "--no-default-features", "--target-dir", "../../build"];
    let is_built = program.exists()
        || (run(Command::new("git").current_dir(in_project("")).args(archive))
            && run(Command::new("tar").current_dir(&folder).args(["-xmf", "source.tar", "-C", "source"]))
            && run(Command::new(env!("CARGO")).current_dir(folder.join("source")).args(build))
            && std::fs::copy(folder.join("../build/release/retake"), &program).is_ok());
    if !is_built {
        println!("skipped: {commit} could not be built from this folder's git history");
    }
    is_built.then(|| [program, RETAKE.into()])
}

fn print_row(name: &str, [released, own]: [f64; 2]) {
    println!("{name:<10} {released:>10.0} {own:>10.0} {:>7.2}×", released / own);
}

/// Microseconds per tick, not counting the first second.
fn tick(retake: &Path, script: &Path, seconds: u32) -> f64 {
    let [first, all] = [1, 1 + seconds].map(|seconds| {
        let began = Instant::now();
        let mut sim = Command::new(retake);
        assert!(
            sim.arg("sim").arg(script).args(["--seconds", &seconds.to_string()]).status().unwrap().success()
        );
        began.elapsed().as_secs_f64()
    });
    (all - first) * 1e6 / f64::from(60 * seconds)
}

pub fn ticks() {
    let Some(programs) = programs(COMMIT) else { return };
    let scratch = tempfile::tempdir().unwrap();
    let text = include_str!("../games/workloads.lua");
    println!("µs a tick for 10,000 entities\n{:<10} {:>10} {:>10}", "workload", "released", "now");
    for (workload, seconds) in
        [("updates", 8), ("vectors", 2), ("bodies", 3), ("guards", 2), ("chasers", 3), ("scripts", 20)]
    {
        let script = scratch.path().join(format!("{workload}.lua"));
        let setting = format!("function setting(name) return name == 'count' and 10000 or '{workload}' end");
        std::fs::write(&script, format!("{setting} {text}")).unwrap();
        let round = |_| programs.each_ref().map(|retake| tick(retake, &script, seconds));
        let rounds: Vec<[f64; 2]> = (0..ROUNDS).map(round).collect();
        print_row(workload, [0, 1].map(|side| median(rounds.iter().map(|round| round[side]).collect())));
    }
}

/// Prints the milliseconds from a change at the top of a scene to its reload. Each program has its own copy of the
/// game, in which it first carries out the console's `commands`.
fn time_edits(programs: &[PathBuf; 2], game: &Path, scene: &str, commands: &[String]) {
    let file = format!("scripts/{}{scene}.lua", if scene == "main" { "" } else { "scenes/" });
    let text = std::fs::read_to_string(game.join(&file)).unwrap();
    let mut sides = programs.each_ref().map(|retake| {
        let folder = tempfile::tempdir().unwrap();
        for part in ["scripts", "assets"] {
            copy(&game.join(part), &folder.path().join(part));
        }
        if let Ok(settings) = std::fs::read(game.join("retake.toml")) {
            std::fs::write(folder.path().join("retake.toml"), settings).unwrap();
        }
        (Playtest::start(retake, folder.path(), &["--paused", "--scene", scene], commands), folder)
    });
    let round = |round| {
        let text = with_a_new_top(&text, round);
        sides
            .each_mut()
            .map(|(playtest, folder)| playtest.save("reloaded", &folder.path().join(&file), &text))
    };
    let rounds: Vec<[f64; 2]> = (0..if scene == "market" { 3 } else { 5 }).map(round).collect();
    print_row(scene, [0, 1].map(|side| median(rounds.iter().map(|round| round[side]).collect())));
}

/// Returns the console's commands for ten minutes of play. The player changes course every five seconds.
fn ten_minutes_of_input(scene: &str) -> Vec<String> {
    let keys = if matches!(scene, "trail" | "dungeon") {
        &["left", "right", "up", "down"][..]
    } else {
        &["left", "right"]
    };
    let course = |number: usize| {
        let random = (number * number * 7919 + number * 104_729) % 1009;
        let key = keys[random % keys.len()];
        match scene {
            "market" => format!("click {} {};advance 5", 50 + random % 850, 100 + random * 7 % 350),
            _ => format!(
                "press {key};advance 1;press space;advance 0.5;release space;advance 1.5;release {key};advance 2"
            ),
        }
    };
    (0..120).flat_map(|number| course(number).split(';').map(str::to_owned).collect::<Vec<_>>()).collect()
}

pub fn edits() {
    let Some(programs) = programs(COMMIT) else { return };
    let game = in_project("benches/games/playtest");
    println!("ms from saving the scene to its reload\n{:<10} {:>10} {:>10}", "scene", "released", "now");
    println!("200 entities, after 30 minutes");
    for scene in ["main".to_owned()].into_iter().chain(scenes(&game)) {
        time_edits(&programs, &game, &scene, &["advance 1800".to_owned()]);
    }
    println!("the released commit's demo, which both can play, after ten minutes of input");
    let demo = programs[0].with_file_name("source");
    for scene in ["platforms", "hills", "trail", "dungeon", "market"] {
        time_edits(&programs, &demo, scene, &ten_minutes_of_input(scene));
    }
}
