//! Runs the tests of `retake dap`, which are written for VS Code's own client of the protocol.

use std::process::Command;

use crate::scratch::{RETAKE, project, run_to_end};

#[test]
#[ignore = "needs Node.js and the packages that `make test` installs"]
fn an_editor_can_debug_a_game() {
    let mut node = Command::new("node");
    node.env("RETAKE", RETAKE).env("NODE_PATH", project("target/tools/node/node_modules"));
    run_to_end(node.arg("--test").arg(project("tests/cli/dap.test.js"))).assert_ok();
}
