//! Playtests driven tick by tick, with saves handed over directly, so that nothing depends on a clock.

mod landing;
mod law;
mod timeline;
mod understudy;

use std::time::{Duration, Instant};

use glam::DVec2;

use super::{Options, Playtest};
use crate::content::{Files, Folder, Key, Origin, Settings};
use crate::game::{Game, Start};
use crate::script::Value;
use crate::take::{Feed, Run, Take};
use crate::world::Gesture;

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
    /// A name with no extension is a script's.
    fn new(files: &[(&str, &str)]) -> Rig {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| write(folder.path(), name, text));
        let opened = Folder::open(folder.path()).unwrap();
        let origin = Origin::on_disk(opened.clone());
        let start = Start::of(&Settings::read(&Files::new(origin.clone())).unwrap());
        Rig {
            playtest: Playtest::new(
                Run::new(opened.into(), origin, start, Feed::default()),
                Options::default(),
            ),
            folder,
            replayed_from: Vec::new(),
        }
    }

    fn catch_up(&mut self) {
        self.replayed_from.extend(self.playtest.replay.as_ref().map(|replay| replay.from));
        while self.playtest.replay.is_some() {
            self.playtest.replay_until(Instant::now());
        }
    }

    /// Gives the understudy all the time that it needs.
    fn rehearse(&mut self) {
        self.playtest.rehearse_until(Instant::now() + Duration::from_secs(3600));
    }

    fn play(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.playtest.paused = false;
            self.playtest.go_on();
            self.catch_up();
            if self.playtest.is_playing() {
                self.playtest.tick();
                self.catch_up();
            }
        }
    }

    fn save(&mut self, name: &str, text: &str) {
        write(self.folder.path(), name, text);
        self.playtest.notices.clear();
        if let Some(saved) =
            self.playtest.saves.examine([String::new()].into(), &Default::default(), Instant::now())
        {
            self.playtest.land(saved);
        }
        self.catch_up();
    }

    fn seek(&mut self, tick: u64) {
        self.playtest.seek(tick);
        self.catch_up();
    }

    /// Presses a key for one tick, and lets go in the next.
    fn tap(&mut self, key: &str) {
        let key = Key::named(key).unwrap();
        for gesture in [Gesture::Press(key), Gesture::Release(key)] {
            self.playtest.gesture(gesture);
            self.play(1);
        }
    }

    fn click(&mut self, x: f64, y: f64) {
        self.playtest.gesture(Gesture::Point(DVec2::new(x, y)));
        self.tap("mouse_left");
    }

    fn game(&self) -> &Game {
        self.playtest.game()
    }

    fn tick(&self) -> u64 {
        self.playtest.run.tick()
    }

    #[track_caller]
    fn assert_at(&self, name: &str, place: [f64; 2]) {
        let pos = self.game().find(name).unwrap().pos();
        assert!(DVec2::from(pos).distance(place.into()) < 1e-6, "{name} is at {pos:?}, not {place:?}");
    }

    fn field(&self, name: &str, field: &str) -> Value {
        self.game().find(name).unwrap().field(field)
    }

    #[track_caller]
    fn assert_told(&self, words: &str) {
        let told: Vec<&str> = self.playtest.notices.iter().map(|notice| &notice.text[..]).collect();
        assert!(told.iter().any(|line| line.contains(words)), "{told:?} does not say {words:?}");
    }

    /// The hash at the end of a fresh run of a take, which checks each of the take's own on the way.
    fn hash_of(&self, take: Take) -> u64 {
        let (ticks, scenes) = (take.ticks(), take.scenes.len());
        let mut run = Run::new(
            self.game().setup.clone(),
            take.origin,
            take.scenes[0].start.clone(),
            Feed::new(take.scenes, true),
        );
        while run.take.ticks() < ticks || run.take.scenes.len() < scenes {
            assert_eq!(run.game.fault(), None);
            if run.game.host.exit.is_none() {
                run.step(None, &[]);
            } else {
                run.follow_scenes();
            }
        }
        run.game.hash()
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
