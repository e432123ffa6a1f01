//! Tests of a cutscene's clips, and of the console's `why` command.

use serde_json::{Value as Json, json};

use super::{Command, Rig};

const MAIN: &str = "hero = spawn { name = 'hero', speed = 100 } guard = spawn { name = 'guard', speed = 50 }
    wait(1) play(require 'meeting') game.state.is_over = true";
const MEETING: &str = "return cutscene(function()
    guard:move_by { 0, 50 }
    hero:move_to({ 200, 0 }):wait()
    hero:say('Halt', { duration = 1.5 }):wait()
    game.state.answer = choose({ 'Stay', 'Go' }):wait()
    if game.state.answer == 2 then hero:move_to({ 0, 0 }):wait() end
    camera:move_by({ 5, 5 }, { duration = 0.5 }):wait()
    fade('#000000', 2):wait()
end)";

fn meeting() -> Rig {
    let mut rig = Rig::new(&[("main", MAIN), ("meeting", MEETING)]);
    rig.enter("advance 1.5");
    rig
}

fn kinds(beats: &Json) -> Vec<&str> {
    beats.as_array().unwrap().iter().map(|beat| beat["kind"].as_str().unwrap()).collect()
}

fn prompt(rig: &Rig) -> u32 {
    rig.playtest.tracks.latest().unwrap().clips.iter().find_map(|clip| clip.question.as_ref()).unwrap().prompt
}

#[test]
fn beats_hold_what_is_still_to_come_and_leave_the_playtest_as_it_was() {
    let mut rig = meeting();
    let before = (rig.game().hash(), rig.span());
    let beats = rig.enter("beats");
    assert_eq!(kinds(&beats), ["move_by", "move_to", "say", "choose", "move_by", "fade"]);
    let file = "scripts/meeting.lua";
    assert_eq!(
        beats[0],
        json!({ "actor": "guard", "kind": "move_by", "from": 1.0, "to": 2.0, "file": file, "line": 2 })
    );
    assert_eq!(
        beats[2],
        json!({ "actor": "hero", "kind": "say", "from": 3.0, "to": 4.5, "file": file, "line": 4 })
    );
    assert_eq!((&beats[4]["actor"], &beats[5]["actor"]), (&json!("camera"), &Json::Null));
    assert_eq!((rig.game().hash(), rig.span()), before);
}

#[test]
fn beats_are_the_same_before_and_after_they_are_played_and_follow_an_edit() {
    let mut rig = meeting();
    let forecast = rig.enter("beats");
    rig.execute(Command::SeekOrPlay(900));
    assert_eq!(rig.enter("= game.state"), json!({ "answer": 1, "is_over": true }));
    assert_eq!(rig.enter("beats"), forecast);
    let take = rig.recorded();
    assert_eq!(rig.hash_of(&take, 900), rig.game().hash());

    rig.seek(90);
    rig.save("meeting", &MEETING.replace("200, 0", "100, 0"));
    assert_eq!(rig.enter("beats")[2]["from"], 2.0);
}

#[test]
fn a_pick_answers_a_choice_that_is_to_come_and_branches_at_one_that_is_past() {
    let mut rig = meeting();
    rig.enter("beats");
    let prompt = prompt(&rig);
    rig.execute(Command::Pick { prompt, option: 2 });
    assert_eq!((kinds(&rig.enter("beats"))[4], rig.span().1), ("move_to", 90));
    rig.execute(Command::SeekOrPlay(900));
    assert_eq!(rig.enter("= game.state.answer"), 2);

    rig.enter("beats");
    rig.execute(Command::Pick { prompt, option: 1 });
    assert_eq!(rig.enter("= game.state.answer"), 1);
    assert_eq!(kinds(&rig.enter("beats"))[4], "move_by");
    let take = rig.recorded();
    assert_eq!(rig.hash_of(&take, rig.span().0), rig.game().hash());
}

#[test]
fn a_cutscene_that_fails_or_never_ends_has_the_beats_up_to_there() {
    for (end, fails) in [("error 'lost'", true), ("wait(function() return false end)", false)] {
        let mut rig = Rig::new(&[("main", &format!("play(function() fade('#000000', 1):wait() {end} end)"))]);
        assert_eq!(kinds(&rig.enter("beats")), ["fade"]);
        assert_eq!(rig.playtest.tracks.latest().unwrap().problem.is_some(), fails);
        assert!(rig.game().fault().is_none());
    }
    assert_eq!(Rig::new(&[("main", "fade('#000000', 1)")]).enter("beats"), json!([]));
}

#[test]
fn a_cutscene_of_thousands_of_clips_has_them_all() {
    let main = "play(function() for actor = 1, 30 do local it = spawn()
        task(function() for _ = 1, 100 do it:move_by({ 1, 0 }, { duration = 0.1 }):wait() end end) end wait(11) end)";
    assert_eq!(kinds(&Rig::new(&[("main", main)]).enter("beats")).len(), 3000);
}

#[test]
fn why_gives_the_failed_move_and_every_task_that_waits_on_the_entity() {
    let main = "for _, y in ipairs { -1015, 1015 } do spawn { pos = { 100, y }, size = { 20, 2000 }, solid = true } end
        walk_area { { -200, -200 }, { 400, -200 }, { 400, 200 }, { -200, 200 } }
        local courier = spawn { name = 'courier', radius = 16, behavior = behavior { initial = 'deliver', states = { deliver = function(self)
          while true do self:walk_to({ 300, 0 }):wait()
            wait(5) end end } } }
        task(function() wait(100) end)
        courier:say('Stuck', { duration = 50 }):wait()";
    let mut rig = Rig::new(&[("main", main)]);
    rig.enter("advance 4");
    let why = rig.enter("why courier");
    let file = "scripts/main.lua";
    assert_eq!(why["state"], "deliver");
    assert_eq!(
        why["move"],
        json!({ "kind": "walk_to", "target": [300.0, 0.0], "reason": "blocked", "file": file, "line": 4 })
    );
    let tasks = why["tasks"].as_array().unwrap();
    assert_eq!(tasks.len(), 2, "{tasks:?}");
    assert!(tasks.contains(&json!({ "waits_for": "say", "file": file, "line": 7 })));
    assert!(tasks.contains(&json!({ "waits_for": "time", "file": file, "line": 5 })));

    rig.seek(1);
    rig.seek(240);
    assert_eq!(rig.enter("why courier"), why);
    assert_eq!(rig.enter("why camera"), json!({ "state": null, "move": null, "tasks": [] }));
    assert!(rig.playtest.execute_line("why curier").starts_with("error"));
}

#[test]
fn a_clip_from_a_helper_has_the_cutscenes_line_and_a_conversation_stops_where_it_repeats() {
    let mut rig = Rig::new(&[
        ("talk", "return function(text) spawn():say(text):wait() end"),
        (
            "main",
            "local talk = require 'talk' play(function() while true do\ntalk 'Well?'\nchoose({ 'Again' }):wait() end end)",
        ),
    ]);
    let beats = rig.enter("beats");
    assert_eq!((&beats[0]["file"], &beats[0]["line"]), (&json!("scripts/main.lua"), &json!(2)));
    assert_eq!(kinds(&beats), ["say", "choose", "say", "choose"]);
}

#[test]
fn a_loop_follows_its_clip_through_an_edit() {
    let mut rig = meeting();
    rig.enter("beats");
    rig.execute(Command::LoopClip(2));
    assert_eq!(rig.playtest.pacing.loop_range, Some(180..270));
    rig.save("meeting", &MEETING.replace("200, 0", "100, 0").replace("1.5", "3"));
    rig.enter("beats");
    assert_eq!(rig.playtest.pacing.loop_range, Some(120..300));
}
