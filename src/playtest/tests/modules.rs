//! Tests that a reloaded module keeps what the game has stored in it, and gets the values that the author has
//! changed.

use serde_json::json;

use super::Rig;

const SCENE: &str = "spawn { name = 'hero', behavior = require 'hero' }";
const HERO: &str = "M = require 'module' return behavior {}";

/// Runs the code `play` on a module, edits the module's text, and then returns the value of `expression`.
#[track_caller]
fn merged(module: &str, play: &str, [old, new]: [&str; 2], expression: &str) -> serde_json::Value {
    assert!(module.contains(old));
    let mut rig = Rig::new(&[("main", SCENE), ("hero", HERO), ("module", module)]);
    rig.enter(&format!("! {play}"));
    rig.play(5);
    rig.save("module", &module.replace(old, new));
    rig.assert_notice("module.lua: now");
    assert!(!rig.has_notice_with("F5"));
    let take = rig.recorded();
    assert_eq!(rig.hash_of(&take, take.ticks()), rig.game().hash());
    rig.enter(&format!("= {expression}"))
}

#[test]
fn fields_are_kept_changed_added_and_removed_at_any_depth() {
    let module = "return { points = 0, step = 1, gone = 1, deep = { seen = {}, limit = 3 } }";
    let play = "M.points, M.own, M.step, M.deep.seen.a, held = 50, 'x', 9, true, M.deep";
    let edit = [
        "step = 1, gone = 1, deep = { seen = {}, limit = 3",
        "step = 2, new = 1, deep = { seen = {}, limit = 4",
    ];
    let expected = json!({ "deep": { "limit": 4, "seen": { "a": true } }, "new": 1, "own": "x", "points": 50, "step": 2 });
    assert_eq!(merged(module, play, edit, "{ M, held == M.deep }"), json!([expected, true]));
}

#[test]
fn locals_are_kept_and_changed_also_when_they_are_renamed_or_moved() {
    let module =
        "local count = 0 local step = 1 return { add = function() count = count + step return count end }";
    for edit in [
        ["step = 1", "step = 10"],
        ["local count = 0 local step = 1", "local step = 10 local extra = 4 local count = 0"],
        [
            "count = 0 local step = 1 return { add = function() count = count + step return count",
            "n = 0 local step = 10 return { add = function() n = n + step return n",
        ],
    ] {
        assert_eq!(merged(module, "M.add() M.add()", edit, "M.add()"), 12, "{edit:?}");
    }
}

#[test]
fn a_new_function_shares_the_live_locals_and_tables() {
    let module = "local M, n, list = {}, 0, {} M.list = list function M.add() n = n + 1 end return M";
    let edit = ["return M", "function M.get() return n, #list, M.own end return M"];
    assert_eq!(
        merged(module, "M.add() M.list[1], M.own = 1, 7", edit, "{ M.add() or 0, M.get() }"),
        json!([0, 2, 1, 7])
    );
}

#[test]
fn globals_and_writes_to_other_tables_are_merged_and_not_repeated() {
    let module =
        "Score = Score or {} Score.points, Score.step = 0, 1 game.state.loads = (game.state.loads or 0) + 1
        List = List or {} table.insert(List, {}) return {}";
    let result = merged(
        module,
        "Score.points = 5",
        ["0, 1", "0, 2"],
        "{ Score.points, Score.step, game.state.loads, #List }",
    );
    assert_eq!(result, json!([5, 2, 1, 1]));
}

#[test]
fn a_pointer_that_the_game_has_moved_does_not_get_the_edit_of_its_first_target() {
    let module = "local one, two = { name = 'one', speed = 1 }, { name = 'two', speed = 2 } return { current = one, all = { one, two } }";
    let result = merged(
        module,
        "M.current = M.all[2]",
        ["speed = 1", "speed = 5"],
        "{ M.current.speed, M.all[1].speed }",
    );
    assert_eq!(result, json!([2, 5]));
}

#[test]
fn a_list_keeps_the_items_that_the_game_has_added_or_removed() {
    let module = "return { 'a', 'b', 'c' }";
    let add = "table.insert(M, 'own')";
    let pop = "table.remove(M, 1)";
    assert_eq!(merged(module, add, ["'c'", "'c', 'd'"], "M"), json!(["a", "b", "c", "d", "own"]));
    assert_eq!(merged(module, add, ["'b', ", ""], "M"), json!(["a", "c", "own"]));
    assert_eq!(merged(module, pop, ["'b'", "'B'"], "M"), json!(["B", "c"]));
    assert_eq!(merged(module, pop, ["'a'", "'A'"], "M"), json!(["b", "c"]));
    let waves = "return { { n = 1 }, { n = 2 }, { n = 3 } }";
    assert_eq!(merged(waves, pop, ["n = 2", "n = 20"], "M"), json!([{ "n": 20 }, { "n": 3 }]));
}

#[test]
fn random_values_paths_and_coroutines_are_not_mistaken_for_changes() {
    let module = "return { seed = math.random(1e9), way = path.circle(5), at = vec(1, 2), step = 1,
        next = coroutine.wrap(function() for n = 1, 9 do coroutine.yield(n) end end) }";
    let play = "M.seed, M.way, M.at = 1, 2, 3 M.next()";
    assert_eq!(
        merged(module, play, ["step = 1", "step = 2"], "{ M.seed, M.way, M.at, M.next(), M.step }"),
        json!([1, 2, 3, 2, 2])
    );
}

#[test]
fn a_value_reaches_the_files_and_the_defaults_that_were_computed_from_it() {
    let hero = "local tuning = require 'tuning' local double, ticks = tuning.speed * 2, 0
        return behavior { defaults = { speed = tuning.speed, stats = tuning.stats },
          update = function(self) ticks = ticks + 1 self.double, self.ticks = double, ticks end }";
    let tuning = |number: u32| format!("return {{ speed = {number}, stats = {{ hp = {number} }} }}");
    let mut rig = Rig::new(&[("main", SCENE), ("hero", hero), ("tuning", &tuning(1))]);
    rig.play(9);
    rig.save("tuning", &tuning(5));
    let result =
        rig.enter("= (function(it) return { it.speed, it.stats.hp, it.double, it.ticks } end)(find 'hero')");
    assert_eq!(result, json!([5.0, 5, 10, 10]));
}

#[test]
fn only_a_value_that_start_has_read_gets_a_notice() {
    let tuning = "return { gravity = 1, dust = 'red' }";
    let hero = "local tuning, HP = require 'tuning', 3
        return behavior { start = function(self) self.hp, self.gravity = HP, tuning.gravity end, update = function(self) self.dust = tuning.dust end }";
    for (file, text, has_notice) in [
        ("tuning", tuning.replace("red", "tan"), false),
        ("tuning", tuning.replace('1', "2"), true),
        ("hero", hero.replace('3', "4"), true),
    ] {
        let mut rig = Rig::new(&[("main", SCENE), ("hero", hero), ("tuning", tuning)]);
        rig.play(5);
        rig.save(file, &text);
        assert_eq!(rig.has_notice_with("F5"), has_notice, "{text}");
    }
}

#[test]
fn a_module_replays_the_scene_only_if_the_scenes_setup_has_used_what_changed() {
    let level = "local COUNT = 2 return { interval = 1, dust = 'red', { x = 1 }, build = function() for _ = 1, COUNT do spawn {} end end }";
    let main = "local level = require 'level' level.build() spawn(level[1]) every(level.interval, function() dust = level.dust end)";
    for (old, new, landing_text) in [
        ("red", "tan", "now"),
        ("interval = 1", "interval = 2", "at the scene's start"),
        ("x = 1", "x = 2", "at the scene's start"),
        ("COUNT = 2", "COUNT = 3", "at the scene's start"),
        ("spawn {}", "spawn { y = 1 }", "at the scene's start"),
    ] {
        let mut rig = Rig::new(&[("main", main), ("level", level)]);
        rig.play(70);
        rig.save("level", &level.replace(old, new));
        rig.assert_notice(&format!("level.lua: {landing_text}"));
    }
}

#[test]
fn a_module_that_is_moved_renamed_or_split_keeps_its_values() {
    let module = "local stats = { points = 0, step = 1 } return { stats = stats }";
    for change in ["moved", "renamed", "split"] {
        let mut rig = Rig::new(&[("main", SCENE), ("hero", HERO), ("module", module)]);
        rig.enter("! M.stats.points = 5");
        rig.play(5);
        let (file, text) = match change {
            "moved" => ("module/init", module),
            "renamed" => ("score", module),
            _ => ("stats", "return { points = 0, step = 1 }"),
        };
        if change != "split" {
            std::fs::remove_file(rig.folder.path().join("scripts/module.lua")).unwrap();
        }
        rig.save(file, text);
        match change {
            "renamed" => rig.save("hero", &HERO.replace("module", "score")),
            "split" => rig.save("module", "local stats = require 'stats' return { stats = stats }"),
            _ => {}
        }
        rig.save(file, &text.replace("step = 1", "step = 2"));
        assert_eq!(rig.enter("= M.stats"), json!({ "points": 5, "step": 2 }), "{change}");
        let take = rig.recorded();
        assert_eq!(rig.hash_of(&take, take.ticks()), rig.game().hash());
    }
}

#[test]
fn a_new_file_is_there_when_the_scene_comes_to_require_it() {
    let mut rig = Rig::new(&[("main", "")]);
    rig.play(30);
    rig.save("new", "return 7");
    rig.save("main", "spawn { name = 'a', x = require 'new' }");
    rig.assert_at("a", [7.0, 0.0]);
    assert!(!rig.has_notice_with("error"));
}
