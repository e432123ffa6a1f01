//! Tests of playing in the window while files are saved.

use image::RgbaImage;

use crate::rig::{BLUE, Game, RED, numbers};

const WALKER: &str = r##"
local hero = spawn { pos = { 100, 200 }, speed = SPEED, color = "#ff0000" }
local since
on("click", function(point)
  since = game.time
  print("click", point.x, point.y)
  if hero:move_to(point):wait() then print("arrived") end
end)
on("key", function(key) if key == "w" then print("walked", hero.x - 100, game.time - since) end end)
"##;

#[test]
#[ignore = "opens a window"]
fn the_hero_goes_to_a_click_and_after_an_edit_is_where_the_new_speed_puts_it() {
    let game = Game::new(&WALKER.replace("SPEED", "2"));
    let window = game.open();
    window.act("to 700 200 click 1");
    assert_eq!(numbers(&window.wait_for_print("click")), [700.0, 200.0]);

    window.reload("main.lua", || game.scene(&WALKER.replace("SPEED", "5")));
    let [pixels, seconds] = numbers(&window.ask("w", "walked"))[..] else { panic!() };
    assert!((pixels - 5.0 * seconds).abs() < 1e-6, "{pixels} px in {seconds} s");

    window.reload("main.lua", || game.scene(&WALKER.replace("SPEED", "5000")));
    let last = window.quit();
    assert_eq!(last[(700, 200)], RED);
    assert_ne!(last[(100, 200)], RED);
}

#[test]
#[ignore = "opens a window"]
fn a_resized_window_keeps_the_proportions_and_clicks_land_in_the_games_pixels() {
    let game = Game::new(&WALKER.replace("SPEED", "5000"));
    let window = game.open();
    // Half the size, with a bar of 65 px above and below.
    window.act("windowsize --sync WINDOW 480 400");
    window.act("to 240 20 click 1 to 300 165 click 1");
    window.wait_for_print("arrived");
    assert_eq!(
        window.printed("click").iter().map(|line| numbers(line)).collect::<Vec<_>>(),
        [[600.0, 200.0]]
    );
    let last = window.quit();
    assert_eq!((last.dimensions(), last[(300, 165)]), ((480, 400), RED));
    assert_eq!([64, 65, 334, 335].map(|y| last[(10, y)].0 == [0, 0, 0, 255]), [true, false, false, true]);
}

#[test]
#[ignore = "opens a window"]
fn escape_reaches_the_game_and_losing_the_focus_releases_keys() {
    let game = Game::new(r#"wait(function() return input.released "left" end) print("let go")"#);
    let window = game.open();
    window.ask("Escape", "key escape");
    window.act("keydown Left");
    window.wait_for_print("key left");
    window.act("windowunmap WINDOW");
    window.wait_for_print("let go");
    window.act("keyup Left");
}

#[test]
#[ignore = "opens a window"]
fn an_endless_loop_is_reported_and_the_window_stays_for_the_fix() {
    let game = Game::new(r#"on("click", function() while true do end end)"#);
    let window = game.open();
    window.reload("main.lua:1", || window.act("to 300 300 click 1"));
    let fixed = r##"on("click", function(point) spawn { pos = point, color = "#ff0000" } end)"##;
    window.reload("reloaded", || game.scene(fixed));
    window.wait_for_input();
    assert_eq!(window.quit()[(300, 300)], RED);
}

#[test]
#[ignore = "opens a window"]
fn a_repainted_image_shows_and_a_half_written_one_changes_nothing() {
    let game = Game::new(
        r#"for i, name in ipairs { "a.png", "b.png" } do spawn { sprite = name, pos = { 100 * i, 300 } } end"#,
    );
    let [red, blue] = [RED, BLUE].map(|color| RgbaImage::from_pixel(16, 16, color));
    game.paint("assets/a.png", &red);
    game.paint("assets/b.png", &red);
    let window = game.open();
    game.write("assets/b.png", &std::fs::read(game.path("assets/b.png")).unwrap()[..40]);
    window.reload("a.png", || game.paint("assets/a.png", &blue));
    let last = window.quit();
    assert_eq!([last[(100, 300)], last[(200, 300)]], [BLUE, RED]);
}

#[test]
#[ignore = "opens a window"]
fn a_take_of_dialogue_a_scene_change_and_two_edits_plays_back_without_diverging() {
    let first = r#"
local hero = spawn { name = "hero", pos = { 100, 200 }, speed = 300 }
event("click"):wait()
play(cutscene(function()
  hero:say("Which way?", { duration = 600 }):wait()
  print("asking")
  game.state.way = choose { "Left", "Right" }:wait()
end)):wait()
game.go "yard""#;
    let second = r#"
local hero = spawn { name = "hero", speed = SPEED }
print("way", game.state.way)
on("click", function(point) hero:move_to(point) end)
on("key", function(key)
  print("key " .. key, hero.x, hero.y)
  if key == "q" then game.quit() end
end)"#;
    let game = Game::new(first);
    let yard = |speed| game.write("scripts/scenes/yard.lua", second.replace("SPEED", speed));
    yard("10");
    let window = game.open();
    window.reload("main.lua", || game.scene(&first.replace("Which way?", "Where to?")));
    window.act("to 300 100 click 1");
    window.act("key space");
    window.wait_for_print("asking");
    window.act("key 2");
    assert_eq!(window.wait_for_print("way"), "2");
    window.act("to 500 300 click 1");
    window.reload("yard.lua", || yard("20"));
    window.quit();

    // `sim --take` fails at the first recorded hash that differs.
    let replayed = String::from_utf8(game.retake("sim --take .played.take").stdout).unwrap();
    assert_eq!(replayed.lines().last(), game.read(".out").lines().last());
}
