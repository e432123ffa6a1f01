//! Tests of `new`, `demo`, `check`, `test` and `sim`.

use crate::scratch::{Scratch, project, retake};

#[test]
fn a_new_game_works_and_is_never_overwritten() {
    let folder = Scratch::empty();
    folder.run("new game").assert_ok();
    for command in ["check game", "test game", "sim game"] {
        assert!(!folder.run(command).assert_ok().err.contains("warning"));
    }
    assert!(
        [".luarc.json", ".gitignore", "types"].iter().all(|name| folder.path("game").join(name).exists())
    );
    folder.write("game/scripts/main.lua", "-- mine");
    folder.run("new game").assert_fails(1, &["already"]);
    assert_eq!(folder.read("game/scripts/main.lua"), b"-- mine");
}

#[test]
fn the_demo_is_copied_once_and_has_no_problems() {
    let folder = Scratch::empty();
    folder.run("demo --headless --seconds 0").assert_ok();
    assert!(!folder.run("check retake-demo").assert_ok().err.contains("warning"));
    folder.write("retake-demo/scripts/main.lua", "print 'mine'");
    assert_eq!(folder.run("demo --headless --seconds 0").assert_ok().out, "mine\n");
}

#[test]
fn check_lists_every_problem_in_one_run() {
    let game = Scratch::with_main(
        "wait(99)\nspawn { sprite = 'hero.png' }\nrequire 'gaurd'\n-- sound 'commented.wav'\ngame.go 'celar'",
    );
    game.write("scripts/guard.lua", "return (");
    game.write("scripts/scenes/cellar.lua", "wait(1)\nspawn {}:wander { direction = 4 }");
    let found = [
        "main.lua:2",
        "main.lua:3",
        "\"guard\"",
        "main.lua:5",
        "guard.lua:1",
        "cellar.lua:2",
        "\"directions\"",
        "5 problems",
    ];
    game.run("check").assert_fails(1, &found);
}

#[test]
fn a_failed_test_shows_both_values_and_its_line() {
    let game = Scratch::with_main("");
    game.write(
        "tests/a_test.lua",
        "test('good', function() end)\ntest('bad', function()\nexpect(1 + 1).to_be(3)\nend)",
    );
    game.run("test").assert_fails(1, &["tests/a_test.lua:3: expected 2 to be 3", "1 passed, 1 failed"]);
    game.run("test . good").assert_ok();
    game.run("test . nothing").assert_fails(1, &["nothing"]);
}

#[test]
fn sim_traces_named_entities_and_applies_its_options() {
    let game = Scratch::with_main("");
    game.write("scripts/scenes/b.lua", "print(game.state.list[2], game.dt) spawn { name = 'a\"', speed = 300 }:move_to { 1000, 0 } spawn {} wait(1) print 'later'");
    game.write("state.json", r#"{ "list": [1, "two"] }"#);
    assert_eq!(
        game.run("sim --scene b --state state.json --rate 10 --seconds 1 --trace t.jsonl").assert_ok().out,
        "two\t0.1\nlater\n"
    );
    let lines: Vec<serde_json::Value> =
        String::from_utf8(game.read("t.jsonl")).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((lines.len(), lines[9]["entities"].as_object().unwrap().len()), (10, 1));
    assert_eq!(lines[9]["entities"]["a\""]["x"], 300.0);
    assert_eq!(game.run("sim --scene b --state state.json --from 0.5").assert_ok().out, "later\n");
    assert!(game.run("sim --scene b --state state.json --profile").assert_ok().err.contains("by behavior"));
}

#[test]
fn wrong_usage_exits_with_two() {
    let game = Scratch::with_main("");
    for arguments in [
        "sim --rate 0",
        "sim --seconds nan",
        "sim nowhere",
        "dance",
        "sim --from 2 --seconds 1",
        "sim --state none.json",
    ] {
        game.run(arguments).assert_fails(2, &[]);
    }
    assert!(game.run("completions bash").assert_ok().out.contains("--headless"));
}

#[test]
fn bad_settings_name_their_line_and_the_fix() {
    let game = Scratch::with_main("");
    for (settings, words) in [
        ("\ntitel = 'a'", "\"title\""),
        ("\nrate = 0", "1 to 1000"),
        ("[input]\njump = ['spcae']", "\"space\""),
        ("\nsize = [", ""),
    ] {
        game.write("retake.toml", settings);
        game.run("sim").assert_fails(1, &["retake.toml:2", words]);
    }
}

#[test]
fn files_with_a_bom_crlf_and_upper_case_extensions_work() {
    let game = Scratch::empty();
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    game.write("retake.toml", saved("rate = 20\ntitle = 'Café'\n"));
    game.write(
        "scripts/main.LUA",
        saved("print(game.dt, require 'mod é', path.load('a b').length)\nerror 'here'\n"),
    );
    game.write("scripts/mod é.LUA", saved("return [[a\nb]]\n"));
    game.write("assets/paths/a b.JSON", saved("{ \"points\":\n[[0, 0], [3, 4]] }\n"));
    assert_eq!(game.run("sim").assert_fails(1, &["main.LUA:2: here"]).out, "0.05\ta\nb\t5.0\n");
}

#[test]
fn one_script_is_a_game_and_its_folder_has_its_modules() {
    let folder = Scratch::empty();
    folder.write("solo.lua", "print(require 'lib') game.go 'next'");
    folder.write("lib/init.lua", "return 7");
    folder.write("scenes/next.lua", "print(game.scene) game.quit() print 'never'");
    assert_eq!(
        retake(&project(""), &["sim", folder.path("solo.lua").to_str().unwrap()]).assert_ok().out,
        "7\nnext\n"
    );
}

#[test]
fn one_broken_behavior_on_a_thousand_entities_is_reported_once() {
    let game = Scratch::with_main(
        "local b = behavior { update = function()\nwait(1) end }\nfor _ = 1, 1000 do spawn { behavior = b, sped = 1 } end",
    );
    let result = game.run("sim").assert_fails(1, &["main.lua:2: cannot wait inside update", "\"speed\""]);
    assert_eq!([result.err.matches("error:").count(), result.err.matches("warning:").count()], [1, 1]);
}

#[test]
fn a_state_that_is_misspelt_names_its_line_and_the_nearest() {
    let game = Scratch::with_main(
        "spawn { behavior = behavior { initial = 'roam', states = { hunt = wait, roam = function()\nwait(1)\nreturn 'hnut'\nend } } }",
    );
    game.run("sim").assert_fails(1, &["main.lua:3", "did you mean \"hunt\""]);
}

#[test]
fn a_move_that_is_replaced_at_once_gets_a_warning() {
    let warnings = |script: &str| Scratch::with_main(script).run("sim --seconds 1").assert_ok().err;
    assert!(warnings("local e = spawn {}\ne:move_to { 9, 9 }\ne:move_to { 1, 1 }").contains("main.lua:3"));
    assert_eq!(warnings("local e = spawn {} while true do e:move_to { 999, 9 } wait() end"), "");
}

#[test]
fn a_misspelt_function_names_the_nearest() {
    for (script, meant) in [
        ("spwan {}", "spawn"),
        ("spawn {}:moveto { 1, 1 }", "move_to"),
        ("path.cirlce(1)", "circle"),
        ("print(spawn {}.world_poss.x)", "world_pos"),
    ] {
        Scratch::with_main(script)
            .run("sim")
            .assert_fails(1, &["main.lua:1", &format!("did you mean \"{meant}\"")]);
    }
}

#[test]
fn check_warns_of_a_misspelt_call_in_code_that_has_not_run() {
    let game = Scratch::with_main(
        "local sailor = spawn { sway = function() end }\nwait(60)\nsailor:sya 'Ahoy'\nsailor:sway()\nsailor:hoist()\nwiat(1)",
    );
    let stderr = game.run("check").assert_ok().err;
    for words in ["scripts/main.lua:3", "did you mean \"say\"", "scripts/main.lua:6", "did you mean \"wait\""]
    {
        assert!(stderr.contains(words), "{stderr}");
    }
    assert_eq!(stderr.matches("no script defines it").count(), 2, "{stderr}");
}
