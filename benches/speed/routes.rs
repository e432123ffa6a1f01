//! Finding routes on a public map of 512 × 512 tiles.

use std::time::Instant;

use crate::in_project;

pub fn run() {
    let read = |name: &str| std::fs::read_to_string(in_project("../shared/data/pathfinding").join(name));
    let (Ok(map), Ok(queries)) = (read("16room_000.map"), read("16room_000.map.scen")) else {
        return println!("skipped: ../shared/data/pathfinding is absent");
    };
    let rows: Vec<&str> = map.lines().skip(4).collect();
    let ends = |line: &str| {
        line.split('\t').skip(4).take(4).map(|cell| format!("({cell} + 0.5) * 32")).collect::<Vec<_>>()
    };
    let routes: Vec<String> = queries
        .lines()
        .skip(1)
        .map(ends)
        .map(|at| format!("route(vec({}), vec({}))", at[..2].join(","), at[2..].join(",")))
        .collect();
    let legend = r#"{ ["@"] = { solid = true }, T = { solid = true } }"#;
    let script = format!(
        "tiles {{ rows = [[{}]], legend = {legend} }}\nwait()\n{}\nwait()\n{}",
        rows.join("\n"),
        routes[0],
        routes.join(" wait()\n")
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rooms.lua"), script).unwrap();
    let mut game = retake::Game::open(folder.path().join("rooms.lua")).unwrap();
    let began = Instant::now();
    game.tick().unwrap();
    let first = began.elapsed().as_secs_f64() * 1e3;
    let each = crate::workloads::time(&mut game, routes.len() as u32) / 1e3;
    println!("16room_000: the first route in {first:.1} ms; {} routes, {each:.2} ms each", routes.len());
}
