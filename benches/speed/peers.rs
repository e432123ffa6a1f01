//! The four workloads in Retake and in each of the other runtimes, run alternately.

use std::path::Path;
use std::process::Command;

use crate::reloads::copy;
use crate::{in_project, median, workloads};

const COUNT: u32 = 10_000;
const ROUNDS: usize = 5;
const PEERS: [&str; 3] = ["luajit", "lua5.4", "godot3-server"];

/// Microseconds per tick, which each peer prints last.
/// Godot writes logs, so all peers run in a temporary copy.
fn peer(program: &str, scratch: &Path, workload: &str, ticks: u32) -> Option<f64> {
    let script: &[&str] =
        if program == "godot3-server" { &["--fixed-fps", "60", "-s", "godot.gd"] } else { &["luajit.lua"] };
    let arguments = [workload.to_owned(), COUNT.to_string(), ticks.to_string()];
    let output = Command::new(program).current_dir(scratch).args(script).args(arguments).output().ok()?;
    String::from_utf8_lossy(&output.stdout).lines().rev().find_map(|line| line.trim().parse().ok())
}

pub fn run() {
    let scratch = tempfile::tempdir().unwrap();
    copy(&in_project("benches/peers"), scratch.path());
    let present = PEERS.map(|program| peer(program, scratch.path(), "updates", 1).is_some());
    for (program, _) in PEERS.iter().zip(present).filter(|(_, present)| !present) {
        println!("{program} is skipped: it is not installed");
    }
    println!("µs a tick for 10,000 entities, and how many times as fast as each peer Retake is");
    println!("{:<10} {:>8} {:>18} {:>18} {:>18}", "workload", "retake", PEERS[0], PEERS[1], PEERS[2]);
    for workload in ["waypoints", "tweens", "scripts", "updates"] {
        let mut own = Vec::new();
        let mut theirs = [const { Vec::new() }; 3];
        for _ in 0..ROUNDS {
            own.push(workloads::time(&mut workloads::open(workload, COUNT), 600));
            for (index, program) in PEERS.into_iter().enumerate().filter(|(index, _)| present[*index]) {
                theirs[index].extend(peer(
                    program,
                    scratch.path(),
                    workload,
                    if index == 0 { 600 } else { 120 },
                ));
            }
        }
        let own = median(own);
        let cell = |times: Vec<f64>| {
            Some(times)
                .filter(|it| !it.is_empty())
                .map(median)
                .map_or("-".to_owned(), |it| format!("{it:.0} ({:.2}×)", it / own))
        };
        let [a, b, c] = theirs.map(cell);
        println!("{workload:<10} {own:>8.0} {a:>18} {b:>18} {c:>18}");
    }
}
