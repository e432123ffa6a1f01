//! Tests that the sandbox behaves as `lua5.4` does, except for the differences that the manual lists.

use std::process::Command;

use crate::scratch::{Scratch, project};

#[test]
fn the_sandbox_prints_what_stock_lua_does() {
    let game = Scratch::with_main(&std::fs::read_to_string(project("tests/cli/stock_lua.lua")).unwrap());
    game.write("scripts/counted.lua", "loads = (loads or 0) + 1 return { name = ... }");
    game.write("scripts/silent.lua", "package.loaded[...] = 'by itself'");
    let Ok(stock) = Command::new("lua5.4").current_dir(game.path("scripts")).arg("main.lua").output() else {
        return eprintln!("skipped: lua5.4 is not installed");
    };
    let theirs = String::from_utf8(stock.stdout).unwrap();
    let ours = game.run("sim").assert_ok().out;
    assert!(theirs.ends_with("the end\n"), "{}", String::from_utf8_lossy(&stock.stderr));
    let different: Vec<_> =
        theirs.lines().zip(ours.lines()).filter(|(theirs, ours)| theirs != ours).collect();
    assert_eq!((different, ours.lines().count()), (Vec::new(), theirs.lines().count()));
}
