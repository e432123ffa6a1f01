//! Reading a script's text without running it, for the tools.

mod constants;
mod flow;
mod texts;
mod tree;

pub use constants::Constants;
pub use texts::{FoundText, TextKind, find_texts};
pub use tree::{ParsedCall, calls, start, token_text, with_tree};
