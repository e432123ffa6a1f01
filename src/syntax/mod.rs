//! Reading a script's text without running it, for the tools.

mod constants;
mod tree;

pub use constants::Constants;
pub use tree::{Called, calls, start, with_tree, word};
