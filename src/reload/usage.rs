//! Finds the files that a change affects, and whether code that has already run used a changed value.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::diff::Diff;
use crate::lua::{Function, Lua, RunTag, Runs};
use crate::script::objects::modules::{Module, ModuleKind, Modules};

/// The files that a change reaches as it spreads from each file to the files that require it.
#[derive(Default)]
pub struct AffectedFiles<'a> {
    /// The scene files that the change reaches. The change spreads no further from scenes, behaviors or cutscenes.
    pub scene: Vec<&'a str>,
    pub behaviors: Vec<&'a str>,
    pub cutscenes: Vec<&'a str>,
    /// The plain modules that the change passes through.
    pub modules: Vec<&'a str>,
}

pub fn affected_files<'a>(
    modules: &'a Modules,
    changed: impl IntoIterator<Item = &'a str>,
) -> AffectedFiles<'a> {
    let mut affected = AffectedFiles::default();
    let mut seen = BTreeSet::new();
    let mut pending: Vec<&str> = changed.into_iter().collect();
    while let Some(file) = pending.pop() {
        let Some(module) = modules.all.get(file).filter(|_| seen.insert(file)) else { continue };
        match module.kind {
            ModuleKind::Scene => affected.scene.push(file),
            ModuleKind::Behavior => affected.behaviors.push(file),
            ModuleKind::Cutscene => affected.cutscenes.push(file),
            ModuleKind::Plain => {
                affected.modules.push(file);
                pending.extend(module.required_by.iter().map(String::as_str));
            }
        }
    }
    affected
}

/// Returns the functions of a loaded module, each with its record of runs.
pub fn functions_of(lua: &Lua, module: &Module) -> Vec<(Function, Runs)> {
    let Some(chunk) = &module.chunk else { return Vec::new() };
    lua.scope(|| {
        let chunk = lua.push_ref(&chunk.function);
        chunk.functions().into_iter().zip(chunk.runs()).collect()
    })
}

/// Returns the record of runs for each changed function of a module.
pub fn runs_of_changed(lua: &Lua, module: &Module, diff: &Diff) -> Vec<Runs> {
    let runs = module.chunk.as_ref().map(|chunk| lua.scope(|| lua.push_ref(&chunk.function).runs()));
    diff.changed().filter_map(|function| runs.as_ref()?.get(function).copied()).collect()
}

/// The ways in which code can reach the values that a merge has changed.
pub struct ChangedValues<'a> {
    /// The names of the changed fields, and of the fields that lead to them.
    pub fields: &'a BTreeSet<Rc<[u8]>>,
    /// The run records of the functions that have a changed value in an upvalue.
    pub holders: Vec<Runs>,
}

impl ChangedValues<'_> {
    /// Whether a changed value is read by a function that has run under `tag`, or by the top level of a file in
    /// `also_in`.
    pub fn were_used(&self, lua: &Lua, modules: &Modules, tag: RunTag, also_in: &[&str]) -> bool {
        let reads_changed_field =
            |function: &Function| function.fields_read().any(|field| self.fields.contains(field));
        let is_used_in = |(file, module): (&String, &Module)| {
            let counts =
                |index: usize, runs: Runs| runs.has_tag(tag) || (index == 0 && also_in.contains(&&file[..]));
            (0..)
                .zip(functions_of(lua, module))
                .any(|(index, (function, runs))| counts(index, runs) && reads_changed_field(&function))
        };
        self.holders.iter().any(|runs| runs.has_tag(tag))
            || (!self.fields.is_empty() && modules.all.iter().any(is_used_in))
    }
}
