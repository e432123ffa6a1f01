//! Tests of how dialogue, fades, flashes and borders are drawn.

use image::{Rgba, RgbaImage};

use crate::rig::{BLUE, Game, RED};

const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

/// The leftmost and the rightmost column that is not black.
fn extent(picture: &RgbaImage) -> (u32, u32) {
    let columns = || picture.enumerate_pixels().filter(|(.., pixel)| **pixel != BLACK).map(|(x, ..)| x);
    (columns().min().unwrap(), columns().max().unwrap())
}

#[test]
#[ignore = "needs a graphics driver"]
fn bars_and_fades_cover_the_hud_but_not_the_games_own_dialogue() {
    for (fade, hud) in [("", RED), ("fade('black', 0)", BLACK), ("fade('black', 0, { hud = false })", RED)] {
        let game = Game::new(&format!(
            "local function strip(x, color) spawn {{ hud = true, x = x, size = {{ 20, 2000 }}, color = color }} end
            local dialogue = require 'retake.dialogue'
            dialogue.draw {{ line = function() strip(200, 'blue') end }}
            strip(100, 'red') {fade} play(function() dialogue.caption('Hm.'):wait() end)"
        ));
        let drawn = game.render(0.1);
        assert_eq!(
            [(100, 5), (100, 200), (200, 5), (200, 200)].map(|at| drawn[at]),
            [BLACK, hud, BLUE, BLUE],
            "{fade}"
        );
        assert_eq!(drawn[(300, 200)] == BLACK, !fade.is_empty());
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn letters_appear_where_they_will_stay() {
    for look in ["bubble", "box"] {
        let game = Game::new(&format!(
            "game.background = 'black' spawn({{ pos = {{ 480, 300 }}, alpha = 0 }}):say(('Some words of mine. '):rep(8),
              {{ duration = 99, style = {{ look = '{look}', letters = 10, background = 'black', color = 'white' }} }})"
        ));
        let pictures = [1.0, 7.0, 20.0].map(|seconds| game.render(seconds));
        for pair in pictures.windows(2) {
            assert!(pair[0].pixels().zip(pair[1].pixels()).all(|(early, late)| early[0] <= late[0]));
            assert!(pair[0] != pair[1]);
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_empty_line_shows_nothing() {
    let game = Game::new("game.background = 'black' spawn({ pos = { 480, 300 }, alpha = 0 }):say ' '");
    assert!(game.render(0.1).pixels().all(|pixel| *pixel == BLACK));
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_label_is_drawn_about_as_wide_as_it_is_measured() {
    let label = "game.background = 'black' local label = spawn { x = 20, y = 99, anchor = 'top_left', text = 'Minimum illumination', text_size = 60 }";
    let (_, drawn) = extent(&Game::new(label).render(0.0));
    let boxed =
        format!("{label} spawn {{ pos = label.pos, anchor = 'top_left', size = label:measure_text() }}");
    let (_, measured) = extent(&Game::new(&boxed).render(0.0));
    assert!(measured > 400 && (measured - 10..=measured).contains(&drawn), "{drawn} and {measured}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_flash_fills_a_sprites_outline_and_a_border_does_not_stretch() {
    let game = Game::new(
        "game.background = 'black' local e = spawn { sprite = 'ring.png', anchor = 'top_left', size = { 200, 100 } }
        e:set_border(2) wait(1) e:start_flash('blue', 1)",
    );
    let is_edge = |at: u32| !(2..6).contains(&at);
    game.paint(
        "assets/ring.png",
        &RgbaImage::from_fn(8, 8, |x, y| if is_edge(x) || is_edge(y) { RED } else { Rgba([0; 4]) }),
    );
    for (seconds, color) in [(0.5, RED), (1.5, BLUE), (2.5, RED)] {
        let drawn = game.render(seconds);
        assert_eq!(
            [(1, 50), (2, 50), (100, 97), (100, 98), (199, 99)].map(|at| drawn[at]),
            [color, BLACK, BLACK, color, color]
        );
    }
}
