//! Playing a game while a take of it is recorded, from the player's input, from an earlier take, or from both.

mod dialogue;
mod divergence;
mod feed;
mod run;

pub use feed::Feed;
pub use run::{Bookmark, Run};
