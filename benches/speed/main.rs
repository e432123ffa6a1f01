//! Benchmarks: Retake against other runtimes, and its own figures for reloading, seeking, growth, memory and
//! routes.
//! An argument runs only the parts whose names contain that argument.

mod crowds;
mod debugger;
mod effects;
mod peers;
mod released;
mod reloads;
mod routes;
mod seeks;
mod travels;
mod workloads;

use std::path::{Path, PathBuf};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Needs the player and the packages that `make bench` installs.
fn web() {
    let mut node = std::process::Command::new("node");
    node.env("RETAKE", env!("CARGO_BIN_EXE_retake"))
        .env("NODE_PATH", in_project("target/tools/node/node_modules"));
    assert!(node.arg(in_project("benches/web.js")).status().is_ok_and(|status| status.success()));
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [flag, workload] = &arguments[..]
        && flag == "--weigh"
    {
        return workloads::measure_memory(workload);
    }
    let parts: [(&str, fn()); 17] = [
        ("peers", peers::run),
        ("released", released::ticks),
        ("edits", released::edits),
        ("sizes", workloads::sizes),
        ("growth", workloads::growth),
        ("steadiness", workloads::steadiness),
        ("memory", workloads::memory),
        ("reloads", reloads::run),
        ("market", reloads::small_edits),
        ("seeks", seeks::run),
        ("debugger", debugger::run),
        ("effects", effects::run),
        ("routes", routes::run),
        ("cliffs", crowds::cliffs),
        ("crowds", crowds::crowds),
        ("travels", travels::run),
        ("web", web),
    ];
    for (name, run) in
        parts.into_iter().filter(|(name, _)| arguments.iter().all(|wanted| name.contains(wanted)))
    {
        println!("\n## {name}");
        run();
    }
}
