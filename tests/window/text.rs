//! Tests of how markup, other scripts and emoji are drawn.

use image::{Rgba, RgbaImage};

use crate::rig::{Game, RED};

fn with_font(font: &str, scene: &str) -> Game {
    let game = Game::new(&format!("game.background = 'black' {scene}"));
    game.write("assets/a.ttf", std::fs::read(format!("/usr/share/fonts/truetype/{font}")).unwrap());
    game
}

fn columns(picture: &RgbaImage, is_wanted: impl Fn(Rgba<u8>) -> bool) -> Vec<u32> {
    picture.enumerate_pixels().filter(|(.., pixel)| is_wanted(**pixel)).map(|(x, ..)| x).collect()
}

#[test]
#[ignore = "needs a graphics driver"]
fn hebrew_appears_from_the_right_and_keeps_the_order_of_digits() {
    let game = with_font(
        "noto/NotoSansHebrew-Regular.ttf",
        "require('retake.dialogue').caption('[color=red]שלום[/color] [color=lime]1[/color]2[color=blue]0[/color]',
            { duration = 9, style = { font = 'a.ttf', text_size = 60, letters = 2 } })",
    );
    let span = |picture: &RgbaImage, color: [u8; 4]| {
        let found = columns(picture, |pixel| pixel.0 == color);
        (*found.iter().min().unwrap(), *found.iter().max().unwrap())
    };
    let whole = game.render(5.0);
    let [word, one, zero] = [RED.0, [0, 255, 0, 255], [0, 0, 255, 255]].map(|color| span(&whole, color));
    assert!(one.1 < zero.0 && zero.1 < word.0, "{one:?} {zero:?} {word:?}");
    let first_letter = span(&game.render(0.6), RED.0);
    assert!(first_letter.1 == word.1 && first_letter.0 > word.0, "{first_letter:?} {word:?}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_emoji_keeps_its_colours() {
    let game = with_font(
        "noto/NotoColorEmoji.ttf",
        "spawn { pos = { 99, 99 }, text = '🍎', text_size = 60, font = 'a.ttf', color = 'blue' }",
    );
    assert!(columns(&game.render(0.0), |Rgba([red, _, blue, _])| red > 200 && blue < 100).len() > 500);
}

#[test]
#[ignore = "needs a graphics driver"]
fn only_the_bold_letters_have_more_ink() {
    let ink = |text: &str| {
        let scene = format!(
            "require('retake.dialogue').caption('[color=red]{text}', {{ style = {{ text_size = 40 }} }})"
        );
        columns(&Game::new(&scene).render(0.5), |pixel| pixel == RED).len()
    };
    let inks = ["Halt Halt", "[b]Halt[/b] Halt", "Halt [b]Halt", "[b]Halt Halt"].map(ink);
    let [plain, first, second, both] = inks;
    assert!([first, second].iter().all(|half| *half > plain * 11 / 10 && both > half * 11 / 10), "{inks:?}");
}
