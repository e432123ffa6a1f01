//! Tests of version 1 saved games.
//! The release with rules 6 wrote them, from the game in their fixture folder.

use crate::scratch::{Scratch, project};

fn game_with(slot: &str) -> Scratch {
    let game = Scratch::empty();
    game.copy(&project("tests/fixtures/saved-games-1"), ".");
    game.write(&format!("saves/{slot}.json"), game.read(&format!("slots/{slot}.json")));
    game
}

/// The hero passes 7 coins in the scene's 6 seconds, and had 3 of them at each save.
#[test]
fn each_released_save_loads_and_plays_on() {
    for (slot, coins, y) in [
        ("plain", 10, 0),
        ("moment", 7, 1),
        ("console", 7, 2),
        ("quit", 7, 1),
        ("quit-twice", 7, 1),
        ("faded", 7, 1),
    ] {
        let game = game_with(slot);
        game.write("scripts/scenes/credits.lua", "-- a patch");
        let result = game.run("sim --seconds 9 --saves saves").assert_ok();
        assert_eq!(
            (result.out, result.err),
            (format!("coins\t{coins}\ty\t{y}.0\n"), String::new()),
            "{slot}"
        );
    }
}

#[test]
fn a_moment_that_cannot_resume_after_a_patch_loads_as_a_plain_save_and_the_scene_is_told() {
    let game = game_with("moment");
    game.write(
        "scripts/scenes/yard.lua",
        "on('loaded', function(it) print(it.slot, it.moment, it.entered.coins, game.state.coins) end)",
    );
    assert_eq!(game.run("sim --saves saves").assert_ok().out, "moment\tfalse\t0\t3\n");
}

#[test]
fn a_take_of_version_2_that_loads_a_moment_plays_as_it_did() {
    let result = game_with("plain").run("sim --take loads-a-moment.take").assert_ok();
    assert_eq!((&result.out[..], &result.err[..]), ("coins\t7\ty\t2.0\n", ""));
}

#[test]
fn the_examples_released_take_which_saves_leaves_and_continues_still_wins() {
    let take = project("tests/fixtures/balloon-rules-6.take").display().to_string();
    let out = Scratch::with_main("");
    let trace = out.path("trace").display().to_string();
    let arguments = ["sim", "--take", &take, "--trace", &trace];
    let result = crate::scratch::retake(&project("examples/balloon"), &arguments).assert_ok();
    // The take has a curve, a pause and a crowd, and rules 7 changed the results of each.
    assert_eq!(
        result.err,
        "warning: the take diverged at 1.000 s (tick 60 of the scene \"main\"): its world differs\n  \
         help: it was recorded under rules 6, and this Retake has rules 7, so it plays on as well as it can.\n"
    );
    let trace = String::from_utf8(out.read("trace")).unwrap();
    assert_eq!(trace.lines().count(), 6559);
    assert!(trace.lines().last().unwrap().contains(r#""scene":"ending""#));
}
