//! Retake's side of each workload, and how its cost and memory grow.

use std::process::Command;
use std::time::Instant;

use retake::{Game, Value};

use crate::{in_project, median};

pub fn open(workload: &str, count: u32) -> Game {
    open_from("workloads", workload, count)
}

/// One of the workloads of a file in `benches/games/`.
pub fn open_from(file: &str, workload: &str, count: u32) -> Game {
    let workload = workload.to_owned();
    let setting = move |asked: &[Value]| match asked {
        [Value::Text(name)] if name == "count" => Ok(Value::Number(count.into())),
        _ => Ok(Value::Text(workload.clone())),
    };
    Game::builder(in_project(&format!("benches/games/{file}.lua")))
        .function("setting", setting)
        .open()
        .unwrap()
}

/// Runs `ticks` ticks, and returns the microseconds per tick.
pub fn time(game: &mut Game, ticks: u32) -> f64 {
    let began = Instant::now();
    (0..ticks).for_each(|_| game.tick().unwrap());
    began.elapsed().as_secs_f64() * 1e6 / f64::from(ticks)
}

pub fn growth() {
    println!("{:<10} {:>18} {:>18} {:>7}", "workload", "ns each at 10,000", "at 100,000", "ratio");
    for workload in ["waypoints", "tweens", "scripts", "updates", "bodies", "chasers"] {
        let mut games = [10_000, 100_000].map(|count| (open(workload, count), f64::from(count)));
        games.iter_mut().for_each(|(game, _)| _ = time(game, 60));
        let rounds: Vec<[f64; 2]> =
            (0..5).map(|_| games.each_mut().map(|(game, count)| time(game, 30) * 1e3 / *count)).collect();
        let [few, many] = [0, 1].map(|size| median(rounds.iter().map(|round| round[size]).collect()));
        println!("{workload:<10} {few:>18.1} {many:>18.1} {:>6.2}×", many / few);
    }
    let [none, many] = [0, 100_000].map(|count| time(&mut open("sleepers", count), 10_000));
    println!("a tick with 100,000 sleeping tasks and still entities: {many:.2} µs (with none: {none:.2} µs)");
}

/// Times whole jobs, including opening the game, at one size and at ten times that size.
pub fn sizes() {
    println!("{:<10} {:>12} {:>12} {:>7}", "job", "ms", "at 10×", "ratio");
    let jobs = [
        ("children", 10_000, 2),
        ("followers", 10_000, 10),
        ("speakers", 1_000, 60),
        ("bullets", 1_000, 120),
        ("keys", 10_000, 0),
    ];
    for (job, count, ticks) in jobs {
        let total_time = |count| {
            let began = Instant::now();
            time(&mut open_from("sizes", job, count), ticks);
            began.elapsed().as_secs_f64() * 1e3
        };
        let rounds: Vec<[f64; 2]> = (0..7).map(|_| [count, count * 10].map(total_time)).collect();
        let [few, many] = [0, 1].map(|size| median(rounds.iter().map(|round| round[size]).collect()));
        println!("{job:<10} {few:>12.1} {many:>12.1} {:>6.1}×", many / few);
    }
}

pub fn steadiness() {
    let mut game = open("scripts", 10_000);
    let mut ticks: Vec<f64> = (0..10_000).map(|_| time(&mut game, 1) / 1e3).collect();
    ticks.sort_by(f64::total_cmp);
    let [middle, rare, worst] = [5_000, 9_990, 9_999].map(|index| ticks[index]);
    println!(
        "10,000 behaviors, 10,000 ticks: median {middle:.2} ms, one in a thousand {rare:.2} ms, slowest {worst:.2} ms"
    );
}

/// `VmRSS:` is the memory that is resident now, and `VmHWM:` is its peak.
fn resident_bytes(field: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1024.0)
}

/// Runs in a process of its own, so that no other workload's memory is counted or used again.
pub fn measure_memory(workload: &str) {
    let Some(before) = resident_bytes("VmRSS:") else {
        return println!("{workload}: skipped, as this system has no /proc");
    };
    let grown = |field| resident_bytes(field).unwrap() - before;
    if workload == "churn" {
        let mut game = open(workload, 1_000);
        let [early, late] = [10, 50].map(|minutes| {
            time(&mut game, minutes * 3_600);
            grown("VmRSS:") / 1e6
        });
        println!(
            "spawning and removing 1,000 a second: {early:.1} MB after 10 minutes, {late:.1} MB after an hour"
        );
    } else {
        let mut game = open(workload, 100_000);
        time(&mut game, 600);
        println!("{workload}: {:.0} bytes an entity, at the peak", grown("VmHWM:") / 100_000.0);
    }
}

pub fn memory() {
    for workload in ["tweens", "waypoints", "painted", "chasers", "scripts", "churn"] {
        assert!(
            Command::new(std::env::current_exe().unwrap())
                .args(["--weigh", workload])
                .status()
                .unwrap()
                .success()
        );
    }
}
