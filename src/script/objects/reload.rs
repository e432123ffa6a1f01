//! Reloading changed files in place, along the graph of who required whom.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::behaviors::part;
use super::fields::fill;
use super::modules::{Module, Modules, Part};
use super::seeding::text_hash;
use super::{Cutscene, behaviors, modules};
use crate::content::{Assets, Changes, File, Files};
use crate::lua::{Lua, Table, Value, WeakRef};
use crate::script::scheduler::{CallFrame, TaskContext};
use crate::script::values::errors::{self, Stop};
use crate::script::{Host, scheduler};
use crate::world::EntityId;

/// Where changes to some files stop.
#[derive(Default)]
pub struct Reach {
    pub scene: bool,
    pub behaviors: Vec<String>,
    pub cutscenes: Vec<String>,
    /// The files on the way.
    between: Vec<String>,
}

/// What reloading in place came to.
#[derive(Default)]
pub struct Reloaded {
    /// A file no longer is what it was, so the change can only land at the scene's start.
    pub needs_replay: bool,
    pub start_changed: bool,
    /// A module whose old table or functions something still holds.
    pub still_held: Option<String>,
}

impl Modules {
    fn reach<'a>(&self, changed: impl Iterator<Item = &'a String>) -> Reach {
        let (mut reach, mut seen) = (Reach::default(), BTreeSet::new());
        let mut open: Vec<&str> = changed.map(String::as_str).collect();
        while let Some(file) = open.pop() {
            let Some(module) = self.all.get(file).filter(|_| seen.insert(file)) else { continue };
            match module.part {
                Part::Scene => reach.scene = true,
                Part::Behavior => reach.behaviors.push(file.to_owned()),
                Part::Cutscene => reach.cutscenes.push(file.to_owned()),
                Part::Plain => {
                    reach.between.push(file.to_owned());
                    open.extend(module.required_by.iter().map(String::as_str));
                }
            }
        }
        reach
    }
}

pub fn reach(assets: &Assets, modules: &Modules, changes: &Changes) -> Reach {
    let mut reach = modules.reach(changes.keys());
    reach.scene |= changes.keys().any(|file| assets.affects_simulation(file));
    reach
}

/// Takes in changed files, and runs again the behaviors and cutscenes that they reach.
pub fn reload(host: &mut Host, lua: &Lua, changes: &Changes) -> Reloaded {
    let (reach, old_files, mut reloaded) =
        (reach(&host.assets, &host.objects.modules, changes), host.assets.files.clone(), Reloaded::default());
    host.assets.files.edit(changes);
    host.objects.identities.forget_texts();
    reloaded.needs_replay = reach.scene;
    let old_values = watch_values_of(&host.objects.modules, lua, &reach.between);
    for file in &reach.between {
        modules::set_module(host, lua, file, None);
    }
    for file in reach.behaviors.iter().chain(&reach.cutscenes) {
        let frame = CallFrame::new(None, TaskContext::default(), Some("a file that is being required"));
        lua.scope(|| {
            if let (Err(stop), _) = scheduler::in_frame(host, lua, frame, |host| {
                reload_file(host, lua, file, &old_files, &mut reloaded)
            }) {
                errors::push(lua, "a default", stop);
                scheduler::fail_call(host, lua);
            }
        });
    }
    if !old_values.is_empty() {
        lua.count_heap();
    }
    for (file, value) in old_values {
        if lua.scope(|| lua.take_weak(value).is_some()) {
            reloaded.still_held.get_or_insert(file.clone());
        }
    }
    reloaded
}

/// What these files return, and the functions of their own that are in it.
fn watch_values_of<'a>(modules: &Modules, lua: &Lua, files: &'a [String]) -> Vec<(&'a String, WeakRef)> {
    let mut watched = Vec::new();
    for file in files {
        let is_own = |value: Value| value.definition().is_some_and(|(home, ..)| home == *file);
        lua.scope(|| {
            let Some(value) = &modules.all[file].value else { return };
            let (value, before) = (lua.push_ref(value), watched.len());
            if let Some(table) = value.plain_table() {
                table.for_each(|_, item| watched.extend(is_own(item).then(|| (file, item.keep_weakly()))));
            }
            // A table with functions of its own is held if they are.
            if watched.len() == before && (is_own(value) || value.plain_table().is_some()) {
                watched.push((file, value.keep_weakly()));
            }
        });
    }
    watched
}

/// Whether this scene has run, loaded or looked for a file.
pub fn has_used(assets: &Assets, modules: &Modules, file: &str) -> bool {
    modules.all.contains_key(file) || assets.affects_simulation(file)
}

fn reload_file(
    host: &mut Host,
    lua: &Lua,
    file: &str,
    old_files: &Files,
    reloaded: &mut Reloaded,
) -> Result<(), Stop> {
    let Some(Module { value: Some(handle), part: was, .. }) = host.objects.modules.all.get(file) else {
        return Ok(());
    };
    let (handle, was) = (lua.push_ref(handle), *was);
    let name = file[host.assets.files.layout().scripts().len()..file.len() - ".lua".len()].replace('/', ".");
    if host.assets.files.get(file) == File::Missing || modules::load(host, lua, file, &name)? != was {
        reloaded.needs_replay = true;
        return Ok(());
    }
    let (new, old) = (lua.last(), handle.held());
    handle.hold(new.held());
    if let Some(cutscene) = new.plain::<Cutscene>() {
        handle.set_plain(cutscene);
    }
    modules::set_module(host, lua, file, Some(handle));
    if let Some(module) = host.objects.modules.all.get_mut(file) {
        module.handle = handle.stamp();
    }
    if let Some(old) = old.table() {
        let text =
            |start: Value, files: &Files| start.definition().map(|definition| text_hash(&definition, files));
        let changed = text(old.get("start"), old_files) != text(part(handle, "start"), &host.assets.files);
        reloaded.start_changed |= rebind(host, lua, handle, old)? > 0 && changed;
    }
    Ok(())
}

/// Moves every entity that has `behavior` to its new definition. `old` is the one that it held before.
fn rebind(host: &mut Host, lua: &Lua, behavior: Value, old: Table) -> Result<usize, Stop> {
    let mut users: Vec<EntityId> = host.world.entities.living().map(|entity| entity.id).collect();
    users.retain(|id| {
        lua.scope(|| {
            behaviors::runner_of_living(&host.world, &mut host.objects.entities, *id)
                .is_some_and(|runner| lua.push_ref(&runner.behavior).same_as(behavior))
        })
    });
    for id in &users {
        lua.scope(|| {
            fill::change_defaults(
                host,
                lua,
                *id,
                old.get("defaults").table(),
                part(behavior, "defaults").table(),
            )?;
            behaviors::bind(host, lua, *id)?;
            let current = behaviors::runner_of_living(&host.world, &mut host.objects.entities, *id)
                .and_then(|runner| runner.state.clone());
            let kept = current.and_then(|name| behaviors::known_state(behavior, &name).ok());
            let state = kept.or_else(|| part(behavior, "initial").text().map(Rc::from));
            if let Some(runner) = behaviors::runner_of_living(&host.world, &mut host.objects.entities, *id) {
                runner.state = state.clone();
            }
            behaviors::restart_state(host, lua, *id, true)
        })?;
    }
    Ok(users.len())
}
