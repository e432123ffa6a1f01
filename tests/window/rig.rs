//! A game in a temporary folder, and its window, driven with xdotool.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use image::{Rgba, RgbaImage};
use tempfile::TempDir;

pub const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
pub const BLUE: Rgba<u8> = Rgba([0, 0, 255, 255]);

/// Added to every first scene, so that a test can tell when its input has arrived, and can end the game.
const PREAMBLE: &str =
    r#"on("key", function(key) print("key " .. key) if key == "q" then game.quit() end end) "#;

/// Tests take turns, since there is one pointer and one keyboard focus.
/// Xvfb refuses clients while it resets, which it does whenever its last client leaves.
/// So an idle xdotool stays connected until the tests end and close its input.
static DISPLAY: LazyLock<Mutex<Child>> = LazyLock::new(|| {
    let idle = Command::new("xdotool").arg("-").stdin(Stdio::piped()).spawn().expect("xdotool is installed");
    sleep(Duration::from_millis(500));
    Mutex::new(idle)
});

pub struct Game {
    folder: TempDir,
}

impl Game {
    pub fn new(scene: &str) -> Game {
        let game = Game { folder: TempDir::new().unwrap() };
        game.write("retake.toml", "title = \"Retake under test\"");
        game.scene(scene);
        game
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn scene(&self, text: &str) {
        self.write("scripts/main.lua", format!("{PREAMBLE}{text}"));
    }

    pub fn paint(&self, name: &str, image: &RgbaImage) {
        let mut png = std::io::Cursor::new(Vec::new());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        self.write(name, png.into_inner());
    }

    /// The command's `HOME` is the game's folder, so an `.asoundrc` there decides where the sound goes.
    pub fn command(&self, words: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_retake").into(), words)
    }

    fn command_of(&self, program: PathBuf, words: &str) -> Command {
        let mut command = Command::new(program);
        command.args(words.split(' ')).current_dir(self.folder.path());
        command
            .env("HOME", self.folder.path())
            .env("VISUAL", "echo edit")
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env_remove("WAYLAND_DISPLAY");
        if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
            command.env("XDG_RUNTIME_DIR", self.folder.path());
        }
        command
    }

    /// Runs a command with no display, and expects it to succeed.
    pub fn retake(&self, words: &str) -> Output {
        let output = self.command(words).env_remove("DISPLAY").output().unwrap();
        assert!(output.status.success(), "retake {words}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    pub fn render(&self, seconds: f64) -> RgbaImage {
        self.retake(&format!("render --out .shot.png --seconds {seconds}"));
        image::open(self.path(".shot.png")).unwrap().into_rgba8()
    }

    pub fn open(&self) -> Window<'_> {
        self.open_with(self.command("run --record .played.take --picture .last.png"))
    }

    /// Exports the game, and opens the export.
    pub fn open_export(&self) -> Window<'_> {
        self.retake("export --out .game");
        let mut command = self.command_of(self.path(".game"), "--record .played.take");
        command.env("XDG_DATA_HOME", self.path(".data"));
        self.open_with(command)
    }

    pub fn open_with(&self, mut command: Command) -> Window<'_> {
        let display_lock = DISPLAY.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.path(".asoundrc").exists() {
            self.write(".asoundrc", "pcm.!default { type hw card no_such_card }");
        }
        let [out, err] = [".out", ".err"].map(|name| fs::File::create(self.path(name)).unwrap());
        let child = command.stdout(out).stderr(err).spawn();
        let mut window =
            Window { game: self, child: child.unwrap(), id: String::new(), _display_lock: display_lock };
        let search = format!("search --all --onlyvisible --pid {} --name Retake", window.child.id());
        window.id = window.wait_until("the window", || xdotool(&search).lines().next().map(str::to_owned));
        window.act("windowfocus --sync WINDOW");
        window.wait_for_input();
        window
    }
}

fn xdotool(words: &str) -> String {
    let output = Command::new("xdotool").args(words.split(' ')).output().expect("xdotool is installed");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub struct Window<'a> {
    game: &'a Game,
    child: Child,
    id: String,
    _display_lock: MutexGuard<'static, Child>,
}

impl Window<'_> {
    /// Runs xdotool, and waits for a few frames.
    /// `WINDOW` stands for this window, and `to X Y` moves the pointer within it.
    pub fn act(&self, words: &str) {
        xdotool(&words.replace("to ", "mousemove --window WINDOW ").replace("WINDOW", &self.id));
        sleep(Duration::from_millis(300));
    }

    pub fn wait_until<T>(&self, what: &str, mut found: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(30) {
            if let Some(found) = found() {
                return found;
            }
            sleep(Duration::from_millis(20));
        }
        panic!(
            "{what} never came.\nstdout:\n{}\nstderr:\n{}",
            self.game.read(".out"),
            self.game.read(".err")
        );
    }

    /// The rest of each line that the game has printed which begins with `start`.
    pub fn printed(&self, start: &str) -> Vec<String> {
        self.game
            .read(".out")
            .lines()
            .filter_map(|line| Some(line.strip_prefix(start)?.trim().to_owned()))
            .collect()
    }

    pub fn wait_for_print(&self, start: &str) -> String {
        self.wait_until(start, || self.printed(start).pop())
    }

    /// Presses a key, and returns the rest of the next printed line that begins with `start`.
    pub fn ask(&self, key: &str, start: &str) -> String {
        let before = self.printed(start).len();
        self.act(&format!("key {key}"));
        self.wait_until(start, || self.printed(start).into_iter().nth(before))
    }

    /// Waits until the game has handled all the input so far.
    pub fn wait_for_input(&self) {
        self.ask("Home", "key home");
    }

    /// Makes a change, and waits for a new line about `file` on stderr.
    pub fn reload(&self, file: &str, change: impl FnOnce()) {
        let count = || self.game.read(".err").matches(file).count();
        let before = count();
        change();
        self.wait_until(file, || (count() > before).then_some(()));
    }

    /// Presses a key that ends the process, and returns the exit code.
    pub fn end_with(&mut self, key: &str) -> Option<i32> {
        self.act(&format!("key {key}"));
        let start = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < Duration::from_secs(30), "it did not quit: {}", self.game.read(".err"));
            sleep(Duration::from_millis(20));
        }
        self.child.wait().unwrap().code()
    }

    /// Quits the game, and returns its last frame.
    pub fn quit(mut self) -> RgbaImage {
        assert_eq!(self.end_with("q"), Some(0), "{}", self.game.read(".err"));
        image::open(self.game.path(".last.png")).unwrap().into_rgba8()
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn numbers(line: &str) -> Vec<f64> {
    line.split_whitespace().map(|word| word.parse().unwrap()).collect()
}
