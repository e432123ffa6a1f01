//! `game.save` with `moment = true`.

use serde_json::{Value as Json, json};

use crate::scratch::{Playing, Scratch};

const TITLE: &str = "if game.saves()[1] then game.load 'now' end game.state.coins = 1 game.go 'yard'";
/// Dialogue, chance, bodies, music, and calls whose answers were other ones when it was first played.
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

fn launch(game: &Scratch) -> Playing {
    game.play(&["--console", "--paused", "--saves", "saves"])
}

fn world(playtest: &mut Playing) -> Json {
    json!([
        playtest.value("status")["hash"],
        playtest.value("= { game.tick, game.state, hero.before, hero.pos }")
    ])
}

/// A few seconds of presses, each let go again.
fn some_play(seed: &mut u64) -> String {
    let presses = (0..12).map(|_| {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let (key, ticks) =
            (["enter", "1", "2", "right", "left"][(*seed >> 33) as usize % 5], 1 + (*seed >> 50) % 30);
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
            first.tell(&format!("{}, press s, release s, advance 0.01", some_play(&mut seed)));
            let mut second = launch(&game);
            assert_eq!(world(&mut second), world(&mut first));
            let more = some_play(&mut seed);
            first.tell(&more);
            second.tell(&more);
            assert_eq!(world(&mut second), world(&mut first));
            assert!(!second.seen.contains(&"start".to_owned()));
            first = second;
        }
    }
}

#[test]
fn it_holds_edits_and_console_code_that_came_before_it() {
    let game = yard();
    let mut first = launch(&game);
    first.tell(
        "advance 0.1, press enter, advance 0.1, press 1, advance 0.1, press right, advance 0.3, ! hero.y = 9",
    );
    game.write("scripts/steered.lua", STEERED.replace("60", "600"));
    first.wait_for("reloaded");
    first.tell("advance 0.3, release right, press s, release s, advance 0.01");
    assert_eq!(world(&mut launch(&game)), world(&mut first));
}

#[test]
fn a_game_that_quits_as_it_saves_goes_on_and_lets_go_of_the_keys_that_were_down() {
    let game = yard();
    let mut first = launch(&game);
    first.tell("advance 0.1, press enter, advance 0.1, press 1, advance 0.1, press right, advance 0.5, press q, advance 1");
    assert_eq!(first.wait_for_exit(), Some(0));
    let mut second = launch(&game);
    second.tell("advance 0.2");
    assert_eq!(second.value("= { game.tick, hero.x // 1 }"), json!([61, 31.0]));
}

#[test]
fn it_loads_as_a_plain_save_once_a_file_the_rules_or_its_state_has_changed() {
    let edit_slot = |game: &Scratch, change: fn(&mut Json)| {
        let mut file: Json = serde_json::from_slice(&game.read("saves/now.json")).unwrap();
        change(&mut file);
        game.write("saves/now.json", format!("\u{feff}{file}\r\n"));
    };
    let changes: [(&dyn Fn(&Scratch), Json); 5] = [
        (&|game| edit_slot(game, |_| {}), json!([61, 1])),
        (&|game| edit_slot(game, |file| file["state"]["coins"] = json!(50)), json!([0, 50])),
        (&|game| edit_slot(game, |file| file["moment"]["rules"] = json!(4)), json!([0, 1])),
        (&|game| game.write("scripts/steered.lua", format!("{STEERED} -- faster?")), json!([0, 1])),
        (&|game| game.write("retake.toml", "rate = 30"), json!([0, 1])),
    ];
    for (change, expected) in changes {
        let game = yard();
        launch(&game).tell("advance 1, press s, advance 1");
        change(&game);
        assert_eq!(launch(&game).value("= { game.tick, game.state.coins }"), expected);
    }
}

#[test]
fn play_after_it_can_be_scrubbed_edited_and_replayed_without_the_slot() {
    let (game, mut seed) = (yard(), 9);
    launch(&game).tell(&format!("{}, press s, advance 0.01", some_play(&mut seed)));
    let mut playtest = launch(&game);
    let loaded = world(&mut playtest);
    playtest.tell(&some_play(&mut seed));
    let played = world(&mut playtest);
    playtest.tell("seek 0");
    assert_eq!(world(&mut playtest), loaded);
    playtest.tell("seek 99");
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
fn the_tracks_of_a_cutscene_after_it_are_in_the_timelines_seconds() {
    let game = Scratch::with_main(
        "game.load 'now' wait(5) game.save('now', { moment = true })
        wait(1) play(function() spawn():move_by({ 100, 0 }):wait() end)",
    );
    game.run("sim --seconds 5.5 --saves saves").assert_ok();
    let mut playtest = launch(&game);
    playtest.tell("advance 1.5");
    let beat = &playtest.value("beats")[0];
    assert_eq!(
        [&beat["from"], &beat["to"]].map(|time| (time.as_f64().unwrap() * 100.0).round()),
        [100.0, 200.0]
    );
}

#[test]
fn a_moment_with_damage_in_its_take_is_refused() {
    let game = Scratch::with_main("print(game.load 'now') wait(0.1) game.save('now', { moment = true })");
    game.run("sim --seconds 1 --saves saves").assert_ok();
    let file: Json = serde_json::from_slice(&game.read("saves/now.json")).unwrap();
    let take = file["moment"]["take"].as_str().unwrap();
    for damaged in [take[..take.len() - 12].to_owned(), format!("{}AAAA{}", &take[..20], &take[24..])] {
        game.write("saves/now.json", file.to_string().replace(take, &damaged));
        assert!(
            game.run("sim --seconds 0 --saves saves").assert_ok().out.contains("its moment cannot be read")
        );
    }
}
