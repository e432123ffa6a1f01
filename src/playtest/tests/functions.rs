//! Tests that an edit changes only the functions that were edited.

use serde_json::json;

use super::{Command, Rig};
use crate::playtest::comparison::have_same_hashes;

const SCENE: &str = "spawn { name = 'hero', behavior = require 'hero' }\nspawn { name = 'other', behavior = require 'hero', state = 'idle' }";
const HERO: &str = "local function swing(self) wait(1) self.struck = game.tick end
    return behavior { initial = 'attack', on = { poke = function(self) self.poked = 1 end },
      update = function(self) self.mood = 'calm' end,
      states = { attack = function(self) self.attacks = (self.attacks or 0) + 1 swing(self) return 'idle' end,
        idle = function(self) self.idles = (self.idles or 0) + 1 wait(99) end } }";

fn fight() -> Rig {
    let mut rig = Rig::new(&[("main", SCENE), ("hero", HERO)]);
    rig.play(30);
    rig
}

/// How often the hero has entered `attack`, and how often the other entity has entered `idle`.
fn starts(rig: &mut Rig) -> serde_json::Value {
    rig.enter("= { find('hero').attacks, find('other').idles }")
}

#[test]
fn a_comment_replays_nothing_and_the_past_has_the_new_lines() {
    let mut rig = fight();
    rig.play(100);
    let hash = rig.game().hash();
    let take = rig.recorded();
    rig.save("hero", &format!("-- one\n-- two\n{}", HERO.replace("swing", "strike")));
    rig.save("main", &format!("\n{SCENE}"));
    rig.assert_notice("only comments");
    assert_eq!((rig.tick(), rig.game().hash(), rig.replayed_from.len()), (130, hash, 0));
    assert!(have_same_hashes(&take, &rig.recorded()));
    for tick in [55, 10] {
        rig.seek(tick);
        assert_eq!(rig.enter("why hero")["tasks"][0]["line"], 3);
        assert_eq!(rig.playtest.old_code(), [""; 0]);
    }
}

#[test]
fn a_last_move_and_an_error_have_their_new_lines() {
    let main = "spawn { name = 'a' }:move_to { 9, 0 }\nwait(1) error 'no'";
    let mut rig = Rig::new(&[("main", main)]);
    rig.play(70);
    rig.save("main", &format!("\n\n{main}"));
    rig.play(2);
    assert_eq!(
        (rig.playtest.fault().unwrap().line, rig.enter("why a")["move"]["line"].clone()),
        (Some(4), json!(3))
    );
}

#[test]
fn a_comment_keeps_the_past_of_a_script_that_has_read_its_own_line() {
    let main = "every(0.1, function() game.state.said = select(2, pcall(function() error 'x' end)) end)";
    let mut rig = Rig::new(&[("main", main)]);
    rig.play(70);
    rig.save("main", &format!("\n{main}"));
    rig.play(10);
    assert_eq!(rig.enter("= game.state.said"), "scripts/main.lua:2: x");
    let take = rig.recorded();
    assert_eq!(rig.hash_of(&take, take.ticks()), rig.game().hash());
    rig.seek(69);
    assert_eq!(rig.enter("= game.state.said"), "scripts/main.lua:1: x");
}

#[test]
fn only_a_state_that_waits_inside_changed_code_starts_again() {
    let mut rig = fight();
    let hero = HERO.replace("'calm'", "'wild'").replace("poked = 1", "poked = 2");
    rig.save("hero", &hero);
    rig.enter("! find('hero'):emit 'poke'");
    rig.play(40);
    assert_eq!(
        rig.enter("= { find('hero').struck, find('hero').mood, find('hero').poked }"),
        json!([60, "wild", 2])
    );
    assert_eq!(starts(&mut rig), json!([1, 1]));

    let mut rig = fight();
    rig.save("hero", &HERO.replace("wait(1)", "wait(2)"));
    assert_eq!(starts(&mut rig), json!([2, 1]));
    assert!(!rig.has_notice_with("F5"));
}

#[test]
fn a_new_local_state_or_handler_restarts_no_state() {
    let mut rig = fight();
    let hero = HERO
        .replace("states = {", "states = { new = function() end,")
        .replace("on = {", "on = { tap = function(self) self.tapped = POWER end,");
    rig.save("hero", &format!("local POWER = 7 {hero}"));
    rig.enter("! find('hero'):emit 'tap'");
    rig.play(40);
    assert_eq!(rig.enter("= { find('hero').struck, find('hero').tapped }"), json!([60, 7]));
    assert_eq!(starts(&mut rig), json!([1, 1]));
}

#[test]
fn a_changed_function_is_in_instances_handlers_and_tables_that_hold_it() {
    let class = |step: &str| {
        format!(
            "local C, spare = {{}}, 1000 C.__index = C
            function C.new() return setmetatable({{ n = 0 }}, C) end
            function C:bump() self.n = self.n + {step} end
            function C.counter() local n = 0 return function() n = n + {step} return n end end
            return C"
        )
    };
    let main = "local C = require 'class' it, held, count = C.new(), { C.bump }, C.counter()
        on('key', function() it:bump() held[1](it) counted = count() end)";
    let mut rig = Rig::new(&[("main", main), ("class", &class("1"))]);
    rig.tap("a");
    for (step, result) in
        [("10", [22, 11]), ("math.max(100)", [222, 111]), ("spare", [2222, 1111]), ("1", [2224, 1112])]
    {
        rig.save("class", &class(step));
        rig.assert_notice("class.lua: now");
        rig.tap("a");
        assert_eq!(rig.enter("= { it.n, counted }"), json!(result), "{step}");
    }
}

#[test]
fn old_code_that_keeps_running_gets_a_notice() {
    let hero =
        |body: &str| format!("return behavior {{ on = {{ go = function(self)\nlocal n = 0 {body} end }} }}");
    for (old, new) in [
        ("while true do wait(1) end", "while true do wait(2) end"),
        ("self:on('a', function() self.x = 1 end)", "self:on('a', function() self.x = n end)"),
    ] {
        let main = "local hero = spawn { behavior = require 'hero' } wait() hero:emit 'go'";
        let mut rig = Rig::new(&[("main", main), ("hero", &hero(old))]);
        rig.play(5);
        rig.save("hero", &hero(new));
        rig.assert_notice("is still in use: F5");
    }
}

#[test]
fn a_scenes_edit_replays_only_from_the_first_run_of_a_changed_function() {
    let main = |[early, late, never]: [u32; 3]| {
        format!(
            "local a = spawn {{ name = 'a' }}
            after(2, function() a.x = {early} end) after(4, function() a.y = {late} end)
            on('key', function() a.x = {never} end) while true do wait(1) a.held = collectgarbage 'count' end"
        )
    };
    let mut rig = Rig::new(&[("main", &main([1, 1, 1]))]);
    rig.play(300);
    for (numbers, from) in [([1, 1, 2], 300), ([1, 2, 2], 200), ([2, 2, 2], 100)] {
        rig.save("main", &main(numbers));
        assert_eq!(rig.replayed_from.pop(), Some(from));
        let mut fresh = Rig::new(&[("main", &main(numbers))]);
        fresh.play(300);
        assert_eq!(rig.game().hash(), fresh.game().hash());
    }
    rig.seek(60);
    rig.tap("a");
    rig.assert_at("a", [2.0, 0.0]);
}

#[test]
fn a_behavior_that_fails_as_it_loads_leaves_the_old_one_running() {
    for fault in ["error 'no'", "require 'nothing'", "behavior { states = 5 }"] {
        let mut rig = fight();
        rig.save("hero", &format!("{fault} {HERO}"));
        assert_eq!((rig.playtest.problem().unwrap().line, rig.playtest.fault()), (Some(1), None));
        rig.play(40);
        assert_eq!(rig.enter("= find('hero').struck"), 60);
        rig.save("hero", &HERO.replace("'calm'", "'wild'"));
        assert_eq!(
            (rig.playtest.problem().cloned(), rig.enter("= find('hero').mood")),
            (None, json!("wild"))
        );
    }
}

fn sheet(milliseconds: u32) -> String {
    let frame =
        |x: u32| format!(r#"{{"frame": {{"x": {x}, "y": 0, "w": 2, "h": 2}}, "duration": {milliseconds}}}"#);
    let tag = r#"{"name": "swing", "from": 0, "to": 1, "direction": "forward"}"#;
    format!(
        r#"{{"frames": [{}, {}], "meta": {{"image": "a.png", "frameTags": [{tag}]}}}}"#,
        frame(0),
        frame(2)
    )
}

#[test]
fn a_sheets_timing_lands_at_the_loops_start() {
    let mut rig = Rig::new(&[("main", ""), ("assets/a.json", &sheet(500))]);
    image::RgbaImage::new(4, 2).save(rig.folder.path().join("assets/a.png")).unwrap();
    rig.save("main", "local a = spawn { sprite = 'a.json' } ends = {} while true do a:animate('swing'):wait() table.insert(ends, game.tick) end");
    rig.play(200);
    rig.execute(Command::Loop(Some((70, 200))));
    rig.seek(190);
    rig.save("assets/a.json", &sheet(250));
    rig.assert_notice("at the loop's start");
    assert_eq!(rig.enter("= ends"), json!([60, 90, 120, 150, 180]));
}

#[test]
fn an_undo_lands_where_its_edit_did_unless_something_new_has_been_played_since() {
    for (ticks_between, attacks) in [(0, 1), (5, 3)] {
        let mut rig = fight();
        rig.save("hero", &HERO.replace("wait(1)", "wait(2)"));
        rig.play(ticks_between);
        rig.save("hero", HERO);
        assert_eq!(starts(&mut rig), json!([attacks, 1]));
    }
}
