//! Breakpoints, `log` and `count`, and how they combine with edits, scenes, cutscenes and saved moments.

use serde_json::json;

use super::{GUARD, MAIN, Rig, UTIL, guard_game};

#[test]
fn continue_and_reverse_visit_each_hit_and_then_the_timelines_ends() {
    let mut rig = guard_game(4.0);
    rig.enter("break scripts/util.lua:4");
    assert_eq!(
        rig.stops("reverse;reverse;reverse;reverse;reverse"),
        "util:4@180 util:4@120 util:4@60 null null"
    );
    assert_eq!(rig.span(), (0, 240));
    assert_eq!(rig.stops("continue;continue"), "util:4@60 util:4@120");
    assert_eq!(rig.enter("= { amount, target.hp, total, game.state.coins }"), json!([4, 8, 2, 1]));
    let frames = json!([
        { "file": "scripts/util.lua", "line": 4, "name": "hurt" },
        { "file": "scripts/main.lua", "line": 7, "name": null },
    ]);
    assert_eq!(rig.enter("stack"), frames);
    assert_eq!(rig.stops("continue;continue;continue"), "util:4@180 null null");
    assert_eq!(rig.span(), (240, 240));
    assert_eq!(rig.enter("stack"), json!([]));
}

#[test]
fn a_condition_sees_the_locals_and_a_stop_names_its_entity() {
    let mut rig = guard_game(4.0);
    rig.enter("break scripts/guard.lua:4 if self.age == 99");
    assert_eq!(
        rig.enter("reverse"),
        json!({ "time": 100.0 / 60.0, "file": "scripts/guard.lua", "line": 4, "entity": "guard" })
    );
    rig.enter("break off");
    rig.enter("break scripts/main.lua:2");
    assert_eq!(
        rig.enter("reverse"),
        json!({ "time": 0.0, "file": "scripts/main.lua", "line": 2, "entity": null })
    );
}

#[test]
fn looking_changes_nothing_even_if_the_expressions_have_side_effects() {
    let mut rig = guard_game(4.0);
    let (take, hash) = (rig.playtest.history.full_take(), rig.game().hash());
    let vandal = "(function() game.state.coins = math.random(9) spawn() game.save('slot') return true end)()";
    for line in [
        "break scripts/util.lua:4 if V",
        "reverse",
        "= V",
        "next",
        "log scripts/main.lua:8 V",
        "when V",
        "back",
        "seek 4",
    ] {
        rig.enter(&line.replace('V', vandal));
    }
    assert_eq!(rig.game().hash(), hash);
    let events = |take: &crate::take::Take| take.scenes[0].events.len();
    assert_eq!(events(&rig.playtest.history.full_take()), events(&take));
    let recorded = rig.recorded();
    assert_eq!(rig.hash_of(&recorded, 240), hash);
    assert_eq!(rig.takes().len(), 1);
}

#[test]
fn play_pauses_at_a_hit_while_seek_and_advance_pass_over_it() {
    let mut rig = guard_game(0.5);
    rig.enter("break scripts/util.lua:4 if amount > 2");
    rig.enter("break scripts/util.lua:5 if amount > 2");
    rig.play_until_paused(500);
    assert_eq!((rig.current_stop().unwrap(), rig.span()), ("util:4@120".into(), (120, 120)));
    rig.play_until_paused(500);
    assert_eq!(rig.current_stop().unwrap(), "util:5@120");
    rig.enter("advance 2");
    assert_eq!((rig.current_stop(), rig.span()), (None, (240, 240)));
    rig.enter("seek 2.5");
    rig.play_until_paused(500);
    assert_eq!((rig.current_stop().unwrap(), rig.span()), ("util:4@180".into(), (180, 240)));
}

#[test]
fn log_gives_each_run_of_a_line_in_the_whole_timeline_and_leaves_the_playhead() {
    let mut rig = guard_game(4.0);
    rig.enter("seek 1.5");
    let expected =
        json!([{ "time": 1.0, "value": 20 }, { "time": 2.0, "value": 32 }, { "time": 3.0, "value": 24 }]);
    assert_eq!(rig.enter("log scripts/util.lua:4 target.hp * amount"), expected);
    assert_eq!(rig.enter("log scripts/guard.lua:4 dt").as_array().unwrap().len(), 240);
    assert!(rig.enter("log scripts/util.lua:4 nobody.x")[0]["error"].as_str().unwrap().contains("nobody"));
    assert_eq!(rig.span(), (90, 240));
}

#[test]
fn wrong_commands_say_what_to_give() {
    let mut rig = guard_game(1.5);
    assert!(rig.refusal("break scripts/utl.lua:4").contains("did you mean \"scripts/util.lua\"?"));
    assert!(rig.refusal("break ../secret.lua:1").contains("has no script"));
    assert!(rig.refusal("break scripts/util.lua:99").contains("no code at line 99"));
    assert!(rig.refusal("break scripts/util.lua:4 if a ==").contains("near <eof>"));
    assert!(rig.refusal("break scripts/util.lua").contains("expected break FILE:LINE"));
    assert!(rig.refusal("when nobody.x").contains("nobody"));
    rig.enter("break scripts/util.lua:4 if nobody.x");
    assert_eq!(rig.stops("reverse"), "null");
    rig.assert_notice("counts as false where it fails");
}

#[test]
fn breakpoints_follow_their_lines_also_into_the_past_of_an_edit() {
    let mut rig = guard_game(1.5);
    rig.enter("break scripts/util.lua:5");
    rig.save("util", &format!("-- one\n-- two\n{UTIL}"));
    assert_eq!(rig.stops("reverse"), "util:7@60");
    rig.enter("seek 1.5");
    rig.save("util", &UTIL.replace("  target.hp =", "  amount = amount * 10\n  target.hp ="));
    rig.enter("advance 1");
    assert_eq!(rig.stops("reverse"), "util:6@120");
    assert_eq!(rig.enter("= amount"), 40);
    assert_eq!(rig.stops("reverse"), "util:6@60");
    assert_eq!(rig.enter("= amount"), 2);
}

#[test]
fn an_edit_at_a_stop_shows_the_same_line_with_the_change_in_it() {
    let mut rig = guard_game(4.0);
    rig.enter("break scripts/util.lua:5 if total == 2");
    assert_eq!(rig.stops("reverse"), "util:5@120");
    rig.save("util", &UTIL.replace("  target.hp =", "  amount = amount + 1\n  target.hp ="));
    assert_eq!(rig.enter("= target.hp"), 3);
    assert_eq!((rig.current_stop().unwrap(), rig.span()), ("util:6@120".into(), (120, 240)));
    rig.save("main", &MAIN.replace("hp = 10", "hp = 100"));
    assert_eq!(rig.enter("= target.hp"), 93);
    rig.save("guard", &format!("\n{GUARD}"));
    assert_eq!(rig.stops("out"), "main:8@120");
    rig.enter("seek 4");
    let take = rig.recorded();
    assert_eq!(rig.hash_of(&take, 240), rig.game().hash());
}

#[test]
fn hits_are_found_across_scenes_and_in_a_skipped_cutscene() {
    let main = "local note = require 'note'\nnote('main')\nwait(1)\nnote('leaving')\ngame.go('brief')";
    let last = "local note = require 'note'\nlocal scene = play(function()\n  wait(5)\n  note('cutscene')\nend)\nwait(0.5)\nscene:skip()";
    let mut rig = Rig::new(&[
        ("main", main),
        ("note", "return function(text)\n  return text\nend"),
        ("scenes/brief", "require 'note'('brief')\ngame.go('last')"),
        ("scenes/last", last),
    ]);
    rig.enter("advance 8");
    rig.enter("break scripts/note.lua:2");
    let visit = |rig: &mut Rig, command: &str| {
        let texts = std::iter::from_fn(|| (!rig.enter(command).is_null()).then(|| rig.enter("= text")));
        texts.take(9).collect::<serde_json::Value>()
    };
    assert_eq!(visit(&mut rig, "reverse"), json!(["cutscene", "brief", "leaving", "main"]));
    assert_eq!(visit(&mut rig, "continue"), json!(["main", "leaving", "brief", "cutscene"]));
    rig.enter("seek 0");
    let played = (0..4).map(|_| {
        rig.play_until_paused(1000);
        rig.enter("= text")
    });
    assert_eq!(played.collect::<serde_json::Value>(), json!(["main", "leaving", "brief", "cutscene"]));
}

#[test]
fn the_replay_that_loads_a_saved_moment_has_no_hits() {
    let main = "local count = 0
every(0.25, function()
  count = count + 1
end)
on('key', function(key)
  if key == 's' then game.save('slot', { moment = true }) else game.load('slot') end
end)";
    let mut rig = Rig::new(&[("main", main)]);
    rig.play(35);
    rig.tap("s");
    rig.play(15);
    rig.tap("l");
    rig.play(15);
    let counts = rig.enter("log scripts/main.lua:3 count");
    assert_eq!(counts.as_array().unwrap().iter().map(|it| &it["value"]).collect::<Vec<_>>(), [0, 1, 2, 2]);
}

#[test]
fn count_lists_the_living_by_the_line_that_spawned_them_and_follows_edits() {
    let main =
        "spawn { name = 'hero' }\nlocal gone = spawn()\ngone:remove()\nevery(0.25, function() spawn() end)";
    let mut rig = Rig::new(&[("main", main)]);
    rig.enter("advance 1");
    rig.save("main", &format!("-- a comment\n{main}"));
    rig.enter("advance 1");
    let expected = json!([
        { "file": "scripts/main.lua", "line": 5, "count": 8 },
        { "file": "scripts/main.lua", "line": 2, "count": 1 },
    ]);
    assert_eq!(rig.enter("count"), expected);
}
