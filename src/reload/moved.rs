//! Following a module whose file has been moved or renamed.

use crate::content::{File, Files};
use crate::script::objects::modules::{Module, Modules};

/// Returns the other files in which `require` looks for the module in `file`.
pub fn other_files_of_its_module(files: &Files, file: &str) -> Vec<String> {
    let name = file.strip_prefix(files.layout().scripts()).and_then(|name| Some(name.rsplit_once('.')?.0));
    let name = name.map(|name| name.strip_suffix("/init").unwrap_or(name));
    let mut others = name.and_then(|name| files.module_files(name).ok()).unwrap_or_default();
    let is_its_own = others.iter().any(|other| other == file);
    others.retain(|other| is_its_own && other != file);
    others
}

/// Returns the file that now contains a module: the file that its name resolves to, or else a new file with the same
/// text.
pub fn current_file(modules: &Modules, files: &Files, file: &str, module: &Module) -> String {
    let exists = |candidate: &String| files.get(candidate) != File::Missing;
    let by_name = |name: &String| files.module_files(name).ok()?.into_iter().find(exists);
    let by_text = || {
        let text =
            File::Text(module.chunk.as_ref().filter(|_| files.get(file) == File::Missing)?.text.clone());
        files.edited().find(|other| files.get(other) == text).cloned()
    };
    let is_free = |other: &String| modules.all.get(other).is_none_or(|other| other.chunk.is_none());
    module.names.iter().find_map(by_name).or_else(by_text).filter(is_free).unwrap_or_else(|| file.to_owned())
}

/// Moves the record of each moved module to its new file name, and returns the new names.
pub fn follow_moved_files(modules: &mut Modules, files: &Files) -> Vec<String> {
    let loaded = modules.all.iter().filter(|(_, module)| module.chunk.is_some());
    let places = loaded.map(|(file, module)| (file.clone(), current_file(modules, files, file, module)));
    let moves: Vec<_> = places.filter(|(from, to)| from != to).collect();
    for (from, to) in &moves {
        let module = modules.all.insert(from.clone(), Module::default()).unwrap_or_default();
        modules.all.insert(to.clone(), module);
        for module in modules.all.values_mut() {
            if module.required_by.remove(from) {
                module.required_by.insert(to.clone());
            }
        }
    }
    moves.into_iter().map(|(_, to)| to).collect()
}
