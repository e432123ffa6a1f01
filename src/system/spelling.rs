//! Matching a file name against the names on disk, which may differ in Unicode form, letter case or
//! extension.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::content::TILED_PROJECT;

/// Resolves `name` below `root` part by part, through entries that are similar to each part.
/// An exact match wins.
fn find_similar(root: &Path, name: &str, is_similar: impl Fn(&str, &str) -> bool) -> Option<String> {
    let mut found = Vec::new();
    for part in name.split('/') {
        let entries = root.join(found.join("/")).read_dir().ok()?.flatten();
        let names = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|entry| is_similar(entry, part));
        found.push(names.min_by_key(|entry| (!is_same(entry, part), entry.len(), entry.clone()))?);
    }
    Some(found.join("/"))
}

/// An accent may be composed with its letter or follow the letter.
/// File systems differ in which form they store.
fn is_same(one: &str, other: &str) -> bool {
    one.nfc().eq(other.nfc())
}

fn is_tiled_project(file_name: &str) -> bool {
    !file_name.starts_with('.') && file_name.ends_with(&TILED_PROJECT[1..])
}

/// Where a file is on disk.
pub fn locate(root: &Path, name: &str) -> PathBuf {
    if let Some(folder) = name.strip_suffix(TILED_PROJECT).map(|folder| locate(root, folder)) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let projects = entries.filter(|entry| is_tiled_project(&entry.file_name().to_string_lossy()));
        return projects.map(|entry| entry.path()).min().unwrap_or(folder);
    }
    let may_differ = !name.is_ascii() && !root.join(name).exists();
    root.join(may_differ.then(|| find_similar(root, name, is_same)).flatten().as_deref().unwrap_or(name))
}

/// A hint about a file whose name differs from `name` only in letter case, or by an extension that an editor
/// added.
pub fn near_miss(root: &Path, name: &str) -> Option<String> {
    let found = find_similar(root, name, |entry, part| {
        let [entry, part] = [entry, part].map(|name| name.nfc().collect::<String>().to_lowercase());
        let extension = part.rfind('.').map(|dot| &part[dot..]);
        entry
            .strip_prefix(&part)
            .is_some_and(|suffix| suffix.is_empty() || suffix == ".txt" || Some(suffix) == extension)
    })?;
    let why = if is_same(&found.to_lowercase(), &name.to_lowercase()) {
        "letter case counts"
    } else {
        "its ending differs"
    };
    (!is_same(&found, name)).then(|| format!("there is {found}, but {why}: rename it to {name}."))
}
