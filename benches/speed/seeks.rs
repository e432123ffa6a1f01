//! The time to seek back in a long playtest, and the cost of its snapshots, measured through the console.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use crate::reloads::{RETAKE, copy};
use crate::{in_project, median};

pub struct Playtest {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
    notices: Lines<BufReader<ChildStderr>>,
}

impl Playtest {
    pub fn start(game: &Path, scene: &str) -> Playtest {
        let mut command = Command::new(RETAKE);
        command.arg("run").arg(game).args(["--headless", "--console", "--paused", "--scene", scene]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        Playtest { notices: BufReader::new(child.stderr.take().unwrap()).lines(), answers, child }
    }

    pub fn ask(&mut self, command: &str) -> serde_json::Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{command}").unwrap();
        let answer = self.answers.next().unwrap().unwrap();
        serde_json::from_str(answer.strip_prefix("ok").expect(&answer)).unwrap_or_default()
    }

    /// How long a command takes, in milliseconds.
    pub fn time(&mut self, command: &str) -> f64 {
        let began = Instant::now();
        self.ask(command);
        began.elapsed().as_secs_f64() * 1e3
    }

    /// The process's peak resident memory. NaN if the system does not report it.
    fn peak_megabytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        kilobytes.and_then(|it| it.parse().ok()).unwrap_or(f64::NAN) / 1024.0
    }

    /// Plays for `seconds`, and prints what the snapshots cost.
    fn play(&mut self, seconds: f64) {
        self.ask("advance 1");
        let before = self.peak_megabytes();
        let tick = self.time(&format!("advance {}", seconds - 1.0)) * 1e3 / (60.0 * seconds);
        let cost = self.ask("snapshots");
        let megabytes = cost["bytes"].as_f64().unwrap() / 1048576.0;
        let percent = cost["share"].as_f64().unwrap() * 100.0;
        println!("  a tick takes {tick:.0} µs, and {} snapshots add {percent:.1}% to that", cost["count"]);
        println!(
            "  they count as {megabytes:.0} MB; resident memory has grown by {:.0} MB",
            self.peak_megabytes() - before
        );
    }

    fn step_back(&mut self, from: f64) {
        report(
            "a step back",
            (1..=60).map(|ticks| self.time(&format!("seek {}", from - f64::from(ticks) / 60.0))),
        );
    }
}

impl Drop for Playtest {
    fn drop(&mut self) {
        self.ask("quit");
        self.child.wait().unwrap();
    }
}

pub fn report(what: &str, times: impl Iterator<Item = f64>) {
    let times: Vec<f64> = times.collect();
    let count = times.len();
    let slowest = times.iter().copied().fold(0.0, f64::max);
    println!("  {what:<32} median {:>5.0} ms, slowest of {count} {slowest:>5.0} ms", median(times));
}

fn half_an_hour(game: &Path, scene: &str) {
    let mut playtest = Playtest::start(game, scene);
    playtest.play(1790.0);
    playtest.ask(r#"! play(require "cutscenes.talk", find "hero")"#);
    playtest.ask("advance 10");
    let edit = |round: u32| {
        let text = format!(
            "return cutscene(function(hero) wait({}) hero:say('Take {round}.', {{ duration = 600 }}):wait() end)",
            round % 9
        );
        let began = Instant::now();
        std::fs::write(game.join("scripts/cutscenes/talk.lua"), text).unwrap();
        playtest.notices.find(|line| line.as_ref().unwrap().starts_with("reloaded"));
        began.elapsed().as_secs_f64() * 1e3
    };
    report("an edit to the playing cutscene", (0..10).map(edit));
    playtest.step_back(1800.0);
    // Multiples of the golden ratio fall evenly over the timeline, and far from one another.
    let moments = (1..=100).map(|index| (f64::from(index) * 0.618_034).fract() * 1800.0);
    report("a seek", moments.map(|seconds| playtest.time(&format!("seek {seconds}"))));
}

fn many_behaviors(game: &Path) {
    let mut playtest = Playtest::start(game, "main");
    playtest.play(600.0);
    // The console is polled between frames, so the wait for an answer is the length of a frame.
    let began = Instant::now();
    let frames =
        std::iter::from_fn(|| (began.elapsed() < Duration::from_secs(30)).then(|| playtest.time("play")));
    report("a frame, in 30 s of play", frames);
    playtest.ask("pause");
    let now = playtest.ask("status")["time"].as_f64().unwrap();
    playtest.step_back(now);
}

pub fn run() {
    let games = tempfile::tempdir().unwrap();
    copy(&in_project("benches/games"), games.path());
    for (scene, what) in [("main", "50 that look for the hero"), ("bodies", "50 that run and jump")] {
        println!("after 30 minutes of 200 entities, {what}");
        half_an_hour(&games.path().join("playtest"), scene);
    }
    println!("after 10 minutes of 10,000 behaviors");
    many_behaviors(&games.path().join("throng.lua"));
}
