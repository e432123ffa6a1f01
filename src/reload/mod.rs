//! Editing a running scene, so that an edit changes only what was edited.
//!
//! 1. **What changed:** `diff` pairs the functions of a script's old and new text.
//! 2. **Where it lands:** `landing` picks the tick, from the files that the change reaches and the functions that have run.
//! 3. **How it is applied:** `apply` puts new code into the closures that exist (`closures`). If a module's top level has
//!    changed, `rerun` runs the old and the new one, and `merge` gives the live values what differs between the two.
//!    `behaviors` then brings entities up to date.

mod apply;
mod behaviors;
mod closures;
mod diff;
mod landing;
mod merge;
mod moved;
mod pairing;
mod rerun;
mod sheets;
#[cfg(test)]
mod tests;
mod usage;

pub use apply::{Reloaded, apply, swap_code};
pub use diff::Diff;
pub use landing::{Landing, choose_landing, first_affected_tick, may_run_a_top_level};
pub use moved::other_files_of_its_module;
