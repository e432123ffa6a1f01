//! Applying changed files to a running scene.

use std::collections::{BTreeMap, BTreeSet};

use super::behaviors::{self, Definitions};
use super::closures::{Compiled, NewVariables, Script};
use super::rerun::{self, Merged, Rerun};
use super::usage::{self, ChangedValues};
use super::{moved, sheets};
use crate::content::{Changes, File, Problem};
use crate::lua::{Heap, HeapValue, Lua, Site};
use crate::script::objects::modules::{self, IN_MODULE_LOAD, IN_SCENE_SETUP, IN_START, ModuleKind};
use crate::script::scheduler::{self, CallFrame, TaskContext};
use crate::script::values::errors;
use crate::script::{Exit, Host};
use crate::world::{WorldHasher, hash};

/// The result of applying an edit.
#[derive(Default)]
pub struct Reloaded {
    /// The scene has used what changed, or a module now spawns or starts something. Only a replay gives the right world.
    pub needs_replay: bool,
    /// A module that the scene requires has changed values, which the scene may have passed on during its setup.
    pub may_change_setup: bool,
    /// A behavior's `start` that has already run has changed, or has read a changed value.
    pub start_is_outdated: bool,
    /// The first line of a function whose old code is still running in a task or still referenced.
    pub old_code: Option<Site>,
}

/// Applies changed files. If a module fails when it runs again, the scene stops with that error.
pub fn apply(host: &mut Host, lua: &Lua, changes: &Changes) -> Reloaded {
    let (retimed, others) = sheets::partition_used_assets(&host.assets, changes);
    let mut reloaded = Reloaded { needs_replay: !others.is_empty(), ..Reloaded::default() };
    host.assets.files.edit(changes);
    host.objects.identities.forget_texts();
    retimed.into_iter().for_each(|file| sheets::retime(host, file));
    let mut edited = moved::follow_moved_files(&mut host.objects.modules, &host.assets.files);
    edited.extend(
        changes
            .keys()
            .filter(|file| has_other_text(host, file) && !edited.contains(file))
            .cloned()
            .collect::<Vec<_>>(),
    );
    if edited.is_empty() {
        return reloaded;
    }

    let definitions = Definitions::copy(host, lua);
    let Some(old_code) =
        lua.without_timeout(|| update_scripts(host, &lua.pause_collector(), &edited, &mut reloaded))
    else {
        return reloaded;
    };
    lua.start_timeout(host.services.clock);
    let outdated = behaviors::waiting_in(host, &old_code.threads);
    let frame = CallFrame::new(None, TaskContext::default(), Some("an edit"));
    lua.scope(|| {
        let update = |host: &mut Host| behaviors::update_entities(host, lua, &definitions, &outdated);
        if let (Err(error), _) = scheduler::in_frame(host, lua, frame, update) {
            errors::push(lua, "a default", error);
            host.fail(lua, None);
        }
    });
    drop(definitions);
    if old_code.has_closures || !old_code.threads.is_empty() {
        reloaded.old_code = lua.without_timeout(|| find_old_code(host, &lua.pause_collector(), &edited));
    }
    reloaded
}

/// Replaces a scene's files as if the scene had started with the new text. None of the changed code may have run yet.
pub fn swap_code(host: &mut Host, lua: &Lua, changes: &Changes) {
    host.saving.replace_first_files(&host.assets.files, changes.clone());
    host.assets.files.edit(changes);
    let edited: Vec<&String> = changes.keys().filter(|file| has_other_text(host, file)).collect();
    if !edited.is_empty() {
        let heap = lua.pause_collector();
        for file in edited {
            if let Ok(script) = compile(host, &heap, file) {
                script.upgrade(&heap, &(0..0), None);
                store(host, lua, &script);
            }
        }
    }
}

/// Whether a script has run, and its file's text has changed since.
fn has_other_text(host: &Host, file: &str) -> bool {
    let chunk = host.objects.modules.all.get(file).and_then(|module| module.chunk.as_ref());
    matches!((chunk, host.assets.files.get(file)), (Some(chunk), File::Text(text)) if chunk.text != text)
}

fn chunk_of<'h>(host: &Host, heap: &'h Heap<'h>, file: &str) -> HeapValue<'h> {
    let chunk = host.objects.modules.all[file].chunk.as_ref().expect("the file has run");
    heap.lua().scope(|| heap.value(heap.lua().push_ref(&chunk.function)))
}

fn compile<'h>(host: &Host, heap: &'h Heap<'h>, file: &str) -> Result<Script<'h>, Problem> {
    let new = heap
        .lua()
        .scope(|| modules::compile(heap.lua(), file, &host.assets.files).map(|it| heap.value(it)))?;
    Ok(Script::new(file, chunk_of(host, heap, file), new))
}

/// Stores the new text in the module's record. The module's chunk has already been upgraded like any other closure.
fn store(host: &mut Host, lua: &Lua, script: &Script) {
    let Ok(text) = host.assets.files.text(&script.file) else { return };
    let module = host.objects.modules.all.entry(script.file.clone()).or_default();
    module.chunk.iter_mut().for_each(|chunk| chunk.text = text.clone());
    lua.move_lines(&script.file, script.diff.moved_lines());
    if modules::may_make_weak_tables(&script.diff.new.functions) {
        host.objects.garbage.note_weak_table(&host.world);
    }
}

/// The old code that an edit has left behind.
#[derive(Default)]
struct OldCode {
    /// The stamps of the coroutines that wait inside changed functions.
    threads: BTreeSet<u64>,
    has_closures: bool,
}

/// Gives the edited scripts their new code and values. Returns `None` if a script fails.
fn update_scripts<'h>(
    host: &mut Host,
    heap: &'h Heap<'h>,
    edited: &[String],
    reloaded: &mut Reloaded,
) -> Option<OldCode> {
    let lua = heap.lua();
    let scripts = edited.iter().map(|file| compile(host, heap, file)).collect::<Result<Vec<_>, _>>();
    let mut scripts = scripts.map_err(|problem| host.stop(lua, Exit::Fault(problem))).ok()?;
    let rerun_files = files_to_run_again(host, lua, &scripts, reloaded);
    for file in rerun_files.iter().filter(|file| !edited.contains(file)) {
        let chunk = chunk_of(host, heap, file);
        scripts.push(Script::new(file, chunk, chunk));
    }
    scripts.sort_by_key(|script| host.objects.modules.all[&script.file].order);

    let is_outdated = |closure| scripts.iter().any(|script| script.is_outdated(closure));
    let waiting = heap.waiting_functions().into_iter().filter(|(_, closure)| is_outdated(*closure));
    let mut old_code = OldCode { threads: waiting.map(|(thread, _)| thread).collect(), has_closures: false };
    let first_serial = heap.latest_serial() + 1;
    let world = (!rerun_files.is_empty()).then(|| world_hash(host));
    let bases = run_old_top_levels(host, heap, &scripts, &rerun_files, reloaded)?;
    for script in &scripts {
        let base = bases.get(&script.file[..]);
        let mut merged = match base {
            Some(base) => Some(run_and_merge(host, heap, script, base, first_serial, reloaded)?),
            None => None,
        };
        if script.is_edited() {
            let variables =
                merged.as_mut().map(|it| NewVariables { merge: &mut it.merge, top_level: &it.variables });
            old_code.has_closures |=
                script.upgrade(heap, base.map_or(&(0..0), |base| &base.serials), variables);
            store(host, lua, script);
        }
        merged.into_iter().for_each(|merged| note_users(host, heap, script, &merged, reloaded));
    }
    reloaded.needs_replay |= world.is_some_and(|before| before != world_hash(host));
    Some(old_code)
}

/// Returns the modules whose top level has changed or has called a changed function, and the modules that may have read
/// their values.
fn files_to_run_again(
    host: &Host,
    lua: &Lua,
    scripts: &[Script],
    reloaded: &mut Reloaded,
) -> BTreeSet<String> {
    let modules = &host.objects.modules;
    let mut changed = Vec::new();
    for script in scripts.iter().filter(|script| !script.diff.is_cosmetic()) {
        let module = &modules.all[&script.file];
        let runs = usage::runs_of_changed(lua, module, &script.diff);
        reloaded.needs_replay |= module.kind == ModuleKind::Scene;
        reloaded.start_is_outdated |= runs.iter().any(|runs| runs.has_tag(IN_START));
        if runs.iter().any(|runs| runs.has_tag(IN_MODULE_LOAD)) {
            changed.push(&script.file[..]);
            changed.extend(readers_of_globals(host, lua, script));
        }
    }
    let affected = usage::affected_files(modules, changed);
    reloaded.may_change_setup = !affected.scene.is_empty();
    let files = [affected.modules, affected.behaviors, affected.cutscenes].concat().into_iter();
    files
        .filter(|file| modules.all[*file].value.is_some() && modules.all[*file].chunk.is_some())
        .map(str::to_owned)
        .collect()
}

/// Returns the files that read a global that `script` sets. They can do so without requiring it.
fn readers_of_globals<'a>(host: &'a Host, lua: &Lua, script: &Script) -> Vec<&'a str> {
    let globals: Vec<&[u8]> = script.diff.new.functions[0].globals_set().collect();
    let reads_a_global = |module| {
        let functions = if globals.is_empty() { Vec::new() } else { usage::functions_of(lua, module) };
        functions
            .first()
            .is_some_and(|(top_level, _)| top_level.fields_read().any(|name| globals.contains(&name)))
    };
    host.objects
        .modules
        .all
        .iter()
        .filter(|(_, module)| reads_a_global(module))
        .map(|(file, _)| &file[..])
        .collect()
}

/// All old top levels run before anything is merged, because each must see the old values of the others.
fn run_old_top_levels<'a, 'h>(
    host: &mut Host,
    heap: &'h Heap<'h>,
    scripts: &'a [Script<'h>],
    files: &BTreeSet<String>,
    reloaded: &mut Reloaded,
) -> Option<BTreeMap<&'a str, Rerun<'h>>> {
    let mut bases = BTreeMap::new();
    let mut before = None;
    for script in scripts.iter().filter(|script| files.contains(&script.file)) {
        let before = before.get_or_insert_with(|| rerun::contents(host, heap));
        let base = heap.lua().scope(|| rerun::run(host, heap, before, &script.file, script.old.chunk, false));
        // If an unchanged top level fails now, it depends on the state of the game when it first ran.
        reloaded.needs_replay |= base.as_ref().is_none_or(|base| base.has_effects);
        bases.extend(base.map(|base| (&script.file[..], base)));
    }
    host.exit.is_none().then_some(bases)
}

fn run_and_merge<'h>(
    host: &mut Host,
    heap: &'h Heap<'h>,
    script: &Script<'h>,
    base: &Rerun<'h>,
    first_serial: u64,
    reloaded: &mut Reloaded,
) -> Option<Merged<'h>> {
    let lua = heap.lua();
    let before = rerun::contents(host, heap);
    let new = lua.scope(|| {
        let new = rerun::run(host, heap, &before, &script.file, script.new.chunk, script.is_edited());
        if new.is_none() && host.exit.is_none() {
            scheduler::fail_call(host, lua);
        }
        new
    })?;
    reloaded.needs_replay |= new.has_effects;
    Some(rerun::merge(host, heap, script, [base, &new], first_serial))
}

/// Notes whether the scene's setup, or a behavior's `start`, has used the values that a merge has changed.
fn note_users<'h>(
    host: &Host,
    heap: &'h Heap<'h>,
    script: &Script<'h>,
    merged: &Merged<'h>,
    reloaded: &mut Reloaded,
) {
    let lua = heap.lua();
    let modules = &host.objects.modules;
    let module = &modules.all[&script.file];
    let runs = script.new.chunk.with(|chunk| chunk.runs());
    let holds_changed_variable = |closure: &HeapValue<'h>| {
        closure.upvalues().iter().any(|it| merged.merge.changed_variables.contains(it))
    };
    let closures = if merged.merge.changed_variables.is_empty() { Vec::new() } else { heap.closures() };
    let holders = closures
        .into_iter()
        .filter(holds_changed_variable)
        .filter_map(|it| Some(runs[script.new.index_of(it)?]));
    let changed = ChangedValues { fields: &merged.merge.changed_fields, holders: holders.collect() };
    let scene = usage::affected_files(modules, [&script.file[..]]).scene;
    let is_required_by_the_scene = module.required_by.iter().any(|file| scene.contains(&&file[..]));
    reloaded.needs_replay |=
        merged.is_replaced && (is_required_by_the_scene || module.kind != ModuleKind::Plain);
    reloaded.needs_replay |= !scene.is_empty() && changed.were_used(lua, modules, IN_SCENE_SETUP, &scene);
    reloaded.start_is_outdated |= changed.were_used(lua, modules, IN_START, &[]);
}

/// Hashes everything that a top level could change by setting fields of entities, of `game` or of the camera.
fn world_hash(host: &Host) -> u64 {
    let world = &host.world;
    let mut hasher = WorldHasher::default();
    hash::hash_globals(world, &mut hasher);
    hasher.numbers(&world.background.0);
    for entity in world.entities.living() {
        hash::hash_entity(&world.entities, &world.time, &world.cues, entity, &mut hasher);
    }
    hasher.finish()
}

/// Finds the first function from these files that is still in use but is not part of their current text.
fn find_old_code<'h>(host: &Host, heap: &'h Heap<'h>, files: &[String]) -> Option<Site> {
    let current: Vec<Compiled> = files.iter().map(|file| Compiled::new(chunk_of(host, heap, file))).collect();
    let old = heap
        .closures()
        .into_iter()
        .filter(|it| current.iter().all(|text| text.index_of(it.forwarded()).is_none()));
    let mut definitions = old.filter_map(|closure| closure.with(|closure| closure.definition()));
    definitions.find(|(file, ..)| files.contains(file)).map(|(file, line, _)| Site { file, line })
}
