//! Tests that a moment which is saved just before a quit or a scene change keeps playing when it is loaded.

use serde_json::json;

use crate::scratch::{PlaytestProcess, Scratch, project};

const TITLE: &str = "if game.state.has_played then print 'title' game.quit() end
    game.load 'now' game.state.has_played = true game.go 'yard'";

/// A game whose first launch has played this scene.
fn saved_in(scene: &str) -> Scratch {
    let game = Scratch::with_main(TITLE);
    game.write(
        "scripts/scenes/next.lua",
        "on('loaded', function(it) print('next', it.moment) end) print 'next'",
    );
    let save =
        "function save() game.save('now', { moment = true }) end after(5, function() print 'playing' end)";
    game.write("scripts/scenes/yard.lua", format!("{save}\n{scene}"));
    game.run("sim --seconds 3.5 --saves saves").assert_ok();
    game
}

fn launch(game: &Scratch) -> PlaytestProcess {
    game.play(&["--console", "--paused", "--saves", "saves"])
}

#[test]
fn the_exit_that_followed_the_save_does_not_happen_again() {
    for scene in [
        "wait(1) save() LEAVE",
        "wait(1) save() fade('black', 0.5):wait() LEAVE",
        "wait(1) fade('black', 0.5):wait() save() LEAVE",
        "wait(1) save() after(0.5, function() LEAVE end)",
        "on('save', save) on('go', function() wait(0.2) LEAVE end) wait(1) emit 'save' emit 'go'",
        "local saver = after(1, save) task(function() saver:wait() wait(0.1) LEAVE end)",
        "wait(1) game.pause(function() save() fade('black', 0.5):wait() LEAVE end)",
        "game.pause(function() wait(1) save() end):wait() LEAVE",
        "every(1, save) on('key', function() fade('black', 0.5):wait() LEAVE end) wait(1.8) simulate.press 'q'",
        "wait(1) play(function() save() wait(fade('black', 0.5), 1) LEAVE end)",
        "on('key', function() game.paused = true game.speed = 0 save() fade('black', 1):wait() LEAVE end)
        wait(1) simulate.press 'q'",
    ] {
        for leave in ["game.quit()", "game.go 'main'"] {
            let game = saved_in(&scene.replace("LEAVE", leave));
            let result = game.run("sim --seconds 7 --saves saves --sync-test --record a.take").assert_ok();
            assert_eq!(result.out, "playing\n", "{scene} {leave}");
            assert_eq!(game.run("sim --take a.take").assert_ok().out, "playing\n");
        }
    }
}

#[test]
fn other_exits_still_happen() {
    for (scene, printed) in [
        ("after(1, save) after(1, function() game.go 'main' end)", "title\n"),
        ("after(1, save) wait(2) game.quit()", ""),
        ("wait(1) save() wait(1) game.go 'next'", "next\n"),
        ("wait(1) save() game.go 'next'", "next\nnext\ttrue\n"),
        ("wait(1) save() wait(11) game.go 'main'", "playing\ntitle\n"),
        ("for _ = 1, 4 do wait(1) save() end game.quit()", ""),
    ] {
        assert_eq!(saved_in(scene).run("sim --seconds 20 --saves saves").assert_ok().out, printed, "{scene}");
    }
}

#[test]
fn an_autosave_loop_goes_on_saving_from_launch_to_launch() {
    let game = saved_in("for count = 1, 99 do wait(1) save() print(count) end");
    for printed in ["4\nplaying\n5\n", "6\n7\n"] {
        assert_eq!(game.run("sim --seconds 2.5 --saves saves").assert_ok().out, printed);
    }
}

#[test]
fn keys_during_the_fade_and_the_answer_to_a_line_do_not_let_a_loaded_game_quit() {
    for rest in ["fade('black', 2):wait()", "spawn():say('Saved.', { duration = false }):wait()"] {
        let game = saved_in(&format!("wait(1) save() {rest} game.quit() is_back = true"));
        let mut playtest = launch(&game);
        playtest.send_all("advance 0.5, press right, advance 12, press enter, advance 1");
        assert_eq!(playtest.value("= is_back"), true);
    }
}

#[test]
fn a_quit_that_the_player_asks_for_happens_at_once() {
    for scene in [
        "on('key', game.quit) wait(1) save()",
        "wait(1) save() event('key'):wait() game.quit()",
        "wait(1) save() choose { 'Quit', 'Stay' }:wait() fade('black', 0.2):wait() game.quit()",
        "wait(1) save() repeat wait() until input.down '1' game.quit()",
        "wait(1) save() every(0.1, function() if input.down '1' then game.quit() end end)",
    ] {
        let game = saved_in(scene);
        let mut playtest = launch(&game);
        playtest.send_all("advance 0.5, press 1");
        playtest.ask("advance 1");
        assert_eq!(playtest.wait_for_exit(), Some(0), "{scene}");
    }
}

#[test]
fn saving_and_quitting_repeatedly_leaves_the_world_as_it_was_saved() {
    let scene = "game.music('beep.wav', { volume = 0.5 })
        on('key', function()
          game.paused = true save() game.music(nil, { fade = 0.2 }) fade('black', 0.5):wait() game.quit()
        end)";
    let game = Scratch::with_main(TITLE);
    game.write("assets/beep.wav", std::fs::read(project("tests/api/assets/beep.wav")).unwrap());
    game.write(
        "scripts/scenes/yard.lua",
        format!("function save() game.save('now', {{ moment = true }}) end {scene}"),
    );
    let mut last = 0.0;
    for _ in 0..3 {
        let mut playtest = launch(&game);
        playtest.send_all("advance 2");
        let now = playtest.value("= game.time").as_f64().unwrap();
        assert!(now > last + 1.0);
        // Music that had restarted would have the volume 1.
        assert_eq!(playtest.value("= { game.paused, game.music('beep.wav').volume }"), json!([false, 0.5]));
        last = now;
        playtest.send_all("press q");
        playtest.ask("advance 1");
        assert_eq!(playtest.wait_for_exit(), Some(0));
    }
}

#[test]
fn the_example_saves_and_quits_and_continues_from_there() {
    let game = Scratch::empty();
    for folder in ["scripts", "assets"] {
        game.copy(&project("examples/balloon").join(folder), folder);
    }
    game.write("retake.toml", std::fs::read(project("examples/balloon/retake.toml")).unwrap());
    game.write("saves/game.json", r#"{"version":1,"scene":"market","state":{"has_arrived":true}}"#);
    let resume = "advance 0.1, press 1, release 1, advance 0.1";
    let mut first = launch(&game);
    first.send_all(&format!(
        "{resume}, press right, advance 1, release right, advance 0.5, press p, advance 0.1, press 6"
    ));
    let pos = first.value("= find('hero').pos");
    first.ask("advance 1");
    assert_eq!(first.wait_for_exit(), Some(0));
    let mut second = launch(&game);
    second.send_all(&format!("{resume}, advance 1"));
    assert_eq!(second.value("= { find('hero').pos, game.paused, find 'shade' }"), json!([pos, false]));
}
