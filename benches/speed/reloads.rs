//! The time from saving a file to its reload line, after ten minutes of play, and the time of a short `sim`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Instant;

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

/// Prints the milliseconds from a change at the top of each file to its reload, after ten minutes of play.
fn measure(game: &Path, scene: &str, files: &[String]) {
    let mut playtest = Playtest::after(RETAKE.as_ref(), game, scene, "600");
    for file in files {
        let wait = playtest.wait_for("reloaded", &game.join(file), with_a_new_top);
        println!("  {file:<40} {wait:>6.0} ms");
    }
}

pub fn with_a_new_top(text: &str, round: u32) -> String {
    format!("game.state.edit = {round} {text}")
}

/// A headless playtest.
pub struct Playtest {
    child: Child,
    notices: Lines<BufReader<ChildStderr>>,
}

impl Playtest {
    fn after(retake: &Path, game: &Path, scene: &str, seconds: &str) -> Playtest {
        // The console answers once `--from` has been reached.
        Playtest::start(retake, game, &["--from", seconds, "--scene", scene], &["status".to_owned()])
    }

    /// Returns when the console has carried out all of `commands`.
    pub fn start(retake: &Path, game: &Path, options: &[&str], commands: &[String]) -> Playtest {
        let mut command = Command::new(retake);
        command.arg("run").arg(game).args(["--headless", "--console", "--seed", "1"]).args(options);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        for line in commands {
            writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
            let answer = answers.find(|it| it.starts_with("ok") || it.starts_with("error")).unwrap();
            assert!(answer.starts_with("ok"), "{line}: {answer}");
        }
        Playtest { notices: BufReader::new(child.stderr.take().unwrap()).lines(), child }
    }

    /// Saves a file. Returns the milliseconds until a line that begins with `word`.
    pub fn save(&mut self, word: &str, file: &Path, text: &str) -> f64 {
        let began = Instant::now();
        std::fs::write(file, text).unwrap();
        let mut lines = self.notices.by_ref().map_while(Result::ok);
        lines.find(|line| line.starts_with(word)).unwrap();
        let wait = began.elapsed().as_secs_f64() * 1e3;
        if word != "reloaded" {
            lines.find(|line| line.starts_with("reloaded")).unwrap();
        }
        wait
    }

    /// Saves three changes to a file, and returns the median wait.
    fn wait_for(&mut self, word: &str, file: &Path, change: impl Fn(&str, u32) -> String) -> f64 {
        let text = std::fs::read_to_string(file).unwrap();
        median((1..=3).map(|round| self.save(word, file, &change(&text, round))).collect())
    }
}

impl Drop for Playtest {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub fn copy_of_the_demo() -> tempfile::TempDir {
    let demo = tempfile::tempdir().unwrap();
    for part in ["scripts", "assets"] {
        copy(&in_project(part), &demo.path().join(part));
    }
    std::fs::copy(in_project("retake.toml"), demo.path().join("retake.toml")).unwrap();
    demo
}

/// Times edits that need no replay, and the preview of an edit that does.
pub fn small_edits() {
    let demo = copy_of_the_demo();
    let mut playtest = Playtest::after(RETAKE.as_ref(), demo.path(), "market", "1800");
    println!("ms from a save to its line, after 30 minutes of the demo's market");
    for (what, word, file, old, new) in [
        ("a comment in the scene", "reloaded", "scenes/market", "local card", "-- N\nlocal card"),
        (
            "a comment in a behavior",
            "reloaded",
            "behaviors/shopper",
            "return behavior",
            "-- N\nreturn behavior",
        ),
        ("a comment in a module", "reloaded", "ui/card", "local", "-- N\nlocal"),
        (
            "a behavior's function",
            "reloaded",
            "behaviors/shopper",
            "avoid = true",
            "avoid = true, speed = 5N",
        ),
        ("a scene's handler that has not run", "reloaded", "scenes/market", "round!", "round, N!"),
        ("the preview of a moved well", "previewing", "scenes/market", "300, 320", "3N0, 320"),
    ] {
        let change = |text: &str, round: u32| text.replacen(old, &new.replace('N', &round.to_string()), 1);
        let wait = playtest.wait_for(word, &demo.path().join(format!("scripts/{file}.lua")), change);
        println!("  {what:<40} {wait:>6.0} ms");
    }
}

pub fn run() {
    let busy = tempfile::tempdir().unwrap();
    let demo = copy_of_the_demo();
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
