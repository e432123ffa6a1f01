//! `require`, the graph of who required whom, and reloading along it.

use std::collections::{BTreeMap, BTreeSet};

use super::Host;
use super::behaviors::Behavior;
use super::errors;
use super::host::{Frame, Traits};
use super::raw::{Kind, Lua, Ref, Stop, Value};
use crate::content::{Changes, File, Files, Problem, did_you_mean};

const ADVENTURE: (&str, &str) = ("retake.adventure", include_str!("lua/adventure.lua"));
const LIBRARIES: [&str; 7] = ["string", "table", "math", "utf8", "coroutine", "os", "debug"];

/// What a file is to a change that reaches it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    /// The change goes on up to those that require it.
    #[default]
    Plain,
    Behavior,
    Cutscene,
    /// The scene, or a file that spawns or starts anything as it loads.
    Scene,
}

#[derive(Default)]
struct Module {
    value: Option<Ref>,
    part: Part,
    required_by: BTreeSet<String>,
    /// The stamp of the behavior or cutscene that it returns.
    handle: Option<u64>,
}

#[derive(Default)]
pub struct Modules {
    /// By file. A file that was looked for and missing is here too, since saving it changes what `require` finds.
    all: BTreeMap<String, Module>,
    /// The files being loaded, innermost last, and whether each has had an effect on the world.
    loading: Vec<(String, bool)>,
}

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
}

impl Modules {
    #[inline]
    pub fn note_effect(&mut self) {
        if let Some((_, effect)) = self.loading.last_mut() {
            *effect = true;
        }
    }

    pub fn note_scene(&mut self, file: &str) {
        self.all.entry(file.to_owned()).or_default().part = Part::Scene;
    }

    pub fn file_returning(&self, handle: Value) -> Option<String> {
        self.all
            .iter()
            .find(|(_, module)| module.handle.is_some() && module.handle == handle.stamp())
            .map(|(file, _)| file.clone())
    }

    /// The file that is being loaded.
    pub fn current(&self) -> Option<&str> {
        self.loading.last().map(|(file, _)| &file[..])
    }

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

/// Pushes a file's chunk.
pub fn compile<'a>(lua: &'a Lua, file: &str, files: &Files) -> Result<Value<'a>, Problem> {
    let text = files.text(file)?;
    // Like `lua` itself, pass over a `#!` line, and keep its line break.
    let code = if text.starts_with('#') { text.trim_start_matches(|letter| letter != '\n') } else { &text };
    lua.load(&format!("@{file}"), code).map_err(|error| {
        let problem = errors::problem(&error, None, files);
        if problem.file.is_empty() { Problem { file: file.to_owned(), ..problem } } else { problem }
    })
}

fn not_found(name: &str, files: &Files) -> Problem {
    let (folder, present) = (files.layout().scripts(), files.list(files.layout().scripts()));
    let known =
        present.iter().filter_map(|file| Some(file[folder.len()..].strip_suffix(".lua")?.replace('/', ".")));
    let help = did_you_mean(name, "modules", known.chain([ADVENTURE.0.to_owned()]));
    Problem::new(format!("module \"{name}\" not found: there is no {folder}{}.lua", name.replace('.', "/")))
        .help(help)
}

/// Whether `require` would find a module.
pub fn check_module(name: &str, files: &Files) -> Result<(), Problem> {
    let is_built_in = LIBRARIES.contains(&name) || name.replace('/', ".") == ADVENTURE.0;
    let exists = is_built_in || files.module_files(name)?.iter().any(|file| files.get(file) != File::Missing);
    if exists { Ok(()) } else { Err(not_found(name, files)) }
}

impl Host {
    pub fn reach(&self, changes: &Changes) -> Reach {
        let mut reach = self.modules.reach(changes.keys());
        reach.scene |= changes.keys().any(|file| self.assets.shapes_the_scene(file));
        reach
    }

    /// Pushes what a module returns.
    pub(super) fn require(&mut self, lua: &Lua, name: &str) -> Result<(), Stop> {
        if LIBRARIES.contains(&name) {
            self.push_bundled(lua, name);
            return Ok(());
        }
        let is_bundled = name.replace('/', ".") == ADVENTURE.0;
        let candidates =
            if is_bundled { vec![ADVENTURE.0.to_owned()] } else { self.assets.files.module_files(name)? };
        // A function that requires as it runs ties its own file to the module, and so does the file being loaded.
        let requirers = [lua.site().map(|site| site.file), self.modules.current().map(str::to_owned)];
        for file in candidates {
            let module = self.modules.all.entry(file.clone()).or_default();
            module.required_by.extend(requirers.iter().flatten().cloned());
            if let Some(value) = &module.value {
                lua.push_ref(value);
                return Ok(());
            }
            if is_bundled || self.assets.files.get(&file) != File::Missing {
                return self.load(lua, &file, name).map(drop);
            }
        }
        Err(not_found(name, &self.assets.files).into())
    }

    /// Runs a module's file, and pushes what it returns.
    fn load(&mut self, lua: &Lua, file: &str, name: &str) -> Result<Part, Stop> {
        if let Some(first) = self.modules.loading.iter().position(|(loading, _)| loading == file) {
            let ring: Vec<&str> =
                self.modules.loading[first..].iter().map(|(file, _)| &file[..]).chain([file]).collect();
            let problem =
                Problem::new(format!("these files require each other in a loop: {}", ring.join(" → ")));
            return Err(problem.advise("move one require into the function that needs it.").into());
        }
        let chunk = match file == ADVENTURE.0 {
            true => lua.load("=retake", ADVENTURE.1).expect("the bundled module compiles"),
            false => compile(lua, file, &self.assets.files).map_err(|problem| {
                lua.push_text(errors::as_text(&problem));
                Stop::Raise
            })?,
        };
        lua.push_text(name);
        lua.push_text(file);
        self.modules.loading.push((file.to_owned(), false));
        let outcome = self.call(lua, "a file that is being required", 2);
        let effect = self.modules.loading.pop().is_some_and(|(_, effect)| effect);
        outcome?;
        lua.truncate(chunk.index());
        if chunk.is_nil() {
            lua.scope(|| chunk.replace_with(lua.push_bool(true)));
        }
        let is_new = self.modules.file_returning(chunk).is_none();
        let part = match () {
            () if effect => Part::Scene,
            () if is_new && chunk.is(Kind::Behavior) => Part::Behavior,
            () if is_new && chunk.is(Kind::Cutscene) => Part::Cutscene,
            () => Part::Plain,
        };
        if part == Part::Behavior {
            chunk.set_plain(Behavior { identity: xxhash_rust::xxh3::xxh3_64(file.as_bytes()) });
        }
        let module = self.modules.all.entry(file.to_owned()).or_default();
        module.value = Some(chunk.keep());
        module.part = if module.part == Part::Scene { Part::Scene } else { part };
        module.handle = chunk.stamp().filter(|_| matches!(part, Part::Behavior | Part::Cutscene));
        Ok(part)
    }

    /// Takes in changed files, and runs again the behaviors and cutscenes that they reach.
    pub fn reload(&mut self, lua: &Lua, changes: &Changes) -> Reloaded {
        let (reach, old_files, mut reloaded) =
            (self.reach(changes), self.assets.files.clone(), Reloaded::default());
        self.assets.files.edit(changes);
        self.behaviors.texts.clear();
        for file in &reach.between {
            if let Some(module) = self.modules.all.get_mut(file) {
                module.value = None;
            }
        }
        for file in reach.behaviors.iter().chain(&reach.cutscenes) {
            let frame = Frame::new(None, Traits::default(), Some("a file that is being required"));
            lua.scope(|| {
                if let (Err(stop), _) =
                    self.in_frame(lua, frame, |host| host.reload_file(lua, file, &old_files, &mut reloaded))
                {
                    errors::push(lua, "a default", stop);
                    self.fail_call(lua);
                }
            });
        }
        reloaded
    }

    fn reload_file(
        &mut self,
        lua: &Lua,
        file: &str,
        old_files: &Files,
        reloaded: &mut Reloaded,
    ) -> Result<(), Stop> {
        let Some(Module { value: Some(handle), part, .. }) = self.modules.all.get(file) else {
            return Ok(());
        };
        let (handle, was) = (lua.push_ref(handle), *part);
        let name =
            file[self.assets.files.layout().scripts().len()..file.len() - ".lua".len()].replace('/', ".");
        if self.assets.files.get(file) == File::Missing || self.load(lua, file, &name)? != was {
            reloaded.needs_replay = true;
            return Ok(());
        }
        let (new, old) = (lua.last(), handle.held());
        handle.hold(new.held());
        if let Some(module) = self.modules.all.get_mut(file) {
            (module.value, module.handle) = (Some(handle.keep()), handle.stamp());
        }
        if let Some(old) = old.table() {
            let text = |start: Value, files: &Files| {
                start.definition().map(|definition| text_hash(&definition, files))
            };
            let changed = text(old.get("start"), old_files)
                != text(super::behaviors::part(handle, "start"), &self.assets.files);
            reloaded.start_changed |= self.rebind(lua, handle, old)? > 0 && changed;
        }
        Ok(())
    }
}

/// A hash of some lines of a file, but for their spaces.
pub fn text_hash((file, first, last): &(String, u32, u32), files: &Files) -> u64 {
    let text = files.text(file).unwrap_or_default();
    let lines = text.lines().take(*last as usize).skip((*first as usize).saturating_sub(1));
    xxhash_rust::xxh3::xxh3_64(lines.flat_map(str::split_whitespace).collect::<String>().as_bytes())
}
