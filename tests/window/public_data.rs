//! Tests that compare maps with the pictures that Tiled's own `tmxrasterizer` makes of them.

use std::path::Path;
use std::process::Command;

use crate::rig::Game;

/// This map has tiles that are cut from a larger image, which Debian's Tiled 1.8 draws wrongly.
const TOO_NEW: &str = "examples/forest/forest.tmx";

/// Removes what `tmxrasterizer` draws differently from a game: the tool outlines shapes, reads no templates
/// and has no camera.
fn comparable(map: &str) -> String {
    let is_no_tile =
        |line: &str| line.contains("<object ") && !line.contains("gid=") && !line.contains("visible=");
    let line = |line: &str| {
        if is_no_tile(line) {
            line.replace("<object ", "<object visible=\"0\" ")
        } else {
            line.replace(" parallax", " no")
        }
    };
    map.lines()
        .map(|it| {
            line(it)
                + "
"
        })
        .collect()
}

/// Whether more than a hundredth of Tiled's opaque pixels differ.
fn differs_from_tiled(game: &Game, map: &str) -> bool {
    let file = format!("assets/{map}");
    game.write(&file, comparable(&game.read(&file)));
    let mut tiled = Command::new("tmxrasterizer");
    tiled.current_dir(game.path("assets")).env("QT_QPA_PLATFORM", "offscreen");
    assert!(tiled.args(["--no-smoothing", map, "../.tiled.png"]).output().unwrap().status.success(), "{map}");
    let expected = image::open(game.path(".tiled.png")).unwrap().into_rgba8();
    game.write("retake.toml", format!("size = [{}, {}]", expected.width(), expected.height()));
    // Tiled's picture of an infinite map begins left of the origin.
    let shift = if map.contains("infinite") { "camera.x = map.size.x - game.size.x / 2" } else { "" };
    game.scene(&format!("local map = load_map {map:?} {shift}"));
    let drawn = game.render(0.0);
    let opaque: Vec<_> =
        expected.pixels().zip(drawn.pixels()).filter(|(expected, _)| expected[3] == 255).collect();
    let alike = opaque.iter().filter(|(one, other)| (0..3).all(|part| one[part].abs_diff(other[part]) <= 3));
    alike.count() * 100 < opaque.len() * 99
}

#[test]
#[ignore = "reads ../shared/data, and needs a graphics driver"]
fn every_map_looks_as_tiled_draws_it() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/tiled");
    let game = Game::new("");
    let mut maps = Vec::new();
    // A game reads nothing outside its folder, so the maps are copied into that folder.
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
    maps.retain(|map| map != TOO_NEW && differs_from_tiled(&game, map));
    assert!(maps.is_empty(), "{maps:?}");
}

#[test]
#[ignore = "needs Tiled and a graphics driver"]
fn flipped_and_rotated_tiles_look_as_tiled_draws_them_in_every_orientation() {
    let game = Game::new("");
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255]];
    game.paint(
        "assets/t.png",
        &image::RgbaImage::from_fn(256, 256, |x, y| quarters[(x / 128 + y / 128 * 2) as usize].into()),
    );
    let tiles: String = (0..16u32).map(|flags| format!(r#"<tile gid="{}"/>"#, (flags << 28) + 1)).collect();
    for orientation in ["orthogonal", "isometric", "staggered", "hexagonal"] {
        let size = r#"tilewidth="256" tileheight="256""#;
        let set = format!(r#"<tileset firstgid="1" name="t" {size}><image source="t.png"/></tileset>"#);
        let layer = format!(r#"<layer width="4" height="4"><data>{tiles}</data></layer>"#);
        game.write("assets/a.tmx", format!(r#"<map orientation="{orientation}" width="4" height="4" {size} hexsidelength="{}">{set}{layer}</map>"#, if orientation == "hexagonal" { 128 } else { 0 }));
        assert!(!differs_from_tiled(&game, "a.tmx"), "{orientation}");
    }
}
