//! Tests of an exported game in its window.

use crate::rig::{Game, numbers};

const SCENE: &str = r#"
on("click", function(point) print("click", point.x, point.y) end)
on("key", function(key)
  if key == "s" then print("screen", game.fullscreen) end
  if key == "f" then game.fullscreen = true end
  if key == "x" then error "boom" end
end)"#;

#[test]
#[ignore = "opens a window"]
fn every_key_goes_to_the_game_except_alt_enter_which_is_recorded_as_full_screen() {
    let game = Game::new(SCENE);
    let mut window = game.open_export();
    window.act("key F1 F2 F5 F10 to 700 200 click 1");
    assert_eq!(numbers(&window.wait_for_print("click")), [700.0, 200.0]);
    assert_eq!(window.printed("key f"), ["1", "2", "5", "10"]);
    for (keys, is_on) in
        [("alt+Return", "true"), ("alt+Return", "false"), ("f", "true"), ("alt+Return", "false")]
    {
        window.act(&format!("key {keys}"));
        assert_eq!(window.ask("s", "screen"), is_on);
    }
    assert!(window.printed("key enter").is_empty());
    assert_eq!(window.end_with("q"), Some(0));
    assert!(!game.path(".retake").exists());
    assert_eq!(game.retake("sim --take .played.take").stdout, game.read(".out").as_bytes());
}

#[test]
#[ignore = "opens a window"]
fn after_an_error_the_window_stays_open_until_escape_and_a_take_is_written() {
    let game = Game::new(SCENE);
    let mut window = game.open_export();
    window.act("key x");
    let take = window.wait_until("the take", || {
        Some(game.read(".err").rsplit_once("replay this from ")?.1.trim().to_owned())
    });
    assert_eq!(window.end_with("Escape"), Some(1));
    let replayed = game.command(&format!("sim --take {take}")).output().unwrap();
    assert!(String::from_utf8_lossy(&replayed.stderr).contains("boom"));
}
