//! Tests of the `retake` command, run as its users run it.

mod action;
mod commands;
mod console;
mod damage;
mod dap;
mod determinism;
mod dialogue;
mod export;
mod files;
mod layers;
mod leaving;
mod manual;
mod maps;
mod misuse;
mod moments;
mod near_misses;
mod patches;
mod player_settings;
mod public_data;
mod released_saves;
mod report;
mod runaways;
mod sandbox;
mod saves;
mod scratch;
mod stock_lua;
mod takes;
mod translations;
mod watching;

#[test]
fn the_api_passes_its_lua_tests() {
    scratch::retake(&scratch::project("tests/api"), &["test"]).assert_ok();
}

#[test]
fn the_api_passes_its_lua_tests_with_every_tick_run_twice_from_a_snapshot() {
    scratch::retake(&scratch::project("tests/api"), &["test", "--sync-test"]).assert_ok();
}

#[test]
fn the_example_game_passes_its_tests_and_its_take_wins() {
    let game = scratch::project("examples/balloon");
    assert!(!scratch::retake(&game, &["check"]).assert_ok().err.contains("warning"));
    scratch::retake(&game, &["test"]).assert_ok();
    let out = scratch::Scratch::empty();
    let trace = out.path("trace").display().to_string();
    scratch::retake(&game, &["sim", "--inputs", "tests/win.take", "--trace", &trace]).assert_ok();
    assert!(String::from_utf8(out.read("trace")).unwrap().contains(r#""scene":"ending""#));
}
