//! Tests of saved games on disk and in takes.

use serde_json::{Value as Json, json};

use crate::scratch::{Scratch, project};

/// A game that counts its launches in a slot.
const COUNTER: &str = "if not game.state.launches then print(game.load 'count') end
    game.state.launches = (game.state.launches or 0) + 1
    wait(0.5) print(game.state.launches, game.save 'count')";
const LAUNCH: &str = "sim --seconds 1 --saves saves";
const KEYS: &str = "on('key', function(key) game.state.key = key saved, why = game.save(key) end)";

#[test]
fn a_slot_is_a_readable_file_that_the_next_launch_finds() {
    let game = Scratch::with_main(COUNTER);
    assert_eq!(game.run(LAUNCH).assert_ok().out, "false\tthere is no saved game \"count\"\n1\ttrue\n");
    assert_eq!(game.run(LAUNCH).assert_ok().out, "2\ttrue\n");
    assert_eq!(game.list("saves"), ["count.json"]);
    let file: Json = serde_json::from_slice(&game.read("saves/count.json")).unwrap();
    assert_eq!(file, json!({ "version": 1, "scene": "main", "state": { "launches": 2 } }));
}

#[test]
fn sim_keeps_saves_in_memory_and_run_keeps_them_in_the_games_folder() {
    let game = Scratch::with_main(COUNTER);
    assert!(game.run("sim --seconds 1").assert_ok().out.ends_with("1\ttrue\n"));
    assert_eq!(game.list(""), ["scripts"]);
    game.run("run --headless --seconds 0.6").assert_ok();
    assert_eq!(game.run("run --headless --seconds 0.6").assert_ok().out, "2\ttrue\n");
    assert_eq!(game.list(".retake/saves"), ["count.json"]);
}

#[test]
fn a_file_as_an_editor_saves_it_loads_and_stays_the_only_one() {
    let game = Scratch::with_main(COUNTER);
    game.write(
        "saves/count.JSON",
        "\u{feff}{\r\n\"state\": {\"launches\": 7}, \"scene\": \"main\", \"version\": 1}\r\n",
    );
    assert_eq!(game.run(LAUNCH).assert_ok().out, "8\ttrue\n");
    assert_eq!(game.list("saves"), ["count.JSON"]);
}

#[test]
fn a_damaged_file_does_not_load_and_a_save_backs_it_up() {
    let deep = format!(r#"{{"version":1,"scene":"main","state":{}{}}}"#, "[".repeat(9999), "]".repeat(9999));
    for text in [
        &b""[..],
        b"\xff\xfe\0\xd8",
        br#"{"version":1,"scene":"main","sta"#,
        br#"{"version":1,"scene":"main","state":3}"#,
        br#"{"version":1,"scene":"main","state":{"[{\"[number]\":\"NaN\"}]":1}}"#,
        br#"{"version":2,"scene":"main","state":{"a":{"b":{"[same]":["a"]}}}}"#,
        deep.as_bytes(),
    ] {
        let game = Scratch::with_main(COUNTER);
        game.write("saves/count.json", text);
        let out = game.run(LAUNCH).assert_ok().out;
        assert!(
            out.starts_with("false\tthe saved game \"count\" is damaged") && out.ends_with("\n1\ttrue\n"),
            "{out}"
        );
        assert_eq!(game.read("saves/count.replaced-1"), text);
        assert_eq!(game.run(LAUNCH).assert_ok().out, "2\ttrue\n");
        assert_eq!(game.list("saves"), ["count.json", "count.replaced-1"]);
    }
}

#[test]
fn a_newer_file_is_refused_and_left_alone() {
    let game = Scratch::with_main(COUNTER);
    let text = br#"{"version":3,"rooms":[]}"#;
    game.write("saves/count.json", text);
    let out = game.run(LAUNCH).assert_ok().out;
    assert_eq!((out.matches("false\t").count(), out.matches("is from a newer version").count()), (2, 2));
    assert_eq!((game.list("saves").len(), &game.read("saves/count.json")[..]), (1, &text[..]));
}

#[test]
fn what_another_copy_of_the_game_has_written_is_backed_up() {
    let game = Scratch::with_main("on('key', function(key) game.state.key = key game.save 'a' end)");
    let mut copies = [(); 2].map(|()| game.play(&["--console", "--paused", "--saves", "saves"]));
    copies.iter_mut().for_each(|copy| copy.send_all("status"));
    for (copy, key) in [(0, "v"), (0, "w"), (1, "x"), (1, "y"), (0, "z")] {
        copies[copy].send_all(&format!("press {key}, advance 0.1"));
    }
    copies[1].send_all("! game.erase 'a', advance 0.1");
    let key_in = |name: &String| {
        serde_json::from_slice::<Json>(&game.read(&format!("saves/{name}"))).unwrap()["state"]["key"].clone()
    };
    assert_eq!(game.list("saves"), ["a.erased-1", "a.replaced-1", "a.replaced-2"]);
    assert_eq!(game.list("saves").iter().map(key_in).collect::<Vec<_>>(), ["z", "w", "y"]);
}

#[test]
fn a_launch_removes_the_temp_files_of_a_killed_game_and_no_other_file() {
    let game = Scratch::with_main("");
    game.write("saves/.retake-draft-a1B2c3", "");
    game.write("saves/.tmpa1B2c3", "{\n  \"version\": 1,\n  \"sce");
    game.write("saves/.tmpOthers", "{ \"of\": \"another program\" }");
    game.run(LAUNCH).assert_ok();
    assert_eq!(game.list("saves"), [".tmpOthers"]);
}

#[test]
fn a_tick_or_a_start_that_is_tried_again_after_a_fix_writes_its_save() {
    for when in ["", "wait(0.5)"] {
        let game = Scratch::with_main("wait(0.5) game.go 'next'");
        game.write("scripts/scenes/next.lua", format!("{when} oops() game.save 'a'"));
        let mut playtest = game.play(&["--console", "--paused", "--saves", "saves"]);
        assert!(playtest.ask("advance 2").contains("oops"));
        game.write("scripts/scenes/next.lua", format!("{when} game.save 'a'"));
        playtest.wait_for("reloaded");
        playtest.send_all("advance 1");
        assert_eq!(game.list("saves"), ["a.json"]);
    }
}

#[test]
fn a_shared_table_is_found_in_a_file_whose_keys_an_editor_has_sorted() {
    let game = Scratch::with_main(
        "if not game.state.a then game.load 'x' end print(game.state.a == game.state.z[2])",
    );
    game.write(
        "saves/x.json",
        r#"{"scene":"main","state":{"a":{"[same]":["z",2]},"z":[1,{"n":1}]},"version":2}"#,
    );
    assert_eq!(game.run(LAUNCH).assert_ok().out, "true\n");
}

#[test]
fn erasing_a_damaged_file_frees_its_slot_and_keeps_its_bytes() {
    let game = Scratch::with_main("print(game.erase 'a', game.save 'a', game.save 'b', game.erase 'b')");
    game.write("saves/a.json", "half a");
    assert_eq!(game.run(LAUNCH).assert_ok().out, "true\ttrue\ttrue\ttrue\n");
    assert_eq!(game.list("saves"), ["a.erased-1", "a.json"]);
    assert_eq!(game.read("saves/a.erased-1"), b"half a");
}

#[test]
fn a_save_in_a_scene_that_is_gone_is_refused() {
    let game = Scratch::with_main("print(game.load 'a')");
    game.write("saves/a.json", r#"{"version":1,"scene":"../cellar","state":{}}"#);
    assert!(game.run(LAUNCH).assert_ok().out.contains("which the game does not have"));
}

#[test]
fn a_take_replays_without_the_slots_and_writes_none() {
    let game = Scratch::with_main(COUNTER);
    game.run(LAUNCH).assert_ok();
    let played = game.run(&format!("{LAUNCH} --hash --record a.take")).assert_ok().out;
    std::fs::remove_dir_all(game.path("saves")).unwrap();
    for replay in ["sim --take a.take --hash", "sim --inputs a.take --hash --sync-test"] {
        assert_eq!(game.run(&format!("{replay} --saves saves")).assert_ok().out, played);
    }
    assert_eq!(game.run("run --headless --take a.take --saves saves").assert_ok().out, "2\ttrue\n");
    assert!(!game.path("saves").exists());
}

#[test]
fn what_the_disk_refuses_is_refused_in_a_replay_too() {
    let game = Scratch::with_main(
        "print(game.save 'a') wait(0.1) print(game.save 'b', #game.saves())
        if not game.state.again then game.state.again = true game.go 'main' end",
    );
    game.write("saves", "a file where the folder should be");
    let played = game.run(&format!("{LAUNCH} --record a.take --sync-test")).assert_ok().out;
    assert_eq!(
        (
            played.matches("false\tthe game cannot be saved as \"a\"").count(),
            played.matches("false\t0").count()
        ),
        (2, 2)
    );
    assert_eq!(game.run("sim --take a.take").assert_ok().out, played);
}

#[test]
#[cfg(unix)]
fn a_disk_that_fills_up_leaves_the_last_save_whole() {
    let game = Scratch::with_main("game.save 'a' game.state.big = ('x'):rep(99999) print(game.save 'a')");
    let mut limited = std::process::Command::new("sh");
    let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" {LAUNCH}");
    limited.current_dir(game.path("")).args(["-c", &script, crate::scratch::RETAKE]);
    assert!(
        crate::scratch::run_to_end(&mut limited)
            .assert_ok()
            .out
            .starts_with("false\tthe game cannot be saved")
    );
    assert_eq!(game.list("saves"), ["a.json"]);
    assert_eq!(serde_json::from_slice::<Json>(&game.read("saves/a.json")).unwrap()["state"], json!({}));
}

#[test]
fn no_seek_edit_expression_or_loop_writes_a_slot() {
    let game = Scratch::with_main(KEYS);
    let mut playtest = game.play(&["--console", "--paused", "--saves", "saves"]);
    playtest.send_all("advance 1, press a, advance 1");
    std::fs::remove_file(game.path("saves/a.json")).unwrap();
    playtest.send_all("seek 0.5");
    assert_eq!(playtest.value("= #game.saves()"), 0);
    playtest.send_all("advance 1.5, = game.save 'b', replay");
    game.write("scripts/main.lua", format!("game.save 'c' {KEYS}"));
    playtest.wait_for("reloaded scripts/main.lua");
    playtest.send_all("loop 0.5 1.5, advance 3, loop off, seek 2");
    assert_eq!(playtest.value("= #game.saves()"), 2);
    assert_eq!(game.list("saves"), [""; 0]);
    playtest.send_all("press d, advance 0.1");
    assert_eq!(game.list("saves"), ["d.json"]);
    playtest.send_all("restart");
    assert_eq!(playtest.value("= { game.saves()[2].slot, #game.saves() }"), json!(["d", 2]));
    assert_eq!(game.list("saves"), ["c.json", "d.json"]);
}

#[test]
fn a_file_that_is_damaged_while_the_game_runs_is_backed_up_once() {
    let game = Scratch::with_main(KEYS);
    let mut playtest = game.play(&["--console", "--paused", "--saves", "saves"]);
    playtest.send_all("advance 1");
    game.write("saves/a.json", "{");
    playtest.send_all("press a, advance 1, seek 0, seek 2, replay");
    assert_eq!(playtest.value("= saved"), true);
    assert_eq!(game.list("saves"), ["a.json", "a.replaced-1"]);
    assert_eq!(game.read("saves/a.replaced-1"), b"{");
}

#[test]
fn erasing_removes_a_file_that_a_discarded_future_has_written() {
    let game = Scratch::with_main(KEYS);
    let mut playtest = game.play(&["--console", "--paused", "--saves", "saves"]);
    playtest.send_all("advance 1, press a, advance 1, seek 0.5, ! game.erase 'a', advance 0.1");
    assert_eq!(game.list("saves"), [""; 0]);
}

#[test]
fn a_seek_straight_to_a_later_scene_of_a_take_finds_its_slots() {
    let game = Scratch::with_main("game.save(#game.saves() + 1) game.erase(0) wait(1) game.go 'main'");
    game.run("sim --seconds 3.5 --record a.take").assert_ok();
    let mut playtest = game.play(&["--console", "--paused", "--take", "a.take"]);
    playtest.send_all("seek 3.2");
    assert_eq!(playtest.value("= #game.saves()"), 4);
}

#[test]
fn a_saved_game_of_version_1_loads_whole() {
    let game = Scratch::with_main(
        "local it = game.state if not it.name then game.load 'old' end
        print(it.name, it.coins, it.share, it.at, it.bag[2], it.flags[7], it.flags[true], it.far, it.raw:byte())",
    );
    game.write("saves/old.json", std::fs::read(project("tests/fixtures/saved-game-1.json")).unwrap());
    assert_eq!(game.run(LAUNCH).assert_ok().out, "Zoé\t3\t1.0\tvec(1.5, -2)\trope\tseven\tyes\tinf\t255\n");
}

#[test]
fn a_random_seed_differs_from_launch_to_launch_and_is_in_the_take() {
    let game = Scratch::with_main("print(math.random(1 << 60), game.fullscreen)");
    game.write("retake.toml", "seed = 'random'\nfullscreen = true");
    let [first, second] =
        ["a", "b"].map(|name| game.run(&format!("sim --seconds 1 --record {name}.take")).assert_ok().out);
    assert!(first != second && first.ends_with("true\n"));
    assert_eq!(game.run("sim --take a.take").assert_ok().out, first);
    assert_eq!(game.run("sim --inputs b.take").assert_ok().out, second);
    assert_eq!(game.run("sim --seconds 1 --seed 4").out, game.run("sim --seconds 1 --seed 4").out);
}
