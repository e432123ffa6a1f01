//! Tests of what `retake render` draws, which is also what the window draws.

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Rgba, RgbaImage};

use crate::rig::{BLUE, Game, RED};

#[test]
#[ignore = "needs a graphics driver"]
fn a_parallax_of_a_pattern_shows_no_gap_in_any_direction_at_any_zoom_or_after_an_hour() {
    for (direction, zoom, side) in
        [("left", 1.0, 7), ("right", 0.37, 33), ("up", 2.5, 900), ("down", 1.13, 64)]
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
fn tiles_show_no_seam_when_zoomed_or_rotated() {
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

#[test]
#[ignore = "needs a graphics driver"]
fn a_parallax_that_spans_the_screen_repeats_only_along_its_direction() {
    for (direction, along, across) in [("left", (5, 270), (480, 5)), ("down", (480, 5), (5, 270))] {
        let game = Game::new(&format!(
            r#"parallax {{ layers = {{ "sky.png" }}, direction = "{direction}" }} camera.zoom = 0.5"#
        ));
        game.paint("assets/sky.png", &RgbaImage::from_pixel(960, 540, BLUE));
        let drawn = game.render(0.25);
        assert!(drawn[along] == BLUE && drawn[across] != BLUE, "{direction}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_frame_that_is_rotated_in_its_atlas_is_drawn_upright() {
    let upright = RgbaImage::from_fn(6, 10, |x, y| Rgba([x as u8 * 40, y as u8 * 25, 0, 255]));
    let pictures = [false, true].map(|is_rotated| {
        let game = Game::new(
            r#"spawn { pos = { 100, 100 }, sprite = "a.json", scale = 4 }
            spawn { pos = { 200, 100 }, sprite = "a.json", scale = 4, flip = true }
            spawn { pos = { 300, 100 }, sprite = "a.json", size = { 40, 64 } }:set_border(2)"#,
        );
        game.paint(
            "assets/a.png",
            &if is_rotated { image::imageops::rotate90(&upright) } else { upright.clone() },
        );
        game.write(
            "assets/a.json",
            format!(r#"{{ "frames": [{{ "frame": {{ "w": 6, "h": 10 }}, "rotated": {is_rotated} }}] }}"#),
        );
        game.render(0.0)
    });
    assert!(pictures[0] == pictures[1] && pictures[0][(88, 119)] == upright[(0, 9)]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_hidden_group_shows_one_object_alone_or_all_that_the_map_has_not_hidden() {
    let object = |(name, x, visible)| {
        let color = r#"<properties><property name="color" value="blue"/></properties>"#;
        format!(r#"<object name="{name}" x="{x}" width="9" height="9" visible="{visible}">{color}</object>"#)
    };
    let objects = [("a", 0, 1), ("b", 10, 1), ("c", 20, 0)].map(object).concat();
    for (script, expected) in [
        ("assert(not o.a.visible)", [false; 3]),
        ("o.a.visible = true", [true, false, false]),
        ("g.visible = true", [true, true, false]),
        ("g.visible = true g.visible = false", [false; 3]),
        ("g.visible = true o.a.visible = false g.visible = false g.visible = true", [false, true, false]),
    ] {
        let game = Game::new(&format!(
            "local map = load_map 'a.tmx' local o, g = map.objects, map.layers.g {script}"
        ));
        let group = format!(r#"<group name="g" visible="0"><objectgroup>{objects}</objectgroup></group>"#);
        game.write("assets/a.tmx", format!(r#"<map tilewidth="8" tileheight="8">{group}</map>"#));
        let drawn = game.render(0.0);
        assert_eq!([4, 14, 24].map(|x| drawn[(x, 4)] == BLUE), expected, "{script}");
    }
}
