//! Takes on disk.

use crate::scratch::{Scratch, project};

const MAIN: &str =
    "local hero = spawn { name = 'hero' } hero:wander() every(0.1, function() print(game.time) end)";

fn recorded() -> Scratch {
    let game = Scratch::with_main(MAIN);
    game.run("sim --seconds 3 --record a.take").assert_ok();
    game
}

#[test]
fn a_take_plays_with_the_scripts_inside_it_and_inputs_with_todays() {
    let game = recorded();
    let played = game.run("sim --seconds 3 --hash").out;
    game.write("scripts/main.lua", "wait(3) print 'today' wait(1) print 'too late'");
    assert_eq!(game.run("sim --take a.take --hash").assert_ok().out, played);
    assert_eq!(game.run("sim --inputs a.take").assert_ok().out, "today\n");
}

#[test]
fn a_killed_playtest_leaves_a_take_that_plays_to_within_a_second_of_the_end() {
    let game = Scratch::with_main(MAIN);
    let mut playing = game.play(&[]);
    playing.wait_for("0.5");
    game.write("scripts/main.lua", format!("{MAIN} -- edited"));
    playing.wait_for("2.5");
    game.write("scripts/main.lua", format!("{MAIN} -- again"));
    drop(playing);
    let ran = game.run("sim --take .retake/0001.take").assert_ok();
    assert!(ran.err.contains("truncated") && ran.out.lines().any(|line| line == "1.5"), "{ran:?}");
}

#[test]
fn a_folder_that_cannot_be_written_to_is_a_warning() {
    let game = Scratch::with_main(MAIN);
    game.write(".retake", "a file where the folder would be");
    let ran = game.run("run --headless --seconds 0.6").assert_ok();
    assert!(ran.err.matches("cannot record").count() == 1 && ran.out.ends_with("0.6\n"), "{ran:?}");
}

#[test]
fn a_truncated_take_plays_and_a_damaged_or_newer_one_is_refused_by_name() {
    let game = recorded();
    let whole = game.read("a.take");
    game.write("cut.take", &whole[..whole.len() - 3]);
    assert!(game.run("sim --take cut.take").assert_ok().err.contains("truncated"));
    for (place, words) in [(0, "not a take"), (9, "newer"), (13, "damaged"), (60, "damaged")] {
        let mut bytes = whole.clone();
        bytes[place] ^= 0x10;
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
    let ran = game.run("sim --take a.take").assert_ok();
    assert!(ran.out == "vec(3, 4)\n" && ran.err.contains("assets/a.png"), "{ran:?}");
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

/// These were written by format version 1, and every later version must open them.
#[test]
fn the_first_formats_still_open() {
    let game = Scratch::with_main("print(path.load('version-1').length)");
    game.copy(&project("tests/fixtures"), "assets/paths");
    assert_eq!(game.run("sim").assert_ok().out, "120.0\n");
    let ran = game.run("sim --take assets/paths/version-1.take").assert_ok();
    assert_eq!(
        (&ran.out[..], &ran.err[..]),
        ("clicked\tvec(300, 200)\npicked\t2\nedited\nsecond scene\t2\n", "")
    );
}

/// The first release recorded it: twelve scenes of `crowd.lua`, with a hash for each second.
#[test]
fn a_released_take_of_every_move_and_wall_gives_the_same_worlds() {
    let game = Scratch::with_main("");
    game.copy(&project("tests/fixtures"), "fixtures");
    let ran = game.run("sim --take fixtures/crowd.take").assert_ok();
    assert_eq!(ran.out, "a crowd has played\n".repeat(12));
}
