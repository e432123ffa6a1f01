//! An error's stack, and the debugger at an error.

use serde_json::json;

use super::{GUARD, MAIN, Rig, UTIL};

fn backtrace(files: &[(&str, &str)]) -> Vec<String> {
    let mut rig = Rig::new(files);
    rig.play(120);
    rig.playtest.fault().unwrap().backtrace_lines()
}

#[test]
fn an_error_in_a_helper_names_its_callers_its_entity_and_its_state() {
    let guard = GUARD.replace("wait(0.5)", "wait(0.5) require('util').hurt(self, nil)");
    let expected = [
        "at scripts/util.lua:4, in hurt",
        "at scripts/guard.lua:8, in rest",
        "for the entity \"guard\" in the state \"rest\", spawned at scripts/main.lua:2",
    ];
    assert_eq!(backtrace(&[("main", MAIN), ("util", UTIL), ("guard", &guard)]), expected);
}

#[test]
fn an_error_names_the_line_that_started_its_task() {
    for start in [
        "task(function() wait() fail() end)",
        "after(0.1, fail)",
        "every(0.1, fail)",
        "play(function() wait() fail() end)",
        "on('bang', fail)",
    ] {
        let main = format!("local function fail() error('no') end\n{start}\nwait(0.5)\nemit('bang')");
        let lines = backtrace(&[("main", &main)]);
        assert_eq!(
            [&lines[0], lines.last().unwrap()],
            ["at scripts/main.lua:1, in fail", "in a task that was started at scripts/main.lua:2"],
            "{start}"
        );
    }
}

#[test]
fn a_stack_goes_through_require_and_coroutines_and_ignores_errors_that_were_caught() {
    let main = "pcall(require, 'caught')\nlocal function load()\n  coroutine.wrap(function()\n    require 'broken'\n  end)()\nend\nload()";
    let expected = [
        "at scripts/broken.lua:2, in the file's top level",
        "at scripts/main.lua:4, in a function",
        "at scripts/main.lua:5, in load",
        "at scripts/main.lua:7, in the file's top level",
    ];
    assert_eq!(
        backtrace(&[("main", main), ("caught", "error('no')"), ("broken", "\nerror('no')")]),
        expected
    );
    assert_eq!(
        backtrace(&[("main", "pcall(require, 'caught')\nerror('no')"), ("caught", "error('no')")]),
        [""; 0]
    );
}

#[test]
fn a_stack_overflow_shows_a_short_stack_and_can_be_inspected() {
    let mut rig = Rig::new(&[(
        "main",
        "local function dive(depth)\n  return 1 + dive(depth + 1)\nend\nwait()\ndive(1)",
    )]);
    rig.play(2);
    assert!(rig.playtest.fault().unwrap().backtrace_lines().len() <= 13);
    assert!(rig.enter("= depth").as_u64().unwrap() > 1000);
}

#[test]
fn at_an_error_the_debugger_stands_on_the_failing_line_with_its_locals() {
    let main = MAIN.replace("round * 2", "round < 2 and 1 or nil");
    let mut rig = Rig::new(&[("main", &main), ("util", UTIL), ("guard", GUARD)]);
    rig.play(200);
    assert_eq!(rig.current_stop().unwrap(), "util:4@120");
    assert_eq!(rig.enter("= { target.name, total, amount }"), json!(["guard", 1]));
    assert_eq!(rig.enter("stack")[1]["line"], 7);
    assert!(rig.refusal("next").contains("stopped at an error"));
    assert_eq!(rig.stops("back;back;back"), "util:4@120 main:7@120 main:6@120");
    assert_eq!(rig.stops("next;next"), "main:7@120 util:4@120");
    assert_eq!(rig.stops("when target.hp"), "util:4@60");
    assert_eq!(rig.stops("continue"), "null");
    assert_eq!(rig.current_stop().unwrap(), "util:4@120");

    rig.save("util", &UTIL.replace("  target.hp =", "  amount = amount or 0\n  target.hp ="));
    rig.play(100);
    assert_eq!((rig.enter("= game.state.coins"), rig.playtest.fault()), (json!(3), None));
}

#[test]
fn an_error_at_time_zero_has_its_locals_too() {
    let mut rig = Rig::new(&[("main", "local size = 4\nlocal shape\nprint(shape.sides * size)")]);
    assert_eq!(rig.enter("= size"), 4);
    assert_eq!(rig.stops("back;back;next"), "main:3@0 main:2@0 main:3@0");
}
