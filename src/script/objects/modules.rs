//! Runs a scene's file, implements `require`, and tracks which files require which.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::behaviors::Behavior;
use crate::content::{Assets, File, Files, Problem, did_you_mean};
use crate::lua::{Function, Kind, Lua, Ref, RunTag, Table, Value};
use crate::script::scheduler::TaskContext;
use crate::script::values::errors::{self, NativeError};
use crate::script::work::Role;
use crate::script::{Exit, Host, scheduler};

const ADVENTURE: (&str, &str) = ("retake.adventure", include_str!("../lua/adventure.lua"));
pub const DIALOGUE: &str = "retake.dialogue";
pub const EFFECTS: &str = "retake.effects";
/// The modules that are written in Rust. A game's own module of such a name takes precedence.
const NATIVE_MODULES: [&str; 2] = [DIALOGUE, EFFECTS];
pub const LIBRARIES: [&str; 9] =
    ["_G", "package", "string", "table", "math", "utf8", "coroutine", "os", "debug"];

/// A module's top level. Functions record these tags as they run, so that a reload knows what has used them.
pub const IN_MODULE_LOAD: RunTag = RunTag::numbered(1);
/// The scene's top level, up to its first wait.
pub const IN_SCENE_SETUP: RunTag = RunTag::numbered(2);
/// A behavior's `start`, up to its first wait.
pub const IN_START: RunTag = RunTag::numbered(3);

/// The kind of a file, which decides how far a change spreads from it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ModuleKind {
    /// A change spreads to the files that require this file.
    #[default]
    Plain,
    Behavior,
    Cutscene,
    /// The scene, or a file that spawns or starts anything as it loads.
    Scene,
}

/// A file as it was compiled.
#[derive(Clone)]
pub struct Chunk {
    pub function: Ref,
    pub text: Rc<str>,
}

#[derive(Clone, Default)]
pub struct Module {
    /// None if the file has not run.
    pub chunk: Option<Chunk>,
    pub value: Option<Ref>,
    /// The module's keys in `package.loaded`.
    pub names: BTreeSet<String>,
    pub kind: ModuleKind,
    pub required_by: BTreeSet<String>,
    /// The stamp of the behavior or cutscene that the module returns.
    pub handle: Option<u64>,
    /// The order in which the module finished loading. A module comes after the modules that it requires.
    pub order: u64,
}

#[derive(Clone, Default)]
pub struct Modules {
    /// Keyed by file. A file that was looked for but missing is here too, because creating it changes what `require`
    /// finds.
    pub all: BTreeMap<String, Module>,
    loads: u64,
    /// The files being loaded, innermost last.
    loading: Vec<String>,
    /// Counts the changes that scripts have made to the world, other than starting actions.
    effects: u64,
    /// How many effects and started actions have been attributed to loading files.
    effects_of_loads: u64,
}

impl Modules {
    pub fn file_returning(&self, handle: Value) -> Option<String> {
        self.all
            .iter()
            .find(|(_, module)| module.handle.is_some() && module.handle == handle.stamp())
            .map(|(file, _)| file.clone())
    }

    /// The file that is being loaded.
    fn current(&self) -> Option<&str> {
        self.loading.last().map(String::as_str)
    }

    /// Counts a change to the world, such as a spawn. It is attributed to the file being loaded, if there is one.
    #[inline]
    pub fn note_effect(&mut self) {
        self.effects += 1;
    }

    /// Finds a module's file. Each candidate file that is tried records who required it.
    fn find_module(&mut self, assets: &Assets, lua: &Lua, name: &str) -> Result<Option<String>, NativeError> {
        let is_bundled = name.replace('/', ".") == ADVENTURE.0;
        let candidates =
            if is_bundled { vec![ADVENTURE.0.to_owned()] } else { assets.files.module_files(name)? };
        // Both the file of the function that calls `require` and the file being loaded depend on the module.
        let requirers = [lua.site().map(|site| site.file), self.current().map(str::to_owned)];
        Ok(candidates.into_iter().find(|file| {
            let module = self.all.entry(file.clone()).or_default();
            module.required_by.extend(requirers.iter().flatten().cloned());
            is_bundled || module.value.is_some() || assets.files.get(file) != File::Missing
        }))
    }
}

/// Whether this scene has run, loaded or looked for a file.
pub fn has_used(assets: &Assets, modules: &Modules, file: &str) -> bool {
    modules.all.contains_key(file) || assets.affects_simulation(file)
}

/// Compiles a script's text and pushes the chunk, or returns Lua's error.
pub fn compile_text<'a>(lua: &'a Lua, file: &str, text: &str) -> Result<Value<'a>, String> {
    // Like the `lua` command, skip a `#!` line but keep its line break.
    let code = if text.starts_with('#') { text.trim_start_matches(|letter| letter != '\n') } else { text };
    lua.load(&format!("@{file}"), code)
}

/// Pushes a file's chunk.
pub fn compile<'a>(lua: &'a Lua, file: &str, files: &Files) -> Result<Value<'a>, Problem> {
    let text = files.text(file)?;
    compile_text(lua, file, &text).map_err(|error| {
        let mut problem = errors::problem(&error, None, files);
        problem.help = lookalike(&problem, &text).or(problem.help);
        if problem.file.is_empty() { Problem { file: file.to_owned(), ..problem } } else { problem }
    })
}

/// Returns help for a character that word processors and web pages substitute for an ASCII character. Lua's error names
/// only its first byte.
fn lookalike(problem: &Problem, text: &str) -> Option<String> {
    const KNOWN: [(&str, &str, &str); 4] = [
        ("“”„‘’‚«»", "a curly quote", "type a straight one, \" or '"),
        ("\u{a0}\u{2007}\u{2009}\u{202f}\u{3000}", "a no-break space or its like", "type a plain space"),
        ("\u{ad}\u{200b}\u{200c}\u{200d}\u{2060}\u{feff}", "an invisible character", "delete it"),
        ("–—−", "a typographic dash", "type - for a minus, or -- for a comment"),
    ];
    let line = text.lines().nth(problem.line?.checked_sub(1)? as usize)?;
    line.char_indices().zip(1..).find_map(|((at, letter), column)| {
        let (_, what, remedy) = KNOWN.iter().find(|(letters, ..)| letters.contains(letter))?;
        let is_meant = problem.message.contains(&format!("<\\{}>", line.as_bytes()[at]));
        is_meant.then(|| format!("column {column} has {what}, which Lua does not read: {remedy}."))
    })
}

fn not_found(name: &str, files: &Files) -> Problem {
    let folder = files.layout().scripts();
    let present = files.list(files.layout().scripts());
    let known =
        present.iter().filter_map(|file| Some(file[folder.len()..].strip_suffix(".lua")?.replace('/', ".")));
    let help =
        did_you_mean(name, "modules", known.chain([ADVENTURE.0, DIALOGUE, EFFECTS].map(str::to_owned)));
    let file = format!("{folder}{}.lua", name.replace('.', "/"));
    Problem::new(format!("module \"{name}\" not found: there is no {file}"))
        .help(files.near_miss(&file).or(help))
}

/// Whether `require` would find a module.
pub fn check_module(name: &str, files: &Files) -> Result<(), Problem> {
    let is_built_in =
        LIBRARIES.contains(&name) || [ADVENTURE.0, DIALOGUE, EFFECTS].contains(&&name.replace('/', ".")[..]);
    let exists = is_built_in || files.module_files(name)?.iter().any(|file| files.get(file) != File::Missing);
    if exists { Ok(()) } else { Err(not_found(name, files)) }
}

/// Leaves a module's result on top of the stack. If the module returned nothing, the result is its entry in `loaded`,
/// or else true.
fn finalize_result(result: Value, loaded: Table, name: &str) {
    let lua = result.lua;
    if result.is_nil() {
        result.replace_with(loaded.get(name).non_nil().unwrap_or_else(|| lua.push_bool(true)));
    }
    lua.truncate(result.index());
}

/// Runs the scene's file up to its first wait.
pub fn start_scene(host: &mut Host, lua: &Lua) {
    lua.scope(|| {
        let compiled = host.assets.files.scene_file(&host.scene).and_then(|file| {
            host.objects.modules.all.entry(file.clone()).or_default().kind = ModuleKind::Scene;
            push_chunk(host, lua, &file)
        });
        match compiled {
            Ok(_) => lua
                .with_run_tag(Some(IN_SCENE_SETUP), || {
                    scheduler::run_task(host, lua, None, TaskContext::default(), Role::Plain, 0)
                })
                .unwrap_or_else(|error| host.fail_with(lua, error)),
            Err(problem) => host.stop(lua, Exit::Fault(problem)),
        }
    });
}

/// Pushes the chunk of a file that is about to run.
pub fn push_chunk<'a>(host: &mut Host, lua: &'a Lua, file: &str) -> Result<Value<'a>, Problem> {
    host.objects.identities.start_over(file);
    let text = host.assets.files.text(file)?;
    let module = host.objects.modules.all.entry(file.to_owned()).or_default();
    if let Some(chunk) = module.chunk.as_ref().filter(|chunk| chunk.text == text) {
        return Ok(lua.push_ref(&chunk.function));
    }
    let function = compile(lua, file, &host.assets.files)?;
    function.track_runs();
    module.chunk = Some(Chunk { function: function.to_ref(), text: text.clone() });
    // A script may set `__mode` after it has set the metatable, and `setmetatable` would not notice that.
    if text.contains("__mode") && may_make_weak_tables(&function.functions()) {
        host.objects.garbage.note_weak_table(&host.world);
    }
    Ok(function)
}

pub fn may_make_weak_tables(functions: &[Function]) -> bool {
    functions.iter().any(|function| function.mentions(b"__mode"))
}

fn push_package<'a>(host: &Host, lua: &'a Lua, name: &str) -> Table<'a> {
    host.push_bundled(lua, name).table().expect("the sandbox made this table")
}

/// Sets what a file returns.
pub fn set_module(host: &mut Host, lua: &Lua, file: &str, value: Value) {
    lua.scope(|| {
        let loaded = push_package(host, lua, "loaded");
        let module = host.objects.modules.all.entry(file.to_owned()).or_default();
        module.value = Some(value.to_ref());
        for name in &module.names {
            loaded.set(name, value);
        }
    });
}

/// Pushes what a module returns.
pub fn require(host: &mut Host, lua: &Lua, name: &str) -> Result<(), NativeError> {
    if LIBRARIES.contains(&name) {
        host.push_bundled(lua, name);
        return Ok(());
    }
    let file = host.objects.modules.find_module(&host.assets, lua, name)?;
    let loaded = push_package(host, lua, "loaded");
    if loaded.get(name).is_truthy() {
        return Ok(());
    }
    let loader = push_package(host, lua, "preload").get(name);
    if loader.is_function() {
        lua.push_text(name);
        lua.push_text(":preload:");
        scheduler::call(host, lua, "a file that is being required", 2)?;
        lua.truncate(loader.index());
        finalize_result(loader, loaded, name);
        loaded.set(name, loader);
        return Ok(());
    }
    if let Some(native) =
        NATIVE_MODULES.into_iter().find(|it| file.is_none() && name.replace('/', ".") == *it)
    {
        loaded.set(name, host.push_bundled(lua, native));
        return Ok(());
    }
    let file = file.ok_or_else(|| not_found(name, &host.assets.files))?;
    let module = host.objects.modules.all.entry(file.clone()).or_default();
    // If the module already had this name, a script has removed it from `package.loaded` to make the module run again.
    let is_new_name = module.names.insert(name.to_owned());
    match module.value.as_ref().filter(|_| is_new_name) {
        Some(value) => loaded.set(name, lua.push_ref(value)),
        None => load(host, lua, &file, name)?,
    }
    Ok(())
}

/// Runs a module's file, and pushes what it returns.
fn load(host: &mut Host, lua: &Lua, file: &str, name: &str) -> Result<(), NativeError> {
    if let Some(first) = host.objects.modules.loading.iter().position(|loading| loading == file) {
        let cycle: Vec<&str> =
            host.objects.modules.loading[first..].iter().map(String::as_str).chain([file]).collect();
        let problem =
            Problem::new(format!("these files require each other in a loop: {}", cycle.join(" → ")));
        return Err(problem.advise("move one require into the function that needs it.").into());
    }
    let chunk = match file == ADVENTURE.0 {
        true => lua.load("=retake", ADVENTURE.1).expect("the bundled module compiles"),
        false => push_chunk(host, lua, file).map_err(|problem| {
            lua.push_text(errors::as_text(&problem));
            NativeError::Raise
        })?,
    };
    let has_effects = run_chunk(host, chunk, file, name)?;
    finalize_result(chunk, push_package(host, lua, "loaded"), name);
    let is_new = host.objects.modules.file_returning(chunk).is_none();
    let kind = match () {
        () if has_effects => ModuleKind::Scene,
        () if is_new && chunk.is(Kind::BEHAVIOR) => ModuleKind::Behavior,
        () if is_new && chunk.is(Kind::CUTSCENE) => ModuleKind::Cutscene,
        () => ModuleKind::Plain,
    };
    if kind == ModuleKind::Behavior {
        chunk.set_plain(Behavior { identity: xxhash_rust::xxh3::xxh3_64(file.as_bytes()) });
    }
    set_module(host, lua, file, chunk);
    let modules = &mut host.objects.modules;
    modules.loads += 1;
    let module = modules.all.entry(file.to_owned()).or_default();
    module.kind = if module.kind == ModuleKind::Scene { ModuleKind::Scene } else { kind };
    module.handle = chunk.stamp().filter(|_| matches!(kind, ModuleKind::Behavior | ModuleKind::Cutscene));
    module.order = modules.loads;
    Ok(())
}

/// Runs the chunk on top of the stack, and replaces the chunk with its result. Returns whether the chunk itself has
/// spawned or started anything.
pub fn run_chunk(host: &mut Host, chunk: Value, file: &str, name: &str) -> Result<bool, NativeError> {
    let lua = chunk.lua;
    lua.push_text(name);
    lua.push_text(file);
    let uncounted_effects = |host: &Host| {
        host.scheduler.started() + host.objects.modules.effects - host.objects.modules.effects_of_loads
    };
    let before = uncounted_effects(host);
    host.objects.modules.loading.push(file.to_owned());
    let outcome = lua.with_run_tag(Some(IN_MODULE_LOAD), || {
        scheduler::call(host, lua, "a file that is being required", 2)
    });
    host.objects.modules.loading.pop();
    let effects = uncounted_effects(host) - before;
    host.objects.modules.effects_of_loads += effects;
    outcome?;
    lua.truncate(chunk.index());
    Ok(effects > 0)
}
