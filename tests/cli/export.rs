//! Tests of `retake export`, and of the games that it writes.

use std::process::Command;

use crate::scratch::{CommandOutput, RETAKE, Scratch, project, run_to_end};

/// Runs the export in a folder that is also the user's home.
fn play(game: &Scratch, home: &Scratch, arguments: &str) -> CommandOutput {
    let mut command = Command::new(game.path("out/game.exe"));
    command.current_dir(home.path("")).env("HOME", home.path("")).env("XDG_DATA_HOME", home.path("data"));
    run_to_end(command.arg("--headless").args(arguments.split_whitespace()))
}

fn export(game: &Scratch) -> CommandOutput {
    game.run("export --out out/game.exe")
}

#[test]
fn an_export_needs_none_of_the_games_files_and_writes_nothing_unasked() {
    let game = Scratch::with_main("wait(0.1) game.go('la' .. 'te é')");
    let home = Scratch::empty();
    let late = "print(require 'deep', spawn { sprite = 'props/' .. 'door.json' }.size, load_map('m' .. '.tmj').tile) game.quit()";
    game.write("scripts/scenes/late e\u{301}.LUA", format!("\u{feff}{late}\r\n"));
    game.write("scripts/deep/init.lua", "return 7");
    game.copy(&project("assets/props"), "assets/props");
    game.write("art/dot.png", std::fs::read(project("tests/api/assets/dot.png")).unwrap());
    game.write(
        "assets/m.tmj",
        r#"{"width":1,"height":1,"tilewidth":8,"tileheight":8,"orientation":"orthogonal","tilesets":[],
        "layers":[{"type":"imagelayer","name":"back","image":"../art/dot.png"}]}"#,
    );
    game.write("tests/a_test.lua", "-- a walkthrough");
    game.write("assets/notes.txt", "a walkthrough");
    export(&game).assert_ok();
    assert_eq!(memchr::memmem::find(&game.read("out/game.exe"), b"a walkthrough"), None);
    for folder in ["scripts", "assets", "art"] {
        std::fs::remove_dir_all(game.path(folder)).unwrap();
    }
    assert_eq!(play(&game, &home, "").assert_ok().out, "7\tvec(52, 88)\tvec(8, 8)\n");
    assert_eq!((home.list(""), game.list("out")), (vec![], vec!["game.exe".to_owned()]));
}

#[test]
#[cfg(target_os = "linux")]
fn an_exports_saves_are_in_the_users_data_folder_under_its_id() {
    let game = Scratch::with_main("print(#game.saves()) game.save(#game.saves()) game.quit()");
    let home = Scratch::empty();
    let name = game.path("").file_name().unwrap().display().to_string();
    export(&game).assert_fails(1, &["has no id", &format!("write id = \"{name}\" instead")]);
    game.write("retake.toml", format!("id = '{name}'"));
    export(&game).assert_ok();
    assert_eq!([(); 2].map(|()| play(&game, &home, "").assert_ok().out), ["0\n", "1\n"]);
    assert_eq!(home.list(&format!("data/{name}/saves")), ["0.json", "1.json"]);

    game.write("retake.toml", "id = 'own'");
    export(&game).assert_ok();
    play(&game, &home, "").assert_ok();
    play(&game, &home, "--saves here").assert_ok();
    assert_eq!([home.list("data/own/saves"), home.list("here")], [["0.json"], ["0.json"]]);
    game.write("retake.toml", "id = '../up'");
    export(&game).assert_fails(1, &["retake.toml:1", "id may have no"]);
}

#[test]
fn a_players_crash_and_recording_replay_for_the_author() {
    let main = "game.load 'now' wait(4) game.save('now', { moment = true }) wait(0.2) print(math.random(1e9)) wait(0.2)\nerror 'boom'";
    let game = Scratch::with_main(main);
    let home = Scratch::empty();
    game.write("retake.toml", "seed = 'random'\nid = 'a'");
    export(&game).assert_ok();
    game.run("sim --seconds 4.1 --saves saves").assert_ok();
    home.copy(&game.path("saves"), "saves");
    let played = play(&game, &home, "--saves saves --seconds 0.3 --record a.take").assert_ok();
    let crashed = play(&game, &home, "--saves saves").assert_fails(1, &["scripts/main.lua:2: boom"]);
    let replay = |take: &str| crate::scratch::retake(&game.path(""), &["sim", "--take", take]);
    assert_eq!(replay(&home.path("a.take").display().to_string()).assert_ok().out, played.out);
    let take = crashed.err.trim_end().rsplit_once("replay this from ").unwrap().1;
    assert_eq!(replay(take).assert_fails(1, &["scripts/main.lua:2: boom"]).out, crashed.out);
    assert!(!played.out.is_empty());
}

#[test]
fn a_single_script_is_exported_with_only_the_files_that_it_uses() {
    let game = Scratch::empty();
    let home = Scratch::empty();
    game.write("toy.lua", "function late() return require 'part' end print(late()) game.quit()");
    game.write("part.lua", "function later() require 'piece' end return 5");
    game.write("piece.lua", "-- needed later");
    game.write("private.json", r#""a diary""#);
    game.run("export toy.lua --out out/game.exe").assert_fails(0, &["are left out: private.json\n"]);
    assert_eq!(play(&game, &home, "").assert_ok().out, "5\n");
    let holds = |text: &str| memchr::memmem::find(&game.read("out/game.exe"), text.as_bytes()).is_some();
    assert_eq!(["needed later", "a diary"].map(holds), [true, false]);
}

#[test]
fn a_broken_game_a_wrong_runtime_and_a_file_in_the_way_are_refused() {
    let game = Scratch::with_main("wait(9)\nspawn { sprite = 'gone.png' }");
    export(&game).assert_fails(1, &["scripts/main.lua:2", "gone.png"]);
    assert!(!game.path("out").exists());
    game.write("scripts/main.lua", "");
    game.run("export --out scripts").assert_fails(2, &["is not an exported game"]);
    game.write("notes.txt", "mine");
    game.run("export --out notes.txt").assert_fails(2, &["is not an exported game"]);
    game.run("export --out a --runtime notes.txt").assert_fails(2, &["not a Retake runtime"]);
    game.run("export --out a --runtime gone").assert_fails(2, &["no such program"]);
    export(&game).assert_ok();
    game.run("export --out a --runtime out/game.exe").assert_fails(2, &["an exported game"]);
    assert_eq!(game.read("notes.txt"), b"mine");
}

/// A minimal Windows program that holds this build's stamp, after `change` has edited the stamp's last four
/// bytes.
fn windows_runtime(change: impl Fn(&mut [u8])) -> Vec<u8> {
    let own_program = std::fs::read(RETAKE).unwrap();
    let mut program = vec![0; 256];
    let mut stamp =
        own_program[memchr::memmem::find(&own_program, b"\0a Retake runtime:").unwrap()..][..24].to_vec();
    change(&mut stamp[20..]);
    program[..2].copy_from_slice(b"MZ");
    program[64..66].copy_from_slice(b"PE");
    program[0x3c] = 64;
    program[64 + 92] = 3;
    [program, stamp].concat()
}

#[test]
fn another_runtimes_features_are_read_from_its_stamp_and_on_windows_it_loses_its_console() {
    let game = Scratch::with_main("sound 'beep.wav'");
    game.write("assets/beep.wav", std::fs::read(project("tests/api/assets/beep.wav")).unwrap());
    let export_with = |change: &dyn Fn(&mut [u8]), out: &str| {
        game.write("runtime", windows_runtime(change));
        game.run(&format!("export --runtime runtime --out {out}"))
    };
    assert!(!export_with(&|stamp| stamp[2..].fill(1), "a.exe").assert_ok().err.contains("warning"));
    assert_eq!(game.read("a.exe")[64 + 92], 2);
    export_with(&|stamp| stamp[2..].fill(0), "b")
        .assert_fails(0, &["without sound", "without its window", "end in .exe"]);
    export_with(&|stamp| stamp[1] += 1, "c.exe").assert_fails(2, &["another version"]);
}

#[test]
#[cfg(unix)]
fn a_damaged_copy_says_so() {
    let game = Scratch::with_main(&format!("game.quit() -- {}", "long ".repeat(40)));
    let home = Scratch::empty();
    // The first offset from the end is in the index, and the second is in the script.
    for back in [30, 150] {
        let _ = std::fs::remove_file(game.path("out/game.exe"));
        export(&game).assert_ok();
        // Another process changes the file, since a file that this process has had open for writing may not
        // be executable yet.
        let offset = game.path("out/game.exe").metadata().unwrap().len() - back;
        let script = format!("printf '~' | dd of=out/game.exe bs=1 seek={offset} conv=notrunc");
        run_to_end(Command::new("sh").current_dir(game.path("")).args(["-c", &script])).assert_ok();
        play(&game, &home, "").assert_fails(1, &["this copy of the game is damaged"]);
    }
}

#[test]
fn only_a_game_that_may_save_needs_an_id_and_each_new_game_has_its_own() {
    for (script, needs_id) in [
        ("wait(9) game.save 'a'", true),
        ("local g = game wait(9) g.save 'a'", true),
        ("wait(9) game['save'] 'a'", true),
        ("-- game.save\nlocal menu = {} menu.save = 'game.save' game.saves()", false),
    ] {
        assert_eq!(export(&Scratch::with_main(script)).err.contains("has no id"), needs_id, "{script}");
    }
    let games = [(); 2].map(|()| Scratch::empty());
    games.iter().for_each(|game| drop(game.run("new Zoé's_game").assert_ok()));
    let [first, second] = games.map(|game| String::from_utf8(game.read("Zoé's_game/retake.toml")).unwrap());
    assert!(first.contains("id = \"zo-s-game-") && first != second, "{first}");
}

#[test]
#[cfg(unix)]
fn an_export_holds_files_with_computed_names_or_behind_links_and_nothing_from_outside() {
    let main = "wait(3.1) for _, name in ipairs { 'icons/' .. 'dot', ('../more/%s'):format 'dot' } do
        print(spawn { sprite = name .. '.png' }.size) end game.quit()";
    let game = Scratch::with_main(main);
    let home = Scratch::empty();
    for name in ["art/dot.png", "more/dot.png"] {
        game.write(name, std::fs::read(project("tests/api/assets/dot.png")).unwrap());
    }
    game.write("notes/plans.json", "a secret");
    game.write("assets/.keep", "");
    home.write("diary.json", "a secret");
    for (target, link) in [("../art".into(), "icons"), (".".into(), "again"), (home.path(""), "home")] {
        std::os::unix::fs::symlink::<std::path::PathBuf, _>(target, game.path("assets").join(link)).unwrap();
    }
    export(&game).assert_ok();
    assert_eq!(memchr::memmem::find(&game.read("out/game.exe"), b"a secret"), None);
    assert_eq!(play(&game, &home, "").assert_ok().out.matches("vec(").count(), 2);
}

#[test]
fn a_scene_that_needs_an_earlier_scenes_state_does_not_block_an_export_but_a_real_error_does() {
    let game = Scratch::with_main("game.state.party = { 'a' } wait(9) game.go 'room'");
    game.write("scripts/scenes/room.lua", "print(#game.state.party)");
    export(&game).assert_fails(0, &["warning: scripts/scenes/room.lua:1", "an empty game.state"]);
    game.write("scripts/main.lua", "game.state.party = { 'a' } game.go 'room'");
    assert!(!export(&game).assert_ok().err.contains("room.lua"));
    game.write("scripts/main.lua", "game.go 'room'");
    export(&game).assert_fails(1, &["error: scripts/scenes/room.lua:1"]);
}

#[test]
#[cfg(unix)]
fn an_export_still_plays_with_a_signature_appended() {
    let game = Scratch::with_main("print 'played' game.quit()");
    let home = Scratch::empty();
    export(&game).assert_ok();
    let script = "printf 'RETAKEXP' >> out/game.exe; head -c 20000 /dev/zero >> out/game.exe";
    run_to_end(Command::new("sh").current_dir(game.path("")).args(["-c", script])).assert_ok();
    assert_eq!(play(&game, &home, "").assert_ok().out, "played\n");
}

#[test]
fn an_export_warns_its_player_of_a_save_that_fails() {
    let game = Scratch::with_main("game.save 'a' game.quit()");
    let home = Scratch::empty();
    game.write("retake.toml", "id = 'a'");
    export(&game).assert_ok();
    home.write("saves", "a file where the folder should be");
    play(&game, &home, "--saves saves").assert_fails(0, &["warning: the game cannot be saved as \"a\""]);
}

#[test]
fn after_many_scenes_a_crashs_take_has_the_latest_scenes_and_reproduces_the_crash() {
    let main = "local n = (game.state.n or 0) + 1 game.state.n = n print(n)
        if n % 50 == 0 then wait() end if n < 1000 then game.go 'main' end error 'boom'";
    let game = Scratch::with_main(&format!("if not game.state.n then wait(3.1) end {main}"));
    let home = Scratch::empty();
    export(&game).assert_ok();
    let crashed = play(&game, &home, "").assert_fails(1, &["boom"]);
    let take = crashed.err.trim_end().rsplit_once("replay this from ").unwrap().1;
    let replayed =
        crate::scratch::retake(&game.path(""), &["sim", "--take", take]).assert_fails(1, &["boom"]);
    assert!(crashed.out.ends_with(&replayed.out) && (128..=257).contains(&replayed.out.lines().count()));
}
