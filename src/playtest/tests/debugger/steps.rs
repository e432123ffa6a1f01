//! Stepping on and back.

use super::{Rig, guard_game};

#[test]
fn next_goes_over_calls_and_follows_its_task_over_a_wait_and_back_undoes_it() {
    let mut rig = guard_game(4.0);
    rig.enter("seek 0");
    rig.enter("break scripts/main.lua:6");
    assert_eq!(
        rig.stops("continue;next;next;next;next;next"),
        "main:6@60 main:7@60 main:8@60 main:4@60 main:5@60 main:6@120"
    );
    assert_eq!(rig.stops("back;back;back;back;back"), "main:5@60 main:4@60 main:8@60 main:7@60 main:6@60");
    // These have no step to undo.
    assert_eq!(rig.stops("back;back;back;back"), "main:5@0 main:4@0 main:3@0 main:2@0");
}

#[test]
fn step_goes_into_a_call_and_out_returns_to_the_caller() {
    let mut rig = guard_game(1.5);
    rig.enter("break scripts/main.lua:7");
    assert_eq!(rig.stops("reverse;step;step;out;back"), "main:7@60 util:4@60 util:5@60 main:8@60 util:5@60");
}

#[test]
fn steps_follow_an_entity_from_update_to_update_and_from_state_to_state() {
    let mut rig = guard_game(2.0);
    rig.enter("break scripts/guard.lua:4 if self.age == 9");
    assert_eq!(rig.stops("reverse;next;next"), "guard:4@10 guard:5@10 guard:4@11");
    rig.enter("break off");
    rig.enter("break scripts/guard.lua:8");
    assert_eq!(rig.stops("reverse;next;next"), "guard:8@0 guard:9@30 guard:12@30");
    rig.enter("break scripts/guard.lua:12");
    assert_eq!(rig.stops("seek 2;reverse;back;back"), "null guard:12@30 guard:9@30 guard:8@0");
}

#[test]
fn a_step_past_the_timelines_end_plays_on_and_one_that_needs_the_player_ends_in_play() {
    let main = "wait(1)\nlocal a = 1\nwait(function() return input.down('x') end)\nlocal b = 2";
    let mut rig = Rig::new(&[("main", main)]);
    assert_eq!(rig.stops("step;next;next;next"), "main:1@0 main:2@60 main:3@60 null");
    assert_eq!(rig.span(), (60, 60));
    rig.enter("press x");
    rig.play_until_paused(10);
    assert_eq!(rig.current_stop().unwrap(), "main:4@61");
}

#[test]
fn next_goes_over_a_tail_call_a_coroutine_a_pcall_and_a_new_task() {
    let main = "local function inner()
  return 1
end
local function outer()
  return inner()
end
local co = coroutine.wrap(function()
  coroutine.yield(inner())
end)
outer()
co()
pcall(error, inner())
task(outer)
local done = true";
    let mut rig = Rig::new(&[("main", main)]);
    rig.enter("break scripts/main.lua:10");
    assert_eq!(
        rig.stops("continue;next;next;next;next"),
        "main:10@0 main:11@0 main:12@0 main:13@0 main:14@0"
    );
    assert_eq!(rig.stops("back;step;step"), "main:13@0 main:5@0 main:2@0");
    assert_eq!(rig.stops("reverse;step;next"), "main:10@0 main:5@0 main:11@0");
}
