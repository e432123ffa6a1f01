//! Changes that cannot have affected the world: comments, layout, the names of locals, and new scripts.
//! They are written into the take's past, so nothing is replayed, and earlier moments show the new line
//! numbers too.

use crate::content::{Changes, File, FileKind, Files};
use crate::reload::{Diff, other_files_of_its_module};
use crate::take::{Position, Seeding, Take};

/// Removes the cosmetic changes from `changes`, and returns them.
pub fn extract_cosmetic(take: &Take, changes: &mut Changes) -> Changes {
    let last = take.files_before(Position::END);
    let is_seeded_by_text = take.scenes.iter().any(|scene| scene.start.seeding == Seeding::ByText);
    let has_no_effect = |name: &String, new: &mut File| match (FileKind::of(name), last.get(name), &*new) {
        (Some(FileKind::Script), File::Text(old), File::Text(new)) => {
            !is_seeded_by_text && is_cosmetic(take, name, &old, new)
        }
        (Some(FileKind::Script), File::Missing, File::Text(_)) => {
            take.last_edit_of(name).is_none() && !shadows_module(&last, name)
        }
        _ => false,
    };
    changes.extract_if(.., has_no_effect).collect()
}

fn is_cosmetic(take: &Take, name: &str, old: &str, new: &str) -> bool {
    // The old text may have landed in a running scene, and such a reload pairs functions and locals by their
    // names.
    let edit = take.last_edit_of(name).filter(|position| position.tick > 0);
    let reloads_the_same = |position| match take.files_before(position).get(name) {
        File::Text(earlier) => {
            let [old, new] = [old, new].map(|text| Diff::of_texts(&earlier, text).map(|diff| diff.pairs));
            old == new
        }
        _ => true,
    };
    Diff::of_texts(old, new).is_some_and(|diff| diff.is_cosmetic()) && edit.is_none_or(reloads_the_same)
}

/// Whether `require` would find this new file instead of a file that it has found so far.
fn shadows_module(files: &Files, name: &str) -> bool {
    let is_built_in =
        name.strip_prefix(files.layout().scripts()).is_some_and(|name| name.starts_with("retake/"));
    let comes_first = !name.ends_with("/init.lua");
    is_built_in
        || (comes_first
            && other_files_of_its_module(files, name).iter().any(|it| files.get(it) != File::Missing))
}
