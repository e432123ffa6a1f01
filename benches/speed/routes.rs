//! Finding routes on two public maps and in generated caves, beside the first release.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::{in_project, median, released};

const FIRST_RELEASE: &str = "a3a2df2";
const ROUNDS: usize = 5;
const CAVE_SIZE: [usize; 2] = [1024, 768];

/// A map's rows, in which "." is free, and the cells at which each route starts and ends.
struct Level {
    rows: Vec<String>,
    routes: Vec<[usize; 4]>,
}

fn public_level(name: &str) -> Option<Level> {
    let read =
        |file: String| std::fs::read_to_string(in_project("../shared/data/pathfinding").join(file)).ok();
    let (map, queries) = (read(format!("{name}.map"))?, read(format!("{name}.map.scen"))?);
    let ends =
        |line: &str| std::array::from_fn(|index| line.split('\t').nth(4 + index).unwrap().parse().unwrap());
    Some(Level {
        rows: map.lines().skip(4).map(String::from).collect(),
        routes: queries.trim_end().lines().skip(1).map(ends).collect(),
    })
}

/// Returns a number from 0 to 1 that depends on its arguments alone.
fn chance(keys: [usize; 3]) -> f64 {
    let bytes: Vec<u8> = keys.iter().flat_map(|key| (*key as u64).to_le_bytes()).collect();
    xxhash_rust::xxh3::xxh3_64(&bytes) as f64 / u64::MAX as f64
}

/// Returns value noise from -1 to 1, with features of `size` cells.
fn noise(x: usize, y: usize, size: usize) -> f64 {
    let blend = |at: usize, value: &dyn Fn(usize) -> f64| {
        let fraction = (at % size) as f64 / size as f64;
        value(at / size) * (1.0 - fraction) + value(at / size + 1) * fraction
    };
    2.0 * blend(y, &|row| blend(x, &|column| chance([column, row, size]))) - 1.0
}

/// Returns the free cells that are connected to `start`, and marks them in `is_closed`.
fn flood(is_closed: &mut [Vec<bool>], start: [usize; 2]) -> Vec<[usize; 2]> {
    let mut open = vec![start];
    let mut found = Vec::new();
    while let Some([x, y]) = open.pop() {
        if !std::mem::replace(&mut is_closed[y][x], true) {
            found.push([x, y]);
            open.extend([[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]);
        }
    }
    found
}

/// A cave with ragged walls and chambers of about `chamber` cells, and 300 routes whose ends are far apart.
fn cave(chamber: usize) -> Level {
    let [width, height] = CAVE_SIZE;
    let is_wall = |x: usize, y: usize| {
        let rock = noise(x, y, chamber) + 0.4 * noise(x, y, chamber / 4) + 0.14 * noise(x, y, 3);
        x == 0 || y == 0 || x == width - 1 || y == height - 1 || rock > 0.12
    };
    let mut walls: Vec<Vec<bool>> =
        (0..height).map(|y| (0..width).map(|x| is_wall(x, y)).collect()).collect();
    let rows =
        walls.iter().map(|row| row.iter().map(|wall| if *wall { '@' } else { '.' }).collect()).collect();
    let cells = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
    let largest = cells.map(|cell| flood(&mut walls, cell)).max_by_key(Vec::len).unwrap();
    let pick =
        |route: usize, end: usize| largest[(chance([route, end, 0]) * (largest.len() - 1) as f64) as usize];
    let routes = (0..).map(|route| [pick(route, 0), pick(route, 1)]).map(|[[a, b], [c, d]]| [a, b, c, d]);
    let is_long = |[a, b, c, d]: &[usize; 4]| a.abs_diff(*c).pow(2) + b.abs_diff(*d).pow(2) > 500 * 500;
    Level { rows, routes: routes.filter(is_long).take(300).collect() }
}

/// Returns a scene that finds one route in each tick, and prints their total length.
fn scene(level: &Level, radius: u32) -> String {
    let rows: Vec<String> = level.rows.iter().map(|row| format!("{row:?}")).collect();
    let routes: Vec<String> =
        level.routes.iter().map(|[a, b, c, d]| format!("{{{a}, {b}, {c}, {d}}}")).collect();
    format!(
        "tiles {{ rows = {{ {} }}, legend = {{ ['@'] = {{ solid = true }}, T = {{ solid = true }} }} }}
        local total = 0
        for _, ends in ipairs {{ {} }} do
          wait()
          local from, to = vec(ends[1] + 0.5, ends[2] + 0.5), vec(ends[3] + 0.5, ends[4] + 0.5)
          total = total + route(from * 32, to * 32, {{ radius = {radius} }}).length
        end
        print(total)
        game.quit()",
        rows.join(","),
        routes.join(",")
    )
}

/// Returns the milliseconds that a scene takes after it has loaded, and what it prints.
fn play(retake: &Path, script: &Path) -> (f64, String) {
    let [(loading, _), (all, printed)] = ["0", "100"].map(|seconds| {
        let began = Instant::now();
        let output =
            Command::new(retake).arg("sim").arg(script).args(["--seconds", seconds]).output().unwrap();
        assert!(output.status.success());
        (began.elapsed().as_secs_f64() * 1e3, String::from_utf8(output.stdout).unwrap())
    });
    (all - loading, printed)
}

pub fn run() {
    let Some(programs) = released::programs(FIRST_RELEASE) else { return };
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("routes.lua");
    let public = ["16room_000", "den520d"].map(|name| (name, public_level(name)));
    println!("ms a route, with all set-up\n{:<16} {:>6} {FIRST_RELEASE:>8} {:>8}", "map", "radius", "now");
    for (name, level) in
        public.into_iter().chain([("wide cave", Some(cave(48))), ("narrow cave", Some(cave(24)))])
    {
        let Some(level) = level else {
            println!("{name:<16} skipped: ../shared/data/pathfinding is absent");
            continue;
        };
        for radius in [0, 10] {
            std::fs::write(&script, scene(&level, radius)).unwrap();
            let rounds: Vec<_> =
                (0..ROUNDS).map(|_| programs.each_ref().map(|retake| play(retake, &script))).collect();
            let [first, own] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side].0).collect()));
            let [first_length, own_length] =
                rounds[0].each_ref().map(|(_, total)| total.trim().parse::<f64>().unwrap());
            let count = level.routes.len() as f64;
            println!(
                "{name:<16} {radius:>6} {:>8.3} {:>8.3} {:>6.2}×, and {:.5}× as long",
                first / count,
                own / count,
                first / own,
                own_length / first_length
            );
        }
    }
}
