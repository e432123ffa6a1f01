//! A rig that drives a playtest tick by tick and passes it saved files directly, so that no test depends on a
//! clock.

mod changes;
mod debugger;
#[cfg(feature = "window")]
mod dragging;
mod functions;
mod future;
mod keeping;
mod landing;
mod modules;
mod properties;
mod snapshots;
mod timeline;
mod tracks;

use std::rc::Rc;
use std::time::Instant;

use glam::DVec2;

use super::edits;
use super::{Command, Mode, Options, Playtest};
use crate::content::{Files, Key, Settings};
use crate::game::{Game, Setup};
use crate::recording::{Feed, Run};
use crate::script::{Extensions, Value};
use crate::system::{Folder, read_take};
use crate::take::{Start, Take};
use crate::world::UserInput;

struct Rig {
    playtest: Playtest,
    folder: tempfile::TempDir,
    /// The tick that each replay began at.
    replayed_from: Vec<u64>,
}

fn write(folder: &std::path::Path, name: &str, text: &str) {
    let path = folder.join(if name.contains('.') { name.to_owned() } else { format!("scripts/{name}.lua") });
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

impl Rig {
    /// A name with no extension stands for `scripts/NAME.lua`.
    fn new(files: &[(&str, &str)]) -> Rig {
        Rig::with(files, Default::default(), Options::default())
    }

    fn with(files: &[(&str, &str)], extensions: Extensions, options: Options) -> Rig {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| write(folder.path(), name, text));
        let opened = Folder::open(folder.path()).unwrap();
        let base_files = opened.files().base;
        let start = Start::of(&Settings::read(&Files::new(base_files.clone())).unwrap());
        let run = Run::new(
            Setup { extensions, has_tools: true, ..Setup::new(Rc::new(opened.clone())) },
            base_files,
            start,
            Feed::default(),
        );
        let mut playtest = Playtest::new(run, opened, options);
        playtest.history.snapshots.fixed_interval = Some(50);
        playtest.disk.stop_watching();
        Rig { playtest, folder, replayed_from: Vec::new() }
    }

    fn run_until_idle(&mut self) {
        if let Mode::Replaying { ticks, .. } = &self.playtest.mode {
            self.replayed_from.push(ticks.start);
        }
        while self.playtest.is_busy() || self.playtest.comparison.is_some() {
            if self.playtest.is_replaying() {
                self.playtest.finish_replays(Instant::now() + std::time::Duration::from_millis(20));
                edits::update_preview(&self.playtest.history, &mut self.playtest.mode);
            } else if self.playtest.is_busy() {
                self.playtest.run_frame(0.0, Instant::now());
            } else {
                self.playtest.continue_comparison();
            }
        }
    }

    #[track_caller]
    fn execute(&mut self, command: Command) -> Option<serde_json::Value> {
        let answer = self.playtest.execute(command).unwrap();
        self.run_until_idle();
        answer
    }

    /// Executes a line as the console does.
    #[track_caller]
    fn enter(&mut self, line: &str) -> serde_json::Value {
        self.execute(super::console::parse(line, &self.playtest.history).unwrap()).unwrap_or_default()
    }

    fn play(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.execute(Command::Play);
            for _ in 0..2 {
                if self.playtest.is_playing() {
                    self.playtest.play_tick();
                    // A seek to a loop's start, or a file that had to land first, is not the tick that was
                    // asked for.
                    let was_a_tick = !self.playtest.is_replaying()
                        || self.playtest.mode.edit().is_some_and(|it| it.is_live());
                    self.run_until_idle();
                    if was_a_tick {
                        break;
                    }
                }
            }
        }
    }

    fn save(&mut self, name: &str, text: &str) {
        write(self.folder.path(), name, text);
        self.playtest.notices = Default::default();
        let disk = &mut self.playtest.disk;
        disk.pending = disk.read_changes([String::new()].into(), &Default::default(), Instant::now());
        self.playtest.land_saved_files();
        self.run_until_idle();
    }

    fn seek(&mut self, tick: u64) {
        self.execute(Command::Seek(tick));
    }

    /// Presses a key for one tick, and releases it in the next tick.
    fn tap(&mut self, key: &str) {
        let key = Key::named(key).unwrap();
        for user_input in [UserInput::Press(key), UserInput::Release(key)] {
            self.execute(Command::Play);
            self.playtest.user_input(user_input);
            self.play(1);
        }
    }

    fn click(&mut self, x: f64, y: f64) {
        self.playtest.user_input(UserInput::Point(DVec2::new(x, y)));
        self.tap("mouse_left");
    }

    fn game(&self) -> &Game {
        self.playtest.game()
    }

    fn tick(&self) -> u64 {
        self.playtest.history.run().tick()
    }

    /// The playhead and the timeline's length, in ticks.
    fn span(&self) -> (u64, u64) {
        (self.playtest.history.now(), self.playtest.history.length())
    }

    #[track_caller]
    fn assert_at(&self, name: &str, expected: [f64; 2]) {
        let pos = self.game().find(name).unwrap().pos();
        assert!(DVec2::from(pos).distance(expected.into()) < 1e-6, "{name} is at {pos:?}, not {expected:?}");
    }

    fn field(&self, name: &str, field: &str) -> Value {
        self.game().find(name).unwrap().field(field)
    }

    fn has_notice_with(&self, words: &str) -> bool {
        self.playtest.notices.all().iter().any(|notice| notice.text.contains(words))
    }

    #[track_caller]
    fn assert_notice(&self, words: &str) {
        let notices: Vec<&str> = self.playtest.notices.all().iter().map(|notice| &notice.text[..]).collect();
        assert!(notices.iter().any(|line| line.contains(words)), "{notices:?} does not say {words:?}");
    }

    /// The hash at `tick` in a fresh run of a take. The take's recorded hashes are checked on the way.
    fn hash_of(&self, take: &Take, tick: u64) -> u64 {
        let mut run = Run::play_back(self.game().setup.clone(), take);
        run.follow_scene_changes();
        while run.take.ticks() < tick {
            assert!(run.game.host.exit.is_none(), "{:?}", run.game.host.exit);
            run.step();
            run.follow_scene_changes();
        }
        assert!(!run.has_diverged);
        run.game.hash()
    }

    /// The take that is being recorded, as it is on disk.
    fn recorded(&mut self) -> Take {
        self.playtest.history.save();
        read_take(self.playtest.history.path()).unwrap().0
    }

    fn takes(&self) -> Vec<std::path::PathBuf> {
        let mut paths: Vec<_> = std::fs::read_dir(self.folder.path().join(".retake"))
            .unwrap()
            .map(|it| it.unwrap().path())
            .collect();
        paths.sort();
        paths
    }
}
