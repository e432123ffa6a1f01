//! `when`, which goes back to what last changed a value.

use serde_json::json;

use super::{Rig, brief, guard_game};
use crate::playtest::Command;
use crate::playtest::debugger::DebugCommand;

#[track_caller]
fn when(rig: &mut Rig, expression: &str) -> String {
    let change = rig.enter(&format!("when {expression}"));
    if change.is_null() {
        brief(&change)
    } else {
        format!("{} {}>{}", brief(&change), change["from"], change["to"])
    }
}

#[test]
fn each_when_goes_one_change_further_back() {
    let mut rig = guard_game(2.5);
    let changes = [(); 4].map(|()| when(&mut rig, "find('guard') and find('guard').hp"));
    assert_eq!(changes, ["util:4@120 8>4", "util:4@60 10>8", "main:2@0 null>10", "null"]);
}

#[test]
fn locals_upvalues_and_self_keep_the_meaning_that_they_have_at_the_stop() {
    let at = |line: &str, expression: &str| {
        let mut rig = guard_game(3.5);
        rig.enter(&format!("break scripts/{line}"));
        rig.enter("reverse");
        when(&mut rig, expression)
    };
    assert_eq!(at("guard.lua:4", "self.hp"), "util:4@180 4>-2");
    assert_eq!(at("util.lua:4", "total"), "util:5@120 2>6");
    assert_eq!(at("main.lua:8", "amount"), "main:6@180 null>6");
    assert_eq!(at("main.lua:5", "round"), "main:4@120 null>3");
}

#[test]
fn a_variable_that_each_closure_has_its_own_of_is_not_mixed_up() {
    let main = "for _, period in ipairs { 0.5, 0.3, 0.7 } do
  local count = 0
  every(period, function()
    count = count + 1
  end)
end";
    let mut rig = Rig::new(&[("main", main)]);
    rig.enter("advance 2");
    rig.enter("break scripts/main.lua:4 if count == 5");
    assert_eq!(rig.stops("reverse"), "main:4@108");
    assert_eq!(when(&mut rig, "count"), "main:4@90 4>5");
}

#[test]
fn a_move_and_a_tween_lead_to_the_line_that_started_them() {
    let mut rig = guard_game(2.0);
    let change = rig.enter("when find('guard').x");
    assert_eq!(
        (brief(&change), &change["by"], &change["changed_at"]),
        ("guard:12@30".into(), &json!("move_to"), &json!(2.0))
    );
    assert!(
        (change["to"].as_f64().unwrap() - 90.0).abs() < 1e-6
            && (change["from"].as_f64().unwrap() - 89.0).abs() < 1e-6
    );

    let main = "door = spawn { name = 'door' }
knob = spawn { parent = door }
light = { level = 0 }
wait(0.5)
door:move_by({ 60, 0 }, { duration = 0.5 })
tween(door, { alpha = 0 }, { duration = 1 })
tween(light, { level = 1 }, { duration = 1 })";
    let mut rig = Rig::new(&[("main", main)]);
    rig.enter("advance 3");
    for (expression, line) in
        [("door.pos", 5), ("knob.world_pos.x > 30", 5), ("door.alpha", 6), ("light.level", 7)]
    {
        rig.enter("seek 3");
        assert_eq!(rig.stops(&format!("when {expression}")), format!("main:{line}@30"), "{expression}");
    }
}

#[test]
fn the_line_is_the_one_that_stores_the_value_and_not_the_one_that_ran_last() {
    let main = "local function five()
  return 5
end
local function bump() b = 1 end
wait(0.5)
a = five()
bump()
c = task(function()
  wait(0.5)
  return 7
end):wait()
d = 1 wait(1)";
    let mut rig = Rig::new(&[("main", main)]);
    rig.enter("advance 3");
    for (name, expected) in [
        ("a", "main:6@30 null>5"),
        ("b", "main:4@30 null>1"),
        ("c", "main:11@30 null>7"),
        ("d", "main:12@60 null>1"),
    ] {
        rig.enter("seek 3");
        assert_eq!(when(&mut rig, name), expected);
    }
}

#[test]
fn a_state_comes_from_the_line_that_returned_it_and_a_fall_from_no_line() {
    let mut rig = guard_game(2.0);
    assert_eq!(when(&mut rig, "find('guard').state"), "guard:9@30 \"rest\">\"walk\"");
    let mut rig = Rig::new(&[("main", "rock = spawn { gravity = 100 }")]);
    rig.enter("advance 1");
    assert_eq!(rig.stops("when rock.y;when rock.y"), "-:null@60 -:null@59");
}

#[test]
fn game_state_is_followed_into_earlier_scenes() {
    let main = "wait(0.5)\ngame.state.key = true\nwait(0.5)\ngame.go('cellar')";
    let mut rig =
        Rig::new(&[("main", main), ("scenes/cellar", "wait(1)\ngame.go('attic')"), ("scenes/attic", "")]);
    rig.enter("advance 3");
    assert_eq!(when(&mut rig, "game.scene"), "scenes/cellar:2@120 \"cellar\">\"attic\"");
    rig.enter("seek 3");
    assert_eq!(when(&mut rig, "game.state.key"), "main:2@30 null>true");
}

#[test]
fn a_click_in_the_inspector_goes_to_the_change_of_that_field() {
    let mut rig = guard_game(2.5);
    let guard = rig.game().world().entities.names().first("guard");
    rig.execute(Command::Debug(DebugCommand::WhenField(guard, ".hp".into())));
    rig.assert_notice("scripts/util.lua:4 changed hp from 8 to 4 at 2.00 s");
    rig.execute(Command::Debug(DebugCommand::WhenField(None, ".coins".into())));
    assert_eq!(rig.current_stop().unwrap(), "main:8@60");
}

#[test]
fn the_timeline_marks_presses_and_the_selected_entitys_states() {
    let mut rig = guard_game(1.0);
    rig.tap("x");
    let presses: Vec<_> = rig.playtest.presses().into_iter().map(|(tick, key)| (tick, key.name())).collect();
    assert_eq!(presses, [(61, "x")]);
    let guard = rig.game().world().entities.names().first("guard");
    rig.playtest.selection.select(&rig.playtest.history, guard);
    (0..62).for_each(|_| rig.playtest.selection.update_state_changes(&mut rig.playtest.history));
    rig.enter("! find('guard').state = 'rest'");
    rig.play(40);
    let states: Vec<_> =
        rig.playtest.selection.state_changes().iter().map(|(tick, name)| (*tick, &**name)).collect();
    assert_eq!(states, [(0, "rest"), (30, "walk"), (63, "rest"), (93, "walk")]);
}
