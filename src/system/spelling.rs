//! Names on disk that are the same as those asked for, or nearly so.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Follows a name down from `root`, through the entries that are like its parts. An exact one comes first.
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

/// An accent may be part of its letter or follow it. File systems differ in which they keep.
fn is_same(one: &str, other: &str) -> bool {
    one.nfc().eq(other.nfc())
}

/// Where a file is on disk.
pub fn locate(root: &Path, name: &str) -> PathBuf {
    let may_differ = !name.is_ascii() && !root.join(name).exists();
    root.join(may_differ.then(|| find_similar(root, name, is_same)).flatten().as_deref().unwrap_or(name))
}

/// What to say of a file that has this name but for its letter case, or an ending that an editor has added.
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
