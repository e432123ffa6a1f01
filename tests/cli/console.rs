//! Tests of `retake run --console`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::scratch::{RETAKE, Scratch, project};

const MAIN: &str = "hero = spawn { name = 'hero', speed = 60, bag = { 'key' }, behavior = behavior {
      update = function(self) self.x = self.x + (input.down 'right' and 1 or 0) end } }
    on('click', function(point) hero.y = point.y end) spawn():wander()
    on('key', function(key) if key == 'g' then game.go 'main' end end)";

#[test]
fn status_gives_the_hash_that_sim_prints_for_the_take_at_any_moment() {
    let game = Scratch::with_main(MAIN);
    let mut playtest = game.console();
    playtest.send_all("press right, advance 2, release right, click 5 70, advance 1");
    assert_eq!(playtest.value("= hero.pos"), json!([120.0, 70.0]));
    playtest.send_all("press g, advance 1");
    for time in [4.0, 0.0, 3.5, 1.25] {
        playtest.send_all(&format!("seek {time}"));
        let status = playtest.value("status");
        let take = status["take"].as_str().unwrap();
        let played = crate::scratch::retake(
            &game.path(""),
            &["sim", "--hash", "--take", take, "--seconds", &time.to_string()],
        );
        assert!((status["time"].as_f64().unwrap() - time).abs() < 1e-9);
        assert_eq!(
            (&status["length"], &status["scene"], &status["paused"]),
            (&json!(4.0), &json!("main"), &json!(true))
        );
        assert_eq!(played.assert_ok().out.trim(), status["hash"]);
    }
    playtest.send_all("advance 1.5");
    assert_eq!(playtest.value("= hero.pos"), json!([120.0, 70.0]));
    playtest.send_all("quit");
    assert_eq!(game.run("sim --take .retake/0001.take").assert_ok().err, "");
    assert_eq!(playtest.wait_for_exit(), Some(0));
}

#[test]
fn an_expression_gives_json_and_changes_nothing() {
    let game = Scratch::with_main(MAIN);
    let mut playtest = game.console();
    playtest.send_all("advance 1");
    let before = playtest.value("status");
    for (expression, value) in [
        ("1 + 1", json!(2)),
        ("nil", json!(null)),
        ("'é\\n\"'", json!("é\n\"")),
        (
            "{ 0.5, true, { at = vec(1, 2) }, 0 / 0, print }",
            json!([0.5, true, { "at": [1.0, 2.0] }, "NaN", "a function"]),
        ),
        ("{ hero }", json!([{ "name": "hero", "pos": [0.0, 0.0] }])),
        ("(function() local t = {} t.t = t return t end)()", json!({ "t": "a table" })),
        ("hero:remove() or #all()", json!(1)),
        ("#all()", json!(2)),
    ] {
        assert_eq!(playtest.value(&format!("= {expression}")), value);
    }
    assert_eq!(playtest.value("=hero")["bag"], json!(["key"]));
    assert_eq!(playtest.value("= math.random(1e9)"), playtest.value("= math.random(1e9)"));
    assert_eq!(playtest.value("status"), before);
}

#[test]
fn a_wrong_command_gets_one_line_of_error_and_changes_nothing() {
    let game = Scratch::with_main(MAIN);
    let mut playtest = game.console();
    playtest.send_all("advance 2, seek 1");
    let before = playtest.value("status");
    for (command, words) in [
        ("sek 1", "did you mean \"seek\""),
        ("", "no command"),
        ("seek", "seek SECONDS"),
        ("seek -1", "from 0"),
        ("advance nan", "from 0"),
        ("press rihgt", "\"right\""),
        ("click 1 inf", "a number"),
        ("status now", "expected status"),
        ("loop 2 1", "start before its end"),
        ("keep heor", "\"hero\""),
        ("open nothing.take", "cannot read"),
        ("= 1 +", "unexpected symbol"),
        ("= hero:remove() or error('a\\nb')", "a b"),
        ("= wait(1)", "cannot wait"),
        ("= game.quit()", "cannot end the scene"),
        ("= (function() while true do end end)()", "ran for 3 seconds"),
        ("! hero:remove() spwan()", "\"spawn\""),
        ("! end", "<eof>"),
    ] {
        let answer = playtest.ask(command);
        assert!(answer.starts_with("error ") && answer.contains(words), "{command}: {answer}");
        assert_eq!(playtest.value("status"), before, "{command}");
    }
    playtest.send_all("advance 0.5");
    assert_eq!(playtest.value("status")["length"], 2.0);
}

#[test]
fn code_runs_as_a_task_is_part_of_the_take_and_outlasts_an_edit() {
    let game = Scratch::with_main(MAIN);
    let mut playtest = game.console();
    playtest.send_all("advance 1");
    playtest.value("! hero:move_by({ 0, 30 }):wait() print 'ok then' error 'late'");
    playtest.send_all("advance 1");
    assert!(playtest.seen.contains(&" ok then".to_owned()));
    game.write("scripts/main.lua", MAIN.replace("speed = 60", "speed = 60, x = 4"));
    assert!(playtest.wait_for("reloaded").contains("0.00 s: \"hero\""));
    assert_eq!(playtest.value("= hero.pos"), json!([4.0, 30.0]));
    let hash = playtest.value("status")["hash"].clone();
    playtest.send_all("quit");
    let played = game.run("sim --hash --take .retake/0001.take").assert_ok();
    assert_eq!(played.out, format!("ok then\n{}\n", hash.as_str().unwrap()));
    assert!(played.err.contains("code from the console stopped: late"), "{played:?}");
}

#[test]
fn advance_stops_at_an_error_and_goes_on_after_the_fix() {
    let game = Scratch::with_main("wait(1)\nerror 'no'");
    let mut playtest = game.console();
    assert!(playtest.ask("advance 5").contains("scripts/main.lua:2: no"));
    assert_eq!(playtest.value("status")["time"], 59.0 / 60.0);
    assert_eq!(playtest.value("= game.tick"), 60, "`=` looks at the failing line");
    game.write("scripts/main.lua", "wait(1)");
    playtest.wait_for("reloaded");
    playtest.send_all("advance 1");
    assert_eq!(playtest.value("= game.tick"), 119);
}

#[test]
fn a_piped_script_with_a_bom_and_crlf_is_answered_to_its_end() {
    let game = Scratch::with_main(MAIN);
    let mut command = Command::new(RETAKE);
    command.current_dir(game.path("")).args(["run", "--headless", "--console", "--paused"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"\xef\xbb\xbfadvance 100\r\n\xff\r\n  = game.tick").unwrap();
    let output = child.wait_with_output().unwrap();
    let out = String::from_utf8(output.stdout).unwrap();
    let words: Vec<&str> = out.lines().map(|line| &line[..line.len().min(7)]).collect();
    assert_eq!((output.status.code(), &words[..]), (Some(0), &["ok", "error t", "ok 6000"][..]));
}

#[test]
fn a_take_that_is_played_back_can_be_watched_again_from_any_moment() {
    let game = Scratch::with_main("");
    game.copy(&project("tests/fixtures"), "fixtures");
    let mut playtest = game.play(&["--console", "--paused", "--take", "fixtures/crowd.take", "--from", "20"]);
    let at_twenty = playtest.value("status");
    playtest.send_all("seek 52, seek 3, advance 17");
    assert_eq!(playtest.value("status"), at_twenty);
    assert!(playtest.ask("press a").contains("played back"));
    playtest.send_all("seek 7, advance 100, quit");
    assert_eq!(playtest.wait_for_exit(), Some(0));
    assert_eq!(game.run("sim --take .retake/0001.take").assert_ok().out, "a crowd has played\n".repeat(12));
}
