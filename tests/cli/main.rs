//! The `retake` command, run as its users run it.

mod commands;
mod damage;
mod determinism;
mod manual;
mod misuse;
mod public_data;
mod runaways;
mod sandbox;
mod scratch;
mod takes;
mod watching;

#[test]
fn the_api_passes_its_lua_tests() {
    scratch::retake(&scratch::project("tests/api"), &["test"]).assert_ok();
}
