//! Tests of the tools in the window.

use crate::rig::{Game, RED, numbers};

/// The timeline's bar in a window of 960 × 540.
const BAR_Y: u32 = 496;
const BAR_LEFT: u32 = 20;
const BAR_RIGHT: u32 = 940;

#[test]
#[ignore = "opens a window"]
fn the_tools_own_clicks_and_keys_reach_neither_the_game_nor_the_take() {
    let game =
        Game::new(r#"spawn { pos = { 400, 300 } } on("click", function(point) print("click", point.x) end)"#);
    let window = game.open();
    window.act("key F1 F4 F7 F9");
    window.act("to 800 270 click 1 key F1 F4 F7 F9");
    window.act("key F3 to 400 300 click 1 key F3");
    window.act("key F8 to 600 300 click 1 key a ctrl+z F8");
    window.act("to 111 300 click 1");
    window.wait_for_input();
    window.quit();
    let expected = "key home\nclick\t111.0\nkey home\nkey q\n";
    assert_eq!(game.read(".out"), expected);
    assert_eq!(String::from_utf8_lossy(&game.retake("sim --take .played.take").stdout), expected);
}

#[test]
#[ignore = "opens a window"]
fn dragging_a_paths_point_and_saving_sends_the_follower_along_the_new_path() {
    let game = Game::new(
        r##"spawn { pos = { 400, 100 }, speed = 2000, color = "#ff0000" }:follow(path.load "patrol")"##,
    );
    game.write("assets/paths/patrol.json", r#"{ "points": [[400, 100], [700, 100]] }"#);
    let window = game.open();
    // At this size, the picture is not scaled beside the panels.
    window.act("windowsize --sync WINDOW 1240 570 key F8");
    window.act("to 700 100 mousedown 1 to 720 200 to 750 350 mouseup 1");
    window.act("to 300 400 click 1");
    window.act("key ctrl+z");
    window.reload("patrol.json", || window.act("key ctrl+s"));
    assert!(game.read("assets/paths/patrol.json").contains("[400, 100],\n    [750, 350]\n"));
    window.act("key F8 windowsize --sync WINDOW 960 540");
    assert_eq!(window.quit()[(750, 350)], RED);
}

#[test]
#[ignore = "opens a window"]
fn dragging_the_timeline_goes_back_and_play_goes_on_from_there() {
    let game = Game::new(
        r#"on("key", function(key) if key == "t" then print("time", game.time) end end) wait(4) print("late")"#,
    );
    let window = game.open();
    window.wait_for_print("late");
    window.act("key F2");
    window.act(&format!("to {BAR_RIGHT} {BAR_Y} mousedown 1"));
    window.act(&format!("to {BAR_LEFT} {BAR_Y}"));
    window.act("mouseup 1");
    window.act("key F10");
    let time = numbers(&window.ask("t", "time"))[0];
    assert!(time < 3.0, "it is still at {time} s");
    window.wait_until("the same moment again", || (window.printed("late").len() == 2).then_some(()));
}

#[test]
#[ignore = "opens a window"]
fn a_shift_drag_loops_until_a_key_takes_over() {
    let game = Game::new(r#"wait(2) print("middle") wait(2) print("late")"#);
    let window = game.open();
    window.wait_for_print("late");
    window.act("key F10 F2");
    window.act(&format!("to {BAR_LEFT} {BAR_Y} keydown shift mousedown 1"));
    window.act(&format!("to {} {BAR_Y}", BAR_RIGHT * 2 / 3));
    window.act("mouseup 1 keyup shift");
    window.wait_until("two more rounds", || (window.printed("middle").len() >= 3).then_some(()));
    window.quit();
    assert!(game.read(".err").contains("the future that was left is in 0001.take"), "{}", game.read(".err"));
}

#[test]
#[ignore = "opens a window"]
fn a_clip_opens_its_line_and_dragging_its_end_rewrites_its_length() {
    let game = Game::new("wait(event 'click')\r\nplay(function() wait( 2 ) end) print 'over' -- 2");
    let script = game.read("scripts/main.lua");
    let window = game.open();
    window.act("to 100 100 click 1");
    window.wait_for_print("over");
    window.act("key F2");
    // The one clip lies from 86 to 832.
    window.act("to 400 468");
    window.act("click --repeat 2 --delay 80 1");
    assert!(window.wait_for_print("edit +2").ends_with("scripts/main.lua"));
    window.act("to 829 468 mousedown 1");
    window.act("to 700 468");
    window.act("to 456 468");
    window.act("mouseup 1");
    let holds = |text: &str| (game.read("scripts/main.lua") == text).then_some(());
    window.wait_until("the new length", || holds(&script.replace("( 2 )", "( 1 )")));
    window.act("key ctrl+z");
    window.wait_until("the old length", || holds(&script));
}
