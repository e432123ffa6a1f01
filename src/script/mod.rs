//! What scripts get, and all that runs them. Each module here uses only those after it:
//!
//! - `api` and `sandbox` are the bindings. Only `game/` uses them.
//! - `host` is what natives work on. Its three parts are `scheduler`, `made` and `services`.
//! - `values` reads and writes Lua's values.

pub mod api;
mod constants;
mod host;
mod made;
mod sandbox;
mod scheduler;
mod services;
pub mod syntax;
mod values;

pub use constants::Constants;
pub use host::{Exit, Host};
pub use made::{Inspection, LastMove, Reach, Reloaded, Showing, TestCase, check_module};
pub use services::{Deed, Extensions, Journal, Lane, Move, Mover, Output, Profile, Services, Value};
pub use values::errors::placed as problem_at;

use crate::content::{Files, Problem};
use crate::lua::Lua;

/// Whether a script compiles.
pub fn check_syntax(file: &str, files: &Files) -> Result<(), Problem> {
    made::compile(&Lua::new::<Host>(), file, files).map(drop)
}
