//! Tests of how blend modes, squashes, slices, particles and afterimages are drawn.

use image::{Rgba, RgbaImage};

use crate::rig::{BLUE, Game, RED};

fn count(picture: &RgbaImage, color: Rgba<u8>) -> usize {
    picture.pixels().filter(|pixel| **pixel == color).count()
}

#[test]
#[ignore = "needs a graphics driver"]
fn colours_are_added_and_multiplied() {
    let game = Game::new(
        r##"game.background = "#804020"
        spawn({ pos = { 50, 50 }, color = "#102030" }):set_blend "add"
        spawn({ pos = { 150, 50 }, sprite = "yellow.png" }):set_blend "multiply"
        spawn { pos = { 250, 50 }, color = "blue" }"##,
    );
    game.paint("assets/yellow.png", &RgbaImage::from_pixel(8, 8, Rgba([255, 128, 0, 255])));
    let drawn = game.render(0.0);
    assert_eq!(
        [50, 150, 250].map(|x| drawn[(x, 50)]),
        [Rgba([144, 96, 80, 255]), Rgba([128, 32, 0, 255]), BLUE]
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_squash_stretches_about_the_anchor_and_springs_back() {
    let game = Game::new(
        r#"spawn({ pos = { 100, 100 }, size = 20, anchor = "feet", color = "red" }):start_squash { 3, 0.5 }"#,
    );
    let squashed = game.render(0.0);
    assert_eq!((count(&squashed, RED), squashed[(70, 99)], squashed[(129, 90)]), (600, RED, RED));
    assert_eq!(count(&game.render(0.4), RED), 400);
}

#[test]
#[ignore = "needs a graphics driver"]
fn only_the_centre_of_a_slice_stretches() {
    let game = Game::new(
        r#"spawn { pos = { 100, 100 }, size = { 60, 40 }, anchor = "top_left", sprite = "panel.json" }"#,
    );
    let is_centre = |x, y| (1..4).contains(&x) && (2..5).contains(&y);
    game.paint(
        "assets/panel.png",
        &RgbaImage::from_fn(8, 8, |x, y| if is_centre(x, y) { BLUE } else { RED }),
    );
    game.write(
        "assets/panel.json",
        r#"{"frames": [{"frame": {"x": 0, "y": 0, "w": 8, "h": 8}}], "meta": {"slices": [{"name": "a", "keys": [
        {"frame": 0, "bounds": {"x": 0, "y": 0, "w": 8, "h": 8}, "center": {"x": 1, "y": 2, "w": 3, "h": 3}}]}]}}"#,
    );
    let drawn = game.render(0.0);
    assert_eq!((count(&drawn, BLUE), drawn[(101, 102)], drawn[(100, 102)]), (55 * 35, BLUE, RED));
}

#[test]
#[ignore = "needs a graphics driver"]
fn particles_and_afterimages_show_where_they_belong_and_then_end() {
    let game = Game::new(
        r#"local effects = require "retake.effects" game.background = "black"
        effects.burst { pos = { 100, 100 }, count = 1, speed = 200, spread = 0, size = 10, life = 2, color = "red" }
        local runner = spawn { pos = { 100, 300 }, size = 10, vx = 120 }
        local trail = effects.afterimage(runner, { every = 0.25, life = 1, color = "blue" })
        local stream = effects.stream(runner, { pos = { 0, 100 }, rate = 4, speed = 0, size = 2, life = 2, color = "blue" })
        wait(0.6) trail:cancel() stream:cancel() runner:remove()"#,
    );
    let drawn = game.render(0.5);
    assert_eq!((count(&drawn, RED), drawn[(200, 100)]), (100, RED));
    assert_eq!((count(&drawn, BLUE), drawn[(130, 400)]), (8, BLUE));
    let [older, between, newer] = [100, 115, 130].map(|x| drawn[(x, 300)].0[2]);
    assert!(between == 0 && 0 < older && older < newer, "{older} {between} {newer}");
    assert_eq!(count(&game.render(3.0), Rgba([0, 0, 0, 255])), 960 * 540);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_shake_at_the_edge_of_the_bounds_goes_inward() {
    let game = Game::new(
        r#"game.background = "red"
        spawn { anchor = "top_left", size = { 2000, 540 }, color = "navy" }
        spawn { anchor = "top_left", size = { 50, 540 }, color = "blue", z = 1 }
        camera:track(spawn { visible = false }, { bounds = { 0, 0, 2000, 540 } }) camera:shake(40, 9)"#,
    );
    let pictures = [0.1, 0.2, 0.3].map(|seconds| game.render(seconds));
    assert!(pictures.iter().all(|picture| count(picture, RED) == 0));
    assert!(pictures.iter().any(|picture| count(picture, BLUE) < 45 * 540));
}
