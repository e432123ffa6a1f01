//! Finds where an edit lands, and swaps in files whose changes cannot have affected the world yet.

use super::Game;
use crate::content::{Changes, Files, Problem};
use crate::reload::{self, Landing};
use crate::script::objects::modules;

impl Game {
    /// Predicts where the changes land, without running any script.
    pub(crate) fn likely_landing(&self, changes: &Changes) -> Landing {
        // A scene that exited early has not yet shown which files it needs.
        if self.host.exit.is_some() {
            return Landing::SceneStart;
        }
        reload::choose_landing(&self.host, &self.lua, changes)
    }

    /// Returns where the changes land. The changes are tried on a copy of the game, so this fails if a module now fails
    /// to load.
    pub(crate) fn landing(&mut self, changes: &Changes) -> Result<Landing, Problem> {
        let likely = self.likely_landing(changes);
        if likely == Landing::SceneStart
            || !self.world().moves.can_be_copied()
            || !reload::may_run_a_top_level(&self.host, &self.lua, changes)
        {
            return Ok(likely);
        }
        let reloaded = self.on_a_copy(|game| {
            let reloaded = reload::apply(&mut game.host, &game.lua, changes);
            game.fault().cloned().map_or(Ok(reloaded), Err)
        })?;
        let start_with = |files: Files| self.at_time_zero(files).hash_with_appearance();
        let changes_setup = || start_with(self.files.clone()) != start_with(self.files.with(changes));
        let needs_replay = reloaded.needs_replay || (reloaded.may_change_setup && changes_setup());
        Ok(if needs_replay { Landing::SceneStart } else { likely })
    }

    /// Creates a second game at the start of this scene.
    pub(crate) fn at_time_zero(&self, files: Files) -> Game {
        Game::begin(self.setup.clone(), files, self.start.clone())
    }

    /// Returns the first tick that could differ if this scene had started with the changes.
    pub(crate) fn first_affected_tick(&self, changes: &Changes) -> u64 {
        if self.host.exit.is_some() || self.start.plan().has_own_files() {
            return 0;
        }
        let tick = reload::first_affected_tick(&self.host, &self.lua, changes);
        tick.map_or(self.own_tick() + 1, |tick| tick.saturating_sub(self.start.first_tick()))
    }

    /// Whether a script has caught an error or inspected the stack in this scene, and so may depend on its line
    /// numbers.
    pub(crate) fn has_seen_its_lines(&self) -> bool {
        self.fault().is_none() && self.lua.lines_seen_at().is_some()
    }

    /// Replaces the current files as if the scene had started with `files`. None of the changed code may have run yet.
    pub(crate) fn swap_files(&mut self, files: Files) {
        let mut changes = files.since(&self.files);
        // A scene that runs on a saved moment's files keeps running on them.
        changes.retain(|name, _| self.files().get(name) == self.files.get(name));
        self.files = files;
        if !changes.is_empty() {
            reload::swap_code(&mut self.host, &self.lua, &changes);
        }
    }

    /// Whether this scene has run, loaded or looked for a file.
    pub(crate) fn has_used(&self, file: &str) -> bool {
        modules::has_used(&self.host.assets, &self.host.objects.modules, file)
    }
}
