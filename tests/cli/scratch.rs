//! A game in a temporary folder, and running `retake` on it.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

pub const RETAKE: &str = env!("CARGO_BIN_EXE_retake");

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder of the public test data.
/// A test that reads such a folder is `#[ignore]`d, and has `public_data` in its path.
pub fn data(set: &str) -> PathBuf {
    let folder = project("../shared/data").join(set);
    assert!(folder.is_dir(), "../shared/data/{set} is absent");
    folder
}

/// A font from the packages that `.ci/install test` installs.
pub fn system_font(name: &str) -> Vec<u8> {
    std::fs::read(Path::new("/usr/share/fonts").join(name)).expect("the font is installed")
}

#[derive(Debug)]
pub struct CommandOutput {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl CommandOutput {
    #[track_caller]
    pub fn assert_ok(self) -> CommandOutput {
        assert_eq!(self.code, Some(0), "{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn assert_fails(self, code: i32, words: &[&str]) -> CommandOutput {
        assert_eq!(self.code, Some(code), "{}\n{}", self.out, self.err);
        words.iter().for_each(|word| {
            assert!(
                self.err.contains(word) || self.out.contains(word),
                "no {word:?} in:\n{}\n{}",
                self.out,
                self.err
            )
        });
        self
    }
}

pub fn retake(folder: &Path, arguments: &[&str]) -> CommandOutput {
    run_to_end(Command::new(RETAKE).current_dir(folder).args(arguments))
}

pub fn run_to_end(command: &mut Command) -> CommandOutput {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    CommandOutput { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn empty() -> Scratch {
        Scratch(tempfile::Builder::new().prefix("a game é ").tempdir().unwrap())
    }

    pub fn with_main(script: &str) -> Scratch {
        let game = Scratch::empty();
        game.write("scripts/main.lua", script);
        game
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The sorted names in one of the game's folders.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    pub fn copy(&self, from: &Path, to: &str) {
        for entry in
            walkdir::WalkDir::new(from).into_iter().flatten().filter(|entry| entry.file_type().is_file())
        {
            self.write(
                &format!("{to}/{}", entry.path().strip_prefix(from).unwrap().display()),
                std::fs::read(entry.path()).unwrap(),
            );
        }
    }

    /// The arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> CommandOutput {
        retake(self.0.path(), &arguments.split(' ').collect::<Vec<_>>())
    }

    /// Starts a paused playtest that reads console commands.
    pub fn console(&self) -> PlaytestProcess {
        self.play(&["--console", "--paused"])
    }

    pub fn play(&self, arguments: &[&str]) -> PlaytestProcess {
        let mut command = Command::new(RETAKE);
        command
            .current_dir(self.0.path())
            .args(["run", "--headless"])
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (sender, lines) = channel();
        let pipes: [Box<dyn Read + Send>; 2] =
            [Box::new(child.stdout.take().unwrap()), Box::new(child.stderr.take().unwrap())];
        for (pipe, sender) in pipes.into_iter().zip([sender.clone(), sender]) {
            std::thread::spawn(move || {
                BufReader::new(pipe).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
            });
        }
        PlaytestProcess { child, lines, seen: Vec::new() }
    }
}

/// A headless playtest, which is killed when this is dropped.
pub struct PlaytestProcess {
    child: Child,
    lines: Receiver<String>,
    /// The lines of stdout and stderr that have been read so far.
    pub seen: Vec<String>,
}

impl PlaytestProcess {
    /// Sends a line to the console, and waits for the answer.
    #[track_caller]
    pub fn ask(&mut self, command: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{command}").unwrap();
        loop {
            let line = self.wait_for("");
            if line == "ok" || line.starts_with("ok ") || line.starts_with("error ") {
                return line;
            }
        }
    }

    /// Sends a command whose answer must be `ok`, and returns the answer's value.
    #[track_caller]
    pub fn value(&mut self, command: &str) -> serde_json::Value {
        let answer = self.ask(command);
        assert!(answer.starts_with("ok"), "{command}: {answer}");
        serde_json::from_str(&answer[2..]).unwrap_or_default()
    }

    /// Sends commands that are separated by commas. Each must succeed.
    #[track_caller]
    pub fn send_all(&mut self, commands: &str) {
        commands.split(", ").for_each(|command| _ = self.value(command));
    }

    pub fn wait_for_exit(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    #[track_caller]
    pub fn wait_for(&mut self, words: &str) -> String {
        let began = std::time::Instant::now();
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(60).saturating_sub(began.elapsed()));
            let line = line.unwrap_or_else(|_| panic!("no {words:?} after {:?}", self.seen));
            self.seen.push(line.clone());
            if line.contains(words) {
                return line;
            }
        }
    }
}

impl Drop for PlaytestProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
