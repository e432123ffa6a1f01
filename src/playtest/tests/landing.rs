//! Tests of where each kind of saved file lands in the timeline.

use super::{Command, Rig};
use crate::script::Value;

fn walker(speed: u32) -> String {
    format!(
        "local hero = spawn {{ name = 'hero', speed = {speed} }}\non('click', function(point) hero:move_to(point) end)"
    )
}

#[test]
fn a_scene_edit_shows_the_same_moment_with_the_recorded_input() {
    let mut rig = Rig::new(&[("main", &walker(60))]);
    rig.click(900.0, 0.0);
    rig.play(119);
    rig.assert_at("hero", [120.0, 0.0]);
    rig.save("main", &walker(300));
    assert_eq!(rig.tick(), 121);
    rig.assert_at("hero", [600.0, 0.0]);
    rig.assert_notice("scripts/main.lua: at the scene's start");
}

#[test]
fn a_save_that_does_not_compile_changes_nothing() {
    let mut rig = Rig::new(&[("main", &walker(60))]);
    rig.click(900.0, 0.0);
    rig.save("main", "local x = 1\nlocal = 2");
    assert_eq!(rig.playtest.problem().map(|problem| problem.line), Some(Some(2)));
    rig.play(59);
    rig.assert_at("hero", [60.0, 0.0]);
    rig.save("main", &walker(60));
    assert_eq!(rig.playtest.problem(), None);
}

#[test]
fn an_error_pauses_a_tick_before_and_a_fix_returns_to_the_moment() {
    let mut rig = Rig::new(&[("main", &walker(60))]);
    rig.play(90);
    rig.click(900.0, 0.0);
    rig.play(59);
    rig.save("main", &format!("{}\nwait(1) error('no')", walker(60)));
    rig.play(10);
    assert_eq!((rig.tick(), rig.playtest.fault().unwrap().line), (59, Some(3)));
    rig.save("main", &walker(120));
    assert_eq!((rig.tick(), rig.playtest.problem()), (151, None));
    rig.assert_at("hero", [120.0, 0.0]);
}

#[test]
fn a_replay_that_leaves_the_scene_early_remembers_the_moment_to_return_to() {
    let mut rig = Rig::new(&[("main", &walker(60)), ("scenes/other", "")]);
    rig.play(100);
    rig.save("main", "wait(1) game.go 'other'");
    assert_eq!((rig.tick(), rig.game().scene()), (59, "main"));
    rig.save("main", &walker(30));
    assert_eq!((rig.tick(), rig.playtest.pacing.paused), (100, false));
}

#[test]
fn a_scene_that_fails_as_it_starts_goes_on_once_it_is_fixed() {
    let mut rig = Rig::new(&[("main", "require 'later'")]);
    assert!(rig.playtest.fault().is_some());
    rig.save("later", "spawn { name = 'a' }:move_to { 500, 0 }");
    rig.play(60);
    rig.assert_at("a", [100.0, 0.0]);
}

const CROWD: &str = "local guard = require 'guard'
    for n = 1, 100 do spawn { name = 'g' .. n, pos = { 0, n }, behavior = guard, hp = n == 2 and 9 or nil } end
    on('key', function(key) if key == 'n' then spawn { name = 'late', behavior = guard } else find('g1'):emit 'poke' end end)";

fn guard(state: &str, hp: u32) -> String {
    format!(
        "local way = require 'way'
        return behavior {{ defaults = {{ hp = {hp}, pokes = 0, speed = 60 }}, initial = '{state}',
          states = {{ {state} = function(self) self:move_by(way):wait() end }},
          on = {{ poke = function(self) self.pokes = self.pokes + 1 end }} }}"
    )
}

fn crowd() -> Rig {
    let mut rig = Rig::new(&[
        ("main", CROWD),
        ("guard", &guard("go", 3)),
        ("way", "return require 'deep'"),
        ("deep", "return vec(999, 0)"),
    ]);
    rig.play(60);
    rig
}

#[test]
fn a_value_two_requires_below_a_behavior_is_there_now_and_restarts_no_state() {
    let mut rig = crowd();
    rig.save("deep", "return vec(0, 999)");
    rig.assert_notice("scripts/deep.lua: now");
    rig.tap("n");
    rig.play(57);
    (1..=100).for_each(|n| rig.assert_at(&format!("g{n}"), [120.0, f64::from(n)]));
    rig.assert_at("late", [0.0, 58.0]);
}

#[test]
fn a_renamed_state_starts_the_initial_one_and_a_default_reaches_those_that_had_it() {
    let mut rig = crowd();
    rig.save("guard", &guard("march", 5));
    assert_eq!(rig.game().find("g1").unwrap().state(), Some("march"));
    assert_eq!([rig.field("g1", "hp"), rig.field("g2", "hp")], [Value::Number(5.0), Value::Number(9.0)]);
}

#[test]
fn after_a_hundred_saves_a_handler_fires_once_and_memory_does_not_grow() {
    let mut rig = crowd();
    let mut peaks = [0; 2];
    for save in 0..200 {
        rig.save("guard", &guard("go", save));
        peaks[save as usize / 100] = rig.game().lua_memory().max(peaks[save as usize / 100]);
    }
    rig.tap("p");
    assert_eq!(rig.field("g1", "pokes"), Value::Number(1.0));
    assert!(peaks[1] < peaks[0] * 5 / 4, "{peaks:?}");
}

#[test]
fn a_changed_start_gets_a_notice_and_the_key_replays_the_scene() {
    let start = |x: u32| format!("return behavior {{\nstart = function(self) self.x = {x} end }}");
    let mut rig = Rig::new(&[("main", "spawn { name = 'a', behavior = require 'b' }"), ("b", &start(1))]);
    rig.play(9);
    rig.save("b", &start(2));
    rig.assert_notice("F5");
    rig.assert_at("a", [1.0, 0.0]);
    rig.execute(Command::Replay);
    assert_eq!(rig.tick(), 10);
    rig.assert_at("a", [2.0, 0.0]);
    rig.execute(Command::Restart);
    assert_eq!(rig.tick(), 0);
}

#[test]
fn a_broken_behavior_pauses_and_its_fix_goes_on_from_there() {
    let mut rig = crowd();
    rig.save("guard", &guard("go", 3).replace("(way)", "('north')"));
    assert_eq!((rig.tick(), &rig.playtest.fault().unwrap().file[..]), (60, "scripts/guard.lua"));
    rig.save("guard", &guard("go", 3).replace("(way)", "(-way)"));
    rig.play(60);
    rig.assert_at("g1", [0.0, 1.0]);
}

#[test]
fn a_behavior_that_begins_to_spawn_as_it_loads_lands_at_the_scenes_start() {
    let mut rig = crowd();
    rig.save("guard", &format!("spawn {{ name = 'extra' }}:move_to {{ 999, 0 }}\n{}", guard("go", 3)));
    rig.assert_notice("at the scene's start");
    rig.assert_at("extra", [100.0, 0.0]);
}

const MAIN: &str = "local hero = spawn { name = 'hero', speed = 60 }
    on('click', function() hero.ordered = true end)
    wait(1) hero.picked = play(require 'talk', hero):wait()";

fn talk(body: &str) -> String {
    format!("return cutscene(function(hero) {body} end)")
}

#[test]
fn an_edit_to_a_playing_cutscene_lands_at_its_start() {
    let mut rig = Rig::new(&[("main", MAIN), ("talk", &talk("hero:move_to { 3600, 0 }:wait()"))]);
    rig.play(180);
    rig.save("talk", &talk("hero:move_to { 0, 3600 }:wait()"));
    assert_eq!(rig.tick(), 180);
    rig.assert_at("hero", [0.0, 120.0]);
}

#[test]
fn a_helper_of_a_cutscene_that_has_ended_waits_for_the_next_time() {
    let mut rig = Rig::new(&[
        ("main", MAIN),
        ("talk", &format!("local word = require 'word' {}", talk("return word"))),
        ("word", "return 1"),
    ]);
    rig.play(90);
    rig.save("word", "return 2");
    rig.assert_notice("the next time");
    assert_eq!((rig.tick(), rig.field("hero", "picked")), (91, Value::Number(1.0)));
}

#[test]
fn answers_stay_with_their_lines() {
    let lines = |first: &str, second: &str, options: &str| {
        talk(&format!(
            "{first} hero:say('{second}', {{ duration = 99 }}):wait() hero.said = game.tick hero.chose = choose {{ {options} }}:wait() wait(99)"
        ))
    };
    let mut rig = Rig::new(&[("main", MAIN), ("talk", &lines("wait(1)", "Well?", "'Yes', 'No'"))]);
    rig.play(149);
    rig.click(5.0, 5.0);
    rig.tap("2");
    rig.play(300);
    assert_eq!(rig.field("hero", "said"), Value::Number(150.0));
    rig.save(
        "talk",
        &lines("wait(1) hero:say('New.', { duration = 2 }):wait()", "Well?", "'Maybe', 'Yes', 'No'"),
    );
    assert_eq!(
        ["said", "chose", "ordered"].map(|name| rig.field("hero", name)),
        [Value::Number(270.0), Value::Number(3.0), Value::Nil]
    );
    rig.save(
        "talk",
        &lines("wait(1) hero:say('New.', { duration = 1 }):wait()", "So?", "'Maybe', 'Yes', 'Never'"),
    );
    assert_eq!(
        ["said", "chose"].map(|name| rig.field("hero", name)),
        [Value::Number(210.0), Value::Number(3.0)]
    );
}

#[test]
fn an_answer_that_matches_no_option_stops_the_replay_and_an_undo_continues_it() {
    let asks = |options: &str| {
        talk(&format!(
            "hero.chose = choose({{ {options} }}, {{ duration = 5, default = 1 }}):wait() wait(99)"
        ))
    };
    for options in ["'Fight', 'Bribe'", "'Flee', 'Fight', 'Bribe'", "'Fight', 'Hide', 'Bribe', 'Wait'"] {
        let mut rig = Rig::new(&[("main", MAIN), ("talk", &asks("'Fight', 'Talk', 'Bribe'"))]);
        rig.play(90);
        rig.tap("2");
        rig.play(408);
        rig.save("talk", &asks(options));
        rig.assert_notice("\"Talk\" fits no option");
        assert_eq!(
            (rig.span(), rig.field("hero", "chose"), rig.playtest.pacing.paused),
            ((60, 500), Value::Nil, true)
        );
        rig.save("talk", &asks("'Talk', 'Fight'"));
        assert_eq!((rig.tick(), rig.field("hero", "chose")), (500, Value::Number(1.0)));
    }
}

#[test]
fn an_answer_that_an_edit_has_made_too_late_is_back_after_an_undo() {
    let lines = |seconds: u32| {
        talk(&format!(
            "hero:say('A', {{ duration = {seconds} }}):wait() hero.said = game.tick hero:say('B', {{ duration = 99 }}):wait()"
        ))
    };
    let mut rig = Rig::new(&[("main", MAIN), ("talk", &lines(9))]);
    rig.play(199);
    rig.tap("space");
    for (seconds, tick) in [(1, 120.0), (9, 200.0)] {
        rig.save("talk", &lines(seconds));
        assert_eq!(rig.field("hero", "said"), Value::Number(tick));
    }
}

#[test]
fn a_skipped_cutscene_leaves_the_world_of_a_watched_one() {
    let body = "every(0.3, function() emit 'beat' end) task(function() hero:wander():wait() end)
        on('beat', function() spawn { pos = { math.random(99), 0 } } end) hero:say 'A line of some length.':wait() wait(20)";
    let hashes = [false, true].map(|skips| {
        let mut rig = Rig::new(&[("main", MAIN), ("talk", &talk(body))]);
        rig.play(70);
        if skips {
            rig.tap("escape");
            (0..100).for_each(|_| rig.playtest.frame(0.0));
            assert_eq!(rig.game().world().cutscenes.len(), 0, "no time passed, and the cutscene is over");
        }
        rig.play(1800 - rig.tick() as u32);
        rig.game().hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn skipping_a_cutscene_that_never_ends_does_not_block_frames() {
    let mut rig = Rig::new(&[("main", MAIN), ("talk", &talk("event('never'):wait()"))]);
    rig.play(70);
    rig.tap("escape");
    while rig.playtest.pacing.skipping {
        rig.playtest.frame(0.0);
    }
    assert_eq!(rig.game().world().cutscenes.len(), 1);
}

#[test]
fn a_map_and_a_path_land_at_the_scenes_start_once_they_are_valid() {
    let map = |x: u32| {
        format!(
            r#"<map version="1.10" orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8"><objectgroup name="o"><object id="1" name="door" x="{x}" y="2"/></objectgroup></map>"#
        )
    };
    let main = "load_map 'a.tmx' spawn { name = 'cart' }:follow(path.load 'way')";
    let mut rig = Rig::new(&[
        ("main", main),
        ("assets/a.tmx", &map(1)),
        ("assets/paths/way.json", r#"{"points": [[0, 0], [500, 0]]}"#),
    ]);
    rig.play(60);
    rig.save("assets/a.tmx", &map(7)[..150]);
    rig.assert_at("door", [1.0, 2.0]);
    rig.save("assets/a.tmx", &map(7));
    rig.assert_at("door", [7.0, 2.0]);
    rig.save("assets/paths/way.json", r#"{"points": [[0, 0], [0, 500]]}"#);
    rig.assert_at("cart", [0.0, 100.0]);
}

#[test]
fn new_pixels_land_now_and_a_new_size_at_the_scenes_start() {
    let mut rig = Rig::new(&[("main", "")]);
    let path = rig.folder.path().join("assets/a.png");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let paint = |side: u32, red: u8| {
        image::RgbaImage::from_pixel(side, side, [red, 0, 0, 255].into()).save(&path).unwrap()
    };
    let main = "local a = spawn { name = 'a', sprite = 'a.png' } a.x = a.size.x";
    for (side, red, landing_text) in
        [(4, 1, "start"), (4, 2, "a.png: now"), (6, 2, "a.png: at the scene's start")]
    {
        paint(side, red);
        rig.save("main", main);
        rig.assert_notice(landing_text);
        rig.assert_at("a", [side.into(), 0.0]);
    }
    assert_eq!(std::mem::take(&mut rig.playtest.disk.changed_media), ["assets/a.png"; 2]);
}

#[test]
fn a_new_rate_keeps_the_moment() {
    let mut rig = Rig::new(&[("main", &walker(60))]);
    rig.play(59);
    rig.click(900.0, 0.0);
    rig.play(59);
    rig.save("retake.toml", "rate = 30");
    assert_eq!(rig.tick(), 60);
    rig.assert_at("hero", [60.0, 0.0]);
}
