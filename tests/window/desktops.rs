//! Tests of the window on other kinds of desktop: with OpenGL alone, on a small screen, and on Wayland.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::rig::{Game, RED};

#[test]
#[ignore = "opens a window"]
fn a_window_opens_with_opengl_alone_and_fits_the_screen() {
    let game = Game::new("game.background = 'red'");
    game.write("retake.toml", "size = [4000, 1000]");
    let mut command = game.command("run --picture .last.png");
    command.env("VK_ICD_FILENAMES", "none").env("WINIT_X11_SCALE_FACTOR", "1.5");
    let picture = game.open_with(command).quit();
    assert!((1000..=1920).contains(&picture.width()), "{}", picture.width());
    assert_eq!(picture[(picture.width() / 2, picture.height() / 2)], RED);
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn wait_until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(30), "{what} never came");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
#[ignore = "needs sway"]
fn a_window_that_wayland_hides_goes_on_playing_and_reloading() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let game = Game::new("every(0.25, function() print 'first' end)");
    let runtime = tempfile::tempdir().unwrap();
    std::fs::set_permissions(runtime.path(), PermissionsExt::from_mode(0o777)).unwrap();
    let mut sway = Command::new("sway");
    sway.args(["--config", "/dev/null"]).env_remove("DISPLAY").stderr(Stdio::null());
    sway.env("XDG_RUNTIME_DIR", runtime.path()).env("WLR_BACKENDS", "headless").env("WLR_RENDERER", "pixman");
    // sway refuses to run as root.
    if runtime.path().metadata().unwrap().uid() == 0 {
        sway.uid(65_534).gid(65_534);
    }
    let _sway = Running(sway.spawn().unwrap());
    let socket = |start: &str| {
        let mut names =
            runtime.path().read_dir().unwrap().flatten().map(|it| it.file_name().into_string().unwrap());
        names
            .find(|name| name.starts_with(start) && !name.ends_with(".lock"))
            .map(|name| runtime.path().join(name))
    };
    let [display, control] = ["wayland-", "sway-ipc"].map(|name| wait_until(name, || socket(name)));
    let swaymsg = |words: &str| {
        Command::new("swaymsg").env("SWAYSOCK", &control).args(words.split(' ')).output().unwrap()
    };

    let mut command = game.command("run");
    command.env("WAYLAND_DISPLAY", display).env_remove("DISPLAY");
    let _retake = Running(command.stdout(std::fs::File::create(game.path(".out")).unwrap()).spawn().unwrap());
    let tree = || String::from_utf8(swaymsg("-t get_tree").stdout).unwrap();
    wait_until("the window", || tree().contains("Retake under test").then_some(()));
    assert!(swaymsg("workspace 2").status.success());
    let count = |word| game.read(".out").matches(word).count();
    let before = count("first");
    wait_until("more ticks", || (count("first") > before + 6).then_some(()));
    game.scene("every(0.25, function() print 'second' end)");
    wait_until("the edit", || (count("second") > 0).then_some(()));
}
