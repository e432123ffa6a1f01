//! Tests that a saved moment survives a patch to its game.

use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use serde_json::json;

use crate::scratch::{PlaytestProcess, Scratch, project};

const TITLE: &str = "game.load 'now' game.state.coins = 0 game.go 'yard'";
const LAUNCH: &str = "sim --seconds 3 --saves saves";
const COMMON: &str = "on('loaded', function(it) loaded = it end)
    on('key', function(key)
      if key == 's' then game.save('now', { moment = true }) elseif key == 'n' then game.go 'next' end
    end)";
/// Lines of a scene. Each `#` is a number that a patch may change.
const PARTS: [&str; 9] = [
    "spawn { pos = { #, 9 }, speed = # }:wander { every = 0.3 }",
    "spawn { behavior = require 'steered', speed = # }",
    "every(# / 40, function() game.state.coins = game.state.coins + math.random(#) end)",
    "spawn { pos = { 0, -# }, gravity = 900 } spawn { pos = { 0, 50 }, size = { 99, 9 }, solid = true }",
    "after(# / 20, function() play(cutscene(function() spawn():say('Take #.'):wait() game.state.item = 1 end, { keys = 's' })) end)",
    "task(function() game.state.picked = choose { 'A #', 'B' }:wait() end)",
    "tween(spawn(), { x = # }, { duration = 3 })",
    "after(99, function() spawn { x = # } end)",
    "-- a remark, number #",
];

fn launch(game: &Scratch) -> PlaytestProcess {
    game.play(&["--console", "--paused", "--saves", "saves"])
}

struct RandomGame {
    random: Xoshiro256StarStar,
    folder: Scratch,
    /// The scene's lines, each with its number.
    lines: Vec<(&'static str, usize)>,
}

impl RandomGame {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u64() as usize % limit
    }

    fn add_line(&mut self) {
        let line = (PARTS[self.below(PARTS.len())], 10 + self.below(90));
        let index = self.below(self.lines.len() + 1);
        self.lines.insert(index, line);
    }

    fn write(&self, edition: u32, speed: u32) {
        let lines: Vec<_> =
            self.lines.iter().map(|(line, number)| line.replace('#', &number.to_string())).collect();
        self.folder
            .write("scripts/scenes/yard.lua", format!("edition = {edition} {COMMON}\n{}", lines.join("\n")));
        self.folder.write("scripts/scenes/next.lua", format!("edition = {edition}"));
        let update = format!("self.vx = input.direction().x * {speed}");
        self.folder.write(
            "scripts/steered.lua",
            format!("return behavior {{ update = function(self) {update} end }}"),
        );
    }

    fn patch(&mut self) {
        let index = self.below(self.lines.len());
        let kind = self.below(7);
        match kind {
            0 | 1 => self.lines[index].1 += 7,
            2 => drop(self.lines.remove(index)),
            3 => self.add_line(),
            4 => self.lines.insert(index, ("after(0.01, error)", 0)),
            _ => {}
        }
        self.write(2, if kind == 5 { 90 } else { 60 });
    }

    fn some_play(&mut self) -> String {
        let presses = (0..1 + self.below(6)).map(|_| {
            let key = ["enter", "1", "right", "left"][self.below(4)];
            let ticks = 1 + self.below(60);
            format!("press {key}, advance {}, release {key}", ticks as f64 / 60.0)
        });
        presses.collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn a_random_game_goes_on_from_its_tick_after_a_random_patch_and_its_next_scene_is_the_patched_one() {
    let seeds = std::env::var("RETAKE_SEEDS").map_or(40, |count| count.parse().unwrap());
    let mut editions = [0; 2];
    for seed in 0..seeds {
        let random = Xoshiro256StarStar::seed_from_u64(seed);
        let mut game = RandomGame { random, folder: Scratch::with_main(TITLE), lines: Vec::new() };
        (0..5).for_each(|_| game.add_line());
        game.write(1, 60);
        let world = |playtest: &mut PlaytestProcess| {
            json!([playtest.value("status")["hash"], playtest.value("= { game.tick, game.state }")])
        };
        let mut first = launch(&game.folder);
        first.send_all(&format!("{}, press s, release s, advance 0.01", game.some_play()));
        let saved = world(&mut first);
        let more = game.some_play();
        first.send_all(&more);
        let later = world(&mut first);
        drop(first);

        game.patch();
        let mut second = launch(&game.folder);
        assert_eq!(world(&mut second), saved, "seed {seed}");
        second.send_all(&more);
        assert_eq!(second.value("= loaded"), json!({ "slot": "now", "moment": true }), "seed {seed}");
        let edition = second.value("= edition").as_u64().unwrap() as usize;
        assert!(edition == 2 || world(&mut second) == later, "seed {seed}");
        editions[edition - 1] += 1;
        second.send_all("! game.go 'next', advance 0.1");
        assert_eq!(second.value("= { game.scene, edition }"), json!(["next", 2]), "seed {seed}");
        let status = second.value("status");
        let replay = ["sim", "--hash", "--take", status["take"].as_str().unwrap()];
        let replayed = crate::scratch::retake(&game.folder.path(""), &replay).assert_ok();
        assert_eq!(replayed.out.trim(), status["hash"], "seed {seed}");
    }
    assert!(editions.iter().all(|count| *count >= seeds / 8), "both kinds of patch occur: {editions:?}");
}

/// A game that saves a moment after one second, and runs the code `scene` after two.
fn saved_in(scene: &str) -> Scratch {
    let game = Scratch::with_main(TITLE);
    game.write("scripts/scenes/yard.lua", yard(0, scene));
    game
}

fn yard(x: u32, rest: &str) -> String {
    format!(
        "spawn {{ x = {x} }} after(1, function() game.save('now', {{ moment = true }}) end) wait(2) {rest}"
    )
}

#[test]
fn a_patch_applies_at_once_if_it_changes_nothing_up_to_the_save() {
    let game = saved_in("print 'old'");
    game.run("sim --seconds 1.5 --saves saves").assert_ok();
    for (x, printed) in [(0, "new\n"), (5, "old\n")] {
        game.write("scripts/scenes/yard.lua", yard(x, "print 'new'"));
        assert_eq!(game.run(LAUNCH).assert_ok().out, printed);
    }
}

#[test]
fn scenes_that_a_patch_has_removed_are_played_and_saved_on_the_moments_files() {
    let game = saved_in("game.go 'cellar'");
    game.write("scripts/scenes/cellar.lua", "game.save 'now' print(require 'name') wait(2.5) game.go 'next'");
    game.write("scripts/name.lua", "return 'old'");
    game.run("sim --seconds 1.5 --saves saves").assert_ok();
    std::fs::remove_dir_all(game.path("scripts/scenes")).unwrap();
    game.write("scripts/scenes/next.lua", "print(require 'name')");
    game.write("scripts/name.lua", "return 'new'");
    assert_eq!([LAUNCH; 2].map(|launch| game.run(launch).assert_ok().out), ["old\n", "old\nnew\n"]);
}

#[test]
fn an_error_in_a_moments_own_files_loads_the_moment_again_with_the_patch() {
    let game = saved_in("spawn { sprite = 'dot.png' }");
    game.write("assets/dot.png", std::fs::read(project("tests/api/assets/dot.png")).unwrap());
    game.run("sim --seconds 1.5 --saves saves").assert_ok();
    std::fs::remove_dir_all(game.path("assets")).unwrap();
    game.write("scripts/scenes/yard.lua", yard(5, "print 'patched'"));
    let result = game.run(&format!("{LAUNCH} --record a.take")).assert_fails(0, &["loaded again", "dot.png"]);
    assert_eq!([result.out, game.run("sim --take a.take").assert_ok().out], ["patched\n"; 2]);
}

#[test]
fn another_players_moment_backs_up_the_slots_that_it_erases_or_replaces() {
    let theirs = saved_in("game.erase 'a' for _ = 1, 3 do game.save 'b' end");
    theirs.run("sim --seconds 1.5 --saves saves").assert_ok();
    let game = Scratch::with_main("game.save 'a' game.save 'b' game.load 'now'");
    game.run(LAUNCH).assert_ok();
    game.write("saves/now.json", theirs.read("saves/now.json"));
    game.run(LAUNCH).assert_ok();
    assert_eq!(game.list("saves"), ["a.erased-1", "b.json", "b.replaced-1", "now.json"]);
}

#[test]
fn an_author_who_edits_a_scene_that_runs_on_old_files_sees_the_edit() {
    let game = saved_in("");
    game.run("sim --seconds 1.5 --saves saves").assert_ok();
    game.write("scripts/scenes/yard.lua", format!("spawn {{ name = 'prop', x = 1 }} {}", yard(0, "")));
    let mut playtest = launch(&game);
    playtest.send_all("advance 0.5");
    assert_eq!(playtest.value("= { game.tick, find 'prop' }"), json!([90]));
    playtest.send_all("replay");
    assert_eq!(playtest.value("= { game.tick, find('prop').x }"), json!([90, 1.0]));
    game.write("scripts/scenes/yard.lua", format!("spawn {{ name = 'prop', x = 2 }} {}", yard(0, "")));
    playtest.wait_for("reloaded scripts");
    assert_eq!(playtest.value("= { game.tick, find('prop').x }"), json!([90, 2.0]));
}
