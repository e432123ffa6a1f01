//! Tests of `game.save` with `moment = true`.

use serde_json::{Value as Json, json};

use crate::scratch::{PlaytestProcess, Scratch};

const TITLE: &str = "if game.saves()[1] then game.load 'now' end game.state.coins = 1 game.go 'yard'";
/// A scene with dialogue, random numbers and bodies, and with saved-game calls whose results differ on a
/// later launch.
const YARD: &str = "print 'start'
    local before = { #game.saves(), (game.load 'none'), (game.erase '..') }
    hero = spawn { name = 'hero', behavior = require 'steered' }
    for _ = 1, 5 do spawn { behavior = behavior(function(self) self:wander { every = 0.2 } wait(1) end) } end
    on('key', function(key)
      if key == 's' then game.save('now', { moment = true }) end
      if key == 'q' then game.save('now', { moment = true }) game.quit() end
    end)
    hero.before = before
    while true do
      play(cutscene(function()
        hero:say('Well?', { duration = false }):wait()
        game.state.coins = game.state.coins + choose({ 'One', 'Two' }):wait() + math.random(99)
      end, { keys = { 's', 'q' } })):wait()
      wait(1)
    end";
const STEERED: &str = "return behavior { update = function(self) self.vx = input.direction().x * 60 end }";

fn yard() -> Scratch {
    let game = Scratch::with_main(TITLE);
    game.write("scripts/scenes/yard.lua", YARD);
    game.write("scripts/steered.lua", STEERED);
    game
}

fn launch(game: &Scratch) -> PlaytestProcess {
    game.play(&["--console", "--paused", "--saves", "saves"])
}

fn world(playtest: &mut PlaytestProcess) -> Json {
    json!([
        playtest.value("status")["hash"],
        playtest.value("= { game.tick, game.state, hero.before, hero.pos }")
    ])
}

/// Console commands for a few seconds of random key presses and releases.
fn some_play(seed: &mut u64) -> String {
    let presses = (0..12).map(|_| {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let key = ["enter", "1", "2", "right", "left"][(*seed >> 33) as usize % 5];
        let ticks = 1 + (*seed >> 50) % 30;
        format!("press {key}, advance {}, release {key}, advance 0.05", ticks as f64 / 60.0)
    });
    presses.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_loaded_moment_goes_on_as_the_game_did_however_often_it_is_saved_again() {
    for mut seed in 0..4 {
        let game = yard();
        let mut first = launch(&game);
        for _ in 0..3 {
            first.send_all(&format!("{}, press s, release s, advance 0.01", some_play(&mut seed)));
            let mut second = launch(&game);
            assert_eq!(world(&mut second), world(&mut first));
            let more = some_play(&mut seed);
            first.send_all(&more);
            second.send_all(&more);
            assert_eq!(world(&mut second), world(&mut first));
            assert!(!second.seen.contains(&"start".to_owned()));
            first = second;
        }
    }
}

#[test]
fn a_moment_holds_earlier_edits_and_console_code() {
    let game = yard();
    let mut first = launch(&game);
    first.send_all(
        "advance 0.1, press enter, advance 0.1, press 1, advance 0.1, press right, advance 0.3, ! hero.y = 9",
    );
    game.write("scripts/steered.lua", STEERED.replace("60", "600"));
    first.wait_for("reloaded");
    first.send_all("advance 0.3, release right, press s, release s, advance 0.01");
    assert_eq!(world(&mut launch(&game)), world(&mut first));
}

#[test]
fn a_game_that_quits_as_it_saves_resumes_and_releases_the_keys_that_were_down() {
    let game = yard();
    let mut first = launch(&game);
    first.send_all("advance 0.1, press enter, advance 0.1, press 1, advance 0.1, press right, advance 0.5, press q, advance 1");
    assert_eq!(first.wait_for_exit(), Some(0));
    let mut second = launch(&game);
    second.send_all("advance 0.2");
    assert_eq!(second.value("= { game.tick, hero.x // 1 }"), json!([61, 31.0]));
}

#[test]
fn a_moment_survives_a_text_editor_and_loads_as_a_plain_save_only_if_its_state_was_changed() {
    for (coins, expected) in [(1, json!([61, 1])), (50, json!([0, 50]))] {
        let game = yard();
        launch(&game).send_all("advance 1, press s, advance 1");
        let mut file: Json = serde_json::from_slice(&game.read("saves/now.json")).unwrap();
        file["state"]["coins"] = json!(coins);
        game.write("saves/now.json", format!("\u{feff}{file}\r\n"));
        assert_eq!(launch(&game).value("= { game.tick, game.state.coins }"), expected);
    }
}

#[test]
fn play_after_a_loaded_moment_can_be_scrubbed_edited_and_replayed_without_the_slot() {
    let game = yard();
    let mut seed = 9;
    launch(&game).send_all(&format!("{}, press s, advance 0.01", some_play(&mut seed)));
    let mut playtest = launch(&game);
    let loaded = world(&mut playtest);
    playtest.send_all(&some_play(&mut seed));
    let played = world(&mut playtest);
    playtest.send_all("seek 0");
    assert_eq!(world(&mut playtest), loaded);
    playtest.send_all("seek 99");
    assert_eq!(world(&mut playtest), played);

    game.write("scripts/scenes/yard.lua", format!("edited = true {YARD}"));
    playtest.wait_for("reloaded");
    assert_eq!((playtest.value("= edited"), world(&mut playtest)), (json!(true), played.clone()));
    let take =
        playtest.value("status")["take"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap().to_owned();
    std::fs::remove_dir_all(game.path("saves")).unwrap();
    let replayed = game.run(&format!("sim --take .retake/{take} --hash --sync-test")).assert_ok();
    assert_eq!(replayed.out.trim(), played[0]);
}

#[test]
fn the_tracks_of_a_cutscene_after_a_loaded_moment_are_in_the_timelines_seconds() {
    let game = Scratch::with_main(
        "game.load 'now' wait(5) game.save('now', { moment = true })
        wait(1) play(function() spawn():move_by({ 100, 0 }):wait() end)",
    );
    game.run("sim --seconds 5.5 --saves saves").assert_ok();
    let mut playtest = launch(&game);
    playtest.send_all("advance 1.5");
    let beat = &playtest.value("beats")[0];
    assert_eq!(
        [&beat["from"], &beat["to"]].map(|time| (time.as_f64().unwrap() * 100.0).round()),
        [100.0, 200.0]
    );
}

#[test]
fn a_slot_whose_moment_alone_is_damaged_loads_plainly_and_is_kept() {
    let game = Scratch::with_main(
        "on('loaded', function(it) print(it.slot, it.moment, it.entered, game.state.coins) end)
        if not game.state.coins then game.load 'now' end
        game.state.coins = 3 wait(0.1) game.save('now', { moment = true })",
    );
    game.run("sim --seconds 1 --saves saves").assert_ok();
    let text = String::from_utf8(game.read("saves/now.json")).unwrap();
    let (before, after) = text.split_at(text.len() - 60);
    let garbled = |bytes: &[u8]| [before.as_bytes(), bytes, &after.as_bytes()[4..]].concat();
    for (number, damaged) in (1..).zip([before.into(), garbled(b"AAAA"), garbled(b"\0\xff\"\n")]) {
        game.write("saves/now.json", &damaged);
        assert_eq!(game.run("sim --seconds 1 --saves saves").assert_ok().out, "now\tfalse\tnil\t3\n");
        assert_eq!(game.read(&format!("saves/now.replaced-{number}")), damaged);
    }
}

/// Runs a scene that saves a moment, and returns what the scene prints in the next launch, which loads that
/// moment.
fn printed_after_loading(scene: &str) -> String {
    let game =
        Scratch::with_main("if game.state.left then print 'left' else game.load 'now' game.go 'yard' end");
    game.write(
        "scripts/scenes/yard.lua",
        format!("function save() game.save('now', {{ moment = true }}) end\n{scene}"),
    );
    game.run("sim --seconds 1.5 --saves saves").assert_ok();
    game.run("sim --seconds 0.5 --saves saves").assert_ok().out
}

#[test]
fn later_calls_in_a_moments_last_tick_still_fail_where_they_must_and_change_no_slot() {
    let scene = "wait(1) save() local _, why = game.load 'none' game.save 'b'
        if #game.saves() == 2 then game.erase 'b' end wait(0.1) print(why, #game.saves())";
    assert_eq!(printed_after_loading(scene), "there is no saved game \"none\"\t1\n");
}

#[test]
fn lists_of_slots_in_a_moments_past_are_restored_and_only_their_changes_are_stored() {
    let scene = "local seen = {} game.state.junk = {} for i = 1, 2000 do game.state.junk[i] = math.random() end game.save 'big'
        game.state.junk = nil
        for step = 1, 50 do
          game.state.step = step game.save(step % 3) game.erase((step + 1) % 3)
          seen[step] = #game.saves() .. game.saves()[1].state.step wait()
        end
        save() wait(0.1) print(seen[1], seen[2], seen[50])";
    assert_eq!(printed_after_loading(scene), "21\t31\t349\n");
    let game =
        Scratch::with_main(&format!("function save() game.save('now', {{ moment = true }}) end {scene}"));
    game.run("sim --seconds 1 --saves saves").assert_ok();
    assert!(game.read("saves/now.json").len() < game.read("saves/big.json").len());
}

#[test]
fn keys_that_are_down_as_a_moment_loads_stay_down_and_are_not_pressed_again() {
    let game = Scratch::with_main(
        "hero = spawn { behavior = require 'steered' }
        on('key', function(key) if key == 's' then game.save('now', { moment = true }) elseif key == 'l' then game.load 'now' end end)",
    );
    game.write("scripts/steered.lua", STEERED);
    let mut playtest = launch(&game);
    playtest.send_all(
        "press s, release s, advance 0.1, press right, advance 0.5, press l, advance 0.01, advance 1",
    );
    assert_eq!(playtest.value("= { game.tick, math.floor(hero.x + 0.5) }"), json!([61, 60]));
}

#[test]
fn a_moments_scene_keeps_its_rate_and_the_next_scene_has_the_new_rate() {
    let game = yard();
    launch(&game).send_all("advance 1, press s, advance 1");
    let mut playtest = launch(&game);
    playtest.send_all("advance 1");
    game.write("retake.toml", "rate = 25");
    playtest.wait_for("reloaded");
    for mut playtest in [playtest, launch(&game)] {
        playtest.send_all("seek 0, advance 1");
        assert_eq!(playtest.value("= game.tick"), 121);
        playtest.send_all("! wait() game.go 'yard', advance 0.1");
        assert_eq!(playtest.value("= game.dt"), 0.04);
    }
}

#[test]
fn a_moment_does_not_grow_with_a_large_state_that_is_listed_after_each_save() {
    let size = |listing: &str| {
        let game = Scratch::with_main(&format!(
            "for n = 1, 5000 do game.state['flag' .. n] = math.random(1e6) end
            every(1, function() game.state['flag' .. math.random(5000)] = 0 game.save('a', {{ moment = true }}) {listing} end)"
        ));
        game.run("sim --seconds 30 --saves saves").assert_ok();
        game.read("saves/a.json").len()
    };
    assert!(size("game.saves()") < 2 * size(""));
}
