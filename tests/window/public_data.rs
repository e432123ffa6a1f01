//! Maps beside the pictures that Tiled's own `tmxrasterizer` makes of them.

use std::path::Path;
use std::process::Command;

use crate::rig::Game;

/// The share of Tiled's opaque pixels that Retake draws alike.
fn likeness(game: &Game, map: &str) -> f64 {
    let mut tiled = Command::new("tmxrasterizer");
    tiled.current_dir(game.path("assets")).env("QT_QPA_PLATFORM", "offscreen");
    assert!(tiled.args(["--no-smoothing", map, "../.tiled.png"]).output().unwrap().status.success(), "{map}");
    let expected = image::open(game.path(".tiled.png")).unwrap().into_rgba8();
    game.write("retake.toml", format!("size = [{}, {}]", expected.width(), expected.height()));
    game.scene(&format!("local map = load_map {map:?}"));
    let drawn = game.render(0.0);
    let opaque: Vec<_> =
        expected.pixels().zip(drawn.pixels()).filter(|(expected, _)| expected[3] == 255).collect();
    let alike = opaque.iter().filter(|(one, other)| (0..3).all(|part| one[part].abs_diff(other[part]) <= 3));
    alike.count() as f64 / opaque.len() as f64
}

#[test]
#[ignore = "reads ../shared/data, and needs a graphics driver"]
fn every_map_looks_as_tiled_draws_it() {
    let (data, game) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/tiled"), Game::new(""));
    let mut maps = Vec::new();
    // A game reads nothing outside its folder, so the maps are lent to it for the length of the test.
    for file in walkdir::WalkDir::new(&data)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.path().is_file())
    {
        let name = file.path().strip_prefix(&data).unwrap().display().to_string();
        game.write(&format!("assets/{name}"), std::fs::read(file.path()).unwrap());
        maps.extend((name.ends_with(".tmx") || name.ends_with(".tmj")).then_some(name));
    }
    assert_eq!(maps.len(), 25);
    let mut unlike: Vec<_> = maps.iter().map(|map| (map, likeness(&game, map))).collect();
    unlike.retain(|(_, share)| *share < 0.99);
    assert!(unlike.is_empty(), "{unlike:?}");
}
