//! Playing a game while recording a take.
//! The input comes from the player, from an earlier take, or from both.

mod dialogue;
mod divergence;
mod feed;
mod run;

pub use feed::Feed;
pub use run::{Bookmark, Run};
