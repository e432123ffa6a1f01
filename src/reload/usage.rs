//! Who uses a file: the files that a change spreads to, and whether code that has run has used what changed.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::diff::Diff;
use crate::lua::{Function, Lua, RunTag, Runs};
use crate::script::objects::modules::{Module, ModuleKind, Modules};

/// Where changes to some files stop, as they spread to the files that require them.
#[derive(Default)]
pub struct AffectedFiles<'a> {
    /// The files of the scene that they come to.
    pub scene: Vec<&'a str>,
    pub behaviors: Vec<&'a str>,
    pub cutscenes: Vec<&'a str>,
    /// The modules on the way.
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

/// The functions of a module that has run, each with when it has.
pub fn functions_of(lua: &Lua, module: &Module) -> Vec<(Function, Runs)> {
    let Some(chunk) = &module.chunk else { return Vec::new() };
    lua.scope(|| {
        let chunk = lua.push_ref(&chunk.function);
        chunk.functions().into_iter().zip(chunk.runs()).collect()
    })
}

/// When each changed function of a module has run.
pub fn runs_of_changed(lua: &Lua, module: &Module, diff: &Diff) -> Vec<Runs> {
    let runs = module.chunk.as_ref().map(|chunk| lua.scope(|| lua.push_ref(&chunk.function).runs()));
    diff.changed().filter_map(|function| runs.as_ref()?.get(function).copied()).collect()
}

/// How code can come by the values that a merge has changed.
pub struct ChangedValues<'a> {
    /// The names of their fields, and of those that lead to them.
    pub fields: &'a BTreeSet<Rc<[u8]>>,
    /// When the functions that have one in an upvalue have run.
    pub holders: Vec<Runs>,
}

impl ChangedValues<'_> {
    /// Whether a function that has run on this occasion reads one, or the top level of a file in `also_in` does.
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
