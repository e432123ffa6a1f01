//! Tests that a Rust program which runs the `retake` command keeps its own functions and moves in every
//! subcommand.
//! With `RETAKE_AS_HOST` set, this program acts as `examples/own_command`. Otherwise it tests that example.

#[path = "../examples/own_command/main.rs"]
mod example;

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

/// Returns the program's stdout.
#[track_caller]
fn run(program: &Path, folder: &Path, arguments: &str, input: &str) -> String {
    let mut command = Command::new(program);
    command.current_dir(folder).args(arguments.split(' ')).env("RETAKE_AS_HOST", "yes");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn main() -> ExitCode {
    if std::env::var_os("RETAKE_AS_HOST").is_some() {
        return example::main();
    }
    let this_program = std::env::current_exe().unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let host = |arguments: &str, input: &str| run(&this_program, scratch.path(), arguments, input);
    assert_eq!(host("sim --seconds 1", ""), "glided to 300, 150\n");

    for (name, text) in [
        ("scripts/main.lua", "kite = spawn { speed = 60 } kite:glide(120):wait() print(kite.x // 1)"),
        ("tests/a_test.lua", "test('glides', function() expect(spawn():glide(1):wait()).to_be(true) end)"),
    ] {
        let path = scratch.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let answers =
        host("run . --headless --console --paused --record tests/a.take", "advance 1.5\nseek 1\n= kite.x\n");
    assert_eq!(answers.lines().last(), Some("ok 60.0"));
    assert!(host("test . --sync-test", "").contains("2 passed, 0 failed"));
    host("export . --out game.exe", "");
    assert_eq!(
        run(&scratch.path().join("game.exe"), scratch.path(), "--headless --seconds 2.1", ""),
        "120.0\n"
    );
    ExitCode::SUCCESS
}
