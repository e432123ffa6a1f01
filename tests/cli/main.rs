//! The `retake` command, run as its users run it.

mod commands;
mod console;
mod damage;
mod determinism;
mod dialogue;
mod layers;
mod manual;
mod maps;
mod misuse;
mod near_misses;
mod public_data;
mod runaways;
mod sandbox;
mod scratch;
mod stock_lua;
mod takes;
mod watching;

#[test]
fn the_api_passes_its_lua_tests() {
    scratch::retake(&scratch::project("tests/api"), &["test"]).assert_ok();
}

#[test]
fn it_passes_them_with_every_tick_run_twice_from_a_snapshot() {
    scratch::retake(&scratch::project("tests/api"), &["test", "--sync-test"]).assert_ok();
}
