//! Working out where an edit lands, and changing files in a way that the world does not notice.

use super::Game;
use crate::content::{Changes, Files, Problem};
use crate::reload::{self, Landing};
use crate::script::objects::modules;

impl Game {
    /// Where the changes land, as far as can be told without running any script.
    pub(crate) fn likely_landing(&self, changes: &Changes) -> Landing {
        // A scene that ended as it started has not shown all that it needs.
        if self.host.exit.is_some() {
            return Landing::SceneStart;
        }
        reload::choose_landing(&self.host, &self.lua, changes)
    }

    /// Where the changes land. They are tried on a copy, so a module that now fails as it loads gives its error here.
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

    /// Another game, at the start of this scene.
    pub(crate) fn at_time_zero(&self, files: Files) -> Game {
        Game::begin(self.setup.clone(), files, self.start.clone())
    }

    /// The first tick of this scene that could go differently if it had started with the changes.
    pub(crate) fn first_affected_tick(&self, changes: &Changes) -> u64 {
        if self.host.exit.is_some() || self.start.plan().has_own_files() {
            return 0;
        }
        let tick = reload::first_affected_tick(&self.host, &self.lua, changes);
        tick.map_or(self.own_tick() + 1, |tick| tick.saturating_sub(self.start.first_tick()))
    }

    /// Whether a script of this scene has caught an error or looked at the stack, and so may know its own lines.
    pub(crate) fn has_seen_its_lines(&self) -> bool {
        self.fault().is_none() && self.lua.lines_seen_at().is_some()
    }

    /// Makes these today's files, as if they had been all along. None of the code that differs may have run.
    pub(crate) fn swap_files(&mut self, files: Files) {
        let mut changes = files.since(&self.files);
        // A scene that runs on a saved moment's files keeps those.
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
