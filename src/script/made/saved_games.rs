//! Saving and loading a game from a scene, and the player's settings.

use std::rc::Rc;

use crate::content::{Changes, File, Kind, Problem, SETTINGS};
use crate::lua::{Lua, Value};
use crate::saves::{Arrival, is_same_state};
use crate::script::values::data::{self, SharedTables};
use crate::script::{Exit, Host};
use crate::take::{Load, Loaded, Moment, Plan, Progress, Save, Scene};
use crate::world::{RULES, Setting};

impl Host {
    /// The settings, every script, and the other files that this scene has asked for, as the scene began with them.
    fn files_of_moment(&self) -> Changes {
        let files = &self.assets.files;
        let is_script = |name: &str| {
            name.starts_with(files.layout().scripts())
                && !name.starts_with("tests/")
                && Kind::of(name) == Some(Kind::Script)
                && files.get(name) != File::Missing
        };
        let mut names: Vec<String> = files.origin.known().keys().cloned().collect();
        names.retain(|name| {
            name == SETTINGS || is_script(name) || self.has_used(name) || self.assets.has_asked_for(name)
        });
        self.saving.first_files(names)
    }

    fn hash_of_moment(&self, lua: &Lua) -> u64 {
        lua.excuse(|| self.hash(lua)).wrapping_add(self.made.leaving.ignored)
    }

    /// A plain save in a scene that today's game lacks can only be loaded with that scene's files.
    fn moment_of_files_alone(&self) -> Moment {
        let scene = Scene { start: self.saving.start().clone(), events: Vec::new(), ticks: 0 };
        Moment { rules: RULES, files: self.files_of_moment(), scene, listed: Vec::new(), checkpoint: None }
    }

    /// Notes what a call that saves means to the moment that is being replayed.
    fn note_save_in_replay(&mut self, state: Value, is_moment: bool) {
        let Some(replay) = &self.saving.replay else { return };
        let is_last_tick = replay.is_last_tick(self.world.tick);
        let arrival = (is_moment && self.saving.next_call() == replay.last_call()).then(|| {
            // A saved game of version 1 has a copy for each place of a shared table.
            let has_saved_state = [SharedTables::Keep, SharedTables::Duplicate].into_iter().any(|shared| {
                data::tokens_of(state, shared).is_ok_and(|tokens| is_same_state(tokens, &replay.saved_state))
            });
            Arrival { hash: self.hash_of_moment(state.lua), has_saved_state }
        });
        if is_last_tick || arrival.is_some() {
            self.mark_saving_tasks();
        }
        if let Some(replay) = &mut self.saving.replay {
            replay.arrival = replay.arrival.or(arrival);
        }
    }

    /// The outer error is the author's, and the inner one is for the player.
    pub(in crate::script) fn save_game(
        &mut self,
        slot: &str,
        scene: Option<String>,
        state: Value,
        is_moment: bool,
    ) -> Result<Result<(), Rc<str>>, Problem> {
        let scene = scene.unwrap_or_else(|| self.scene.clone());
        let progress = Progress { scene, state: data::state_of(state, &self.saving.start().state)? };
        if is_moment {
            self.note_moment_saved(slot);
        }
        self.note_save_in_replay(state, is_moment);
        let moment = match self.saving.replay {
            None if is_moment => {
                Some(self.saving.moment(self.files_of_moment(), self.hash_of_moment(state.lua)))
            }
            None if self.saving.is_scene_gone => Some(self.moment_of_files_alone()),
            _ => None,
        };
        Ok(state.lua.excuse(|| self.saving.save(slot, progress, moment, &self.services.store)))
    }

    /// In a moment's past, and in its last tick, it just returns.
    pub(in crate::script) fn load_game(&mut self, lua: &Lua, slot: &str) -> Result<(), Rc<str>> {
        let found = self.saving.load(slot, &self.assets.files)?;
        if let Some((slot, save)) = found.filter(|_| self.saving.replay.is_none()) {
            let titles = vec![self.settings.scene.clone(), self.scene.clone()];
            self.leave(lua, Exit::loading(slot, &save, titles, true).at(lua.site()));
        }
        Ok(())
    }

    pub fn player_settings(&self) -> [Setting; 4] {
        let lasting = &self.world.lasting;
        [
            Setting::Language(lasting.language.clone()),
            Setting::MusicVolume(lasting.music_volume),
            Setting::SoundVolume(lasting.sound_volume),
            Setting::Fullscreen(self.world.fullscreen),
        ]
    }

    /// Puts one of the player's settings into effect. Only a language can fail, when its file is broken.
    pub fn apply_setting(&mut self, lua: &Lua, setting: Setting) -> Result<(), Problem> {
        match setting {
            Setting::Language(language) => self.set_language(lua, language)?,
            Setting::MusicVolume(volume) => self.world.lasting.music_volume = volume,
            Setting::SoundVolume(volume) => self.world.lasting.sound_volume = volume,
            Setting::Fullscreen(is_on) => self.world.fullscreen = is_on,
        }
        Ok(())
    }

    /// The same, and keeps it for the next launch. A tween is an effect and not a choice, so its values are not kept:
    /// music that is faded out on the way to quitting would stay silent for good.
    pub(in crate::script) fn choose_setting(&mut self, lua: &Lua, setting: Setting) -> Result<(), Problem> {
        self.apply_setting(lua, setting.clone())?;
        if !self.is_tween_writing() {
            lua.excuse(|| self.saving.store_setting(setting, &self.services.store));
        }
        Ok(())
    }

    /// Sends the scene's event `"loaded"`. As a key's handler does, its handlers go on in a paused game.
    pub fn send_loaded(&mut self, lua: &Lua, Loaded { slot, is_moment, entered }: &Loaded) {
        self.while_answering(true, |host| {
            host.send(lua, None, "loaded", |_| {
                let about = lua.push_table();
                lua.scope(|| {
                    about.set("slot", lua.push_text(slot));
                    about.set("moment", lua.push_bool(*is_moment));
                    about.set(
                        "entered",
                        lua.push_maybe(entered.as_ref(), |state| data::push_state(lua, state)),
                    );
                });
            })
        });
    }
}

impl Exit {
    /// Leaves for the saved game in a slot.
    pub fn loading(slot: String, save: &Save, titles: Vec<String>, may_use_own_files: bool) -> Exit {
        let plan = if save.is_edited {
            Plan::Plain { own_files: false }
        } else {
            Plan::Undecided { may_use_own_files }
        };
        let event = Some(Rc::new(Loaded { slot, is_moment: false, entered: None }));
        let load = Some(Box::new(Load { event, titles, plan, moment: save.moment.clone() }));
        Exit::Go { scene: save.progress.scene.clone(), state: save.progress.state.clone(), load, site: None }
    }

    fn at(mut self, line: Option<crate::lua::Site>) -> Exit {
        if let Exit::Go { site, .. } = &mut self {
            *site = line;
        }
        self
    }
}
