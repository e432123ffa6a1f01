//! Saving and loading a game from a scene, and the player's settings.

use std::rc::Rc;

use super::modules::{self, Modules};
use super::{events, input, inspect, languages, leaving, tweens};
use crate::content::{Assets, Changes, File, FileKind, Problem, SETTINGS};
use crate::lua::{Lua, Site, Value};
use crate::saves::{CheckpointState, Saving, is_same_state};
use crate::script::values::data::{self, SharedTables};
use crate::script::{Exit, Host, scheduler};
use crate::take::{Load, Loaded, Moment, Plan, Progress, Save, Scene};
use crate::world::{RULES, Setting};

/// Returns the settings, every script, and the other files that this scene has requested, as they were when the scene
/// began.
fn files_of_moment(assets: &Assets, saving: &Saving, modules: &Modules) -> Changes {
    let files = &assets.files;
    let is_script = |name: &str| {
        name.starts_with(files.layout().scripts())
            && !name.starts_with("tests/")
            && FileKind::of(name) == Some(FileKind::Script)
            && files.get(name) != File::Missing
    };
    let mut names: Vec<String> = files.base.known().keys().cloned().collect();
    names.retain(|name| {
        name == SETTINGS
            || is_script(name)
            || modules::has_used(assets, modules, name)
            || assets.was_requested(name)
    });
    saving.first_files(names)
}

fn hash_of_moment(host: &Host, lua: &Lua) -> u64 {
    lua.without_timeout(|| inspect::hash(host, lua)).wrapping_add(host.objects.leaving.ignored)
}

/// Builds a moment that has only files. A plain save needs them if the current game no longer has its scene.
fn moment_of_files_alone(assets: &Assets, saving: &Saving, modules: &Modules) -> Moment {
    let scene = Scene { start: saving.start().clone(), events: Vec::new(), ticks: 0 };
    Moment {
        rules: RULES,
        files: files_of_moment(assets, saving, modules),
        scene,
        listed: Vec::new(),
        checkpoint: None,
    }
}

/// Handles a save call during the replay of a moment, and records whether the replay has arrived at the saved call.
fn note_save_in_replay(host: &mut Host, state: Value, is_moment: bool) {
    let Some(replay) = &host.saving.replay else { return };
    let is_last_tick = replay.is_last_tick(host.world.time.tick);
    let arrival = (is_moment && host.saving.next_call() == replay.last_call()).then(|| {
        // A saved game of version 1 stores a separate copy for each reference to a shared table.
        let has_saved_state = [SharedTables::Keep, SharedTables::Duplicate].into_iter().any(|shared| {
            data::tokens_of(state, shared).is_ok_and(|tokens| is_same_state(tokens, &replay.saved_state))
        });
        CheckpointState { hash: hash_of_moment(host, state.lua), has_saved_state }
    });
    if is_last_tick || arrival.is_some() {
        leaving::mark_saving_tasks(&mut host.scheduler);
    }
    if let Some(replay) = &mut host.saving.replay {
        replay.at_checkpoint = replay.at_checkpoint.or(arrival);
    }
}

/// The outer error is a mistake in the script. The inner error is a message for the player.
pub fn save_game(
    host: &mut Host,
    slot: &str,
    scene: Option<String>,
    state: Value,
    is_moment: bool,
) -> Result<Result<(), Rc<str>>, Problem> {
    let scene = scene.unwrap_or_else(|| host.scene.clone());
    let progress = Progress { scene, state: data::state_of(state, &host.saving.start().state)? };
    if is_moment {
        host.objects.leaving.note_moment_saved(&host.world, &host.saving, slot);
    }
    note_save_in_replay(host, state, is_moment);
    let moment = match host.saving.replay {
        None if is_moment => Some(host.saving.moment(
            files_of_moment(&host.assets, &host.saving, &host.objects.modules),
            hash_of_moment(host, state.lua),
        )),
        None if host.saving.is_scene_gone => {
            Some(moment_of_files_alone(&host.assets, &host.saving, &host.objects.modules))
        }
        _ => None,
    };
    Ok(state.lua.without_timeout(|| host.saving.save(slot, progress, moment, &host.services.store)))
}

/// Loads a slot. The scene does not leave while a moment is being replayed, including the moment's last tick.
pub fn load_game(host: &mut Host, lua: &Lua, slot: &str) -> Result<(), Rc<str>> {
    let found = host.saving.load(slot, &host.assets.files)?;
    if let Some((slot, save)) = found.filter(|_| host.saving.replay.is_none()) {
        let titles = vec![host.settings.scene.clone(), host.scene.clone()];
        leaving::leave(host, lua, Exit::loading(slot, &save, titles, true).at(lua.site()));
    }
    Ok(())
}

/// Applies one of the player's settings. Only setting a language can fail, if the language's file is broken.
pub fn apply_setting(host: &mut Host, lua: &Lua, setting: Setting) -> Result<(), Problem> {
    match setting {
        Setting::Language(language) => languages::set_language(host, lua, language)?,
        Setting::MusicVolume(volume) => host.world.persistent.music_volume = volume,
        Setting::SoundVolume(volume) => host.world.persistent.sound_volume = volume,
        Setting::Fullscreen(is_on) => host.world.fullscreen = is_on,
        Setting::Bindings(bindings) => input::set_bindings(&mut host.world, &host.settings, bindings),
    }
    Ok(())
}

/// Applies a setting, and stores it for the next launch. Values written by a tween are not stored, because a tween is
/// an effect and not a choice: music that fades out before quitting would stay silent forever.
pub fn choose_setting(host: &mut Host, lua: &Lua, setting: Setting) -> Result<(), Problem> {
    apply_setting(host, lua, setting.clone())?;
    if !tweens::is_tween_writing(&host.scheduler) {
        lua.without_timeout(|| host.saving.store_setting(setting, &host.services.store));
    }
    Ok(())
}

/// Sends the scene's event `"loaded"`. Like a key's handlers, its handlers keep running while the game is paused.
pub fn send_loaded(host: &mut Host, lua: &Lua, Loaded { slot, is_moment, entered }: &Loaded) {
    scheduler::with_input_delivery(host, true, |host| {
        events::send(host, lua, None, "loaded", |_| {
            let about = lua.push_table();
            lua.scope(|| {
                about.set("slot", lua.push_text(slot));
                about.set("moment", lua.push_bool(*is_moment));
                about.set(
                    "entered",
                    lua.push_optional(entered.as_ref(), |state| data::push_state(lua, state)),
                );
            });
        })
    });
}

impl Exit {
    /// Returns the exit that loads the saved game in `slot`.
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

    fn at(mut self, line: Option<Site>) -> Exit {
        if let Exit::Go { site, .. } = &mut self {
            *site = line;
        }
        self
    }
}
