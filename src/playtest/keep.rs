//! `keep`: recording the path that one entity really took, and keeping the entity on it when an edit changes
//! the past.

use std::rc::Rc;

use super::Playtest;
use super::comparison::have_no_differing_hash;
use super::controlled::ControlledEntities;
use super::edits::{Edit, EditedFiles};
use super::seekable::SeekableTake;
use crate::content::{Changes, Problem, Settings, did_you_mean};
use crate::recording::Run;
use crate::take::{Position, RecordedPath, Take};
use crate::world::Pose;

/// The entity's path through one scene, from the scene's first tick.
struct ScenePoses {
    scene: String,
    rate: f64,
    poses: Vec<Option<Pose>>,
}

#[derive(Default)]
pub struct KeepState {
    /// The name of the kept entity, if there is one.
    pub name: Option<Rc<str>>,
    /// By the scene's index in the take.
    paths: Vec<ScenePoses>,
    /// The take from before the edits that were made since the player's last input, and where the earliest of
    /// those edits landed. If `keep` is asked for only after the edits, the path comes from this take.
    original_take: Option<(Take, Position)>,
    pub has_new_input: bool,
    pub controlled: ControlledEntities,
}

impl KeepState {
    /// Records the entity's pose in the tick that the run has just played.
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

    /// Records the entity's paths by playing a whole take. The entity must be the run's `watched_entity`.
    pub fn record_paths(&mut self, run: &mut Run, timeline: &SeekableTake) {
        self.paths.clear();
        timeline.play_to(run, 0);
        // If a scene no longer ends, the later scenes never start, so the ticks are limited.
        let mut ticks = 0..2 * timeline.take.ticks();
        while run.remaining_ticks() > 0 && run.game.host.exit.is_none() && ticks.next().is_some() {
            let pose = run.step().pose;
            self.record_pose(run, pose);
            run.follow_scene_changes();
            run.game.take_output();
        }
    }

    /// Discards the poses after `now`, where the timeline now ends.
    pub fn discard_after(&mut self, now: Position) {
        self.original_take = None;
        self.paths.truncate(now.scene + 1);
        if let Some(path) = self.paths.get_mut(now.scene) {
            path.poses.truncate(now.tick as usize);
        }
    }

    /// Keeps the entity on its path in `take`, from `from` to `until`.
    /// If no entity is kept, only ends any keeping at `from`.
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
        self.original_take.take_if(|(original, _)| have_no_differing_hash(original, take));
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

    /// Returns the first position that edits have changed since the entity took its path, if there were such
    /// edits.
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

    /// Applies `keep` from `retake.toml`, if that setting has just changed.
    pub(super) fn apply_keep_setting(&mut self) {
        if let Ok(Settings { keep, .. }) = Settings::read(&self.disk.files)
            && keep != self.history.game().host.settings.keep
        {
            self.start_keeping(keep.map(Rc::from));
        }
    }
}
