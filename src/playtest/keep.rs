//! `keep`: remembering the way that one entity really went, and holding it to that when an edit changes the past.

use std::rc::Rc;

use super::Playtest;
use super::comparison::have_same_hashes;
use super::controlled::ControlledEntities;
use super::edits::{Edit, EditedFiles};
use super::history::SeekableTake;
use crate::content::{Changes, Problem, Settings, did_you_mean};
use crate::recording::Run;
use crate::take::{Position, RecordedPath, Take};
use crate::world::Pose;

/// A way through one scene, from its first tick.
struct ScenePoses {
    scene: String,
    rate: f64,
    poses: Vec<Option<Pose>>,
}

#[derive(Default)]
pub struct KeepState {
    /// The entity's name, while one is kept.
    pub name: Option<Rc<str>>,
    /// By the scenes' places in the take.
    paths: Vec<ScenePoses>,
    /// The take as it was before the edits that have changed it since the player last did anything, and where the
    /// earliest of them landed. It is what `keep` goes back to, if it is asked for only afterwards.
    original_take: Option<(Take, Position)>,
    pub has_new_input: bool,
    pub controlled: ControlledEntities,
}

impl KeepState {
    /// Notes where the entity was in the tick that a run has just had.
    pub fn record_pose(&mut self, run: &Run, pose: Option<Pose>) {
        let Some(pose) = pose else { return };
        let Position { scene, tick } = run.position();
        for recorded in run.take.scenes.iter().skip(self.paths.len()) {
            self.paths.push(ScenePoses {
                scene: recorded.start.scene.clone(),
                rate: recorded.start.rate,
                poses: Vec::new(),
            });
        }
        let path = &mut self.paths[scene];
        if path.scene != run.game.scene() || path.rate != run.game.rate() {
            *path =
                ScenePoses { scene: run.game.scene().to_owned(), rate: run.game.rate(), poses: Vec::new() };
        }
        path.poses.resize(path.poses.len().max(tick as usize), None);
        path.poses[tick as usize - 1] = Some(pose);
    }

    /// Finds the entity's way by playing a take through. The run must be watching it.
    pub fn record_paths(&mut self, run: &mut Run, timeline: &SeekableTake) {
        self.paths.clear();
        timeline.play_to(run, 0);
        // If a scene no longer ends, the later ones never come.
        let mut ticks = 0..2 * timeline.take.ticks();
        while run.remaining_ticks() > 0 && run.game.host.exit.is_none() && ticks.next().is_some() {
            let pose = run.step().pose;
            self.record_pose(run, pose);
            run.follow_scene_changes();
            run.game.take_output();
        }
    }

    /// Says that the timeline now ends here.
    pub fn discard_after(&mut self, now: Position) {
        self.original_take = None;
        self.paths.truncate(now.scene + 1);
        if let Some(path) = self.paths.get_mut(now.scene) {
            path.poses.truncate(now.tick as usize);
        }
    }

    /// Holds the entity to its way in a take, from a position on and up to another. With none kept, it lets go.
    pub fn apply_to(&self, take: &mut Take, from: Position, until: Position) {
        take.end_keep(from);
        let Some(name) = &self.name else { return };
        for (scene, path) in self.paths.iter().enumerate().take(take.scenes.len()).skip(from.scene) {
            let recorded = &take.scenes[scene];
            let first = from.max(Position { scene, tick: 1 });
            let scale = path.rate / recorded.start.rate;
            let ticks =
                (first.tick..=recorded.ticks).take_while(|tick| Position { scene, tick: *tick } <= until);
            let pose =
                |tick: u64| path.poses.get(((tick as f64 * scale).round() as usize).max(1) - 1).copied();
            let poses: Vec<_> = ticks.map_while(pose).collect();
            if path.scene == recorded.start.scene && !poses.is_empty() {
                take.add_keep(first, RecordedPath { name: name.clone(), poses });
            }
        }
    }

    /// The name of the entity that is kept.
    pub fn kept(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Remembers the take that an edit is about to change, in case `keep` is asked for afterwards.
    pub fn remember_original_take(&mut self, take: &Take, from: Position) {
        match &mut self.original_take {
            _ if self.name.is_some() && !self.paths.is_empty() => {}
            Some((_, earliest)) if !self.has_new_input => *earliest = from.min(*earliest),
            _ => {
                self.original_take = Some((take.clone(), from));
                self.has_new_input = false;
            }
        }
    }

    /// Forgets the original take if `take` has turned out to give the same world.
    pub fn forget_original_take_if_unchanged(&mut self, take: &Take) {
        self.original_take.take_if(|(original, _)| have_same_hashes(original, take));
    }
}

impl Playtest {
    pub(super) fn set_keep(&mut self, name: Option<Rc<str>>) -> Result<(), Problem> {
        self.history.check_is_live()?;
        if let Some(name) = name.as_deref().filter(|name| self.history.game().find(name).is_none()) {
            let names = self.history.game().entities().filter_map(|entity| entity.name());
            return Err(Problem::new(format!("no entity is named \"{name}\""))
                .help(did_you_mean(name, "names", names)));
        }
        let changed_from = self.start_keeping(name.clone());
        if let Some((name, from)) = name.zip(changed_from.filter(|from| *from <= self.history.position())) {
            let edit = Edit::by_command(
                &self.history,
                format!("\"{name}\""),
                EditedFiles::Changed(Changes::new()),
                from,
                "held to the way that it really went",
            );
            self.start_edit(edit);
        }
        Ok(())
    }

    /// Returns where edits have changed the past since that way was gone, if they have.
    pub(super) fn start_keeping(&mut self, name: Option<Rc<str>>) -> Option<Position> {
        self.history.run_mut().watched_entity = name.clone();
        self.keep.name = name.clone();
        let name = name.filter(|_| self.history.length() > 0)?;
        let (original, from) = self.keep.original_take.clone().unzip();
        let original = original.map(|take| SeekableTake { take, snapshots: Default::default() });
        self.history
            .borrow_run(|run, timeline| self.keep.record_paths(run, original.as_ref().unwrap_or(timeline)));
        if self.keep.paths.is_empty() {
            self.notices
                .notify(format!("warning: no entity has had the name \"{name}\", so none is kept yet"));
            return None;
        }
        self.keep.original_take = None;
        from
    }

    /// Follows `keep` in `retake.toml`, if that has just been changed.
    pub(super) fn follow_keep_setting(&mut self) {
        if let Ok(Settings { keep, .. }) = Settings::read(&self.disk.files)
            && keep != self.history.game().host.settings.keep
        {
            self.start_keeping(keep.map(Rc::from));
        }
    }
}
