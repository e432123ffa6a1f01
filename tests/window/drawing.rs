//! What `retake render` draws, which is what the window does.

use std::path::Path;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Rgba, RgbaImage};

use crate::rig::{BLUE, Game, RED};

const MAPS: [(&str, &str); 6] = [
    ("examples", "desert.tmx"),
    ("examples", "desert.tmj"),
    ("examples", "sewers.tmx"),
    ("examples", "isometric_grass_and_water.tmx"),
    ("examples", "hexagonal-mini.tmx"),
    ("rs-tiled", "tiled_flipped.tmx"),
];

#[test]
#[ignore = "needs a graphics driver"]
fn maps_look_as_tiled_draws_them() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/tiled");
    if !data.is_dir() {
        return eprintln!("skipped: Tiled's example maps are not at {}", data.display());
    }
    for (folder, map) in MAPS {
        let folder = data.join(folder);
        let expected = image::open(folder.join(map).with_extension("expected.png")).unwrap().into_rgba8();
        let game = Game::new(&format!("load_map {map:?}"));
        game.write("retake.toml", format!("size = [{}, {}]", expected.width(), expected.height()));
        // A game reads nothing outside its folder, so the map is lent to it for the length of the test.
        for file in folder.read_dir().unwrap().flatten().filter(|file| file.path().is_file()) {
            game.write(
                &format!("assets/{}", file.file_name().display()),
                std::fs::read(file.path()).unwrap(),
            );
        }
        let drawn = game.render(0.0);
        let opaque: Vec<_> =
            expected.pixels().zip(drawn.pixels()).filter(|(expected, _)| expected[3] == 255).collect();
        let alike =
            opaque.iter().filter(|(one, other)| (0..3).all(|part| one[part].abs_diff(other[part]) <= 3));
        let share = alike.count() as f64 / opaque.len() as f64;
        println!("{map}: {:.3}% alike", share * 100.0);
        assert!(share >= 0.99, "{map}: only {:.2}% of its pixels are alike", share * 100.0);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_parallax_shows_no_gap_in_any_direction_at_any_zoom_or_after_an_hour() {
    for (direction, zoom, side) in
        [("left", 1.0, 7), ("right", 0.37, 33), ("up", 2.5, 1500), ("down", 1.13, 64)]
    {
        let game = Game::new(&format!(
            r#"parallax {{ layers = {{ "sky.png" }}, direction = "{direction}", speed = 97.3 }}
            camera.zoom, camera.pos, clock.time = {zoom}, {{ 12345.6, -789.1 }}, 3600"#
        ));
        game.paint("assets/sky.png", &RgbaImage::from_pixel(side, side, BLUE));
        assert!(game.render(0.25).pixels().all(|pixel| *pixel == BLUE), "{direction}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn tiles_show_no_seam_when_zoomed_or_turned() {
    for (zoom, angle) in [(1.0, 0.0), (1.37, 0.0), (0.83, 0.4)] {
        let game = Game::new(&format!(
            r##"local rows = {{}}
            for row = 1, 200 do rows[row] = ("#"):rep(200) end
            tiles {{ rows = rows, tile = 13, legend = {{ ["#"] = {{ color = "#0000ff" }} }} }}
            camera.pos, camera.zoom, camera.angle = {{ 1300.5, 1300.25 }}, {zoom}, {angle}"##
        ));
        assert!(game.render(0.0).pixels().all(|pixel| *pixel == BLUE), "at a zoom of {zoom}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn pixel_art_is_scaled_without_blur_wherever_it_stands() {
    let art = RgbaImage::from_fn(5, 5, |x, y| Rgba([x as u8 * 60, y as u8 * 60, 0, 255]));
    let game =
        Game::new(r#"spawn { sprite = "art.png", scale = 3, pos = { 100.3, 99.6 }, anchor = "top_left" }"#);
    game.paint("assets/art.png", &art);
    let drawn = game.render(0.0);
    assert!((0..15).all(|y| (0..15).all(|x| drawn[(100 + x, 100 + y)] == art[(x / 3, y / 3)])));
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_gif_covers_the_time_from_its_start_to_its_end() {
    let game = Game::new(
        r##"spawn { pos = { 0, 50 }, size = { 20, 20 }, color = "#ff0000" }:move_to { 1000, 50 }"##,
    );
    game.write("retake.toml", "size = [400, 100]");
    game.retake("render --out walk.gif --from 1 --seconds 3");
    let gif = GifDecoder::new(std::io::Cursor::new(std::fs::read(game.path("walk.gif")).unwrap())).unwrap();
    let frames = gif.into_frames().collect_frames().unwrap();
    let seconds: f64 =
        frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_secs_f64()).sum();
    assert!((seconds - 2.0).abs() < 0.1, "it lasts {seconds} s");
    let (first, last) = (frames[0].buffer(), frames[frames.len() - 1].buffer());
    assert_eq!([first[(100, 50)], last[(300, 50)]], [RED, RED]);
    assert_ne!(last[(100, 50)], RED);
}
