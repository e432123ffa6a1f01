//! Tests of takes on disk.

use crate::scratch::{Scratch, project};

const MAIN: &str =
    "local hero = spawn { name = 'hero' } hero:wander() every(0.1, function() print(game.time) end)";

fn recorded() -> Scratch {
    let game = Scratch::with_main(MAIN);
    game.run("sim --seconds 3 --record a.take").assert_ok();
    game
}

#[test]
fn the_take_option_plays_the_takes_scripts_and_the_inputs_option_plays_the_current_scripts() {
    let game = recorded();
    let played = game.run("sim --seconds 3 --hash").out;
    game.write("scripts/main.lua", "wait(3) print 'today' wait(1) print 'too late'");
    assert_eq!(game.run("sim --take a.take --hash").assert_ok().out, played);
    assert_eq!(game.run("sim --inputs a.take").assert_ok().out, "today\n");
}

#[test]
fn a_killed_playtest_leaves_a_take_that_plays_to_within_a_second_of_the_end() {
    let game = Scratch::with_main(MAIN);
    let mut playtest = game.play(&[]);
    playtest.wait_for("0.5");
    game.write("scripts/main.lua", format!("{MAIN} -- edited"));
    playtest.wait_for("2.5");
    game.write("scripts/main.lua", format!("{MAIN} -- again"));
    drop(playtest);
    let result = game.run("sim --take .retake/0001.take").assert_ok();
    assert!(result.err.contains("truncated") && result.out.lines().any(|line| line == "1.5"), "{result:?}");
}

#[test]
fn a_folder_that_cannot_be_written_to_is_a_warning() {
    let game = Scratch::with_main(MAIN);
    game.write(".retake", "a file where the folder would be");
    let result = game.run("run --headless --seconds 0.6").assert_ok();
    assert!(result.err.matches("cannot record").count() == 1 && result.out.ends_with("0.6\n"), "{result:?}");
}

#[test]
fn a_truncated_take_plays_and_a_damaged_or_newer_one_is_refused_by_name() {
    let game = recorded();
    let complete = game.read("a.take");
    game.write("cut.take", &complete[..complete.len() - 3]);
    assert!(game.run("sim --take cut.take").assert_ok().err.contains("truncated"));
    for (offset, words) in [(0, "not a take"), (9, "newer"), (13, "damaged"), (60, "damaged")] {
        let mut bytes = complete.clone();
        bytes[offset] ^= 0x10;
        game.write("bad.take", bytes);
        game.run("sim --take bad.take").assert_fails(1, &["bad.take", words]);
    }
}

#[test]
fn a_take_says_which_asset_differs_and_plays_as_it_was() {
    let game = Scratch::with_main("print(spawn { sprite = 'a.png' }.size)");
    game.write("assets/a.png", "");
    image::RgbaImage::new(3, 4).save(game.path("assets/a.png")).unwrap();
    game.run("sim --seconds 1 --record a.take").assert_ok();
    image::RgbaImage::new(5, 5).save(game.path("assets/a.png")).unwrap();
    let result = game.run("sim --take a.take").assert_ok();
    assert!(result.out == "vec(3, 4)\n" && result.err.contains("assets/a.png"), "{result:?}");
}

#[test]
fn a_take_in_tests_fails_at_the_first_moment_and_entity_until_it_is_accepted() {
    let game = recorded();
    game.write("tests/walk.take", game.read("a.take"));
    game.write("scripts/main.lua", format!("-- only a comment\n{MAIN}"));
    game.run("test").assert_ok();
    game.write("scripts/main.lua", format!("{MAIN} wait(1.5) hero.speed = 1"));
    game.run("test").assert_fails(1, &["tests/walk.take", "1.500 s", "\"hero\"", "speed"]);
    game.run("test --accept").assert_ok();
    game.run("test").assert_ok();
}

/// These fixtures are in format version 1, and every later version must open them.
#[test]
fn the_first_formats_still_open() {
    let game = Scratch::with_main("print(path.load('version-1').length)");
    game.copy(&project("tests/fixtures"), "assets/paths");
    assert_eq!(game.run("sim").assert_ok().out, "120.0\n");
    let result = game.run("sim --take assets/paths/version-1.take").assert_ok();
    assert_eq!(
        (&result.out[..], &result.err[..]),
        ("clicked\tvec(300, 200)\npicked\t2\nedited\nsecond scene\t2\n", "")
    );
}

/// The first release recorded this take: twelve scenes of `crowd.lua`, with a hash for each second.
#[test]
fn a_released_take_of_every_move_and_wall_plays_every_scene() {
    let game = Scratch::with_main("");
    game.copy(&project("tests/fixtures"), "fixtures");
    let result = game.run("sim --take fixtures/crowd.take").assert_ok();
    assert_eq!(result.out, "a crowd has played\n".repeat(12));
}

/// Each change of the rules adds a take of `crowd.lua`. The take of the current rules must replay exactly.
#[test]
fn the_take_of_the_current_rules_plays_with_no_warning() {
    let game = Scratch::with_main("");
    game.copy(&project("tests/fixtures"), "fixtures");
    let result = game.run("sim --take fixtures/crowd-rules-7.take").assert_ok();
    assert_eq!((result.out, result.err), ("a crowd has played\n".repeat(12), String::new()));
}

#[test]
fn takes_of_earlier_rules_play_to_their_end() {
    let game = Scratch::with_main("");
    game.copy(&project("tests/fixtures"), "fixtures");
    let result = game.run("sim --take fixtures/crowd-rules-6.take").assert_ok();
    assert_eq!(result.out, "a crowd has played\n".repeat(12));
    let result = game.run("sim --take fixtures/version-2.take").assert_ok();
    assert_eq!(
        (&result.out[..], &result.err[..]),
        ("from the console\nheld at\t119.1\nafter the edit\n", "")
    );
}

#[test]
fn a_take_from_earlier_rules_that_differs_warns_of_the_moment_and_plays_to_its_end() {
    let game = Scratch::with_main("");
    game.copy(&project("tests/fixtures"), "fixtures");
    for command in ["sim", "run --headless --from 3.1"] {
        let result = game.run(&format!("{command} --take fixtures/corrected-since-rules-1.take")).assert_ok();
        assert_eq!(result.out, "the end\n");
        assert!(
            result.err.matches("warning").count() == 1 && result.err.contains("diverged at 1.000 s"),
            "{result:?}"
        );
    }
}

#[test]
fn a_version_1_take_keeps_its_seeding_also_for_the_current_scripts() {
    let game = Scratch::with_main(&std::fs::read_to_string(project("tests/fixtures/wanderers.lua")).unwrap());
    game.write("tests/a.take", std::fs::read(project("tests/fixtures/wanderers.take")).unwrap());
    let original = game.run("sim --take tests/a.take").assert_ok();
    assert!(original.err.is_empty() && original.out != game.run("sim").assert_ok().out);
    assert_eq!(game.run("sim --inputs tests/a.take --record b.take").assert_ok().out, original.out);
    assert_eq!(game.run("sim --take b.take").assert_ok().out, original.out);
    for command in ["test", "test --accept", "test"] {
        game.run(command).assert_ok();
    }
}

#[test]
fn a_take_followed_by_zeros_opens_up_to_its_last_complete_chunk() {
    let game = recorded();
    let complete = game.read("a.take");
    let played = game.run("sim --take a.take").out;
    for (lost, is_truncated) in [(0, false), (2, true), (9, true)] {
        game.write("zeros.take", [&complete[..complete.len() - lost], &[0; 4096]].concat());
        let result = game.run("sim --take zeros.take").assert_ok();
        assert_eq!((&result.out, result.err.contains("truncated")), (&played, is_truncated));
    }
}

#[test]
fn no_output_replaces_a_file_of_another_kind_or_the_take_being_played() {
    let game = recorded();
    game.write("b.png", "not a picture");
    let mut commands = vec![
        "sim --record scripts/main.lua",
        "sim --trace a.take",
        "sim --take a.take --record ./a.take",
        "run --headless --inputs a.take --record a.take",
        "run --picture a.take",
    ];
    commands.extend(cfg!(feature = "window").then_some("render --out b.png"));
    let files = || ["scripts/main.lua", "a.take", "b.png"].map(|name| game.read(name));
    let before = files();
    for command in commands {
        game.run(command).assert_fails(2, &["would replace"]);
    }
    assert_eq!(files(), before);
    (0..2).for_each(|_| _ = game.run("sim --seconds 1 --record a.take --trace a.jsonl").assert_ok());
}

#[cfg(unix)]
#[test]
fn ctrl_c_and_sigterm_end_a_take_properly() {
    use std::io::BufRead;
    use std::process::{Command, Stdio};
    for (command, signal) in [("sim --seconds 1e9", "-INT"), ("run --headless", "-TERM")] {
        let game = Scratch::with_main("wait(0.2) print 'begun'");
        let mut retake = Command::new(crate::scratch::RETAKE);
        retake.current_dir(game.path("")).args(command.split(' ')).args(["--record", "a.take"]);
        let mut child = retake.stdout(Stdio::piped()).spawn().unwrap();
        std::io::BufReader::new(child.stdout.take().unwrap()).lines().next();
        Command::new("sh").arg("-c").arg(format!("kill {signal} {}", child.id())).status().unwrap();
        assert!(!child.wait().unwrap().success());
        let result = game.run("sim --take a.take").assert_ok();
        assert_eq!((&result.out[..], &result.err[..]), ("begun\n", ""));
    }
}

#[test]
fn a_take_across_a_live_edit_passes_as_a_test_until_something_changes() {
    let walker =
        |speed| format!("return behavior {{ update = function(self) self.x = self.x + {speed} end }}");
    let main = |line| format!("spawn {{ name = 'hero', behavior = require 'walker' }}:say '{line}'");
    let game = Scratch::with_main(&main("Hello."));
    game.write("scripts/walker.lua", walker(1));
    let mut playtest = game.console();
    playtest.send_all("advance 1");
    game.write("scripts/walker.lua", walker(2));
    playtest.wait_for("reloaded");
    playtest.send_all("advance 1");
    game.write("tests/copy.take", game.read(".retake/0001.take"));
    drop(playtest);
    assert_eq!(game.run("test").assert_ok().err, "");
    game.write("scripts/main.lua", main("Hullo."));
    game.run("test").assert_fails(1, &["\"hero\" says \"Hullo.\", and said \"Hello.\""]);
    game.write("scripts/main.lua", main("Hello."));
    game.write("scripts/walker.lua", walker(3));
    game.run("test").assert_fails(1, &["\"hero\" is at"]);
}

#[test]
fn a_take_that_ends_in_an_error_passes_once_the_error_is_gone() {
    let game = Scratch::with_main(&format!("{MAIN} wait(1) hero.bag[1] = 'key'"));
    game.run("sim --record tests/crash.take").assert_fails(1, &["bag"]);
    game.run("test").assert_fails(1, &["scripts/main.lua:1"]);
    game.write("scripts/main.lua", format!("{MAIN} wait(1) hero.bag = {{ 'key' }}"));
    game.run("test").assert_ok();
}

#[test]
fn a_take_of_many_scenes_holds_only_what_has_changed_in_the_state() {
    let game = Scratch::with_main(
        "local state = game.state
        if not state.n then for flag = 1, 3000 do state['flag' .. flag] = math.random(1e9) end end
        state.n = (state.n or 0) + 1
        state['flag' .. math.random(3000)] = state.n
        game.save('door', { moment = true })
        wait(0.02)
        if state.n < 300 then game.go 'main' end",
    );
    let played = game.run("sim --seconds 11 --record a.take --hash").assert_ok().out;
    assert_eq!(game.run("sim --take a.take --hash").assert_ok().out, played);
    // Each of 300 states has 12,000 random bytes, and is in a start, a slot and a moment.
    assert!(game.read("a.take").len() < 300 * 12_000 / 3, "{}", game.read("a.take").len());
}

#[test]
fn pruning_spares_the_takes_that_the_author_has_renamed() {
    let game = Scratch::with_main("");
    let renamed = ["0001_boss.take", "0002_branch_1_bug.take", "3.take"];
    for name in (1..30).map(|run| format!("{run:04}.take")).chain(renamed.map(str::to_owned)) {
        game.write(&format!(".retake/{name}"), "");
    }
    game.run("run --headless --seconds 0").assert_ok();
    let left = game.list(".retake");
    assert!(left.len() == 23 && renamed.iter().all(|name| left.contains(&name.to_string())), "{left:?}");
}

#[test]
fn no_notice_names_a_file_that_could_not_be_recorded() {
    let game = Scratch::with_main(MAIN);
    game.write(".retake", "a file where the folder would be");
    let mut playtest = game.console();
    playtest.send_all("advance 1, seek 0.5");
    assert!(playtest.value("status")["take"].is_null());
    playtest.send_all("press a, advance 0.1");
    if !playtest.seen.iter().any(|line| line.contains("branched")) {
        playtest.wait_for("branched");
    }
    assert!(playtest.seen.iter().any(|line| line.ends_with("could not be recorded whole")));
}

/// The released commit recorded this take, and only warned about the option.
#[test]
fn a_take_with_an_option_that_is_now_an_error_plays_up_to_that_error() {
    let game = Scratch::with_main("");
    game.copy(&project("tests/fixtures"), "fixtures");
    let result = game.run("sim --take fixtures/wrong-option-rules-6.take");
    assert_eq!(result.out, "before\n");
    assert!(result.err.contains("main.lua:3: fade has no option \"hood\""), "{result:?}");
}

#[test]
fn a_crash_that_only_comes_later_is_neither_passed_nor_accepted() {
    let game = Scratch::with_main("wait(1) print(game.state.crates + 1)");
    game.write("tests/.keep", "");
    game.run("sim --record tests/crash.take").assert_fails(1, &["crates"]);
    let take = game.read("tests/crash.take");
    game.write("scripts/main.lua", "wait(3) print(game.state.crates + 1)");
    for command in ["test", "test --accept"] {
        game.run(command).assert_fails(1, &["main.lua:1", "crates"]);
    }
    assert!(game.read("tests/crash.take") == take);
    game.write("scripts/main.lua", "wait(1) print((game.state.crates or 0) + 1)");
    game.run("test").assert_ok();
}

#[test]
fn accepting_says_which_scene_or_choice_a_take_no_longer_reaches() {
    let main = "if choose({ 'Stay', 'Leave' }):wait() == 2 then game.go 'road' end";
    let game = Scratch::with_main(main);
    game.write("scripts/scenes/road.lua", "");
    let mut playtest = game.console();
    playtest.send_all("advance 1, press 2, advance 1");
    let take = std::fs::read(playtest.value("status")["take"].as_str().unwrap()).unwrap();
    game.write("tests/a.take", &take);
    drop(playtest);
    assert!(!game.run("test --accept").assert_ok().err.contains("no longer"));

    game.write("scripts/main.lua", main.replace(", 'Leave'", ""));
    game.run("test --accept").assert_fails(1, &["\"Leave\" fits no option"]);
    game.write("scripts/main.lua", "");
    let stderr = game.run("test --accept").assert_ok().err;
    assert!(
        stderr.contains("reaches the scene \"road\"") && stderr.contains("at which \"Leave\" was picked"),
        "{stderr}"
    );
}
