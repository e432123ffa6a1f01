//! `keep`: remembering the way that one entity really went, and holding it to that when an edit changes the past.

use std::rc::Rc;

use super::Playtest;
use super::controlled::Controlled;
use super::edits::{Edit, EditedFiles};
use super::history::SeekableTake;
use crate::content::{Changes, Problem, Settings, did_you_mean};
use crate::recording::Run;
use crate::take::{Position, Take, Way};
use crate::world::Pose;

/// A way through one scene, from its first tick.
struct ScenePoses {
    scene: String,
    rate: f64,
    poses: Vec<Option<Pose>>,
}

#[derive(Default)]
pub struct Keeper {
    /// The entity's name, while one is kept.
    pub name: Option<Rc<str>>,
    /// By the scenes' places in the take.
    ways: Vec<ScenePoses>,
    /// The take as it was before the edits that have changed it since the player last did anything, and where the
    /// earliest of them landed. It is what `keep` goes back to, if it is asked for only afterwards.
    really_played: Option<(Take, Position)>,
    pub has_new_input: bool,
    pub controlled: Controlled,
}

impl Keeper {
    /// Notes where the entity was in the tick that a run has just had.
    pub fn note(&mut self, run: &Run, pose: Option<Pose>) {
        let (Some(pose), Position { scene, tick }) = (pose, run.position()) else { return };
        for recorded in run.take.scenes.iter().skip(self.ways.len()) {
            self.ways.push(ScenePoses {
                scene: recorded.start.scene.clone(),
                rate: recorded.start.rate,
                poses: Vec::new(),
            });
        }
        let way = &mut self.ways[scene];
        if way.scene != run.game.scene() || way.rate != run.game.rate() {
            *way =
                ScenePoses { scene: run.game.scene().to_owned(), rate: run.game.rate(), poses: Vec::new() };
        }
        way.poses.resize(way.poses.len().max(tick as usize), None);
        way.poses[tick as usize - 1] = Some(pose);
    }

    /// Finds the entity's way by playing a take through. The run must be watching it.
    pub fn trace(&mut self, run: &mut Run, timeline: &SeekableTake) {
        self.ways.clear();
        timeline.play_to(run, 0);
        // If a scene no longer ends, the later ones never come.
        let mut ticks = 0..2 * timeline.take.ticks();
        while run.ticks_to_come() > 0 && run.game.host.exit.is_none() && ticks.next().is_some() {
            let pose = run.step().pose;
            self.note(run, pose);
            run.follow_scenes();
            run.game.take_output();
        }
    }

    /// Says that the timeline now ends here.
    pub fn forget_after(&mut self, now: Position) {
        self.really_played = None;
        self.ways.truncate(now.scene + 1);
        if let Some(way) = self.ways.get_mut(now.scene) {
            way.poses.truncate(now.tick as usize);
        }
    }

    /// Holds the entity to its way in a take, from a position on and up to another. With none kept, it lets go.
    pub fn hold(&self, take: &mut Take, from: Position, until: Position) {
        take.let_go(from);
        let Some(name) = &self.name else { return };
        for (scene, way) in self.ways.iter().enumerate().take(take.scenes.len()).skip(from.scene) {
            let (recorded, first) = (&take.scenes[scene], from.max(Position { scene, tick: 1 }));
            let scale = way.rate / recorded.start.rate;
            let ticks =
                (first.tick..=recorded.ticks).take_while(|tick| Position { scene, tick: *tick } <= until);
            let pose =
                |tick: u64| way.poses.get(((tick as f64 * scale).round() as usize).max(1) - 1).copied();
            let poses: Vec<_> = ticks.map_while(pose).collect();
            if way.scene == recorded.start.scene && !poses.is_empty() {
                take.hold(first, Way { name: name.clone(), poses });
            }
        }
    }
}

impl Playtest {
    pub(super) fn keep(&mut self, name: Option<Rc<str>>) -> Result<(), Problem> {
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
                EditedFiles::These(Changes::new()),
                from,
                "held to the way that it really went",
            );
            self.start_edit(edit);
        }
        Ok(())
    }

    /// Returns where edits have changed the past since that way was gone, if they have.
    pub(super) fn start_keeping(&mut self, name: Option<Rc<str>>) -> Option<Position> {
        (self.history.run_mut().watched, self.keeper.name) = (name.clone(), name.clone());
        let name = name.filter(|_| self.history.length() > 0)?;
        let (real, from) = self.keeper.really_played.clone().unzip();
        let real = real.map(|take| SeekableTake { take, snapshots: Default::default() });
        self.history.borrow_run(|run, timeline| self.keeper.trace(run, real.as_ref().unwrap_or(timeline)));
        if self.keeper.ways.is_empty() {
            self.notices
                .notify(format!("warning: no entity has had the name \"{name}\", so none is kept yet"));
            return None;
        }
        self.keeper.really_played = None;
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

impl Keeper {
    /// The name of the entity that is kept.
    pub fn kept(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Remembers the take that an edit is about to change, for a `keep` that comes afterwards.
    pub fn note_really_played(&mut self, take: &Take, from: Position) {
        match &mut self.really_played {
            _ if self.name.is_some() && !self.ways.is_empty() => {}
            Some((_, earliest)) if !self.has_new_input => *earliest = from.min(*earliest),
            _ => (self.really_played, self.has_new_input) = (Some((take.clone(), from)), false),
        }
    }

    /// Forgets it again if the world has turned out to be the same as it was in it.
    pub fn forget_really_played_if_unchanged(&mut self, take: &Take) {
        self.really_played.take_if(|(real, _)| super::comparison::have_same_hashes(real, take));
    }
}
