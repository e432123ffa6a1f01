//! Fuzzing the Lua API: every function and field, with every kind of wrong value, inside every kind of
//! callback.

use crate::scratch::{Scratch, project};

/// The names after `prefix` in the type stubs, which are checked against the bindings.
fn names_in_stubs(prefix: &str) -> String {
    let texts = std::fs::read_dir(project("types"))
        .unwrap()
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    let name = |line: &str| Some(format!("{:?},", line.strip_prefix(prefix)?.split(['(', ' ', '?']).next()?));
    texts.flat_map(|text| text.lines().filter_map(name).collect::<Vec<_>>()).collect()
}

#[test]
fn nothing_panics_or_hangs_and_each_error_has_the_scripts_line() {
    let game = Scratch::with_main(include_str!("misuse.lua"));
    game.write(
        "scripts/names.lua",
        format!(
            "return {{ functions = {{ {} }}, fields = {{ {} }} }}",
            names_in_stubs("function "),
            names_in_stubs("---@field ")
        ),
    );
    game.copy(&project("tests/api/assets"), "assets");
    let seeds = std::env::var("RETAKE_SEEDS").map_or(60, |count| count.parse().unwrap());
    let mut finished = 0;
    for seed in 0..seeds {
        let result = game.run(&format!("sim --seconds 2 --hash --seed {seed}"));
        // A callback that gets wrong values may fail outside any pcall, which ends the game with an error at
        // that line.
        let is_reported = result.code == Some(1)
            && result.err.contains("error: scripts/main.lua:")
            && !result.err.contains("ran for");
        assert!(
            (result.code == Some(0) || is_reported)
                && !result.out.contains("WRONG")
                && !result.err.contains("stuck"),
            "seed {seed}: {result:?}"
        );
        finished += i32::from(result.code == Some(0));
    }
    assert!(finished > seeds / 4, "only {finished} runs got to their end");
}
