//! From a save to its reload line, after ten minutes of play, and how long a short `sim` takes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{in_project, median};

pub const RETAKE: &str = env!("CARGO_BIN_EXE_retake");

pub fn copy(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().flatten() {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(target).unwrap()
        } else {
            _ = std::fs::copy(entry.path(), target).unwrap()
        }
    }
}

pub fn scenes(game: &Path) -> Vec<String> {
    let files = std::fs::read_dir(game.join("scripts/scenes")).unwrap().flatten();
    let mut names: Vec<_> =
        files.map(|file| file.path().file_stem().unwrap().display().to_string()).collect();
    names.sort();
    names
}

fn measure(game: &Path, scene: &str, files: &[String]) {
    for (file, wait) in files.iter().zip(waits(RETAKE.as_ref(), game, scene, "600", files)) {
        println!("  {file:<40} {wait:>6.0} ms");
    }
}

/// Saves each file three times after so many seconds of play. Returns the median milliseconds until its reload is reported.
pub fn waits(retake: &Path, game: &Path, scene: &str, seconds: &str, files: &[String]) -> Vec<f64> {
    let arguments = ["--headless", "--from", seconds, "--scene", scene];
    let mut child = Command::new(retake)
        .arg("run")
        .arg(game)
        .args(arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut reloads = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map_while(Result::ok)
        .filter(|line| line.starts_with("reloaded"));
    // `--from` takes about as long as a `sim` of the same length.
    let began = Instant::now();
    Command::new(retake)
        .arg("sim")
        .arg(game)
        .args(["--seconds", seconds, "--scene", scene])
        .output()
        .unwrap();
    let replay = began.elapsed();
    std::thread::sleep(replay + Duration::from_millis(300));
    let mut waits = Vec::new();
    for file in files {
        let save = |_| {
            let began = Instant::now();
            std::fs::File::options()
                .append(true)
                .open(game.join(file))
                .unwrap()
                .write_all(b"-- saved\n")
                .unwrap();
            reloads.next().unwrap();
            began.elapsed().as_secs_f64() * 1e3
        };
        waits.push(median((0..3).map(save).collect()));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    waits
}

pub fn run() {
    let (busy, demo) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    copy(&in_project("benches/games/playtest"), busy.path());
    println!("200 entities, 50 with a behavior: the behavior, the playing cutscene, the scene");
    measure(
        busy.path(),
        "main",
        &["guard", "cutscenes/talk", "main"].map(|name| format!("scripts/{name}.lua")),
    );
    println!("the same crowd with other behaviors");
    for scene in scenes(busy.path()) {
        measure(busy.path(), &scene, &[format!("scripts/scenes/{scene}.lua")]);
    }

    for part in ["scripts", "assets"] {
        copy(&in_project(part), &demo.path().join(part));
    }
    std::fs::copy(in_project("retake.toml"), demo.path().join("retake.toml")).unwrap();
    for scene in scenes(demo.path()) {
        let text = std::fs::read_to_string(demo.path().join(format!("scripts/scenes/{scene}.lua"))).unwrap();
        let first = |kind: &str| {
            text.split('"')
                .find(|word| word.starts_with(kind) && *word != kind)
                .map(|name| format!("scripts/{}.lua", name.replace('.', "/")))
        };
        let files = [first("behaviors."), Some(format!("scripts/scenes/{scene}.lua")), first("cutscenes.")];
        println!("the demo's {scene}");
        measure(demo.path(), &scene, &files.into_iter().flatten().collect::<Vec<_>>());
    }

    let sim = |_| {
        let began = Instant::now();
        assert!(
            Command::new(RETAKE).arg("sim").arg(in_project("template")).output().unwrap().status.success()
        );
        began.elapsed().as_secs_f64() * 1e3
    };
    println!("`retake sim` of a new game, start to end: {:.1} ms", median((0..9).map(sim).collect()));
}
