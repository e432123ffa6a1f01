//! Tests of the real watcher, with files saved in the ways that editors save them.

use std::io::Write;
use std::time::Duration;

use crate::scratch::{PlaytestProcess, Scratch};

fn script(word: &str) -> String {
    format!("every(0.05, function() print '{word}' end)")
}

/// Waits for any pending reload, and returns the number of reloads since the last call.
fn reloads(playtest: &mut PlaytestProcess, word: &str) -> usize {
    (0..8).for_each(|_| _ = playtest.wait_for(word));
    playtest.seen.drain(..).filter(|line| line.starts_with("reloaded")).count()
}

#[test]
fn each_way_of_saving_lands_once_and_an_unchanged_file_never_lands() {
    let game = Scratch::with_main(&script("first"));
    let mut playtest = game.play(&[]);
    let main = game.path("scripts/main.lua");
    assert_eq!(reloads(&mut playtest, "first"), 0);

    game.write("scripts/main.lua.tmp", script("renamed"));
    std::fs::rename(game.path("scripts/main.lua.tmp"), &main).unwrap();
    assert_eq!(reloads(&mut playtest, "renamed"), 1);

    let mut file = std::fs::File::create(&main).unwrap();
    std::thread::sleep(Duration::from_millis(200));
    file.write_all(script("truncated").as_bytes()).unwrap();
    assert_eq!(reloads(&mut playtest, "truncated"), 1);

    (0..10).for_each(|number| std::fs::write(&main, script(&format!("burst{number}"))).unwrap());
    assert_eq!(reloads(&mut playtest, "burst9"), 1);

    game.write("scripts/new/deep/word.lua", "return 'a'");
    playtest.wait_for("scripts/new/deep/word.lua");
    assert_eq!(reloads(&mut playtest, "burst9"), 1);
    game.write("scripts/new/deep/word.lua", "return 'b'");
    playtest.wait_for("scripts/new/deep/word.lua");
    assert_eq!(reloads(&mut playtest, "burst9"), 1);

    game.write("scripts/main.lua", game.read("scripts/main.lua"));
    ["scripts/.main.lua.swp", "scripts/main.lua~", "scripts/.#main.lua", "scripts/4913"]
        .iter()
        .for_each(|name| game.write(name, "junk"));
    assert_eq!(reloads(&mut playtest, "burst9"), 0);
}

#[test]
fn a_replay_prints_nothing_again() {
    let game = Scratch::with_main(&format!("print 'start' {}", script("old")));
    let mut playtest = game.play(&[]);
    playtest.wait_for("old");
    game.write("scripts/main.lua", format!("print 'start' {}", script("new")));
    playtest.wait_for("new");
    assert_eq!(playtest.seen.iter().filter(|line| *line == "start").count(), 1);
}

#[cfg(unix)]
#[test]
fn a_save_lands_through_a_link_to_a_file_or_a_folder_inside_the_game() {
    let game = Scratch::with_main("print(require 'word', require 'lib.word')");
    let files = ["elsewhere/deep/word.lua", ".vendor/word.lua"];
    files.iter().for_each(|file| game.write(file, "return 1"));
    std::os::unix::fs::symlink("../elsewhere/deep/word.lua", game.path("scripts/word.lua")).unwrap();
    std::os::unix::fs::symlink("../.vendor", game.path("scripts/lib")).unwrap();
    let mut playtest = game.console();
    playtest.send_all("advance 1");
    for round in 2..4 {
        for (file, name) in files.into_iter().zip(["word", "lib.word"]) {
            game.write("draft.tmp", format!("return {round}"));
            std::fs::rename(game.path("draft.tmp"), game.path(file)).unwrap();
            playtest.wait_for("reloaded");
            assert_eq!(playtest.value(&format!("= require '{name}'")), round);
        }
    }
}
