//! Reloading changed files in place, along the graph of who required whom.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Cutscene;
use super::behaviors::part;
use super::modules::{Module, Modules, Part};
use super::seeding::text_hash;
use crate::content::{Changes, File, Files};
use crate::lua::{Lua, Table, Value, WeakRef};
use crate::script::Host;
use crate::script::scheduler::{CallFrame, TaskContext};
use crate::script::values::errors::{self, Stop};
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

impl Host {
    pub fn reach(&self, changes: &Changes) -> Reach {
        let mut reach = self.made.modules.reach(changes.keys());
        reach.scene |= changes.keys().any(|file| self.assets.shapes_the_scene(file));
        reach
    }

    /// Takes in changed files, and runs again the behaviors and cutscenes that they reach.
    pub fn reload(&mut self, lua: &Lua, changes: &Changes) -> Reloaded {
        let (reach, old_files, mut reloaded) =
            (self.reach(changes), self.assets.files.clone(), Reloaded::default());
        self.assets.files.edit(changes);
        self.made.identities.forget_texts();
        reloaded.needs_replay = reach.scene;
        let old_values = self.watch_values_of(lua, &reach.between);
        for file in &reach.between {
            self.set_module(lua, file, None);
        }
        for file in reach.behaviors.iter().chain(&reach.cutscenes) {
            let frame = CallFrame::new(None, TaskContext::default(), Some("a file that is being required"));
            lua.scope(|| {
                if let (Err(stop), _) =
                    self.in_frame(lua, frame, |host| host.reload_file(lua, file, &old_files, &mut reloaded))
                {
                    errors::push(lua, "a default", stop);
                    self.fail_call(lua);
                }
            });
        }
        if !old_values.is_empty() {
            lua.census();
        }
        for (file, value) in old_values {
            if lua.scope(|| lua.take_weak(value).is_some()) {
                reloaded.still_held.get_or_insert(file.clone());
            }
        }
        reloaded
    }

    /// What these files return, and the functions of their own that are in it.
    fn watch_values_of<'a>(&self, lua: &Lua, files: &'a [String]) -> Vec<(&'a String, WeakRef)> {
        let mut watched = Vec::new();
        for file in files {
            let is_own = |value: Value| value.definition().is_some_and(|(home, ..)| home == *file);
            lua.scope(|| {
                let Some(value) = &self.made.modules.all[file].value else { return };
                let (value, before) = (lua.push_ref(value), watched.len());
                if let Some(table) = value.plain_table() {
                    table
                        .for_each(|_, item| watched.extend(is_own(item).then(|| (file, item.keep_weakly()))));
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
    pub fn has_used(&self, file: &str) -> bool {
        self.made.modules.all.contains_key(file) || self.assets.shapes_the_scene(file)
    }

    fn reload_file(
        &mut self,
        lua: &Lua,
        file: &str,
        old_files: &Files,
        reloaded: &mut Reloaded,
    ) -> Result<(), Stop> {
        let Some(Module { value: Some(handle), part: was, .. }) = self.made.modules.all.get(file) else {
            return Ok(());
        };
        let (handle, was) = (lua.push_ref(handle), *was);
        let name =
            file[self.assets.files.layout().scripts().len()..file.len() - ".lua".len()].replace('/', ".");
        if self.assets.files.get(file) == File::Missing || self.load(lua, file, &name)? != was {
            reloaded.needs_replay = true;
            return Ok(());
        }
        let (new, old) = (lua.last(), handle.held());
        handle.hold(new.held());
        if let Some(cutscene) = new.plain::<Cutscene>() {
            handle.set_plain(cutscene);
        }
        self.set_module(lua, file, Some(handle));
        if let Some(module) = self.made.modules.all.get_mut(file) {
            module.handle = handle.stamp();
        }
        if let Some(old) = old.table() {
            let text = |start: Value, files: &Files| {
                start.definition().map(|definition| text_hash(&definition, files))
            };
            let changed =
                text(old.get("start"), old_files) != text(part(handle, "start"), &self.assets.files);
            reloaded.start_changed |= self.rebind(lua, handle, old)? > 0 && changed;
        }
        Ok(())
    }

    /// Moves every entity that has `behavior` to its new definition. `old` is the one that it held before.
    fn rebind(&mut self, lua: &Lua, behavior: Value, old: Table) -> Result<usize, Stop> {
        let mut users: Vec<EntityId> = self.world.entities.living().map(|entity| entity.id).collect();
        users.retain(|id| {
            lua.scope(|| {
                self.runner(*id).is_some_and(|runner| lua.push_ref(&runner.behavior).same_as(behavior))
            })
        });
        for id in &users {
            lua.scope(|| {
                self.change_defaults(
                    lua,
                    *id,
                    old.get("defaults").table(),
                    part(behavior, "defaults").table(),
                )?;
                self.bind(lua, *id)?;
                let current = self.runner(*id).and_then(|runner| runner.state.clone());
                let kept = current.and_then(|name| self.known_state(behavior, &name).ok());
                let state = kept.or_else(|| part(behavior, "initial").text().map(Rc::from));
                if let Some(runner) = self.runner(*id) {
                    runner.state = state.clone();
                }
                self.restart_state(lua, *id, true)
            })?;
        }
        Ok(users.len())
    }
}
