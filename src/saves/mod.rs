//! Saved games and the player's settings: their files, and what a scene records so that any moment can be
//! saved.
//!
//! A game reads all its slots as it starts. From then on the slots are part of its world, and so of its take.
//! After that the storage is only written to, and only in ticks that are played for the first time.

mod file;
mod json;
mod player_settings;
mod replay;
mod saving;
mod shared_list;
mod store;
#[cfg(test)]
mod tests;

pub use json::is_same_state;
pub use replay::{CheckpointState, Replay};
pub use saving::Saving;
pub use store::{SaveStore, Storage};

const MAX_SLOTS: usize = 1000;
