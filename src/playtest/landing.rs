//! Choosing where an edit lands.

use super::replay::{Edit, Purpose, Replay};
use super::saves::Saved;
use super::{Mark, Playtest};
use crate::content::{Changes, SETTINGS, Settings};
use crate::game::Game;
use crate::take::{Event, Scene, Take};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Landing {
    Now,
    /// A cutscene that is not playing has it the next time.
    NextPlay,
    SceneStart,
    /// At the start of a cutscene that is playing.
    Cutscene(u64),
    /// At the start of one that has ended, from where the game plays again.
    Again(u64),
}

fn choose(game: &Game, changes: &Changes) -> Landing {
    let reach = game.host.reach(changes);
    // A scene that failed as it started has not shown all that it needs.
    if reach.scene || changes.contains_key(SETTINGS) || game.host.exit.is_some() {
        return Landing::SceneStart;
    }
    let reached = || {
        game.host
            .showings()
            .iter()
            .filter(|showing| showing.file.as_ref().is_some_and(|file| reach.cutscenes.contains(file)))
    };
    let playing = reached().find(|showing| !showing.is_over).map(|showing| showing.began);
    let again =
        reached().rfind(|showing| showing.file.as_ref().is_some_and(|file| changes.contains_key(file)));
    match (playing, again.filter(|showing| showing.is_over).map(|showing| showing.began)) {
        (Some(playing), Some(ended)) if ended < playing => Landing::Cutscene(ended),
        (Some(playing), _) => Landing::Cutscene(playing),
        (None, Some(ended)) => Landing::Again(ended),
        (None, None) if reach.behaviors.is_empty() && !reach.cutscenes.is_empty() => Landing::NextPlay,
        (None, None) => Landing::Now,
    }
}

impl Saved {
    pub(super) fn line(&self, place: &str) -> String {
        let names = match &self.names[..] {
            [first, _, _, rest @ ..] if !rest.is_empty() => format!("{first} and {} more", rest.len() + 2),
            few => few.join(", "),
        };
        format!("reloaded {names}: {place}, in {} ms", self.at.elapsed().as_millis())
    }
}

impl Playtest {
    /// Brings the world in line with the files on disk.
    pub(super) fn land(&mut self, mut saved: Saved) {
        // A save during a replay takes that replay's place, and is judged against the world that is still shown.
        match self.replay.take() {
            Some(Replay { purpose: Purpose::Edit(Edit { saved: Saved { mut names, .. }, .. }), .. }) => {
                names.retain(|name| !saved.names.contains(name));
                saved.names.extend(names);
            }
            Some(replay) => self.finish_replay(replay),
            None => {}
        }
        let changes = self.saves.disk.since(self.game().files());
        if changes.is_empty() && self.setback.is_none() {
            return self.notify(saved.line("now"));
        }
        self.leave_future();
        let (landing, now) = (choose(self.game(), &changes), self.run.tick());
        let (mut scene, rate) = (self.scene_to_replay(), self.game().rate());
        let began = |tick: u64| format!("at the cutscene's start ({:.1} s)", tick as f64 / rate);
        match landing {
            Landing::Now | Landing::NextPlay if scene.ticks <= now => {
                self.land_now(saved, changes, landing == Landing::NextPlay)
            }
            Landing::Now | Landing::NextPlay => {
                self.land_in(scene, Edit::new(saved, now + 1, "where it stopped"))
            }
            Landing::SceneStart => self.land_in(scene, Edit::new(saved, 0, "at the scene's start")),
            Landing::Cutscene(tick) => self.land_in(scene, Edit::new(saved, tick, began(tick))),
            Landing::Again(tick) => {
                scene.ticks = tick;
                scene.events.retain(|(at, event)| *at <= tick || matches!(event, Event::Answer(_)));
                self.save_take(false);
                self.archive.fork();
                self.land_in(scene, Edit { plays_again: true, ..Edit::new(saved, tick, began(tick)) });
            }
        }
    }

    /// The present scene, with any later input that a setback has kept.
    fn scene_to_replay(&self) -> Scene {
        self.setback.as_ref().map_or_else(|| self.run.whole_scene(), |setback| setback.scene.clone())
    }

    fn land_now(&mut self, saved: Saved, changes: Changes, is_for_later: bool) {
        if let Some(setback) = self.setback.take() {
            self.paused &= setback.problem.is_some();
            self.archive.start_over();
            self.run.feed.drop_edits();
            self.match_hands();
        }
        let before = Scene { ticks: self.run.tick(), ..self.run.whole_scene() };
        self.marks.push((self.run.take.ticks() + 1, Mark::Edit));
        self.owed -= self.game().world().dt;
        let reloaded = self.step_with((!changes.is_empty()).then_some(changes));
        if reloaded.needs_replay {
            return self.land_in(before, Edit::new(saved, 0, "at the scene's start"));
        }
        self.notify(saved.line(if is_for_later { "for the next time that it plays" } else { "now" }));
        if reloaded.start_changed {
            self.notify("its start has changed, and has already run: F5 replays the scene".to_owned());
        }
        self.forecast.iter_mut().for_each(|forecast| forecast.start_over());
        self.after_tick();
    }

    /// Replays `scene` up to its end, with the files on disk from the edit's tick on.
    fn land_in(&mut self, scene: Scene, edit: Edit) {
        let (earlier, index) = (&self.run.take, self.run.take.scenes.len() - 1);
        let scenes = earlier.scenes[..index].iter().cloned().chain([scene]).collect();
        let mut take = Take { origin: earlier.origin.clone(), rules: earlier.rules, scenes };
        let (first, before, disk) =
            (take.files_before(index, 1), take.files_before(index, edit.tick), &self.saves.disk);
        let scene = &mut take.scenes[index];
        if let (Ok(old), Ok(new)) = (Settings::read(&first), Settings::read(disk)) {
            // What the command line said stays until the setting itself is changed.
            if old.rate != new.rate {
                scene.set_rate(new.rate);
            }
            if index == 0 && old.seed != new.seed {
                scene.start.seed = new.seed;
            }
            if index == 0 && old.scene != new.scene {
                scene.start.scene = new.scene;
            }
        }
        scene.land(edit.tick, disk.since(&before));
        let target = scene.ticks;
        self.start_replay(take, index, target, Purpose::Edit(edit));
    }

    /// Replays the scene to this same moment with today's files.
    pub fn replay_scene(&mut self) {
        self.take_from_the_top(false);
    }

    /// Starts the scene afresh with today's files.
    pub fn restart_scene(&mut self) {
        self.take_from_the_top(true);
    }

    fn take_from_the_top(&mut self, afresh: bool) {
        if !self.saves.is_watching() {
            return;
        }
        self.leave_future();
        let mut scene = self.scene_to_replay();
        if afresh {
            self.save_take(false);
            self.archive.fork();
            (scene.events, scene.ticks, self.paused) = (Vec::new(), 0, false);
        }
        let saved = Saved {
            names: vec![format!("the scene \"{}\"", scene.start.scene)],
            at: std::time::Instant::now(),
        };
        self.land_in(scene, Edit::new(saved, 0, if afresh { "afresh" } else { "at its start" }));
    }
}
