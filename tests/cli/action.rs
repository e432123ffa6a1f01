//! Tests of pads, bindings, freezes and effects across scenes, takes, saved games and launches.

use crate::scratch::{Scratch, project};

/// Uses every part of a fight's state. `SPARKS` is the size of its effects.
const FIGHT: &str = r#"local effects = require "retake.effects"
    local roll = game.random "fight"
    local hero = spawn { name = "hero", sprite = "sword.json", vx = 40, hits = 0 }
    hero:get_slice("blade"):on("enter", function() hero.hits = hero.hits + 1 game.freeze(0.05) end)
    camera:track(hero, { lag = 0.2, lead = 0.3, dead_zone = 10 })
    effects.stream(hero, { rate = SPARKS }) effects.afterimage(hero)
    every(0.3, function()
      hero:set_time_scale(0.5 + roll()):animate("cut", { speed = 1.5 })
      spawn({ pos = hero.pos + vec(25, -5), size = 4 }):set_lifetime(0.5):start_freeze(roll())
      effects.burst { pos = hero, count = SPARKS }
      simulate.stick("left", { roll(), 0 }, { pad = 2 })
      hero.y = input.player(2).direction().x + math.random()
    end) "#;

fn fight(sparks: &str, rest: &str) -> Scratch {
    let game = Scratch::with_main(&format!("{}{rest}", FIGHT.replace("SPARKS", sparks)));
    game.copy(&project("tests/api/assets"), "assets");
    game
}

#[test]
fn a_fight_replays_restores_from_snapshots_and_ignores_the_size_of_its_effects() {
    let game = fight("10", "wait(4) print(hero.hits > 5)");
    let played = game.run("sim --seconds 6 --hash --record a.take").assert_ok().out;
    assert!(played.starts_with("true\n"), "{played}");
    assert_eq!(game.run("sim --hash --take a.take").assert_ok().out, played);
    assert_eq!(game.run("sim --seconds 6 --hash --sync-test").assert_ok().out, played);
    let tuned = fight("1200", "wait(4) print(hero.hits > 5)");
    assert_eq!(tuned.run("sim --seconds 6 --hash").assert_ok().out, played);
}

#[test]
fn a_moment_that_is_saved_in_a_freeze_goes_on_as_the_fight_did() {
    let game = fight(
        "10",
        "if game.saves()[1] then game.load 'a' end
        wait(1) game.freeze(0.3) hero:start_freeze(0.2) game.save('a', { moment = true })
        wait(2) print(hero.pos, hero.hits, camera.pos, game.tick) game.quit()",
    );
    let played = game.run("sim --saves saves").assert_ok().out;
    assert_eq!(played.lines().count(), 1);
    assert_eq!(game.run("sim --saves saves").assert_ok().out, played);
}

#[test]
fn pads_bindings_and_a_tween_of_the_music_carry_into_the_next_scene_and_its_take() {
    let game = Scratch::with_main(
        r#"local two, music = input.player(2), game.music "beep.wav"
        if not game.state.is_second then
          game.state.is_second = true
          two.bind("fire", "pad_west") simulate.press("pad_west", { pad = 2 }) simulate.stick("right", { 0, 1 }, { pad = 2 })
          tween(music, { volume = 0 }) wait(0.25) game.go "main"
        end
        wait(0.25) print(two.down "fire", two.aim(), ("%.3f"):format(music.volume))
        wait(1) print(music.volume) game.quit()"#,
    );
    game.copy(&project("tests/api/assets"), "assets");
    let expected = "true\tvec(0, 1)\t0.500\n0.0\n";
    assert_eq!(game.run("sim --record a.take").assert_ok().out, expected);
    assert_eq!(game.run("sim --take a.take").assert_ok().out, expected);
}

#[test]
fn bindings_last_from_launch_to_launch_until_they_are_restored() {
    let game = Scratch::with_main(
        r#"local keys = input.player(2).keys "jump" print(table.concat(keys, " "))
        input.player(2).bind("jump", keys[1] == "k" and { "numpad_0", "pad_east" } or nil) game.quit()"#,
    );
    game.write("retake.toml", "[players.2]\njump = \"k\"");
    let launches = [(); 3].map(|()| game.run("sim --saves saves").assert_ok().out);
    assert_eq!(launches, ["k\n", "numpad_0 pad_east\n", "k\n"]);
}

#[test]
fn a_wrong_table_of_players_names_its_line() {
    let game = Scratch::with_main("");
    game.write("retake.toml", "\n[players.5]\njump = \"k\"");
    game.run("check").assert_fails(1, &["retake.toml:2", "there is no player 5"]);
}

#[test]
fn check_warns_of_a_handler_for_keys_unless_a_script_sends_them() {
    let listener = "local hero = spawn { behavior = behavior { on = {\n key = print } } }";
    let warning = "main.lua:2: nothing sends \"key\"";
    assert!(Scratch::with_main(listener).run("check").assert_ok().err.contains(warning));
    let sender = format!("{listener} on('key', function(key) hero:emit('key', key) end)");
    assert!(!Scratch::with_main(&sender).run("check").assert_ok().err.contains(warning));
}
